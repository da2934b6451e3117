"""Opens a writer's file as text."""

from io import BytesIO
from pathlib import Path
from zipfile import ZipFile

import mammoth

from gdc_core.files import decode_text, read_bytes, within_limit
from gdc_models.errors import GdcError, first_line

MAX_DRAFT_BYTES = 32 * 2**20
MAX_UNPACKED_BYTES = 256 * 2**20


def open_draft(path: Path) -> str:
    return draft_from_bytes(read_bytes(path, "draft", MAX_DRAFT_BYTES), str(path))


def draft_from_bytes(data: bytes, name: str) -> str:
    within_limit(data, f"The draft {name}", MAX_DRAFT_BYTES)
    suffix = Path(name).suffix.lower()
    if suffix in (".doc", ".odt", ".pages", ".pdf", ".rtf"):
        raise GdcError(f"{name} cannot be opened; save it as .docx, .md or .txt first.")
    return _docx_text(data, name) if suffix == ".docx" else decode_text(data, name)


def _docx_text(data: bytes, name: str) -> str:
    try:
        with ZipFile(BytesIO(data)) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
                raise ValueError(f"it unpacks to more than the limit of {MAX_UNPACKED_BYTES >> 20} MB")
        return _text_of(mammoth.docx.read(BytesIO(data)).value).rstrip("\n")
    except Exception as error:  # A damaged archive or document fails in many ways.
        raise GdcError(f"{name} cannot be opened as a Word document: {first_line(error)}.") from error


def _text_of(element: object) -> str:
    """Mammoth's own plain text drops line breaks, which would glue two lines of verse into one word."""
    match element:
        case mammoth.documents.Text():
            return str(element.value)
        case mammoth.documents.Tab():
            return "\t"
        case mammoth.documents.Break():
            return "\n"
    text = "".join(map(_text_of, getattr(element, "children", ())))
    return text + "\n\n" if isinstance(element, mammoth.documents.Paragraph) else text
