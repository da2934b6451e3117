"""Whole runs, against exact enumeration."""

import json
import subprocess
import sys
from copy import copy
from dataclasses import replace
from pathlib import Path
from zipfile import ZipFile

import numpy as np
import pytest
import torch
from markdown_it import MarkdownIt
from peft import PeftModel
from scipy.stats import binomtest
from transformers import AutoModelForCausalLM

from enumeration import Exact, reference_for, words
from gdc_core import GdcError, Stopped, Writer, export_run
from gdc_core.rules.parsing import parse_rules
from gdc_core.sampling.aims import Aim
from gdc_core.sampling.endings import Length
from gdc_core.training.folder import read_run, save_run
from gdc_core.training.measuring import unshared_pairs
from gdc_core.training.record import Measurement, Run, wilson
from gdc_models.adapters import AdaptedModel
from running_app import free_port
from small_models import QUICK_MODEL, piece_tokenizer, save_model


def exact_shares(writer, folder, rules):
    exact = Exact(reference_for(writer.base, "a"), rules)
    return exact.policy(AdaptedModel.open(writer.base, folder)) @ np.array(exact.cells, dtype=float)


def stopping_at(samples, error=Stopped):
    seen = [0]

    def checkpoint():
        if seen[-1] >= samples:
            raise error

    return {"on_progress": lambda run: seen.append(run.samples), "checkpoint": checkpoint}


@pytest.mark.parametrize(
    "rules",
    [
        [words("lighthouse")],
        [words("sea", share=0.2), words("salt", share=0.8), words("light", share=0)],
        [{"kind": "function", "function": lambda text: text.endswith(".")}],
    ],
    ids=["pointwise", "hybrid", "function"],
)
def test_training_lowers_the_exact_kl_and_nears_the_shares(tiny_writer, tmp_path, rules):
    exact = Exact(reference_for(tiny_writer.base, "a"), rules)
    tiny_writer.train("a", rules, tmp_path, None, 2400, length=3)
    trained = AdaptedModel.open(tiny_writer.base, tmp_path)
    # A hybrid leaves a cell a handful of rows, and so stays nearer to the guide.
    assert exact.kl_to(trained) < exact.kl_to(tiny_writer.base) * (0.8 if len(rules) > 1 else 0.5)
    phi, mu = np.array(exact.cells, dtype=float), [rule.get("share", 1) for rule in rules]
    assert (abs(exact.policy(trained) @ phi - mu) < abs(exact.a @ phi - mu) / 2).all()


def test_a_run_folder_is_a_standard_adapter_with_its_record(tiny_writer, tiny_folder, tmp_path):
    rules = [words("salt", share=0.9)]
    before = tiny_writer.suggest("a light", rules, seed=0, length=4)
    run = tiny_writer.train("a light", rules, tmp_path / "run", max_samples=100, length=3)
    record = json.loads((tmp_path / "run" / "run.json").read_text())
    assert record["samples"] == run.samples == 100
    assert record["rules"][0]["words"] == ["salt"] and record["lambda"]["salt"] > 0
    assert record["curves"]["steps"] and record["curves"]["measurements"]
    PeftModel.from_pretrained(AutoModelForCausalLM.from_pretrained(tiny_folder), tmp_path / "run")
    assert Writer(tiny_folder, tmp_path / "run").suggest("a", n=1, length=4).source["adapter"] == "run"
    tiny_writer.use_adapter(tmp_path / "run")
    tiny_writer.use_adapter(None)
    assert tiny_writer.suggest("a light", rules, seed=0, length=4) == before

    tiny_writer.train("a light", rules, tmp_path / "again", max_samples=100, length=3)
    weights = [(tmp_path / name / "adapter_model.safetensors").read_bytes() for name in ("run", "again")]
    assert weights[0] == weights[1]


def test_a_stopped_run_keeps_its_work_and_the_next_goes_on_from_it(tiny_writer, tmp_path):
    rules = [words("salt")]
    run = tiny_writer.train("a", rules, tmp_path / "first", length=3, **stopping_at(240))
    assert run.stopped and run.learned and run.samples == 240
    tiny_writer.train("a", rules, tmp_path / "next", max_samples=1, length=3, start_from=tmp_path / "first")
    exact = Exact(reference_for(tiny_writer.base, "a"), rules)
    first, second = (exact.kl_to(AdaptedModel.open(tiny_writer.base, tmp_path / name)) for name in ("first", "next"))
    assert first == second < exact.kl_to(tiny_writer.base)


def test_ratios_land_on_their_targets(tiny_writer, tmp_path):
    rules = [words("sea", share=0.2), words("salt", share=0.8)]
    run = tiny_writer.train("a", rules, tmp_path, None, 1000, length=3)
    assert exact_shares(tiny_writer, tmp_path, rules) == pytest.approx([0.2, 0.8], abs=0.04)
    assert run.helped and 0 < run.calibrating_samples < run.samples <= 1000


