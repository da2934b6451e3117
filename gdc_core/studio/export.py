"""The one export path, for slates, starred candidates and batches."""

import csv
import io
import json
import os
from collections.abc import Callable, Iterator, Mapping
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Self

import regex

from gdc_core.batches.batch import Batch
from gdc_core.files import write_whole
from gdc_core.sampling.slate import Candidate, Slate, marked_pieces
from gdc_models.errors import GdcError

MARKS = {True: "✓", False: "✗", None: "?"}
# Past this many characters in all, long word lists are written once instead of on every line.
MAX_REPEATED_RULES = 2_000_000
AS_ABOVE = "As above"
_FORMULA = regex.compile(r"\s*[=+\-@＝＋－＠]")
_NUMBER = regex.compile(r"-\d+(?:[.,]\d+)?")


@dataclass(frozen=True)
class Item:
    candidate: Candidate
    # The model, adapter, rules and seed.
    source: dict[str, Any]
    # Its row of the writer's own table.
    columns: Mapping[str, object] = field(default_factory=dict)
    # For a batch: what it takes to go on from the file.
    state: Mapping[str, object] = field(default_factory=dict)


@dataclass(frozen=True)
class Export:
    items: list[Item]
    # The names of the rules, which head columns even if there is no item.
    rules: list[str]

    @classmethod
    def of_slate(cls, slate: Slate) -> Self:
        return cls([Item(each, slate.source) for each in slate.candidates], list(slate.wanted))

    @classmethod
    def of_batch(cls, batch: Batch) -> Self:
        lines, items = batch.lines, []
        rules = [rule.to_dict() for rule in batch.parsed_rules]
        for line in lines:
            model, adapter, seed = map(line.source.get, ("model", "adapter", "seed"))
            source = {"model": model, "adapter": adapter, "rules": rules, "seed": seed}
            place = {} if line.row is None else {"row": line.row + 1}
            columns = {} if line.row is None else batch.table[line.row]
            items.append(
                Item(Candidate(line.text, line.met, line.spans), source, columns, place | {"locked": int(line.locked)})
            )
        return cls(items, [rule.name for rule in batch.parsed_rules])

    def sources(self) -> Iterator[dict[str, Any]]:
        above: object = None
        is_large = bool(self.items) and len(self.items) * len(str(self.items[0].source)) > MAX_REPEATED_RULES
        for item in self.items:
            rules = item.source.get("rules")
            yield item.source | {"rules": AS_ABOVE} if is_large and rules == above else item.source
            above = rules


def export_slate(slate: Slate, path: str | os.PathLike[str]) -> None:
    """Writes the candidates in the format that the file's ending names."""
    _write(Export.of_slate(slate), path)


def export_batch(batch: Batch, path: str | os.PathLike[str]) -> None:
    """Writes the lines that count, in the format that the file's ending names."""
    _write(Export.of_batch(batch), path)


def _write(export: Export, path: str | os.PathLike[str]) -> None:
    target = Path(path).expanduser()
    write_whole(target, exporter(target.suffix)(export))


def exporter(suffix: str) -> Callable[[Export], bytes]:
    if suffix.lower() not in FORMATS:
        raise GdcError(f"Cannot export to “{suffix}”; the file's name must end in one of {', '.join(FORMATS)}.")
    return FORMATS[suffix.lower()]


def caption(met: Mapping[str, bool | None]) -> str:
    return "  ".join(f"{MARKS[holds]} {name}" for name, holds in met.items())


def _table(export: Export) -> tuple[list[str], list[list[object]]]:
    first = export.items[0] if export.items else Item(Candidate("", {}, []), {})
    ours = ["text", *first.source, *first.state]
    # The writer's own column, or a rule, may itself be named "text" or "seed".
    own = [f"table: {name}" if name.casefold() in ours else name for name in first.columns]
    taken = {name.casefold() for name in ours + own}
    rules = [f"rule: {name}" if name.casefold() in taken else name for name in export.rules]
    rows: list[list[object]] = []
    for item, source in zip(export.items, export.sources(), strict=True):
        met = item.candidate.met
        marks = [int(met[name]) if name in met else None for name in export.rules]
        columns = map(item.columns.get, first.columns)
        rows.append([item.candidate.text, *columns, *marks, *map(_cell, source.values()), *item.state.values()])
    return ["text", *own, *rules, *ours[1:]], rows


