"""Five tabs of one browser type and ask for suggestions, while a run trains and a batch is written."""

import random
import re
import shutil
import statistics
import sys
import time
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory

from playwright.sync_api import sync_playwright

from gdc_core.studio.database import Database
from gdc_core.studio.drafts import open_draft
from gdc_core.studio.history import History
from gdc_core.studio.shelf import Shelf
from harness import arguments, print_table, until, words

sys.path.append(str(Path(__file__).parent.parent / "tests"))
from running_app import RunningApp
from tab import Tab

# Each tab requires its own, so a card in the wrong tab shows.
WORDS = ("garden", "letter", "horse", "window", "river")
WATCH_SAVES = """() => {
  const mark = document.querySelector(".saved");
  let since = null;
  window.saves = [];
  new MutationObserver(() => {
    if (mark.dataset.state !== "saved") since ??= performance.now();
    else if (since) (saves.push((performance.now() - since) / 1000), (since = null));
  }).observe(mark, { attributes: true });
}"""


@dataclass
class Typist:
    tab: Tab
    word: str
    draft: int
    typed: str = ""
    asked_at: float | None = None
    waits: list[float] = field(default_factory=list)
    shown: set[str] = field(default_factory=set)

    def take_turn(self, sentence: str, may_ask: bool) -> None:
        tab = self.tab
        if self.asked_at and tab.page.locator("[data-part=ask]").is_visible():
            self.waits.append(time.monotonic() - self.asked_at)
            self.shown |= set(tab.cards.all_text_contents())
            self.asked_at = None
        tab.focus().keys.type(sentence)
        self.typed += sentence
        if may_ask and not self.asked_at:
            tab.press("Control+Enter")
            tab.page.locator("#cards [data-part=stop]").wait_for()
            self.asked_at = time.monotonic()


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--minutes", type=float, default=10)
    options, rng = parser.parse_args(), random.Random(0)
    book = " ".join(open_draft(options.draft).split())
    sentences = [each + " " for each in re.findall(r"(?<=[a-z]{3}\. )[A-Z][a-z ,]{10,50}\.", book)]
    with TemporaryDirectory() as home, RunningApp(home, options.model) as app, sync_playwright() as playwright:
        context = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_context()
        typists = []
        for word in WORDS:
            tab = Tab(context, app.url).new_draft()
            tab.add_words(word)
            tab.field("Share").press("End")
            tab.page.evaluate(WATCH_SAVES)
            typists.append(Typist(tab, word, tab.desk("desk.draft.id")))
        tab.see(" on CPU")
        rules, other = [words("she", share=0.5)], app.call("create_draft", title="Batch")
        settings = {"brief": "Captions for a bicycle shop:", "template": "", "count": 10_000, "rules": rules}
        app.call("start_batch", draft=other, settings=settings, afresh=False)
        plan = {"length": "sentence", "effort": "thorough", "seconds": 3600, "draft": other}
        app.call("start_training", text=book[:20_000], rules=rules, **plan)

        def background() -> tuple[int, int]:
            [run] = app.call("training_status", rules=rules, shown=None)["runs"]
            assert not run["problem"], run["problem"]
            batch = app.call("batch_status", draft=other, shown="current", page=0)
            return (run["summary"] or {}).get("samples", 0), batch["made"]

        until(lambda: all(background()), pause=2)
        print("At the start: {} samples and {} lines.".format(*background()))
        for each in typists:
            each.take_turn(rng.choice(sentences), may_ask=True)
        end = time.monotonic() + 60 * options.minutes
        while time.monotonic() < end or any(typist.asked_at for typist in typists):
            assert time.monotonic() < end + 300, "It hangs"
            rng.choice(typists).take_turn(rng.choice(sentences), time.monotonic() < end and rng.random() < 0.3)
            time.sleep(1)

        database, rows = Database(Path(home)), []
        for each in typists:
            each.tab.wait_until_saved()
            kept = [past["text"] for past in History(database).page(each.draft, size=-1)]
            strays = sum(each.word not in text.lower() for text in (*each.shown, *kept))
            is_whole = Shelf(database).read(each.draft)["text"] == each.typed and not each.tab.faults
            times = (each.waits, each.tab.page.evaluate("saves"))
            spreads = [f"{statistics.median(seconds):.1f} ({max(seconds):.1f})" for seconds in times]
            rows.append([each.word, len(each.typed), is_whole, len(kept), strays, *spreads])
        print_table(["Tab", "Keys", "All stored", "Cards", "Strays", "A slate, s: median (most)", "A save, s"], rows)

        (samples, lines), quiet = background(), time.monotonic()
        print(f"At the end: {samples} samples and {lines} lines.")
        until(lambda: (now := background())[0] > samples and now[1] > lines, pause=2)
        print(f"Both had gone further {time.monotonic() - quiet:.0f} s after the tabs fell quiet.")


if __name__ == "__main__":
    main()
