"""Checking rules as they are typed, telling the writer what they do, and keeping sets of them."""

from base64 import b64decode
from dataclasses import asdict
from typing import Any

from gdc_core import GdcError
from gdc_core.rules.kinds import Fields
from gdc_core.rules.logic import possible_cells
from gdc_core.rules.parsing import as_written, entries_in_file, parse_rules, rules_file
from gdc_core.rules.rule import legend
from gdc_core.rules.topic import built_in_topics
from gdc_core.rules.words import Words
from gdc_core.studio.rule_sets import starters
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
            "rules": legend(parsed),
            "sentences": [asdict(sentence) for sentence in studio.check(text, parsed)],
        }

    def list_rule_sets() -> dict[str, Any]:
        return {"saved": list(studio.rule_sets.saved().items()), "ready": starters()["set"]}

    def save_rule_set(name: str, rules: list[Any]) -> None:
        studio.rule_sets.save(name, rules)

    def delete_rule_set(name: str) -> None:
        studio.rule_sets.delete(name)

    def read_rules_file(name: str, data: str) -> list[dict[str, Any]]:
        entries = entries_in_file(b64decode(data), name)
        # A topic of the writer's own needs a model to find its words.
        given = [Fields(each).left for each in entries if isinstance(each, dict)]
        needs_model = any("topic" in fields and not fields.get("words") for fields in given)
        return as_written(
            studio.engine.run(lambda: parse_rules(entries)).result() if needs_model else parse_rules(entries)
        )

    def write_rules_file(rules: list[Any]) -> str:
        return rules_file(rules).decode()

    advice: list[Function] = [check_rules, inspect_rules, topic_names, widen_topic, try_text]
    return [*advice, list_rule_sets, save_rule_set, delete_rule_set, read_rules_file, write_rules_file]
