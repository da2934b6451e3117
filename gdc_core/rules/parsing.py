"""Turns rules as people write them, in TOML or as dicts, into checked `Rule` objects."""

import os
import tomllib
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import tomli_w

from gdc_core.files import decode_as_saved, plain_newlines, read_bytes, within_limit
from gdc_core.rules.kinds import KINDS, Fields
from gdc_core.rules.rule import Function, Rule
from gdc_models.errors import GdcError

RuleSource = str | os.PathLike[str] | Iterable[Rule | Mapping[str, Any]] | None

MAX_RULES = 32
MAX_RATIOS = 8
MAX_FILE_BYTES = 2**22


def parse_rules(source: RuleSource) -> tuple[Rule, ...]:
    if isinstance(source, str | os.PathLike):
        source = entries_in_file(read_bytes(Path(source), "rules file", MAX_FILE_BYTES), os.fspath(source))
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
        # Our own features are checked as if they came from a file. A caller's own are taken as they are.
        feature = entry.feature
        is_ours = type(feature).__module__.startswith(f"{__package__}.") and not isinstance(feature, Function)
        given = feature.to_dict() if is_ours else {"kind": "function", "function": feature}
        entry = {**given, "name": entry.name, "share": entry.share}
    if not isinstance(entry, Mapping):
        raise GdcError(f"a rule is a table of fields, not {entry!r}.")
    fields = Fields(entry)
    kind = fields.choice("kind", KINDS)
    share, name = fields.fraction("share", 1), str(fields.take("name") or "").strip()
    rule = Rule(KINDS[kind](fields), share, name)
    if fields.left:
        raise GdcError(f"a {kind} rule has no field `{next(iter(fields.left))}`.")
    return rule


def as_written(rules: Iterable[Rule]) -> list[dict[str, Any]]:
    """Without the names that were made up for unnamed rules, which would go stale when their words change."""
    return [
        {field: value for field, value in rule.to_dict().items() if (field, value) != ("name", rule.feature.label)}
        for rule in rules
    ]


def rules_file(rules: RuleSource) -> bytes:
    return "\n".join(f"[[rule]]\n{tomli_w.dumps(entry)}" for entry in as_written(parse_rules(rules))).encode()


def entries_in_file(data: bytes, path: str) -> list[Any]:
    within_limit(data, f"The rules file {path}", MAX_FILE_BYTES)
    # TOML is Unicode, and a few words are too little to guess a code page from.
    text = plain_newlines(decode_as_saved(data, f"The rules file {path}", ["utf_8", "utf_16"]))
    try:
        document = tomllib.loads(text)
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
