"""Moves that need numbers for limits: balls on a box, and cutting the line where a curve turns."""

from __future__ import annotations

import math
from collections.abc import Iterator
from fractions import Fraction
from itertools import pairwise

import numpy as np

from regretproof.logic.terms import Term, app, conjunction, num, var
from regretproof.prover.kernel.rules import Theorem, instantiate, on_box
from regretproof.prover.numeric.arrays import quiet
from regretproof.prover.numeric.rounding import RoundedBatch
from regretproof.prover.numeric.tables import Array, ValueTable
from regretproof.prover.search.algebra import PLAIN, atoms, is_algebraic, literal, replace
from regretproof.prover.search.calculus import Curve, X, curves, limits
from regretproof.prover.search.context import Context
from regretproof.prover.search.goals import Goal, Move, prove_all

_SPREAD = np.concatenate([np.geomspace(1e-6, 0.01, 60), np.linspace(0.01, 0.5, 200)[1:]])
_FAR = np.concatenate([np.geomspace(1e-5, 0.1, 60), np.geomspace(0.1, 100, 500)[1:], np.geomspace(100, 1e60, 300)[1:]])


@quiet
def _values(term: Term, columns: dict[Term, Array]) -> Array:
    count = len(next(iter(columns.values())))
    return RoundedBatch(count, {x.name: ValueTable(column) for x, column in columns.items()}).values(term)


def _limit(ctx: Context, atom: Term, side: int, seen: tuple[Term, ...] = ()) -> Fraction | None:
    """The best number that bounds the atom from below (side 1) or above (side -1)."""
    found = []
    for limit, _ in limits(ctx, atom, side):
        values = ctx.samples.values(limit)
        if (exact := literal(limit)) is not None:
            found.append(exact)
        elif not limit.free and len(values) and math.isfinite(values[0]):
            found.append(Fraction(round(values[0] * 10**6) - side, 10**6))
        elif (
            limit.op in PLAIN and limit not in seen and (further := _limit(ctx, limit, side, (*seen, atom))) is not None
        ):
            found.append(further)
    return max(found, key=lambda value: value * side, default=None)


def boxes(goal: Goal) -> Iterator[Move]:
    ctx = goal.ctx
    unknowns = [atom for atom in atoms(goal.term) if atom.op in PLAIN]
    if not 0 < len(unknowns) <= 3 or any(atom.op in ("sum", "prod", "if") for atom in atoms(goal.term)):
        return
    if all(map(is_algebraic, atoms(goal.term))):
        return
    term, box, names = goal.term, {}, {}
    for place, atom in enumerate(unknowns):
        low, high = _limit(ctx, atom, 1), _limit(ctx, atom, -1)
        if low is None or high is None:
            return
        x = var(f"x'{'ijk'[place]}")
        term, box[x], names[x.name] = replace(term, atom, x), (low, high), atom
    grid = np.meshgrid(
        *[np.linspace(float(low), float(high), 65 if len(box) == 1 else 9) for low, high in box.values()]
    )
    values = _values(term, dict(zip(box, (axis.ravel() for axis in grid), strict=True)))
    tried = [0]

    def run(budget: float) -> Theorem | None:
        if tried[0] == ctx.session.effort:
            return None
        tried[0] = ctx.session.effort
        positive = on_box(term, box, 400 * ctx.session.effort**2)
        theorem = positive and instantiate(positive, names)
        return theorem and prove_all(ctx, goal.formula, [theorem.claim.args[0]], budget, theorem)

    if (values > 1e-13 * np.abs(values).min(initial=1)).all() and values.min() > 1e-15:
        yield Move(0, run, "balls")


def _simplest(low: float, high: float) -> Fraction:
    """A short fraction in the middle half of an interval."""
    middle = Fraction(low + high) / 2
    near = (middle.limit_denominator(2**k) for k in range(60))
    return next((value for value in near if abs(value - middle) <= (high - low) / 4), middle)


@quiet
def _cuts(curve: Curve, low: Fraction | None, high: Fraction | None) -> list[Term]:
    """Points that part the line into pieces on which the curve is monotone, or bounded and clear of zero."""
    if low is not None and high is not None:
        grid = float(low) + float(high - low) * np.concatenate([_SPREAD, 1 - _SPREAD[-2::-1]])
    elif low is None and high is None:
        grid = np.concatenate([-_FAR[::-1], _FAR])
    else:
        grid = float(low) + _FAR if low is not None else float(high or 0) - _FAR[::-1]
    slopes = _values(curve.slope, {X: grid})
    clear = np.isfinite(slopes) & (np.abs(slopes * np.maximum(1, np.abs(grid))) > 1e-11)
    grid, rising = grid[clear], slopes[clear] > 0
    turns = np.flatnonzero(rising[1:] != rising[:-1])
    if not 0 < len(turns) <= 4:
        return []
    middles = [float(grid[i] + grid[i + 1]) / 2 for i in turns]
    ends = [float(low) if low is not None else -math.inf, *middles, float(high) if high is not None else math.inf]
    cuts: list[Term] = []
    for place, i in enumerate(turns):
        before, middle, after = ends[place : place + 3]
        exact = None if rising[i] else _recognised(curve, float(grid[i]), float(grid[i + 1]))
        if exact:
            cuts.append(exact)
        else:
            reach = max(1, abs(middle))
            cuts.append(num(_simplest(max((before + middle) / 2, middle - reach / 2), min(grid[i], middle))))
            cuts.append(num(_simplest(max(grid[i + 1], middle), min((after + middle) / 2, middle + reach / 2))))
    return list(dict.fromkeys(cuts))


def _recognised(curve: Curve, low: float, high: float) -> Term | None:
    """The exact place of a minimum between two points, if it is a simple fraction, or its exp, log or root."""
    x = (low + high) / 2
    guesses = [num(Fraction(x).limit_denominator(12))]
    if 0 < x < 1e30:
        guesses += [
            app("exp", Fraction(math.log(x)).limit_denominator(4)),
            app("sqrt", Fraction(x * x).limit_denominator(4)),
        ]
    if abs(x) < 5:
        guesses.append(app("log", Fraction(math.exp(x)).limit_denominator(4)))
    for guess in guesses:
        value = _values(guess, {X: np.zeros(1)})
        if low <= value[0] <= high and abs(_values(curve.slope, {X: value})[0] * max(1, abs(x))) < 1e-12:
            return guess
    return None


def pieces(goal: Goal) -> Iterator[Move]:
    ctx = goal.ctx
    alone = [curve for curve in curves(goal) if curve.function.free == {X.name}]
    for cuts, x in {
        tuple(_cuts(c, _limit(ctx, c.atom, 1), _limit(ctx, c.atom, -1))): c.atom for c in alone[:3]
    }.items():
        if cuts:
            middle = [conjunction([app("<=", a, x), app("<=", x, b)]) for a, b in pairwise(cuts)]
            split = [app("<=", x, cuts[0]), *middle, app(">=", x, cuts[-1])]
            yield goal.split(1, split, "pieces")
