"""Finds direct speech, and tells it from titles and scare quotes."""

import regex

from gdc_core.rules.rule import Passage

# Enough of the draft to see where a speech that is still open began.
REACH = 1500
_INSIDE = r"(?:(?!\n\s*\n)[\s\S])*?"
_LEFT_OPEN = r"(?=\n\s*\n|\n\s*[“\"‘'「]|\Z)"
# After a single quotation mark: it opens a speech, and is no apostrophe as in ’tis or ’90s.
NO_ELISION = r"(?!(?i:tis|twas|em|til|cause|n)\b|\d)"
_QUOTATION = regex.compile(
    "|".join(
        rf"{opening}{_INSIDE}(?:(?P<close>{closing})|{_LEFT_OPEN})"
        for opening, closing in (
            (r"(?:“|(?<![\w.,!?…])\"(?=\S))", r"[”\"]"),
            (rf"(?<![\w.,!?…])[‘']{NO_ELISION}(?=\w)", r"(?<=\p{P})[’'](?!\w)|[’'](?=[,.;]|\s+\p{Ll}*(?:ed|id)\b)"),
            ("「", "」"),
            ("«", "»"),
            ("„", "[“”]"),
        )
    )
    # Some writers open a speech with a dash, and close it with the line.
    + r"|(?m:^)[—―].+"
)
_SPEECH_VERB = r"said|says?|saying|asked|asks|cried|called|shouted|whispered|muttered|replied|answered|added"
# These two match backwards from the end.
_INTRODUCED = regex.compile(rf"(?r)(?:\A|[\n\p{{P}}]|\b(?:{_SPEECH_VERB}))\s*\Z")
_PUNCTUATED = regex.compile(r"(?r)[,.!?…—–-][\s_*’']*\Z")


def speech_spans(passage: Passage) -> tuple[tuple[int, int], ...]:
    before = passage.before[-REACH:].rpartition("\n\n")[2]
    text, spans = before + passage.text, []
    for quotation in _QUOTATION.finditer(text):
        start, end = max(quotation.start(), len(before)), quotation.end()
        if regex.search(r"\w", text[start:end]) and _is_speech(quotation, text):
            spans.append((end - len(text[start:end].lstrip()) - len(before), end - len(before)))
    return tuple(spans)


def ends_inside_speech(text: str) -> bool:
    return bool(speech_spans(Passage(" word", text)))


def _is_speech(quotation: regex.Match[str], text: str) -> bool:
    if quotation[0].startswith("「"):
        return True
    is_closed_as_speech = (
        quotation["close"] is None
        or _PUNCTUATED.match(quotation[0][:-1])
        or regex.match(rf"[,.]|\s+(?:\w+\s+)?(?:{_SPEECH_VERB})\b|\s*$", text, pos=quotation.end())
    )
    return bool(is_closed_as_speech and _INTRODUCED.match(text, endpos=quotation.start()))
