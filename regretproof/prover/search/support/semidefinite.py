"""Finding a certificate's Gram matrices: Clarabel in floating point, then exact rounding.

Rounding needs matrices that are positive definite. Those of a tight inequality are all singular, so facial reduction
first finds the subspace in which they lie, and the program is solved again inside it.
"""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
from flint import fmpq, fmpq_mat, fmpq_mpoly, fmpz_mat

from regretproof.prover.search.limits import LIMITS
from regretproof.prover.search.support.gram_blocks import Floats, GramBlock, Meter, Template
from regretproof.prover.search.support.polynomial_systems import Integers, PolynomialSystem

_ACCURACY = 1e-11  # asked of the solver
_CLEAR_MARGIN = 1e-7  # a least eigenvalue nearer to zero than this may be zero; the traces add up to 1
_CANCELLED = 1e-13  # what floating point may leave of terms that cancel, relative to them
_DEPENDENT = 1e-10  # a pivot, relative to the first
_MAGNIFICATION = 1e4  # of what an integer vector has outside a subspace, against its length
_STRAYS = (2e-2, 4e-4)  # how far outside a subspace one of its integer vectors may seem to be
_ROUNDING_BITS = range(0, 48, 3)
_EXACT_TRIES = 2  # of one solution
_UNEVEN_BITS = 8  # between the largest coefficient and the least, from which scaling is tried
_MOST_SCALING_BITS = 30


class Square(NamedTuple):
    weight: fmpq
    coefficients: list[int]  # of the block's monomials


class SquareCertificate(NamedTuple):
    terms: list[tuple[GramBlock, list[Square]]]
    multiples: list[fmpq_mpoly]  # of the equations: what the terms add up to


@dataclass(frozen=True)
class _Face:
    """A block whose Gram matrix is `basis R basis'`, where R is the unknown."""

    block: GramBlock
    basis: Integers  # as columns
    rows: Integers  # the monomials of the identity to which it adds
    tensor: Floats  # for each of them, the symmetric matrix whose inner product with R is what it adds

    def __len__(self) -> int:
        return int(self.basis.shape[1])

    def within(self, basis: Integers) -> _Face:
        tensor = basis.T @ self.tensor @ basis
        tensor[np.abs(tensor) < _CANCELLED * (np.abs(basis.T) @ np.abs(self.tensor) @ np.abs(basis))] = 0
        return _Face(self.block, self.basis @ basis, self.rows, tensor)


def work(template: Template) -> int:
    """Roughly what one solution costs, in the session's units."""
    return _work([len(block) for block in template.blocks], len(template.monomials))


