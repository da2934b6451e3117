"""Turns shares into whole counts.

A perfect 50% sampler gives 3 of 6 only 31% of the time, and a writer who says half means three. With
overlapping rules, finding counts for the cells that suit every rule is a small integer program.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.optimize import LinearConstraint, milp

from gdc_core.rules.rule import Cell, Rule, quote_names
from gdc_core.target.weights import Floats
from gdc_models.errors import GdcError

Counts = NDArray[np.int64]


def draw_quotas(rules: Sequence[Rule], cells: Sequence[Cell], n: int, rng: np.random.Generator) -> Counts:
    """How many of `n` should meet each rule. Rounding is random, so shares hold over many slates."""
    exact = np.round([n * rule.share for rule in rules], 9)
    rounds_up = rng.random(len(rules)) < exact % 1
    # Rules may not all get their rounding (two exclusive halves of five); chance decides which gives way.
    preference = np.where(rounds_up, -1, 1) * (1 + rng.random(len(rules)))
    phi = _phi(cells)
    counts = _solve(preference @ phi[:-1], [LinearConstraint(phi, [*np.floor(exact), n], [*np.ceil(exact), n])])
    if counts is None:
        ratios = quote_names([rule for rule in rules if rule.is_ratio])
        raise GdcError(f"The shares of {ratios} cannot all be met by {n} suggestions; ask for another number.")
    return (phi[:-1] @ counts).astype(np.int64)


def plan_cells(
    cells: Sequence[Cell],
    quotas: Counts,
    n: int,
    shares: Floats,
    in_hand: ArrayLike,
    costs: ArrayLike,
    least: ArrayLike = 0,
) -> Counts | None:
    """Counts for the cells that meet the quotas, need the least new writing, and then lie nearest to `shares`.

    `costs` is the price of one more candidate in each cell, at least 1. None if the quotas cannot be met with
    `least` in each cell.
    """
    size = len(cells)
    if size == 1:
        return np.array([n]) if np.max(least) <= n else None
    # Variables: each cell's count, its lack of candidates, and its distance from its share.
    one, zero, phi = np.eye(size), np.zeros((size, size)), _phi(cells)
    constraints = [
        LinearConstraint(np.hstack([phi, 0 * phi, 0 * phi]), [*quotas, n], [*quotas, n]),
        LinearConstraint(np.hstack([one, -one, zero]), ub=in_hand),
        LinearConstraint(np.hstack([one, zero, zero]), lb=least),
        LinearConstraint(np.hstack([one, zero, -one]), ub=n * shares),
        LinearConstraint(np.hstack([one, zero, one]), lb=n * shares),
    ]
    prices = np.concatenate([np.zeros(size), costs, np.full(size, 0.1)])
    counts = _solve(prices, constraints, np.arange(3 * size) < size)
    return None if counts is None else counts[:size]


def _phi(cells: Sequence[Cell]) -> Floats:
    """[rules + 1, cells]. The last row counts every candidate."""
    return np.array([(*cell, True) for cell in cells], dtype=np.float64).T


def _solve(prices: Floats, constraints: list[LinearConstraint], whole: ArrayLike = 1) -> Counts | None:
    result = milp(prices, constraints=constraints, integrality=whole)
    return np.round(result.x).astype(np.int64) if result.success else None
