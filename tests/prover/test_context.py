"""A step among other facts: plain facts, the choice of a view, and idle givens. Nothing here has a clock."""

import math

import pytest

import regretproof
from regretproof.errors import ContradictionError
from regretproof.language.plain.parser import parse_formula, parse_statement
from regretproof.language.plain.prooffile import parse_proof
from regretproof.logic.normal import normal
from regretproof.logic.statement import Statement
from regretproof.prover.kernel.rules import assume, givens
from regretproof.prover.numeric.confirm import admits, failure
from regretproof.prover.numeric.exact import Exact, source_of
from regretproof.prover.numeric.refute import example, refute, seems_to_follow
from regretproof.prover.numeric.samples import Samples
from regretproof.prover.search.driver import ROUNDS, Driver
from regretproof.prover.search.engine.context import Context, Procedures
from regretproof.prover.search.engine.session import Session
from regretproof.prover.search.engine.side_conditions import side_condition
from regretproof.prover.search.engine.simplifier import simplify
from regretproof.prover.search.folding import folded, without_root
from regretproof.prover.search.moves import TACTICS
from regretproof.prover.search.plain_facts import PlainFacts
from regretproof.prover.search.support.as_written import as_written
from regretproof.prover.search.views import Narrowing, PlainKnowledge

INTS = ["N", "n"]
AMPLE = 600
SIZES = "assume N >= 1, n >= 1\n"
WEIGHTS = f"""{SIZES}assume 0 <= z[t, j] <= 1 for t in 1..n for j in 1..N
define p[1, j] = 1/N for j in 1..N
define p[t+1, j] = p[t, j] * exp(-z[t, j]) / Z[t] for t in 1..n for j in 1..N
define Z[t] = sum(p[t, j] * exp(-z[t, j]) for j in 1..N) for t in 1..n
define c[t] = sum(p[t, j] * z[t, j] for j in 1..N) for t in 1..n
"""
IDLE = [
    text.replace("#", str(k))
    for k in range(6)
    for text in ("a# > 0", "a# * b# <= 5", "0 <= y#[t] <= 1 for t in 1..n", "s# = sum(y#[t] for t in 1..n)")
]


def formula(text):
    return parse_formula(text, INTS)


def theorem(body, claim="0 = 0"):
    return parse_proof(f"theorem t\nintegers N, n\n{body}\nshow {claim}", "t.proof").statement


def plain_facts(statement):
    """The normal forms of what is found, all of it from the givens alone."""
    session = Session(math.inf, givens=frozenset(givens(statement)))
    facts, blank = PlainFacts(), Context(session, Procedures(simplify, side_condition, TACTICS.prove), statement)
    names = {name for given in givens(statement) for name in given.free}
    facts.seek(blank, [assume(given) for given in givens(statement)], names)
    assert all(found.hypotheses <= session.givens for found in facts.found.values())
    return {normal(claim) for claim in facts.found}


@pytest.mark.parametrize(
    ("body", "wanted"),
    [
        (
            WEIGHTS,
            [
                "p[t, j] > 0 for t in 1..n+1 for j in 1..N",
                "p[t, j] <= 1 for t in 1..n+1 for j in 1..N",
                "sum(p[t, j] for j in 1..N) = 1 for t in 1..n+1",
                "Z[t] > 0 for t in 1..n",
                "c[t] <= 1 for t in 1..n",
            ],
        ),
        (f"{SIZES}assume W[0] = 2\nassume W[t] = W[t-1] + g[t]^2 for t in 1..n", ["W[t] > 0 for t in 0..n"]),
        (f"{SIZES}define F[0] = 1, F[1] = 1, F[t+2] = F[t+1] + F[t] for t in 0..n-1", ["F[t] >= 1 for t in 0..n"]),
        (
            f"{SIZES}assume D > 0\ndefine x[1] = 0, x[t+1] = max(-D, min(D, x[t] - g[t])) for t in 1..n",
            ["x[t] <= D for t in 1..n+1", "x[t] >= -D for t in 1..n+1"],
        ),
        (
            f"{SIZES}define W[t] = sum(exp(sum(z[s, j] for s in 1..t)) for j in 1..N) for t in 0..n",
            ["W[0] = N", "W[t] > 0 for t in 0..n"],
        ),
        (
            "assume 1 <= n <= N, w[n] >= 1\nassume w[j] >= 0 for j in 1..N\ndefine W = sum(w[j] for j in 1..N)",
            ["W >= w[n]"],
        ),
        (f"{SIZES}define up[t] = (1 if exp(g[t]) > t else 0) for t in 1..n", ["up[t] in {0, 1} for t in 1..n"]),
        ("assume sum(u[j] for j in 1..N) = 1", ["N >= 1"]),
        ("assume abs(g[t]) <= G for t in 1..n", ["-G <= g[t] <= G for t in 1..n"]),
    ],
)
def test_plain_facts_are_found(body, wanted):
    assert plain_facts(theorem(body)) >= {normal(formula(text)) for text in wanted}


