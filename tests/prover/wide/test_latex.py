"""The wide language as people write it in LaTeX."""

import pytest

from regretproof import check
from regretproof.errors import InputError
from regretproof.language.plain.parser import parse_statement
from regretproof.prover.derivation import Symbols, read_formula

CHANCE = [
    *("n >= 1", "independent(X[i] for i in 1..n)", "S = sum(X[i] for i in 1..n)", "a > 0", "random(Y)"),
    *("E[t-1](X[t]) = 0 for t in 1..n", "p in simplex(n)"),
]
CONVEX = [
    *("convex_set(K, d)", "convex(f[t], K) for t in 1..T", "x[t] in K for t in 1..T", "u in K", "g in reals(d)"),
    *("eta > 0", "smooth(h, L)", "h(u) >= 0", "subset(S, 1..d)"),
]
CALCULUS = ["r > 0", "n >= 1", "R = r^2"]
INTS = ["n", "d", "T", "t"]


def read(text, given):
    ints = [name for name in INTS if name != "d" or given is CONVEX]
    return read_formula(f"${text}$", Symbols(parse_statement("1 > 0", given, ints).hypotheses, ints))


@pytest.mark.parametrize(
    ("text", "given", "meaning"),
    [
        (r"\Pr(S\ge a)\le e^{-a}\,\mathbb{E}\left[e^{S}\right]", CHANCE, "Pr(S >= a) <= exp(-a)*E(exp(S))"),
        (r"\mathbb{E} e^S = \prod_i \mathbb{E} e^{X_i}", CHANCE, "E(exp(S)) = prod(E(exp(X[i])) for i in 1..n)"),
        (r"\mathbf{Pr}[|S-ES|>a] \le \frac{Var[S]}{a^2}", CHANCE, "Pr(abs(S - E(S)) > a) <= Var(S)/a^2"),
        (r"P(S>a, Y\le 1) \le {\bf E}[S]", CHANCE, "Pr(S > a and Y <= 1) <= E(S)"),
        (r"\mathbb{E}_t[X_t] = \mathbb{E}[X_t \mid \mathcal{F}_{t}]", CHANCE, "E[t-1](X[t]) = E[t](X[t])"),
        (r"\mathbb{E}[|Y| \,|\, \mathcal{F}_{t}] \ge \mathbb{E}Y\,\mathbb{E}S", CHANCE, "E[t](abs(Y)) >= E(Y)*E(S)"),
        (r"\mathbb{P}(\exists i \in [n]: X_i > a) < 1", CHANCE, "Pr(not (not X[i] > a for i in 1..n)) < 1"),
        (r"\Pr(Y>0 | S>a) < 1", CHANCE, "Pr(Y > 0 and S > a)/Pr(S > a) < 1"),
        (r"\mathbb{E}_{j\sim p}[j^2] \ge \mathbb{E}_Y[Y]", CHANCE, "sum(p[j]*j^2 for j in 1..n) >= E(Y)"),
        (r"f_t(u) \le \langle \nabla f_t(x_t), x^t-u\rangle", CONVEX, "f[t](u) <= dot(grad(f[t], x[t]), x[t] - u)"),
        (r"\|\Pi_{\mathcal{K}}(u-\eta g)\|_2^2 \le g^T u", CONVEX, "norm(proj(K, u - eta*g))^2 <= dot(g, u)"),
        (r"x_{t,1} + x_t(2) \le \|g\|_\infty ||u||_1", CONVEX, "x[t, 1] + x[t, 2] <= norm(g, inf)*norm(u, 1)"),
        (r"u = \arg\min_{y \in K} h(y) + \|y\|^2", CONVEX, "u = argmin(h(y) + norm(y)^2 for y in K)"),
        (r"\min_{y \in K} h(y) + \eta \le h(0)", CONVEX, "min(h(y) for y in K) + eta <= h(0)"),
        (
            r"\sum_{i\in S} g_i \le |\{i \in S : g_i > 0\}|",
            CONVEX,
            "sum(g[i] for i in S) <= card({i for i in S if g[i] > 0})",
        ),
        (r"\nabla h(u) = 0", CONVEX, "grad(h, u) = 0"),
        (r"\frac{\partial^2}{\partial r^2} \log r < 0", CALCULUS, "diff(diff(log(r), r), r) < 0"),
        (r"\int_0^\infty e^{-x}\,\mathrm{d}x = 1", CALCULUS, "integral(exp(-x) for x in 0..inf) = 1"),
        (r"\sum_{k=0}^{\infty} r^k > 1", CALCULUS, "sum(r^k for k in 0..inf) > 1"),
    ],
)
def test_a_formula_is_read_as_it_is_meant(text, given, meaning):
    assert read(text, given) is parse_statement(meaning, given, INTS).claim


@pytest.mark.parametrize(
    ("text", "given", "cause"),
    [
        (r"\mathbb{E}_Y[YS] = 0", CHANCE, "an average over Y alone"),
        (r"\mathbb{E}[r] = 0", CALCULUS, "nothing in the problem is random"),
        (r"g u \le 1", CONVEX, "two vectors stand side by side"),
        (r"g u^\top = 1", CONVEX, "two vectors stand side by side"),
        (r"g + \eta \le 1", CONVEX, "g stands where a number is needed"),
        (r"h(\eta) \le 1", CONVEX, "h takes other arguments"),
        (r"\frac{dR}{dr} = 2r", CALCULUS, "how R depends on r"),
    ],
)
def test_what_may_mean_something_else_is_refused(text, given, cause):
    with pytest.raises(InputError, match=cause):
        read(text, given)


def test_a_derivation_with_expectations_is_proved_and_its_slip_is_found():
    problem = {"goal": "Pr(X >= a) <= E(X^2)/a^2", "given": ["random(X)", "a > 0"]}
    right = r"We have \[ \Pr(X \ge a) \le \Pr(X^2 \ge a^2) \le \frac{\mathbb{E}[X^2]}{a^2}. \]"
    assert check(right, **problem).status == "proved"
    wrong = check(right.replace(r"a) \le \Pr", r"a) = \Pr"), **problem)
    assert (wrong.status, wrong.first_bad_step) == ("refuted", 1)


def test_an_expectation_that_may_be_conditional_is_not_called_false():
    given = ["known(X, 1)", "known(Y, 2)", "E[1](Y) = X"]
    assert check(r"We have \[ \mathbb{E}[Y] = X \le X + 1. \]", "E(Y) = E(X)", given).status == "unknown"
