"""What a policy does by itself, with no guide or filter."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from gdc_core.rules.script import folded_words
from gdc_core.sampling.reference import Reference
from gdc_core.training.record import Measurement, Z
from gdc_core.training.workshop import Workshop
from gdc_models.language_model import LanguageModel

SAMPLES_A_PLACE = 16


def measure(
    policy: LanguageModel, places: Sequence[Reference], shop: Workshop, rng: np.random.Generator
) -> Measurement:
    cells, drifts, varieties = [], [], []
    for reference in places:
        rows = shop.write_unguided(replace(reference, model=policy), SAMPLES_A_PLACE, rng)
        log_a = shop.log_probabilities(reference, rows)
        cells += shop.team.whole(shop.cells_of(reference, rows))
        drifts += shop.team.whole(([row.log_q for row in rows] - log_a).tolist())
        varieties += unshared_pairs(shop.team.whole([row.text for row in rows]))
    shares = {rule.name: float(share) for rule, share in zip(shop.rules, np.mean(cells, axis=0), strict=True)}
    (drift, drift_margin), (variety, variety_margin) = _with_margin(drifts), _with_margin(varieties or [0.0])
    return Measurement(0, 0, len(cells), shares, max(0.0, drift), drift_margin, variety, variety_margin)


def unshared_pairs(texts: Sequence[str]) -> list[float]:
    """For each text of two words or more, the part of its word pairs that occur nowhere else among the texts."""
    pairs = [list(pairwise(folded_words(text))) for text in texts]
    uses = Counter(pair for each in pairs for pair in each)
    return [sum(uses[pair] == 1 for pair in each) / len(each) for each in pairs if each]


def _with_margin(values: Sequence[float]) -> tuple[float, float]:
    return float(np.mean(values)), Z * float(np.std(values) / np.sqrt(len(values)))
