"""Where a piecewise quadratic term in one variable may change its sign or its direction.

Only lists of candidates are made, and one too many does no harm: the term itself is then read at each.
"""

from __future__ import annotations

from collections.abc import Iterable
from itertools import product
from typing import NamedTuple

from regretproof.logic.terms import ONE, RELATIONS, ZERO, Term, num
from regretproof.prover.instances.building import make
from regretproof.prover.instances.functions.polynomials import Expansion, added, expansion, multiplied, scaled
from regretproof.prover.instances.narrowing import OutOfReachError

_MAX_PIECES = 32


class Pieces(NamedTuple):
    """Between two neighbouring breaks the term is one of the polynomials."""

    polynomials: list[Expansion]
    breaks: list[Term]
    continuous: bool

    def roots(self, variable: Term) -> list[Term]:
        """With the breaks."""
        return distinct([*self.breaks, *[root for each in self.polynomials for root in _roots(each, variable)]])

    def turns(self, variable: Term) -> list[Term]:
        """Points between which a continuous term is monotone."""
        slopes = [_coefficients(each, variable)[1:] for each in self.polynomials]
        return distinct([*self.breaks, *[root for b, a in slopes for root in _linear_root(b, make("*", 2, a))]])


def distinct(terms: Iterable[Term]) -> list[Term]:
    return list(dict.fromkeys(terms))


def pieces(term: Term, variable: Term) -> Pieces:
    whole = expansion(term, frozenset([variable.name]))
    atoms = distinct(factor for factors in whole for factor in factors)
    parts = [_of_an_atom(atom, variable) for atom in atoms]
    polynomials: list[Expansion] = []
    for count, choice in enumerate(product(*[part.polynomials for part in parts])):
        if count >= _MAX_PIECES:
            raise OutOfReachError("the term has too many pieces")
        chosen, piece = dict(zip(atoms, choice, strict=True)), dict[tuple[Term, ...], Term]()
        for factors, coefficient in whole.items():
            monomial: Expansion = {(): coefficient}
            for factor in factors:
                monomial = multiplied(monomial, chosen[factor])
            piece = dict(added(piece, monomial))
        polynomials.append(piece)
    breaks = distinct(each for part in parts for each in part.breaks)
    return Pieces(polynomials, breaks, all(part.continuous for part in parts))


def _of_an_atom(atom: Term, variable: Term) -> Pieces:
    if atom is variable:
        return Pieces([{(variable,): ONE}], [], True)
    if atom.op == "abs":
        inside = pieces(atom.args[0], variable)
        either_sign = [*inside.polynomials, *[scaled(each, num(-1)) for each in inside.polynomials]]
        return Pieces(either_sign, inside.roots(variable), inside.continuous)
    if atom.op == "if":
        then, otherwise = [pieces(branch, variable) for branch in atom.args[1:]]
        breaks = [*changes(atom.args[0], variable), *then.breaks, *otherwise.breaks]
        return Pieces([*then.polynomials, *otherwise.polynomials], breaks, False)
    raise OutOfReachError(f"{atom} is not piecewise quadratic")


def changes(formula: Term, variable: Term) -> list[Term]:
    """Points between which the formula keeps its truth."""
    if variable.name not in formula.free:
        return []
    if formula.op in RELATIONS:
        return pieces(make("-", *formula.args), variable).roots(variable)
    if formula.op not in ("and", "or", "not", "implies"):
        raise OutOfReachError(f"{formula} is not made of comparisons")
    return distinct(point for part in formula.args for point in changes(part, variable))


def _coefficients(polynomial: Expansion, variable: Term) -> list[Term]:
    """From the constant up to that of the square."""
    if any(len(factors) > 2 for factors in polynomial):
        raise OutOfReachError("the degree is more than 2")
    return [polynomial.get((variable,) * degree, ZERO) for degree in range(3)]


def _quotient(top: Term, bottom: Term) -> Term:
    return make("if", make("=", bottom, 0), 0, make("/", top, bottom))


def _linear_root(constant: Term, slope: Term) -> list[Term]:
    return [] if slope is ZERO else [_quotient(make("neg", constant), slope)]


def _roots(polynomial: Expansion, variable: Term) -> list[Term]:
    c, b, a = _coefficients(polynomial, variable)
    if a is ZERO:
        return _linear_root(c, b)
    root = make("sqrt", make("max", 0, make("-", make("^", b, 2), make("*", 4, make("*", a, c)))))
    both = [_quotient(make(sign, make("neg", b), root), make("*", 2, a)) for sign in "+-"]
    return both if a.op == "num" else [*both, *_linear_root(c, b)]
