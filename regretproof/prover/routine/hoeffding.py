"""Hoeffding's inequality, cited for one tail of a sum or a mean of independent terms with one range and one mean."""

from __future__ import annotations

from functools import partial
from typing import NamedTuple

from regretproof.logic.terms import INEQUALITIES, ONE, Term, app, num, subterms
from regretproof.prover.kernel.rules import Theorem
from regretproof.prover.routine.chances import chances_in, in_order
from regretproof.prover.routine.instances import in_range, tidy_index
from regretproof.prover.routine.places import StepPlace, claims_of, sides_of
from regretproof.prover.routine.signs import by_signs
from regretproof.prover.routine.views import by_adding_up, closing, from_definitions
from regretproof.prover.wide.shapes import changed, swapped
from regretproof.prover.wide.theories.chance.clauses import comparisons
from regretproof.prover.wide.theories.chance.events import excess
from regretproof.prover.wide.theories.chance.independence import equation_in, long_product_rule, sequence
from regretproof.prover.wide.theories.chance.moments import HOEFFDINGS_LEMMA, MOMENT_OF_A_SUM
from regretproof.prover.wide.theories.chance.naming import unfolded
from regretproof.prover.wide.theories.chance.ranges import extent
from regretproof.prover.wide.theories.chance.shadows import constant_part, divided, has_constant_ends, sign_of, summands
from regretproof.prover.wide.theories.chance.steps import Rule

_T = "for t in m..n"
_CENTRED = Rule(
    "E(exp(c*(Z - x))) <= exp(p)",
    ["E(exp(c*Z)) <= exp(c*E(Z) + p)", "E(Z) = x"],
    ["E(exp(c*Z)) <= exp(c*x + p)"],
)
_COLLECTED = Rule(f"sum(c*(a[t] - x) {_T}) = c*(sum(a[t] {_T}) - (n - m + 1)*x)", ["m <= n"])
_COUNTED = Rule(f"sum(p {_T}) = (n - m + 1)*p", ["m <= n"])
_TAIL = {
    side: Rule(
        f"Pr({side}*Z >= u) <= exp(-2*u^2/(k*w^2))",
        [
            *("k > 0", "w > 0", "u >= 0", "E(exp(A)) <= exp(p)"),
            *(f"A = {side}*4*u/(k*w^2)*Z", f"p = k*(({side}*4*u/(k*w^2))^2*w^2/8)"),
        ],
        [
            f"(1 if {side}*Z >= u else 0) <= exp(-4*u^2/(k*w^2))*exp(A)",
            f"Pr({side}*Z >= u) <= exp(-4*u^2/(k*w^2))*E(exp(A))",
        ],
    )
    for side in (1, -1)
}


class _Deviation(NamedTuple):
    """The event that `side*(total - length*mean) >= distance`, where each term lies between `low` and `high`."""

    side: int
    total: Term
    length: Term
    mean: Term
    distance: Term
    low: Term
    high: Term

    @property
    def bound(self) -> Term:
        return app("exp", divided(num(-2) * self.distance**2, self.length * (self.high - self.low) ** 2))


def by_hoeffding(place: StepPlace, goal: Term) -> Theorem | None:
    op, low, _ = sides_of(goal)
    if op == "=" or not any(part.op == "independent" for part in subterms(*claims_of(place.givens.declarations))):
        return None
    tails = {chance: found for chance in chances_in(low) if (found := _deviation(place, chance.args[0]))}
    rest = place.prove(swapped(goal, {chance: each.bound for chance, each in tails.items()})) if tails else None
    if rest is None:
        return None
    bounds = [
        place.bare.remembered(("tail", each), partial(_bound_on, place.bare, each, tails[each])) for each in tails
    ]
    facts = [rest, *filter(None, bounds)]
    return closing(place, goal, facts) if all(bounds) else None


def _length(total: Term) -> Term:
    return tidy_index(total.last - total.first + 1)


