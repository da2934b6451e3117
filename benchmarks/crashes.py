"""Kills the app or the trainer at random moments of typing, training and a batch, and checks what is left."""

import random
import sqlite3
import sys
import threading
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from http.client import HTTPException
from pathlib import Path
from tempfile import TemporaryDirectory

from gdc_core import GdcError, Writer
from gdc_core.studio.database import Database
from gdc_core.studio.drafts import open_draft
from gdc_core.studio.runs import UNDER_WAY, Runs
from gdc_core.studio.shelf import Shelf
from harness import arguments, print_table, until, words

sys.path.append(str(Path(__file__).parent.parent / "tests"))
from running_app import RunningApp
from small_models import QUICK_MODEL

RULES = [words("she", share=0.5)]
BATCH = {"brief": "Captions for a bicycle shop:", "template": "", "count": 10_000, "rules": RULES}
# Short samples make short rounds, and so more saves to be killed in.
TRAINING = {"rules": RULES, "length": 4, "effort": "quick", "seconds": 600}
APP_IS_GONE = (OSError, HTTPException, ValueError)


class Trial:
    def __init__(self, home: Path, model: str, book: str, seed: int) -> None:
        self.home, self.app, self.rng = home, RunningApp(home, model), random.Random(seed)
        self.shelf, self.runs = Shelf(Database(home)), Runs(Database(home))
        self.draft, self.book = self.shelf.create("Book", book, RULES), book
        # The text that the app has confirmed, and the text that it may have saved as well.
        self.confirmed = self.sent = book
        self.lines = 0

    def type(self, done: threading.Event) -> None:
        revision = self.shelf.read(self.draft)["revision"]
        with suppress(*APP_IS_GONE):
            while not done.wait(0.05):
                # Now and then the whole text, which takes long enough to be killed in.
                word, is_whole = f"{revision} ", revision % 5 == 0
                self.sent = word + self.confirmed
                save = {"change": self.sent if is_whole else [0, 0, word], "length": len(self.sent), "rules": RULES}
                revision = self.app.call("save_draft", id=self.draft, revision=revision, tab="tab", **save)["revision"]
                self.confirmed = self.sent

    def work(self, done: threading.Event) -> None:
        with suppress(*APP_IS_GONE):
            while not (done.wait(0.2) or self.app.call("model_status")["model"]):
                pass
            if not done.is_set():
                self.app.call("start_batch", draft=self.draft, settings=BATCH, afresh=False)
                self.app.call("start_training", text=self.book[:5000], draft=self.draft, **TRAINING)

    @contextmanager
    def busy(self) -> Iterator[None]:
        done = threading.Event()
        threads = [threading.Thread(target=job, args=(done,)) for job in (self.type, self.work)]
        for thread in threads:
            thread.start()
        try:
            yield
        finally:
            done.set()
            for thread in threads:
                thread.join()

    def kill_the_app(self, seconds: float) -> str:
        with self.busy():
            time.sleep(self.rng.uniform(0, seconds))
            state = self.state()
            assert self.app.kill_and_find_survivors() == []
        return f"The app, {state}"

    def kill_the_trainer(self, seconds: float) -> str:
        with self.busy():
            trainer = until(self.app.trainer)
            time.sleep(self.rng.uniform(0, seconds))
            state = self.state()
            trainer.kill()
            until(lambda: self.runs.newest_first()[0].state not in UNDER_WAY)
        assert "killed" in self.runs.newest_first()[0].problem
        return f"The trainer, {state}"

    def state(self) -> str:
        if not self.app.call("model_status")["model"]:
            return "while the model loads"
        is_training = any(run.state == "training" for run in self.runs.newest_first())
        return "during training and a batch" if is_training else "while the trainer starts"

    def check(self) -> None:
        text = self.shelf.read(self.draft)["text"]
        assert text in (self.confirmed, self.sent)
        self.confirmed = self.sent = text
        with closing(sqlite3.connect(self.home / "store.sqlite", timeout=20)) as db:
            assert db.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
            before, self.lines = self.lines, db.execute("SELECT count(*) FROM lines").fetchone()[0]
        assert self.lines >= before

    def restart(self) -> None:
        assert self.app.start().call("page_is_up") is None
        assert all(run.state not in UNDER_WAY for run in self.runs.newest_first())
        assert all(run.problem or run.is_saved for run in self.runs.newest_first())


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--kills", type=int, default=100)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--within", type=float, default=20, help="seconds from a start")
    parser.set_defaults(model=QUICK_MODEL)
    options, kills = parser.parse_args(), Counter[str]()
    with TemporaryDirectory() as home:
        trial = Trial(Path(home), options.model, open_draft(options.draft), options.seed)
        trial.restart()
        while kills.total() < options.kills:
            if trial.rng.random() < 0.4:
                kills[trial.kill_the_trainer(options.within)] += 1
                trial.check()
                continue
            kills[trial.kill_the_app(options.within)] += 1
            trial.check()
            if trial.rng.random() < 0.3 and kills.total() < options.kills:
                trial.app.spawn()
                time.sleep(trial.rng.uniform(0, 3))
                trial.app.kill()
                kills["The app, as it starts"] += 1
                trial.check()
            trial.restart()
        trial.app.__exit__()
        saved, writer = [run for run in trial.runs.newest_first() if run.is_saved], Writer(options.model)
        for run in saved:
            with suppress(GdcError):
                writer.use_adapter(run.folder)
            assert writer.adapter == run.folder
        print_table(["Killed", "Times"], sorted(kills.items()))
        saves = trial.shelf.read(trial.draft)["revision"]
        print(f"{saves:,} saves and {trial.lines:,} lines were kept, and all {len(saved)} saved adapters load.")


if __name__ == "__main__":
    main()
