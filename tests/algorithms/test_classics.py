import math
from fractions import Fraction

import numpy as np
import pytest

import regretproof as rp
from regretproof.adversaries.minimax import game_value
from regretproof.algorithms.perceptron import widest_direction


def test_the_perturbed_leader_chooses_by_its_law():
    learner, rng = rp.PerturbedLeader(4, 0.7), np.random.default_rng(0)
    for costs in ([0, 1, 0.5, 1], [0.25, 1, 0, 1], [0, 0, 0, 1]):
        learner.update(costs)
    shares = np.bincount([learner.choose(rng) for _ in range(10_000)]) / 10_000
    assert shares == pytest.approx(learner.predict(), abs=0.02)


def test_the_law_of_two_perturbed_experts_is_that_of_a_laplace_variable():
    learner = rp.PerturbedLeader(2, 0.7)
    learner.update([0, 1])
    assert learner.predict()[1] == pytest.approx(math.exp(-0.7) / 2, rel=1e-14)


def test_playouts_have_the_mean_of_the_minimax_forecast():
    advice = np.random.default_rng(0).choice((-1, 1), (7, 3))
    exact, playout = rp.MinimaxForecaster(advice), rp.PlayoutForecaster(advice, seed=0)
    for outcome in (1, 1, -1, 1):
        assert np.mean([playout.predict() for _ in range(2000)]) == pytest.approx(exact.predict(), abs=0.08)
        exact.update(outcome)
        playout.update(outcome)


def test_the_lightest_expert_decides_a_vote_that_is_otherwise_tied():
    learner = rp.WeightedMajority(3)
    for _ in range(1200):
        learner.update([1, 1, 0], 1)
    assert (learner.predict([1, 0, 0]), learner.predict([1, 0, 1])) == (0, 1)


@pytest.mark.parametrize("seed", range(4))
def test_self_play_brackets_the_value_of_the_linear_program(seed):
    eighths, rounds = np.random.default_rng(seed).integers(-8, 9, (4, 6)), 4000
    value, payments = game_value(eighths.tolist()) / 8, eighths / 8
    rows, columns = rp.equilibrium(payments, rounds)
    low, high = (payments @ columns).min(), (rows @ payments).max()
    assert low - 1e-12 <= value <= high + 1e-12
    assert high - low <= math.sqrt(8 * math.log(4) / rounds) + math.sqrt(8 * math.log(6) / rounds)


def test_the_linear_program_solves_a_known_game():
    assert game_value([[3, -1], [-2, 1]]) == Fraction(1, 7)


def test_the_average_of_descent_nears_the_minimum():
    learner, target = rp.GradientDescent(2, 400), np.array([0.3, -0.4])
    for _ in range(400):
        offset = learner.predict() - target
        learner.update(offset / (np.linalg.norm(offset) or 1))
    assert np.linalg.norm(learner.average() - target) <= 1 / 20


def test_boosted_votes_classify_what_no_rule_can():
    rules, learner, chosen = 1 - 2 * np.eye(3), rp.AdaBoost(3), []
    for _ in range(6):
        chosen.append(rules[(rules @ learner.predict()).argmax()])
        learner.update(chosen[-1])
    assert (np.array(learner.votes) @ chosen > 0).all()


def test_no_direction_has_a_wider_margin():
    rng = np.random.default_rng(0)
    others = rng.standard_normal((20_000, 3))
    others /= np.linalg.norm(others, axis=1, keepdims=True)
    for _ in range(20):
        points = rng.uniform(-1, 1, (12, 3)) + [1.01, 0, 0]
        assert (points @ widest_direction(points)).min() >= (others @ points.T).min(axis=1).max()
    assert not widest_direction(np.array([[1.0, 0], [-1, 1], [-1, -1]])).any()


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: rp.PriorHedge([0.5, 0.6], 1), "sum to 1"),
        (lambda: rp.PriorHedge([1, 0], 1), "positive"),
        (lambda: rp.WeightedMajority(2, beta=1), "below 1"),
        (lambda: rp.PerturbedLeader(2, math.nan), "eta"),
        (lambda: rp.RandomisedWeightedMajority(2).update([0, -1]), r"\[0, 1\]"),
        (lambda: rp.DoublingHedge(2).update([0, math.nan]), r"\[-1, 1\]"),
        (lambda: rp.RegretMatching(2).update([0]), "shape"),
        (lambda: rp.Perceptron(2).update([0, math.inf], 1), "finite"),
        (lambda: rp.Perceptron(2).update([0, 1], 0), "label"),
        (lambda: rp.GradientDescent(2, 5).update([1, 1]), "length at most"),
        (lambda: rp.AdaBoost(2).update([1, 1]), "always right"),
        (lambda: rp.MinimaxForecaster(np.ones((40, 2))), "too many futures"),
        (lambda: rp.equilibrium([[2]], 5), r"\[-1, 1\]"),
    ],
)
def test_bad_input_is_refused_with_its_cause(call, cause):
    with pytest.raises(ValueError, match=cause):
        call()
