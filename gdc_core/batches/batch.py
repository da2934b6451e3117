"""What a batch asks for, and the lines that it has."""

import hashlib
import json
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import Any

import regex

from gdc_core.batches.tables import Value, column_key
from gdc_core.rules.logic import possible_cells
from gdc_core.rules.parsing import RuleSource, parse_rules
from gdc_core.rules.rule import Passage, Rule, prepare_rules, read_passages
from gdc_core.sampling.endings import Length
from gdc_core.sampling.slate import Candidate, Span
from gdc_models.errors import GdcError

MAX_LINES = 10_000
# For the brief with its samples, and again for a filled template. The model reads 1,024 tokens.
MAX_CHARACTERS = 2000
MAX_LINE_CHARACTERS = 5000
READ_AT_ONCE = 32
NO_ROW = -1
_BLANK = regex.compile(r"\{([^{}\n]+)\}")


def template_columns(template: str) -> list[str]:
    return [name.strip() for name in _BLANK.findall(template)]


def check_line_length(text: str) -> None:
    if len(text) > MAX_LINE_CHARACTERS:
        raise GdcError(f"A line can have up to {MAX_LINE_CHARACTERS:,} characters.")


@dataclass(eq=False)
class Line:
    text: str
    met: dict[str, bool] = field(default_factory=dict)
    spans: list[Span] = field(default_factory=list)
    # The index of its row, in a batch with a table.
    row: int | None = None
    # A locked line stays whatever the shares become. A rejected one is replaced, and never written again.
    locked: bool = False
    rejected: bool = False
    # Set aside because the mix has no place for it. It comes back if a place opens.
    spare: bool = False
    # The model, adapter and seed that wrote it.
    source: dict[str, Any] = field(default_factory=dict)
    # A digest of the text and rules to which `met` and `spans` belong.
    checked: str = field(default="", repr=False)


