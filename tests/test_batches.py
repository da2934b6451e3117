"""Batches: exact counts, refills, tables of rows, the audit, and going on from a file."""

import csv
import json

import openpyxl
import pytest

from enumeration import words
from gdc_core import Batch, GdcError, Line, Stopped, audit_batch, export_batch, import_lines
from gdc_core.rules.script import folded_words
from gdc_ui.cli import main
from small_models import REAL_MODEL

BRIEF = "Captions for a bicycle shop's catalogue:"
SAMPLES = ["Every hill is a joy on the right wheels.", "She rode home with the sun on her back."]
TABLE = [
    {"Name": name, "text": code, "Price": "-5"} for name, code in [("Tandem", "=1+1"), ("Bell", "007"), ("Lamp", "")]
]


def rules(she=0.5):
    return [words("she", share=she), words("river", share=0.25), words("bike", share=0)]


def count(batch, word):
    return sum(
        any(each.startswith(word) and len(each) <= len(word) + 1 for each in folded_words(line.text))
        for line in batch.lines
    )


def new_batch(**fields):
    return Batch(BRIEF, rules(), **{"count": 20, "samples": SAMPLES, "max_chars": 70, "seed": 0} | fields)


@pytest.fixture(scope="module")
def first_texts(real_writer):
    return [line.text for line in real_writer.fill(new_batch()).lines]


@pytest.fixture
def batch(first_texts):
    return new_batch(all_lines=list(map(Line, first_texts)))


def test_counts_are_exact_and_the_lines_differ(batch):
    assert [len(batch.lines), *(count(batch, word) for word in ("she", "river", "bike"))] == [20, 10, 5, 0]
    assert max(len(line.text) for line in batch.lines) <= 70 and not any("\n" in line.text for line in batch.lines)
    assert len({folded_words(line.text)[:3] for line in batch.lines}) == 20


def test_a_seed_gives_the_same_lines_even_between_other_requests(real_writer, first_texts):
    batch = new_batch()
    for step, _ in enumerate(real_writer.twin().filling(batch)):
        if step % 25 == 3:
            real_writer.suggest("It rained.", n=1, length=2)
    assert [line.text for line in batch.lines] == first_texts


def test_a_slider_move_makes_only_the_difference_and_moving_back_makes_nothing(real_writer, batch, first_texts):
    locked = [line for line in batch.lines if not line.met["she"]][-2:]
    for line in locked:
        line.locked = True
    batch.rules = rules(she=0.7)
    real_writer.fill(batch)
    assert (count(batch, "she"), count(batch, "river"), len(batch.all_lines)) == (14, 5, 24)
    assert set(locked) <= set(batch.lines)
    batch.rules = rules()
    real_writer.fill(batch)
    assert (count(batch, "she"), count(batch, "river"), len(batch.all_lines)) == (10, 5, 24)
    batch.rules = rules(she=0.95)
    with pytest.raises(GdcError, match="locked lines"):
        real_writer.fill(batch)


def test_edits_are_checked_again_and_only_the_gaps_are_refilled(real_writer, batch):
    rejected, broken, changed = [line for line in batch.lines if line.met["she"]][:3]
    rejected.rejected = True
    broken.text = "She sold the bike."
    changed.text, changed.locked = "He rode on.", True
    assert len(batch.lines) == 18 and batch.fault(broken) == "It breaks the rule “bike”."
    real_writer.fill(batch)
    assert [len(batch.lines), *(count(batch, word) for word in ("she", "river", "bike"))] == [20, 10, 5, 0]
    assert changed in batch.lines and len(batch.all_lines) == 23


def test_a_stop_keeps_the_lines_and_the_rest_can_follow(real_writer):
    batch = new_batch(count=8)

    def stop_at_three():
        if len(batch.all_lines) >= 3:
            raise Stopped

    kept = real_writer.fill(batch, checkpoint=stop_at_three).lines
    assert batch.shortfall == f"Only {len(kept)} of 8 lines were made." and 3 <= len(kept) < 8
    real_writer.fill(batch)
    assert batch.lines[: len(kept)] == kept and (count(batch, "she"), batch.shortfall) == (4, None)


def test_no_line_copies_a_sample_or_a_rejected_line_or_runs_on(saying):
    writer = saying(f" {SAMPLES[0]}\n", " Ride far\n- Second item.\n", " Ride near.\n", " Never this.\n")
    batch = Batch(BRIEF, None, 3, samples=SAMPLES, all_lines=[Line("Never this!", rejected=True)], seed=0)
    writer.fill(batch)
    assert sorted(line.text for line in batch.lines) == ["Ride far", "Ride near."]
    assert batch.shortfall.startswith("Only 2 of 3 lines were made. The rest were repeats")


