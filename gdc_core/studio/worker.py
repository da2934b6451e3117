"""What runs inside the training process."""

import ctypes
import multiprocessing
import os
import signal
import time
from dataclasses import dataclass
from pathlib import Path

import gdc_core
from gdc_core.studio.database import Database
from gdc_core.studio.runs import Runs
from gdc_models.errors import GdcError, Stopped


class Signals(ctypes.Structure):
    """Plain shared flags: unlike a lock or an event, they cannot be left held by a killed process."""

    _fields_ = [("stop", ctypes.c_bool), ("wait", ctypes.c_bool), ("training", ctypes.c_bool)]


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
    runs = Runs(Database(job.home))
    entry, app = runs.get(job.run), multiprocessing.parent_process()
    assert app

    def checkpoint() -> None:
        while not signals.stop and app.is_alive():
            if not signals.wait:
                return
            time.sleep(0.02)
        raise Stopped

    try:
        writer = gdc_core.Writer(entry.model)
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
    except GdcError as error:
        runs.abandon("failed", str(error), entry.id)
        return
    if run.helped:
        runs.choose(entry.id)
    runs.report(entry.id, "stopped" if run.stopped else "finished", run)
