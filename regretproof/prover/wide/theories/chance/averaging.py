"""Monotonicity: a relation that is linear in its expectations holds if it does at each outcome."""

from __future__ import annotations

from collections.abc import Iterator

from regretproof.logic.terms import INEQUALITIES, ONE, ZERO, Lambda, Term, app, ascending, subterms
from regretproof.prover.kernel.rules import Theorem
from regretproof.prover.wide.knowledge import Knowledge
from regretproof.prover.wide.theories.chance.shadows import entry, indicator
from regretproof.prover.wide.theories.chance.steps import (
    MEANS_OF_EQUALS,
    MONOTONE,
    Rule,
    averages_in,
    constant_facts,
    surely,
    through_means,
)

_NORM = "sqrt(sum({}^2 for t in m..n))".format
_MEAN_NORM = Rule(
    f"{_NORM('E(A[t])')} <= E({_NORM('A[t]')})",
    steps=[
        f"sum(E(A[t])*A[t] for t in m..n) <= {_NORM('E(A[t])')}*{_NORM('A[t]')}",
        f"E(sum(E(A[t])*A[t] for t in m..n)) <= {_NORM('E(A[t])')}*E({_NORM('A[t]')})",
        "E(sum(E(A[t])*A[t] for t in m..n)) = sum(E(A[t])^2 for t in m..n)",
        f"E({_NORM('A[t]')}) >= 0",
    ],
)
_LEVELS_BELOW = {
    op: Rule(
        f"sum((1 if j {op} t else 0) for t in m..n) = min({top}, n + 1) - min({top}, m)",
        ["m <= n + 1"],
        [f"(1 if j {op} t else 0) = min({top}, t + 1) - min({top}, t) for t in m..n"],
    )
    for op, top in [(">", "j"), (">=", "j + 1")]
}


def _counts(knowledge: Knowledge, *terms: Term) -> Iterator[Theorem | None]:
    """How many levels in a range an integer exceeds, which is what a sum of tails adds up."""
    for part in subterms(*terms):
        event = part.body.args[0] if part.op == "sum" and part.body.op == "if" else part
        if part.op == "sum" and event.op in _LEVELS_BELOW and event.args[1] is part.index:
            level = event.args[0]
            if level.integer and level.free <= part.free:
                yield _LEVELS_BELOW[event.op].apply(knowledge, j=level, m=part.first, n=part.last)


def _before_averaging(term: Term) -> Term:
    """A random term of which this constant is the mean."""
    match term.op, term.args:
        case "E", (value,):
            return value
        case "Pr", (event,):
            return indicator(event)
        case "Var", (value,):
            return (value - app("E", value)) ** 2
        case "+" | "-" | "neg", parts:
            return term.with_args(map(_before_averaging, parts))
        case "*", (one, other) if averages_in(other):
            return one * _before_averaging(other)
        case "*" | "/", (one, other):
            return term.with_args((_before_averaging(one), other))
        case "sum" | "sum-over", _:
            return term.with_body(_before_averaging(term.body))
    return term


def by_averaging(knowledge: Knowledge, goal: Term) -> Theorem | None:
    if goal.op not in ("<=", ">=", "=") or goal.args[0].sort is not ZERO.sort:
        return None
    small, large = map(_before_averaging, ascending(goal) if goal.op in INEQUALITIES else goal.args)
    is_not_linear = any(averages_in(side) and not side.random for side in (small, large))
    if is_not_linear or not (small.random or large.random):
        return None
    knowledge = knowledge.knowing(_counts(knowledge, small, large))
    at_each = surely(knowledge, app("=" if goal.op == "=" else "<=", small, large))
    means = (MEANS_OF_EQUALS if goal.op == "=" else MONOTONE).apply(knowledge, at_each, A=small, B=large)
    return means and through_means(knowledge, goal, [means, *constant_facts(knowledge)])


def norm_of_a_mean(knowledge: Knowledge, norm: Term) -> Theorem | None:
    """Jensen's inequality for the norm of a vector that is linear in its means."""
    vector, index = _before_averaging(norm.args[0]), knowledge.new_variable("k", integer=True)
    if not vector.random or vector.dimension is None:
        return None
    rule = _MEAN_NORM.apply(knowledge, A=Lambda((index,), entry(vector, index)), m=ONE, n=vector.dimension)
    same = through_means(knowledge, app("=", norm**2, app("norm", app("E", vector)) ** 2), [])
    return rule and through_means(knowledge, app("<=", norm, app("E", app("norm", vector))), [rule, same])
