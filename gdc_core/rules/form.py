"""The `form` rule: dialogue, a question, or narration in the first person."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

import regex

from gdc_core.rules.language import main_script
from gdc_core.rules.rule import EnglishOnly, Feature, Nudge, Passage, Reading
from gdc_core.rules.speech import ends_inside_speech, speech_spans

DISCOURAGED = -3.0
ENCOURAGED = 3.0
INSIDE_SPEECH = "The cursor is inside a speech, so what follows is dialogue and not narration."
_SENTENCE = regex.compile(r"(?=\S)(?:[^.!?؟。！？“”\"「」]|(?<=\b(?:Mrs?|Ms|Dr|St))\.)*+[.!?؟。！？]*")
_ASKS = regex.compile(r"[?？؟]|[すんたるいのう]か。?$")
_QUESTION_OPENER = regex.compile(r" ?(?:Wh(?:at|y|o|ere)|How|Did|Do|Does|Was|Were|Is|Are|Had|Could|Would|Should|Can)")
# "US" is a country and "the mine" a pit; "I" after these words is a numeral.
_FIRST_PERSON = regex.compile(
    r"(?<![\p{L}\p{N}-])(?:(?<!\b(?:War|Part|Book|Chapter|Act|Volume) )I(?!\.\p{L})|[Mm](?:e|y|yself)|[Ww]e|us"
    r"|[Oo]ur(?:s|selves)?|(?<=\b(?:is|was|are|were|be|of|not|than) )mine)(?![\p{L}\p{N}])"
)


@dataclass(frozen=True)
class Form(Feature):
    name: ClassVar[str]
    # Tokens that show the form.
    sign: ClassVar[regex.Pattern[str]]

    @property
    def label(self) -> str:
        return self.name.replace("_", " ")

    def cues(self, pieces: Sequence[str]) -> list[str]:
        return list(filter(self.sign.fullmatch, pieces))

    def nudge(self, pieces: Sequence[str], holds: bool) -> Nudge | None:
        return None if holds else Nudge([DISCOURAGED * bool(self.sign.fullmatch(piece)) for piece in pieces])

    def to_dict(self) -> dict[str, Any]:
        return {"kind": "form", "form": self.name}


@dataclass(frozen=True)
class Dialogue(Form):
    name = "dialogue"
    sign = regex.compile(r"\s*[“\"「]")

    def read(self, passage: Passage) -> Reading:
        return Reading.of(speech_spans(passage))

    def obstacle(self, before: str, holds: bool) -> str | None:
        return INSIDE_SPEECH if not holds and ends_inside_speech(before) else None


@dataclass(frozen=True)
class Question(Form):
    name = "question"
    sign = regex.compile(r"[?？][”\"’'」]*")
    languages = "languages that mark questions"

    def can_judge(self, text: str) -> bool:
        return main_script(text) not in ("Greek", "Thai")

    def read(self, passage: Passage) -> Reading:
        return Reading.of(each.span() for each in _SENTENCE.finditer(passage.text) if _ASKS.search(each[0]))

    def nudge(self, pieces: Sequence[str], holds: bool) -> Nudge | None:
        """A question mark only reads well at the end of a sentence that began as a question."""
        push = ENCOURAGED if holds else DISCOURAGED / 2
        logits = [push * bool(_QUESTION_OPENER.fullmatch(piece)) for piece in pieces]
        return Nudge(logits, enough=ENCOURAGED)


@dataclass(frozen=True)
class FirstPerson(EnglishOnly, Form):
    """A character who says "I" does not make the narration first-person."""

    name = "first_person"
    sign = regex.compile(r" ?(?:I|My|We|Our)| (?:me|my|we|us|our)")

    def read(self, passage: Passage) -> Reading:
        spoken = speech_spans(passage)
        # The draft's last character tells whether the text begins in the middle of a word.
        lead = passage.before[-1:]
        found = _FIRST_PERSON.finditer(lead + passage.text, len(lead))
        spans = ((word.start() - len(lead), word.end() - len(lead)) for word in found)
        return Reading.of(span for span in spans if not any(start <= span[0] < end for start, end in spoken))

    def obstacle(self, before: str, holds: bool) -> str | None:
        return INSIDE_SPEECH if holds and ends_inside_speech(before) else None


FORMS: dict[str, Form] = {form.name: form for form in (Dialogue(), Question(), FirstPerson())}
