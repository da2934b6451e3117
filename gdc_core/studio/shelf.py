"""The writer's saved drafts, each with its rules and the state of its view."""

import json
import time
from collections.abc import Mapping
from contextlib import suppress
from sqlite3 import Connection, Row
from typing import Any, NamedTuple

from gdc_core.studio.database import Database, write_setting
from gdc_core.studio.snapshots import keep_if_due
from gdc_core.studio.texts import Edit, change_text, read_text, write_text
from gdc_models.errors import GdcError

UNTITLED = "Untitled"
MAX_TITLE_CHARACTERS = 200
BATCH_TABLES = ("batches", "lines", "table_files")


class Saved(NamedTuple):
    """The draft and revision that now hold the text."""

    id: int
    revision: int
    title: str


class Shelf:
    def __init__(self, database: Database) -> None:
        self._database = database

    def listing(self) -> list[dict[str, Any]]:
        """The latest first, deleted ones included."""
        with self._database.transaction() as db:
            rows = db.execute(
                """SELECT id, title, state, revision, saved_at FROM drafts WHERE state != 'erased'
                ORDER BY saved_at DESC, id DESC"""
            )
            return [dict(row) for row in rows]

    def create(self, title: str = UNTITLED, text: str = "", rules: Any = (), view: Mapping[str, Any] = {}) -> int:
        with self._database.transaction() as db:
            return _create(db, title, text, rules, view)

    def open(self, id: int | None = None, untitled: str = UNTITLED) -> dict[str, Any]:
        """Without an id, or if that draft has been deleted: the one that was open last, or else a new one."""
        last = self._database.setting("draft")
        with self._database.transaction() as db:
            row = db.execute(
                "SELECT id FROM drafts WHERE state = 'open' ORDER BY id IS ? DESC, id IS ? DESC, saved_at DESC",
                (id, last),
            ).fetchone()
            draft = _read(db, row[0] if row else _create(db, untitled, "", (), {}))
        with suppress(GdcError):  # On a full disk it can still be read and downloaded.
            self._database.set_setting("draft", draft["id"])
        return draft

    def read(self, id: int) -> dict[str, Any]:
        with self._database.transaction() as db:
            return _read(db, id)

    def put(self, draft: Mapping[str, Any]) -> None:
        """Takes a draft as `read` gave it, unless the store has a later revision."""
        id, values = draft["id"], (draft["title"], draft["revision"], json.dumps(draft["rules"]), time.time())
        with self._database.transaction() as db:
            stored = db.execute("SELECT revision FROM drafts WHERE id = ?", (id,)).fetchone()
            if not stored or stored[0] < draft["revision"]:
                db.execute(
                    "INSERT OR REPLACE INTO drafts (id, title, revision, rules, saved_at) VALUES (?, ?, ?, ?, ?)",
                    (id, *values),
                )
                write_text(db, id, draft["text"])
                _write_view(db, id, draft["view"])

    def save(
        self, id: int, revision: int, tab: str, change: str | Edit | None, rules: Any, view: Mapping[str, Any] = {}
    ) -> Saved | None:
        """`change` is the whole text, or an edit to the text of `revision`, or None if that text still stands.

        Returns None if only the whole text will do. If another tab has saved since `revision`, its version stays
        and this one becomes a new draft.
        """
        with self._database.transaction() as db:
            row = _find(db, id)
            if not (row and row["revision"] == revision):
                if not isinstance(change, str):
                    return None
                # A tab whose last reply was lost has an old revision, but no conflict.
                if not (row and row["saved_by"] == tab):
                    title = f"{row['title'] if row else UNTITLED} (second version, {time.strftime('%d %b %H:%M')})"
                    fork = _create(db, title, change, rules, view)
                    _copy_batch(db, id, fork)
                    write_setting(db, "draft", fork)
                    return Saved(fork, 0, draft_row(db, fork)["title"])
            if change is not None:
                keep_if_due(db, id, change)
                change_text(db, id, change)
            db.execute(
                """UPDATE drafts SET rules = ?, revision = revision + 1, saved_by = ?, saved_at = ?, state = 'open'
                WHERE id = ?""",
                (json.dumps(rules), tab, time.time(), id),
            )
            _write_view(db, id, view)
            return Saved(id, row["revision"] + 1, row["title"])

    def save_view(self, id: int, view: Mapping[str, Any]) -> None:
        with self._database.transaction() as db:
            _write_view(db, id, view)

    def rename(self, id: int, title: str) -> str:
        with self._database.transaction() as db:
            title = _free_title(db, title, id)
            db.execute("UPDATE drafts SET title = ? WHERE id = ?", (title, id))
        return title

    def duplicate(self, id: int) -> int:
        with self._database.transaction() as db:
            draft = _read(db, id)
            copy = _create(db, draft["title"], draft["text"], draft["rules"], draft["view"])
            _copy_batch(db, id, copy)
        return copy

    def set_deleted(self, id: int, is_deleted: bool) -> None:
        """A deleted draft is whole, and stays so until it is erased."""
        with self._database.transaction() as db:
            draft_row(db, id)
            db.execute("UPDATE drafts SET state = ? WHERE id = ?", ("deleted" if is_deleted else "open", id))

    def erase(self, id: int) -> None:
        with self._database.transaction() as db:
            if draft_row(db, id)["state"] != "deleted":
                raise GdcError("That draft is in use again, so it was not erased.")
            db.execute("UPDATE drafts SET state = 'erased', title = '', rules = '[]' WHERE id = ?", (id,))
            for table in ("texts", "edits", "views", "snapshots", "candidates", *BATCH_TABLES):
                db.execute(f"DELETE FROM {table} WHERE draft = ?", (id,))
            db.execute("DELETE FROM sources WHERE id NOT IN (SELECT source FROM candidates)")


