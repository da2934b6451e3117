"""The files of models and adapters. Apart from the code that loads them, so that checking them imports no torch."""

import json
from pathlib import Path

from safetensors import SafetensorError, safe_open

from gdc_models.errors import GdcError, first_line

ADAPTER_CONFIG = "adapter_config.json"
ADAPTER_WEIGHTS = "adapter_model.safetensors"
ADAPTER_FILES = (ADAPTER_CONFIG, ADAPTER_WEIGHTS)


def is_whole(file: Path) -> bool:
    """False for a JSON or safetensors file that is missing or cut short."""
    try:
        if file.suffix == ".json":
            json.loads(file.read_bytes())
        else:
            safe_open(file, "numpy")
    except (FileNotFoundError, ValueError, SafetensorError):
        return False
    except OSError as error:  # Such as too many open files, which is no reason to throw a model away.
        raise GdcError(f"Cannot read the file {file}: {first_line(error)}.") from error
    return True
