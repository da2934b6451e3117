"""Earlier states of a draft's text. Those with a name are the writer's, and only the writer removes them."""

import json
import time
import zlib
from sqlite3 import Connection
from typing import Any

from gdc_core.studio.database import Database
from gdc_core.studio.texts import Edit, read_text
from gdc_models.errors import GdcError

INTERVAL_SECONDS = 600
# An edit that removes this much may be a slip that is noticed only after undo has forgotten it.
LARGE_CUT = 500
KEPT_LATEST = 30
KEPT_DAYS = 30


class Snapshots:
    def __init__(self, database: Database) -> None:
        self._database = database

    def listing(self, draft: int) -> list[dict[str, Any]]:
        with self._database.transaction() as db:
            query = "SELECT id, taken_at, name, characters FROM snapshots WHERE draft = ? ORDER BY id DESC"
            return [dict(row) for row in db.execute(query, (draft,))]

    def take(self, draft: int, name: str) -> None:
        with self._database.transaction() as db:
            _take(db, draft, " ".join(name.split()), read_text(db, draft))

    def read(self, id: int) -> dict[str, Any]:
        with self._database.transaction() as db:
            row = db.execute("SELECT zipped_text, accepted FROM snapshots WHERE id = ?", (id,)).fetchone()
        if row is None:
            raise GdcError("That snapshot has been deleted.")
        return {"text": zlib.decompress(row[0]).decode(), "accepted": json.loads(row[1])}

    def delete(self, id: int) -> None:
        with self._database.transaction() as db:
            db.execute("DELETE FROM snapshots WHERE id = ?", (id,))


def keep_if_due(db: Connection, draft: int, coming: str | Edit) -> None:
    """Call it before the text changes."""
    latest = db.execute("SELECT max(taken_at) FROM snapshots WHERE draft = ?", (draft,)).fetchone()[0] or 0
    is_due = time.time() - latest >= INTERVAL_SECONDS
    if isinstance(coming, Edit):
        is_due |= coming.end - coming.start >= LARGE_CUT
        if not is_due:
            return
    text = read_text(db, draft)
    if text.strip() and (is_due or len(text) - len(coming) >= LARGE_CUT):
        _take(db, draft, "", text)


def _take(db: Connection, draft: int, name: str, text: str) -> None:
    zipped = zlib.compress(text.encode(), 1)
    latest = db.execute("SELECT zipped_text FROM snapshots WHERE draft = ? ORDER BY id DESC", (draft,)).fetchone()
    if not name and latest and latest[0] == zipped:
        return
    accepted = db.execute("SELECT value FROM views WHERE draft = ? AND name = 'accepted'", (draft,)).fetchone()
    db.execute(
        "INSERT INTO snapshots (draft, taken_at, name, characters, accepted, zipped_text) VALUES (?, ?, ?, ?, ?, ?)",
        (draft, time.time(), name, len(text), accepted[0] if accepted else "[]", zipped),
    )
    # Of the unnamed ones, the latest stay, and the first of each of the latest days of writing.
    db.execute(
        """WITH unnamed AS (SELECT id, taken_at FROM snapshots WHERE draft = ? AND name = '')
        DELETE FROM snapshots WHERE id IN (SELECT id FROM unnamed)
        AND id NOT IN (SELECT id FROM unnamed ORDER BY id DESC LIMIT ?)
        AND id NOT IN (
            SELECT min(id) FROM unnamed GROUP BY date(taken_at, 'unixepoch', 'localtime') ORDER BY 1 DESC LIMIT ?)""",
        (draft, KEPT_LATEST, KEPT_DAYS),
    )
