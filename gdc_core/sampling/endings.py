"""Where a continuation ends. The decision depends only on the tokens so far, so `a` sums to 1."""

from dataclasses import dataclass, replace

import regex

from gdc_core.rules.script import LETTER, WORD
from gdc_core.sampling.prompt import Prompt
from gdc_models.errors import GdcError

UNIT_TOKENS = {"sentence": 56, "paragraph": 200}
MAX_TOKENS = 900
# A paragraph that runs on ends with the sentence that passes this, and is not cut off and thrown away. In UTF-8 it
# is about 70 words of English, and about as much Japanese.
LONG_PARAGRAPH_BYTES = 400
# Tokens that a sentence needs to close after a placed word.
CLOSING_TOKENS = 16
TOKENS_A_PLACED_WORD = 8
MAX_REPLACED_CHARACTERS = 1000

CLOSERS = r"[\"'”’»)\]_*」』）]*+"
FULL_STOP = rf"[.!?…。！？]++{CLOSERS}"
_ABBREVIATION = r"(?<!\b(?:Mrs?|Ms|Dr|St|Mt|Prof|Capt|Col|Gen|Lt|Sgt|Rev|Mme|Messrs|vs|e\.g|i\.e|[A-HJ-Z])(?=\.))"
# An end is certain only once the next sentence has begun: `“Is it?” she asked` goes on.
_SENTENCE_END = regex.compile(
    rf"{_ABBREVIATION}(?<![.!?…])[.!?…]++{CLOSERS}(?=[^\S\n]*\n|\s+[^\s\p{{Ll}}.\ufffd])"
    rf"|[。！？]++{CLOSERS}(?=[^\ufffd])"
)
_AT_FULL_STOP = regex.compile(rf"{_ABBREVIATION}{FULL_STOP}\s*$")
_PARAGRAPH_END = regex.compile(rf"(?:{FULL_STOP}|[:—]{CLOSERS})(?=[^\S\n]*\n)")
_BLANK_LINE = regex.compile(r"[^\S\n]*\n\s*\n")
_LINE_END = regex.compile(r"[^\S\n]*\n")
_UNFINISHED_WORD = regex.compile(rf"(?r){LETTER}*\ufffd*$")


@dataclass(frozen=True)
class Ending:
    text: str
    # False for a text that was cut off, or that breaks a length limit.
    whole: bool


