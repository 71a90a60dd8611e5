"""What a step costs, and that the forms on which this rests keep a term's value."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from regretproof.language.plain.parser import parse_formula, parse_statement, parse_term
from regretproof.logic.statement import Statement
from regretproof.prover.numeric.samples import Samples
from regretproof.prover.sizing.arguments import MAX_COST, Argument, Assertion
from regretproof.prover.sizing.forms import Laws, same_spelling
from regretproof.prover.sizing.gauge import Gauge, Prover
from regretproof.prover.sizing.record import cost

INTS = ["n", "k"]
POSITIVE = ["a > 0", "b > 0", "n >= 3", "1/2 <= x[t] <= 2 for t in 0..n+2"]
NO_PROVER = Prover(arithmetic=lambda statement: False, lemma_instances=lambda statement: [])


def measured(claim, hypotheses=POSITIVE, lines=()):
    problem = parse_statement(claim, hypotheses, INTS)
    known = [Assertion(parse_formula(line, INTS)) for line in lines]
    record = Gauge(Argument(problem, ()), NO_PROVER).explain(Assertion(problem.claim), known, MAX_COST)
    return None if record is None else cost(record)


@pytest.mark.parametrize(
    "identity",
    [
        "log(a*b^2/4) = log(a) + 2*log(b/2)",
        "sqrt(8*a)*sqrt(a/2) = 2*a",
        "(1/2)^a * 4^a = exp(a*log(2))",
        "1/(sqrt(a + 1) + sqrt(a)) = sqrt(a + 1) - sqrt(a)",
        "sum(x[t+1] - x[t] for t in 1..n) = x[n+1] - x[1]",
        "sum(a*x[t] + 1 for t in 0..n) = a*x[0] + n + 1 + a*sum(x[s] for s in 1..n)",
        "prod(x[t+1]/x[t] for t in 1..n) = x[n+1]/x[1]",
        "max(exp(a*x[t]) for t in 1..n) = exp(a*max(x[t] for t in 1..n))",
    ],
)
def test_the_laws_of_algebra_are_free(identity):
    assert measured(identity) == 0


@pytest.mark.parametrize(
    ("claim", "hypotheses", "expected"),
    [
        ("2*a*c <= 2*b*c", ["a <= b", "c > 0"], 1),
        ("a <= c", ["a <= b", "b <= c"], 2),
        ("1 - a <= exp(-a)", [], 2),
        ("log(a) <= log(b)", ["0 < a", "a <= b"], 2),
        ("log(a) + 1 <= log(3*b)", ["0 < a", "a <= b"], 3),
        ("sum(x[t] for t in 1..n) <= n*a", ["n >= 1", "x[t] <= a for t in 1..n"], 3),
        ("x[n+1] <= x[1]/2^n", ["n >= 1", "x[t] > 0 for t in 1..n+1", "x[t+1] <= x[t]/2 for t in 1..n"], 4),
        ("sum(2^t for t in 1..n) = 2^(n+1) - 2", ["n >= 1"], 4),
        ("prod(1 - x[t] for t in 1..n) <= exp(-sum(x[t] for t in 1..n))", ["0 <= x[t] <= 1/2 for t in 1..n"], 4),
        ("cosh(a) <= exp(a^2/2)", [], None),
        ("sum(1/sqrt(t) for t in 1..n) <= 2*sqrt(n)", ["n >= 1"], 2),
        ("sum(t^(-1/3) for t in 1..n) <= 2*n^(2/3)", ["n >= 1"], None),
    ],
)
def test_a_step_costs_its_moves_and_premises(claim, hypotheses, expected):
    assert measured(claim, hypotheses) == expected


def test_a_line_of_the_writers_own_makes_the_next_step_cheaper():
    claim, given = "a <= log(b)", ["exp(a) <= c", "c <= b"]
    assert (measured(claim, given), measured(claim, given, ["exp(a) <= b"])) == (4, 2)


def test_a_weak_line_does_not_explain_a_strict_one():
    weak = "cosh(a) <= exp(a^2/2)"
    assert (measured(weak, ["a > 0"], [weak]), measured(weak.replace("<=", "<"), ["a > 0"], [weak])) == (0, None)


def test_a_root_does_not_smuggle_in_the_sign_of_its_argument():
    gap = "exp(a^2/2) - cosh(a)"
    gauge = Gauge(Argument(parse_statement(f"{gap} >= 0", [], []), ()), NO_PROVER)
    lines = [Assertion(parse_formula(f"sqrt({inside})^2 = {inside}")) for inside in ("exp(a) + a^2", gap)]
    assert [gauge.explain(line, (), MAX_COST) is not None for line in lines] == [True, False]


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        ("a <= b + 1", "2*b >= 2*a - 2", True),
        ("a <= b", "a < b", False),
        ("(a - b)^2 >= 0", "a^2 + b^2 >= 2*a*b", False),
        ("x[t] <= a for t in 1..n", "a >= x[s] for s in 1..n", True),
        ("x[t] <= a for t in 1..n", "x[t] <= a for t in 2..n", False),
    ],
)
def test_two_spellings_are_the_same_if_only_terms_were_moved(first, second, expected):
    assert same_spelling(parse_formula(first, INTS), parse_formula(second, INTS)) is expected


def _larger(terms):
    pairs = st.tuples(terms, st.sampled_from(["+", "*", "/"]), terms).map(lambda parts: "({} {} {})".format(*parts))
    wrappers = ["sqrt({})", "log(1 + {})", "exp(-{})", "({})^2", "({})^(-a)", "2^(1/(1 + {}))", "max(1, {})"]
    ranges = [f"{op}({{}} * x[t{shift}] for t in {ends})" for op in ("sum", "prod", "max") for shift, ends in _RANGES]
    return pairs | st.builds(str.format, st.sampled_from(wrappers + ranges), terms)


_RANGES = [("", "1..n"), ("+1", "0..n-1"), ("-1", "2..n+1")]


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.recursive(st.sampled_from(["a", "b", "n", "3", "(2/3)", "x[1]", "x[n]"]), _larger, max_leaves=5))
def test_a_form_has_the_value_of_its_term(text):
    term = parse_term(text, INTS)
    hypotheses = [parse_formula(each, INTS) for each in ["1/2 <= a <= 2", "1/2 <= b <= 2", *POSITIVE[2:], "n <= 5"]]
    samples = Samples.draw(Statement(parse_formula("a = a"), tuple(hypotheses)))
    assert len(samples)
    np.testing.assert_allclose(samples.values(Laws().tidy(term)), samples.values(term), rtol=1e-6, atol=1e-9)
