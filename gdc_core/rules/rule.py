"""A rule is a feature of a continuation and a target share."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from gdc_models.download_progress import OnDownload

# The value of phi: for each rule, whether it holds.
Cell = tuple[bool, ...]


@dataclass(frozen=True)
class Passage:
    """A continuation, and the draft on either side of it: a word can straddle the join."""

    text: str
    before: str = ""
    after: str = ""


class Reading(NamedTuple):
    holds: bool
    # Code-point offsets into the passage's text.
    spans: tuple[tuple[int, int], ...] = ()


class Feature(ABC):
    """Subclasses are frozen dataclasses, so that equal features share their compiled forms."""

    @property
    @abstractmethod
    def label(self) -> str:
        """The name of a rule that was given none."""

    @abstractmethod
    def read(self, passage: Passage) -> Reading:
        """The one judgement behind phi, highlights and exports."""

    @abstractmethod
    def to_dict(self) -> dict[str, Any]:
        """As in a rules file."""

    def prepare(self, draft: str, on_download: OnDownload | None = None) -> None:  # noqa: B027
        """Loads what `read` needs, or raises `GdcError` if this draft cannot be judged."""


@dataclass(frozen=True)
class Function(Feature):
    """A Python caller's own test of a continuation."""

    function: Callable[[str], object]

    @property
    def label(self) -> str:
        return getattr(self.function, "__name__", "function")

    def read(self, passage: Passage) -> Reading:
        return Reading(bool(self.function(passage.text)))

    def to_dict(self) -> dict[str, Any]:
        return {"kind": "function"}


@dataclass(frozen=True)
class Rule:
    """Share 1 means always, 0 never, and anything between a ratio."""

    feature: Feature
    share: float = 1.0
    name: str = ""

    @property
    def is_ratio(self) -> bool:
        return 0 < self.share < 1

    def allows(self, holds: bool) -> bool:
        return self.is_ratio or holds == (self.share == 1)

    def to_dict(self) -> dict[str, Any]:
        return {"name": self.name, **self.feature.to_dict(), "share": self.share}


def quote_names(rules: Sequence[Rule]) -> str:
    *others, last = (f"“{rule.name}”" for rule in rules)
    return f"{', '.join(others)} and {last}" if others else last
