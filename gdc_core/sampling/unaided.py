"""How often each rule holds when the model is left alone."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from gdc_core.rules.rule import Rule
from gdc_core.sampling.aims import Aim
from gdc_core.sampling.reference import Reference
from gdc_core.sampling.rollout import free_samples
from gdc_core.sampling.rounds import Order, write_round
from gdc_models.decoder import Checkpoint

FREE_SAMPLES = 32
# With fewer hits than this, counting says little, and guided samples are weighed instead.
ENOUGH_HITS = 4
GUIDED = Order(starters=16, finishers=8)
# Below this, a placed word seldom has a place where it reads naturally.
VERY_RARE = 1e-5


@dataclass(frozen=True)
class Unaided:
    """`rate` is an estimate, and 0 if no sample met the rule."""

    rate: float
    warning: str | None = None

    def __str__(self) -> str:
        if not self.rate:
            return "never seen"
        return f"about {self.rate:.0%}" if self.rate >= 0.01 else f"about 1 in {float(f'{1 / self.rate:.1g}'):,.0f}"


def unaided_rates(
    reference: Reference, rules: Sequence[Rule], rng: np.random.Generator, checkpoint: Checkpoint
) -> list[float]:
    passages = [reference.prompt.passage(row.text) for row in free_samples(reference, FREE_SAMPLES, rng, checkpoint)]
    rates = []
    for rule in rules:
        hits = sum(reading.holds for reading in rule.feature.read_all(passages))
        aim = Aim(reference.model.vocabulary, [rule], (True,))
        if hits >= ENOUGH_HITS or not (aim.wants or aim.nudges):
            rates.append(hits / FREE_SAMPLES)
            continue
        rows = [row for step in write_round(reference, {aim: GUIDED}, rng, checkpoint) for row in step.finished]
        readings = rule.feature.read_all([reference.prompt.passage(row.text) for row in rows])
        total = sum(math.exp(row.log_weight) for row, reading in zip(rows, readings, strict=True) if reading.holds)
        # Weights are lopsided and mostly fall short, so a plain count that is higher is the better guess.
        rates.append(min(1.0, max(total / GUIDED.starters, hits / FREE_SAMPLES)))
    return rates


def with_warning(rule: Rule, rate: float) -> Unaided:
    if rule.share and rate < VERY_RARE:
        return Unaided(rate, "Very rare here: suggestions may read forced or fall short.")
    if rule.share < 1 and rate == 1:
        return Unaided(rate, "Hard to avoid here: suggestions may fall short.")
    return Unaided(rate)
