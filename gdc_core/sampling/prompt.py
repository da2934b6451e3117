"""What the model reads, and how a continuation joins the draft."""

from dataclasses import dataclass, field
from itertools import islice
from typing import TYPE_CHECKING

import regex

from gdc_core.rules.rule import Passage
from gdc_core.rules.script import LETTER
from gdc_core.sampling.quotes import QuoteStyle
from gdc_models.errors import GdcError
from gdc_models.tokens import Tokens, Vocabulary, well_formed

if TYPE_CHECKING:
    from gdc_models.language_model import LanguageModel

# The window's start moves in big steps, so that the cache stays valid while the writer types.
WINDOW_CHARACTERS = 2800
WINDOW_STEP = 1024
MAX_CONTEXT_TOKENS = 1024
MAX_NOTES_CHARACTERS = 2000
_WRAPPED_LINE = regex.compile(r"(?m)^.{50,100}\n\p{Ll}")
_INNER_BREAK = regex.compile(r"(?<=\S) *\n *(?=[^\s#])")
_BLANK_LINES = regex.compile(r"\n{3,}")
_LEADING_SPACES = regex.compile(r"\A[ \xa0]+")
_UNPUNCTUATED_LINE = regex.compile(r"[\p{L}\p{N},]$")


@dataclass(frozen=True)
class Prompt:
    tokens: Tokens
    # The draft on either side of the cursor, as far as it matters.
    before: str = ""
    after: str = ""
    # The end of the draft that `tokens` leave out, and the pattern for a first token that writes it again.
    retyped: str = ""
    first_token: str | None = None
    # Verse and lists: a line is a unit even without a full stop.
    by_lines: bool = False
    # A batch: any line break ends the continuation.
    is_one_line: bool = False
    quotes: QuoteStyle = field(default_factory=QuoteStyle)
    # The passage that stands at the cursor now, where alternatives to it are wanted.
    instead_of: str = ""

    @property
    def word_follows(self) -> bool:
        return regex.match(rf"{LETTER}|[“‘(]", self.after) is not None

    def joined(self, text: str) -> str:
        """Decoded text as it would be inserted."""
        text = text.removeprefix(self.retyped)
        text = text.lstrip(" ") if not self.before or self.before[-1].isspace() else _LEADING_SPACES.sub(" ", text)
        # One blank line parts two paragraphs.
        text = _BLANK_LINES.sub("\n\n", text.lstrip() if self.before.endswith("\n\n") else text)
        return self.quotes.applied(text, self.before[-1:])

    def closed(self, text: str) -> str:
        """A finished continuation, kept apart from a word that follows the cursor, and closing no speech twice."""
        if self.instead_of.endswith(",") and text[-1:].isalnum():
            text += ","
        if self.after.startswith(("”", "」")):
            return text.removesuffix(self.after[0])
        return text + " " if text.strip() and self.word_follows else text

    def passage(self, text: str) -> Passage:
        return Passage(text, self.before, self.after)


def build_prompt(model: "LanguageModel", text: str, room: int, after: str = "", notes: str = "") -> Prompt:
    """`room` is the number of tokens that the continuation may take."""
    if len(notes) > MAX_NOTES_CHARACTERS:
        raise GdcError(f"The notes have {len(notes):,} characters; the limit is {MAX_NOTES_CHARACTERS:,}.")
    vocabulary = model.vocabulary
    before = window(text)
    prose = well_formed(before).replace("\r\n", "\n").removeprefix("\ufeff")
    if is_hard_wrapped(prose):
        prose = _INNER_BREAK.sub(" ", prose)
    # Tokens begin with their space, so a context that ends in one is almost never seen in training.
    stripped = prose.rstrip(" \t\u00a0")
    head = _encode(vocabulary, well_formed(notes).strip() + "\n\n") if notes.strip() else ()
    body = _encode(vocabulary, stripped)
    if vocabulary.expects_start_token or not head + body:
        if vocabulary.start_token is None:
            raise GdcError(f"{model.name} cannot begin a document; write a few words first.")
        head = (vocabulary.start_token, *head)
    limit = min(MAX_CONTEXT_TOKENS, model.max_positions - room) - len(head)
    if limit < min(len(body), 1):
        raise GdcError(f"{model.name} reads {model.max_positions} tokens at most: too few for this length and notes.")
    if len(body) > limit:
        step = max(1, limit // 4)
        body = body[-(-(len(body) - limit) // step) * step :]
    lines = [line for line in map(str.strip, prose.split("\n")[:-1]) if line and not line.startswith("#")][-8:]
    space_typed = stripped != prose and bool(stripped) and not stripped.endswith("\n")
    return Prompt(
        head + body,
        before,
        well_formed(after[:WINDOW_STEP]),
        retyped=" " if space_typed else "",
        first_token=r"^\s|^$" if space_typed else None,
        by_lines=len(lines) > 1 and 2 * sum(bool(_UNPUNCTUATED_LINE.search(line)) for line in lines) > len(lines),
        quotes=QuoteStyle.of(before + after[:WINDOW_STEP]),
    )


def is_hard_wrapped(text: str) -> bool:
    return len(list(islice(_WRAPPED_LINE.finditer(text), 2))) == 2


def window(text: str) -> str:
    """The end of `text`, from a paragraph's or a word's start."""
    start = max(0, len(text) - WINDOW_CHARACTERS) // WINDOW_STEP * WINDOW_STEP
    if start == 0:
        return text
    opening = text[start : start + WINDOW_STEP // 4]
    gap = regex.search(r"\n\s*", opening) or regex.search(r"\s+", opening)
    return text[start + (gap.end() if gap else 0) :]


def _encode(vocabulary: Vocabulary, text: str) -> Tokens:
    if not text.endswith("\n"):
        return vocabulary.encode(text)
    # Line breaks are split differently when a word follows them, and a word is about to.
    tokens = vocabulary.encode(text + "I")
    return tokens[:-1] if vocabulary.decode(tokens[-1:]) == "I" else vocabulary.encode(text)