def test_the_mix_holds_across_a_tables_rows_and_lines_follow_their_row(real_writer, tmp_path):
    settings = {"count": 2, "template": "Captions for the { name }:", "max_chars": 70, "seed": 0}
    batch = real_writer.fill(Batch(BRIEF, [words("she", share=0.5)], table=TABLE, **settings))
    assert [line.row for line in batch.lines] == [0, 0, 1, 1, 2, 2] and count(batch, "she") == 3
    batch.lines[0].text, batch.lines[0].locked = "=She + 1" if batch.lines[0].met["she"] else "=He + 1", True
    for suffix in (".csv", ".xlsx", ".jsonl"):
        export_batch(batch, tmp_path / f"out{suffix}")
        again = Batch(BRIEF, batch.rules, table=TABLE[::-1], **settings)
        import_lines(again, tmp_path / f"out{suffix}")
        facts = [
            {(each.text, each.locked, its.table[each.row]["Name"], str(each.source)) for each in its.lines}
            for its in (batch, again)
        ]
        assert facts[0] == facts[1]
    rows = list(csv.DictReader((tmp_path / "out.csv").open(encoding="utf-8-sig", newline="")))
    assert [(row["Name"], row["table: text"], row["Price"]) for row in rows[:4:2]] == [
        ("Tandem", "'=1+1", "-5"),
        ("Bell", "007", "-5"),
    ]
    assert (rows[0]["model"], rows[0]["seed"], json.loads(rows[0]["rules"])[0]["share"]) == (REAL_MODEL, "0", 0.5)
    sheet = openpyxl.load_workbook(tmp_path / "out.xlsx").worksheets[0]
    assert [(cell.value, cell.data_type) for cell in sheet["C"][1:4:2]] == [("=1+1", "s"), ("007", "s")]


def test_the_audit_finds_openings_twins_and_inventions():
    texts = [
        "Ride the coast with Orla for 20 days.",
        "Ride the coast with Orla for 45 nights, in May.",
        "Seven gears, made in Leeds.",
        "Zorblax says I should ride.",
        "Fresh Air And Open Roads",
    ]
    batch = Batch("Tours from Leeds, 20 days each:", [words("coast", share=0.6)], 5, all_lines=list(map(Line, texts)))
    batch.all_lines[1].text = "Ride the coast with Orla for 45 days, in May."
    audit = audit_batch(batch)
    assert (audit.wanted, audit.delivered) == ({"coast": 3}, {"coast": 2})
    assert audit.openings == {"ride the coast": [0, 1]} and audit.near_duplicates == [(0, 1)]
    assert audit.inventions == {"Orla": [0, 1], "45": [1], "May": [1], "seven": [2], "Zorblax": [3]}


def test_near_duplicates_are_found_across_blocks():
    texts = [" ".join(f"{word}{number}" for word in "abcde") for number in range(300)] + ["a7 b7 c7 d7 other"]
    batch = Batch(BRIEF, None, 301, all_lines=list(map(Line, texts)))
    assert audit_batch(batch).near_duplicates == [(7, 300)]


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"count": 10_001}, "limit is 10,000"),
        ({"count": 0}, "`count` is 0"),
        ({"count": 4000, "table": TABLE, "template": "{Name}"}, "12,000 lines"),
        ({"table": TABLE, "template": "{Colour}"}, "no column “Colour”, only Name, text, Price"),
        ({"table": TABLE, "template": "{text}"}, "Row 3 of the table has nothing"),
        ({"table": TABLE}, "needs a template"),
        ({"samples": ["word " * 500]}, "limit is 2,000"),
        ({"length": 12}, "sentence"),
    ],
)
def test_mistakes_are_named_before_any_model_loads(fields, message):
    with pytest.raises(GdcError, match=message):
        new_batch(**fields)


def test_the_command_writes_a_batch_and_goes_on_from_an_edited_one(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "brief.txt").write_text(BRIEF)
    (tmp_path / "rules.toml").write_text('[[rule]]\nkind = "words"\nwords = ["she"]\nshare = 0.5')
    command = f"batch brief.txt --rules rules.toml -n 4 --max-chars 70 --seed 0 --json --model {REAL_MODEL}".split()
    assert main([*command, "--out", "first.xlsx"]) == 0
    assert json.loads(capsys.readouterr().out)["audit"]["delivered"] == {"she": 2}
    book = openpyxl.load_workbook("first.xlsx")
    book.active["A2"] = too_long = "word " * 20 + "end."
    book.save("first.xlsx")
    assert main([*command, "--from", "first.xlsx", "--out", "first.xlsx"]) == 2
    assert main([*command, "--from", "first.xlsx", "--out", "second.txt"]) == 0
    assert list(json.loads(capsys.readouterr().out)["left_out"]) == [too_long]
    texts = (tmp_path / "second.txt").read_text(encoding="utf-8").splitlines()
    assert texts[:3] == [cell.value for cell in book.active["A"][2:]] and len(texts) == 4
    assert main([*command, "--max-seconds", "0", "--out", "none.csv"]) == 3


@pytest.mark.parametrize("seed", range(12))
def test_every_line_that_the_last_plan_wants_is_delivered(saying, seed):
    endings = ["", " and she", " and it", " and she and it"]
    texts = [f" {a}{b} {b}{a}{a} {a}{b}{b}{b}{endings[(ord(a) + ord(b)) % 4]}.\n" for a in "bcdfgh" for b in "jklmnp"]
    batch = Batch(BRIEF, [words("she", share=0.5), words("it", share=0.5)], 6, seed=seed)
    saying(*texts).fill(batch)
    assert (len(batch.lines), count(batch, "she"), count(batch, "it"), batch.shortfall) == (6, 3, 3, None)
