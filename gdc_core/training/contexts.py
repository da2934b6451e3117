"""Places in the draft to train from, so that the adapter still helps after the writer moves on."""

from dataclasses import dataclass

import numpy as np
import regex

from gdc_core.sampling.endings import Length, sentence_ends
from gdc_core.sampling.prompt import build_prompt
from gdc_core.sampling.reference import Reference
from gdc_models.language_model import LanguageModel

# Short contexts train several times faster, and what is learned on them carries over to long ones.
CHARACTERS = (160, 480)
AT_END = 0.2
MID_SENTENCE = 0.15
# Most of a rule is decided early, and the few long rows would take half of the time.
HORIZONS = {"sentence": 36, "paragraph": 96}


@dataclass(frozen=True)
class Places:
    base: LanguageModel
    draft: str
    length: str | int

    def at_end(self) -> Reference:
        return self._after(_leading_up_to(self.draft, len(self.draft), CHARACTERS[1]))

    def anywhere(self, rng: np.random.Generator) -> Reference:
        return self._after(draw_context(self.draft, rng))

    def to_learn_at(self, rng: np.random.Generator) -> Reference:
        return self._after(draw_context(self.draft, rng), HORIZONS.get(str(self.length)))

    def _after(self, text: str, horizon: int | None = None) -> Reference:
        length = Length(self.length, horizon=horizon)
        return Reference(self.base, build_prompt(self.base, text, length.max_tokens), length)


def draw_context(draft: str, rng: np.random.Generator) -> str:
    """Mostly up to the end of a sentence, where writers mostly ask; often up to the end of the draft."""
    end, where = len(draft), rng.random()
    if where >= AT_END:
        start = max(0, int(rng.integers(len(draft) + 1)) - CHARACTERS[1])
        stretch = draft[start : start + 2 * CHARACTERS[1]]
        mid_sentence = where < AT_END + MID_SENTENCE
        cuts = [gap.start() for gap in regex.finditer(r"\s+", stretch)] if mid_sentence else sentence_ends(stretch)
        end = start + int(rng.choice(cuts)) if cuts else end
    return _leading_up_to(draft, end, int(rng.integers(*CHARACTERS)))


def _leading_up_to(draft: str, end: int, characters: int) -> str:
    start = max(0, end - characters)
    gap = regex.search(r"\s+", draft[start : start + CHARACTERS[0] // 2]) if start else None
    return draft[start + (gap.end() if gap else 0) : end]
