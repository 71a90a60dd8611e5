"""Bounds on a sum over rounds: bound each round by the fall of a potential, or go by induction on their number."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import cache, partial
from typing import NamedTuple

from regretproof.language.plain.parser import parse_formula
from regretproof.logic.normal import normal
from regretproof.logic.terms import ONE, ZERO, Lambda, Term, app, ascending, at, conjuncts, subterms, var, within
from regretproof.prover.kernel.rules import Theorem, assume, discharge, specialise
from regretproof.prover.kernel.wide.laws.convexity import length, square
from regretproof.prover.kernel.wide.rules import put, suppose
from regretproof.prover.search.algebra import body_at, coefficient, is_square_root, literal, top_atoms
from regretproof.prover.search.derived_rules import along_the_range, hence
from regretproof.prover.search.standard_facts import fact
from regretproof.prover.wide.theories.convexity.comparisons import (
    BY_KNOWN_FACTS,
    BY_WRITTEN_POINTS,
    Stages,
    compare,
    show,
)
from regretproof.prover.wide.theories.convexity.extremes import place_of
from regretproof.prover.wide.theories.convexity.recurrences import PointRecurrence, by_induction, recurrences
from regretproof.prover.wide.theories.convexity.scene import Scene
from regretproof.prover.wide.theories.convexity.setting import ProofSetting
from regretproof.prover.wide.theories.convexity.shapes import (
    NAMES,
    SLOPES,
    closed_parts,
    is_extreme,
    key,
    linear_parts,
    matched,
    replaced,
    times,
    total,
)

_INTEGERS = frozenset("abm")
_ROUND = var("m", integer=True)
_SCALAR_EFFORT = 4
_MOST_COMPARATORS = 2


@cache
def _telescope() -> Theorem:
    claim = parse_formula(
        "a <= b + 1 and (e[m] <= P[m] - P[m+1] for m in a..b) implies sum(e[m] for m in a..b) <= P[a] - P[b+1]",
        _INTEGERS,
    )
    ordered, rounds = claim.args[0].args
    m, a, b = rounds.range
    gap = Lambda((m,), rounds.body.args[1] - rounds.body.args[0])
    signs = fact("sum-sign", f=gap, a=a, b=b)
    return hence(claim, signs, fact("sum-telescope", f=Lambda((m,), at("P", m)), a=a, b=b))


@cache
def _by_parts() -> Theorem:
    """Abel's summation: with weights that rise, the falls of a bounded sequence add up to little."""
    claim = parse_formula(
        "a <= b and w[a] >= 0 and (w[m] <= w[m+1] for m in a..b-1) and (P[m] <= B for m in a..b) and "
        "(e[m] <= w[m]*(P[m] - P[m+1]) for m in a..b) implies sum(e[m] for m in a..b) <= w[b]*(B - P[b+1])",
        _INTEGERS,
    )
    condition = claim.args[0]
    rising, bounded, rounds = [hence(part, assume(condition)) for part in conjuncts(condition)[2:]]
    m, a, b = rounds.claim.range
    invariant = app("forall", m, a, b, claim.args[1].replacing(b, m))

    def known(t: Term, gain: Term) -> list[Theorem]:
        last = fact("sum-step", f=Lambda((m,), at("e", m)), a=a, b=t)
        room = fact("product-sign", x=gain, y=bounded.claim.body.args[1] - at("P", t))
        return [assume(condition), last, room, specialise(bounded, t), specialise(rounds, t)]

    first = [*known(a, at("w", a)), fact("sum-empty", f=Lambda((m,), at("e", m)), a=a, b=a - 1)]
    step = [*known(m + 1, at("w", m + 1) - at("w", m)), specialise(rising, m)]
    return discharge(condition, hence(claim.args[1], along_the_range(invariant, first, step), assume(condition)))


