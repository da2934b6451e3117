"""An aim is a cell, translated into what a guide can act on."""

import math
from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

import numpy as np

from gdc_core.rules.logic import usable_words
from gdc_core.rules.rule import Cell, Feature, Passage, Rule
from gdc_core.rules.words import Words
from gdc_core.sampling.spellings import Spellings, spell, spell_cues
from gdc_models.tokens import Vector, Vocabulary

# Features that an adapter often meets by itself. Nudged towards them as well, it would gush.
Learned = tuple[Feature, ...]


@dataclass(frozen=True)
class TokenNudge:
    logits: Vector
    factors: Vector
    enough: float

    @cached_property
    def is_a_goal(self) -> bool:
        """Whether a text is meant to reach `enough`."""
        return math.isfinite(self.enough) and bool(self.logits.max() > 0)


class Aim:
    def __init__(self, vocabulary: Vocabulary, rules: Sequence[Rule], cell: Cell, learned: Learned = ()) -> None:
        self.cell = cell
        demands = [(rule.feature, holds) for rule, holds in zip(rules, cell, strict=True)]
        wanted = [feature for feature, holds in demands if holds]
        self.wanted_words = [feature for feature in wanted if isinstance(feature, Words)]
        self.avoided_words = [feature for feature, holds in demands if not holds and isinstance(feature, Words)]
        needs = (need for feature in self.wanted_words for need in feature.needs)
        placed = [spell(vocabulary, Words(usable_words(need, self.avoided_words), forms=need.forms)) for need in needs]
        cued = [cues for feature in wanted if (cues := spell_cues(vocabulary, feature))]
        # The any-of lists that must each be placed, and those to keep clear of.
        self.wants = tuple(dict.fromkeys(placed + cued))
        self.avoids = [spell(vocabulary, words) for words in self.avoided_words if len(words.needs) == 1]
        to_nudge = [(feature, holds) for feature, holds in demands if not (holds and feature in learned)]
        self.nudges = [nudge for demand in to_nudge if (nudge := _token_nudge(vocabulary, *demand))]
        # Whether words alone decide the cell, so that `a` is the best guide once they are placed.
        self.is_lexical = len(self.wanted_words) + len(self.avoided_words) == len(rules)
        # Whether it wants something that no placed word can guarantee, so that more rows will miss.
        self.is_chancy = len(self.wanted_words) < len(wanted)

    def pushed(self, strength: float) -> "Aim":
        """With its nudges this many times as strong."""
        aim = copy(self)
        aim.nudges = [replace(nudge, factors=nudge.factors**strength) for nudge in self.nudges]
        return aim

    def has_its_words(self, passage: Passage) -> bool:
        return all(words.read(passage).holds for words in self.wanted_words)


@dataclass(frozen=True, eq=False)
class Spared:
    """What the tail cut must let through, so that every rule that is wanted at all can be met."""

    spellings: tuple[Spellings, ...] = ()
    # Tokens that are nudged up are measured against the cut as if this many times likelier: the nudge, squared.
    lift: Vector | None = None

    @classmethod
    def by(cls, vocabulary: Vocabulary, rules: Sequence[Rule], learned: Learned = ()) -> "Spared":
        wanted = [rule.feature for rule in rules if rule.share]
        found = (
            spell(vocabulary, each) if isinstance(each, Words) else spell_cues(vocabulary, each) for each in wanted
        )
        nudges = (_token_nudge(vocabulary, each, True) for each in wanted if each not in learned)
        lifts = [nudge.factors.clip(min=1) for nudge in nudges if nudge]
        return cls(tuple(filter(None, found)), np.max(lifts, axis=0) ** 2 if lifts else None)


@lru_cache(maxsize=64)
def _token_nudge(vocabulary: Vocabulary, feature: Feature, holds: bool) -> TokenNudge | None:
    nudge = feature.nudge(vocabulary.pieces, holds)
    if nudge is None:
        return None
    logits = np.array(nudge.logits, dtype=np.float32)
    return TokenNudge(logits, np.exp(logits), nudge.enough)
