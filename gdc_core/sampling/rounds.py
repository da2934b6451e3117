"""One round of writing: rows for several aims, decoded together, in waves until every word is placed."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from gdc_core.sampling.aims import Aim
from gdc_core.sampling.placement import HindsightGuide
from gdc_core.sampling.reference import Reference
from gdc_core.sampling.rollout import roll_out
from gdc_core.sampling.row import Row
from gdc_models.decoder import Checkpoint, never_stop

# A step costs nearly as much for a few rows as for many. So once only this part of a wave is left, all of it
# scouts, they are usually dropped. The rest of the time they go on with more weight, which keeps sums unbiased.
STRAGGLERS = 0.2
REPRIEVE = 0.25


@dataclass(frozen=True)
class Order:
    # Rows that start from the prompt: scouts, if the aim has words to place.
    starters: int
    # Rows to take to the end.
    finishers: int


@dataclass(frozen=True)
class Step:
    wave: list[Row]
    finished: list[Row]


def write_round(
    reference: Reference,
    orders: Mapping[Aim, Order],
    rng: np.random.Generator,
    checkpoint: Checkpoint = never_stop,
) -> Iterator[Step]:
    """The weights of an aim's finished rows in a cell, summed and divided by its starters, estimate a(cell)."""
    reference.model.decoder.read(reference.prompt.tokens, checkpoint)
    guide = HindsightGuide(reference)
    wave = [row for aim, order in orders.items() for row in Row.start(aim, rng, order.starters)]
    while wave:
        yield Step(wave, [row for row in wave if row.done])
        reprieved = False
        for finished in roll_out(guide, wave, checkpoint):
            yield Step(wave, finished)
            live = [row for row in wave if not row.done]
            if not reprieved and len(live) <= STRAGGLERS * len(wave) and all(row.pending for row in live):
                reprieved = rng.random() < REPRIEVE
                for row in live:
                    row.done, row.log_q = not reprieved, row.log_q + math.log(REPRIEVE)
        branches = []
        for aim, order in orders.items():
            scouts = [row for row in wave if row.aim is aim and row.pending]
            last_word = all(len(row.pending) == 1 for row in scouts)
            branches += guide.branch(scouts, order.finishers if last_word else order.starters, rng)
        wave = branches
