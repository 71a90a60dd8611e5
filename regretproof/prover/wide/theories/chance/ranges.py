"""Guessing constants between which a term lies. Whoever uses a guess proves it."""

from __future__ import annotations

from functools import reduce
from typing import NamedTuple

from regretproof.logic.terms import ONE, ZERO, Term, app, subterms
from regretproof.prover.wide.knowledge import Knowledge
from regretproof.prover.wide.shapes import total
from regretproof.prover.wide.theories.chance.clauses import comparisons, statements_on
from regretproof.prover.wide.theories.chance.shadows import sign_of, summands, tidy


class Extent(NamedTuple):
    low: Term
    high: Term

    @property
    def size(self) -> Term:
        if self.low is ZERO or tidy(self.low + self.high) is ZERO:
            return self.high
        return tidy(app("max", -self.low, self.high))

    @property
    def is_positive(self) -> bool:
        return self.low.op == "num" and self.low.value >= 0

    def holds(self, term: Term) -> Term:
        return app("and", app("<=", self.low, term), app("<=", term, self.high))


def _between(low: Term, high: Term) -> Extent:
    return Extent(tidy(low), tidy(high))


def stated_extent(knowledge: Knowledge, term: Term) -> Extent | None:
    found = list(comparisons(knowledge, term))
    low, high = [next((each.value for each in found if each.side != side), None) for side in (1, -1)]
    return _between(low, high) if low is not None and high is not None else None


def extent(knowledge: Knowledge, term: Term) -> Extent | None:
    """By interval arithmetic."""
    if stated := stated_extent(knowledge, term):
        return stated
    if not term.random:
        return Extent(term, term)
    if term.op == "at" and _is_a_chance(knowledge, term):
        return Extent(ZERO, ONE)
    if term.op in ("+", "-", "neg", "/") and (term.op != "/" or not term.args[1].random):
        parts = [_scaled(each.coefficient, _of_a_product(knowledge, each.factors)) for each in summands(term)]
        known = list(filter(None, parts))
        return _between(*map(total, zip(*known, strict=True))) if parts and known == parts else None
    match term.op, term.args:
        case "*", factors:
            return _of_a_product(knowledge, factors)
        case "^", (base, power) if power.op == "num" and power.integer and power.value > 0:
            inner = extent(knowledge, base)
            is_signed = inner and power.value % 2 and not inner.is_positive
            return inner and _between(-(inner.size**power) if is_signed else ZERO, inner.size**power)
        case "abs", (inner_term,):
            return (inner := extent(knowledge, inner_term)) and _between(ZERO, inner.size)
        case "if" | "max" | "min", (*_, one, other):
            first, second = extent(knowledge, one), extent(knowledge, other)
            if first and second:
                return _between(app("min", first.low, second.low), app("max", first.high, second.high))
    return None


def _is_a_chance(knowledge: Knowledge, entry: Term) -> bool:
    return any(
        each.op == "member" and each.args[1].op == "simplex" and each.args[0].name == entry.name
        for each in statements_on(knowledge, entry)
    )


def _scaled(factor: Term, inner: Extent | None) -> Extent | None:
    if inner is None:
        return None
    if inner.low is inner.high or tidy(factor).op == "num":
        return _between(*[factor * end for end in inner][:: sign_of(factor) or 1])
    middle, radius = factor * (inner.low + inner.high) / 2, app("abs", factor) * (inner.high - inner.low) / 2
    return _between(middle - radius, middle + radius)


def _of_a_product(knowledge: Knowledge, factors: tuple[Term, ...]) -> Extent | None:
    def times(one: Extent | None, other: Extent | None) -> Extent | None:
        if one is None or other is None:
            return None
        if one.low is one.high:
            return _scaled(one.low, other)
        if one.is_positive and other.is_positive:
            return _between(one.low * other.low, one.high * other.high)
        return _between(-one.size * other.size, one.size * other.size)

    return reduce(times, [Extent(ONE, ONE), *[extent(knowledge, factor) for factor in factors]])


def two_values(knowledge: Knowledge, term: Term) -> tuple[Term, Term] | None:
    """The values that the term is said to have one of, if there are two."""
    if term.op == "if" and not any(part.random for part in subterms(*term.args[1:])):
        return term.args[2], term.args[1]
    listed = (each.args for each in statements_on(knowledge, term) if each.op == "in" and len(each.args) == 3)
    return next(((one, other) for subject, one, other in listed if subject is term), None)


def random_index(knowledge: Knowledge, term: Term) -> tuple[Term, Extent] | None:
    """A random end of a sum in the term, or a random index of a random entry, with its stated range."""
    ends = [part.last for part in subterms(term) if part.op == "sum"]
    indices = [index for part in subterms(term) if part.op == "at" and part.drawn for index in part.args]
    for chosen in dict.fromkeys(ends + indices):
        if chosen.random and chosen.free <= term.free and (found := stated_extent(knowledge, chosen)):
            return chosen, found
    return None
