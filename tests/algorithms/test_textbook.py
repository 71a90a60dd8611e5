"""What the games of each learner's theorem do not show: long runs, draws, and bad input."""

import copy
import math
import pickle

import numpy as np
import pytest

import regretproof as rp
from regretproof import problems
from regretproof.bounds import library
from regretproof.language.plain.attackline import is_protocol

ONLINE = [name for name in library.paths() if is_protocol(library.theorem(name).attack)]


def test_exp3_draws_by_its_chances():
    learner, rng = rp.Exp3(3, 20), np.random.default_rng(0)
    for arm in (0, 0, 1):
        learner.update(arm, 1)
    shares = np.bincount([learner.draw(rng) for _ in range(10_000)]) / 10_000
    assert shares == pytest.approx(learner.predict(), abs=0.02)


def test_the_running_total_of_exp3s_weights_does_not_drift():
    learner, rng = rp.Exp3(5, 200), np.random.default_rng(0)
    for _ in range(20_000):
        learner.update(learner.draw(rng), rng.random())
    weights = np.exp(-learner.eta * (learner.estimates - np.min(learner.estimates)))
    assert learner.predict() == pytest.approx(weights / weights.sum(), abs=1e-11)


@pytest.mark.parametrize("eta", [0.05, 1, 200])
def test_swap_hedge_plays_a_stationary_distribution_and_keeps_its_bound(eta):
    size, rounds, rng = 4, 400, np.random.default_rng(0)
    learner = rp.SwapHedge(size, eta)
    for _ in range(rounds):
        play = learner.predict()
        copies = np.exp(-eta * (learner.totals - learner.totals.min(axis=1, keepdims=True)))
        assert play @ (copies / copies.sum(axis=1, keepdims=True)) == pytest.approx(play, abs=1e-12)
        learner.update(np.where(np.arange(size) == play.argmax(), 1, rng.uniform(-1, 1, size)))
    swap_regret = (learner.totals.diagonal() - learner.totals.min(axis=1)).sum()
    assert swap_regret <= size * math.log(size) / eta + rounds * eta / 2


def test_descent_takes_any_set_that_can_project():
    class Box:
        def project(self, point):
            return point.clip(0, 1)

    learner = rp.OnlineGradientDescent(Box(), [0.5, 0.5], diameter=1.5, lipschitz=1.5)
    learner.update([1, -1])
    assert learner.predict().tolist() == [0, 1]


def test_with_the_entropy_the_leader_and_the_mirror_step_are_both_exponential_weights():
    class Entropy:
        def gradient(self, point):
            return 1 + np.log(point)

        def minimiser(self, slope, region):
            return np.exp(-slope) / np.exp(-slope).sum()

    learners = [
        rp.EntropicDescent(3, 0.5),
        rp.RegularisedLeader(None, 3, 0.5, Entropy()),
        rp.MirrorDescent(None, np.full(3, 1 / 3), 0.5, Entropy()),
    ]
    for gradient in np.random.default_rng(0).normal(size=(20, 3)):
        for learner in learners:
            learner.update(gradient)
    assert learners[1].predict() == pytest.approx(learners[0].predict())
    assert learners[2].predict() == pytest.approx(learners[0].predict())


@pytest.mark.mostly_slow(quick_every=8)
@pytest.mark.parametrize("name", ONLINE)
def test_a_learner_that_never_learns_fails_its_audit(name):
    class Idle(problems.find(name).learner):
        def update(self, *feedback):
            pass

    result = rp.audit(name, Idle)
    assert (result.verdict, result.witness.fault.kind) == ("fail", "guarantee")


@pytest.mark.parametrize(
    ("learner", "arguments"),
    [
        (rp.SecondOrderHedge(2, 1), ([1, -1],)),
        (rp.SmallLossHedge(2, 1), ([0, 2],)),
        (rp.OptimisticHedge(2, 1), ([0, math.nan],)),
        (rp.AdaHedge(2), ([0, -1],)),
        (rp.Prod(2, 0.5), ([0, 0, 0],)),
        (rp.FixedShare(2, 1, 0.1), ([0, 2],)),
        (rp.Winnow(2), ([0, 2], 1)),
        (rp.BayesMixture(1), ([[0.5, 0.5]], 2)),
        (rp.KrichevskyTrofimov(), (0.5,)),
        (rp.AdaGradNorm(rp.Ball(1), [0], 1), ([math.inf],)),
        (rp.StochasticGradientDescent(rp.Ball(1), [0.5], 4, 1, 1), ([1, 1],)),
        (rp.Exp3(2, 9), (2, 0.5)),
        (rp.UCB(2, 9), (0, 1.5)),
        (rp.ExploreThenCommit(2, 1), (0, "1")),
        (rp.ExponentiatedGradient(2, 9, 0.5), ([0, 1],)),
        (rp.OptionHedger(2, 1), (-0.5,)),
        (rp.SwapHedge(2, 1), ([0, 2],)),
        (rp.SwapPlayer([[0, 1]], 1), ([0.5, 0.6],)),
        (rp.MarketMaker(2, 1), ([0, math.inf],)),
        (rp.ExpConcaveAverage(2, 1), ([0],)),
        (rp.RegularisedLeader(rp.Ball(1), 1, 1), ([math.nan],)),
        (rp.MirrorDescent(rp.Ball(1), [0], 1), ([1, 1],)),
    ],
    ids=lambda value: type(value).__name__,
)
def test_bad_input_is_refused_and_changes_nothing(learner, arguments):
    learner = copy.deepcopy(learner)
    before = pickle.dumps(learner)
    with pytest.raises(ValueError, match=r"must|may be"):
        learner.update(*arguments)
    assert pickle.dumps(learner) == before
