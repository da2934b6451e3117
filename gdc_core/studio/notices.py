"""What a writer should know about a slate or a rule, beyond the marks."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import TYPE_CHECKING

from gdc_core.rules.language import known_scripts, main_script
from gdc_core.rules.rule import Rule
from gdc_core.sampling.prompt import window
from gdc_models.decoder import Checkpoint
from gdc_models.errors import GdcError
from gdc_models.tokens import Vocabulary

if TYPE_CHECKING:
    from gdc_core.studio.writer import Writer
    from gdc_models.language_model import LanguageModel


@dataclass(frozen=True)
class Insight:
    notes: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


def insights(
    writer: "Writer", draft: str, rules: Sequence[Rule], length: str, notes: str, checkpoint: Checkpoint
) -> list[Insight]:
    """For each rule: how often it holds unaided, its own advice, or why it cannot apply."""
    found = {rule.name: Insight() for rule in rules}
    usable = []
    for rule in rules:
        try:
            writer.prepare(draft, [rule])
            usable.append(rule)
        except GdcError as error:
            found[rule.name].warnings.append(str(error))
    rates = writer.unaided(draft, usable, length=length, notes=notes, checkpoint=checkpoint)
    for rule in usable:
        insight, unaided = found[rule.name], rates[rule.name]
        insight.notes.append(f"Unaided{', once trained' if writer.adapter else ''}: {unaided}.")
        insight.warnings.extend(filter(None, [unaided.warning]))
        if advice := rule.feature.advice():
            (insight.warnings if advice.is_warning else insight.notes).append(advice.text)
    return list(found.values())


def notices(model: "LanguageModel", draft: str, rules: Sequence[Rule]) -> Iterator[str]:
    script = main_script(window(draft))
    if script != "Latin" and script not in _scripts(model.vocabulary):
        yield f"{model.name} does not suit {script} text: it knows few such words. Choose a model for your language."
    yield from rule_warnings(rules)


def rule_warnings(rules: Sequence[Rule]) -> Iterator[str]:
    for rule in rules:
        if (advice := rule.feature.advice()) and advice.is_warning:
            yield f"“{rule.name}”: {advice.text}"


@lru_cache(maxsize=4)
def _scripts(vocabulary: Vocabulary) -> frozenset[str]:
    return known_scripts(vocabulary.pieces)
