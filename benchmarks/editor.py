"""The page with a whole book open, and with ten and forty copies of it: opening, typing, saving and suggesting."""

import shutil
import statistics
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from playwright.sync_api import sync_playwright

from gdc_core.sampling.prompt import window
from gdc_core.studio.drafts import open_draft
from harness import arguments, print_table, seconds

sys.path.append(str(Path(__file__).parent.parent / "tests"))
from running_app import RunningApp
from tab import Tab

TYPED = "The wind rose in the night, and by morning the lane was under water. "
# From the key's own time stamp until the frame that shows it has been drawn.
KEY_TIMER = """() => {
  window.lags = [];
  addEventListener("keydown", (event) => requestAnimationFrame(() => {
    const channel = new MessageChannel();
    channel.port1.onmessage = () => lags.push(performance.now() - event.timeStamp);
    channel.port2.postMessage(0);
  }), true);
}"""
PLAIN_TEXTAREA = """(text) => {
  const area = document.body.appendChild(Object.assign(document.createElement("textarea"), { value: text }));
  area.style = "width: 700px; height: 800px; font: 18px/1.7 serif";
  area.setSelectionRange(text.length >> 1, text.length >> 1);
  area.focus();
}"""


def key_lags(page: Any) -> str:
    page.evaluate(KEY_TIMER)
    # Not a multiple of a frame, so that keys fall at every point of one.
    page.keyboard.type(TYPED, delay=87)
    lags = page.evaluate("lags")
    return f"{statistics.median(lags):.0f} ({statistics.quantiles(lags, n=20)[-1]:.0f})"


def measure(tab: Tab, file: Path, place: int) -> dict[str, str]:
    page, found = tab.page, {}

    def until(condition: str) -> None:
        page.wait_for_function(condition, polling=10)

    def open_file() -> None:
        page.locator("#drafts [type=file]").set_input_files(file)
        until(f"() => document.querySelector('#drafts .title').value === '{file.stem}'")
        page.evaluate("new Promise(requestAnimationFrame)")

    def reload() -> None:
        page.reload()
        until("() => document.querySelector('.cm-focused')")

    def save() -> None:
        page.keyboard.type("x")
        until("() => document.querySelector('.saved').textContent === 'Saved'")

    def suggest(seed: int) -> float:
        tab.set_option("Seed", str(seed))
        return seconds(tab.ask)

    found["Open the file, s"] = f"{seconds(open_file):.2f}"
    found["Reload the page, s"] = f"{seconds(reload):.2f}"
    tab.desk(f"desk.editor.dispatch({{ selection: {{ anchor: {place} }}, scrollIntoView: true }})")
    suggest(0)
    found["Six suggestions, s"] = f"{statistics.median(map(suggest, range(1, 6))):.2f}"
    tab.focus().press("Escape")
    found["Key to frame, ms: median (95%)"] = key_lags(page)
    tab.wait_until_saved()
    found["Key to saved, s"] = f"{statistics.median(seconds(save) for _ in range(5)):.2f}"
    found["Outline, s"] = f"{seconds(tab.press, 'Control+Shift+O'):.2f}"
    tab.press("Escape")
    return found


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--at", default="Chapter 30", help="suggest at the first paragraph's end 4,000 characters on")
    options = parser.parse_args()
    book = open_draft(options.draft)
    place = book.index("\n\n", book.rindex(options.at) + 4000)
    context = window(book[:place])
    drafts = {"Its context alone": (context + book[place : place + 400], len(context)), "The book": (book, place)}
    drafts |= {f"{copies} copies": (book * copies, len(book) * (copies // 2) + place) for copies in (10, 40)}
    columns = {}
    with TemporaryDirectory() as home, RunningApp(home, options.model) as app, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        tab = Tab(browser.new_context(viewport={"width": 1400, "height": 900}), app.url)
        tab.see(" on CPU")
        for name, (text, at) in drafts.items():
            file = options.draft if text is book else Path(home, f"{name}.txt")
            if text is not book:
                file.write_text(text, encoding="utf-8")
            columns[name] = measure(tab, file, at)
            with browser.new_page() as plain:
                if is_bearable := len(text) <= len(book):
                    plain.evaluate(PLAIN_TEXTAREA, text)
                    time.sleep(1)
                columns[name]["The same key in a bare `<textarea>`"] = key_lags(plain) if is_bearable else "not run"
    print_table(["", *columns], [[case, *(each[case] for each in columns.values())] for case in columns["The book"]])


if __name__ == "__main__":
    main()
