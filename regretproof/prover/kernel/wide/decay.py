"""How fast a term can grow or fall as its variable tends to infinity, read from its form."""

from __future__ import annotations

from regretproof.logic.normal import normal
from regretproof.logic.terms import ZERO, Term, app, conjunction, num, subterms, unfolded
from regretproof.prover.kernel.calculus import derivative
from regretproof.prover.kernel.rules import RuleError, require

_STEEP = 50  # an exponential beats every power, so any number would be true here


def falls_faster(term: Term, x: Term, power: int) -> Term:
    """A condition under which |term| <= C*x^d from some x on, for some d < power."""
    conditions: list[Term] = []
    degree = _degree(term, x, 1, conditions)
    return conjunction([*conditions, app("<", degree, power)])


def _degree(term: Term, x: Term, side: int, conditions: list[Term]) -> Term:
    """A d such that, for each small h > 0, |term| is in the end at most x^(d + h), or on side -1 at least x^(d - h)."""
    if term is ZERO and side > 0:
        return num(-_STEEP)
    if polynomial := _leading(term, x):
        conditions += [app("!=", polynomial[1], 0)] if side < 0 else []
        return num(polynomial[0])

    def rising(part: Term) -> int:
        """The degree of a polynomial that tends to infinity."""
        degree, coefficient = _leading(part, x) or (0, ZERO)
        require(degree, f"{part} is no polynomial in {x}")
        conditions.append(app(">", coefficient, 0))
        return degree

    match term.op, term.args:
        case "neg" | "abs", (a,):
            return _degree(a, x, side, conditions)
        case "+" | "-" | "max" | "min", args if side > 0:
            return app("max", *[_degree(a, x, side, conditions) for a in args])
        case "*", (a, b):
            return _degree(a, x, side, conditions) + _degree(b, x, side, conditions)
        case "/", (a, b):
            _degree(b, x, -1, conditions)  # so it is not 0
            return _degree(a, x, side, conditions) - _degree(b, x, -side, conditions)
        case "^", (a, b) if b.op == "num" and b.integer and b.value > 0:
            return _degree(a, x, side, conditions) * b
        case "^", (a, b) if x.name not in b.free:
            return b * rising(a)
        case "^", (a, b) if x.name not in a.free and b.op == "neg":
            conditions.append(app(">", a, 0))
            return -_degree(a ** b.args[0], x, -side, conditions)
        case "^", (a, b) if x.name not in a.free:
            rising(b)
            conditions += [] if b.integer else [app(">", a, 0)]
            conditions.append(app("<=" if side > 0 else ">=", app("abs", a), 1))
            return app("if", app("=", app("abs", a), 1), 0, -side * _STEEP)
        case "exp", (a,):
            rising(a if side < 0 else -a)
            return num(-side * _STEEP)
        case "log", (a,):
            rising(a)
            return ZERO
        case "sqrt" | "log2", _:
            return _degree(unfolded(term), x, side, conditions)
    raise RuleError(f"cannot tell how fast {term} grows")


def _leading(term: Term, x: Term) -> tuple[int, Term] | None:
    """Of a polynomial in x: its degree, and a positive multiple of its leading coefficient, which may be 0."""
    if x.name not in term.free:
        return 0, term
    if term.wide or any(x.name in part.free and not _keeps_polynomials(part, x) for part in subterms(normal(term))):
        return None
    degree, term = 0, normal(term)
    while x.name in term.free:
        degree, term = degree + 1, normal(derivative(term, x))
    return degree, term


def _keeps_polynomials(part: Term, x: Term) -> bool:
    power = part.args[-1] if part.op == "^" else None
    is_low_power = power is not None and power.op == "num" and power.integer and 0 <= power.value <= _STEEP
    return part is x or part.op in ("+", "*") or is_low_power
