"""The page, in Chromium, against the app in its own process."""

import csv
import json
import re
from pathlib import Path
from zipfile import ZipFile

import docx
import psutil
import pytest
from playwright.sync_api import expect

from rule_samples import FOOD, OFFICE
from running_app import RunningApp
from small_models import REAL_MODEL

SCENE = "The funeral was over by noon. Mara walked home alone through the rain."
HOSTILE = "${1+1} {{x}} <img src=x> C:\\users"
PATIENCE = 120_000
expect.set_options(timeout=PATIENCE)


class Tab:
    def __init__(self, context, url):
        self.page = context.new_page()
        self.page.set_default_timeout(PATIENCE)
        self.faults = []
        self.page.on("pageerror", self.faults.append)
        self.page.on("request", lambda r: r.url.startswith((url.split("/?")[0], "blob:")) or self.faults.append(r.url))
        self.page.goto(url)
        self.editor = self.page.get_by_label("Draft text")
        self.cards = self.page.locator(".card:not(.writing) .prose")
        expect(self.editor).to_be_focused()

    def text(self):
        return self.page.evaluate("import('/gdc/desk.js').then((desk) => desk.wholeText())")

    def type(self, text):
        self.editor.focus()
        self.page.keyboard.insert_text(text)

    def click(self, name):
        self.page.get_by_role("button", name=name, exact=True).click()

    def add_words(self, words, button="+ Words"):
        self.click(button)
        self.page.keyboard.insert_text(words)

    def see(self, text):
        expect(self.page.get_by_text(text).filter(visible=True).first).to_be_visible()

    def wait_until_saved(self):
        expect(self.page.locator(".saved")).to_have_text("Saved")

    def wait_for_slate(self):
        self.see("Suggest more")

    def export(self, name):
        with self.page.expect_download() as download:
            self.click(name)
        return Path(download.value.path()).read_text(encoding="utf-8-sig")


@pytest.fixture
def open_tab(browser):
    context, tabs = browser.new_context(viewport={"width": 1360, "height": 900}), []

    def open_tab(app):
        tabs.append(Tab(context, app.url))
        return tabs[-1]

    yield open_tab
    context.close()
    assert [fault for tab in tabs for fault in tab.faults] == []


def test_the_whole_loop_on_a_real_model(open_tab, home):
    with RunningApp(home, REAL_MODEL) as app:
        tab = open_tab(app)
        page, with_garden = tab.page, tab.cards.filter(has=tab.page.locator("mark", has_text="garden"))
        tab.type(SCENE)
        tab.add_words("garden")
        tab.add_words("suddenly, she", "+ Ban")
        tab.editor.press("Control+Enter")
        expect(page.locator(".card.writing .prose:not(:empty)").first).to_be_visible()
        tab.wait_for_slate()
        assert tab.cards.count() == 6 and with_garden.count() == 3
        assert [page.locator(".card .chip", has_text=mark).count() for mark in ("met", "missed", "avoided")] == [
            3,
            3,
            6,
        ]
        assert not re.search(r"(?i)\bshe\b", " ".join(tab.cards.all_text_contents()))

        chosen = with_garden.first.text_content()
        with_garden.first.locator("..").get_by_role("button").click()
        assert tab.text().split() == [*SCENE.split(), *chosen.split()]

        page.get_by_label("Training time").select_option(label="Up to 10 minutes")
        tab.click("Train")
        tab.see("left.")
        page.reload()
        tab.see(re.compile(r"at most \d+:\d\d left"))
        expect(page.get_by_role("img", name="share of unguided samples")).to_be_visible()
        tab.click("Suggest")
        tab.wait_for_slate()
        page.get_by_text("Details").click()
        tab.see(re.compile("Better policies found: [1-9]"))
        tab.click("Stop training")
        tab.see("Stopped after")
        page.get_by_label("Suggestions come from").select_option("1")
        tab.see("Retrain")
        tab.click("Suggest more")
        tab.see("From “Run 1”.")

        page.get_by_label("Share", exact=True).first.press("End")
        expect(with_garden).to_have_count(6)
        tab.see("Out of date")
        tab.click("Suggest more")
        tab.wait_for_slate()
        rows = list(csv.DictReader(tab.export("CSV").splitlines(keepends=True)))
        lines = [json.loads(line) for line in tab.export("JSON Lines").splitlines()]
        assert [row["garden"] for row in rows] == ["1"] * 6
        assert [line["text"].strip() for line in lines] == [text.strip() for text in tab.cards.all_text_contents()]
        assert all(line["met"]["garden"] and line["spans"] for line in lines)


