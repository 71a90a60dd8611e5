"""The protocol form of an `attack` line: how it is read, and what is said of one that does not fit its theorem."""

import pytest

from regretproof.errors import InputError
from regretproof.games.rules import Rules
from regretproof.language.plain.prooffile import parse_proof

THEOREM = """theorem weights
  attack  {line}
  integers N, n, k, A
  assume  N >= 1,  n >= 1,  eta > 0,  1 <= k <= N
  assume  0 <= z[t, j] <= 1 and 0 <= hint[t, j] <= 1   for t in 1..n for j in 1..N
  define  w[t, j] = exp(-eta * (hint[t, j] + sum(z[s, j] for s in 1..t-1)))   for t in 1..n for j in 1..N
  define  p[t, j] = w[t, j] / sum(w[t, i] for i in 1..N)   for t in 1..n for j in 1..N
  define  A[t] = argmax(w[t, j] for j in 1..N)   for t in 1..n
  show    sum({paid} - z[t, k] for t in 1..n) <= n
"""
LINE = "Weights(N, eta): predict(hint[t]) -> p[t] in simplex(N); update(z[t]) for t in 1..n"


def rules(line, paid="sum(p[t, j] * z[t, j] for j in 1..N)"):
    return Rules(parse_proof(THEOREM.format(line=line, paid=paid), "weights.proof"))


def test_each_input_is_chosen_as_late_as_the_calls_allow():
    roles = {name: each.role for name, each in rules(LINE).inputs.items()}
    assert roles == {"N": "fixed", "n": "fixed", "eta": "fixed", "hint": "shown", "z": "answer", "k": "hindsight"}


@pytest.mark.parametrize(("arguments", "knows"), [("N, eta", False), ("N, eta, n", True), ("N, eta, hint", True)])
def test_a_learner_knows_the_horizon_if_an_argument_shows_it(arguments, knows):
    assert rules(LINE.replace("N, eta", arguments)).knows_horizon == knows


@pytest.mark.parametrize(
    "line",
    [LINE, "Leader(N, eta): predict(hint[t]) -> A[t] in 1..N; update(A[t], z[t], z[t, A[t]]) for t in 1..n"],
)
def test_a_line_prints_as_it_was_written(line):
    assert str(rules(line, "dot(p[t], z[t]) + z[t, A[t]]").line) == line


@pytest.mark.parametrize(
    ("old", "new", "reason"),
    [
        ("Weights(N, eta):", "Weights:", "it starts with the class and its arguments"),
        ("predict(hint[t]) ->", "predict(hint[t]);", "`->` and the legal predictions"),
        ("; update(z[t])", "", "`; update(...)` comes after"),
        (" for t in 1..n", "", "it ends with the rounds"),
        ("1..n", "0..n", "the rounds run from 1 to a name"),
        ("for t in", "for k in", "k is a name of the theorem"),
        ("(N, eta)", "(N, step)", "has step, which is no name of the theorem"),
        ("(N, eta)", "(N)", "the definition of p uses eta, which no call is shown"),
        ("(N, eta)", "(N, eta, z[t])", "is built before the first round"),
        ("p[t] in simplex(N)", "q[t] in simplex(N)", "the prediction q is no name of the theorem"),
        ("p[t] in simplex(N)", "N >= 1", "a formula that begins with the prediction"),
        ("p[t] in simplex(N)", "z[t] in simplex(N)", "z has none"),
        ("p[t] in simplex(N)", "A[t] in 1..N", "does not depend on A"),
        ("predict(hint[t])", "predict(hint[t], p[t])", "rests on the prediction of that round"),
        ("(hint[t]) -> p[t] in simplex(N); update(", "() -> p[t] in simplex(N); update(hint[t], ", "of the same round"),
        ("p[t] in simplex(N)", "A[t] in [1, N]", "write an interval as"),
        ("update(z[t])", "update(z[t-1])", "no value in the first round, so write `z[t - 1] if t > 1 else 0`"),
        ("update(z[t])", "update(z[t, 1, 1])", "z has 3 indices"),
    ],
)
def test_a_line_that_does_not_fit_says_why(old, new, reason):
    with pytest.raises(InputError, match="^weights.proof:2: ") as refusal:
        rules(LINE.replace(old, new))
    assert reason in str(refusal.value)