def test_a_proposal_that_fails_only_after_many_rounds_is_not_a_fact():
    statement = theorem(f"{SIZES}define x[0] = 100, x[t+1] = x[t] - 1 for t in 0..n-1")
    assert Samples.draw(statement).allows(formula("x[t] > 0 for t in 0..n"))
    assert plain_facts(statement) == set()


def test_a_step_needs_no_word_about_the_weights():
    statement = theorem(WEIGHTS, "log(p[n+1, 1]) <= 0")
    driver = Driver(statement, Session(math.inf))
    assert driver.prove_defined(statement.claim, ROUNDS[:2]).hypotheses <= driver.session.givens
    assert driver.prove(statement.claim, ROUNDS[:2]).hypotheses <= driver.session.givens


def test_the_least_view_unfolds_only_what_the_goal_needs():
    statement = theorem(f"{WEIGHTS}define paid = sum(c[t] for t in 1..n)", "paid <= sum(b[t]^2 for t in 1..n)")
    needed, idle = map(formula, ("c[t] <= b[t]^2 for t in 1..n", "log(Z[t]) <= c[t]^2 for t in 1..n"))
    known = PlainKnowledge([assume(each) for each in (*givens(statement), needed, idle)], [], list)
    (view,) = Narrowing(statement, known, statement.claim, Session(math.inf)).likeliest()
    assert [each.claim for each in view.unfolded] == [statement.definitions[-1]]
    assert [each.claim for each in view.results] == [needed]


def test_a_term_is_below_its_sum_by_the_definition_whatever_the_steps_say_of_that_sum():
    total = "define W[t] = sum(exp(c[t] * z[t, j]) for j in 1..N) for t in 1..n"
    statement = theorem(WEIGHTS + total, "c[n] * z[n, 1] <= log(W[n])")
    step = assume(formula("W[t] >= N for t in 1..n"))
    known = PlainKnowledge([*map(assume, givens(statement)), assume(formula("W[n] >= N * exp(c[n])")), step], [], list)
    (view,) = Narrowing(statement, known, statement.claim, Session(math.inf)).by_definition()
    assert [each.claim for each in view.unfolded] == [statement.definitions[-1]]
    assert not view.results


@pytest.mark.parametrize(("relation", "follows"), [("<=", True), ("<", False)])
def test_named_facts_are_added_up_as_written(relation, follows):
    goal = formula(f"2 * a[t] {relation} b[t] + sum(z[s] for s in 1..n) for t in 1..n")
    facts = ("a[t] <= b[t] for t in 1..n", "a[t] <= sum(z[s] for s in 1..n) for t in 1..n")
    proof = as_written(Session(math.inf), goal, [assume(formula(each)) for each in facts], [])
    assert (proof is not None and proof.claim is goal and len(proof.hypotheses) == len(facts)) == follows


def likeliest(statement, *steps):
    proved = [assume(formula(step)) for step in steps]
    known = PlainKnowledge([*map(assume, givens(statement)), *proved], [], lambda: proved)
    (view,) = Narrowing(statement, known, statement.claim, Session(math.inf)).likeliest()
    return view


def test_a_step_that_gives_a_name_of_the_goal_another_formula_is_rewritten_with():
    step = "best = sum(a[t]^2 for t in 1..n)"
    view = likeliest(theorem(f"{SIZES}define best = sum(b[t] for t in 1..n)", "best >= 0"), step)
    assert [each.claim for each in view.unfolded] == [formula(step)]


def test_a_step_size_that_facts_share_stays_a_name():
    statement = theorem(f"{SIZES}define h[t] = 1/t for t in 1..n", "R <= 2*n")
    view = likeliest(statement, "R <= 1/h[n] + sum(h[t]*q[t] for t in 1..n)", "sum(h[t]*q[t] for t in 1..n) <= n")
    assert statement.definitions[0] in [each.claim for each in view.given]
    assert [normal(each.claim) for each in view.unfolded] == [normal(formula("h[n] = 1/n"))]


def test_a_descent_finds_a_failure_that_random_points_miss():
    statement = parse_statement("(x - 3.3)^2 + (y - 1.7)^2 + (z - 2.4)^2 >= 1/4")
    assert seems_to_follow(statement)
    assert seems_to_follow(statement, thorough=True) is False


