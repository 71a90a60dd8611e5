"""Steps that students write on the way to a tail bound, and a false neighbour for each method that takes them."""

import pytest

import regretproof

pytestmark = pytest.mark.slow

COINS = [
    *("n >= 1", "0 < p < 1", "lam > 0", "independent(X[i] for i in 1..n)"),
    *("X[i] in {0, 1} for i in 1..n", "E(X[i]) = p for i in 1..n", "S = sum(X[i] for i in 1..n)"),
]
ANY = ["random(X)", "n >= 1"]
NESTED = ["subset(A, 1..n)", "subset(B, A)", "k in A"]

CLAIMS = [
    ("proved", "log(E(exp(lam*S))) = sum(log(E(exp(lam*X[i]))) for i in 1..n)", COINS),
    ("proved", "Pr(S >= a) <= exp(log(E(exp(lam*S))) - lam*a)", COINS),
    ("proved", "Pr(S >= a) <= exp(-lam*a)*prod(E(exp(lam*X[i])) for i in 1..n)", COINS),
    ("proved", "Pr(S >= a) <= exp(-lam*a)*(1 - p + p*exp(lam))^n", COINS),
    ("refuted", "Pr(S >= a) <= exp(-lam*a)*(1 - p + p*exp(-lam))^n", COINS),
    ("proved", "Pr(not (X[j] <= w for j in 1..n)) <= sum(Pr(X[j] > w) for j in 1..n)", ANY),
    ("proved", "Pr(not (not X[j] > w for j in 1..n)) <= sum(Pr(X[j] > w) for j in 1..n)", ANY),
    ("proved", "Pr(X[j] <= w for j in 1..n) >= 1 - sum(Pr(X[j] > w) for j in 1..n)", ANY),
    ("refuted", "Pr(not (X[j] < w for j in 1..n)) <= sum(Pr(X[j] > w) for j in 1..n)", ANY),
    ("proved", "x[i] <= 1 for i in 1..n", ["x in reals(n)", "norm(x) <= 1"]),
    ("refuted", "x[i] <= 1/n for i in 1..n", ["x in reals(n)", "norm(x) <= 1"]),
    ("proved", "card(B) <= card(A) - 1", [*NESTED, "not (k in B)"]),
    ("refuted", "card(B) <= card(A) - 1", NESTED),
]


@pytest.mark.parametrize(("status", "claim", "given"), CLAIMS)
def test_a_step_gets_its_verdict(status, claim, given):
    assert regretproof.prove(claim, given, ["n", "k"], timeout=120).status == status
