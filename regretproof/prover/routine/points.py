"""Facts about every point of a region, taken at the points that a goal has."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import lru_cache, partial

from regretproof.logic.terms import Term, app, subterms
from regretproof.logic.wide_operators import REGION
from regretproof.prover.kernel.rules import Theorem
from regretproof.prover.kernel.wide.rules import detach
from regretproof.prover.routine.instances import instances
from regretproof.prover.routine.places import StepPlace, parts_of
from regretproof.prover.wide.theories.convexity.shapes import NAMES, closed_parts, key

_MAX_POINTS = 3  # for one variable


@lru_cache(maxsize=4096)
def is_about_points(formula: Term) -> bool:
    return any(part.op == "all" and part.domain.sort is REGION for part in subterms(formula))


def points_in(like: Term, *terms: Term) -> list[Term]:
    """Those at which a function is taken, or else the names, that have the dimension of this point or region."""
    closed = [part for term in terms for part in closed_parts(term) if not part.random]
    arguments = [arg for part in subterms(*terms) if part.op == "call" for arg in part.args[1:] if arg in closed]
    found = arguments or [part for part in closed if part.op in NAMES and not part.integer]
    return list({key(each): each for each in found if each.dimension is like.dimension}.values())


def lies_in(place: StepPlace, point: Term, region: Term) -> Theorem | None:
    """If a given or an assumption says so."""
    inside = app("member", point, region)

    def find() -> Theorem | None:
        said = [*place.givens.declarations, *place.givens.ranges]
        near = [each for each in said if not each.claim.free.isdisjoint(inside.free)]
        return place.knowledge.only([*instances(place, near, inside), *place.local]).core(inside, 0)

    return place.bare.remembered(inside, find)


def at_a_point(place: StepPlace, fact: Theorem, point: Term) -> Theorem | None:
    inside = lies_in(place, point, fact.claim.domain)
    return inside and detach(place.knowledge.instance(fact, point), inside)


def at_points(place: StepPlace, facts: Iterable[Theorem], *targets: Term) -> Iterator[Theorem]:
    """At the indices of the targets too."""
    for fact in instances(place, facts, *targets):
        if fact.claim.op == "all" and fact.claim.domain.sort is REGION:
            points = points_in(fact.claim.domain, *targets)
            here = list(filter(None, map(partial(at_a_point, place, fact), points)))[:_MAX_POINTS]
            yield from at_points(place, parts_of(here), *targets)
        elif len(fact.claim.args) != 2 or key(fact.claim.args[0]) is not key(fact.claim.args[1]):
            yield fact
