"""The proposal for training. Unlike hindsight, it has a next-token distribution to learn from at each step.

Plain DPG learns nothing until a rule is met by chance. This guide writes a wanted word with probability
h / (h + (1 − h) V), where h is the base model's probability of it now, and V stands for the chance of writing it
later. Steering is always measured from the base model: applied afresh to a policy that has already learned it,
it compounds, and the text drifts without limit.
"""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from gdc_core.sampling.endings import finished_words
from gdc_core.sampling.guide import Guide
from gdc_core.sampling.reference import Reference
from gdc_core.sampling.row import Row
from gdc_core.sampling.spellings import Spellings
from gdc_core.training.waiting import TINY, Waiting
from gdc_models.decoder import Checkpoint, never_stop
from gdc_models.tokens import Vector

# The share of a sentence's or paragraph's allowance that a word may wait for.
PATIENCE = 0.8
# A sentence is kept from ending until it has this part of what its nudges ask for.
ENOUGH_TO_END = 0.6
# The steered base model's part in the proposal. It pulls back what the policy has picked up by chance.
ANCHOR = 0.3


class HazardGuide(Guide):
    """`reference` is the base model, and `proposal` the best policy so far after the same prompt."""

    def __init__(self, reference: Reference, proposal: Reference, earlier: dict[Spellings, list[float]]) -> None:
        """`earlier` holds values of h from earlier batches."""
        super().__init__(reference)
        self._proposal = proposal
        length = reference.length
        self._deadline = int(length.max_tokens * (1 if length.is_fixed else PATIENCE))
        self._waiting = {want: Waiting(hazards, self._deadline) for want, hazards in earlier.items() if hazards}
        self.hazards: dict[tuple[Row, Spellings], list[float]] = defaultdict(list)
        # For each first token of a longer spelling, the chance that it was written to begin the word.
        self._intents: dict[tuple[Row, Spellings], dict[int, float]] = {}
        ends = {"sentence": r"^$|[\n.!?…。！？]", "paragraph": r"^$|\n"}
        self._ending = self.factors(ends.get(str(length.unit), r"^$"))
        # q at each step of each row, and the step from which q is exactly p.
        self.soft_targets: dict[Row, list[Vector]] = defaultdict(list)
        self.exact_from: dict[Row, int] = {}

    def begin(self, checkpoint: Checkpoint = never_stop) -> None:
        super().begin(checkpoint)
        self._proposal.model.decoder.read(self.reference.prompt.tokens, checkpoint)

    def proposals(self, rows: Sequence[Row], table: Vector) -> list[Vector]:
        proposals = {row: _normalised(self.steer(row, each)) for row, each in zip(rows, table, strict=True)}
        # Where words decide the cell and none is left to place, the base model is the better guide.
        if open_rows := [row for row in rows if row.pending or not (row.aim and row.aim.is_lexical)]:
            policy = self._proposal.next_probabilities([row.tokens for row in open_rows])
            for row, own in zip(open_rows, policy, strict=True):
                proposals[row] = self._blended(row, proposals[row], own)
        for row, weights in proposals.items():
            self.soft_targets[row].append(weights)
            if row not in self.exact_from and self._is_certain(row):
                self.exact_from[row] = len(row.tokens)
        return list(proposals.values())

    def steer(self, row: Row, probabilities: Vector) -> Vector:
        weights = self._fenced(row, probabilities)
        history = self.reference.history(row.tokens)
        for want in row.pending:
            starts = want.starts(history)
            hazard = float(_normalised(weights)[starts.whole].sum() + weights[starts.partial] @ starts.partial_guesses)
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

    def _fenced(self, row: Row, probabilities: Vector) -> Vector:
        weights = super().steer(row, probabilities)
        nudges = zip(row.aim.nudges if row.aim else (), row.nudged, strict=True)
        if row.pending or any(nudge.is_a_goal and total < nudge.enough * ENOUGH_TO_END for nudge, total in nudges):
            weights *= self._ending
        return weights

    def _blended(self, row: Row, guided: Vector, own: Vector) -> Vector:
        """The policy, steered no further than the base model was, and with the guide's chance of a wanted word."""
        weights = self._fenced(row, own).clip(np.minimum(own, guided), np.maximum(own, guided))
        history = self.reference.history(row.tokens)
        parts = (part for want in row.pending for part in (want.starts(history).first_tokens, *want.underway(history)))
        wanted = np.unique(np.concatenate([[], *parts])).astype(np.intp)
        weights[wanted] = 0
        weights *= (1 - ANCHOR) * max(0, 1 - guided[wanted].sum()) / max(weights.sum(), TINY)
        weights += ANCHOR * guided
        weights[wanted] = guided[wanted]
        return _normalised(weights)

    def _chance_later(self, row: Row, want: Spellings, hazard: float) -> float:
        hazards = self.hazards[row, want]
        hazards.append(max(hazard, TINY))
        waiting = self._waiting.get(want) or Waiting(hazards, self._deadline)
        return waiting.chance_later(hazards, self._deadline - len(row.tokens) - len(row.pending))

    def _is_certain(self, row: Row) -> bool:
        """Whether the row will land in its cell whatever comes next, so that p continues as `a` does."""
        aim = row.aim
        if not aim or row.pending or row.needs_boundary or aim.avoided_words or not aim.is_lexical:
            return False
        return aim.has_its_words(self.reference.prompt.passage(finished_words(row.text)))


def _normalised(weights: Vector) -> Vector:
    """In place."""
    weights /= max(weights.sum(), TINY)
    return weights
