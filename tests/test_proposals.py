"""Both guided samplers, once weighted, give the exact target."""

import numpy as np
import pytest

from enumeration import Exact, reference_for, total_variation, words
from gdc_core.rules.logic import possible_cells
from gdc_core.rules.parsing import parse_rules
from gdc_core.sampling.aims import Aim, Spared
from gdc_core.sampling.endings import Length
from gdc_core.sampling.guide import ECHO_FACTOR, ProseGuide
from gdc_core.sampling.rounds import Order, write_round
from gdc_core.sampling.row import Row
from gdc_core.studio.writer import MIN_P, TEMPERATURE
from gdc_core.target.moments import fit_target
from gradients import trainer_for
from rule_samples import rule

pytestmark = pytest.mark.usefixtures("gentle_guides")

RULES = {
    "word": [words("salt")],
    "word of two tokens": [words("lighthouse")],
    "phrase": [words("sea salt")],
    "any of": [words("lighthouse", "salt")],
    "all of": [words("sea", "salt", match="all")],
    "ratio": [words("salt", share=0.5)],
    "overlapping": [words("sea salt", share=0.3), words("salt", share=0.6)],
    "hybrid": [words("sea", share=0.3), words("salt", share=0.6), words("lighthouse", share=0)],
}


def hindsight_estimate(exact, rounds, order):
    """Each continuation's estimated probability under `a`, not normalised."""
    reference, rng = exact.reference, np.random.default_rng(0)
    orders = {Aim(reference.model.vocabulary, exact.rules, cell): order for cell in possible_cells(exact.rules)}
    rows = [row for _ in range(rounds) for step in write_round(reference, orders, rng) for row in step.finished]
    hits = [row for row in rows if row.whole and exact.cell(row) == row.aim.cell]
    weights = np.exp([row.log_weight for row in hits]) / (rounds * order.starters)
    return exact.histogram([row.tokens for row in hits], weights)


# Steered by cues and nudges. Some texts that match the second pattern have no cue.
STEERED = {"cued": [rule("pattern", "salt", share=0.5)], "partly cued": [rule("pattern", r"house|a\.")]}


@pytest.mark.parametrize("name", RULES | STEERED)
def test_hindsight_converges_on_the_target_and_on_each_cells_mass(tiny, name):
    exact = Exact(reference_for(tiny, "a"), (RULES | STEERED)[name])
    estimate = hindsight_estimate(exact, 300 // len(possible_cells(exact.rules)) + 100, Order(24, 12))
    for cell in possible_cells(exact.rules):
        inside = [each == cell for each in exact.cells]
        assert estimate[inside].sum() == pytest.approx(exact.a[inside].sum(), rel=0.05)
    with np.errstate(divide="ignore"):
        assert total_variation(fit_target(exact.rules, exact.cells, np.log(estimate)).weights, exact.p) < 0.08


def test_unaided_rates_match_the_exact_ones_even_for_what_is_never_sampled(tiny_writer):
    rules = [words("salt", name="common"), words("sea salt lighthouse", name="rare")]
    reference = tiny_writer._reference("a", parse_rules(rules), Length(4), TEMPERATURE, MIN_P, "", "")
    exact = Exact(reference, rules)
    common, rare = exact.a @ np.array(exact.cells)
    rates = tiny_writer.unaided("a", rules, length=4)
    assert rates["common"].rate == pytest.approx(common, abs=0.2)
    assert rare < 0.002 and rare / 3 < rates["rare"].rate < 3 * rare


def test_a_very_rare_word_gets_a_warning_unless_it_is_banned(real_writer):
    rules = [words("the"), words("xylophonist"), words("xylophonists", share=0)]
    rates = real_writer.unaided("The bus left at six.", rules, length=12)
    assert [bool(each.warning) for each in rates.values()] == [False, True, False]


def test_the_tail_cut_spares_wanted_words(tiny):
    rules = [words("lighthouse")]
    spared = Spared.by(tiny.vocabulary, parse_rules(rules))
    exact = Exact(reference_for(tiny, "a", min_p=0.9, spared=spared), rules)
    estimate = hindsight_estimate(exact, 100, Order(24, 12))
    assert total_variation(estimate / estimate.sum(), exact.p) < 0.05


@pytest.mark.parametrize("name", RULES)
def test_the_training_guide_converges_on_the_target(tiny, name, monkeypatch):
    # Over three tokens, the haste leaves late places almost unsampled. The weights are right for any haste.
    monkeypatch.setattr("gdc_core.training.waiting.LAST_HASTE", 0.0)
    monkeypatch.setattr("gdc_core.training.waiting.LAST_CHANCE", 0.1)
    exact = Exact(reference_for(tiny, "a"), RULES[name])
    sampler = trainer_for(exact)
    rng = np.random.default_rng(0)
    batches = [sampler.draw(exact.reference, 500, rng) for _ in range(24)]
    estimate = np.mean([exact.histogram([row.tokens for row in b.rows], b.fit.weights) for b in batches], axis=0)
    assert total_variation(estimate, exact.p) < 0.08
    lambdas = np.mean([list(batch.fit.lambdas.values()) for batch in batches], axis=0)
    assert lambdas == pytest.approx(exact.lambdas, abs=0.2)


@pytest.mark.parametrize(
    ("unit", "written", "token", "factor"),
    [
        ("paragraph", " Later the old man", " sat", ECHO_FACTOR),
        ("paragraph", " She ran to the door, and ran to the", " door", ECHO_FACTOR),
        ("paragraph", " Later an old man", " sat", 1),
        ("paragraph", " Later he saw the boat", "house", 1),
        ("sentence", " Later the old man", " sat", 1),
    ],
)
def test_a_paragraph_is_steered_off_an_echo_between_words(real_writer, unit, written, token, factor):
    vocabulary = real_writer.base.vocabulary
    reference = reference_for(real_writer.base, "So the old man sat, and saw the boathouse.", Length(unit))
    row = Row(None, None, tokens=vocabulary.encode(written), text=written)
    weights = ProseGuide(reference).steer(row, np.ones(vocabulary.size, np.float32))
    assert weights[list(vocabulary.encode(token))] == pytest.approx([factor])
