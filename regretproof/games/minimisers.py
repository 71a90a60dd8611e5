"""The minimiser of `c * norm(y)^2 + dot(v, y)` over a convex set, written as the point nearest to `-v / (2c)`."""

from __future__ import annotations

from typing import NamedTuple

from regretproof.logic.terms import ONE, ZERO, Term, app, num, transform
from regretproof.logic.wide_operators import REGION


class _RoundParts(NamedTuple):
    """In y: of a vector `scale * y + vector`, or of a number `scale * norm(y)^2 + dot(vector, y) + ...`."""

    scale: Term
    vector: Term


def by_projections(formula: Term) -> Term:
    """A minimiser of any other kind stays as it is."""
    return transform(formula, _as_a_projection)


def _as_a_projection(term: Term) -> Term:
    if term.op != "minimiser" or term.domain.sort is not REGION or term.index.dimension is None:
        return term
    found = _parts(term.body, term.index)
    if found is None or found.scale is ZERO:
        return term
    # Where the term does not curve upwards, this divides by 0 and so has no value.
    return app("proj", term.domain, -ONE / (app("max", found.scale, 0) * 2) * found.vector)


def _parts(term: Term, y: Term) -> _RoundParts | None:
    origin, op, args = app("origin", y.args[-1]), term.op, term.args
    if y.name not in term.free:
        return _RoundParts(ZERO, origin if term.dimension is None else term)
    if term is y:
        return _RoundParts(ONE, origin)
    if op == "^" and args[0].op == "norm" and args[1] is num(2):
        return _parts(app("dot", *args[0].args, *args[0].args), y)
    if op == "neg":
        return _parts(-ONE * args[0], y)
    if op == "-":
        return _parts(args[0] + -ONE * args[1], y)
    if op == "/" and y.name not in args[1].free:
        return _parts(ONE / args[1] * args[0], y)
    if op == "*":
        factor, rest = args if y.name in args[1].free else args[::-1]
        is_a_multiple = y.name not in factor.free and factor.dimension is None
        inner = _parts(rest, y) if is_a_multiple else None
        return inner and _RoundParts(_times(factor, inner.scale), _times(factor, inner.vector))
    if op == "sum" and all(y.name not in end.free for end in term.ends):
        inner = _parts(term.body, y)
        return inner and _RoundParts(*[each if _is_zero(each) else term.with_body(each) for each in inner])
    if op not in ("+", "dot"):
        return None
    a, b = (_parts(arg, y) for arg in args)
    if a is None or b is None:
        return None
    if op == "+":
        return _RoundParts(*map(_plus, a, b))
    return _RoundParts(_times(a.scale, b.scale), _plus(_times(a.scale, b.vector), _times(b.scale, a.vector)))


def _is_zero(term: Term) -> bool:
    return term is ZERO or term.op == "origin"


def _plus(a: Term, b: Term) -> Term:
    return b if _is_zero(a) else a if _is_zero(b) else a + b


def _times(factor: Term, term: Term) -> Term:
    if factor is ZERO:
        return ZERO if term.dimension is None else app("origin", term.dimension)
    return term if factor is ONE or _is_zero(term) else factor * term
