"""For each rule, the direction in logit space that makes it likelier. An adapter gets a lever along it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from gdc_core.rules.rule import Rule
from gdc_core.sampling.aims import Aim
from gdc_models.adapters import AdaptedModel
from gdc_models.tokens import Vector, Vocabulary

# Any prose will do: it only shows how large the model's hidden states are.
PROBE = "It was late when they came home, and the rain had not stopped."


@dataclass(frozen=True)
class Lever:
    # Indices among the rules, and among the adapter's levers.
    rule: int
    index: int
    direction: Vector


def install_levers(adapter: AdaptedModel, rules: Sequence[Rule]) -> list[Lever]:
    """Leaves the adapter's output as it was. If there are too few levers, ratios come first."""
    if adapter.levers is None or not rules:
        return []
    probe = adapter.vocabulary.encode(PROBE)
    typical, _ = adapter.levers.observe(probe[:1], [probe])
    levers: dict[int, Lever] = {}
    for number, rule in sorted(enumerate(rules), key=lambda pair: not pair[1].is_ratio):
        direction = _direction(adapter.vocabulary, rule)
        if direction.any() and (index := adapter.levers.install(direction, typical)) is not None:
            levers.setdefault(index, Lever(number, index, direction))
    return list(levers.values())


def _direction(vocabulary: Vocabulary, rule: Rule) -> Vector:
    holding, direction = Aim(vocabulary, [rule], (True,)), np.zeros(vocabulary.size, dtype=np.float32)
    for nudge in holding.nudges:
        direction += nudge.logits / (np.abs(nudge.logits).max() or 1)
    for want in holding.wants:
        direction[want.signs] = 1
    return direction
