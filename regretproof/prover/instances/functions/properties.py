"""Conditions that are enough for a concrete function to be convex, smooth or Lipschitz on a set."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import combinations
from typing import NamedTuple

from regretproof.logic.terms import FALSE, TRUE, ZERO, Term, num
from regretproof.prover.instances.building import inner, length, make, put, total
from regretproof.prover.instances.functions.elimination import for_all
from regretproof.prover.instances.functions.pieces import distinct
from regretproof.prover.instances.functions.polynomials import (
    as_term,
    expansion,
    is_affine,
    is_polynomial,
    monomial,
    names_of,
)
from regretproof.prover.instances.functions.shapes import Chart
from regretproof.prover.instances.functions.slopes import LEFT, RIGHT, Graph, slope
from regretproof.prover.instances.narrowing import OutOfReachError

_MAX_MINOR = 3

Matrix = Sequence[Sequence[Term]]


class _Bend(NamedTuple):
    weight: Term
    atom: Term  # `abs` or `exp`, of an affine term


class Behaviour:
    """Of a function that is a quadratic, plus multiples of `abs` and `exp` of affine terms."""

    def __init__(self, graph: Graph, chart: Chart) -> None:
        self._graph, self._chart = graph, chart
        self._directions = [[slope(entry, variable) for entry in chart.point] for variable in chart.variables]
        if len(self._directions) > _MAX_MINOR:  # all directions then, for which the matrices are often diagonal
            self._directions = [[slope(a, b) for a in graph.variables] for b in graph.variables]
        self._curve, self._bends = self._split()

    def _split(self) -> tuple[Term, list[_Bend]]:
        """The quadratic, and the rest."""
        names = names_of(self._graph.variables)
        monomials, bends = expansion(self._graph.value, names), []
        for factors, weight in monomials.items():
            if not is_polynomial(factors, 2):
                atom = monomial(factors)
                if atom.op not in ("abs", "exp") or not is_affine(atom.args[0], names):
                    raise OutOfReachError(f"nothing is known of the shape of {atom}")
                bends.append(_Bend(weight, atom))
        return as_term({factors: each for factors, each in monomials.items() if is_polynomial(factors, 2)}), bends

    def has(self, word: str, constant: Term) -> Term:
        """`constant` is 0 if the property has none."""
        match word:
            case "differentiable":
                return self._is_differentiable()
            case "smooth":
                return self._is_smooth(constant)
            case "lipschitz":
                return self._is_lipschitz(constant)
        return self._is_strongly_convex(constant, one_norm=word == "strongly_convex-1")

    def _is_strongly_convex(self, modulus: Term, one_norm: bool) -> Term:
        gram = _products(self._directions, self._directions)
        if one_norm:  # it is at least the Euclidean norm, and at most the root of the dimension times that
            widest = len(self._chart.point)
            modulus = make("max", modulus, make("*", widest, modulus))
        curvature = _products(self._directions, self._turning())
        bends = [make("or", self._is_idle(bend, "<="), make(">=", bend.weight, 0)) for bend in self._bends]
        return make("and", _dominates(curvature, _times(modulus, gram)), *bends)

    def _is_differentiable(self) -> Term:
        kinks = [bend for bend in self._bends if bend.atom.op == "abs"]
        return make("and", *[make("or", self._is_idle(bend, "<"), make("=", bend.weight, 0)) for bend in kinks])

    def _is_smooth(self, constant: Term) -> Term:
        room = make("-", constant, total(self._steepest(bend, 2) for bend in self._bends if bend.atom.op == "exp"))
        turning = self._turning()
        if len(turning) == 1 and length(self._directions[0]).op == "num":
            bounded = make("<=", make("/", length(turning[0]), length(self._directions[0])), room)
        else:
            allowed = _times(make("^", room, 2), _products(self._directions, self._directions))
            bounded = make("and", make(">=", room, 0), _dominates(allowed, _products(turning, turning)))
        return make("and", self._is_differentiable(), self._fades_if_unbounded(), bounded)

    def _is_lipschitz(self, constant: Term) -> Term:
        """The length of the quadratic's gradient is convex, and each bend adds no more than its steepest slope."""
        moving = [
            any(direction[k] is not ZERO for direction in self._directions) for k in range(len(self._chart.point))
        ]
        variables = [variable for variable, moves in zip(self._graph.variables, moving, strict=True) if moves]
        gradient = [self._on_the_set(slope(self._curve, variable)) for variable in variables]
        bends = total(self._steepest(bend, 1) for bend in self._bends) if variables else ZERO
        if self._is_bounded():
            return make("and", for_all(make("<=", make("+", length(gradient), bends), constant), self._chart))
        flat = [make("=", entry, 0) for row in self._turning() for entry in row]
        anywhere = [(*interval.ends, ZERO)[0] for interval in self._chart.intervals]
        steepest = make("+", put(length(gradient), self._chart.variables, anywhere), bends)
        return make("and", *flat, self._fades_if_unbounded(), make("<=", steepest, constant))

    def _on_the_set(self, term: Term) -> Term:
        return put(term, self._graph.variables, self._chart.point)

    def _is_bounded(self) -> bool:
        return all(interval.is_bounded for interval in self._chart.intervals)

    def _turning(self) -> Matrix:
        """The curve's Hessian, times each direction of the set."""
        variables = self._graph.variables
        gradient = [slope(self._curve, variable) for variable in variables]
        rows = [[slope(entry, variable) for variable in variables] for entry in gradient]
        hessian = [[self._on_the_set(entry) if entry.free else entry for entry in row] for row in rows]
        return _products(self._directions, hessian)

    def _is_idle(self, bend: _Bend, relation: str) -> Term:
        """That a kink lies to one side of the set, so that it does not bend the function there."""
        inside = self._on_the_set(bend.atom.args[0])
        if bend.atom.op != "abs":
            return FALSE if self._directions else TRUE
        return make("or", *[for_all(make(relation, *pair), self._chart) for pair in ((inside, ZERO), (ZERO, inside))])

    def _fades_if_unbounded(self) -> Term:
        growing = [] if self._is_bounded() else [bend for bend in self._bends if bend.atom.op == "exp"]
        return make("and", *[make("=", bend.weight, 0) for bend in growing])

    def _steepest(self, bend: _Bend, order: int) -> Term:
        """A bound on this derivative of a bend, if an `exp` has a bounded set."""
        inside = bend.atom.args[0]
        rate = length([slope(inside, variable) for variable in self._graph.variables])
        size = make("*", make("abs", bend.weight), rate if order == 1 else make("^", rate, order))
        if bend.atom.op == "abs" or not self._is_bounded():
            return size
        corners = [self._on_the_set(bend.atom)]
        for variable, interval in reversed(list(zip(self._chart.variables, self._chart.intervals, strict=True))):
            corners = distinct(put(corner, [variable], [end]) for corner in corners for end in interval.ends)
        return make("*", size, make("max", *corners))


