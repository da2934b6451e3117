"""An aim is a cell, translated into what a guide can act on."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from gdc_core.rules.logic import usable_words
from gdc_core.rules.rule import Cell, Rule
from gdc_core.rules.tone import Tone, valence
from gdc_core.rules.words import Words
from gdc_core.sampling.spellings import spell
from gdc_models.tokens import Vocabulary

Vector = NDArray[np.float32]

# Logits added for each point of a word's valence. Stronger nudges make the model loop.
TONE_NUDGE = 0.7
# The summed valence, for each level of tone, after which a text needs no more nudging.
VALENCE_A_LEVEL = 2.5


class Aim:
    def __init__(self, vocabulary: Vocabulary, rules: Sequence[Rule], cell: Cell) -> None:
        self.cell = cell
        wanted = [rule.feature for rule, holds in zip(rules, cell, strict=True) if holds]
        avoided = [rule.feature for rule, holds in zip(rules, cell, strict=True) if not holds]
        self.wanted_words = [feature for feature in wanted if isinstance(feature, Words)]
        self.avoided_words = [feature for feature in avoided if isinstance(feature, Words)]
        needs = dict.fromkeys(need for feature in self.wanted_words for need in feature.needs)
        # The any-of lists that must each be placed, and those to keep clear of.
        self.wants = tuple(spell(vocabulary, replace(need, words=usable_words(need, avoided))) for need in needs)
        self.avoids = [spell(vocabulary, words) for words in self.avoided_words if len(words.needs) == 1]
        # Whether words alone decide the cell, so that `a` is the best guide once they are placed.
        self.is_lexical = len(self.wanted_words) + len(self.avoided_words) == len(rules)

        self.valences: Vector | None = None
        # Nudging stops once a text's summed valence has reached this; 0 means never.
        self.valence_goal = 0.0
        self.tone_factors: Vector | None = None
        wanted_levels = [feature.level for feature in wanted if isinstance(feature, Tone)]
        avoided_levels = [feature.level for feature in avoided if isinstance(feature, Tone)]
        if wanted_levels or avoided_levels:
            self.valences = token_valences(vocabulary)
            level = max(wanted_levels, key=abs, default=None)
            self.valence_goal = VALENCE_A_LEVEL * (level or 0)
            self.tone_factors = np.exp(TONE_NUDGE * _preference(self.valences, level, avoided_levels))


def _preference(valences: Vector, wanted: int | None, avoided: list[int]) -> Vector:
    if wanted is not None:
        return valences * (1 if wanted > 0 else -1) if wanted else -np.abs(valences)
    unwelcome = np.isin(np.sign(valences), avoided)
    return np.abs(valences) * np.where(unwelcome, -1, 0 in avoided).astype(np.float32)


@lru_cache(maxsize=4)
def token_valences(vocabulary: Vocabulary) -> Vector:
    """The valence of each token that is a whole word."""
    words = (piece[1:] if piece[:1] == " " and piece[1:].isalpha() else "" for piece in vocabulary.pieces)
    return np.array([valence(word) if word else 0 for word in words], dtype=np.float32)
