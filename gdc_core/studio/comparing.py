"""The base model and an adapter, side by side."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from gdc_core.rules.rule import Rule, read_passages
from gdc_core.sampling.reference import Reference
from gdc_core.sampling.rollout import free_samples
from gdc_core.sampling.slate import Candidate
from gdc_models.decoder import Checkpoint
from gdc_models.language_model import LanguageModel

MAX_COMPARED = 100


@dataclass(frozen=True)
class Comparison:
    """What each model writes by itself: nothing is steered, counted out or thrown away."""

    base: list[Candidate]
    trained: list[Candidate]


def unguided(
    model: LanguageModel, reference: Reference, rules: Sequence[Rule], n: int, seed: int, checkpoint: Checkpoint
) -> list[Candidate]:
    rows = free_samples(replace(reference, model=model), n, np.random.default_rng(seed), checkpoint)
    readings = read_passages(rules, [reference.prompt.passage(row.text) for row in rows])
    return [Candidate.from_readings(row.text, rules, readings[at], at) for at, row in enumerate(rows)]
