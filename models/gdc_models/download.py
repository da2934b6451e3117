"""Finds a model on disk, or fetches it once. A model that is on disk causes no network request."""

import json
import time
from collections.abc import Callable
from contextlib import suppress
from fnmatch import fnmatch
from pathlib import Path
from typing import Any

from huggingface_hub import constants, hf_hub_download, scan_cache_dir, snapshot_download
from huggingface_hub.errors import CacheNotFound, HfHubHTTPError, HFValidationError
from tqdm import tqdm

from gdc_models.download_progress import Download, OnDownload
from gdc_models.errors import GdcError, first_line
from gdc_models.model_files import is_whole

WEIGHTS = "model*.safetensors"
# No pickles and no Python files: both can run code.
WANTED_FILES = ["*.json", "*.txt", "*.model", WEIGHTS]
CHECKED_FILES = ["config.json", "tokenizer*.json", "vocab.json", "model*.index.json", WEIGHTS]
ABANDONED_SECONDS = 60
TOKENIZER_FILES = ["tokenizer.json", "*.model", "vocab.*"]


def model_folder(name: str, on_download: OnDownload | None = None) -> Path:
    """The folder that holds `name`, a hub name or a path. Progress goes to stderr by default."""
    folder = Path(name).expanduser()
    if name and folder.is_dir():
        if damaged := _damaged_files(folder):
            raise GdcError(f"The file {damaged[0]} is damaged or cut short.")
        if missing := _missing_part(folder):
            raise GdcError(f"The model folder {name} has no {missing}.")
        return folder
    try:
        return _cached(name) or _fetch(name, on_download)
    except HFValidationError:
        raise GdcError(f"Unknown model “{name}”: it is neither a folder nor a Hugging Face name.") from None


def models_on_disk() -> dict[str, int]:
    """Bytes taken by each model in the Hugging Face cache."""
    try:
        repos = scan_cache_dir().repos
    except CacheNotFound:
        return {}
    return dict(sorted((repo.repo_id, repo.size_on_disk) for repo in repos if repo.repo_type == "model"))


def is_on_disk(name: str) -> bool:
    return _cached(name) is not None


def _missing_part(folder: Path) -> str | None:
    if not (folder / "config.json").is_file():
        return "config.json"
    index = folder / "model.safetensors.index.json"
    shards = set(json.loads(index.read_bytes())["weight_map"].values()) if index.is_file() else set()
    if not all((folder / shard).is_file() for shard in shards or {"model.safetensors"}):
        return "complete safetensors weights (other formats can run code, so they are not loaded)"
    if not any(any(folder.glob(pattern)) for pattern in TOKENIZER_FILES):
        return "tokenizer"
    return None


def _damaged_files(folder: Path) -> list[Path]:
    return [file for pattern in CHECKED_FILES for file in folder.glob(pattern) if not is_whole(file)]


def _cached(name: str) -> Path | None:
    try:
        folder = Path(hf_hub_download(name, "config.json", local_files_only=True)).parent
    except FileNotFoundError:
        return None
    return None if _damaged_files(folder) or _missing_part(folder) else folder


def _fetch(name: str, on_download: OnDownload | None) -> Path:
    try:
        _clear_remains(name)
        files = snapshot_download(
            name, allow_patterns=WANTED_FILES, ignore_patterns="*/*", dry_run=True, tqdm_class=_silent_bar()
        )
        # Weights come last, so that a download cut short never looks complete.
        files.sort(key=lambda file: fnmatch(file.filename, WEIGHTS))
        total = sum(file.file_size or 0 for file in files if file.will_download)
        done = 0
        with tqdm(desc=f"Downloading {name}", total=total, unit="B", unit_scale=True, disable=bool(on_download)) as bar:

            def advance(size: int) -> None:
                nonlocal done
                done += size
                bar.update(size)
                if on_download:
                    on_download(Download(name, min(done, total), total))

            advance(0)
            for file in files:
                hf_hub_download(name, file.filename, tqdm_class=_silent_bar(advance))
    except HFValidationError:
        raise
    except Exception as error:  # The hub client passes on the errors of several transports.
        raise GdcError(_explain(name, error)) from error
    if folder := _cached(name):
        return folder
    raise GdcError(f"The model “{name}” has no safetensors weights or no tokenizer, so it cannot be loaded.")


def _clear_remains(name: str) -> None:
    """The hub client trusts a file that has been cut short, and leaves what a killed process was downloading."""
    cache = Path(constants.HF_HUB_CACHE, f"models--{name.replace('/', '--')}")
    for file in [file for snapshot in cache.glob("snapshots/*") for file in _damaged_files(snapshot)]:
        file.resolve().unlink(missing_ok=True)
        file.unlink(missing_ok=True)
    for part in cache.glob("blobs/*.incomplete"):
        with suppress(OSError):
            if time.time() - part.stat().st_mtime > ABANDONED_SECONDS:
                part.unlink()


def _explain(name: str, error: Exception) -> str:
    cause = error if isinstance(error, HfHubHTTPError) else error.__cause__
    if isinstance(cause, HfHubHTTPError) and cause.response.status_code in (401, 403, 404):
        return (
            f"Unknown model “{name}”: there is no such folder, and Hugging Face has no model of that name "
            "that you may download."
        )
    return f"The model “{name}” is not on this computer, and its download failed: {first_line(error)}"


def _silent_bar(advance: Callable[[int], None] = lambda size: None) -> Any:
    """The hub client reports progress only through a tqdm class."""

    class Bar(tqdm):  # type: ignore[misc]
        def __init__(self, *args: Any, **options: Any) -> None:
            super().__init__(*args, **options | {"disable": True})
            advance(options.get("initial", 0))

        def update(self, n: int = 1) -> None:
            advance(n)

        def update_transfer(self, *_: Any, **__: Any) -> None:
            """Without these, a Xet download counts its bytes twice: as they arrive, and as they are written."""

        set_transfer_postfix_str = update_transfer

    return Bar
