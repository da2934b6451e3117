"""Rules and training on the page, in Chromium, against the app in its own process."""

import csv
import json
import re
from zipfile import ZipFile

from playwright.sync_api import expect

from rule_samples import FOOD, OFFICE
from running_app import RunningApp
from small_models import QUICK_MODEL
from tab import HOSTILE, SCENE


def test_the_whole_loop_on_a_real_model(open_tab, home):
    with RunningApp(home, QUICK_MODEL) as app:
        tab = open_tab(app)
        page, with_garden = tab.page, tab.cards.filter(has=tab.page.locator("mark", has_text="garden"))
        tab.type(SCENE)
        tab.add_words("garden")
        tab.add_words("suddenly, she", "+ Ban")
        tab.focus().press("Control+Enter")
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
        with_garden.first.locator("..").get_by_role("button", name="Accept").click()
        assert tab.text().split() == [*SCENE.split(), *chosen.split()]

        tab.set_option("Seed", "5")
        untrained = tab.ask()
        page.get_by_label("Training time").select_option(label="Up to 10 minutes")
        tab.click("Train")
        tab.see("left.")
        page.reload()
        tab.see(re.compile(r"at most \d+:\d\d left"))
        expect(page.get_by_role("img", name="share of unguided samples")).to_be_visible()
        assert tab.ask() == untrained
        page.get_by_text("Details", exact=True).click()
        tab.see(re.compile("Better policies found: [1-9]"))
        tab.click("Stop training")
        tab.see("Stopped after")
        page.get_by_label("Suggestions come from").select_option("1")
        expect(tab.button("Retrain")).to_be_visible()
        assert tab.ask() != untrained
        tab.see("From “Run 1”.")
        tab.field("Suggestions come from").select_option(label="The base model")
        expect(tab.button("Train")).to_be_visible()
        assert tab.ask() == untrained
        tab.set_option("Seed", "")

        page.get_by_label("Share", exact=True).first.press("End")
        expect(with_garden).to_have_count(6)
        tab.see("Out of date")
        tab.ask()
        rows = list(csv.DictReader(tab.export("CSV").splitlines(keepends=True)))
        lines = [json.loads(line) for line in tab.export("JSON Lines").splitlines()]
        assert [row["garden"] for row in rows] == ["1"] * 6
        assert [line["text"].strip() for line in lines] == [text.strip() for text in tab.cards.all_text_contents()]
        assert all(line["met"]["garden"] and line["spans"] for line in lines)


def test_other_kinds_of_rule_the_trial_box_and_limits(tab):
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
    tab.field("Most words").fill("14")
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


def test_runs_are_retrained_named_compared_exported_and_deleted(open_tab, home, tiny_folder, axe_script):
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
        tab.check_accessibility(axe_script)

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
        expect(page.locator("dialog[open] h2")).to_have_text(["The base model", HOSTILE])
        tab.press("Escape")
        with page.expect_download() as download:
            tab.click("Export")
        with ZipFile(download.value.path()) as archive:
            assert json.loads(archive.read("run.json"))["name"] == HOSTILE

        page.once("dialog", lambda dialog: dialog.accept())
        tab.click("Delete")
        expect(page.get_by_label("The run’s name")).to_have_value("Run 1")
        expect(source).to_have_value("")
        assert [folder.name for folder in (home / "runs").iterdir()] == ["run-1"]
