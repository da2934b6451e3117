"""The SQLite file that the app and the trainer share."""

import json
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from itertools import chain
from pathlib import Path
from typing import Any

from gdc_core.files import PRIVATE
from gdc_models.errors import GdcError

FILE_NAME = "store.sqlite"
SPARE_FOLDER = "spare"
# Entry n takes a store from format n to n + 1. Released entries never change.
MIGRATIONS = [
    [
        """CREATE TABLE drafts (
            id INTEGER PRIMARY KEY, title TEXT NOT NULL, revision INTEGER NOT NULL DEFAULT 0, saved_by TEXT,
            rules TEXT NOT NULL, text TEXT NOT NULL)""",
        # Apart from the text, so that moving the cursor does not rewrite a novel.
        """CREATE TABLE views (
            draft INTEGER NOT NULL REFERENCES drafts, name TEXT NOT NULL, value TEXT NOT NULL,
            PRIMARY KEY (draft, name))""",
        """CREATE TABLE runs (
            id INTEGER PRIMARY KEY AUTOINCREMENT, state TEXT NOT NULL, model TEXT NOT NULL, rules TEXT NOT NULL,
            max_seconds REAL NOT NULL, report TEXT NOT NULL DEFAULT 'null', message TEXT NOT NULL DEFAULT '')""",
        "CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL)",
    ],
    [
        "ALTER TABLE runs ADD COLUMN name TEXT NOT NULL DEFAULT ''",
        "UPDATE runs SET name = 'Run ' || id",
        "ALTER TABLE runs ADD COLUMN effort TEXT NOT NULL DEFAULT 'thorough'",
        "ALTER TABLE runs ADD COLUMN draft INTEGER",
    ],
    [
        # "open", "deleted" or "erased". An erased draft keeps its empty row, so that no other takes its id.
        "ALTER TABLE drafts ADD COLUMN state TEXT NOT NULL DEFAULT 'open'",
        "ALTER TABLE drafts ADD COLUMN saved_at REAL",
        # The texts move out, because SQLite rewrites a whole row to change one column.
        "CREATE TABLE texts (draft INTEGER PRIMARY KEY REFERENCES drafts, text TEXT NOT NULL)",
        "INSERT INTO texts SELECT id, text FROM drafts",
        "ALTER TABLE drafts DROP COLUMN text",
        """CREATE TABLE edits (
            id INTEGER PRIMARY KEY, draft INTEGER NOT NULL REFERENCES drafts,
            start INTEGER NOT NULL, end INTEGER NOT NULL, text TEXT NOT NULL)""",
        """CREATE TABLE snapshots (
            id INTEGER PRIMARY KEY AUTOINCREMENT, draft INTEGER NOT NULL REFERENCES drafts, taken_at REAL NOT NULL,
            name TEXT NOT NULL, characters INTEGER NOT NULL, accepted TEXT NOT NULL, zipped_text BLOB NOT NULL)""",
        "CREATE TABLE sources (id INTEGER PRIMARY KEY, source TEXT NOT NULL UNIQUE)",
        """CREATE TABLE candidates (
            id INTEGER PRIMARY KEY AUTOINCREMENT, draft INTEGER NOT NULL REFERENCES drafts, written_at REAL NOT NULL,
            source INTEGER NOT NULL REFERENCES sources, lead TEXT NOT NULL, text TEXT NOT NULL, marks TEXT NOT NULL,
            starred INTEGER NOT NULL DEFAULT 0, UNIQUE (draft, lead, text))""",
        "CREATE TABLE rule_sets (name TEXT PRIMARY KEY, rules TEXT NOT NULL)",
        """CREATE TABLE batches (
            draft INTEGER PRIMARY KEY REFERENCES drafts, running INTEGER NOT NULL, message TEXT NOT NULL,
            total INTEGER NOT NULL, settings TEXT NOT NULL, table_rows TEXT NOT NULL)""",
        """CREATE TABLE lines (
            draft INTEGER NOT NULL REFERENCES drafts, number INTEGER NOT NULL, row INTEGER,
            locked INTEGER NOT NULL, rejected INTEGER NOT NULL, spare INTEGER NOT NULL, fault TEXT,
            checked TEXT NOT NULL, text TEXT NOT NULL, about TEXT NOT NULL, details TEXT NOT NULL,
            PRIMARY KEY (draft, number))""",
        """CREATE TABLE table_files (
            draft INTEGER PRIMARY KEY REFERENCES drafts, name TEXT NOT NULL, data BLOB NOT NULL)""",
    ],
]


