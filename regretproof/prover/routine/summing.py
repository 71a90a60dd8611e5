"""A relation that is linear in sums over one range, from the same relation between their terms."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from itertools import islice

from regretproof.logic.terms import ONE, ZERO, Term, app, conjunction, subterms
from regretproof.prover.kernel.rules import Theorem
from regretproof.prover.routine.instances import at_indices, in_range, tidy_index
from regretproof.prover.routine.letters import atoms_of, spelling
from regretproof.prover.routine.places import StepPlace, claims_of, compares_numbers, sides_of, terms_of
from regretproof.prover.routine.termwise import compared
from regretproof.prover.routine.views import closing, definitions, from_facts, lines_in_force, stated, view
from regretproof.prover.search.algebra import body_at
from regretproof.prover.wide.growth.eventually import within_share
from regretproof.prover.wide.shapes import swapped, total
from regretproof.prover.wide.theories.chance.estimates import ABOVE, EXACTLY, TERM_BY_TERM
from regretproof.prover.wide.theories.chance.independence import sequence
from regretproof.prover.wide.theories.chance.shadows import divided
from regretproof.prover.wide.theories.chance.steps import Rule, averages_in

_Reason = Callable[[], Theorem | None]

_COUNT = Rule("sum(1 for t in m..n) = n - m + 1", ["m <= n + 1"])
_MAX_RANGES = 2
_CLOSING_EFFORT = 2
_COMBINING_SHARE = 0.4  # of the time, for the added lines and the others together
_MAX_SUMMED = 4  # lines


def linear_sums(term: Term) -> list[Term]:
    """Those that are only added, or multiplied by a factor. Of two factors that have sums, the last counts."""
    if term.op in ("+", "-", "neg"):
        return [each for arg in term.args for each in linear_sums(arg)]
    if term.op == "*":
        return linear_sums(term.args[1]) or linear_sums(term.args[0])
    if term.op == "/":
        return linear_sums(term.args[0])
    return [term] if term.op == "sum" and not (term.first.wide or term.last.wide) else []


def _split(term: Term, index: Term, ends: tuple[Term, Term]) -> tuple[Term, Term]:
    """The a and b for which the term is `sum(a for index in ends) + b`."""
    if not any(each.ends == ends for each in linear_sums(term)):
        return ZERO, term
    if term.op == "sum":
        return body_at(term, index), ZERO
    if term.op in ("+", "-"):
        (a, b), (c, d) = (_split(arg, index, ends) for arg in term.args)
        return _joined(term.op, a, c), _joined(term.op, b, d)
    at = 1 if term.op == "*" and linear_sums(term.args[1]) else 0
    a, b = (
        part if part is ZERO else term.with_args(part if place == at else arg for place, arg in enumerate(term.args))
        for part in _split(term.args[at], index, ends)
    )
    return a, b


def _joined(op: str, one: Term, other: Term) -> Term:
    if other is ZERO:
        return one
    return app(op, one, other) if one is not ZERO else other if op == "+" else -other


def under_one_sum(place: StepPlace, goal: Term) -> Theorem | None:
    """What stands outside the sums is shared out among the terms."""
    op, low, high = sides_of(goal)
    sums = {each.ends: each for each in reversed([*linear_sums(low), *linear_sums(high)])}
    for ends, first in list(sums.items())[:_MAX_RANGES] if goal.op not in "<>" else ():
        index = place.new_variable("t", integer=True) if first.index.name in goal.free else first.index
        (small, below), (large, above) = (_split(side, index, ends) for side in (low, high))
        whole, rest = app("sum", index, *ends, small), _joined("-", above, below)
        for share, reason in _shares(place, goal, rest, whole.with_body(total([small, large]))):
            if fact := compared(place, op, whole, whole.with_body(_joined("+", large, share))):
                return view(place, goal, list(filter(None, [fact, reason()]))).core(goal, _CLOSING_EFFORT)
    return None


def as_one_sum(place: StepPlace, term: Term, like: Term) -> Theorem | None:
    """`term = sum(...)` over the range of this sum or product."""
    each, rest = _split(term, like.index, like.ends)
    whole = app("sum", *like.range, each)
    for share, reason in islice(_shares(place, term, rest, whole), 1):
        claim = app("=", term, whole.with_body(_joined("+", each, share)))
        return view(place, claim, list(filter(None, [reason()]))).core(claim, _CLOSING_EFFORT)
    return None


def _shares(place: StepPlace, goal: Term, rest: Term, terms: Term) -> Iterator[tuple[Term, _Reason]]:
    """A term whose sum is the rest, with the way to show that. The shares are equal, or go by the weights in sight."""
    if spelling(rest) is spelling(ZERO):
        yield ZERO, lambda: None
        return
    if averages_in(rest) or any(part.op == "sum" and part.last.free & terms.last.free for part in subterms(rest)):
        return
    first, last = terms.ends
    share = divided(rest, tidy_index(last - first + 1))
    if not any(part.op == "/" and last.free & part.args[1].free - rest.free for part in subterms(share)):
        filled = in_range(place, app("<=", first, last + 1))
        yield share, partial(_COUNT.apply, place.knowledge.only([]), filled, m=first, n=last)
    for weight, whole in _weights(place, goal, terms):
        yield divided(rest, whole) * weight, partial(total_of, place, terms.with_body(weight), whole)


def _weights(place: StepPlace, goal: Term, terms: Term) -> Iterator[tuple[Term, Term]]:
    """An entry in the terms, with its total if that is 1 or a name of the goal."""
    named = {spelling(each.claim.args[1]): each.claim.args[0] for each in definitions(place, goal)}
    for entry in subterms(terms.body):
        if entry.op == "at" and entry.args[-1] is terms.index and entry.free <= terms.body.free:
            weights = terms.with_body(entry)
            if spelling(weights) in named:
                yield entry, named[spelling(weights)]
            elif place.seems_to_hold(app("=", weights, ONE)):
                yield entry, ONE


def total_of(place: StepPlace, weights: Term, value: Term) -> Theorem | None:
    claim = app("=", weights, value)
    return place.bare.remembered(claim, partial(place.bare.prove, claim))


def _summed(place: StepPlace, goal: Term) -> Iterator[Theorem | None]:
    """The lines and the hypotheses about the terms of the goal's sums, each added up over that range."""
    for whole in (atom for atom in atoms_of(goal) if atom.op == "sum" and not (atom.first.wide or atom.last.wide)):
        own = set(map(spelling, atoms_of(whole.body)))
        for line in (*lines_in_force(place), *place.givens.others):
            claim = line.claim
            if claim.op != "forall" or not compares_numbers(claim.body) or whole.index.name in claim.free:
                continue
            op, low, high = sides_of(body_at(claim, whole.index))
            if low.op == "*" and spelling(low.args[1]) is spelling(whole.body):
                low, high = low.args[1], high / low.args[0]
            if not own.isdisjoint(map(spelling, atoms_of(low, high))) and not (claim.random and not goal.random):
                each = place.for_each([whole.range], app(op, low, high), partial(_at_the_term, line=line))
                rule = TERM_BY_TERM["sum", EXACTLY if op == "=" else ABOVE]
                yield rule.apply(
                    place.knowledge.only([]), each, b=sequence(whole, high), **terms_of(whole.with_body(low))
                )


