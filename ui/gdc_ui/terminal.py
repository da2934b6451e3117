"""Prints sentences with their highlights and marks."""

import sys
from collections.abc import Sequence

import regex

from gdc_core.sampling.slate import Candidate, marked_pieces
from gdc_core.studio.checking import Sentence
from gdc_core.studio.export import caption


def print_marked(texts: Sequence[Candidate | Sentence]) -> None:
    for number, each in enumerate(texts, 1):
        marks = caption(each.met)
        print(f"{number}. {_highlighted(each)}" + (f"\n   {marks}" if marks else ""))


def harmless(text: str) -> str:
    """Control characters, from a model or a file, must not reach the terminal."""
    return str(regex.sub(r"\p{Cc}", " ", text))


def _highlighted(marked: Candidate | Sentence) -> str:
    style = "\x1b[1;4m{}\x1b[0m" if sys.stdout.isatty() else "{}"
    pieces = marked_pieces(harmless(marked.text), marked.spans, stripped=True)
    return "".join(style.format(piece) if is_marked else piece for piece, is_marked in pieces)
