import re
from xml.etree import ElementTree

import pytest
from hypothesis import example, given, seed, settings
from hypothesis import strategies as st

from regretproof.errors import InputError
from regretproof.language.latex.typeset import latex, mathml
from regretproof.language.plain.declare import declare
from regretproof.language.plain.parser import parse_formula, parse_statement
from regretproof.logic.normal import normal
from regretproof.logic.operators import OPERATORS
from regretproof.logic.terms import FUNCTIONS, app, at, num, var
from regretproof.prover.derivation import Symbols, read_term

INTS = ["N", "n"]
TYPESET = {
    "R/n <= sqrt(8*log(N)/n)": r"\frac{R}{n} \le \sqrt{\frac{8 \log N}{n}}",
    "exp(-eta^2/2) > 2*3^n": r"e^{-\eta^{2}/2} > 2 \cdot 3^{n}",
    "yhat[n] != Lstar - -x1": r"\hat{y}_{n} \ne {L^*} - {(-x_{1})}",
    "log(N)*x = log2(N)": r"{(\log N)} x = \log_2 N",
    "0 <= p[j] < 1 for j in 1..N": r"0 \le p_{j} < 1 \quad \text{for }1 \le j \le N",
    "max(A[j] + 1 for j in 1..N) >= 0": r"\max_{1 \le j \le N} {(A_{j} + 1)} \ge 0",
}


@pytest.mark.parametrize("text", TYPESET)
def test_a_formula_is_set_as_in_a_lecture(text):
    assert latex(parse_formula(text, INTS)) == TYPESET[text]


def test_mathml_is_well_formed_and_holds_no_markup_from_a_name():
    formula = parse_formula("y in {-1, 1} and not a < b or (1 if a > 0 else 2) = argmin(A[j] for j in 1..N)", INTS)
    for term in (formula, var("<script>alert(1)</script>"), at('"><img src=x>', num(1))):
        for display in (False, True):
            tags = {re.sub(r"\{.*\}", "", node.tag) for node in ElementTree.fromstring(mathml(term, display)).iter()}
            assert "math" in tags and all(tag.startswith("m") for tag in tags)


J, N = var("j", integer=True), var("N", integer=True)
UNARY = [name for name in FUNCTIONS if len(OPERATORS[name].takes) == 1]
LEAVES = st.sampled_from([var("x"), var("eta"), N, at("A", N), num(2), num(10), num(1) / 2, app("e")])
TERMS = st.recursive(
    LEAVES,
    lambda inner: (
        st.builds(app, st.sampled_from(["+", "-", "*", "*", "/", "^", "min", "max"]), inner, inner)
        | st.builds(app, st.sampled_from(["neg", *UNARY]), inner)
        | st.builds(lambda op, body: app(op, J, 1, N, body + at("A", J)), st.sampled_from(["sum", "prod"]), inner)
    ),
    max_leaves=6,
)


@seed(3)
@settings(max_examples=400, deadline=None, database=None)
@given(TERMS)
@example(app("abs", app("abs", var("x"))))
def test_what_is_typeset_is_never_read_back_as_something_else(term):
    try:
        term = declare(term, ["N"])
        back = read_term(latex(term), Symbols([term], ["N"]))
    except InputError as error:
        assert re.search("too long|product or a function|mixed number", str(error))
    else:
        assert normal(_with_exp(back)) is normal(_with_exp(term))


def _with_exp(term):
    args = [_with_exp(arg) for arg in term.args]
    return app("exp", args[1]) if term.op == "^" and args[0].op == "e" else term.with_args(args)


WIDE = {
    "E[t-1](norm(g)^2) <= Pr(X > 0)": r"\mathbb{E}_{t - 1}{[{\|g\|}^{2}]} \le \mathbb{P}{(X > 0)}",
    "dot(grad(f, g), proj(K, g)) >= g[1]": r"{\langle \nabla f{(g)}, \Pi_{K}{(g)}\rangle } \ge g_{1}",
    "smooth(f, L, K)": r"f \text{ is } L\text{-smooth}\text{ on } K",
    "f(y) >= 0 for y in K": r"f{(y)} \ge 0 \quad \text{for }y \in K",
    "integral(1/x for x in 1..inf) > 0": r"\int_{1}^{\infty} \frac{1}{x} \, dx > 0",
    "L = o(t) as t -> inf": r"L = o{(t)} \quad \text{as } t \to \infty",
}


@pytest.mark.parametrize("text", WIDE)
def test_a_wide_formula_is_set_as_in_a_lecture(text):
    claim = parse_statement(text, ["random(X)", "convex_set(K, d)", "g in K", "convex(f)"], ["t"]).claim
    assert latex(claim) == WIDE[text]
    ElementTree.fromstring(mathml(claim))