class DamagedStore(GdcError):
    """Part of the file is missing, or it is not a store at all."""


class Database:
    """Each transaction has its own connection, so any thread or process may use it."""

    def __init__(self, folder: Path) -> None:
        if sqlite3.sqlite_version_info < (3, 35):
            raise GdcError(f"This Python has SQLite {sqlite3.sqlite_version}; GDC Writer needs 3.35 or newer.")
        self.folder = folder
        self._path = folder / FILE_NAME
        with self.transaction() as db:
            version = db.execute("PRAGMA user_version").fetchone()[0]
            if version > len(MIGRATIONS):
                raise GdcError(f"{self._path} was made by a newer GDC Writer; upgrade to open it.")
            # To SQLite an emptied file is a new one.
            if version == 0 and (folder / SPARE_FOLDER / FILE_NAME).exists():
                raise self._damaged()
            # A store that is up to date is not written to, so that it opens on a full disk.
            if version < len(MIGRATIONS):
                for statement in chain(*MIGRATIONS[version:]):
                    db.execute(statement)
                db.execute(f"PRAGMA user_version = {len(MIGRATIONS)}")
        with suppress(OSError):
            self._path.chmod(PRIVATE)

    def check(self) -> None:
        """Reads every page. SQLite itself takes a last page that is cut short for one that ends in zeros."""
        with self.transaction() as db:
            pages, page_size = (db.execute(f"PRAGMA {name}").fetchone()[0] for name in ("page_count", "page_size"))
            is_cut = pages < 2 or self._path.stat().st_size < pages * page_size
            if is_cut or db.execute("PRAGMA quick_check").fetchone()[0] != "ok":
                raise self._damaged()

    @contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        with self._connection() as db, db:
            db.execute("BEGIN IMMEDIATE")
            yield db

    def copy_to(self, folder: Path) -> "Database":
        """The store as it stands at one moment, whoever is writing."""
        with self._connection() as db:
            (folder / FILE_NAME).touch(PRIVATE)
            db.execute("VACUUM INTO ?", (str(folder / FILE_NAME),))
        return Database(folder)

    @contextmanager
    def _connection(self) -> Iterator[sqlite3.Connection]:
        try:
            with closing(sqlite3.connect(self._path, timeout=20, isolation_level=None)) as db:
                db.row_factory = sqlite3.Row
                db.execute("PRAGMA secure_delete = ON")  # Or erased prose would linger in the file.
                yield db
        except sqlite3.DatabaseError as error:
            raise self._explained(error) from error

    def _explained(self, error: sqlite3.DatabaseError) -> GdcError:
        code = getattr(error, "sqlite_errorcode", 0) & 0xFF
        if code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
            return self._damaged()
        if code == sqlite3.SQLITE_FULL:
            return GdcError(f"The disk that holds {self.folder} is full; free some space.")
        if code in (sqlite3.SQLITE_READONLY, sqlite3.SQLITE_CANTOPEN):
            return GdcError(f"The store {self._path} is read-only, or its folder is.")
        if code == sqlite3.SQLITE_IOERR:
            return GdcError(f"The store {self._path} cannot be written: its disk may be full, over quota or failing.")
        return GdcError(f"The store {self._path} cannot be used: {error}.")

    def _damaged(self) -> DamagedStore:
        return DamagedStore(f"The store {self._path} is damaged; start the app again to restore it.")

    def setting(self, name: str) -> Any:
        with self.transaction() as db:
            row = db.execute("SELECT value FROM settings WHERE name = ?", (name,)).fetchone()
        return row and json.loads(row[0])

    def set_setting(self, name: str, value: Any) -> None:
        with self.transaction() as db:
            write_setting(db, name, value)


def write_setting(db: sqlite3.Connection, name: str, value: Any) -> None:
    db.execute("INSERT OR REPLACE INTO settings VALUES (?, ?)", (name, json.dumps(value)))
