"""Each method's gradient, and the judging of policies, against exact enumeration."""

from dataclasses import replace

import numpy as np
import pytest
import torch

from enumeration import Exact, reference_for, words
from gdc_core import GdcError, Stopped
from gdc_core.sampling.aims import Aim
from gdc_core.sampling.row import Row
from gdc_core.training.gradient import Sample, add_gradient
from gdc_core.training.guided import steadied
from gdc_core.training.hazard import HazardGuide
from gdc_core.training.published import Drawn
from gdc_models.adapters import AdaptedModel
from gdc_models.room import Room
from gradients import batch_gradient, exact_gradient, take_gradient, trainer_for
from small_models import shaken


@pytest.fixture
def salt(tiny):
    return Exact(reference_for(tiny, "a"), [words("salt")])


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def follow(guide, aim, path):
    """Walks the guide along `path`, and returns q(path) and the finished row."""
    row, chance = Row.start(aim, np.random.default_rng(0), 1)[0], 1.0
    guide.begin()
    for token in path:
        table = guide.reference.next_probabilities([row.tokens])
        chance *= float(guide.proposals([row], table)[0][token])
        guide.reference.append(row, token, float(table[0, token]))
    return chance, row


@pytest.mark.parametrize("estimator", ["plain", "split", "split, soft once q is p"])
def test_the_expected_gradient_is_the_exact_one(tiny, salt, estimator):
    policy, context = AdaptedModel.fresh(tiny, 0), salt.reference.prompt.tokens
    proposal = replace(salt.reference, model=shaken(AdaptedModel.fresh(tiny, 1)))
    guide, aim = HazardGuide(salt.reference, proposal, {}), Aim(tiny.vocabulary, salt.rules, (True,))
    total = settled = 0
    for path, p in zip(salt.paths, salt.p, strict=True):
        q, row = follow(guide, aim, path)
        exact_from = guide.exact_from.get(row, len(path)) if "soft" in estimator else len(path)
        split = () if estimator == "plain" else (1.0, guide.soft_targets[row], exact_from)
        add_gradient(policy, context, [Sample(path, p / q, *split)], scale=q)
        total, settled = total + q, settled + (exact_from < len(path))
    assert total == pytest.approx(1, abs=1e-5)
    assert bool(settled) == ("soft" in estimator)
    torch.testing.assert_close(take_gradient(policy), exact_gradient(salt, policy), atol=2e-5, rtol=1e-3)


def test_the_shipped_estimators_bias_shrinks_as_the_batch_grows(salt, rng, gentle_guides):
    trainer = trainer_for(salt)
    truth, errors = exact_gradient(salt, trainer.policy), []
    for size, batches in ((2, 600), (16, 200), (512, 16)):
        samples = [each for _ in range(batches) for each in trainer.draw(salt.reference, size, rng).samples]
        add_gradient(trainer.policy, salt.reference.prompt.tokens, samples, 1 / len(samples))
        errors.append(float((take_gradient(trainer.policy) - truth).norm() / truth.norm()))
    assert errors == sorted(errors, reverse=True)
    assert errors[-1] < min(0.05, errors[0] / 3)


def test_steadied_weights_keep_their_order_and_give_a_miss_nothing():
    logs = np.array([*np.linspace(-30, 0, 20), -np.inf])
    weights = steadied(logs)
    assert weights.mean() == pytest.approx(1) and weights[-1] == 0 and (np.diff(weights[:-1]) > 0).all()
    assert weights.sum() ** 2 / (weights**2).sum() == pytest.approx(16)
    assert steadied(logs + 1000) == pytest.approx(weights)


@pytest.mark.parametrize("method", ["paper", "reinforce", "reinforce_p", "ziegler"])
def test_each_published_method_follows_its_own_objective(salt, rng, method):
    trainer = trainer_for(salt, method)
    shaken(trainer.policy), trainer.promote()
    pi, phi = salt.policy(trainer.policy), np.array(salt.cells, dtype=float)[:, 0]
    rewards = {"reinforce": phi, "reinforce_p": salt.a * phi, "ziegler": phi - 0.2 * np.log(pi / salt.a)}
    truth = exact_gradient(salt, trainer.policy, salt.p if method == "paper" else pi * rewards[method])
    found = batch_gradient(trainer, trainer.draw(salt.reference, 4096, rng))
    assert torch.cosine_similarity(found, truth, dim=0) > 0.98
    if method != "reinforce_p":  # Its reward has no natural unit.
        assert float(found.norm() / truth.norm()) == pytest.approx(1, abs=0.15)


