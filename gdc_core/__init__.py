"""GDC Writer: continuations of a draft that keep a writer's rules and ratios."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from gdc_models.errors import GdcError, Stopped

if TYPE_CHECKING:
    from gdc_core.rules.rule import Rule
    from gdc_core.rules.tone import Tone
    from gdc_core.rules.topic import topic_words
    from gdc_core.rules.words import Words
    from gdc_core.sampling.slate import Candidate, Slate, Span
    from gdc_core.sampling.unaided import Unaided
    from gdc_core.studio.checking import Sentence, check_text
    from gdc_core.studio.comparing import Comparison
    from gdc_core.studio.export import export_slate
    from gdc_core.studio.sharing import export_run
    from gdc_core.studio.writer import Writer
    from gdc_core.training.record import Run

__all__ = [
    "Candidate",
    "Comparison",
    "GdcError",
    "Rule",
    "Run",
    "Sentence",
    "Slate",
    "Span",
    "Stopped",
    "Tone",
    "Unaided",
    "Words",
    "Writer",
    "check_text",
    "export_run",
    "export_slate",
    "topic_words",
]

# Loaded on first use: torch takes seconds to import, and the page and `--help` should not wait for it.
_HOMES = {
    "Candidate": "sampling.slate",
    "Comparison": "studio.comparing",
    "Rule": "rules.rule",
    "Run": "training.record",
    "Sentence": "studio.checking",
    "Slate": "sampling.slate",
    "Span": "sampling.slate",
    "Tone": "rules.tone",
    "Unaided": "sampling.unaided",
    "Words": "rules.words",
    "Writer": "studio.writer",
    "check_text": "studio.checking",
    "export_run": "studio.sharing",
    "export_slate": "studio.export",
    "topic_words": "rules.topic",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
