"""A second copy of the store, from which a damaged one is restored.

Copying it whole after every key would wear the disk out. So a draft that has changed since gets a file of its own.
"""

import json
import shutil
import threading
import time
from contextlib import suppress
from pathlib import Path

from gdc_core.files import PRIVATE, clear_staging, put_in_place, staged_in, write_whole
from gdc_core.studio.database import FILE_NAME, SPARE_FOLDER, DamagedStore, Database
from gdc_core.studio.shelf import Shelf
from gdc_models.errors import GdcError

DRAFT_FILES = "draft-*.json"
LOOK_SECONDS = 1.0
# A longer draft is copied less often.
BYTES_A_SECOND = 200_000
WHOLE_SECONDS = 600


class Spare:
    def __init__(self, database: Database) -> None:
        self._database, self._shelf = database, Shelf(database)
        self._folder = database.folder / SPARE_FOLDER
        self._lock = threading.Lock()
        # The revision of each draft that is copied, and the store's time of change when it was copied whole.
        self._revisions: dict[int, int] = {}
        self._copied_as_of = 0

    def follow(self) -> None:
        """Keeps up with the store until the process ends."""
        clear_staging(self._folder)
        whole_at = 0.0
        while True:
            written = self.refresh(is_whole := time.monotonic() > whole_at)
            whole_at = time.monotonic() + WHOLE_SECONDS if is_whole else whole_at
            time.sleep(max(LOOK_SECONDS, written / BYTES_A_SECOND))

    def refresh(self, whole: bool = True) -> int:
        """Returns the bytes of drafts that it wrote. The store reports a full disk or damage itself."""
        with self._lock, suppress(GdcError, OSError):
            self._folder.mkdir(0o700, exist_ok=True)
            if whole:
                self._copy_store()
            return sum(map(self._copy_draft, self._changed_drafts()))
        return 0

    def _copy_store(self) -> None:
        if (changed_at := (self._database.folder / FILE_NAME).stat().st_mtime_ns) != self._copied_as_of:
            self._database.check()
            with staged_in(self._folder) as scratch:
                self._database.copy_to(scratch)
                put_in_place(scratch / FILE_NAME, self._folder / FILE_NAME)
            self._copied_as_of = changed_at
            self._revisions = {each["id"]: each["revision"] for each in Shelf(Database(self._folder)).listing()}
            for file in self._folder.glob(DRAFT_FILES):
                file.unlink()

    def _changed_drafts(self) -> list[int]:
        return [each["id"] for each in self._shelf.listing() if self._revisions.get(each["id"]) != each["revision"]]

    def _copy_draft(self, id: int) -> int:
        draft = self._shelf.read(id)
        data = json.dumps(draft, ensure_ascii=False).encode(errors="replace")
        write_whole(self._folder / DRAFT_FILES.replace("*", str(id)), data, PRIVATE)
        self._revisions[id] = draft["revision"]
        return len(data)


def open_store(home: Path) -> tuple[Database, str | None]:
    """The store, and what the writer should know if it had to be restored."""
    with suppress(DamagedStore):
        database = Database(home)
        database.check()
        return database, None
    spare, aside = home / SPARE_FOLDER, home / f"damaged {time.strftime('%Y-%m-%d %H.%M.%S')}.sqlite"
    # The damaged file stays in place until the new one is whole, so a kill here only means starting over.
    with staged_in(home) as scratch:
        copied_at = _restore_store(spare / FILE_NAME, scratch)
        shelf = Shelf(Database(scratch))
        for file in spare.glob(DRAFT_FILES):
            with suppress(ValueError):
                shelf.put(json.loads(file.read_bytes()))
        shutil.copy(home / FILE_NAME, aside)
        put_in_place(scratch / FILE_NAME, home / FILE_NAME)
    if copied_at:
        notice = (
            f"The store was damaged, so it has been restored: the drafts from their spare copies, and the rest as of "
            f"{copied_at}. The damaged file is {aside}."
        )
    else:
        notice = f"The store was damaged, with no whole spare copy; restore a backup. The damaged file is {aside}."
    return Database(home), notice


def _restore_store(copy: Path, folder: Path) -> str | None:
    """When the copy was made, or None if it is of no use."""
    try:
        shutil.copy(copy, folder)
        Database(folder).check()
    except (FileNotFoundError, DamagedStore):
        (folder / FILE_NAME).unlink(missing_ok=True)
        return None
    return time.strftime("%Y-%m-%d %H:%M", time.localtime(copy.stat().st_mtime))
