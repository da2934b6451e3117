"""GDC Writer: continuations of a draft that keep a writer's rules and ratios."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from gdc_models.errors import GdcError, Stopped

if TYPE_CHECKING:
    from gdc_core.rules.rule import Rule
    from gdc_core.rules.tone import Tone
    from gdc_core.rules.words import Words
    from gdc_core.sampling.slate import Candidate, Slate, Span
    from gdc_core.studio.export import export_slate
    from gdc_core.studio.writer import Writer
    from gdc_core.training.record import Run

__all__ = [
    "Candidate",
    "GdcError",
    "Rule",
    "Run",
    "Slate",
    "Span",
    "Stopped",
    "Tone",
    "Words",
    "Writer",
    "export_slate",
]

# Loaded on first use: torch takes seconds to import, and the page and `--help` should not wait for it.
_HOMES = {
    "Candidate": "sampling.slate",
    "Rule": "rules.rule",
    "Run": "training.record",
    "Slate": "sampling.slate",
    "Span": "sampling.slate",
    "Tone": "rules.tone",
    "Words": "rules.words",
    "Writer": "studio.writer",
    "export_slate": "studio.export",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