def _deviation(place: StepPlace, event: Term) -> _Deviation | None:
    if event.op not in INEQUALITIES:
        return None
    known = place.givens.knowledge
    gap = excess(unfolded(known, event))
    parts = [each for each in summands(gap) if each.factors]
    if len(parts) != 1 or len(parts[0].factors) != 1 or not (side := sign_of(parts[0].coefficient)):
        return None
    scale, (total,) = parts[0]
    if total.op != "sum" or not has_constant_ends(total) or (ends := extent(known, total.body)) is None:
        return None
    mean = next((each.value for each in comparisons(known, app("E", total.body)) if not each.side), None)
    if mean is None or any(total.index.name in each.free for each in (mean, *ends)):
        return None
    level = changed(constant_part(gap), lambda part: _length(part) if part.op == "sum" and part.body is ONE else None)
    distance = divided(-level - scale * _length(total) * mean, num(side) * scale)
    return _Deviation(side, total, _length(total), mean, distance, *ends)


def _bound_on(place: StepPlace, chance: Term, tail: _Deviation) -> Theorem | None:
    total, nothing = tail.total, place.knowledge.only(place.givens.declarations)
    (m, n), count, width = total.ends, total.last - total.first + 1, tail.high - tail.low
    rate = (ONE if tail.side > 0 else -ONE) * 4 * tail.distance / (count * width**2)
    exponent, share = total.with_body(rate * (total.body - tail.mean)), rate**2 * width**2 / 8
    signs = [by_signs(place, each) for each in (app(">", count, 0), app(">", width, 0))]
    signs.append(by_signs(place, sign := app(">=", tail.distance, 0)) or from_definitions(place, sign))
    if not all(signs):
        return None
    each = place.for_each([total.range], total.body, partial(_moment, tail=tail, rate=rate))
    factors = each and long_product_rule(place.knowledge, app("prod", *total.range, app("exp", exponent.body)))
    values = {"A": sequence(exponent), "p": sequence(total, share)}
    moment = MOMENT_OF_A_SUM.apply(nothing, each, equation_in(factors), m=m, n=n, **values)
    filled = moment and in_range(place, app("<=", m, n))
    collected = _COLLECTED.apply(nothing, filled, a=sequence(total), c=rate, x=tail.mean, m=m, n=n)
    counted = _COUNTED.apply(nothing, filled, p=share, m=m, n=n)
    if not (moment and collected and counted):
        return None
    found = _TAIL[tail.side].apply(
        nothing,
        *(*signs, moment, collected, counted),
        **{"Z": total - count * tail.mean, "A": collected.claim.args[0], "p": counted.claim.args[0]},
        **{"u": tail.distance, "k": count, "w": width},
    )
    order = found and in_order(place, chance.args[0], found.claim.args[0].args[0])
    same = order and found and by_signs(place, app("=", found.claim.args[1], tail.bound))
    return same and nothing.only([found, order, same]).core(app("<=", chance, tail.bound), 0)


def _moment(place: StepPlace, term: Term, tail: _Deviation, rate: Term) -> Theorem | None:
    """Hoeffding's lemma is the library's, whichever lemmas are on offer. Sizing says if the inequality may be cited."""
    known, session = place.knowledge.only(place.givens.declarations), place.knowledge.search.session
    ranges = by_signs(place, app("and", app("<=", tail.low, term), app("<=", term, tail.high)))
    on_offer, session.lemmas = session.lemmas, place.givens.library
    try:
        lemma = HOEFFDINGS_LEMMA.apply(known, ranges, c=rate, Z=term, a=tail.low, b=tail.high)
    finally:
        session.lemmas = on_offer
    mean = by_adding_up(place, app("=", app("E", term), tail.mean))
    share = rate**2 * (tail.high - tail.low) ** 2 / 8
    return _CENTRED.apply(known, lemma, mean, c=rate, Z=term, x=tail.mean, p=share)