def _work(sizes: Sequence[int], equations: int) -> int:
    entries = [size * (size + 1) // 2 for size in sizes]
    cubes = sum(count**3 for count in entries) + equations**2 * sum(entries)
    return 20 + 2 * len(sizes) + sum(count**2 for count in entries) // 200 + cubes // 100_000


def certificate(template: Template, meter: Meter) -> SquareCertificate | None:
    """None if there is none, or if floating point cannot find it."""
    try:
        return _by_facial_reduction(template, meter)
    except np.linalg.LinAlgError:
        return None


def _by_facial_reduction(template: Template, meter: Meter) -> SquareCertificate | None:
    whole = list(_whole_faces(template))
    waiting = [*_rescaled(template, whole), whole]
    for _ in range(LIMITS.square_solutions):
        if not waiting:
            break
        faces = waiting.pop()
        matrix = _matrix(faces, len(template.monomials))
        rows, pivots = _independent(matrix)
        seconds = meter(_work([len(face) for face in faces], len(rows)))
        margin, primal, dual = _solve(faces, matrix[rows], seconds)
        meter(0)
        if margin > -_CLEAR_MARGIN:
            for entries in islice(_roundings(faces, primal, matrix[rows], pivots), _EXACT_TRIES):
                if found := _exact(template, faces, entries, rows, pivots):
                    return found
        elif faces is whole:
            break
        if abs(margin) < _CLEAR_MARGIN:
            waiting += _smaller_faces(faces, primal, dual)
    return None


def _rescaled(template: Template, faces: Sequence[_Face]) -> Iterator[list[_Face]]:
    """If the coefficients differ much in size, the faces with each monomial scaled so that they differ least."""
    from scipy.sparse import csr_matrix
    from scipy.sparse.linalg import lsqr

    monomial, row, column, value = template.coefficients
    if not len(value) or np.ptp(sizes := np.log2(np.abs(value))) < _UNEVEN_BITS:
        return
    count = sum(map(len, faces))
    places = np.tile(np.arange(len(value)), 3), np.r_[row, column, count + monomial]
    bits = lsqr(csr_matrix((np.ones(3 * len(value)), places)), -sizes)[0][:count]
    scales = 2 ** np.rint(np.minimum(bits - bits.min(), _MOST_SCALING_BITS)).astype(np.int64)
    parts = np.split(scales, np.cumsum([len(face) for face in faces])[:-1])
    yield [face.within(np.diag(part)) for face, part in zip(faces, parts, strict=True)]


def _smaller_faces(faces: Sequence[_Face], primal: Sequence[Floats], dual: Sequence[Floats]) -> Iterator[list[_Face]]:
    """Guesses at where the Gram matrices are not zero, each smaller than the last."""
    ranges = [_range(q, z) for q, z in zip(primal, dual, strict=True)]
    size = sum(map(len, faces))
    for tolerance in _STRAYS:
        bases = [vectors[strays < tolerance].T for vectors, strays in ranges]
        smaller = [face.within(basis) for face, basis in zip(faces, bases, strict=True) if basis.size]
        if sum(map(len, smaller)) < size and any(face.block.is_positive for face in smaller):
            size = sum(map(len, smaller))
            yield smaller


def _whole_faces(template: Template) -> Iterator[_Face]:
    table, start = template.coefficients, 0
    for block in template.blocks:
        own = (start <= table.row) & (table.row < start + len(block))
        rows, where = np.unique(table.monomial[own], return_inverse=True)
        i, j = table.row[own] - start, table.column[own] - start
        tensor = np.zeros((len(rows), len(block), len(block)))
        tensor[where, i, j] = tensor[where, j, i] = table.value[own]
        yield _Face(block, np.eye(len(block), dtype=np.int64), rows, tensor)
        start += len(block)


def _triangles(faces: Sequence[_Face]) -> Integers:
    """The unknowns: a face, a row and a column for each. They are in the order of Clarabel's cones."""
    return np.array([(k, i, j) for k, face in enumerate(faces) for i in range(len(face)) for j in range(i + 1)])


def _matrices(faces: Sequence[_Face], entries: Floats) -> list[Floats]:
    found, start = [], 0
    for face in faces:
        i, j = np.tril_indices(len(face))
        matrix = np.zeros((len(face), len(face)))
        matrix[i, j] = matrix[j, i] = entries[start : start + len(i)]
        found.append(matrix)
        start += len(i)
    return found


def _matrix(faces: Sequence[_Face], count: int) -> Floats:
    """The identity as linear equations in the lower triangles, each scaled to length 1."""
    parts = []
    for face in faces:
        i, j = np.tril_indices(len(face))
        part = np.zeros((count, len(i)))
        part[face.rows] = face.tensor[:, i, j] * np.where(i == j, 1, 2)
        parts.append(part)
    matrix = np.hstack(parts)
    lengths = np.linalg.norm(matrix, axis=1, keepdims=True)
    matrix /= np.where(lengths > 0, lengths, 1)
    return matrix


def _independent(matrix: Floats) -> tuple[Integers, Integers]:
    """The rows and the columns of a largest submatrix that is well conditioned."""
    from scipy.linalg import qr

    triangle, columns = qr(matrix, mode="r", pivoting=True)
    diagonal = np.abs(triangle.diagonal())
    columns = columns[: np.count_nonzero(diagonal > _DEPENDENT * diagonal.max(initial=0))]
    _, rows = qr(matrix[:, columns].T, mode="r", pivoting=True)
    return rows[: len(columns)], columns


def solve_cone_program(
    objective: Floats, constraints: object, limits: Floats, cones: Sequence[object], seconds: float, accuracy: float
) -> Any:
    """Clarabel's solution: the least `objective @ x` for which `limits - constraints @ x` lies in the cones."""
    import clarabel
    from scipy.sparse import csc_matrix

    settings = clarabel.DefaultSettings()
    settings.verbose = settings.chordal_decomposition_enable = False
    settings.max_threads, settings.max_iter, settings.time_limit = 1, LIMITS.square_iterations, seconds
    settings.tol_gap_abs = settings.tol_gap_rel = settings.tol_feas = accuracy
    program = csc_matrix((len(objective), len(objective))), objective, constraints, limits, cones
    try:
        return clarabel.DefaultSolver(*program, settings).solve()
    except BaseException as error:
        # Clarabel panics where LAPACK does not converge, and Rust's panics have no class that can be imported.
        if type(error).__name__ != "PanicException":
            raise
        raise np.linalg.LinAlgError(str(error)) from error


def _solve(faces: Sequence[_Face], matrix: Floats, seconds: float) -> tuple[float, list[Floats], list[Floats]]:
    """The solution with the greatest least eigenvalue, given that the traces add up to 1: that, it, and its dual.

    Clarabel gets the dual program, which has fewer unknowns: the least t for which `t I + sum(y[k] A[k])` is
    semidefinite with trace 1. Both have interior points, even where the Gram matrices must be singular.
    """
    import clarabel
    from scipy.sparse import csc_matrix

    _, i, j = _triangles(faces).T
    identity, stretch = (i == j).astype(float), np.where(i == j, 1, math.sqrt(2))
    combination = np.vstack([matrix / stretch, identity]).T
    constraints = csc_matrix(-np.vstack([identity @ combination, combination]))
    count = combination.shape[1]
    objective, limits = np.zeros(count), np.zeros(len(i) + 1)
    objective[-1], limits[0] = 1, -1
    cones = [clarabel.PSDTriangleConeT(len(face)) if len(face) > 1 else clarabel.NonnegativeConeT(1) for face in faces]
    solution = solve_cone_program(objective, constraints, limits, [clarabel.ZeroConeT(1), *cones], seconds, _ACCURACY)
    z, s = np.array(solution.z), np.array(solution.s)
    return solution.obj_val, _matrices(faces, z[1:] / stretch + z[0] * identity), _matrices(faces, s[1:] / stretch)


def _range(primal: Floats, dual: Floats) -> tuple[Integers, Floats]:
    """Short integer vectors that may span the Gram matrix's range, and how far each strays from it. LLL finds them.

    If the kernel is irrational some must stray, since a rational matrix kills the conjugate vectors too.
    """
    values, vectors = np.linalg.eigh(primal - dual)
    kernel, size = vectors[:, values < 0], len(values)
    rank = size - kernel.shape[1]
    if rank in (0, size):
        return np.eye(rank, size, dtype=np.int64), np.zeros(rank)
    unit = 100  # so that rounding to integers loses little
    lattice = np.rint(unit * np.hstack([np.eye(size), _MAGNIFICATION * kernel])).astype(np.int64)
    reduced = np.array(fmpz_mat(lattice.tolist()).lll().tolist(), dtype=np.int64)
    short = reduced[np.argsort(np.linalg.norm(reduced, axis=1))][:rank, :size] // unit
    return short, np.linalg.norm(short @ kernel, axis=1)


def _roundings(faces: Sequence[_Face], primal: Sequence[Floats], matrix: Floats, pivots: Integers) -> Iterator[Floats]:
    """Whole numbers for all entries but the pivots, the smallest first, that seem to leave the matrices semidefinite.

    A singular matrix may stay so, where the equations leave no freedom, as in a quadratic form.
    """
    entries = np.concatenate([q[np.tril_indices(len(q))] for q in primal])
    entries[pivots] = 0
    to_pivots = -np.linalg.solve(matrix[:, pivots], matrix)
    for bits in _ROUNDING_BITS if entries.any() else ():
        whole = np.rint(entries * 2.0**bits / np.abs(entries).max())
        trial = whole.copy()
        trial[pivots] = to_pivots @ whole
        grams, noise = _matrices(faces, trial), _CANCELLED * np.abs(trial).max()
        is_positive = any(face.block.is_positive and q[0, 0] > noise for face, q in zip(faces, grams, strict=True))
        if is_positive and all(np.linalg.eigvalsh(q)[0] > -noise for q in grams):
            yield whole


def _exact(
    template: Template, faces: Sequence[_Face], whole: Floats, rows: Integers, pivots: Integers
) -> SquareCertificate | None:
    """Solve for the pivots in rational numbers."""
    system, unknowns, entries = template.system, _triangles(faces).tolist(), [fmpq(int(entry)) for entry in whole]
    equation = {tuple(monomial): row for row, monomial in enumerate(template.monomials[rows].tolist())}

    def as_column(poly: fmpq_mpoly, matrix: fmpq_mat, column: int) -> None:
        for monomial, coefficient in system.ideal.remainder(poly).terms():
            if monomial in equation:
                matrix[equation[monomial], column] = coefficient

    def grams() -> list[fmpq_mat]:
        found = [fmpq_mat(len(face), len(face)) for face in faces]
        for (k, i, j), entry in zip(unknowns, entries, strict=True):
            found[k][i, j] = found[k][j, i] = entry
        return found

    def total() -> fmpq_mpoly:
        bases = [fmpq_mat(face.basis.tolist()) for face in faces]
        full = [np.array((v * gram * v.transpose()).tolist()) for v, gram in zip(bases, grams(), strict=True)]
        parts = [_polynomial(system, face.block, gram) for face, gram in zip(faces, full, strict=True)]
        return sum(parts, system.ring.constant(0))

    square, rest = fmpq_mat(len(rows), len(rows)), fmpq_mat(len(rows), 1)
    for column, pivot in enumerate(pivots):
        k, i, j = unknowns[pivot]
        gram = np.outer(faces[k].basis[:, i].astype(object), faces[k].basis[:, j]) * (1 if i == j else 2)
        as_column(_polynomial(system, faces[k].block, gram), square, column)
    as_column(-total(), rest, 0)
    try:
        for pivot, entry in zip(pivots, square.solve(rest).entries(), strict=True):
            entries[pivot] = entry
    except ZeroDivisionError:
        return None
    remainder, multiples = system.ideal.divide(total())
    if remainder:
        return None
    terms = []
    for face, gram in zip(faces, grams(), strict=True):
        squares = _squares(face, gram)
        if squares is None:
            return None
        if squares:
            terms.append((face.block, squares))
    return SquareCertificate(terms, multiples) if any(block.is_positive for block, _ in terms) else None


def _polynomial(system: PolynomialSystem, block: GramBlock, gram: Integers) -> fmpq_mpoly:
    """What the block adds to the identity with this Gram matrix."""
    i, j = np.nonzero(gram)
    terms: dict[tuple[int, ...], int] = defaultdict(int)
    for monomial, entry in zip(block.entries(system, i, j).tolist(), gram[i, j].tolist(), strict=True):
        terms[tuple(monomial)] += entry
    return system.ring.from_dict(terms) * block.factor * block.scale


def _squares(face: _Face, gram: fmpq_mat) -> list[Square] | None:
    """The LDL' decomposition, or None if the matrix is not semidefinite or the numbers grow too long."""
    basis, found = fmpq_mat(face.basis.T.tolist()), []
    for k in range(len(face)):
        pivot, row = gram[k, k], fmpq_mat([[gram[k, j] for j in range(len(face))]])
        if not any(row.entries()):
            continue
        if pivot <= 0:
            return None
        gram -= row.transpose() * row / pivot
        numerators, denominator = (row * basis).numer_denom()
        whole = [int(entry) for entry in numerators.entries()]
        common = math.gcd(*whole)
        weight = face.block.scale * fmpq(common, denominator) ** 2 / pivot
        if weight.height_bits() > LIMITS.square_bits:
            return None
        found.append(Square(weight, [entry // common for entry in whole]))
    return found
