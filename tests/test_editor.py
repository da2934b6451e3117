"""The editor's features, in Chromium."""

import random
import re
from io import BytesIO
from zipfile import ZipFile

import pytest
from playwright.sync_api import expect

from gdc_core.rules.parsing import parse_rules
from tab import SCENE, Tab


def accepted(tab):
    return "".join(tab.page.locator(".cm-content .accepted").all_text_contents())


def test_one_click_gives_a_first_result_and_every_state_passes_axe(tab, axe_script):
    tab.page.set_viewport_size({"width": 1024, "height": 700})
    sample = tab.page.get_by_role("button", name="Sea and lamplight")
    expect(sample).to_be_visible()
    tab.check_accessibility(axe_script)
    sample.click()
    tab.wait_for_slate()
    assert tab.cards.count() == 6
    expect(tab.page.locator(".tally .chip").first).to_have_text("1sea3 of 6")
    for panel in ("#top", "#controls", "#editor", "#cards"):
        assert tab.page.locator(panel).evaluate("(panel) => panel.scrollWidth <= panel.clientWidth")
    tab.page.get_by_text("Limits and notes").click()
    tab.click("Find")
    tab.check_accessibility(axe_script)
    for name in ("Drafts", "Outline", "Snapshots", "Rule sets", "Change model", "Settings", "Keys"):
        tab.click(name)
        expect(tab.page.locator("dialog[open] :is(li, tbody tr, select, form)").first).to_be_visible()
        tab.check_accessibility(axe_script)
        tab.press("Escape")
    tab.page.get_by_role("tab", name="History").click()
    tab.page.context.set_offline(True)
    tab.type("!")
    tab.see("Not saved")
    tab.check_accessibility(axe_script)


def test_cards_are_previewed_and_accepted_from_the_keyboard(tab):
    tab.type(SCENE)
    tab.set_option("Fewest words", "6")
    shown = tab.ask()
    expect(tab.ghost).to_have_text(shown[0])
    tab.press("Alt+ArrowUp")
    expect(tab.ghost).to_have_text(shown[5])
    tab.press("Escape")
    expect(tab.ghost).to_have_count(0)
    assert tab.text() == SCENE

    tab.press("Alt+ArrowDown", "Alt+ArrowDown")
    whole = tab.ghost.text_content()
    assert whole.strip() == shown[1]
    tab.press("Control+ArrowRight", "Control+ArrowRight")
    assert 1 <= len(tab.text().removeprefix(SCENE).split()) <= 2
    tab.keys.insert_text(tab.ghost.text_content()[:3])
    assert tab.text() + tab.ghost.text_content() == SCENE + whole
    tab.press("Tab")
    assert tab.text() == SCENE + whole
    tab.press("Tab")
    expect(tab.editor).not_to_be_focused()
    tab.press("F1")
    tab.see("Accept its next word")


def test_alternatives_replace_the_selection_and_nothing_else(tab):
    before, after = "🦊 The funeral was over by noon. Mara walked ", " through the rain."
    tab.type(f"{before}home alone{after}")
    tab.select(" home alone ")
    expect(tab.button("Alternatives")).to_be_visible()
    shown = tab.ask()
    assert len(shown) > 1 and "home alone" not in shown
    for number in (1, 2):
        tab.press(f"Alt+{number}")
        assert tab.text() == before + shown[number - 1] + after
    tab.keys.type(" and cold")
    tab.press("Alt+1")
    assert tab.text() == f"{before}{shown[1]} and cold {shown[0]}{after}"
    tab.press(*["Control+z"] * 4)
    assert tab.text() == f"{before}home alone{after}"


def test_accepted_words_stay_apart_from_the_writers_own(tab):
    tab.type(SCENE)
    tab.ask()
    tab.press("Tab")
    taken = tab.text().removeprefix(SCENE).replace("\n", "")
    tab.press("ArrowLeft", "ArrowLeft")
    tab.keys.type("mine")
    assert accepted(tab) == taken
    tab.press("Control+a", "Delete")
    assert accepted(tab) == ""
    tab.press("Control+z")
    tab.wait_until_saved()
    tab.page.reload()
    expect(tab.editor).to_contain_text("mine")
    assert accepted(tab) == taken


