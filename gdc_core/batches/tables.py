"""Reads a table as people save them: with any of three separators, empty rows, a title, units or totals."""

import csv
import io
import os
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime, time
from itertools import islice
from pathlib import Path
from typing import Any

from gdc_core.files import check_unpacked_size, decode_as_saved, read_bytes, within_limit
from gdc_models.errors import GdcError, first_line

Value = str | int | float
Table = list[dict[str, Value]]

MAX_TABLE_BYTES = 32 * 2**20
# Room for the largest batch, with titles and a footer.
MAX_ROWS = 10_100
MAX_COLUMNS = 200
HEADER_WITHIN = 20
SEPARATORS = ",;\t"
NO_SEPARATOR = "\x1f"
ROWS_COMPARED = 50
TOTALS = {"total", "totals", "grand total", "sum", "合計", "総計"}
_Rows = list[list[Value]]


def column_key(name: object) -> str:
    return " ".join(str(name).split()).casefold()


def read_table(path: str | os.PathLike[str], columns: Sequence[str] = ()) -> Table:
    """The rows of a CSV file or of a workbook's first sheet. The header is the row that has `columns`."""
    return table_from_bytes(read_bytes(Path(path), "table", MAX_TABLE_BYTES), os.fspath(path), columns)


def table_from_bytes(data: bytes, name: str, columns: Sequence[str] = ()) -> Table:
    within_limit(data, f"The table {name}", MAX_TABLE_BYTES)
    suffix = Path(name).suffix.lower()
    if suffix not in (".csv", ".tsv", ".txt", ".xlsx"):
        raise GdcError(f"{name} cannot be opened as a table; save it as .xlsx or .csv first.")
    rows = _sheet(data, name) if suffix == ".xlsx" else _separated(decode_as_saved(data, name), name, columns)
    if not rows:
        raise GdcError(f"The table {name} is empty.")
    if (top := _header_row(rows, columns)) is None:
        header = rows[_header_row(rows, ()) or 0]
        absent = next(each for each in columns if column_key(each) not in map(column_key, header))
        raise GdcError(f"The table {name} has no column “{absent}”, only {', '.join(map(str, header))}.")
    header, rows = rows[top], _records(rows[top + 1 :])
    if not rows:
        raise GdcError(f"The table {name} has no rows under its header.")
    names = _names(header, rows, name, is_sheet=suffix == ".xlsx")
    return [{column: row[index] if index < len(row) else "" for index, column in names.items()} for row in rows]


def _header_row(rows: _Rows, columns: Sequence[str]) -> int | None:
    """Of the first rows that have the columns, the first with more than one cell: a title has one."""
    wanted = set(map(column_key, columns))
    fitting = [index for index, row in enumerate(rows[:HEADER_WITHIN]) if wanted <= set(map(column_key, row))]
    return min(fitting, key=lambda index: sum(cell != "" for cell in rows[index]) < 2, default=None)


def _records(rows: _Rows) -> _Rows:
    """Without a row of units under the header, or a row of totals or a closing fence at the foot."""

    def is_figure(cell: Value) -> bool:
        return any(map(str.isdigit, str(cell)))

    if rows and rows[-1] == ["```"]:
        rows = rows[:-1]
    if len(rows) > 2:
        label, *sums = (cell for cell in rows[-1] if cell != "")
        rows = rows[:-1] if column_key(label).rstrip(":") in TOTALS and sums and all(map(is_figure, sums)) else rows
    if len(rows) > 1 and rows[0][0] == "":
        units = [index for index, cell in enumerate(rows[0]) if cell != ""]
        figures = [[is_figure(row[index]) for row in rows if index < len(row) and row[index] != ""] for index in units]
        rows = rows[1:] if all(below and all(below) and not unit for unit, *below in figures) else rows
    return rows


def _names(header: list[Value], rows: _Rows, name: str, is_sheet: bool) -> dict[int, str]:
    names = {index: " ".join(str(cell).split()) for index, cell in enumerate(header) if cell != ""}
    keys = list(map(column_key, names.values()))
    if twice := [each for each in names.values() if keys.count(column_key(each)) > 1]:
        raise GdcError(f"The table {name} has two columns named “{twice[0]}”; rename one.")
    for row in rows:
        if len(row) > len(header) and not is_sheet:
            raise GdcError(
                f"In {name}, the row that begins “{row[0]}” has more cells than the header. Name every column, "
                "and put quotes round a cell that holds the separator."
            )
        names |= {index: f"column {index + 1}" for index, cell in enumerate(row) if cell != "" and index not in names}
    return dict(sorted(names.items()))


def _separated(text: str, name: str, columns: Sequence[str]) -> _Rows:
    """The right separator cuts most rows alike. `csv.Sniffer` cannot tell, with a title above the header."""

    def read(separator: str, strict: bool) -> Iterator[list[str]]:
        return csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True, strict=strict)

    def evenness(separator: str) -> tuple[int, int]:
        widths = Counter(len(row) for row in islice(read(separator, False), ROWS_COMPARED) if len(row) > 1)
        return max(((count, width) for width, count in widths.items()), default=(0, 0))

    try:
        separator = max(SEPARATORS, key=evenness)
        # Strictly, because an unclosed quote would swallow the rows after it.
        rows = _filled(read(separator, True), name)
        top = _header_row(rows, columns) if columns or evenness(separator)[0] > 1 else 0
        # A list of one column may have commas in its cells and no quotes round them.
        is_list = rows and top is not None and len(rows[top]) == 1 < max(map(len, rows))
        return _filled(read(NO_SEPARATOR, True), name) if is_list else rows
    except csv.Error as error:
        raise GdcError(f"The table {name} cannot be read ({error}); check that its quotes are closed.") from None


def _sheet(data: bytes, name: str) -> _Rows:
    from openpyxl import load_workbook  # It would slow every start.

    try:
        check_unpacked_size(data)
        sheet = load_workbook(io.BytesIO(data), read_only=True, data_only=True).worksheets[0]
        sheet.reset_dimensions()  # Some programs record them wrongly.
        return _filled((map(_value, row) for row in sheet.iter_rows()), name)
    except GdcError:
        raise
    except Exception as error:  # A damaged archive or workbook fails in many ways.
        raise GdcError(f"{name} cannot be opened as an Excel workbook: {first_line(error)}.") from error


def _value(cell: Any) -> Value:
    value = cell.value
    if isinstance(value, datetime):
        return str(value.date() if value.time() == time() else value)
    if type(value) not in (int, float):
        return "" if value is None else str(value)
    # A code such as 007 and a percentage mean what they show.
    if set(cell.number_format) == {"0"} and value == int(value) and len(str(int(value))) < len(cell.number_format):
        return str(int(value)).zfill(len(cell.number_format))
    number: Value = f"{100 * value:.10g}%" if cell.number_format.endswith("%") else value
    return number


def _filled(rows: Iterable[Iterable[Value]], name: str) -> _Rows:
    """Without empty rows, or the empty cells that end a row."""
    kept: _Rows = []
    for row in rows:
        cells = [cell.replace("\r\n", "\n") if isinstance(cell, str) else cell for cell in row]
        cells = [cell.strip() if isinstance(cell, str) else cell for cell in cells]
        while cells and cells[-1] == "":
            cells.pop()
        kept += [cells] if cells else []
        if len(kept) > MAX_ROWS or len(cells) > MAX_COLUMNS:
            raise GdcError(f"The table {name} is past the limit of 10,000 rows or {MAX_COLUMNS} columns.")
    return kept
