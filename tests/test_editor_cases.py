"""What writing tools get wrong, in Chromium. Going back to the base model is in the whole loop of test_page.py."""

import json
import re
from io import BytesIO

import docx
from playwright.sync_api import expect

from mock_hub import slow_hub
from running_app import RunningApp
from small_models import QUICK_MODEL
from tab import HOSTILE, SCENE


def test_work_survives_a_reload_and_a_kill_and_the_old_tab_goes_on_saving(open_tab, home):
    with RunningApp(home, QUICK_MODEL) as app:
        tab = open_tab(app)
        tab.type("One. Three.")
        tab.add_words("sea", "+ Ban")
        tab.select("One.", collapse=True)
        shown = tab.ask()
        tab.type(" Two")
        tab.wait_until_saved()
        tab.page.reload()
        expect(tab.cards).to_have_text(shown)
        app.kill()
        tab.type(".")
        tab.see("Not saved")
        app.start()
        tab.wait_until_saved()

        again = open_tab(app)
        expect(again.field("Words")).to_have_value("sea")
        expect(again.cards).to_have_text(shown)
        again.type("!")
        assert again.text() == "One. Two.! Three."


def test_two_tabs_keep_both_versions_of_text_and_notes(open_tab, real_app, tab):
    tab.rename("Shared")
    second = open_tab(real_app)
    tab.type("From the first.")
    tab.set_option("Notes", "First notes")
    tab.wait_until_saved()
    second.set_option("Notes", "Second notes")
    second.see("Both versions are kept")
    second.type("From the second.")
    second.wait_until_saved()
    second.page.reload()
    expect(second.editor).to_have_text("From the second.")
    assert second.desk("desk.draft.view.notes") == "Second notes"
    second.click("Drafts")
    second.click("Shared")
    expect(second.editor).to_have_text("From the first.")
    assert second.desk("desk.draft.view.notes") == "First notes"


def test_accepting_inserts_at_the_cursor_and_each_undo_step_reverses_exactly(tab):
    tab.type("The 🦊 Night fell.")
    tab.select("The 🦊", collapse=True)
    states = [tab.text()]
    tab.keys.type(" ran.")
    states.append(tab.text())
    shown = tab.ask()
    tab.press("Alt+2")
    states.append(tab.text())
    assert states[2].split() == ["The", "🦊", "ran.", *shown[1].split(), "Night", "fell."]
    assert states[2].startswith("The 🦊 ran.") and states[2].endswith(" Night fell.")
    tab.keys.type("!")
    states.append(tab.text())
    for key, state in zip(["Control+z"] * 3 + ["Control+y"] * 3, [2, 1, 0, 1, 2, 3], strict=True):
        tab.press(key)
        assert tab.text() == states[state]


def test_no_key_is_lost_while_cards_stream(tab):
    tab.type(SCENE)
    tab.field("Length").select_option("paragraph")
    tab.focus().press("Control+Enter")
    expect(tab.page.locator(".card.writing .prose:not(:empty)").first).to_be_visible()
    typed = " She did not stop for the bus, nor for the man who called after her."
    tab.keys.type(typed, delay=15)
    tab.press("Escape")
    tab.see("Written before the draft")
    expect(tab.ghost).to_have_count(0)
    tab.wait_until_saved()
    tab.page.reload()
    expect(tab.editor).to_have_text(SCENE + typed)


def test_a_click_and_a_selection_in_one_card_hold_while_another_streams(tab):
    tab.type(SCENE)
    tab.field("How many suggestions").select_option("12")
    tab.field("Length").select_option("paragraph")
    tab.set_option("Seed", "1")
    tab.focus().press("Control+Enter")
    card = tab.cards.first.element_handle()
    card.click(click_count=3)
    selection = tab.page.evaluate("getSelection().toString()")
    streaming = tab.page.locator(".card-list")
    expect(streaming).not_to_have_text(streaming.text_content())
    assert selection.strip() and tab.page.evaluate("getSelection().toString()") == selection
    card.evaluate_handle("(prose) => prose.parentElement.querySelector('.accept')").click()
    assert tab.text().split() == [*SCENE.split(), *card.text_content().split()]
    assert tab.page.locator(".card.writing").filter(visible=True).count()
    tab.press("Escape")


def test_a_seed_gives_the_same_order_whichever_frames_the_tab_sees(tab):
    def reverse_unfinished(route):
        reply = route.fetch().json()
        if "next_frame" in route.request.post_data and not reply["result"]["done"] and reply["result"]["slate"]:
            reply["result"]["slate"]["candidates"].reverse()
        route.fulfill(json=reply)

    tab.type(SCENE)
    tab.set_option("Seed", "1")
    first = tab.ask()
    tab.page.route("**/component_server/**", reverse_unfinished)
    assert tab.ask() == first
    tab.page.unroute_all(behavior="wait")


