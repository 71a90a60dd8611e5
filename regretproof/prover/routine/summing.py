"""A relation that is linear in sums over one range, from the same relation between their terms."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from regretproof.logic.terms import ONE, ZERO, Term, app, subterms
from regretproof.prover.kernel.rules import Theorem
from regretproof.prover.routine.instances import in_range, tidy_index
from regretproof.prover.routine.letters import spelling
from regretproof.prover.routine.places import StepPlace, sides_of
from regretproof.prover.routine.termwise import COUNT, compared
from regretproof.prover.routine.views import definitions, view
from regretproof.prover.search.algebra import body_at
from regretproof.prover.wide.shapes import total
from regretproof.prover.wide.theories.chance.shadows import divided

_MAX_RANGES = 2
_CLOSING_EFFORT = 2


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
            other = whole.with_body(_joined("+", large, share))
            if fact := compared(place, op, whole, other):
                return view(place, goal, list(filter(None, [fact, reason()]))).core(goal, _CLOSING_EFFORT)
    return None


def _shares(place: StepPlace, goal: Term, rest: Term, terms: Term) -> Iterator[tuple[Term, partial[Theorem | None]]]:
    """A term whose sum is the rest, with the way to show that. The shares are equal, or go by the weights in sight."""
    if spelling(rest) is spelling(ZERO):
        yield ZERO, partial(_no_reason)
        return
    for weight, whole in _weights(place, goal, terms):
        yield divided(rest, whole) * weight, partial(total_of, place, terms.with_body(weight), whole)
    first, last = terms.ends
    share = divided(rest, tidy_index(last - first + 1))
    if not any(part.op == "/" and last.free & part.args[1].free - rest.free for part in subterms(share)):
        filled = in_range(place, app("<=", first, last + 1))
        yield share, partial(COUNT.apply, place.knowledge.only([]), filled, x=ONE, m=first, n=last)


def _no_reason() -> None:
    return None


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
