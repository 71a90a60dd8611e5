"""Working out what needs no names, so that a statement on a finite space stays small. This file is trusted."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache, reduce

from regretproof.logic.normal import normal
from regretproof.logic.terms import ARITHMETIC, FALSE, ONE, RELATIONS, TRUE, ZERO, Term, app, conjunction, num
from regretproof.prover.instances.spaces.space import total

MAX_UNROLLED = 24  # values of one index
_EXACT = frozenset({*ARITHMETIC, *RELATIONS, "in", "max", "min", "abs", "floor", "ceil"})
UNROLLED = ("forall", "sum", "prod", "bigmax", "bigmin")


def folded(term: Term) -> Term:
    """An equal term, every operator being total. Only the outermost operator is looked at."""
    op, args = term.op, term.args
    if op in _EXACT and all(arg.op == "num" for arg in args):
        return normal(term)
    match op, args:
        case "=" | "<=" | ">=", (a, b) if a is b:
            return TRUE
        case "!=" | "<" | ">", (a, b) if a is b:
            return FALSE
        case "if", (condition, a, b) if condition in (TRUE, FALSE) or a is b:
            return b if condition is FALSE else a
        case "not", (a,) if a in (TRUE, FALSE):
            return FALSE if a is TRUE else TRUE
        case "and", _:
            return FALSE if FALSE in args else conjunction(args)
        case "or", _ if TRUE in args or FALSE in args:
            rest = [arg for arg in args if arg is not FALSE]
            return TRUE if TRUE in args else app("or", *rest) if len(rest) > 1 else next(iter(rest), FALSE)
        case "implies", (a, b) if a in (TRUE, FALSE) or b is TRUE:
            return TRUE if a is FALSE else b
        case "forall" | "all", (*_, body) if body is TRUE:
            return TRUE
        case "*", (a, b) if ONE in args:
            return b if a is ONE else a
        case "*", (a, b) if ZERO in args and not term.wide:
            return ZERO
        case "+", (a, b) if ZERO in args:
            return b if a is ZERO else a
    return term


def every(formulas: list[Term]) -> Term:
    return FALSE if FALSE in formulas else conjunction(formulas)


def either(condition: Term, then: Term, otherwise: Term) -> Term:
    """`if`, for formulas too."""
    if then.sort is not TRUE.sort or then is otherwise:
        return then if then is otherwise else folded(app("if", condition, then, otherwise))
    return every([folded(app("implies", condition, then)), folded(app("or", condition, otherwise))])


def constant(term: Term) -> int | None:
    """The value of an integer term with no names in it."""
    if term.free or term.wide:
        return None
    value = normal(term)
    return int(value.value) if value.op == "num" and value.integer else None


@lru_cache(maxsize=4096)
def instances(index: Term, first: Term, last: Term, body: Term) -> Sequence[Term] | None:
    """The body at each index of a short range whose ends are numbers."""
    low, high = constant(first), constant(last)
    if low is None or high is None or high - low >= MAX_UNROLLED:
        return None
    return [body.replacing(index, num(each)) for each in range(low, high + 1)]


def combined(op: str, parts: list[Term]) -> Term:
    """What a big operator makes of one or more terms."""
    if op == "forall":
        return every(parts)
    if op == "sum" and any(part.op != "num" for part in parts):
        return total(parts)
    two = {"sum": "+", "prod": "*", "bigmax": "max", "bigmin": "min"}[op]
    return reduce(lambda a, b: folded(app(two, a, b)), parts)
