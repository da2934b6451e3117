"""Places in the draft to train from, so that the adapter still helps after the writer moves on."""

import numpy as np
import regex

from gdc_core.sampling.endings import sentence_ends

# Short contexts train several times faster, and what is learned on them carries over to long ones.
CHARACTERS = (160, 480)
AT_END = 0.2
MID_SENTENCE = 0.15


def draw_context(draft: str, rng: np.random.Generator) -> str:
    """Mostly up to the end of a sentence, where writers mostly ask; often up to the end of the draft."""
    end, where = len(draft), rng.random()
    if where >= AT_END:
        start = max(0, int(rng.integers(len(draft) + 1)) - CHARACTERS[1])
        stretch = draft[start : start + 2 * CHARACTERS[1]]
        mid_sentence = where < AT_END + MID_SENTENCE
        cuts = [gap.start() for gap in regex.finditer(r"\s+", stretch)] if mid_sentence else sentence_ends(stretch)
        end = start + int(rng.choice(cuts)) if cuts else end
    start = max(0, end - int(rng.integers(*CHARACTERS)))
    gap = regex.search(r"\s+", draft[start : start + CHARACTERS[0] // 2]) if start else None
    return draft[start + (gap.end() if gap else 0) : end]
