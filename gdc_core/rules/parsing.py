"""Turns rules as people write them, in TOML or as dicts, into checked `Rule` objects."""

import os
import tomllib
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import regex

from gdc_core.files import read_text
from gdc_core.rules.rule import Feature, Function, Rule
from gdc_core.rules.script import UNIT
from gdc_core.rules.tone import LEVELS, Tone
from gdc_core.rules.words import Words
from gdc_models.errors import GdcError

RuleSource = str | os.PathLike[str] | Iterable[Rule | Mapping[str, Any]] | None

MAX_RULES = 32
MAX_RATIOS = 8
MAX_ENTRIES = 20_000
MAX_ALL_OF = 12
MAX_ENTRY_CHARACTERS = 200
MAX_FILE_BYTES = 2**22


def parse_rules(source: RuleSource) -> tuple[Rule, ...]:
    if isinstance(source, str | os.PathLike):
        source = _read_file(Path(source))
    if isinstance(source, Rule | Mapping):
        raise GdcError("`rules` takes a list of rules, or the path of a rules file.")
    entries = list(source or ())
    if len(entries) > MAX_RULES:
        raise GdcError(f"There are {len(entries)} rules; the limit is {MAX_RULES}.")
    rules = []
    for number, entry in enumerate(entries, 1):
        try:
            rules.append(parse_rule(entry))
        except GdcError as error:
            raise GdcError(f"Rule {number}: {error}") from None
    if sum(rule.is_ratio for rule in rules) > MAX_RATIOS:
        raise GdcError(f"At most {MAX_RATIOS} rules can have a share between 0 and 1.")
    return _named(rules)


def parse_rule(entry: Rule | Mapping[str, Any]) -> Rule:
    if isinstance(entry, Rule):
        own = {} if type(entry.feature) in (Words, Tone) else {"kind": "function", "function": entry.feature}
        entry = {**(own or entry.feature.to_dict()), "name": entry.name, "share": entry.share}
    if not isinstance(entry, Mapping):
        raise GdcError(f"a rule is a table of fields, not {entry!r}.")
    fields = {str(key).strip().lower(): value for key, value in entry.items()}
    kind = _choice("kind", fields.pop("kind", None), KINDS)
    rule = Rule(KINDS[kind](fields), _share(fields.pop("share", 1)), str(fields.pop("name", "") or "").strip())
    if fields:
        raise GdcError(f"a {kind} rule has no field `{next(iter(fields))}`.")
    return rule


def _read_file(path: Path) -> list[Any]:
    try:
        document = tomllib.loads(read_text(path, "rules file", MAX_FILE_BYTES))
    except tomllib.TOMLDecodeError as error:
        raise GdcError(f"The rules file {path} is not valid TOML: {error}.") from None
    if set(document) != {"rule"} or not isinstance(document["rule"], list):
        raise GdcError(f"The rules file {path} must hold one or more rules, each under a [[rule]] line.")
    return document["rule"]


def _named(rules: list[Rule]) -> tuple[Rule, ...]:
    taken = [rule.name for rule in rules if rule.name]
    if twice := [name for name in taken if taken.count(name) > 1]:
        raise GdcError(f"Two rules are named “{twice[0]}”.")
    for index, rule in enumerate(rules):
        if not rule.name:
            label = rule.feature.label
            names = (label, *(f"{label} ({number})" for number in range(2, len(rules) + 2)))
            rules[index] = replace(rule, name=next(name for name in names if name not in taken))
            taken.append(rules[index].name)
    return tuple(rules)


def _choice(field: str, value: Any, options: Collection[str]) -> str:
    choice: str = regex.sub(r"[\s-]+", "_", str(value).strip().lower())
    if choice not in options:
        given = "is missing" if value is None else f"is “{value}”"
        raise GdcError(f"`{field}` {given}; it must be one of {', '.join(options)}.")
    return choice


def _share(value: Any) -> float:
    text = str(value).strip().replace(",", ".")
    try:
        share = float(text.rstrip("%％")) / (100 if text.endswith(("%", "％")) else 1)
        if 0 <= share <= 1:
            return share
    except ValueError:
        pass
    raise GdcError(f'`share` is {value}; it must be a number from 0 to 1, or a percentage such as "50%".')


def _words(fields: dict[str, Any]) -> Words:
    given = fields.pop("words", ())
    if isinstance(given, str):
        given = regex.split(r"[\r\n\t,;、，；]", given)
    if not isinstance(given, list | tuple) or not all(isinstance(entry, str) for entry in given):
        raise GdcError("`words` must be a list of words or phrases, each in quotes.")
    words = tuple(dict.fromkeys(" ".join(entry.split()) for entry in given if entry.strip()))
    match = _choice("match", fields.pop("match", "any"), ("any", "all"))
    limit = MAX_ENTRIES if match == "any" else MAX_ALL_OF
    if not words:
        raise GdcError("`words` is empty; give at least one word or phrase.")
    if len(words) > limit:
        raise GdcError(f'`words` has {len(words):,} entries; with match = "{match}" the limit is {limit:,}.')
    for entry in words:
        if len(entry) > MAX_ENTRY_CHARACTERS:
            raise GdcError(f"“{entry[:40]}…” is longer than {MAX_ENTRY_CHARACTERS} characters.")
        if not UNIT.search(entry) or regex.search(r"(?<![\p{L}\p{N}\p{M}])\*|\*\w", entry):
            raise GdcError(f"“{entry}” is not a word or phrase; `*` can only end a stem, as in “pound*”.")
    return Words(words, match, _choice("forms", fields.pop("forms", True), ("true", "false")) == "true")


def _tone(fields: dict[str, Any]) -> Tone:
    return Tone(_choice("tone", fields.pop("tone", None), LEVELS))


def _function(fields: dict[str, Any]) -> Feature:
    function = fields.pop("function", None)
    if isinstance(function, Feature):
        return function
    if not callable(function):
        raise GdcError("`function` must be a Python function from a text to true or false.")
    return Function(function)


# Each takes the fields that it knows out of the dict.
KINDS: dict[str, Callable[[dict[str, Any]], Feature]] = {
    "words": _words,
    "tone": _tone,
    "function": _function,
}
