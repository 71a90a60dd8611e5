"""The sequential test on a mean, on scores whose law is known."""

import itertools
import math

import numpy as np
import pytest

from regretproof.auditing.means.betting import FALSE_ACCUSATION, Bettor, risks, runs_needed


def runs_to_convince(bettor, scores):
    for count, score in enumerate(scores, 1):
        bettor.observe(score)
        if bettor.is_convinced:
            return count
    return None


def test_the_risks_of_an_audit_add_up_to_less_than_one_in_a_million():
    assert sum(itertools.islice(risks(), 10_000)) < FALSE_ACCUSATION <= 1e-6


@pytest.mark.parametrize("chance_of_floor", [0.5, 0.1, 0.02])
def test_a_mean_of_zero_is_rejected_no_more_often_than_the_risk_however_skewed(chance_of_floor):
    """Exactly, over every path of 10 runs."""
    usual, risk, rejected = chance_of_floor / (1 - chance_of_floor), 0.95, 0.0
    for path in itertools.product((-1, usual), repeat=10):
        if runs_to_convince(Bettor(-1, risk), path):
            rejected += math.prod(chance_of_floor if score < 0 else 1 - chance_of_floor for score in path)
    assert 0 < rejected <= risk


def test_scores_that_never_vary_are_no_proof_while_a_rare_one_could_make_up_for_them():
    assert runs_to_convince(Bettor(-1000, 1e-6), [1.0] * 200) is None
    assert runs_to_convince(Bettor(-1, 1e-6), [1.0] * 200) < 30


def test_a_mean_above_zero_is_confirmed_in_about_the_runs_foreseen():
    scores = np.random.default_rng(0).uniform(-1, 1.6, 1000)
    foreseen = runs_needed(scores[:100], -1)
    assert foreseen / 3 < runs_to_convince(Bettor(-1, 1e-6), scores[100:]) < 3 * foreseen


@pytest.mark.parametrize(("floor", "first"), [(-math.inf, 5), (-1, -2), (-1, math.nan)])
def test_nothing_is_confirmed_without_a_true_floor(floor, first):
    assert runs_to_convince(Bettor(floor, 1e-6), [first, *[5.0] * 100]) is None
