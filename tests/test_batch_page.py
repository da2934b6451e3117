"""Batches on the page, in Chromium, and the running app through `gradio_client`."""

import csv
import json
from base64 import b64decode
from pathlib import Path

import pytest
from gradio_client import Client
from gradio_client.exceptions import AppError
from playwright.sync_api import expect

from enumeration import words
from running_app import RunningApp
from small_models import QUICK_MODEL
from tab import HOSTILE, SCENE


def begin(tab, count):
    tab.click("Batch")
    tab.field("What the lines are").fill("Captions for a bicycle shop's catalogue:")
    tab.field("A few sample lines, for the voice").fill("Every hill is a joy.\nShe rode home smiling.")
    tab.field("Most characters").fill("70")
    tab.field("Lines").fill(str(count))
    tab.page.fill("#batch [data-part=seed]", "0")
    tab.add_words("she")
    return tab.page.locator(".line")


def exported(tab):
    return list(csv.DictReader(tab.export("CSV").splitlines(keepends=True)))


def wait_for_lines(tab, count):
    tab.see(f"{count} of {count} lines.")
    expect(tab.button("Fill the gaps")).to_be_visible()


def test_lines_are_edited_locked_rejected_and_refilled(tab, axe_script):
    lines = begin(tab, 8)
    tab.add_words("bike", "+ Ban")
    tab.press("Control+Enter")
    wait_for_lines(tab, 8)
    tab.see("4 of 4 wanted")
    first = exported(tab)

    with_she = [index for index, row in enumerate(first) if row["she"] == "1"]
    for index, text in zip(with_she, [f"She met Orla {HOSTILE}", "She sold the bike."], strict=False):
        lines.nth(index).get_by_role("textbox").fill(text)
        tab.press("Enter")
    tab.see("It breaks the rule “bike”.")
    expect(lines.nth(with_she[0]).locator("mark")).to_have_text("She")
    tab.click("Reject", lines.nth(with_she[2]))
    tab.see("2 of 4 wanted")
    tab.check_accessibility(axe_script)
    tab.click("Fill the gaps")
    wait_for_lines(tab, 8)
    second = exported(tab)
    untouched = {row["text"] for index, row in enumerate(first) if index not in with_she[:3]}
    assert untouched < {row["text"] for row in second}
    assert first[with_she[2]]["text"] not in [row["text"] for row in second]
    assert [sum(row[rule] == "1" for row in second) for rule in ("she", "bike", "locked")] == [4, 0, 1]
    tab.click("Orla (1)")
    expect(lines.get_by_role("textbox")).to_have_text([f"She met Orla {HOSTILE}"])

    tab.field("Share").first.press("End")
    tab.click("Make the difference")
    tab.see("8 of 8 wanted")
    assert {row["text"] for row in second if row["she"] == "1"} < {row["text"] for row in exported(tab)}


def test_a_table_gets_lines_for_each_row(tab):
    begin(tab, 1)
    table = f"Spring range\n\nName;Price\n{HOSTILE};1,5\nBell;2\n".encode("utf-8-sig")
    tab.page.locator("#batch [type=file]").set_input_files({"name": "range.csv", "mimeType": "", "buffer": table})
    tab.see("range.csv, 2 rows")
    tab.click("Write the lines")
    wait_for_lines(tab, 2)
    tab.see(f"{HOSTILE}:")
    rows = exported(tab)
    assert [(row["Name"], row["Price"]) for row in rows] == [(HOSTILE, "1,5"), ("Bell", "2")]
    assert sorted(row["she"] for row in rows) == ["0", "1"]


def test_a_batch_gives_way_stops_and_goes_on_after_a_kill(open_tab, home):
    with RunningApp(home, QUICK_MODEL) as app:
        tab = open_tab(app)
        lines = begin(tab, 10_000)
        tab.click("Write the lines")
        tab.see("left.")
        tab.click("Write")
        tab.type(SCENE)
        assert len(tab.ask()) == 6
        tab.click("Batch")
        tab.wait_until_saved()
        app.kill()
        before = lines.get_by_role("textbox").all_text_contents()
        app.start()
        tab.page.reload()
        tab.see("left.")
        tab.click("Stop")
        expect(tab.button("Fill the gaps")).to_be_visible()
        after = [row["text"] for row in exported(tab)]
        assert after[: len(before)] == before and len(set(after)) == len(after) > len(before)


def test_starred_candidates_are_exported_with_their_own_rules(tab):
    tab.type(SCENE)
    tab.field("How many suggestions").select_option("2")
    texts = []
    for _ in range(2):
        texts.append(tab.ask()[0])
        tab.field("Star").first.click()
        expect(tab.field("Star").first).to_have_attribute("aria-pressed", "true")
        tab.type(" Then")
        tab.add_words("suddenly", "+ Ban")
    tab.page.get_by_role("tab", name="History").click()
    tab.field("Starred").check()
    rows = exported(tab)
    assert [(row["text"].strip(), row["suddenly"]) for row in rows] == list(zip(texts, ["", "0"], strict=True))


def test_gradio_client_suggests_trains_and_exports_behind_the_token(home, tiny_folder, tiny_writer):
    with RunningApp(home, tiny_folder) as app:
        with pytest.raises(ValueError):
            Client(app.origin, verbose=False)
        client = Client(app.origin, headers={"Authorization": f"Bearer {app.token}"}, verbose=False)
        rules, options = [words("salt", share=0.5)], {"length": 4}
        slate = client.predict("a", rules, 4, 0, options=options, api_name="/suggest")
        assert slate == json.loads(json.dumps(tiny_writer.suggest("a", rules, 4, 0, **options).to_dict()))
        lines = b64decode(client.predict(slate, ".jsonl", api_name="/export")).splitlines()
        assert [json.loads(line)["text"] for line in lines] == [each["text"] for each in slate["candidates"]]

        run = client.predict("a", rules, 2, 3, api_name="/train")
        assert Path(run["folder"], "adapter_model.safetensors").exists()
        assert client.predict("a", run=run["id"], n=1, api_name="/suggest")["source"]["adapter"] == "run-1"
        with pytest.raises(AppError, match="`share` is 50"):
            client.predict("a", [words("salt", share=50)], api_name="/suggest")
