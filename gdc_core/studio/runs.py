"""The store's list of training runs, through which the trainer reports to the app."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from gdc_core.rules.parsing import parse_rules
from gdc_core.rules.rule import Rule
from gdc_core.studio.database import Database

UNDER_WAY = ("loading", "training")


@dataclass(frozen=True)
class RunEntry:
    id: int
    # "loading", "training", "finished", "stopped" or "failed".
    state: str
    model: str
    rules: tuple[Rule, ...]
    max_seconds: float
    # As in run.json, once training has begun.
    report: dict[str, Any] | None
    message: str
    folder: Path

    @property
    def has_adapter(self) -> bool:
        return self.state in ("finished", "stopped") and bool(self.report and self.report["learned"])

    def is_current(self, model: str | None, rules: Sequence[Rule]) -> bool:
        return model == self.model and _targets(rules) == _targets(self.rules)

    def serves(self, model: str | None, rules: Sequence[Rule]) -> bool:
        """Quotas make up for a moved slider, but nothing would undo the pull of a rule that is gone."""
        features = {rule.feature for rule in rules}
        return self.has_adapter and model == self.model and all(rule.feature in features for rule in self.rules)


class Runs:
    def __init__(self, database: Database) -> None:
        self._database = database

    def create(self, model: str, rules: Sequence[Rule], max_seconds: float) -> RunEntry:
        with self._database.transaction() as db:
            row = db.execute(
                "INSERT INTO runs (state, model, rules, max_seconds) VALUES ('loading', ?, ?, ?) RETURNING *",
                (model, json.dumps([rule.to_dict() for rule in rules]), max_seconds),
            ).fetchone()
        return self._entry(row)

    def recent(self, count: int = 12) -> list[RunEntry]:
        with self._database.transaction() as db:
            rows = db.execute("SELECT * FROM runs ORDER BY id DESC LIMIT ?", (count,)).fetchall()
        return [self._entry(row) for row in rows]

    def get(self, id: int | None) -> RunEntry | None:
        with self._database.transaction() as db:
            row = db.execute("SELECT * FROM runs WHERE id = ?", (id,)).fetchone()
        return self._entry(row) if row else None

    def report(self, id: int, state: str, report: dict[str, Any]) -> None:
        with self._database.transaction() as db:
            values = (state, json.dumps(report), id)
            db.execute("UPDATE runs SET state = ?, report = ?, message = '' WHERE id = ?", values)

    def abandon(self, state: str, message: str, id: int | None = None) -> None:
        """Ends one run, or every run, that is still marked as under way."""
        with self._database.transaction() as db:
            db.execute(
                "UPDATE runs SET state = ?, message = ? WHERE state IN (?, ?) AND id = coalesce(?, id)",
                (state, message, *UNDER_WAY, id),
            )

    def chosen(self) -> RunEntry | None:
        """The run that suggestions come from, where it serves."""
        return self.get(self._database.setting("run"))

    def choose(self, id: int | None) -> None:
        self._database.set_setting("run", id)

    def _entry(self, row: Any) -> RunEntry:
        decoded = {"rules": parse_rules(json.loads(row["rules"])), "report": json.loads(row["report"])}
        return RunEntry(**dict(row) | decoded, folder=self._database.folder / "runs" / f"run-{row['id']}")


def _targets(rules: Sequence[Rule]) -> set[object]:
    return {(rule.feature, rule.share) for rule in rules}
