"""Each classic theorem's text holds on its learner, is pushed toward its bound, and catches a broken learner."""

import numpy as np
import pytest

import regretproof as rp
from regretproof.algorithms.zero_sum import SelfPlay
from regretproof.bounds import library
from regretproof.certification.equations import equations
from regretproof.language.plain.prooffile import parse_proof
from regretproof.properties.attacks import MeanPlayout
from regretproof.properties.searching import replay, search
from regretproof.schema.codec import decode, encode
from regretproof.schema.witnesses import AuditWitness


def drowsy(learner):
    """It sleeps through its first update."""

    class Drowsy(learner):
        awake = False

        def update(self, *moves):
            if self.awake:
                super().update(*moves)
            self.awake = True

    return Drowsy


class Unprojected(rp.GradientDescent):
    def update(self, gradient):
        self.point = self.point - self.eta * gradient


class ShyHalving(rp.Halving):
    def predict(self, advice):
        return int(2 * advice[self.survivors].sum() > self.survivors.sum())


class LastLeader(rp.FollowTheLeader):
    def predict(self):
        return np.eye(len(self.totals))[-1 - self.totals[::-1].argmin()]


class Hopeful(MeanPlayout):
    def predict_given(self, future):
        return super().predict_given(abs(future))


class Aloof(rp.MinimaxForecaster):
    def predict(self):
        return 0.9 * super().predict()


# How near to its bound the search must come, if the claim is a bound; and a learner that is wrong.
GAMES = {
    "adaboost": (0.99, drowsy(rp.AdaBoost)),
    "averaged-descent": (0.99, drowsy(rp.GradientDescent)),
    "cover-exact": (None, Aloof),
    "cover-playout": (None, Hopeful),
    "doubling": (0.4, rp.AnytimeHedge),
    "follow-the-leader": (0.99, LastLeader),
    "gradient-descent": (0.99, Unprojected),
    "grid": (0.5, rp.TunedHedge),
    "halving-sharp": (None, ShyHalving),
    "hedge-best-step": (0.9, rp.Hedge),
    "leader-fails": (None, LastLeader),
    "perceptron": (0.99, drowsy(rp.Perceptron)),
    "perturbed-leader": (0.4, lambda size, eta: rp.PerturbedLeader(size, 1.01 * eta)),
    "prior": (0.9, lambda prior, eta: rp.Hedge(len(prior), 1, eta=eta)),
    "randomised-weighted-majority": (0.8, lambda size, beta: rp.RandomisedWeightedMajority(size, beta**2)),
    "regret-matching": (0.45, drowsy(rp.RegretMatching)),
    "shrinking-step": (0.6, rp.DoublingHedge),
    "weighted-majority": (0.8, drowsy(rp.WeightedMajority)),
    "zero-sum": (0.5, lambda payments, horizon: SelfPlay(payments, 2 * horizon)),
}


@pytest.mark.mostly_slow(quick_every=7)
@pytest.mark.parametrize("name", GAMES)
def test_the_real_learner_passes_and_is_pushed(name):
    result = search(library.theorem(name), seed=1)
    assert not result.violations
    assert result.cases >= 10
    if least := GAMES[name][0]:
        assert result.closest.closeness >= least


@pytest.mark.mostly_slow(quick_every=5)
@pytest.mark.parametrize("name", GAMES)
def test_a_broken_learner_is_caught_with_a_witness(name):
    broken = GAMES[name][1]
    [violation] = search(library.theorem(name), seed=1, learner=broken).violations
    witness = decode(encode(violation.witness), AuditWitness)
    assert replay(witness, broken)
    assert replay(witness) is None


@pytest.mark.mostly_slow(quick_every=4)
@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("perturbed-leader", ">= exp(-eta) * p", ">= exp(-eta / 2) * p"),
        ("perturbed-leader", "<= best + H / eta", "<= best"),
        ("perturbed-leader", "show    R <= H / eta + n*eta", "show R <= 1"),
        ("prior", "<= log(1 / r[i]) / eta + n*eta/2", "<= log(N) / eta + n*eta/2"),
        ("perceptron", "M <= (D / gamma)^2", "M <= D / gamma"),
        ("gradient-descent", "R <= D * G * sqrt(n)", "R <= 0.99 * D * G * sqrt(n)"),
        ("averaged-descent", "f(u) <= D * G / sqrt(n)", "f(u) <= 0.99 * D * G / sqrt(n)"),
        ("grid", "<= Lip * eps + sqrt(8", "<= sqrt(8"),
    ],
)
def test_a_claim_or_cited_fact_that_says_too_much_is_caught(name, old, new):
    text = library.sources([name])[name]
    assert old in text
    [violation] = search(parse_proof(text.replace(old, new))).violations
    assert violation.kind in ("claim", "step")


def test_every_numbered_equation_is_covered_by_a_theorem():
    rows = equations()
    assert {row.number for row in rows} >= {*map(str, range(1, 35)), "Theorem 1.1", "Exercise", "Challenge"}
    assert not any(library.theorem(row.theorem).erratum for row in rows)
