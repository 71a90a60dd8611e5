"""SymPy: signs from the hypotheses, then `simplify`, `ask`, `minimum` and `solve_univariate_inequality`."""

from __future__ import annotations

import operator
import signal
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from fractions import Fraction
from typing import Any

import sympy

from regretproof.logic.statement import Point
from regretproof.logic.terms import RELATIONS, Term, conjuncts, quantifiers, subterms

_BUILDERS: dict[str, Callable[..., Any]] = {
    **{"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv, "^": operator.pow},
    **{"<=": sympy.Le, "<": sympy.Lt, ">=": sympy.Ge, ">": sympy.Gt, "=": sympy.Eq, "!=": sympy.Ne},
    **{"and": sympy.And, "or": sympy.Or, "not": sympy.Not, "implies": sympy.Implies},
    **{name: getattr(sympy, name) for name in ("exp", "log", "sqrt", "cosh", "sinh", "tanh", "floor", "factorial")},
    **{"neg": operator.neg, "abs": sympy.Abs, "ceil": sympy.ceiling, "min": sympy.Min, "max": sympy.Max},
    **{"e": lambda: sympy.E, "pi": lambda: sympy.pi, "true": lambda: sympy.true, "false": lambda: sympy.false},
    "log2": lambda x: sympy.log(x, 2),
    "if": lambda condition, a, b: sympy.Piecewise((a, condition), (b, True)),
    "in": lambda x, *members: sympy.Or(*[sympy.Eq(x, member) for member in members]),
    "sum": lambda index, first, last, body: sympy.Sum(body, (index, first, last)),
    "prod": lambda index, first, last, body: sympy.Product(body, (index, first, last)),
}
Signs = dict[str, dict[str, bool]]


class _LateError(BaseException):
    """Not an Exception, which SymPy would catch."""


def _expression(term: Term, signs: Signs) -> Any:
    if term.op == "num":
        return sympy.Rational(term.value.numerator, term.value.denominator)
    if term.op == "forall":  # enough for a proof: the body holds at any index
        return _expression(term.body, signs)
    args = [_expression(a, signs) for a in term.args]
    if term.name:
        kind = {"integer" if term.integer else "real": True, **signs.get(term.name, {})}
        return sympy.Function(term.name, **kind)(*args) if args else sympy.Symbol(term.name, **kind)
    if term.op not in _BUILDERS:
        raise NotImplementedError(term.op)
    return _BUILDERS[term.op](*args)


def _signs(facts: list[Term], goal: Term) -> Signs:
    """SymPy reasons best from signs that are declared with the symbols."""
    signs: Signs = {}
    for fact in facts * 2:  # a sign may follow from one that a later fact gives
        if fact.op in ("<=", "<", ">=", ">"):
            low, high = fact.args if "<" in fact.op else reversed(fact.args)
            if high.op == "var" and (floor := _expression(low, signs)).is_nonnegative:
                sign = "positive" if floor.is_positive or "=" not in fact.op else "nonnegative"
                signs.setdefault(high.name, {})[sign] = True
    ranges = [term.range for term in subterms(goal) if term.op in ("sum", "prod", "forall")]
    for name in {index.name for index, _, _ in ranges} - goal.free:
        if all(_expression(first, signs).is_positive for index, first, _ in ranges if index.name == name):
            signs[name] = {"positive": True}
    return signs


def _domain(given: list[Any], x: Any) -> Any:
    own = [fact.as_set() for fact in given if fact.free_symbols == {x}]
    declared = sympy.Interval(0, sympy.oo, bool(x.is_positive)) if x.is_nonnegative else sympy.Reals
    return sympy.Intersection(declared, *own)


def _by_simplifying(goal: Any, given: list[Any]) -> Any:
    goal = goal.doit()
    if goal.is_Relational:
        goal = goal.func(sympy.simplify(sympy.expand_log(goal.lhs - goal.rhs)), 0)
    return sympy.simplify(goal)


def _by_asking(goal: Any, given: list[Any]) -> Any:
    return sympy.ask(goal, sympy.And(*given))


def _by_minimum(goal: Any, given: list[Any]) -> Any:
    (x,) = goal.free_symbols
    least = sympy.minimum(goal.gts - goal.lts, x, _domain(given, x))
    return bool(least >= 0 if "=" in goal.rel_op else least > 0) or None


def _by_solving(goal: Any, given: list[Any]) -> Any:
    (x,) = goal.free_symbols
    real = sympy.Dummy(real=True)
    broken = sympy.solve_univariate_inequality(goal.negated.subs(x, real), real, False) & _domain(given, x)
    if broken.is_empty:
        return True
    piece = broken.args[0] if broken.is_Union else broken
    low, high = piece.inf, piece.sup
    inside = [(low + high) / 2, sympy.floor(low) + 1, sympy.ceiling(high) - 1, low, sympy.S.Zero]
    values = [value for value in inside if value.is_finite and (value.is_integer or not x.is_integer)]
    return [{x.name: Fraction(str(value if value.is_Rational else value.n(30)))} for value in values]


def _within(seconds: float, method: Callable[..., Any], *args: Any) -> Any:
    def interrupt(*_: object) -> None:
        raise _LateError

    signal.signal(signal.SIGALRM, interrupt)
    with suppress(_LateError, Exception):  # SymPy says "I cannot" with errors of many kinds
        try:
            signal.setitimer(signal.ITIMER_REAL, max(seconds, 0.001))
            return method(*args)
        finally:
            signal.setitimer(signal.ITIMER_REAL, 0)
    return None


def ask_sympy(facts: list[Term], goal: Term, seconds: float) -> Iterator[Point | bool]:
    end = time.monotonic() + seconds
    # It has no quantifier, so a hypothesis about every index cannot be told to it.
    facts = [fact for fact in facts if fact.op in (*RELATIONS, "in")]
    facts = [fact for fact in facts if not any(term.op.startswith(("big", "arg")) for term in subterms(fact))]
    signs = _signs(facts, goal)
    given = [_expression(fact, signs) for fact in facts]
    names = goal.free.union(*[fact.free for fact in facts])
    methods = [_by_simplifying, _by_asking, _by_minimum, _by_solving]
    for part in [inner for outer in conjuncts(goal) for inner in conjuncts(quantifiers(outer)[1])]:
        wanted = _within(end - time.monotonic(), _expression, part, signs)
        for done, method in enumerate(methods):
            answer = _within((end - time.monotonic()) / (len(methods) - done), method, wanted, given)
            if answer in (True, sympy.true):
                break
            if answer in (False, sympy.false):  # it names no point, so plain ones are tried
                yield from [dict.fromkeys(names, Fraction(value)) for value in ("1", "2", "1/2", "0", "-1")]
            elif isinstance(answer, list):
                yield from [dict.fromkeys(names, Fraction(1)) | point for point in answer]
        else:
            return
    yield True
