"""What is said of a claim that is not proved.

Most searches here allow plain arithmetic alone, so that they end by themselves, and stay stuck as the prover grows.
"""

import math
from fractions import Fraction
from functools import partial
from unittest.mock import patch

import pytest

from regretproof import clock
from regretproof.language.plain.parser import parse_statement
from regretproof.language.plain.prooffile import parse_proof
from regretproof.logic.explanations import sentences, why_unknown
from regretproof.logic.statement import Diagnosis, SampleCounts
from regretproof.prover import attempt, checker, diagnosis, proving
from regretproof.prover.attempt import CLAIM, SHALLOW, STEP, Turn, settle
from regretproof.prover.kernel.rules import assume
from regretproof.prover.library import Library
from regretproof.prover.search.driver import Driver
from regretproof.prover.search.engine.goals import prove
from regretproof.prover.search.engine.session import OutOfTimeError, Session
from regretproof.prover.search.hints import Hinted

BRIEF = (Turn(rounds=2, proving=1, diagnosing=0.08),)
LONG_ENOUGH = 600


def hard(x):
    """True, and beyond plain arithmetic."""
    return f"exp({x}) <= {x} + exp({x}^2)"


@pytest.fixture(autouse=True)
def unhurried(monkeypatch):
    monkeypatch.setattr(diagnosis, "DIAGNOSIS_SECONDS", LONG_ENOUGH)


def driver_for(claim, given=(), shallow=True):
    statement = parse_statement(claim, given, ["N", "n"])
    return Driver(statement, Session(clock.now() + LONG_ENOUGH, shallow=shallow))


def undecided(claim, given=()):
    driver = driver_for(claim, given)
    verdict, _ = settle(driver, driver.statement.claim, BRIEF)
    assert verdict.status == "unknown"
    return verdict


def mended(claim, given=()):
    driver = driver_for(claim, given, shallow=False)
    verdict, _ = settle(driver, driver.statement.claim, STEP)
    assert verdict.status in ("refuted", "undefined")
    return verdict.diagnosis and str(verdict.diagnosis.missing.formula)


def last_step(text):
    proof = parse_proof(f"theorem t\nintegers n\nassume n >= 1\n{text}", "t.proof")
    with patch.object(checker, "STEP", BRIEF), patch.object(proving, "Session", partial(Session, shallow=True)):
        return Library({}).check(proof, LONG_ENOUGH).result.steps[-1].verdict


@pytest.mark.mostly_slow(quick_every=3)
@pytest.mark.parametrize(
    ("claim", "kind", "formula", "is_false"),
    [
        (f"0 < {hard('x')}", "part", hard("x"), False),
        (
            "sum(exp(g[t]) for t in 1..n) <= sum(g[t] + exp(g[t]^2) for t in 1..n)",
            "summands",
            f"{hard('g[t]')} for t in 1..n",
            False,
        ),
        (
            "y + sum(exp(g[t]) - exp(g[t]^2) - g[t] for t in 1..n)/2 <= y + n*c^2",
            "summands",
            "(exp(g[t]) - exp(g[t]^2) - g[t])/2 <= c^2 for t in 1..n",
            False,
        ),
        (
            "sum(sum(a[s] for s in 1..t)^2/t^2 for t in 1..n) <= 4*sum(a[t]^2 for t in 1..n)",
            "summands",
            "sum(a[s] for s in 1..t)^2/t^2 <= 4*a[t]^2 for t in 1..n",
            True,
        ),
        ("sum(1/t^2 for t in 1..n) <= 2", "step", "1/t^2 <= 0 for t in 2..n", True),
        ("sum(1/t for t in 1..n) <= 1 + log(n)", "step", "1/t <= log(t) - log(t - 1) for t in 2..n", False),
        ("prod(1 + 1/t^2 for t in 1..n) <= 4", "step", "4*(1 + 1/t^2) <= 4 for t in 2..n", True),
        ("exp(x) <= x + (exp(x^2) if x > 0 else exp(x) - x)", "case", f"x > 0 implies {hard('x')}", False),
        (
            "sum(1/(1 + g[t]^2) + 0*sqrt(g[t] + exp(g[t]^2) - exp(g[t])) for t in 1..n) >= 0",
            "defined",
            "g[t] + exp(g[t]^2) - exp(g[t]) >= 0 for t in 1..n",
            False,
        ),
    ],
)
def test_the_stuck_subgoal_is_named_as_it_was_written(claim, kind, formula, is_false):
    verdict = undecided(claim, ["n >= 1"])
    stuck = verdict.diagnosis.stuck_at
    assert (stuck.kind, str(stuck.formula), stuck.fails_at_a_sample) == (kind, formula, is_false)
    assert verdict.message.startswith(f"could not show {stuck.place}: {formula}")


