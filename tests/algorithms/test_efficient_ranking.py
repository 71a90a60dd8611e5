import itertools
import math
from collections import Counter

import numpy as np
import pytest

from regretproof import EfficientRanking
from regretproof.adversaries.programs import Program, phase
from regretproof.algorithms.linear_extensions import _CouplingFromThePast, _PackedChains, uniform_extensions
from regretproof.algorithms.orders import PartialOrder
from regretproof.auditing.subjects import InProcess
from regretproof.games.referee import play
from regretproof.problems.catalogue import CATALOGUE


def order_of(teams, results):
    order = PartialOrder.empty(teams)
    for result in results:
        order = order.with_result(*result)
    return order


@pytest.mark.parametrize(
    ("teams", "results"),
    [
        (1, []),
        (2, []),
        (4, []),
        (4, [(2, 0), (3, 0), (3, 1)]),
        (5, [(4, 3), (3, 2), (2, 1)]),
        (6, [(0, 3), (1, 3), (1, 4), (2, 4), (2, 5)]),
    ],
)
@pytest.mark.parametrize("sweeps", [None, 1])  # short blocks fail, and so test the coupled replay
def test_the_sampler_is_uniform_on_the_extensions(teams, results, sweeps):
    order, draws = order_of(teams, results), 6000
    counts = Counter(map(tuple, uniform_extensions(order, draws, np.random.default_rng(1), sweeps).tolist()))
    assert all(drawn.index(upper) < drawn.index(lower) for drawn in counts for upper, lower in results)
    assert len(counts) == order.extensions()
    mean, freedom = draws / len(counts), len(counts) - 1
    assert sum((count - mean) ** 2 / mean for count in counts.values()) <= freedom + 5 * math.sqrt(2 * freedom)


@pytest.mark.parametrize("teams", [4, 5])
def test_no_chain_passes_its_bound(teams):
    # Exactness rests on this, and a slip in the coupling is too small for counts to show.
    rng, count = np.random.default_rng(2), 500
    for _ in range(10):
        order = order_of(teams, [pair for pair in itertools.combinations(range(teams), 2) if rng.random() < 0.25])
        above = np.array([[order.ranks_above(i, j) for j in range(teams)] for i in range(teams)])
        follower = _PackedChains(uniform_extensions(order, count, rng) + 1, teams + 2)
        bound = _CouplingFromThePast(above | above.T, count)._run(0, 15, follower)
        assert 0 < bound.all(axis=1).sum() < count
        places = follower.chains().argsort(axis=1)
        chain, place = bound.nonzero()
        assert (places[chain, bound[chain, place] - 1] <= place).all()


def test_pair_frequencies_match_exact_counts_in_a_larger_order():
    order = order_of(13, [(i, i + step) for i in range(8) for step in (4, 5)])
    places = uniform_extensions(order, 2000, np.random.default_rng(3)).argsort(axis=1)
    for i, j in itertools.combinations(range(13), 2):
        exact = order.with_result(i, j).extensions() / order.extensions()
        assert (places[:, i] < places[:, j]).mean() == pytest.approx(exact, abs=0.05)


@pytest.mark.parametrize("move", ["close", "insert"])
def test_mean_mistakes_keep_the_bound(move):
    problem, program = CATALOGUE["rank-sample"], Program(9, (phase(move, 36),))
    learners = [InProcess(lambda K, s=s: EfficientRanking(K, seed=s)) for s in range(15)]
    games = [play(problem.rules, learner, problem.opponent(program)) for learner in learners]
    assert 8 < np.mean([problem.numbers(game)["M"] for game in games]) <= math.log2(math.factorial(9))


def test_probing_tells_a_caller_nothing_of_the_next_prediction():
    # A learner that kept its order would repeat the probe, and could be led into a mistake every time.
    learner = EfficientRanking(4, seed=0)
    answers = [learner.predict(0, 1) for _ in range(400)]
    assert 150 < np.count_nonzero(np.diff(answers)) < 250


def test_an_update_of_another_pair_drops_the_probed_order():
    repeats = 0
    for seed in range(200):
        learner = EfficientRanking(4, seed=seed)
        probe = learner.predict(0, 1)
        learner.update(2, 3, 1)
        repeats += learner.predict(0, 1) == probe
    assert 75 < repeats < 125  # keeping it whenever it fits would give 150


def test_a_result_that_fits_no_order_is_refused_and_changes_nothing():
    learner = EfficientRanking(3)
    learner.update(0, 1, 1)
    for call in ((1, 0, 1), (2, 2, 1), (0, 3, 1), (0, 2, 2)):
        with pytest.raises(ValueError):
            learner.update(*call)
    assert (learner.predict(0, 1), learner.predict(1, 0), learner.predict(2, 2)) == (1, 0, 0)
