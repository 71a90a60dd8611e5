"""The executable properties pass on the real learners, reach the bounds, and fail when anything is broken."""

import math
import shlex
from pathlib import Path

import numpy as np
import pytest

from regretproof.algorithms.cover import Cover
from regretproof.algorithms.exponential_weights import ExponentialWeights
from regretproof.algorithms.halving import Halving
from regretproof.algorithms.hedge import Hedge
from regretproof.algorithms.ranking import Ranking
from regretproof.bounds import library
from regretproof.errors import InputError
from regretproof.language.plain.prooffile import parse_proof, read_proof
from regretproof.properties.findings import save_witness
from regretproof.properties.searching import replay, search
from regretproof.schema.codec import decode, encode
from regretproof.schema.witnesses import AuditWitness, read_witness


def edited(name, old, new):
    text = library.sources([name])[name]
    assert old in text
    return parse_proof(text.replace(old, new))


def with_claim(name, claim, step=""):
    lines = library.sources([name])[name].splitlines()
    end = next(k for k, line in enumerate(lines) if line.split()[:1] in (["have"], ["show"]))
    return parse_proof("\n".join([*lines[:end], step, f"show {claim}"]))


def lemma(*lines):
    return parse_proof("\n".join(["theorem mine", *lines]))


@pytest.mark.parametrize("name", ["halving", "halving-k-perfect", "soft-max", "cosh"])
def test_the_search_reaches_the_bound(name):
    result = search(library.theorem(name), seed=1)
    assert not result.violations
    assert result.approaches
    assert all(approach.reached for approach in result.approaches)


def test_halving_is_tight_at_each_power_of_two():
    result = search(library.theorem("halving"), seed=2)
    assert result.closest.left == math.log2(result.closest.numbers["N"]) == 8
    assert result.by_size.values == tuple(math.floor(math.log2(N)) for N in result.by_size.x)
    assert result.worst_game.values[:8] == tuple(range(1, 9))
    assert set(result.worst_game.bounds) == {8}


@pytest.mark.mostly_slow(quick_every=3)
@pytest.mark.parametrize(("name", "least"), [("hedge", 0.58), ("exponential-weights", 0.58), ("cover", 0.95)])
def test_regret_games_come_close_and_give_curves(name, least):
    result = search(library.theorem(name), seed=3)
    assert not result.violations
    assert result.cases > 60
    assert least < result.closest.closeness < 1
    assert result.worst_game.values[-1] == pytest.approx(result.closest.left)
    assert result.by_size.held["N"] == 2
    assert all(0 < value < bound for value, bound in zip(result.by_size.values, result.by_size.bounds, strict=True))


def test_a_seed_fixes_the_search():
    first, again, other = (search(library.theorem("hedge"), seed, cases=30).rounds for seed in (1, 1, 2))
    assert first == again != other


def minority(learner):
    return type("Minority", (learner,), {"predict": lambda self, *shown: 1 - learner.predict(self, *shown)})


class TiesToZero(Halving):
    def predict(self, advice):
        return 1 - super().predict(1 - advice)


class FlippedHedge(Hedge):
    def update(self, costs):
        super().update(-costs)


class FlippedWeights(ExponentialWeights):
    def update(self, advice, outcome):
        super().update(advice, -outcome)


class Forgetful(Hedge):
    """Right for the first 500 rounds."""

    played = 0

    def update(self, costs):
        self.played += 1
        super().update(costs * (self.played <= 500))


class NotANumber(Hedge):
    def predict(self):
        return super().predict() * (np.nan if self.totals.any() else 1)


class Raises(Hedge):
    def update(self, costs):
        raise KeyError("costs")


def off_step(learner):
    return lambda *arguments: learner(*arguments, eta=1.001 * learner(*arguments).eta)


@pytest.mark.mostly_slow(quick_every=3)
@pytest.mark.parametrize(
    ("name", "learner", "kind"),
    [
        ("halving", minority(Halving), "agreement"),
        ("halving-k-perfect", TiesToZero, "agreement"),
        ("ranking", minority(Ranking), "agreement"),
        ("hedge", FlippedHedge, "agreement"),
        ("hedge-any-step", FlippedHedge, "agreement"),
        ("hedge", off_step(Hedge), "agreement"),
        ("hedge", Forgetful, "agreement"),
        ("exponential-weights", FlippedWeights, "agreement"),
        ("exponential-weights", off_step(ExponentialWeights), "agreement"),
        ("cover", off_step(Cover), "agreement"),
        ("hedge", NotANumber, "learner"),
        ("hedge", Raises, "learner"),
    ],
)
def test_a_broken_learner_is_caught_with_a_small_witness_that_replays(name, learner, kind):
    [violation] = search(library.theorem(name), 0, learner).violations
    assert violation.kind == kind
    witness = decode(encode(violation.witness), AuditWitness)
    assert witness.program.size <= 3
    assert learner is Forgetful or sum(phase.rounds for phase in witness.program.phases) <= 4
    assert replay(witness, learner).message == violation.message
    assert replay(witness) is None


