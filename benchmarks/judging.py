"""Figures for a model by itself: fresh samples, with no guide and no filter."""

import math
from collections.abc import Sequence
from dataclasses import replace
from statistics import mean

import numpy as np

from diversity import distinct, self_bleu, split
from gdc_core.rules.logic import possible_cells
from gdc_core.rules.parsing import parse_rules
from gdc_core.rules.rule import Rule
from gdc_core.sampling.endings import Length
from gdc_core.sampling.prompt import build_prompt
from gdc_core.sampling.reference import Reference
from gdc_core.sampling.rollout import free_samples
from gdc_core.sampling.row import Row
from gdc_core.training.guided import Guided
from gdc_core.training.objective import Draw
from gdc_core.training.workshop import Workshop
from gdc_models.language_model import LanguageModel
from gdc_models.room import Room
from gdc_models.tokens import Tokens, Vector

GROUP = 25
TOP_P = 0.9
EARLY_TOKENS = 5


class Nucleus(Reference):
    def next_probabilities(self, paths: Sequence[Tokens]) -> Vector:
        table = super().next_probabilities(paths)
        ranked = -np.sort(-table, axis=1)
        last = (ranked.cumsum(1, dtype=np.float64) < TOP_P).sum(1)
        table *= table >= np.take_along_axis(ranked, last[:, None], 1)
        return table / table.sum(1, keepdims=True)


def place(model: LanguageModel, text: str, length: str | int) -> Reference:
    return Reference(model, build_prompt(model, text, Length(length).max_tokens), Length(length))


def sample(reference: Reference, size: int, rng: np.random.Generator) -> list[Row]:
    return [row for at in range(0, size, GROUP) for row in free_samples(reference, min(GROUP, size - at), rng)]


def log_probabilities(reference: Reference, rows: Sequence[Row]) -> np.ndarray:
    paths = [row.tokens for row in rows]
    return np.concatenate([reference.log_probabilities(paths[at : at + GROUP]) for at in range(0, len(paths), GROUP)])


def holds(rule: Rule, reference: Reference, texts: Sequence[str]) -> list[bool]:
    return [reading.holds for reading in rule.feature.read_all([reference.prompt.passage(text) for text in texts])]


def own_shares(model: LanguageModel, texts: Sequence[str], rules: list, length: str | int, size: int) -> list[float]:
    """At temperature 1 with no cut, with an equal part of `size` after each text."""
    rng, met = np.random.default_rng(1), []
    for reference in (place(model, text, length) for text in texts):
        written = [row.text for row in sample(reference, size // len(texts), rng)]
        met.append([mean(holds(rule, reference, written)) for rule in parse_rules(rules)])
    return np.mean(met, axis=0).tolist()


def target_sample(reference: Reference, proposal: LanguageModel, rules: Sequence[Rule], size: int) -> Draw:
    """A weighted sample of p, as training draws it. It estimates KL(p‖pi) for any policy."""
    objective, rng = Guided(Workshop(rules, possible_cells(rules), Room())), np.random.default_rng(2)
    objective.draw(reference, proposal, GROUP, rng)  # The guide learns how rare the words are.
    return replace(objective.draw(reference, proposal, size, rng), samples=[])


def judge(
    policy: LanguageModel, reference: Reference, rules: Sequence[Rule], second: LanguageModel, sizes: tuple[int, int]
) -> dict:
    """`sizes` are the numbers of samples at top-p 0.9, and with no cut."""
    rng, own = np.random.default_rng(1), replace(reference, model=policy)
    cut, uncut = sample(Nucleus(policy, own.prompt, own.length), sizes[0], rng), sample(own, sizes[1], rng)
    scored = uncut[: 4 * GROUP]
    drifts = [row.log_q for row in scored] - log_probabilities(reference, scored)
    texts = [row.text for row in cut]
    openings = [policy.vocabulary.decode(row.tokens[:EARLY_TOKENS]) for row in cut]
    worded = [split(text) for text in texts]
    return {
        "share": [mean(holds(rule, own, [row.text for row in uncut])) for rule in rules],
        "share_top_p": [mean(holds(rule, own, texts)) for rule in rules],
        "early": mean(holds(rules[0], own, openings)),
        "drift": drifts.mean(),
        "drift_error": drifts.std() / math.sqrt(len(drifts)),
        "self_bleu": self_bleu(worded[:100], 5),
        "self_bleu_characters": self_bleu(texts[:100], 5),
        "distinct": [distinct(worded[:100], order) for order in (1, 2, 3)],
        "duplicates": len(texts) - len(set(texts)),
        "perplexity": _perplexity(second, own.prompt.before, texts[: 2 * GROUP]),
        "examples": texts[:10],
    }


def _perplexity(model: LanguageModel, before: str, texts: Sequence[str]) -> float:
    rows = [Row(None, np.random.default_rng(), model.vocabulary.encode(text)) for text in texts]
    return math.exp(-log_probabilities(place(model, before, 1), rows).sum() / sum(len(row.tokens) for row in rows))
