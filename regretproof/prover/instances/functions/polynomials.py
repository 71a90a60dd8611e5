"""A term as a polynomial in some variables, and in the parts that depend on them in any other way.

Unlike the normal form it leaves the coefficients as they are written, so that a guarded division stays guarded.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from fractions import Fraction
from functools import lru_cache, reduce

from regretproof.logic.terms import ONE, ZERO, Term, num
from regretproof.prover.instances.building import make, total
from regretproof.prover.instances.narrowing import OutOfReachError

Factors = tuple[Term, ...]  # each is a variable, an `abs`, or any other term in the variables
Expansion = Mapping[Factors, Term]

_MAX_POWER = 4
_MAX_MONOMIALS = 400


@lru_cache(maxsize=20_000)
def expansion(term: Term, names: frozenset[str]) -> Expansion:
    if term.free.isdisjoint(names):
        return _collected([((), term)])
    match term.op, term.args:
        case "+", (a, b):
            return added(expansion(a, names), expansion(b, names))
        case "-", (a, b):
            return added(expansion(a, names), scaled(expansion(b, names), num(-1)))
        case "neg", (a,):
            return scaled(expansion(a, names), num(-1))
        case "*", (a, b):
            return multiplied(expansion(a, names), expansion(b, names))
        case "/", (a, b) if b.free.isdisjoint(names):
            return _collected((factors, make("/", each, b)) for factors, each in expansion(a, names).items())
        case "^", (a, b) if b.op == "num" and b.integer and 1 <= b.value <= _MAX_POWER:
            base = a.args[0] if a.op == "abs" and b.value % 2 == 0 else a
            return reduce(multiplied, [expansion(base, names)] * int(b.value))
        case "max" | "min", (a, *rest):
            b = make(term.op, *rest)
            both = make("+" if term.op == "max" else "-", make("+", a, b), make("abs", make("-", a, b)))
            return scaled(expansion(both, names), num(Fraction(1, 2)))
        case "if", (condition, *branches) if condition.free.isdisjoint(names):
            then, otherwise = [expansion(branch, names) for branch in branches]
            either = {**then, **otherwise}
            return _collected((k, make("if", condition, then.get(k, ZERO), otherwise.get(k, ZERO))) for k in either)
        case "sum", (index, first, last, body) if names.isdisjoint(first.free | last.free):
            summand = expansion(body, names)
            if not any(index.name in factor.free for factors in summand for factor in factors):
                return {factors: make("sum", index, first, last, each) for factors, each in summand.items()}
    return {(term,): ONE}


def _collected(monomials: Iterable[tuple[Factors, Term]]) -> Expansion:
    result: dict[Factors, Term] = {}
    for factors, coefficient in monomials:
        result[factors] = _plus(result.get(factors, ZERO), coefficient)
    if len(result) > _MAX_MONOMIALS:
        raise OutOfReachError("the polynomial is too long")
    return {factors: coefficient for factors, coefficient in result.items() if coefficient is not ZERO}


def _plus(a: Term, b: Term) -> Term:
    return make("-", a, b.args[0]) if b.op == "neg" else make("+", a, b)


def added(left: Expansion, right: Expansion) -> Expansion:
    return _collected([*left.items(), *right.items()])


def scaled(polynomial: Expansion, factor: Term) -> Expansion:
    return _collected((factors, make("*", factor, each)) for factors, each in polynomial.items())


def multiplied(left: Expansion, right: Expansion) -> Expansion:
    return _collected(
        (tuple(sorted(a + b, key=lambda factor: factor.key)), make("*", c, d))
        for a, c in left.items()
        for b, d in right.items()
    )


def monomial(factors: Factors, coefficient: Term = ONE) -> Term:
    return reduce(lambda a, b: make("*", a, b), factors, coefficient)


def as_term(polynomial: Expansion) -> Term:
    return total(monomial(*each) for each in polynomial.items())


def is_polynomial(factors: Factors, degree: int) -> bool:
    """Whether the monomial is a product of at most so many variables."""
    return len(factors) <= degree and all(factor.op == "var" for factor in factors)


def is_affine(term: Term, names: frozenset[str]) -> bool:
    return all(is_polynomial(factors, 1) for factors in expansion(term, names))


def names_of(variables: Iterable[Term]) -> frozenset[str]:
    return frozenset(variable.name for variable in variables)
