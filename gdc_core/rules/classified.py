"""The `classifier` rule: a label from any Hugging Face text classifier."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import TYPE_CHECKING, Any

import regex

from gdc_core.rules.language import known_scripts, main_script
from gdc_core.rules.rule import ModelFeature, Nudge, Passage, Reading
from gdc_models.download_progress import OnDownload
from gdc_models.errors import GdcError

if TYPE_CHECKING:
    from gdc_models.encoders import Classifier

WORDS_TRIED, WORDS_NUDGED = 4000, 200
MOST_NUDGE = 2.5


@dataclass(frozen=True)
class Classified(ModelFeature):
    model: str
    wanted_label: str
    threshold: float = 0.5

    @property
    def label(self) -> str:
        return self.wanted_label

    def prepare(self, on_download: OnDownload | None = None) -> None:
        labels = classifier(self.model, on_download).labels
        if self.wanted_label.lower() not in labels:
            raise GdcError(f"The model “{self.model}” has no label “{self.wanted_label}”, only {', '.join(labels)}.")

    def can_judge(self, text: str) -> bool:
        return classifier_reads(self.model, text)

    def read_all(self, passages: Sequence[Passage]) -> list[Reading]:
        return [Reading(each >= self.threshold) for each in self._probabilities([each.text for each in passages])]

    def for_training(self) -> "Classified":
        return _Steered(self.model, self.wanted_label, self.threshold)

    def to_dict(self) -> dict[str, Any]:
        return {"kind": "classifier", "model": self.model, "label": self.wanted_label, "threshold": self.threshold}

    def _probabilities(self, texts: Sequence[str]) -> list[float]:
        return [table[self.wanted_label.lower()] for table in classifier(self.model).probabilities(texts)]


@dataclass(frozen=True)
class _Steered(Classified):
    """Nudges towards the words that the classifier, shown each alone, most readily gives the label."""

    def nudge(self, pieces: Sequence[str], holds: bool) -> Nudge:
        logits = _leading_words(self, tuple(pieces))
        if holds:
            return Nudge([logits.get(piece, 0.0) for piece in pieces], MOST_NUDGE)
        return Nudge([-logits.get(piece, 0.0) for piece in pieces])


@lru_cache(maxsize=8)
def _leading_words(feature: Classified, pieces: tuple[str, ...]) -> dict[str, float]:
    # A vocabulary lists its commoner words first.
    words = [piece for piece in pieces if regex.fullmatch(r" \p{Ll}{3,}", piece)][:WORDS_TRIED]
    ranked = [word for _, word in sorted(zip(feature._probabilities(words), words, strict=True), reverse=True)]
    return {word: MOST_NUDGE * (1 - rank / (2 * WORDS_NUDGED)) for rank, word in enumerate(ranked[:WORDS_NUDGED])}


def classifier(name: str, on_download: OnDownload | None = None) -> "Classifier":
    from gdc_models.encoders import Classifier  # Rules are parsed before torch has loaded.

    return Classifier.load(name, on_download)


def classifier_reads(name: str, text: str) -> bool:
    script = main_script(text)
    return script == "Latin" or script in _scripts(name)


@cache
def _scripts(name: str) -> frozenset[str]:
    return known_scripts(classifier(name).pieces)