@dataclass(frozen=True)
class Length:
    """`unit` is "sentence", "paragraph" or a number of tokens."""

    unit: str | int = "sentence"
    min_words: int | None = None
    max_words: int | None = None
    max_chars: int | None = None
    # Another allowance of tokens for a sentence or paragraph.
    horizon: int | None = None

    def __post_init__(self) -> None:
        if self.unit not in UNIT_TOKENS and not (type(self.unit) is int and 1 <= self.unit <= MAX_TOKENS):
            raise GdcError(
                f'`length` is {self.unit!r}; it must be "sentence", "paragraph" or 1 to {MAX_TOKENS} tokens.'
            )
        for name, least in (("min_words", 0), ("max_words", 1), ("max_chars", 1)):
            value = getattr(self, name)
            if value is not None and not (type(value) is int and value >= least):
                raise GdcError(f"`{name}` is {value!r}; it must be a whole number, at least {least}.")
        if (self.min_words or 0) > min(self.max_words or MAX_TOKENS, MAX_TOKENS // 2):
            raise GdcError(f"`min_words` must not exceed `max_words` or {MAX_TOKENS // 2}.")

    @property
    def is_fixed(self) -> bool:
        return isinstance(self.unit, int)

    @property
    def max_tokens(self) -> int:
        if isinstance(self.unit, int):
            return self.unit
        return min((self.horizon or UNIT_TOKENS[self.unit]) + 2 * (self.min_words or 0), MAX_TOKENS)

    @property
    def last_slot(self) -> int:
        """The number of tokens after which it is too late to begin a wanted word."""
        return self.max_tokens - (0 if self.is_fixed else CLOSING_TOKENS)

    def with_room_for(self, words: int) -> "Length":
        """Each word that has to be placed needs a few more to lead up to it."""
        if isinstance(self.unit, int) or words <= 2:
            return self
        return replace(self, horizon=UNIT_TOKENS[self.unit] + TOKENS_A_PLACED_WORD * (words - 2))

    def like(self, passage: str) -> "Length":
        """About as long as `passage`, where no limit says otherwise."""
        if len(passage) > MAX_REPLACED_CHARACTERS:
            raise GdcError(f"Alternatives can replace up to {MAX_REPLACED_CHARACTERS:,} characters; select less.")
        if not passage or self != Length(self.unit) or self.is_fixed:
            return self
        # Only a lower bound carries a continuation past its first sentence.
        fewest = len(passage.split()) * 2 // 3 if sentence_ends(passage) else None
        return Length("sentence", fewest, None, 2 * len(passage) + (60 if at_full_stop(passage) else 10))

    def used(self, text: str) -> float:
        """The part of the tightest limit on words or characters that `text` takes."""
        by_words = len(text.split()) / self.max_words if self.max_words else 0
        return max(by_words, len(text) / self.max_chars if self.max_chars else 0)

    def may_end(self, text: str) -> bool:
        return not self.min_words or len(text.split()) >= self.min_words

    def fits(self, text: str) -> bool:
        return self.may_end(text) and self.used(text) <= 1

    def ending(self, prompt: Prompt, text: str, tokens: int, at_end_token: bool) -> Ending | None:
        """None while `text` should go on."""
        found = None if self.is_fixed else self._unit_end(prompt, text)
        if found is None and (at_end_token or tokens >= self.max_tokens):
            whole = at_end_token or self.is_fixed or at_full_stop(text)
            found = Ending(text.rstrip("\ufffd") if self.is_fixed else text.rstrip(), whole)
        if found is None:
            return Ending(text, False) if self.used(finished_words(text).rstrip()) > 1 else None
        text = found.text
        if not self.is_fixed and not prompt.by_lines:
            text = regex.sub(r"(?<=\S) *\n *(?=\S)", " ", text) if "\n" in text else text
        text = prompt.closed(text)
        return Ending(text, found.whole and self.fits(text))

    def _unit_end(self, prompt: Prompt, text: str) -> Ending | None:
        if prompt.is_one_line and "\n" in text:
            return Ending(text.partition("\n")[0].rstrip(), True)
        first_word = WORD.search(text)
        if first_word is None:
            return None
        patterns = {_PARAGRAPH_END: True, _BLANK_LINE: prompt.by_lines}
        if self.unit == "sentence":
            patterns |= {_SENTENCE_END: True} | ({_LINE_END: True} if prompt.by_lines else {})
        ends = [
            (match.start() if pattern in (_BLANK_LINE, _LINE_END) else match.end(), not whole)
            for pattern, whole in patterns.items()
            for match in pattern.finditer(text, first_word.end())
        ]
        if self.unit == "paragraph" and len(text.encode()) > LONG_PARAGRAPH_BYTES:
            ends += [(end, False) for end in sentence_ends(text) if len(text[:end].encode()) >= LONG_PARAGRAPH_BYTES]
        for end, cut_off in sorted(ends):
            if self.may_end(text[:end]):
                return Ending(text[:end], not cut_off)
        return None


def at_full_stop(text: str) -> bool:
    """Whether a new sentence would begin here."""
    return _AT_FULL_STOP.search(text, max(0, len(text) - 12)) is not None


def finished_words(text: str) -> str:
    """`text` without a last word or character that the next token could still change."""
    return text[: _UNFINISHED_WORD.search(text).start()]


def sentence_ends(text: str) -> list[int]:
    return [match.end() for match in _SENTENCE_END.finditer(text)]
