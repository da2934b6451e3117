"""Loads Transformers models from a folder: safetensors only, no remote code, no network, no dropout."""

from pathlib import Path
from typing import Any

import torch
from transformers import AutoTokenizer
from transformers.utils import logging

from gdc_models.errors import GdcError, first_line


def load_pretrained(auto_class: Any, name: str, folder: Path, dtype: torch.dtype) -> tuple[Any, Any]:
    """A frozen module and its tokenizer."""
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    safely = {"local_files_only": True, "trust_remote_code": False}
    try:
        tokenizer = AutoTokenizer.from_pretrained(folder, **safely)
        module, report = auto_class.from_pretrained(
            folder, dtype=dtype, use_safetensors=True, output_loading_info=True, **safely
        )
    except Exception as error:  # Each kind of damaged file fails in its own way.
        raise GdcError(f"The model “{name}” could not be loaded: {first_line(error)}") from error
    if report["missing_keys"]:
        # Transformers would fill them with random numbers.
        raise GdcError(f"The model “{name}” lacks the weights {min(report['missing_keys'])} for this job.")
    return module.eval().requires_grad_(False), tokenizer
