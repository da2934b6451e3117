"""The `examples` rule: a logistic regression on the embeddings of sentences like and unlike what is wanted."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gdc_core.rules.inflections import inflections
from gdc_core.rules.language import may_be_english
from gdc_core.rules.meanings import ENGLISH_EMBEDDER, MULTILINGUAL_EMBEDDER, common_words, embedder
from gdc_core.rules.rule import Advice, ModelFeature, Nudge, Passage, Reading
from gdc_models.download_progress import OnDownload

FEWEST_EXAMPLES = 3
ENOUGH_EXAMPLES = 6
GOOD_ACCURACY = 0.75
# Embeddings have unit length, so the default penalty would flatten the fit.
INVERSE_PENALTY = 10.0
# Logits for each standard deviation, past the first, by which a word alone leans to the wanted side.
WORD_NUDGE = 1.5
ENOUGH_NUDGING = 5.0


class Boundary(NamedTuple):
    direction: NDArray[np.float64]
    offset: float
    # Balanced, on examples that were held out of the fit.
    accuracy: float


@dataclass(frozen=True)
class Examples(ModelFeature):
    like: tuple[str, ...]
    unlike: tuple[str, ...]
    languages = "the language of its examples"

    @property
    def label(self) -> str:
        return "examples"

    @cached_property
    def _embedder_name(self) -> str:
        return ENGLISH_EMBEDDER if may_be_english(" ".join(self.like + self.unlike)) else MULTILINGUAL_EMBEDDER

    @property
    def boundary(self) -> Boundary:
        return _fit(self._embedder_name, self.like, self.unlike)

    def prepare(self, on_download: OnDownload | None = None) -> None:
        embedder(self._embedder_name, on_download)

    def can_judge(self, text: str) -> bool:
        return self._embedder_name == MULTILINGUAL_EMBEDDER or may_be_english(text)

    def advice(self) -> Advice:
        accuracy = self.boundary.accuracy
        measured = f"Cross-validated accuracy {accuracy:.0%} on {len(self.like) + len(self.unlike)} examples."
        if min(len(self.like), len(self.unlike)) < ENOUGH_EXAMPLES:
            return Advice(f"{measured} That is too few to trust: give at least {ENOUGH_EXAMPLES} of each.", True)
        if accuracy < GOOD_ACCURACY:
            return Advice(f"{measured} The two sides are hard to tell apart: add clearer ones.", True)
        return Advice(measured)

    def read_all(self, passages: Sequence[Passage]) -> list[Reading]:
        vectors = embedder(self._embedder_name).embed([passage.text for passage in passages])
        margins = (vectors @ self.boundary.direction + self.boundary.offset).tolist()
        return [Reading(margin > 0, log_confidence=-math.log1p(math.exp(-abs(margin)))) for margin in margins]

    def nudge(self, pieces: Sequence[str], holds: bool) -> Nudge | None:
        if self._embedder_name != ENGLISH_EMBEDDER:
            return None
        words, vectors = common_words()
        margins = vectors @ self.boundary.direction * (1 if holds else -1)
        leans = (margins - margins.mean()) / margins.std() - 1
        logits = {
            " " + form: WORD_NUDGE * leans[index]
            for index in np.flatnonzero(leans > 0)
            for form in inflections(words[index])
        }
        return Nudge([logits.get(piece, 0.0) for piece in pieces], ENOUGH_NUDGING)

    def to_dict(self) -> dict[str, Any]:
        return {"kind": "examples", "like": list(self.like), "unlike": list(self.unlike)}


@lru_cache(maxsize=32)
def _fit(embedder_name: str, like: tuple[str, ...], unlike: tuple[str, ...]) -> Boundary:
    # Importing it takes a second, which only this rule should pay.
    from sklearn.linear_model import LogisticRegression
    from sklearn.model_selection import RepeatedStratifiedKFold, cross_val_score

    vectors, labels = embedder(embedder_name).embed(like + unlike), [True] * len(like) + [False] * len(unlike)
    model = LogisticRegression(C=INVERSE_PENALTY, class_weight="balanced")
    folds = RepeatedStratifiedKFold(n_splits=min(5, len(like), len(unlike)), n_repeats=3, random_state=0)
    accuracy = cross_val_score(model, vectors, labels, cv=folds, scoring="balanced_accuracy").mean()
    model.fit(vectors, labels)
    return Boundary(model.coef_[0], float(model.intercept_[0]), float(accuracy))
