"""When the ranges of a statement are not empty. Over an empty range a hypothesis asks nothing and a sum is 0."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass

from regretproof.logic.terms import BINDERS, ZERO, Term, app, conjunction, num, transform


@dataclass(frozen=True)
class Occupancy:
    """That a range, and those around it, reach their body at least once."""

    ranges: str  # as in "t in 1..n for j in 1..N"
    condition: Term


def occupancies(terms: Iterable[Term]) -> list[Occupancy]:
    """One for each innermost range whose emptiness depends on the inputs."""
    found = {each.condition: each for term in terms for each in _occupancies(term)}
    return [each for each in found.values() if each.condition.free]


def _occupancies(term: Term) -> list[Occupancy]:
    if term.op not in BINDERS:
        return [each for arg in term.args for each in _occupancies(arg)]
    own = Occupancy(f"{term.index} in {term.first}..{term.last}", app("<=", term.first, term.last))
    nested = []
    for inner in _occupancies(term.body):
        condition = inner.condition
        if term.index.name in condition.free:  # it need hold only for some index
            condition = app("not", app("forall", *term.range, app("not", condition)))
        nested.append(Occupancy(f"{own.ranges} for {inner.ranges}", conjunction([own.condition, condition])))
    return nested or [own]


def substantial(hypotheses: Iterable[Term], claimed: Iterable[Term]) -> Term:
    """What makes a case a test of a theorem: each hypothesis asks something, and the claim is about something."""
    needed = [each.condition for each in occupancies(hypotheses)]
    if options := [each.condition for each in occupancies(claimed)]:
        needed.append(app("or", *options) if len(options) > 1 else options[0])
    return conjunction(needed)


def shift_of(index: Term) -> tuple[Term, int]:
    """`t + 1` as t and 1, and a whole number as 0 and itself."""
    if index.op == "num" and index.integer:
        return ZERO, int(index.value)
    if index.op in ("+", "-"):
        (left, a), (right, b) = map(shift_of, index.args)
        if right is ZERO:
            return left, a + b if index.op == "+" else a - b
        if left is ZERO and index.op == "+":
            return right, a + b
    return index, 0


def shifted_by(index: Term, step: int) -> Term:
    base, own = shift_of(index)
    step += own
    return num(step) if base is ZERO else base + num(step) if step > 0 else base - num(-step) if step else base


def with_plain_shifts(term: Term) -> Term:
    """`x[t + 1 - 1]` is `x[t]`, and so in the ends of a range."""

    def plain(part: Term) -> Term:
        places = range(1, 3) if part.op in BINDERS else range(len(part.indices) if part.name else 0)
        return part.with_args([shifted_by(arg, 0) if place in places else arg for place, arg in enumerate(part.args)])

    return transform(term, plain)
