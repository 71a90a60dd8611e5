import itertools
import math
from collections import Counter

import numpy as np
import pytest

from adversaries.programs import Program, phase
from adversaries.tournaments import TOURNAMENTS
from algorithms.extensions import uniform_extensions
from algorithms.mistake_games import RankingGame
from algorithms.orders import PartialOrder
from algorithms.referee import play
from regretproof import EfficientRanking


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


def test_single_chains_with_short_blocks_are_uniform():
    # Here most draws end in a replay that has not met, so a wrong coupling shows.
    order, rng = order_of(3, [(0, 1)]), np.random.default_rng(2)
    counts = Counter(tuple(uniform_extensions(order, 1, rng, 1)[0]) for _ in range(1500))
    assert len(counts) == 3
    assert all(abs(count - 500) < 75 for count in counts.values())


def test_pair_frequencies_match_exact_counts_in_a_larger_order():
    order = order_of(13, [(i, i + step) for i in range(8) for step in (4, 5)])
    places = uniform_extensions(order, 2000, np.random.default_rng(3)).argsort(axis=1)
    for i, j in itertools.combinations(range(13), 2):
        exact = order.with_result(i, j).extensions() / order.extensions()
        assert (places[:, i] < places[:, j]).mean() == pytest.approx(exact, abs=0.05)


@pytest.mark.parametrize("move", ["close", "insert"])
def test_mean_mistakes_keep_the_bound(move):
    games = [
        play(
            RankingGame,
            lambda K, s=s: EfficientRanking(K, seed=s),
            TOURNAMENTS.opponent(Program(9, (phase(move, 36),))),
        )
        for s in range(15)
    ]
    assert 8 < np.mean([game.scores["M"][-1] for game in games]) <= math.log2(math.factorial(9))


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
