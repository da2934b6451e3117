"""What a policy does by itself, with no guide or filter."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from gdc_core.rules.rule import Rule
from gdc_core.sampling.reference import Reference
from gdc_core.sampling.rollout import free_samples
from gdc_models.decoder import Checkpoint, never_stop
from gdc_models.language_model import LanguageModel


def measure(
    policy: LanguageModel,
    reference: Reference,
    rules: Sequence[Rule],
    size: int,
    rng: np.random.Generator,
    checkpoint: Checkpoint = never_stop,
) -> tuple[dict[str, float], float]:
    """Each rule's share of the policy's samples, and KL(pi‖a) in nats."""
    rows = free_samples(replace(reference, model=policy), size, rng, checkpoint)
    passages = [reference.prompt.passage(row.text) for row in rows]
    shares = {rule.name: sum(reading.holds for reading in rule.feature.read_all(passages)) / size for rule in rules}
    log_a = reference.log_probabilities([row.tokens for row in rows], checkpoint)
    return shares, max(0.0, float(np.mean([row.log_q for row in rows] - log_a)))
