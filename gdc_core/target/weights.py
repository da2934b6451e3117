"""Importance weights. They span hundreds of nats, so they stay in float64 log space until normalised.

SciPy's `logsumexp` and `softmax` are slow to import, and to call on a few numbers.
"""

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]


def log_sum(log_weights: ArrayLike) -> float:
    logs = np.asarray(log_weights, dtype=np.float64)
    peak = float(logs.max(initial=-np.inf))
    return peak + float(np.log(np.exp(logs - peak).sum())) if np.isfinite(peak) else peak


def normalised(log_weights: ArrayLike) -> Floats:
    """Weights that sum to 1. At least one must be above zero."""
    logs = np.asarray(log_weights, dtype=np.float64)
    weights: Floats = np.exp(logs - logs.max())
    return weights / float(weights.sum())


def effective_size(weights: Floats) -> float:
    """How many equally weighted samples would give the same precision."""
    return float(weights.sum() ** 2 / (weights**2).sum()) if weights.any() else 0.0


def thin(log_priorities: Floats, count: int, rng: np.random.Generator) -> list[tuple[int, float]]:
    """Draws `count` different indices in proportion to their priorities, the likelier ones mostly first.

    Each comes with the log of its chance of being drawn. Dividing weights by it keeps their sum unbiased.
    """
    indices = np.flatnonzero(np.isfinite(log_priorities))
    log_chances = np.zeros(len(indices))
    if len(indices) > count:
        logs = log_priorities[indices]
        uncertain = np.ones(len(logs), dtype=bool)
        # An index whose chance would pass 1 is simply taken, and the others share the draws that are left.
        while left := count - int((~uncertain).sum()):
            log_chances[uncertain] = logs[uncertain] - log_sum(logs[uncertain]) + np.log(left)
            if not (certain := log_chances > 0).any():
                break
            log_chances[certain], uncertain[certain] = 0, False
        else:
            log_chances[uncertain] = -np.inf
        picks = np.unique(np.exp(log_chances).cumsum().searchsorted(np.arange(count) + 1 - rng.random()))
        picks = picks[picks < len(indices)]
        indices, log_chances = indices[picks], log_chances[picks]
    order = np.argsort(-log_priorities[indices] - rng.gumbel(size=len(indices)))
    return list(zip(indices[order].tolist(), log_chances[order].tolist(), strict=True))
