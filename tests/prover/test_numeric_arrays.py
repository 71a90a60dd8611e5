"""Arrays agree with exact arithmetic, and samples tell true formulas from false ones."""

import numpy as np
import pytest

from regretproof.bounds import library
from regretproof.language.plain.parser import parse_formula, parse_statement, parse_term
from regretproof.logic.statement import Statement
from regretproof.logic.terms import ONE, var
from regretproof.prover.numeric.arrays import Batch, quiet
from regretproof.prover.numeric.exact import Exact, NoValueError, UndefinedError
from regretproof.prover.numeric.points import column_source
from regretproof.prover.numeric.reals import ball
from regretproof.prover.numeric.samples import Samples
from regretproof.prover.numeric.tables import ValueTable

INTS = ["n", "N", "t"]
DEFINITIONS = tuple(
    parse_formula(text, INTS)
    for text in [
        "w[1, j] = 1 for j in 1..N",
        "w[t+1, j] = w[t, j] + m[t]*z[t, j] for t in 1..n for j in 1..N",
        "m[t] = (1 if sum(w[t, j]*z[t, j] for j in 1..N) <= 0 else 0) for t in 1..n",
    ]
)


@pytest.mark.parametrize(
    "text",
    [
        "sum(sum(z[s, 1] for s in 1..t - 1)^2 for t in 1..n)",
        "sum(prod(z[s, N] for s in t..n) for t in 1..n)",
        "sum(max(z[s, 1] for s in t - 1..t) for t in 2..n)",
        "min(sum(z[t, j] for t in 1..n) for j in 1..N)",
        "max(z[t, 1] for t in 1..n)",
        "sum(z[t, argmin(sum(z[s, j] for s in 1..t - 1) for j in 1..N)] for t in 1..n)",
        "sum(j*sum(j for j in 1..j) for j in 1..N)",
        "sum(1 for t in 1..n) + sum(m[t] for t in 1..n) + w[n + 1, N]",
        "m[2]",
    ],
)
def test_ragged_batches_agree_with_exact_arithmetic(text):
    rng, term = np.random.default_rng(0), parse_term(text, INTS)
    tables = {
        "n": ValueTable(rng.integers(0, 5, 30) * 1.0),
        "N": ValueTable(rng.integers(1, 4, 30) * 1.0),
        "z": ValueTable(rng.integers(-2, 3, (4, 3, 30)) / 2, (1, 1)),
    }

    def exactly(column):
        try:
            return float(ball(Exact(column_source(tables, column), DEFINITIONS).value(term)))
        except (UndefinedError, NoValueError):
            return np.nan

    expected = [exactly(column) for column in range(30)]
    assert np.isfinite(expected).sum() > 10
    np.testing.assert_allclose(quiet(Batch(30, tables, DEFINITIONS).values)(term), expected)


def test_prefix_sums_take_linear_space():
    n = 200_000  # its square is far past the limit on an array
    definitions = (parse_formula("L[t] = sum(z[s] for s in 1..t) for t in 0..n", INTS),)
    batch = Batch(1, {"n": ValueTable(np.array([n * 1.0])), "z": ValueTable(np.ones((n, 1)), (1,))}, definitions)
    assert quiet(batch.values)(parse_term("sum(L[t] for t in 0..n)", INTS))[0] == n * (n + 1) / 2


def draw(*given):
    return Samples.draw(parse_statement("0 = 0", given, INTS))


def allows(samples, text):
    return samples.allows(parse_formula(text, INTS))


def test_samples_meet_equalities_and_reach_boundaries():
    samples = draw(
        "N >= 1",
        "p[j] >= 0 and -1 <= z[j] <= 1 for j in 1..N",
        "sum(p[j] for j in 1..N) = 1",
        "sum(p[j]*z[j] for j in 1..N) = 0",
    )
    assert len(samples) >= 80
    assert allows(samples, "sum(p[j]*(1 + z[j]) for j in 1..N) = 1")
    assert allows(samples, "p[j] <= 1 for j in 1..N")
    assert not allows(samples, "p[j] > 0 for j in 1..N")
    assert not allows(samples, "sum(p[j]*z[j]^2 for j in 1..N) <= 1/10")


def test_rounding_fails_no_true_formula_and_an_exact_tie_fails_a_strict_one():
    samples = draw("x > 0", "y >= 0")
    assert allows(samples, "1 + exp(-100*x) > 1")
    assert allows(samples, "(x + 10^12) - 10^12 = x")
    assert allows(samples, "exp(1000*x) > 0 and exp(-1000*x) > 0")
    assert allows(samples, "unknown > 0")
    assert not allows(samples, "exp(y) > 1 + y")
    assert not allows(samples, "x < 1 or y < 1")


def test_where_and_extend_narrow_and_refill():
    samples = Samples.draw(library.theorem("halving-k-perfect").statement)
    rounds = samples.extend(var("t", integer=True), ONE, parse_term("n", INTS))
    assert len(rounds) >= 100
    assert allows(rounds, "1 <= t <= n and C[t+1] <= C[t]")
    assert not allows(rounds, "C[t+1] = C[t]")
    assert allows(rounds.where(parse_formula("guess[t] != y[t]", INTS)), "2*C[t+1] <= C[t]")
    assert np.isnan(samples.values(parse_term("C[n+2]", INTS))).all()
    assert np.isfinite(samples.values(parse_term("y[n+100]", INTS))).all()


def test_no_samples_allow_everything():
    for samples in (draw("x > 1", "x < 0"), draw("n >= 10^9", "z[t] >= 0 for t in 1..n")):
        assert len(samples) == 0
        assert allows(samples.extend(var("t", integer=True), None, None), "t < t")
    assert not allows(Samples.draw(Statement(parse_formula("0 = 0"))), "1 < 1")