def test_other_kinds_of_rule_the_trial_box_and_limits(open_tab, home):
    with RunningApp(home, REAL_MODEL) as app:
        tab = open_tab(app)
        page = tab.page
        tab.type(SCENE)
        tab.add_words("trains", "+ Topic")
        page.keyboard.press("Tab")
        listed = page.get_by_label("The topic’s words")
        expect(listed).to_have_value(re.compile("^trains, .*railway"))
        listed.fill("train, ticket")
        page.get_by_label("Add another kind of rule").select_option("form")
        page.get_by_label("Try a sentence").fill(f"“Two tickets, {HOSTILE},” she said.")
        expect(page.locator(".tried mark[data-rules='1,2']")).to_have_text("tickets")
        expect(page.locator(".tried .prose")).to_contain_text(HOSTILE)

        page.get_by_text("Limits and notes").click()
        page.get_by_label("Most words").fill("14")
        page.get_by_label("Notes", exact=True).fill("Mara is a pianist.")
        tab.click("Suggest")
        tab.wait_for_slate()
        expect(page.locator("[data-part=tally] .chip")).to_have_text(["1trains3 of 6", "2dialogue3 of 6"])
        assert max(len(text.split()) for text in tab.cards.all_text_contents()) <= 14
        expect(page.get_by_text("Unaided: about")).to_have_count(2)

        page.get_by_label("Add another kind of rule").select_option("examples")
        page.get_by_label("Sentences like what you want").fill("\n".join(FOOD))
        tab.see("too few examples")
        page.get_by_label("Sentences unlike it").fill("\n".join(OFFICE))
        tab.wait_until_saved()
        page.reload()
        tab.see("Cross-validated accuracy")
        expect(listed).to_have_value("train, ticket")
        expect(page.get_by_label("Notes", exact=True)).to_have_value("Mara is a pianist.")


def test_work_survives_a_reload_and_a_kill_and_the_old_tab_goes_on_saving(open_tab, home, byte_folder):
    with RunningApp(home, byte_folder) as app:
        tab = open_tab(app)
        tab.type("One. Three.")
        tab.add_words("sea")
        for _ in " Three.":
            tab.editor.press("ArrowLeft")
        tab.type(" Two")
        tab.wait_until_saved()
        app.kill()
        tab.type(".")
        tab.see("Not saved")
        app.start()
        tab.wait_until_saved()
        tab.page.reload()
        expect(tab.page.get_by_label("Words", exact=True)).to_have_value("sea")
        tab.type("!")
        assert tab.text() == "One. Two.! Three."


def test_two_tabs_keep_both_versions(open_tab, home, byte_folder):
    with RunningApp(home, byte_folder) as app:
        first, second = open_tab(app), open_tab(app)
        first.type("From the first.")
        first.wait_until_saved()
        second.type("From the second.")
        second.see("Both versions are kept")
        assert second.text() == "From the second."
        second.page.get_by_label("Draft", exact=True).select_option(label="Untitled")
        expect(second.editor).to_have_text("From the first.")


def test_accepting_inserts_at_the_cursor_as_one_undo_step_and_cards_come_back(open_tab, home):
    with RunningApp(home, REAL_MODEL) as app:
        tab = open_tab(app)
        tab.type("The 🦊 ran. Night fell.")
        for _ in " Night fell.":
            tab.editor.press("ArrowLeft")
        tab.editor.press("Control+Enter")
        tab.wait_for_slate()
        shown = tab.cards.all_text_contents()
        states = [tab.text()]
        tab.editor.press("Alt+2")
        states.append(tab.text())
        assert states[1].split() == ["The", "🦊", "ran.", *shown[1].split(), "Night", "fell."]
        tab.page.keyboard.type("!")
        states.append(tab.text())
        for key, state in [("Control+z", 1), ("Control+z", 0), ("Control+y", 1), ("Control+y", 2)]:
            tab.editor.press(key)
            assert tab.text() == states[state]
        tab.wait_until_saved()
        tab.page.reload()
        expect(tab.cards).to_have_text(shown)

        tab.add_words("<img src=x>")
        tab.click("Suggest")
        expect(tab.cards.filter(has_text="<img src=x>").first).to_be_visible()
        assert tab.page.locator("#desk img:not(.cm-widgetBuffer)").count() == 0


