"""Keeps loops, echoes of the draft and near-twins off a slate."""

from collections import Counter

from gdc_core.rules.script import folded_words
from gdc_core.sampling.endings import sentence_ends

OPENING_WORDS = 3
LOOP_WORDS = 4
ECHO_WORDS = 8

Phrase = tuple[str, ...]


def _runs(words: Phrase, length: int) -> list[Phrase]:
    return [words[start : start + length] for start in range(len(words) - length + 1)]


def _sentences(text: str) -> list[Phrase]:
    ends = sentence_ends(text)
    pieces = (folded_words(text[start:end]) for start, end in zip([0, *ends], [*ends, len(text)], strict=True))
    return [piece for piece in pieces if piece]


class Variety:
    """Judges continuations of one draft, remembering those that it has let through."""

    def __init__(self, before: str) -> None:
        self._draft_runs = set(_runs(folded_words(before), ECHO_WORDS))
        sentences = _sentences(before)
        # "Yes." may fairly come again, but not straight away.
        self._draft_sentences = {sentence for sentence in sentences if len(sentence) > 2} | set(sentences[-1:])
        self._texts: set[Phrase] = set()
        self._openings: Counter[Phrase] = Counter()

    def is_prose(self, text: str) -> bool:
        words, sentences = folded_words(text), _sentences(text)
        runs = _runs(words, LOOP_WORDS)
        return (
            bool(words)
            and "\ufffd" not in text
            # A long text may repeat a phrase or two on purpose.
            and len(runs) - len(set(runs)) <= len(words) // 40
            and not any(len(set(run)) == 1 for run in _runs(words, 3))
            and len(set(sentences)) == len(sentences)
            and self._draft_sentences.isdisjoint(sentences)
            and self._draft_runs.isdisjoint(_runs(words, ECHO_WORDS))
        )

    def admit(self, text: str, same_opening: int) -> bool:
        """Lets a new text through if fewer than `same_opening` others began as it does."""
        words = folded_words(text)
        if words in self._texts or self._openings[words[:OPENING_WORDS]] >= same_opening:
            return False
        self._texts.add(words)
        self._openings[words[:OPENING_WORDS]] += 1
        return True

    def forget_openings(self) -> None:
        self._openings.clear()