def test_matches_are_marked_in_the_draft_with_their_rules_number(tab):
    tab.type("🦊 She shelved the sea\n\nsalt, by the sea.")
    tab.add_words("she")
    tab.add_words("sea", "+ Ban")
    tab.field("Matches").check()
    marks = tab.page.locator(".cm-content mark")
    expect(marks).to_have_text(["She", "sea", "sea"])
    assert [mark.get_attribute("data-rules") for mark in marks.all()] == ["1", "2", "2"]
    tab.field("Matches").uncheck()
    expect(marks).to_have_count(0)


def test_history_keeps_every_slate_and_its_stars(tab):
    tab.type(SCENE)
    first = tab.ask()
    tab.field("Star").nth(2).click()
    expect(tab.field("Star").nth(2)).to_have_attribute("aria-pressed", "true")
    second = tab.ask()
    tab.wait_until_saved()
    tab.page.reload()
    expect(tab.cards).to_have_text(second)
    tab.page.get_by_role("tab", name="History").click()
    past = tab.page.locator("[data-part=pastList] .card")
    expect(past).to_have_count(12)
    tab.field("Starred").check()
    expect(past.locator(".prose")).to_have_text([first[2]])
    tab.click("Accept", past)
    assert tab.text().split() == [*SCENE.split(), *first[2].split()]


def test_the_model_reads_the_notes_and_the_text_before_the_cursor(tab):
    tab.type("".join(f"Sentence {number} went by. " for number in range(3000)))
    tab.select("Sentence 1500 went", collapse=True)
    tab.set_option("Notes", "Mara is a pianist.")
    tab.see("on CPU")
    tab.click("What the model reads")
    expect(tab.page.locator(".read")).to_have_text(re.compile(r"^Mara is a pianist\.\s.{1000,4000} 1500 went$", re.S))


@pytest.mark.parametrize("seed", range(2))
def test_the_store_and_the_count_follow_any_edits(tab, seed):
    rng, pieces = random.Random(seed), ["🦊", "🦋", "word ", "é", "\n", " ", "sea salt", "\n\n"]
    for _ in range(6):
        for _ in range(rng.randint(1, 12)):
            if rng.random() < 0.5:
                tab.keys.insert_text("".join(rng.choices(pieces, k=3)))
            else:
                tab.press(rng.choice(["ArrowLeft", "Shift+ArrowLeft", "ArrowUp", "Backspace", "Enter", "Control+z"]))
        tab.wait_until_saved()
    text = tab.text()
    tab.press("Control+End")
    expect(tab.page.locator(".foot [data-part=count]")).to_contain_text(f"{len(text.split())} word")
    tab.page.reload()
    expect(tab.editor).to_be_focused()
    assert tab.text() == text and text


def test_outline_find_replace_and_italics(tab):
    contents, chapters = (
        "Chapter 1\nChapter 2\n\n",
        "Chapter 1\n\nMara left.\npart two of it\n\nChapter 2\n\nMara came.",
    )
    tab.type(f"# Tide\n\n{contents}{chapters}")
    tab.press("Control+Shift+O")
    expect(tab.page.locator(".chapters button")).to_have_text(
        [re.compile("^Tide"), "Chapter 16 words", "Chapter 22 words"]
    )
    tab.press("ArrowUp", "Enter")
    tab.type("> ")
    tab.press("Control+f")
    tab.keys.type("Mara")
    tab.field("Replace with").press_sequentially(r"$1\n")
    tab.click("Replace all")
    tab.press("Escape")
    tab.select("came")
    tab.press("Control+i", "Control+b", "Control+i")
    assert tab.text() == f"# Tide\n\n{contents}> " + chapters.replace("Mara", r"$1\n").replace("came", "**came**")
    expect(tab.page.locator(".cm-content .bold")).to_have_text("came")


