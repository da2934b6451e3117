"""Opening and saving drafts."""

from base64 import b64decode, b64encode
from pathlib import Path
from typing import Any

from gdc_core.files import plain_newlines
from gdc_core.studio.drafts import draft_to_bytes, text_as_saved
from gdc_core.studio.studio import Studio
from gdc_ui.panels.panel import Function


def functions(studio: Studio) -> list[Function]:
    shelf = studio.shelf

    def open_draft(id: int | None = None) -> dict[str, Any]:
        return shelf.open(id) | {"titles": shelf.titles()}

    def new_draft() -> dict[str, Any]:
        return open_draft(shelf.create())

    def import_draft(name: str, data: str) -> dict[str, Any]:
        text = text_as_saved(b64decode(data), name)
        id = shelf.create(Path(name).stem, plain_newlines(text))
        shelf.save_view(id, {"newline": "\r\n" if "\r\n" in text else "\n"})
        return open_draft(id)

    def word_file(text: str) -> str:
        return b64encode(draft_to_bytes(text, ".docx")).decode()

    def rename_draft(id: int, title: str) -> list[dict[str, Any]]:
        shelf.rename(id, title)
        return shelf.titles()

    def save_draft(
        id: int, revision: int, tab: str, view: dict[str, Any], content: dict[str, Any] | None
    ) -> dict[str, Any]:
        if content is not None:
            id, revision = shelf.save(id, revision, tab, content["text"], content["rules"])
        shelf.save_view(id, view)
        return {"id": id, "revision": revision, "titles": shelf.titles()}

    return [open_draft, new_draft, import_draft, word_file, rename_draft, save_draft]
