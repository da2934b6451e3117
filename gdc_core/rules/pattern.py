"""The `pattern` rule: a regular expression, under a time limit."""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from math import prod
from typing import Any

import regex

from gdc_core.rules.rule import Feature, Nudge, Passage, Reading
from gdc_models.errors import GdcError

MAX_PATTERN_CHARACTERS = 1000
# Counted repeats are unrolled when a pattern is compiled, and nested ones multiply.
MAX_REPEATS = 100_000
MATCH_SECONDS = 0.25
CUE_SECONDS = 0.5
# A pattern that this many tokens match needs no help.
MOST_CUES = 3000
DISCOURAGED = -3.0
LABEL_CHARACTERS = 40


@dataclass(frozen=True)
class Pattern(Feature):
    """It is searched for in the continuation alone, without the white space around it."""

    pattern: str

    def __post_init__(self) -> None:
        if len(self.pattern) > MAX_PATTERN_CHARACTERS:
            raise GdcError(f"`pattern` is longer than {MAX_PATTERN_CHARACTERS:,} characters.")
        own = [int(count) + 1 for count in regex.findall(r"(?<!\))\{\s*(\d+)", self.pattern)]
        groups = [int(count) + 1 for count in regex.findall(r"\)\s*\{\s*(\d+)", self.pattern)]
        if prod(groups) * max(own, default=1) > MAX_REPEATS:
            raise GdcError(f"`pattern` asks for more than {MAX_REPEATS:,} repeats.")
        if "\b" in self.pattern:
            raise GdcError("`pattern` holds a backspace; write it in single quotes, so that \\b keeps its backslash.")
        try:
            _ = self._compiled
        except (regex.error, RecursionError) as error:
            raise GdcError(f"`pattern` is not a valid regular expression: {error}.") from None

    @cached_property
    def _compiled(self) -> regex.Pattern[str]:
        return regex.compile(self.pattern)

    @property
    def label(self) -> str:
        return self.pattern[:LABEL_CHARACTERS]

    def read(self, passage: Passage) -> Reading:
        offset = len(passage.text) - len(passage.text.lstrip())
        try:
            found = [match.span() for match in self._compiled.finditer(passage.text.strip(), timeout=MATCH_SECONDS)]
        except (TimeoutError, MemoryError):
            raise GdcError(f"The pattern “{self.label}” takes over {MATCH_SECONDS} s to match; simplify it.") from None
        return Reading(bool(found), tuple((offset + start, offset + end) for start, end in found if start < end))

    def cues(self, pieces: Sequence[str]) -> list[str]:
        """Tokens, and words of the pattern itself, that match alone; failing those, tokens that begin a match."""
        literals = regex.findall(r"\p{L}[\p{L}' ]+\p{L}", regex.sub(r"\\.", "|", self.pattern))
        found = self._matching([*pieces, *(" " + each for each in literals)]) or self._matching(pieces, partial=True)
        # Many tokenizers give the space before a number a token of its own.
        return found + [" " + cue for cue in found if cue.isdigit()]

    def nudge(self, pieces: Sequence[str], holds: bool) -> Nudge | None:
        unwelcome = set() if holds else set(self._matching(pieces))
        return Nudge([DISCOURAGED * (piece in unwelcome) for piece in pieces]) if unwelcome else None

    def to_dict(self) -> dict[str, Any]:
        return {"kind": "pattern", "pattern": self.pattern}

    def _matching(self, texts: Sequence[str], partial: bool = False) -> list[str]:
        find = self._compiled.match if partial else self._compiled.search
        deadline, found = time.monotonic() + CUE_SECONDS, []
        try:
            for text in texts:
                match = find(text.strip(), partial=partial, timeout=max(deadline - time.monotonic(), 1e-6))
                if match and match[0]:
                    found.append(text)
        except TimeoutError:
            return []
        return found if len(found) <= MOST_CUES else []
