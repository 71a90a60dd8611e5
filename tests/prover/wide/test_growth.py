from fractions import Fraction

import pytest

from regretproof import clock, prove
from regretproof.errors import InputError
from regretproof.language.plain.parser import parse_statement, parse_term
from regretproof.logic.statement import Statement
from regretproof.logic.terms import ONE, app, num
from regretproof.prover.kernel.domain import defined
from regretproof.prover.kernel.rules import RuleError, deduce
from regretproof.prover.kernel.wide.growth import (
    FACTOR,
    STAGE,
    GrowthConstants,
    along,
    conclude_family,
    conclude_growth,
    denial,
    explicit,
    growth_claim,
)
from regretproof.prover.search.engine.session import Session
from regretproof.prover.wide.deciding import decide_wide, knowledge_of
from regretproof.prover.wide.growth.breaking import BreakingFamily, confirms
from regretproof.prover.wide.growth.eventually import EventualProver, Wanted

INTS = ["T", "N", "K"]
slow = pytest.mark.slow


def stated(claim, given):
    return parse_statement(claim, given.split("; "), INTS)


def session():
    return Session(clock.now() + 120)


def decided(claim, given):
    return decide_wide(stated(claim, given), session())


TRUE_ORDERS = [
    ("sqrt(K*T) + K = O(sqrt(K*T))", "T >= K; K >= 2"),
    ("a/eta + eta*T = Omega(sqrt(a*T))", "T >= 1; a > 0; eta > 0"),
    ("sum(1/sqrt(t) for t in 1..T) = Theta(sqrt(T))", "T >= 1"),
    ("log(T)^10 = o(T^(1/10)) as T -> inf", "T >= 2"),
    ("R = O(sqrt(T)) fixing N", "T >= 1; N >= 2; eta = 1/sqrt(T); R <= log(N)/eta + eta*T"),
    ("sqrt(K*T) + K = O(sqrt(K*T)) as T -> inf fixing K", "T >= 1; K >= 2"),
    ("log(log(T)) = o(log(T)) as T -> inf", "T >= 1"),
    ("K + T/sqrt(K) = O(T^(2/3))", "T >= 1; K = ceil(T^(2/3))"),
    ("binom(2*T, T)/4^T = Theta(1/sqrt(T))", "T >= 1"),
    ("sum(1/t for t in 1..T) <= log(T) + O(1)", "T >= 1"),
    ("sum(sqrt(2^k) for k in 0..ceil(log2(T))) = O(sqrt(T))", "T >= 1"),
    ("log(T + 1) - log(T) = o(1) as T -> inf", "T >= 1"),
    ("3*T^2 - 100*T = Omega(T^2) as T -> inf", "T >= 1"),
    ("T*(1 - 1/K)^T = o(1) as T -> inf fixing K", "T >= 1; K >= 2"),
    ("sum(gamma^t for t in 0..T) = O(1) fixing gamma", "T >= 1; 0 < gamma < 1"),
    ("T - sqrt(T) >= T - O(sqrt(T))", "T >= 1"),
    (
        "E(abs(sum(X[t] for t in 1..T))) = O(sqrt(T))",
        "T >= 1; independent(X[t] for t in 1..T); E(X[t]) = 0 for t in 1..T; -1 <= X[t] <= 1 for t in 1..T",
    ),
    ("E(R) = O(sqrt(T*K))", "random(R); T >= 1; K >= 2; eta = 1/sqrt(T*K); E(R) <= 1/eta + eta*T*K"),
]
FALSE_ORDERS = [
    ("sqrt(T*log(N)) = O(sqrt(T))", "T >= 1; N >= 2"),
    ("sqrt(T)*log(log(T)) = O(sqrt(T))", "T >= 3"),
    ("T/100 = o(T) as T -> inf", "T >= 1"),
    ("sqrt(K*T) + K = O(sqrt(K*T)) as T -> inf", "T >= 1; K >= 2"),
    ("sqrt(T) = Omega(sqrt(T*log(T)))", "T >= 2"),
    ("T^(1/10) = O(log(T)^10) as T -> inf", "T >= 2"),
    ("2^(2*T) = Theta(2^T)", "T >= 1"),
    ("log(N)/eta + eta*T = O(sqrt(T)) as T -> inf fixing N, eta", "T >= 1; N >= 2; eta > 0"),
    ("norm(x, 1) = O(norm(x))", "x in reals(d)"),
    ("log(1/delta) = O(1)", "0 < delta < 1"),
    ("sum(g[t] for t in 1..T) = O(sqrt(T))", "T >= 1; 0 <= g[t] <= 1 for t in 1..T"),
    ("E(R) = O(sqrt(T))", "random(R); T >= 1; K >= 2; E(R) <= sqrt(T*K)"),
]


def mostly_slow(cases, quick):
    return [*cases[:quick], *[pytest.param(*case, marks=slow) for case in cases[quick:]]]


@pytest.mark.parametrize(("claim", "given"), mostly_slow(TRUE_ORDERS, 4))
def test_a_true_order_is_proved(claim, given):
    assert decided(claim, given).status == "proved"


@pytest.mark.parametrize(("claim", "given"), mostly_slow(FALSE_ORDERS, 3))
def test_a_false_order_is_refuted_by_a_family(claim, given):
    verdict = decided(claim, given)
    assert (verdict.status, verdict.counterexample) == ("refuted", None)
    assert any("m" in line.partition(" = ")[2] for line in verdict.instance)


@pytest.mark.parametrize(("claim", "given"), mostly_slow(FALSE_ORDERS, 2))
def test_no_constant_is_found_for_a_false_order(claim, given):
    statement = stated(claim, given)
    order = growth_claim(statement)
    prover = EventualProver(knowledge_of(statement, session()), order.variable, order.fixed, order.order == "o")
    if order.order == "o":
        wanted = Wanted(lambda _: order.at_most(ONE / FACTOR))
    else:
        wanted = Wanted(order.at_least if order.order == "Omega" else order.at_most, has_constant=True)
    assert prover.establish(wanted, 0) is None


