"""What a line follows from, and when it is suspected. The lines are given in the plain syntax."""

import pytest

from regretproof.language.plain.parser import parse_statement
from regretproof.prover.proofreading.judging import judge
from regretproof.prover.proofreading.lines import LineTask
from regretproof.prover.repairs.budget import ProofBudget

INTS = ["n", "T", "k", "last_t"]


def verdict(claim, facts=(), definitions=(), stated=(), declared=(), **more):
    given = [*definitions, *facts, *stated]
    statement = parse_statement(claim, [*given, *declared], INTS)
    formulas = iter(statement.hypotheses)
    groups = [tuple(next(formulas) for _ in group) for group in (definitions, facts, stated)]
    return judge(LineTask(statement.claim, (), *groups, **more), ProofBudget(3))


def needs(found):
    assert found.status == "follows"
    return set(map(str, found.conditions))


def test_algebra_needs_nothing():
    found = verdict("(a + b)^2 = a^2 + 2*a*b + b^2", ["a <= c"])
    assert not needs(found) and not found.premises


def test_only_the_sign_and_the_line_that_are_used_are_listed():
    found = verdict("R <= c/eta + eta*L", ["eta*R <= c + eta^2*L", "L <= 7*c"])
    assert needs(found) == {"eta > 0"}
    assert list(map(str, found.premises)) == ["eta*R <= c + eta^2*L"]


def test_an_update_holds_at_the_round_that_is_asked_for():
    update = "w[t+1] = w[t]*exp(-l[t]) for t in 1..last_t"
    found = verdict("w[T+1] = exp(-sum(l[t] for t in 1..T))", definitions=[update, "w[1] = 1"])
    assert found.status == "follows" and len(found.premises) == 2


def test_a_missing_range_is_supposed():
    assert "eta <= 1/2" in needs(verdict("-log(1 - eta) <= eta + eta^2"))


def test_nothing_is_supposed_against_a_stated_range():
    assert verdict("-log(1 - eta) <= eta + eta^2", stated=["0 < eta", "eta < 1"]).status != "follows"


@pytest.mark.parametrize("claim", ["eta > 0", "l[t] <= 1 for t in 1..T", "sum(p[i] for i in 1..n) = 1"])
def test_a_claim_is_not_supposed(claim):
    assert verdict(claim).status == "unknown"


def test_lines_that_are_at_odds_prove_nothing():
    assert verdict("x*y + 3 <= x + z", ["x + y = 1", "x + y = 2"]).status == "unknown"


def test_a_supposed_sign_may_not_pin_a_name_down():
    assert verdict("E(X^2) = E(X^3)", ["E(X) = 0"], declared=["random(X)"]).status != "follows"


def test_an_integral_is_judged_though_samples_cannot_see_it():
    assert verdict("1 + integral(1/x for x in 1..n) = 1 + log(n)").status == "follows"


@pytest.mark.parametrize(
    ("claim", "facts", "words"),
    [
        ("(a - eta*g)^2 = a^2 - 2*eta*a*g + eta*g^2", [], "a square is missing"),
        ("R <= c/eta - eta*L", ["eta*R <= c + eta^2*L"], "a sign is wrong"),
        ("sum(1/t for t in 1..n) = 1 + log(n)", [], "`=` should be `<=`"),
    ],
)
def test_a_slip_is_flagged_with_a_counterexample_and_its_repair(claim, facts, words):
    found = verdict(claim, facts)
    assert found.status == "suspect" and words in found.repair.change
    assert set(found.counterexample.point) <= found.formula.free


def test_a_sum_that_divides_by_zero_is_flagged():
    found = verdict("sum(1/(t - 1) for t in 1..n) <= 1 + log(n)")
    assert found.status == "suspect" and "undefined" in found.message


@pytest.mark.parametrize(
    "claim",
    [
        "c/eta + eta*T = 2*sqrt(c*T)",  # the step size is chosen in words
        "(a + y*x)^2 <= a^2 + R^2",  # on a mistake
        "W*(1 - eta/2)^k = N*(1 - eta/2)^k",  # the starting weight
        "1/eta[k+1] - 1/eta[k] >= 0",  # the steps shrink
        "sum(p[i]*(x[i] - c) for i in 1..n) = sum(p[i]*x[i] for i in 1..n) - c",
        "(b + 1)/log2(4/3) = 2.41*(b + 1)",
        "exp(x) <= 1 + x + x^2/2",  # for x <= 0
        "2*M*T/T^4 <= 2/T^2",
        "3*m*n/n^4 <= 3/n^2",
    ],
)
def test_a_step_that_may_rest_on_words_is_not_flagged(claim):
    assert verdict(claim, is_link=True).status != "suspect"


def test_a_chance_that_describes_a_distribution_is_not_flagged():
    assert verdict("Pr(X = 0) = 1 - q", ["Pr(X = 1) = q"], declared=["random(X)"]).status == "unknown"


def test_a_doubt_of_the_reader_stops_a_flag():
    assert verdict("(a + b)^2 = a^2 + a*b + b^2", doubt="it may be only a case").status == "unknown"


def test_a_tail_bound_does_not_follow_from_ranges_that_make_it_exceed_one():
    assert verdict("Pr(X > epsilon) <= 2*exp(-delta*epsilon)", declared=["random(X)"]).status == "unknown"