def _cell(value: object) -> object:
    if not isinstance(value, list):
        return value
    text = json.dumps(value, ensure_ascii=False)
    # An Excel cell holds 32,767 characters.
    return text if len(text) <= 32_000 else "Too long for a cell: export as JSON Lines to keep them."


def _csv(export: Export) -> bytes:
    header, rows = _table(export)
    table = io.StringIO()
    writer = csv.writer(table)
    writer.writerow(map(_inert, header))
    writer.writerows(map(_inert, row) for row in rows)
    return table.getvalue().encode("utf-8-sig")  # Excel needs the BOM to read UTF-8.


def _inert(cell: object) -> object:
    """A spreadsheet takes a cell that begins with one of these for a formula, unless an apostrophe leads."""
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) and not _NUMBER.fullmatch(cell) else cell


def from_csv_cell(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell, 1) else cell


def _json_lines(export: Export) -> bytes:
    lines = []
    for item, source in zip(export.items, export.sources(), strict=True):
        each, own = item.candidate, {"columns": item.columns} if item.columns else {}
        marks = {"met": each.met, "spans": [asdict(span) for span in each.spans]}
        lines.append(json.dumps({"text": each.text, **marks, **source, **own, **item.state}, ensure_ascii=False))
    return "".join(f"{line}\n" for line in lines).encode()


def _workbook(export: Export) -> bytes:
    from gdc_core.studio.office import workbook  # Its libraries would slow every start.

    return workbook([item.candidate for item in export.items], *_table(export))


def _document(export: Export) -> bytes:
    from gdc_core.studio.office import document

    return document([item.candidate for item in export.items], list(map(_caption, export.items)), _provenance(export))


def _caption(item: Item) -> str:
    return "  ".join(
        [*(f"{name}: {value}" for name, value in item.columns.items()), caption(item.candidate.met)]
    ).strip()


def _markdown(export: Export) -> bytes:
    blocks = []
    for number, item in enumerate(export.items, 1):
        pieces = marked_pieces(item.candidate.text, item.candidate.spans, stripped=True)
        # Unlike asterisks, a tag also works inside a word and beside punctuation.
        text = "".join(
            f"<mark>{markdown_text(piece)}</mark>" if is_marked else markdown_text(piece) for piece, is_marked in pieces
        )
        blocks.append(f"{number}. {text}" + (f"<br>{markdown_text(under)}" if (under := _caption(item)) else ""))
    return "\n".join([*blocks, "", markdown_text(_provenance(export)), ""]).encode()


def markdown_text(text: str) -> str:
    """Text that stays text in Markdown."""
    return str(regex.sub(r"\s*\n\s*", "<br>", regex.sub(r"[\\`*_\[\]<>&~|$]|^[#+=-]|(?<=^\d+)[.)]", r"\\\g<0>", text)))


def _plain_text(export: Export) -> bytes:
    """A line for each candidate, and nothing else."""
    return "".join(" ".join(item.candidate.text.split()) + "\n" for item in export.items).encode()


def _provenance(export: Export) -> str:
    """A line for each different source."""
    lines = {}
    for item in export.items:
        rules = ", ".join(f"{rule['name']} {rule['share']:.0%}" for rule in item.source.get("rules", ()))
        fields = item.source | {"rules": rules or None}
        lines[" ".join(f"{name.capitalize()}: {value}." for name, value in fields.items() if value is not None)] = True
    return "\n".join(lines)


FORMATS: dict[str, Callable[[Export], bytes]] = {
    ".csv": _csv,
    ".xlsx": _workbook,
    ".jsonl": _json_lines,
    ".docx": _document,
    ".md": _markdown,
    ".txt": _plain_text,
}
