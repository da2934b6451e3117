"""The proposal for training. Unlike hindsight, it has a next-token distribution to learn from at each step.

Plain DPG learns nothing until a rule is met by chance. This guide writes a wanted word with probability
h / (h + (1 − h) V), where h is the model's own probability of it now, and V = 1 − exp(−tokens left × mean h)
stands for the chance of writing it later.
"""

import math
from collections import defaultdict
from collections.abc import Sequence
from statistics import median

import numpy as np

from gdc_core.sampling.aims import Vector
from gdc_core.sampling.endings import finished_words
from gdc_core.sampling.guide import Guide
from gdc_core.sampling.reference import Reference
from gdc_core.sampling.row import Row
from gdc_core.sampling.spellings import Spellings

# How many of a row's own steps the last batch's typical h is worth.
PRIOR_STEPS = 6
# The share of a sentence's or paragraph's allowance that a word may wait for.
PATIENCE = 0.8
TINY = 1e-30


class HazardGuide(Guide):
    """`reference` is the base model, and `proposal` the best policy so far after the same prompt."""

    def __init__(self, reference: Reference, proposal: Reference, typical: dict[Spellings, float]) -> None:
        super().__init__(reference)
        self._proposal = proposal
        self._typical = typical
        self._hazards: dict[tuple[Row, Spellings], list[float]] = defaultdict(list)
        # For each first token of a longer spelling, the chance that it was written to begin the word.
        self._intents: dict[tuple[Row, Spellings], dict[int, float]] = {}
        ends = {"sentence": r"^$|[\n.!?…。！？]", "paragraph": r"^$|\n"}
        self._ending = self.factors(ends.get(str(reference.length.unit), r"^$"))
        # q at each step of each row, and the step from which q is exactly p.
        self.soft_targets: dict[Row, list[Vector]] = defaultdict(list)
        self.exact_from: dict[Row, int] = {}

    def proposals(self, rows: Sequence[Row], table: Vector) -> list[Vector]:
        # Where words decide the cell and none is left to place, the base model is the better guide.
        sources = dict(zip(rows, table, strict=True))
        if open_rows := [row for row in rows if row.pending or not (row.aim and row.aim.is_lexical)]:
            policy = self._proposal.next_probabilities([row.tokens for row in open_rows])
            sources |= zip(open_rows, policy, strict=True)
        proposals = [self.steer(row, probabilities) for row, probabilities in sources.items()]
        for row, weights in zip(rows, proposals, strict=True):
            weights /= max(weights.sum(), TINY)
            self.soft_targets[row].append(weights)
            if row not in self.exact_from and self._is_certain(row):
                self.exact_from[row] = len(row.tokens)
        return proposals

    def steer(self, row: Row, probabilities: Vector) -> Vector:
        weights = super().steer(row, probabilities)
        if row.pending:
            weights *= self._ending
        history = self.reference.history(row.tokens)
        for want in row.pending:
            weights /= max(weights.sum(), TINY)
            starts = want.starts(history)
            hazard = float(weights[starts.whole].sum() + weights[starts.partial] @ starts.partial_guesses)
            boost = 1 / self._chance_later(row, want, hazard)
            going_on = [token for tokens in want.underway(history) for token in tokens]
            intent = self._intents.get((row, want), {}).get(history[-1], 0.0)
            factors = 1 + boost * starts.partial_guesses
            weights[starts.whole] *= boost
            weights[starts.partial] *= factors
            intents = dict(zip(starts.partial.tolist(), (1 - 1 / factors).tolist(), strict=True))
            if going_on and (chance := float(weights[going_on].sum(dtype=np.float64))):
                total = float(weights.sum(dtype=np.float64))
                intent = min(intent, 0.999)
                carried = weights[going_on].astype(np.float64) / chance
                weights *= (1 - intent) / total
                weights[going_on] += intent * carried
                intents |= dict.fromkeys(going_on, intent)
            self._intents[row, want] = intents
        return weights

    def typical_hazards(self) -> dict[Spellings, float]:
        means = defaultdict(list)
        for (_, want), hazards in self._hazards.items():
            means[want].append(sum(hazards) / len(hazards))
        return {want: median(values) for want, values in means.items()}

    def _chance_later(self, row: Row, want: Spellings, hazard: float) -> float:
        hazards = self._hazards[row, want]
        hazards.append(hazard)
        mean = (sum(hazards) + PRIOR_STEPS * self._typical.get(want, hazard)) / (len(hazards) + PRIOR_STEPS)
        length = self.reference.length
        deadline = length.max_tokens * (1 if length.is_fixed else PATIENCE)
        left = deadline - len(row.tokens) - len(row.pending)
        return max(-math.expm1(-max(left, 0.01) * mean), 1e-20)

    def _is_certain(self, row: Row) -> bool:
        """Whether the row will land in its cell whatever comes next, so that p continues as `a` does."""
        aim = row.aim
        if not aim or row.pending or row.needs_boundary or aim.avoided_words or not aim.is_lexical:
            return False
        return aim.has_its_words(self.reference.prompt.passage(finished_words(row.text)))
