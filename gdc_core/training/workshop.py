"""What the parts of a run share, and how their work is split to fit the memory and the processes."""

from collections.abc import Callable, Sequence
from copy import deepcopy
from dataclasses import dataclass, field, replace
from typing import TypeVar

import numpy as np

from gdc_core.rules.rule import Cell, Rule, read_passages
from gdc_core.sampling.guide import Guide
from gdc_core.sampling.reference import Reference
from gdc_core.sampling.rollout import roll_out
from gdc_core.sampling.row import Row
from gdc_core.target.weights import Floats
from gdc_core.training.gradient import Sample
from gdc_core.training.team import Team
from gdc_models.decoder import Checkpoint, never_stop
from gdc_models.room import Room

G = TypeVar("G", bound=Guide)
S = TypeVar("S", Sample, Row)
T = TypeVar("T")


@dataclass(frozen=True)
class Workshop:
    rules: Sequence[Rule]
    cells: Sequence[Cell]
    room: Room
    team: Team = field(default_factory=Team)
    checkpoint: Checkpoint = never_stop

    def write(self, rows: Sequence[Row], new_guide: Callable[[], G]) -> tuple[list[Row], G]:
        """This process's part of `rows`, finished, and the guide that wrote them."""

        def attempt() -> tuple[list[Row], G]:
            # Copies, so that an attempt that runs out of memory leaves no trace.
            mine, guide = [replace(row, rng=deepcopy(row.rng)) for row in self.team.part(rows)], new_guide()
            for start in range(0, len(mine), self.room.rows):
                guide.begin(self.checkpoint)
                for _ in roll_out(guide, mine[start : start + self.room.rows], self.checkpoint):
                    pass
            return mine, guide

        return self.room.fitted(attempt)

    def write_unguided(self, reference: Reference, size: int, rng: np.random.Generator) -> list[Row]:
        return self.write(Row.start(None, rng, size), lambda: Guide(reference))[0]

    def in_passes(
        self, work: Callable[[Sequence[S]], T], samples: Sequence[S], begin: Callable[[], None] = lambda: None
    ) -> list[T]:
        """Runs `work` on as many samples at a time as fit. If memory runs out, it starts again from `begin`."""

        def attempt() -> list[T]:
            begin()
            size, results = max(1, self.room.tokens // max([1, *(len(each.tokens) for each in samples)])), []
            for start in range(0, len(samples), size):
                self.checkpoint()
                results.append(work(samples[start : start + size]))
            return results

        return self.room.fitted(attempt)

    def log_probabilities(self, reference: Reference, rows: Sequence[Row]) -> Floats:
        parts = self.in_passes(lambda part: reference.log_probabilities([row.tokens for row in part]), rows)
        return np.concatenate([[], *parts])

    def cells_of(self, reference: Reference, rows: Sequence[Row]) -> list[Cell]:
        passages = [reference.prompt.passage(row.text) for row in rows]
        return [tuple(reading.holds for reading in readings) for readings in read_passages(self.rules, passages)]
