"""Prints sentences with their highlights and marks."""

import sys
from collections.abc import Sequence
from itertools import groupby

import regex

from gdc_core.sampling.slate import Candidate
from gdc_core.studio.checking import Sentence

MARKS = {True: "✓", False: "✗", None: "?"}


def print_marked(texts: Sequence[Candidate | Sentence]) -> None:
    for number, each in enumerate(texts, 1):
        marks = "  ".join(f"{MARKS[met]} {name}" for name, met in each.met.items())
        print(f"{number}. {_highlighted(each)}" + (f"\n   {marks}" if marks else ""))


def _highlighted(marked: Candidate | Sentence) -> str:
    # Control characters, from a model or a file, must not reach the terminal.
    text: str = regex.sub(r"\p{Cc}", " ", marked.text)
    if sys.stdout.isatty():
        inside = {at for span in marked.spans for at in range(span.start, span.end)}
        runs = groupby(enumerate(text), lambda pair: pair[0] in inside)
        pieces = ((is_marked, "".join(character for _, character in run)) for is_marked, run in runs)
        text = "".join(f"\x1b[1;4m{piece}\x1b[0m" if is_marked else piece for is_marked, piece in pieces)
    return text.strip()