def test_ppo_ignores_tokens_that_have_moved_far_enough(tiny):
    policy = AdaptedModel.fresh(tiny, 0)
    now = float(policy.decoder.score((1,), [(3,)]).detach().log_softmax(-1)[0, 3])
    moves = {}
    for advantage in (1, -1):
        for ratio in (0.5, 1, 2):
            add_gradient(policy, (1,), [Sample((3,), advantage, log_drawn=[now - np.log(ratio)])], 1)
            moves[advantage, ratio] = bool(take_gradient(policy).any())
    assert [case for case, moved in moves.items() if not moved] == [(1, 2), (-1, 0.5)]


@pytest.mark.parametrize(("drift", "rises"), [(20, True), (1, False)])
def test_zieglers_penalty_moves_towards_its_target_kl(salt, drift, rises):
    ziegler = trainer_for(salt, "ziegler").objective
    ziegler.weights(Drawn((), [(True,)] * 8, np.ones(8), np.zeros(8), np.full(8, drift)))
    assert (ziegler.penalty > 0.2) == rises


def test_a_reward_maximiser_refuses_a_ratio(tiny):
    with pytest.raises(GdcError, match="cannot give “salt” a ratio"):
        trainer_for(Exact(reference_for(tiny, "a", 1), [words("salt", share=0.5)]), "reinforce")


def test_contexts_with_different_base_rates_each_get_mu(tiny, rng):
    exacts = [Exact(reference_for(tiny, text, 2), [words("salt", share=0.7)]) for text in ("a", "a sea.", "a light")]
    base_rates = [exact.a[[cell[0] for cell in exact.cells]].sum() for exact in exacts]
    assert max(base_rates) > 1.5 * min(base_rates)
    trainer = trainer_for(exacts[0])
    for exact in exacts:
        batch = trainer.draw(exact.reference, 24, rng)
        met = [exact.cell(row)[0] for row in batch.rows]
        assert np.mean([sample.weight for sample in batch.samples] * np.array(met)) == pytest.approx(0.7)


def test_a_verdict_estimates_the_exact_kl_and_tells_better_from_worse(tiny, salt, rng, gentle_guides):
    trainer = trainer_for(salt)
    assert trainer.judge(trainer.draw(salt.reference, 64, rng)).gain == 0
    trainer.learn(trainer.draw(salt.reference, 64, rng), 3e-3)
    verdict, best = trainer.judge(trainer.draw(salt.reference, 2048, rng)), salt.kl_to(trainer.policy)
    assert verdict.kl_to_target == pytest.approx(best, abs=0.1)
    assert verdict.gain == pytest.approx(salt.kl_to(tiny) - best, abs=0.05) and verdict.gain > 0.1

    trainer.promote()
    batch = trainer.draw(salt.reference, 64, rng)
    backwards = [replace(each, weight=-each.weight, baseline=-each.baseline) for each in batch.samples]
    for _ in range(3):
        trainer.learn(replace(batch, samples=backwards), 3e-3)
    assert trainer.judge(trainer.draw(salt.reference, 64, rng)).gain < 0
    assert salt.kl_to(trainer.policy) > best == salt.kl_to(trainer.proposal)


def test_running_out_of_memory_halves_the_work_and_changes_no_result(tiny, salt):
    def gradient(most_tokens):
        def refuse(module, args, inputs):
            if inputs["input_ids"].numel() > most_tokens:
                raise torch.OutOfMemoryError("CUDA out of memory.")

        trainer = trainer_for(salt, room=Room(24, 256))
        models = (tiny, trainer.policy, trainer.proposal)
        hooks = [each.network.module.register_forward_pre_hook(refuse, with_kwargs=True) for each in models]
        try:
            batch = trainer.draw(salt.reference, 24, np.random.default_rng(0))
            return batch_gradient(trainer, batch), trainer.objective.shop.room
        finally:
            for hook in hooks:
                hook.remove()

    (roomy, _), (cramped, room) = gradient(1000), gradient(4)
    assert room.rows <= 6 and room.tokens <= 8
    torch.testing.assert_close(cramped, roomy, atol=1e-5, rtol=1e-3)
    with pytest.raises(GdcError, match="not enough memory"):
        gradient(0)


def test_the_work_grows_with_free_memory(real_writer):
    small, large = (Room.within(real_writer.base, gigabytes * 2**30) for gigabytes in (1, 8))
    assert 1 < small.rows < large.rows and large.tokens == pytest.approx(8 * small.tokens, rel=0.02)


def test_a_backward_pass_can_be_stopped_half_way(tiny):
    policy = AdaptedModel.fresh(tiny, 0)

    def stop_once_gradients_arrive():
        if any(parameter.grad is not None for parameter in policy.parameters):
            raise Stopped

    with pytest.raises(Stopped):
        add_gradient(policy, (1,), [Sample((3, 2), 1)], 1, stop_once_gradients_arrive)
    assert any(parameter.grad is None for parameter in policy.parameters)
