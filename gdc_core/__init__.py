"""GDC Writer: continuations of a draft that keep a writer's rules and ratios."""

from typing import TYPE_CHECKING, Any

from gdc_core.importing import import_quickly
from gdc_models.errors import GdcError, Stopped

if TYPE_CHECKING:
    from gdc_core.batches.audit import Audit, audit_batch
    from gdc_core.batches.batch import Batch, Line
    from gdc_core.batches.tables import read_table
    from gdc_core.rules.rule import Rule
    from gdc_core.rules.tone import Tone
    from gdc_core.rules.topic import topic_words
    from gdc_core.rules.words import Words
    from gdc_core.sampling.slate import Candidate, Slate, Span
    from gdc_core.sampling.unaided import Unaided
    from gdc_core.studio.checking import Sentence, check_text
    from gdc_core.studio.comparing import Comparison
    from gdc_core.studio.earlier_lines import import_lines
    from gdc_core.studio.export import export_batch, export_slate
    from gdc_core.studio.sharing import export_run
    from gdc_core.studio.writer import Writer
    from gdc_core.training.record import Run

__all__ = [
    "Audit",
    "Batch",
    "Candidate",
    "Comparison",
    "GdcError",
    "Line",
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
    "audit_batch",
    "check_text",
    "export_batch",
    "export_run",
    "export_slate",
    "import_lines",
    "read_table",
    "topic_words",
]

# Loaded on first use: torch takes seconds to import, and the page and `--help` should not wait for it.
_HOMES = {
    "Audit": "batches.audit",
    "Batch": "batches.batch",
    "Candidate": "sampling.slate",
    "Comparison": "studio.comparing",
    "Line": "batches.batch",
    "Rule": "rules.rule",
    "Run": "training.record",
    "Sentence": "studio.checking",
    "Slate": "sampling.slate",
    "Span": "sampling.slate",
    "Tone": "rules.tone",
    "Unaided": "sampling.unaided",
    "Words": "rules.words",
    "Writer": "studio.writer",
    "audit_batch": "batches.audit",
    "check_text": "studio.checking",
    "export_batch": "studio.export",
    "export_run": "studio.sharing",
    "export_slate": "studio.export",
    "import_lines": "studio.earlier_lines",
    "read_table": "batches.tables",
    "topic_words": "rules.topic",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_quickly(f"{__name__}.{_HOMES[name]}"), name)
