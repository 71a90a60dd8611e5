"""The classic problems pass learners as students write them, and fail wrong ones by the guarantee alone."""

import math
import random
from functools import partial

import numpy as np
import pytest

import regretproof as rp
from regretproof.adversaries.strategies import any_program
from regretproof.algorithms.orders import PartialOrder
from regretproof.auditing.bench import Bench
from regretproof.auditing.search import AuditSearch
from regretproof.auditing.subjects import InProcess
from regretproof.games.referee import play
from regretproof.problems import find


def textbook(kind):
    """Plain weights that are multiplied each round, in this type of float."""

    class Majority:
        def __init__(self, size, beta):
            self.w, self.beta = np.ones(size), beta

        def predict(self, advice):
            return int((self.w @ advice) >= self.w.sum() / 2)

        def update(self, advice, outcome):
            self.w[advice != outcome] *= self.beta

    class Randomised(Majority):
        def predict(self):
            return (self.w / self.w.sum()).astype(kind)

        def update(self, costs):
            self.w *= self.beta**costs

    class Prior(Randomised):
        def __init__(self, prior, eta):
            self.w, self.beta = prior, math.exp(-eta)

    class Matching:
        def __init__(self, size):
            self.regrets = np.zeros(size, kind)

        def predict(self):
            plus = np.maximum(self.regrets, 0)
            return plus / plus.sum() if plus.sum() > 0 else np.ones_like(plus) / len(plus)

        def update(self, costs):
            self.regrets += self.predict() @ costs.astype(kind) - costs.astype(kind)

    class Perceptron:
        def __init__(self, dimension):
            self.w = np.zeros(dimension, kind)

        def predict(self, x):
            return 1 if self.w @ x >= 0 else -1

        def update(self, x, y):
            self.w += y * x * (self.predict(x) != y)

    class Descent:
        def __init__(self, dimension, horizon, radius, lipschitz):
            self.x, self.radius, self.eta = np.zeros(dimension, kind), radius, radius / lipschitz / horizon**0.5

        def predict(self):
            return self.x

        def update(self, gradient):
            self.x -= self.eta * gradient
            self.x /= max(1, np.linalg.norm(self.x) / self.radius)

    return {
        "weighted-majority": Majority,
        "randomised-weighted-majority": Randomised,
        "prior": Prior,
        "regret-matching": Matching,
        "perceptron": Perceptron,
        "gradient-descent": Descent,
    }


@pytest.mark.mostly_slow(quick_every=4)
@pytest.mark.parametrize("kind", [np.float64, np.float32])
@pytest.mark.parametrize("problem", textbook(float))
def test_a_textbook_learner_passes_and_conforms(problem, kind):
    assert rp.audit(problem, textbook(kind)[problem], conform=True)


def deaf(learner):
    return type("Deaf", (learner,), {"update": lambda self, *moves: None})


class Closure:
    def __init__(self, n_teams):
        self.order = PartialOrder.empty(n_teams)

    def predict(self, i, j):
        return int(not self.order.ranks_above(j, i))

    def update(self, i, j, outcome):
        self.order = self.order.with_result(*((i, j) if outcome else (j, i)))


class Contrary(rp.PlayoutForecaster):
    def predict(self):
        return -super().predict()


@pytest.mark.parametrize(
    ("problem", "learner"),
    [
        ("hedge", lambda size, horizon: rp.FollowTheLeader(size)),
        ("hedge-best-step", rp.Hedge),
        ("prior", lambda prior, eta: rp.Hedge(len(prior), 1, eta=eta)),
        ("doubling", rp.FollowTheLeader),
        ("shrinking-step", lambda size: rp.Hedge(size, 1)),
        ("regret-matching", rp.FollowTheLeader),
        ("follow-the-leader", rp.AnytimeHedge),
        ("perturbed-leader", lambda size, eta: rp.FollowTheLeader(size)),
        ("weighted-majority", lambda size, beta: rp.WeightedMajority(size, 0.999)),
        ("randomised-weighted-majority", lambda size, beta: rp.FollowTheLeader(size)),
        ("perceptron", deaf(rp.Perceptron)),
        ("gradient-descent", lambda d, n, D, G: rp.GradientDescent(d, 2 * n, D, G)),
        ("cover-exact", rp.Cover),
        ("cover-playout", lambda advice: Contrary(advice, seed=0)),
        ("rank-sample", Closure),
    ],
)
def test_a_wrong_learner_breaks_the_guarantee_unaided(problem, learner):
    assert rp.audit(problem, learner).witness.fault.kind == "guarantee"


def test_a_valid_learner_passes_but_does_not_conform():
    assert rp.audit("doubling", rp.AnytimeHedge)
    assert rp.audit("doubling", rp.AnytimeHedge, conform=True).witness.fault.kind == "differs"


@pytest.mark.slow
def test_a_learner_in_single_precision_is_scouted_for_a_cap_on_its_weights():
    class Capped:
        def __init__(self, size, horizon):
            self.weights, self.eta = np.ones(size), rp.Hedge(size, horizon).eta

        def predict(self):
            return (self.weights / self.weights.sum()).astype(np.float32)

        def update(self, costs):
            self.weights = np.minimum(self.weights * np.exp(-self.eta * costs), 1e100)

    bench = Bench(find("hedge"), InProcess(Capped))
    assert next(AuditSearch(bench, 0, 1, False).failures()).fault.kind == "guarantee"


@pytest.mark.parametrize("problem", ["gradient-descent", "perceptron", "rank-sample", "hedge", "halving"])
def test_a_game_is_the_same_whether_its_rounds_are_settled_or_played_one_by_one(problem):
    problem, rng = find(problem), random.Random(0)
    learner = partial(problem.learner, seed=0) if problem.name == "rank-sample" else problem.learner
    for program in (any_program(problem.repertoire, 6, 40, rng) for _ in range(15)):
        stepping = problem.opponent(program)
        stepping.settled = lambda: None
        one, other = (play(problem.rules, InProcess(learner), each) for each in (problem.opponent(program), stepping))
        assert all(np.array_equal(one[name], other[name]) for name in one)
