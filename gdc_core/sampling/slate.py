"""What a request returns."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, replace
from itertools import groupby
from typing import Any

from gdc_core.rules.rule import Reading, Rule
from gdc_models.errors import GdcError

MAX_CANDIDATES = 10_000


def check_count(n: int, most: int = MAX_CANDIDATES) -> None:
    if not (isinstance(n, int) and 1 <= n <= most):
        raise GdcError(f"`n` is {n!r}; it must be a whole number from 1 to {most:,}.")


@dataclass(frozen=True)
class Span:
    """Code-point offsets into a candidate's text."""

    rule: str
    start: int
    end: int


def marked_pieces(text: str, spans: Sequence[Span], stripped: bool = False) -> list[tuple[str, bool]]:
    """`text` in runs, each with whether it is highlighted."""
    inside = {at for span in spans for at in range(span.start, span.end)}
    shown = range(len(text) - len(text.lstrip()), len(text.rstrip())) if stripped else range(len(text))
    return [("".join(text[at] for at in run), is_marked) for is_marked, run in groupby(shown, inside.__contains__)]


@dataclass(frozen=True)
class Candidate:
    """`draft + text` is the draft after accepting it. `met` is empty while it is still being written."""

    text: str
    met: dict[str, bool]
    spans: list[Span]
    # Stays the same from one streamed frame to the next.
    id: int = field(default=0, compare=False)
    done: bool = True

    @classmethod
    def from_readings(
        cls, text: str, rules: Sequence[Rule], readings: Sequence[Reading], id: int, done: bool = True
    ) -> "Candidate":
        pairs = list(zip(rules, readings, strict=True))
        spans = [Span(rule.name, start, end) for rule, reading in pairs for start, end in reading.spans]
        met = {rule.name: reading.holds for rule, reading in pairs if done}
        return cls(text, met, sorted(spans, key=lambda span: span.start), id, done)


@dataclass(frozen=True)
class Slate:
    candidates: list[Candidate]
    # Which rule could not be filled, and why.
    shortfall: str | None = None
    # For each rule, how many candidates should meet it.
    wanted: dict[str, int] = field(default_factory=dict)
    # What made it: the model, adapter, rules and seed.
    source: dict[str, Any] = field(default_factory=dict)
    # What the writer should know, such as that the model does not suit the draft's language.
    notices: list[str] = field(default_factory=list)

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_dict(cls, fields: dict[str, Any]) -> "Slate":
        candidates = [
            Candidate(**each | {"spans": [Span(**span) for span in each["spans"]]}) for each in fields["candidates"]
        ]
        return replace(cls(**fields), candidates=candidates)
