"""Which of a batch's lines have a place in its mix, and what is then missing."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from gdc_core.batches.batch import Batch, Line
from gdc_core.rules.logic import possible_cells
from gdc_core.rules.rule import Cell
from gdc_core.sampling.quotas import Counts, draw_quotas, plan_cells
from gdc_core.sampling.variety import Variety
from gdc_core.target.moments import cell_shares
from gdc_models.errors import GdcError

# No three-word opening begins more than one line in this many.
LINES_AN_OPENING = 20


def same_opening(batch: Batch) -> int:
    return max(1, batch.total // LINES_AN_OPENING)


def cell_of(batch: Batch, line: Line) -> Cell:
    return tuple(line.met[rule.name] for rule in batch.parsed_rules)


def wanted_counts(batch: Batch) -> Counts:
    """By rule. A share that gives no whole number is rounded the same way at every refill."""
    rules = batch.parsed_rules
    return draw_quotas(rules, possible_cells(rules), batch.total, np.random.default_rng(0))


def balance(batch: Batch) -> Counter[Cell]:
    """Keeps as many checked lines as the mix allows, sets the rest aside, and returns how many each cell lacks."""
    rules, usable = batch.parsed_rules, _usable(batch)
    cells = possible_cells(rules)
    in_hand = Counter(cell_of(batch, line) for line in usable)
    locked = Counter(cell_of(batch, line) for line in usable if line.locked)
    # A writer's edit can reach a cell that no rule's definition foresaw.
    cells += [cell for cell in in_hand if cell not in cells]
    shares, costs = cell_shares(rules, cells), np.ones(len(cells))
    have, least = ([counts[cell] for cell in cells] for counts in (in_hand, locked))
    counts = plan_cells(cells, wanted_counts(batch), batch.total, shares, have, costs, least)
    locked_in_row = Counter(line.row for line in usable if line.locked)
    if counts is None or max(locked_in_row.values(), default=0) > batch.count:
        raise GdcError("The locked lines alone are more than the shares and count allow; unlock some, or ask for more.")
    places = Counter(dict(zip(cells, counts.tolist(), strict=True)))
    for line in batch.all_lines:
        # A locked line stays in view even if it is faulty, for the writer to mend.
        line.spare = not (line.locked or line.rejected)
    for line in usable:
        line.spare = not places[cell_of(batch, line)]
        places[cell_of(batch, line)] -= not line.spare
    return +places


def variety_of(batch: Batch, lines: Sequence[Line]) -> Variety:
    """One that refuses copies of the brief, the samples and every rejected line, and twins of `lines`."""
    rejected = [line.text for line in batch.all_lines if line.rejected]
    variety = Variety("\n".join([batch.brief, *batch.samples]), [batch.brief, *batch.samples, *rejected])
    for line in lines:
        variety.remember(line.text)
    return variety


def _usable(batch: Batch) -> list[Line]:
    """In order of their claim to a place."""
    sound = [line for line in batch.all_lines if not (line.rejected or batch.fault(line))]
    usable = [line for line in sound if line.locked]
    variety, in_row = Variety("", batch.samples), Counter(line.row for line in usable)
    for line in usable:
        variety.remember(line.text)
    for line in sorted((line for line in sound if not line.locked), key=lambda line: line.spare):
        if (line.row is None or in_row[line.row] < batch.count) and variety.admit(line.text, same_opening(batch)):
            usable.append(line)
            in_row[line.row] += 1
    return usable
