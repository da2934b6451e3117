"""One app to a data folder, on a port that it keeps from one start to the next."""

import os
import socket
import time
from contextlib import suppress
from pathlib import Path

from filelock import BaseFileLock, FileLock, Timeout

from gdc_core import GdcError
from gdc_core.files import write_whole

LOOPBACK = "127.0.0.1"
PORTS = range(7860, 7960)
# For another copy to finish starting or closing.
PATIENCE_SECONDS = 60


def claim_folder(home: Path) -> BaseFileLock | int:
    """The lock to hold while the app runs, or the port of the copy that is running already."""
    if not os.access(home, os.W_OK):
        raise GdcError(f"The data folder {home} is read-only, so nothing could be saved.")
    lock, deadline = FileLock(home / "app.lock"), time.monotonic() + PATIENCE_SECONDS
    while time.monotonic() < deadline:
        try:
            lock.acquire(timeout=0.2)
            return lock
        except Timeout:
            for port in _last_port(home):
                with suppress(OSError), socket.create_connection((LOOPBACK, port), 1):
                    return port
        except OSError as error:
            raise GdcError(f"Cannot write in the data folder {home}: {error.strerror}.") from None
    raise GdcError(f"Another copy of GDC Writer is using {home}, but does not answer; end it first.")


def claim_port(home: Path, wanted: int | None) -> int:
    """Open tabs can save again after a restart only if the port stays the same."""
    ports = [*_last_port(home), *PORTS] if wanted is None else [wanted]
    for port in ports:
        if _is_free(port):
            with suppress(GdcError):  # On a full disk the drafts can still be read.
                write_whole(home / "port", str(port).encode())
            return port
    raise GdcError(f"Port {ports[0]} is in use or not allowed; choose another with --port.")


def _last_port(home: Path) -> list[int]:
    with suppress(OSError, ValueError):
        return [int((home / "port").read_text())]
    return []


def _is_free(port: int) -> bool:
    with suppress(OSError, OverflowError), socket.create_server((LOOPBACK, port)):
        return port > 0
    return False
