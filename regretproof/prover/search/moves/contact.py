"""A function of one variable that touches zero, to any order.

Beside a point of contact, the first derivative that does not vanish there has a sign by ball arithmetic, and the mean
value theorem carries it back to the function. Toward infinity the same is done with a polynomial in exponentials.
Between these stretches the function has room to spare, which is what balls need.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cache
from itertools import pairwise

import numpy as np

from regretproof.logic.normal import expand, normal
from regretproof.logic.terms import ZERO, Term, app, conjunction, num, var
from regretproof.prover.kernel.calculus import derivative, positive_on, regular
from regretproof.prover.kernel.rules import (
    Theorem,
    assume,
    discharge,
    increasing,
    instantiate,
    on_box,
    slope_condition,
)
from regretproof.prover.search.algebra import PLAIN, atoms, exp_parts, exponent, is_algebraic, relation, replace
from regretproof.prover.search.derived_rules import hence
from regretproof.prover.search.engine.context import Context
from regretproof.prover.search.engine.goals import Goal, ProofMove, prove, prove_all
from regretproof.prover.search.limits import LIMITS
from regretproof.prover.search.standard_facts import fact
from regretproof.prover.search.support.functions import X, values_on_grid
from regretproof.prover.search.support.intervals import LOWER, UPPER, numeric_endpoint

_LIKELY_POINTS = sorted(
    {Fraction(top, bottom) for bottom in (1, 2, 3, 4) for top in range(-4 * bottom, 4 * bottom + 1)}
)
_POINT = var("x''")  # the far end of an interval over which X ranges
_FAR = 1e3  # where exponents are compared


def from_points_of_contact(goal: Goal) -> Iterator[ProofMove]:
    ctx, inside = goal.ctx, atoms(goal.term)
    if all(map(is_algebraic, inside)):
        return
    functions = ((atom, replace(goal.term, atom, X)) for atom in inside if atom.op in PLAIN)
    x, f = next(((atom, f) for atom, f in functions if f.free == {X.name}), (None, ZERO))
    if x is None:
        return
    cover = _SignCover(ctx, x, normal(f), goal.strict)
    low, high = numeric_endpoint(ctx, x, LOWER), numeric_endpoint(ctx, x, UPPER)
    zeros = cover.zeros(low, high)
    has_tail = None in (low, high) and _is_exponential_polynomial(cover.f)
    if len(zeros) > LIMITS.contact_points or not (zeros or has_tail):
        return
    is_covered = cache(lambda: cover.extend_over(low, high, zeros))

    def run(budget: float) -> Theorem | None:
        if not is_covered():
            return None
        needs = [app(op, x, end) for op, end in ((">=", low), ("<=", high)) if end is not None]
        needs += [app("!=", x, zero) for zero in zeros if goal.strict]
        needs += [app("implies", stretch, goal.formula) for stretch in cover.left_open]
        return prove_all(ctx, goal.formula, needs, budget, *[instantiate(known, {X.name: x}) for known in cover.shown])

    def close(budget: float) -> Theorem | None:
        is_free = ctx.session.budget >= LIMITS.contact_free_from_budget and is_covered() and not cover.left_open
        return run(budget) if is_free else None

    if cover.leaves_nothing_open(low, high):
        yield ProofMove(0, close, "Taylor")
    elif not _has_polynomial_exponents(cover.f):  # its logarithm is the better function
        return
    yield ProofMove(1, run, "Taylor")


def _has_polynomial_exponents(f: Term) -> bool:
    return all(atom is X for part in exp_parts(f) for atom in atoms(exponent(part)) if atom.free)


def _is_exponential_polynomial(f: Term) -> bool:
    return all(atom is X or atom.op == "exp" for atom in atoms(f) if atom.free) and _has_polynomial_exponents(f)


def _is_positive_at(f: Term, point: Fraction) -> bool:
    return positive_on(f, {X: (point, point)}, 1)


def _halving(anchor: Fraction, step: Fraction) -> list[Fraction]:
    """Points ever nearer to the anchor."""
    return [anchor + step / (1 << k) for k in range(LIMITS.contact_halvings)]


def _box(a: Fraction, b: Fraction) -> dict[Term, tuple[Fraction, Fraction]]:
    return {X: (min(a, b), max(a, b))}


@dataclass(frozen=True)
class _AnchoredStretch:
    """From an anchor to an end, if there is one. The way is 1 to the right and -1 to the left."""

    anchor: Fraction
    way: int
    end: Fraction | None

    def holds(self, point: Term, strict: bool) -> Term:
        """That the point is in the stretch, and if `strict`, not at the anchor."""
        past = relation((point - self.anchor) * self.way, strict)
        return past if self.end is None else app("and", past, app(">=", (num(self.end) - point) * self.way, 0))

    def rise(self, f: Term, strict: bool, *known: Theorem) -> Theorem:
        """That f(X) has its sign on the stretch. It is `known` that f is smooth, starts at 0 or more, and rises."""
        op, point = ">" if strict else ">=", _POINT
        inside = self.holds(point, strict)
        ends = (num(self.anchor), point)[:: self.way]
        rising = normal(f * self.way)
        condition = hence(slope_condition(rising, X, ends[0], ends[1], op), assume(inside), *known)
        higher = increasing(rising, X, ends[0], ends[1], op, condition)
        shown = hence(relation(f.replacing(X, point), strict), higher, assume(inside), *known)
        return instantiate(discharge(inside, shown), {point.name: X})


@dataclass
class _SignCover:
    """What is shown of f(X) so far, stretch by stretch, and the stretches of x that are left to other moves."""

    ctx: Context
    x: Term
    f: Term
    strict: bool
    shown: list[Theorem] = field(default_factory=list)
    left_open: list[Term] = field(default_factory=list)

    def zeros(self, low: Fraction | None, high: Fraction | None) -> list[Fraction]:
        """The ends and the simple fractions at which f is smooth and exactly zero."""
        points = [p for p in _LIKELY_POINTS if (low is None or low < p) and (high is None or p < high)]
        points += [end for end in (low, high) if end is not None]
        values = values_on_grid(self.f, {X: np.array(points, dtype=float)})
        small = [p for p, value in zip(points, values, strict=True) if abs(value) < LIMITS.box_margin ** (1 / 3)]
        return [p for p in small if self._is_smooth_at(p) and self._vanishes(self.f, p)]

    def leaves_nothing_open(self, low: Fraction | None, high: Fraction | None) -> bool:
        return all(
            _is_exponential_polynomial(self.f) if end is None else self._is_smooth_at(end) for end in (low, high)
        )

    def _is_smooth_at(self, point: Fraction) -> bool:
        return all(_is_positive_at(g * g + 1, point) for g in (self.f, derivative(self.f, X)))

    def _vanishes(self, g: Term, point: Fraction) -> bool:
        if _is_positive_at(g, point) or _is_positive_at(-g, point):
            return False
        return self.ctx.simple(g.replacing(X, num(point))) is ZERO

    def extend_over(self, low: Fraction | None, high: Fraction | None, zeros: list[Fraction]) -> bool:
        points = sorted({*zeros, *[end for end in (low, high) if end is not None]}) or [Fraction(0)]
        stops = [*([None] if low is None else []), *points, *([None] if high is None else [])]
        for a, b in pairwise(stops):
            start, finish = self._leave(a, b, 1, zeros), self._leave(b, a, -1, zeros)
            if start is None or finish is None:
                return False
            if start < finish:
                between = on_box(self.f, _box(start, finish), LIMITS.box_pieces)
                if between is None:
                    return False
                self.shown.append(between)
        return True

    def _leave(self, here: Fraction | None, other: Fraction | None, way: int, zeros: list[Fraction]) -> Fraction | None:
        """Deal with the stretch from one stop toward the next, and give the point at which balls take over."""
        self.ctx.session.tick()
        if here is None:
            return self._from_infinity(other or Fraction(0), -way)
        room = Fraction(4) if other is None else abs(other - here)
        if here in zeros:
            return self._from_contact(here, way, room)
        if self._is_smooth_at(here):
            return here
        cut = self._past_turns(_halving(here, way * min(room, Fraction(1)) / 4))
        self.left_open.append(app("<=", (self.x - cut) * way, 0))
        return cut

    def _past_turns(self, points: list[Fraction]) -> Fraction:
        """The first of the points from which on the slope keeps its sign."""
        rising = [_is_positive_at(derivative(self.f, X), point) for point in points]
        return next(point for place, point in enumerate(points) if len(set(rising[place:])) == 1)

    def _from_contact(self, anchor: Fraction, way: int, room: Fraction) -> Fraction | None:
        chain = [self.f]
        while self._vanishes(chain[-1], anchor):
            self.ctx.session.tick(len(expand(chain[-1])))
            if len(chain) > LIMITS.contact_order or len(expand(chain[-1])) > LIMITS.derivative_monomials:
                return None
            chain.append(normal(derivative(chain[-1], X) * way))
        if not _is_positive_at(chain[-1], anchor):
            return None
        for end in _halving(anchor, way * room):
            self.ctx.session.tick(LIMITS.near_pieces)
            if _is_positive_at(chain[-1], end) and (sign := on_box(chain[-1], _box(anchor, end), LIMITS.near_pieces)):
                break
        else:
            return None
        stretch = _AnchoredStretch(anchor, way, end)
        smooth = self._smooth(stretch, chain[:-1])
        if smooth is None:
            return None
        for g in reversed(chain[:-1]):
            self.ctx.session.tick()
            sign = stretch.rise(g, self.strict, sign, smooth, self.ctx.simplify(g.replacing(X, num(anchor))))
        self.shown.append(sign)
        return end

    def _smooth(self, stretch: _AnchoredStretch, functions: list[Term]) -> Theorem | None:
        """That the functions are smooth on the stretch, ends and all."""
        point = self.ctx.session.fresh("x", integer=False)
        inside = stretch.holds(point, strict=False)
        low, high = (num(stretch.anchor), None if stretch.end is None else num(stretch.end))[:: stretch.way]
        conditions = conjunction(regular(g, X, smooth=True) for g in functions).replacing(X, point)
        shown = prove(self.ctx.introducing(point, low, high, inside), conditions, 0)
        return instantiate(discharge(inside, shown), {point.name: X}) if shown else None

    def _from_infinity(self, last: Fraction, way: int) -> Fraction | None:
        points = [last + (way << k) for k in range(LIMITS.contact_halvings)]
        chain = self._tail_chain(way) if _is_exponential_polynomial(self.f) else []
        starts = (point for point in points if all(_is_positive_at(g, point) for g, _ in chain))
        start = next(starts, None) if chain else None
        if start is None:
            cut = self._past_turns(points)
            self.left_open.append(app(">=", (self.x - cut) * way, 0))
            return cut
        stretch, known = _AnchoredStretch(start, way, None), list[Theorem]()
        for g, lowest in reversed(chain):
            self.ctx.session.tick()
            at_start = on_box(g.replacing(X, num(start)), {}, 1)
            if at_start is None:
                return None
            known = [stretch.rise(g, True, at_start, *known) if g.free else at_start]
            known.append(fact("exp-scale", x=lowest, y=g))
        self.shown += known
        return start + way

    def _tail_chain(self, way: int) -> list[tuple[Term, Term]]:
        """Divide by the exponential that grows least, differentiate, and so on down to a constant.

        Each link is a function g and the exponent u that was divided out, so exp(u)*g is the slope of the link before.
        """
        chain, g = [], self.f
        for _ in range(LIMITS.tail_derivatives):
            self.ctx.session.tick(len(expand(g)))
            exponents = [_moving(exponent(part)) for part in exp_parts(g)]
            lowest = min(exponents, key=lambda u: values_on_grid(u, {X: np.array([way * _FAR])})[0], default=ZERO)
            g = normal(g * app("exp", -lowest))
            chain.append((g, lowest))
            if not g.free:
                return chain
            g = normal(derivative(g, X) * way)
        return []


def _moving(u: Term) -> Term:
    """A polynomial in X without its constant term."""
    return normal(u - u.replacing(X, ZERO))
