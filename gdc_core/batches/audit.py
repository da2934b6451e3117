"""What to look over before a batch is used."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import regex
from scipy.sparse import csr_array

from gdc_core.batches.batch import Batch, Line
from gdc_core.batches.mix import wanted_counts
from gdc_core.rules.inflections import is_in_dictionary
from gdc_core.rules.language import ENGLISH_FUNCTION_WORDS
from gdc_core.rules.script import WORD, fold, folded_words
from gdc_core.rules.words import Words
from gdc_core.sampling.variety import OPENING_WORDS

# Of the words that either line uses. Closer twins are never written.
NEAR_OVERLAP = 0.6
COMPARED_AT_ONCE = 256
_NUMBER = regex.compile(r"\p{Nd}+(?:[.,:]\p{Nd}+)*")
_NUMBER_WORDS = frozenset(
    [
        "two",
        "three",
        "four",
        "five",
        "six",
        "seven",
        "eight",
        "nine",
        "ten",
        "eleven",
        "twelve",
        "thirteen",
        "fourteen",
        "fifteen",
        "sixteen",
        "seventeen",
        "eighteen",
        "nineteen",
        "twenty",
        "thirty",
        "forty",
        "fifty",
        "sixty",
        "seventy",
        "eighty",
        "ninety",
        "hundred",
        "thousand",
        "million",
        "billion",
        "dozen",
    ]
)
_SENTENCE_START = regex.compile(r"(?r)(?:^|[.!?…:\"“‘(])\W*$")


@dataclass(frozen=True)
class Audit:
    """Lines are named by their index in `batch.lines`."""

    # By rule name.
    wanted: dict[str, int]
    delivered: dict[str, int]
    # The lines that begin with each repeated three words, commonest first.
    openings: dict[str, list[int]]
    # Each line that is nearly an earlier one, after the closest such.
    near_duplicates: list[tuple[int, int]]
    # The lines with each number or name that is not in the brief, samples, rules or that line's row.
    inventions: dict[str, list[int]]


def audit_batch(batch: Batch) -> Audit:
    lines, rules = batch.lines, batch.parsed_rules
    words = [folded_words(line.text) for line in lines]
    openings = _gathered([[" ".join(each[:OPENING_WORDS])] for each in words])
    wanted_words = [rule.feature.words for rule in rules if rule.share and isinstance(rule.feature, Words)]
    given = _terms(" ".join([batch.brief, batch.template, *batch.samples, *map(" ".join, wanted_words)]))
    lower_case = {word for line in lines for word in WORD.findall(line.text) if word.islower()}
    return Audit(
        dict(zip((rule.name for rule in rules), wanted_counts(batch).tolist(), strict=True)),
        {rule.name: sum(line.met[rule.name] for line in lines) for rule in rules},
        {opening: found for opening, found in openings.items() if len(found) > 1},
        list(_near_duplicates(words)),
        _gathered([_inventions(batch, line, given, lower_case) for line in lines]),
    )


def _gathered(by_line: Sequence[Sequence[str]]) -> dict[str, list[int]]:
    found: dict[str, list[int]] = {}
    for index, keys in enumerate(by_line):
        for key in dict.fromkeys(keys):
            found.setdefault(key, []).append(index)
    return dict(sorted(found.items(), key=lambda pair: -len(pair[1])))


def _terms(text: str) -> set[str]:
    return {*folded_words(text), *map(fold, _NUMBER.findall(text))}


def _inventions(batch: Batch, line: Line, given: set[str], lower_case: set[str]) -> list[str]:
    in_row = set() if line.row is None else _terms(" ".join(map(str, batch.table[line.row].values())))
    words = list(WORD.finditer(line.text))
    is_title = Counter(word[0][0].isupper() for word in words).most_common(1) == [(True, len(words))]
    found = _NUMBER.findall(line.text)
    for word in words:
        folded = fold(word[0])
        is_common = folded in ENGLISH_FUNCTION_WORDS or folded in lower_case or is_in_dictionary(folded)
        # A capital means less at a sentence's start, where only an uncommon word counts as a name.
        must_be_capital = is_title or _SENTENCE_START.search(line.text, 0, word.start())
        is_name = word[0][0].isupper() and len(folded) > 1 and not (must_be_capital and is_common)
        if is_name or folded in _NUMBER_WORDS:
            found.append(folded if folded in _NUMBER_WORDS else word[0])
    return [term for term in found if fold(term) not in given and fold(term) not in in_row]


def _near_duplicates(words: Sequence[Sequence[str]]) -> Iterator[tuple[int, int]]:
    ids: dict[str, int] = {}
    used = [(line, ids.setdefault(word, len(ids))) for line, each in enumerate(words) for word in set(each)]
    if not used:
        return
    table = csr_array((np.ones(len(used), np.float32), np.transpose(used)), shape=(len(words), len(ids)))
    sizes = table.sum(axis=1)
    for start in range(0, len(words), COMPARED_AT_ONCE):
        end = start + COMPARED_AT_ONCE
        shared = np.tril((table[start:end] @ table[:end].T).toarray(), start - 1)
        overlaps = shared / np.maximum(sizes[start:end, None] + sizes[:end] - shared, 1)
        for line in np.flatnonzero(overlaps.max(axis=1) >= NEAR_OVERLAP):
            yield int(overlaps[line].argmax()), start + int(line)
