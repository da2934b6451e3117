"""A draft's text in the store: as last written whole, and the edits since, so that a key does not rewrite a novel."""

from sqlite3 import Connection
from typing import NamedTuple

from gdc_core.studio.drafts import MAX_DRAFT_BYTES
from gdc_models.errors import GdcError

MAX_EDITS = 200
_UNITS = "utf-16-le"


class Edit(NamedTuple):
    """Puts `text` in place of a range, which is counted in UTF-16 units, as the page counts."""

    start: int
    end: int
    text: str


def check_length(characters: int) -> None:
    if characters > MAX_DRAFT_BYTES:
        raise GdcError(f"The draft is longer than the limit of {MAX_DRAFT_BYTES:,} characters.")


def read_text(db: Connection, draft: int) -> str:
    if (row := db.execute("SELECT text FROM texts WHERE draft = ?", (draft,)).fetchone()) is None:
        raise GdcError("That draft is not in this data folder.")
    text: str = row[0]
    edits = db.execute("SELECT start, end, text FROM edits WHERE draft = ? ORDER BY id", (draft,)).fetchall()
    if not edits:
        return text
    units = bytearray(text.encode(_UNITS))
    for start, end, inserted in edits:
        units[2 * start : 2 * end] = inserted.encode(_UNITS)
    return units.decode(_UNITS, "replace")


def write_text(db: Connection, draft: int, text: str) -> None:
    check_length(len(text))
    db.execute("INSERT OR REPLACE INTO texts VALUES (?, ?)", (draft, text))
    db.execute("DELETE FROM edits WHERE draft = ?", (draft,))


def change_text(db: Connection, draft: int, change: str | Edit) -> None:
    if isinstance(change, str):
        write_text(db, draft, change)
        return
    db.execute("INSERT INTO edits (draft, start, end, text) VALUES (?, ?, ?, ?)", (draft, *change))
    if db.execute("SELECT count(*) FROM edits WHERE draft = ?", (draft,)).fetchone()[0] >= MAX_EDITS:
        write_text(db, draft, read_text(db, draft))
