"""How much a training run slows suggestions in the app, how soon it stops, and its memory."""

import resource
import time
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from gdc_core.studio.drafts import open_draft
from gdc_core.studio.studio import Studio
from harness import arguments, peak_gigabytes, print_table, seconds, spread, words

RULES = [words("garden", share=0.5)]
SLATES = 3
# Long enough for the trainer to be at full speed again.
PAUSE = 1.5


def main() -> None:
    options = arguments(__doc__).parse_args()
    draft = open_draft(options.draft)
    with TemporaryDirectory() as home:
        studio = Studio(Path(home))
        studio.open_model(options.model)

        def slate(seed: int) -> None:
            studio.ask("tab", draft, RULES, seed=seed)
            frame = studio.engine.frame("tab", 0, 1)
            while not frame.done:
                frame = studio.engine.frame("tab", frame.number, 1)

        def timed() -> list[float]:
            return [time.sleep(PAUSE) or seconds(slate, seed) for seed in range(SLATES)]

        def wait_until(condition) -> None:
            while not condition(studio.runs.get(run)):
                time.sleep(0.05)

        slate(0)
        before = timed()
        run = studio.train(draft, RULES, "sentence", "thorough", 600, 1)
        starting = timed()
        wait_until(lambda entry: entry.summary and entry.summary["samples"] > 48)
        training = timed()
        time.sleep(PAUSE)
        studio.jobs.stop()
        stopping = seconds(wait_until, lambda entry: entry.state == "stopped")
        studio.jobs.close()
        idle = [(one + other) / 2 for one, other in zip(before, timed(), strict=True)]
    cases = {"Idle, before and after": idle, "While the trainer starts": starting, "While it trains": training}
    print_table(
        ["", "Seconds a slate", "Median ratio, same seeds"],
        ([name, spread(each), f"{median(map(float.__truediv__, each, idle)):.2f}"] for name, each in cases.items()),
    )
    print(f"Stopped and saved {stopping:.1f} s after being asked to.")
    print(f"The trainer peaked at {peak_gigabytes(resource.RUSAGE_CHILDREN):.1f} GB.")


if __name__ == "__main__":
    main()