@cache
def _slow_sum(term: Term) -> Theorem | None:
    """A bound on the sum of `1/m` or `1/sqrt(c*m)` from 1 to b, which the usual shrinking steps leave."""
    divisor, b = term.args[1], var("b", integer=True)
    if divisor is _ROUND:
        limit, reasons = app("log", b) + 1, [fact("log-secant", x=_ROUND, y=_ROUND + 1), fact("inverse", x=_ROUND + 1)]
    elif is_square_root(divisor) and (c := literal(divisor.args[0].replacing(_ROUND, ONE))) and c > 0:
        if normal(_ROUND * c) is not divisor.args[0]:
            return None
        limit, reasons = app("sqrt", b * c) * 2 / c, _root_step(_ROUND * c, c)
    else:
        return None
    claim, terms = app("<=", app("sum", _ROUND, 1, b, term), limit), Lambda((_ROUND,), term)
    first = [fact("sum-step", f=terms, a=1, b=1), fact("sum-empty", f=terms, a=1, b=0)]
    first += _root_step(ZERO, c) if divisor is not _ROUND else []
    step = [fact("sum-step", f=terms, a=1, b=_ROUND + 1), *reasons]
    last = along_the_range(app("forall", _ROUND, 1, b, claim.replacing(b, _ROUND)), first, step)
    return hence(app("implies", app(">=", b, 1), claim), last)


def _root_step(start: Term, c: Fraction) -> list[Theorem]:
    """Why `1/sqrt(start + c) <= 2/c*(sqrt(start + c) - sqrt(start))`."""
    end = start + c
    low, high = app("sqrt", start), app("sqrt", end)
    known = [fact("square", x=start), fact("square", x=end), fact("root-order", x=0, y=end), fact("inverse", x=high)]
    return [*known, fact("square-sign", x=high - low), fact("scale", x=high, y=(high - low) * 2 / c - ONE / high)]


@dataclass(frozen=True)
class _SumOfRounds:
    """A goal as `sum(excess for index in first..last) <= rest`."""

    index: Term
    first: Term
    last: Term
    excess: Term
    rest: list[tuple[Term, Term]]


def _has_a_sum(term: Term) -> bool:
    return (term.op == "sum" and term.wide and not term.dimension) or (
        term.op in ("+", "-", "*", "/", "neg") and any(map(_has_a_sum, term.args))
    )


def _as_a_sum(scene: Scene, goal: Term) -> _SumOfRounds | None:
    low, high = ascending(goal)
    parts = list(linear_parts(low - high, _has_a_sum))
    if not any(_has_a_sum(part) for _, part in parts):
        parts = list(linear_parts(scene.value(low - high), _has_a_sum))
    sums = [(weight, part) for weight, part in parts if part.op == "sum" and not (part.first.wide or part.last.wide)]
    if not (leading := [each for each in sums if each[1].wide]):
        return None
    scale, lead = leading[0]
    scale = -scale if scene.setting.holds(app("<", scale, 0)) else scale
    index = scene.setting.knowledge.new_variable("t", integer=True)
    alike = [(weight, part) for weight, part in sums if list(map(key, part.ends)) == list(map(key, lead.ends))]
    excess = total([times(_ratio(weight, scale), part.body.replacing(part.index, index)) for weight, part in alike])
    rest = [(-_ratio(weight, scale), part) for weight, part in parts if (weight, part) not in alike]
    return _SumOfRounds(index, *lead.ends, excess, rest)


def _ratio(weight: Term, scale: Term) -> Term:
    return weight if scale is ONE else ONE if weight is scale else weight / scale


def _summed(setting: ProofSetting, bound: _SumOfRounds, allowance: Term, potential: Term) -> Theorem | None:
    excess, index = bound.excess - allowance, (bound.index,)
    rule = put(
        _telescope(), {"e": Lambda(index, excess), "P": Lambda(index, potential), "a": bound.first, "b": bound.last}
    )
    return _with_rounds_shown(setting, rule)


