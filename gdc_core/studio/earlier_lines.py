"""Reads an exported batch back, as the writer has edited it."""

import json
import os
from pathlib import Path
from typing import Any

from gdc_core.batches.batch import Batch, Line
from gdc_core.batches.tables import MAX_TABLE_BYTES, column_key, read_table
from gdc_core.files import decode_as_saved, read_bytes
from gdc_core.studio.export import from_csv_cell
from gdc_models.errors import GdcError

_NO = ("", "0", "0.0", "false", "no")


def import_lines(batch: Batch, path: str | os.PathLike[str]) -> None:
    """Puts the lines of a .csv, .xlsx or .jsonl file in place of the batch's own."""
    path = Path(path)
    records = _json_records(path) if path.suffix.lower() == ".jsonl" else _table_records(path)
    lines: list[Line] = []
    rows: dict[object, tuple[int, dict[str, object]]] = {}
    for record in records:
        if not (text := str(record.get("text", "")).strip()):
            continue
        seed = str(record.get("seed") or 0)
        source = {name: record.get(name) or None for name in ("model", "adapter")}
        locked, rejected = (str(record.get(name, "")).lower() not in _NO for name in ("locked", "rejected"))
        row = None
        if batch.table:
            cells = {
                name: record.get(column_key(f"table: {name}"), record.get(column_key(name))) for name in batch.table[0]
            }
            # Two rows with the same cells differ in their number.
            row = rows.setdefault((str(record.get("row")), str(cells)), (len(rows), cells))[0]
        source["seed"] = int(seed) if seed.isdecimal() and source["model"] else None
        lines.append(Line(text, row=row, locked=locked, rejected=rejected, source=source))
    batch.adopt(lines, [cells for _, cells in rows.values()])


def _table_records(path: Path) -> list[dict[str, Any]]:
    is_csv = path.suffix.lower() != ".xlsx"
    return [
        {column_key(name): from_csv_cell(str(cell)) if is_csv else cell for name, cell in row.items()}
        for row in read_table(path, ["text"])
    ]


def _json_records(path: Path) -> list[dict[str, Any]]:
    text = decode_as_saved(read_bytes(path, "batch", MAX_TABLE_BYTES), str(path), ["utf_8", "utf_16"])
    try:
        records = [json.loads(line) for line in text.split("\n") if line.strip()]
        return [
            record | {column_key(f"table: {name}"): cell for name, cell in record.get("columns", {}).items()}
            for record in records
        ]
    except (ValueError, TypeError, AttributeError):
        raise GdcError(f"{path} must hold one JSON object on each line.") from None
