"""The normal form: a polynomial in atoms, reached by identities that need no side condition. This file is trusted.

An atom is a variable, an entry, `pi`, `1/u`, `exp(monomial)`, `log(u)`, `u^v`, `max(u, v, ...)`, `floor(u)`,
`factorial(u)`, an `if`, the `sum` of a monomial, a `prod` or an `argmax`, with normal parts. An operator that has
a definition in the table is unfolded, and any other is an atom.
"""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping
from fractions import Fraction
from functools import lru_cache, reduce
from types import MappingProxyType

from regretproof.logic.operators import OPERATORS
from regretproof.logic.terms import (
    BINDERS,
    FALSE,
    FORMULAS,
    ONE,
    TRUE,
    ZERO,
    Term,
    UnsupportedOperatorError,
    app,
    fresh,
    num,
    substitute,
    subterms,
    unfolded,
    var,
)

# The power of an `exp` atom is any rational. The power of another atom is a positive integer.
Monomial = tuple[tuple[Term, Fraction | int], ...]
Poly = Mapping[Monomial, Fraction]

MAX_PRODUCTS = 50_000  # of monomials, in one multiplication
# A power, root or logarithm that is past one of these limits stays an atom.
MAX_POWER = 64
MAX_ROOT = 6
MAX_MONOMIALS = 500  # in a power above LOW_POWER, roughly
LOW_POWER = 4
MAX_WEIGHT = 70_000
MAX_FACTORED = 2**80
_UNIT = Fraction(1)
_REMEMBERED = 200_000
_expansions: dict[Term, Poly] = {}


class TooLargeError(ArithmeticError):
    """Multiplying out would take too long."""


def monomial(factors: Iterable[tuple[Term, Fraction | int]]) -> Monomial:
    """The factors with like atoms collected, in the order of their keys."""
    powers: dict[Term, Fraction | int] = {}
    for atom, power in factors:
        powers[atom] = powers.get(atom, 0) + power
    return tuple(sorted([(a, k if k % 1 else int(k)) for a, k in powers.items() if k], key=lambda item: item[0].key))


def _collect(terms: Iterable[tuple[Monomial, Fraction]]) -> Poly:
    total: dict[Monomial, Fraction] = {}
    for factors, coefficient in terms:
        total[factors] = total[factors] + coefficient if factors in total else coefficient
    return {factors: coefficient for factors, coefficient in total.items() if coefficient}


def _times(left: Poly, right: Poly) -> Poly:
    if len(left) * len(right) > MAX_PRODUCTS:
        raise TooLargeError
    return _collect((monomial(a + b) if a and b else a or b, c * d) for a, c in left.items() for b, d in right.items())


def _atom(term: Term) -> Poly:
    return {((term, 1),): _UNIT}


def monomial_order(factors: Monomial) -> list[tuple[int, Fraction | int]]:
    return [(atom.key, power) for atom, power in factors]


def factor_term(atom: Term, power: Fraction | int) -> Term:
    if power == 1:
        return atom
    return app("exp", num(power) * atom.args[0]) if atom.op == "exp" else atom**power


@lru_cache(maxsize=_REMEMBERED)
def monomial_term(factors: Monomial, coefficient: Fraction = _UNIT) -> Term:
    parts = [factor_term(*factor) for factor in factors]
    if coefficient != 1 or not factors:
        parts.insert(0, num(coefficient))
    return reduce(Term.__mul__, parts)


def poly_term(poly: Poly) -> Term:
    parts = [monomial_term(factors, poly[factors]) for factors in sorted(poly, key=monomial_order)] or [ZERO]
    while len(parts) > 1:  # a balanced tree stays shallow
        parts = [reduce(Term.__add__, parts[i : i + 2]) for i in range(0, len(parts), 2)]
    return parts[0]


def content(poly: Poly) -> tuple[Fraction, Monomial, Poly]:
    """A non-zero polynomial as a number, times the monomial that divides it, times the rest."""
    powers = [dict(factors) for factors in poly]
    common = monomial((atom, min(p.get(atom, 0) for p in powers)) for atom in set().union(*powers))
    divisor = tuple((atom, -power) for atom, power in common)
    rest = _collect((monomial(factors + divisor), coefficient) for factors, coefficient in poly.items())
    lead = rest[min(rest, key=monomial_order)] if rest else _UNIT  # atoms that tie in the order may cancel only now
    return lead, common, {factors: coefficient / lead for factors, coefficient in rest.items()}


