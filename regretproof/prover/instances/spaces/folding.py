"""Working out what needs no names, so that a statement on a finite space stays small. This file is trusted."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache, reduce

from regretproof.logic.normal import normal
from regretproof.logic.terms import FALSE, TRUE, Term, app, conjunction, num
from regretproof.prover.instances.building import WRITTEN_OUT, folded
from regretproof.prover.instances.spaces.space import total

MAX_UNROLLED = 24  # values of one index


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
    return reduce(lambda a, b: folded(app(WRITTEN_OUT[op], a, b)), parts)
