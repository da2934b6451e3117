"""Times the same request through Python, the command line and the page, on a short draft and on a whole book."""

import shutil
import subprocess
import sys
import time
from collections import defaultdict
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from playwright.sync_api import sync_playwright

from gdc_core import Batch, Writer, check_text
from gdc_core.studio.drafts import open_draft
from harness import arguments, print_table, seconds, spread

sys.path.append(str(Path(__file__).parent.parent / "tests"))
from running_app import CHECKOUT_COMMAND, RunningApp

RULES = '[[rule]]\nkind = "words"\nwords = ["garden"]\nshare = 0.5\n'
REPEATS = 3
BRIEF = "Captions for a catalogue of garden furniture:"
LINES = 100
Times = dict[str, list[float]]


def time_python(model: str, draft: Path, rules: Path, times: Times) -> None:
    writer, text = Writer(model), open_draft(draft)
    writer.suggest(text, rules)
    times["Python: suggest"] = [seconds(writer.suggest, text, rules, seed=seed) for seed in range(REPEATS)]
    times["Python: check"] = [seconds(check_text, text, rules) for _ in range(REPEATS)]
    times["Python: a batch"] = [seconds(writer.fill, Batch(BRIEF, rules, LINES, seed=0))]


def time_command_line(model: str, draft: Path, rules: Path, times: Times) -> None:
    cases = {"`--help`": ["--help"], "`suggest`, with start-up": ["suggest", draft, "--rules", rules, "--model", model]}
    cases["`check`"] = ["check", draft, "--rules", rules]
    (brief := rules.with_name("brief.txt")).write_text(BRIEF)
    batch = ["batch", brief, "--rules", rules, "--model", model, "-n", str(LINES), "--seed", "0"]
    cases["`batch`, with start-up"] = [*batch, "--out", rules.with_name("lines.xlsx")]
    for case, command in cases.items():
        for _ in range(3):
            elapsed = seconds(subprocess.run, [*CHECKOUT_COMMAND, *command], check=True, capture_output=True)
            times[f"Command line: {case}"].append(elapsed)


def time_page(model: str, draft: Path, page: Any, times: Times) -> None:
    def until(case: str, condition: str) -> None:
        page.wait_for_function(condition, timeout=120_000, polling=25)
        times[f"Page: {case}"].append(time.perf_counter() - started)

    def shows(selector: str, text: str) -> str:
        return f"() => document.querySelector('{selector}')?.textContent.includes('{text}')"

    started = time.perf_counter()
    with TemporaryDirectory() as home, RunningApp(home, model) as app:
        page.goto(app.url)
        until("launch to typing", shows(".saved", "Saved"))
        until("launch to model ready", shows("#model [role=status]", " on "))
        started = time.perf_counter()
        page.set_input_files("#drafts [type=file]", draft)
        until("open the file", f"() => document.querySelector('#drafts .title').value === '{draft.stem}'")
        page.get_by_text("+ Words").click()
        page.keyboard.insert_text("garden")
        for _ in range(REPEATS):
            page.get_by_label("Draft text").focus()
            started = time.perf_counter()
            page.keyboard.insert_text(" The wind rose.")
            until("a key to saved", shows(".saved", "Saved"))
            page.wait_for_timeout(3000)  # The writer pauses, and the model reads ahead.
            started = time.perf_counter()
            page.keyboard.press("Control+Enter")
            until("suggest, first words", "() => document.querySelector('.card.writing .prose:not(:empty)')")
            until("suggest, whole slate", shows("#cards .primary:not([hidden])", "more"))
        started = time.perf_counter()
        with page.expect_download():
            page.get_by_role("button", name="CSV").click()
        times["Page: export"].append(time.perf_counter() - started)
        page.get_by_role("button", name="Batch", exact=True).click()
        for part, value in {"brief": BRIEF, "count": LINES, "seed": 0}.items():
            page.fill(f"#batch [data-part={part}]", str(value))
        page.wait_for_timeout(8000)  # For the rule's unaided rate, which the slates set off.
        started = time.perf_counter()
        page.keyboard.press("Control+Enter")
        until("a batch", shows("#batch [data-part=status]", f"{LINES} of {LINES}"))


def main() -> None:
    options = arguments(__doc__).parse_args()
    with TemporaryDirectory() as scratch, sync_playwright() as playwright:
        rules, short = Path(scratch, "rules.toml"), Path(scratch, "short.txt")
        rules.write_text(RULES)
        book = open_draft(options.draft)
        start = book.index("\n\n", len(book) // 2)
        short.write_text(book[start : book.index("\n\n", start + 500)].strip(), encoding="utf-8")
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        columns: dict[str, Times] = {}
        for draft in (short, options.draft):
            times = columns[f"{len(open_draft(draft).split()):,} words"] = defaultdict(list)
            time_python(options.model, draft, rules, times)
            time_command_line(options.model, draft, rules, times)
            with browser.new_context() as context:
                time_page(options.model, draft, context.new_page(), times)
    rows = [[case, *(spread(each[case]) for each in columns.values())] for case in times]
    print_table(["Seconds: median (range)", *columns], rows)


if __name__ == "__main__":
    main()
