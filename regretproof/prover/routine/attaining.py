"""A minimum or a maximum over points, where a given says at which point it is attained."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from itertools import product

from regretproof.logic.terms import Term, app, core_of, quantifiers, substitute, subterms
from regretproof.prover.kernel.rules import Theorem
from regretproof.prover.kernel.wide.rules import detach, law
from regretproof.prover.routine.instances import index_values
from regretproof.prover.routine.letters import atoms_of
from regretproof.prover.routine.peeling import empty_or_not
from regretproof.prover.routine.places import StepPlace, claims_of, parts_of
from regretproof.prover.routine.points import is_about_points, lies_in, points_in
from regretproof.prover.routine.signs import by_its_form
from regretproof.prover.routine.views import by_adding_up, by_way_of
from regretproof.prover.wide.theories.convexity.extremes import place_of
from regretproof.prover.wide.theories.convexity.shapes import is_extreme

_VALUES = ("least", "greatest", "inf", "sup")


def _candidates(place: StepPlace, extreme: Term) -> Iterator[Term]:
    """Last comes any member of the region, which serves where the term is an empty sum."""
    facts = [each for each in claims_of(place.givens.others) if is_about_points(each)]
    for fact in facts:
        body, indices = core_of(fact), [part.index for part in subterms(fact) if part.op == "forall"]
        for values in product(*[index_values(index, body, [extreme]) for index in indices]):
            there = substitute(body, {each.name: value for each, value in zip(indices, values, strict=True)})
            yield from (each for each in points_in(extreme.domain, there) if each.free <= fact.free | extreme.free)
    for each in claims_of(place.givens.declarations) if facts else ():
        ranges, body = quantifiers(each)
        if body.op == "member" and body.args[1] is extreme.domain and len(ranges) <= 1:
            yield body.args[0].replacing(*ranges[0][:2]) if ranges else body.args[0]


def _attained(place: StepPlace, extreme: Term) -> Theorem | None:
    """`exists(extreme) and extreme = its term at some point`."""
    for point in dict.fromkeys(_candidates(place, extreme)):
        value = extreme.body.replacing(extreme.index, point)
        rule = law("extreme exists", extreme, point, value)
        universal = rule.claim.args[0].args[1]
        inside = lies_in(place, point, extreme.domain)
        if inside and (best := by_its_form(place, universal, by_adding_up)):
            exists = place.knowledge.only([rule, inside, best]).core(rule.claim.args[1], 0)
            if exists is None:
                return None
            facts = [exists, *_both_bounds(place, extreme, exists, inside, best)]
            return place.knowledge.only(facts).core(app("and", exists.claim, app("=", extreme, value)), 0)
    return None


def _both_bounds(place: StepPlace, extreme: Term, exists: Theorem, inside: Theorem, best: Theorem) -> list[Theorem]:
    point = inside.claim.args[0]
    one_way = detach(law("extreme bounds", extreme, point), exists, inside)
    if extreme.op in ("inf", "sup"):
        return [one_way, best, law("extreme is tight", extreme, extreme.body.replacing(extreme.index, point))]
    attained = detach(law("extreme attained", extreme), exists)
    return [one_way, attained, place.knowledge.instance(best, place_of(extreme))]


def _value_of(place: StepPlace, extreme: Term) -> list[Theorem]:
    found = place.bare.remembered(("attained", extreme), partial(_attained, place.bare, extreme))
    return parts_of(filter(None, [found]))


def has_an_extreme(place: StepPlace, need: Term) -> Theorem | None:
    """For the goal `exists(min(...))`."""
    if need.args[0].op not in _VALUES or not is_extreme(need.args[0]):
        return None
    found = _value_of(place, need.args[0])
    return found[0] if found else empty_or_not(place, need, partial(has_an_extreme, need=need))


def where_it_is_attained(place: StepPlace, goal: Term) -> Theorem | None:
    extremes = [atom for atom in atoms_of(goal) if atom.op in _VALUES and is_extreme(atom)]
    values = [found[1] for each in extremes if (found := _value_of(place, each))]
    return by_way_of(place, goal, values)
