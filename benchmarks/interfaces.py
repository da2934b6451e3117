"""Times each feature through Python, the command line and the page, on a short draft and on a whole book."""

import shutil
import subprocess
import sys
import time
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any

from playwright.sync_api import sync_playwright

from gdc_core import Batch, Writer, check_text, export_slate
from gdc_core.rules.parsing import rules_file
from gdc_core.rules.tone import CLASSIFIER
from gdc_core.studio.drafts import convert_draft, open_draft
from harness import arguments, generate, print_table, seconds, stock_model, words

sys.path.append(str(Path(__file__).parent.parent / "tests"))
from rule_samples import EXAMPLES, rule
from running_app import CHECKOUT_COMMAND, RunningApp
from tab import Tab

KINDS = {
    "words": words("garden"),
    "topic": rule("topic", "weather"),
    "tone": rule("tone", "positive"),
    "pronouns": rule("pronouns", "they"),
    "form": rule("form", "question"),
    "pattern": rule("pattern", r"\w+ly\b"),
    "examples": EXAMPLES,
    "classifier": {"kind": "classifier", "model": CLASSIFIER, "label": "positive"},
}
BRIEF, LINES = "Captions for a catalogue of garden furniture:", 100
TRAINED_SAMPLES = 24
PARAGRAPHS = "Suggest: words, in paragraphs"
FIRST_BATCH = "Train, until the first batch is learned"
READING_MILLISECONDS = 12_000
STOPWATCH = """import("/gdc/desk.js").then(({ on }) => {
  addEventListener("keydown", (event) => (window.pressed = event.timeStamp), true);
  on("dealt", () => ((window.dealt = performance.now()), window.wake?.()));
  const list = document.querySelector(".card-list");
  new MutationObserver(() => list.querySelector(".prose:not(:empty)") && (window.firstWords ??= performance.now()))
    .observe(list, { subtree: true, childList: true });
})"""


@dataclass(frozen=True)
class Inputs:
    model: str
    draft: Path
    folder: Path

    def rules(self, kind: str = "words", share: float = 0.5) -> Path:
        path = self.folder / f"{kind}.toml"
        path.write_bytes(rules_file([KINDS[kind] | {"share": share}]))
        return path


def time_python(given: Inputs) -> dict[str, float]:
    writer, text = Writer(given.model), open_draft(given.draft)
    writer.read_ahead(text)
    times = {f"Suggest: {kind}": seconds(writer.suggest, text, given.rules(kind), seed=0) for kind in KINDS}
    times[PARAGRAPHS] = seconds(writer.suggest, text, given.rules(), length="paragraph", seed=0)
    stock = stock_model(given.model, writer.base.network.device, writer.base.network.dtype)
    times["`model.generate`, 32 tokens, no rule"] = seconds(generate, stock, writer.context(text), 6, 32)
    slate = writer.suggest(text, given.rules())
    times["Slider to 100%"] = seconds(writer.suggest, text, given.rules(share=1), keep_shown=True)
    writer.write_ahead()
    times["More, written ahead"] = seconds(writer.suggest, text, given.rules(share=1))
    times["Export"] = seconds(export_slate, slate, given.folder / "slate.xlsx")
    times["Open"] = seconds(open_draft, given.draft)
    times["Save as Word"] = seconds(convert_draft, given.draft, given.folder / "draft.docx")
    times["Check"] = seconds(check_text, text, given.rules())
    times["Batch"] = seconds(writer.fill, Batch(BRIEF, given.rules(), LINES, seed=0))
    times["Train"] = seconds(writer.train, text, given.rules(), given.folder / "run", max_samples=TRAINED_SAMPLES)
    return times


def time_command_line(given: Inputs, kinds: list[str]) -> dict[str, float]:
    """Each with its start-up."""
    (brief := given.folder / "brief.txt").write_text(BRIEF)
    model, rules = ["--model", given.model, "--seed", "0"], ["--rules", given.rules()]
    commands = {
        "Start": ["--help"],
        **{f"Suggest: {kind}": ["suggest", given.draft, "--rules", given.rules(kind), *model] for kind in kinds},
        "Save as Word": ["convert", given.draft, given.folder / "draft.docx"],
        "Check": ["check", given.draft, *rules],
        "Batch": ["batch", brief, *rules, *model, "-n", str(LINES), "--out", given.folder / "lines.xlsx"],
        "Train": [
            "train",
            given.draft,
            *rules,
            *model,
            f"--max-samples={TRAINED_SAMPLES}",
            "--out",
            given.folder / "run",
        ],
    }
    return {
        case: seconds(subprocess.run, [*CHECKOUT_COMMAND, *command], check=True, capture_output=True)
        for case, command in commands.items()
    }