def test_a_moved_slider_is_met_from_the_last_runs_samples(tiny_writer, tmp_path):
    def retrain(rules, name):
        return tiny_writer.train("a", rules, tmp_path / name, None, 1, length=3, start_from=tmp_path / "half")

    tiny_writer.train("a", [words("salt", share=0.5)], tmp_path / "half", None, length=3)
    rules = [words("salt", share=0.8)]
    run = retrain(rules, "most")
    assert run.helped and run.samples <= 1 and run.reused_samples > 500
    assert exact_shares(tiny_writer, tmp_path / "most", rules) == pytest.approx([0.8], abs=0.05)
    assert retrain([words("sea", share=0.8)], "other").reused_samples == 0
    (tmp_path / "half" / "calibration.json").write_text("{")
    assert retrain(rules, "damaged").reused_samples == 0


def test_a_run_with_no_limit_stops_by_itself_and_sooner_if_quick(tiny_writer, tmp_path):
    quick, thorough = (
        tiny_writer.train("a", [words("salt")], tmp_path / effort, None, length=3, effort=effort)
        for effort in ("quick", "thorough")
    )
    assert quick.settled and thorough.settled and quick.samples < thorough.samples
    assert exact_shares(tiny_writer, tmp_path / "quick", [words("salt")]) > 0.85
    with pytest.raises(GdcError, match="never stops by itself"):
        tiny_writer.train("a", [words("salt")], tmp_path / "endless", None, method="reinforce")


def test_a_run_with_nothing_to_learn_did_not_help(tiny_writer, tmp_path):
    run = tiny_writer.train("a", [words("harbour", share=0)], tmp_path, None, 240, length=3)
    assert run.measurements[0].shares == {"harbour": 0} and not run.helped


def test_a_gain_within_chance_is_no_help(tiny_writer, tmp_path):
    run = tiny_writer.train("a", [words("salt")], tmp_path, None, 96, length=3)
    helps = [
        replace(run, measurements=[Measurement(0, 0, 64, {"salt": s}, 0) for s in (0.5, last)]).helped
        for last in (0.4, 0.55, 0.7)
    ]
    assert helps == [False, False, True]


@pytest.mark.parametrize("method", ["paper", "reinforce", "reinforce_p", "ziegler"])
def test_the_other_methods_train_on_the_same_loop(tiny_writer, tmp_path, method):
    run = tiny_writer.train("a", [words("salt")], tmp_path, None, 480, method=method, length=3)
    assert (run.method, run.samples) == (method, 480)
    assert exact_shares(tiny_writer, tmp_path, [words("salt")]) > 0.8


def test_a_killed_run_resumes_from_its_last_round(tiny_writer, tmp_path):
    rules, options = [words("salt")], {"max_samples": 720, "length": 3}
    with pytest.raises(SystemExit):
        tiny_writer.train("a", rules, tmp_path, **options, **stopping_at(300, SystemExit))
    saved, share = read_run(tmp_path), exact_shares(tiny_writer, tmp_path, rules)
    assert saved.learned and 0 < saved.samples < 300
    with pytest.raises(GdcError, match="cannot be resumed with other rules"):
        tiny_writer.train("a", [words("sea")], tmp_path, resume=True, **options)
    run = tiny_writer.train("a", rules, tmp_path, resume=True, **options)
    assert run.samples == 720 and run.steps[: len(saved.steps)] == saved.steps and run.helped
    assert exact_shares(tiny_writer, tmp_path, rules) > share


@pytest.mark.parametrize(("record", "cause"), [(None, "No such file"), ("{}", "damaged"), ('{"format": 9}', "newer")])
def test_resuming_needs_a_whole_record(tiny_writer, tmp_path, record, cause):
    if record:
        (tmp_path / "run.json").write_text(record)
    with pytest.raises(GdcError, match=cause):
        tiny_writer.train("a", [words("salt")], tmp_path, resume=True)


def test_two_processes_take_the_gradient_of_one_and_finish_a_run(tiny_folder, tmp_path):
    launch = [Path(sys.executable).with_name("accelerate"), "launch", "--multi_gpu", "--num_processes=2"]
    launch += ["--main_process_ip=127.0.0.1", f"--main_process_port={free_port()}"]
    (tmp_path / "draft.txt").write_text("a")
    (tmp_path / "rules.toml").write_text('[[rule]]\nkind = "words"\nwords = ["salt"]\nshare = 0.8')
    train = f"train draft.txt --rules rules.toml --out run --max-samples 481 --length 3 --model {tiny_folder}"
    command = [*launch, Path(__file__).with_name("team_member.py"), tiny_folder, *train.split()]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=300)
    assert done.returncode == 0, done.stderr
    for rank in (0, 1):
        for together, alone in torch.load(tmp_path / f"gradients-{rank}.pt"):
            assert alone.any()
            torch.testing.assert_close(together, alone, atol=1e-5, rtol=1e-3)
    assert done.stdout.count("Saved in") == 1 and read_run(tmp_path / "run").helped


