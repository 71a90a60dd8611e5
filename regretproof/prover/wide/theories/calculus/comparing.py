"""Bounds on integrals and series that have no closed form, and sums against integrals."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress

from regretproof.logic.normal import normal
from regretproof.logic.terms import (
    INEQUALITIES,
    ONE,
    ZERO,
    Term,
    app,
    ascending,
    is_infinite,
    subterms,
    transform,
    var,
)
from regretproof.prover.kernel.rules import Theorem
from regretproof.prover.kernel.wide.slopes import slope
from regretproof.prover.search.algebra import linear_in
from regretproof.prover.wide.knowledge import MISFITS, Knowledge
from regretproof.prover.wide.theories.calculus.values import by_law, existence, with_the_primitive

_Facts = Iterator[Theorem | None]


def comparisons(knowledge: Knowledge, goal: Term, totals: list[Term], effort: int) -> _Facts:
    """Facts about the totals of a relation, each of which may be enough."""
    if goal.op not in (*INEQUALITIES, "="):
        return
    proofs = [existence(knowledge, total, effort) for total in totals]
    exist = all(proofs) and knowledge.only(proofs).core(app("and", *[app("exists", t) for t in totals]), 0)
    smaller, larger = ascending(goal) if goal.op != "=" else goal.args
    if not exist or (line := _linear(larger - smaller, totals)) is None:
        return
    weights, rest = line
    for sign in (1, -1)[: 1 + (goal.op == "=")]:
        signed = [normal(weight * sign) for weight in weights]
        if len(totals) > 1 or rest is ZERO:
            pairs = [each for pair in zip(signed, totals, strict=True) for each in pair]
            yield by_law(knowledge, effort, "order-of-totals", *pairs, given=exist)
        if len(totals) == 1 and signed[0].op == "num":
            method = _series_against if totals[0].op == "series" else _integral_against
            yield from method(knowledge, totals[0], exist, normal(-rest / weights[0]), signed[0].value < 0, effort)
    if len(totals) > 1:
        yield from _splits(knowledge, totals, exist, effort)


def _linear(term: Term, totals: list[Term]) -> tuple[list[Term], Term] | None:
    """The weight of each total, and the rest."""
    holes = {total: var(f"total {place}") for place, total in enumerate(totals)}
    rest, weights = transform(term, lambda part: holes.get(part, part)), []
    if rest.wide:
        return None
    for hole in holes.values():
        if (line := linear_in(normal(rest), hole)) is None:
            return None
        weights.append(line[0])
        rest = line[1]
    return weights, rest


def _splits(knowledge: Knowledge, totals: list[Term], exist: Theorem, effort: int) -> _Facts:
    for total in totals:
        for other in totals:
            first, last = other.domain.args
            if other.op == total.op and other.domain is not total.domain and total.domain.args[1] is last:
                yield by_law(knowledge, effort, "split-total", total, first - (total.op == "series"), given=exist)
                if total.op == "integral":
                    piece = total.with_args((total.index, app("interval", total.domain.args[0], first), total.body))
                    yield by_law(knowledge, effort, "order-of-totals", ONE, piece, given=existence(knowledge, piece, 2))


def _series_against(
    knowledge: Knowledge, series: Term, exists: Theorem, bound: Term, above: bool, effort: int
) -> _Facts:
    """`above` says that the bound is to lie above the series."""
    if above:
        yield by_law(knowledge, effort, "partial-sums", series, bound, given=exists)
        return
    # Terms that are not negative may be left out, from the end of a sum in the bound or after the first few.
    first = series.domain.args[0]
    for cut in [*[part.last for part in subterms(bound) if part.op == "sum"], first, first + 2]:
        if parts := by_law(knowledge, effort, "split-total", series, cut, given=exists):
            yield parts
            yield by_law(knowledge, effort, "order-of-totals", ONE, parts.claim.args[0].args[0], given=parts)


def _integral_against(
    knowledge: Knowledge, integral: Term, exists: Theorem, bound: Term, above: bool, effort: int
) -> _Facts:
    yield from against_rectangles(knowledge, integral, exists, effort)
    x, weight = integral.index, ONE if above else -ONE
    for primitive in _primitives_in(bound, integral):
        with suppress(*MISFITS):
            other = integral.with_body(normal(slope(primitive, x).value))
            if known := with_the_primitive(knowledge, other, primitive, effort):
                both = knowledge.only([known, exists]).core(app("and", known.claim, exists.claim), 0)
                yield known
                yield by_law(knowledge, effort, "order-of-totals", weight, other, -weight, integral, given=both)


def _primitives_in(bound: Term, integral: Term) -> Iterator[Term]:
    """A bound that is a function of one end says which function's slope bounds the integrand."""
    x, (first, last) = integral.index, integral.domain.args
    for end, sign in ((last, 1), (first, -1)):
        if end.op == "var" and not end.integer and end.name in bound.free - integral.body.free:
            yield bound.replacing(end, x) * sign
    if not (is_infinite(first) or is_infinite(last)):
        yield bound / (last - first) * x


def against_rectangles(knowledge: Knowledge, integral: Term, exists: Theorem, effort: int) -> _Facts:
    """A monotone integrand lies between its values at the two ends of each unit step."""
    first, last = integral.domain.args
    if first.integer and last.integer:
        t = knowledge.new_variable("t", integer=True)
        for name in ("rectangles-above", "rectangles-below"):
            sums = [app("sum", t, first, last - 1, integral.body.replacing(integral.index, at)) for at in (t, t + 1)]
            found = (by_law(knowledge, min(effort, 3), name, integral, heights, given=exists) for heights in sums)
            yield next(filter(None, found), None)
