"""The one export path for candidates."""

import csv
import io
import json
import os
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path

from gdc_core.files import staged_in
from gdc_core.sampling.slate import Slate
from gdc_models.errors import GdcError


def export_slate(slate: Slate, path: str | os.PathLike[str]) -> None:
    """Writes the candidates in the format that the file's ending names."""
    target = Path(path).expanduser()
    data = exporter(target.suffix)(slate)
    with staged_in(target.parent) as scratch:
        (scratch / target.name).write_bytes(data)
        (scratch / target.name).replace(target)


def exporter(suffix: str) -> Callable[[Slate], bytes]:
    formats = {".csv": _csv, ".jsonl": _json_lines}
    if suffix.lower() not in formats:
        raise GdcError(f"Cannot export to “{suffix}”; the file's name must end in {' or '.join(formats)}.")
    return formats[suffix.lower()]


def _csv(slate: Slate) -> bytes:
    source = {
        key: json.dumps(value, ensure_ascii=False) if isinstance(value, list) else value
        for key, value in slate.source.items()
    }
    if len(source.get("rules", "")) > 32_000:  # An Excel cell holds 32,767 characters.
        source["rules"] = "Too long for a cell: export as JSON Lines to keep them."
    # A rule may itself be named "text" or "seed".
    columns = [f"rule: {name}" if name in ("text", *source) else name for name in slate.wanted]
    rows = [[each.text, *(int(each.met[name]) for name in slate.wanted), *source.values()] for each in slate.candidates]
    table = io.StringIO()
    writer = csv.writer(table)
    writer.writerow(map(_inert, ["text", *columns, *source]))
    writer.writerows(map(_inert, row) for row in rows)
    return table.getvalue().encode("utf-8-sig")  # Excel needs the BOM to read UTF-8.


def _inert(cell: object) -> object:
    """A spreadsheet takes a cell that begins with one of these for a formula, unless an apostrophe leads."""
    return f"'{cell}" if isinstance(cell, str) and cell.lstrip().startswith(tuple("=+-@＝＋－＠")) else cell


def _json_lines(slate: Slate) -> bytes:
    lines = (
        {"text": each.text, "met": each.met, "spans": [asdict(span) for span in each.spans], **slate.source}
        for each in slate.candidates
    )
    return "".join(json.dumps(line, ensure_ascii=False) + "\n" for line in lines).encode()
