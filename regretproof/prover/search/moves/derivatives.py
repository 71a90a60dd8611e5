"""The mean value theorem: a function that is not negative at an anchor, and grows away from it, is not negative."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import partial
from itertools import islice

import numpy as np

from regretproof.logic.normal import expand, monomial_term, normal, poly_term
from regretproof.logic.terms import ONE, ZERO, Term, app, ascending, conjunction
from regretproof.prover.kernel.rules import Theorem, deduce, discharge, increasing, slope_condition
from regretproof.prover.search.algebra import (
    PLAIN,
    atoms,
    coefficient,
    cofactor,
    common_factor,
    divided,
    is_algebraic,
    is_root,
    relation,
    replace,
    top_atoms,
)
from regretproof.prover.search.derived_rules import hence, right
from regretproof.prover.search.engine.context import Context
from regretproof.prover.search.engine.goals import Goal, ProofMove, prove
from regretproof.prover.search.engine.tidying import tidy
from regretproof.prover.search.limits import LIMITS
from regretproof.prover.search.support.functions import GoalFunction, X, difficulty, goal_functions
from regretproof.prover.search.support.intervals import LOWER, UPPER, endpoints

_RIGHT, _LEFT = 1, -1


def from_anchors(goal: Goal) -> Iterator[ProofMove]:
    ctx = goal.ctx
    functions = goal_functions(goal)
    own_difficulty = min((difficulty(normal(replace(goal.term, f.atom, X))) for f in functions), default=0)
    for rank, f in enumerate(functions):
        for guess in dict.fromkeys(_anchors(ctx, f)):
            ctx.session.tick()
            start = ctx.samples.values(f.at(guess))
            if not len(start) or np.isnan(start).mean() > LIMITS.undefined_anchor_share:
                continue
            if not ctx.allows(app(">=", f.at(guess), 0)):
                continue
            anchor = ctx.simple(guess)
            is_tight = np.nanmax(np.abs(start)) < LIMITS.tight
            ruled_out = {way: ctx.holds(app("<=", (f.atom - anchor) * way, 0)) for way in (_RIGHT, _LEFT)}
            stretches = [_stretch(ctx, f, anchor, way) for way, proof in ruled_out.items() if not proof]
            if stretches and all(stretches):
                is_promising = (is_tight or difficulty(f.slope) < own_difficulty) and rank < LIMITS.cheap_functions
                known = list(filter(None, ruled_out.values()))
                run = partial(_prove_from_anchor, goal, f, anchor, list(filter(None, stretches)), known)
                yield ProofMove(1 if is_promising else 2, run, "derivative")
            elif any(stretches) and is_tight and rank < LIMITS.split_functions:
                yield goal.split(2, [app("<=", f.atom, anchor), app(">=", f.atom, anchor)])


def of_quotients(goal: Goal) -> Iterator[ProofMove]:
    """Clearing the denominators may spoil a derivative that is simple, such as that of tanh."""
    low, high = ascending(goal.formula)
    simple = goal.ctx.simplify(high - low)
    if any(not all(map(is_algebraic, atoms(inverse))) for inverse in top_atoms(right(simple), "/") if inverse.free):
        uncleared = Goal(goal.ctx, relation(right(simple), goal.formula.op in ("<", ">")))
        for move in from_anchors(uncleared):
            if move.name == "derivative":
                yield ProofMove(move.cost, partial(_restated, goal, move, simple), move.name)


def _restated(goal: Goal, move: ProofMove, equation: Theorem, budget: float) -> Theorem | None:
    shown = move.run(budget)
    return hence(goal.formula, shown, equation) if shown else None


def _anchors(ctx: Context, f: GoalFunction) -> Iterator[Term]:
    """Where the function may be least: the ends, 0 and 1, a logarithm's zero, a critical point, another name."""
    for side in (LOWER, UPPER):
        yield from islice(endpoints(ctx, f.atom, side), LIMITS.anchor_limits)
    yield from (ZERO, ONE)
    for atom in atoms(f.term):
        if X.name in atom.free and atom.op == "log":
            yield from _zeros(atom.args[0] - 1)
    for point in _zeros(f.slope):
        if all(_is_easily_cleared(atom) for atom in atoms(point) if atom.op == "/"):
            yield point
    names = [atom for atom in atoms(f.term) if atom.op in PLAIN and atom is not X and not atom.integer]
    yield from names[: LIMITS.anchor_names]


def _is_easily_cleared(inverse: Term) -> bool:
    return len(expand(inverse.args[1])) == 1 or not inverse.free or all(map(is_algebraic, atoms(inverse)))


