"""A false claim is mended by the slip that was made, and the mended claim is proved."""

import pytest

from regretproof.language.plain.parser import parse_statement
from regretproof.prover.repairs.finding import find_repair

VECTORS = ["w in reals(d)", "x in reals(d)"]
SLIPS = [
    ("dot(w, x) = norm(w)*norm(x)", VECTORS, "`=` should be `<=`"),
    ("log(1 + x) >= x", ["x > 0"], "`>=` should be `<=`"),
    ("exp(x) > 1 + x", [], "`>` should be `>=`"),
    ("(a - b)^2 = a^2 + 2*a*b + b^2", [], "a sign is wrong"),
    ("norm(w + c*x)^2 = norm(w)^2 + 2*c*dot(w, x) + c*norm(x)^2", VECTORS, "a square is missing: `c` should be `c^2`"),
    ("(a + b)^3 = a^3 + 7*a^2*b + 3*a*b^2 + b^3", [], "`7` should be `3`"),
    ("(a + 2*b)^2 = a^2 + a*b + 4*b^2", [], "a factor 4 is missing"),
    ("log(prod(G[j] for j in 1..s)) = sum(log(G[s]) for j in 1..s)", ["s >= 1", "G[j] > 0 for j in 1..s"], "`G[s]`"),
    ("sum(a[t] - a[t-1] for t in 1..s) = a[s] - a[1]", ["s >= 1"], "should start at `2`"),
    ("R <= 4*B^2*log(s) + 1", ["s >= 1", "R <= 4*B^2*(1 + log(s))"], "a bracket is missing"),
    ("R <= N/eta + eta*T", ["eta > 0", "N > 0", "T > 0", "eta*R <= N^2 + eta^2*T"], "a square is missing"),
    ("log(N*exp(-c*L)) = N - c*L", ["N > 0"], "a logarithm is missing"),
    ("Z - nu*G*Z = Z*(1 - v*G)", [], "`v`"),
    ("c*(a + b) = c*a + b", [], "`b` should be `c*b`"),
    ("Var(X) = X^2 - E(X)^2", ["random(X)"], "an expectation is missing"),
    ("(u[t] + 1)^2 = u[t]^2 + 2*u[t+1] + 1 for t in 1..s", ["s >= 1"], "`u[t + 1]` should be `u[t]`"),
]


@pytest.mark.mostly_slow(quick_every=3)
@pytest.mark.parametrize(("claim", "given", "words"), SLIPS)
def test_the_repair_names_the_slip(claim, given, words):
    statement = parse_statement(claim, given, ["s"])
    repair = find_repair(statement, 30)
    assert repair and words in repair.change
    assert repair.formula is not statement.claim and repair.formula.op in (statement.claim.op, "<=", ">=")


@pytest.mark.parametrize("claim", ["a = b", "a[s] <= a[s+1]", "x*y = z + 3"])
def test_making_both_sides_the_same_is_no_repair(claim):
    assert find_repair(parse_statement(claim, [], ["s"]), 30) is None
