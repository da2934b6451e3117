"""Starting, watching and managing training runs."""

from base64 import b64encode
from contextlib import suppress
from dataclasses import asdict
from typing import Any

from gdc_core import GdcError
from gdc_core.rules.parsing import parse_rules
from gdc_core.rules.rule import Rule, legend
from gdc_core.studio.sharing import run_archive
from gdc_core.studio.studio import Studio
from gdc_ui.panels.panel import Function


def functions(studio: Studio) -> list[Function]:
    def start_training(text: str, rules: list[Any], length: str, effort: str, seconds: float, draft: int) -> int:
        return studio.train(text, rules, length, effort, seconds, draft)

    def resume_run(id: int) -> int:
        return studio.jobs.resume(id)

    def stop_training() -> None:
        studio.jobs.stop()

    def choose_run(id: int | None) -> None:
        studio.runs.choose(id)

    def rename_run(id: int, name: str) -> None:
        studio.runs.rename(id, name)

    def delete_run(id: int) -> None:
        studio.runs.delete(id)

    def compare_run(id: int, text: str, length: str) -> dict[str, Any]:
        return asdict(studio.compare(id, text, length))

    def export_run(id: int) -> str:
        run = studio.runs.get(id)
        return b64encode(run_archive(run.folder, run.name)).decode()

    def training_status(rules: list[Any], shown: int | None) -> dict[str, Any]:
        """The runs, and the curves of the one that is `shown`, or else of the newest."""
        parsed: tuple[Rule, ...] = ()
        with suppress(GdcError):  # The rules panel shows the mistake.
            parsed = parse_rules(rules)
        model, chosen, entries = studio.engine.status.model, studio.runs.chosen(), studio.runs.newest_first()
        facts = ("id", "name", "state", "problem", "max_seconds", "summary", "has_adapter", "can_resume")
        runs = [
            {
                **{fact: getattr(run, fact) for fact in facts},
                "targets": legend(run.rules),
                "is_current": run.is_current(model or run.model, parsed),
                "serves": run.serves(model or run.model, parsed),
            }
            for run in entries
        ]
        ids = [run.id for run in entries]
        shown = shown if shown in ids else next(iter(ids), None)
        report = studio.runs.latest_report(shown)
        return {"runs": runs, "chosen": chosen and chosen.id, "shown": shown, "report": report and report.to_dict()}

    return [
        start_training,
        resume_run,
        stop_training,
        choose_run,
        rename_run,
        delete_run,
        compare_run,
        export_run,
        training_status,
    ]
