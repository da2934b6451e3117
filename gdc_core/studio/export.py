"""The one export path for candidates."""

import csv
import io
import json
import os
from collections.abc import Callable, Mapping
from dataclasses import asdict
from pathlib import Path

import regex

from gdc_core.files import write_whole
from gdc_core.sampling.slate import Slate, marked_pieces
from gdc_models.errors import GdcError

MARKS = {True: "✓", False: "✗", None: "?"}


def export_slate(slate: Slate, path: str | os.PathLike[str]) -> None:
    """Writes the candidates in the format that the file's ending names."""
    target = Path(path).expanduser()
    write_whole(target, exporter(target.suffix)(slate))


def exporter(suffix: str) -> Callable[[Slate], bytes]:
    if suffix.lower() not in FORMATS:
        raise GdcError(f"Cannot export to “{suffix}”; the file's name must end in one of {', '.join(FORMATS)}.")
    return FORMATS[suffix.lower()]


def caption(met: Mapping[str, bool | None]) -> str:
    return "  ".join(f"{MARKS[holds]} {name}" for name, holds in met.items())


def _table(slate: Slate) -> tuple[list[str], list[list[object]]]:
    source = {
        key: json.dumps(value, ensure_ascii=False) if isinstance(value, list) else value
        for key, value in slate.source.items()
    }
    if len(source.get("rules", "")) > 32_000:  # An Excel cell holds 32,767 characters.
        source["rules"] = "Too long for a cell: export as JSON Lines to keep them."
    # A rule may itself be named "text" or "seed".
    columns = [f"rule: {name}" if name in ("text", *source) else name for name in slate.wanted]
    rows = [[each.text, *(int(each.met[name]) for name in slate.wanted), *source.values()] for each in slate.candidates]
    return ["text", *columns, *source], rows


def _csv(slate: Slate) -> bytes:
    header, rows = _table(slate)
    table = io.StringIO()
    writer = csv.writer(table)
    writer.writerow(map(_inert, header))
    writer.writerows(map(_inert, row) for row in rows)
    return table.getvalue().encode("utf-8-sig")  # Excel needs the BOM to read UTF-8.


def _inert(cell: object) -> object:
    """A spreadsheet takes a cell that begins with one of these for a formula, unless an apostrophe leads."""
    return f"'{cell}" if isinstance(cell, str) and cell.lstrip().startswith(tuple("=+-@＝＋－＠")) else cell


def _json_lines(slate: Slate) -> bytes:
    lines = (
        {"text": each.text, "met": each.met, "spans": [asdict(span) for span in each.spans], **slate.source}
        for each in slate.candidates
    )
    return "".join(json.dumps(line, ensure_ascii=False) + "\n" for line in lines).encode()


def _workbook(slate: Slate) -> bytes:
    from gdc_core.studio.office import workbook  # Its libraries would slow every start.

    return workbook(slate.candidates, *_table(slate))


def _document(slate: Slate) -> bytes:
    from gdc_core.studio.office import document

    return document(slate.candidates, [caption(each.met) for each in slate.candidates], _provenance(slate))


def _markdown(slate: Slate) -> bytes:
    blocks = []
    for number, each in enumerate(slate.candidates, 1):
        pieces = marked_pieces(each.text, each.spans, stripped=True)
        # Unlike asterisks, a tag also works inside a word and beside punctuation.
        text = "".join(
            f"<mark>{markdown_text(piece)}</mark>" if is_marked else markdown_text(piece) for piece, is_marked in pieces
        )
        blocks.append(f"{number}. {text}" + (f"<br>{markdown_text(caption(each.met))}" if each.met else ""))
    return "\n".join([*blocks, "", markdown_text(_provenance(slate)), ""]).encode()


def markdown_text(text: str) -> str:
    """Text that stays text in Markdown."""
    return str(regex.sub(r"\s*\n\s*", "<br>", regex.sub(r"[\\`*_\[\]<>&~|$]|^[#+=-]|(?<=^\d+)[.)]", r"\\\g<0>", text)))


def _plain_text(slate: Slate) -> bytes:
    """A line for each candidate, and nothing else."""
    return "".join(" ".join(each.text.split()) + "\n" for each in slate.candidates).encode()


def _provenance(slate: Slate) -> str:
    rules = ", ".join(f"{rule['name']} {rule['share']:.0%}" for rule in slate.source.get("rules", ()))
    fields = slate.source | {"rules": rules or None}
    return " ".join(f"{name.capitalize()}: {value}." for name, value in fields.items() if value is not None)


FORMATS: dict[str, Callable[[Slate], bytes]] = {
    ".csv": _csv,
    ".xlsx": _workbook,
    ".jsonl": _json_lines,
    ".docx": _document,
    ".md": _markdown,
    ".txt": _plain_text,
}
