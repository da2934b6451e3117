"""What an objective is, and what it draws."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from copy import deepcopy
from dataclasses import dataclass, field, replace
from typing import ClassVar, TypeVar

import numpy as np

from gdc_core.rules.rule import Cell, Rule, read_passages
from gdc_core.sampling.guide import Guide
from gdc_core.sampling.reference import Reference
from gdc_core.sampling.rollout import roll_out
from gdc_core.sampling.row import Row
from gdc_core.target.moments import Fit
from gdc_core.target.weights import Floats
from gdc_core.training.gradient import Sample
from gdc_core.training.team import Team
from gdc_models.decoder import Checkpoint, never_stop
from gdc_models.language_model import LanguageModel
from gdc_models.room import Room

G = TypeVar("G", bound=Guide)
S = TypeVar("S", Sample, Row)
T = TypeVar("T")


@dataclass(frozen=True)
class Batch:
    """`rows` and `samples` are this process's part. The rest describes the whole batch."""

    reference: Reference
    rows: list[Row]
    samples: list[Sample]
    fit: Fit
    # Estimates log p(x) for the rows that `fit` weighs.
    log_p: Floats

    @property
    def size(self) -> int:
        return len(self.log_p)

    def kl_to(self, log_policy: Floats) -> float | None:
        """KL(p‖pi) in nats, or None where the fit failed."""
        if self.fit.status != "converged":
            return None
        weighed = self.fit.weights > 0
        return float(self.fit.weights[weighed] @ (self.log_p[weighed] - log_policy[weighed]))


@dataclass(frozen=True)
class Workshop:
    """What the parts of a run share."""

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


class Objective(ABC):
    """A method of training: how to draw a batch, and what each sample weighs in the gradient."""

    # Whether it samples from the best policy so far and keeps that one, as KL-adaptive DPG does, or the latest.
    is_adaptive: ClassVar[bool] = True
    # Whether it gets what the paper lacks: levers, calibration, and a stop when it no longer improves.
    is_guided: ClassVar[bool] = False

    def __init__(self, shop: Workshop) -> None:
        self.shop = shop

    @abstractmethod
    def draw(self, reference: Reference, proposal: LanguageModel, size: int, rng: np.random.Generator) -> Batch: ...


def log_target(fit: Fit, log_q: Floats) -> Floats:
    """A fitted weight is p / q, where q is scaled by the rows drawn from it. That gives p without computing Z apart."""
    with np.errstate(divide="ignore"):
        log_p: Floats = np.log(fit.weights) + log_q
    return log_p
