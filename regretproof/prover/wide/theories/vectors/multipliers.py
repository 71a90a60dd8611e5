"""Writing a polynomial as a sum of monomials times known bounds, plus squares. Nothing here proves anything.

The multiples that could cancel a term of the goal are gathered, then those that could cancel a term of theirs, and so
on. A semidefinite program picks a few, and proposes the squares. The kernel's solver later finds the exact weights.
"""

from __future__ import annotations

import heapq
import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import lru_cache, reduce
from itertools import combinations, count
from typing import NamedTuple

import numpy as np

from regretproof.logic.normal import Monomial, Poly, expand, monomial
from regretproof.logic.terms import ONE, ZERO, Term, app
from regretproof.prover.search.algebra import body_at
from regretproof.prover.search.support.gram_blocks import Floats
from regretproof.prover.search.support.semidefinite import solve_cone_program
from regretproof.prover.wide.theories.vectors.equations import inverted, power_term
from regretproof.prover.wide.theories.vectors.signs import AtomSigns
from regretproof.prover.wide.theories.vectors.squares import INDEX, square_root_of

_MOST_DEGREE = 6  # of a multiplier
_LARGEST_BLOCK = 14
_NEGLIGIBLE = 1e-6
_PIVOT = 1e-3  # a smaller one, relative to the first, is the solver's noise
_DENOMINATORS = (2, 8, 48)
_MOST_MIXED = 4  # of a basis, whose sums and differences are squared too
_SECONDS = 1.0


class BoundPolynomial(NamedTuple):
    """A polynomial that is not negative. If it is zero, its multiplier may have any sign."""

    poly: Poly
    is_zero: bool


class BoundMultiple(NamedTuple):
    factors: Monomial
    place: int  # among the candidates


class WeightedSquare(NamedTuple):
    weight: Monomial
    root: Term  # a number, or a vector if there are ends
    ends: tuple[Term, ...]

    @property
    def square(self) -> Term:
        return app("sum", INDEX, *self.ends, self.root**2) if self.ends else self.root**2


_Reason = BoundMultiple | WeightedSquare | Monomial  # a monomial is not negative by its own sign
_Column = dict[Monomial, float]
_Columns = dict[tuple[_Reason, int], _Column]  # with the sign with which an equation is taken
_Member = tuple[Monomial, Term]  # a multiple of a vector. The vector of a number is 1


class _FiledTerm(NamedTuple):
    """A term of a candidate, or of the negative of one that is zero."""

    place: int
    sign: int
    fixed: Monomial  # its factors by which one cannot divide
    inverse: Monomial


class _SquaresBlock(NamedTuple):
    weight: Monomial
    ends: tuple[Term, ...]
    members: tuple[_Member, ...]

    def entry(self, one: _Member, other: _Member) -> Monomial:
        product = _inner(one[1], other[1], self.ends) if self.ends else ()
        return _times(_times(_times(self.weight, one[0]), other[0]), product)


@lru_cache(maxsize=20_000)
def _inner(u: Term, v: Term, ends: tuple[Term, ...]) -> Monomial:
    return next(iter(expand(app("sum", INDEX, *ends, u * v))))


def explanation(
    goal: Poly, candidates: Sequence[BoundPolynomial], signs: AtomSigns, most: int, strict: bool
) -> list[BoundMultiple | WeightedSquare | Monomial] | None:
    """What the goal seems to be a positive combination of, from at most so many multiples."""
    columns = _multiples(goal, candidates, signs, most)
    rows = list(dict.fromkeys([*goal, *[factors for poly in columns.values() for factors in poly]]))
    columns |= {(factors, 1): {factors: 1.0} for factors in rows if signs.is_signed(factors)}
    blocks = list(_blocks(rows, signs))
    if (kept := _without_dead_ends(goal, columns, blocks)) is None:
        return None
    for is_sparse in (True, False) if not strict else (False,):
        if (solution := _solve(goal, list(kept.values()), blocks, is_sparse)) is None:
            return None
        weights, matrices = solution
        squares: _Columns = {}
        for block, matrix in zip(blocks, matrices, strict=True):
            squares |= _rounded_squares(block, matrix)
        every = kept | squares
        if squares:
            if (solution := _solve(goal, list(every.values()), [], is_sparse)) is None:
                continue
            weights = solution[0]
        return [reason for (reason, _), weight in zip(every, weights, strict=True) if weight > _NEGLIGIBLE]
    return None


