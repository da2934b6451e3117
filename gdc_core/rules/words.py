"""The `words` rule: whole words and phrases, in any letter case."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

import regex

from gdc_core.rules.matcher import Matcher
from gdc_core.rules.rule import Feature, Passage, Reading

# Enough of the draft, for each word of a phrase, to see a match that straddles the join.
CHARACTERS_A_WORD = 40
WORDS_IN_LABEL = 3

_matcher = lru_cache(maxsize=64)(Matcher)


@dataclass(frozen=True)
class Words(Feature):
    words: tuple[str, ...]
    match: str = "any"
    forms: bool = True

    @property
    def label(self) -> str:
        more = len(self.words) - WORDS_IN_LABEL
        return ", ".join(self.words[:WORDS_IN_LABEL]) + (f" +{more}" if more > 0 else "")

    @cached_property
    def matcher(self) -> Matcher:
        return _matcher(self.words, self.forms)

    @property
    def needs(self) -> list["Words"]:
        """Any-of lists that must each be met."""
        if self.match == "any":
            return [self]
        return [Words((word,), forms=self.forms) for word in self.words]

    def read(self, passage: Passage) -> Reading:
        reach = CHARACTERS_A_WORD * self.matcher.longest
        before, text = passage.before[-reach:], passage.text
        found, spans = set(), []
        for entry, start, end in self.matcher.find(before + text + passage.after[:reach]):
            start, end = max(start - len(before), 0), min(end - len(before), len(text))
            if start < end:
                found.add(entry)
                spans.append((start, end))
        return Reading(len(found) >= (1 if self.match == "any" else len(self.words)), _merged(spans))

    def to_dict(self) -> dict[str, Any]:
        return {"kind": "words", "words": list(self.words), "match": self.match, "forms": self.forms}


def split_entries(given: str | Iterable[str]) -> tuple[str, ...]:
    """The entries of a list, or of a pasted text, each once and with its white space tidied."""
    entries = regex.split(r"[\r\n\t,;、，；]", given) if isinstance(given, str) else given
    return tuple(dict.fromkeys(" ".join(entry.split()) for entry in entries if entry.strip()))


def _merged(spans: list[tuple[int, int]]) -> tuple[tuple[int, int], ...]:
    merged: list[tuple[int, int]] = []
    for start, end in sorted(spans):
        if merged and start < merged[-1][1]:
            earlier_start, earlier_end = merged.pop()
            start, end = earlier_start, max(end, earlier_end)
        merged.append((start, end))
    return tuple(merged)
