"""Quantifiers and equality. Each law holds outcome by outcome."""

from __future__ import annotations

from collections.abc import Callable

from regretproof.logic.operators import OPERATORS
from regretproof.logic.terms import Term, app, conjunction, within
from regretproof.logic.wide_operators import POINT, SET
from regretproof.prover.kernel.rules import require

# These read nothing of a vector but its entries up to its dimension. A free choice is the same at the same values.
_EXTENSIONAL = ("call", "grad", "subgrad", "proj", "member")
_BY_VALUE = ("dot", "norm", "norm-1", "norm-inf", "all", "sum-over", "exists")


def instance(universal: Term, value: Term) -> Term:
    """What holds throughout a range, a set or a region holds at any member. `replacing` refuses to put a random
    value for a constant under E."""
    require(universal.op in ("forall", "all"), "only a quantified formula has instances")
    if universal.op == "forall" or universal.domain.sort is SET:
        require(value.integer, "an index is an integer")
    inside = within(value, *universal.ends) if universal.op == "forall" else app("member", value, universal.domain)
    return app("implies", universal, app("implies", inside, universal.body.replacing(universal.index, value)))


def witness(universal: Term) -> Term:
    """A formula holds throughout a region if it holds at its witness, which is a point where it fails if it can."""
    require(universal.op == "all", "only a quantifier over points has a witness")
    point = app("witness", *universal.args)
    at_the_point = universal.body.replacing(universal.index, point)
    return app("implies", app("implies", app("member", point, universal.domain), at_the_point), universal)


def induction(universal: Term) -> Term:
    """`P[t] for t in a..b` follows from P[a] and from `P[t] implies P[t+1] for t in a..b-1`."""
    require(universal.op == "forall" and universal.first.integer, "induction needs a range that starts at an integer")
    index, first, last, body = universal.args
    require(index.integer, "the variable must be marked as an integer")
    base = app("implies", app("<=", first, last), body.replacing(index, first))
    step = app("forall", index, first, last - 1, app("implies", body, body.replacing(index, index + 1)))
    return app("implies", app("and", base, step), universal)


def _equal(one: Term, other: Term) -> Term:
    """With no dimensions any two vectors are equal, and yet an empty maximum reads their first entries."""
    equation = app("=", one, other)
    return app("and", app(">=", one.dimension, 1), equation) if one.dimension else equation


def congruence(one: Term, other: Term) -> Term:
    """Equal arguments give equal values. The indices of a function or a region count among the arguments."""
    require(one.op == other.op and one.op in _EXTENSIONAL and len(one.args) == len(other.args), "they differ in kind")
    pairs = []
    for a, b in zip(one.args, other.args, strict=True):
        if a.sort in POINT:
            pairs.append((a, b))
        elif a is not b:
            require(a.op in ("fn", "region") and a.with_args(b.args) is b, "they differ in more than their indices")
            pairs += zip(a.args, b.args, strict=True)
    equal = conjunction(_equal(a, b) for a, b in pairs if a is not b)
    return app("implies", equal, app("implies" if one.op == "member" else "=", one, other))


def _reads_only_the_value(term: Term, point: Term) -> bool:
    """Not an entry past its dimension, nor its text, as a free choice may, nor its value at other outcomes."""
    if term is point or point.name not in term.free:
        return True
    is_safe = term.op in (*_EXTENSIONAL, *_BY_VALUE) or (term.op in OPERATORS and not term.name)
    return is_safe and all(_reads_only_the_value(arg, point) for arg in term.args)


def equals_for_equals(point: Term, formula: Term, one: Term, other: Term) -> Term:
    """What a formula in `point` says of one term, it says of an equal one."""
    require(point.op in ("var", "vec") and not point.indices, "only a variable can be replaced")
    require(_reads_only_the_value(formula, point), "the formula may read more than the point's value")
    before, after = formula.replacing(point, one), formula.replacing(point, other)
    return app("implies", _equal(one, other), app("implies", before, after))


LAWS: dict[str, Callable[..., Term]] = {
    "instance": instance,
    "witness": witness,
    "induction": induction,
    "congruence": congruence,
    "equals for equals": equals_for_equals,
}
