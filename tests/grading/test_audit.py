import math
import random

import numpy as np
import pytest

from regretproof import Cover, Halving, Hedge, InputError, Ranking, audit, problems
from regretproof.algorithms.hedge_variants import TunedHedge
from regretproof.auditing import replay, score_game
from regretproof.schema.codec import decode, encode
from regretproof.schema.witnesses import AuditWitness


def hedge_with_step(factor):
    return lambda size, horizon: Hedge(size, horizon, eta=factor * Hedge(size, horizon).eta)


class Forgetful(Hedge):
    def update(self, costs):
        self.totals = 0.99 * self.totals + costs


class Rounding(Hedge):
    def update(self, costs):
        super().update(np.round(costs))


class RisingStep(Cover):
    """Tunes its step to the rounds that are left."""

    def predict(self):
        rounds, size = self.advice.shape
        self.eta = self._hedge.eta = math.sqrt(2 * math.log(size) / (rounds - self.round))
        return super().predict()


class Lenient(Halving):
    def predict(self, advice):
        return int(advice[self.survivors].mean() >= 0.498)


class TiesToZero(Halving):
    def predict(self, advice):
        return 1 - super().predict(1 - advice)


class Closure(Ranking):
    def predict(self, i, j):
        return int(not self.order.ranks_above(j, i))


@pytest.mark.mostly_slow(quick_every=5)
@pytest.mark.parametrize("name", problems.names())
def test_our_own_learners_pass_and_conform(name):
    # These are described by hypotheses, so there is no definition to conform to.
    is_described = name in ("swap-regret", "calibration", "correlated-equilibrium")
    result = audit(name, problems.find(name).learner, conform=not is_described)
    assert result
    assert result.complete
    assert result.reach["n"] >= min(problems.find(name).campaign.max_rounds, 6000)


@pytest.mark.mostly_slow(quick_every=2)
@pytest.mark.parametrize(
    ("problem", "learner"),
    [
        ("hedge", hedge_with_step(0.4)),
        ("hedge", hedge_with_step(12)),
        ("hedge", Rounding),
        ("cover", lambda advice: Cover(advice, eta=1.5 * Cover(advice).eta)),
        ("cover", RisingStep),
        ("halving", Lenient),
        ("ranking", Closure),
    ],
)
def test_a_broken_learner_gets_a_witness_that_replays(problem, learner):
    result = audit(problem, learner)
    assert (result.verdict, result.witness.fault.kind) == ("fail", "guarantee")
    witness = decode(encode(result.witness), AuditWitness)
    assert replay(witness, learner).witness.fault == witness.fault
    assert replay(witness, problems.find(problem).learner)
    if witness.moves:
        assert score_game(problem, witness.moves, learner_class=learner).broken


def test_the_witness_is_small_and_the_same_for_the_same_seed():
    first, second = (audit("hedge", hedge_with_step(0), seed=3) for _ in range(2))
    assert first.record() == second.record()
    assert first.witness.description == "N = 2, n = 6: expert 0 leads for 6 rounds"


def test_a_valid_variant_passes_and_only_conformance_tells_it_apart():
    assert audit("halving", TiesToZero)
    fault = audit("halving", TiesToZero, conform=True).witness.fault
    assert (fault.kind, fault.round, fault.predicted, fault.expected) == ("differs", 1, 0, 1)


@pytest.mark.parametrize("learner", [hedge_with_step(1.01), Forgetful])
def test_conformance_sees_a_small_difference(learner):
    assert audit("hedge", learner, conform=True).witness.fault.kind == "differs"


def test_single_precision_spoiled_arguments_and_equal_columns_counted_once_all_conform():
    class Single(Cover):
        def __init__(self, advice):
            super().__init__(np.unique(advice, axis=1) if advice.size < 1000 else advice)
            advice[:] = 0

        def predict(self):
            return np.float32(super().predict())

    assert audit("cover", Single, conform=True)


@pytest.mark.parametrize("prediction", [None, "1", 0.5, math.nan, [0, 1], {}, 1j])
def test_an_illegal_prediction_fails(prediction):
    learner = type("Odd", (Halving,), {"predict": lambda self, advice: prediction})
    assert audit("halving", learner).witness.fault.kind == "illegal"


@pytest.mark.slow
def test_chance_does_not_accuse_a_randomised_learner():
    coin = random.Random(0)

    class FollowsOne(Halving):
        def predict(self, advice):
            return int(coin.choice(advice[self.survivors]))

    result = audit("halving", FollowsOne)
    assert result
    assert "judged on its mean" in result.notes[0]


@pytest.mark.slow
def test_a_randomised_learner_fails_on_its_mean():
    coin = random.Random(0)
    result = audit("halving", type("Guesses", (Halving,), {"predict": lambda self, advice: coin.random() < 0.5}))
    assert result.witness.mean.mean > result.witness.mean.bound
    assert len(result.witness.seeds.referee) == result.witness.mean.runs


def test_a_bound_of_the_users_own():
    assert audit("halving", Halving, bound="N > 1 implies log(N) / log(2) >= M")  # attained exactly
    assert audit("halving", Halving, bound="M < log2(N) + K - 1").witness.sizes == {"N": 1, "n": 1}
    assert not audit("hedge", Hedge, bound="R <= 1.45 * sqrt(n * log(N))")


@pytest.mark.mostly_slow(quick_every=3)
@pytest.mark.parametrize(
    ("bound", "cause"), [("M <= T", "not T"), ("M = 1", "one inequality"), ("M <= log(-N)", "undefined in every game")]
)
def test_a_bound_that_cannot_be_judged_is_refused(bound, cause):
    with pytest.raises(InputError, match=cause):
        audit("halving", Halving, bound=bound)


def test_a_given_game_is_scored_against_our_learner():
    score = score_game("halving", {"advice": [[1, 1, 0, 0], [0, 0, 1, 0]], "outcomes": [0, 0]})
    assert (score.values, score.left, score.right, score.broken) == ({"N": 4, "n": 2, "M": 2, "K": 1}, 2, 2, False)


@pytest.mark.parametrize(
    ("problem", "moves", "cause"),
    [
        ("halving", {"advice": [[1, 1]], "outcomes": [0]}, "right in every round"),
        ("hedge", {"costs": [[0, 2]]}, r"\[-1, 1\]"),
        ("hedge", {"costs": [[0, 1], [0]]}, "one length"),
        ("cover", {"advice": [[1]]}, "lacks 'outcomes'"),
        ("ranking", {"teams": 2, "pairs": [[0, 1], [1, 0]], "outcomes": [1, 1]}, "round 2"),
    ],
)
def test_a_game_that_breaks_the_rules_is_refused(problem, moves, cause):
    with pytest.raises(InputError, match=cause):
        score_game(problem, moves)


def test_a_learner_that_matches_is_scouted_for_longer_if_its_smallest_weights_differ():
    class Floored(TunedHedge):
        def predict(self):
            return np.maximum(super().predict(), 1e-20)

    exact, floored = (audit("hedge-best-step", learner) for learner in (TunedHedge, Floored))
    assert exact and floored
    assert (floored.games, floored.rounds) == (exact.games + 1, exact.rounds + 5000)  # in which they grow back
