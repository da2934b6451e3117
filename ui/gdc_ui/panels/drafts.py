"""Opening, saving and managing drafts."""

from base64 import b64decode, b64encode
from pathlib import Path
from typing import Any

from gdc_core.files import line_endings, plain_newlines
from gdc_core.studio.drafts import draft_to_bytes, text_as_saved
from gdc_core.studio.studio import Studio
from gdc_core.studio.texts import Edit, check_length
from gdc_ui.downloads import Downloads
from gdc_ui.panels.panel import Function


def functions(studio: Studio, downloads: Downloads) -> list[Function]:
    shelf = studio.shelf

    def page_is_up() -> str | None:
        """What the writer has not yet been told about this start."""
        studio.has_a_page.set()
        notice, studio.notice = studio.notice, None
        return notice

    def list_drafts() -> list[dict[str, Any]]:
        return shelf.listing()

    def open_draft(id: int | None, untitled: str) -> dict[str, Any]:
        return shelf.open(id, untitled)

    def create_draft(**draft: Any) -> int:
        return shelf.create(**draft)

    def import_draft(name: str, data: str) -> int:
        text = text_as_saved(b64decode(data), name)
        newline, exceptions = line_endings(text)
        return shelf.create(Path(name).stem, plain_newlines(text), (), {"newline": newline, "endings": exceptions})

    def rename_draft(id: int, title: str) -> str:
        return shelf.rename(id, title)

    def duplicate_draft(id: int) -> int:
        return shelf.duplicate(id)

    def set_draft_deleted(id: int, deleted: bool) -> None:
        studio.batches.stop(id)
        shelf.set_deleted(id, deleted)

    def erase_draft(id: int) -> None:
        studio.erase_draft(id)

    def save_draft(change: str | list[Any] | None, length: int, **state: Any) -> dict[str, Any] | None:
        check_length(length)
        saved = shelf.save(change=Edit(*change) if isinstance(change, list) else change, **state)
        return saved._asdict() if saved else None

    def save_view(id: int, view: dict[str, Any]) -> None:
        shelf.save_view(id, view)

    def word_file(text: str) -> str:
        return b64encode(draft_to_bytes(text, ".docx")).decode()

    def back_up() -> str:
        return downloads.offer(".zip", studio.back_up)

    return [
        page_is_up,
        list_drafts,
        open_draft,
        create_draft,
        import_draft,
        rename_draft,
        duplicate_draft,
        set_draft_deleted,
        erase_draft,
        save_draft,
        save_view,
        word_file,
        back_up,
    ]
