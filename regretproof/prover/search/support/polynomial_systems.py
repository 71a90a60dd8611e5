"""Polynomial constraints that should have no solution, as FLINT's polynomials. Nothing here knows a term."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from flint import fmpq_mpoly, fmpq_mpoly_ctx, fmpz_mat
from numpy.typing import NDArray

Integers = NDArray[np.int64]


def exponents(poly: fmpq_mpoly) -> Integers:
    """A row for each monomial, the leading one first."""
    return np.array(poly.monoms(), dtype=np.int64).reshape(len(poly), poly.context().nvars())


def null_vectors(rows: list[list[int]], width: int) -> list[list[int]]:
    """A basis of the vectors that are orthogonal to the rows, each in lowest terms."""
    kernel, size = fmpz_mat(rows or [[0] * width]).nullspace()
    vectors = [[int(entry) for entry in column] for column in kernel.transpose().tolist()[:size]]
    return [[entry // math.gcd(*vector) for entry in vector] for vector in vectors]


class Ideal:
    """Some equations `h = 0`, to divide by. They are no Groebner basis, so not all that follows reduces to zero."""

    def __init__(self, ring: fmpq_mpoly_ctx, equations: Sequence[fmpq_mpoly]) -> None:
        self._zero = [ring.constant(0)] * len(equations)
        self.divisors: list[fmpq_mpoly] = []
        self._combinations: list[list[fmpq_mpoly]] = []  # each divisor in terms of the equations
        for place, equation in sorted(enumerate(equations), key=lambda item: item[1].total_degree()):
            rest, multiples = self.divide(equation)
            if not rest.is_constant():
                self.divisors.append(rest)
                self._combinations.append([int(i == place) - multiple for i, multiple in enumerate(multiples)])

    def _steps(self, poly: fmpq_mpoly) -> tuple[fmpq_mpoly, list[tuple[int, fmpq_mpoly]]]:
        steps: list[tuple[int, fmpq_mpoly]] = []
        done = -1
        while done < len(steps):
            done = len(steps)
            for place, divisor in enumerate(self.divisors):
                quotient, poly = divmod(poly, divisor)
                if quotient:
                    steps.append((place, quotient))
        return poly, steps

    def remainder(self, poly: fmpq_mpoly) -> fmpq_mpoly:
        """Linear in the polynomial."""
        return self._steps(poly)[0]

    def divide(self, poly: fmpq_mpoly) -> tuple[fmpq_mpoly, list[fmpq_mpoly]]:
        """The remainder, and the multiples of the equations that make up the rest."""
        rest, steps = self._steps(poly)
        multiples = self._zero
        for place, quotient in steps:
            multiples = [old + quotient * part for old, part in zip(multiples, self._combinations[place], strict=True)]
        return rest, multiples


@dataclass(frozen=True)
class Inequality:
    """`polynomial >= 0`, or `> 0`."""

    polynomial: fmpq_mpoly
    strict: bool
    multiplies_squares: bool = True  # false for one that is a sum of the others or of squares, and only adds strictness


@dataclass(frozen=True)
class PolynomialSystem:
    ring: fmpq_mpoly_ctx
    inequalities: Sequence[Inequality]  # the first is the denial of the goal
    ideal: Ideal
    parameters: frozenset[int]  # the unknowns that have a sign
    # Tables of unknowns that are the inner products of some vectors, so each table is positive semidefinite.
    inner_products: Sequence[Integers] = ()

    def product(self, places: Iterable[int]) -> fmpq_mpoly:
        result = self.ring.constant(1)
        for place in places:
            result *= self.inequalities[place].polynomial
        return result