@pytest.mark.mostly_slow(quick_every=2)
@pytest.mark.parametrize(
    ("name", "claim"),
    [
        ("halving", "M < log2(N) or N = 1"),
        ("halving", "M <= log2(N) - (10^(-30) if N = 8 else 0)"),
        ("hedge", "R / n <= sqrt(2.5 * log(N) / n)"),
        ("hedge", "R / log(N) <= 3 * n"),
        ("hedge", "p[n + 1, 1] <= 1"),
        ("cosh", "cosh(x) <= exp(x^2/2) - 10^(-30)"),
        ("cosh", "cosh(x) <= exp(0.49*x^2)"),
    ],
)
def test_a_strengthened_or_undefined_claim_is_violated(name, claim):
    proof = with_claim(name, claim)
    [violation] = search(proof, 0).violations
    assert (violation.kind, violation.line) == ("claim", proof.lines[-1].number)
    assert replay(violation.witness, proof=proof).kind == "claim"
    assert replay(violation.witness, proof=library.theorem(name)) is None


def test_a_false_step_is_found_under_a_true_claim():
    [violation] = search(with_claim("hedge", "R <= 2*n", "have W[t] <= N for t in 0..n"), 0).violations
    assert violation.kind == "step"
    assert "at t = 1" in violation.message
    assert violation.point["N"] == 2


def test_rounding_and_overflow_invent_nothing():
    for claim in ("(x + 10^17) - 10^17 = x", "log(exp(1000*x)) <= 1000*x", "floor((x + 1/10) - x + 9/10) = 1"):
        result = search(lemma(f"show {claim}"), 0)
        assert not result.violations
        assert result.cases > 500


def test_a_witness_is_saved_with_its_command_and_follows_the_file(tmp_path):
    path = tmp_path / "my lemma.proof"
    path.write_text(
        "theorem mine\n integers N\n assume N >= 1\n show sum(A[j] for j in 1..N) <= max(A[j] for j in 1..N)"
    )
    [violation] = search(read_proof(path), 0).violations
    assert violation.point == {"N": 2, "A": {1: 1, 2: 1}}
    *command, saved = shlex.split(save_witness(violation.witness, tmp_path / "my witnesses"))
    assert command == ["regretproof", "replay"]
    witness = read_witness(Path(saved))
    assert replay(witness).message == violation.message
    path.write_text(path.read_text().replace("<= max", "<= N*max"))
    assert replay(witness) is None


def test_inputs_that_the_game_lacks_are_drawn():
    regret = library.sources(["hedge"])["hedge"].split("define", 1)[1].split("have")[0].split("show")[0]
    text = "theorem rival\n attack hedge\n integers N, n, i\n assume 1 <= i <= N, n >= 1\n define" + regret
    assert not search(parse_proof(text + "show L[n, i] <= n"), 0, cases=20).violations
    assert search(parse_proof(text + "show L[n, i] <= L[n, 1]"), 0).violations


def test_games_too_large_for_a_claim_are_passed_over():
    cubic = "sum(z[r, 1]*z[s, 1]*z[t, 1] for r in 1..n for s in 1..n for t in 1..n) <= n^3 + 1"
    result = search(with_claim("hedge", cubic), 0, cases=5)
    assert not result.violations
    assert 64 <= max(result.by_size.x) < 1024


def test_a_theorem_that_no_game_fits_does_not_pass():
    [violation] = search(edited("hedge", "N >= 1", "N >= 10^6"), 0, cases=10).violations
    assert violation.kind == "untested"


@pytest.mark.parametrize(
    ("proof", "cause"),
    [
        (lambda: lemma("attack chess", "show 0 = 0"), "there is no attack 'chess'"),
        (lambda: lemma("attack hedge", "show 0 = 0"), "needs a definition of p or R"),
        (lambda: edited("hedge", "z[", "cost["), "has no cost"),
        (lambda: lemma("attack hedge", "show z >= -1"), "gives z 2 indices"),
    ],
)
def test_a_theorem_that_does_not_fit_its_attack_is_refused(proof, cause):
    with pytest.raises(InputError, match=cause):
        search(proof(), 0)


@pytest.mark.parametrize("seed", range(1, 7))
def test_a_witness_is_small_whatever_the_seed(seed):
    [violation] = search(library.theorem("halving-k-perfect"), seed, TiesToZero).violations
    assert violation.witness.program.size <= 3


class SmallStepsOnly(Hedge):
    def __init__(self, n_experts, horizon, eta=None):
        if eta is not None and eta > 0.5:
            raise ValueError("eta must be at most 1/2")
        super().__init__(n_experts, horizon, eta=eta)


@pytest.mark.parametrize(("limit", "kinds"), [("1/2", []), ("1", ["learner"])])
def test_a_learner_is_blamed_only_for_games_that_meet_the_hypotheses(limit, kinds):
    proof = edited("hedge-any-step", "  define", f"  assume eta <= {limit}\n  define")
    result = search(proof, learner=SmallStepsOnly, cases=40)
    assert [violation.kind for violation in result.violations] == kinds
    assert result.cases
