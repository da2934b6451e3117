"""Which sentences of a text meet which rules."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import regex

from gdc_core.rules.parsing import RuleSource, parse_rules
from gdc_core.rules.rule import Passage, prepare_rules
from gdc_core.rules.script import WORD
from gdc_core.rules.speech import REACH
from gdc_core.sampling.endings import sentence_ends
from gdc_core.sampling.prompt import is_hard_wrapped
from gdc_core.sampling.slate import Span
from gdc_models.download_progress import OnDownload
from gdc_models.errors import GdcError

SENTENCES_AT_ONCE = 2048
# Enough to tell a text's language.
SAMPLE_CHARACTERS = 20_000


@dataclass(frozen=True)
class Sentence:
    """`start` is its offset in the whole text; spans are offsets into its own."""

    text: str
    start: int
    # None where the rule cannot judge the sentence's language.
    met: dict[str, bool | None]
    spans: list[Span]


def check_text(text: str, rules: RuleSource, *, on_download: OnDownload | None = None) -> list[Sentence]:
    """Reads each sentence as if it were a suggestion. It needs no language model."""
    if not isinstance(text, str):
        raise GdcError(f"`text` must be the text itself, a string, not {type(text).__name__}.")
    parsed = parse_rules(rules)
    prepare_rules(parsed, text[:SAMPLE_CHARACTERS], on_download)
    sentences = [Sentence(text[start:end], start, {}, []) for start, end in _sentence_bounds(text)]
    for first in range(0, len(sentences), SENTENCES_AT_ONCE):
        batch = sentences[first : first + SENTENCES_AT_ONCE]
        passages = [Passage(each.text, text[max(0, each.start - REACH) : each.start]) for each in batch]
        for rule in parsed:
            for sentence, reading in zip(batch, rule.feature.read_all(passages), strict=True):
                sentence.met[rule.name] = reading.holds if rule.feature.can_judge(sentence.text) else None
                if sentence.met[rule.name] is not None:
                    sentence.spans.extend(Span(rule.name, *span) for span in reading.spans)
    for sentence in sentences:
        sentence.spans.sort(key=lambda span: span.start)
    return sentences


def _sentence_bounds(text: str) -> Iterator[tuple[int, int]]:
    breaks = regex.finditer(r"\n[^\S\n]*\n" if is_hard_wrapped(text) else r"\n", text)
    for start, end in pairwise(sorted({0, len(text), *sentence_ends(text), *(each.start() for each in breaks)})):
        piece = text[start:end]
        if WORD.search(piece):
            yield end - len(piece.lstrip()), start + len(piece.rstrip())
