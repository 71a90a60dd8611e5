"""How large a term is at points far beyond floating point, and where it tends. These are guesses, and prove nothing."""

from __future__ import annotations

import operator
from collections.abc import Callable, Mapping
from fractions import Fraction
from functools import lru_cache, reduce

from flint import arb, ctx, fmpq

from regretproof.logic.operators import OPERATORS
from regretproof.logic.terms import ARITHMETIC, Term, app, unfolded

_PRECISION = 256  # bits
_MAX_ADDED = 64  # a longer sum is replaced by its order
_MAX_SYMBOLIC_SIZE = 150  # nodes of a term whose limit is sought
_FLAT = 0.01  # a smaller exponent counts as 0
_ROUNDED_BELOW = 2**60  # a larger number is as good as an integer

Values = Mapping[str, arb]

_BALLS: dict[str, Callable[..., arb]] = {
    **ARITHMETIC,
    "pi": arb.pi,
    "exp": arb.exp,
    "log": arb.log,
    "^": operator.pow,
    "floor": lambda x: x.mid().floor() if abs(x) < _ROUNDED_BELOW else x,
    "max": lambda *args: reduce(arb.max, args),
    "factorial": lambda x: (x + 1).gamma(),
}
# Whether a relation surely fails.
_FAILS = {"<=": operator.gt, "<": operator.ge, ">=": operator.lt, ">": operator.le, "=": operator.ne, "!=": operator.eq}


def magnitude(term: Term, values: Values) -> arb:
    """A ball, which is nan if the term is undefined or beyond this guesswork."""
    with ctx.workprec(_PRECISION):
        return _ball(term, values)


def _ball(term: Term, values: Values) -> arb:
    match term.op, term.args:
        case "num", _:
            return arb(fmpq(term.value.numerator, term.value.denominator))
        case "var", _:
            return values.get(term.name, arb.nan())
        case "if", (condition, then, otherwise):
            return _ball(then if may_hold(condition, values) else otherwise, values)
        case "sum", _:
            return _total(term, values)
        case "bigmax" | "bigmin", (index, _, _, body) if index.name not in body.free:
            return _ball(body, values)
        case "prod", (index, first, last, body) if index.name not in body.free:
            return _ball(body ** (last - first + 1), values)
        case op, args if op in _BALLS:
            return _BALLS[op](*[_ball(arg, values) for arg in args])
    entry = OPERATORS[term.op]
    return _ball(_unfolded(term), values) if entry.definition and not entry.binds else arb.nan()


_unfolded = lru_cache(maxsize=1024)(unfolded)


def _total(total: Term, values: Values) -> arb:
    first, last = (_ball(end, values) for end in total.ends)
    if last - first < _MAX_ADDED:
        places = [first + step for step in range(round(float(last - first)) + 1)] if last >= first else []
        return sum((_ball(total.body, {**values, total.index.name: place}) for place in places), arb(0))
    order = order_of_sum(total)
    return arb.nan() if order is None else _ball(order, values)


def may_hold(formula: Term, values: Values) -> bool:
    """False if it surely fails or has no value. A range is tried at its ends."""
    match formula.op, formula.args:
        case "and" | "or", args:
            return (all if formula.op == "and" else any)(may_hold(arg, values) for arg in args)
        case "not", (inner,):
            return not may_hold(inner, values)
        case "implies", (condition, conclusion):
            return not may_hold(condition, values) or may_hold(conclusion, values)
        case "in", (member, *options):
            return any(may_hold(app("=", member, option), values) for option in options)
        case "forall", (index, first, last, body):
            return all(may_hold(body, {**values, index.name: magnitude(end, values)}) for end in (first, last))
        case op, (left, right) if op in _FAILS:
            a, b = magnitude(left, values), magnitude(right, values)
            return a.is_finite() and b.is_finite() and not _FAILS[op](a, b)
    return formula.op == "true"


@lru_cache(maxsize=256)
def order_of_sum(total: Term) -> Term | None:
    """A term that grows as the sum does with its last index, if the summand is made of powers and logarithms."""
    index, first, last, body = total.args
    if index.name not in body.free:
        return (last - first + 1) * body
    others = dict.fromkeys(body.free, arb(2))

    def growth(term: Term, start: arb, end: arb) -> float:
        before, after = (magnitude(term, {**others, index.name: place}) for place in (start, end))
        return float(abs(after / before).log())

    def at_the_end(term: Term) -> Term:
        return term.replacing(index, last)

    converged = body.replacing(index, first + 2)
    step = growth(body, arb(10**6), arb(10**6 + 1))
    if abs(step) > _FLAT:
        return at_the_end(body) if step > 0 else converged
    # Cauchy's condensation: the sum is like index * body, unless that is flat, and then a logarithm comes in.
    far, condensed = arb(2) ** 2**20, index * body
    slope = growth(condensed, far, far * 2)
    if abs(slope) > _FLAT:
        return at_the_end(condensed) if slope > 0 else converged
    condensed *= app("log", index)
    slope = growth(condensed, far, far * far)
    if abs(slope) > _FLAT:
        return at_the_end(condensed) if slope > 0 else converged
    return at_the_end(condensed * app("log", app("log", index))) if abs(slope) <= _FLAT else None


def proposed_limit(term: Term, variable: Term) -> Fraction | float | None:
    """SymPy's limit as the variable grows: a number, perhaps infinite, or None."""
    if term.size > _MAX_SYMBOLIC_SIZE:
        return None
    import sympy

    from regretproof.language.sympy_bridge import SympyBridge

    bridge = SympyBridge(variable, positive=True)
    try:
        limit = sympy.limit(bridge.expression(_smoothed(term, variable)), bridge.symbol, sympy.oo)
        return Fraction(int(limit.p), int(limit.q)) if limit.is_Rational else float(limit)
    except (NotImplementedError, TypeError, ValueError, ArithmeticError, sympy.PoleError):
        return None


def _smoothed(term: Term, variable: Term) -> Term:
    """Without roundings, and with each choice made as it is far out."""
    far_out = {variable.name: arb(2) ** 32}
    if term.op in ("floor", "ceil") and magnitude(term, far_out) > _MAX_ADDED:
        return _smoothed(term.args[0], variable)
    if term.op in ("max", "min"):
        sizes = {arg: magnitude(arg, far_out).mid() for arg in term.args}
        return _smoothed((max if term.op == "max" else min)(sizes, key=sizes.__getitem__), variable)
    if term.op == "if":
        return _smoothed(term.args[1 if may_hold(term.args[0], far_out) else 2], variable)
    if term.op in ("abs", "e"):
        return _smoothed(unfolded(term), variable)
    return term.with_args([_smoothed(arg, variable) for arg in term.args])