def _with_rounds_shown(setting: ProofSetting, rule: Theorem) -> Theorem | None:
    """The last condition is the one about a round."""
    *others, rounds = conjuncts(rule.claim.args[0])
    proofs = [show(setting, rounds, BY_WRITTEN_POINTS)]
    for part in others:
        if proofs[-1] is None:
            return None
        proof = setting.holds(part) or show(setting, part, BY_WRITTEN_POINTS)
        if proof is None and not part.wide and part.op == "forall":
            proof = setting.knowledge.only(each for each in setting.knowledge.theorems if not each.claim.wide).core(
                part, _SCALAR_EFFORT
            )
        proofs.append(proof)
    return setting.granted(rule, *filter(None, proofs)) if all(proofs) else None


def _share_of_a_round(bound: _SumOfRounds) -> Term:
    """Of the terms of the bound that are multiples of the number of rounds."""
    plain = total([times(*part) for part in bound.rest if not times(*part).wide])
    return coefficient(normal(plain), bound.last) if bound.last.op == "var" else ZERO


def _written_potential(bound: _SumOfRounds, recurrence: PointRecurrence) -> Term | None:
    """What the bound says of the first point, said of any."""
    start, current = key(recurrence.at(bound.first)), recurrence.at(bound.index)

    def moved(part: Term) -> Term | None:
        return current if part.op == current.op and key(part) is start else None

    parts = [(weight, replaced(part, moved)) for weight, part in bound.rest]
    return total(kept) if (kept := [times(*part) for part in parts if bound.index.name in part[1].free]) else None


def _proximity(scene: Scene, goal: Term, bound: _SumOfRounds, recurrence: PointRecurrence) -> Term | None:
    """For mirror descent: the divergence of the comparator from the current point, over the step."""
    update, current = recurrence.update.replacing(recurrence.index, bound.index), recurrence.at(bound.index)
    if update.op != "minimiser" or not is_extreme(update):
        return None
    parts = list(linear_parts(update.body, lambda term: update.index.name in term.free))
    near = [(weight, part) for weight, part in parts if part.op != "dot" and current.name in part.free]
    steps = [weight for weight, part in parts if (weight, part) not in near]
    comparators = _comparators(scene, goal, current)
    if not (near and len(steps) == 1 and comparators):
        return None
    return total([times(*part) for part in near]).replacing(update.index, comparators[0]) / steps[0]


class _GradientStep(NamedTuple):
    """`x[t+1]` is `x[t] - step*slope`, perhaps projected."""

    point: Term
    step: Term
    slope: Term
    limits: list[Term]  # on the square of the slope's norm


def _descent(setting: ProofSetting, recurrence: PointRecurrence, index: Term) -> _GradientStep | None:
    inside = setting.knowing(suppose(within(index, recurrence.first, recurrence.last)))
    point, update = recurrence.at(index), recurrence.update.replacing(recurrence.index, index)
    scene = Scene(inside, [update])
    scene.grow((), 2)
    moved = update.args[1] if update.op == "proj" else update
    moved = moved if moved.op not in NAMES else scene.value(moved, 1)

    def is_a_direction(term: Term) -> bool:
        return bool(term.dimension) if point.dimension else any(p.op in SLOPES for p in subterms(scene.value(term)))

    parts = [(weight, part) for weight, part in linear_parts(moved, is_a_direction) if key(part) is not key(point)]
    if len(parts) == 1 and parts[0][1].op == "sum" and update.op != "proj":  # the steps so far, added up
        scale, steps = parts[0]
        point = update.replacing(index, index - 1)
        parts = [(scale * weight, part) for weight, part in linear_parts(body_at(steps, steps.last), is_a_direction)]
        scene = Scene(setting.knowing(suppose(within(index, recurrence.first + 1, recurrence.last))), [parts[0][1]])
        scene.grow((), 1)
    if len(parts) != 1 or (step := scene.value(-parts[0][0])).wide:
        return None
    slope, limits = parts[0][1], []
    sizes = {key(scene.value(size)): power for size, power in [(length(slope), 2), (square(slope), 1)]}
    for claim in scene.facts:
        if claim.op in ("<=", ">=") and (power := sizes.get(key(scene.value(ascending(claim)[0])))):
            limits.append(ascending(claim)[1] ** power)
    if (gradient := scene.value(slope)).op in SLOPES:
        limits += [known.claim.args[1] ** 2 for known in inside.classes(gradient.args[0], "lipschitz")]
    return _GradientStep(point, step, slope, limits)


