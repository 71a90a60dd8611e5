"""Finite sets and filters. The labels are model-labelled."""

import pytest

from regretproof import prove
from regretproof.errors import InputError
from regretproof.language.plain.parser import declarations_in, parse_statement, parse_term
from regretproof.logic.terms import app
from regretproof.prover.kernel.rules import RuleError
from regretproof.prover.kernel.wide.rules import law

INTS = ["n", "N", "k", "K", "t"]
CLAIMS = [
    ("proved", "card(S) <= card(T)", ["subset(S, T)", "subset(T, 1..N)", "N >= 1"]),
    (
        "proved",
        "card(C[t+1]) <= card(C[t])/2",
        [
            "N >= 1",
            "subset(C[t], 1..N)",
            "h[i] in {-1, 1} for i in 1..N",
            "y in {-1, 1}",
            "C[t+1] = {i for i in C[t] if h[i] = y}",
            "y*sum(h[i] for i in C[t]) <= 0",
        ],
    ),
    (
        "proved",
        "k in C[t] for t in 1..n+1",
        [
            "n >= 1",
            "N >= 1",
            "subset(C[1], 1..N)",
            "k in C[1]",
            "C[t+1] = {i for i in C[t] if h[t, i] = y[t]} for t in 1..n",
            "y[t] = h[t, k] for t in 1..n",
        ],
    ),
    (
        "proved",
        "sum(w[i] for i in S) <= sum(w[i] for i in 1..N)",
        ["N >= 1", "subset(S, 1..N)", "w[i] >= 0 for i in 1..N"],
    ),
    (
        "proved",
        "card({i for i in 1..N if i in A or i in B}) <= card(A) + card(B)",
        ["N >= 1", "subset(A, 1..N)", "subset(B, 1..N)"],
    ),
    (
        "proved",
        "card({i for i in 1..N if i in A or i in B}) + card({i for i in A if i in B}) = card(A) + card(B)",
        ["N >= 1", "subset(A, 1..N)", "subset(B, 1..N)"],
    ),
    ("proved", "max(a[i] for i in S) <= max(a[i] for i in 1..N)", ["N >= 1", "subset(S, 1..N)", "card(S) >= 1"]),
    ("proved", "sum(a[i] for i in S) <= card(S)*max(a[i] for i in S)", ["N >= 1", "subset(S, 1..N)", "k in S"]),
    ("proved", "min(a[i] for i in S) <= a[k]", ["subset(S, 1..N)", "k in S"]),
    ("proved", "sum(a[i] for i in S)^2 <= card(S)*sum(a[i]^2 for i in S)", ["N >= 1", "subset(S, 1..N)"]),
    (
        "proved",
        "sum(card({t for t in 1..n if A[t] = i}) for i in 1..K) = n",
        ["n >= 1", "K >= 1", "1 <= A[t] <= K for t in 1..n"],
    ),
    (
        "proved",
        "sum(w[i] for i in 1..N if a[i] > 0) + sum(w[i] for i in 1..N if a[i] <= 0) = sum(w[i] for i in 1..N)",
        ["N >= 1"],
    ),
    ("proved", "card(S) = 0 implies sum(a[i] for i in S) = 0", ["subset(S, 1..N)"]),
    ("proved", "card(S) < card(T)", ["subset(S, T)", "subset(T, 1..N)", "k in T", "not k in S"]),
    ("proved", "subset(C[n+1], C[1])", ["n >= 1", "subset(C[1], 1..N)", "subset(C[t+1], C[t]) for t in 1..n"]),
    (
        "proved",
        "card(C[n+1]) <= N",
        ["n >= 1", "N >= 1", "C[1] = {i for i in 1..N}", "C[t+1] = {i for i in C[t] if h[t, i] = y[t]} for t in 1..n"],
    ),
    ("proved", "card({i for i in 1..N if i <= k}) = k", ["0 <= k <= N"]),
    ("proved", "sum(w[i] for i in S) >= w[k]", ["subset(S, 1..N)", "k in S", "w[i] >= 0 for i in 1..N"]),
    ("proved", "sum(w[i] for i in S) > 0", ["subset(S, 1..N)", "card(S) >= 1", "w[i] > 0 for i in 1..N"]),
    ("proved", "argmin(a[i] for i in S) in S", ["subset(S, 1..N)", "k in S"]),
    ("proved", "prod(1 - eps for i in S) = (1 - eps)^card(S)", ["subset(S, 1..N)", "0 < eps < 1"]),
    (
        "proved",
        "sum(exp(-eta*L[i]) for i in 1..N) >= card(S)*exp(-eta*m)",
        ["eta > 0", "subset(S, 1..N)", "L[i] <= m for i in S"],
    ),
    (
        "proved",
        "card({t for t in 1..n if y[t] != p[t]}) = sum(abs(y[t] - p[t]) for t in 1..n)/2",
        ["y[t] in {-1, 1} for t in 1..n", "p[t] in {-1, 1} for t in 1..n"],
    ),
    ("proved", "log(card(S)) <= log(N)", ["subset(S, 1..N)", "k in S"]),
    ("refuted", "card(C[t+1]) < card(C[t])", ["subset(C[t], 1..N)", "subset(C[t+1], C[t])"]),
    (
        "refuted",
        "card(C[t+1]) <= card(C[t])/2 for t in 1..n",
        ["n>=1", "subset(C[1], 1..N)", "C[t+1] = {i for i in C[t] if h[t, i] = y[t]} for t in 1..n"],
    ),
    ("refuted", "card(S) >= 1", ["N >= 1", "subset(S, 1..N)"]),
    ("undefined", "sum(a[i] for i in S)/card(S) <= max(a[i] for i in 1..N)", ["N >= 1", "subset(S, 1..N)"]),
    ("proved", "sum(log(a[i]) for i in 1..N if a[i] > 0) <= sum(abs(a[i]) for i in 1..N)", ["N >= 1"]),
]


@pytest.mark.mostly_slow(quick_every=4)
@pytest.mark.parametrize(("status", "claim", "given"), CLAIMS)
def test_a_claim_gets_its_verdict(status, claim, given):
    ints = [*INTS, "A"] if "A[t]" in claim else INTS
    assert prove(claim, given=given, ints=ints, timeout=30).status == status


@pytest.mark.parametrize(
    ("name", "text"), [("confined", "prod(a[i] for i in S)"), ("extreme over a set", "min(x^2 for x in reals)")]
)
def test_a_law_refuses_a_wrong_shape(name, text):
    term = parse_term(text, INTS, declarations_in(["subset(S, 1..N)"]))
    with pytest.raises(RuleError):
        law(name, term, *([app("span", 1, 2)] if name == "confined" else []))


def test_a_size_that_is_declared_in_terms_of_itself_is_read_or_refused():
    assert parse_statement("card(S) >= 0", ["subset(S, 1..card(S))"]).wide
    with pytest.raises(InputError, match="itself holds a vector"):
        parse_statement("norm(x) >= 0", ["x in reals(floor(norm(x)))"])
