"""The store, and training jobs in their own process."""

import sqlite3
import threading
import time
from contextlib import nullcontext

import psutil
import pytest

from enumeration import words
from gdc_core import GdcError, Stopped
from gdc_core.rules.parsing import parse_rules
from gdc_core.studio.database import Database
from gdc_core.studio.engine import Engine
from gdc_core.studio.jobs import TrainingJobs
from gdc_core.studio.runs import UNDER_WAY, Runs
from gdc_core.studio.shelf import Shelf

RULES = [words("salt", share=0.8)]


@pytest.fixture
def jobs(home):
    jobs = TrainingJobs(Database(home))
    yield jobs
    jobs.close()


@pytest.fixture
def wait_for(home):
    def wait_for(id, condition=lambda run: run.state not in UNDER_WAY):
        for _ in range(2400):
            if condition(run := Runs(Database(home)).get(id)):
                return run
            time.sleep(0.05)
        pytest.fail(f"Run {id} is still {run.state}")

    return wait_for


def test_a_draft_comes_back_whole(home):
    shelf, text = Shelf(Database(home)), "'); DROP TABLE drafts; --\x00🦊\n"
    id, _ = shelf.save(shelf.open()["id"], 0, "tab", text, RULES)
    shelf.save_view(id, {"cursor": 3})
    draft = Shelf(Database(home)).open()
    assert (draft["text"], draft["rules"], draft["view"]) == (text, RULES, {"cursor": 3})


def test_a_lost_reply_is_no_conflict_but_another_tabs_save_is(home):
    shelf = Shelf(Database(home))
    id = shelf.open()["id"]
    shelf.save(id, 0, "first", "one", [])
    assert shelf.save(id, 0, "first", "one two", []) == (id, 2)
    fork, _ = shelf.save(id, 0, "second", "other", [])
    assert [shelf.open(each)["text"] for each in (id, fork)] == ["one two", "other"]


def test_a_newer_or_damaged_store_is_refused_and_left_alone(home):
    with sqlite3.connect(home / "store.sqlite") as db:
        db.execute("PRAGMA user_version = 99")
    db.close()
    with pytest.raises(GdcError, match="newer"):
        Database(home)
    (home / "store.sqlite").write_text("not a database, but somebody's file")
    with pytest.raises(GdcError, match="cannot be used"):
        Database(home)
    assert (home / "store.sqlite").read_text() == "not a database, but somebody's file"


def test_one_job_at_a_time_and_a_stop_keeps_and_chooses_its_adapter(home, jobs, wait_for, tiny_folder):
    id = jobs.start(tiny_folder, "a", RULES, 3, 600)
    assert jobs.start(tiny_folder, "a", [words("sea")], 3, 600) == id
    wait_for(id, lambda run: run.report and run.report["learned"])
    jobs.stop()
    run = wait_for(id)
    assert run.state == "stopped" and Runs(Database(home)).chosen() == run
    assert (run.folder / "adapter_model.safetensors").is_file()

    moved, other = parse_rules([words("salt", share=0.3)]), parse_rules([words("sea")])
    assert run.is_current(tiny_folder, parse_rules(RULES)) and not run.is_current(tiny_folder, moved)
    assert run.serves(tiny_folder, moved) and not run.serves(tiny_folder, other) and not run.serves("other", moved)


def test_a_job_stopped_at_once_is_not_chosen(home, jobs, wait_for, tiny_folder):
    id = jobs.start(tiny_folder, "a", RULES, 3, 600)
    jobs.stop()
    assert wait_for(id).state == "stopped" and Runs(Database(home)).chosen() is None


def test_a_killed_or_failed_job_says_why(jobs, wait_for, tiny_folder, tmp_path):
    id = jobs.start(tiny_folder, "a", RULES, 3, 600)
    for child in psutil.Process().children():
        if "spawn_main" in " ".join(child.cmdline()):
            child.kill()
    assert "killed" in wait_for(id).message
    jobs.close()
    assert "Unknown model" in wait_for(jobs.start(str(tmp_path / "none"), "a", RULES, 3, 600)).message


def test_idle_work_gives_way_to_a_request_but_not_to_other_idle_work(tiny_folder):
    engine, started, release = Engine(nullcontext), threading.Event(), threading.Event()
    engine.load(tiny_folder)

    def slow(writer, checkpoint):
        started.set()
        release.wait()
        checkpoint()
        return "done"

    def interrupted(pressing):
        started.clear()
        release.clear()
        first = engine.when_idle(slow, lambda model: None, pressing=False)
        started.wait()
        second = engine.run(lambda: "next", pressing)
        release.set()
        assert second.result() == "next"
        return isinstance(first.exception(), Stopped)

    assert [interrupted(pressing) for pressing in (False, True)] == [False, True]
