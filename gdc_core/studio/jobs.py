"""Training as a job in its own process, so that a crash or a reload costs the writer nothing."""

import multiprocessing
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from multiprocessing.process import BaseProcess

from gdc_core.rules.logic import possible_cells
from gdc_core.rules.parsing import RuleSource, parse_rules
from gdc_core.studio.database import Database
from gdc_core.studio.runs import UNDER_WAY, Runs
from gdc_core.studio.shelf import Shelf
from gdc_core.studio.worker import Job, Signals, work
from gdc_models.errors import GdcError

MAX_SECONDS = 24 * 3600
CLOSING_SECONDS = 10
RETRY_SECONDS = 0.5


class TrainingJobs:
    """At most one job runs at a time."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._runs = Runs(database)
        with suppress(GdcError):  # On a full disk the app still starts.
            self._runs.abandon("failed", "The app ended while this run was under way.")
        self._spawner = multiprocessing.get_context("spawn")
        self._signals = self._spawner.RawValue(Signals)
        self._lock = threading.Lock()
        self._current: tuple[int, BaseProcess, threading.Thread] | None = None

    def start(
        self,
        model: str,
        text: str,
        rules: RuleSource,
        length: str | int,
        max_seconds: float,
        effort: str = "thorough",
        draft: int | None = None,
    ) -> int:
        """The id of the new run, or of the one already under way. It goes on from a run that serves."""
        parsed = parse_rules(rules)
        if not parsed:
            raise GdcError("Add a rule first: training teaches the model your rules.")
        if not 0 < max_seconds <= MAX_SECONDS:
            raise GdcError(f"Training can last up to {MAX_SECONDS // 3600} hours.")
        possible_cells(parsed)
        with self._lock:
            if busy := self._under_way():
                return busy
            chosen = self._runs.chosen()
            start_from = chosen.folder if chosen and chosen.serves(model, parsed) else None
            id = self._runs.create(model, parsed, effort, max_seconds, draft)
            return self._launch(Job(self._database.folder, id, text, length, start_from))

    def resume(self, id: int) -> int:
        """Goes on from the run's last saved round, on its draft as that now stands."""
        with self._lock:
            if busy := self._under_way():
                return busy
            entry = self._runs.get(id)
            if not (entry.can_resume and entry.summary and entry.draft):
                raise GdcError(f"“{entry.name}” has nothing to resume; start a new run.")
            text = Shelf(self._database).read(entry.draft)["text"]
            self._runs.reopen(id)
            return self._launch(Job(self._database.folder, id, text, entry.summary["length"], resume=True))

    @property
    def is_busy(self) -> bool:
        return self._current is not None and self._current[2].is_alive()

    def _under_way(self) -> int | None:
        if self._current is None:
            return None
        id, _, watcher = self._current
        entry = self._runs.find(id)
        if entry and entry.state in UNDER_WAY:
            return id
        watcher.join()  # It has reported its end, and is only letting go of its memory.
        return None

    def _launch(self, job: Job) -> int:
        self._signals.stop = self._signals.training = False
        self._signals.failure = ""
        process = self._spawner.Process(target=work, args=(job, self._signals), daemon=True)
        process.start()
        watcher = threading.Thread(target=self._watch, args=(job.run, process), daemon=True)
        watcher.start()
        self._current = (job.run, process, watcher)
        return job.run

    def stop(self) -> None:
        """The job saves what it has learned. Before training begins there is nothing to wait for."""
        with self._lock:
            self._signals.stop = True
            if self._current and not self._signals.training:
                self._current[1].kill()

    def close(self) -> None:
        self.stop()
        if self._current:
            self._current[2].join(CLOSING_SECONDS)

    @contextmanager
    def giving_way(self) -> Iterator[None]:
        """Holds the job still: on few cores, two models at once are far slower than one after the other."""
        self._signals.wait = True
        try:
            yield
        finally:
            self._signals.wait = False

    def _watch(self, id: int, process: BaseProcess) -> None:
        process.join()
        cause = "it was killed, perhaps for lack of memory" if (process.exitcode or 0) < 0 else "see the terminal"
        state, message = "failed", self._signals.failure or f"The training process ended unexpectedly: {cause}."
        if self._signals.stop and not self._signals.training:
            state, message = "stopped", "Stopped before training began."
        while True:
            with suppress(GdcError):  # A full disk may be why it ended.
                return self._runs.abandon(state, message, id)
            time.sleep(RETRY_SECONDS)
