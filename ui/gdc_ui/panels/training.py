"""Starting, watching, stopping and choosing training runs."""

from contextlib import suppress
from typing import Any

from gdc_core import GdcError
from gdc_core.rules.parsing import parse_rules
from gdc_core.rules.rule import Rule
from gdc_core.studio.studio import Studio
from gdc_ui.panels.panel import Function


def functions(studio: Studio) -> list[Function]:
    def start_training(text: str, rules: list[Any], length: str, seconds: float) -> int:
        return studio.train(text, rules, length, seconds)

    def stop_training() -> None:
        studio.jobs.stop()

    def choose_run(id: int | None) -> None:
        studio.runs.choose(id)

    def training_status(rules: list[Any]) -> dict[str, Any]:
        parsed: tuple[Rule, ...] = ()
        with suppress(GdcError):  # The rules panel shows the mistake.
            parsed = parse_rules(rules)
        model, chosen, recent = studio.engine.status.model, studio.runs.chosen(), studio.runs.recent()
        runs = [
            {
                "id": run.id,
                "state": run.state,
                "message": run.message,
                "max_seconds": run.max_seconds,
                "targets": [{"name": rule.name, "share": rule.share} for rule in run.rules],
                "has_adapter": run.has_adapter,
                "is_current": run.is_current(model or run.model, parsed),
                "serves": run.serves(model or run.model, parsed),
            }
            for run in recent
        ]
        return {"runs": runs, "chosen": chosen and chosen.id, "report": recent[0].report if recent else None}

    return [start_training, stop_training, choose_run, training_status]