@dataclass
class Batch:
    """Change any field, or any line, and `Writer.fill` makes only the difference."""

    brief: str
    rules: RuleSource = None
    # In all; or with a table, for each of its rows.
    count: int = 1
    _: KW_ONLY
    samples: Sequence[str] = ()
    table: Sequence[Mapping[str, Value]] = field(default=(), repr=False)
    template: str = ""
    length: str = "sentence"
    min_words: int | None = None
    max_words: int | None = None
    max_chars: int | None = None
    seed: int | None = None
    # Rejected, spare and faulty ones included.
    all_lines: list[Line] = field(default_factory=list, repr=False)
    shortfall: str | None = None

    def __post_init__(self) -> None:
        self.check()

    def check(self) -> None:
        self.rules = parse_rules(self.rules)
        possible_cells(self.rules)
        samples = self.samples.splitlines() if isinstance(self.samples, str) else self.samples
        if not all(isinstance(text, str) for text in (self.brief, self.template, *samples)):
            raise GdcError("`brief`, `template` and each of `samples` must be text.")
        self.samples = [" ".join(sample.split()) for sample in samples if sample.strip()]
        if not (self.brief.strip() or self.samples or self.template.strip()):
            raise GdcError("A batch needs a brief, or some sample lines.")
        if (size := len(self.brief) + sum(map(len, self.samples))) > MAX_CHARACTERS:
            raise GdcError(f"The brief and samples have {size:,} characters; the limit is {MAX_CHARACTERS:,}.")
        if not (type(self.count) is int and self.count >= 1):
            raise GdcError(f"`count` is {self.count!r}; it must be a whole number, at least 1.")
        if self.total > MAX_LINES:
            raise GdcError(f"That makes {self.total:,} lines; the limit is {MAX_LINES:,}.")
        if self.bounds.is_fixed:
            raise GdcError('The `length` of a batch\'s lines is "sentence" or "paragraph".')
        if bool(self.table) != bool(template_columns(self.template)):
            raise GdcError(
                "A table needs a template that names its columns, such as “Lines for {name}:”, and the reverse."
            )
        for row in range(len(self.table)):
            self.filled_template(row)

    @property
    def parsed_rules(self) -> tuple[Rule, ...]:
        """Once `check` has passed."""
        assert isinstance(self.rules, tuple)
        return self.rules

    @property
    def bounds(self) -> Length:
        return Length(self.length, self.min_words, self.max_words, self.max_chars)

    @property
    def total(self) -> int:
        return self.count * max(1, len(self.table))

    @property
    def lines(self) -> list[Line]:
        """Those that count: in the mix, and breaking no rule. With a table, in the order of its rows."""
        self.check()
        for _ in self.recheck():
            pass
        kept = (line for line in self.all_lines if not (line.rejected or line.spare or self.fault(line)))
        return sorted(kept, key=lambda line: line.row or 0)

    def filled_template(self, row: int) -> str:
        cells = {column_key(name): " ".join(str(value).split()) for name, value in self.table[row].items()}
        columns = template_columns(self.template)
        if absent := [name for name in columns if column_key(name) not in cells]:
            raise GdcError(f"The table has no column “{absent[0]}”, only {', '.join(self.table[row])}.")
        if not any(cells[column_key(name)] for name in columns):
            raise GdcError(f"Row {row + 1} of the table has nothing in “{columns[0]}”; fill it in or remove the row.")
        filled: str = _BLANK.sub(lambda blank: cells[column_key(blank[1])], self.template.strip())
        if len(filled) > MAX_CHARACTERS:
            raise GdcError(f"Row {row + 1} fills the template past the limit of {MAX_CHARACTERS:,} characters.")
        return filled

    def adopt(self, lines: list[Line], table: Sequence[Mapping[str, object]]) -> None:
        """Takes lines that were written for `table`. Each goes to the row that now fills the template alike."""
        columns = list(map(column_key, template_columns(self.template)))

        def keys(rows: Sequence[Mapping[str, object]]) -> Iterator[object]:
            seen: Counter[object] = Counter()
            for row in rows:
                cells = {column_key(name): column_key(value) for name, value in row.items()}
                seen[key := tuple(map(cells.get, columns))] += 1
                yield key, seen[key]

        now = {key: row for row, key in enumerate(keys(self.table))}
        moved = {row: now.get(key, NO_ROW) for row, key in enumerate(keys(table))}
        for line in lines:
            line.row = None if line.row is None else moved.get(line.row, NO_ROW)
        self.all_lines = lines

    def fault(self, line: Line) -> str | None:
        """Why a checked line cannot count, whatever the mix."""
        if self.table if line.row is None else not 0 <= line.row < len(self.table):
            return "It belongs to no row of the table."
        if not (line.text.strip() and self.bounds.fits(line.text)):
            return "It is outside the length limits."
        broken = (rule for rule in self.parsed_rules if not rule.allows(line.met.get(rule.name, False)))
        return next((f"It breaks the rule “{rule.name}”." for rule in broken), None)

    def rules_digest(self) -> str:
        """Without the shares, which change no mark."""
        return _digest([rule.to_dict() | {"share": None} for rule in self.parsed_rules])

    def stale_lines(self) -> list[Line]:
        key = self.rules_digest()
        return [line for line in self.all_lines if line.checked != line_digest(line.text, key)]

    def recheck(self) -> Iterator[None]:
        """Marks the lines whose text or rules have changed, and yields after every few."""
        rules, key, stale = self.parsed_rules, self.rules_digest(), self.stale_lines()
        for line in stale:
            check_line_length(line.text)
        if stale:
            prepare_rules(rules, self.brief)
        for start in range(0, len(stale), READ_AT_ONCE):
            lines = stale[start : start + READ_AT_ONCE]
            for line, readings in zip(lines, read_passages(rules, [Passage(each.text) for each in lines]), strict=True):
                marked = Candidate.from_readings(line.text, rules, readings, 0)
                line.met, line.spans, line.checked = marked.met, marked.spans, line_digest(line.text, key)
            yield


def line_digest(text: str, rules_digest: str) -> str:
    return _digest([text, rules_digest])


def _digest(facts: object) -> str:
    return hashlib.blake2b(json.dumps(facts).encode(), digest_size=8).hexdigest()
