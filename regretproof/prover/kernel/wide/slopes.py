"""Derivatives and continuity of a term as it was written, so that no pole or edge of its domain is cancelled away."""

from __future__ import annotations

from fractions import Fraction
from typing import NamedTuple

from regretproof.logic.normal import normal
from regretproof.logic.operators import OPERATORS
from regretproof.logic.terms import ONE, Term, app, conjunction, unfolded
from regretproof.prover.kernel.calculus import NotSmoothError, derivative, regular
from regretproof.prover.kernel.rules import RuleError


class Slope(NamedTuple):
    value: Term
    smooth: Term  # where this holds, the term is defined and has every derivative, there and nearby


def slope(term: Term, x: Term) -> Slope:
    conditions: list[Term] = []
    form = _elementary(term, x, conditions)
    try:
        return Slope(derivative(form, x), conjunction([*conditions, regular(form, x, smooth=True)]))
    except NotSmoothError as error:
        raise RuleError(str(error)) from None


def continuous(term: Term, x: Term) -> Term:
    """The term is continuous on any interval throughout which this holds."""
    slope(term, x)  # `regular` speaks only of terms that have a derivative
    conditions: list[Term] = []
    form = _elementary(term, x, conditions)
    return conjunction([*conditions, regular(form, x, smooth=False)])


def _elementary(term: Term, x: Term, conditions: list[Term]) -> Term:
    """In the operators that `derivative` knows. It equals the term wherever it is regular and the conditions hold."""
    if x.name not in term.free or term is x:
        return term

    def inner(part: Term) -> Term:
        return _elementary(part, x, conditions)

    match term.op, term.args:
        case "+" | "*" | "exp" | "log", args:
            return term.with_args(map(inner, args))
        case "-", (a, b):
            return inner(a + -b)
        case "/", (a, b):
            return inner(a) * (ONE / inner(b))
        case "^", (a, b):
            power = b if b.wide or x.name in b.free else normal(b)
            if power.op == "num" and power.integer and power.value < 0:
                return ONE / inner(a) ** -power.value
            is_fixed = power.op == "num" or (power.integer and x.name not in power.free)
            if is_fixed:
                return inner(a) ** power
            conditions += [] if x.name in a.free else [app(">", a, 0)]  # `regular` asks nothing of a constant
            return inner(app("exp", b * app("log", a)))
        case "abs", (a,):
            return (inner(a) ** 2) ** Fraction(1, 2)
        case "max", (a, b):
            return inner((a + b + app("abs", a - b)) / 2)
        case "prod", _ if x.name in term.body.free and term.index.name != x.name:
            return inner(app("exp", app("sum", *term.range, app("log", term.body))))
        case "sum", (_, first, last, body) if x.name not in first.free | last.free:
            each: list[Term] = []
            form = term.with_body(_elementary(body, x, each))
            conditions += [app("forall", *term.range, condition) for condition in each]
            return form
        case "diff", (variable, point, body) if variable is point is x:
            found = slope(body, x)
            conditions.append(found.smooth)
            return inner(found.value)
        case op, _ if op in OPERATORS and OPERATORS[op].definition and not OPERATORS[op].binds:
            return inner(unfolded(term))
    raise RuleError(f"{term} has no known derivative in {x}")
