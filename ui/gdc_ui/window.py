"""The page in a window of its own."""

import sys
from importlib.util import find_spec
from pathlib import Path

from gdc_core import GdcError
from gdc_models.errors import first_line


def check_window_is_possible() -> None:
    if find_spec("webview") is None:
        raise GdcError("--window needs the window extra: in the clone, run pip install -c constraints.txt '.[window]'.")


def show_window(address: str, home: Path) -> None:
    """Returns when the window is closed. It needs the main thread."""
    import webview

    webview.settings["ALLOW_DOWNLOADS"] = True
    webview.create_window("GDC Writer", address, width=1400, height=900, min_size=(1024, 600), text_select=True)
    try:
        webview.start(
            gui="qt" if sys.platform == "linux" else None, private_mode=False, storage_path=str(home / "window")
        )
    except webview.WebViewException as error:
        raise GdcError(f"The window cannot be opened: {first_line(error)}") from None
