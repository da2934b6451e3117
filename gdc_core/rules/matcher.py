"""Finds words and phrases in one pass over a text, however long the list."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from gdc_core.rules.inflections import inflections
from gdc_core.rules.script import UNIT, fold


@dataclass(frozen=True)
class Part:
    """One word or mark of an entry."""

    forms: frozenset[str]
    is_stem: bool

    def accepts(self, unit: str) -> bool:
        return unit.startswith(tuple(self.forms)) if self.is_stem else unit in self.forms


def parts_of(entry: str, with_forms: bool) -> list[Part]:
    parts = []
    for unit in UNIT.finditer(entry):
        word, is_stem = fold(unit[0]), entry.startswith("*", unit.end())
        parts.append(Part(inflections(word) if with_forms and not is_stem else frozenset([word]), is_stem))
    return parts


class Matcher:
    def __init__(self, entries: Sequence[str], with_forms: bool) -> None:
        self._parts = [parts_of(entry, with_forms) for entry in entries]
        self._by_word: dict[str, list[int]] = defaultdict(list)
        self._by_stem: dict[str, list[int]] = defaultdict(list)
        for index, (first, *_) in enumerate(self._parts):
            for form in first.forms:
                (self._by_stem if first.is_stem else self._by_word)[form].append(index)
        self._stem_lengths = sorted(set(map(len, self._by_stem)))
        self.longest = max(map(len, self._parts))

    def find(self, text: str) -> Iterator[tuple[int, int, int]]:
        """The entry's index, the start and the end of each match."""
        units = list(UNIT.finditer(text))
        words = [fold(unit[0]) for unit in units]
        for position, word in enumerate(words):
            for index in self._starting_with(word):
                parts = self._parts[index]
                found = words[position : position + len(parts)]
                if len(found) == len(parts) and all(map(Part.accepts, parts, found)):
                    yield index, units[position].start(), units[position + len(parts) - 1].end()

    def _starting_with(self, word: str) -> Iterator[int]:
        yield from self._by_word.get(word, ())
        for length in self._stem_lengths:
            if length <= len(word):
                yield from self._by_stem.get(word[:length], ())
