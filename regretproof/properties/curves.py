"""Curves for a report, read off the claim's own two sides."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from regretproof.adversaries.programs import Program
from regretproof.auditing.bench import GameOutcome
from regretproof.games.evaluation import Values
from regretproof.logic.terms import BINDERS, Term, num
from regretproof.problems import Problem
from regretproof.properties.closeness import closeness_key
from regretproof.properties.findings import Approach, BoundCurve
from regretproof.prover.numeric.arrays import Batch
from regretproof.prover.numeric.tables import ValueTable


class JudgedGame(NamedTuple):
    approach: Approach  # to the last inequality of the claim
    batch: Batch
    game: Values
    program: Program
    has_own_parameters: bool  # the learner chose its step, for example


def running_sides(outcome: GameOutcome, sides: Sequence[Term]) -> BoundCurve | None:
    """The two sides of the guarantee after each round, as an audit measures them."""
    if len(sides) != 2 or not np.isfinite(outcome.left - outcome.right).all():
        return None
    x, (left, right) = (
        tuple(range(1, len(outcome.left) + 1)),
        (tuple(each.tolist()) for each in (outcome.left, outcome.right)),
    )
    return BoundCurve("round", x, sides[0], left, sides[1], right, outcome.sizes)


def worst_game(cases: Sequence[JudgedGame], problem: Problem) -> BoundCurve | None:
    """The two sides in the closest game, with the referee's running scores in the place of the final ones."""
    if not cases:
        return None
    approach, batch, game, *_ = max(cases, key=lambda case: closeness_key(case.approach))
    value, bound = approach.relation.args
    if problem.scores[0] not in value.free:
        return None
    rounds = game[problem.rules.horizon]
    running = {name: ValueTable(problem.running_score(name, game)) for name in problem.scores}
    sides = [Batch(rounds, running).values(_with_final_values(side, running, batch)) for side in (value, bound)]
    x = tuple(range(1, rounds + 1))
    return BoundCurve("round", x, value, tuple(sides[0].tolist()), bound, tuple(sides[1].tolist()), approach.numbers)


def _with_final_values(term: Term, running: Mapping[str, ValueTable], batch: Batch) -> Term:
    """The term with every part that is not a running score replaced by its final value."""
    if term.op == "var" and term.name in running:
        return term
    if term.op in BINDERS or term.name or term.free.isdisjoint(running):
        final = batch.values(term)[0]
        return num(Fraction(final)) if np.isfinite(final) else term
    return term.with_args(_with_final_values(arg, running, batch) for arg in term.args)


def by_size(openings: Sequence[JudgedGame], cases: Sequence[JudgedGame], along: str) -> BoundCurve | None:
    """The worst value at each size that the openings have, among all games that share their other sizes."""
    numbers = [case.approach.numbers for case in openings]
    if not numbers or along not in numbers[0]:
        return None
    held = {name: value for name, value in numbers[0].items() if all(other[name] == value for other in numbers)}
    relation = openings[0].approach.relation
    worst: dict[int, Approach] = {}
    for size in sorted({int(other[along]) for other in numbers}):
        wanted = (held | {along: size}).items()
        alike = [case.approach for case in cases if case.has_own_parameters and wanted <= case.approach.numbers.items()]
        extreme = max if relation.op in ("<", "<=") else min
        worst[size] = extreme(alike, key=lambda approach: approach.left)
    values, bounds = tuple(a.left for a in worst.values()), tuple(a.right for a in worst.values())
    inputs = tuple(approach.numbers for approach in worst.values())
    return BoundCurve(along, tuple(worst), relation.args[0], values, relation.args[1], bounds, held, inputs)
