"""Damaged files, a full disk and too little memory: the text is kept, and the message names the cause."""

import json
import os
import resource
import shutil
import sqlite3
import subprocess
import time
from contextlib import contextmanager

import psutil
import pytest
import torch
from huggingface_hub import constants

from enumeration import words
from gdc_core import GdcError, Writer
from gdc_core.rules.parsing import parse_rules
from gdc_core.studio.database import Database
from gdc_core.studio.runs import UNDER_WAY, Runs
from gdc_core.studio.shelf import Shelf
from gdc_core.studio.spare import Spare, open_store
from gdc_core.studio.studio import Studio
from gdc_core.studio.texts import Edit
from gdc_models.download import model_folder
from gdc_ui.cli import main
from mock_hub import slow_hub
from running_app import BOUND_BY_PERMISSIONS, CHECKOUT_COMMAND, RunningApp, free_port

BOOK = "The tide went out, 港 by 港. " * 2000


def until(condition):
    for _ in range(2400):
        if found := condition():
            return found
        time.sleep(0.05)
    pytest.fail("It never happened")


@pytest.mark.parametrize("kept", [lambda size: 0, lambda size: 50, lambda size: size // 2, lambda size: size - 1])
def test_a_store_that_is_cut_short_is_restored_with_the_latest_text(home, kept):
    database = Database(home)
    shelf, spare = Shelf(database), Spare(database)
    first, unchanged = shelf.create("First", BOOK), shelf.create("Unchanged", "As it was.")
    database.set_setting("model", "mine")
    spare.refresh()
    shelf.save(first, 0, "tab", Edit(0, 3, "A"), [words("sea")], {"notes": "Later notes"})
    drafts = [shelf.read(id) for id in (first, unchanged, shelf.create("Later", BOOK))]
    spare.refresh(whole=False)

    os.truncate(home / "store.sqlite", kept((home / "store.sqlite").stat().st_size))
    damaged = (home / "store.sqlite").read_bytes()
    spare.refresh()  # An app that is still running must not copy the damage.
    database, notice = open_store(home)
    assert [Shelf(database).read(each["id"]) for each in drafts] == drafts and database.setting("model") == "mine"
    [aside] = home.glob("damaged*")
    assert "has been restored" in notice and str(aside) in notice and aside.read_bytes() == damaged
    assert open_store(home)[1] is None


def test_a_damaged_store_with_no_spare_is_kept_and_the_app_starts(home):
    (home / "store.sqlite").write_text("not a database")
    database, notice = open_store(home)
    assert "restore a backup" in notice and Shelf(database).listing() == []
    assert next(home.glob("damaged*")).read_text() == "not a database"


def test_an_erased_draft_leaves_no_copy(home):
    studio = Studio(home)
    id = studio.shelf.create("Secret", "A rare confession")
    studio.close()
    studio.shelf.set_deleted(id, True)
    studio.erase_draft(id)
    assert not [file for file in home.rglob("*.*") if file.is_file() and b"rare confession" in file.read_bytes()]


def test_a_full_disk_is_named_and_the_drafts_still_open(home, monkeypatch):
    id = Shelf(Database(home)).create("Book", "Saved.")
    connect = sqlite3.connect

    def connect_with_no_room(*arguments, **options):
        db = connect(*arguments, **options)
        db.execute("PRAGMA max_page_count = 1")
        return db

    with monkeypatch.context() as patched:
        patched.setattr(sqlite3, "connect", connect_with_no_room)
        shelf = Shelf(open_store(home)[0])
        with pytest.raises(GdcError, match="is full"):
            shelf.save(id, 0, "tab", BOOK, [])
        assert shelf.open(id)["text"] == "Saved."
    assert shelf.save(id, 0, "tab", BOOK, []).revision == 1


@contextmanager
def unable_to_write(*processes):
    unlimited = resource.RLIM_INFINITY
    for process in processes:
        process.rlimit(resource.RLIMIT_FSIZE, (0, unlimited))
    yield
    for process in filter(psutil.Process.is_running, processes):
        process.rlimit(resource.RLIMIT_FSIZE, (unlimited, unlimited))


@pytest.mark.skipif(not hasattr(psutil.Process, "rlimit"), reason="It needs Linux")
def test_the_app_outlasts_a_disk_that_refuses_writes_and_reports_a_restored_store(home, byte_folder, monkeypatch):
    id = Shelf(Database(home)).create("Book", "a")
    Spare(Database(home)).refresh()
    os.truncate(home / "store.sqlite", 5000)
    # Neither may stop it from starting.
    monkeypatch.setenv("GRADIO_DEBUG", "1")
    monkeypatch.setenv("http_proxy", f"http://127.0.0.1:{free_port()}")
    monkeypatch.setenv("no_proxy", "")
    (home / "port").write_bytes(b"\xff")
    with RunningApp(home, byte_folder) as app:
        assert "has been restored" in app.call("page_is_up") and app.call("page_is_up") is None
        until(lambda: app.call("model_status")["model"])
        plan = {
            "text": "a",
            "rules": [words("a")],
            "length": "sentence",
            "effort": "quick",
            "seconds": 600,
            "draft": id,
        }
        app.call("start_training", **plan)
        save = {"id": id, "revision": 0, "tab": "tab", "change": "a b", "length": 3, "rules": []}
        with unable_to_write(psutil.Process(app.process.pid), trainer := until(app.trainer)):
            with pytest.raises(GdcError, match="cannot be written"):
                app.call("save_draft", **save)
            assert app.call("open_draft", id=id, untitled="")["text"] == "a"
            until(lambda: not trainer.is_running())
        assert app.call("save_draft", **save)["revision"] == 1
        until(lambda: Runs(Database(home)).get(1).state not in UNDER_WAY)
        assert "cannot be written" in Runs(Database(home)).get(1).problem


def test_a_read_only_data_folder_is_named_and_can_be_backed_up(home, tmp_path):
    Shelf(Database(home)).create("Book", BOOK)
    (home / "store.sqlite").chmod(0o400)
    home.chmod(0o500)
    serve, backup = (
        subprocess.run([*BOUND_BY_PERMISSIONS, *CHECKOUT_COMMAND, *command], capture_output=True, text=True, timeout=60)
        for command in (["--no-browser"], ["backup", tmp_path / "all.zip"])
    )
    home.chmod(0o700)
    assert serve.returncode == 2 and "is read-only" in serve.stderr and serve.stderr.count("\n") == 1
    assert backup.returncode == 0 and (tmp_path / "all.zip").exists()


@pytest.mark.parametrize("name", ["model.safetensors", "tokenizer.json", "config.json"])
def test_a_download_that_is_cut_short_is_fetched_again(tiny_folder, tmp_path, monkeypatch, name):
    with slow_hub(tiny_folder) as (address, release):
        release.set()
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path))
        monkeypatch.setattr(constants, "ENDPOINT", address)
        monkeypatch.setattr(
            constants, "HUGGINGFACE_CO_URL_TEMPLATE", address + "/{repo_id}/resolve/{revision}/{filename}"
        )
        file = model_folder("mock/model") / name
        whole, abandoned = file.read_bytes(), file.resolve().with_name("killed.incomplete")
        abandoned.touch()
        os.utime(abandoned, (0, 0))
        os.truncate(file, len(whole) // 2)
        assert model_folder("mock/model") == file.parent
    assert file.read_bytes() == whole and not abandoned.exists()


@pytest.mark.parametrize("name", ["adapter_model.safetensors", "adapter_config.json"])
def test_a_damaged_adapter_is_named_and_the_base_model_stands_in(home, tiny_writer, name):
    runs, rules, model = Runs(Database(home)), parse_rules([words("sea")]), tiny_writer.base.name
    id = runs.create(model, rules, "quick", 60, None)
    folder = runs.get(id).folder
    runs.report(id, "finished", tiny_writer.train("a", rules, folder, max_samples=96, length=2))
    assert runs.get(id).serves(model, rules) and not runs.get(id).problem
    os.truncate(folder / name, (folder / name).stat().st_size - 9)
    assert not runs.get(id).serves(model, rules) and "damaged" in runs.get(id).problem
    with pytest.raises(GdcError, match="damaged"):
        tiny_writer.use_adapter(folder)


def test_a_model_too_large_for_the_memory_is_refused_before_it_is_loaded(tiny_folder, monkeypatch):
    memory, swap = psutil.virtual_memory(), psutil.swap_memory()
    monkeypatch.setattr(psutil, "virtual_memory", lambda: memory._replace(available=1000))
    monkeypatch.setattr(psutil, "swap_memory", lambda: swap._replace(free=0))
    with pytest.raises(GdcError, match="GB of memory"):
        Writer(tiny_folder)


def test_running_out_of_memory_is_named(tiny_folder, tmp_path, monkeypatch, capsys):
    (tmp_path / "draft.txt").write_text("a")
    monkeypatch.setattr(Writer, "suggest", lambda *_, **__: torch.empty(2**60, dtype=torch.int8))
    assert main(["suggest", str(tmp_path / "draft.txt"), "--model", tiny_folder]) == 2
    assert "not enough memory" in capsys.readouterr().err


def test_attention_that_a_config_names_is_not_downloaded(tiny_folder, tmp_path):
    config = shutil.copytree(tiny_folder, tmp_path / "copy") / "config.json"
    config.write_text(json.dumps(json.loads(config.read_text()) | {"attn_implementation": "flash_attention_2"}))
    assert Writer(config.parent).base.packed
