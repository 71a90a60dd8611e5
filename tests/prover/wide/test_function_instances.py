"""Instances with functions, convex sets, vectors and finite sets. The truth of each claim is model-labelled."""

import re
from dataclasses import replace

import pytest

from regretproof.language.plain.parser import parse_statement
from regretproof.prover.instances import refuting
from regretproof.prover.instances.narrowing import Narrowed
from regretproof.prover.instances.refuting import Inquiry, answer, example, questions, refute
from regretproof.prover.numeric import refute as core

K, X, Y, U = "convex_set(K, d)", "x in reals(d)", "y in reals(d)", "u in reals(d)"
BREGMAN = "function(B); B(a, b) = psi(a) - psi(b) - dot(grad(psi, b), a - b) for a in reals(d) for b in reals(d)"
DESCENT = (
    f"n >= 1; {K}; u in K; x[t] in K for t in 1..n+1; convex(f[t]) for t in 1..n; G > 0; D > 0;"
    "lipschitz(f[t], G) for t in 1..n; norm(a - b) <= D for a in K for b in K;"
    "x[t+1] = proj(K, x[t] - D/(G*sqrt(t))*grad(f[t], x[t])) for t in 1..n"
)
REGRET = "sum(f[t](x[t]) - f[t](u) for t in 1..n)"
LEADER = "x[t] in K for t in 1..n+1; x[t+1] = argmin(sum(f[s](y) for s in 1..t) for y in K) for t in 1..n"
LOGISTIC = "h(s) = log(1 + exp(-s)) for s in reals"
SECONDS = 60  # a search that succeeds ends long before


def statement(claim, given):
    integers = [name for name in ("n", "d", "N") if re.search(rf"\b{name}\b", f"{claim} {given}")]
    return parse_statement(claim, [each.strip() for each in given.split(";")], integers)


