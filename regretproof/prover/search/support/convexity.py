"""Jensen's inequality for any function of the terms: add up its tangent at their mean."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import islice, permutations, product

from regretproof.logic.normal import normal
from regretproof.logic.terms import ONE, ZERO, Term, app, conjunction, substitute, subterms
from regretproof.prover.kernel.calculus import NotSmoothError, derivative, regular
from regretproof.prover.kernel.rules import Theorem, assume, discharge, increasing, instantiate, slope_condition
from regretproof.prover.search.algebra import (
    CHOICES,
    PLAIN,
    atoms,
    branches,
    linear_in,
    relation,
    replace,
    sequences_in,
)
from regretproof.prover.search.derived_rules import hence
from regretproof.prover.search.engine.context import Context
from regretproof.prover.search.engine.goals import Goal, ProofMove, prove, prove_all
from regretproof.prover.search.limits import LIMITS
from regretproof.prover.search.standard_facts import about, fact
from regretproof.prover.search.support.functions import X
from regretproof.prover.search.support.intervals import LOWER, UPPER, endpoints
from regretproof.prover.search.support.new_facts import with_new_fact
from regretproof.prover.search.support.sums_in_sight import Summand, SumsInSight, product_of, written_factors


@dataclass(frozen=True)
class _WeightedValue:
    """A term of a sum as `weight * function(argument)`."""

    weight: Term
    argument: Term
    function: Term  # in X

    def at(self, value: Term) -> Term:
        return substitute(self.function, {X.name: value})


@dataclass(frozen=True)
class _End:
    """One end of an interval."""

    value: Term
    side: int
    strict: bool

    def bounding(self, point: Term, strict: bool = False) -> Term:
        return relation((point - self.value) * self.side, self.strict or strict)


def _readings(sight: SumsInSight, body: Term) -> Iterator[_WeightedValue]:
    factors = written_factors(body)
    parts = [part for part in subterms(body) if part.sort is body.sort and sight.varies(part) and sequences_in(part)]
    for argument in parts[1:]:
        changed = [replace(factor, argument, X) for factor in factors]
        function = product_of([factor for factor in changed if X.name in factor.free])
        if X.name in function.free and not sight.varies(function):
            yield _WeightedValue(
                product_of([factor for factor in changed if X.name not in factor.free]), argument, function
            )
    # The terms of a divergence, such as p*log(p/q), are q*f(p/q).
    entries = [part for part in parts if part.op == "at"]
    for top, bottom in permutations(entries, 2) if len(entries) == 2 else ():
        reading = _WeightedValue(bottom, top / bottom, replace(replace(body, top, X), bottom, ONE))
        if not sight.varies(reading.function) and sight.inner.allows(
            app("and", app(">", bottom, 0), app("=", body, bottom * reading.at(top / bottom)))
        ):
            yield reading


def by_jensen(goal: Goal, sight: SumsInSight) -> Iterator[ProofMove]:
    for summand in sight.sums:
        if summand.body.size <= LIMITS.convex_function_size:
            moves = (move for reading in _readings(sight, summand.body) for move in _by(goal, sight, summand, reading))
            yield from islice(moves, LIMITS.convex_readings)


def _by(goal: Goal, sight: SumsInSight, summand: Summand, reading: _WeightedValue) -> Iterator[ProofMove]:
    ctx = sight.ctx
    ctx.session.tick()
    weights, moment = sight.total(reading.weight), sight.total(reading.weight * reading.argument)
    if linear_in(reading.function, X):
        return
    if not sight.inner.allows(app(">=", reading.weight, 0)) or not ctx.allows(app(">", weights, 0)):
        return
    total, limit = sight.total(summand.body), weights * reading.at(moment / weights)
    signs = [sign for sign in (1, -1) if ctx.allows(relation((total - limit) * sign, strict=False))]
    if len(signs) != 1 or (summand.places and not sight.survives(summand, limit)):
        return
    if sight.has_every_total_of(weights + moment) and (reason := _reason(sight, reading, signs[0])):
        claim = conjunction([app(">", weights, 0), relation((total - limit) * signs[0], strict=False)])
        yield from with_new_fact(goal, "convexity", [claim], partial(reason, claim))


def _reason(sight: SumsInSight, reading: _WeightedValue, sign: int) -> Callable[[Term, float], Theorem | None] | None:
    """How to show that the terms are above the tangent: by the second derivative, or else by the search."""
    ctx = sight.ctx
    weights = sight.total(reading.weight)
    mean = sight.total(reading.weight * reading.argument) / weights
    if curve := _convex_stretch(sight, reading, sign):
        function, slope, each = curve.function, curve.slope, partial(curve.above_tangent, sight, reading.argument, mean)
    else:
        function, each = normal(reading.function * sign), None
        try:
            slope = _slope(function)
        except NotSmoothError:
            return None
    gap = _above_tangent(function, slope, reading.argument, mean)
    if each is None and not sight.inner.allows(gap):
        return None

    def reason(claim: Term, budget: float) -> Theorem | None:
        weighted = sight.total(reading.weight * gap.args[0])

        def term(inner: Context, _: Term) -> Theorem | None:
            above = each(budget) if each else prove(inner, gap, budget)
            if above is None:
                return None
            sign = fact("product-sign", x=reading.weight, y=gap.args[0])
            needs = [app(">=", reading.weight, 0)]
            return prove_all(inner, relation(weighted.body, strict=False), needs, budget, above, sign)

        positive = prove(ctx, app(">", weights, 0), budget)
        terms = ctx.for_each(*sight.ends, term) if positive else None
        if positive is None or terms is None:
            return None
        # The slope drops out, since the terms' weighted distances from their mean add up to 0.
        level = substitute(slope, {X.name: mean}) * sight.total(reading.weight * reading.argument)
        known = fact("product-zero", x=level, y=weights * (ONE / weights) - 1), fact("inverse", x=weights)
        values = sight.total(reading.weight * substitute(function, {X.name: reading.argument}))
        jensen = relation(values - weights * substitute(function, {X.name: mean}), strict=False)
        shown = hence(jensen, positive, terms, fact("sum-sign", **about(weighted)), *known)
        return prove_all(ctx, claim, [app("implies", jensen, claim)], budget, shown)

    return reason


def _slope(function: Term) -> Term:
    """The derivative, or at a corner that of one of the two sides."""
    for atom in atoms(function):
        if atom.op in CHOICES and X.name in atom.free:
            pieces = [
                (condition, _slope(normal(replace(function, atom, value)))) for condition, value in branches(atom)
            ]
            slope = pieces[-1][1]
            for condition, piece in reversed(pieces[:-1]):
                slope = app("if", condition, piece, slope)
            return slope
    return normal(derivative(function, X))


def _above_tangent(function: Term, slope: Term, point: Term, contact: Term) -> Term:
    there, level, rise = (
        substitute(f, {X.name: x}) for f, x in ((function, point), (function, contact), (slope, contact))
    )
    return relation(there - level - rise * (point - contact), strict=False)


def _ends(sight: SumsInSight, argument: Term, side: int) -> list[_End]:
    """Constants that the argument is known not to pass, the tightest first."""
    inner, simple = sight.inner, sight.inner.simple(argument)
    stated = list(endpoints(inner, simple, side)) if simple.op in PLAIN else []
    found: list[_End] = []
    for value in dict.fromkeys([*stated[:1], ONE if side == UPPER else ZERO, ZERO]):
        options = [] if sight.varies(value) else [_End(value, side, strict) for strict in (True, False)]
        found += islice((end for end in options if inner.holds(end.bounding(argument))), 1)
    return found


def _convex_stretch(sight: SumsInSight, reading: _WeightedValue, sign: int) -> _ConvexStretch | None:
    """An interval of the arguments on which the samples bear out the second derivative. Few ends are best."""
    if any(atom.op in CHOICES and X.name in atom.free for atom in atoms(normal(reading.function))):
        return None
    sides = ([(), *[(end,) for end in _ends(sight, reading.argument, side)]] for side in (LOWER, UPPER))
    for ends in sorted((low + high for low, high in product(*sides)), key=len):
        inside, point, _ = _between(sight.ctx, ends, strict=True)
        function = normal(replace(inside.simple(reading.at(point) * sign), point, X))
        try:
            curve = _ConvexStretch(sight.ctx, ends, function, normal(derivative(function, X)))
            if inside.allows(curve.bends(point)):
                return curve
        except NotSmoothError:
            continue
    return None


def _between(ctx: Context, ends: tuple[_End, ...], strict: bool) -> tuple[Context, Term, Term]:
    """A context with a new point between the ends; the point; and the formula that says so."""

    def build() -> tuple[Context, Term, Term]:
        point = ctx.session.fresh("x", integer=False)
        low, high = (next((end.value for end in ends if end.side == side), None) for side in (LOWER, UPPER))
        region = conjunction(end.bounding(point, strict) for end in ends)
        return ctx.introducing(point, low, high, region), point, region

    return ctx.keep(("between", ends, strict), build)


@dataclass(frozen=True)
class _ConvexStretch:
    ctx: Context
    ends: tuple[_End, ...]
    function: Term  # in X
    slope: Term

    def bends(self, point: Term) -> Term:
        smooth = [regular(f, X, smooth=True) for f in (self.function, self.slope)]
        return substitute(conjunction([*smooth, app(">=", derivative(self.slope, X), 0)]), {X.name: point})

    def _throughout(
        self, ends: tuple[_End, ...], strict: bool, claim: Callable[[Term], Term], budget: float
    ) -> Callable[[Term], Theorem] | None:
        """For any point, that the claim holds if the point is between the ends."""
        inside, point, region = _between(self.ctx, ends, strict)
        shown = prove(inside, claim(point), budget)
        return (lambda value: instantiate(discharge(region, shown), {point.name: value})) if shown else None

    def above_tangent(self, sight: SumsInSight, argument: Term, mean: Term, budget: float) -> Theorem | None:
        """The mean value theorem twice: the slope never falls, so the gap grows away from the point of contact."""

        def continuous(f: Term) -> Callable[[Term], Term]:
            return lambda point: substitute(regular(f, X, smooth=False), {X.name: point})

        # The point of contact must keep off an end at which the slope has no value.
        sloped = tuple(
            _End(end.value, end.side, end.strict or not self.ctx.allows(continuous(self.slope)(end.value)))
            for end in self.ends
        )
        inside = prove(sight.inner, conjunction(end.bounding(argument) for end in self.ends), budget)
        touches = prove(self.ctx, conjunction(end.bounding(mean) for end in sloped), budget)
        unbroken = self._throughout(self.ends, False, continuous(self.function), budget)
        has_slope = self._throughout(sloped, False, continuous(self.slope), budget)
        bends = self._throughout(self.ends, True, self.bends, budget)
        if not (inside and touches and unbroken and has_slope and bends):
            return None
        u, m, y, z = (self.ctx.session.fresh("x", integer=False) for _ in range(4))
        placed = conjunction([*[end.bounding(u) for end in self.ends], *[end.bounding(m) for end in sloped]])
        between = conjunction(end.bounding(y, strict=True) for end in self.ends)

        def rises(f: Term, x: Term, ends: tuple[Term, ...], *known: Theorem) -> Theorem:
            low, high = ends
            return increasing(f, x, low, high, ">=", hence(slope_condition(f, x, low, high, ">="), *known))

        halves = []
        for way in (1, -1):
            known = [has_slope(z), bends(z), assume(placed), assume(between)]
            steeper = discharge(between, rises(substitute(self.slope, {X.name: z}), z, (m, y)[::way], *known))
            gap = normal(_above_tangent(self.function, self.slope, y, m).args[0] * way)
            halves.append(rises(gap, y, (m, u)[::way], unbroken(y), bends(y), steeper, assume(placed)))
        general = discharge(placed, hence(_above_tangent(self.function, self.slope, u, m), *halves))
        instance = instantiate(general, {u.name: argument, m.name: mean})
        return hence(instance.claim.args[1], instance, inside, touches)