def test_mistakes_get_one_message_as_typed_and_the_draft_is_untouched(open_tab, home, byte_folder, tmp_path):
    with RunningApp(home, byte_folder) as app:
        tab = open_tab(app)
        page = tab.page
        page.locator("input[type=file]").set_input_files(
            {"name": "${1+1} <b>.txt", "mimeType": "text/plain", "buffer": HOSTILE.encode("utf-16")}
        )
        expect(tab.editor).to_have_text(HOSTILE)
        expect(page.get_by_label("Draft", exact=True).locator("option:checked")).to_have_text("${1+1} <b>")
        with page.expect_download() as download:
            page.get_by_label("Download the draft").select_option("Word")
        assert [each.text for each in docx.Document(str(download.value.path())).paragraphs] == [HOSTILE]
        tab.add_words(HOSTILE)
        tab.add_words(HOSTILE, "+ Ban")
        expect(page.locator("#rules [data-part=problem]")).to_contain_text(
            f"“{HOSTILE}” and “{HOSTILE} (2)” contradict"
        )
        tab.click("Suggest")
        expect(page.get_by_text("contradict")).to_have_count(1)

        page.once("dialog", lambda dialog: dialog.accept(str(tmp_path / "<i>none")))
        tab.click("Change model")
        expect(page.locator("#model .problem")).to_contain_text(f"Unknown model “{tmp_path}/<i>none”")
        tab.see(f"{byte_folder} on CPU")
        assert tab.text() == HOSTILE


def test_runs_are_retrained_named_compared_exported_and_deleted(open_tab, home, tiny_folder):
    with RunningApp(home, tiny_folder) as app:
        tab = open_tab(app)
        page, source = tab.page, tab.page.get_by_label("Suggestions come from")
        tab.add_words("salt")
        page.get_by_label("Share", exact=True).press("Home")
        page.get_by_label("Share", exact=True).press("ArrowRight")
        tab.see("on CPU")
        tab.click("Train")
        tab.see("when it stopped improving")
        expect(source).to_have_value("1")
        assert page.locator(".chart polygon").count() == 3

        page.get_by_label("Share", exact=True).press("End")
        tab.see("Out of date")
        tab.click("Retrain")
        expect(source).to_have_value("2")
        record = json.loads((home / "runs/run-2/run.json").read_text())
        assert record["rules"][0]["share"] == 1 and record["reused_samples"]

        page.get_by_label("The run’s name").fill(HOSTILE)
        page.keyboard.press("Enter")
        expect(source).to_contain_text(HOSTILE)
        tab.click("Compare")
        expect(page.locator("dialog .card")).to_have_count(12)
        expect(page.locator("dialog h2")).to_have_text(["The base model", HOSTILE])
        tab.click("Close")
        with page.expect_download() as download:
            tab.click("Export")
        with ZipFile(download.value.path()) as archive:
            assert json.loads(archive.read("run.json"))["name"] == HOSTILE

        page.once("dialog", lambda dialog: dialog.accept())
        tab.click("Delete")
        expect(page.get_by_label("The run’s name")).to_have_value("Run 1")
        expect(source).to_have_value("")
        assert [folder.name for folder in (home / "runs").iterdir()] == ["run-1"]


def test_killing_the_app_ends_the_trainer_and_its_run_resumes(open_tab, home, byte_folder):
    with RunningApp(home, byte_folder) as app:
        tab = open_tab(app)
        tab.add_words("a")
        tab.see("on CPU")
        tab.page.get_by_label("Training time").select_option(label="Thorough")
        tab.click("Train")
        tab.page.get_by_text("Details").click()
        tab.see(re.compile("Better policies found: [1-9]"))
        children = psutil.Process(app.process.pid).children(recursive=True)
        app.kill()
        _, left = psutil.wait_procs(children, timeout=10)
        assert children and all(child.status() == psutil.STATUS_ZOMBIE for child in left)
        app.start()
        tab.see("Stopped after")
        samples = json.loads((home / "runs/run-1/run.json").read_text())["samples"]
        tab.click("Resume")
        tab.page.wait_for_function(f"document.body.innerText.match(/Samples drawn: (\\d+)/)?.[1] > {samples}")
