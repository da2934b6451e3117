"""Draws a weighted sample of the target p after one context."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from gdc_core.rules.rule import Cell, Rule
from gdc_core.sampling.aims import Aim, Vector
from gdc_core.sampling.reference import Reference
from gdc_core.sampling.rollout import roll_out
from gdc_core.sampling.row import Row
from gdc_core.sampling.spellings import Spellings
from gdc_core.target.moments import Fit, cell_shares, fit_target
from gdc_core.target.weights import Floats, effective_size, normalised
from gdc_core.training.hazard import HazardGuide
from gdc_models.decoder import Checkpoint, never_stop
from gdc_models.language_model import LanguageModel
from gdc_models.tokens import Tokens


@dataclass(frozen=True)
class Sample:
    tokens: Tokens
    # q's next-token distribution at each step, and the step from which q is exactly p.
    soft_targets: list[Vector]
    exact_from: int
    # p / q, averaging 1 over the batch, and that average over the rows with the same aim.
    weight: float
    baseline: float


@dataclass(frozen=True)
class Batch:
    reference: Reference
    rows: list[Row]
    samples: list[Sample]
    fit: Fit
    # Estimates log p(x) for the rows that `fit` weighs.
    log_p: Floats


class BatchSampler:
    def __init__(self, proposal: LanguageModel, rules: Sequence[Rule], cells: Sequence[Cell]) -> None:
        self._proposal = proposal
        self._rules = rules
        self._aims = [Aim(proposal.vocabulary, rules, cell) for cell in cells]
        self._planned = cell_shares(rules, cells)
        self._typical_hazards: dict[Spellings, float] = {}

    def draw(
        self, reference: Reference, size: int, rng: np.random.Generator, checkpoint: Checkpoint = never_stop
    ) -> Batch:
        # Systematic sampling: each cell gets its share of the rows, give or take one.
        edges = np.floor(np.cumsum([0, *self._planned]).clip(max=1) * size + rng.random()).astype(int)
        groups = [Row.start(aim, rng, count) for aim, count in zip(self._aims, np.diff(edges), strict=True) if count]
        rows = [row for group in groups for row in group]
        for model in (reference.model, self._proposal):
            model.decoder.read(reference.prompt.tokens, checkpoint)
        guide = HazardGuide(reference, replace(reference, model=self._proposal), self._typical_hazards)
        for _ in roll_out(guide, rows, checkpoint):
            pass
        self._typical_hazards |= guide.typical_hazards()

        # A row stands for its own aim only. One that missed keeps its place with a weight of zero.
        cells = [row.aim.cell for row in rows if row.aim]
        log_weights = np.array(
            [
                row.log_weight - math.log(len(group)) if self._hit(reference, row) else -math.inf
                for group in groups
                for row in group
            ]
        )
        fit = fit_target(self._rules, cells, log_weights)
        parts = np.split(np.arange(len(rows)), np.cumsum([len(group) for group in groups])[:-1])
        samples = []
        for group, part in zip(groups, parts, strict=True):
            # If the fit failed, the planned shares stand in: they too give each rule its mu.
            baseline = fit.weights[part].sum() * len(rows) / len(group) if fit.status == "converged" else 1.0
            for row, weight in zip(group, steadied(log_weights[part]), strict=True):
                targets = guide.soft_targets[row][: len(row.tokens)]
                exact_from = guide.exact_from.get(row, len(row.tokens))
                samples.append(Sample(row.tokens, targets, exact_from, baseline * weight, baseline))
        return Batch(reference, rows, samples, fit, _log_p(rows, groups, fit))

    def _hit(self, reference: Reference, row: Row) -> bool:
        passage = reference.prompt.passage(row.text)
        return row.aim is not None and all(
            rule.feature.read(passage).holds == wanted for rule, wanted in zip(self._rules, row.aim.cell, strict=True)
        )


def steadied(log_weights: Floats) -> Floats:
    """Weights averaging 1, with less variance at the price of a bias towards the guide that fades with size.

    They are clipped at √size, then blended with equal weights as far as few samples carry them.
    If every sample missed, they are all 1, which teaches the guide itself.
    """
    size, hits = len(log_weights), np.isfinite(log_weights)
    if not hits.any():
        return np.ones(size)
    weights = normalised(log_weights)
    blend = 1 / math.sqrt(effective_size(weights))
    clipped = np.minimum(weights, 1 / math.sqrt(size))
    steady: Floats = size * ((1 - blend) * clipped / clipped.sum() + blend * hits / hits.sum())
    return steady


def _log_p(rows: list[Row], groups: list[list[Row]], fit: Fit) -> Floats:
    """A fitted weight is p / (q × rows with that aim), which gives p without computing Z apart."""
    with np.errstate(divide="ignore"):
        sizes = [len(group) for group in groups for _ in group]
        log_p: Floats = np.log(fit.weights * sizes) + [row.log_q for row in rows]
    return log_p
