"""The derivative move: a function that is not negative at a point, and grows away from it, is not negative."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import partial

import numpy as np

from regretproof.logic.normal import expand, monomial_term, normal
from regretproof.logic.terms import ONE, ZERO, Term, app, conjunction, subterms, var
from regretproof.prover.kernel.calculus import NotSmoothError, derivative
from regretproof.prover.kernel.rules import Theorem, deduce, discharge, increasing, slope_condition
from regretproof.prover.search import arithmetic
from regretproof.prover.search.algebra import (
    PLAIN,
    atoms,
    cofactor,
    common_factor,
    divided,
    exp_parts,
    is_algebraic,
    is_root,
    linear_in,
    literal,
    relation,
    replace,
    top_atoms,
)
from regretproof.prover.search.context import Context
from regretproof.prover.search.goals import Goal, Move, prove
from regretproof.prover.search.simplify import tidy
from regretproof.prover.search.toolkit import hence

X = var("x'")  # stands for the variable while a function is being looked at


@dataclass(frozen=True)
class Curve:
    """The goal's term, perhaps divided by something positive, as a function of one of its atoms."""

    atom: Term
    function: Term  # in X
    slope: Term

    def at(self, value: Term) -> Term:
        return replace(self.function, X, value)


def limits(ctx: Context, atom: Term, side: int) -> list[tuple[Term, Theorem]]:
    """The lower limits (side 1) or upper limits (side -1) that the facts put on an atom, the tightest first."""

    def find() -> list[tuple[Term, Theorem]]:
        found = {}
        for known in arithmetic.related(ctx, atom):
            line = linear_in(known.claim.args[0], atom) if known.claim.op in (">=", ">") else None
            if line and (literal(line[0]) or 0) * side > 0:
                limit = normal(-line[1] / line[0])
                found[normal(limit + side) if known.claim.op == ">" and atom.integer and limit.integer else limit] = (
                    known
                )
        return sorted(found.items(), key=lambda item: -side * float(np.nansum(ctx.samples.values(item[0]))))

    return ctx.keep(("limits", atom, side), find)


def _difficulty(term: Term) -> float:
    moving = [atom for atom in atoms(term) if X.name in atom.free]
    mixed = X in top_atoms(term) and not all(map(is_algebraic, moving))  # x and exp(x) are worse than either
    return sum(0.2 if is_algebraic(atom) else 1 for atom in moving) + 0.03 * len(expand(term)) + mixed


def curves(goal: Goal) -> list[Curve]:
    """The goal as a function of each atom, those with the simplest derivative first."""
    ctx, found = goal.ctx, []
    hard = [atom for atom in atoms(goal.term) if atom.op in ("exp", "log")]
    for atom in dict.fromkeys(inner for outer in hard for inner in atoms(outer) if inner.op in (*PLAIN, "sum")):
        f = normal(replace(goal.term, atom, X))
        if any(X.name in part.free for part in atoms(f) if part.op == "at") or atom in subterms(f):
            continue
        forms = [f] + [f / monomial_term(part) for part in exp_parts(f) if X.name in monomial_term(part).free]
        # Alone, a logarithm or the variable itself is gone after one derivative.
        for log in [part for part in top_atoms(f) if part is X or (part.op == "log" and X.name in part.free)]:
            factor = cofactor(f, ((log, 1),))
            if X.name in factor.free and log not in top_atoms(factor) and (sign := ctx.sign(replace(factor, X, atom))):
                forms.append((log + (f - factor * log) / factor) * sign)
        for form in forms[:5]:
            try:
                found.append(Curve(atom, normal(form), normal(derivative(normal(form), X))))
            except NotSmoothError:
                break
    return sorted(found, key=lambda curve: _difficulty(curve.slope))[:6]


def _solutions(term: Term) -> Iterator[Term]:
    """Values of X at which the term is zero, where undoing one function after another finds them."""
    term = normal(term)
    for atom in [atom for atom in top_atoms(term) if atom.op == "/" and X.name in atom.free][:1]:
        slope = cofactor(term, ((atom, 1),))
        term = normal(slope + (term - slope * atom) * atom.args[1])
    common = tuple(factor for factor in common_factor(expand(term)) if len(expand(term)) > 1)
    poly = {divided(factors, common): c for factors, c in expand(term).items()}
    moving = {tuple(factor for factor in factors if X.name in factor[0].free) for factors in poly} - {()}
    if len(moving) != 1 or len(part := next(iter(moving))) != 1:
        return
    term = normal(sum((monomial_term(*item) for item in poly.items()), ZERO))
    ((atom, power),), slope = part, cofactor(term, part)
    value = -(term - slope * monomial_term(part)) / slope
    if atom.op == "exp":
        yield from _solutions(atom.args[0] * power - app("log", value))
        return
    value = value if power == 1 else value ** Fraction(1, int(power))
    if atom is X:
        yield normal(value)
    elif atom.op == "log" or is_root(atom):
        yield from _solutions(atom.args[0] - (app("exp", value) if atom.op == "log" else value ** (ONE / atom.args[1])))


