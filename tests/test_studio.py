"""The store, and training jobs in their own process."""

import json
import shutil
import sqlite3
import threading
import time
from contextlib import contextmanager, nullcontext
from pathlib import Path

import psutil
import pytest

from enumeration import words
from gdc_core import Batch, GdcError, Line, Stopped
from gdc_core.rules.parsing import parse_rules
from gdc_core.studio.database import MIGRATIONS, Database
from gdc_core.studio.engine import Engine
from gdc_core.studio.jobs import TrainingJobs
from gdc_core.studio.runs import UNDER_WAY, Runs
from gdc_core.studio.shelf import Shelf
from gdc_core.studio.studio import Studio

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


@contextmanager
def held_once_it_has_helped(jobs, id, home):
    """The tiny model would be done in a second, so its run goes on only in short turns."""
    runs = Runs(Database(home))
    for _ in range(6000):
        with jobs.giving_way():
            time.sleep(0.02)
            if (summary := runs.get(id).summary) and summary["helped"]:
                yield
                return
        time.sleep(0.005)
    pytest.fail("The run never helped")


def kill_the_trainer():
    for child in psutil.Process().children():
        if "spawn_main" in " ".join(child.cmdline()):
            child.kill()


def test_a_newer_or_damaged_store_is_refused_and_left_alone(home):
    with sqlite3.connect(home / "store.sqlite") as db:
        db.execute("PRAGMA user_version = 99")
    db.close()
    with pytest.raises(GdcError, match="newer"):
        Database(home)
    (home / "store.sqlite").write_text("not a database, but somebody's file")
    with pytest.raises(GdcError, match="is damaged"):
        Database(home)
    assert (home / "store.sqlite").read_text() == "not a database, but somebody's file"


def test_one_job_at_a_time_and_a_stop_keeps_and_chooses_its_adapter(home, jobs, wait_for, tiny_folder):
    id = jobs.start(tiny_folder, "a", RULES, 3, 600)
    assert jobs.start(tiny_folder, "a", [words("sea")], 3, 600) == id
    with held_once_it_has_helped(jobs, id, home):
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
    kill_the_trainer()
    assert "killed" in wait_for(id).message
    jobs.close()
    assert "Unknown model" in wait_for(jobs.start(str(tmp_path / "none"), "a", RULES, 3, 600)).message


def test_a_killed_job_resumes_after_a_restart_and_can_be_renamed_and_deleted(home, jobs, wait_for, tiny_folder):
    runs, draft = Runs(Database(home)), Shelf(Database(home)).create(text="a")
    id = jobs.start(tiny_folder, "a", RULES, 3, 600, draft=draft)
    with held_once_it_has_helped(jobs, id, home):
        with pytest.raises(GdcError, match="still training"):
            runs.delete(id)
        kill_the_trainer()
        killed = wait_for(id)
    assert killed.can_resume and killed.has_adapter and runs.chosen() is None
    first_point = runs.latest_report(id).measurements[0]

    runs.rename(id, "  Salt'); --\n")
    assert TrainingJobs(Database(home)).resume(id) == id
    run = wait_for(id)
    assert (run.state, run.name) == ("finished", "Salt'); --") and runs.chosen() == run and not run.can_resume
    assert runs.latest_report(id).measurements[0] == first_point
    runs.delete(id)
    assert runs.newest_first() == [] and runs.chosen() is None and not run.folder.exists()


def test_a_run_that_did_not_help_is_not_switched_on(home, jobs, wait_for, tiny_folder):
    run = wait_for(jobs.start(tiny_folder, "a", [words("harbour", share=0)], 3, 600, "quick"))
    assert run.state == "finished" and Runs(Database(home)).chosen() is None


def test_a_store_of_format_1_opens_whole(home):
    point = {"samples": 24, "seconds": 9.5}
    step = point | {"fit": "converged", "lambdas": {"salt": 2.0}, "effective_size": 7, "kl_to_target": 1.5}
    report = {
        **point,
        **{"format": 1, "model": "m", "rules": [RULES[0] | {"name": "salt"}], "method": "guided", "length": "sentence"},
        **{"seed": 0, "progress": 1.0, "stopped": False, "learned": True, "lambda": {"salt": 2.0}},
        "curves": {
            "steps": [step | {"proposal_replaced": True}],
            "measurements": [point | {"size": 32, "shares": {"salt": 0.75}, "drift": 2.5}],
        },
    }
    with sqlite3.connect(home / "store.sqlite") as db:
        db.executescript(";".join([*MIGRATIONS[0], "PRAGMA user_version = 1"]))
        db.execute("INSERT INTO drafts VALUES (1, 'Tide', 3, 'tab', '[]', 'It rained.')")
        db.execute(
            "INSERT INTO runs VALUES (7, 'finished', 'm', ?, 180, ?, '')", (json.dumps(RULES), json.dumps(report))
        )
        db.execute("INSERT INTO settings VALUES ('run', '7')")
    db.close()
    shutil.copytree(Path(__file__).parent / "stored/format-3/runs/run-1", home / "runs/run-7")
    runs = Runs(Database(home))
    assert Shelf(Database(home)).open(1)["text"] == "It rained."
    assert runs.chosen().name == "Run 7" and runs.chosen().serves("m", parse_rules(RULES))
    [measured] = runs.latest_report(7).to_dict()["curves"]["measurements"]
    assert measured["shares"] == {"salt": 0.75} and measured["intervals"]["salt"][0] < 0.75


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


def test_unaided_rates_do_not_queue_behind_a_request(home, tiny_folder):
    studio, release = Studio(home), threading.Event()
    studio.open_model(tiny_folder)
    studio.engine.run(lambda: None).result()
    studio.engine.run(lambda: release.wait(10))
    studio.ask("tab", "a", [], n=1, length=2)
    assert studio.inspect("a", RULES, "sentence", "") is None
    release.set()
    studio.engine.outcome("tab")
    assert studio.inspect("a", RULES, "sentence", "")[0].notes[0].startswith("Unaided")


def test_while_the_model_is_busy_a_request_can_be_stopped_and_a_line_is_saved(home):
    studio, release = Studio(home), threading.Event()
    draft, store = studio.shelf.create(), studio.batches.store
    store.begin(draft, Batch("Lines:", RULES, 2, all_lines=[Line("One."), Line("Two.")]))
    studio.engine.run(release.wait)
    studio.ask("tab", "a", [])
    studio.engine.stop("tab")
    assert studio.engine.frame("tab", 0, 0).done

    # As a tab would that still has the numbers of an earlier batch.
    assert studio.batches.change_line(draft, 0, "Two.", text="Salt.") == 1
    assert studio.batches.change_line(draft, 0, "Gone.", text="Kept too.") == 2
    assert [line.text for line in store.load(draft).all_lines] == ["One.", "Salt.", "Kept too."]
    release.set()
    studio.engine.run(lambda: None).result()
    assert store.load(draft).all_lines[1].met == {"salt": True}
