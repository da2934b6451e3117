"""What each command does. Inputs are checked before the model loads, so that mistakes are reported quickly."""

import json
import os
import sys
from argparse import Namespace
from collections.abc import Iterable
from dataclasses import asdict
from pathlib import Path

from tqdm import tqdm

import gdc_core
from gdc_core.rules.logic import possible_cells
from gdc_core.rules.parsing import parse_rules
from gdc_core.rules.rule import Rule
from gdc_core.rules.topic import built_in_topics, topic_words
from gdc_core.sampling.endings import Length
from gdc_core.sampling.slate import check_count
from gdc_core.studio.checking import check_text
from gdc_core.studio.drafts import MAX_DRAFT_BYTES, check_is_another_file, convert_draft, draft_from_bytes, open_draft
from gdc_core.studio.export import exporter
from gdc_core.studio.home import data_folder
from gdc_core.studio.notices import rule_warnings
from gdc_core.training.folder import read_run
from gdc_core.training.record import Run
from gdc_ui.terminal import print_marked

SHORTFALL = 3
DEFAULT_SECONDS = 300
SUGGEST_OPTIONS = ("length", "min_words", "max_words", "max_chars", "after", "instead_of", "notes", "max_seconds")


def serve(options: Namespace) -> int:
    from gdc_ui.server import serve_page

    model = options.model or os.environ.get("GDC_WRITER_MODEL")
    serve_page(options.port, model, not (options.no_browser or options.window), options.window)
    return 0


def suggest(options: Namespace) -> int:
    text, rules = _inputs(options)
    check_count(options.n)
    Length(options.length, options.min_words, options.max_words, options.max_chars).like(options.instead_of)
    if options.out:
        exporter(options.out.suffix)
        for source in filter(None, (options.draft, options.rules)):
            check_is_another_file(Path(source).expanduser(), options.out.expanduser())
    writer = gdc_core.Writer(options.model, options.adapter)
    settings = {name: getattr(options, name) for name in SUGGEST_OPTIONS}
    slate = writer.suggest(text, rules, options.n, options.seed, **settings)
    rates = writer.unaided(text, rules, length=options.length, notes=options.notes) if options.unaided else {}
    if options.json:
        unaided = {"unaided": {name: asdict(rate) for name, rate in rates.items()}} if rates else {}
        print(json.dumps(slate.to_dict() | unaided, ensure_ascii=False))
    else:
        print_marked(slate.candidates)
        for name, rate in rates.items():
            print(f"{name}, unaided: {rate}. {rate.warning or ''}".strip())
    _warn(slate.notices)
    if options.out:
        gdc_core.export_slate(slate, options.out)
    if slate.shortfall:
        _warn([slate.shortfall])
    return SHORTFALL if slate.shortfall else 0


def batch(options: Namespace) -> int:
    from gdc_ui.batch_command import write_batch

    shortfall = write_batch(options, _draft(options.brief) if options.brief else "").shortfall
    _warn([shortfall] if shortfall else [])
    return SHORTFALL if shortfall else 0


def check(options: Namespace) -> int:
    # Shares do not matter here, so neither does a contradiction between them.
    rules = parse_rules(options.rules)
    sentences = check_text(_draft(options.draft), rules)
    counts = {rule.name: sum(bool(sentence.met[rule.name]) for sentence in sentences) for rule in rules}
    if options.json:
        print(json.dumps({"sentences": sentences, "counts": counts}, ensure_ascii=False, default=vars))
    else:
        print_marked(sentences)
        for rule in rules:
            advice = rule.feature.advice()
            note = f" {advice.text}" if advice and not advice.is_warning else ""
            print(f"{rule.name}: {counts[rule.name]:,} of {len(sentences):,} sentences.{note}")
    _warn(rule_warnings(rules))
    return 0


def convert(options: Namespace) -> int:
    convert_draft(options.source, options.target)
    return 0


def topic(options: Namespace) -> int:
    print(", ".join(topic_words(" ".join(options.topic)) if options.topic else built_in_topics()))
    return 0


def train(options: Namespace) -> int:
    text, rules = _inputs(options)
    is_default = options.max_seconds is None and options.max_samples is None and options.effort is None
    # Under `accelerate launch`, one process speaks for all.
    speaks = os.environ.get("RANK", "0") == "0"
    writer = gdc_core.Writer(options.model)
    layout = "Training {percentage:3.0f}%|{bar}| {elapsed}<{remaining}{postfix}"
    with tqdm(total=1, bar_format=layout, disable=None if speaks else True) as bar:

        def show(run: Run) -> None:
            bar.set_postfix_str(_own_shares(run), refresh=False)
            bar.update(run.progress - bar.n)

        run = writer.train(
            text,
            rules,
            options.out,
            DEFAULT_SECONDS if is_default else options.max_seconds,
            options.max_samples,
            options.seed,
            options.method,
            effort=options.effort or "thorough",
            **{name: getattr(options, name) for name in ("length", "name", "start_from", "resume")},
            on_progress=show,
        )
    if speaks:
        _print_outcome(run)
    return 0


def compare(options: Namespace) -> int:
    text, rules = _draft(options.draft), parse_rules(options.rules or read_run(options.adapter).rules)
    writer = gdc_core.Writer(options.model, options.adapter)
    both = writer.compare(text, rules, options.n, options.seed, length=options.length)
    if options.json:
        print(json.dumps(asdict(both), ensure_ascii=False))
        return 0
    for title, candidates in (("The base model", both.base), ("\nThe trained model", both.trained)):
        counts = (f"{rule.name} {sum(each.met[rule.name] for each in candidates)} of {options.n}" for rule in rules)
        print(f"{title}: {', '.join(counts)}")
        print_marked(candidates)
    return 0


def export_run(options: Namespace) -> int:
    gdc_core.export_run(options.run, options.out)
    return 0


def backup(options: Namespace) -> int:
    from gdc_core.studio.backup import write_backup
    from gdc_core.studio.database import Database

    write_backup(Database(data_folder()), options.out.expanduser())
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
    return _draft(options.draft), rules


def _draft(name: str) -> str:
    if name == "-":
        return draft_from_bytes(sys.stdin.buffer.read(MAX_DRAFT_BYTES + 1), "on standard input")
    return open_draft(Path(name))


def _warn(messages: Iterable[str]) -> None:
    for message in messages:
        print(f"gdc-writer: {message}", file=sys.stderr)


def _print_outcome(run: Run) -> None:
    ending = ", when it stopped improving" if run.settled else ""
    print(f"{'Stopped after' if run.stopped else 'Trained for'} {run.seconds:.0f} s on {run.samples} samples{ending}.")
    if not run.learned:
        print("No policy was better than the one it began with; a longer run may find one.")
    elif run.measurements:
        print(f"The model's own share, in {run.measurements[-1].size} unguided samples: {_own_shares(run)}")
        if not run.helped:
            print("That is not clearly nearer to the targets than it began.")
    print(f"Saved in {run.folder}")


def _own_shares(run: Run) -> str:
    shares = run.measurements[-1].shares if run.measurements else {}
    return ", ".join(f"{name} {share:.0%}" for name, share in shares.items())
