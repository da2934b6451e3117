"""The `tone` rule. A sentiment classifier and a valence lexicon (VADER) must agree.

The classifier alone has no neutral class: it calls "The bus left at six." 99% negative.
"""

from dataclasses import dataclass
from functools import cache, lru_cache
from typing import TYPE_CHECKING, Any

import regex
from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

from gdc_core.rules.rule import Feature, Passage, Reading
from gdc_core.rules.script import WORD, fold
from gdc_models.download_progress import OnDownload
from gdc_models.errors import GdcError

if TYPE_CHECKING:
    from gdc_models.classifier import Classifier

CLASSIFIER = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"
# The levels that each tone accepts. A text on which the two judges disagree is mixed, and has no level.
LEVELS = {
    "very_negative": {-2},
    "negative": {-2, -1},
    "neutral": {0},
    "positive": {1, 2},
    "very_positive": {2},
}
# For each strength: the least lexicon score (0 to 1), and the least probability from the classifier.
THRESHOLDS = {2: (0.7, 0.99), 1: (0.35, 0.9)}
CLEAR_VALENCE = 1.0


@dataclass(frozen=True)
class Tone(Feature):
    tone: str

    @property
    def label(self) -> str:
        return self.tone.replace("_", " ")

    @property
    def level(self) -> int:
        """The mildest level that meets the rule."""
        return min(LEVELS[self.tone], key=abs)

    def prepare(self, draft: str, on_download: OnDownload | None = None) -> None:
        if len(regex.findall(r"[^\P{L}\p{Latin}]", draft)) > len(regex.findall(r"\p{Latin}", draft)):
            raise GdcError(f"Tone can only be judged in English, so “{self.label}” cannot apply to this draft.")
        if self.level:
            _classifier(on_download)

    def read(self, passage: Passage) -> Reading:
        score = _lexicon_score(passage.text)
        if self.level == 0:
            return Reading(abs(score) < THRESHOLDS[1][0])
        sign = 1 if self.level > 0 else -1
        least_score, least_probability = THRESHOLDS[abs(self.level)]
        # The lexicon goes first because it is hundreds of times cheaper.
        if sign * score < least_score or _probability(passage.text, sign) < least_probability:
            return Reading(False)
        words = WORD.finditer(passage.text)
        return Reading(True, tuple(word.span() for word in words if sign * valence(word[0]) > 0))

    def to_dict(self) -> dict[str, Any]:
        return {"kind": "tone", "tone": self.tone}


def valence(word: str) -> float:
    """From -4 to 4, and 0 for a word with no clear feeling."""
    value: float = _lexicon().lexicon.get(fold(word), 0.0)
    return value if abs(value) >= CLEAR_VALENCE else 0.0


@cache
def _lexicon() -> Any:
    return SentimentIntensityAnalyzer()


def _lexicon_score(text: str) -> float:
    # VADER splits at white space and knows only straight quotes.
    plain = regex.sub(r"[—–“”\"_*…]|--", " ", text).replace("’", "'").replace("‘", " ")
    return float(_lexicon().polarity_scores(plain)["compound"])


def _classifier(on_download: OnDownload | None = None) -> "Classifier":
    from gdc_models.classifier import load_classifier  # Rules are parsed before torch has loaded.

    return load_classifier(CLASSIFIER, on_download)


@lru_cache(maxsize=1024)
def _probability(text: str, sign: int) -> float:
    return _classifier().probabilities(text.strip())["positive" if sign > 0 else "negative"]
