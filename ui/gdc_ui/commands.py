"""What each command does. Inputs are checked before the model loads, so that mistakes are reported quickly."""

import json
import os
import sys
from argparse import Namespace
from itertools import groupby
from pathlib import Path

import regex
from tqdm import tqdm

import gdc_core
from gdc_core.rules.logic import possible_cells
from gdc_core.rules.parsing import parse_rules
from gdc_core.rules.rule import Rule
from gdc_core.sampling.slate import Candidate
from gdc_core.studio.drafts import MAX_DRAFT_BYTES, draft_from_bytes, open_draft
from gdc_core.studio.export import exporter
from gdc_core.studio.home import data_folder
from gdc_core.training.record import Run

SHORTFALL = 3
DEFAULT_SECONDS = 300


def serve(options: Namespace) -> int:
    from gdc_ui.server import serve_page

    serve_page(options.port, options.model or os.environ.get("GDC_WRITER_MODEL"), not options.no_browser)
    return 0


def suggest(options: Namespace) -> int:
    text, rules = _inputs(options)
    if options.out:
        exporter(options.out.suffix)
    writer = gdc_core.Writer(options.model, options.adapter)
    slate = writer.suggest(text, rules, options.n, options.seed, length=options.length)
    if options.json:
        print(json.dumps(slate.to_dict(), ensure_ascii=False))
    else:
        for number, candidate in enumerate(slate.candidates, 1):
            marks = "  ".join(f"{'✓' if met else '✗'} {name}" for name, met in candidate.met.items())
            print(f"{number}. {_highlighted(candidate)}" + (f"\n   {marks}" if marks else ""))
    if options.out:
        gdc_core.export_slate(slate, options.out)
    if slate.shortfall:
        print(f"gdc-writer: {slate.shortfall}", file=sys.stderr)
    return SHORTFALL if slate.shortfall else 0


def train(options: Namespace) -> int:
    text, rules = _inputs(options)
    unlimited = options.max_seconds is None and options.max_samples is None
    writer = gdc_core.Writer(options.model)
    layout = "Training {percentage:3.0f}%|{bar}| {elapsed}<{remaining}{postfix}"
    with tqdm(total=1, bar_format=layout, disable=None) as bar:

        def show(run: Run) -> None:
            bar.set_postfix_str(_own_shares(run), refresh=False)
            bar.update(run.progress - bar.n)

        run = writer.train(
            text,
            rules,
            options.out,
            DEFAULT_SECONDS if unlimited else options.max_seconds,
            options.max_samples,
            options.seed,
            options.method,
            length=options.length,
            start_from=options.start_from,
            on_progress=show,
        )
    print(f"{'Stopped after' if run.stopped else 'Trained for'} {run.seconds:.0f} s on {run.samples} samples.")
    if not run.learned:
        print("No policy was better than the one it began with; a longer run may find one.")
    elif run.measurements:
        print(f"The model's own share, in {run.measurements[-1].size} unguided samples: {_own_shares(run)}")
    print(f"Saved in {run.folder}")
    return 0


def doctor(options: Namespace) -> int:
    from gdc_models.devices import default_model, describe_hardware
    from gdc_models.download import models_on_disk

    for name, value in {
        **describe_hardware(),
        "Default model": default_model(),
        "Data folder": data_folder(),
    }.items():
        print(f"{name}: {value}")
    sizes = [f"  {name}  {size / 1e6:,.0f} MB" for name, size in models_on_disk().items()]
    print("Models on disk:", *sizes or ["  none"], sep="\n")
    return 0


def _inputs(options: Namespace) -> tuple[str, tuple[Rule, ...]]:
    rules = parse_rules(options.rules)
    possible_cells(rules)
    if options.draft == "-":
        return draft_from_bytes(sys.stdin.buffer.read(MAX_DRAFT_BYTES + 1), "on standard input"), rules
    return open_draft(Path(options.draft)), rules


def _own_shares(run: Run) -> str:
    shares = run.measurements[-1].shares if run.measurements else {}
    return ", ".join(f"{name} {share:.0%}" for name, share in shares.items())


def _highlighted(candidate: Candidate) -> str:
    # A model's control characters must not reach the terminal.
    text: str = regex.sub(r"\p{Cc}", " ", candidate.text)
    if sys.stdout.isatty():
        runs = groupby(enumerate(text), lambda at: any(span.start <= at[0] < span.end for span in candidate.spans))
        pieces = ((marked, "".join(character for _, character in run)) for marked, run in runs)
        text = "".join(f"\x1b[1;4m{piece}\x1b[0m" if marked else piece for marked, piece in pieces)
    return text.strip()
