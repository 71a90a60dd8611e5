"""The shape of a Positivstellensatz certificate: which products of inequalities multiply squares of which monomials.

A certificate is an identity `sum(product * sum of squares) = 0`, modulo the equations, in which one term is strictly
positive. Each sum of squares is `m' Q m` for a vector m of monomials and a positive semidefinite Gram matrix Q.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from flint import fmpq, fmpq_mpoly
from numpy.typing import NDArray

from regretproof.logic.normal import TooLargeError
from regretproof.prover.search.limits import LIMITS
from regretproof.prover.search.support.polynomial_systems import Integers, PolynomialSystem, exponents, null_vectors

Floats = NDArray[np.float64]
# Counts some units of work, and gives the seconds that are left. It raises if there are none.
Meter = Callable[[int], float]

_SLACK = 1e-9


class ExtraDegree(NamedTuple):
    """By how much the degree of the identity may pass that of the system."""

    in_parameters: int
    in_others: int

    def covers(self, other: ExtraDegree) -> bool:
        return self.in_parameters >= other.in_parameters and self.in_others >= other.in_others


@dataclass(frozen=True)
class GramBlock:
    """A product of inequalities, times a sum of squares."""

    places: tuple[int, ...]  # of the inequalities
    factor: fmpq_mpoly  # their product
    monomials: Integers  # a row of exponents for each
    is_positive: bool = False  # a product of strict inequalities, times a number
    table: int | None = None  # if set, each monomial multiplies a vector of this table, and a square is a squared norm
    vectors: Integers | None = None

    def __len__(self) -> int:
        return len(self.monomials)

    @cached_property
    def scale(self) -> fmpq:
        """What makes the factor's largest coefficient 1."""
        return 1 / max(map(abs, self.factor.coeffs()))

    def only(self, chosen: NDArray[np.bool_]) -> GramBlock:
        return replace(
            self, monomials=self.monomials[chosen], vectors=None if self.vectors is None else self.vectors[chosen]
        )

    def entries(self, system: PolynomialSystem, rows: Integers, columns: Integers) -> Integers:
        """The exponents of the monomials that these entries of the Gram matrix multiply."""
        found = self.monomials[rows] + self.monomials[columns]
        if self.table is not None and self.vectors is not None:
            unknowns = system.inner_products[self.table][self.vectors[rows], self.vectors[columns]]
            found[np.arange(len(found)), unknowns] += 1
        return found


class Coefficients(NamedTuple):
    """A sparse table: what an entry of a Gram matrix adds to a monomial of the identity. Blocks are laid end to end."""

    monomial: Integers  # a row of `Template.monomials`
    row: Integers
    column: Integers  # no less than the row
    value: Floats


@dataclass(frozen=True)
class Template:
    """A certificate with its Gram matrices still to be found."""

    system: PolynomialSystem
    blocks: Sequence[GramBlock]
    monomials: Integers
    coefficients: Coefficients

    @cached_property
    def fingerprint(self) -> tuple[object, ...]:
        """The same for two templates that differ only by a monomial factor, or by the names of the unknowns."""
        sizes = sorted((len(block), block.is_positive) for block in self.blocks)
        monomial, row, column, value = self.coefficients
        by_monomial = np.bincount(monomial, value)
        by_row = np.bincount(np.r_[row, column], np.tile(value * (1 + by_monomial[monomial] ** 2), 2))
        return *sizes, *[np.sort(part).astype(np.float32).tobytes() for part in (value, by_monomial, by_row)]