@pytest.mark.parametrize("architecture", ["llama", "gpt2"])
def test_a_model_in_bfloat16_trains(tmp_path, monkeypatch, architecture):
    monkeypatch.setattr("gdc_models.language_model.stored_dtype", lambda folder: torch.bfloat16)
    monkeypatch.setattr("gdc_models.language_model.prepack_linear_layers", lambda module: lambda: None)
    writer = Writer(save_model(tmp_path / "model", piece_tokenizer(), architecture))
    run = writer.train("a", [words("salt")], tmp_path / "run", None, 360, length=3)
    assert writer.base.network.dtype == torch.bfloat16 and run.measurements[-1].shares["salt"] > 0.8


def test_an_exported_run_loads_and_its_card_keeps_text_as_text(tiny_writer, tiny_folder, tmp_path):
    name = "<img src=x> | *salt* {0}"
    run = tiny_writer.train("a light", [words("salt", name=name)], tmp_path / "run", None, 96, length=3, name=name)
    export_run(run.folder, tmp_path / "run.zip")
    with ZipFile(tmp_path / "run.zip") as archive:
        assert all(str(Path(tiny_folder).parent).encode() not in archive.read(file) for file in archive.namelist())
        archive.extractall(tmp_path / "given")
    PeftModel.from_pretrained(AutoModelForCausalLM.from_pretrained(tiny_folder), tmp_path / "given")
    assert Writer(tiny_folder, tmp_path / "given").compare("a", length=3).trained
    card = MarkdownIt().enable("table").render((tmp_path / "given" / "README.md").read_text(encoding="utf-8"))
    assert card.count("&lt;img src=x&gt; | *salt* {0}") == 2
    assert f"{run.measurements[-1].shares[name]:.0%} (" in card


def test_a_comparison_shows_what_each_model_does_unaided(tiny_writer, tmp_path):
    rules = [words("salt")]
    with pytest.raises(GdcError, match="no adapter"):
        tiny_writer.compare("a", rules)
    tiny_writer.use_adapter(tiny_writer.train("a", rules, tmp_path, None, 480, length=3).folder)
    both = tiny_writer.compare("a", rules, 50, seed=0, length=3)
    base, trained = (sum(each.met["salt"] for each in side) for side in (both.base, both.trained))
    assert base < 30 and trained > 40 and all(each.spans for each in both.trained if each.met["salt"])


def test_a_feature_that_a_run_has_learned_is_not_nudged_as_well(real_writer, tmp_path):
    rules = parse_rules([{"kind": "tone", "tone": "positive"}])
    run = Run(real_writer.base.name, [rules[0].to_dict()], "guided", "sentence", 0, str(tmp_path))
    writer, nudges = copy(real_writer), []
    for share in (0.1, 0.6):
        run.measurements = [Measurement(0, 0, 32, {"positive": share}, 0)]
        save_run(run, AdaptedModel.fresh(writer.base, 0), "")
        writer.use_adapter(tmp_path)
        reference = writer._reference("It rained.", rules, Length(), 1, 0.03, "", "")
        aims = (Aim(writer.base.vocabulary, rules, (holds,), reference.learned) for holds in (True, False))
        nudges.append([reference.spared.lift is not None, *(bool(aim.nudges) for aim in aims)])
    assert nudges == [[True, True, True], [False, False, True]]


def test_variety_and_intervals():
    assert unshared_pairs(["The sea was calm.", "the sea rose", "Yes.", "no no no"]) == pytest.approx([2 / 3, 1 / 2, 0])
    assert wilson(0, 32) == pytest.approx(binomtest(0, 32).proportion_ci(method="wilson"), abs=1e-4)
    assert wilson(0.25, 64) == pytest.approx(binomtest(16, 64).proportion_ci(method="wilson"), abs=1e-4)


def test_another_programs_adapter_is_never_overwritten(tiny_writer, tmp_path):
    (tmp_path / "adapter_model.safetensors").write_text("theirs")
    with pytest.raises(GdcError, match="another program"):
        tiny_writer.train("a", [words("salt")], tmp_path)
    assert (tmp_path / "adapter_model.safetensors").read_text() == "theirs"


def test_a_short_run_teaches_a_real_model_a_word(tmp_path):
    draft = "The funeral was over by noon. Mara walked home alone through the rain. The house was cold."
    run = Writer(QUICK_MODEL).train(draft, [words("garden")], tmp_path, None, 192, length=16)
    assert run.measurements[0].shares["garden"] < 0.1
    assert run.measurements[-1].shares["garden"] > 0.3