def test_enter_only_confirms_what_an_input_method_has_composed(tab):
    device = tab.page.context.new_cdp_session(tab.page)

    def compose(reading, word, modifiers=0):
        device.send("Input.imeSetComposition", {"text": reading, "selectionStart": 1, "selectionEnd": 1})
        enter = {"key": "Enter", "code": "Enter", "windowsVirtualKeyCode": 229, "modifiers": modifiers}
        device.send("Input.dispatchKeyEvent", {"type": "rawKeyDown", **enter})
        device.send("Input.insertText", {"text": word})

    compose("きり", "霧")
    compose("の", "の", modifiers=2)
    tab.click("+ Words")
    compose("みなと", "港", modifiers=2)
    expect(tab.field("Words")).to_have_value("港")
    expect(tab.field("Words")).to_be_focused()
    tab.field("Title").fill("")
    compose("きり", "霧")
    expect(tab.field("Title")).to_be_focused()
    tab.wait_until_saved()
    assert tab.text() == "霧の" and tab.page.locator(".card").count() == 0
    tab.see("2 characters")


def test_asking_during_a_download_shows_progress_and_is_answered_after_it(
    open_tab, home, tiny_folder, tmp_path, monkeypatch
):
    with slow_hub(tiny_folder) as (address, release):
        settings = {"HF_ENDPOINT": address, "HF_HUB_CACHE": tmp_path / "hub", "HF_HUB_DOWNLOAD_TIMEOUT": 300}
        for name, value in settings.items():
            monkeypatch.setenv(name, str(value))
        with RunningApp(home, "mock/model") as app:
            tab = open_tab(app)
            tab.type("a sea")
            tab.press("Control+Enter")
            tab.see("Waiting for the model")
            tab.see("Downloading mock/model")
            expect(tab.page.get_by_role("progressbar", name="Download")).to_be_visible()
            tab.keys.type(" salt")
            release.set()
            expect(tab.cards.first).to_be_visible()
            assert tab.text() == "a sea salt"


def test_one_run_through_a_reload_a_second_press_new_rules_a_kill_and_a_stop(open_tab, home, byte_folder):
    with RunningApp(home, byte_folder) as app:
        tab = open_tab(app)
        tab.add_words("a")
        tab.see("on CPU")
        tab.field("Training time").select_option(label="Thorough")
        tab.click("Train")
        tab.see("left.")
        tab.page.reload()
        tab.see("left.")
        # As a tab would that has not yet heard of the run.
        with tab.page.expect_response(lambda response: "start_training" in (response.request.post_data or "")):
            tab.page.locator("#training [data-part=start]").dispatch_event("click")
        tab.field("Words").fill("b")
        tab.see("Out of date")
        tab.page.get_by_text("Details", exact=True).click()
        tab.see(re.compile("Better policies found: [1-9]"))
        assert app.kill_and_find_survivors() == []
        app.start()
        tab.see("Stopped after")
        samples = json.loads((home / "runs/run-1/run.json").read_text())["samples"]
        tab.click("Resume")
        tab.page.wait_for_function(f"document.body.innerText.match(/Samples drawn: (\\d+)/)?.[1] > {samples}")
        trainer = app.trainer()
        tab.click("Stop training")
        tab.see("Stopped after")
        trainer.wait(60)
        [folder] = (home / "runs").iterdir()
        assert json.loads((folder / "run.json").read_text())["rules"][0]["words"] == ["a"]
        expect(tab.button("Export")).to_be_visible()


def test_text_stays_text_everywhere(tab, tmp_path):
    page = tab.page
    tab.open_file("${1+1} <img src=x>.txt", f"# {HOSTILE}\n\n{HOSTILE}".encode("utf-16"))
    expect(tab.field("Title")).to_have_value("${1+1} <img src=x>")
    saved = tab.downloaded(lambda: tab.field("Download the draft").select_option("Word"))
    assert [each.text for each in docx.Document(BytesIO(saved)).paragraphs] == [HOSTILE] * 2
    tab.click("Outline")
    expect(page.locator(".chapters")).to_contain_text(HOSTILE)
    tab.press("Escape")

    tab.add_words("<i>")
    tab.click("Name this rule")
    tab.keys.insert_text(HOSTILE)
    tab.field("How many suggestions").select_option("2")
    tab.set_option("Seed", "1")
    tab.focus().press("Control+End")
    tab.type(f"\n\n{SCENE}")
    assert any("<i>" in text.lower() for text in tab.ask())
    expect(page.locator(".tally")).to_contain_text(HOSTILE)
    tab.add_words("<i>", "+ Ban")
    expect(page.locator("#rules [data-part=problem]")).to_contain_text(f"“{HOSTILE}” and “<i>” contradict")
    page.get_by_role("tab", name="History").click()
    expect(page.locator("[data-part=pastList]")).to_contain_text(HOSTILE)

    tab.click("Change model")
    tab.field("Another model").fill(str(tmp_path / "<i>none"))
    tab.press("Enter")
    expect(page.locator("#model .problem")).to_contain_text(f"Unknown model “{tmp_path}/<i>none”")
    tab.see("distilgpt2 on CPU")
    assert tab.text() == f"# {HOSTILE}\n\n{HOSTILE}\n\n{SCENE}"
    tab.click("Drafts")
    tab.click("Delete", tab.entry("${1+1} <img src=x>"))
    tab.see("Deleted “${1+1} <img src=x>”.")
    assert page.locator("#desk :is(img:not(.cm-widgetBuffer), i)").count() == 0
    page.reload()
    tab.see("distilgpt2 on CPU")
    expect(page.locator("#model .problem")).to_be_hidden()
