"""Kills the app at random moments of steady typing in a book, and finds how many seconds of it the store lacks."""

import random
import shutil
import statistics
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from playwright.sync_api import sync_playwright

from gdc_core.studio.database import Database
from gdc_core.studio.drafts import open_draft
from gdc_core.studio.shelf import Shelf
from harness import arguments, print_table

sys.path.append(str(Path(__file__).parent.parent / "tests"))
from running_app import RunningApp
from tab import Tab

STATES = ("loading the model", "idle", "suggesting", "training")


def lost_seconds(tab: Tab, app: RunningApp, shelf: Shelf, state: str, rng: random.Random) -> float:
    if state != "loading the model":
        tab.see(" on CPU")
    if state == "training":
        tab.click("Train")
        tab.see("left.")
    tab.editor.press("Control+End")
    before, typed, times = tab.text(), "", []
    end = time.monotonic() + rng.uniform(1, 5)
    while time.monotonic() < end:
        if state == "suggesting" and len(typed) % 20 == 0:
            tab.press("Control+Enter")
        typed += rng.choice("etaoin ")
        times.append(time.monotonic())
        tab.keys.type(typed[-1], delay=40)
    killed_at = time.monotonic()
    app.kill()
    # The tab would save the rest after a restart, so it goes too.
    tab.page.close()
    stored = shelf.open()["text"]
    assert stored.startswith(before) and (before + typed).startswith(stored)
    return killed_at - [*times, killed_at][len(stored) - len(before)]


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--kills", type=int, default=5, help="in each state")
    options, rng = parser.parse_args(), random.Random(0)
    rows = []
    with TemporaryDirectory() as home, sync_playwright() as playwright:
        shelf, app = Shelf(Database(Path(home))), RunningApp(home, options.model)
        shelf.create(
            "Book", open_draft(options.draft), [{"kind": "words", "words": "garden", "share": 0.5, "colour": 0}]
        )
        context = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_context()
        for state in STATES:
            losses = [lost_seconds(Tab(context, app.start().url), app, shelf, state, rng) for _ in range(options.kills)]
            rows.append([state, f"{statistics.median(losses):.2f}", f"{max(losses):.2f}"])
    print_table(["While", "Seconds lost: median", "Most"], rows)


if __name__ == "__main__":
    main()
