"""Opens and saves a writer's files."""

from pathlib import Path

from gdc_core.files import decode_as_saved, plain_newlines, read_bytes, within_limit, write_whole
from gdc_models.errors import GdcError

MAX_DRAFT_BYTES = 32 * 2**20
SUFFIXES = (".txt", ".md", ".docx")


def open_draft(path: Path) -> str:
    return draft_from_bytes(read_bytes(path, "draft", MAX_DRAFT_BYTES), str(path))


def draft_from_bytes(data: bytes, name: str) -> str:
    return plain_newlines(text_as_saved(data, name))


def text_as_saved(data: bytes, name: str) -> str:
    """With the file's own line endings."""
    within_limit(data, f"The draft {name}", MAX_DRAFT_BYTES)
    suffix = Path(name).suffix.lower()
    if suffix in (".doc", ".odt", ".pages", ".pdf", ".rtf"):
        raise GdcError(f"{name} cannot be opened; save it as .docx, .md or .txt first.")
    if suffix != ".docx":
        return decode_as_saved(data, name)
    from gdc_core.studio.word import text_from_word  # Its libraries would slow every start.

    return text_from_word(data, name)


def draft_to_bytes(text: str, suffix: str) -> bytes:
    if suffix.lower() not in SUFFIXES:
        raise GdcError(f"Cannot save a draft as “{suffix}”; the file's name must end in one of {', '.join(SUFFIXES)}.")
    if suffix.lower() != ".docx":
        return text.encode()
    from gdc_core.studio.word import word_from_text

    return word_from_text(plain_newlines(text))


def convert_draft(source: Path, target: Path) -> None:
    source, target = source.expanduser(), target.expanduser()
    data = read_bytes(source, "draft", MAX_DRAFT_BYTES)
    check_is_another_file(source, target)
    write_whole(target, draft_to_bytes(text_as_saved(data, str(source)), target.suffix))


def check_is_another_file(draft: Path, target: Path) -> None:
    if target.exists() and draft.exists() and target.samefile(draft):
        raise GdcError(f"{target} is the input itself; write to another file.")
