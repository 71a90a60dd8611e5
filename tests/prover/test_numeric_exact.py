"""Exact arithmetic says only what is so, and says it at the ties that matter."""

from fractions import Fraction

import mpmath
import numpy as np
import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from regretproof.language.plain.parser import parse_formula, parse_term
from regretproof.logic.terms import app, num
from regretproof.prover.numeric.arrays import quiet
from regretproof.prover.numeric.confirm import counterexample
from regretproof.prover.numeric.exact import Exact, NotSureError, NoValueError, UndefinedError, source_of
from regretproof.prover.numeric.points import describe, tables_of
from regretproof.prover.numeric.reals import ball
from regretproof.prover.numeric.rounding import RoundedBatch
from regretproof.schema.parts import exact_point, point_record

INTS = ["n", "N"]


def truth(text, definitions=(), **point):
    exact = Exact(source_of(point), [parse_formula(d, INTS) for d in definitions])
    return exact.truth(parse_formula(text, INTS))


@pytest.mark.parametrize(
    ("left", "right"),
    [
        ("log2(8)", "3"),
        ("log2(28) - log2(7)", "2"),
        ("sqrt(4/9)", "2/3"),
        ("log(exp(3/7))", "3/7"),
        ("floor(log2(2^49))", "49"),
        ("floor(log2(2^49 - 1))", "48"),
        ("ceil(sqrt(2)^2)", "2"),
        ("2^log2(7)", "7"),
        ("sqrt(2)*sqrt(6)", "2*sqrt(3)"),
        ("8^(2/3)", "4"),
        ("(-2)^(-3)", "-1/8"),
        ("0^0", "1"),
        ("cosh(1/3)^2 - sinh(1/3)^2", "1"),
        ("exp(log(1 + e))", "1 + e"),
        ("log(3*exp(2))/2 - 1", "log(3)/2"),
        ("sum(exp(j)/sum(exp(k) for k in 1..3) for j in 1..3)", "1"),
        ("log(2)/sqrt(log(2)/6) + 6*sqrt(log(2)/6)", "2*sqrt(6*log(2))"),
        ("sqrt(log(1/2)^2)", "log(2)"),
        ("sum(j for j in 5..1) + prod(j for j in 5..1)", "1"),
        ("argmax(min(j, 2) for j in 1..4)", "2"),
        ("argmin(sqrt(2)*sqrt(2) if j = 1 else 2 for j in 1..3)", "1"),
    ],
)
def test_ties_are_settled_and_near_ties_are_not_ties(left, right):
    assert truth(f"{left} = {right}")
    assert not truth(f"{left} < {right}")
    assert truth(f"{left} < {right} + 10^(-200)")


@pytest.mark.parametrize(
    "text",
    [
        "0*log(0)",
        "log(-1)^0",
        "sqrt(-1/10^50)",
        "1/(sqrt(2)^2 - 2)",
        "0^(-1)",
        "(-8)^(1/3)",
        "factorial(1/2)",
        "factorial(-1)",
        "max(j for j in 1..0)",
    ],
)
def test_undefined_terms_are_undefined_exactly_and_nan_in_arrays(text):
    with pytest.raises(UndefinedError):
        truth(f"{text} >= 0")
    if "sqrt(2)" not in text:
        assert np.isnan(quiet(RoundedBatch(1, {}).values)(parse_term(text))).all()


def test_connectives_are_lazy_but_a_range_is_not():
    assert truth("0 > 0 implies log(0) = 1")
    assert truth("1 > 0 or log(0) = 1")
    assert not truth("0 > 0 and log(0) = 1")
    assert truth("(1 if 1 > 0 else log(0)) = 1")
    with pytest.raises(UndefinedError):
        truth("1/(t - 2) > 0 for t in 1..2")


@pytest.mark.parametrize(
    "text", ["sum(j for j in 1..10^9) > 0", "floor(exp(10^4)) > 0", "sqrt(3 + 2*sqrt(2)) = 1 + sqrt(2)"]
)
def test_it_admits_what_it_cannot_settle(text):
    with pytest.raises(NotSureError):
        truth(text)


def test_huge_powers_are_compared_without_being_written_out():
    assert truth("(1 + 1/n)^n < e and factorial(n) > 2^n", n=Fraction(10**12))


def test_a_long_recursion_is_followed_and_ends_where_its_definition_does():
    steps = ["M[1] = 0", "M[t+1] = M[t] + 2 for t in 1..n"]
    assert truth("M[n+1] = 2*n", steps, n=Fraction(3000))
    with pytest.raises(NoValueError):
        truth("M[n+2] = 0", steps, n=Fraction(3))


def test_a_point_outside_the_hypotheses_is_no_counterexample():
    claim = parse_formula("x < 0")
    for hypothesis, found in [("x > 0", True), ("x > 1", False), ("log(x - 1) <= 0", False)]:
        exact = Exact(source_of({"x": Fraction(1)}))
        assert bool(counterexample(exact, [parse_formula(hypothesis)], claim)) == found


def test_points_survive_json_and_read_well():
    point = {"N": Fraction(2), "A": {1: Fraction(-1, 2)}, "z": {(1, 2): Fraction(3)}}
    assert exact_point(point_record(point)) == point
    assert describe(point) == "N = 2, A[1] = -1/2, z[1,2] = 3"
    assert tables_of(point)["z"].first == (1, 2)


TERMS = st.recursive(
    st.sampled_from([-2, -1, 0, 1, 2, 3, 4, 8, Fraction(1, 2), Fraction(-1, 3)]).map(num) | st.just(app("e")),
    lambda inner: (
        st.builds(app, st.sampled_from(["exp", "log", "log2", "sqrt", "abs", "tanh", "neg"]), inner)
        | st.builds(app, st.sampled_from(["+", "-", "*", "/", "^", "max"]), inner, inner)
    ),
    max_leaves=6,
)


def reference(term):
    args = [reference(arg) for arg in term.args]
    if any(abs(arg) > 1e4 for arg in args):
        raise OverflowError
    args = [mpmath.chop(arg, 1e-150) for arg in args]
    if term.op == "num":
        return mpmath.mpf(term.value.numerator) / term.value.denominator
    special = {"e": lambda: +mpmath.e, "log2": lambda x: mpmath.log(x, 2), "abs": abs, "max": max}
    special |= {"+": mpmath.fadd, "-": mpmath.fsub, "*": mpmath.fmul, "/": mpmath.fdiv, "neg": mpmath.fneg}
    special["^"] = lambda a, b: a ** (mpmath.nint(b) if abs(b - mpmath.nint(b)) < 1e-150 else b)
    return (special.get(term.op) or getattr(mpmath, term.op))(*args)


@seed(1)
@settings(max_examples=500, deadline=None, database=None)
@given(TERMS)
def test_balls_normal_forms_and_floats_all_agree_with_mpmath(term):
    from flint import ctx

    from regretproof.prover.numeric import reals, symbolic

    try:
        value = Exact(source_of({})).value(term)
        with mpmath.workdps(200):
            expected = float(reference(term))
        with ctx.workprec(reals.PRECISION):
            by_form = symbolic._ball(reals._form(value).items())
    except (UndefinedError, NotSureError, OverflowError):
        return
    assert float(by_form) == pytest.approx(expected, rel=1e-12, abs=1e-40)
    assert not ball(value).is_finite() or float(ball(value)) == pytest.approx(expected, rel=1e-12, abs=1e-40)
    batch = RoundedBatch(1, {})
    rough, error = quiet(batch.values)(term)[0], quiet(batch.error)(term, batch.root)[0]
    assert not abs(rough - expected) > error + 1e-100
