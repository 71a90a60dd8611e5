"""Guesses at a T whose steps T(j+1) - T(j) are the terms of a sum, or nearly. Nothing here proves anything."""

from __future__ import annotations

import operator
from collections.abc import Iterator
from fractions import Fraction
from functools import lru_cache
from typing import Any

from regretproof.logic.normal import expand, monomial_term, normal
from regretproof.logic.terms import ARITHMETIC, ONE, ZERO, Term, app, num, substitute
from regretproof.prover.kernel.calculus import NotSmoothError, derivative
from regretproof.prover.search.algebra import atoms, linear_in, literal, top_atoms
from regretproof.prover.search.engine.context import Context
from regretproof.prover.search.limits import LIMITS
from regretproof.prover.search.support.functions import X
from regretproof.prover.search.support.sums_in_sight import product_of, written_factors

_OPERATIONS = {**ARITHMETIC, "^": operator.pow}


def antiderivative(ctx: Context, body: Term, index: Term) -> Term | None:
    """A function of X whose derivative is the body. The context knows what it can of the index."""
    total = ZERO
    for factors, c in expand(ctx.simple(body)).items():
        part = _of_a_monomial(ctx, monomial_term(factors, c), index)
        if part is None:
            return None
        total += part
    return _in_x(normal(total), index)


def _in_x(term: Term, index: Term) -> Term:
    return X if term is index else term.with_args([_in_x(arg, index) for arg in term.args])


def _of_a_monomial(ctx: Context, term: Term, index: Term) -> Term | None:
    """Try the primitives of u' * u^a, u'/u and log(u), for each u in the term."""

    def slope(f: Term) -> Term:
        return ctx.simple(substitute(derivative(normal(_in_x(f, index)), X), {X.name: index}))

    inside = [part for atom in atoms(term) for part in (atom, *atom.args[-1:], *atom.args[:1])]
    for u in dict.fromkeys(part for part in [index, *inside] if index.name in part.free and part.op != "/"):
        try:
            if slope(u) is ZERO:
                continue
            by_parts = term * u / slope(u) * (ONE - ONE / app("log", u))
            for guess in (term * u / slope(u), app("log", u), by_parts):
                ratio = ctx.simple(slope(ctx.simple(guess)) / term)
                if index.name not in ratio.free and ratio is not ZERO:
                    return ctx.simple(guess / ratio)
        except NotSmoothError:
            return None
    return None


def _is_rational(term: Term, index: Term) -> bool:
    if index.name not in term.free:
        return abs(normal(term).value) <= LIMITS.summand_number
    if term.op == "^":
        power = literal(term.args[1])
        is_low = power is not None and power.denominator == 1 and abs(power) <= LIMITS.summand_degree
        return is_low and term.args[0].op != "^" and _is_rational(term.args[0], index)
    return term is index or (term.op in ARITHMETIC and all(_is_rational(arg, index) for arg in term.args))


def _growth(factor: Term, index: Term) -> Term | None:
    """The ratio of the factor at the next index to the factor, for a power, a factorial or the inverse of one."""
    if index.name not in factor.free:
        return ONE
    if factor.op == "/":
        ratio = _growth(factor.args[1], index)
        return ONE / ratio if ratio else None
    line = linear_in(normal(factor.args[-1]), index) if factor.op in ("^", "exp", "factorial") else None
    if line is None or index.name in line[0].free | line[1].free:
        return None
    if factor.op == "factorial":
        return factor.args[0] + 1 if line[0] is ONE and _is_rational(factor.args[0], index) else None
    return (
        None
        if factor.op == "^" and index.name in factor.args[0].free
        else factor.with_args([*factor.args[:-1], line[0]])
    )


def _summands(term: Term, index: Term) -> Iterator[Term]:
    """Rational functions stay together, since their poles may cancel only then."""
    if term.op in ("+", "-") and not _is_rational(term, index):
        yield from _summands(term.args[0], index)
        yield from (part if term.op == "+" else -part for part in _summands(term.args[1], index))
    else:
        yield term


def may_have_antidifference(body: Term, index: Term) -> bool:
    """A quick test, which saves loading SymPy. A term with one pole, such as 1/j^2, has none."""
    factors = [factor for part in _summands(body, index) for factor in written_factors(part)]
    if body.size > LIMITS.summand_size or not all(_is_rational(f, index) or _growth(f, index) for f in factors):
        return False
    poles = [atom.args[1] for atom in top_atoms(body, "/") if index.name in atom.free]
    return len(poles) != 1 or not linear_in(poles[0], index)


@lru_cache(maxsize=256)
def antidifference(body: Term, index: Term) -> Term | None:
    """By Gosper's algorithm, for a body that `may_have_antidifference`."""
    total = ZERO
    for part in _summands(body, index):
        factors = written_factors(part)
        rational, others = ([f for f in factors if _is_rational(f, index) == side] for side in (True, False))
        growth = product_of([_growth(factor, index) or ONE for factor in others])
        multiplier = _gosper(product_of(rational), growth, index)
        if multiplier is None:
            return None
        total += multiplier * product_of(others)
    return total


def _gosper(rational: Term, growth: Term, index: Term) -> Term | None:
    """The rational M with `M(j+1) * growth(j) - M(j) = rational(j)`."""
    import sympy
    from sympy.concrete.gosper import gosper_term

    j = sympy.Symbol("j", integer=True)
    symbols: dict[Term, Any] = {index: j}

    def to_sympy(term: Term) -> Any:
        if (value := literal(term)) is not None:
            return sympy.Rational(value.numerator, value.denominator)
        if term.op in _OPERATIONS and (index.name in term.free or term.op != "^"):
            return _OPERATIONS[term.op](*map(to_sympy, term.args))
        return symbols.setdefault(term, sympy.Symbol(f"c{len(symbols)}"))

    def from_sympy(polynomial: Any) -> Term:
        total = ZERO
        for powers, c in sympy.Poly(polynomial, *symbols.values()).terms():
            total += product_of([term**k for term, k in zip(symbols, powers, strict=True) if k]) * num(
                Fraction(c.p, c.q)
            )
        return normal(total)

    factor, ratio = to_sympy(rational), sympy.factor(to_sympy(growth))
    grown = sympy.Integer(1)
    for part in sympy.Mul.make_args(ratio):
        base, power = part.as_base_exp()
        grown *= (sympy.gamma(base / base.coeff(j)) * base.coeff(j) ** j if base.has(j) else base**j) ** power
    if factor.is_zero or ratio.is_zero or not (factor * ratio).is_rational_function():
        return None
    found = gosper_term(factor * grown, j)
    if found is None or not found.is_rational_function():
        return None
    top, bottom = sympy.fraction(sympy.cancel(found * factor))
    scale, parts = sympy.factor_list(bottom)
    multiplier = from_sympy(top / scale)
    for part, power in parts:
        multiplier /= from_sympy(part) ** int(power)
    return multiplier
