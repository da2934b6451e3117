"""In mid-draft: how well a continuation leads into the text after the cursor."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
import regex

from gdc_core.rules.script import LETTER
from gdc_core.sampling.reference import Reference
from gdc_core.sampling.row import Row
from gdc_core.target.weights import Floats

# Of the text after the cursor. Later tokens hardly depend on the continuation.
SCORED_TOKENS = 8
SCORED_CUTS = 3
# In nats below a row's best cut. Where that one is taken, the row is dropped rather than cut after “and”.
WORST_CUT = 3
_SENTENCE_GOES_ON = regex.compile(r"[^\S\n]*(?P<wrap>\n)?[\p{Ll},;:.!?]")
_LINE_GOES_ON = regex.compile(r"[^\S\n]*\S")
_PHRASE_END = regex.compile(rf"{LETTER},?$")
_WORD_END = regex.compile(rf"{LETTER},?(?=\s|[.!?;:]|$)")


class LeadIn:
    def __init__(self, reference: Reference) -> None:
        self._reference = replace(reference, prompt=replace(reference.prompt, first_token=None), temperature=1, min_p=0)
        after = reference.prompt.after
        # A whole sentence cannot go in the middle of another.
        goes_on = _SENTENCE_GOES_ON.match(after)
        is_inside = bool(goes_on and not (goes_on["wrap"] and reference.prompt.by_lines))
        replaces_phrase = bool(_PHRASE_END.search(reference.prompt.instead_of) and _LINE_GOES_ON.match(after))
        self._cuts = (is_inside or replaces_phrase) and not reference.length.is_fixed
        spaced = " " + after if reference.prompt.word_follows else after
        self._following = reference.model.vocabulary.encode_after(";", [spaced])[0][:SCORED_TOKENS]
        self._following = self._following or reference.model.vocabulary.encode(spaced)[:SCORED_TOKENS]

    @classmethod
    def wanted_by(cls, reference: Reference) -> "LeadIn | None":
        """None at the end of the draft, or of a chapter."""
        return cls(reference) if regex.match(r"\s*[^\s#]", reference.prompt.after) else None

    def fit(self, row: Row, is_new: Callable[[str], bool]) -> float:
        """The log-probability of what follows. In mid-sentence, first cuts the row where that is likeliest."""
        texts = [row.text] if row.whole else []
        if self._cuts:
            cuts = self._usable_cuts(row)
            first = self._scores(cuts, 1)
            good = (cuts[index] for index in np.argsort(-first) if first[index] > first.max() - WORST_CUT)
            texts = list(filter(is_new, good))[:SCORED_CUTS]
        row.whole = bool(texts)
        if not texts:
            return -np.inf
        scores = self._scores([text.rstrip() for text in texts], len(self._following))
        row.text = self._reference.prompt.closed(texts[scores.argmax()].rstrip())
        return float(scores.max())

    def _usable_cuts(self, row: Row) -> list[str]:
        assert row.aim is not None
        prompt, length = self._reference.prompt, self._reference.length
        cuts = (row.text[: word.end()] for word in _WORD_END.finditer(row.text))
        return [
            cut
            for cut in cuts
            if length.fits(prompt.closed(cut)) and row.aim.has_its_words(prompt.passage(prompt.closed(cut)))
        ]

    def _scores(self, texts: list[str], count: int) -> Floats:
        if not texts:
            return np.zeros(0)
        reference, following = self._reference, self._following[:count]
        vocabulary, retyped = reference.model.vocabulary, reference.prompt.retyped
        paths = vocabulary.encode_after("\n", [retyped + text for text in texts])
        paths = [path or vocabulary.encode(retyped + text) for path, text in zip(paths, texts, strict=True)]
        table = reference.next_probabilities([path + following[:at] for path in paths for at in range(len(following))])
        chances = table[np.arange(len(table)), following * len(paths)].reshape(len(paths), -1)
        scores: Floats = np.log(chances.astype(np.float64) + 1e-300).sum(axis=1)
        return scores
