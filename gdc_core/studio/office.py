"""Excel and Word files, with the highlights."""

from collections.abc import Sequence
from io import BytesIO

import docx
import regex
from docx.document import Document
from docx.enum.text import WD_COLOR_INDEX
from xlsxwriter import Workbook

from gdc_core.sampling.slate import Candidate, marked_pieces

TEXT_COLUMN_WIDTH = 80
OTHER_COLUMN_WIDTH = 14
LINE_POINTS = 16
MAX_ROW_POINTS = 409


def workbook(candidates: Sequence[Candidate], header: list[str], rows: list[list[object]]) -> bytes:
    """The first cell of each row is its candidate's text."""
    data = BytesIO()
    with Workbook(data, {"in_memory": True}) as book:
        sheet = book.add_worksheet("Suggestions")
        plain, marked = {"valign": "top"}, {"bold": True, "font_color": "#1F7A4D"}
        cell, prose = book.add_format(plain), book.add_format(plain | {"text_wrap": True})
        marked_prose = book.add_format(plain | {"text_wrap": True} | marked)
        fonts = {True: book.add_format(marked), False: book.add_format()}
        # Left to itself, `write` makes formulas and links of some strings.
        sheet.add_write_handler(str, lambda _, *arguments: sheet.write_string(*arguments))
        sheet.set_column(0, 0, TEXT_COLUMN_WIDTH)
        sheet.set_column(1, len(header), OTHER_COLUMN_WIDTH)
        sheet.freeze_panes(1, 0)
        sheet.write_row(0, 0, header, book.add_format({"bold": True}))
        for number, (candidate, row) in enumerate(zip(candidates, rows, strict=True), 1):
            # LibreOffice does not fit a row to text in several fonts.
            if (lines := sum(1 + len(line) // TEXT_COLUMN_WIDTH for line in candidate.text.split("\n"))) > 1:
                sheet.set_row(number, min(MAX_ROW_POINTS, lines * LINE_POINTS))
            pieces = marked_pieces(candidate.text, candidate.spans)
            if len(pieces) > 1:
                fragments = [part for piece, is_marked in pieces for part in (fonts[is_marked], piece)]
                sheet.write_rich_string(number, 0, *fragments, prose)
            else:
                sheet.write_string(number, 0, candidate.text, marked_prose if candidate.spans else prose)
            sheet.write_row(number, 1, row[1:], cell)
    return data.getvalue()


def document(candidates: Sequence[Candidate], captions: list[str], footer: str) -> bytes:
    """Each candidate as a numbered paragraph, with its caption under it."""
    file = blank_document()
    for candidate, caption in zip(candidates, captions, strict=True):
        paragraph = file.add_paragraph(style="List Number")
        for piece, is_marked in marked_pieces(candidate.text, candidate.spans, stripped=True):
            paragraph.add_run(for_xml(piece)).font.highlight_color = WD_COLOR_INDEX.YELLOW if is_marked else None
        if caption:
            file.add_paragraph(style="List Continue").add_run(for_xml(caption), "Subtle Emphasis")
    file.add_paragraph().add_run(for_xml(footer), "Subtle Emphasis")
    return document_bytes(file)


def blank_document() -> Document:
    file = docx.Document()
    file.core_properties.author = file.core_properties.comments = ""
    return file


def document_bytes(file: Document) -> bytes:
    data = BytesIO()
    file.save(data)
    return data.getvalue()


def for_xml(text: str) -> str:
    return str(regex.sub(r"[^\P{Cc}\n\t]|[\ufffe\uffff]", " ", text))