def time_page(given: Inputs, context: Any) -> dict[str, float]:
    """Playwright's own waits look too seldom, and slow the model when they do."""

    def until(condition: str) -> float:
        page.wait_for_function(f"() => {condition}", polling=25)
        return time.perf_counter() - started

    def shows(selector: str, text: str) -> str:
        return f"document.querySelector('{selector}')?.textContent.includes('{text}')"

    def dealt_after(action: Any, *values: Any) -> float:
        page.evaluate("window.dealt = window.firstWords = null")
        action(*values)
        page.evaluate("new Promise((done) => window.dealt ? done() : (window.wake = done))")
        return page.evaluate("(dealt - pressed) / 1000")

    def use_rules(path: Path) -> None:
        tab.focus().press("Space")  # Away from the last slate, which new rules would deal again.
        tab.click("Rule sets")
        page.locator("#rules [type=file]").set_input_files(path)
        tab.see("Unaided")  # The writer pauses, and the model reads ahead.
        tab.focus()

    times, started = {}, time.perf_counter()
    with TemporaryDirectory() as home, RunningApp(home, given.model) as app:
        tab = Tab(context, app.url)
        page, times["Start"] = tab.page, time.perf_counter() - started
        times["Model ready"] = until(shows("#model [role=status]", " on "))
        page.evaluate(STOPWATCH)
        started = time.perf_counter()
        page.set_input_files("#drafts [type=file]", given.draft)
        times["Open"] = until(f"document.querySelector('#drafts .title').value === '{given.draft.stem}'")
        times["Save as Word"] = seconds(tab.downloaded, lambda: tab.field("Download the draft").select_option("Word"))
        tab.set_option("Seed", "0")
        first_words = []
        for kind in reversed(KINDS):
            use_rules(given.rules(kind))
            times[f"Suggest: {kind}"] = dealt_after(tab.press, "Control+Enter")
            first_words.append(page.evaluate("(firstWords - pressed) / 1000"))
        times["First words"] = median(first_words)
        tab.field("Length").select_option("paragraph")
        times[PARAGRAPHS] = dealt_after(tab.focus().press, "Control+Enter")
        tab.field("Length").select_option("sentence")
        tab.set_option("Seed", "")
        dealt_after(tab.focus().press, "Control+Enter")
        times["Slider to 100%"] = dealt_after(tab.field("Share").press, "End")
        page.wait_for_timeout(READING_MILLISECONDS)
        times["More, written ahead"] = dealt_after(tab.focus().press, "Control+Enter")
        times["Export"] = seconds(tab.downloaded, lambda: tab.click("Excel"))
        use_rules(given.rules())
        tab.click("Batch")
        for part, value in {"brief": BRIEF, "count": LINES, "seed": 0}.items():
            page.fill(f"#batch [data-part={part}]", str(value))
        started = time.perf_counter()
        tab.press("Control+Enter")
        times["Batch"] = until(shows("#batch [data-part=status]", f"{LINES} of {LINES}"))
        tab.click("Write")
        started = time.perf_counter()
        tab.click("Train")
        times[FIRST_BATCH] = until("/Samples drawn: [1-9]/.test(document.querySelector('#training').textContent)")
    return times


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--command-kinds", nargs="+", choices=KINDS, default=list(KINDS), help="each loads the model")
    options = parser.parse_args()
    with TemporaryDirectory() as scratch, sync_playwright() as playwright:
        book, short, whole = open_draft(options.draft), Path(scratch, "short.txt"), Path(scratch, "book.txt")
        start = book.index("\n\n", len(book) // 2)
        passage = book[start : book.index("\n\n", start + 500)].strip()
        short.write_text(passage, encoding="utf-8")
        # It ends in prose, and not in a licence.
        whole.write_text(book[: book.index("\n\n", len(book) * 19 // 20)], encoding="utf-8")
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        for draft in (short, whole):
            given, rows = Inputs(options.model, draft, Path(scratch)), defaultdict(lambda: ["", "", ""])
            with browser.new_context() as context:
                found = [time_python(given), time_command_line(given, options.command_kinds), time_page(given, context)]
            for column, times in enumerate(found):
                for case, elapsed in times.items():
                    rows[case][column] = f"{elapsed:.2f}"
            title = f"Seconds, on {len(open_draft(draft).split()):,} words"
            print_table([title, "Python", "Command line", "Page"], [[case, *row] for case, row in rows.items()])


if __name__ == "__main__":
    main()