def _comparators(scene: Scene, goal: Term, like: Term) -> list[Term]:
    """The points that stay put while the sequence moves."""
    parts = closed_parts(scene.value(ascending(goal)[0] - ascending(goal)[1]))
    found = [arg for part in parts if part.op == "call" for arg in part.args[1:]]
    found += [part for part in (*closed_parts(goal), *parts) if part.op in ("vec", "minimiser")]
    found += [
        part
        for total in parts
        if total.op == "sum"
        for call in subterms(total)
        if call.op == "call"
        for part in call.args[1:]
        if part in parts
    ]
    found += [place_of(part) for part in parts if part.op == "least" and is_extreme(part)]
    alike = [each for each in found if each.dimension is like.dimension and like.name not in each.free]
    return list(dict.fromkeys(alike))[:_MOST_COMPARATORS]


def _diameters(setting: ProofSetting, distance: Term, bound: _SumOfRounds) -> list[Term]:
    """Known bounds on the square of a distance, throughout the rounds."""
    inside = setting.knowing(suppose(within(bound.index, bound.first, bound.last)))
    scene = Scene(inside, [distance])
    scene.grow((), 1)
    found = []
    for claim in scene.facts:
        if claim.op in ("<=", ">=") and bound.index.name not in (sides := ascending(claim))[1].free:
            found += [sides[1]] if key(sides[0]) is key(distance) else []
            found += [sides[1] ** 2] if key(sides[0] ** 2) is key(distance) else []
    return list(dict.fromkeys(found))[:1]


def _by_descent(
    scene: Scene, goal: Term, bound: _SumOfRounds | None, recurrence: PointRecurrence
) -> Iterator[Theorem | None]:
    setting = scene.setting
    index = bound.index if bound else setting.knowledge.new_variable("t", integer=True)
    if (descent := _descent(setting, recurrence, index)) is None:
        return
    weight = normal(ONE / (descent.step * 2))
    for u in _comparators(scene, goal, recurrence.current):
        distance = square(descent.point - u)
        allowances = [descent.step / 2 * limit for limit in descent.limits[:1]]
        tries = [(bound, each) for each in dict.fromkeys([*allowances, _share_of_a_round(bound)])] if bound else []
        slope = descent.slope
        if slope.op in SLOPES:
            regret = app("call", slope.args[0], descent.point) - app("call", slope.args[0], u)
            standard = _SumOfRounds(index, recurrence.first, recurrence.last, regret, [])
            if bound is None or key(bound.excess) is not key(regret):
                tries += [(standard, each) for each in allowances or [descent.step / 2 * square(slope)]]
        if slope.op in SLOPES and bound is None and index.name not in slope.args[0].free | weight.free:
            # The last point of a descent that never rises is the best, so it stands for all of them.
            idle = _SumOfRounds(index, recurrence.first, recurrence.last, ZERO, [])
            if key(app("call", slope.args[0], recurrence.at(recurrence.last + 1))) in map(key, closed_parts(goal)):
                yield _summed(setting, idle, ZERO, (index - recurrence.first) * regret + weight * distance)
        for each, allowance in tries:
            yield _summed(setting, each, allowance, weight.replacing(index, index - 1) * distance)
            for diameter in _diameters(setting, distance, each) if index.name in weight.free else ():
                sequences = {"e": each.excess - allowance, "w": weight, "P": distance}
                values = {name: Lambda((index,), term) for name, term in sequences.items()}
                rule = put(_by_parts(), {**values, "B": diameter, "a": each.first, "b": each.last})
                yield _with_rounds_shown(setting, rule)


