"""The store's list of training runs, through which the trainer reports to the app."""

import json
import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from gdc_core.rules.parsing import parse_rules
from gdc_core.rules.rule import Rule
from gdc_core.studio.database import Database
from gdc_core.training.record import Run
from gdc_models.errors import GdcError
from gdc_models.model_files import ADAPTER_FILES, is_whole

UNDER_WAY = ("loading", "training")
MAX_NAME_CHARACTERS = 200
# The curves are long, and a list needs none of them.
_ENTRIES = """SELECT id, name, state, model, rules, effort, max_seconds, draft, message,
    json_remove(report, '$.curves', '$.rules') AS summary FROM runs"""


@dataclass(frozen=True)
class RunEntry:
    id: int
    name: str
    # "loading", "training", "finished", "stopped" or "failed".
    state: str
    model: str
    rules: tuple[Rule, ...]
    effort: str
    max_seconds: float
    draft: int | None
    message: str
    # As in run.json, without the rules and curves, once training has begun.
    summary: dict[str, Any] | None
    folder: Path

    @cached_property
    def is_saved(self) -> bool:
        """A run saves after every round, so even one that was killed has something to go on from."""
        files = (self.folder / name for name in ADAPTER_FILES)
        return self.state not in UNDER_WAY and bool(self.summary) and all(map(is_whole, files))

    @property
    def problem(self) -> str:
        """Why it failed, or why its adapter cannot be used."""
        if self.message or self.is_saved or self.state in UNDER_WAY:
            return self.message
        return f"The adapter in {self.folder} is damaged or missing, so the base model stands in; train again."

    @property
    def has_adapter(self) -> bool:
        return self.is_saved and bool(self.summary and self.summary["learned"])

    @property
    def can_resume(self) -> bool:
        return self.is_saved and self.state != "finished" and self.draft is not None

    def is_current(self, model: str | None, rules: Sequence[Rule]) -> bool:
        return model == self.model and _targets(rules) == _targets(self.rules)

    def serves(self, model: str | None, rules: Sequence[Rule]) -> bool:
        """Quotas make up for a moved slider, but nothing would undo the pull of a rule that is gone."""
        features = {rule.feature for rule in rules}
        return self.has_adapter and model == self.model and all(rule.feature in features for rule in self.rules)


class Runs:
    def __init__(self, database: Database) -> None:
        self._database = database

    def create(self, model: str, rules: Sequence[Rule], effort: str, max_seconds: float, draft: int | None) -> int:
        described = json.dumps([rule.to_dict() for rule in rules])
        with self._database.transaction() as db:
            id: int = db.execute(
                """INSERT INTO runs (state, model, rules, effort, max_seconds, draft)
                VALUES ('loading', ?, ?, ?, ?, ?) RETURNING id""",
                (model, described, effort, max_seconds, draft),
            ).fetchone()[0]
            db.execute("UPDATE runs SET name = 'Run ' || id WHERE id = ?", (id,))
        return id

    def newest_first(self) -> list[RunEntry]:
        with self._database.transaction() as db:
            rows = db.execute(f"{_ENTRIES} ORDER BY id DESC").fetchall()
        return [self._entry(row) for row in rows]

    def find(self, id: int | None) -> RunEntry | None:
        with self._database.transaction() as db:
            row = db.execute(f"{_ENTRIES} WHERE id = ?", (id,)).fetchone()
        return self._entry(row) if row else None

    def get(self, id: int) -> RunEntry:
        if entry := self.find(id):
            return entry
        raise GdcError("That run has been deleted.")

    def latest_report(self, id: int | None) -> Run | None:
        with self._database.transaction() as db:
            row = db.execute("SELECT report FROM runs WHERE id = ?", (id,)).fetchone()
        report = row and json.loads(row[0])
        return Run.from_dict(report, "") if report else None

    def report(self, id: int, state: str, run: Run) -> None:
        with self._database.transaction() as db:
            values = (state, json.dumps(run.to_dict()), id)
            db.execute("UPDATE runs SET state = ?, report = ?, message = '' WHERE id = ?", values)

    def reopen(self, id: int) -> None:
        with self._database.transaction() as db:
            db.execute("UPDATE runs SET state = 'loading', message = '' WHERE id = ?", (id,))

    def abandon(self, state: str, message: str, id: int | None = None) -> None:
        """Ends one run, or every run, that is still marked as under way."""
        with self._database.transaction() as db:
            db.execute(
                "UPDATE runs SET state = ?, message = ? WHERE state IN (?, ?) AND id = coalesce(?, id)",
                (state, message, *UNDER_WAY, id),
            )

    def rename(self, id: int, name: str) -> None:
        if len(name) > MAX_NAME_CHARACTERS:
            raise GdcError(f"A run's name can have up to {MAX_NAME_CHARACTERS} characters.")
        with self._database.transaction() as db:
            db.execute("UPDATE runs SET name = ? WHERE id = ?", (" ".join(name.split()) or f"Run {id}", id))

    def delete(self, id: int) -> None:
        entry = self.get(id)
        if entry.state in UNDER_WAY:
            raise GdcError(f"“{entry.name}” is still training; stop it first.")
        try:
            if entry.folder.exists():
                shutil.rmtree(entry.folder)
        except OSError as error:
            raise GdcError(f"Cannot delete {entry.folder}: {error.strerror}.") from None
        with self._database.transaction() as db:
            db.execute("DELETE FROM runs WHERE id = ?", (id,))

    def chosen(self) -> RunEntry | None:
        """The run that suggestions come from, where it serves."""
        return self.find(self._database.setting("run"))

    def choose(self, id: int | None) -> None:
        self._database.set_setting("run", id)

    def _entry(self, row: Any) -> RunEntry:
        decoded = {"rules": parse_rules(json.loads(row["rules"])), "summary": json.loads(row["summary"])}
        return RunEntry(**dict(row) | decoded, folder=self._database.folder / "runs" / f"run-{row['id']}")


def _targets(rules: Sequence[Rule]) -> set[object]:
    return {(rule.feature, rule.share) for rule in rules}
