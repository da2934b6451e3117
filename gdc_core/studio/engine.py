"""The model's one thread. Tabs hand it requests and collect frames, so no lock is held while they wait."""

import gc
import logging
import queue
import threading
from collections import OrderedDict
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import AbstractContextManager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import gdc_core
from gdc_core.sampling.slate import Slate
from gdc_models.decoder import Checkpoint
from gdc_models.download_progress import Download
from gdc_models.errors import OUT_OF_MEMORY, GdcError, Stopped, first_line, is_out_of_memory

if TYPE_CHECKING:
    from gdc_core.studio.writer import Writer

T = TypeVar("T")
# Picks a run folder, or None, once the model is known.
AdapterChoice = Callable[[str], Path | None]

REMEMBERED_TABS = 64
log = logging.getLogger(__name__)


@dataclass(frozen=True)
class ModelStatus:
    # The model that is ready, if any. It keeps working if the next one fails to load.
    model: str | None = None
    device: str | None = None
    loading: bool = True
    download: Download | None = None
    error: str | None = None


@dataclass(frozen=True)
class Frame:
    number: int = 0
    slate: Slate | None = None
    error: str | None = None
    done: bool = False


@dataclass
class Request:
    frame: Frame = Frame()
    is_started: bool = False
    stopped: bool = False
    changed: threading.Condition = field(default_factory=threading.Condition)

    def publish(self, slate: Slate | None = None, error: str | None = None, done: bool = False) -> None:
        with self.changed:
            self.frame = Frame(self.frame.number + 1, slate, error, done)
            self.changed.notify_all()

    def checkpoint(self) -> None:
        if self.stopped:
            raise Stopped


class Engine:
    def __init__(self, priority: Callable[[], AbstractContextManager[None]]) -> None:
        """`priority` keeps other work off the processor while it is held."""
        self.status = ModelStatus()
        self._priority = priority
        self._writer: Writer | None = None
        self._adapter_saved_at: int | None = None
        self._requests: OrderedDict[str, Request] = OrderedDict()
        self._lock = threading.Lock()
        self._tasks: queue.SimpleQueue[Callable[[], None]] = queue.SimpleQueue()
        # The waiting tasks to which idle work gives way.
        self._pressing: set[Callable[[], None]] = set()
        threading.Thread(target=self._serve, name="model", daemon=True).start()

    @property
    def is_answering(self) -> bool:
        with self._lock:
            return not all(request.frame.done for request in self._requests.values())

    def load(self, model: str | None, on_loaded: Callable[[], None] = lambda: None) -> None:
        def task() -> None:
            try:
                new_writer = gdc_core.Writer
                if self._writer is None:
                    gc.freeze()  # A search of the libraries' objects would hold up a slate for half a second.
                self._writer = new_writer(model, on_download=self.note_download)
                gc.collect()  # The model that it replaces has cycles.
                self.status = ModelStatus(self._writer.base.name, self._writer.base.network.device.type, False)
                on_loaded()
            except Exception as error:
                self.status = replace(self.status, loading=False, download=None, error=_message(error))

        self.status = replace(self.status, loading=True, error=None)
        self._queue(task)

    def ask(self, tab: str, text: str, adapter: AdapterChoice, **options: Any) -> None:
        """Replaces the tab's earlier request."""
        request = Request()
        with self._lock:
            if earlier := self._requests.pop(tab, None):
                earlier.stopped = True
            self._requests[tab] = request
            if len(self._requests) > REMEMBERED_TABS:
                self._requests.popitem(last=False)

        def task() -> None:
            request.is_started = True
            try:
                request.checkpoint()
                with self._priority():
                    writer = self._ready(adapter)
                    slate = writer.suggest(text, **options, on_frame=request.publish, checkpoint=request.checkpoint)
                request.publish(slate, done=True)
            except Stopped:
                request.publish(done=True)
            except Exception as error:
                request.publish(error=_message(error), done=True)
            self.status = replace(self.status, download=None)

        self._queue(task)

    def frame(self, tab: str, seen: int, timeout: float) -> Frame:
        """Waits a little for a frame later than number `seen`."""
        request = self._requests.get(tab)
        if request is None:
            raise GdcError("The app was restarted; ask again.")
        with request.changed:
            request.changed.wait_for(lambda: request.frame.number > seen, timeout)
            return request.frame

    def outcome(self, tab: str) -> Frame:
        """Waits for the last frame, and forgets the request."""
        with self._lock:
            request = self._requests.pop(tab)
        with request.changed:
            request.changed.wait_for(lambda: request.frame.done)
            return request.frame

    def stop(self, tab: str) -> None:
        if request := self._requests.get(tab):
            request.stopped = True
            if not request.is_started:
                request.publish(done=True)

    def run(self, action: Callable[[], T], pressing: bool = True) -> "Future[T]":
        """Takes a turn on the model's thread. Loading two networks at once, or sharing a tokenizer, is unsafe."""
        future: Future[T] = Future()

        def task() -> None:
            try:
                future.set_result(action())
            except Exception as error:
                future.set_exception(error if isinstance(error, Stopped) else GdcError(_message(error)))
            self.status = replace(self.status, download=None)

        self._queue(task, pressing)
        return future

    def when_idle(
        self, action: Callable[["Writer", Checkpoint], T], adapter: AdapterChoice, pressing: bool
    ) -> "Future[T]":
        """Work that gives way, by raising `Stopped`, as soon as a pressing task is waiting."""

        def checkpoint() -> None:
            if self._pressing:
                raise Stopped

        def attempt() -> T:
            checkpoint()
            with self._priority():
                return action(self._ready(adapter), checkpoint)

        return self.run(attempt, pressing)

    def _ready(self, adapter: AdapterChoice) -> "Writer":
        if self._writer is None:
            raise GdcError(self.status.error or "No model is loaded.")
        folder = adapter(self._writer.base.name)
        # A resumed run saves new weights in the same folder.
        saved_at = folder.stat().st_mtime_ns if folder and folder.exists() else None
        if (folder, saved_at) != (self._writer.adapter, self._adapter_saved_at):
            self._writer.use_adapter(folder)
            self._adapter_saved_at = saved_at
        return self._writer

    def note_download(self, download: Download) -> None:
        self.status = replace(self.status, download=download)

    def _queue(self, task: Callable[[], None], pressing: bool = True) -> None:
        if pressing:
            self._pressing.add(task)
        self._tasks.put(task)

    def _serve(self) -> None:
        while True:
            task = self._tasks.get()
            self._pressing.discard(task)
            try:
                task()
            except Exception:
                log.exception("The model's thread hit an error")


def _message(error: Exception) -> str:
    if isinstance(error, GdcError):
        return str(error)
    if is_out_of_memory(error):
        return OUT_OF_MEMORY
    log.error("Unexpected error", exc_info=error)
    return f"The model failed: {first_line(error)}"
