"""The evaluator of games agrees with exact arithmetic, whether it takes a game whole or a round at a time."""

from fractions import Fraction

import numpy as np
import pytest

from regretproof.games.evaluation import Evaluation, GameTable
from regretproof.language.plain.parser import parse_formula, parse_term
from regretproof.prover.numeric.clauses import definitions_of
from regretproof.prover.numeric.exact import Exact, NotSureError, UndefinedError
from regretproof.prover.numeric.reals import ball

ROUNDS, SIZE = 7, 3
INTS = {"n", "N", "A", "t", "J"}
COSTS = np.random.default_rng(0).integers(-8, 9, (ROUNDS, SIZE)) / 8
TABLES = {"n": np.array(ROUNDS), "N": np.array(SIZE), "z": COSTS, "A": np.array([1, 3, 3, 2, 1, 2, 3])}
DEFINITIONS = tuple(
    parse_formula(text, INTS)
    for text in [
        "L[s, j] = sum(z[r, j] for r in 1..s) for s in 0..n for j in 1..N",
        "S[0, j] = 1 for j in 1..N",
        "S[s, j] = S[s-1, j] - z[s, j]^2 + 1 for j in 1..N for s in 1..n",
        "w[1, j] = 1 for j in 1..N",
        "w[s+1, j] = w[s, j] * (1 - z[s, j] / 2) for s in 1..n for j in 1..N",
        "v[1, j] = 1/N for j in 1..N",
        "Z[s] = sum(v[s, j] * exp(z[s, j]) for j in 1..N) for s in 1..n",
        "v[s+1, j] = 1/10 + v[s, j] * exp(z[s, j]) / Z[s] for s in 1..n for j in 1..N",
        "J[s] = argmin(L[s, j] for j in 1..N) for s in 0..n",
        "below[s, r] = z[s, 1] - z[r, 2] for s in 1..n for r in 1..s",
    ]
)
TERMS = [
    "min(L[t, j] - L[t-1, j] for j in 1..N)",
    "sum(S[t, j] * w[t+1, j] for j in 1..N)",
    "v[t, A[t]] + Z[t]",
    "sum(z[s, J[s-1]] for s in 1..t)",
    "max(z[s, 1] for s in 1..t-1)",
    "sum(z[s, 1] * (t - s) for s in 1..t)",
    "max(sum(z[r, 2] for r in s..t) for s in 1..t)",
    "prod(1 + z[t - s + 1, 3] for s in 2..t)",
    "sum(below[t, r] for r in 1..t) + below[t, 2]",
    "argmax(z[s, 1] for s in 1..t)",
    "(log(z[t, 1]) if z[t, 2] > 0 else 1 / z[t, 3])",
    "binom(t, 2) + floor(t / 3) + sum(1 for s in t..2)",
    "L[t+1, 1] + z[t, A[t] + 1]",
]


def exactly(term, t):
    def source(name, indices):
        table = TABLES[name]
        inside = all(1 <= index <= size for index, size in zip(indices, table.shape, strict=True))
        return Fraction(table[tuple(index - 1 for index in indices)].item()) if inside else None

    try:
        return float(ball(Exact(source, DEFINITIONS).value(term, {"t": t})))
    except (UndefinedError, NotSureError):
        return np.nan


def evaluation(tables):
    given = [(name, GameTable(table, (1,) * table.ndim)) for name, table in tables.items()]
    return Evaluation(definitions_of(DEFINITIONS), given, {})


@pytest.mark.parametrize("text", TERMS)
def test_a_term_has_its_exact_value_in_each_round(text):
    term = parse_term(text, INTS)
    expected = [exactly(term, t) for t in range(1, ROUNDS + 1)]
    assert np.isfinite(expected).any()
    with np.errstate(all="ignore"):
        np.testing.assert_allclose(evaluation(TABLES).on(term, [("t", 1, ROUNDS)]), expected, atol=1e-12)
        stepping, found = evaluation(TABLES), []
        for t in range(1, ROUNDS + 1):
            stepping.advance()
            found += stepping.on(term, [("t", t, t)]).tolist()
    np.testing.assert_allclose(found, expected, atol=1e-12)


def test_a_running_total_needs_no_earlier_block():
    term, blocks = parse_term("min(L[t, j] for j in 1..N)", INTS), evaluation({"n": TABLES["n"], "N": TABLES["N"]})
    found = []
    for first, last in ((1, 3), (4, 4), (5, ROUNDS)):
        blocks.tables["z"] = GameTable(COSTS[first - 1 : last], (first, 1))
        blocks.advance()
        found += blocks.on(term, [("t", first, last)]).tolist()
    assert found == COSTS.cumsum(axis=0).min(axis=1).tolist()


@pytest.mark.parametrize(("step", "is_defined"), [("z[s] / D[s]", True), ("z[s] / D[s+1]", False)])
def test_a_long_total_whose_steps_rest_on_its_past_is_that_of_a_loop(step, is_defined):
    texts = ["D[1] = 1", "D[s+1] = D[s] + gap[s] for s in 1..n", f"gap[s] = {step} for s in 1..n"]
    costs, expected = np.random.default_rng(0).random(300), 1.0
    for cost in costs:
        expected += cost / expected
    tables = {"n": GameTable(np.array(len(costs)), ()), "z": GameTable(costs, (1,))}
    definitions = definitions_of(tuple(parse_formula(text, INTS) for text in texts))
    found = Evaluation(definitions, tables.items(), {}).value(parse_term("D[n+1]", INTS))
    assert found == pytest.approx(expected if is_defined else np.nan, rel=1e-11, nan_ok=True)