def _find(db: Connection, id: int) -> Row | None:
    row: Row | None = db.execute("SELECT * FROM drafts WHERE id = ? AND state != 'erased'", (id,)).fetchone()
    return row


def draft_row(db: Connection, id: int) -> Row:
    if (row := _find(db, id)) is None:
        raise GdcError("That draft is not in this data folder.")
    return row


def _read(db: Connection, id: int) -> dict[str, Any]:
    row, view = draft_row(db, id), db.execute("SELECT name, value FROM views WHERE draft = ?", (id,))
    return {
        **{name: row[name] for name in ("id", "title", "revision")},
        "text": read_text(db, id),
        "rules": json.loads(row["rules"]),
        "view": {name: json.loads(value) for name, value in view},
    }


def _create(db: Connection, title: str, text: str, rules: Any, view: Mapping[str, Any]) -> int:
    values = (_free_title(db, title), json.dumps(rules), time.time())
    id: int = db.execute(
        "INSERT INTO drafts (title, rules, saved_at) VALUES (?, ?, ?) RETURNING id", values
    ).fetchone()[0]
    write_text(db, id, text)
    _write_view(db, id, view)
    return id


def _copy_batch(db: Connection, id: int, copy: int) -> None:
    for table in BATCH_TABLES:
        _, *columns = (row["name"] for row in db.execute(f"PRAGMA table_info({table})"))
        db.execute(f"INSERT INTO {table} SELECT ?, {', '.join(columns)} FROM {table} WHERE draft = ?", (copy, id))
    db.execute("UPDATE batches SET running = 0 WHERE draft = ?", (copy,))


def _free_title(db: Connection, title: str, owner: int | None = None) -> str:
    title = " ".join(title.split())[:MAX_TITLE_CHARACTERS] or UNTITLED
    taken = {row[0] for row in db.execute("SELECT title FROM drafts WHERE state = 'open' AND id IS NOT ?", (owner,))}
    titles = (title, *(f"{title} {number}" for number in range(2, len(taken) + 2)))
    return next(each for each in titles if each not in taken)


def _write_view(db: Connection, id: int, view: Mapping[str, Any]) -> None:
    db.executemany(
        "INSERT OR REPLACE INTO views SELECT id, ?, ? FROM drafts WHERE id = ? AND state != 'erased'",
        [(name, json.dumps(value), id) for name, value in view.items()],
    )
