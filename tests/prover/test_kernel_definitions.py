"""Definitions that may have no solution are refused, and the domain of a term is the documented one."""

import pytest

from regretproof.language.plain.parser import parse_formula
from regretproof.logic.normal import normal
from regretproof.logic.terms import app
from regretproof.prover.kernel.definitions import DefinitionError, check_definitions
from regretproof.prover.kernel.domain import defined
from regretproof.prover.kernel.rules import deduce

INTS = ("k", "m", "n", "C")


def check(text):
    check_definitions([parse_formula(clause, INTS) for clause in text.split(";")])


@pytest.mark.parametrize(
    "text",
    [
        "c = d + 1; d = x",
        "k = floor(x); C[t] = 2 * t for t in 1..k",
        "W[0] = 0; W[1] = 1; W[t+1] = W[t] + W[t-1] for t in 1..n",
        "W[t] = 1 + sum(W[s] for s in 1..t-1) for t in 1..n",
        "W[t] = sum(W[t-1] * s for s in 1..n) for t in 1..n",
        "W[t] = max(W[s] for s in t-2..t-1) for t in 1..n",
        "U[t] = W[t-1] for t in 1..n; W[t] = U[t] for t in 1..n",
        "W[t, j] = W[t-1, j+1] for t in 1..n for j in 1..t",
        "c = sum(c for c in 1..n)",
        "W[t] = W[t-1] + sum(W for W in 1..floor(W[t-1])) for t in 1..n",
    ],
)
def test_a_well_founded_definition_is_accepted(text):
    assert check(text) is None


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("c <= 1", "a definition is"),
        ("c + 1 = x", "a definition is"),
        ("k = x", "integer"),
        ("c = t for t in 1..n", "each index"),
        ("W[n] = 1", "each index"),
        ("W[2*t] = t for t in 1..n", "each index"),
        ("W[t + s] = t for t in 1..n for s in 1..n", "each index"),
        ("W[t] = s for t in 1..n for s in 1..n", "each index"),
        ("W[t, t] = t for t in 1..n for t in 1..n", "name of its own"),
        ("c = c for c in 1..n", "name of its own"),
        ("c = 1; c = 2", "twice"),
        ("W[1] = 1; W[1] = 2", "twice"),
        ("W[sum(1 for s in 1..2)] = 1", "each index"),
        ("W[1] = 1; W[t] = 2 for t in 0..n", "twice"),
        ("W[1] = 1; W[t] = 2 for t in m..n", "twice"),
        ("W[t] = 2 for t in 1..n; W[2] = 1", "twice"),
        ("W[t] = 2 for t in m..n; W[2] = 1", "twice"),
        ("W[1] = 1; W[2] = 1; W[t] = 2 for t in 2..n", "twice"),
        ("c = c + 1", "circular"),
        ("a = b + 1; b = c + 1; c = a + 1", "circular"),
        ("c = W[1]; W[t] = c + 1 for t in 1..n", "circular"),
        ("W[t] = W[t] + 1 for t in 1..n", "circular"),
        ("W[t] = W[t+1] + 1 for t in 1..n", "circular"),
        ("W[t] = W[n] + 1 for t in 1..n", "circular"),
        ("W[t] = U[t] + 1 for t in 1..n; U[t] = W[t] for t in 1..n", "circular"),
        ("W[t] = A[floor(W[t])] for t in 1..n", "circular"),
        ("W[t, j] = W[t-1, floor(W[t, j])] for t in 1..n for j in 1..n", "circular"),
        ("W[t] = 1 + sum(W[s] for s in 1..t) for t in 1..n", "circular"),
        ("W[t] = 1 + sum(W[t-s] for s in 0..1) for t in 1..n", "circular"),
        ("W[t] = 1 + sum(W[t-1] for t in 1..n) for t in 1..n", "circular"),
        ("W[t] = 1 + sum(1 for s in 1..floor(W[t])) for t in 1..n", "circular"),
        ("W[t] = 1 + sum(1 for s in floor(W[t])..1) for t in 1..n", "circular"),
        ("W[t] = 1 + max(W[s] for s in t..t-1) for t in 1..n", "circular"),
        ("c = 1 + sum(c for s in 1..n)", "circular"),
        ("W[t] = 0 for t in 1..floor(W[1])", "range"),
        ("W[t] = 0 for t in floor(W[1])..1", "range"),
        ("W[t] = 0 for t in 1..k; k = floor(W[1])", "range"),
    ],
)
def test_a_definition_that_may_have_no_solution_is_refused(text, reason):
    with pytest.raises(DefinitionError, match=reason):
        check(text)


@pytest.mark.parametrize(
    ("formula", "domain"),
    [
        ("log(x) = 0", "x > 0"),
        ("log2(x) = 0", "x > 0"),
        ("sqrt(x) = 0", "x >= 0"),
        ("0 * (1 / x) = 0", "x != 0"),
        ("factorial(n) = 1", "n >= 0"),
        ("factorial(x) = 1", "x >= 0 and floor(x) = x"),
        ("x^n = 1", "n >= 0 or x != 0"),
        ("x^y = 1", "x > 0 or (x = 0 and y > 0) or (floor(y) = y and (y >= 0 or x != 0))"),
        ("0^0 = 1", "0 = 0"),
        ("(-8)^(1/3) = 1", "0 = 1"),
        *[(f"{op}(A[j] for j in m..n) = 0", "m <= n") for op in ("max", "min", "argmax", "argmin")],
        ("sum(1 / A[j] for j in 1..n) = 0", "(A[j] != 0 for j in 1..n)"),
        ("sum(1 for j in floor(1/x)..floor(1/y)) = 0", "x != 0 and y != 0"),
        ("(1/x if 1/z > 0 else 1/y) = 0", "z != 0 and (x != 0 or 1/z <= 0) and (y != 0 or 1/z > 0)"),
        ("y > 0 and 1/x > 0", "y <= 0 or x != 0"),
        ("y > 0 or 1/x > 0", "y > 0 or x != 0"),
        ("y > 0 implies 1/x > 0", "y <= 0 or x != 0"),
        ("1/x > 0 or y > 0", "x != 0"),
    ],
)
def test_the_domain_is_the_documented_one(formula, domain):
    found, wanted = normal(defined(parse_formula(formula, INTS))), parse_formula(domain, INTS)
    assert deduce(app("=", found, wanted), [])
