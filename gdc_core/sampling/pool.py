"""Finished continuations of one prompt, sorted into cells. A slider moves no text, only the deal."""

import math
from collections import Counter, defaultdict
from collections.abc import Container, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import count

from gdc_core.rules.pattern import Pattern
from gdc_core.rules.rule import Cell, Feature, Reading
from gdc_core.rules.words import Words
from gdc_core.sampling.lead_in import LeadIn
from gdc_core.sampling.reference import Reference
from gdc_core.sampling.row import Row
from gdc_core.sampling.variety import Variety
from gdc_core.target.weights import log_sum


@dataclass(frozen=True)
class Entry:
    id: int
    text: str
    readings: tuple[Reading, ...]
    # How well it leads into the text after the cursor, and how clearly it is in its cell.
    log_fit: float


@dataclass
class Record:
    """How aiming at one cell has gone."""

    starters: int = 0
    finishers: int = 0
    admitted: int = 0
    log_total_weight: float = -math.inf
    # By the index of a rule, how many finished rows came out on its wrong side.
    misses: Counter[int] = field(default_factory=Counter)

    @property
    def success_rate(self) -> float:
        """Starts from four in five."""
        return (self.admitted + 1.6) / (self.finishers + 2)

    @property
    def log_mass(self) -> float:
        """Estimates log a(cell)."""
        return self.log_total_weight - math.log(self.starters or 1)


class Pool:
    def __init__(self, reference: Reference, features: Sequence[Feature], variety: Variety | None = None) -> None:
        self._prompt = prompt = reference.prompt
        self._lead_in = LeadIn.wanted_by(reference)
        # Whether some candidates are better than others, so that spare ones are worth finishing.
        self.is_ranked = self._lead_in is not None
        self._features = features
        self._variety = variety or Variety(prompt.before, [prompt.instead_of])
        self.ids = count()
        # Each list is in the order of dealing: best fit first, then by id.
        self.entries: dict[Cell, list[Entry]] = defaultdict(list)
        self.records: dict[Cell, Record] = defaultdict(Record)

    def offer(self, row: Row, id: int, same_opening: int) -> None:
        """Reads a finished row, once, and keeps it if it is good."""
        assert row.aim is not None
        if row.pending and not row.aim.has_its_words(self._prompt.passage(row.text)):
            return
        log_fit = (
            self._lead_in.fit(row, lambda text: self._variety.is_new(text, same_opening)) if self._lead_in else 0.0
        )
        if not row.whole or not all(feature.can_judge(row.text) for feature in self._features):
            return
        readings = tuple(feature.read(self._prompt.passage(row.text)) for feature in self._features)
        cell = tuple(reading.holds for reading in readings)
        # A scout is a candidate only if it met its aim in some way that the guide does not know.
        if row.pending and cell != row.aim.cell:
            return
        record = self.records[row.aim.cell]
        record.misses.update(index for index, holds in enumerate(cell) if holds != row.aim.cell[index])
        if on_aim := cell == row.aim.cell:
            record.log_total_weight = log_sum([record.log_total_weight, row.log_weight])
        log_fit += sum(reading.log_confidence for reading in readings)
        if log_fit == -math.inf or not (
            self._variety.is_prose(row.text) and self._variety.admit(row.text, same_opening)
        ):
            return
        record.admitted += on_aim
        self.is_ranked |= log_fit != 0
        # A stray takes a later id, so that it displaces no card that is already showing.
        self.entries[cell].append(Entry(id if on_aim else next(self.ids), row.text, readings, log_fit))
        self.entries[cell].sort(key=lambda entry: (-entry.log_fit, entry.id))

    def read_so_far(self, text: str) -> list[Reading]:
        """Only words and patterns can be read before a text is finished."""
        passage = self._prompt.passage(text)
        return [
            feature.read(passage) if isinstance(feature, Words | Pattern) else Reading(False)
            for feature in self._features
        ]

    def retire(self, ids: Container[int] | None = None) -> None:
        """Takes candidates out for good, all by default. No twin of one is written, but its opening is free again."""
        for entries in self._remove(ids).values():
            for entry in entries:
                self._variety.free_opening(entry.text)

    @contextmanager
    def without(self, ids: Container[int]) -> Iterator[None]:
        """Afterwards they are first in line again."""
        removed = self._remove(ids)
        try:
            yield
        finally:
            for cell, entries in removed.items():
                self.entries[cell][:0] = entries

    def _remove(self, ids: Container[int] | None) -> dict[Cell, list[Entry]]:
        removed = {}
        for cell, entries in self.entries.items():
            removed[cell] = [entry for entry in entries if ids is None or entry.id in ids]
            entries[:] = [entry for entry in entries if not (ids is None or entry.id in ids)]
        return removed
