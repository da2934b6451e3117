"""Each draft's batch in the store: what was last asked for, its table, and its lines."""

import json
from dataclasses import asdict
from sqlite3 import Row
from typing import Any

from gdc_core.batches.batch import Batch, Line
from gdc_core.rules.rule import legend
from gdc_core.sampling.slate import Span
from gdc_core.studio.database import Database

PAGE_SIZE = 100
SETTINGS = ("brief", "count", "samples", "template", "length", "min_words", "max_words", "max_chars", "seed")
_SHOWN = {
    "current": "NOT rejected AND NOT spare",
    "locked": "locked AND NOT rejected",
    "spare": "spare AND NOT rejected",
    "rejected": "rejected",
}
_COUNTING = "NOT rejected AND NOT spare AND fault IS NULL"


class BatchStore:
    """A line's number is its index in `all_lines`."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def load(self, draft: int, only: int | None = None) -> Batch | None:
        """With `only`, it has that line alone."""
        with self._database.transaction() as db:
            row = db.execute("SELECT settings, table_rows FROM batches WHERE draft = ?", (draft,)).fetchone()
            query = "SELECT * FROM lines WHERE draft = ? AND number = coalesce(?, number) ORDER BY number"
            lines = list(map(_line, db.execute(query, (draft, only))))
        return Batch(**json.loads(row[0]), table=json.loads(row[1]), all_lines=lines) if row else None

    def find_line(self, draft: int, number: int, text: str, other_text: str | None) -> int:
        """Of the lines with either text, the nearest to `number`; or else the first free number."""
        with self._database.transaction() as db:
            query = "SELECT number FROM lines WHERE draft = ? AND text IN (?, ?) ORDER BY abs(number - ?)"
            found = db.execute(query, (draft, text, other_text, number)).fetchone()
            return int((found or db.execute("SELECT count(*) FROM lines WHERE draft = ?", (draft,)).fetchone())[0])

    def begin(self, draft: int, batch: Batch) -> None:
        """Replaces the draft's batch, and marks it as running."""
        settings = {name: getattr(batch, name) for name in SETTINGS}
        settings["rules"] = [rule.to_dict() for rule in batch.parsed_rules]
        values = (draft, batch.total, json.dumps(settings), json.dumps(batch.table))
        with self._database.transaction() as db:
            db.execute("INSERT OR REPLACE INTO batches VALUES (?, 1, '', ?, ?, ?)", values)
            db.execute("DELETE FROM lines WHERE draft = ?", (draft,))
            db.executemany(_INSERT, _rows(draft, batch, 0, 0))

    def save_lines(self, draft: int, batch: Batch, start: int = 0, offset: int = 0) -> None:
        """From `all_lines[start]` on. `offset` is the number of `all_lines[0]`."""
        with self._database.transaction() as db:
            if db.execute("SELECT 1 FROM batches WHERE draft = ?", (draft,)).fetchone():
                db.executemany(_INSERT, _rows(draft, batch, start, offset))

    def end(self, draft: int, message: str) -> None:
        with self._database.transaction() as db:
            db.execute("UPDATE batches SET running = 0, message = ? WHERE draft = ?", (message, draft))

    def running(self) -> int | None:
        with self._database.transaction() as db:
            row = db.execute("SELECT draft FROM batches WHERE running").fetchone()
        return row[0] if row else None

    def summary(self, draft: int) -> dict[str, Any] | None:
        with self._database.transaction() as db:
            row = db.execute(
                "SELECT running, message, total, settings FROM batches WHERE draft = ?", (draft,)
            ).fetchone()
            counts = db.execute(
                f"""SELECT total({_COUNTING}), total({_SHOWN["current"]} AND fault IS NOT NULL)
                FROM lines WHERE draft = ?""",
                (draft,),
            ).fetchone()
        if row is None:
            return None
        rules = legend(json.loads(row["settings"])["rules"])
        facts = {name: row[name] for name in ("running", "message", "total")}
        return facts | {"rules": rules, "made": int(counts[0]), "faulty": int(counts[1])}

    def page(self, draft: int, shown: str | list[int], page: int) -> dict[str, Any]:
        """`shown` names a kind of line, or lists numbers."""
        is_list = isinstance(shown, list)
        condition = _SHOWN[shown] if isinstance(shown, str) else "number IN (SELECT value FROM json_each(?))"
        values = (draft, json.dumps(shown)) if is_list else (draft,)
        with self._database.transaction() as db:
            count = db.execute(f"SELECT count(*) FROM lines WHERE draft = ? AND {condition}", values).fetchone()[0]
            pages = max(1, -(-count // PAGE_SIZE))
            page = min(page, pages - 1)
            query = f"SELECT * FROM lines WHERE draft = ? AND {condition} ORDER BY row, number LIMIT ? OFFSET ?"
            rows = db.execute(query, (*values, PAGE_SIZE, page * PAGE_SIZE)).fetchall()
        lines = [asdict(_line(row)) | {name: row[name] for name in ("number", "fault", "about")} for row in rows]
        return {"lines": lines, "page": page, "pages": pages}

    def table_file(self, draft: int) -> tuple[str, bytes] | None:
        with self._database.transaction() as db:
            row = db.execute("SELECT name, data FROM table_files WHERE draft = ?", (draft,)).fetchone()
        return (row[0], row[1]) if row else None

    def set_table_file(self, draft: int, file: tuple[str, bytes] | None) -> None:
        with self._database.transaction() as db:
            db.execute("DELETE FROM table_files WHERE draft = ?", (draft,))
            if file:
                db.execute("INSERT INTO table_files VALUES (?, ?, ?)", (draft, *file))


_INSERT = f"INSERT OR REPLACE INTO lines VALUES ({', '.join('?' * 11)})"


def _rows(draft: int, batch: Batch, start: int, offset: int) -> list[tuple[object, ...]]:
    rows: list[tuple[object, ...]] = []
    for number, line in enumerate(batch.all_lines[start:], start + offset):
        spans = [(span.rule, span.start, span.end) for span in line.spans]
        details = json.dumps({"met": line.met, "spans": spans, "source": line.source})
        about = batch.filled_template(line.row) if line.row is not None and 0 <= line.row < len(batch.table) else ""
        state = (line.locked, line.rejected, line.spare, batch.fault(line))
        rows.append((draft, number, line.row, *state, line.checked, line.text, about, details))
    return rows


def _line(row: Row) -> Line:
    details = json.loads(row["details"])
    spans = [Span(*span) for span in details["spans"]]
    locked, rejected, spare = (bool(row[name]) for name in ("locked", "rejected", "spare"))
    return Line(
        row["text"], details["met"], spans, row["row"], locked, rejected, spare, details["source"], row["checked"]
    )
