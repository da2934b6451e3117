"""Keeps a continuation's quotation marks and apostrophes in the draft's style."""

from dataclasses import dataclass
from typing import Self

import regex

from gdc_core.rules.speech import NO_ELISION

# What follows matters too: a speech may break off at a dash, or begin after one.
_OPENING = r"(?<![^\s(\[“‘_*]){0}|(?<=[—–]){0}(?=\w)"
_OPENING_DOUBLE = regex.compile(_OPENING.format('"'))
_OPENING_SINGLE = regex.compile(_OPENING.format("'" + NO_ELISION))


@dataclass(frozen=True)
class QuoteStyle:
    # None where the draft shows no preference.
    curly_doubles: bool | None = None
    curly_singles: bool | None = None

    @classmethod
    def of(cls, draft: str) -> Self:
        doubles, singles = _is_curly(draft, "“”", '"'), _is_curly(draft, "‘’", "'")
        return cls(singles if doubles is None else doubles, doubles if singles is None else singles)

    def applied(self, text: str, previous: str) -> str:
        """`previous` is the character before `text`, if any."""
        styled = previous + text
        if self.curly_doubles is False:
            styled = styled.replace("“", '"').replace("”", '"')
        elif self.curly_doubles and '"' in text:
            styled = _OPENING_DOUBLE.sub("“", styled).replace('"', "”")
        if self.curly_singles is False:
            styled = styled.replace("‘", "'").replace("’", "'")
        elif self.curly_singles and "'" in text:
            styled = _OPENING_SINGLE.sub("‘", styled).replace("'", "’")
        return styled[len(previous) :]


def _is_curly(draft: str, curly: str, straight: str) -> bool | None:
    curly_count, straight_count = sum(map(draft.count, curly)), draft.count(straight)
    return curly_count >= straight_count if curly_count or straight_count else None
