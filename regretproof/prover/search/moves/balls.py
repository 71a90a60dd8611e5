"""Branch and bound in ball arithmetic, where each name lies between two numbers and the goal has room to spare."""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction
from functools import partial

import numpy as np

from regretproof.logic.terms import Term, app, var
from regretproof.prover.kernel.rules import Theorem, instantiate, on_box
from regretproof.prover.numeric.tables import Array
from regretproof.prover.search.algebra import COMPARISONS, PLAIN, SIGNS, TOTALS, atoms, degree, is_algebraic, replace
from regretproof.prover.search.engine.goals import Goal, ProofMove, prove_all
from regretproof.prover.search.limits import LIMITS
from regretproof.prover.search.support.functions import values_on_grid
from regretproof.prover.search.support.intervals import LOWER, UPPER, numeric_endpoint

Box = dict[Term, tuple[Fraction, Fraction]]


def on_a_box(goal: Goal) -> Iterator[ProofMove]:
    """For a few names, and a goal that the solver cannot see into."""
    if _is_small(goal):
        yield from _by_balls(goal, [goal.term], [], wide=False)


def on_a_wide_box(goal: Goal) -> Iterator[ProofMove]:
    """For many names, a polynomial, alternatives, or a goal that holds only where the other facts do."""
    options = goal.formula.args if goal.formula.op == "or" else [goal.formula]
    if not all(option.op in SIGNS for option in options):
        return
    unknowns = _unknowns(goal.formula)
    facts = [
        known
        for known in goal.ctx.facts
        if known.claim.op in COMPARISONS
        and len(own := _unknowns(known.claim)) > 0
        and set(own) <= set(unknowns)
        and (len(atoms(known.claim)) > 1 or degree(known.claim) > 1)
    ]
    terms = [option.args[0] for option in options]
    alone = list(_by_balls(goal, terms, [], wide=True))
    if not alone and facts:
        yield from _by_balls(goal, terms, facts, wide=True)
    elif not _is_small(goal):
        yield from alone


def _unknowns(formula: Term) -> list[Term]:
    """The names and entries in the formula, or none if balls cannot evaluate it."""
    inside = atoms(formula)
    return [] if any(atom.op in (*TOTALS, "if") for atom in inside) else [atom for atom in inside if atom.op in PLAIN]


def _is_small(goal: Goal) -> bool:
    few = goal.formula.op in SIGNS and len(_unknowns(goal.formula)) <= LIMITS.box_dimensions
    return few and not all(map(is_algebraic, atoms(goal.formula)))


def _by_balls(goal: Goal, terms: list[Term], facts: list[Theorem], wide: bool) -> Iterator[ProofMove]:
    """Show that all over the box, one of the terms is positive or one of the facts fails."""
    ctx, unknowns = goal.ctx, _unknowns(goal.formula)
    if not 0 < len(unknowns) <= LIMITS.wide_dimensions:
        return
    options = [*terms, *[-known.claim.args[0] for known in facts]]
    options += [known.claim.args[0] for known in facts if known.claim.op == "="]
    term = app("max", *options) if len(options) > 1 else options[0]
    box: Box = {}
    names = {}
    for place, atom in enumerate(unknowns):
        low, high = numeric_endpoint(ctx, atom, LOWER), numeric_endpoint(ctx, atom, UPPER)
        if low is None or high is None:
            return
        x = var(f"x'{chr(ord('i') + place)}")
        term = replace(term, atom, x)
        box[x] = low, high
        names[x.name] = atom
    tried = set()

    def run(work: int | None, budget: float) -> Theorem | None:
        effort = ctx.session.effort
        pieces = (
            work * min(effort, LIMITS.wide_effort) // (term.size * len(box)) if work else LIMITS.box_pieces * effort**2
        )
        if pieces in tried:
            return None
        tried.add(pieces)
        positive = on_box(term, box, pieces)
        if positive is None:
            return None
        theorem = instantiate(positive, names)
        return prove_all(ctx, goal.formula, [theorem.claim.args[0]], budget, theorem, *facts)

    if values_on_grid(term, _points(box)).min() > LIMITS.box_margin:
        if wide and len(box) > LIMITS.box_dimensions:
            yield ProofMove(0, partial(run, LIMITS.wide_first_work), "balls")
            yield ProofMove(2, partial(run, LIMITS.wide_work), "balls")
        else:
            yield ProofMove(0, partial(run, LIMITS.wide_work if wide else None), "balls")


def _points(box: Box) -> dict[Term, Array]:
    """A grid, or in many dimensions some points of one."""
    count = LIMITS.line_grid if len(box) == 1 else LIMITS.box_grid
    axes = [np.linspace(float(low), float(high), count) for low, high in box.values()]
    if len(box) <= LIMITS.box_dimensions:
        return {x: axis.ravel() for x, axis in zip(box, np.meshgrid(*axes), strict=True)}
    random = np.random.default_rng(0)
    return {x: random.choice(axis, LIMITS.wide_points) for x, axis in zip(box, axes, strict=True)}