def templates(system: PolynomialSystem, extra: ExtraDegree, meter: Meter) -> Iterator[Template]:
    """One for each grade, but for those where the signs of the coefficients alone rule out a certificate."""
    region = _Region(system, extra)
    for grade in region.grades():
        blocks = list(region.blocks(grade))
        terms = sum(len(block) ** 2 * len(block.factor) for block in blocks) // 2
        if terms > LIMITS.square_terms:
            raise TooLargeError
        meter(10 + 2 * len(blocks) + terms // 500)
        if found := _pruned(system, blocks):
            yield found


def _pruned(system: PolynomialSystem, blocks: Sequence[GramBlock]) -> Template | None:
    if not any(block.is_positive for block in blocks):
        return None
    monomials, table = _coefficients(system, blocks)
    live = _live(table, sum(map(len, blocks)), len(monomials))
    parts = np.split(live, np.cumsum([len(block) for block in blocks])[:-1])
    blocks = [block.only(part) for block, part in zip(blocks, parts, strict=True) if part.any()]
    if not any(block.is_positive for block in blocks):
        return None
    kept, place = live[table.row] & live[table.column], np.cumsum(live) - 1
    used, monomial = np.unique(table.monomial[kept], return_inverse=True)
    table = Coefficients(monomial, place[table.row[kept]], place[table.column[kept]], table.value[kept])
    return Template(system, blocks, monomials[used], table)


class _Region:
    """The monomials that the identity may have: bounds on the degree in each unknown and in groups of them."""

    def __init__(self, system: PolynomialSystem, extra: ExtraDegree) -> None:
        self.system, self.count = system, system.ring.nvars()
        self.supports = [exponents(system.ideal.remainder(known.polynomial)) for known in system.inequalities]
        self.divisors = [exponents(divisor) for divisor in system.ideal.divisors]
        is_parameter = np.array([unknown in system.parameters for unknown in range(self.count)])
        self.weights = np.vstack([np.eye(self.count), is_parameter, ~is_parameter, np.ones(self.count)])
        room = np.where(self.weights[:, is_parameter].any(axis=1), extra.in_parameters, 0)
        room += np.where(self.weights[:, ~is_parameter].any(axis=1), extra.in_others, 0)
        # Where a power of an unknown reduces, as that of a root does, the unknown weighs as what it reduces to.
        for divisor in sorted(self.divisors, key=lambda divisor: divisor[0].tolist()):
            if np.count_nonzero(divisor[0]) == 1:
                self.weights[:, divisor[0].argmax()] = self._degrees(divisor[1:]) / divisor[0].max()
        self.degrees = np.array([self._degrees(support) for support in self.supports])
        self.bounds = self.degrees.max(axis=0) + room + _SLACK
        self.gradings = self._gradings()

        usable = {place: known for place, known in enumerate(system.inequalities) if len(self.supports[place])}
        strict = [place for place, known in usable.items() if known.strict]
        self.factors = self._products((), [place for place in usable if usable[place].multiplies_squares], repeat=False)
        # The denial may come twice, which does for a multiplier that can be zero.
        self.multiples = self._products((0,), strict, repeat=True) if 0 in usable else []
        self.positive = self.multiples if 0 in strict else self._products((), strict, repeat=True)

    def _degrees(self, support: Integers) -> Floats:
        degrees: Floats = (support @ self.weights.T).max(axis=0, initial=0)
        return degrees

    def _gradings(self) -> Integers:
        """The weights for which the whole system is homogeneous, as columns. An identity needs only one grade."""
        steps = [support - support[:1] for support in self.supports + self.divisors]
        unit = np.eye(self.count, dtype=np.int64)
        for table in self.system.inner_products:
            own = unit[table.diagonal()]
            steps.append((own[:, None] + own[None, :] - 2 * unit[table]).reshape(-1, self.count))
        stacked = np.vstack(steps)
        vectors = null_vectors((stacked.T @ stacked).tolist(), self.count)
        return np.array(vectors, dtype=np.int64).reshape(-1, self.count).T

    def _products(self, start: tuple[int, ...], places: Sequence[int], repeat: bool) -> list[tuple[int, ...]]:
        """The ways to multiply `start` by these inequalities within the bounds, the shortest first."""
        found = [(start, self.degrees[list(start)].sum(axis=0), 0)]
        for product, degrees, first in found:
            for position, place in enumerate(places[first:], first):
                more = degrees + self.degrees[place]
                if len(found) < LIMITS.square_products and (more <= self.bounds).all():
                    again = repeat and self.degrees[place].any()
                    found.append(((*product, place), more, position if again else position + 1))
        return [product for product, _, _ in found]

    def _candidates(self) -> Integers:
        """The monomials that do not reduce, and whose squares are within the bounds."""
        found = np.zeros((1, self.count), dtype=np.int64)
        for step in np.eye(self.count, dtype=np.int64):
            last = found
            while len(last):
                last = last + step
                last = last[(2 * last @ self.weights.T <= self.bounds).all(axis=1)]
                for divisor in self.divisors:
                    last = last[(last < divisor[0]).any(axis=1)]
                found = np.vstack([found, last])
                if len(found) > LIMITS.square_candidates:
                    raise TooLargeError
        return found

    def _grade(self, places: Iterable[int]) -> tuple[int, ...]:
        leading = sum((self.supports[place][0] for place in places), np.zeros(self.count, dtype=np.int64))
        return tuple((leading @ self.gradings).tolist())

    def grades(self) -> list[tuple[int, ...]]:
        """Those of the goal times a positive multiplier."""
        return list(dict.fromkeys(map(self._grade, self.multiples)))[: LIMITS.square_grades]

    def blocks(self, grade: tuple[int, ...]) -> Iterator[GramBlock]:
        system, unit = self.system, np.eye(self.count, dtype=np.int64)
        for places in self.positive:
            if self._grade(places) == grade:
                yield GramBlock(places, system.product(places), 0 * unit[:1], is_positive=True)
        candidates = self._candidates()
        classes = _sign_classes(candidates, self.supports + self.divisors, system.inner_products)
        # The diagonal entries of a block of squares, then of a block of squared norms for each table.
        diagonals = [2 * candidates[None], *[2 * candidates + unit[t.diagonal(), None] for t in system.inner_products]]
        measures = [(diagonal @ self.weights.T, diagonal @ self.gradings) for diagonal in diagonals]
        for places in self.factors:
            room, wanted = self.bounds - self.degrees[list(places)].sum(axis=0), np.subtract(grade, self._grade(places))
            (chosen,), *tables = [(d <= room).all(axis=2) & (g == wanted).all(axis=2) for d, g in measures]
            for kind in np.unique(classes[chosen]):
                yield GramBlock(places, system.product(places), candidates[chosen & (classes == kind)])
            for table, (vectors, rows) in enumerate(map(np.nonzero, tables)):
                if len(rows):
                    yield GramBlock(places, system.product(places), candidates[rows], table=table, vectors=vectors)


def _sign_classes(monomials: Integers, supports: Sequence[Integers], tables: Sequence[Integers]) -> Integers:
    """Monomials that change sign alike under the system's symmetries `x -> -x`. No square needs to mix two classes."""
    unit = np.eye(monomials.shape[1], dtype=np.int64)
    fixed = np.vstack([*supports, *[unit[table.ravel()] for table in tables]]) % 2
    parities = monomials % 2
    for column in range(len(unit)):  # Gaussian elimination modulo 2
        if fixed[:, column].any():
            pivot = fixed[fixed[:, column].argmax()]
            parities, fixed = parities ^ np.outer(parities[:, column], pivot), fixed ^ np.outer(fixed[:, column], pivot)
    return _distinct(parities)[1]


def _distinct(rows: Integers) -> tuple[Integers, Integers]:
    """The distinct rows, and where each row is among them. It goes by a hash: a collision could only lose a proof."""
    codes = rows @ np.random.default_rng(0).integers(2**62, size=rows.shape[1])
    _, first, where = np.unique(codes, return_index=True, return_inverse=True)
    return rows[first], where


def _floats(poly: fmpq_mpoly) -> Floats:
    return np.array([float(coefficient) for coefficient in poly.coeffs()])


def _coefficients(system: PolynomialSystem, blocks: Sequence[GramBlock]) -> tuple[Integers, Coefficients]:
    parts, start = [], 0
    for block in blocks:
        rows, columns = np.triu_indices(len(block))
        factor = system.ideal.remainder(block.factor * block.scale)
        terms = block.entries(system, rows, columns)[:, None] + exponents(factor)
        places = [np.repeat(start + index, len(factor)) for index in (rows, columns)]
        parts.append((terms.reshape(-1, terms.shape[2]), *places, np.tile(_floats(factor), len(rows))))
        start += len(block)
    terms, row, column, value = map(np.concatenate, zip(*parts, strict=True))
    monomials, monomial = _distinct(terms)
    table = Coefficients(monomial, row, column, value)
    return _reduced(system, monomials, table) if system.ideal.divisors else (monomials, table)


def _reduced(system: PolynomialSystem, monomials: Integers, table: Coefficients) -> tuple[Integers, Coefficients]:
    """The table with each monomial replaced by its remainder."""
    remainders = [system.ideal.remainder(system.ring.term(1, tuple(row))) for row in monomials.tolist()]
    lengths = np.array([len(remainder) for remainder in remainders])
    counts = lengths[table.monomial]
    if counts.sum() > LIMITS.square_terms:
        raise TooLargeError
    source = np.repeat(np.arange(len(counts)), counts)
    term = np.arange(len(source)) + (np.cumsum(lengths)[table.monomial] - np.cumsum(counts))[source]
    monomials, where = _distinct(np.vstack([exponents(remainder) for remainder in remainders]))
    values = table.value[source] * np.concatenate([_floats(remainder) for remainder in remainders])[term]
    keys, like = _distinct(np.column_stack([where[term], table.row[source], table.column[source]]))
    totals = np.bincount(like, values).astype(float)
    kept = np.abs(totals) > _SLACK * np.bincount(like, np.abs(values))
    return monomials, Coefficients(keys[kept, 0], keys[kept, 1], keys[kept, 2], totals[kept])


def _live(table: Coefficients, size: int, monomials: int) -> NDArray[np.bool_]:
    """The rows of the Gram matrices that may be other than zero.

    A monomial that only diagonal entries give, all with one sign, cannot cancel, so their rows are zero. Repeating
    this leaves no more than the Newton polytope would, and it allows for the hypotheses too.
    """
    live = np.ones(size, dtype=bool)
    while True:
        kept = live[table.row] & live[table.column]
        monomial, row, column, value = table.monomial[kept], table.row[kept], table.column[kept], table.value[kept]
        may_rise, may_fall = (
            np.bincount(monomial[(row != column) | (value * sign > 0)], minlength=monomials) > 0 for sign in (1, -1)
        )
        dead = row[~(may_rise & may_fall)[monomial]]
        if not len(dead):
            return live
        live[dead] = False