def _multiples(goal: Poly, candidates: Sequence[BoundPolynomial], signs: AtomSigns, most: int) -> _Columns:
    """The nearest to the goal first. A term of a candidate is filed under an atom that its multiples must have."""
    polys = [{factors: float(c) for factors, c in candidate.poly.items()} for candidate in candidates]
    filed: dict[tuple[Term, bool], list[_FiledTerm]] = defaultdict(list)
    for place, poly in enumerate(polys):
        for factors, c in poly.items():
            fixed = tuple(factor for factor in factors if not signs.is_positive(factor[0]))
            for atom, _ in fixed[-1:] or factors:
                for sign in (1, -1) if candidates[place].is_zero else (1,):
                    filed[atom, c * sign > 0].append(_FiledTerm(place, sign, fixed, inverted(factors)))
    columns: _Columns = {}
    order, seen = count(), set[tuple[Monomial, bool]]()
    waiting: list[tuple[float, int, Monomial, _FiledTerm]] = []

    def want(factors: Monomial, positive: bool, distance: float) -> None:
        seen.add((factors, positive))
        powers = dict(factors)
        for term in [each for atom in powers for each in filed[atom, positive]]:
            if any(powers.get(atom, 0) < power for atom, power in term.fixed):
                continue
            degree = sum(abs(float(power)) for power in powers.values())
            for atom, power in term.inverse:
                own = float(powers.get(atom, 0))
                degree += abs(own + float(power)) - abs(own)
            if degree <= _MOST_DEGREE:
                cost = distance + degree / 3 + (1 if term.fixed else 2)
                heapq.heappush(waiting, (cost, next(order), factors, term))

    for factors, coefficient in goal.items():
        want(factors, coefficient > 0, 0)
    while waiting and len(columns) < most:
        distance, _, factors, term = heapq.heappop(waiting)
        multiple = BoundMultiple(monomial(factors + term.inverse), term.place)
        if (multiple, term.sign) in columns or not (
            candidates[term.place].is_zero or signs.is_signed(multiple.factors)
        ):
            continue
        column = {_times(multiple.factors, row): c * term.sign for row, c in polys[term.place].items()}
        columns[multiple, term.sign] = column
        for row, c in column.items():
            if (row, c < 0) not in seen:
                want(row, c < 0, distance)
    return columns


@lru_cache(maxsize=50_000)
def _times(one: Monomial, other: Monomial) -> Monomial:
    return monomial(one + other) if one else other


def _blocks(rows: Sequence[Monomial], signs: AtomSigns) -> Iterator[_SquaresBlock]:
    """The rows that are a weight times a square, in groups that the other rows join by cross terms."""
    groups: dict[tuple[Monomial, tuple[Term, ...]], list[_Member]] = defaultdict(list)
    for factors in rows:
        squared = [(atom, root) for atom, power in factors if power == 1 and (root := _squared_vector(atom))]
        total, vector = squared[0] if len(squared) == 1 else (None, ONE)
        rest = [(atom, power) for atom, power in factors if atom is not total]
        half, odd = (monomial((atom, divmod(power, 2)[k]) for atom, power in rest) for k in (0, 1))
        if signs.is_signed(odd):
            groups[odd, total.ends if total else ()].append((half, vector))
    present = set(rows)
    for (weight, ends), members in groups.items():
        whole = _SquaresBlock(weight, ends, tuple(members[: 2 * _LARGEST_BLOCK]))
        joined = {member: {member} for member in whole.members}
        for one, other in combinations(whole.members, 2):
            is_telling = bool(ends) or not signs.is_signed(whole.entry(one, other)) or len(members) < _LARGEST_BLOCK
            if joined[one] is not joined[other] and is_telling and whole.entry(one, other) in present:
                union = joined[one] | joined[other]
                joined |= dict.fromkeys(union, union)
        parts = dict.fromkeys(tuple(each for each in whole.members if each in part) for part in joined.values())
        yield from (_SquaresBlock(weight, ends, part[:_LARGEST_BLOCK]) for part in parts if len(part) > 1)


@lru_cache(maxsize=4096)
def _squared_vector(atom: Term) -> Term | None:
    return square_root_of(body_at(atom, INDEX)) if atom.op == "sum" else None


def _without_dead_ends(goal: Poly, columns: _Columns, blocks: Sequence[_SquaresBlock]) -> _Columns | None:
    """Drop each column with a term that nothing can cancel. None if the goal has such a term."""
    crossed = {block.entry(*pair) for block in blocks for pair in combinations(block.members, 2)}
    wanted = {(factors, coefficient > 0) for factors, coefficient in goal.items()}
    terms = {key: [(row, c > 0) for row, c in poly.items() if row not in crossed] for key, poly in columns.items()}
    while True:
        offered = {term for each in terms.values() for term in each}
        if any(term not in offered and term[0] not in crossed for term in wanted):
            return None
        usable = wanted | {(row, not positive) for row, positive in offered}
        alive = {key: each for key, each in terms.items() if usable.issuperset(each)}
        if len(alive) == len(terms):
            return {key: columns[key] for key in alive}
        terms = alive


