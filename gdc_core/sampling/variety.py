"""Keeps loops, echoes of the draft and near-twins off a slate."""

from collections import Counter, defaultdict
from collections.abc import Iterable

import regex

from gdc_core.rules.script import folded_words
from gdc_core.sampling.endings import sentence_ends

OPENING_WORDS = 3
LOOP_WORDS = 4
ECHO_WORDS = 8
# Two texts are twins if they share this much of the words that either uses.
TWIN_OVERLAP = 0.75

_STUTTER = regex.compile(r"(?i)\b(?!(?:had|that|very|her)\b)(\p{Latin}{3,}) \1\b")

Phrase = tuple[str, ...]


def _runs(words: Phrase, length: int) -> list[Phrase]:
    return [words[start : start + length] for start in range(len(words) - length + 1)]


def _sentences(text: str) -> list[Phrase]:
    ends = sentence_ends(text)
    pieces = (folded_words(text[start:end]) for start, end in zip([0, *ends], [*ends, len(text)], strict=True))
    return [piece for piece in pieces if piece]


def _key_words(used: frozenset[str]) -> list[str]:
    """Twins must share one of their first few words in any fixed order, and few other texts share a long one."""
    return sorted(used, key=lambda word: (-len(word), word))[: int((1 - TWIN_OVERLAP) * len(used)) + 1]


class Variety:
    """Judges continuations of one draft, remembering those that it has let through."""

    def __init__(self, before: str, taken: Iterable[str] = ()) -> None:
        """No text may be a twin of one that is `taken`, but it may begin like one."""
        self._draft_runs = set(_runs(folded_words(before), ECHO_WORDS))
        sentences = _sentences(before)
        # "Yes." may fairly come again, but not straight away.
        self._draft_sentences = {sentence for sentence in sentences if len(sentence) > 2} | set(sentences[-1:])
        self._by_key_word: dict[str, list[frozenset[str]]] = defaultdict(list)
        self._openings: Counter[Phrase] = Counter()
        for text in taken:
            self.remember(text)
        self._openings.clear()

    def is_prose(self, text: str) -> bool:
        words, sentences = folded_words(text), _sentences(text)
        runs = _runs(words, LOOP_WORDS)
        return (
            any(map(str.isalpha, text))
            and "\ufffd" not in text
            and not _STUTTER.search(text)
            # A long text may repeat a phrase or two on purpose.
            and len(runs) - len(set(runs)) <= len(words) // 40
            and not any(len(set(run)) == 1 for run in _runs(words, 3))
            and len(set(sentences)) == len(sentences)
            and self._draft_sentences.isdisjoint(sentences)
            and self._draft_runs.isdisjoint(_runs(words, ECHO_WORDS))
        )

    def is_new(self, text: str, same_opening: int) -> bool:
        """Whether it has no twin, and fewer than `same_opening` others began as it does."""
        words = folded_words(text)
        used = frozenset(words)
        others = (other for key in _key_words(used) for other in self._by_key_word[key])
        return self._openings[words[:OPENING_WORDS]] < same_opening and all(
            len(used & other) < TWIN_OVERLAP * len(used | other) for other in others
        )

    def admit(self, text: str, same_opening: int) -> bool:
        if is_new := self.is_new(text, same_opening):
            self.remember(text)
        return is_new

    def remember(self, text: str) -> None:
        words = folded_words(text)
        used = frozenset(words)
        for key in _key_words(used):
            self._by_key_word[key].append(used)
        self._openings[words[:OPENING_WORDS]] += 1

    def free_opening(self, text: str) -> None:
        """For an admitted text that no longer stands beside new ones."""
        self._openings[folded_words(text)[:OPENING_WORDS]] -= 1
