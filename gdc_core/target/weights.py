"""Importance weights. They span hundreds of nats, so they stay in float64 log space until normalised."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]


def log_sum(log_weights: ArrayLike) -> float:
    return float(np.logaddexp.reduce(np.asarray(log_weights, dtype=np.float64), initial=-np.inf))


def normalised(log_weights: ArrayLike) -> Floats:
    """Weights that sum to 1. At least one must be above zero."""
    logs = np.asarray(log_weights, dtype=np.float64)
    weights: Floats = np.exp(logs - logs.max())
    return weights / float(weights.sum())


def effective_size(weights: Floats) -> float:
    """How many equally weighted samples would give the same precision."""
    return float(weights.sum() ** 2 / (weights**2).sum()) if weights.any() else 0.0


def thin(log_priorities: Floats, count: int, rng: np.random.Generator) -> list[tuple[int, float]]:
    """Draws up to `count` different indices, likelier the higher their priority, in the order drawn.

    Each comes with the log of its chance of being drawn. Dividing weights by it keeps their sum unbiased
    (priority sampling: Duffield, Lund and Thorup).
    """
    keys = log_priorities + rng.standard_exponential(len(log_priorities))
    best = np.argpartition(-keys, count)[: count + 1] if len(keys) > count else np.arange(len(keys))
    best = best[np.argsort(-keys[best])]
    best = best[np.isfinite(keys[best])]
    threshold = keys[best[count]] if len(best) > count else -np.inf
    return [(int(index), min(0.0, float(log_priorities[index] - threshold))) for index in best[:count]]
