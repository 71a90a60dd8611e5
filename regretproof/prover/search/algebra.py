"""Looking into normal forms. Nothing here proves anything."""

from __future__ import annotations

import math
from fractions import Fraction
from functools import lru_cache

from flint import fmpq, fmpq_mpoly, fmpq_mpoly_ctx

from regretproof.logic.normal import (
    Monomial,
    Poly,
    content,
    expand,
    factor_term,
    monomial,
    monomial_term,
    normal,
    poly_term,
)
from regretproof.logic.terms import BINDERS, FORMULAS, ZERO, Term, app, num, substitute, subterms

MAX_FACTORED = 200  # monomials
PLAIN = ("var", "at")


def literal(term: Term) -> Fraction | None:
    term = normal(term)
    return term.value if term.op == "num" else None


def offset(term: Term) -> tuple[Term, Fraction]:
    """Split `t + 2` into `t` and 2."""
    constant = expand(term).get((), Fraction(0))
    return normal(term - constant), constant


def top_atoms(term: Term) -> list[Term]:
    return list(dict.fromkeys(atom for factors in expand(term) for atom, _ in factors))


@lru_cache(maxsize=50_000)
def atoms(term: Term) -> tuple[Term, ...]:
    """The atoms of a normal term or formula and of their arguments, but none from under a binder."""
    if term.op == "forall":
        return ()
    if term.op in FORMULAS:
        return tuple(dict.fromkeys(atom for arg in term.args for atom in atoms(arg)))
    found = top_atoms(term)
    inner = [atom for top in found if top.op not in BINDERS for arg in top.args for atom in atoms(arg)]
    return tuple(dict.fromkeys(found + inner))


@lru_cache(maxsize=50_000)
def sequences_in(term: Term) -> frozenset[str]:
    return frozenset(part.name for part in subterms(term) if part.op == "at")


def is_ground(term: Term) -> bool:
    """Whether a subterm of a normal form is free of the bound variables around it."""
    return not any(name.startswith("#") for name in term.free)


def is_root(atom: Term) -> bool:
    return atom.op == "^" and atom.args[1].value.numerator == 1 and 1 < atom.args[1].value.denominator <= 6


def is_algebraic(atom: Term) -> bool:
    return atom.op in (*PLAIN, "/", "max", "if", "argmax") or is_root(atom)


def body_at(binder: Term, index: Term) -> Term:
    return substitute(binder.args[3], {binder.args[0].name: index})


def is_shifted(a: Term, b: Term) -> bool:
    """Whether the sum `b` has the range of the sum `a`, and the terms one place later."""
    index = a.args[0]
    return (
        a.args[1:3] == b.args[1:3] and a.free == b.free and normal(body_at(a, index + 1)) is normal(body_at(b, index))
    )


def carries_a_total(rounds: Term) -> bool:
    """Whether a term of the sum has in it a sum or a product over the rounds so far."""
    index, _, _, body = rounds.args
    return any(part.op in ("sum", "prod") and index.name in part.args[2].free for part in subterms(body))


@lru_cache(maxsize=5_000)
def recurrences_in(universal: Term) -> frozenset[str]:
    """The sequences of which a fact for every t speaks at two places in a row, such as t and t+1."""
    index, _, _, body = universal.args
    places = {(t.name, literal(t.args[0] - index)) for t in subterms(body) if t.op == "at"}
    return frozenset(name for name, shift in places if shift is not None and (name, shift + 1) in places)


def exp_part(factors: Monomial) -> Monomial:
    return tuple(factor for factor in factors if factor[0].op == "exp")


def exponent(factors: Monomial) -> Term:
    """The `u` for which a product of exponentials is exp(u)."""
    return normal(sum((atom.args[0] * power for atom, power in factors), ZERO))


def exp_parts(term: Term) -> list[Monomial]:
    return list(dict.fromkeys(exp_part(factors) for factors in expand(term)))


def divided(factors: Monomial, divisor: Monomial) -> Monomial:
    return monomial([*factors, *[(atom, -power) for atom, power in divisor]])


def divides(divisor: Monomial, factors: Monomial) -> bool:
    powers = dict(factors)
    return all(powers.get(atom, 0) / Fraction(power) >= 1 for atom, power in divisor)


def cofactor(term: Term, divisor: Monomial) -> Term:
    """The `c` in `term = c * divisor + rest`, where the divisor divides no part of the rest."""
    return poly_term({divided(factors, divisor): c for factors, c in expand(term).items() if divides(divisor, factors)})