def _inverse(poly: Poly) -> Poly:
    """1/poly, with the common factor inverted atom by atom. 1/0 is 0, so 1/(1/u) is u and 1/(u*v) is (1/u)*(1/v)."""
    if not poly:
        return {}
    lead, common, rest = content(poly)
    result = _times({(): 1 / lead}, _atom(ONE / poly_term(rest)) if len(rest) > 1 else rest)
    for atom, power in common:
        if atom.op == "exp":
            result = _times(result, {((atom, -power),): _UNIT})
        else:
            inverse = expand(atom.args[1]) if atom.op == "/" else _atom(ONE / atom)
            result = reduce(_times, [inverse] * int(power), result)
    return result


def _weight(poly: Poly) -> int:
    """What a power multiplies: the bits of the longest coefficient, or the highest degree."""
    degrees = [int(power) for factors in poly for atom, power in factors if atom.op != "exp"]
    return max([*degrees, *[(c.numerator * c.denominator).bit_length() for c in poly.values()]], default=0)


def _power(base: Term, exponent: Term) -> Poly:
    if exponent.op != "num":
        return _atom(base**exponent)
    top, root = exponent.value.numerator, exponent.value.denominator
    if base.op == "num" and root == 1 and abs(top) * _weight(expand(base)) < MAX_WEIGHT:
        return expand(num(base.value**top if base.value or top >= 0 else 0))
    monomials = math.comb(min(abs(top), MAX_POWER) + len(expand(base)), len(expand(base))) if root == 1 else 0
    if abs(top) > MAX_POWER or root > MAX_ROOT or (abs(top) > LOW_POWER and monomials > MAX_MONOMIALS):
        return _atom(base**exponent)
    unit = expand(base) if root == 1 or base in (ZERO, ONE) else _atom(base ** Fraction(1, root))
    if abs(top) * _weight(unit) > MAX_WEIGHT:
        return _atom(base**exponent)
    return reduce(_times, [unit if top >= 0 else _inverse(unit)] * abs(top), expand(ONE))


def _log(arg: Term) -> Poly:
    """The logarithm of a positive rational is a sum of logarithms of primes."""
    top, bottom = arg.value.numerator, arg.value.denominator
    if arg.op != "num" or top <= 0 or max(top, bottom) >= MAX_FACTORED:
        return _atom(app("log", arg))
    from flint import fmpz  # slow to load, and a game needs no normal form

    primes = [(int(p), sign * int(k)) for sign, part in ((1, top), (-1, bottom)) for p, k in fmpz(part).factor()]
    return {((app("log", p), 1),): Fraction(k) for p, k in primes}


def _bind(op: str, index: Term, first: Term, last: Term, body: Term) -> Term:
    """Name the bound variable after the shape of the body, so that alpha-equivalent terms are the same term."""
    body = normal(body)
    inner = {term.index.name for term in subterms(body) if term.op in BINDERS}
    renamed = var(fresh(f"#{len(inner)}", inner | (body.free - {index.name})), integer=True)
    return app(op, renamed, normal(first), normal(last), normal(substitute(body, {index.name: renamed})))


def _sum(index: Term, first: Term, last: Term, body: Term) -> Poly:
    """Linearity: one sum for each monomial of the body, with the factors that lack the index taken out."""
    terms = []
    for factors, coefficient in expand(body).items():
        inside = monomial_term(tuple(factor for factor in factors if index.name in factor[0].free))
        outside = [factor for factor in factors if index.name not in factor[0].free]
        total = _bind("sum", index, first, last, inside)
        if len(renamed := expand(total.body)) == 1:  # under its new name, a denominator may lead with another term
            ((kept, scale),) = renamed.items()
            total, coefficient = total.with_body(monomial_term(kept)), coefficient * scale
        terms.append((monomial([*outside, (total, 1)]), coefficient))
    return _collect(terms)


def expand(term: Term) -> Poly:
    """The term as a polynomial in atoms, memoised."""
    poly = _expansions.get(term)
    if poly is None:
        if len(_expansions) > _REMEMBERED:
            _expansions.clear()
        poly = _expansions[term] = MappingProxyType(_expand(term))
    return poly


def _written(poly: Poly) -> Term:
    term = poly_term(poly)
    _expansions.setdefault(term, MappingProxyType(poly))  # which saves multiplying it out again
    return term


def _require_core(term: Term) -> None:
    if term.wide:
        raise UnsupportedOperatorError(f"{term} has no normal form until it is lowered to the core")


