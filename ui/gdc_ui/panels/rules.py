"""Checking rules as they are typed."""

from typing import Any

from gdc_core.rules.logic import possible_cells
from gdc_core.rules.parsing import parse_rules
from gdc_core.rules.words import Words
from gdc_ui.panels.panel import Function


def functions() -> list[Function]:
    def check_rules(rules: list[dict[str, Any]]) -> list[int | None]:
        """How many entries each word list has."""
        parsed = parse_rules(rules)
        possible_cells(parsed)
        return [len(rule.feature.words) if isinstance(rule.feature, Words) else None for rule in parsed]

    return [check_rules]
