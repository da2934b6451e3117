"""Fills a batch in the background, in short turns on the model's thread, so that suggestions still come first."""

import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import wait
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

from gdc_core.batches.batch import Batch, Line, check_line_length, template_columns
from gdc_core.batches.tables import table_from_bytes
from gdc_core.rules.parsing import RuleSource
from gdc_core.studio.batch_store import BatchStore
from gdc_core.studio.engine import AdapterChoice, Engine
from gdc_core.studio.jobs import TrainingJobs
from gdc_models.errors import GdcError, Stopped

if TYPE_CHECKING:
    from gdc_core.studio.writer import Writer

TURN_SECONDS = 0.15
MARKING_SECONDS = 0.5
# Fewer lines than this say little about the time left.
LINES_TO_TIME = 4


@dataclass
class Job:
    draft: int
    stopped: bool = False
    started: float = field(default_factory=time.monotonic)
    made: int = 0
    batch: Batch | None = None
    # None until it has read the batch from the store, and again once the writer has changed a line.
    steps: Iterator[list[Line]] | None = None
    # How many of its lines the store has as they are now.
    saved: int = 0
    failure: str = ""


class BatchJobs:
    """At most one runs at a time."""

    def __init__(
        self,
        store: BatchStore,
        engine: Engine,
        training: TrainingJobs,
        adapter_for: Callable[[RuleSource], AdapterChoice],
    ) -> None:
        self.store = store
        self._engine, self._training, self._adapter_for = engine, training, adapter_for
        self._job: Job | None = None
        # So that the job and the writer never overwrite each other's lines.
        self._lines_lock = threading.Lock()

    def start(self, draft: int, settings: dict[str, Any], afresh: bool = False) -> None:
        """Makes what the draft's batch lacks under these settings. `afresh` first drops the unlocked lines."""
        file, columns = self.store.table_file(draft), template_columns(settings["template"])
        table = table_from_bytes(file[1], file[0], columns) if file else []
        batch = Batch(**(settings if file else settings | {"template": ""}), table=table)

        def begin() -> None:
            if self._job and not self._job.stopped:
                if self._job.draft != draft:
                    raise GdcError("Another draft's batch is being written; stop it first.")
                self._finish(self._job)
            with self._lines_lock:
                if earlier := self.store.load(draft):
                    batch.adopt([line for line in earlier.all_lines if line.locked or not afresh], earlier.table)
                self.store.begin(draft, batch)
            self._launch(draft)

        self._engine.run(begin).result()

    @property
    def is_busy(self) -> bool:
        return self._job is not None and not self._job.stopped

    def resume(self) -> None:
        """Goes on with a batch that was running when the app ended."""
        if (draft := self.store.running()) is not None:
            self._launch(draft)

    def stop(self, draft: int) -> None:
        if (job := self._job) and job.draft == draft:
            job.stopped = True
        self.store.end(draft, "")

    def change_line(self, draft: int, number: int, seen: str, **changes: Any) -> int:
        """Changes the line that reads `seen`, and returns its number. If that line is gone, new text gets a new one."""
        check_line_length(changes.get("text", ""))
        with self._changing(draft):
            number = self.store.find_line(draft, number, seen, changes.get("text"))
            batch = self.store.load(draft, number)
            if not (batch and (batch.all_lines or "text" in changes)):
                raise GdcError("That line is gone: the batch was started again.")
            line = batch.all_lines[0] if batch.all_lines else Line("")
            unmarked: dict[str, Any] = {"spans": [], "checked": ""} if "text" in changes else {}
            batch.all_lines = [replace(line, **changes, **unmarked)]
            self.store.save_lines(draft, batch, offset=number)
        # The text is safe, and its marks can follow once the model is free.
        wait([self._engine.run(lambda: self._mark_line(draft, number))], MARKING_SECONDS)
        return number

    def _mark_line(self, draft: int, number: int) -> None:
        with self._changing(draft):
            if batch := self.store.load(draft, number):
                list(batch.recheck())
                self.store.save_lines(draft, batch, offset=number)

    @contextmanager
    def _changing(self, draft: int) -> Iterator[None]:
        with self._lines_lock:
            if (job := self._job) and job.draft == draft:
                job.steps = None
            yield

    def checked(self, draft: int) -> Batch:
        """The draft's batch, with marks that can be read on any thread."""
        batch = self.store.load(draft)
        if batch is None:
            raise GdcError("This draft has no batch yet.")
        if batch.stale_lines():
            self._engine.run(lambda: list(batch.recheck())).result()
        return batch

    def status(self, draft: int) -> dict[str, Any] | None:
        summary, job = self.store.summary(draft), self._job
        if not (summary and job and job.draft == draft):
            return summary
        if job.failure:
            return summary | {"running": False, "message": job.failure}
        if job.made >= LINES_TO_TIME:
            pace = (time.monotonic() - job.started) / job.made
            summary["seconds_left"] = pace * max(0, summary["total"] - summary["made"])
        return summary

    def _launch(self, draft: int) -> None:
        self._job = job = Job(draft)
        threading.Thread(target=self._run, args=(job,), name="batch", daemon=True).start()

    def _run(self, job: Job) -> None:
        try:
            writer = self._own_writer(job)
            job.started = time.monotonic()
            while writer and not job.stopped:
                before = time.monotonic()
                self._engine.run(lambda: self._take_turn(job, writer), pressing=False).result()
                if self._training.is_busy:
                    time.sleep(time.monotonic() - before)
        except GdcError as error:
            job.failure = str(error)
            with suppress(GdcError):  # The store itself may be at fault.
                self._finish(job, job.failure)

    def _own_writer(self, job: Job) -> "Writer | None":
        batch = self.store.load(job.draft, only=0)
        while batch and not job.stopped:
            with suppress(Stopped):
                return self._engine.when_idle(
                    lambda writer, _: writer.twin(), self._adapter_for(batch.rules), False
                ).result()
        self._finish(job)
        return None

    def _take_turn(self, job: Job, writer: "Writer") -> None:
        with self._lines_lock:
            self._write_some(job, writer)

    def _write_some(self, job: Job, writer: "Writer") -> None:
        if job.steps is None:
            job.batch, job.saved = self.store.load(job.draft), 0
            job.steps = writer.filling(job.batch) if job.batch else None
        if job.stopped or not (job.batch and job.steps):
            self._finish(job)
            return
        end, made, is_over = time.monotonic() + TURN_SECONDS, job.made, False
        with self._training.giving_way():
            while time.monotonic() < end and not is_over:
                lines = next(job.steps, None)
                job.made, is_over = job.made + len(lines or ()), lines is None
        if job.made > made or is_over:
            self.store.save_lines(job.draft, job.batch, job.saved)
            job.saved = len(job.batch.all_lines)
        if is_over:
            self._finish(job, job.batch.shortfall or "")

    def _finish(self, job: Job, message: str = "") -> None:
        if not job.stopped:
            job.stopped = True
            self.store.end(job.draft, message)
        job.batch = job.steps = None
