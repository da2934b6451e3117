"""Everything that the writer has made, in one archive. Unpacked, it is a data folder."""

from contextlib import suppress
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile

import regex

from gdc_core.files import PRIVATE, put_in_place, staged_in
from gdc_core.rules.parsing import rules_file
from gdc_core.studio.database import FILE_NAME, Database
from gdc_core.studio.rule_sets import RuleSets
from gdc_core.studio.shelf import Shelf
from gdc_models.errors import GdcError

README = """This is a backup of GDC Writer.

To restore it, close the app and unpack it into an empty data folder; `gdc-writer doctor` shows where that is.
The files in `drafts` and `rule sets` are copies that open without the app.
"""


def write_backup(database: Database, target: Path) -> None:
    if target.suffix.lower() != ".zip":
        raise GdcError(f"A backup is a .zip file; give {target.name} that ending.")
    with staged_in(target.parent) as scratch:
        copy = database.copy_to(scratch)
        shelf = Shelf(copy)
        (scratch / target.name).touch(PRIVATE)
        with ZipFile(scratch / target.name, "w", ZIP_DEFLATED, compresslevel=1, strict_timestamps=False) as archive:
            archive.writestr("README.txt", README)
            archive.write(scratch / FILE_NAME, FILE_NAME)
            for each in shelf.listing():
                folder = "drafts" if each["state"] == "open" else "drafts/deleted"
                archive.writestr(f"{folder}/{_name(each['id'], each['title'])}.md", shelf.read(each["id"])["text"])
            for number, (name, rules) in enumerate(RuleSets(copy).saved().items(), 1):
                archive.writestr(f"rule sets/{_name(number, name)}.toml", rules_file(rules))
            for file in sorted(database.folder.glob("runs/*/[!.]*")):
                with suppress(FileNotFoundError):  # Its run has just been deleted.
                    archive.write(file, file.relative_to(database.folder), ZIP_STORED)
        put_in_place(scratch / target.name, target)


def _name(number: int, title: str) -> str:
    """One that is unique, and allowed on every system."""
    return f"{number} " + str(regex.sub(r'[\\/:*?"<>|\p{Cc}]', "_", title[:60]))
