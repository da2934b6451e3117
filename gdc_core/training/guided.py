"""The default method: DPG whose proposal is aimed at one cell of the target at a time."""

import math
from collections import defaultdict
from dataclasses import replace

import numpy as np
from scipy.optimize import brentq

from gdc_core.sampling.aims import Aim
from gdc_core.sampling.reference import Reference
from gdc_core.sampling.row import Row
from gdc_core.sampling.spellings import Spellings
from gdc_core.target.moments import cell_shares, fit_target
from gdc_core.target.weights import Floats, effective_size, log_sum, normalised
from gdc_core.training.gradient import Sample
from gdc_core.training.hazard import HazardGuide
from gdc_core.training.objective import Draw, Objective, log_target
from gdc_core.training.workshop import Workshop
from gdc_models.language_model import LanguageModel

REMEMBERED_HAZARDS = 3000
# A batch's effective size is held up to this part of its samples, or this many times their root if that is less.
EFFECTIVE_PART, EFFECTIVE_ROOTS = 0.8, 4
# With this many rows to a cell, its estimated mass counts as much as the plan does.
TRUSTED_ROWS = 12
# Nudges grow stronger, up to this many times, while fewer rows than this meet their aim.
MOST_PUSH, WANTED_HITS = 2.0, 0.9


class Guided(Objective):
    is_guided = True

    def __init__(self, shop: Workshop) -> None:
        super().__init__(shop)
        self._aims: list[Aim] = []
        self._push = 1.0
        self._planned = cell_shares(shop.rules, shop.cells)
        self._hazards: dict[Spellings, list[float]] = defaultdict(list)

    def draw(self, reference: Reference, proposal: LanguageModel, size: int, rng: np.random.Generator) -> Draw:
        shop, team = self.shop, self.shop.team
        self._aims = self._aims or [Aim(proposal.vocabulary, shop.rules, cell) for cell in shop.cells]
        # Systematic sampling: each cell gets its share of the rows, give or take one.
        counts = np.diff(np.floor(np.cumsum([0, *self._planned]).clip(max=1) * size + rng.random()).astype(int))
        aimed = np.repeat(np.arange(len(counts)), counts)
        aims = [(aim.pushed(self._push), count) for aim, count in zip(self._aims, counts, strict=True) if count]
        blank = [row for aim, count in aims for row in Row.start(aim, rng, count)]
        own = replace(reference, model=proposal)
        rows, guide = shop.write(blank, lambda: HazardGuide(reference, own, self._hazards))

        # A row stands for its own aim only. One that missed keeps its place with a weight of zero.
        cells = shop.cells_of(reference, rows)
        hits = [row.aim and row.aim.cell == cell for row, cell in zip(rows, cells, strict=True)]
        logs = [(row.log_a if hit else -math.inf, row.log_q) for row, hit in zip(rows, hits, strict=True)]
        log_a, log_q = np.array(team.whole(logs)).T
        log_q += np.log(counts[aimed])
        self._remember(blank, rows, guide)
        self._push = min(max(1, self._push + WANTED_HITS - np.isfinite(log_a).mean()), MOST_PUSH)

        weights, baselines = np.zeros(size), np.zeros(size)
        parts = {index: np.flatnonzero(aimed == index) for index in np.flatnonzero(counts).tolist()}
        for part, share in zip(parts.values(), self._shares(parts, log_a - log_q), strict=True):
            baselines[part] = share * size / len(part)
            weights[part] = baselines[part] * steadied((log_a - log_q)[part])
        samples = []
        for row, (weight, baseline) in zip(rows, team.part(list(zip(weights, baselines, strict=True))), strict=True):
            steps = len(row.tokens)
            targets, exact_from = guide.soft_targets[row][:steps], guide.exact_from.get(row, steps)
            samples.append(Sample(row.tokens, weight, baseline, targets, exact_from))
        fit = fit_target(shop.rules, [shop.cells[index] for index in aimed.tolist()], log_a - log_q)
        return Draw(reference, rows, samples, fit, log_target(fit, log_q))

    def _shares(self, parts: dict[int, np.typing.NDArray[np.intp]], log_weights: Floats) -> Floats:
        """p's share of each cell that was aimed at. Any masses give each rule its mu, so doubtful ones are shrunk."""
        cells, planned = [self.shop.cells[index] for index in parts], self._planned[list(parts)]
        log_masses, trust = np.log(planned), len(log_weights) / (len(log_weights) + TRUSTED_ROWS * len(parts))
        estimates = np.array([log_sum(log_weights[part]) for part in parts.values()])
        if np.isfinite(estimates).all():
            log_masses += trust * (estimates - log_masses)
        fit = fit_target(self.shop.rules, cells, log_masses)
        # Too few rows to give every share at once still give it on average.
        return fit.weights if fit.status == "converged" else np.array([*map(len, parts.values())]) / len(log_weights)

    def _remember(self, blank: list[Row], rows: list[Row], guide: HazardGuide) -> None:
        seen = [[guide.hazards[row, want] for want in row.aim.wants] for row in rows if row.aim]
        for row, each_want in zip(blank, self.shop.team.whole(seen), strict=True):
            for want, hazards in zip(row.pending, each_want, strict=True):
                self._hazards[want] = (self._hazards[want] + hazards)[-REMEMBERED_HAZARDS:]


def steadied(log_weights: Floats) -> Floats:
    """Weights averaging 1, raised to a power below 1 if too few samples would carry them.

    That aims each update at a point between the proposal and p, and the point moves to p as the batch grows.
    A miss always weighs nothing, unless every sample missed: then all weigh 1, which teaches the guide itself.
    """
    size, hits = len(log_weights), np.isfinite(log_weights)
    if not hits.any():
        return np.ones(size)
    logs = log_weights[hits]
    least = min(EFFECTIVE_PART * len(logs), EFFECTIVE_ROOTS * math.sqrt(len(logs)))

    def surplus(power: float) -> float:
        return effective_size(normalised(power * logs)) - least

    weights = np.zeros(size)
    weights[hits] = size * normalised(logs * (1 if surplus(1) >= 0 else brentq(surplus, 0, 1)))
    return weights