class LocalBehaviour(Behaviour):
    """For any other function: conditions on its derivatives, which must hold at every point of the chart.

    A function of one number may have kinks. They are isolated, so second derivatives say all but what happens there.
    """

    def _split(self) -> tuple[Term, list[_Bend]]:
        return self._graph.value, []

    def has(self, word: str, constant: Term) -> Term:
        is_regular = self._graph.is_regular(self._chart.point, kinks=len(self._graph.variables) == 1)
        return make("and", is_regular, super().has(word, constant))

    def _is_strongly_convex(self, modulus: Term, one_norm: bool) -> Term:
        sides = [self._graph.gradient(self._chart.point, side) for side in (LEFT, RIGHT)]
        turns_up = [make("<=", left, right) for left, right in zip(*sides, strict=True)]
        return make("and", *turns_up, super()._is_strongly_convex(modulus, one_norm))

    def _is_differentiable(self) -> Term:
        return self._graph.sides_agree(self._chart.point)

    def _is_lipschitz(self, constant: Term) -> Term:
        return make("<=", length(self._graph.gradient(self._chart.point)), constant)


def _products(rows: Matrix, columns: Matrix) -> Matrix:
    sparse = [{place: entry for place, entry in enumerate(row) if entry is not ZERO} for row in rows]
    return [[inner(row.values(), [column[place] for place in row]) for column in columns] for row in sparse]


def _times(factor: Term, matrix: Matrix) -> Matrix:
    return [[make("*", factor, entry) for entry in row] for row in matrix]


def _dominates(larger: Matrix, smaller: Matrix) -> Term:
    """That the difference of two symmetric matrices is positive semidefinite: no principal minor is negative."""
    places = range(len(larger))
    diagonal = [make(">=", larger[k][k], smaller[k][k]) for k in places]
    difference = [[make("-", larger[j][k], smaller[j][k]) for k in places] for j in places]
    if all(difference[j][k] is ZERO for j, k in combinations(places, 2)):
        return make("and", *diagonal)
    if len(larger) > _MAX_MINOR:
        raise OutOfReachError("the matrix is too large")
    subsets = [each for count in range(2, len(larger) + 1) for each in combinations(places, count)]
    minors = [_determinant([[difference[j][k] for k in each] for j in each]) for each in subsets]
    return make("and", *diagonal, *[make(">=", minor, 0) for minor in minors])


def _determinant(matrix: Matrix) -> Term:
    if len(matrix) == 1:
        return matrix[0][0]
    minors = [_determinant([[*row[:k], *row[k + 1 :]] for row in matrix[1:]]) for k in range(len(matrix))]
    return total(make("*", make("*", num((-1) ** k), matrix[0][k]), minor) for k, minor in enumerate(minors))
