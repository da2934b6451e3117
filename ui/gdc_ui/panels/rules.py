"""Checking rules as they are typed, and telling the writer what they do."""

from dataclasses import asdict
from typing import Any

from gdc_core import GdcError
from gdc_core.rules.logic import possible_cells
from gdc_core.rules.parsing import parse_rules
from gdc_core.rules.topic import built_in_topics
from gdc_core.rules.words import Words
from gdc_core.studio.studio import Studio
from gdc_ui.panels.panel import Function

MAX_TRIED_CHARACTERS = 5000


def functions(studio: Studio) -> list[Function]:
    def check_rules(rules: list[dict[str, Any]]) -> list[int | None]:
        """How many entries each word list has."""
        parsed = parse_rules(rules)
        possible_cells(parsed)
        return [len(rule.feature.words) if isinstance(rule.feature, Words) else None for rule in parsed]

    def inspect_rules(text: str, rules: list[Any], length: str, notes: str) -> list[dict[str, Any]] | None:
        insights = studio.inspect(text, rules, length, notes)
        return None if insights is None else [asdict(insight) for insight in insights]

    def topic_names() -> list[str]:
        return list(built_in_topics())

    def widen_topic(topic: str) -> list[str]:
        return list(studio.topic_words(topic))

    def try_text(text: str, rules: list[Any]) -> dict[str, Any]:
        if len(text) > MAX_TRIED_CHARACTERS:
            raise GdcError(f"This box takes {MAX_TRIED_CHARACTERS:,} characters; `gdc-writer check` takes a book.")
        parsed = parse_rules(rules)
        return {
            "rules": [{"name": rule.name, "share": rule.share} for rule in parsed],
            "sentences": [asdict(sentence) for sentence in studio.check(text, parsed)],
        }

    return [check_rules, inspect_rules, topic_names, widen_topic, try_text]