def _sums_of_rounds(scene: Scene, goal: Term) -> Iterator[Theorem | None]:
    setting, bound = scene.setting, _as_a_sum(scene, goal)
    moving = [each for each in recurrences(setting) if scene.mentions(each.current.name)]
    for recurrence in moving:
        if bound and (potential := _written_potential(bound, recurrence)):
            yield _summed(setting, bound, _share_of_a_round(bound), potential)
        if bound and (potential := _proximity(scene, goal, bound, recurrence)):
            yield _summed(setting, bound, _share_of_a_round(bound), potential)
        yield from _by_descent(scene, goal, bound, recurrence)
    if bound:
        rest = total([times(*part) for part in bound.rest])
        for allowance in dict.fromkeys([_share_of_a_round(bound), rest / (bound.last - bound.first + 1)]):
            yield _summed(setting, bound, allowance, ZERO)


def _closed_bounds(setting: ProofSetting, formula: Term) -> Iterator[Theorem]:
    """On the sums of `1/t` and `1/sqrt(t)` that the formula may hide."""
    for part in [each for each in closed_parts(formula) if each.op == "sum" and each.first is ONE]:
        plain = [each for each in subterms(body_at(part, _ROUND)) if not each.wide and each.op == "/"]
        inverses = dict.fromkeys(atom for each in plain for atom in top_atoms(normal(each), "/"))
        for lemma in filter(None, map(_slow_sum, inverses)):
            yield from filter(None, [setting.granted(put(lemma, {"b": part.last}))])


def by_rounds(setting: ProofSetting, goal: Term) -> Theorem | None:
    scene = Scene(setting, [goal])
    scene.grow((), 2)
    for summed in filter(None, _sums_of_rounds(scene, goal)):
        if proof := compare(setting, goal, BY_WRITTEN_POINTS, [summed, *_closed_bounds(setting, summed.claim)]):
            return proof
    return None


def _newest_points(setting: ProofSetting, goal: Term) -> Iterator[tuple[Term, Term | None]]:
    """The end of a range along which a sequence of the goal's is given, and its last point if that is a leader."""
    for recurrence in recurrences(setting):
        if recurrence.current.name in goal.free:
            is_leader = recurrence.update.op in ("minimiser", "maximiser")
            yield recurrence.last, recurrence.at(recurrence.last + 1) if is_leader else None
            entries = [part for part in closed_parts(goal) if part.name == recurrence.current.name and part.indices]
            yield from ((entry.indices[0], None) for entry in entries[:1] if recurrence.last.free.isdisjoint(goal.free))
    for clause in setting.stating("<=", ">="):
        if [binder.op for binder in clause.binders] == ["forall", "all"] and clause.over_points:
            rounds, y = clause.binders[0], clause.over_points[0].index
            sides = sorted(clause.body.args, key=lambda side: y.name not in side.free)
            leader = (matched(sides[0], sides[1], {y.name: y}) or {}).get(y.name)
            if leader is not None and leader.name in goal.free:
                yield rounds.last, leader.replacing(rounds.index, rounds.last)
    parts = closed_parts(goal)
    for last in [part.last for part in parts if part.op == "sum" and part.wide]:
        if any(part.op == "vec" and any(last.free & each.free for each in part.indices) for part in parts):
            yield last, None


def by_their_number(setting: ProofSetting, goal: Term) -> Theorem | None:
    """Induction, with the newest leader in place of the comparator: that is how be-the-leader goes."""
    claims: list[tuple[Term, Term]] = []
    for last, leader in _newest_points(setting, goal):
        names = [part for part in subterms(last) if part.op == "var"]
        if len(names) == 1 and names[0].name in goal.free:
            others = _comparators(Scene(setting, [goal]), goal, leader)[:1] if leader else []
            claims += [(names[0], replaced(goal, partial(_swap, u, leader))) for u in others if leader]
            claims.append((names[0], goal))
    proofs = (_by_induction_on(setting, n, claim, goal, BY_WRITTEN_POINTS) for n, claim in dict.fromkeys(claims))
    return next(filter(None, proofs), None)


