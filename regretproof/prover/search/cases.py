"""Splitting a goal into cases, where each case lets the simplifier do more."""

from __future__ import annotations

from collections.abc import Iterator

from regretproof.logic.normal import expand
from regretproof.logic.terms import Term, app
from regretproof.prover.search.algebra import PLAIN, atoms, common_factor, is_root, literal, offset, top_atoms
from regretproof.prover.search.calculus import limits
from regretproof.prover.search.context import Context
from regretproof.prover.search.goals import Goal, Move
from regretproof.prover.search.identities import branches, values_of


def _signs(ctx: Context, term: Term) -> list[Term]:
    return [case for case in (app(op, term, 0) for op in ("=", ">", "<")) if not ctx.holds(app("not", case))]


def _splits(goal: Goal) -> Iterator[tuple[int, list[Term]]]:
    ctx = goal.ctx
    for known in ctx.facts:
        for atom in [atom for atom in atoms(known.claim) if atom.op in ("max", "if")]:
            if not atom.free.isdisjoint(goal.formula.free):
                yield 2, [condition for condition, _ in branches(atom)]
    discrete = [atom for atom in atoms(goal.formula) if values_of(ctx, atom)]
    for atom in atoms(goal.formula):
        if atom.op in ("max", "if"):
            yield int(atom.op == "max" or goal.ctx.depth > 6), [condition for condition, _ in branches(atom)]
        elif atom in discrete[:1] and (found := values_of(ctx, atom)):
            yield int(len(discrete) not in (2, 3)), [app("=", atom, value) for value in found[1]]
        elif atom.op == "argmax" and offset(atom.args[2])[1] > 0 and atom.args[2].free:
            yield 1, [app("=", atom, atom.args[2]), app("<", atom, atom.args[2])]
        elif atom.op == "^" and not is_root(atom):
            # The case of a base 0 is over at once, and until it is, the power has no logarithm.
            yield int(not ctx.sign(atom.args[0], strict=False)), _signs(ctx, atom.args[0])
        elif atom.op == "/" and not ctx.sign(atom.args[1]):
            yield 1, _signs(ctx, atom.args[1])
        elif is_root(atom) and atom.free and not ctx.holds(app(">", atom.args[0], 0)):
            yield 2, _signs(ctx, atom.args[0])
    if goal.formula.op not in (">=", ">"):
        return
    for atom, _ in common_factor(expand(goal.term)):
        if not ctx.sign(atom, strict=False):
            yield 1, _signs(ctx, atom)
    for atom in atoms(goal.formula):
        for low, _ in limits(ctx, atom, 1)[:1] if atom.op == "var" and atom.integer else ():
            if literal(low) is not None:
                yield 2, [app("=", atom, low), app(">", atom, low)]
    for atom in top_atoms(goal.term):
        if atom.op in PLAIN and not atom.integer and not ctx.sign(atom, strict=False):
            yield 3, [app(">=", atom, 0), app("<", atom, 0)]


def cases(goal: Goal) -> Iterator[Move]:
    for cost, options in sorted(_splits(goal), key=lambda split: split[0])[:4]:
        if len(options) > 1:
            yield goal.split(cost, options)