def _expand(term: Term) -> Poly:
    _require_core(term)
    match term.op, term.args:
        case "num", _:
            return {(): term.value} if term.value else {}
        case "+", (a, b):
            return _collect([*expand(a).items(), *expand(b).items()])
        case "-", (a, b):
            return _collect([*expand(a).items(), *[(factors, -c) for factors, c in expand(b).items()]])
        case "*", (a, b):
            return _times(expand(a), expand(b))
        case "/", (a, b):
            return _times(expand(a), _inverse(expand(b)))
        case "exp", (x,):
            return {monomial((app("exp", monomial_term(factors)), c) for factors, c in expand(x).items()): _UNIT}
        case "sum", args:
            return _sum(*args)
        case "binom", args if all(a.op == "num" and a.integer and 0 <= a.value < MAX_WEIGHT for a in map(normal, args)):
            return expand(num(math.comb(*[int(normal(a).value) for a in args])))
    if term.op in FORMULAS:
        raise TypeError(f"{term} is no number")
    if OPERATORS[term.op].definition:
        return expand(unfolded(term))
    if term.op in BINDERS:
        return _atom(_bind(term.op, *term.args))
    args = tuple([normal(a) for a in term.args])
    literal = all(a.op == "num" for a in args)
    match term.op:
        case "^":
            return _power(*args)
        case "log":
            return _log(*args)
        case "max" if literal or len(set(args)) == 1:
            return expand(max(args, key=lambda a: a.value))
        case "max":
            return _atom(app("max", *sorted(set(args), key=lambda a: a.key)))
        case "floor" if literal or args[0].integer:
            return expand(num(args[0].value // 1) if literal else args[0])
        case "if" if args[0] in (TRUE, FALSE):
            return expand(args[1] if args[0] is TRUE else args[2])
    return _atom(term.with_args(args))


def _relation(op: str, difference: Term) -> Term:
    """`difference op 0`, scaled so that its leading coefficient is 1 or -1, or its truth if it is a number."""
    poly = expand(difference)
    if not any(poly):
        value = poly.get((), 0)
        return TRUE if {">=": value >= 0, ">": value > 0, "=": value == 0}[op] else FALSE
    lead = poly[max(poly, key=monomial_order)]
    return app(op, _written({factors: c / (lead if op == "=" else abs(lead)) for factors, c in poly.items()}), ZERO)


def _junction(op: str, formulas: Iterable[Term]) -> Term:
    neutral, decisive = (TRUE, FALSE) if op == "and" else (FALSE, TRUE)
    parts = {part: None for formula in formulas for part in (formula.args if formula.op == op else (formula,))}
    parts.pop(neutral, None)
    if decisive in parts:
        return decisive
    return app(op, *parts) if len(parts) > 1 else next(iter(parts), neutral)


def _negation(formula: Term) -> Term:
    match formula.op:
        case "true" | "false":
            return FALSE if formula is TRUE else TRUE
        case ">=" | ">":
            return _relation(">" if formula.op == ">=" else ">=", -formula.args[0])
        case "and" | "or":
            return _junction("or" if formula.op == "and" else "and", map(_negation, formula.args))
    return formula.args[0] if formula.op == "not" else app("not", formula)


@lru_cache(maxsize=_REMEMBERED)
def normal(term: Term) -> Term:
    """An equal term, or an equivalent formula made of `and`, `or`, `not`, `forall` and `p >= 0`, `p > 0`, `p = 0`."""
    _require_core(term)
    if term.op not in FORMULAS:
        return term if term.op in ("num", "var") else _written(expand(term))
    match term.op, term.args:
        case "=", (a, b) if a.op in FORMULAS:  # the rewriting rules equate formulas too
            return normal(app("and", app("implies", a, b), app("implies", b, a)))
        case ">=" | ">" | "=", (a, b):
            return _relation(term.op, a if b is ZERO else a - b)
        case "<=" | "<", (a, b):
            return _relation(term.op.replace("<", ">"), b - a)
        case "!=", (a, b):
            return _negation(_relation("=", a - b))
        case "in", (x, *members):
            return _junction("or", [_relation("=", x - member) for member in members])
        case "and" | "or", args:
            return _junction(term.op, map(normal, args))
        case "not", (a,):
            return _negation(normal(a))
        case "implies", (a, b):
            return _junction("or", [_negation(normal(a)), normal(b)])
        case "forall", args:
            return TRUE if normal(term.body) is TRUE else _bind("forall", *args)
        case "true" | "false", _:
            return term
    return normal(unfolded(term))
