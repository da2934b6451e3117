"""Fills a slate: plans whole counts for the cells, writes what the pool lacks, and deals."""

import math
from collections.abc import Callable, Generator, Iterator, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from gdc_core.rules.rule import Cell, Rule, quote_names
from gdc_core.sampling.aims import Aim
from gdc_core.sampling.endings import finished_words
from gdc_core.sampling.pool import Entry, Pool
from gdc_core.sampling.quotas import Counts, draw_quotas, plan_cells
from gdc_core.sampling.reference import Reference
from gdc_core.sampling.rounds import Order, write_round
from gdc_core.sampling.row import Row
from gdc_core.sampling.slate import Candidate, Slate
from gdc_core.target.moments import cell_shares
from gdc_models.decoder import Checkpoint

# Attention over a packed row grows with rows × tokens, so large requests go in rounds of about this many.
ROUND_ROWS = 32
# Scouts for each finisher, and the fewest in all. A paragraph has several sentences' places for a word, and their cost.
SCOUTS, PARAGRAPH_SCOUTS = (3, 12), (2, 4)
# Rows in a row that may bring the slate no nearer before it is given up, or openings may repeat.
PATIENCE = 320
OPENING_PATIENCE = 24
POOR_YIELD = 0.25
PUSH_STEP = 0.3


@dataclass(frozen=True)
class Demand:
    """For a part of a batch, whose counts and limit on openings are set by the whole."""

    quotas: Counts
    same_opening: int
    round_rows: int
    # The part of their strength at which nudges begin. It rises while few rows succeed.
    push: float