def _by_induction_on(setting: ProofSetting, n: Term, claim: Term, goal: Term, stages: Stages) -> Theorem | None:
    """The claim with each number up to n in place of n, and the goal from the last case."""
    if (start := next((low for low in (ONE, ZERO) if setting.holds(app(">=", n, low))), None)) is None:
        return None
    m = setting.knowledge.new_variable("m", integer=True)
    proof = by_induction(setting, app("forall", m, start, n, claim.replacing(n, m)), partial(show, stages=stages))
    last_case = proof and setting.granted(setting.knowledge.instance(proof, n))
    return last_case and compare(setting, goal, stages, [last_case])


def by_contraction(setting: ProofSetting, goal: Term) -> Theorem | None:
    """For a bound with a factor `q^n`, show that each round multiplies by at most q."""
    low, high = ascending(goal)
    for ratio, n in [part.args for part in closed_parts(high) if part.op == "^" and part.args[1].op == "var"][:1]:
        if n.integer and n.name in low.free - ratio.free and recurrences(setting):
            m = setting.knowledge.new_variable("m", integer=True)
            step = app("<=", low.replacing(n, m), ratio * low.replacing(n, m - 1))
            if each := show(setting, app("forall", m, 1, n, step)):
                return _by_induction_on(setting.knowing(each), n, goal, goal, BY_KNOWN_FACTS)
    return None


def _drifts(setting: ProofSetting, goal: Term) -> list[Theorem]:
    """For a vector that moves by bounded steps: how far it can get, and how far it must along a fixed vector."""
    found, index = list[Theorem | None](), setting.knowledge.new_variable("t", integer=True)
    for recurrence in recurrences(setting):
        point = recurrence.at(index)
        if not point.dimension or recurrence.update.op not in ("+", "-") or goal.free.isdisjoint(recurrence.last.free):
            continue
        scene = Scene(setting.knowing(suppose(within(index, recurrence.first, recurrence.last))), [point])
        scene.grow((), 3)
        rounds = _SumOfRounds(index, recurrence.first, recurrence.last, ZERO, [])
        for low, high in [ascending(claim) for claim in scene.facts if claim.op in ("<=", ">=") and claim.wide]:
            if (
                index.name not in high.free
                and any(part.op == "norm" for part in subterms(low))
                and index.name in low.free
            ):
                found.append(_summed(setting, rounds, high**2 if low.op == "norm" else high, square(point)))
            fixed = [part for part in subterms(high) if part.op == "vec" and index.name not in part.free]
            if index.name not in low.free and index.name in high.free and fixed:
                found.append(_summed(setting, rounds, -low, -app("dot", fixed[0], point)))
    return list(filter(None, found))


def by_drifting(setting: ProofSetting, goal: Term) -> Theorem | None:
    """The Perceptron's argument: Cauchy-Schwarz joins the two drifts."""
    bounds = _drifts(setting, goal)
    for low, high in [ascending(each.claim) for each in bounds]:
        if high.args[1].op == "neg":
            fixed, last = high.args[1].args[0].args
            reach = app("<=", (low.last - low.first + 1) * low.body, length(fixed) * length(last))
            bounds += filter(None, [compare(setting, reach, BY_KNOWN_FACTS, bounds)])
    return compare(setting, goal, BY_KNOWN_FACTS, bounds) if bounds else None


def _swap(old: Term, new: Term, part: Term) -> Term | None:
    if part.op in ("least", "greatest") and is_extreme(part) and place_of(part) is old:
        return part.body.replacing(part.index, new)
    return new if part is old else None
