"""A `.proof` file as a problem: what the learner is shown, what counts as a fault, and each way in."""

import json
import math
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner
from hypothesis import strategies as st

from regretproof import InputError, Problem, audit
from regretproof.auditing import replay, score_game
from regretproof.auditing.bench import Bench
from regretproof.auditing.subjects import InProcess
from regretproof.cli import main
from regretproof.language.plain.prooffile import parse_proof
from regretproof.problems import from_text
from regretproof.properties import search
from regretproof.properties.searching import replay as replay_lines
from regretproof.schema.witnesses import AuditWitness

HEDGE = """theorem fixed-step
  attack  Weights(N, eta): predict() -> p[t] in simplex(N); update(z[t])   for t in 1..n
  integers N, n
  assume  N >= 1,  n >= 1,  eta > 0
  assume  0 <= z[t, j] <= 1   for t in 1..n for j in 1..N
  define  L[t, j] = sum(z[s, j] for s in 1..t)   for t in 0..n for j in 1..N
  define  p[t, j] = exp(-eta * L[t-1, j]) / sum(exp(-eta * L[t-1, i]) for i in 1..N)   for t in 1..n for j in 1..N
  define  paid = sum(dot(p[t], z[t]) for t in 1..n)
  show    paid - L[n, i] <= log(N) / eta + n * eta / 8   for i in 1..N
"""
DESCENT = """theorem any-set
  attack  Descent(d, K, eta): predict() -> x[t] in K; update(g[t])   for t in 1..n
  integers d, n
  assume  n >= 1,  eta > 0,  convex_set(K, d),  norm(y - w) <= D for y in K for w in K
  assume  g[t] in reals(d) and norm(g[t]) <= 1   for t in 1..n
  define  x[1] = proj(K, vector(0 for i in 1..d)),  x[t+1] = proj(K, x[t] - eta * g[t])   for t in 1..n
  define  R = sum(dot(g[t], x[t]) for t in 1..n) - min(sum(dot(g[t], u) for t in 1..n) for u in K)
  show    R <= D^2 / (2 * eta) + n * eta / 2
"""
FORECAST = """theorem add-one
  attack  AddOne(): predict() -> q[t] >= 0 and q[t] <= 1; update(y[t])   for t in 1..n
  integers n, y
  assume  n >= 1,  y[t] in {0, 1} for t in 1..n
  define  q[t] = (1 + sum(y[s] for s in 1..t-1)) / (t + 1)   for t in 1..n
  show    sum(-log(q[t] if y[t] = 1 else 1 - q[t]) for t in 1..n) <= n * log(2) + log(n + 1)
"""


class Weights:
    sign = -1

    def __init__(self, n_experts, eta):
        self.eta, self.totals = eta, np.zeros(n_experts)

    def predict(self):
        scores = self.sign * self.eta * self.totals
        weights = np.exp(scores - scores.max())
        return weights / weights.sum()

    def update(self, costs):
        self.totals += costs


class Backwards(Weights):
    sign = 1


def fault(text, learner, moves, conform=False):
    outcome = Bench(from_text(text, "test.proof"), InProcess(learner), conform).play(moves)
    return outcome.fault and (outcome.fault.kind, outcome.fault.round)


def calls_made(text, moves, prediction):
    calls = []

    class Recorder:
        def __init__(self, *arguments):
            calls.append(arguments)

        def predict(self, *shown):
            calls.append(shown)
            return prediction

        def update(self, *told):
            calls.append(told)

    score_game(from_text(text, "test.proof"), moves, learner_class=Recorder)
    return calls


def test_a_call_gets_python_numbers_and_arrays_and_counts_a_choice_from_0():
    text = """theorem arms
      attack  Arms(K, rate): predict(x[t], t) -> A[t] in 1..K; update(A[t], z[t, A[t]], half[t])   for t in 1..n
      integers K, n, A, x
      assume  K >= 2,  n >= 1,  c > 0,  x[t, j] in {0, 1} and 0 <= z[t, j] <= 1 for t in 1..n for j in 1..K
      define  rate = 2 * c,  half[t, j] = x[t, j] / 2 for t in 1..n for j in 1..K
      define  A[t] = 1   for t in 1..n
      show    sum(z[t, A[t]] for t in 1..n) <= n"""
    built, shown, told = calls_made(text, {"c": 2, "x": [[0, 1]], "z": [[0.25, 0.5]]}, prediction=1)
    assert [(value, type(value)) for value in built] == [(2, int), (4, float)]
    assert (shown[0].tolist(), shown[0].dtype, shown[1]) == ([0, 1], np.int64, 1)
    assert [type(value) for value in told] == [int, float, np.ndarray]
    assert (told[0], told[1], told[2].tolist()) == (1, 0.5, [0, 0.5])


