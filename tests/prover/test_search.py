"""The search and its triggers. `search` has no library and no clock: it fails only once its rounds are spent."""

import math

import pytest

from regretproof.language.plain.parser import parse_statement, parse_term
from regretproof.logic.normal import normal
from regretproof.prover.decide import decide
from regretproof.prover.kernel.rules import conclude
from regretproof.prover.search import triggers
from regretproof.prover.search.driver import ROUNDS, Driver, account
from regretproof.prover.search.engine.lemmas import Lemma
from regretproof.prover.search.engine.memo import Memo, MemoStack
from regretproof.prover.search.engine.session import Session
from regretproof.prover.search.engine.tactics import Tactic, TacticTable
from regretproof.prover.search.moves import TACTICS, bounding, extra_facts, potentials, restating, series, summands

INTS = ["N", "n", "k"]
NO_MOVES = TacticTable([])


def search(claim, given, tactics=TACTICS, rounds=2):
    """The methods of a proof that the kernel has accepted, or None."""
    statement = parse_statement(claim, given, INTS)
    driver = Driver(statement, Session(math.inf), tactics=tactics)
    domain = driver.prove_defined(statement.claim, ROUNDS)
    proof = driver.prove(statement.claim, ROUNDS[:rounds])
    if proof is None:
        return None
    conclude(statement, [domain, proof])
    return account(driver.session, [proof]).methods


def without(propose):
    stages = vars(TACTICS).items()
    return TacticTable(**{stage: [t for t in tactics if t.propose is not propose] for stage, tactics in stages})


def test_the_engine_alone_simplifies_and_does_arithmetic():
    assert search("log(x*y) >= log(x)", ["x > 0", "y >= 1"], NO_MOVES) == ("arithmetic",)
    assert search("exp(x) >= 1 + x", [], NO_MOVES) is None


@pytest.mark.parametrize(
    ("propose", "claim", "given"),
    [
        (extra_facts.at_first_indices, "u < v", ["n >= 2", "u < w[t] <= v for t in 2..n"]),
        (series.growing_series, "prod(1 + 1/3^t for t in 1..n) <= 2", ["n >= 1"]),
        (summands.separately, "log(1 + x) + log(1 + y) + 1 + z <= x + y + exp(z)", ["x >= 0", "y >= 0"]),
        (restating.logarithms_of_high_powers, "(2 + u)^11*(1 + u^2) < (2 + v)^14*(1 + v^2)", ["0 < u < v"]),
        (
            potentials.round_by_round,
            "sum(a[t]/(2 + sum(a[s] for s in 1..t)) for t in 1..n) <= log(1 + sum(a[t] for t in 1..n)/2)",
            ["n >= 1", "a[t] >= 0 for t in 1..n"],
        ),
    ],
    ids=lambda value: getattr(value, "__name__", ""),
)
def test_a_tactic_proves_at_once_what_the_others_do_not(propose, claim, given):
    assert search(claim, given)
    assert not search(claim, given, without(propose))


@pytest.mark.parametrize("power", ["3^k", "3^(k - 1)"])
def test_a_built_in_lemma_says_that_a_power_is_an_integer(power):
    problem = f"{power} + 1 <= N", ["k >= 1", f"{power} < N"]
    assert search(*problem, rounds=3)
    assert not search(*problem, without(extra_facts.integrality), rounds=3)


def test_a_built_in_lemma_bounds_what_its_trigger_matches():
    bounds_alone = TacticTable([Tactic(bounding.by_direct_bounds)])
    methods = search("log(u) + log(v) <= 2*log((u + v)/2)", ["u > 0", "v > 0"], bounds_alone)
    assert methods == ("concavity",)


@pytest.mark.parametrize(
    ("trigger", "term", "expected"),
    [
        ("exp(x)", "exp(2*u) - u", [{"x": "2*u"}]),
        ("exp(-x/2)", "exp(u)", [{"x": "-2*u"}]),
        ("log(1 - x)", "log(u) + u", [{"x": "1 - u"}]),
        ("log(1 + x)", "log(u) - log(v)", [{"x": "u/v - 1"}, {"x": "v/u - 1"}]),
        ("log(1 + exp(x))", "log(1 + exp(u - v))", [{"x": "u - v"}]),
        ("log(cosh(x))", "log(1 + exp(u))", []),
        ("log(x) + log(y)", "log(u) + 2*log(v)", []),
        ("a^(k + 1)", "exp(n*log(2))", [{"a": "2", "k": "n - 1"}]),
        ("a^k", "exp(u*log(2))", []),
    ],
)
def test_a_trigger_gives_the_values_of_its_letters(trigger, term, expected):
    found = [letters for letters, _ in triggers.matches(parse_term(trigger), normal(parse_term(term, INTS)))]
    wanted = [{name: normal(parse_term(value, INTS)) for name, value in each.items()} for each in expected]
    assert len(found) == len(wanted) and all(letters in found for letters in wanted)


@pytest.mark.parametrize(
    ("claim", "trigger"),
    [
        ("log(1 + exp(x)) >= x", "log(1 + exp(x))"),
        ("exp(x^2) >= 1", None),
        ("log(1 + n^2) <= exp(n)", None),  # a real number could not stand for n
        ("x^2 >= 0", None),
    ],
)
def test_a_lemma_has_a_trigger_only_where_its_letter_can_be_solved_for(claim, trigger):
    lemma = Lemma("lemma", parse_statement(claim, [], INTS), lambda: None)
    assert lemma.trigger is (parse_term(trigger) if trigger else None)


def test_a_users_lemma_is_found_by_its_own_trigger():
    lemma = "theorem soft-plus: A tangent to the soft plus\n  show log(1 + exp(x)) >= log(2) + x/2\n"
    claim = "sum(log(1 + exp(w*z[j])) for j in 1..N) >= N*log(2) + w/2*sum(z[j] for j in 1..N)"
    verdict = decide(parse_statement(claim, ["N >= 1"], INTS), 60, {"soft-plus": lemma})
    assert (verdict.status, verdict.lemmas) == ("proved", ("soft-plus",))


def test_an_answer_that_met_an_open_question_is_worked_out_again():
    memo = Memo(MemoStack())

    def inner():
        return memo.answer(("inner",), lambda: outer() + 1, None)

    def outer():
        return memo.answer(("outer",), lambda: inner() * 10, 0)

    assert outer() == 10
    assert inner() == 11
