"""What runs inside the training process."""

import ctypes
import gc
import multiprocessing
import os
import signal
import threading
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import gdc_core
from gdc_core.studio.database import Database
from gdc_core.studio.runs import Runs
from gdc_models.errors import GdcError, Stopped, cause_of, is_out_of_memory

MAX_FAILURE_CHARACTERS = 2000


class Signals(ctypes.Structure):
    """Plain shared flags: unlike a lock or an event, they cannot be left held by a killed process."""

    _fields_ = [
        *((flag, ctypes.c_bool) for flag in ("stop", "wait", "training")),
        # Why it failed. The store cannot carry that, since the store may be the cause.
        ("failure", ctypes.c_wchar * MAX_FAILURE_CHARACTERS),
    ]


@dataclass(frozen=True)
class Job:
    home: Path
    run: int
    text: str
    length: str | int
    start_from: Path | None = None
    resume: bool = False


def work(job: Job, signals: Signals) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C reaches the app, which asks for a stop.
    if hasattr(os, "nice"):
        os.nice(10)
    with suppress(OSError):  # If memory runs out, Linux should kill this process and not the app.
        Path("/proc/self/oom_score_adj").write_text("1000")
    threading.Thread(target=_end_with_the_app, args=(signals,), daemon=True).start()
    try:
        _train(job, signals)
    except Exception as error:
        if not (isinstance(error, GdcError) or is_out_of_memory(error)):
            raise
        signals.failure = cause_of(error)[:MAX_FAILURE_CHARACTERS]


def _end_with_the_app(signals: Signals) -> None:
    app = multiprocessing.parent_process()
    assert app
    app.join()
    signals.stop = True
    if not signals.training:
        os._exit(0)


def _train(job: Job, signals: Signals) -> None:
    def checkpoint() -> None:
        while signals.wait and not signals.stop:
            time.sleep(0.02)
        if signals.stop:
            raise Stopped

    runs = Runs(Database(job.home))
    entry = runs.get(job.run)
    writer = gdc_core.Writer(entry.model)
    gc.freeze()  # All that it has so far stays until the end.
    signals.training = True
    run = writer.train(
        job.text,
        entry.rules,
        entry.folder,
        entry.max_seconds,
        seed=None,
        length=job.length,
        effort=entry.effort,
        name=entry.name,
        start_from=job.start_from,
        resume=job.resume,
        on_progress=lambda run: runs.report(entry.id, "training", run),
        checkpoint=checkpoint,
    )
    if run.helped:
        runs.choose(entry.id)
    runs.report(entry.id, "stopped" if run.stopped else "finished", run)