FALSE_CLAIMS = [
    ("sum(f(x[t]) for t in 1..n)/n <= f(sum(x[t] for t in 1..n)/n)", "n >= 1; convex(f)"),
    ("norm(grad(f, x)) <= G", f"{K}; convex(f); lipschitz(f, G, K); G > 0; x in K"),
    ("f(v) >= f(x) + dot(grad(f, x), v - x)", f"{K}; convex(f, K); smooth(f, L); L > 0; x in K; v in reals(d)"),
    ("dot(grad(f, x), u - x) >= 0", f"{K}; convex(f, K); u in K; x in K; x = argmin(f(y) for y in K)"),
    ("x = u", f"{K}; convex(f, K); u in K; f(u) <= f(y) for y in K; x in K; x = argmin(f(y) for y in K)"),
    ("argmin(f(y) for y in K) = argmin(2*f(y) for y in K)", f"{K}; convex(f, K)"),
    ("grad(F, x) = 2*grad(f, x)", f"convex(f); convex(F); {X}; F(y) = 2*f(y) for y in reals(d)"),
    ("inf(f(y) for y in reals(d)) > 0", "d >= 1; convex(f); f(y) > 0 for y in reals(d)"),
    ("(f(y) >= 0 for y in K) or (f(y) <= 0 for y in K)", f"{K}; convex(f, K)"),
    ("convex(h)", "convex(f); convex(g); function(h); h(s) = min(f(s), g(s)) for s in reals"),
    ("B(x, y) = B(y, x)", f"convex(psi); smooth(psi, L); L > 0; {X}; {Y}; {BREGMAN}"),
    ("norm(proj(K, x) - proj(K, y), 1) <= norm(x - y, 1)", f"{K}; {X}; {Y}"),
    (f"{REGRET} <= G*D*sqrt(n)/2", DESCENT),
    (f"{REGRET} <= 0", f"n >= 1; {K}; u in K; function(f[t]) for t in 1..n; {LEADER}"),
    ("max(dot(g, y) for y in reals(d) if norm(y) <= 1) = norm(g, 1)", "g in reals(d)"),
    ("min(max(F(a, b) for b in K) for a in K) <= max(min(F(a, b) for a in K) for b in K)", f"{K}; function(F)"),
    ("h(x) <= 1", f"convex(h); {LOGISTIC}"),
    ("min(a/s + b*s for s in reals if s > 0) = sqrt(a*b)", "a > 0; b > 0"),
    ("argmin(sum(abs(y - a[t]) for t in 1..n) for y in reals) = sum(a[t] for t in 1..n)/n", "n >= 3"),
    ("diff(f(x), x) >= 0", "convex(f); differentiable(f)"),
    ("subset(A, B) or subset(B, A)", "N >= 1; subset(A, 1..N); subset(B, 1..N)"),
    ("dot(g, x)*dot(g, y) = norm(g)^2*dot(x, y)", f"g in reals(d); {X}; {Y}"),
]
UNDEFINED_CLAIMS = [
    ("norm(grad(f, x)) >= 0", f"{K}; convex(f, K); {X}", "grad(f, x) is undefined: it needs x in K"),
    ("norm(grad(f, x)) >= 0", f"{K}; differentiable(f, K); {X}", "there is no derivative there"),
    ("min(dot(g, y) for y in reals(d)) <= 0", "g in reals(d)", "no point attains it"),
    ("min(s for s in reals if s > c) = c", "c >= 0", "no point attains it"),
    ("sup(g*y - abs(y) for y in reals) = 0", "g >= 0", "it has no finite value"),
    ("max(a[i] for i in S) <= max(a[i] for i in 1..N)", "N >= 1; subset(S, 1..N)", "its range is empty"),
]
TRUE_CLAIMS = [
    ("norm(grad(f, x)) <= G", f"convex(f); lipschitz(f, G); G > 0; {X}"),
    (
        "f(x) - f(u) <= dot(grad(f, x), x - u) - mu/2*norm(x - u)^2",
        f"{K}; strongly_convex(f, mu, K); mu > 0; x in K; u in K",
    ),
    ("norm(grad(f, x))^2 <= 2*L*f(x)", f"smooth(f, L); L > 0; f(y) >= 0 for y in reals(d); {X}"),
    (
        "dot(grad(f, x) - grad(f, y), x - y) >= norm(grad(f, x) - grad(f, y))^2/L",
        f"convex(f); smooth(f, L); L > 0; {X}; {Y}",
    ),
    ("grad(f, x) = grad(f, y)", f"{K}; convex(f, K); x in K; y in K; x = y"),
    ("argmin(f(y) + a*norm(y) for y in K) = argmin(f(z) + b*norm(z) for z in K)", f"{K}; function(f); a = b"),
    ("B(x, y) >= 0", f"convex(psi); {X}; {Y}; {BREGMAN}"),
    ("norm(proj(K, x) - proj(K, y)) <= norm(x - y)", f"{K}; {X}; {Y}"),
    (f"{REGRET} <= 3/2*G*D*sqrt(n)", DESCENT),
    ("sum(f[t](x[t+1]) - f[t](u) for t in 1..n) <= 0", f"n >= 1; {K}; u in K; function(f[t]) for t in 1..n; {LEADER}"),
    ("max(min(F(a, b) for a in K) for b in K) <= min(max(F(a, b) for b in K) for a in K)", f"{K}; function(F)"),
    ("(dot(a, y) <= 0 for y in reals(d)) implies a = 0", "a in reals(d)"),
    ("norm(g) <= c", "g in reals(d); dot(g, y) <= c for y in reals(d) if norm(y) <= 1"),
    ("f(x) < f(y)", "function(f); x < y; f(a) < f(b) for a in reals for b in reals if a < b"),
    ("f(x) = f(y)", "convex(f); f(s) <= 1 for s in reals"),
    ("strongly_convex(F, mu)", "strongly_convex(f, mu); convex(g); function(F); F(s) = f(s) + g(s) for s in reals"),
    ("smooth(F, 2*L)", "smooth(f, L); smooth(g, L); function(F); F(s) = f(s) - g(s) for s in reals"),
    ("min(a/s + b*s for s in reals if s > 0) = 2*sqrt(a*b)", "a > 0; b > 0"),
    ("min(max(0, s) for s in reals if -1 < s < c) = 0", "c > -1"),
    ("f(x) >= f(y) + dot(grad(f, y), x - y)", "convex(f); x in reals(20); y in reals(20)"),
    ("c <= 1", "exp(s) >= c + s for s in reals"),
    ("c <= 1", "exp(s - 37) >= c + s - 37 for s in reals"),  # at the first samples, far larger values of c pass
    ("L >= 1/4", f"smooth(h, L); {LOGISTIC}"),
    (
        "R(p) >= R(q) + dot(grad(R, q), p - q) + norm(p - q, 1)^2/2",
        "strongly_convex(R, 1, simplex(N), 1); p in simplex(N); q in simplex(N)",
    ),
    ("norm(x - y) > 0", f"{K}; d >= 4; x in K; y in K; norm(x - y) >= 3"),
    (
        "card(C[n+1]) <= N",
        "n >= 1; N >= 1; subset(C[1], 1..N); C[t+1] = {i for i in C[t] if h[t, i] = 1} for t in 1..n",
    ),
]