def _zeros(term: Term) -> Iterator[Term]:
    """Values of X at which the term is zero, where undoing one function after another finds them."""
    term = normal(term)
    if inverse := next((atom for atom in top_atoms(term, "/") if X.name in atom.free), None):
        numerator = coefficient(term, inverse)
        term = normal(numerator + (term - numerator * inverse) * inverse.args[1])
    common = common_factor(expand(term)) if len(expand(term)) > 1 else ()
    poly = {divided(factors, common): c for factors, c in expand(term).items()}
    moving = {tuple((atom, power) for atom, power in factors if X.name in atom.free) for factors in poly} - {()}
    if [len(part) for part in moving] != [1]:
        return
    (part,) = moving
    ((atom, power),) = part
    term = normal(poly_term(poly))
    slope = cofactor(term, part)
    value = -(term - slope * monomial_term(part)) / slope
    if atom.op == "exp":
        yield from _zeros(atom.args[0] * power - app("log", value))
        return
    if power != 1:
        value **= Fraction(1, int(power))
    if atom is X:
        yield normal(value)
    elif atom.op == "log":
        yield from _zeros(atom.args[0] - app("exp", value))
    elif is_root(atom):
        yield from _zeros(atom.args[0] - value ** (ONE / atom.args[1]))


@dataclass(frozen=True)
class _AnchoredInterval:
    """The interval between an anchor and the variable, on one side of the anchor."""

    ctx: Context
    in_region: Context  # with `point` anywhere in `region`, which takes in the stretch
    point: Term
    region: Term
    known: list[Theorem]  # why it does
    low: Term
    high: Term
    rising: Term  # a function of `point` that should increase

    def prove(self, strict: bool, budget: float) -> Theorem | None:
        op = ">" if strict else ">="
        condition = slope_condition(self.rising, self.point, self.low, self.high, op)
        (closed_interval, is_continuous), (_, has_slope) = (implication.args for implication in condition.args)
        slope = prove(self.in_region, has_slope, budget)
        if slope is None:
            return None
        introduce = partial(self.ctx.introducing, self.point, self.low, self.high, closed_interval)
        continuous = prove(
            self.ctx.keep(("stretch", self.point, self.low, self.high), introduce), is_continuous, budget
        )
        if continuous is None:
            return None
        shown = hence(condition, discharge(closed_interval, continuous), discharge(self.region, slope), *self.known)
        return increasing(self.rising, self.point, self.low, self.high, op, shown)


def _region(ctx: Context, anchor: Term, way: int, ends: tuple[Term, ...]) -> tuple[Context, Term, Term]:
    """A context with a new point past the anchor and short of the ends; the point; and the formula that says so."""
    point = ctx.session.fresh("x", integer=False)
    region = conjunction(app(">", gap * way, 0) for gap in [point - anchor, *[end - point for end in ends]])
    nearest = ends[0] if ends else None
    low, high = (anchor, nearest) if way == _RIGHT else (nearest, anchor)
    return ctx.introducing(point, low, high, region), point, region


def _stretch(ctx: Context, f: GoalFunction, anchor: Term, way: int) -> _AnchoredInterval | None:
    """The stretch on one side of the anchor, if the samples allow that the function grows along it."""
    far_side = UPPER if way == _RIGHT else LOWER
    known = {end: proof for end, proof in endpoints(ctx, f.atom, far_side).items() if end is not anchor}
    for ends in (tuple(known), (f.atom,)):  # first with no mention of the variable, which keeps the subgoal small
        inner, point, region = ctx.keep(("region", anchor, way, ends), partial(_region, ctx, anchor, way, ends))
        slope = replace(f.slope, X, point) * way
        undefined = np.isnan(inner.samples.values(slope)).sum()
        if inner.allows(app(">=", slope, 0)) and undefined <= LIMITS.undefined_slope_share * len(inner.samples):
            low, high = (anchor, f.atom) if way == _RIGHT else (f.atom, anchor)
            return _AnchoredInterval(
                ctx, inner, point, region, list(known.values()), low, high, normal(f.at(point) * way)
            )
    return None


def _prove_from_anchor(
    goal: Goal, f: GoalFunction, anchor: Term, stretches: list[_AnchoredInterval], known: list[Theorem], budget: float
) -> Theorem | None:
    ctx = goal.ctx
    # A strict goal needs a strict start, or else a strict rise.
    steep = goal.strict and not ctx.allows(relation(f.at(anchor), strict=True))
    needs = [relation(f.at(anchor), goal.strict and not steep)]
    if steep:
        needs.append(app("!=", f.atom, anchor))
    start = prove(ctx, conjunction(needs), budget)
    if start is None:
        return None
    proofs = [start]
    for stretch in stretches:
        rise = stretch.prove(steep, budget)
        if rise is None:
            return None
        proofs.append(rise)
    shown = relation(f.at(f.atom), goal.strict)
    proofs += [*known, *[tidy(ctx, form) for form in dict.fromkeys([shown, goal.formula])]]
    if theorem := deduce(goal.formula, proofs):
        return theorem
    # What f was divided by may not cancel, as with a root.
    link = prove(ctx, app("implies", shown, goal.formula), 0)
    return deduce(goal.formula, [*proofs, link]) if link else None
