"""Rules saved under a name, for any draft, and the samples and sets that the app comes with."""

import json
import tomllib
from functools import cache
from pathlib import Path
from typing import Any

from gdc_core.rules.parsing import RuleSource, as_written, parse_rules
from gdc_core.studio.database import Database
from gdc_models.errors import GdcError


@cache
def starters() -> dict[str, Any]:
    """Each `set` has a name, a line about it and its rules; `sample` is a draft to try them on."""
    listed = tomllib.loads(Path(__file__).with_name("starters.toml").read_text(encoding="utf-8"))
    return listed | {"set": [each | {"rule": as_written(parse_rules(each["rule"]))} for each in listed["set"]]}


class RuleSets:
    def __init__(self, database: Database) -> None:
        self._database = database

    def saved(self) -> dict[str, list[dict[str, Any]]]:
        with self._database.transaction() as db:
            rows = db.execute("SELECT name, rules FROM rule_sets ORDER BY name COLLATE NOCASE")
            return {name: json.loads(rules) for name, rules in rows}

    def save(self, name: str, rules: RuleSource) -> None:
        """Replaces the set of that name."""
        name, entries = " ".join(name.split()), as_written(parse_rules(rules))
        if not (name and entries):
            raise GdcError("A rule set needs a name and at least one rule.")
        with self._database.transaction() as db:
            db.execute("INSERT OR REPLACE INTO rule_sets VALUES (?, ?)", (name, json.dumps(entries)))

    def delete(self, name: str) -> None:
        with self._database.transaction() as db:
            db.execute("DELETE FROM rule_sets WHERE name = ?", (name,))
