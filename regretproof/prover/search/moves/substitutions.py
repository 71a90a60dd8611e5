"""Substitutions: remove a name by an equation that fixes it, or change to a variable in which the goal is simpler."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import partial
from itertools import islice, permutations

import numpy as np

from regretproof.logic.normal import expand, normal
from regretproof.logic.terms import ONE, ZERO, Term, app, conjunction, num
from regretproof.prover.kernel.rules import Theorem, discharge, instantiate
from regretproof.prover.numeric.arrays import quiet
from regretproof.prover.search.algebra import (
    PLAIN,
    atoms,
    cofactor,
    exp_parts,
    exponent,
    is_algebraic,
    is_opaque_power,
    is_root,
    linear_in,
    literal,
    relation,
    replace,
    top_atoms,
)
from regretproof.prover.search.derived_rules import hence, replaced, right
from regretproof.prover.search.engine.context import Context
from regretproof.prover.search.engine.goals import Goal, ProofMove, prove
from regretproof.prover.search.limits import LIMITS
from regretproof.prover.search.support.intervals import LOWER, UPPER, numeric_endpoint


def _is_beyond_algebra(term: Term) -> bool:
    return any(atom.free and atom.op in ("exp", "log", "^") and not is_algebraic(atom) for atom in atoms(term))


def by_values(goal: Goal) -> Iterator[ProofMove]:
    """In one case of several, an equation may come to fix a name at a number."""
    for name, value in islice(_solved(goal, lambda equation: len(equation.free) == 1), 1):
        yield ProofMove(0, partial(_prove_without, goal, name, value), "substitution")


def by_equations(goal: Goal) -> Iterator[ProofMove]:
    """The solver uses an equation well enough, but the moves for functions need the name gone."""
    if not any(map(is_opaque_power, atoms(goal.term))):
        for name, value in islice(_solved(goal, lambda equation: len(equation.free) > 1), LIMITS.solved_equations):
            cost = 0 if len(goal.term.free - {name.name}) == 1 else 1  # a function of one variable is a sure gain
            yield ProofMove(cost, partial(_prove_without, goal, name, value), "substitution")


def _solved(goal: Goal, suits: Callable[[Term], bool]) -> Iterator[tuple[Term, Term]]:
    """Names of the goal, with the values that equations among those names give them."""
    for known in goal.ctx.facts:
        claim = known.claim
        if claim.op == "=" and claim.free <= goal.term.free and suits(claim) and _is_beyond_algebra(goal.term):
            for name in top_atoms(claim.args[0], "var"):
                if not name.integer:
                    yield from ((name, value) for value in _solutions(goal.ctx, claim.args[0], name))


def _solutions(ctx: Context, equation: Term, name: Term) -> Iterator[Term]:
    """The value of the name, if the equation is linear in it or in one power of it."""
    highest = max(int(dict(factors).get(name, 0)) for factors in expand(equation))
    if not 0 < highest <= LIMITS.root_degree:
        return
    slope = cofactor(equation, ((name, highest),))
    rest = normal(equation - slope * name**highest)
    if name.name in slope.free | rest.free:
        return
    if highest == 1:
        yield normal(-rest / slope)
    elif sign := ctx.sign(name, strict=False):
        yield normal((-rest / slope * sign**highest) ** Fraction(1, highest) * sign)


def _prove_without(goal: Goal, name: Term, value: Term, budget: float) -> Theorem | None:
    equation = prove(goal.ctx, app("=", name, value), 0)
    if equation is None:
        return None
    rewritten = replaced(goal.term, [equation])
    shown = prove(goal.ctx, relation(right(rewritten), goal.strict), budget)
    return hence(goal.formula, shown, rewritten) if shown else None


@dataclass(frozen=True)
class _ChangeOfVariable:
    """A new variable T that stands for `new`, so that `old` is `inverse`, a term in T."""

    old: Term
    new: Term
    inverse: Term
    marks: tuple[Term, ...] = ()  # values with which the new variable is worth comparing, beside 0


def changes_of_variable(goal: Goal) -> Iterator[ProofMove]:
    inside = atoms(goal.term)
    names = [atom for atom in inside if atom.op in PLAIN]
    if len(names) > LIMITS.changed_names or not _is_beyond_algebra(goal.term):
        return
    if any(atom.op not in ("var", "exp", "log", "/", "^", "pi") for atom in inside):
        return
    t = goal.ctx.session.fresh("y", integer=False)
    changes = _of_one_name(goal, names[0], t) if len(names) == 1 else _by_symmetry(goal, names, t)
    for change in islice(changes, LIMITS.changes_of_variable):
        yield ProofMove(1, partial(_prove_changed, goal, change, t), "substitution")


def _of_one_name(goal: Goal, x: Term, t: Term) -> Iterator[_ChangeOfVariable]:
    """1/x brings infinity to 0, where there may be a Taylor series. A root as the variable has one at 0 too."""
    ctx, inside = goal.ctx, atoms(goal.term)
    low, high = (numeric_endpoint(ctx, x, side) for side in (LOWER, UPPER))
    ends = [num(end) for end in (low, high) if end is not None]
    roots = [atom for atom in inside if is_root(atom) and atom.free]
    line = linear_in(roots[0].args[0], x) if len(roots) == 1 else None
    if line and literal(line[0]):
        inverse = (t ** roots[0].args[1].value.denominator - line[1]) / line[0]
        yield _ChangeOfVariable(x, roots[0], inverse, (ONE, *[replace(roots[0], x, end) for end in ends]))
    in_exponents = {atom for part in exp_parts(goal.term) for atom in top_atoms(exponent(part))}
    if (normal(ONE / x) in in_exponents or (len(ends) == 1 and x not in in_exponents)) and ctx.sign(x):
        yield _ChangeOfVariable(x, ONE / x, ONE / t, tuple(ONE / end for end in ends))


def _by_symmetry(goal: Goal, names: list[Term], t: Term) -> Iterator[_ChangeOfVariable]:
    """If scaling or shifting two names together only scales the goal, their ratio or difference is all that counts."""
    for x, y in permutations(names, 2):
        if x.key < y.key:
            if _only_scales(goal, {x: x * 2, y: y * 2}) and goal.ctx.sign(y):
                yield _ChangeOfVariable(x, x / y, t * y, (ONE, -ONE))
            elif _only_scales(goal, {x: x * 2, y: y / 2}) and goal.ctx.sign(y):
                yield _ChangeOfVariable(x, x * y, t / y, (ONE, -ONE))
            elif _only_scales(goal, {x: x + 1, y: y + 1}):
                yield _ChangeOfVariable(x, x - y, t + y)


@quiet
def _only_scales(goal: Goal, images: dict[Term, Term]) -> bool:
    moved = goal.term
    for name, image in images.items():
        moved = replace(moved, name, image)
    ratios = goal.ctx.samples.values(moved) / goal.ctx.samples.values(goal.term)
    ratios = ratios[np.isfinite(ratios)]
    if not len(ratios):
        return False
    low, high = np.quantile(ratios, [0.25, 0.75])  # some samples are mostly rounding error
    return bool(low > 0 and high - low <= LIMITS.same_ratio * high)


def _range_of(ctx: Context, change: _ChangeOfVariable) -> list[tuple[str, Term, Theorem]]:
    """How the new variable is known to compare with each mark, and why."""
    found = []
    for mark in dict.fromkeys(map(ctx.simple, (ZERO, *change.marks))):
        for op in (">", "<", ">=", "<=", "!="):
            if known := ctx.holds(app(op, change.new, mark)):
                found.append((op, mark, known))
                break
    return found


def _prove_changed(goal: Goal, change: _ChangeOfVariable, t: Term, budget: float) -> Theorem | None:
    ctx = goal.ctx

    def build() -> tuple[Context, Term, list[Theorem]]:
        known = _range_of(ctx, change)
        supposed = conjunction(app(op, t, mark) for op, mark, _ in known)
        low, high = ([mark for op, mark, _ in known if op[0] == sign] for sign in "><")
        inner = ctx.introducing(t, max(low, key=size, default=None), min(high, key=size, default=None), supposed)
        return inner, supposed, [proof for _, _, proof in known]

    def size(mark: Term) -> float:
        return float(np.nansum(ctx.samples.values(mark)))

    inner, supposed, reasons = ctx.keep(("change", t), build)
    changed = replace(goal.term, change.old, change.inverse)
    shown = prove(inner, relation(changed, goal.strict), budget)
    if shown is None:
        return None
    back = prove(ctx, app("=", change.inverse.replacing(t, change.new), change.old), 0)
    if back is None:
        return None
    instance = instantiate(discharge(supposed, shown), {t.name: change.new})
    return hence(goal.formula, instance, replaced(changed.replacing(t, change.new), [back]), *reasons)
