"""How much likelier a sample would be if a lever were pulled.

A pull is not the same in every state. It stops once a text has what the rule wants, or the model would repeat it.
For an always rule it also grows along the text, or every text would begin with it. The lever reads only the
model's hidden state, so that shape is fitted to the states by ridge regression.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from gdc_core.rules.rule import Rule
from gdc_core.rules.words import Words
from gdc_core.sampling.row import Row
from gdc_core.target.weights import Floats
from gdc_core.training.directions import Lever
from gdc_models.adapters import AdaptedModel
from gdc_models.tokens import Tokens, Vector

# A text has what the rule wants once its tokens add up to this along the lever's direction.
ENOUGH = 0.5
RIDGE = 3e-4
# A required word is even held back at the start and after its use, to offset what the fit spills there.
HOLDING_BACK = -0.5


@dataclass(frozen=True)
class Trace:
    """One sample, a row for each step."""

    tokens: Tokens
    states: Vector
    # For each lever, the probabilities of the tokens that it moves.
    moved: list[Vector]


def trace(adapter: AdaptedModel, levers: Sequence[Lever], context: Tokens, rows: Sequence[Row]) -> list[Trace]:
    assert adapter.levers
    paths = [row.tokens for row in rows]
    edges = np.cumsum([len(path) for path in paths])[:-1]
    states, tables = (np.split(each, edges) for each in adapter.levers.observe(context, paths))
    return [
        Trace(path, its_states, [table[:, lever.direction != 0] for lever in levers])
        for path, its_states, table in zip(paths, states, tables, strict=True)
    ]


def fit_shape(traces: Sequence[Trace], lever: Lever, rule: Rule) -> Floats:
    """Weights whose product with a state says how hard to pull there."""
    length, shapes = np.mean([len(each.tokens) for each in traces]), []
    floor = HOLDING_BACK if rule.share == 1 and isinstance(rule.feature, Words) else 0
    for each in traces:
        is_wanting = np.cumsum([0, *lever.direction[list(each.tokens[:-1])]]) < ENOUGH
        rising = floor + (2 - 2 * floor) * (np.arange(len(each.tokens)) / length).clip(max=1)
        shapes.append(np.where(is_wanting, rising if rule.share == 1 else 1, floor))
    states = np.concatenate([each.states for each in traces], dtype=np.float64)
    products = states.T @ states
    products += RIDGE * products.diagonal().mean() * np.eye(len(products))
    return np.linalg.solve(products, states.T @ np.concatenate(shapes)).astype(np.float64)


def log_ratios(sample: Trace, levers: Sequence[Lever], shapes: Floats, pulls: Floats) -> Floats:
    """[levers, pulls]: the log of the factor by which each pull of each lever changes the sample's probability."""
    table = []
    for lever, moved, shape, its_pulls in zip(levers, sample.moved, shapes, pulls, strict=True):
        logits = np.outer(its_pulls, sample.states @ shape).astype(np.float32)  # [pulls, steps]
        gained = (moved * np.expm1(logits[..., None] * lever.direction[lever.direction != 0])).sum(-1)
        table.append(logits @ lever.direction[list(sample.tokens)] - np.log1p(gained.clip(min=1e-6 - 1)).sum(1))
    return np.array(table, dtype=np.float64)
