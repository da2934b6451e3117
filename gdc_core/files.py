"""Reading and writing users' files, with errors that they can act on."""

import os
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from io import BytesIO
from pathlib import Path
from statistics import mode
from tempfile import TemporaryDirectory
from zipfile import ZipFile

from charset_normalizer import from_bytes

from gdc_models.errors import GdcError

MAX_UNPACKED_BYTES = 256 * 2**20
# Those that editors and spreadsheets save in. Offered DOS code pages too, the detector can prefer one to sound UTF-8.
ENCODINGS = [
    *("ascii", "utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "mac_roman", "koi8_r", "cp874"),
    *("cp932", "euc_jp", "iso2022_jp", "gb18030", "big5", "cp949"),
    *(f"cp{number}" for number in range(1250, 1259)),
]
PRIVATE = 0o600
STAGING = ".saving-"


def read_bytes(path: Path, what: str, max_bytes: int) -> bytes:
    try:
        with path.expanduser().open("rb") as file:
            data = file.read(max_bytes + 1)
    except OSError as error:
        raise GdcError(f"Cannot read the {what} {path}: {error.strerror}.") from None
    return within_limit(data, f"The {what} {path}", max_bytes)


def within_limit(data: bytes, subject: str, max_bytes: int) -> bytes:
    if len(data) > max_bytes:
        raise GdcError(f"{subject} is larger than the limit of {max_bytes >> 20} MB.")
    return data


def check_unpacked_size(archive: bytes) -> None:
    """Like the readers of Office files, it raises all sorts of errors, which the caller words."""
    with ZipFile(BytesIO(archive)) as opened:
        if sum(member.file_size for member in opened.infolist()) > MAX_UNPACKED_BYTES:
            raise ValueError(f"it unpacks to more than the limit of {MAX_UNPACKED_BYTES >> 20} MB")


def decode_as_saved(data: bytes, name: str, encodings: list[str] = ENCODINGS) -> str:
    match = from_bytes(data, cp_isolation=encodings).best()
    if match is None:
        raise GdcError(f"{name} cannot be read as text; save it as UTF-8.")
    return str(match)


def plain_newlines(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")


def line_endings(text: str) -> tuple[str, dict[int, str]]:
    """The usual line ending, and by the index of the line those that differ."""
    endings = re.findall(r"\r\n?|\n", text)
    usual = mode(endings or ["\n"])
    return usual, {index: ending for index, ending in enumerate(endings) if ending != usual}


@contextmanager
def staged_in(folder: Path) -> Iterator[Path]:
    """A scratch folder inside `folder`. A file moved out of it replaces its target whole or not at all."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(dir=folder, prefix=STAGING) as scratch:
            yield Path(scratch)
    except OSError as error:
        raise GdcError(f"Cannot write in {folder}: {error.strerror}.") from None


def put_in_place(staged: Path, target: Path) -> None:
    """Unless its bytes reach the disk before its name does, a power cut can leave the target empty."""
    with staged.open("rb+") as file:
        os.fsync(file)
    staged.replace(target)


def write_whole(path: Path, data: bytes, mode: int = 0o666) -> None:
    with staged_in(path.parent) as scratch:
        (scratch / path.name).touch(mode)
        (scratch / path.name).write_bytes(data)
        put_in_place(scratch / path.name, path)


def clear_staging(folder: Path) -> None:
    """Removes what a killed process was saving."""
    for scratch in folder.glob(f"{STAGING}*"):
        shutil.rmtree(scratch, ignore_errors=True)