def _anchors(ctx: Context, curve: Curve) -> Iterator[Term]:
    yield from (limit for side in (1, -1) for limit, _ in limits(ctx, curve.atom, side)[:2])
    yield from (ZERO, ONE)
    for atom in atoms(curve.function):
        if X.name in atom.free and atom.op == "log":
            yield from _solutions(atom.args[0] - 1)
    yield from (
        point
        for point in _solutions(curve.slope)
        if all(
            len(expand(a.args[1])) == 1 or not a.free or all(map(is_algebraic, atoms(a)))
            for a in atoms(point)
            if a.op == "/"
        )
    )
    yield from [atom for atom in atoms(curve.function) if atom.op in PLAIN and atom is not X and not atom.integer][:3]


@dataclass(frozen=True)
class _Side:
    """The stretch from an anchor to the variable, on one side of the anchor."""

    ctx: Context
    between: Context  # with `point` anywhere in `region`, which takes in the stretch
    point: Term
    region: Term
    known: list[Theorem]  # why it does
    low: Term
    high: Term
    rising: Term  # a function of `point` that should increase

    def prove(self, strict: bool, budget: float) -> Theorem | None:
        op = ">" if strict else ">="
        condition = slope_condition(self.rising, self.point, self.low, self.high, op)
        closed, opened = condition.args
        slope = prove(self.between, opened.args[1], budget)
        if slope is None:
            return None
        stretch = self.ctx.keep(
            ("stretch", self.point, self.low, self.high),
            lambda: self.ctx.introducing(self.point, self.low, self.high, closed.args[0]),
        )
        continuous = prove(stretch, closed.args[1], budget)
        if continuous is None:
            return None
        shown = hence(condition, discharge(closed.args[0], continuous), discharge(self.region, slope), *self.known)
        return increasing(self.rising, self.point, self.low, self.high, op, shown)


def _region(ctx: Context, anchor: Term, direction: int, ends: tuple[Term, ...]) -> tuple[Context, Term, Term]:
    point = ctx.session.fresh("x", integer=False)
    region = conjunction(app(">", gap * direction, 0) for gap in [point - anchor, *[end - point for end in ends]])
    low, high = (anchor, ends[0] if ends else None)[::direction]
    return ctx.introducing(point, low, high, region), point, region


def _side(ctx: Context, curve: Curve, anchor: Term, direction: int) -> _Side | None:
    x = curve.atom
    known = {end: fact for end, fact in limits(ctx, x, -direction) if end is not anchor}
    for ends in (tuple(known), (x,)):  # first with no mention of the variable itself, which keeps the subgoal small
        between, point, region = ctx.keep(
            ("region", anchor, direction, ends), partial(_region, ctx, anchor, direction, ends)
        )
        slope = replace(curve.slope, X, point) * direction
        undefined = np.isnan(between.samples.values(slope)).sum()
        if between.allows(app(">=", slope, 0)) and undefined <= 0.3 * len(between.samples):
            low, high = (anchor, x)[::direction]
            return _Side(ctx, between, point, region, [*known.values()], low, high, normal(curve.at(point) * direction))
    return None


def _from_anchor(
    goal: Goal, curve: Curve, anchor: Term, sides: list[_Side], placed: list[Theorem]
) -> Callable[[float], Theorem | None]:
    ctx, value = goal.ctx, curve.at(curve.atom)

    def run(budget: float) -> Theorem | None:
        # A strict goal needs a strict start, or else a strict rise.
        steep = goal.strict and not ctx.allows(relation(curve.at(anchor), strict=True))
        needs = [relation(curve.at(anchor), goal.strict and not steep)] + [app("!=", curve.atom, anchor)] * steep
        proofs = [prove(ctx, conjunction(needs), budget)]
        for side in sides:
            proofs.append(side.prove(steep, budget) if all(proofs) else None)
        if not all(proofs):
            return None
        shown = [*filter(None, proofs), *placed]
        return deduce(goal.formula, [*shown, tidy(ctx, relation(value, goal.strict))])

    return run


def derivatives(goal: Goal) -> Iterator[Move]:
    ctx = goal.ctx
    found = curves(goal)
    own = min((_difficulty(normal(replace(goal.term, curve.atom, X))) for curve in found), default=0)
    for rank, curve in enumerate(found):
        for anchor in dict.fromkeys(_anchors(ctx, curve)):
            ctx.session.tick()
            start = ctx.samples.values(curve.at(anchor))
            if not len(start) or np.isnan(start).mean() > 0.2 or not ctx.allows(app(">=", curve.at(anchor), 0)):
                continue
            anchor = ctx.simple(anchor)
            placed = {d: ctx.holds(app("<=", (curve.atom - anchor) * d, 0)) for d in (1, -1)}
            sides = [_side(ctx, curve, anchor, d) for d in (1, -1) if not placed[d]]
            if sides and all(sides):
                tight = np.nanmax(np.abs(start)) < 1e-9
                cost = 1 if (tight or _difficulty(curve.slope) < own) and rank < 4 else 2
                yield Move(
                    cost,
                    _from_anchor(goal, curve, anchor, [*filter(None, sides)], [*filter(None, placed.values())]),
                    "derivative",
                )
            elif any(sides) and np.nanmax(np.abs(start)) < 1e-9 and rank < 2:
                split = [app("<=", curve.atom, anchor), app(">=", curve.atom, anchor)]
                yield goal.split(2, split)