class Dealer:
    def __init__(
        self,
        reference: Reference,
        rules: Sequence[Rule],
        cells: Sequence[Cell],
        pool: Pool,
        n: int,
        rng: np.random.Generator,
        demand: Demand | None = None,
    ) -> None:
        self._reference, self._rules, self._cells = reference, rules, cells
        self._pool, self._n, self._rng = pool, n, rng
        self._push = demand.push if demand else 1.0
        self._aim: Callable[[Cell], Aim] = cache(
            lambda cell: Aim(reference.model.vocabulary, rules, cell, reference.learned)
        )
        self._demand = demand
        self._quotas = demand.quotas if demand else draw_quotas(rules, cells, n, rng)
        self._writing: dict[Row, int] = {}
        self._fruitless_rows = 0
        self._replan()

    def fill(self, checkpoint: Checkpoint) -> Generator[None, None, None]:
        """Yields after each model step, when `slate` has something new to show."""
        while (missing := self._missing()) and self._fruitless_rows < PATIENCE:
            orders = self._orders({cell: lack for cell, lack in missing.items() if not self._obstacle(cell)})
            if not orders:
                return
            try:
                yield from self._write(orders, checkpoint)
            finally:
                self._writing = {}
                self._replan()
            self._fruitless_rows += sum(order.starters for order in orders.values())
            gained = sum(missing.values()) - sum(self._missing().values())
            if gained > 0:
                self._fruitless_rows = 0
            if gained < POOR_YIELD * sum(order.finishers for order in orders.values()):
                self._push = min(1.0, self._push + PUSH_STEP)
            yield  # The new plan may have places for candidates that were already written.

    def slate(self) -> Slate:
        """What can be shown now, with rows that are still being written where finished ones are lacking."""
        pool, candidates = self._pool, []
        for cell, count in self._plan.items():
            shown = [
                Candidate.from_readings(entry.text, self._rules, entry.readings, entry.id)
                for entry in pool.entries[cell][:count]
            ]
            for row, id in self._writing.items():
                if not row.done and row.aim is self._aim(cell):
                    text = finished_words(row.text)
                    readings = pool.read_so_far(text)
                    if not any(reading.holds and not wanted for reading, wanted in zip(readings, cell, strict=True)):
                        shown.append(Candidate.from_readings(text, self._rules, readings, id, False))
            candidates += sorted(shown, key=lambda candidate: candidate.id)[:count]
        wanted = {rule.name: int(quota) for rule, quota in zip(self._rules, self._quotas, strict=True)}
        return Slate(sorted(candidates, key=lambda candidate: candidate.id), wanted=wanted)

    def take(self) -> list[Entry]:
        """Hands over the finished candidates that the plan has a place for. The rest is then a smaller slate."""
        taken = []
        for cell, count in self._plan.items():
            entries = self._pool.entries[cell]
            ready, entries[:] = entries[:count], entries[count:]
            self._plan[cell] -= len(ready)
            self._quotas = self._quotas - len(ready) * np.array(cell, dtype=np.int64)
            taken += ready
        self._n -= len(taken)
        return taken

    def shortfall(self, reason: str | None) -> str | None:
        """Without a reason, the writer stopped it, and no rule is to blame."""
        missing = self._missing()
        if not missing:
            return None
        count = self._n - sum(missing.values())
        if reason is None:
            return f"Only {count} of {self._n} suggestions were finished before you stopped."
        return f"Only {count} of {self._n} suggestions could be made {reason}. {self.cause()}"

    def cause(self) -> str | None:
        """Why candidates are missing, if any are."""
        missing = self._missing()
        if not missing:
            return None
        if not self._rules:
            return "The rest were repeats, unfinished or outside the length limits."
        cell = max(missing, key=lambda cell: missing[cell])
        if obstacle := self._obstacle(cell):
            return obstacle
        record = self._pool.records[cell]
        # Where most rows missed some rules, those are to blame. Otherwise any of the cell's rules may be.
        blamed = [index for index, misses in sorted(record.misses.items()) if 2 * misses > record.finishers]
        suspects = [(self._rules[index], cell[index]) for index in blamed or range(len(cell))]
        meet, avoid = (quote_names([rule for rule, holds in suspects if holds == value]) for value in (True, False))
        demand = f"meet {meet} and avoid {avoid}" if meet and avoid else f"meet {meet}" if meet else f"avoid {avoid}"
        return f"The model wrote too few different ones that {demand}."

    def _obstacle(self, cell: Cell) -> str | None:
        """A reason to give a cell up early. It gets one round, in case the model finds a way."""
        record, before = self._pool.records[cell], self._reference.prompt.before
        if record.admitted or not record.finishers:
            return None
        found = (rule.feature.obstacle(before, holds) for rule, holds in zip(self._rules, cell, strict=True))
        return next(filter(None, found), None)

    def _replan(self) -> None:
        records = [self._pool.records[cell] for cell in self._cells]
        measured = all(record.starters for record in records)
        shares = cell_shares(self._rules, self._cells, [record.log_mass for record in records] if measured else None)
        in_hand = [len(self._pool.entries[cell]) for cell in self._cells]
        costs = [max(1, 0.5 / record.success_rate) for record in records]
        counts = plan_cells(self._cells, self._quotas, self._n, shares, in_hand, costs)
        assert counts is not None, "the quotas came from counts that meet them"
        self._plan = {cell: int(count) for cell, count in zip(self._cells, counts, strict=True) if count}

    def _missing(self) -> dict[Cell, int]:
        lacks = {cell: count - len(self._pool.entries[cell]) for cell, count in self._plan.items()}
        return {cell: lack for cell, lack in lacks.items() if lack > 0}

    def _orders(self, missing: dict[Cell, int]) -> dict[Aim, Order]:
        scouts_each, fewest_scouts = PARAGRAPH_SCOUTS if self._reference.is_long else SCOUTS
        wishes = {}
        for cell, lack in missing.items():
            aim = self._aim(cell) if self._push == 1 else self._aim(cell).pushed(self._push)
            finishers = math.ceil(lack / self._pool.records[cell].success_rate)
            scouts = max(fewest_scouts, scouts_each * finishers)
            # Spare rows cover for those that will miss, or give a choice.
            finishers *= 2 if aim.is_chancy or self._pool.is_ranked else 1
            wishes[aim] = Order(scouts if aim.wants else finishers, finishers)
        rows = self._demand.round_rows if self._demand else ROUND_ROWS
        scale = rows / max(rows, sum(wish.starters for wish in wishes.values()))
        return {
            aim: Order(starters := math.ceil(scale * wish.starters), min(wish.finishers, self._most(aim, starters)))
            for aim, wish in wishes.items()
        }

    @staticmethod
    def _most(aim: Aim, starters: int) -> int:
        """Taking more than the better half of the scouts' slots would place words badly."""
        return math.ceil(starters / 2) if aim.wants else starters

    def _write(self, orders: dict[Aim, Order], checkpoint: Checkpoint) -> Iterator[None]:
        pool = self._pool
        same_opening = math.ceil(self._n / 20) if self._fruitless_rows < OPENING_PATIENCE else self._n
        same_opening = self._demand.same_opening if self._demand else same_opening
        for aim, order in orders.items():
            pool.records[aim.cell].starters += order.starters
            pool.records[aim.cell].finishers += order.finishers
        for step in write_round(self._reference, orders, self._rng, checkpoint):
            for row in step.wave:
                if not row.pending and row not in self._writing:
                    self._writing[row] = next(pool.ids)
            for row in step.finished:
                pool.offer(row, self._writing[row] if row in self._writing else next(pool.ids), same_opening)
            yield
            # With one cell there are no masses to estimate, so spare rows need not finish.
            if len(self._cells) == 1 and not pool.is_ranked and step.finished and self._is_settled():
                return

    def _is_settled(self) -> bool:
        """Cards go to the first rows started, not the first to finish, which would favour short ones."""
        dealt = self._pool.entries[self._cells[0]][: self._n]
        last = dealt[-1].id if dealt else -1
        return len(dealt) == self._n and all(row.done or id > last for row, id in self._writing.items())
