"""Points at which each atom has a value of its own, as it has for polynomial arithmetic. log(x) need not suit x."""

from __future__ import annotations

import math
from collections.abc import Sequence
from fractions import Fraction

import numpy as np

from regretproof.logic.normal import expand
from regretproof.logic.terms import Term
from regretproof.prover.numeric.arrays import quiet
from regretproof.prover.numeric.samples import Samples
from regretproof.prover.numeric.tables import Array
from regretproof.prover.search.algebra import top_atoms
from regretproof.prover.search.limits import LIMITS
from regretproof.prover.search.support.polynomial_systems import null_vectors

_SURVIVORS = 32  # the walkers that the others restart from
_RESTART_EVERY = 8  # steps
_STRIDES = np.array([0.003, 0.03, 0.1, 0.3, 1, 3])  # in the logarithm of a value
_CLEAR = 1e-9  # a value, relative to the size of its terms


@quiet
def fails_in_the_abstract(samples: Samples, goal: Term, facts: Sequence[Term], balanced: Sequence[Term]) -> bool:
    """Whether a walk downhill from the samples makes the goal negative and no fact so. Then no algebra can prove it.

    Each step scales some atoms, so every atom keeps its sign. It scales all the terms of each `balanced` sum alike.
    """
    atoms = list(dict.fromkeys(atom for term in (goal, *facts, *balanced) for atom in top_atoms(term)))
    directions = _directions(atoms, balanced)
    if not len(directions) or not len(samples):
        return False
    polys = [expand(term) for term in (goal, *facts)]
    monomials = list(dict.fromkeys(factors for poly in polys for factors in poly))
    powers = np.array([[float(dict(factors).get(atom, 0)) for factors in monomials] for atom in atoms])
    coefficients = np.array([[float(poly.get(factors, 0)) for poly in polys] for factors in monomials])

    def height(values: Array) -> Array:
        relative = values @ coefficients / (np.abs(values) @ np.abs(coefficients) + np.finfo(float).tiny)
        return np.where((relative[:, 1:] >= 0).all(axis=1) & np.isfinite(relative[:, 0]), relative[:, 0], np.inf)

    points = np.column_stack([np.resize(samples.values(atom), LIMITS.walkers) for atom in atoms])
    values = np.ones((LIMITS.walkers, len(monomials)))  # of the monomials
    for place, column in zip(*np.nonzero(powers), strict=True):
        values[:, column] *= points[:, place] ** powers[place, column]
    heights, random = height(values), np.random.default_rng(0)
    rates, moved = directions @ powers, random.integers(len(directions), size=(LIMITS.walk_steps, LIMITS.walkers))
    strides = random.choice(_STRIDES, (LIMITS.walk_steps, LIMITS.walkers)) * random.normal(
        size=(LIMITS.walk_steps, LIMITS.walkers)
    )
    for step in range(LIMITS.walk_steps):
        trial = values * np.exp(strides[step, :, None] * rates[moved[step]])
        new = height(trial)
        lower = new < heights
        values[lower], heights[lower] = trial[lower], new[lower]
        if heights.min() < -_CLEAR:
            return True
        if (step + 1) % _RESTART_EVERY == 0:
            best = np.resize(np.argsort(heights)[:_SURVIVORS], LIMITS.walkers)
            values, heights = values[best], heights[best]
    return False


def _directions(atoms: Sequence[Term], balanced: Sequence[Term]) -> Array:
    """The ways to scale the atoms, as a row of powers for each."""
    rows = []
    for term in balanced:
        first, *others = map(dict, expand(term))
        rows += [[Fraction(other.get(atom, 0) - first.get(atom, 0)) for atom in atoms] for other in others]
    unit = math.lcm(*[entry.denominator for row in rows for entry in row])
    found = np.array(null_vectors([[int(entry * unit) for entry in row] for row in rows], len(atoms)), dtype=float)
    return found / np.abs(found).max(axis=1, keepdims=True) if len(found) else found
