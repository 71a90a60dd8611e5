"""Guesses at primitives, closed forms and classical values. Nothing here proves anything."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from functools import lru_cache

from regretproof.logic.normal import normal
from regretproof.logic.terms import ONE, ZERO, Term, app, is_infinite, subterms
from regretproof.prover.kernel.rules import RuleError
from regretproof.prover.kernel.wide.slopes import slope
from regretproof.prover.search.algebra import literal
from regretproof.prover.search.support.antidifferences import antidifference, may_have_antidifference
from regretproof.prover.wide.shapes import swapped

_MAX_SIZE = 60  # of a term that SymPy is given, since it has no time limit


@lru_cache(maxsize=256)
def primitive_of(body: Term, x: Term) -> Term | None:
    """With no constant added, so that it tends to 0 at infinity if any primitive does."""
    if x.name not in body.free:
        return body * x
    if (power := _degree_in(body, x)) is not None and not body.wide:  # which spares loading SymPy
        return normal(body.replacing(x, ONE)) * (app("log", x) if power == -1 else x ** (power + 1) / (power + 1))
    if body.size > _MAX_SIZE:
        return None
    from sympy import Add, Integral
    from sympy.integrals.manualintegrate import manualintegrate

    from regretproof.language.sympy_bridge import NoTermError, SympyBridge

    bridge = SympyBridge(x, positive=True)
    try:
        found = manualintegrate(bridge.expression(body), bridge.symbol)
        found = found.replace(lambda part: part.is_Piecewise, lambda part: part.args[0].expr)
        if found.has(Integral):
            return None
        return bridge.term(found.as_independent(bridge.symbol, as_Add=Add)[1])
    except (NoTermError, NotImplementedError, ValueError):
        return None


def _degree_in(term: Term, x: Term) -> Fraction | None:
    """The r for which the term is a constant times x^r, if that is plain from its form."""
    if term is x or x.name not in term.free:
        return Fraction(term is x)
    exponent = literal(term.args[1]) if term.op == "^" else Fraction(1, 2) if term.op == "sqrt" else None
    if exponent is not None:
        return None if (base := _degree_in(term.args[0], x)) is None else base * exponent
    if term.op not in ("*", "/"):
        return None
    one, other = (_degree_in(arg, x) for arg in term.args)
    return None if one is None or other is None else one + other if term.op == "*" else one - other


def tail_of(body: Term, index: Term) -> Term | None:
    """A T with T(k) - T(k+1) = body, which is the sum from k on if it tends to 0."""
    found = antidifference(body, index) if not body.wide and may_have_antidifference(body, index) else None
    return -found if found else None


def classical_values(total: Term) -> Iterator[tuple[str, tuple[Term, ...], Term]]:
    """Each with the terms that its law takes, and the weight by which the total may be a multiple of it."""
    x, body, (first, last) = total.index, total.body, total.domain.args
    varying = [part for part in subterms(body) if x.name in part.free]
    powers = [part.args for part in varying if part.op == "^"]
    exponents = [part.args[0] for part in varying if part.op == "exp"]
    if total.op == "series":
        if any(part.op == "factorial" for part in varying):
            base = next((base for base, power in powers if power is x), ONE)
            yield "exponential-series", (base,), body.replacing(x, ZERO)
        elif not exponents and not first.free and all(x.name not in power.free for _, power in powers):
            yield "basel", (), body.replacing(x, ONE)
    elif len(exponents) == 1 and is_infinite(last):
        with suppress(RuleError):
            yield from _exponential(total, exponents[0], _power_of(x, varying, powers))
    elif first is ZERO and last is ONE and not exponents:
        rest = next((part for part in varying if not part.wide and normal(part) is normal(ONE - x)), None)
        a, b = _power_of(x, varying, powers), _power_of(rest, varying, powers) if rest else ZERO
        if a.integer and b.integer:
            yield "beta", (a, b), _constant_factor(body, x)


def _power_of(base: Term, varying: list[Term], powers: list[tuple[Term, ...]]) -> Term:
    is_a_factor = any(part.op in ("*", "/") and base in part.args for part in varying)
    return next((power for each, power in powers if each is base), ONE if is_a_factor else ZERO)


def _exponential(integral: Term, exponent: Term, power: Term) -> Iterator[tuple[str, tuple[Term, ...], Term]]:
    x, rate = integral.index, slope(exponent, integral.index).value
    if rate.wide:
        return
    bend = normal(slope(rate, x).value)
    if bend is ZERO and power.integer:
        yield "gamma", (normal(-rate), power), _constant_factor(integral.body, x)
    elif bend is not ZERO and x.name not in bend.free:
        peak = normal(-rate.replacing(x, ZERO) / bend)
        name = "gauss" if is_infinite(integral.domain.args[0]) else "half-gauss"
        yield name, (normal(-bend / 2), peak), integral.body.replacing(x, peak)


def _constant_factor(term: Term, x: Term) -> Term:
    if x.name not in term.free:
        return term
    return term.with_args([_constant_factor(arg, x) for arg in term.args]) if term.op in ("*", "/", "neg") else ONE


def borders(diff: Term) -> Iterator[tuple[str, tuple[Term, ...]]]:
    """Where a derivative may fail to exist: the name of a law, and the further terms that it takes."""
    for part in subterms(diff.body):
        if diff.index.name not in part.free:
            continue
        if part.op in ("sqrt", "^"):
            yield "edge", (part.args[0],)
        if cut := _cut(part):
            border, *pieces = cut
            yield "corner", (border, *[swapped(diff.body, {part: piece}) for piece in pieces])


def _cut(term: Term) -> tuple[Term, Term, Term] | None:
    """A term that changes its sign between two pieces, and the pieces below and above."""
    match term.op, term.args:
        case "abs", (a,):
            return a, -a, a
        case "max" | "min", (a, b):
            return (a - b, b, a) if term.op == "max" else (a - b, a, b)
        case "if", (condition, then, otherwise) if condition.op in ("<", "<=", ">", ">="):
            gap = condition.args[0] - condition.args[1]
            return (gap, then, otherwise) if "<" in condition.op else (gap, otherwise, then)
    return None
