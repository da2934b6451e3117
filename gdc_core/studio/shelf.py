"""The writer's saved drafts, each with its rules and the state of its view."""

import json
import time
from typing import Any

from gdc_core.studio.database import Database
from gdc_core.studio.drafts import MAX_DRAFT_BYTES
from gdc_models.errors import GdcError

UNTITLED = "Untitled"
MISSING = "That draft is not in this data folder."


class Shelf:
    def __init__(self, database: Database) -> None:
        self._database = database

    def titles(self) -> list[dict[str, Any]]:
        with self._database.transaction() as db:
            return [dict(row) for row in db.execute("SELECT id, title FROM drafts ORDER BY id DESC")]

    def create(self, title: str = UNTITLED, text: str = "", rules: Any = ()) -> int:
        with self._database.transaction() as db:
            taken = {row[0] for row in db.execute("SELECT title FROM drafts")}
            titles = (title, *(f"{title} {number}" for number in range(2, len(taken) + 2)))
            values = (next(each for each in titles if each not in taken), json.dumps(rules), text)
            return int(db.execute("INSERT INTO drafts (title, rules, text) VALUES (?, ?, ?)", values).lastrowid or 0)

    def open(self, id: int | None = None) -> dict[str, Any]:
        """Without an id, the draft that was open last."""
        id = id or self._database.setting("draft") or self.create()
        with self._database.transaction() as db:
            row = db.execute("SELECT id, title, revision, rules, text FROM drafts WHERE id = ?", (id,)).fetchone()
            view = db.execute("SELECT name, value FROM views WHERE draft = ?", (id,)).fetchall()
        if row is None:
            raise GdcError(MISSING)
        self._database.set_setting("draft", id)
        return {
            **row,
            "rules": json.loads(row["rules"]),
            "view": {name: json.loads(value) for name, value in view},
        }

    def text(self, id: int) -> str:
        with self._database.transaction() as db:
            row = db.execute("SELECT text FROM drafts WHERE id = ?", (id,)).fetchone()
        if row is None:
            raise GdcError(MISSING)
        return str(row[0])

    def save(self, id: int, revision: int, tab: str, text: str, rules: Any) -> tuple[int, int]:
        """Returns the id and revision now holding the text.

        If another tab has saved since `revision`, its version stays and this one becomes a new draft.
        """
        if len(text) > MAX_DRAFT_BYTES:
            raise GdcError(f"The draft is longer than the limit of {MAX_DRAFT_BYTES:,} characters.")
        with self._database.transaction() as db:
            # A tab whose last reply was lost has an old revision, but no conflict.
            saved = db.execute(
                """UPDATE drafts SET text = ?, rules = ?, revision = revision + 1, saved_by = ?
                WHERE id = ? AND (revision = ? OR saved_by = ?) RETURNING revision""",
                (text, json.dumps(rules), tab, id, revision, tab),
            ).fetchone()
            original = db.execute("SELECT title FROM drafts WHERE id = ?", (id,)).fetchone()
        if not saved:
            title = original[0] if original else UNTITLED
            id = self.create(f"{title} (second version, {time.strftime('%d %b %H:%M')})", text, rules)
        self._database.set_setting("draft", id)
        return id, saved[0] if saved else 0

    def save_view(self, id: int, view: dict[str, Any]) -> None:
        with self._database.transaction() as db:
            rows = [(id, name, json.dumps(value)) for name, value in view.items()]
            db.executemany("INSERT OR REPLACE INTO views VALUES (?, ?, ?)", rows)

    def rename(self, id: int, title: str) -> None:
        with self._database.transaction() as db:
            db.execute("UPDATE drafts SET title = ? WHERE id = ?", (title.strip() or UNTITLED, id))
