"""Turns rules as people write them, in TOML or as dicts, into checked `Rule` objects."""

import os
import tomllib
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from gdc_core.files import decode_as_saved, plain_newlines, read_bytes
from gdc_core.rules.kinds import KINDS, Fields
from gdc_core.rules.rule import Function, Rule
from gdc_models.errors import GdcError

RuleSource = str | os.PathLike[str] | Iterable[Rule | Mapping[str, Any]] | None

MAX_RULES = 32
MAX_RATIOS = 8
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


def _read_file(path: Path) -> list[Any]:
    # TOML is Unicode, and a few words are too little to guess a code page from.
    data = read_bytes(path, "rules file", MAX_FILE_BYTES)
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
