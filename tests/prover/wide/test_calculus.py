"""Derivatives, integrals and series. The labels are model-labelled."""

import pytest

from regretproof import prove
from regretproof.errors import InputError
from regretproof.language.plain.parser import declarations_in, parse_formula, parse_term
from regretproof.logic.terms import ONE, conjuncts, num
from regretproof.prover.kernel.rules import RuleError
from regretproof.prover.kernel.wide.rules import law

INTS = ["n", "N", "k"]
CLAIMS = [
    ("proved", "diff(log(1 - p + p*exp(s)), s) = p*exp(s)/(1 - p + p*exp(s))", "0 <= p <= 1"),
    (
        "proved",
        "diff(log(sum(exp(eta*L[i]) for i in 1..N)), eta)"
        " = sum(L[i]*exp(eta*L[i]) for i in 1..N)/sum(exp(eta*L[i]) for i in 1..N)",
        "N >= 1",
    ),
    ("proved", "sum(1/sqrt(t) for t in 1..n) <= 1 + integral(1/sqrt(x) for x in 1..n)", "n >= 1"),
    ("proved", "sum(1/t^2 for t in 1..inf) <= 2", ""),
    ("proved", "integral(exp(-x^2/2) for x in a..inf) <= exp(-a^2/2)/a", "a > 0"),
    ("proved", "integral(p^k*(1 - p)^(n - k) for p in 0..1) = 1/((n + 1)*binom(n, k))", "n >= 0; 0 <= k <= n"),
    ("refuted", "diff(log(1 + exp(-y*z)), z) = y/(1 + exp(y*z))", "y in {-1, 1}"),
    ("refuted", "sum(1/t for t in 1..n) <= integral(1/x for x in 1..n+1)", "n >= 1"),
    ("refuted", "diff(a/eta + eta, eta) = 0", "a > 0; eta = 1"),
    ("undefined", "integral(1/x^2 for x in -1..1) = -2", ""),
    ("undefined", "sum(q^k for k in 0..inf) = 1/(1 - q)", "q > 0; q != 1"),
    ("proved", "diff(log(N)/eta + eta*T/8, eta) = T/8 - log(N)/eta^2", "eta > 0; N >= 1; T>=1"),
    ("proved", "diff(diff(log(1 - p + p*exp(s)), s), s) <= 1/4", "0 <= p <= 1"),
    ("proved", "sum(1/t for t in 1..n) <= 1 + integral(1/x for x in 1..n)", "n >= 1"),
    ("proved", "integral(1/x for x in 1..n+1) <= sum(1/t for t in 1..n)", "n >= 1"),
    ("proved", "sum(q^k for k in 0..inf) = 1/(1-q)", "0 <= q < 1"),
    ("proved", "sum(k*q^k for k in 1..inf) = q/(1-q)^2", "0 < q < 1"),
    ("proved", "integral(exp(-lam*x) for x in 0..inf) = 1/lam", "lam > 0"),
    ("proved", "integral(x*exp(-x^2/2) for x in a..inf) = exp(-a^2/2)", "a >= 0"),
    ("proved", "integral(exp(-x^2/2) for x in -inf..inf) = sqrt(2*pi)", ""),
    ("proved", "sum(1/t^2 for t in 1..n) <= sum(1/t^2 for t in 1..inf)", "n >= 1"),
    ("proved", "sum(1/t^2 for t in 1..inf) = pi^2/6", ""),
    ("proved", "sum(x^k/factorial(k) for k in 2..inf) = exp(x) - 1 - x", ""),
    ("proved", "integral(1/sqrt(x) for x in 0..T) = 2*sqrt(T)", "T > 0"),
    ("proved", "sum(log(t) for t in 1..n) >= integral(log(x) for x in 1..n)", "n >= 1"),
    ("proved", "sum(exp(-t^2) for t in 1..n) <= integral(exp(-x^2) for x in 0..n)", "n >= 1"),
    ("proved", "diff(x*log(x), x) = 1 + log(x)", "x > 0"),
    ("proved", "eta = sqrt(a/b)", "a > 0; b > 0; eta > 0; diff(a/eta + b*eta, eta) = 0"),
    ("proved", "sum(2^(-k) for k in 1..inf) = 1", ""),
    ("proved", "sum(1/(k*(k+1)) for k in 1..inf) = 1", ""),
    ("proved", "sum(exp(-c*t) for t in 1..inf) <= 1/c", "c > 0"),
    ("proved", "diff(max(0, 1 - z), z) = -1", "z < 1"),
    ("proved", "integral(exp(-x^2) for x in 0..1) <= 1", ""),
    ("proved", "sum(1/t^3 for t in 1..inf) <= 3/2", ""),
    ("undefined", "diff(abs(x), x) = 1", "x >= 0"),
    ("undefined", "diff(x^(3/2), x) = 3/2*sqrt(x)", "x >= 0"),
    ("undefined", "sum(1/t for t in 1..inf) >= 1", ""),
    ("undefined", "sum((-1)^k/k for k in 1..inf) = -log(2)", ""),
    ("undefined", "integral(1/x for x in 0..1) >= 0", ""),
    ("undefined", "integral(exp(-lam*x) for x in 0..inf) = 1/lam", "lam != 0"),
    ("undefined", "integral(x for x in a..b) = (b^2 - a^2)/2", ""),
    ("refuted", "sum(1/t^2 for t in 1..inf) <= 3/2", ""),
    ("refuted", "sum(q^k for k in 1..inf) = 1/(1-q)", "0 < q < 1"),
    ("refuted", "integral(x^2 for x in 0..a) = a^3/2", "a > 0"),
    ("refuted", "diff(log(sum(exp(eta*L[i]) for i in 1..N)), eta) = sum(L[i] for i in 1..N)/N", "N >= 1"),
    ("refuted", "integral(exp(-x^2/2) for x in 0..inf) = sqrt(2*pi)", ""),
]