def test_the_referee_draws_from_the_prediction_and_shows_only_the_feedback():
    text = HEDGE.replace("update(z[t])", "update(A[t], z[t, A[t]])").replace(
        "  show", "  define A[t] ~ p[t] for t in 1..n\n  show"
    )
    _, *rounds = calls_made(text, {"eta": 1, "z": [[0, 1, 0.5]] * 400}, prediction=[0.75, 0.25, 0])
    assert set(rounds) == {(), (0, 0), (1, 1)}
    assert 70 < rounds.count((1, 1)) < 130


def test_every_round_is_judged_unless_the_learner_is_told_the_horizon():
    class Stubborn(Weights):
        def __init__(self, n_experts, eta, horizon=None):
            super().__init__(n_experts, eta)

        def predict(self):
            return [1, 0]

    game = {"eta": 1, "z": [[1, 0]] * 5 + [[0, 1]] * 5}
    assert fault(HEDGE, Stubborn, game) == ("guarantee", 1)
    assert fault(HEDGE.replace("(N, eta)", "(N, eta, n)"), Stubborn, game) is None


def test_hypotheses_are_judged_on_the_finished_game_even_if_the_learner_raises():
    class Fragile(Weights):
        def update(self, costs):
            raise ValueError

    text = HEDGE.replace("  define  paid", "  assume  L[n, 1] >= 2\n  define  paid")
    assert fault(text, Fragile, {"eta": 1, "z": [[1, 0]] * 2}) == ("error", 1)
    assert fault(text, Fragile, {"eta": 1, "z": [[1, 0], [0, 0]]}) is None
    assert fault(text, Backwards, {"eta": 1, "z": [[0, 1]] * 20}) is None


def test_conformance_blames_no_learner_for_our_own_underflow():
    game = {"eta": 100, "z": [[1, 0.99]] * 20}  # the definition's weights are subnormal in round 9, and then 0
    assert fault(HEDGE, Weights, game, conform=True) is None
    assert fault(HEDGE, Backwards, game, conform=True) == ("differs", 2)


def test_a_bound_that_is_met_but_for_rounding_is_not_broken():
    class Single(Weights):
        def predict(self):
            return super().predict().astype(np.float32)

    text = HEDGE.replace("log(N) / eta + n * eta / 8", "0")
    assert fault(text, Single, {"eta": 1, "z": [[0.1] * 3] * 1000}) is None
    assert fault(text, Single, {"eta": 1, "z": [[0.1, 0.1, 0.1001]]}) == ("guarantee", 1)


def test_a_loss_with_no_value_is_a_fault():
    class Certain:
        def predict(self):
            return 1

        def update(self, outcome):
            pass

    assert fault(FORECAST, Certain, {"y": [1, 0]}) == ("guarantee", 2)


def test_the_definition_gives_the_prediction_after_the_last_round():
    text = FORECAST.replace("/ (t + 1)   for t in 1..n", "/ (t + 1)   for t in 1..n+1").split("  show")[0]
    score = score_game(from_text(text + "show q[n+1] - q[n] <= 1", "test.proof"), {"y": [1, 1]})
    assert score.left == pytest.approx(3 / 4 - 2 / 3)


def test_the_projection_on_a_simplex_is_the_nearest_distribution():
    text = HEDGE.replace("define  p[t, j] = exp", "define  p[t] = proj(simplex(N), -eta * L[t-1]) for t in 1..n  #")
    rules = from_text(text, "test.proof").rules
    expected = rules.expected({"N": 3, "n": 2, "eta": 1, "z": np.array([[0, 0.2, 1]] * 2), "p": np.zeros((2, 3))})
    np.testing.assert_allclose(expected, [[1 / 3] * 3, [0.6, 0.4, 0]], atol=1e-12)


