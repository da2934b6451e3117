"""Drafts, snapshots, suggestions and rule sets in the store."""

import json
import sqlite3
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZipFile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from enumeration import words
from gdc_core import Candidate, GdcError, Slate, Span
from gdc_core.rules.parsing import parse_rules
from gdc_core.studio import snapshots, texts
from gdc_core.studio.database import MIGRATIONS, Database
from gdc_core.studio.history import History
from gdc_core.studio.rule_sets import RuleSets
from gdc_core.studio.shelf import Shelf
from gdc_core.studio.snapshots import Snapshots
from gdc_core.studio.texts import Edit
from gdc_ui.cli import main

RULES = [words("salt", share=0.8)]


@pytest.fixture
def store(home):
    return Database(home)


@pytest.fixture
def shelf(store):
    return Shelf(store)


def slate_of(*texts):
    return Slate([Candidate(text, {"salt": True}, [Span("salt", 0, 1)]) for text in texts], source={"rules": RULES})


def test_a_draft_comes_back_whole(home, shelf):
    text = "'); DROP TABLE drafts; --\x00🦊\n"
    shelf.save(shelf.open()["id"], 0, "tab", text, RULES, {"cursor": 3})
    draft = Shelf(Database(home)).open()
    assert (draft["text"], draft["rules"], draft["view"]) == (text, RULES, {"cursor": 3})


@settings(max_examples=25)
@given(
    st.lists(st.tuples(st.integers(0, 30), st.integers(0, 4), st.text("a🦊\n\x00\ufeff港", max_size=5)), max_size=12)
)
def test_edits_add_up_to_the_text(edits):
    with TemporaryDirectory() as folder, pytest.MonkeyPatch.context() as patch:
        patch.setattr(texts, "MAX_EDITS", 4)
        shelf, text = Shelf(Database(Path(folder))), "🦊 ran."
        id = shelf.create(text=text)
        for revision, (start, length, inserted) in enumerate(edits):
            units = (len(text[:at].encode("utf-16-le")) // 2 for at in (start, start + length))
            assert shelf.save(id, revision, "tab", Edit(*units, inserted), []).revision == revision + 1
            text = text[:start] + inserted + text[start + length :]
        assert shelf.read(id)["text"] == text


def test_a_lost_reply_is_no_conflict_but_another_tabs_save_is(shelf):
    id = shelf.open()["id"]
    shelf.save(id, 0, "first", Edit(0, 0, "one"), [])
    assert shelf.save(id, 0, "first", Edit(0, 0, "one"), []) is None
    assert shelf.save(id, 0, "first", "one two", [])[:2] == (id, 2)
    fork = shelf.save(id, 0, "second", "other", []).id
    assert [shelf.read(each)["text"] for each in (id, fork)] == ["one two", "other"]


def test_typing_in_a_draft_that_another_tab_deleted_or_erased_loses_nothing(shelf):
    id = shelf.create(text="one")
    shelf.set_deleted(id, True)
    shelf.save(id, 0, "tab", Edit(3, 3, " two"), [])
    with pytest.raises(GdcError, match="in use again"):
        shelf.erase(id)
    shelf.set_deleted(id, True)
    shelf.erase(id)
    other = shelf.create(text="other")
    assert shelf.save(id, 1, "tab", Edit(7, 7, "!"), []) is None
    saved = shelf.save(id, 1, "tab", "one two!", []).id
    assert [shelf.read(each)["text"] for each in (other, saved)] == ["other", "one two!"]


def test_erasing_leaves_no_trace_in_the_file(home, store, shelf):
    id = shelf.create("secret title", "secret text " * 2000, [words("secret")], {"notes": "secret notes"})
    shelf.save(id, 0, "tab", Edit(0, 0, "secret edit"), [])
    History(store).keep(id, "secret lead", slate_of("secret card"))
    shelf.set_deleted(id, True)
    shelf.erase(id)
    assert b"secret" not in (home / "store.sqlite").read_bytes() and Snapshots(store).listing(id) == []


def test_snapshots_are_taken_by_the_clock_and_before_a_cut_and_thinned(store, shelf, monkeypatch):
    now, kept = [1e9], Snapshots(store)
    monkeypatch.setattr(snapshots.time, "time", lambda: now[0])
    id = shelf.create(text="a" * 600)
    for revision, change in enumerate([Edit(0, 0, "b"), Edit(0, 0, "c"), Edit(0, 602, "d")]):
        shelf.save(id, revision, "tab", change, [])
    assert [kept.read(each["id"])["text"][:3] for each in kept.listing(id)] == ["cba", "aaa"]
    kept.take(id, "Mine")
    for revision in range(3, 40):
        now[0] += snapshots.INTERVAL_SECONDS
        shelf.save(id, revision, "tab", Edit(0, 0, "e"), [])
    listing = kept.listing(id)
    assert snapshots.KEPT_LATEST + 2 <= len(listing) <= snapshots.KEPT_LATEST + 3
    assert [(each["name"], each["characters"]) for each in listing[-2:]] == [("Mine", 1), ("", 600)]


def test_a_candidate_dealt_again_keeps_its_star(store, shelf):
    history, id = History(store), shelf.create()
    first, _ = history.keep(id, "lead", slate_of("Élan 100%", "two"))
    history.star(first["id"], True)
    assert history.keep(id, "lead", slate_of("Élan 100%", "three"))[0] == first | {"starred": 1}
    assert [each["text"] for each in history.page(id)] == ["three", "two", "Élan 100%"]
    assert history.page(id, starred=True) == history.page(id, containing="élan") == history.page(id, containing="%")


def test_a_backup_unpacks_into_a_data_folder_with_everything(home, store, shelf, tmp_path):
    id = shelf.create("../Tide: 1?", "It rained.", RULES, {"notes": "Mara"})
    shelf.save(id, 0, "tab", Edit(10, 10, " 🦊"), RULES)
    History(store).keep(id, "", slate_of("card"))
    RuleSets(store).save("Mine", RULES)
    for file in ("runs/run-1/run.json", "token"):
        (home / file).parent.mkdir(parents=True, exist_ok=True)
        (home / file).write_text("{}")
    assert main(["backup", str(tmp_path / "all.zip")]) == 0
    with ZipFile(tmp_path / "all.zip") as archive:
        archive.extractall(restored := tmp_path / "restored")
    copy = Database(restored)
    assert Shelf(copy).open() == shelf.read(id) and History(copy).page(id) == History(store).page(id)
    assert Snapshots(copy).listing(id) == Snapshots(store).listing(id) != []
    assert (restored / "drafts/1 .._Tide_ 1_.md").read_text(encoding="utf-8") == "It rained. 🦊"
    assert parse_rules(restored / "rule sets/1 Mine.toml") == parse_rules(RULES)
    assert (restored / "runs/run-1/run.json").exists() and not (restored / "token").exists()


def test_a_store_of_format_2_opens_whole(home):
    with sqlite3.connect(home / "store.sqlite") as db:
        db.executescript(";".join([*MIGRATIONS[0], *MIGRATIONS[1], "PRAGMA user_version = 2"]))
        db.execute("INSERT INTO drafts VALUES (4, 'Tide', 3, 'tab', ?, 'It rained. 🦊')", (json.dumps(RULES),))
        db.execute("INSERT INTO views VALUES (4, 'notes', '\"Mara\"')")
    db.close()
    draft = {"id": 4, "title": "Tide", "revision": 3, "text": "It rained. 🦊", "rules": RULES}
    assert Shelf(Database(home)).open() == draft | {"view": {"notes": "Mara"}}