def _solve(
    goal: Poly, columns: Sequence[_Column], blocks: Sequence[_SquaresBlock], is_sparse: bool
) -> tuple[Floats, list[Floats]] | None:
    """The columns' weights and the blocks' matrices: the least in sum, or else some that are far from the edges."""
    import clarabel
    from scipy.sparse import csc_matrix

    rows = {factors: place for place, factors in enumerate(goal)}
    entries = [(c, rows.setdefault(row, len(rows)), k) for k, poly in enumerate(columns) for row, c in poly.items()]
    costs = [1 + k / (7 * len(columns)) for k in range(len(columns))]  # unequal, so that one solution is the best
    for block in blocks:
        for j, one in enumerate(block.members):
            for other in block.members[: j + 1]:
                row = rows.setdefault(block.entry(one, other), len(rows))
                entries.append((1.0 if one is other else math.sqrt(2), row, len(costs)))
                costs.append(0.01 if one is other else 0)
    if not (size := len(costs)):
        return None
    entries += [(-1.0, len(rows) + k, k) for k in range(size)]
    values, down, across = zip(*entries, strict=True)
    limits = np.zeros(len(rows) + size)
    limits[: len(goal)] = [float(c) for c in goal.values()]
    cones = [clarabel.ZeroConeT(len(rows)), clarabel.NonnegativeConeT(len(columns))]
    cones += [clarabel.PSDTriangleConeT(len(block.members)) for block in blocks]
    constraints = csc_matrix((values, (down, across)), shape=(len(limits), size))
    try:
        solution = solve_cone_program(np.array(costs) * is_sparse, constraints, limits, cones, _SECONDS, 1e-9)
    except np.linalg.LinAlgError:
        return None
    found = np.array(solution.x)
    if "Infeasible" in str(solution.status) or not np.isfinite(found).all():
        return None
    if np.abs(constraints @ found - limits)[: len(rows)].max() > (_PIVOT if blocks else _NEGLIGIBLE):
        return None
    start, matrices = len(columns), []
    for block in blocks:
        lower = np.zeros((len(block.members),) * 2)
        low, high = np.tril_indices(len(block.members))
        lower[low, high] = found[start : start + len(low)] / np.where(low == high, 2, math.sqrt(2))
        matrices.append(lower + lower.T)
        start += len(low)
    return found[: len(columns)], matrices


def _rounded_squares(block: _SquaresBlock, matrix: Floats) -> _Columns:
    """Squares with short coefficients, of which the matrix may be a positive combination."""
    directions, pivots = list[Floats](), list[int]()
    least = max(matrix.diagonal().max() * _PIVOT, _NEGLIGIBLE * 10)
    while matrix.diagonal().max() > least:
        pivots.append(pivot := int(matrix.diagonal().argmax()))
        directions.append(matrix[pivot] / matrix[pivot, pivot])
        matrix = matrix - np.outer(directions[-1], matrix[pivot])
    if not directions:
        return {}
    # The range has a basis with short entries, even where the matrix has none.
    mixing = np.array(directions)[:, pivots]
    basis = np.linalg.solve(mixing, np.array(directions))
    roots = []
    for most in _DENOMINATORS:
        short = [_rounded(row, most) for row in basis]
        roots += [*short, *[_rounded(row, most) @ np.array(short) for row in mixing]]
        roots += [one + other * sign for one, other in combinations(short[:_MOST_MIXED], 2) for sign in (1, -1)]
    return dict(_square(block, root) for root in dict.fromkeys(map(tuple, roots)))


def _rounded(row: Floats, most: int) -> np.typing.NDArray[np.object_]:
    return np.array([Fraction(value).limit_denominator(most) for value in row])


def _square(block: _SquaresBlock, coefficients: Sequence[Fraction]) -> tuple[tuple[_Reason, int], _Column]:
    parts = [(member, c) for member, c in zip(block.members, coefficients, strict=True) if c]
    poly: _Column = defaultdict(float)
    for one, c in parts:
        for other, d in parts:
            poly[block.entry(one, other)] += float(c) * float(d)
    root = reduce(Term.__add__, [power_term(factors) * vector * c for (factors, vector), c in parts], ZERO)
    return (WeightedSquare(block.weight, root, block.ends), 1), poly
