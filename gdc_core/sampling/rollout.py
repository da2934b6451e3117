"""The one decode loop, for suggestions and training alike."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from gdc_core.sampling.guide import Guide
from gdc_core.sampling.reference import Reference
from gdc_core.sampling.row import Row
from gdc_models.decoder import Checkpoint, never_stop
from gdc_models.tokens import Vector

BLOCK = 256


def roll_out(guide: Guide, rows: Sequence[Row], checkpoint: Checkpoint = never_stop) -> Iterator[list[Row]]:
    """Writes each row to its end. After every step, yields the rows that it finished."""
    reference = guide.reference
    while live := [row for row in rows if not row.done]:
        checkpoint()
        table = reference.next_probabilities([row.tokens for row in live])
        for row, probabilities, weights in zip(live, table, guide.proposals(live, table), strict=True):
            total = float(weights.sum())
            if not total:  # The guide has left this row no way on.
                row.done, row.log_a = True, -math.inf
                continue
            token = _draw(weights, row.rng) if row.tokens else _draw_by_race(weights, row.rng)
            row.log_q += math.log(float(weights[token]) / total)
            reference.append(row, token, float(probabilities[token]))
            guide.wrote(row)
        yield [row for row in live if row.done]


def free_samples(
    reference: Reference, size: int, rng: np.random.Generator, checkpoint: Checkpoint = never_stop
) -> list[Row]:
    rows, guide = Row.start(None, rng, size), Guide(reference)
    guide.begin(checkpoint)
    for _ in roll_out(guide, rows, checkpoint):
        pass
    return rows


def _draw(weights: Vector, rng: np.random.Generator) -> int:
    """A block, then a token in it: far cheaper than a running sum over the whole vocabulary."""
    start = BLOCK * _invert(np.add.reduceat(weights, np.arange(0, len(weights), BLOCK)), rng)
    return start + _invert(weights[start : start + BLOCK], rng)


def _invert(weights: Vector, rng: np.random.Generator) -> int:
    running = weights.cumsum(dtype=np.float64)
    return int(running.searchsorted(running[-1] * (1 - rng.random())))


def _draw_by_race(weights: Vector, rng: np.random.Generator) -> int:
    """Ruling out other tokens leaves this draw as it was, so typing a trailing space changes no words."""
    return int((weights / rng.standard_exponential(len(weights))).argmax())
