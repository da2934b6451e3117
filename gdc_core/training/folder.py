"""A run folder: a standard PEFT adapter at its top, and run.json."""

import json
from pathlib import Path

from gdc_core.files import staged_in
from gdc_core.training.record import Run
from gdc_models.adapters import ADAPTER_FILES, AdaptedModel
from gdc_models.errors import GdcError

RECORD = "run.json"


def check_run_folder(folder: Path) -> None:
    """Fails now, rather than after minutes of training."""
    if not (folder / RECORD).exists() and any((folder / file).exists() for file in ADAPTER_FILES):
        raise GdcError(f"{folder} holds an adapter from another program; choose another folder.")
    with staged_in(folder):
        pass


def save_run(run: Run, adapter: AdaptedModel) -> None:
    folder = Path(run.folder)
    with staged_in(folder) as scratch:
        adapter.save(scratch)
        (scratch / RECORD).write_text(json.dumps(run.to_dict(), ensure_ascii=False, indent=1), encoding="utf-8")
        for file in (RECORD, *ADAPTER_FILES):
            (scratch / file).replace(folder / file)


def check_adapter_suits(folder: Path, model: str) -> None:
    """Two models can have the same shape, so an adapter that loads may still be for another."""
    try:
        trained_on = json.loads((folder / RECORD).read_bytes())["model"]
    except (OSError, ValueError, KeyError):
        return  # Not one of our runs: only its shapes can be checked.
    # A model in a folder may have been moved or renamed, so only hub names are compared.
    if trained_on.lower() != model.lower() and not any(Path(name).is_absolute() for name in (trained_on, model)):
        raise GdcError(f"The adapter in {folder} was trained on {trained_on}, not on {model}.")