def test_drafts_are_duplicated_deleted_with_undo_and_backed_up(tab):
    tab.type("It rained.")
    tab.rename("Tide")
    tab.click("Drafts")
    tab.click("Duplicate", tab.entry("Tide"))
    expect(tab.entry("Tide 2")).to_be_visible()
    tab.click("Delete", tab.entry("Tide"))
    expect(tab.field("Title")).to_have_value("Tide 2")
    tab.click("Undo")
    expect(tab.field("Title")).to_have_value("Tide")
    with ZipFile(BytesIO(tab.downloaded(lambda: tab.click("Back up everything")))) as backup:
        assert [backup.read(name) for name in backup.namelist() if "Tide" in name] == [b"It rained."] * 2


def test_a_snapshot_is_restored_and_what_it_replaced_is_kept(tab):
    tab.type("First try.")
    tab.click("Snapshots")
    tab.keys.type("Early\n")
    expect(tab.entry("Early")).to_be_visible()
    tab.press("Escape")
    tab.type(" Second try.")
    tab.click("Snapshots")
    tab.click("Restore", tab.entry("Early"))
    expect(tab.editor).to_have_text("First try.")
    tab.click("Snapshots")
    tab.click("Open a copy", tab.page.locator("dialog[open] .entry", has_text="Automatic").first)
    expect(tab.editor).to_have_text("First try. Second try.")


def test_rule_sets_go_to_and_from_rules_files(tab, tmp_path):
    original, saved = tmp_path / "original.toml", tmp_path / "saved.toml"
    rules = '[[rule]]\nname = "港"\nkind = "words"\nwords = ["well, well", "a \\"b\\""]\nshare = "33%"\n'
    original.write_text(rules + '[[rule]]\nkind = "form"\nform = "Question"', encoding="utf-8-sig", newline="\r\n")
    tab.add_words("earlier")
    tab.click("Rule sets")
    tab.page.locator("#rules [type=file]").set_input_files(original)
    expect(tab.field("The rule’s name")).to_have_value("港")
    tab.click("Rule sets")
    tab.keys.type("Mine\n")
    saved.write_bytes(tab.downloaded(lambda: tab.click("Download", tab.entry("Mine"))))
    assert parse_rules(saved) == parse_rules(original)
    tab.page.locator("#rules [type=file]").set_input_files({"name": "a.toml", "mimeType": "", "buffer": b"share = 50"})
    tab.see("a.toml must hold one or more rules")
    tab.press("Escape")
    tab.click("Undo")
    expect(tab.field("Words")).to_have_value("earlier")


@pytest.mark.parametrize("text", ["a\r\nb *c*\r\n\r\n", "one\r\ntwo\nthree\rfour\r\n\tfive  \u2028\x0c\xa0é🦊"])
def test_unedited_text_comes_back_character_for_character(tab, text):
    tab.open_file("as saved.txt", text.encode("utf-16"))
    expect(tab.field("Title")).to_have_value(re.compile("as saved"))
    assert tab.downloaded(lambda: tab.field("Download the draft").select_option("Text")).decode() == text


def test_a_japanese_browser_gets_the_page_and_its_messages_in_japanese(browser, real_app):
    with browser.new_context(locale="ja-JP") as context:
        tab = Tab(context, real_app.url)
        tab.click("原稿")
        tab.click("新しい原稿")
        expect(tab.field("題名")).to_have_value("無題")
        tab.add_words("港", "+ 語句")
        tab.add_words("港", "+ 禁止")
        tab.see("ルール「港」と「港 (2)」は矛盾しています。")
        tab.click("設定")
        tab.page.locator("[name=language]").select_option("en")
        tab.see("The rules “港” and “港 (2)” contradict")
        assert tab.faults == []


def test_the_app_can_be_installed(browser, chromium, real_app, tmp_path):
    # A private window, which is what a plain context is, installs nothing.
    with browser.browser_type.launch_persistent_context(tmp_path / "profile", executable_path=chromium) as context:
        device = context.new_cdp_session(Tab(context, real_app.url).page)
        assert '"GDC Writer"' in device.send("Page.getAppManifest")["data"]
        assert device.send("Page.getInstallabilityErrors") == {"installabilityErrors": []}


def test_an_idle_page_asks_for_no_frames(tab):
    # Requests are numbered, so two in a row show that nothing else made one in between.
    gap = "new Promise((go) => { const id = requestAnimationFrame(() => go(requestAnimationFrame(() => {}) - id)); })"
    assert any(tab.page.evaluate(gap) == 1 for _ in range(600))
