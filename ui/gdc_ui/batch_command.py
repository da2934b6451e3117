"""`gdc-writer batch`."""

import json
import signal
import sys
import time
from argparse import Namespace
from dataclasses import asdict
from pathlib import Path

from tqdm import tqdm

import gdc_core
from gdc_core.batches.audit import Audit, audit_batch
from gdc_core.batches.batch import Batch, Line, template_columns
from gdc_core.batches.tables import read_table
from gdc_core.studio.drafts import check_is_another_file, open_draft
from gdc_core.studio.earlier_lines import import_lines
from gdc_core.studio.export import export_batch, exporter
from gdc_models.errors import Stopped
from gdc_ui.terminal import harmless

SAVE_SECONDS = 20
DEFAULT_COUNT = 20
LISTED = 8


def write_batch(options: Namespace, brief: str) -> Batch:
    batch, out = _batch(options, brief), options.out.expanduser()
    exporter(out.suffix)
    for source in filter(None, (options.brief, options.samples, options.table, options.earlier, options.rules)):
        check_is_another_file(Path(source).expanduser(), out)
    if options.earlier:
        import_lines(batch, options.earlier)
    _fill(gdc_core.Writer(options.model, options.adapter), batch, out, options.max_seconds)
    audit, lines = audit_batch(batch), batch.lines
    left_out = {
        line.text: batch.fault(line) or "The mix has no place for it."
        for line in batch.all_lines
        if not line.rejected and (line.spare or batch.fault(line))
    }
    if options.json:
        report = {"lines": len(lines), "shortfall": batch.shortfall, "left_out": left_out, "audit": asdict(audit)}
        print(json.dumps(report, ensure_ascii=False))
    else:
        print(f"{len(lines):,} lines in {out}")
        _print_audit(audit)
        for text, cause in left_out.items():
            print(harmless(f"Left out: “{text}” {cause}"))
    return batch


def _batch(options: Namespace, brief: str) -> Batch:
    table = read_table(options.table, template_columns(options.template)) if options.table else []
    return Batch(
        brief,
        options.rules,
        (1 if table else DEFAULT_COUNT) if options.n is None else options.n,
        samples=open_draft(options.samples).splitlines() if options.samples else (),
        table=table,
        **{
            name: getattr(options, name)
            for name in ("template", "length", "min_words", "max_words", "max_chars", "seed")
        },
    )


def _fill(writer: "gdc_core.Writer", batch: Batch, out: Path, max_seconds: float | None) -> None:
    """The file is written as it goes, so that Ctrl+C loses no line and a kill only the last few."""
    save_at, interrupted = 0.0, False

    def interrupt(*_: object) -> None:
        nonlocal interrupted
        interrupted = True

    def checkpoint() -> None:
        if interrupted:
            raise Stopped

    def show(lines: list[Line]) -> None:
        nonlocal save_at
        if not save_at:
            bar.reset()
            bar.initial = bar.n = len(batch.lines) - len(lines)
        bar.update(len(lines))
        if time.monotonic() > save_at:
            export_batch(batch, out)
            save_at = time.monotonic() + SAVE_SECONDS

    usual = signal.signal(signal.SIGINT, interrupt)
    try:
        with tqdm(desc="Writing", total=batch.total, unit="line", smoothing=0, disable=None, file=sys.stderr) as bar:
            writer.fill(batch, max_seconds=max_seconds, on_lines=show, checkpoint=checkpoint)
    finally:
        signal.signal(signal.SIGINT, usual)
        if save_at:  # Even after an error, the lines that were made are kept.
            export_batch(batch, out)
    if not save_at:
        export_batch(batch, out)


def _print_audit(audit: Audit) -> None:
    for name, wanted in audit.wanted.items():
        print(harmless(f"{name}: {audit.delivered[name]:,} of {wanted:,} wanted"))
    findings = {
        "Repeated openings": [f"{opening} ({len(lines)})" for opening, lines in audit.openings.items()],
        "Near-duplicates": [f"lines {first + 1} and {second + 1}" for first, second in audit.near_duplicates],
        "Numbers and names not in the brief": [f"{term} ({len(lines)})" for term, lines in audit.inventions.items()],
    }
    for title, found in findings.items():
        more = f", and {len(found) - LISTED:,} more" if len(found) > LISTED else ""
        print(harmless(f"{title}: {', '.join(found[:LISTED]) or 'none'}{more}"))
