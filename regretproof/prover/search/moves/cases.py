"""Splitting a goal into cases, where each case lets the simplifier do more."""

from __future__ import annotations

from collections.abc import Iterator

from regretproof.logic.normal import expand
from regretproof.logic.terms import ZERO, Term, app
from regretproof.prover.search.algebra import (
    CHOICES,
    PLAIN,
    SIGNS,
    TOTALS,
    atoms,
    branches,
    common_factor,
    is_absolute_value,
    is_opaque_power,
    is_root,
    linear_in,
    literal,
    offset,
    relation,
    top_atoms,
)
from regretproof.prover.search.engine.context import Context
from regretproof.prover.search.engine.discrete import values_of
from regretproof.prover.search.engine.goals import Goal, ProofMove
from regretproof.prover.search.limits import LIMITS
from regretproof.prover.search.support.intervals import tightest_lower
from regretproof.prover.search.support.lengths import base_cases, lengths

Split = tuple[int, list[Term]]  # a cost, and the cases


def case_splits(goal: Goal) -> Iterator[ProofMove]:
    if powers := [atom for atom in atoms(goal.formula) if is_opaque_power(atom)]:
        # The case of a base 0 is over at once, and until it is, the power has no logarithm. So one order will do.
        deciding = _deciding(min(powers, key=lambda power: power.size))
        cases = _possible_signs(goal.ctx, deciding.args[0] if is_absolute_value(deciding) else deciding)
        if goal.ctx.sign(deciding, strict=False) and len(cases) > 1:
            yield goal.split(0, cases)
            return
    splits = [*_on_facts(goal), *_on_atoms(goal)]
    if goal.formula.op in SIGNS:
        splits += _on_signs(goal)
    for cost, cases in sorted(splits, key=lambda split: split[0])[: LIMITS.case_splits]:
        if len(cases) > 1:
            yield goal.split(cost, cases)


def by_branches(goal: Goal) -> Iterator[ProofMove]:
    """A maximum that is subtracted gives way to each of its arguments, and one that is added to any.

    No hypothesis is gained, but one that the moves for functions cannot read is no loss.
    """
    for choice in top_atoms(goal.term, "max"):
        line = linear_in(goal.term, choice)
        if line and (slope := literal(line[0])) and any(atom.op in ("exp", "log") for atom in atoms(choice)):
            parts = [relation(line[1] + a * slope, goal.strict) for a in choice.args]
            if slope > 0:
                parts = list(filter(goal.ctx.allows, parts))[:1]
            if parts:
                yield goal.through(0, "cases", parts)
                return


def on_an_empty_range(goal: Goal) -> Iterator[ProofMove]:
    """An induction needs a first case. If nobody said that a length is not negative, the empty range goes apart."""
    for n in [n for n in lengths(goal) if not base_cases(goal, n)]:
        for total in [atom for atom in atoms(goal.formula) if atom.op in TOTALS and offset(atom.last)[0] is n][:1]:
            cases = [app("<", total.last, total.first), app(">=", total.last, total.first)]
            if not any(map(goal.ctx.holds, cases)):
                yield goal.split(0, cases)
                return


def _conditions(choice: Term) -> list[Term]:
    return [condition for condition, _ in branches(choice)]


def _possible_signs(ctx: Context, term: Term) -> list[Term]:
    cases = [app(op, term, 0) for op in ("=", ">", "<")]
    return [case for case in cases if not ctx.holds(app("not", case))]


def _deciding(power: Term) -> Term:
    """What a power's value turns on: the sign of its base, or if that is 0, the sign of its exponent."""
    base, exponent = power.args
    return exponent if base is ZERO else base


def _on_facts(goal: Goal) -> Iterator[Split]:
    for known in goal.ctx.facts:
        for atom in atoms(known.claim):
            if atom.op in CHOICES and not atom.free.isdisjoint(goal.formula.free):
                yield 2, _conditions(atom)
            elif is_opaque_power(atom) and not atom.free.isdisjoint(goal.formula.free):
                yield 1, _possible_signs(goal.ctx, _deciding(atom))


def _on_atoms(goal: Goal) -> Iterator[Split]:
    ctx = goal.ctx
    discrete = [atom for atom in atoms(goal.formula) if values_of(ctx, atom)]
    for atom in atoms(goal.formula):
        if atom.op in CHOICES:
            is_free = atom.op == "if" and ctx.depth <= LIMITS.free_case_depth
            yield 0 if is_free else 1, _conditions(atom)
        elif discrete and atom is discrete[0] and (found := values_of(ctx, atom)):
            is_free = 1 < len(discrete) <= LIMITS.free_discrete_atoms
            yield 0 if is_free else 1, [app("=", atom, value) for value in found[1]]
        elif atom.op == "argmax" and offset(atom.last)[1] > 0 and atom.last.free:
            yield 1, [app("=", atom, atom.last), app("<", atom, atom.last)]
        elif is_opaque_power(atom):
            deciding = _deciding(atom)
            yield 0 if ctx.sign(deciding, strict=False) else 1, _possible_signs(ctx, deciding)
        elif atom.op == "/" and not ctx.sign(atom.args[1]):
            yield 1, _possible_signs(ctx, atom.args[1])
        elif is_root(atom) and atom.free and not ctx.holds(app(">", atom.args[0], 0)):
            yield 2, _possible_signs(ctx, atom.args[0])


def _on_signs(goal: Goal) -> Iterator[Split]:
    """The sign of a common factor, whether an integer is at its least, and the sign of a name."""
    ctx = goal.ctx
    for atom, _ in common_factor(expand(goal.term)):
        if not ctx.sign(atom, strict=False):
            yield 1, _possible_signs(ctx, atom)
    for atom in atoms(goal.formula):
        if atom.op == "var" and atom.integer and (low := tightest_lower(ctx, atom)) and low.op == "num":
            yield 2, [app("=", atom, low), app(">", atom, low)]
    for atom in top_atoms(goal.term):
        if atom.op in PLAIN and not atom.integer and not ctx.sign(atom, strict=False):
            yield 3, [app(">=", atom, 0), app("<", atom, 0)]
