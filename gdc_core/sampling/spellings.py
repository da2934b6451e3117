"""The token sequences that spell a word list.

They only steer. Whether a rule holds is always read from the decoded text, so a spelling that is missing
here costs a little speed and never a wrong mark.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import takewhile

import numpy as np
import regex
from numpy.typing import NDArray

from gdc_core.rules.inflections import unmistakable_inflections
from gdc_core.rules.rule import Feature
from gdc_core.rules.script import LETTER
from gdc_core.rules.words import Words
from gdc_models.tokens import Tokens, Vocabulary

Ids = NDArray[np.intp]

# After such a token, a word begins without a space.
OPENER = r"(?:^$|[\s\"“‘(\[—–_*「『]$|(?:^|\s)'$|--$)"
# A guess at the chance that a word goes on as spelled, for each token after its first.
CONTINUATION_GUESS = 0.02
STEM_COMPLETIONS = 8
_ENDS_IN_LETTER = regex.compile(rf"{LETTER}$")


@dataclass(frozen=True)
class Spelling:
    tokens: Tokens
    # It has no leading space, so it is the word only after an opener.
    needs_opener: bool
    # A letter straight after it would make it another word.
    needs_boundary: bool


@dataclass(frozen=True)
class Starts:
    """The spellings that can begin at some point."""

    spellings: list[Spelling]
    first_tokens: Ids
    guesses: NDArray[np.float64]
    # First tokens that are a whole spelling; the others, and the guessed chance that each leads to one.
    whole: Ids
    partial: Ids
    partial_guesses: NDArray[np.float64]

    @classmethod
    def of(cls, spellings: list[Spelling]) -> "Starts":
        first = np.array([spelling.tokens[0] for spelling in spellings], dtype=np.intp)
        guesses = np.array([CONTINUATION_GUESS ** (len(spelling.tokens) - 1) for spelling in spellings])
        partial, groups = np.unique(first[guesses < 1], return_inverse=True)
        partial_guesses = np.bincount(groups, guesses[guesses < 1], len(partial)).clip(max=1)
        return cls(spellings, first, guesses, first[guesses == 1], partial, partial_guesses.astype(np.float64))


class Spellings:
    """Methods take a history: the context's last token, then the tokens written since."""

    def __init__(self, vocabulary: Vocabulary, spellings: list[Spelling]) -> None:
        self._opens = vocabulary.matching(OPENER)
        known = {spelling.tokens: spelling for spelling in spellings}
        # A spelling that begins with another is never the first to be completed.
        self._by_tokens = {
            tokens: spelling
            for tokens, spelling in known.items()
            if not any(tokens[:length] in known for length in range(1, len(tokens)))
        }
        self._longest = max(map(len, self._by_tokens), default=0)
        self._after_opener = Starts.of(list(self._by_tokens.values()))
        self._anywhere = Starts.of([each for each in self._by_tokens.values() if not each.needs_opener])
        self._by_prefix: dict[Tokens, list[Spelling]] = defaultdict(list)
        for tokens, spelling in self._by_tokens.items():
            for length in range(1, len(tokens)):
                self._by_prefix[tokens[:length]].append(spelling)

    def starts(self, history: Tokens) -> Starts:
        return self._after_opener if self._opens[history[-1]] else self._anywhere

    @property
    def signs(self) -> Ids:
        """The tokens that best show a spelling: those that are one, or failing that, those that begin one."""
        starts = self._after_opener
        return starts.whole if len(self._anywhere.whole) else starts.first_tokens

    def underway(self, history: Tokens) -> tuple[list[int], list[int]]:
        """Of the spellings already begun: the next tokens that finish one, and those that only carry one on."""
        finishing: set[int] = set()
        carrying: set[int] = set()
        for length in range(1, min(self._longest, len(history))):
            for spelling in self._by_prefix.get(history[-length:], ()):
                if self._may_begin(spelling, history[-length - 1]):
                    (finishing if len(spelling.tokens) == length + 1 else carrying).add(spelling.tokens[length])
        return list(finishing), list(carrying - finishing)

    def just_finished(self, history: Tokens) -> Spelling | None:
        """The longest spelling that `history` ends with."""
        for length in range(min(self._longest, len(history) - 1), 0, -1):
            spelling = self._by_tokens.get(history[-length:])
            if spelling and self._may_begin(spelling, history[-length - 1]):
                return spelling
        return None

    def _may_begin(self, spelling: Spelling, previous: int) -> bool:
        return not spelling.needs_opener or bool(self._opens[previous])


@lru_cache(maxsize=64)
def spell(vocabulary: Vocabulary, words: Words) -> Spellings:
    """Spellings of each entry as typed, and of its other forms where they take no more tokens.

    Longer ones are much less likely, yet their first tokens (" G" for " G" + "arden") are common.
    """
    surfaces = [(entry, text) for entry in words.words for text in _surfaces(vocabulary, entry, words.forms)]
    spaced = vocabulary.encode_after("a", [" " + text for _, text in surfaces])
    bare = vocabulary.encode_after("\n", [text for _, text in surfaces])
    typed_lengths: dict[str, int] = {}
    spellings = []
    for (entry, text), with_space, without in zip(surfaces, spaced, bare, strict=True):
        is_word = regex.match(LETTER, text) is not None
        usual = with_space if is_word else without
        limit = typed_lengths.setdefault(entry, len(usual or with_space or without))
        needs_boundary = _ENDS_IN_LETTER.search(text) is not None and not entry.endswith("*")
        for tokens, needs_opener in ((with_space, False), (without, is_word)):
            if 0 < len(tokens) <= limit and vocabulary.end_tokens.isdisjoint(tokens):
                spellings.append(Spelling(tokens, needs_opener, needs_boundary))
    return Spellings(vocabulary, spellings)


@lru_cache(maxsize=64)
def spell_cues(vocabulary: Vocabulary, feature: Feature) -> Spellings | None:
    cues = set(feature.cues(vocabulary.pieces))
    if not cues:
        return None
    single = [(token,) for token, piece in enumerate(vocabulary.pieces) if piece in cues]
    longer = vocabulary.encode_after("a", sorted(cues.difference(vocabulary.pieces)))
    return Spellings(vocabulary, [Spelling(each, False, False) for each in single + longer if each])


def _surfaces(vocabulary: Vocabulary, entry: str, with_forms: bool) -> Iterator[str]:
    """The ways of writing an entry, as typed first. Only a phrase's last word is inflected."""
    head, space, last = entry.replace("*", "").rpartition(" ")
    is_stem = entry.endswith("*")
    endings = [last, *(unmistakable_inflections(last.lower()) if with_forms or is_stem else ())]
    if is_stem:
        endings += _words_beginning(vocabulary, last.lower())
    texts = [head + space + ending for ending in endings]
    texts += [change(text) for text in texts for change in (str.lower, lambda t: t[0].upper() + t[1:])]
    texts += [text.replace(old, new) for text in texts for old, new in ("'’", "’'")]
    return iter(dict.fromkeys(texts))


@lru_cache(maxsize=4)
def _whole_words(vocabulary: Vocabulary) -> NDArray[np.str_]:
    return np.sort([piece[1:] for piece in vocabulary.pieces if piece[:1] == " " and piece[1:].isalpha()] or [""])


def _words_beginning(vocabulary: Vocabulary, stem: str) -> list[str]:
    words = _whole_words(vocabulary)
    following = words[np.searchsorted(words, stem) :][:STEM_COMPLETIONS].tolist()
    return list(takewhile(lambda word: word.startswith(stem), following))
