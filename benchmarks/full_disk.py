"""Fills a disk under the running app, restarts it, and frees the space. Give it a folder on a small file system."""

import sys
import time
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from gdc_core import GdcError
from harness import words

sys.path.append(str(Path(__file__).parent.parent / "tests"))
from running_app import RunningApp
from small_models import QUICK_MODEL

MOST_BYTES = 2**27
RULES = [words("she", share=0.5)]


def fill(ballast: Path, leaving: int = 0) -> None:
    with suppress(OSError), ballast.open("wb", buffering=0) as file:
        while file.tell() < MOST_BYTES:
            file.write(bytes(4096))
        sys.exit(f"That disk has over {MOST_BYTES >> 20} MB free; use a smaller one.")
    with ballast.open("rb+") as file:
        file.truncate(ballast.stat().st_size - leaving)


def refusal(app: RunningApp, function: str, **arguments: object) -> str:
    try:
        app.call(function, **arguments)
    except GdcError as error:
        return str(error)
    raise AssertionError(f"{function} succeeded on a full disk")


def main() -> None:
    with TemporaryDirectory(dir=sys.argv[1]) as folder, RunningApp(Path(folder, "home"), QUICK_MODEL) as app:
        ballast, id = Path(folder, "ballast"), app.call("create_draft", text="Saved.")
        save = {"id": id, "revision": 0, "tab": "tab", "change": "Saved. More.", "length": 12, "rules": []}
        while not app.call("model_status")["model"]:
            time.sleep(0.2)
        fill(ballast, leaving=2**20)  # Room for the store, and not for an adapter.
        app.call("start_training", text="It rained.", rules=RULES, length=4, effort="quick", seconds=60, draft=id)
        while not (problem := app.call("training_status", rules=RULES, shown=None)["runs"][0]["problem"]):
            time.sleep(0.5)
        print("Training:", problem)
        fill(ballast)
        print("Saving:", refusal(app, "save_draft", **save))
        print("A backup:", refusal(app, "back_up"))
        assert app.kill_and_find_survivors() == []
        fill(ballast)
        assert app.start().call("open_draft", id=id, untitled="")["text"] == "Saved."
        ballast.unlink()
        app.call("save_draft", **save)
        assert app.call("open_draft", id=id, untitled="")["text"] == "Saved. More."
        print("It started on the full disk with the saved text, and saved again once there was room.")


if __name__ == "__main__":
    main()
