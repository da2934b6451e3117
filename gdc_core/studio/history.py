"""Every suggestion that a draft was offered, and the writer's stars."""

import json
import time
from dataclasses import asdict
from typing import Any

from gdc_core.sampling.slate import Candidate, Slate, Span
from gdc_core.studio.database import Database
from gdc_core.studio.export import Export, Item
from gdc_core.studio.shelf import draft_row

PAGE_SIZE = 40


class History:
    def __init__(self, database: Database) -> None:
        self._database = database

    def keep(self, draft: int, lead: str, slate: Slate) -> list[dict[str, Any]]:
        """Each candidate's id and star. `lead` is the text that they continue; one dealt again is kept once."""
        source, kept = json.dumps(slate.source), []
        with self._database.transaction() as db:
            draft_row(db, draft)  # Another tab may have erased it.
            # A long word list is stored once, however many slates it made.
            db.execute("INSERT OR IGNORE INTO sources (source) VALUES (?)", (source,))
            source_id = db.execute("SELECT id FROM sources WHERE source = ?", (source,)).fetchone()[0]
            for each in slate.candidates:
                marks = json.dumps({"met": each.met, "spans": [asdict(span) for span in each.spans]})
                row = db.execute(
                    """INSERT INTO candidates (draft, written_at, source, lead, text, marks) VALUES (?, ?, ?, ?, ?, ?)
                    ON CONFLICT DO UPDATE SET source = excluded.source, marks = excluded.marks
                    RETURNING id, starred""",
                    (draft, time.time(), source_id, lead, each.text, marks),
                )
                kept.append(dict(row.fetchone()))
        return kept

    def star(self, id: int, starred: bool) -> None:
        with self._database.transaction() as db:
            db.execute("UPDATE candidates SET starred = ? WHERE id = ?", (starred, id))

    def starred(self, draft: int) -> Export:
        items = [
            Item(Candidate(each["text"], each["met"], [Span(**span) for span in each["spans"]]), each["source"])
            for each in reversed(self.page(draft, starred=True, size=-1))
        ]
        return Export(items, list({name: None for item in items for name in item.candidate.met}))

    def page(
        self, draft: int, starred: bool = False, containing: str = "", before: int | None = None, size: int = PAGE_SIZE
    ) -> list[dict[str, Any]]:
        """The latest first. `before` is the last id of the page before."""
        with self._database.transaction() as db:
            db.create_function("folded", 1, str.casefold)
            rows = db.execute(
                """SELECT candidates.id, written_at, lead, text, marks, starred, sources.source
                FROM candidates JOIN sources ON sources.id = candidates.source
                WHERE draft = ? AND starred >= ? AND instr(folded(text), ?) AND candidates.id < ?
                ORDER BY candidates.id DESC LIMIT ?""",
                (draft, starred, containing.casefold(), before or 2**62, size),
            ).fetchall()
        sources = {source: json.loads(source) for source in {row["source"] for row in rows}}
        facts = ("id", "written_at", "lead", "text", "starred")
        return [
            {fact: row[fact] for fact in facts} | json.loads(row["marks"]) | {"source": sources[row["source"]]}
            for row in rows
        ]