def common_factor(poly: Poly) -> Monomial:
    powers = [dict(factors) for factors in poly]
    shared = [(atom, [p.get(atom, 0) for p in powers]) for atom in powers[0]] if powers else []
    return monomial((atom, min(ks) if min(ks) > 0 else max(ks)) for atom, ks in shared if min(ks) > 0 or max(ks) < 0)


def linear_in(term: Term, atom: Term) -> tuple[Term, Term] | None:
    """The `a` and `b` in `term = a * atom + b`, if neither mentions the atom."""
    slope = cofactor(term, ((atom, 1),))
    rest = normal(term - slope * atom)
    return None if slope is ZERO or atom in subterms(slope, rest) else (slope, rest)


def replace(term: Term, old: Term, new: Term) -> Term:
    """Put `new` for `old`, except under binders."""
    if term is old:
        return new
    if term.op in BINDERS or not old.free <= term.free:
        return term
    return term.with_args([replace(a, old, new) for a in term.args])


class _Ring:
    """Terms as FLINT's polynomials. exp(x) and exp(2*x) are powers of one unknown, but exp(-x) is another."""

    def __init__(self, *terms: Term) -> None:
        powers = [factor for term in terms for factors in expand(term) for factor in exp_part(factors)]
        self.units: dict[Term, Fraction] = {}
        for atom in dict(powers):
            sizes = [Fraction(k) for other, k in powers if other is atom]
            unit = Fraction(math.gcd(*[k.numerator for k in sizes]), math.lcm(*[k.denominator for k in sizes]))
            if min(sizes) > 0 and max(sizes) <= 12 * unit:
                self.units[atom] = unit
        self.unknowns = list(dict.fromkeys(u for term in terms for factors in expand(term) for u in self._row(factors)))
        self.ring = fmpq_mpoly_ctx.get([f"x{i}" for i in range(len(self.unknowns))], "lex")

    def _row(self, factors: Monomial) -> dict[Term, int]:
        units = [self.units.get(atom, k) if atom.op == "exp" else 1 for atom, k in factors]
        return {
            factor_term(atom, unit): int(Fraction(k) / unit) for (atom, k), unit in zip(factors, units, strict=True)
        }

    def there(self, term: Term) -> fmpq_mpoly:
        rows = [(self._row(factors), fmpq(c.numerator, c.denominator)) for factors, c in expand(term).items()]
        return self.ring.from_dict({tuple(row.get(u, 0) for u in self.unknowns): c for row, c in rows})

    def back(self, poly: fmpq_mpoly) -> Term:
        rows = [(monomial((u, int(k)) for u, k in zip(self.unknowns, row, strict=True)), c) for row, c in poly.terms()]
        parts = [math.prod((u**k for u, k in row), start=num(_fraction(c))) for row, c in rows]
        return normal(sum(parts, ZERO))


@lru_cache(maxsize=5_000)
def factorise(term: Term) -> tuple[Fraction, list[tuple[Term, int]]]:
    """A number, and the irreducible factors with their powers."""
    if len(expand(term)) > MAX_FACTORED:
        return Fraction(1), [(term, 1)]
    scale = monomial_term(tuple((atom, k) for atom, k in content(expand(term))[1] if k < 0))
    shifted = normal(term / scale)  # free of negative powers
    ring = _Ring(shifted)
    lead, found = ring.there(shifted).factor()
    factors = [(ring.back(factor), int(power)) for factor, power in found]
    if len(factors) == 1 and factors[0][1] == 1:
        return Fraction(1), [(term, 1)]
    return _fraction(lead), factors + [(normal(scale), 1)] * bool(scale.args)


@lru_cache(maxsize=5_000)
def quotient(term: Term, divisor: Term) -> Term:
    """The whole part of a division with remainder."""
    ring = _Ring(divisor, term)
    return ring.back(ring.there(term) // ring.there(divisor))


def _fraction(value: fmpq) -> Fraction:
    return Fraction(int(value.p), int(value.q))


def fixes_a_sum(claim: Term) -> bool:
    """Whether a normal claim is like `sum(p[j] for j in 1..N) = 1`."""
    return claim.op == "=" and [atom.op for atom in top_atoms(claim.args[0])] == ["sum"]


def relation(term: Term, strict: bool) -> Term:
    return app(">" if strict else ">=", term, 0)


@lru_cache(maxsize=50_000)
def weight(term: Term) -> float:
    """How hard a normal term looks: mostly, how many atoms in it are beyond algebra."""
    hard = [atom for atom in atoms(term) if atom.free and not is_algebraic(atom)]
    return len(hard) + 0.15 * len(atoms(term)) + 0.02 * len(expand(term))
