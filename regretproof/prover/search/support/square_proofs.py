"""A certificate as a proof by the kernel's rules.

Signs are reasoned about with a variable for each polynomial, where all is linear and small. The polynomials are put
in afterwards, and the normal form alone checks the identity.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import reduce

from regretproof.logic.terms import ONE, ZERO, Term, app, conjunction, num, var
from regretproof.prover.kernel.rules import Theorem, apply, assume, discharge, instantiate
from regretproof.prover.search.algebra import relation
from regretproof.prover.search.derived_rules import hence
from regretproof.prover.search.engine.goals import Goal
from regretproof.prover.search.factoring import fraction
from regretproof.prover.search.standard_facts import fact
from regretproof.prover.search.support.gram_blocks import GramBlock
from regretproof.prover.search.support.semidefinite import Square, SquareCertificate
from regretproof.prover.search.support.square_problems import SquareProblem


def from_certificate(goal: Goal, problem: SquareProblem, certificate: SquareCertificate) -> Theorem:
    """If the goal fails, the certificate's terms add up to more than 0. But they add up to 0."""
    values: dict[str, Term] = {}
    used: dict[Theorem, Term] = {}  # each comparison, as it is written with its variable

    def variable(value: Term) -> Term:
        name = f"x{len(values)}"
        values[name] = value
        return var(name)

    def stand_in(known: Theorem) -> Term:
        if known not in used:
            used[known] = app(known.claim.op, variable(known.claim.args[0]), 0)
        return used[known].args[0]

    steps: list[Theorem] = []

    def times(a: Term, b: Term) -> Term:
        steps.append(fact("product-sign", x=a, y=b))
        return a * b

    terms = []
    for block, squares in certificate.terms:
        factors = [stand_in(problem.inequalities[place]) for place in block.places]
        if block.monomials.any() or block.table is not None:
            terms.append(reduce(times, [*factors, stand_in(_sum_of_squares(problem, block, squares))]))
        else:
            terms.append(_number(squares[0]) * (reduce(times, factors) if factors else ONE))
    for equation, multiple in zip(problem.equations, certificate.multiples, strict=True):
        if multiple:
            x, y = variable(problem.ring.term(-multiple)), stand_in(equation)
            steps.append(fact("product-zero", x=x, y=y))
            terms.append(x * y)
    signs = conjunction(used.values())
    positive = hence(app(">", _added(terms), 0), assume(signs), *dict.fromkeys(steps))
    absurd = apply(instantiate(discharge(signs, positive), values), *used)
    return hence(goal.formula, discharge(problem.denial, absurd))


def _number(square: Square) -> Term:
    return num(fraction(square.weight))


def _added(terms: Sequence[Term]) -> Term:
    """As a balanced tree, so that few partial sums are long."""
    if len(terms) < 2:
        return terms[0] if terms else ZERO
    return _added(terms[: len(terms) // 2]) + _added(terms[len(terms) // 2 :])


def _sum_of_squares(problem: SquareProblem, block: GramBlock, squares: Sequence[Square]) -> Theorem:
    """That the block's sum of squares, or of squared norms, is at least 0."""
    ring = problem.ring
    basis = [ring.term(ring.ring.term(1, tuple(row))) for row in block.monomials.tolist()]
    if block.table is None or block.vectors is None:
        return _never_negative(basis, squares)
    vectors = problem.vectors[block.table]
    basis = [monomial * vectors.members[k] for monomial, k in zip(basis, block.vectors, strict=True)]
    return vectors.summed(_never_negative(basis, squares))


def _never_negative(basis: Sequence[Term], squares: Sequence[Square]) -> Theorem:
    roots = [var(f"x{number}") for number in range(len(squares))]
    total = _added([_number(square) * root**2 for square, root in zip(squares, roots, strict=True)])
    general = hence(relation(total, strict=False), *[fact("square-sign", x=root) for root in roots])
    values = [_added([m * c for m, c in zip(basis, square.coefficients, strict=True) if c]) for square in squares]
    return instantiate(general, {root.name: value for root, value in zip(roots, values, strict=True)})