def _at_the_term(place: StepPlace, goal: Term, line: Theorem) -> Theorem | None:
    index = place.local[-1].claim.args[0].args[1]
    here = at_indices(place, line, [index])
    return here and closing(place, goal, [here])


def by_adding_up_a_line(place: StepPlace, goal: Term) -> Theorem | None:
    """What is left after that may be in the other lines, or may be a sum that telescopes."""
    sums = list(islice(filter(None, _summed(place, goal)), _MAX_SUMMED))
    if not sums:
        return None
    facts = [*sums, *stated(place, goal), *stated(place, conjunction(claims_of(sums)))]
    if proof := place.knowledge.only(facts).core(goal, 0):
        return proof
    _, low, high = sides_of(goal)
    with within_share(place.knowledge.search.session, _COMBINING_SHARE):
        if not place.is_on_a_detour and (proof := view(place, goal, facts).core(goal, 1)):
            return proof
    for fact in sums if not place.is_on_a_detour else ():
        for old, new, side in ((*fact.claim.args, low), (*fact.claim.args[::-1], high)):
            atom = next((each for each in atoms_of(side) if spelling(each) is spelling(old)), None)
            if atom and (rest := replace(place, is_on_a_detour=True).prove(swapped(goal, {atom: new}))):
                return from_facts(place, goal, [fact, rest])
    return None
