"""A draft is plain text in which Markdown marks headings, italics and bold. This goes to and from styled runs."""

from itertools import groupby
from typing import NamedTuple

import regex
from markdown_it import MarkdownIt

HEADING = regex.compile(r"(#{1,6}) (?=[^\n]*\S)")
_PARSER = MarkdownIt("zero").enable(["emphasis", "escape"]).disable("normalize")
# Markdown sees no emphasis whose marks stand between a letter and a space or punctuation.
_EDGES = [regex.compile(rf"(?s)([{edge}]*+)((?:.*[^{edge}])?)(.*)") for edge in (r"\s", r"\s\p{P}\p{S}")]


class Styled(NamedTuple):
    text: str
    italic: bool = False
    bold: bool = False


def read_runs(marked: str) -> list[Styled]:
    """Only emphasis and escapes count: a dash, an indent or a number in prose is not Markdown's."""
    runs, depths = [], {"em": 0, "strong": 0}
    # To Markdown a backslash before a line break is an escape, and it would take the next line's indent with it.
    for token in _PARSER.parseInline(regex.sub(r"(?<!\\)((?:\\\\)*\\)\n", r"\1\\\n", marked))[0].children or ():
        if token.nesting:
            depths[token.tag] += token.nesting
        else:
            runs.append(Styled(token.content, depths["em"] > 0, depths["strong"] > 0))
    return _merged(runs)


def write_runs(runs: list[Styled]) -> str:
    """The least cluttered marking that reads back as the same text: `* * *` and `f***` need no backslashes."""
    runs = _merged(runs)
    attempts = (
        (trimmed, escapes)
        for trimmed in (*(_trimmed(runs, edges) for edges in _EDGES), _without_bold(runs))
        for escapes in (False, True)
    )
    for trimmed, escapes in attempts:
        if read_runs(marked := _marked(trimmed, escapes)) == trimmed:
            return marked
    return _marked([Styled(run.text) for run in runs], True)


def _marked(runs: list[Styled], escapes: bool) -> str:
    pieces = (
        (regex.sub(r"[\\*_]", r"\\\g<0>", text) if escapes else text, italic + 2 * bold) for text, italic, bold in runs
    )
    return "".join(f"{'*' * marks}{text}{'*' * marks}" for text, marks in pieces)


def _trimmed(runs: list[Styled], edges: regex.Pattern[str]) -> list[Styled]:
    parts = []
    for run in runs:
        before, inner, after = edges.fullmatch(run.text).groups() if run.italic or run.bold else ("", run.text, "")
        parts += [Styled(before), run._replace(text=inner), Styled(after)]
    return _merged(parts)


def _without_bold(runs: list[Styled]) -> list[Styled]:
    return _trimmed(_merged([run._replace(bold=False) for run in runs]), _EDGES[-1])


def _merged(runs: list[Styled]) -> list[Styled]:
    groups = groupby((run for run in runs if run.text), key=lambda run: (run.italic, run.bold))
    return [Styled("".join(run.text for run in group), *style) for style, group in groups]
