"""Drafts from and to Word files. Headings, italics, bold and notes are kept; other formatting is not."""

from collections.abc import Iterator
from io import BytesIO
from typing import Any

import mammoth
import regex

from gdc_core.files import check_unpacked_size
from gdc_core.studio.emphasis import HEADING, Styled, read_runs, write_runs
from gdc_core.studio.office import blank_document, document_bytes, for_xml
from gdc_models.errors import GdcError, first_line

# A blank line parts paragraphs. A heading stands apart even without one.
_PARAGRAPH_BREAK = regex.compile(r"(?m)\n\n|\n(?=#{1,6} [^\n]*\S)|\n(?<=^#{1,6} [^\n]+\n)")


def text_from_word(data: bytes, name: str) -> str:
    try:
        check_unpacked_size(data)
        document, cited = mammoth.docx.read(BytesIO(data)).value, list[Any]()
        text = "\n\n".join(_paragraphs(document, cited)).rstrip("\n")
        notes = [" ".join(_paragraphs(document.notes.resolve(each).body, [])).strip() for each in cited]
    except Exception as error:  # A damaged archive or document fails in many ways.
        raise GdcError(f"{name} cannot be opened as a Word document: {first_line(error)}.") from error
    return "\n\n".join([text, *(f"[^{number}]: {note}" for number, note in enumerate(notes, 1))])


def word_from_text(text: str) -> bytes:
    file = blank_document()
    # Appending would search the whole body each time.
    end, styles = file.add_paragraph(), {level: file.styles[f"Heading {level}"].style_id for level in range(1, 7)}
    for block in _PARAGRAPH_BREAK.split(for_xml(text).rstrip("\n")):
        paragraph, heading = end.insert_paragraph_before(), HEADING.match(block)
        if heading:
            paragraph._p.style = styles[len(heading[1])]
        for piece, italic, bold in read_runs(block[heading.end() :] if heading else block):
            run = paragraph.add_run(piece)
            if italic or bold:
                run.italic, run.bold = italic or None, bold or None
    file.element.body.remove(end._p)
    return document_bytes(file)


def _paragraphs(element: Any, cited: list[Any]) -> Iterator[str]:
    """Adds the references to footnotes and endnotes to `cited`."""
    if not isinstance(element, mammoth.documents.Paragraph):
        for child in element if isinstance(element, list) else getattr(element, "children", ()):
            yield from _paragraphs(child, cited)
        return
    runs = list(_runs(element, Styled(""), cited))
    style = regex.fullmatch(r"(?i)heading ?([1-9])|title", element.style_name or element.style_id or "")
    if style and any(run.text.strip() for run in runs):
        line = write_runs([Styled(run.text.replace("\n", " "), run.italic) for run in runs])
        yield f"{'#' * min(6, int(style[1] or 1))} {line}"
    else:
        yield regex.sub(r"(?m)^(?=#{1,6} [^\n]*\S)", r"\\", write_runs(runs))


def _runs(element: Any, style: Styled, cited: list[Any]) -> Iterator[Styled]:
    """Mammoth's own plain text drops line breaks, which would glue two lines of verse into one word."""
    match element:
        case mammoth.documents.Text():
            yield style._replace(text=element.value)
        case mammoth.documents.Tab():
            yield style._replace(text="\t")
        case mammoth.documents.Break():
            yield style._replace(text="\n")
        case mammoth.documents.NoteReference():
            cited.append(element)
            yield Styled(f"[^{len(cited)}]")
        case mammoth.documents.Run():
            named = (element.style_name or "").lower()
            style = Styled("", element.is_italic or "emphasis" in named, element.is_bold or named == "strong")
    for child in getattr(element, "children", ()):
        yield from _runs(child, style, cited)