@pytest.mark.parametrize(("claim", "given"), FALSE_CLAIMS)
def test_a_false_claim_is_refuted_in_the_users_own_names(claim, given):
    found = refute(statement(claim, given), SECONDS)
    assert found.status == "refuted"
    assert not re.search(r"[%$#]", " ".join([*found.point, *found.instance, found.explanation]))


@pytest.mark.parametrize(("claim", "given", "cause"), UNDEFINED_CLAIMS)
def test_a_term_with_no_value_is_named(claim, given, cause):
    found = refute(statement(claim, given), SECONDS)
    assert found.status == "undefined"
    assert cause in found.explanation


@pytest.mark.parametrize(("claim", "given"), TRUE_CLAIMS)
def test_a_true_claim_has_an_example_and_survives_a_quick_search(claim, given):
    assert refute(statement(claim, given), SECONDS, quick=True) is None
    assert example(statement(claim, given), SECONDS) is not None


@pytest.mark.slow
@pytest.mark.parametrize(("claim", "given"), TRUE_CLAIMS)
def test_a_true_claim_survives_every_case(claim, given):
    for question in questions(statement(claim, given)):
        assert answer(question, lambda case, seconds: core.refute(case, seconds, quick=True), 1) is None


@pytest.mark.parametrize(
    "given",
    [
        f"strongly_convex(f, 1); lipschitz(f, G); {X}",
        "strongly_convex(f, 2); smooth(f, 1)",
        "convex(f); f(0) > f(1); f(0) > f(-1)",
        "convex(h); h(s) = -log(1 + exp(-s)) for s in reals",
        "differentiable(h); h(s) = abs(s - 1/3) for s in reals",
        f"{K}; x in K; y in K; not ((x + y)/2 in K)",
    ],
)
def test_hypotheses_that_nothing_meets_have_no_example(given):
    for question in questions(statement("1 <= 0", given), quick=True):
        assert answer(question, lambda case, seconds: core.refute(case, seconds, quick=True), SECONDS) is None


def test_an_instance_shows_the_function_the_set_the_choice_and_both_sides():
    given = f"{K}; convex(f); smooth(f, L); L > 0; x in K; x = argmin(f(y) for y in K)"
    found = refute(statement("grad(f, x) = 0", given), SECONDS)
    assert found.instance == ("K = the segment from 0 to 1", "f(x) = x", "x = 0", "argmin(f(y) for y in K) = 0")
    assert found.explanation == "in grad(f, x) = 0, the left side is 1 and the right side is 0"


def test_a_finite_set_is_shown_by_its_members():
    found = refute(statement("card(S) <= 1", "N >= 1; subset(S, 1..N)"), SECONDS)
    assert (found.instance, found.point) == (("S = {1, 2}",), {"N": 2})


def test_a_defined_set_and_a_defined_function_are_worked_out():
    given = "function(F); F(y) = y^2 for y in reals; S = {i for i in 1..N if F(i) > 3}; N >= 1"
    whole = statement("card(S) <= 1", given)
    definitions = tuple(each for each in whole.hypotheses if each.op in ("all", "="))
    hypotheses = tuple(each for each in whole.hypotheses if each not in definitions)
    found = refute(replace(whole, hypotheses=hypotheses, definitions=definitions), SECONDS)
    assert found.instance == ("S = {2, 3}",)


def test_no_case_is_given_all_the_time():
    shares = []
    asked = [Inquiry(Narrowed(statement("x <= x + 1", "x >= 0")), "refuted", str)] * 8
    refuting._search(asked, [(lambda *_: None, 0.5), (lambda _, seconds: shares.append(seconds), 1)], 1000)
    assert len(shares) == 8
    assert shares[0] < 1000 / 5