@pytest.mark.parametrize(
    ("claim", "given", "family"),
    [
        ("log(T)^10 = O(T^(1/10))", "T >= 2", {"T": STAGE}),
        ("sqrt(K*T) + K = O(sqrt(K*T))", "T >= K; K >= 2", {"T": STAGE, "K": STAGE**3}),  # it misses a hypothesis
        ("N = O(T) as T -> inf", "T >= 1; N >= 1; N <= T or T = 1", {"T": ONE, "N": STAGE}),  # T does not grow
        ("sqrt(T) = o(T) as T -> inf", "T >= 1", {"T": STAGE}),
    ],
)
def test_no_family_is_confirmed_against_a_true_order(claim, given, family):
    statement = stated(claim, given)
    breaking = BreakingFamily(family, from_below=False, share=Fraction(1, 4096))
    knowledge = knowledge_of(statement, session())
    assert not confirms(knowledge, growth_claim(statement), statement.hypotheses, breaking, 0)


def test_one_point_refutes_an_order_whose_scale_vanishes():
    verdict = decided("sum(1/t for t in 1..T) = O(log(T))", "T >= 1")
    assert (verdict.status, verdict.counterexample) == ("refuted", {"T": 1})


def test_a_negative_scale_is_undefined():
    assert decided("-T^2 = O(-T)", "T >= 1").status == "undefined"


def test_the_result_states_the_constant_or_the_family():
    assert "T + 1 <= 2*T" in str(prove("T + 1 = O(T)", ["T >= 1"], ["T"]))
    assert "T = m" in str(prove("T^2 = O(T)", ["T >= 1"], ["T"]))


@pytest.mark.parametrize(
    ("claim", "given", "words"),
    [
        ("T = 1 + O(T)", "T >= 1", "from one side only"),
        ("T >= O(T)", "T >= 1", "is written"),
        ("T <= Omega(T)", "T >= 1", "is written"),
        ("T <= Theta(T)", "T >= 1", "is written"),
        ("T <= 1 - O(T)", "T >= 1", "is written"),
        ("T <= 2*O(T)", "T >= 1", "is written"),
        ("t = O(1) for t in 1..T", "T >= 1", "is written"),
        ("O(T) <= O(T)", "T >= 1", "one order"),
        ("1 = o(T)", "T >= 1", "what grows"),
        ("1 = O(T) as T -> inf fixing T", "T >= 1", "neither random nor fixed"),
        ("1 = O(T) as n -> inf", "T >= 1", "mentions it"),
        ("X = O(1) fixing X", "random(X)", "is random"),
        ("1/eta = O(1) fixing eta", "T >= 1; eta = 1/T", "depend on T"),
        ("a[1] = O(1) fixing a", "T >= 1; a[t] = T for t in 1..T", "depend on T"),
    ],
)
def test_an_order_with_no_meaning_is_an_error(claim, given, words):
    with pytest.raises(InputError, match=words):
        growth_claim(stated(claim, given))


@pytest.mark.parametrize("given", ["1 <= T <= N", "1 <= T <= 100; N >= 1"])
def test_the_fixed_names_must_leave_the_variable_unbounded(given):
    with pytest.raises(InputError, match="cannot tend to infinity"):
        decided("T^2 = O(1) as T -> inf fixing N", given)


@pytest.mark.parametrize(
    "constants",
    [
        GrowthConstants(upper=parse_term("T", INTS)),
        GrowthConstants(lower=parse_term("T", INTS)),
        GrowthConstants(threshold=parse_term("T + 1", INTS)),
        GrowthConstants(threshold=FACTOR),
    ],
)
def test_the_kernel_refuses_constants_in_names_that_are_not_fixed(constants):
    with pytest.raises(RuleError, match="not fixed"):
        explicit(stated("T^2 = Theta(T) as T -> inf fixing N", "T >= 1; N >= 1"), constants)


def test_the_kernel_concludes_only_from_the_explicit_form():
    statement = parse_statement("2*abs(x) = O(abs(x))")
    goal = explicit(statement, GrowthConstants(upper=num(2))).claim
    proofs = [deduce(defined(goal), []), deduce(goal, [])]
    assert conclude_growth(statement, num(2), ONE, ONE, *proofs).claim is statement.claim
    with pytest.raises(RuleError, match="not what was claimed"):
        conclude_growth(statement, ONE, ONE, ONE, *proofs)


def test_a_threshold_with_no_value_proves_nothing():
    goal = explicit(stated("T^2 = O(T) as T -> inf", "T >= 1"), GrowthConstants(threshold=app("log", -1)))
    assert deduce(defined(goal.claim), []) is None


def test_the_kernel_refuses_a_family_that_moves_a_fixed_name():
    claim = growth_claim(stated("N = O(1) fixing N", "N >= 1"))
    with pytest.raises(RuleError, match="moves it"):
        along(claim, [denial(claim, from_below=False)], {"N": STAGE})


def test_the_kernel_refuses_a_family_with_no_points_past_its_threshold():
    claim = growth_claim(Statement(stated("T = O(T)", "T >= 1").claim))
    with pytest.raises(RuleError, match="not fixed"):
        conclude_family(claim, [denial(claim, from_below=False)], {"T": STAGE}, STAGE + 1, [])


def test_the_kernel_refuses_to_break_a_side_that_is_not_claimed():
    with pytest.raises(RuleError, match="that side"):
        denial(growth_claim(stated("1 = O(T)", "T >= 1")), from_below=True)
