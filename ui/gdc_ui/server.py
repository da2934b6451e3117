"""Starts the page on loopback, and closes it cleanly."""

import os
import shutil
import signal
import socket
import sys
import time
import webbrowser
from contextlib import suppress
from pathlib import Path

from filelock import FileLock, Timeout

from gdc_core import GdcError
from gdc_core.studio.home import data_folder
from gdc_core.studio.studio import Studio
from gdc_ui.downloads import Downloads
from gdc_ui.guard import Guard, user_token
from gdc_ui.window import check_window_is_possible, show_window

LOOPBACK = "127.0.0.1"
PORTS = range(7860, 7960)
# For a save that the window sent as it closed.
LAST_SAVE_SECONDS = 0.5


def serve_page(port: int | None, model: str | None, open_browser: bool, in_window: bool) -> None:
    if in_window:
        check_window_is_possible()
    home = data_folder()
    token, last_port = user_token(home), home / "port"
    remembered = [int(text) for text in (last_port.read_text().split() if last_port.is_file() else ())]

    def announce(state: str, port: int) -> None:
        address = f"http://{LOOPBACK}:{port}/?token={token}"
        print(f"GDC Writer is {state} at {address}", flush=True)
        if open_browser:
            webbrowser.open(address)
        if in_window:
            show_window(address, home)

    lock = FileLock(home / "app.lock")
    try:
        lock.acquire(blocking=False)
    except Timeout:
        announce("already running", (remembered or PORTS)[0])
        return
    # Open tabs can save again after a restart only if the port stays the same.
    port = _free_port([*remembered, *PORTS] if port is None else [port])
    last_port.write_text(str(port))
    studio = Studio(home)
    _launch(studio, home, token, port)
    studio.open_model(model)
    with suppress(KeyboardInterrupt):
        announce("running", port)
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        if in_window:
            time.sleep(LAST_SAVE_SECONDS)
        while not in_window:
            time.sleep(1)
    studio.jobs.close()
    sys.stdout.flush()
    # Everything is in the store. A normal exit would wait for, or abort under, a model that is mid-step.
    os._exit(0)


def _free_port(ports: list[int]) -> int:
    for port in ports:
        with suppress(OSError, OverflowError), socket.create_server((LOOPBACK, port)):
            if port:
                return port
    raise GdcError(f"Port {ports[0]} is in use or not allowed; choose another with --port.")


def _launch(studio: Studio, home: Path, token: str, port: int) -> None:
    # Gradio's default is a shared folder that everyone can read and nobody cleans.
    scratch = home / "gradio-scratch"
    shutil.rmtree(scratch, ignore_errors=True)
    scratch.mkdir(0o700, exist_ok=True)
    os.environ["GRADIO_TEMP_DIR"] = str(scratch)

    from starlette.middleware import Middleware

    from gdc_ui import page

    downloads = Downloads(scratch)
    page.build(studio, downloads).launch(
        server_name=LOOPBACK,
        server_port=port,
        share=False,
        root_path="",
        ssr_mode=False,
        mcp_server=False,
        run_history=False,
        enable_monitoring=False,
        max_file_size=1,
        prevent_thread_lock=True,
        quiet=True,
        app_kwargs={
            "middleware": [Middleware(Guard, token=token, port=port)],
            "routes": [*page.static_routes(), downloads.route],
        },
        **page.appearance(),
    )
