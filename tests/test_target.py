"""Lambda and importance weights."""

import numpy as np
import pytest
from scipy.special import logit

from enumeration import Exact, reference_for, words
from gdc_core.rules.parsing import parse_rules
from gdc_core.target.moments import fit_target
from gdc_core.target.weights import effective_size, normalised, thin

HYBRID = [words("sea", share=0.3), words("salt", share=0.6), words("light", share=0)]


@pytest.mark.parametrize(("base_rate", "mu"), [(0.0741, 0.5), (1e-30, 0.2), (0.99, 0.01)])
def test_lambda_matches_the_closed_form(base_rate, mu):
    fit = fit_target(parse_rules([words("sea", share=mu)]), [(True,), (False,)], np.log([base_rate, 1 - base_rate]))
    assert fit.status == "converged"
    assert fit.lambdas == {"sea": pytest.approx(logit(mu) - logit(base_rate))}


def test_a_hybrid_matches_enumeration_and_its_pointwise_rule_stays_a_mask(tiny):
    exact = Exact(reference_for(tiny), HYBRID)
    fit = fit_target(exact.rules, exact.cells, exact.log_a)
    assert fit.lambdas == pytest.approx(dict(zip(["sea", "salt"], exact.lambdas, strict=True)), abs=1e-5)
    assert fit.weights == pytest.approx(exact.p, abs=1e-6)
    assert not fit.weights[[cell[2] for cell in exact.cells]].any()
    assert fit.effective_size == pytest.approx(1 / (exact.p**2).sum(), rel=1e-4)


@pytest.mark.parametrize("shift", [1000, -1000])
def test_shifting_every_log_weight_changes_nothing(tiny, shift):
    exact = Exact(reference_for(tiny), HYBRID)
    plain, shifted = (fit_target(exact.rules, exact.cells, exact.log_a + by) for by in (0, shift))
    assert shifted.lambdas == pytest.approx(plain.lambdas, abs=1e-9)
    assert shifted.weights == pytest.approx(plain.weights, abs=1e-12)
    assert normalised(exact.log_a + shift) == pytest.approx(exact.a, abs=1e-6)


@pytest.mark.parametrize(
    ("shares", "cells", "status"),
    [
        ((0.5, 0.5), [(False, False), (False, True)], "too_rare"),
        ((1, 0.5), [(False, False), (False, True)], "too_rare"),
        ((0.7, 0.5), [(False, False), (False, True), (True, False)], "infeasible"),
        ((0.5, 0.5), [(False, False), (False, True), (True, False)], "converged"),
    ],
)
def test_the_fit_says_how_it_went(shares, cells, status):
    rules = parse_rules([words("sea", share=shares[0]), words("salt", share=shares[1])])
    fit = fit_target(rules, cells, np.zeros(len(cells)))
    assert fit.status == status
    assert fit.effective_size == pytest.approx(2 if status == "converged" else 0, abs=1e-4)


def test_effective_size_runs_from_one_to_the_count():
    assert effective_size(np.ones(5)) == 5
    assert effective_size(np.array([0.0, 3.0, 0.0])) == 1


def test_thinning_keeps_each_expected_weight():
    rng, priorities = np.random.default_rng(0), np.array([8, 4, 2, 1, 1, 0.0])
    totals = np.zeros(6)
    with np.errstate(divide="ignore"):
        for _ in range(20_000):
            for index, log_drawn in thin(np.log(priorities), 3, rng):
                totals[index] += np.exp(-log_drawn) / 20_000
    assert totals == pytest.approx([1, 1, 1, 1, 1, 0], abs=0.05)
