"""A run folder: a standard PEFT adapter at its top, run.json, and the samples that set the levers."""

import json
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from gdc_core.files import clear_staging, put_in_place, read_bytes, staged_in
from gdc_core.training.record import FORMAT_VERSION, Run
from gdc_models.errors import GdcError
from gdc_models.model_files import ADAPTER_FILES

if TYPE_CHECKING:
    from gdc_models.adapters import AdaptedModel

RECORD = "run.json"
CALIBRATION = "calibration.json"
MAX_JSON_BYTES = 2**26
OFTEN = 0.25


def check_run_folder(folder: Path) -> None:
    """Fails now, rather than after minutes of training."""
    if not (folder / RECORD).exists() and any((folder / file).exists() for file in (*ADAPTER_FILES, CALIBRATION)):
        raise GdcError(f"{folder} holds an adapter from another program; choose another folder.")
    with staged_in(folder):
        pass


def save_run(run: Run, adapter: "AdaptedModel", calibration: str) -> None:
    folder = Path(run.folder)
    clear_staging(folder)
    with staged_in(folder) as scratch:
        adapter.save(scratch)
        (scratch / RECORD).write_text(run.to_json(), encoding="utf-8")
        (scratch / CALIBRATION).write_text(calibration, encoding="utf-8")
        for file in (RECORD, *ADAPTER_FILES, CALIBRATION):
            put_in_place(scratch / file, folder / file)


def read_run(folder: Path) -> Run:
    path = folder / RECORD
    try:
        saved = json.loads(read_bytes(path, "run", MAX_JSON_BYTES))
        if saved["format"] > FORMAT_VERSION:
            raise GdcError(f"{path} was made by a newer GDC Writer; upgrade to open it.")
        run = Run.from_dict(saved, str(folder))
        run.to_dict()
    except (ValueError, KeyError, TypeError, AttributeError, ZeroDivisionError):
        raise GdcError(f"{path} is damaged, or is not the record of a run.") from None
    return run


def resumed(wanted: Run) -> Run:
    """The saved run that `wanted` is to go on with."""
    saved = read_run(Path(wanted.folder))
    if different := [name for name in ("rules", "method", "length") if getattr(saved, name) != getattr(wanted, name)]:
        raise GdcError(
            f"The run in {saved.folder} cannot be resumed with other {different[0]}; start a new run from it instead."
        )
    return replace(saved, effort=wanted.effort)


def read_calibration(folder: Path) -> str:
    with suppress(GdcError, ValueError):
        return read_bytes(folder / CALIBRATION, "file", MAX_JSON_BYTES).decode()
    return ""


def learned_features(folder: Path) -> list[dict[str, Any]]:
    """As in a rules file, the features that the run's adapter meets often enough to need no nudging."""
    with suppress(GdcError, IndexError):
        run = read_run(folder)
        often = [rule for rule in run.rules if run.measurements[-1].shares[rule["name"]] >= OFTEN]
        return [{key: value for key, value in rule.items() if key not in ("name", "share")} for rule in often]
    return []


def check_adapter_suits(folder: Path, model: str) -> None:
    """Two models can have the same shape, so an adapter that loads may still be for another."""
    try:
        trained_on = read_run(folder).model
    except GdcError:
        return  # Not one of our runs: only its shapes can be checked.
    # A model in a folder may have been moved or renamed, so only hub names are compared.
    if trained_on.lower() != model.lower() and not any(Path(name).is_absolute() for name in (trained_on, model)):
        raise GdcError(f"The adapter in {folder} was trained on {trained_on}, not on {model}.")
