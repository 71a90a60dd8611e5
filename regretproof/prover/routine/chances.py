"""The chance of an event, from that of a related one: the same in other words, its complement, or its parts."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from regretproof.logic.terms import ONE, Term, app, conjunction, subterms
from regretproof.prover.kernel.rules import Theorem
from regretproof.prover.routine.instances import instances
from regretproof.prover.routine.letters import atoms_of, spelling
from regretproof.prover.routine.places import StepPlace, claims_of, compares_numbers, has_a_range, sides_of
from regretproof.prover.routine.views import closing, definitions, lines_in_force, view
from regretproof.prover.wide.knowledge import Knowledge
from regretproof.prover.wide.shapes import swapped
from regretproof.prover.wide.theories.chance.events import as_all, denial
from regretproof.prover.wide.theories.chance.shadows import indicator
from regretproof.prover.wide.theories.chance.steps import (
    MEANS_OF_EQUALS,
    MONOTONE,
    averages_in,
    entailed,
    pointwise,
    surely,
    through_means,
)
from regretproof.prover.wide.theories.chance.tails import by_union

_MAX_RELATED = 3  # chances of the lines, for one of the goal


def chances_in(*terms: Term) -> list[Term]:
    return [atom for atom in atoms_of(*terms) if atom.op == "Pr"]


def _about_events(place: StepPlace, *events: Term) -> Knowledge:
    """A name is written out only if one event has it and another lacks it."""
    names = [each.free for each in events]
    unshared = sorted(frozenset.union(*names) - frozenset.intersection(*names))
    clauses = [clause for name in unshared for clause in place.givens.clauses.get(name, ())]
    return view(place, conjunction(events), clauses).knowing(place.givens.declarations)


def in_order(place: StepPlace, event: Term, other: Term) -> Theorem | None:
    """`Pr(event) <= Pr(other)`, if the one implies the other."""

    def find() -> Theorem | None:
        known, a, b = _about_events(place, event, other), indicator(event), indicator(other)
        implied = _term_by_term(known, event, other) if _is_compound(event) else None
        order = pointwise(known.only([implied]), app("<=", a, b), 0) if implied else None
        means = MONOTONE.apply(known, order or entailed(known, app("<=", a, b), (event, other)), A=a, B=b)
        return means and through_means(known, app("<=", app("Pr", event), app("Pr", other)), [means], 0)

    return (
        place.bare.remembered(("implies", event, other), find) if place.allows(app("implies", event, other)) else None
    )


def _term_by_term(known: Knowledge, event: Term, other: Term) -> Theorem | None:
    """Between two unions, by the contrapositive, which is about every index."""
    is_union = as_all(denial(event)).op == "forall"
    one, two = (denial(other), denial(event)) if is_union else (event, other)
    turned = surely(known, app("implies", one, two))
    return turned and pointwise(known.only([turned]), app("implies", event, other), 0)


def _complement(place: StepPlace, chance: Term) -> Theorem | None:
    known, other = place.knowledge, app("not", chance.args[0])
    means = MEANS_OF_EQUALS.apply(
        known.only(place.givens.declarations), A=indicator(chance.args[0]), B=ONE - indicator(other)
    )
    return means and through_means(known, app("=", chance, ONE - app("Pr", other)), [means], 0)


def _relations(place: StepPlace, chance: Term, other: Term) -> Iterator[list[Theorem | None]]:
    """Each way in which the samples show the two to be ordered."""
    event, denied, second = chance.args[0], app("not", chance.args[0]), other.args[0]
    for one, two in ((event, second), (second, event), (denied, second), (second, denied)):
        if place.allows(app("implies", one, two)):
            yield [in_order(place, one, two), *([_complement(place, chance)] if denied in (one, two) else [])]


def by_related_events(place: StepPlace, goal: Term) -> Theorem | None:
    """Those of the goal itself, and then those of each line."""
    if not (own := chances_in(goal)):
        return None
    pool = instances(place, [*lines_in_force(place), *place.givens.others], goal)
    lines = [each for each in pool if compares_numbers(each.claim) and chances_in(each.claim)]
    pairs = [(a, b, list[Theorem]()) for at, a in enumerate(own) for b in own[at + 1 :]]
    theirs = [(a, b, [line]) for line in lines for a in own for b in chances_in(line.claim) if _may_be_related(a, b)]
    for chance, other, facts in [*pairs, *theirs[:_MAX_RELATED]]:
        found = [fact for way in _relations(place, chance, other) for fact in way if fact]
        if found and (proof := closing(place, goal, [*found, *facts])):
            return proof
    return None


def _may_be_related(chance: Term, other: Term) -> bool:
    return spelling(chance) is not spelling(other) and _is_compound(chance.args[0]) == _is_compound(other.args[0])


def _is_compound(event: Term) -> bool:
    return has_a_range(as_all(event)) or has_a_range(as_all(denial(event)))


def _as_it_is(knowledge: Knowledge, event: Term) -> Theorem | None:
    return through_means(knowledge, app("<=", app("Pr", event), app("Pr", event)), [], 0)


def by_the_union_bound(place: StepPlace, goal: Term) -> Theorem | None:
    """From above for some of several events, and from below for all of them."""
    op, low, high = sides_of(goal)
    about = [high, *claims_of([*definitions(place, goal), *place.lines]), *place.givens.problem.hypotheses]
    by_its_sides = any(part.op in ("Pr", "exp", "log") for part in subterms(*about)) and not _has_a_moment(high)
    for chance in chances_in(goal) if op != "=" else ():
        event = chance.args[0]
        is_union = as_all(denial(event)).op == "forall" or (as_all(denial(event)).op == "and" and by_its_sides)
        if is_union and chance in chances_in(low):
            bound = _covered(place, event)
            facts, value = [bound], bound and bound.claim.args[1]
        elif as_all(event).op in ("forall", "and") and chance in chances_in(high):
            bound = _covered(place, app("not", event))
            facts, value = [bound, _complement(place, chance)], bound and ONE - bound.claim.args[1]
        else:
            continue
        if value and (rest := place.prove(swapped(goal, {chance: value}))):
            return closing(place, goal, list(filter(None, [rest, *facts])))
    return None


def _has_a_moment(bound: Term) -> bool:
    """Chebyshev's inequality takes both tails at once."""
    return any(each.op != "Pr" for each in averages_in(bound))


def _covered(place: StepPlace, event: Term) -> Theorem | None:
    """One union at a time, since the writer may bound `abs(Z) >= r` as it stands."""
    known = _about_events(place, event)
    splits = as_all(denial(event)).op == "and"
    return place.bare.remembered(("union", event), partial(by_union, known, event, _as_it_is, splits))
