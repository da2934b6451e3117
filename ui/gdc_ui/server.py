"""Starts the page on loopback, and closes it cleanly."""

import gc
import os
import shutil
import signal
import sys
import time
import webbrowser
from contextlib import suppress
from pathlib import Path
from urllib.request import getproxies_environment

from starlette.middleware import Middleware

from gdc_core.importing import import_quickly
from gdc_core.studio.home import data_folder
from gdc_core.studio.studio import Studio
from gdc_ui.claim import LOOPBACK, claim_folder, claim_port
from gdc_ui.downloads import Downloads
from gdc_ui.guard import Guard, user_token
from gdc_ui.window import check_window_is_possible, show_window

# For a save that the window sent as it closed.
LAST_SAVE_SECONDS = 0.5
FIRST_PAGE_SECONDS = 3


def serve_page(port: int | None, model: str | None, open_browser: bool, in_window: bool) -> None:
    if in_window:
        check_window_is_possible()
    home = data_folder()
    claim = claim_folder(home)
    token = user_token(home)

    def announce(state: str, port: int) -> None:
        address = f"http://{LOOPBACK}:{port}/?token={token}"
        print(f"GDC Writer is {state} at {address}", flush=True)
        if open_browser:
            webbrowser.open(address)
        if in_window:
            show_window(address, home)

    if isinstance(claim, int):
        announce("already running", claim)
        return
    port = claim_port(home, port)
    studio = Studio(home)
    if studio.notice:
        print(f"gdc-writer: {studio.notice}", file=sys.stderr)
    try:
        _launch(studio, home, token, port)
    except OSError:
        claim_port(home, port)  # Raises if another program has taken it meanwhile.
        raise
    # Importing torch holds the interpreter, and would double the time that the first page takes.
    studio.engine.run(lambda: studio.has_a_page.wait(FIRST_PAGE_SECONDS))
    studio.open_model(model)
    with suppress(KeyboardInterrupt):
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        announce("running", port)
        if in_window:
            time.sleep(LAST_SAVE_SECONDS)
        while not in_window:
            time.sleep(1)
    studio.close()
    sys.stdout.flush()
    # Everything is in the store. A normal exit would wait for, or abort under, a model that is mid-step.
    os._exit(0)


def _launch(studio: Studio, home: Path, token: str, port: int) -> None:
    # Gradio's default is a shared folder that everyone can read and nobody cleans.
    scratch = home / "gradio-scratch"
    shutil.rmtree(scratch, ignore_errors=True)
    scratch.mkdir(0o700, exist_ok=True)
    os.environ["GRADIO_TEMP_DIR"] = str(scratch)
    # Gradio checks that it has started by calling itself, which fails through a proxy.
    if (proxies := getproxies_environment()) and proxies.get("no") != "*":
        os.environ["no_proxy"] = f"{proxies.get('no', 'localhost')},{LOOPBACK}"

    page = import_quickly("gdc_ui.page")
    gc.freeze()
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