@pytest.mark.parametrize(
    ("step", "verdict"),
    [pytest.param("K.project(x)", "pass", marks=pytest.mark.slow), ("x", "fail"), ("0 * x", "fail")],
)
def test_a_file_is_audited_in_the_sandbox_on_any_convex_set(tmp_path, monkeypatch, step, verdict):
    monkeypatch.chdir(tmp_path)
    Path("any-set.proof").write_text(DESCENT)
    Path("descent.py").write_text(f"""import numpy as np
class Descent:
    def __init__(self, d, K, eta):
        self.x, self.K, self.eta = np.zeros(d), K, eta
    def predict(self):
        return self.x
    def update(self, g):
        K, x = self.K, self.x - self.eta * g
        self.x = {step}
""")
    options = ["--conform"] if verdict == "pass" else []
    result = CliRunner().invoke(main, ["audit", "any-set.proof", "descent.py", "--json", "--trusted", *options])
    assert (json.loads(result.stdout)["verdict"], result.exit_code) == (verdict, int(verdict == "fail"))


@pytest.mark.parametrize(
    "objective",
    [
        "eta * dot(g[t], y) + psi(y) - psi(x[t]) - dot(grad(psi, x[t]), y - x[t])",
        "dot(y, g[t]) + norm(y - x[t])^2 / (2 * eta)",
        "sum(norm(x[t] - eta * g[t] - y)^2 for s in 1..t)",
    ],
)
def test_the_minimiser_of_a_round_quadratic_is_played_as_a_projection(objective):
    text = DESCENT.replace("proj(K, x[t] - eta * g[t])", f"argmin({objective} for y in K)")
    regulariser = "strongly_convex(psi, 1, K),  differentiable(psi, K),  " if "psi" in objective else ""
    rules = from_text(text.replace("eta > 0,  ", f"eta > 0,  {regulariser}"), "test.proof").rules
    game = {"d": 2, "n": 3, "eta": 2, "K_radius": 1, "g": np.array([[-0.1, 0], [0, -1], [0, 0]])}
    played = np.array([[0, 0], [0.2, 0], np.array([0.2, 2]) / math.hypot(0.2, 2)])
    assert "psi_slope" not in rules.inputs
    np.testing.assert_allclose(rules.expected(game | {"x": played}), played, atol=1e-12)


def test_a_bound_of_the_users_takes_the_place_of_the_claim():
    problem = from_text(HEDGE, "test.proof")
    assert audit(problem, Weights, bound="paid <= n / 2").witness.fault.kind == "guarantee"
    with pytest.raises(InputError, match="the theorem's names, L, N, eta, n, p, paid, z, and not R"):
        audit(problem, Weights, bound="R <= 1")


def test_a_strategy_takes_the_place_of_the_opponent_and_its_witness_needs_no_strategy():
    def games(costs):
        return st.fixed_dictionaries({"eta": st.just(1.0), "z": st.lists(costs, min_size=1, max_size=12)})

    level = Problem(parse_proof(HEDGE), games=games(st.sampled_from([[0, 0], [1, 1]])))
    assert audit(level, Backwards)
    uneven = from_text(HEDGE, "test.proof")
    supplied = Problem(parse_proof(HEDGE), games=games(st.sampled_from([[0, 0], [0, 1]])))
    witness = audit(supplied, Backwards).witness
    assert witness.program is None and witness.moves["z"] == [[0, 1]] * 2
    assert score_game(uneven, witness.moves, learner_class=Backwards).broken


def test_an_opponent_of_the_users_sees_each_prediction(tmp_path):
    class Spiteful:
        def __init__(self, size, rounds, rng):
            self.fixed = {"N": size, "eta": 1 / math.sqrt(rounds)}

        def answer(self, prediction):
            return {"z": np.arange(len(prediction)) == prediction.argmax()}

    (tmp_path / "own.proof").write_text(HEDGE)
    problem = Problem(tmp_path / "own.proof", opponent=Spiteful)
    witness = audit(problem, Backwards).witness
    assert witness.sizes["N"] == 2
    assert (replay(witness, Backwards).verdict, replay(witness, Weights).verdict) == ("fail", "pass")
    with pytest.raises(InputError, match="the opponent must give N, eta in its `fixed`"):
        audit(Problem(tmp_path / "own.proof", opponent=lambda *_: object()), Weights)


