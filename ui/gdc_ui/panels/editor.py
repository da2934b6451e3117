"""What the text area needs beyond the text: snapshots, the rules' matches, and a sample to begin with."""

from dataclasses import asdict
from typing import Any

from gdc_core.rules.parsing import parse_rules
from gdc_core.rules.rule import legend
from gdc_core.studio.rule_sets import starters
from gdc_core.studio.studio import Studio
from gdc_ui.panels.panel import Function


def functions(studio: Studio) -> list[Function]:
    snapshots = studio.snapshots

    def list_snapshots(draft: int) -> list[dict[str, Any]]:
        return snapshots.listing(draft)

    def take_snapshot(draft: int, name: str) -> None:
        snapshots.take(draft, name)

    def read_snapshot(id: int) -> dict[str, Any]:
        return snapshots.read(id)

    def delete_snapshot(id: int) -> None:
        snapshots.delete(id)

    def find_matches(text: str, rules: list[Any]) -> dict[str, Any]:
        parsed = parse_rules(rules)
        spans = [
            asdict(span) | {"start": sentence.start + span.start, "end": sentence.start + span.end}
            for sentence in studio.check(text, parsed)
            for span in sentence.spans
        ]
        return {"rules": legend(parsed), "spans": spans}

    def first_visit() -> dict[str, Any]:
        return starters()

    return [list_snapshots, take_snapshot, read_snapshot, delete_snapshot, find_matches, first_visit]
