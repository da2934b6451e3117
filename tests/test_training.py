"""The DPG gradient and the training loop, against exact enumeration."""

import json
from dataclasses import replace

import numpy as np
import pytest
import torch
from peft import PeftModel
from transformers import AutoModelForCausalLM

from enumeration import Exact, reference_for, words
from gdc_core import GdcError, Stopped, Writer
from gdc_core.sampling.aims import Aim
from gdc_core.sampling.row import Row
from gdc_core.training.batches import BatchSampler, Sample
from gdc_core.training.gradient import add_gradient
from gdc_core.training.hazard import HazardGuide
from gdc_core.training.trainer import Trainer
from gdc_models.adapters import AdaptedModel


def take_gradient(policy):
    gradient = torch.cat([parameter.grad.flatten() for parameter in policy.parameters])
    for parameter in policy.parameters:
        parameter.grad = None
    return gradient


def exact_gradient(exact, policy):
    """∇KL(p‖pi) by autograd."""
    log_probs = policy.decoder.score(exact.reference.prompt.tokens, exact.paths).log_softmax(-1)
    tokens = [token for path in exact.paths for token in path]
    p = torch.tensor(np.repeat(exact.p, [len(path) for path in exact.paths]), dtype=torch.float32)
    (-p @ log_probs[range(len(tokens)), tokens]).backward()
    return take_gradient(policy)


def follow(guide, aim, path):
    """Walks the guide along `path`, and returns q(path) and the finished row."""
    row, chance = Row.start(aim, np.random.default_rng(0), 1)[0], 1.0
    for token in path:
        table = guide.reference.next_probabilities([row.tokens])
        chance *= float(guide.proposals([row], table)[0][token])
        guide.reference.append(row, token, float(table[0, token]))
    return chance, row


@pytest.mark.parametrize("estimator", ["plain", "split", "split, soft once q is p"])
def test_the_expected_gradient_is_the_exact_one(tiny, estimator):
    exact, policy = Exact(reference_for(tiny, "a"), [words("salt")]), AdaptedModel.fresh(tiny, 0)
    context, aim = exact.reference.prompt.tokens, Aim(tiny.vocabulary, exact.rules, (True,))
    guide = HazardGuide(exact.reference, exact.reference, {})
    total = settled = 0
    for path, p in zip(exact.paths, exact.p, strict=True):
        q, row = follow(guide, aim, path)
        exact_from = guide.exact_from.get(row, len(path)) if "soft" in estimator else len(path)
        sample = Sample(path, guide.soft_targets[row], exact_from, p / q, baseline=estimator != "plain")
        add_gradient(policy, context, [sample], scale=q)
        total, settled = total + q, settled + (exact_from < len(path))
    assert total == pytest.approx(1, abs=1e-5)
    assert bool(settled) == ("soft" in estimator)
    torch.testing.assert_close(take_gradient(policy), exact_gradient(exact, policy), atol=2e-5, rtol=1e-3)


def test_the_shipped_estimators_bias_shrinks_as_the_batch_grows(tiny, gentle_guides):
    exact, policy = Exact(reference_for(tiny, "a"), [words("salt")]), AdaptedModel.fresh(tiny, 0)
    truth, rng = exact_gradient(exact, policy), np.random.default_rng(0)
    sampler = BatchSampler(AdaptedModel.fresh(tiny, 0), exact.rules, [(True,)])
    errors = []
    for size, batches in ((2, 600), (16, 200), (512, 16)):
        samples = [sample for _ in range(batches) for sample in sampler.draw(exact.reference, size, rng).samples]
        add_gradient(policy, exact.reference.prompt.tokens, samples, 1 / len(samples))
        errors.append(float((take_gradient(policy) - truth).norm() / truth.norm()))
    assert errors == sorted(errors, reverse=True)
    assert errors[-1] < min(0.05, errors[0] / 3)


def test_contexts_with_different_base_rates_each_get_mu(tiny):
    exacts = [Exact(reference_for(tiny, text, 2), [words("salt", share=0.7)]) for text in ("a", "a sea.", "a light")]
    base_rates = [exact.a[[cell[0] for cell in exact.cells]].sum() for exact in exacts]
    assert max(base_rates) > 1.5 * min(base_rates)
    sampler = BatchSampler(AdaptedModel.fresh(tiny, 0), exacts[0].rules, [(False,), (True,)])
    for exact in exacts:
        batch = sampler.draw(exact.reference, 24, np.random.default_rng(0))
        met = [exact.cell(row)[0] for row in batch.rows]
        assert np.mean([sample.weight for sample in batch.samples] * np.array(met)) == pytest.approx(0.7)


def test_the_proposal_is_replaced_only_by_a_better_policy(tiny):
    exact = Exact(reference_for(tiny, "a"), [words("salt")])
    policy, proposal = AdaptedModel.fresh(tiny, 0), AdaptedModel.fresh(tiny, 0)
    trainer = Trainer(policy, proposal, exact.rules, [(True,)], np.random.default_rng(0))
    assert not trainer.adapt_proposal(trainer.draw(exact.reference, 64))[1]
    trainer.learn(trainer.draw(exact.reference, 64), 3e-3)
    kl, replaced = trainer.adapt_proposal(trainer.draw(exact.reference, 512))
    best = exact.kl_to(policy)
    assert replaced and exact.kl_to(proposal) == best < exact.kl_to(tiny)
    assert kl == pytest.approx(best, abs=0.15)

    batch = trainer.draw(exact.reference, 64)
    backwards = [replace(s, weight=-s.weight, baseline=-s.baseline) for s in batch.samples]
    for _ in range(3):
        trainer.learn(replace(batch, samples=backwards), 3e-3)
    assert exact.kl_to(policy) > best
    assert not trainer.adapt_proposal(trainer.draw(exact.reference, 64))[1]
    assert exact.kl_to(proposal) == best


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
    assert exact.kl_to(trained) < exact.kl_to(tiny_writer.base) / 2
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
    rules, seen = [words("salt")], []

    def checkpoint():
        if seen and seen[-1] >= 240:
            raise Stopped

    options = {"length": 3, "on_progress": lambda run: seen.append(run.samples), "checkpoint": checkpoint}
    run = tiny_writer.train("a", rules, tmp_path / "first", **options)
    assert run.stopped and run.learned and run.samples == 240
    tiny_writer.train("a", rules, tmp_path / "next", max_samples=1, length=3, start_from=tmp_path / "first")
    exact = Exact(reference_for(tiny_writer.base, "a"), rules)
    first, second = (exact.kl_to(AdaptedModel.open(tiny_writer.base, tmp_path / name)) for name in ("first", "next"))
    assert first == second < exact.kl_to(tiny_writer.base)


def test_another_programs_adapter_is_never_overwritten(tiny_writer, tmp_path):
    (tmp_path / "adapter_model.safetensors").write_text("theirs")
    with pytest.raises(GdcError, match="another program"):
        tiny_writer.train("a", [words("salt")], tmp_path)
    assert (tmp_path / "adapter_model.safetensors").read_text() == "theirs"


def test_a_short_run_teaches_the_real_model_a_word(real_writer, tmp_path):
    draft = "The funeral was over by noon. Mara walked home alone through the rain. The house was cold."
    run = real_writer.train(draft, [words("garden")], tmp_path, None, 192, length=16)
    assert run.measurements[0].shares["garden"] < 0.1
    assert run.measurements[-1].shares["garden"] > 0.3
