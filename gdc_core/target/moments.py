"""Algorithm 1 of the paper: lambda by moment matching.

It departs from the paper in two ways. Newton's method replaces SGD, since the problem is convex and small.
And a fit is for one context: pooling contexts with base rates of 1% and 50% turns a 50% target into 39%.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from gdc_core.rules.rule import Cell, Rule
from gdc_core.target.weights import Floats, effective_size, log_sum, normalised

TOLERANCE = 1e-8
MAX_STEPS = 200
MAX_STEP_NATS = 4.0


@dataclass(frozen=True)
class Fit:
    # "too_rare": no sample shows some ratio rule both holding and failing, or none passes the pointwise rules.
    # "infeasible": no weighting of the samples gives all the shares at once.
    status: Literal["converged", "too_rare", "infeasible"]
    # By rule name, for ratio rules only. A pointwise rule is a mask, never a large lambda.
    lambdas: dict[str, float]
    # The probability that p gives to each sample.
    weights: Floats

    @property
    def effective_size(self) -> float:
        return effective_size(self.weights)


def fit_target(rules: Sequence[Rule], cells: Sequence[Cell], log_weights: ArrayLike) -> Fit:
    """`cells` holds phi for each sample, and `log_weights` its log a − log q."""
    allowed = [all(map(Rule.allows, rules, cell)) for cell in cells]
    log_masses = np.where(allowed, np.asarray(log_weights, dtype=np.float64), -np.inf)
    ratios = [index for index, rule in enumerate(rules) if rule.is_ratio]
    phi = np.array(cells, dtype=np.float64).reshape(len(cells), len(rules))[:, ratios]
    seen = phi[np.isfinite(log_masses)]
    if not len(seen) or (seen.min(axis=0) == seen.max(axis=0)).any():
        return Fit("too_rare", {}, np.zeros(len(cells)))
    log_masses -= log_masses.max()
    lambdas, converged = _solve(log_masses, phi, np.array([rules[index].share for index in ratios]))
    if not converged:
        return Fit("infeasible", {}, np.zeros(len(cells)))
    named = {rules[index].name: float(value) for index, value in zip(ratios, lambdas, strict=True)}
    return Fit("converged", named, normalised(log_masses + phi @ lambdas))


def cell_shares(rules: Sequence[Rule], cells: Sequence[Cell], log_masses: ArrayLike | None = None) -> Floats:
    """p's share of each possible cell. Without usable masses, the rules are taken as independent."""
    if log_masses is not None and (fit := fit_target(rules, cells, log_masses)).status == "converged":
        return fit.weights
    return fit_target(rules, cells, np.zeros(len(cells))).weights


def _solve(log_masses: Floats, phi: Floats, mu: Floats) -> tuple[Floats, bool]:
    def dual(lambdas: Floats) -> float:
        return log_sum(log_masses + phi @ lambdas) - float(lambdas @ mu)

    # Start from the closed form for rules that do not interact: logit(mu) − logit(base rate).
    base_logits = [log_sum(log_masses[holds == 1]) - log_sum(log_masses[holds == 0]) for holds in phi.T]
    lambdas = np.log(mu / (1 - mu)) - base_logits
    for _ in range(MAX_STEPS):
        weights = normalised(log_masses + phi @ lambdas)
        shares = weights @ phi
        if np.abs(shares - mu).max(initial=0) < TOLERANCE:
            return lambdas, True
        covariance = (phi - shares).T * weights @ (phi - shares)
        step = np.linalg.solve(covariance + 1e-12 * np.eye(len(mu)), mu - shares)
        step *= min(1, MAX_STEP_NATS / np.abs(step).max())
        while dual(lambdas + step) > dual(lambdas) + 1e-12:
            step /= 2
        lambdas = lambdas + step
    return lambdas, False
