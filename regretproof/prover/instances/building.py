"""Terms built with numbers worked out. Every operator is read as total, so `0*x` is 0."""

from __future__ import annotations

import math
import operator
from collections.abc import Iterable, Sequence
from functools import reduce

from regretproof.logic.terms import (
    ARITHMETIC,
    BINDERS,
    FALSE,
    ONE,
    TRUE,
    ZERO,
    Operand,
    Term,
    app,
    conjunction,
    num,
    substitute,
)
from regretproof.logic.wide_operators import VECTOR
from regretproof.prover.instances.narrowing import OutOfReachError

WRITTEN_OUT = {"sum": "+", "prod": "*", "forall": "and", "bigmax": "max", "bigmin": "min"}
_COMPARISONS = {
    "<=": operator.le,
    "<": operator.lt,
    ">=": operator.ge,
    ">": operator.gt,
    "=": operator.eq,
    "!=": operator.ne,
}
_MAX_SIZE = 40_000  # nodes of a term
_MAX_POWER = 16  # that is worked out


def make(op: str, *operands: Operand) -> Term:
    """Like `app`, but simpler where that is plain."""
    args = [each if isinstance(each, Term) else num(each) for each in operands]
    term = _computed(op, args) or _shortened(op, args) or app(op, *args)
    if term.size > _MAX_SIZE:
        raise OutOfReachError("the term is too long")
    return term


def folded(term: Term) -> Term:
    """An equal term. Only the outermost operator is looked at."""
    return (
        term if term.name or not term.args else _computed(term.op, term.args) or _shortened(term.op, term.args) or term
    )


def _computed(op: str, args: Sequence[Term]) -> Term | None:
    if not args or any(arg.op != "num" for arg in args):
        return None
    values = [arg.value for arg in args]
    if op in ARITHMETIC and not (op == "/" and not values[1]):
        return num(ARITHMETIC[op](*values))
    if op in _COMPARISONS:
        return TRUE if _COMPARISONS[op](*values) else FALSE
    if op in ("max", "min", "abs"):
        return num(abs(values[0]) if op == "abs" else max(values) if op == "max" else min(values))
    if op == "^" and args[1].integer and 0 < values[1] <= _MAX_POWER:
        return num(values[0] ** int(values[1]))
    if op in ("floor", "ceil"):
        return num(math.floor(values[0]) if op == "floor" else math.ceil(values[0]))
    if op == "in":
        return TRUE if values[0] in values[1:] else FALSE
    if op == "sqrt" and values[0] in (0, 1):
        return args[0]
    return ONE if op == "exp" and not values[0] else None


def _shortened(op: str, args: Sequence[Term]) -> Term | None:
    match op, args:
        case _ if op in ARITHMETIC and any(arg.sort is VECTOR for arg in args):
            return args[args[0] is ONE] if op == "*" and ONE in args else None
        case "+", (a, b) if ZERO in args:
            return a if b is ZERO else b
        case "-", (a, b) if ZERO in args or a is b:
            return ZERO if a is b else a if b is ZERO else make("neg", b)
        case "*", (a, b) if ZERO in args or ONE in args:
            return ZERO if ZERO in args else a if b is ONE else b
        case "*", (a, b) if num(-1) in args:
            return make("neg", a if b.op == "num" else b)
        case "/", (a, b) if b is ONE or a is ZERO:
            return a
        case "neg", (a,) if a.op == "neg":
            return a.args[0]
        case "abs", (a,) if a.op in ("neg", "abs"):
            return make("abs", a.args[0])
        case "max" | "min", _ if len(distinct := list(dict.fromkeys(args))) < max(2, len(args)):
            return distinct[0] if len(distinct) == 1 else app(op, *distinct)
        case "if", (condition, then, otherwise) if condition in (TRUE, FALSE) or then is otherwise:
            return otherwise if condition is FALSE else then
        case _, (a, b) if op in _COMPARISONS and a is b:
            return make(op, 0, 0)
        case "not", (a,) if a in (TRUE, FALSE):
            return FALSE if a is TRUE else TRUE
        case "and", _:
            return FALSE if FALSE in args else conjunction(args)
        case "or", _:
            rest = list(dict.fromkeys(each for each in args if each is not FALSE))
            return TRUE if TRUE in rest else app("or", *rest) if len(rest) > 1 else rest[0] if rest else FALSE
        case "implies", (condition, formula) if condition in (TRUE, FALSE, formula) or formula is TRUE:
            return formula if condition is TRUE else TRUE
        case "forall" | "all" | "sum", (*_, body) if body is (ZERO if op == "sum" else TRUE):
            return body
    return None


def total(terms: Iterable[Term]) -> Term:
    return reduce(lambda a, b: make("+", a, b), terms, ZERO)


def inner(left: Iterable[Term], right: Iterable[Term]) -> Term:
    pairs = [(a, b) for a, b in zip(left, right, strict=True) if a is not ZERO and b is not ZERO]
    return total(make("^", a, 2) if a is b else make("*", a, b) for a, b in pairs)


def length(entries: Sequence[Term]) -> Term:
    entries = [entry for entry in entries if entry is not ZERO] or [ZERO]
    return make("abs", entries[0]) if len(entries) == 1 else make("sqrt", inner(entries, entries))


def clamped(value: Term, low: Term | None, high: Term | None) -> Term:
    """An end that is None is infinite."""
    if low is not None and low is high:
        return low
    if value in (low, high):
        return value
    value = value if high is None else make("min", high, value)
    return value if low is None else make("max", low, value)


def put(term: Term, variables: Sequence[Term], values: Sequence[Term]) -> Term:
    """Substitution, which visits a shared subterm once."""
    replacements = {variable.name: value for variable, value in zip(variables, values, strict=True)}
    done: dict[Term, Term] = {}

    def visit(part: Term) -> Term:
        if part.free.isdisjoint(replacements):
            return part
        if part not in done:
            if part.op in BINDERS or part.name or part.wide:
                done[part] = substitute(part, replacements)
            else:
                done[part] = make(part.op, *map(visit, part.args))
        return done[part]

    return visit(term)
