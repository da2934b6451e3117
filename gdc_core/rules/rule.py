"""A rule is a feature of a continuation and a target share."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from gdc_core.rules.language import may_be_english
from gdc_models.download_progress import OnDownload
from gdc_models.errors import GdcError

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
    # How sure a graded feature is. The surer candidates are dealt first, and those at minus infinity never.
    log_confidence: float = 0.0

    @classmethod
    def of(cls, spans: Iterable[tuple[int, int]]) -> "Reading":
        found = tuple(spans)
        return cls(bool(found), found)


class Nudge(NamedTuple):
    """Logits to add to each token, until those of the tokens written add up to `enough`."""

    logits: Sequence[float]
    enough: float = math.inf


class Advice(NamedTuple):
    text: str
    is_warning: bool = False


class Feature(ABC):
    """Subclasses are frozen dataclasses, so that equal features share their compiled forms.

    `cues` and `nudge` only steer: they change how soon a slate fills, and never a mark.
    """

    # What `can_judge` accepts, for messages.
    languages = "English"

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

    def read_all(self, passages: Sequence[Passage]) -> list[Reading]:
        return [self.read(passage) for passage in passages]

    def prepare(self, on_download: OnDownload | None = None) -> None:  # noqa: B027
        """Loads what `read` needs."""

    def can_judge(self, text: str) -> bool:
        """False where `read` would give a mark that means nothing."""
        return True

    def advice(self) -> Advice | None:
        return None

    def cues(self, pieces: Sequence[str]) -> list[str]:
        """Tokens, or longer texts, of which a continuation that meets the rule nearly always has one."""
        return []

    def nudge(self, pieces: Sequence[str], holds: bool) -> Nudge | None:
        """Which tokens make it likelier that the rule comes out as `holds`."""
        return None

    def obstacle(self, before: str, holds: bool) -> str | None:
        """Why hardly any text after `before` can come out as `holds`, if that is known."""
        return None

    def for_training(self) -> "Feature":
        """The same judgement, with steering that takes too long to work out for a suggestion."""
        return self


class ModelFeature(Feature):
    """A feature that runs a neural network, and so reads many passages faster together."""

    languages = "the languages of its model"

    def read(self, passage: Passage) -> Reading:
        return self.read_all([passage])[0]

    @abstractmethod
    def read_all(self, passages: Sequence[Passage]) -> list[Reading]: ...


class EnglishOnly:
    def can_judge(self, text: str) -> bool:
        return may_be_english(text)


@dataclass(frozen=True)
class Function(Feature):
    """A Python caller's own test of a continuation."""

    # A callable object need not be hashable.
    function: Callable[[str], object] = field(hash=False)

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


def prepare_rules(rules: Sequence[Rule], text: str, on_download: OnDownload | None = None) -> None:
    """Loads the rules' models, and refuses a rule that cannot judge the language of `text`."""
    for rule in rules:
        rule.feature.prepare(on_download)
        if not rule.feature.can_judge(text):
            raise GdcError(f"The rule “{rule.name}” cannot judge this text: it only reads {rule.feature.languages}.")


def read_passages(rules: Sequence[Rule], passages: Sequence[Passage]) -> list[list[Reading]]:
    """For each passage, every rule's reading. A rule reads them all at once."""
    by_rule = [rule.feature.read_all(passages) for rule in rules]
    return [[readings[index] for readings in by_rule] for index in range(len(passages))]


def legend(rules: Iterable[Rule | Mapping[str, Any]]) -> list[dict[str, Any]]:
    """Names and shares, without lists that may be long."""
    described = (vars(rule) if isinstance(rule, Rule) else rule for rule in rules)
    return [{"name": rule["name"], "share": rule["share"]} for rule in described]


def quote_names(rules: Sequence[Rule]) -> str:
    names = [rule.name for rule in rules]
    if len(names) < 2:
        return "".join(f"“{name}”" for name in names)
    return f"“{'”, “'.join(names[:-1])}” and “{names[-1]}”"
