"""Opening and saving drafts."""

from base64 import b64decode
from pathlib import Path
from typing import Any

from gdc_core.studio.drafts import draft_from_bytes
from gdc_core.studio.studio import Studio
from gdc_ui.panels.panel import Function


def functions(studio: Studio) -> list[Function]:
    shelf = studio.shelf

    def open_draft(id: int | None = None) -> dict[str, Any]:
        return shelf.open(id) | {"titles": shelf.titles()}

    def new_draft() -> dict[str, Any]:
        return open_draft(shelf.create())

    def import_draft(name: str, data: str) -> dict[str, Any]:
        return open_draft(shelf.create(Path(name).stem, draft_from_bytes(b64decode(data), name)))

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

    return [open_draft, new_draft, import_draft, rename_draft, save_draft]