def test_certify_plays_the_definitions_and_judges_every_line():
    assert search(parse_proof(HEDGE), cases=10).violations == ()
    for wrong, kind in (("log(N) / eta", "claim"), ("log(N) / eta + n * eta / 8", "step")):
        text = HEDGE.replace("log(N) / eta + n * eta / 8", wrong)
        proof = parse_proof(text.replace("  show", "  have  paid <= n / 2\n  show") if kind == "step" else text)
        [violation] = search(proof).violations
        assert violation.kind == kind and isinstance(violation.witness, AuditWitness)
        assert replay_lines(violation.witness, proof=proof).kind == kind
        assert replay_lines(violation.witness, proof=parse_proof(HEDGE)) is None


def test_certify_holds_a_given_learner_to_the_definition():
    [violation] = search(parse_proof(HEDGE), learner=Backwards).violations
    assert (violation.kind, violation.line) == ("agreement", 7)


def test_a_near_tie_in_a_condition_of_the_guarantee_accuses_nobody():
    theorem = """
    theorem quantile
      attack  Tracker(): predict() -> q[t] in reals; update(s[t])   for t in 1..n
      integers n
      assume  n >= 1,  0 <= s[t] <= 1 for t in 1..n
      define  q[1] = 0,  q[t+1] = q[t] + (1 if s[t] > q[t] else 0) - 1/10   for t in 1..n
      show    abs(sum((1 if s[t] > q[t] else 0) for t in 1..n) - n/10) <= 2
    """

    class Tracker:
        q = 0.0

        def predict(self):
            return self.q

        def update(self, s):
            self.q += (s > self.q) - 0.1  # in round 21 it is 1 less a rounding error, and so a miss

    moves = {"s": ([0] * 12 + [1] * 12) * 8}
    assert not score_game(from_text(theorem, "quantile.proof"), moves, learner_class=Tracker).broken


def test_a_learner_may_fail_where_the_definition_has_no_value():
    class Frequency:
        def __init__(self):
            self.ones, self.zeros = 1, 0

        def predict(self):
            return 1 / 2 if self.ones + self.zeros == 1 else min(1 / 2, self.zeros / (self.ones - 1))

        def update(self, outcome):
            self.ones, self.zeros = self.ones + outcome, self.zeros + 1 - outcome

    divided = "(1/2 if t = 1 else min(1/2, sum(1 - y[s] for s in 1..t-1) / sum(y[s] for s in 1..t-1)))"
    assert fault(FORECAST, Frequency, {"y": [0, 0]}) == ("error", 2)
    assert (
        fault(FORECAST.replace("(1 + sum(y[s] for s in 1..t-1)) / (t + 1)", divided), Frequency, {"y": [0, 0]}) is None
    )


@pytest.mark.parametrize(
    "claim",
    [
        "sum(dot(p[s], z[s]) - z[s, i] for s in 1..t) <= 1 for t in 1..n for i in 1..N",
        "sum(dot(p[s], z[s]) - z[s, i] for s in a..b) <= 1 for a in 1..n for b in a..n for i in 1..N",
    ],
)
def test_a_claim_about_every_round_stays_broken_when_the_learner_recovers(claim):
    text = HEDGE.replace("(N, eta)", "(N, eta, n)").split("  show")[0] + f"show {claim}"

    def built(n_experts, eta, horizon):
        return Weights(n_experts, eta)

    assert fault(text, built, {"eta": 0.001, "z": [[1, 0]] * 3 + [[0, 1]] * 3}) == ("guarantee", 6)
    assert fault(text, built, {"eta": 0.001, "z": [[1, 0], [0, 1]] * 3}) is None


def test_a_prediction_that_hypotheses_describe_must_meet_them_to_conform():
    text, game = HEDGE.replace("define  p[t, j] =", "assume  p[t, j] ="), {"eta": 1, "z": [[1, 0]] * 5}
    assert fault(text, Backwards, game)[0] == "guarantee"
    assert fault(text, Weights, game, conform=True) is None
    assert fault(text, lambda N, eta: Weights(N, 1.1 * eta), game, conform=True) == ("differs", 2)
    assert fault(text, Weights, {"eta": 100, "z": [[1, 0.99]] * 20}, conform=True) is None


def test_a_minimiser_that_has_no_closed_form_conforms_unless_another_point_does_better():
    leader = "argmin(eta * sum(dot(z[s], y) for s in 1..t-1) + sum(y[j] * log(y[j]) for j in 1..N) for y in simplex(N))"
    [formula] = [line for line in HEDGE.splitlines() if "define  p[t, j]" in line]
    text = HEDGE.replace(formula, f"  define  p[t] = {leader}   for t in 1..n")
    game = {"eta": 0.5, "z": [[1, 0, 0.5], [0, 1, 0], [1, 0, 0]] * 3}
    assert fault(text, Weights, game, conform=True) is None
    assert fault(text, lambda N, eta: Weights(N, 2 * eta), game, conform=True) == ("differs", 2)


