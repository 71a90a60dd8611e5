"""The terms at the ends of sums, which a writer adds and takes away without a word."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from itertools import permutations

from regretproof.logic.terms import Term, app, subterms
from regretproof.prover.kernel.rules import Theorem
from regretproof.prover.routine.instances import in_range, tidy_index
from regretproof.prover.routine.letters import atoms_of
from regretproof.prover.routine.places import StepPlace, claims_of, terms_of
from regretproof.prover.search.algebra import literal
from regretproof.prover.wide.theories.chance.steps import Rule

_LAST_TERM = Rule("sum(a[t] for t in m..n) = sum(a[t] for t in m..j) + a[n]", ["m <= n", "j = n - 1"])
_FIRST_TERM = Rule("sum(a[t] for t in m..n) = a[m] + sum(a[t] for t in j..n)", ["m <= n", "j = m + 1"])
NO_TERM = Rule("sum(a[t] for t in m..n) = 0", ["n < m"])
MAX_WRITTEN_OUT = 2  # terms of a sum
_MAX_SUMS = 12  # whose ends are compared


def last_term(place: StepPlace, whole: Term, before: Term) -> Theorem | None:
    filled = in_range(place, app("<=", *whole.ends))
    return _LAST_TERM.apply(place.knowledge.only([]), filled, j=before, **terms_of(whole))


def _first_term(place: StepPlace, whole: Term, second: Term) -> Theorem | None:
    filled = in_range(place, app("<=", *whole.ends))
    return _FIRST_TERM.apply(place.knowledge.only([]), filled, j=second, **terms_of(whole))


def at_their_ends(place: StepPlace, *terms: Term) -> list[Theorem]:
    """For sums that differ by one term, or have few or none."""
    sums = [atom for atom in atoms_of(*terms) if atom.op == "sum" and not (atom.first.wide or atom.last.wide)]
    found = [fact for whole in sums for fact in _of_a_short_sum(place, whole)]
    for whole, part in permutations(sums[:_MAX_SUMS], 2):
        gaps = literal(part.first - whole.first), literal(whole.last - part.last)
        if {*gaps} == {0, 1}:
            found.append(last_term(place, whole, part.last) if gaps[1] else _first_term(place, whole, part.first))
    return list({each.claim: each for each in found if each}.values())


def _of_a_short_sum(place: StepPlace, whole: Term) -> Iterator[Theorem | None]:
    length = literal(whole.last - whole.first + 1)
    if length is not None and length <= MAX_WRITTEN_OUT:
        for _ in range(int(length)):
            before = tidy_index(whole.last - 1)
            yield last_term(place, whole, before)
            whole = app("sum", whole.index, whole.first, before, whole.body)
        yield NO_TERM.apply(place.knowledge.only([]), **terms_of(whole))
    elif any(each.op == "<" and not whole.last.free.isdisjoint(each.free) for each in claims_of(place.local)):
        yield NO_TERM.apply(
            place.knowledge.only([]), in_range(place, app("<", whole.last, whole.first)), **terms_of(whole)
        )


def empty_or_not(place: StepPlace, goal: Term, prove: Callable[[StepPlace], Theorem | None]) -> Theorem | None:
    """By cases on a sum that may have no term, as one up to `t - 1` has. A fact about that round is then lacking."""
    sums = [part for part in subterms(goal) if part.op == "sum" and (part.first.free | part.last.free) <= goal.free]
    for first, last in dict.fromkeys(each.ends for each in sums if not (each.first.wide or each.last.wide)):
        cases = app("<=", first, last), app("<", last, first)
        if in_range(place, app("<=", first, last + 1)) and not any(in_range(place, case) for case in cases):
            filled = place.assuming(cases[0], prove)
            empty = filled and place.assuming(cases[1], prove)
            return empty and place.knowledge.only([filled, empty]).core(goal, 0)
    return None