def test_no_induction_is_blamed_where_the_givens_fix_the_length():
    claim = "sum(9*g[t] + exp(g[t]) - exp(g[t]^2) for t in 1..n) <= 1"
    assert undecided(claim, ["n >= 1", "sum(g[t] for t in 1..n) = 0"]).diagnosis.stuck_at is None


@pytest.mark.mostly_slow(quick_every=3)
@pytest.mark.parametrize(
    ("text", "opening"),
    [
        (
            "define u[1] = exp(x) - x\ndefine u[t+1] = u[t] for t in 1..n\n"
            "show u[t] <= exp(x^2) for t in 1..n+1 by induction on t",
            "could not show the base of the induction on t: u[1] <= exp(x^2).",
        ),
        (
            "define V[0] = 0\ndefine V[t] = V[t-1] + exp(g[t]) - g[t] - exp(g[t]^2) for t in 1..n\n"
            "show V[t] <= 0 for t in 0..n by induction on t",
            "could not show the step of the induction on t: V[t] <= 0 implies V[t + 1] <= 0 for t in 0..n - 1. "
            "The search did show the base of the induction on t.",
        ),
        (
            f"show {hard('g[t]')} for t in 1..n by cases g[t] = 0",
            f"could not show the case g[t] != 0: g[t] != 0 implies {hard('g[t]')} for t in 1..n.",
        ),
        (
            f"lemma big\nassume y >= 1\nshow y^2 >= 1\nshow {hard('g[t]')} for t in 1..n by big with y = g[t]",
            "could not show what big needs: g[t] >= 1 for t in 1..n. That fails at a sample point",
        ),
        (
            f"lemma big\nassume y >= 1\nshow y^2 >= 1\nshow {hard('x')} by big with y = n",
            f"could not show that it follows from what big gives: n^2 >= 1 implies {hard('x')}.",
        ),
        (
            f"lemma big\nassume y >= 1\nshow y^2 >= 1\nshow {hard('g[t]')} for t in 1..n by big with y = x",
            "could not show what big needs: x >= 1.",
        ),
        (
            "define L[t] = sum(exp(g[s]) - g[s] for s in 1..t) for t in 1..n\n"
            "define B = sum(exp(g[t]^2) for t in 1..n)\nshow L[n] <= B",
            "could not show the comparison of summands: exp(g[s]) - g[s] <= exp(g[s]^2) for s in 1..n.",
        ),
    ],
)
def test_a_step_is_taken_apart_by_its_hints_and_definitions(text, opening):
    assert last_step(text).message.startswith(opening)


@pytest.mark.mostly_slow(quick_every=3)
@pytest.mark.parametrize(
    ("claim", "given", "lacks"),
    [
        ("1/eta + eta >= 2", [], "eta > 0"),
        ("eta^2*n <= eta*n", ["eta > 0", "n >= 1"], "eta <= 1"),
        ("log(n) >= 0", [], "n >= 1"),
        ("log(N/K) >= 0", ["N >= 1", "K >= 1"], "K <= N"),
        ("sum(z[t]^2 for t in 1..n) <= 2*n", ["n >= 1", "z[t] >= 0 for t in 1..n"], "z[t] <= 1 for t in 1..n"),
        ("M <= M^2", [], "M"),
        ("sqrt(a)*sqrt(b) >= 0", [], "a >= 0 and b >= 0"),
        ("1/h[t] <= 1/h[t+1] for t in 1..n", ["h[t] > 0 for t in 1..n+1"], "h[t + 1] <= h[t] for t in 1..n"),
    ],
)
def test_a_false_step_is_told_the_hypothesis_that_it_lacks(claim, given, lacks):
    assert mended(claim, given) == lacks


