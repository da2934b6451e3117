"""The paper's algorithm and its three baselines. All sample from the policy, with no guide."""

import math
from abc import abstractmethod
from collections import defaultdict
from dataclasses import dataclass, replace

import numpy as np

from gdc_core.rules.rule import Cell, Rule, quote_names
from gdc_core.sampling.guide import Guide
from gdc_core.sampling.reference import Reference
from gdc_core.sampling.row import Row
from gdc_core.target.moments import fit_target
from gdc_core.target.weights import Floats
from gdc_core.training.gradient import Sample
from gdc_core.training.objective import Draw, Objective, log_target
from gdc_core.training.workshop import Workshop
from gdc_models.errors import GdcError
from gdc_models.language_model import LanguageModel
from gdc_models.tokens import Tokens

# The paper's settings for Ziegler's penalty. The horizon, in samples, is scaled to our shorter runs.
FIRST_PENALTY, TARGET_KL, PENALTY_HORIZON = 0.2, 6.0, 100


@dataclass(frozen=True)
class Drawn:
    """A whole batch."""

    context: Tokens
    cells: list[Cell]
    # Whether each sample meets every always-or-never rule.
    allowed: Floats
    # Only PPO needs it where P(x) is 0.
    log_a: Floats
    log_q: Floats


class _Recorder(Guide):
    def __init__(self, reference: Reference) -> None:
        super().__init__(reference)
        self.running_log_q: dict[Row, list[float]] = defaultdict(lambda: [0.0])

    def wrote(self, row: Row) -> None:
        self.running_log_q[row].append(row.log_q)


class Unguided(Objective):
    is_ppo = False

    def draw(self, reference: Reference, proposal: LanguageModel, size: int, rng: np.random.Generator) -> Draw:
        shop, team = self.shop, self.shop.team
        rows, guide = shop.write(Row.start(None, rng, size), lambda: _Recorder(replace(reference, model=proposal)))
        own_cells = shop.cells_of(reference, rows)
        passes = [all(map(Rule.allows, shop.rules, cell)) for cell in own_cells]
        scored = [row for row, is_allowed in zip(rows, passes, strict=True) if is_allowed or self.is_ppo]
        found = dict(zip(scored, shop.log_probabilities(reference, scored), strict=True))
        log_a, log_q = np.array(team.whole([(found.get(row, -math.inf), row.log_q) for row in rows])).T
        cells, allowed = team.whole(own_cells), np.array(team.whole(passes), dtype=float)
        weights = team.part(self.weights(Drawn(reference.prompt.tokens, cells, allowed, log_a, log_q)).tolist())
        samples = [
            Sample(row.tokens, weight, log_drawn=np.diff(guide.running_log_q[row]).tolist() if self.is_ppo else ())
            for row, weight in zip(rows, weights, strict=True)
        ]
        fit = fit_target(shop.rules, cells, log_a - log_q)
        return Draw(reference, rows, samples, fit, log_target(fit, log_q))

    @abstractmethod
    def weights(self, drawn: Drawn) -> Floats:
        """The factor on each sample's ∇log pi."""


class Paper(Unguided):
    """Algorithms 1 and 2: the weight is P(x) / (Z q(x)), with lambda and Z from every sample after this context."""

    def __init__(self, shop: Workshop) -> None:
        super().__init__(shop)
        self._context: Tokens = ()
        self._samples = 0
        self._log_sums: dict[Cell, float] = {}

    def weights(self, drawn: Drawn) -> Floats:
        if drawn.context != self._context:
            self._context, self._samples, self._log_sums = drawn.context, 0, {}
        log_weights = drawn.log_a - drawn.log_q
        self._samples += len(log_weights)
        for cell, log_weight in zip(drawn.cells, log_weights, strict=True):
            self._log_sums[cell] = np.logaddexp(self._log_sums.get(cell, -math.inf), log_weight)
        fit = fit_target(self.shop.rules, list(self._log_sums), list(self._log_sums.values()))
        shares = dict(zip(self._log_sums, fit.weights, strict=True))
        parts = np.exp(log_weights - np.where(drawn.allowed, [self._log_sums[cell] for cell in drawn.cells], 0))
        weights: Floats = self._samples * parts * [shares[cell] for cell in drawn.cells]
        return weights


class Reinforce(Unguided):
    """The reward is phi. It has no baseline: in small updates, unclipped negative weights wreck the model."""

    is_adaptive = False

    def __init__(self, shop: Workshop) -> None:
        if ratios := [rule for rule in shop.rules if rule.is_ratio]:
            raise GdcError(f"This method maximises a reward, so it cannot give {quote_names(ratios)} a ratio.")
        super().__init__(shop)

    def weights(self, drawn: Drawn) -> Floats:
        return drawn.allowed


class ReinforceP(Reinforce):
    """The reward is P(x) = a(x) b(x), in units of the batch's largest: as it stands, it is below float32's range."""

    def weights(self, drawn: Drawn) -> Floats:
        if not drawn.allowed.any():
            return drawn.allowed
        rewards: Floats = np.exp(drawn.log_a - drawn.log_a.max())
        return rewards


class Ziegler(Reinforce):
    """PPO on phi − beta log(pi / a), with beta adapted towards a target KL. The batch's mean stands in for a critic."""

    is_ppo = True
    penalty = FIRST_PENALTY

    def weights(self, drawn: Drawn) -> Floats:
        drifts = drawn.log_q - drawn.log_a
        rewards = drawn.allowed - self.penalty * drifts
        error = float(np.clip(drifts.mean() / TARGET_KL - 1, -0.2, 0.2))
        self.penalty *= math.exp(error * len(drifts) / PENALTY_HORIZON)
        advantages: Floats = rewards - rewards.mean()
        return advantages
