"""The games of the package's own problems, in the language of any other, and how their moves are written down.

A game has no `show` line: each problem takes that from its theorem. The defined numbers are the game's scores.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from regretproof.algorithms.checks import (
    bits,
    bounded,
    distribution,
    finite,
    numbers,
    positive,
    signs,
    unit_costs,
    whole,
    within,
)
from regretproof.algorithms.minimax_forecaster import minimax_regret
from regretproof.algorithms.perceptron import widest_direction
from regretproof.algorithms.ranking import MAX_TEAMS, Ranking
from regretproof.games.evaluation import Values
from regretproof.schema.witnesses import Moves


@dataclass(frozen=True)
class ClassicGame:
    round: str  # the `attack` line, after the class and its arguments
    lines: str  # the integers, the hypotheses and the scores
    scores: tuple[str, ...]  # what a bound may speak of, beside the sizes. It must speak of the first
    # Stored games have words for the moves. Each word, with the name that it stands for, or two for a pair.
    words: Mapping[str, str] = field(default_factory=dict)
    # From those words to the inputs, or ValueError with the rule that is broken, in words that a student can use.
    read: Callable[[Moves], Values] = dict
    hindsight: Callable[[Values], Values] | None = None

    def extended(self, lines: str, scores: tuple[str, ...], **changes: Any) -> ClassicGame:
        return replace(self, lines=f"{self.lines}\n{lines}", scores=scores, **changes)


def _costs(moves: Moves) -> Values:
    return {"z": bounded(moves["costs"], "costs", (None, None))}


def _costs_and_prior(moves: Moves) -> Values:
    prior, eta = distribution(moves["prior"], "prior"), positive(moves["eta"], "eta")
    return {"prior": prior, "eta": eta, "z": bounded(moves["costs"], "costs", (None, len(prior)))}


def _unit_costs_and(name: str, below: float) -> Callable[[Moves], Values]:
    return lambda moves: {"z": unit_costs(moves["costs"], (None, None)), name: positive(moves[name], name, below)}


def _advice(name: str, read_advice: Callable[..., Any], read_outcomes: Callable[..., Any]) -> Callable[[Moves], Values]:
    def read(moves: Moves) -> Values:
        advice = read_advice(moves["advice"], "advice", (None, None))
        return {name: advice, "y": read_outcomes(moves["outcomes"], "outcomes", (len(advice),))}

    return read


def _votes_with_a_perfect_expert(moves: Moves) -> Values:
    values = _advice("f", bits, bits)(moves)
    if not (values["f"] == values["y"][:, None]).all(axis=0).any():
        raise ValueError("at least one expert must be right in every round")
    return values


def _votes_and_beta(moves: Moves) -> Values:
    return _advice("f", bits, bits)(moves) | {"beta": positive(moves.get("beta", 0.5), "beta", below=1)}


def _matches(moves: Moves) -> Values:
    learner = Ranking(whole(moves["teams"], "teams", 1, MAX_TEAMS + 1))  # it refuses a result that fits no order
    pairs = numbers(moves["pairs"], "pairs", (None, 2))
    outcomes = bits(moves["outcomes"], "outcomes", (len(pairs),))
    for number, ((i, j), outcome) in enumerate(zip(pairs.tolist(), outcomes.tolist(), strict=True), 1):
        try:
            learner.update(i, j, outcome)
        except ValueError as error:
            raise ValueError(f"round {number}: {error}") from None
    return {"K": learner.n_teams, "a": pairs[:, 0], "b": pairs[:, 1], "y": outcomes}


def _separator(values: Values) -> Values:
    return {"u": widest_direction(values["x"] * values["y"][:, None])}


def _points(moves: Moves) -> Values:
    points = finite(moves["points"], "points", (None, None))
    values = {"x": points, "y": signs(moves["labels"], "labels", (len(points),))}
    if not points.size or not _separator(values)["u"].any():
        raise ValueError("a plane through 0 must separate the points")
    return values


def _gradients(moves: Moves) -> Values:
    radius, lipschitz = positive(moves.get("D", 1), "D"), positive(moves.get("G", 1), "G")
    return {"D": radius, "G": lipschitz, "g": within(moves["gradients"], "gradients", (None, None), lipschitz)}


_WEIGHING = "predict() -> p[t] in simplex(N); update(z[t])"
_PAYING = """
  define  total[t, j] = sum(z[s, j] for s in 1..t)   for t in 0..n for j in 1..N
  define  paid = sum(sum(p[t, j] * z[t, j] for j in 1..N) for t in 1..n)"""
_BEST = "define  L = min(total[n, j] for j in 1..N),  R = paid - L"


def _experts(least: int) -> ClassicGame:
    lines = f"integers N, n\nassume  {least} <= z[t, j] <= 1   for t in 1..n for j in 1..N{_PAYING}"
    return ClassicGame(_WEIGHING, lines, (), {"costs": "z"}, _costs)


EXPERTS = _experts(-1).extended(_BEST, ("R", "L"))
LEADERS = EXPERTS.extended(  # of experts that tie, the first leads
    """
  define  leader[t] = argmin(total[t, j] for j in 1..N)   for t in 0..n
  define  changes = sum((0 if leader[t] = leader[t-1] else 1) for t in 1..n)""",
    ("R", "L", "changes"),
)
PRIOR = _experts(-1).extended(  # R is the regret to the expert for which the bound is tightest, and r is its prior
    """
  assume  eta > 0,  prior[j] > 0 for j in 1..N
  define  r = prior[argmin(total[n, j] - log(prior[j]) / eta for j in 1..N)]
  define  R = paid - min(total[n, j] - log(prior[j]) / eta for j in 1..N) - log(r) / eta""",
    ("R", "r", "eta"),
    words={"costs": "z", "prior": "prior", "eta": "eta"},
    read=_costs_and_prior,
)
UNIT_COSTS_WITH_ETA = _experts(0).extended(
    f"assume  eta > 0\n{_BEST}",
    ("R", "L", "eta"),
    words={"costs": "z", "eta": "eta"},
    read=_unit_costs_and("eta", np.inf),
)
UNIT_COSTS_WITH_BETA = _experts(0).extended(
    "assume  0 < beta < 1\ndefine  m = min(total[n, j] for j in 1..N)",
    ("paid", "m", "beta"),
    words={"costs": "z", "beta": "beta"},
    read=_unit_costs_and("beta", 1),
)
ADVICE = ClassicGame(  # the loss |y - x| is 1 - y*x, which is linear in x
    "predict(x[t]) -> p[t] in simplex(N); update(x[t], y[t])",
    """
  integers N, n, y
  assume  y[t] in {-1, 1} for t in 1..n,  -1 <= x[t, j] <= 1 for t in 1..n for j in 1..N
  define  L = sum(1 for t in 1..n) - max(sum(y[t] * x[t, j] for t in 1..n) for j in 1..N)
  define  R = sum(1 - y[t] * sum(p[t, j] * x[t, j] for j in 1..N) for t in 1..n) - L""",
    ("R", "L"),
    {"advice": "x", "outcomes": "y"},
    _advice("x", bounded, signs),
)
COVER = ClassicGame(  # q is the mean of a sign, and the learner pays its chance of a mistake
    "predict() -> q[t] >= -1 and q[t] <= 1; update(y[t])",
    """
  integers N, n, f, y
  assume  y[t] in {-1, 1} for t in 1..n,  f[t, j] in {-1, 1} for t in 1..n for j in 1..N
  define  L = (sum(1 for t in 1..n) - max(sum(y[t] * f[t, j] for t in 1..n) for j in 1..N)) / 2
  define  R = sum((1 - max(-1, min(q[t], 1)) * y[t]) / 2 for t in 1..n) - L""",
    ("R", "L"),
    {"advice": "f", "outcomes": "y"},
    _advice("f", signs, signs),
)
EXACT_COVER = COVER.extended(  # V is the minimax regret for the advice
    "assume  V >= 0", ("R", "L", "V"), hindsight=lambda values: {"V": float(minimax_regret(values["f"]))}
)
_VOTING = ClassicGame(
    "predict(f[t]) -> guess[t] in {0, 1}; update(f[t], y[t])",
    """
  integers N, n, f, y, guess, M, K, m
  assume  y[t] in {0, 1} for t in 1..n,  f[t, j] in {0, 1} for t in 1..n for j in 1..N
  define  M = sum(abs(guess[t] - y[t]) for t in 1..n)""",
    (),
    {"advice": "f", "outcomes": "y"},
)
PERFECT_VOTES = _VOTING.extended(
    "define  K = sum(1 - max(abs(f[t, j] - y[t]) for t in 1..n) for j in 1..N)\nassume  K >= 1",
    ("M", "K"),
    read=_votes_with_a_perfect_expert,
)
VOTES_WITH_BETA = _VOTING.extended(
    "assume  0 < beta < 1\ndefine  m = min(sum(abs(f[t, j] - y[t]) for t in 1..n) for j in 1..N)",
    ("M", "m", "beta"),
    words={"beta": "beta", **_VOTING.words},
    read=_votes_and_beta,
)
MATCHES = ClassicGame(  # teams count from 0. That all results fit one order is left to the opponents
    "predict(a[t], b[t]) -> guess[t] in {0, 1}; update(a[t], b[t], y[t])",
    """
  integers K, n, a, b, y, guess, M
  assume  0 <= a[t] < K and 0 <= b[t] < K and y[t] in {0, 1}   for t in 1..n
  define  M = sum(abs(guess[t] - y[t]) for t in 1..n)""",
    ("M",),
    {"teams": "K", "pairs": "a b", "outcomes": "y"},
    _matches,
)
POINTS = ClassicGame(  # u separates the points most widely, and 0 is a prediction on the boundary
    "predict(x[t]) -> guess[t] in {-1, 1, 0}; update(x[t], y[t])",
    """
  integers d, n, y, guess, M
  assume  x[t] in reals(d) and y[t] in {-1, 1}   for t in 1..n
  assume  u in reals(d),  norm(u) <= 1
  define  M = sum((0 if guess[t] = y[t] else 1) for t in 1..n)
  define  gamma = min(y[t] * dot(u, x[t]) for t in 1..n),  D = max(norm(x[t]) for t in 1..n)""",
    ("M", "gamma", "D"),
    {"points": "x", "labels": "y"},
    _points,
    _separator,
)
BALL = ClassicGame(  # the best point of the ball is opposite the sum of the gradients
    "predict() -> x[t] in reals(d) and norm(x[t]) <= D; update(g[t])",
    """
  integers d, n
  assume  D > 0,  G > 0
  assume  x[t] in reals(d) and g[t] in reals(d) and norm(g[t]) <= G   for t in 1..n
  define  R = sum(dot(x[t], g[t]) for t in 1..n) + D * norm(sum(g[t] for t in 1..n))""",
    ("R", "D", "G"),
    {"D": "D", "G": "G", "gradients": "g"},
    _gradients,
)
MATRIX = ClassicGame(  # the learner plays both sides, rows first. The gap is between the best replies to its averages
    "predict() -> (both[t, j] >= 0 for j in 1..N+K) and sum(both[t, j] for j in 1..N) = 1"
    " and sum(both[t, j] for j in N+1..N+K) = 1; update(z[t])",
    """
  integers N, K, n
  assume  -1 <= A[i, j] <= 1   for i in 1..N for j in 1..K
  assume  -1 <= z[t, j] <= 1 and both[t, j] <= 1   for t in 1..n for j in 1..N+K
  define  total[j] = sum(z[t, j] for t in 1..n)   for j in 1..N+K
  define  gap = -(min(total[j] for j in 1..N) + min(total[j] for j in N+1..N+K)) / sum(1 for t in 1..n)""",
    ("gap",),
    {"payments": "A"},
)