@pytest.mark.mostly_slow(quick_every=3)
@pytest.mark.parametrize(
    ("claim", "given"),
    [
        ("2*x + 1 >= 0", []),  # the claim itself, or a bound that is stronger still
        ("z[t] >= 0 for t in 1..n", ["z[s] <= 5 for s in 1..n"]),
        ("R <= sqrt(n)", ["n >= 1"]),  # a bound on the very quantity that is to be bounded
        ("x^2 <= 0", ["x >= 0"]),  # x <= 0 would leave one point
        ("x > 2 implies x^2 < 3", []),  # x <= 1 would shut out the case
        ("sum(z[t] for t in 1..n) <= 0", ["n >= 0", "z[t] >= 2 for t in 1..n"]),  # z[t] <= 0 would empty the range
        ("x^2 <= 1", ["x >= 2"]),  # x <= 1 contradicts the given
    ],
)
def test_no_hypothesis_is_offered_that_begs_the_question_or_leaves_nothing(claim, given):
    assert mended(claim, given) is None


@pytest.mark.slow
def test_idle_givens_do_not_crowd_out_the_missing_hypothesis():
    idle = [f"0 <= u{i}[t] <= b{i} for t in 1..n" for i in range(30)]
    given = [*idle, "n >= 1", "eta > 0", "c = eta*n"]
    assert mended("c^2 <= n^2", given) == "eta <= 1"


def test_no_advice_rests_on_a_failed_step():
    driver = driver_for("c*(x + exp(x^2) - exp(x)) >= 0")
    failed = assume(parse_statement("x + exp(x^2) - exp(x) >= 0").claim)
    driver.known.append(failed)
    driver.assumed += (failed.claim,)
    point = {"c": Fraction(-1), "x": Fraction(1)}
    as_known = diagnosis.diagnose_failure(driver, driver.statement.claim, point)
    assert str(as_known.missing.formula) == "c >= 0"
    assert diagnosis.diagnose_failure(driver, driver.statement.claim, point, Hinted()) is None


def test_a_fact_that_is_true_but_unproved_is_offered_as_a_step():
    verdict = last_step("define c = x + exp(x^2) - exp(x)\nassume a >= b\nshow c*a >= c*b")
    assert (str(verdict.diagnosis.missing.formula), verdict.diagnosis.missing.holds_at_samples) == ("c >= 0", True)


def test_samples_are_counted_and_never_called_a_proof():
    verdict = undecided(hard("x"))
    counts = verdict.diagnosis.samples
    assert counts.held == counts.tried > counts.tight > 0 and counts.tight_at == {"x": 0}
    assert f"true at every sample point ({counts.tried} tried), which does not prove it" in verdict.message


def test_a_sample_at_which_the_claim_asks_nothing_is_not_counted():
    assert 0 < undecided(f"x > 1 implies {hard('x')}").diagnosis.samples.tried < len(driver_for("x > 1").samples)
    assert "No sample point" in undecided(f"x^2 = 2 implies {hard('x')}").message


def test_samples_that_settle_nothing_are_not_called_true():
    message = why_unknown(Diagnosis(samples=SampleCounts(tried=9, held=7, tight=0)))
    assert sentences(message)[1] == "The claim seems true at 7 of 9 sample points, and the rest were not settled"


def test_a_search_that_uses_all_its_time_leaves_some_for_the_diagnosis():
    driver = driver_for(f"0 < {hard('x')}")
    deadline, allowed = driver.session.deadline, []

    def endless(ctx, formula, budget):
        allowed.append(ctx.session.deadline)
        raise OutOfTimeError

    verdict, _ = settle(driver, driver.statement.claim, [Turn(rounds=1, proving=1, diagnosing=0.08)], endless)
    assert math.isclose(deadline - allowed[0], attempt.DIAGNOSIS_SECONDS, abs_tol=0.5)
    assert verdict.diagnosis.out_of_time and verdict.diagnosis.stuck_at.place == "part 2 of 2"
    assert driver.session.deadline == deadline


def test_with_no_time_at_all_nothing_is_blamed():
    driver = driver_for(f"0 < {hard('x')}")
    driver.session.deadline = 0
    found = diagnosis.diagnose(driver, driver.statement.claim, prove, is_defined=True)
    assert (found.stuck_at, found.missing) == (None, None) and found.samples.held > 0


@pytest.mark.parametrize(("claim", "turns"), [(hard("x"), SHALLOW), ("1/x + x >= 2", CLAIM), ("x^2 >= 0", STEP)])
def test_shallow_searches_and_decided_claims_pay_for_no_diagnosis(claim, turns, monkeypatch):
    monkeypatch.setattr(diagnosis.Trials, "within", pytest.fail)
    driver = driver_for(claim)
    assert settle(driver, driver.statement.claim, turns)[0].diagnosis in (None, Diagnosis())