@pytest.mark.parametrize(
    ("claim", "given"),
    [
        ("sum(a[j] for j in 1..N) >= 1", ["1 <= n <= N", "a[n] = 1", "a[j] >= 0 for j in 1..N"]),
        ("w[n+1] <= W[1]", ["n >= 1", "W[t+1] <= W[t] for t in 1..n", "W[t] >= w[t] for t in 1..n+1"]),
        (
            "W[n+1] <= W[1] * exp(-sum(c[t] for t in 1..n))",
            ["n >= 1", "W[t] > 0 for t in 1..n+1", "W[t+1] <= W[t] * (1 - c[t]) for t in 1..n"],
        ),
        (
            "sum(b[j]^2 for j in 1..N) <= sum(a[j]^2 for j in 1..N) + N",
            [
                "N >= 1",
                "b[j]^2 <= (a[j] + r[j])^2 for j in 1..N",
                "-1 <= r[j] <= 1 for j in 1..N",
                "sum(a[j]*r[j] for j in 1..N) <= 0",
            ],
        ),
    ],
)
def test_the_usual_steps_of_a_potential_argument_take_few_moves(claim, given):
    statement = parse_statement(claim, given, INTS)
    assert Driver(statement, Session(math.inf)).prove(statement.claim, ROUNDS[:4])


def test_a_definition_that_a_fact_spells_out_is_folded():
    clause = formula("gap[t] = sum((x[t, i] - u[i])^2 for i in 1..N) for t in 1..n+1")
    spelt_out = formula("sum((x[s+1, k] - u[k])^2 for k in 1..N) <= D for s in 1..n")
    assert normal(folded(spelt_out, clause)) is normal(formula("gap[s+1] <= D for s in 1..n"))
    assert folded(formula("sum((x[s, k] + u[k])^2 for k in 1..N) <= D for s in 1..n"), clause) is None


def test_a_root_inside_a_sum_is_solved_for():
    assert normal(without_root(formula("h = log(1 + sqrt(B))"))) is normal(formula("(exp(h) - 1)^2 = B"))
    assert without_root(formula("h = sqrt(1 + B)")) is None


def test_a_fact_about_a_running_total_does_not_feed_on_itself():
    statement = theorem(
        f"{SIZES}assume a[t] > 0 for t in 1..n\nassume S[t] >= 0 for t in 0..n\n"
        "assume sum(a[s]/sqrt(S[s]) for s in 1..t) <= 2*sqrt(S[t]) for t in 0..n",
        "sum(a[t]/sqrt(S[t]) for t in 1..n) <= 2*sqrt(S[n])",
    )
    assert Driver(statement, Session(math.inf)).prove(statement.claim, ROUNDS[:2])


def test_cancellation_inside_a_recurrence_does_not_make_a_true_step_look_false():
    body = WEIGHTS.replace("exp(-z[t, j]) / Z[t]", "(1 + r[t, j]/2)")
    statement = theorem(f"{body}define r[t, j] = c[t] - z[t, j] for t in 1..n for j in 1..N")
    assert Samples.draw(statement).allows(formula("sum(p[t, j] * r[t, j] for j in 1..N) = 0 for t in 1..n"))


def test_idle_hypotheses_are_no_part_of_a_proof_but_a_chain_through_other_names_is():
    statement = parse_statement("x <= z", [*IDLE[:12], "x <= u", *IDLE[12:], "u <= v", "v <= z"], INTS)
    proof = Driver(statement, Session(math.inf)).prove(statement.claim, ROUNDS[:1])
    assert proof.hypotheses == {formula(text) for text in ("x <= u", "u <= v", "v <= z")}


@pytest.mark.parametrize("given", [["x > 0"], ["x <= u", "u^2 <= 9"], ["x = sqrt(w)", "w >= n", "n >= 4"]])
def test_a_counterexample_among_idle_hypotheses_meets_them_all(given):
    statement = parse_statement("x^2 <= x + 1", [*IDLE, *given], INTS)
    exact = Exact(source_of(refute(statement, AMPLE, quick=True).point))
    assert admits(exact, statement.hypotheses)
    assert failure(exact, statement.claim)


def test_a_hypothesis_that_looks_idle_can_rule_out_every_counterexample():
    assert refute(parse_statement("x <= 1", [*IDLE, "x <= u", "u <= 1"], INTS), AMPLE, quick=True) is None


def test_an_example_meets_every_group_of_hypotheses_at_once():
    chancy = [f"q{k}^3 - 3*q{k} > 1" for k in range(20)]
    statement = Statement(formula("0 = 0"), parse_statement("0 = 0", [*IDLE, *chancy], INTS).hypotheses)
    assert admits(Exact(source_of(example(statement, AMPLE))), statement.hypotheses)


@pytest.mark.parametrize("claim", ["x^2 >= 0", "x > 1"])
def test_a_contradiction_among_idle_hypotheses_is_still_refused(claim):
    with pytest.raises(ContradictionError):
        regretproof.prove(claim, [*IDLE, "u > 1", "u < 0"], INTS, timeout=60)
