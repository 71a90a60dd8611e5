"""What a formula of the core reads: the range of each index of a name, and the latest round of it."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence

from regretproof.logic.terms import BINDERS, Range, Term, num
from regretproof.prover.kernel.wide.definitions import wide_head
from regretproof.prover.numeric.clauses import Definitions, offset

Span = tuple[Term, Term]  # the first and the last value of an index
_Ranges = Mapping[str, Span]
UNTIMED = -math.inf  # the lag of a read that does not move with the round


def entries_in(term: Term, ranges: _Ranges | None = None) -> Iterator[tuple[Term, _Ranges]]:
    """Each free name or entry, with the ranges of the variables that are bound around it."""
    ranges = ranges or {}
    if term.op in BINDERS:
        for end in term.ends:
            yield from entries_in(end, ranges)
        yield from entries_in(term.body, {**ranges, term.index.name: term.ends})
        return
    if term.name and term.name not in ranges:
        yield term, ranges
    for arg in term.args:
        yield from entries_in(arg, ranges)


def spans_of(name: str, formulas: Iterable[Term]) -> list[Span | None]:
    """For each index of the name, the values at which these formulas read it, if their form shows that."""
    found: list[Span | None] = []
    for entry, ranges in (each for formula in formulas if name in formula.free for each in entries_in(formula)):
        if entry.name == name:
            spans = [_span(index, ranges) for index in entry.args]
            found = list(map(_hull, found, spans)) if found else spans
    return found


def box_around(ranges: Sequence[Range]) -> tuple[Range, ...]:
    """Ranges that hold these, and whose ends do not depend on each other where their form allows that."""
    spans = {index.name: (first, last) for index, first, last in ranges}
    return tuple((index, *(_span(index, spans) or (first, last))) for index, first, last in ranges)


def _span(index: Term, ranges: _Ranges) -> Span | None:
    if offset(index)[0] not in ranges:
        return None
    first, last = _end(index, ranges, 0), _end(index, ranges, 1)
    return (first, last) if first and last else None


def _end(term: Term, ranges: _Ranges, side: int) -> Term | None:
    """The least or the greatest value of a term that is a bound variable plus a number, or has no bound variable."""
    name, shift = offset(term)
    if name not in ranges:
        return term if term.free.isdisjoint(ranges) else None
    outer = {other: span for other, span in ranges.items() if other != name}
    end = _end(ranges[name][side], outer, side)
    return end and _shifted(end, shift)


def _shifted(term: Term, shift: int) -> Term:
    name, own = offset(term)
    if name == "":
        return num(own + shift)
    if name != "?" and term.op != "var" and term.args[0].op == "var":
        term, shift = term.args[0], own + shift
    return term if not shift else term + shift if shift > 0 else term - -shift


def _hull(one: Span | None, other: Span | None) -> Span | None:
    if one is None or other is None:
        return one or other
    return _further(one[0], other[0], -1), _further(one[1], other[1], 1)


def _further(one: Term, other: Term, direction: int) -> Term:
    (name, shift), (other_name, other_shift) = offset(one), offset(other)
    return other if name == other_name != "?" and direction * (other_shift - shift) > 0 else one


def lags(terms: Iterable[Term], round: str, definitions: Definitions) -> dict[str, float]:
    """Each name that the terms read, directly or through definitions, with how far past the round it is read.

    So `z[t]` has the lag 0, and `sum(z[s] for s in 1..t-1)` has -1. A read at some other index has `UNTIMED`.
    """
    found: dict[str, float] = {}
    most = len(definitions.clauses) + 2  # definitions that look ever further ahead are followed this far

    def lag_of(index: Term, ranges: _Ranges, timed: Mapping[str, float]) -> float:
        name, shift = offset(index)
        if name in ranges:
            return lag_of(ranges[name][1], {k: v for k, v in ranges.items() if k != name}, timed) + shift
        return timed.get(name, UNTIMED) + shift

    def visit(term: Term, timed: Mapping[str, float]) -> None:
        for entry, ranges in entries_in(term):
            lag = min(lag_of(entry.args[0], ranges, timed), most) if entry.args else UNTIMED
            if entry.name in timed or (entry.name in found and found[entry.name] >= lag):
                continue
            found[entry.name] = lag
            for clause in definitions.clauses.get(entry.name, ()):
                own = {index.name: UNTIMED for index, _, _ in clause.ranges}
                variable, shift = offset(clause.target.args[0]) if clause.target.args else ("", 0)
                visit(clause.body, own | {variable: lag - shift} if variable in own else own)

    for term in terms:
        visit(term, {round: 0})
    return found


def read_by(terms: Iterable[Term], definitions: Sequence[Term] = ()) -> set[str]:
    """The names in these terms, and those on which they rest through these definitions."""
    names = {name for term in terms for name in term.free}
    for _ in definitions:
        names = names.union(*[each.free for each in definitions if wide_head(each).name in names])
    return names
