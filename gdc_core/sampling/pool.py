"""Finished continuations of one prompt, sorted into cells. A slider moves no text, only the deal."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count

from gdc_core.rules.rule import Cell, Feature, Reading
from gdc_core.rules.words import Words
from gdc_core.sampling.prompt import Prompt
from gdc_core.sampling.row import Row
from gdc_core.sampling.variety import Variety
from gdc_core.target.weights import log_sum


@dataclass(frozen=True)
class Entry:
    id: int
    text: str
    readings: tuple[Reading, ...]


@dataclass
class Record:
    """How aiming at one cell has gone."""

    starters: int = 0
    finishers: int = 0
    admitted: int = 0
    log_total_weight: float = -math.inf

    @property
    def success_rate(self) -> float:
        """Starts from four in five."""
        return (self.admitted + 1.6) / (self.finishers + 2)

    @property
    def log_mass(self) -> float:
        """Estimates log a(cell)."""
        return self.log_total_weight - math.log(self.starters or 1)


class Pool:
    def __init__(self, prompt: Prompt, features: Sequence[Feature]) -> None:
        self._prompt = prompt
        self._features = features
        self._variety = Variety(prompt.before)
        self.ids = count()
        # Each list is in the order of its ids, which is the order of dealing.
        self.entries: dict[Cell, list[Entry]] = defaultdict(list)
        self.records: dict[Cell, Record] = defaultdict(Record)

    def offer(self, row: Row, id: int, same_opening: int) -> None:
        """Reads a finished row, once, and keeps it if it is good."""
        assert row.aim is not None
        passage = self._prompt.passage(row.text)
        # A scout is a candidate only if it spelled its words in some way that the guide does not know.
        if not row.whole or (row.pending and not all(words.read(passage).holds for words in row.aim.wanted_words)):
            return
        readings = tuple(feature.read(passage) for feature in self._features)
        cell = tuple(reading.holds for reading in readings)
        record = self.records[row.aim.cell]
        if on_aim := cell == row.aim.cell:
            record.log_total_weight = log_sum([record.log_total_weight, row.log_weight])
        if not (self._variety.is_prose(row.text) and self._variety.admit(row.text, same_opening)):
            return
        record.admitted += on_aim
        # A stray takes a later id, so that it displaces no card that is already showing.
        self.entries[cell].append(Entry(id if on_aim else next(self.ids), row.text, readings))
        self.entries[cell].sort(key=lambda entry: entry.id)

    def read_so_far(self, text: str) -> list[Reading]:
        """Only word rules can be read before a text is finished."""
        passage = self._prompt.passage(text)
        return [feature.read(passage) if isinstance(feature, Words) else Reading(False) for feature in self._features]

    def retire(self, ids: set[int]) -> None:
        """Takes shown candidates out for good, so that asking again gives new ones."""
        for entries in self.entries.values():
            entries[:] = [entry for entry in entries if entry.id not in ids]
        self._variety.forget_openings()
