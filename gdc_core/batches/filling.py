"""Writes the lines that a batch lacks."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from gdc_core.batches.batch import Batch, Line, line_digest
from gdc_core.batches.mix import balance, same_opening, variety_of
from gdc_core.rules.logic import possible_cells
from gdc_core.rules.rule import Cell
from gdc_core.sampling.dealer import Dealer, Demand
from gdc_core.sampling.pool import Pool
from gdc_core.sampling.prompt import Prompt
from gdc_core.sampling.quotes import QuoteStyle
from gdc_core.sampling.reference import Reference
from gdc_core.sampling.slate import Candidate
from gdc_models.decoder import Checkpoint

ROUND_ROWS = 64
# Samples in the right voice do most of what a nudge does, and a full one as well makes the lines gush.
FIRST_PUSH = 0.4
# Rows of a table in a row that may get no line before the rest are given up too.
HOPELESS_ROWS = 3


def list_text(batch: Batch, row: int | None) -> str:
    """A base model follows no orders, but it does go on with a list. It keeps to a heading that stands just above."""
    brief = " ".join(batch.brief.split())
    heading = brief if row is None else batch.filled_template(row)
    earlier = "\n".join([brief, *(f"- {sample}" for sample in batch.samples)])
    if not heading:
        return f"{earlier}\n-".lstrip()
    return f"{heading}\n-" if earlier == heading else f"{earlier}\n\n{heading}\n-".lstrip()


def fill_gaps(
    batch: Batch, reference_for: Callable[[str], Reference], source: dict[str, Any], checkpoint: Checkpoint
) -> Iterator[list[Line]]:
    """Yields after each model step, with the lines that it added to the batch."""
    for _ in batch.recheck():
        checkpoint()
        yield []
    lacking, rules, key = balance(batch), batch.parsed_rules, batch.rules_digest()
    kept = batch.lines
    variety, cells = variety_of(batch, kept), possible_cells(rules)
    # A refill must not try the same texts again.
    rng = np.random.default_rng([source["seed"], len(batch.all_lines)])
    quotes = QuoteStyle.of(" ".join([batch.brief, *batch.samples]))
    causes: list[str] = []
    hopeless = 0
    yield []
    for row, wanted in _gaps(batch, kept, lacking, rng):
        reference = reference_for(list_text(batch, row))
        prompt = Prompt(reference.prompt.tokens, first_token="^ ", by_lines=True, is_one_line=True, quotes=quotes)
        reference = replace(reference, prompt=prompt)
        pool = Pool(reference, [rule.feature for rule in rules], variety)
        demand = Demand(np.array(wanted, dtype=np.int64).sum(axis=0), same_opening(batch), ROUND_ROWS, FIRST_PUSH)
        dealer = Dealer(reference, rules, cells, pool, len(wanted), rng, demand)
        before = len(batch.all_lines)
        for _ in dealer.fill(checkpoint):
            marked = [Candidate.from_readings(each.text, rules, each.readings, 0) for each in dealer.take()]
            lines = [
                Line(each.text, each.met, each.spans, row, source=source, checked=line_digest(each.text, key))
                for each in marked
            ]
            batch.all_lines += lines
            yield lines
        pool.retire()
        causes += filter(None, [dealer.cause()])
        hopeless = 0 if len(batch.all_lines) > before else hopeless + 1
        if hopeless == HOPELESS_ROWS:
            break
    batch.shortfall = shortfall(batch, *causes[:1])


def shortfall(batch: Batch, cause: str = "") -> str | None:
    made = len(batch.lines)
    return f"Only {made:,} of {batch.total:,} lines were made. {cause}".strip() if made < batch.total else None


def _gaps(
    batch: Batch, kept: Sequence[Line], lacking: Counter[Cell], rng: np.random.Generator
) -> Iterator[tuple[int | None, list[Cell]]]:
    """Each row that lacks lines, with its part of the cells that the whole batch lacks."""
    cells, in_row = list(lacking.elements()), Counter(line.row for line in kept)
    rng.shuffle(cells)
    rows: Sequence[int | None] = range(len(batch.table)) or [None]
    for row in rows:
        if lack := batch.count - in_row[row]:
            yield row, [cells.pop() for _ in range(lack)]
