"""The `pronouns` rule."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from gdc_core.rules.rule import EnglishOnly, Feature, Nudge, Passage, Reading
from gdc_core.rules.script import fold
from gdc_core.rules.words import Words

PRONOUNS = {
    "she": ("she", "her", "hers", "herself"),
    "he": ("he", "him", "his", "himself"),
    "they": ("they", "them", "their", "theirs", "themselves", "themself"),
}
_GROUP_OF = {word: group for group, words in PRONOUNS.items() for word in words}
_ANY_PRONOUN = Words(tuple(_GROUP_OF), forms=False)
DISCOURAGED = -2.5


@dataclass(frozen=True)
class Pronouns(EnglishOnly, Feature):
    """Holds when these pronouns outnumber each of the other two sets."""

    pronouns: str

    @property
    def label(self) -> str:
        return self.pronouns

    def read(self, passage: Passage) -> Reading:
        # A pronoun that straddles the join belongs to no group.
        groups = {span: _GROUP_OF.get(fold(passage.text[slice(*span)])) for span in _ANY_PRONOUN.read(passage).spans}
        spans = tuple(span for span, group in groups.items() if group == self.pronouns)
        rivals = Counter(group for group in groups.values() if group and group != self.pronouns)
        return Reading(True, spans) if len(spans) > max(rivals.values(), default=0) else Reading(False)

    def cues(self, pieces: Sequence[str]) -> list[str]:
        # Without a space or a capital, "her" and "he" are the ends of other words.
        return [piece for piece in pieces if _group(piece) == self.pronouns and not piece[0].islower()]

    def nudge(self, pieces: Sequence[str], holds: bool) -> Nudge:
        unwelcome = set(PRONOUNS) - {self.pronouns} if holds else {self.pronouns}
        return Nudge([DISCOURAGED * (_group(piece) in unwelcome) for piece in pieces])

    def to_dict(self) -> dict[str, Any]:
        return {"kind": "pronouns", "pronouns": self.pronouns}


def _group(piece: str) -> str | None:
    return _GROUP_OF.get(piece.strip().lower())
