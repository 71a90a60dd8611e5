import copy
import itertools
import math
import pickle

import numpy as np
import pytest

from regretproof import Cover, ExponentialWeights, Halving, Hedge, Ranking
from regretproof.algorithms.orders import PartialOrder


def stepped(learner, costs):
    played = []
    for row in costs:
        played.append(learner.predict())
        learner.update(row)
    return np.array(played)


def test_halving_follows_the_survivors_and_says_one_on_a_tie():
    learner = Halving(5)
    assert learner.predict([1, 1, 0, 0, 0]) == 0
    learner.update([1, 1, 0, 0, 0], 1)
    assert learner.predict([1, 0, 0, 0, 0]) == 1
    assert learner.predict([0, 0, 1, 1, 1]) == 0


def test_hedge_and_exponential_weights_play_the_lectures_weights():
    rng = np.random.default_rng(0)
    advice, outcomes = rng.uniform(-1, 1, (30, 4)), rng.choice([-1, 1], 30)
    learner, losses = ExponentialWeights(4, 30), np.abs(outcomes[:, None] - advice)
    for t, by_hedge in enumerate(stepped(Hedge(4, 30), losses - 1)):
        weights = np.exp(-math.sqrt(math.log(4) / 60) * losses[:t].sum(axis=0))
        assert learner.predict(advice[t]) == pytest.approx(weights / weights.sum())
        assert by_hedge == pytest.approx(weights / weights.sum())
        learner.update(advice[t], outcomes[t])


@pytest.mark.parametrize(("size", "rounds"), [(1, 5), (2, 20_000), (9, 4000), (300, 400), (40_000, 3)])
@pytest.mark.parametrize("horizon", [1, 10_000])
def test_replay_matches_stepping_and_does_not_move_the_learner(size, rounds, horizon):
    costs = np.random.default_rng(1).uniform(-1, 1, (rounds, size))
    learner = Hedge(size, horizon)
    learner.update(costs[0])
    np.testing.assert_allclose(learner.replay(costs), stepped(learner, costs), rtol=1e-8, atol=1e-100, equal_nan=False)


def test_hedge_recovers_after_a_million_rounds_with_a_huge_step():
    learner = Hedge(2, 1)
    played = learner.advance(np.repeat([[-1.0, 1.0], [1.0, -1.0]], 500_000, axis=0))
    assert played[500_000].tolist() == [1, 0]
    assert learner.predict().tolist() == [0.5, 0.5]


def test_a_million_experts():
    learner, advice = ExponentialWeights(10**6, 10), np.ones(10**6)
    advice[0] = -1
    for _ in range(10):
        learner.update(advice, -1)
    assert learner.predict(advice).sum() == pytest.approx(1)
    assert learner.predict(advice)[0] > 0.9


def test_cover_plays_the_difference_of_two_soft_maxes():
    rng = np.random.default_rng(2)
    advice, outcomes, eta = rng.choice([-1, 1], (25, 3)), rng.choice([-1, 1], 25), math.sqrt(2 * math.log(3) / 25)
    learner = Cover(advice)
    for t, at_once in enumerate(Cover(advice).advance(outcomes)):
        up, down = (np.exp(eta * (outcomes[:t] @ advice[:t] + sign * advice[t])).sum() for sign in (1, -1))
        assert [learner.predict(), at_once] == pytest.approx([math.log(up / down) / (2 * eta)] * 2)
        learner.update(outcomes[t])
    with pytest.raises(ValueError, match="only 25 rounds"):
        learner.predict()


def test_a_single_expert_is_followed_exactly():
    assert Cover([[-1]]).predict() == -1
    assert Hedge(1, 5).predict().tolist() == [1]


@pytest.mark.parametrize("seed", range(8))
def test_ranking_agrees_with_listing_every_order(seed):
    rng = np.random.default_rng(seed)
    ranks, truth, learner = np.array(list(itertools.permutations(range(6)))), rng.permutation(6), Ranking(6)
    for i, j in rng.integers(6, size=(25, 2)):
        votes, outcome = ranks[:, i] < ranks[:, j], int(truth[i] < truth[j])
        assert learner.predict(i, j) == int(2 * votes.sum() >= len(votes))
        learner.update(i, j, outcome)
        ranks = ranks[votes == outcome]
        assert learner.order.extensions() == len(ranks)


def test_orders_are_counted_exactly_beyond_floats():
    assert PartialOrder.empty(30).with_result(0, 1).extensions() == math.factorial(30) // 2


def ranked():
    learner = Ranking(3)
    learner.update(0, 1, 1)
    learner.update(1, 2, 1)
    return learner


@pytest.mark.parametrize(
    ("learner", "arguments", "cause"),
    [
        (Hedge(2, 9), ([0, math.nan],), r"entry \[1\] is nan"),
        (Hedge(2, 9), ([0, 1.5],), r"lie in \[-1, 1\]"),
        (Hedge(2, 9), ([0],), "shape"),
        (Hedge(2, 9), (["0", "1"],), "real numbers"),
        (ExponentialWeights(2, 9), ([0, 1], 0), "outcome must be -1 or 1"),
        (Halving(2), ([0, 2], 0), "be 0 or 1"),
        (Halving(2), ([0, 0], 1), "no expert"),
        (Cover([[1, -1]]), (0.5,), "outcome"),
        (ranked(), (2, 0, 1), "no order"),
        (ranked(), (0, 3, 1), "from 0 to 2"),
        (ranked(), (1, 1, 1), "no order"),
    ],
)
def test_bad_input_is_refused_and_changes_nothing(learner, arguments, cause):
    before = pickle.dumps(copy.deepcopy(learner))
    with pytest.raises(ValueError, match=cause):
        learner.update(*arguments)
    assert pickle.dumps(copy.deepcopy(learner)) == before


def test_a_bad_row_late_in_a_block_changes_nothing():
    learner, costs = Hedge(2, 9), np.tile([1.0, -1.0], (50_000, 1))
    costs[-1, 0] = math.inf
    with pytest.raises(ValueError, match=r"entry \[49999, 0\]"):
        learner.advance(costs)
    assert learner.predict().tolist() == [0.5, 0.5]


@pytest.mark.parametrize("build", [lambda: Hedge(0, 1), lambda: Hedge(2, 1.5), lambda: Cover([[0]]), lambda: Cover([])])
def test_bad_sizes_are_refused(build):
    with pytest.raises(ValueError, match="must"):
        build()
