"""The user's data folder. Nothing is ever written to the checkout."""

import os
from pathlib import Path

from platformdirs import user_data_path

from gdc_models.errors import GdcError


def data_folder() -> Path:
    chosen = os.environ.get("GDC_WRITER_HOME")
    folder = Path(chosen).expanduser().resolve() if chosen else user_data_path("gdc-writer", appauthor=False)
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise GdcError(f"Cannot create the data folder {folder}: {error.strerror}.") from None
    return folder
