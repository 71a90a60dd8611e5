"""Generalisation: a step in which a tuned rate is written out most often holds for every positive rate."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction

from regretproof.logic.operators import NUMBER
from regretproof.logic.terms import ONE, TRUE, ZERO, Term, app, implies, num, subterms, within
from regretproof.prover.kernel.domain import defined
from regretproof.prover.kernel.rules import Theorem
from regretproof.prover.kernel.wide.rules import detach, put
from regretproof.prover.routine.places import StepPlace
from regretproof.prover.routine.signs import by_signs
from regretproof.prover.wide.shapes import binds, swapped
from regretproof.prover.wide.theories.convexity.shapes import closed_parts

_LEAST_SIZE = 3  # nodes of a term that gives way to a letter
_TRIED = (Fraction(1, 3), Fraction(2))  # rates, at which the samples must bear the step out
_OF_A_RATE = ("/", "sqrt", "log")  # its outermost operator


def _constants(term: Term, bound: frozenset[str]) -> Iterator[Term]:
    """Each place of a part that could be a rate."""
    is_constant = term.free and term.free.isdisjoint(bound) and not term.wide and term.sort is NUMBER
    if is_constant and term.op in _OF_A_RATE:
        yield term
    for arg in term.args:
        yield from _constants(arg, bound | {term.index.name} if binds(term) else bound)


def at_any_value(place: StepPlace, goal: Term) -> Theorem | None:
    inside = {part for each in subterms(goal) if each.op in ("E", "Pr") for part in subterms(each)}
    rates = [rate for rate, count in Counter(_constants(goal, frozenset())).items() if count > 1 and rate in inside]
    rate = max(rates, key=lambda each: each.size, default=None)
    if rate is None or not all(place.allows(swapped(goal, {rate: num(each)})) for each in _TRIED):
        return None
    if (sign := by_signs(place.bare, app(">", rate, 0))) is None:
        return None
    letter = place.new_variable("r", integer=False)
    general = replace(place, lines=()).prove(app("implies", app(">", letter, 0), swapped(goal, {rate: letter})))
    return general and place.knowledge.only([detach(put(general, {letter.name: rate}), sign)]).core(goal, 0)


def for_any_term(place: StepPlace, goal: Term) -> Theorem | None:
    """A long term that is written on both sides may stand for the x of a standard inequality."""
    low, high = (set(closed_parts(side)) for side in goal.args)
    shared = [each for each in low & high if each.sort is NUMBER and each.size >= _LEAST_SIZE and not each.integer]
    if not shared or not any(part.op in ("exp", "log") for part in subterms(goal)):
        return None
    term, letter = max(shared, key=lambda each: (each.size, each.key)), place.new_variable("x", integer=False)
    general, sign = swapped(goal, {term: letter}), app(">", letter, 0)
    if general.random or not general.free.isdisjoint(term.free):
        return None
    unit = within(letter, ZERO, ONE)
    for condition in (*[each for each in (TRUE, sign) if defined(general) is each], unit):
        needed = condition.replacing(letter, term)
        if condition is unit and not place.seems_to_hold(needed):
            continue
        if found := by_signs(StepPlace(place.givens, effort=place.effort), implies(condition, general)):
            facts = [put(found, {letter.name: term}), None if condition is TRUE else place.prove(needed)]
            return place.knowledge.only(facts).core(goal, 0)
    return None
