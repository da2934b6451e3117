import csv
import io
import json
import subprocess
import sys
from zipfile import ZipFile

import pytest

import gdc_core
from gdc_ui.cli import main

RULES = '[[rule]]\nkind = "words"\nwords = ["salt"]\nshare = 0.5\n'


@pytest.fixture
def run(tmp_path, monkeypatch, capsys, tiny_folder):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("GDC_WRITER_MODEL", tiny_folder)
    (tmp_path / "draft.md").write_text("a sea.")
    (tmp_path / "rules.toml").write_text(RULES)
    (tmp_path / "clash.toml").write_text(RULES + RULES.replace("0.5", "0"))
    (tmp_path / "broken.toml").write_text("[[rule]\n")

    def run(line):
        capsys.readouterr()
        status = main(line.split())
        assert (tmp_path / "draft.md").read_text() == "a sea."
        return status, *capsys.readouterr()

    return run


def test_suggest_prints_json_alone_and_exports(run, tmp_path):
    status, out, _ = run("suggest draft.md --rules rules.toml -n 4 --length 4 --seed 0 --json --out slate.csv")
    slate = json.loads(out)
    assert status == 0 and slate["shortfall"] is None
    assert sum(candidate["met"]["salt"] for candidate in slate["candidates"]) == 2
    with (tmp_path / "slate.csv").open(encoding="utf-8-sig", newline="") as file:
        assert [row["text"] for row in csv.DictReader(file)] == [each["text"] for each in slate["candidates"]]


def test_standard_input_is_a_draft(run, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(b"a sea.")))
    assert run("suggest - --length 4 --seed 0") == run("suggest draft.md --length 4 --seed 0")


def test_a_shortfall_exits_with_3_and_still_writes(run, tmp_path):
    status, _, err = run("suggest draft.md --rules rules.toml --length 1 --out slate.jsonl")
    assert status == 3 and "“salt”" in err
    assert len((tmp_path / "slate.jsonl").read_text().splitlines()) == 4


def test_check_marks_each_sentence_and_needs_no_model(run, tmp_path, monkeypatch):
    monkeypatch.setenv("GDC_WRITER_MODEL", "./missing")
    (tmp_path / "story.txt").write_text("It rained. Pass the\x1b salt.")
    status, out, _ = run("check story.txt --rules rules.toml --json")
    assert status == 0 and json.loads(out)["counts"] == {"salt": 1}
    assert json.loads(out)["sentences"][1] == {
        "text": "Pass the\x1b salt.",
        "start": 11,
        "met": {"salt": True},
        "spans": [{"rule": "salt", "start": 10, "end": 14}],
    }
    assert run("check story.txt --rules rules.toml")[1].endswith("the  salt.\n   ✓ salt\nsalt: 1 of 2 sentences.\n")


def test_topic_shows_the_lists(run):
    assert "sea" in run("topic")[1] and "lighthouse" in run("topic sea")[1]


def test_suggest_takes_limits_and_reports_unaided_rates(run):
    slate = json.loads(
        run("suggest draft.md --rules rules.toml --length 4 --max-chars 16 --seed 0 --unaided --json")[1]
    )
    assert 0 < max(len(each["text"]) for each in slate["candidates"]) <= 16
    assert 0 < slate["unaided"]["salt"]["rate"] < 1


def test_train_then_suggest_with_the_adapter(run):
    status, out, _ = run("train draft.md --rules rules.toml --out run --max-samples 120 --length 3")
    assert status == 0 and "120 samples" in out
    status, out, _ = run("suggest draft.md --adapter run --length 4 --json")
    assert status == 0 and json.loads(out)["source"]["adapter"] == "run"
    status, out, _ = run("train draft.md --rules rules.toml --out run --effort quick --length 3 --resume")
    assert status == 0 and "when it stopped improving" in out
    status, out, _ = run("compare draft.md --adapter run --length 3 -n 4")
    assert status == 0 and out.count(" of 4") >= 2 and "The trained model: salt" in out
    assert run("export-run run run.zip")[0] == 0 and "README.md" in ZipFile("run.zip").namelist()


def test_convert_goes_to_word_and_back(run, tmp_path):
    assert run("convert draft.md draft.docx")[0] == run("convert draft.docx back.txt")[0] == 0
    assert (tmp_path / "back.txt").read_text() == "a sea."


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("suggest missing.md", "missing.md: No such file"),
        ("suggest .", "Is a directory"),
        ("suggest draft.md --rules missing.toml", "missing.toml: No such file"),
        ("suggest draft.md --rules broken.toml", "line 1"),
        ("suggest draft.md --rules clash.toml", "contradict"),
        ("suggest draft.md --model ./missing", "Unknown model “./missing”"),
        ("suggest draft.md --model .", "has no config.json"),
        ("suggest draft.md --adapter missing", "no adapter in missing"),
        ("suggest draft.md --out slate.pdf", "must end in one of .csv"),
        ("suggest draft.md --out ./draft.md", "is the input itself"),
        ("train draft.md --rules rules.toml --out draft.md", "Cannot write in draft.md"),
        ("train draft.md --rules rules.toml --out run --max-seconds 0", "above 0"),
        ("export-run . run.zip", "run.json: No such file"),
        ("export-run . draft.md", "must end in .zip"),
        ("train draft.md --rules rules.toml --out run --method magic", "`method` is 'magic'"),
    ],
)
def test_bad_input_gets_one_message(run, line, cause):
    status, out, err = run(line)
    assert (status, out) == (2, "")
    assert cause in err and err.count("\n") == 1


def test_doctor_names_the_data_folder(run, home):
    status, out, _ = run("doctor")
    assert status == 0 and str(home) in out and "Device: " in out


def test_the_page_starts_without_waiting_for_torch():
    code = "import sys, gdc_ui.commands, gdc_ui.server, gdc_ui.page; sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_every_public_name_exists():
    assert all(getattr(gdc_core, name).__name__ == name for name in gdc_core.__all__)
