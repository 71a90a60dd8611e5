"""The moves on sums. `search` has no clock, so it fails only once its rounds are spent."""

from fractions import Fraction

import pytest

from regretproof.bounds import library
from regretproof.language.plain.parser import parse_statement, parse_term
from regretproof.language.plain.prooffile import parse_proof
from regretproof.logic.normal import normal
from regretproof.logic.terms import app, num, var
from regretproof.prover.decide import check_proof
from regretproof.prover.library import Library
from regretproof.prover.numeric.samples import Samples
from regretproof.prover.search.support.antidifferences import antidifference, may_have_antidifference

INTS = ["N", "n", "m", "k", "A"]
LIBRARY = Library(library.sources())
WEIGHTS = ["w[j] >= 0 for j in 0..n", "sum(w[j] for j in 0..n) = 1"]


@pytest.fixture
def search(proved_by):
    def run(claim, given, lemmas=tuple, rounds=3):
        return proved_by(parse_statement(claim, given, INTS), rounds, lemmas)

    return run


@pytest.mark.mostly_slow(quick_every=2)
@pytest.mark.parametrize(
    ("method", "claim", "given"),
    [
        ("evaluation", "sum(1/j for j in 1..100) <= 6", []),
        ("closed form", "sum(j^3 for j in 1..n) = sum(j for j in 1..n)^2", ["n >= 0"]),
        ("telescoping", "sum(1/sqrt(j) for j in 1..40000) < 399", []),
        ("convexity", "sum(w[j]*tanh(x[j]^2) for j in 0..n) <= tanh(sum(w[j]*x[j]^2 for j in 0..n))", WEIGHTS),
        (
            "regrouping",
            "sum(f[A[t]] for t in 1..n) = sum(f[i]*sum((1 if A[t] = i else 0) for t in 1..n) for i in 1..N)",
            ["1 <= A[t] <= N for t in 1..n"],
        ),
        ("reindexing", "sum(x[j+1]*y[j+1] for j in m..n) = sum(x[j]*y[j] for j in m+1..n+1)", []),
        ("derivative", "sum(x^j/factorial(j) for j in 0..n) <= exp(x)", ["n >= 0", "x >= 0"]),
    ],
)
def test_a_move_needs_no_library(search, method, claim, given):
    assert method in search(claim, given)


HOLDER = "sum(w[j]*x[j] for j in 0..n)^p <= sum(w[j]*x[j]^p for j in 0..n)", ["x[j] >= 0 for j in 0..n", *WEIGHTS]


@pytest.mark.slow
def test_holders_inequality_is_taken_only_from_a_library_that_offers_it(search):
    claim, given = HOLDER
    assert "holder-means" in search(claim, [*given, "p >= 1"], LIBRARY.unasked)
    assert not search(claim, [*given, "p >= 1"], rounds=2)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("claim", "given"),
    [
        ("sum(w[j]*tanh(x[j]) for j in 0..n) <= tanh(sum(w[j]*x[j] for j in 0..n))", WEIGHTS),
        ("sum(1/j^2 for j in 1..n) <= 1.64", ["n >= 1"]),
        ("sum(j for j in m..n) = (n - m + 1)*(n + m)/2", []),
    ],
)
def test_a_false_claim_is_not_proved_even_with_no_samples_to_warn_of_it(search, claim, given, monkeypatch):
    monkeypatch.setattr(Samples, "allows", lambda self, formula: True)
    assert not search(claim, given, rounds=2)


@pytest.mark.mostly_slow(quick_every=4)
@pytest.mark.parametrize("text", ["j^4", "j*3^j", "1/(j*(j+1)*(j+2))", "j/factorial(j+1)", "j*factorial(j) + 2^j"])
def test_the_steps_of_an_antidifference_are_the_terms(search, text):
    j, body = var("j", integer=True), parse_term(text, ["j"])
    assert may_have_antidifference(body, j)
    primitive = antidifference(body, j)
    for place in (1, 2, 7):
        step = primitive.replacing(j, num(place + 1)) - primitive.replacing(j, num(place))
        assert search(str(app("=", step, body.replacing(j, num(place)))), [], rounds=1)


@pytest.mark.parametrize("text", ["1/j^2", "log(j)", "sqrt(j)", "j^50", "1/(j*(j+1000))", "2^(j^2)"])
def test_sympy_is_spared_a_term_that_is_hopeless_or_large(text):
    assert not may_have_antidifference(parse_term(text, ["j"]), var("j", integer=True))


def test_a_sum_has_one_normal_form_whatever_its_index_is_called():
    forms = {
        normal(parse_term(f"sum(q[{j}]/(2*p[{j}] + 4*q[{j}]) for {j} in 1..n)", INTS) * Fraction(2)) for j in "ijstuv"
    }
    assert len(forms) == 1


@pytest.mark.mostly_slow(quick_every=3)
@pytest.mark.parametrize(
    ("lemma", "body"),
    [
        (
            "telescope",
            "assume n >= 0\nassume c[t] + U[t] <= U[t-1] for t in 0..n-1\n"
            "show sum(c[t] for t in 0..n-1) + U[n-1] <= U[-1] by telescope",
        ),
        (
            "soft-max",
            "assume n >= 1, eta > 0\n"
            "show log(sum(exp(eta*z[j]) for j in 0..n-1))/eta <= max(z[j] for j in 0..n-1) + log(n)/eta"
            " by soft-max with N = n, A[j] = z[j]",
        ),
        (
            "mean-square",
            "assume w[j] >= 0 for j in m..n\n"
            "show sum(w[j]*x[j] for j in m..n)^2 <= sum(w[j]*x[j]^2 for j in m..n)*sum(w[j] for j in m..n)"
            " by mean-square with N = n - m + 1",
        ),
    ],
)
def test_a_named_lemma_moves_to_the_range_of_the_step(lemma, body):
    result = check_proof(parse_proof(f"theorem moved\nintegers m, n\n{body}"), library.sources([lemma]), timeout=60)
    assert (result.status, result.lemmas) == ("proved", (lemma,))