@pytest.mark.mostly_slow(quick_every=4)
@pytest.mark.parametrize(("status", "claim", "given"), CLAIMS)
def test_a_claim_gets_its_verdict(status, claim, given):
    assert prove(claim, given=given.split("; ") if given else [], ints=INTS, timeout=30).status == status


def conditions(name, *texts):
    return {str(part) for part in conjuncts(law(name, *[parse_term(text, INTS) for text in texts]).claim.args[0])}


def test_a_pole_that_cancels_still_has_no_derivative():
    assert "x != 0" in conditions("derivative", "diff(x/x, x)")
    assert "a > 0" in conditions("derivative", "diff(a^x, x)")
    assert "x > 0" in conditions("derivative", "diff(diff(0*log(x), x), x)")


def test_a_primitive_must_be_continuous_on_the_whole_interval():
    assert "x != 0 for x in -1..1" in conditions("antiderivative", "integral(1/x^2 for x in -1..1)", "-1/x")


@pytest.mark.parametrize(
    ("name", "texts"),
    [
        ("derivative", ["diff(floor(x), x)"]),
        ("derivative", ["integral(x for x in 0..1)"]),
        ("convergence", ["sum(1/(1 + exp(-k)) for k in 1..inf)"]),
        ("convergence", ["integral(1 if x > 0 else 0 for x in 0..1)"]),
        ("antiderivative", ["sum(1/k^2 for k in 1..inf)", "-1/k"]),
        ("telescope", ["integral(1/x^2 for x in 1..inf)", "1/x"]),
        ("order-of-totals", ["1", "integral(x for x in 0..1)", "1", "integral(x for x in 0..2)"]),
        ("rectangles-above", ["integral(x for x in 0..n)", "sum(t for t in 0..n)"]),
        ("rectangles-above", ["integral(x for x in 0..a)", "sum(t for t in 0..n-1)"]),
        ("split-total", ["sum(1/k^2 for k in 1..inf)", "3/2"]),
        ("divergence", ["integral(1/x for x in 1..2)", "1", "1"]),
    ],
)
def test_a_law_refuses_a_wrong_shape(name, texts):
    with pytest.raises(RuleError):
        conditions(name, *texts)


def test_a_classical_value_takes_only_integers_for_its_integers():
    with pytest.raises(TypeError, match="integer"):
        law("beta", ONE / num(2), ONE)


def derivative(text, *definitions):
    return str(parse_formula(text, INTS, declarations_in([], [text], definitions)))


def test_a_defined_name_unfolds_under_a_derivative():
    assert derivative("diff(G, x) = F", "F = x^2", "G = F + c") == "diff(x^2 + c, x) = F"
    assert derivative("diff(diff(F, x), x) = 2", "F = x^2") == "diff(diff(x^2, x), x) = 2"


def test_a_name_is_constant_in_a_variable_that_a_quantifier_binds():
    assert derivative("diff(F, x) = 0 for x in reals", "F = x^2") == "diff(F, x) = 0 for x in reals"


def test_a_recursion_in_the_variable_is_refused():
    with pytest.raises(InputError, match="W depends on x"):
        derivative("diff(W[n], x) = 0", "W[0] = 1", "W[t] = x*W[t-1] for t in 1..n")
