"""Loads Transformers models from a folder: safetensors only, no remote code, no network, no dropout."""

import sys
from pathlib import Path
from typing import Any

import psutil
import torch
from safetensors import safe_open
from transformers import AutoTokenizer
from transformers.utils import logging

from gdc_models.download import WEIGHTS
from gdc_models.errors import GdcError, cause_of


def load_pretrained(auto_class: Any, name: str, folder: Path, dtype: torch.dtype) -> tuple[Any, Any]:
    """A frozen module and its tokenizer."""
    _check_room(name, folder)
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    safely = {"local_files_only": True, "trust_remote_code": False}
    try:
        tokenizer = AutoTokenizer.from_pretrained(folder, **safely)
        # The attention that a model's config names may be code to download.
        module, report = auto_class.from_pretrained(
            folder, dtype=dtype, attn_implementation=None, use_safetensors=True, output_loading_info=True, **safely
        )
    except Exception as error:  # Each kind of damaged file fails in its own way.
        raise GdcError(f"The model “{name}” could not be loaded: {cause_of(error)}") from error
    if report["missing_keys"]:
        # Transformers would fill them with random numbers.
        raise GdcError(f"The model “{name}” lacks the weights {min(report['missing_keys'])} for this job.")
    return module.eval().requires_grad_(False), tokenizer


def stored_dtype(folder: Path) -> torch.dtype:
    """The narrowest type that holds every weight as it is. A model's config may name another."""
    files: list[Any] = [safe_open(file, "pt") for file in folder.glob(WEIGHTS)]
    kinds = {file.get_slice(name).get_dtype() for file in files for name in file.keys()}  # noqa: SIM118
    return torch.bfloat16 if kinds == {"BF16"} else torch.float16 if kinds == {"F16"} else torch.float32


def _check_room(name: str, folder: Path) -> None:
    """Linux does not refuse memory that it lacks: it kills the app."""
    needed = sum(file.stat().st_size for file in folder.glob(WEIGHTS))
    free = psutil.virtual_memory().available + psutil.swap_memory().free
    if sys.platform == "linux" and not torch.cuda.is_available() and needed > free:
        raise GdcError(
            f"The model “{name}” needs over {needed / 1e9:.1f} GB of memory, and {free / 1e9:.1f} GB are free; "
            "close other programs, or use a smaller model."
        )
