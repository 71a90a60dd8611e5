"""Cutting the line where a function turns, so that each piece suits the derivative or balls."""

from __future__ import annotations

import math
from collections.abc import Iterator
from fractions import Fraction
from itertools import pairwise

import numpy as np

from regretproof.logic.terms import Term, app, num, within
from regretproof.prover.numeric.arrays import quiet
from regretproof.prover.numeric.tables import Array
from regretproof.prover.search.engine.goals import Goal, ProofMove
from regretproof.prover.search.limits import LIMITS
from regretproof.prover.search.support.functions import X, goal_functions, values_on_grid
from regretproof.prover.search.support.intervals import LOWER, UPPER, numeric_endpoint

# Distances from an end of the interval, closest together near it: as shares of its length, and on a half-line.
_FIRST_HALF = np.concatenate([np.geomspace(1e-6, 0.01, 60), np.linspace(0.01, 0.5, 200)[1:]])
_SHARES: Array = np.concatenate([_FIRST_HALF, 1 - _FIRST_HALF[-2::-1]])
_FAR = np.concatenate([np.geomspace(1e-5, 0.1, 60), np.geomspace(0.1, 100, 500)[1:], np.geomspace(100, 1e60, 300)[1:]])


def between_turning_points(goal: Goal) -> Iterator[ProofMove]:
    ctx = goal.ctx
    functions = [function for function in goal_functions(goal) if function.term.free == {X.name}]
    found = {}
    for function in functions[: LIMITS.cut_functions]:
        low, high = numeric_endpoint(ctx, function.atom, LOWER), numeric_endpoint(ctx, function.atom, UPPER)
        if cuts := _cuts(function.slope, low, high):
            found[cuts] = function.atom
    for cuts, x in found.items():
        middle = [within(x, a, b) for a, b in pairwise(cuts)]
        yield goal.split(1, [app("<=", x, cuts[0]), *middle, app(">=", x, cuts[-1])], "pieces")


def _grid(low: Fraction | None, high: Fraction | None) -> Array:
    if low is not None and high is not None:
        return float(low) + float(high - low) * _SHARES
    if low is not None:
        return float(low) + _FAR
    if high is not None:
        return float(high) - _FAR[::-1]
    return np.concatenate([-_FAR[::-1], _FAR])


@quiet
def _cuts(slope: Term, low: Fraction | None, high: Fraction | None) -> tuple[Term, ...]:
    """Points that part the line into pieces on which a function is monotone, or bounded and clear of zero."""
    grid = _grid(low, high)
    slopes = values_on_grid(slope, {X: grid})
    clear = np.isfinite(slopes) & (np.abs(slopes * np.maximum(1, np.abs(grid))) > LIMITS.flat_slope)
    grid, rising = grid[clear], slopes[clear] > 0
    turns = np.flatnonzero(rising[1:] != rising[:-1])
    if len(turns) > LIMITS.turning_points:
        return ()
    middles = [float(grid[i] + grid[i + 1]) / 2 for i in turns]
    ends = [-math.inf if low is None else float(low), *middles, math.inf if high is None else float(high)]
    cuts: list[Term] = []
    for i, before, middle, after in zip(turns, ends, ends[1:], ends[2:], strict=False):
        if not rising[i] and (exact := _exact_minimum(slope, float(grid[i]), float(grid[i + 1]))):
            cuts.append(exact)
        else:
            reach = max(1, abs(middle)) / 2
            cuts.append(num(_short_fraction(max((before + middle) / 2, middle - reach), grid[i])))
            cuts.append(num(_short_fraction(grid[i + 1], min((after + middle) / 2, middle + reach))))
    return tuple(dict.fromkeys(cuts))


def _short_fraction(low: float, high: float) -> Fraction:
    """One in the middle half of an interval."""
    middle = Fraction(low + high) / 2
    near = (middle.limit_denominator(2**bits) for bits in range(LIMITS.cut_bits))
    return next((value for value in near if abs(value - middle) <= (high - low) / 4), middle)


def _exact_minimum(slope: Term, low: float, high: float) -> Term | None:
    """The zero of the slope between two points, if it is a simple fraction, or the exp, root or log of one."""
    x = (low + high) / 2
    inner = LIMITS.guessed_inner_denominator
    guesses = [num(Fraction(x).limit_denominator(LIMITS.guessed_denominator))]
    if 0 < x < LIMITS.guessed_exp:
        guesses.append(app("exp", Fraction(math.log(x)).limit_denominator(inner)))
        guesses.append(app("sqrt", Fraction(x * x).limit_denominator(inner)))
    if abs(x) < LIMITS.guessed_log:
        guesses.append(app("log", Fraction(math.exp(x)).limit_denominator(inner)))
    for guess in guesses:
        value = values_on_grid(guess, {X: np.zeros(1)})
        if low <= value[0] <= high and abs(values_on_grid(slope, {X: value})[0] * max(1, abs(x))) < LIMITS.zero_slope:
            return guess
    return None
