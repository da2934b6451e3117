"""The `gdc-writer` command's arguments. Commands are imported late, so that `--help` answers at once."""

import argparse
import atexit
import gc
import io
import os
import sys
from collections.abc import Sequence
from pathlib import Path

from gdc_models.errors import OUT_OF_MEMORY, GdcError, is_out_of_memory

BAD_INPUT = 2
INTERRUPTED = 130
DRAFT_HELP = "a .txt, .md or .docx file, or - for standard input"
EXPORT_HELP = "a .csv, .xlsx, .jsonl, .docx, .md or .txt file"
LENGTH_HELP = "sentence (default), paragraph or a number of tokens"


def main(arguments: Sequence[str] | None = None) -> int:
    given = list(sys.argv[1:] if arguments is None else arguments)
    if not given or (given[0].startswith("-") and given[0] not in ("-h", "--help")):
        given.insert(0, "serve")
    options = _parser().parse_args(given)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    atexit.register(gc.freeze)  # Or Python would spend seconds taking torch apart.
    try:
        from gdc_ui import commands

        status: int = getattr(commands, options.command.replace("-", "_"))(options)
    except GdcError as error:
        print(f"gdc-writer: {error}", file=sys.stderr)
        return BAD_INPUT
    except BrokenPipeError:  # The reader, such as `head`, has seen enough.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except KeyboardInterrupt:
        return INTERRUPTED
    except Exception as error:
        if not is_out_of_memory(error):
            raise
        print(f"gdc-writer: {OUT_OF_MEMORY}", file=sys.stderr)
        return BAD_INPUT
    return status


def _length(text: str) -> str | int:
    return int(text) if text.isdecimal() else text


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("gdc-writer", description="A local co-writer that keeps your rules and ratios.")
    commands = parser.add_subparsers(dest="command", required=True)

    serve = commands.add_parser("serve", help="start the app (the default)")
    serve.add_argument("--port", type=int, help="default: the last one used, or the first free one from 7860")
    serve.add_argument("--no-browser", action="store_true", help="only print the address")
    serve.add_argument("--window", action="store_true", help="open in a window of its own (needs the window extra)")

    suggest = commands.add_parser("suggest", help="continue a draft")
    train = commands.add_parser("train", help="teach the model your rules")
    check = commands.add_parser("check", help="show which sentences of a text meet which rules")
    compare = commands.add_parser("compare", help="show what the base model and a run write by themselves")
    batch = commands.add_parser("batch", help="write many lines with an exact mix")
    for command in (suggest, train, check, compare):
        command.add_argument("draft", help=DRAFT_HELP)
    for command in (suggest, train, check, compare, batch):
        command.add_argument(
            "--rules", type=Path, required=command in (train, check), metavar="FILE", help="a TOML rules file"
        )
    for command in (suggest, check, compare, batch):
        command.add_argument("--json", action="store_true", help="print JSON and nothing else")
    for command in (suggest, train, compare, batch):
        command.add_argument("--length", type=_length, default="sentence", help=LENGTH_HELP)
        command.add_argument("--seed", type=int, default=0 if command is train else None, metavar="N")
    for command in (serve, suggest, train, compare, batch):
        command.add_argument("--model", metavar="M", help="a Hugging Face name or a folder")
    for command in (suggest, compare):
        command.add_argument("-n", type=int, default=6, help="how many continuations (default: 6)")
    for command in (suggest, compare, batch):
        command.add_argument(
            "--adapter", type=Path, required=command is compare, metavar="DIR", help="a run folder made by train"
        )

    for command in (suggest, batch):
        for limit in ("--min-words", "--max-words", "--max-chars"):
            command.add_argument(limit, type=int, metavar="N")
        command.add_argument("--max-seconds", type=float, metavar="N", help="then end with what there is")

    suggest.add_argument("--after", default="", metavar="TEXT", help="the text that the suggestions should lead into")
    suggest.add_argument("--instead-of", default="", metavar="TEXT", help="the passage to offer alternatives to")
    suggest.add_argument("--notes", default="", metavar="TEXT", help="read by the model before the draft")
    suggest.add_argument("--unaided", action="store_true", help="also estimate how often each rule holds by itself")
    suggest.add_argument("--out", type=Path, metavar="FILE", help=f"also export to {EXPORT_HELP}")

    batch.add_argument("brief", nargs="?", help=f"what the lines are: {DRAFT_HELP}")
    batch.add_argument("--out", type=Path, required=True, metavar="FILE", help=EXPORT_HELP)
    batch.add_argument("-n", type=int, help="how many lines (default: 20), or how many for each row (default: 1)")
    batch.add_argument("--samples", type=Path, metavar="FILE", help="a few lines in the voice that you want")
    batch.add_argument("--table", type=Path, metavar="FILE", help="write for each row of a .csv or .xlsx file")
    batch.add_argument("--template", default="", metavar="TEXT", help="for a table, such as 'Lines for {name}:'")
    batch.add_argument("--from", dest="earlier", type=Path, metavar="FILE", help="keep the lines of an earlier export")

    train.add_argument("--out", type=Path, required=True, metavar="DIR", help="the run folder to write")
    train.add_argument("--max-seconds", type=float, metavar="N", help="default: 300, without --max-samples or --effort")
    train.add_argument("--max-samples", type=int, metavar="N")
    train.add_argument("--effort", choices=["quick", "thorough"], help="how soon it stops by itself")
    train.add_argument(
        "--method", default="guided", metavar="M", help="guided (default), paper, reinforce, reinforce_p or ziegler"
    )
    train.add_argument("--name", default="", help="for the model card (default: the folder's name)")
    origin = train.add_mutually_exclusive_group()
    origin.add_argument("--start-from", type=Path, metavar="DIR", help="start a new run from an earlier one")
    origin.add_argument(
        "--resume", action="store_true", help="go on with the run in --out, which was stopped or killed"
    )

    export = commands.add_parser("export-run", help="pack a run's adapter and a model card into a .zip file")
    export.add_argument("run", type=Path, metavar="DIR", help="a run folder made by train")
    export.add_argument("out", type=Path, metavar="FILE", help="the .zip file to write")

    convert = commands.add_parser("convert", help="open a draft as the app would, and save it")
    convert.add_argument("source", type=Path, metavar="IN", help="a .txt, .md or .docx file")
    convert.add_argument("target", type=Path, metavar="OUT", help="another, of any of those kinds")

    topic = commands.add_parser("topic", help="show a topic's words, or the built-in topics")
    topic.add_argument("topic", nargs="*", help="a built-in name, or a few words of your own")

    backup = commands.add_parser("backup", help="pack every draft, rule set and run into a .zip file")
    backup.add_argument("out", type=Path, metavar="FILE", help="the .zip file to write")

    commands.add_parser("doctor", help="show the device, memory, models on disk and data folder")
    return parser
