"""Looking into normal forms. Nothing here proves anything.

A normal term is a polynomial. Its unknowns are atoms: names, entries of sequences, and terms such as log(u) or a sum.
"""

from __future__ import annotations

from fractions import Fraction
from functools import lru_cache

from regretproof.logic.normal import Monomial, Poly, expand, monomial, monomial_term, normal, poly_term
from regretproof.logic.terms import BINDERS, FORMULAS, ZERO, Term, app, substitute, subterms
from regretproof.prover.search.limits import LIMITS

# The operators that a normal form keeps, by the part that they play in the search.
PLAIN = ("var", "at")
CHOICES = ("max", "if")
TOTALS = ("sum", "prod")
SIGNS = (">=", ">")  # a normal inequality compares a polynomial with 0
COMPARISONS = (*SIGNS, "=")


def literal(term: Term) -> Fraction | None:
    term = normal(term)
    return term.value if term.op == "num" else None


def offset(term: Term) -> tuple[Term, Fraction]:
    """Split `t + 2` into `t` and 2."""
    constant = expand(term).get((), Fraction(0))
    return normal(term - constant), constant


def relation(term: Term, strict: bool) -> Term:
    return app(">" if strict else ">=", term, 0)


def no_term_is_negative(total: Term) -> Term:
    return app("forall", *total.range, relation(total.body, strict=False))


def top_atoms(term: Term, op: str | None = None) -> list[Term]:
    """The unknowns of the polynomial, or those with one operator."""
    found = dict.fromkeys(atom for factors in expand(term) for atom, _ in factors)
    return [atom for atom in found if atom.op == op] if op else list(found)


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
    if atom.op != "^":
        return False
    power = atom.args[1].value
    return power.numerator == 1 and 1 < power.denominator <= LIMITS.root_degree


def is_square_root(atom: Term) -> bool:
    return is_root(atom) and atom.args[1].value.denominator == 2


def is_opaque_power(atom: Term) -> bool:
    """Whether it is a power that the simplifier could not write with a logarithm, since its base may be 0 or less."""
    return atom.op == "^" and not is_root(atom)


def as_exponential(base: Term, power: Term) -> Term:
    """The form that the simplifier gives to a power of a positive base."""
    return app("exp", power * app("log", base))


def is_absolute_value(atom: Term) -> bool:
    """The normal form of abs(x) is max(x, -x)."""
    return atom.op == "max" and len(atom.args) == 2 and normal(atom.args[0] + atom.args[1]) is ZERO


def is_algebraic(atom: Term) -> bool:
    return atom.op in (*PLAIN, *CHOICES, "/", "argmax") or is_root(atom)


def branches(atom: Term) -> list[tuple[Term, Term]]:
    """The conditions under which a `max` or an `if` takes each of its values."""
    if atom.op == "if":
        condition, then, otherwise = atom.args
        return [(condition, then), (app("not", condition), otherwise)]
    return [(app("and", *[app(">=", a, b) for b in atom.args if b is not a]), a) for a in atom.args]


def body_at(binder: Term, index: Term) -> Term:
    return substitute(binder.body, {binder.index.name: index})


def is_shifted(a: Term, b: Term) -> bool:
    """Whether the sum `b` has the range of the sum `a`, and the terms one place later."""
    if a.ends != b.ends or a.free != b.free:
        return False
    return normal(body_at(a, a.index + 1)) is normal(body_at(b, a.index))


@lru_cache(maxsize=5_000)
def recurrences_in(universal: Term) -> frozenset[str]:
    """The sequences of which a fact for every t speaks at two places in a row, such as t and t+1."""
    entries = [part for part in subterms(universal.body) if part.op == "at"]
    places = {(entry.name, literal(entry.args[0] - universal.index)) for entry in entries}
    return frozenset(name for name, shift in places if shift is not None and (name, shift + 1) in places)


def exp_part(factors: Monomial) -> Monomial:
    return tuple(factor for factor in factors if factor[0].op == "exp")


def exp_parts(term: Term) -> list[Monomial]:
    return list(dict.fromkeys(exp_part(factors) for factors in expand(term)))


def exponent(factors: Monomial) -> Term:
    """The `u` for which a product of exponentials is exp(u)."""
    return normal(sum((atom.args[0] * power for atom, power in factors), ZERO))


def alone(atom: Term) -> Monomial:
    """The atom as a monomial."""
    return ((atom, 1),)


def divided(factors: Monomial, divisor: Monomial) -> Monomial:
    return monomial([*factors, *[(atom, -power) for atom, power in divisor]])


def divides(divisor: Monomial, factors: Monomial) -> bool:
    powers = dict(factors)
    return all(powers.get(atom, 0) / Fraction(power) >= 1 for atom, power in divisor)


def cofactor(term: Term, divisor: Monomial) -> Term:
    """The `c` in `term = c * divisor + rest`, where the divisor divides no part of the rest."""
    return poly_term({divided(factors, divisor): c for factors, c in expand(term).items() if divides(divisor, factors)})


def coefficient(term: Term, atom: Term) -> Term:
    """The `c` in `term = c * atom + rest`."""
    return cofactor(term, alone(atom))


def common_factor(poly: Poly) -> Monomial:
    rows = [dict(factors) for factors in poly]
    shared = []
    for atom in rows[0] if rows else ():
        powers = [row.get(atom, 0) for row in rows]
        if min(powers) > 0:
            shared.append((atom, min(powers)))
        elif max(powers) < 0:
            shared.append((atom, max(powers)))
    return monomial(shared)


def linear_in(term: Term, atom: Term) -> tuple[Term, Term] | None:
    """The `a` and `b` in `term = a * atom + b`, if neither mentions the atom."""
    slope = coefficient(term, atom)
    rest = normal(term - slope * atom)
    return None if slope is ZERO or atom in subterms(slope, rest) else (slope, rest)


def sides(term: Term) -> tuple[Term, Term]:
    """The A and B in `term = A - B`: a monomial and a product if there are such, else by the signs of the terms."""
    poly = expand(term)
    for factors, c in poly.items():
        others = {other: d for other, d in poly.items() if other != factors}
        if len(others) > 1 and common_factor(others):
            if c > 0:
                return monomial_term(factors, c), normal(-poly_term(others))
            return poly_term(others), monomial_term(factors, -c)
    left = poly_term({factors: c for factors, c in poly.items() if c > 0})
    return left, normal(left - term)


def replace(term: Term, old: Term, new: Term) -> Term:
    """Put `new` for `old`, except under binders."""
    if term is old:
        return new
    if term.op in BINDERS or not old.free <= term.free:
        return term
    return term.with_args([replace(a, old, new) for a in term.args])


def compared_terms(*formulas: Term) -> list[Term]:
    """The polynomials that normal formulas compare with 0, but for those that mention a bound variable."""
    return [part.args[0] for part in subterms(*formulas) if part.op in COMPARISONS and is_ground(part)]


@lru_cache(maxsize=50_000)
def degree(formula: Term) -> int:
    """The highest degree in a normal formula, not counting exponentials."""
    monomials = [factors for term in compared_terms(formula) for factors in expand(term)]
    return max((sum(int(power) for atom, power in factors if atom.op != "exp") for factors in monomials), default=0)


@lru_cache(maxsize=50_000)
def hardness(term: Term) -> float:
    """How hard a normal term looks: mostly, how many atoms in it are beyond algebra."""
    hard = [atom for atom in atoms(term) if atom.free and not is_algebraic(atom)]
    return len(hard) + 0.15 * len(atoms(term)) + 0.02 * len(expand(term))
