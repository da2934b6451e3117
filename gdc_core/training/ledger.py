"""A run's clock and record, kept up to date for whoever is watching."""

import time
from collections.abc import Callable

from gdc_core.training.plan import EFFORTS, Budget
from gdc_core.training.record import Run
from gdc_core.training.team import Team


class Ledger:
    def __init__(self, run: Run, budget: Budget, team: Team, on_progress: Callable[[Run], None]) -> None:
        self.run, self.budget, self.effort = run, budget, EFFORTS[run.effort]
        self._team, self._on_progress = team, on_progress
        self._started = time.monotonic() - run.seconds

    @property
    def seconds(self) -> float:
        """This process's own clock. Whatever is decided by it must be agreed with the others."""
        return time.monotonic() - self._started

    def report(self) -> None:
        run = self.run
        run.seconds = self.seconds
        run.progress = max(self.budget.used(run.seconds, run.samples), run.stalls / (self.effort.stalls + 1))
        if self._team.leads:
            self._on_progress(run)
