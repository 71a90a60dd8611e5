"""A term that the core cannot express becomes an entry of a sequence of which the core knows nothing.

`f[t](x[t+1])` becomes `%f[t, t+1]`. The sequence is named after the term's pattern, which is the term with holes for
its integers. So two terms share a sequence only if they are one function of those integers.
"""

from __future__ import annotations

from functools import lru_cache
from typing import NamedTuple

from regretproof.logic.terms import BINDERS, WIDE_BINDERS, Term, var
from regretproof.logic.wide_operators import WIDE_OPERATORS

_MANY_HOLES = 3  # with more, equal integers share a hole
_SIZED = ("vec", "origin", "region", "space", "simplex", "set")  # their last arguments belong to their sort


class Unknown(NamedTuple):
    name: str
    pattern: Term
    integers: tuple[Term, ...]  # what fills the holes


@lru_cache(maxsize=20_000)
def unknown(term: Term) -> Unknown:
    integers: list[Term] = []
    pattern = _pattern(term, integers, frozenset(), shared=False, is_whole=True)
    if len(integers) > _MANY_HOLES:
        integers = []
        pattern = _pattern(term, integers, frozenset(), shared=True, is_whole=True)
    stem = term.args[0].name if term.op == "call" else term.op
    return Unknown(f"%{stem}_{pattern.key % 16**12:x}", pattern, tuple(integers))


def _pattern(
    term: Term,
    integers: list[Term],
    bound: frozenset[str],
    shared: bool,
    is_index: bool = False,
    is_whole: bool = False,
) -> Term:
    """A number is a hole only as an index, an end or an argument, since the 2 of a square has no other values."""
    is_hole = term.integer and not term.random and term.free.isdisjoint(bound) and (is_index or term.free)
    if is_hole and not is_whole:
        if not (shared and term in integers):
            integers.append(term)
        return var(f"%hole{integers.index(term) if shared else len(integers) - 1}", integer=True)
    if term.op in BINDERS or term.op in WIDE_BINDERS:
        index, *outside, body = term.args
        renamed = Term(index.op, index.args, f"%bound{len(bound)}", integer=index.integer)
        if term.op != "vector":  # whose span is its dimension
            outside = [_pattern(each, integers, bound, shared, term.op in BINDERS) for each in outside]
        body = _pattern(body.replacing(index, renamed), integers, bound | {renamed.name}, shared)
        return term.with_args((renamed, *outside, body))
    own = len(term.args) - len(WIDE_OPERATORS[term.op].takes) if term.op in _SIZED else len(term.args)
    has_indices = bool(term.name) or term.op in ("call", "span", "known", "fresh", "draw") or term.op.endswith("-given")
    parts = [_pattern(arg, integers, bound, shared, has_indices) for arg in term.args[:own]]
    return term.with_args([*parts, *term.args[own:]])
