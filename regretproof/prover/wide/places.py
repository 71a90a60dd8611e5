"""Where the parts of a formula stand: under which ranges. A law about a part is stated under the same ones."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from regretproof.logic.terms import BINDERS, WIDE_BINDERS, Range, Term

NAMED = ("var", "at", "vec")


class Occurrence(NamedTuple):
    term: Term
    ranges: tuple[Range, ...]  # those around it on which it depends, outermost first


def occurrences(*formulas: Term) -> list[Occurrence]:
    """Each wide subterm once, parents first, except those that mention a variable which runs over points."""
    return list(dict.fromkeys(each for formula in formulas for each in _occurrences(formula, (), frozenset())))


def _occurrences(term: Term, ranges: tuple[Range, ...], points: frozenset[str]) -> Iterator[Occurrence]:
    if not term.wide:
        return
    if term.free.isdisjoint(points):
        yield Occurrence(term, bearing_on(term.free, ranges))
    if term.op not in BINDERS and term.op not in WIDE_BINDERS:
        for arg in term.args:
            yield from _occurrences(arg, ranges, points)
        return
    index, *outside, body = term.args
    for arg in outside:
        yield from _occurrences(arg, ranges, points)
    ends = outside if term.op in BINDERS else term.domain.args if term.domain.op == "span" else None
    if ends and all(end.free.isdisjoint(points) for end in ends):
        yield from _occurrences(body, (*ranges, (index, ends[0], ends[1])), points - {index.name})
    else:
        yield from _occurrences(body, ranges, points | {index.name})


def bearing_on(names: Iterable[str], ranges: Iterable[Range]) -> tuple[Range, ...]:
    """The ranges that bind these names, and those that their ends need in turn."""
    wanted, kept = set(names), list[Range]()
    for index, first, last in reversed(list(ranges)):
        if index.name in wanted:
            kept.insert(0, (index, first, last))
            wanted = (wanted - {index.name}) | first.free | last.free
    return tuple(kept)


def symbols_in(term: Term, ranges: tuple[Range, ...] = ()) -> Iterator[tuple[Term, tuple[Range, ...]]]:
    """Each name with its indices, under the ranges around it. Those that vary with a bound point are left out."""
    if term.op in BINDERS:
        for end in term.ends:
            yield from symbols_in(end, ranges)
        yield from symbols_in(term.body, (*ranges, term.range))
    elif term.op in WIDE_BINDERS:
        yield from symbols_in(term.domain, ranges)
        yield from (each for each in symbols_in(term.body, ranges) if term.index.name not in each[0].free)
    else:
        if term.op in NAMED and all(term.name != index.name for index, _, _ in ranges):
            yield term, ranges
        for arg in term.args:
            yield from symbols_in(arg, ranges)
