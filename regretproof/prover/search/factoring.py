"""Factoring and dividing normal terms, by FLINT. The answers are only hints: the kernel multiplies them out again."""

from __future__ import annotations

import math
from fractions import Fraction
from functools import lru_cache

from flint import fmpq, fmpq_mpoly, fmpq_mpoly_ctx

from regretproof.logic.normal import Monomial, content, expand, factor_term, monomial, monomial_term, normal, poly_term
from regretproof.logic.terms import Term
from regretproof.prover.search.algebra import exp_part
from regretproof.prover.search.limits import LIMITS


class PolynomialRing:
    """Terms as FLINT's polynomials. exp(x) and exp(2*x) are powers of one unknown, but exp(-x) is another."""

    def __init__(self, *terms: Term) -> None:
        monomials = [factors for term in terms for factors in expand(term)]
        exponentials = [factor for factors in monomials for factor in exp_part(factors)]
        self.units: dict[Term, Fraction] = {}
        for atom in dict(exponentials):
            powers = [Fraction(power) for other, power in exponentials if other is atom]
            unit = Fraction(math.gcd(*[k.numerator for k in powers]), math.lcm(*[k.denominator for k in powers]))
            if min(powers) > 0 and max(powers) <= LIMITS.factored_exp_degree * unit:
                self.units[atom] = unit
        self.unknowns = list(dict.fromkeys(unknown for factors in monomials for unknown in self._powers(factors)))
        self.ring = fmpq_mpoly_ctx.get([f"x{i}" for i in range(len(self.unknowns))], "lex")

    def _powers(self, factors: Monomial) -> dict[Term, int]:
        powers = {}
        for atom, power in factors:
            unit = self.units.get(atom, power) if atom.op == "exp" else 1
            powers[factor_term(atom, unit)] = int(Fraction(power) / unit)
        return powers

    def polynomial(self, term: Term) -> fmpq_mpoly:
        rows = [(self._powers(factors), fmpq(c.numerator, c.denominator)) for factors, c in expand(term).items()]
        return self.ring.from_dict({tuple(row.get(u, 0) for u in self.unknowns): c for row, c in rows})

    def term(self, poly: fmpq_mpoly) -> Term:
        units = [next(iter(expand(unknown))) for unknown in self.unknowns]
        total: dict[Monomial, Fraction] = {}
        for powers, c in poly.terms():
            pairs = zip(units, map(int, powers), strict=True)
            factors = monomial((atom, power * k) for unit, k in pairs for atom, power in unit)
            total[factors] = total.get(factors, 0) + fraction(c)
        return normal(poly_term(total))


@lru_cache(maxsize=5_000)
def factorise(term: Term) -> tuple[Fraction, list[tuple[Term, int]]]:
    """A number, and the irreducible factors with their powers."""
    if len(expand(term)) > LIMITS.factored_monomials:
        return Fraction(1), [(term, 1)]
    _, shared, _ = content(expand(term))
    negative_powers = monomial_term(tuple((atom, power) for atom, power in shared if power < 0))
    rest = normal(term / negative_powers)
    ring = PolynomialRing(rest)
    lead, found = ring.polynomial(rest).factor()
    factors = [(ring.term(factor), int(power)) for factor, power in found]
    if [power for _, power in factors] == [1]:
        return Fraction(1), [(term, 1)]
    if negative_powers.args:
        factors.append((normal(negative_powers), 1))
    return fraction(lead), factors


@lru_cache(maxsize=5_000)
def quotient(term: Term, divisor: Term) -> Term:
    """The whole part of a division with remainder."""
    ring = PolynomialRing(divisor, term)
    return ring.term(ring.polynomial(term) // ring.polynomial(divisor))


def fraction(value: fmpq) -> Fraction:
    return Fraction(int(value.p), int(value.q))