def test_a_chance_too_small_for_a_double_accuses_nobody():
    paying = "sum(-log(sum(p[t, j] * exp(-eta * z[t, j]) for j in 1..N)) / eta for t in 1..n)"
    text = HEDGE.replace("sum(dot(p[t], z[t]) for t in 1..n)", paying).replace(" + n * eta / 8", "")
    game = {"eta": 400, "z": [[0, 1]] * 2 + [[1, 0]] * 3}  # the second expert's chance is 0 in round 3
    assert fault(text, Weights, game) is None
    assert fault(text, Backwards, game)[0] == "guarantee"


def test_the_guarantee_is_reported_as_it_was_written():
    text = DESCENT.replace("define  R = ", "show ").replace("\n  show    R", "")
    assert "for u in K" in str(audit(from_text(text, "test.proof"), Weights).guarantee)


PERTURBED = """theorem perturbed
  attack  Leader(N, eps): predict() -> A[t] in 1..N; update(z[t])   for t in 1..n
  integers N, n, A
  assume  N >= 2,  n >= 1,  eps > 0
  assume  0 <= z[t, j] <= 1   for t in 1..n for j in 1..N
  assume  independent(U[j] for j in 1..N)
  assume  Pr(U[j] <= s) = max(0, min(1, eps * s))   for j in 1..N for s in reals
  define  A[t] = argmin(sum(z[s, j] for s in 1..t-1) + U[j] for j in 1..N)   for t in 1..n
  show    E(sum(z[t, A[t]] for t in 1..n)) - min(sum(z[t, j] for t in 1..n) for j in 1..N) <= 2 / eps + eps * N * n
"""


class Unperturbed(Weights):
    def predict(self):
        return self.totals.argmin()


def test_noise_that_no_call_is_passed_is_the_learners_own():
    problem = from_text(PERTURBED, "test.proof")
    assert "U" not in problem.rules.inputs
    assert audit(problem, Unperturbed).witness.mean


@pytest.mark.parametrize(
    ("old", "new", "reason"),
    [
        ("Leader(N, eps)", "Leader(N, U)", "test.proof:7: the opponent cannot choose a law that meets Pr"),
        (",  eps > 0", "", "uses U, which no call is shown"),  # without the law, nothing would limit eps
    ],
)
def test_a_law_that_a_game_cannot_have_is_refused(old, new, reason):
    with pytest.raises(InputError, match=reason):
        audit(from_text(PERTURBED.replace(old, new), "test.proof"), Unperturbed)


@pytest.mark.parametrize(("step", "kind"), [(0.1, None), (0.1001, "guarantee")])
def test_a_total_in_float32_may_drift_past_a_tight_bound(step, kind):
    class Counter:
        total = np.float32(0)

        def predict(self):
            return self.total

        def update(self, y):
            self.total += np.float32(step)

    text = """theorem total
      attack  Counter(): predict() -> a[t] in reals; update(y[t])   for t in 1..n
      integers n
      assume  n >= 1,  y[t] = 1/10 for t in 1..n
      define  a[t] = sum(y[s] for s in 1..t-1)   for t in 1..n
      show    a[n] = (n - 1) / 10
    """
    found = fault(text, Counter, {"y": [0.1] * 5000})
    assert (found and found[0]) == kind


@pytest.mark.slow
def test_certify_says_briefly_why_it_cannot_try_a_learners_own_noise(tmp_path):
    (tmp_path / "perturbed.proof").write_text(PERTURBED)
    result = CliRunner().invoke(main, ["certify", str(tmp_path / "perturbed.proof"), "--timeout", "5", "-j", "1"])
    assert result.exit_code == 1
    assert "it got only 0.5 s, and no game was played, since A rests on the learner's own random U" in result.output
    assert "games" not in result.output


def test_an_audit_of_a_correct_learner_loads_neither_arb_nor_hypothesis():
    code = "import sys, regretproof as rp; assert rp.audit('cover-exact', rp.MinimaxForecaster); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert {"flint", "hypothesis", "z3"}.isdisjoint(loaded)
