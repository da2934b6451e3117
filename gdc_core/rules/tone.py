"""The `tone` rule.

The default classifier has no neutral class: it calls "The bus left at six." 99% negative. So it, and any other
with two labels, must agree with a valence lexicon. A classifier that has a neutral class judges alone.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import regex

from gdc_core.rules.classified import classifier, classifier_reads
from gdc_core.rules.language import may_be_english
from gdc_core.rules.rule import ModelFeature, Nudge, Passage, Reading
from gdc_core.rules.script import WORD
from gdc_core.rules.valence import lexicon_score, valence
from gdc_models.download_progress import OnDownload
from gdc_models.errors import GdcError

CLASSIFIER = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"
# The levels that each tone accepts. A text on which the two judges disagree is mixed, and has no level.
LEVELS = {
    "very_negative": {-2},
    "negative": {-2, -1},
    "neutral": {0},
    "positive": {1, 2},
    "very_positive": {2},
}
# For each strength, the least lexicon score, from 0 to 1.
LEAST_SCORES = {1: 0.35, 2: 0.7}
# For each level, the least probability from the default classifier.
LEAST_PROBABILITIES = {-2: 0.99, -1: 0.98, 1: 0.99, 2: 0.999}
# It is too ready with praise, and steering finds its mistakes. So a slate takes only plainly positive texts.
PLAIN_SCORE = 0.5
PLAIN_PROBABILITIES = {1: 0.9995, 2: 0.9998}
# These are common, and more often mean size or rank than feeling.
NOT_NUDGED = {" great", " greater", " greatest", " supreme", " best", " grand", " strong"}
# What counts as sure, for other classifiers.
EMPHATIC = 0.9
# For each strength: logits added for each point of a word's valence. Stronger nudges make the model gush.
NUDGES = {2: 1.3, 1: 1.0, 0: 0.7}
# The summed valence, for each level of tone, after which a text needs no more nudging.
VALENCE_A_LEVEL = 2.5


@dataclass(frozen=True)
class Tone(ModelFeature):
    tone: str
    model: str = CLASSIFIER

    @property
    def label(self) -> str:
        return self.tone.replace("_", " ")

    @property
    def languages(self) -> str:  # type: ignore[override]
        return "English" if self._needs_lexicon else ModelFeature.languages

    @property
    def _level(self) -> int:
        """The mildest level that meets the rule."""
        return min(LEVELS[self.tone], key=abs)

    @property
    def _sign(self) -> int:
        return max(-1, min(1, self._level))

    @property
    def _needs_lexicon(self) -> bool:
        return self.model == CLASSIFIER or 0 not in map(_label_level, classifier(self.model).labels)

    def prepare(self, on_download: OnDownload | None = None) -> None:
        if self._level or self.model != CLASSIFIER:
            labels = classifier(self.model, on_download).labels
            if None in map(_label_level, labels):
                raise GdcError(
                    f"The labels of “{self.model}” ({', '.join(labels)}) are not tones; use it in a classifier rule."
                )

    def can_judge(self, text: str) -> bool:
        return may_be_english(text) if self._needs_lexicon else classifier_reads(self.model, text)

    def read_all(self, passages: Sequence[Passage]) -> list[Reading]:
        texts = [passage.text for passage in passages]
        return self._agreed(texts) if self._needs_lexicon else self._classified(texts)

    def nudge(self, pieces: Sequence[str], holds: bool) -> Nudge | None:
        valences = [
            valence(piece[1:]) if piece[:1] == " " and piece[1:].isalpha() and piece.lower() not in NOT_NUDGED else 0
            for piece in pieces
        ]
        push = NUDGES[abs(self._level)]
        if not self._level:
            return Nudge([(-push if holds else push / 2) * abs(value) for value in valences], enough=push)
        logits = [push * self._sign * value for value in valences]
        if holds:
            return Nudge(logits, enough=push * VALENCE_A_LEVEL * abs(self._level))
        return Nudge([min(0, -logit) for logit in logits]) if abs(self._level) == 1 else None

    def to_dict(self) -> dict[str, Any]:
        return {"kind": "tone", "tone": self.tone} | ({} if self.model == CLASSIFIER else {"model": self.model})

    def _agreed(self, texts: list[str]) -> list[Reading]:
        scores = {text: lexicon_score(text) for text in texts}
        if not self._level:
            return [Reading(abs(scores[text]) < LEAST_SCORES[1]) for text in texts]
        is_default = self.model == CLASSIFIER
        # The lexicon goes first because it is hundreds of times cheaper.
        likely = [text for text, score in scores.items() if self._sign * score >= LEAST_SCORES[abs(self._level)]]
        readings = {}
        for text, masses in zip(likely, self._level_masses(likely), strict=True):
            probability = _side(masses, self._sign)
            if probability >= (LEAST_PROBABILITIES[self._level] if is_default else EMPHATIC):
                is_faint = scores[text] < PLAIN_SCORE or probability < PLAIN_PROBABILITIES[abs(self._level)]
                doubtful = is_default and self._sign > 0 and is_faint
                readings[text] = Reading(True, self._carriers(text), -math.inf if doubtful else 0)
        return [readings.get(text, Reading(False)) for text in texts]

    def _classified(self, texts: list[str]) -> list[Reading]:
        readings = []
        for text, masses in zip(texts, self._level_masses(texts), strict=True):
            sign = max((0, -1, 1), key=lambda side: _side(masses, side))
            is_strong = masses[2 * sign] > masses[sign] if 2 * sign in masses else masses[sign] >= EMPHATIC
            holds = sign * (1 + is_strong) in LEVELS[self.tone]
            readings.append(Reading(holds, self._carriers(text) if holds else ()))
        return readings

    def _level_masses(self, texts: list[str]) -> list[dict[int, float]]:
        tables = classifier(self.model).probabilities(texts)
        return [{_label_level(label) or 0: mass for label, mass in table.items()} for table in tables]

    def _carriers(self, text: str) -> tuple[tuple[int, int], ...]:
        return tuple(word.span() for word in WORD.finditer(text) if self._sign * valence(word[0]) > 0)


def _side(masses: dict[int, float], sign: int) -> float:
    return sum(mass for level, mass in masses.items() if level in (sign, 2 * sign))


def _label_level(label: str) -> int | None:
    if stars := regex.fullmatch(r"([1-5]) stars?", label):
        return int(stars[1]) - 3
    named = regex.fullmatch(r"(very[ _])?(neg|neu|pos)(?:ative|tral|itive)?", label)
    return {"neg": -1, "neu": 0, "pos": 1}[named[2]] * (2 if named[1] else 1) if named else None
