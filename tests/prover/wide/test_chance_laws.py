"""The laws of independence and existence: what they ask for, and what they refuse."""

import math

import pytest

from regretproof.language.plain.parser import parse_statement
from regretproof.logic.terms import app, conjuncts, subterms
from regretproof.prover.kernel.rules import RuleError
from regretproof.prover.kernel.wide.rules import law
from regretproof.prover.search.engine.session import Session
from regretproof.prover.wide.deciding import knowledge_of

INTEGERS = ["n", "K", "i", "j", "J", "T", "d"]
FAMILY = "independent(X[t] for t in 1..n)"


def read(term, *given):
    statement = parse_statement(f"{term} = {term}", given, INTEGERS)
    return statement, statement.claim.args[0]


def indices_are_apart(name, term, declaration, *given):
    """Whether the law's conditions on indices follow from the givens."""
    statement, whole = read(term, declaration, *given)
    rule = law(name, statement.hypotheses[0], *(whole.args if whole.op == "*" else [whole]))
    knowledge = knowledge_of(statement, Session(math.inf))
    conditions = [each for each in conjuncts(rule.claim.args[0]) if not any(p.op == "exists" for p in subterms(each))]
    return all(knowledge.core(each, 2) for each in conditions)


@pytest.mark.parametrize(
    ("term", "given", "holds"),
    [
        ("X*exp(Y)", ["independent(X, Y)"], True),
        ("X*(X + Y)", ["independent(X, Y)"], False),
        ("X[1]*X[2]", [FAMILY, "n >= 2"], True),
        ("X[1]*X[2]", [FAMILY, "n >= 1"], False),
        ("X[i]*X[j]", [FAMILY, "1 <= i < j <= n"], True),
        ("X[i]*X[j]", [FAMILY, "1 <= i <= j <= n"], False),
        ("X[n]*sum(X[t] for t in 1..n-1)", [FAMILY, "n >= 1"], True),
        ("X[n]*sum(X[t] for t in 1..n)", [FAMILY, "n >= 1"], False),
        ("X[j]*sum(X[j] for j in 1..n)", [FAMILY, "1 <= j <= n"], False),
        ("X[1]*max(X[t] for t in 1..n-1)", [FAMILY, "n = 1"], False),  # an empty maximum reads its first index
        ("X[1, 1]*X[2, 1]", [FAMILY, "n >= 2"], True),
        ("X[1, 1]*X[1, 2]", [FAMILY, "n >= 2"], False),  # one row
        ("X[1, 1]*X[1, 2]", ["independent(X[t, k] for t in 1..n for k in 1..2)", "n >= 1"], True),
        ("X[1]*X[2]", ["independent(X, Y)"], False),
        ("X[J]*Y", ["independent(X, J, Y)"], True),
        ("X[J]*J", ["independent(X, J, Y)"], False),
        ("X[d + 1]*Y", ["independent(X, Y)", "X in reals(d)"], False),  # past the vector's end
        ("norm(X)*Y", ["independent(X, Y)", "X in reals(d)"], True),
    ],
)
def test_the_product_rule_needs_disjoint_members(term, given, holds):
    assert indices_are_apart("independence", term, *given) == holds


@pytest.mark.parametrize(
    ("term", "holds"),
    [
        ("prod(exp(X[t]) for t in 1..n)", True),
        ("prod(X[t] for t in 0..n)", False),
        ("prod(X[t]*X[t+1] for t in 1..n-1)", False),
        ("prod(X[1] for t in 1..n)", False),
    ],
)
def test_the_factors_of_a_long_product_read_different_members(term, holds):
    assert indices_are_apart("independence over a range", term, FAMILY, "n >= 1") == holds


@pytest.mark.parametrize(
    ("term", "given"),
    [
        ("X*Z", ["independent(X, Y)", "random(Z)"]),
        ("X*Y", ["random(X, Y)"]),
        ("X[J]*X[1]", [FAMILY, "random(J)"]),
        ("sum(X[t] for t in 1..T)*X[n]", ["independent(X[t] for t in 1..n)", "random(T)"]),
        ("X[1]*X[2]", ["independent(X[t] for t in 1..T)", "random(T)"]),
        ("E[1](X)*Y", ["independent(X, Y)"]),
        ("prod(X[t] for t in 1..T)", [FAMILY, "random(T)"]),
        ("sum(X[t] for t in 1..n)", [FAMILY]),
    ],
)
def test_the_product_rule_refuses_what_it_cannot_place(term, given):
    statement, whole = read(term, *given)
    with pytest.raises(RuleError):
        if whole.op == "*":
            law("independence", statement.hypotheses[0], *whole.args)
        else:
            law("independence over a range", statement.hypotheses[0], whole)


@pytest.mark.parametrize(
    ("mean", "needed"),
    [
        ("E(2*X - abs(Y)/c)", ["E(X)", "E(Y)"]),
        ("E(X*Y)", ["E(X*Y)"]),
        ("E(c/X)", ["E(c/X)"]),
        ("E(sum(Z[t] for t in 1..T))", ["E(sum(Z[t] for t in 1..T))"]),
        ("E(X if X*Y > 0 else 1)", ["E(X)"]),
        ("E(E[1](X))", ["E(X)"]),
        ("Var(X)", ["E(X^2)"]),
    ],
)
def test_only_linear_growth_keeps_a_mean(mean, needed):
    given = "random(X, Y, Z, T)"
    condition = law("linear growth", read(mean, given)[1]).claim.args[0]
    assert conjuncts(condition) == [app("exists", read(each, given)[1]) for each in needed]


def test_domination_is_of_the_size_at_almost_every_outcome():
    _, both = read("Var(X) + Y", "random(X, Y)")
    (x,), y = both.args[0].args, both.args[1]
    condition = law("domination", both.args[0], y).claim.args[0]
    assert condition.args == (app("exists", app("E", y)), app("surely", app("<=", app("abs", x**2), y)))


@pytest.mark.parametrize("name", ["linear growth", "integrable"])
def test_the_laws_of_existence_are_about_expectations_alone(name):
    with pytest.raises(RuleError):
        law(name, read("min(f(y) for y in reals)", "function(f)")[1])
