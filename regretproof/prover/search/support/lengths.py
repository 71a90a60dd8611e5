"""Arguments along the length n of a sum, a product or a sequence: induction, and adding up what each round changes."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

import numpy as np

from regretproof.logic.terms import ONE, ZERO, Lambda, Term, app, substitute, subterms
from regretproof.prover.kernel.rules import Theorem
from regretproof.prover.search.algebra import TOTALS, atoms, offset, relation, top_atoms
from regretproof.prover.search.derived_rules import hence
from regretproof.prover.search.engine.context import Context
from regretproof.prover.search.engine.goals import Goal, ProofMove, at_last_index, prove
from regretproof.prover.search.engine.session import is_fresh
from regretproof.prover.search.limits import LIMITS
from regretproof.prover.search.standard_facts import fact
from regretproof.prover.search.support.intervals import LOWER, endpoints


def lengths(goal: Goal) -> list[Term]:
    """The integers to induct on. One of the search's own is inside a sum or an induction already."""
    ends = [part.last for part in subterms(goal.formula) if part.op in TOTALS]
    entries = [atom.args[0] for atom in atoms(goal.formula) if atom.op == "at" and goal.ctx.universals]
    powers = [part for atom in atoms(goal.formula) if atom.op == "^" for part in top_atoms(atom.args[1])]
    found = dict.fromkeys(offset(end)[0] for end in ends + entries + powers)
    return [n for n in found if n.op == "var" and n.integer and not is_fresh(n)]


def base_cases(goal: Goal, n: Term) -> list[Term]:
    """Integers that n is known to reach and at which the goal has a value, the highest first."""
    ctx = goal.ctx
    stated = next((low for low in endpoints(ctx, n, LOWER) if low.integer and low.op in ("num", "var")), ONE)
    reached = [low for low in dict.fromkeys([stated, ONE, ZERO]) if ctx.holds(app(">=", n, low))]

    def has_a_value(low: Term) -> bool:
        values = ctx.samples.values(substitute(goal.term, {n.name: low}))
        return not len(values) or not np.isnan(values).all()

    return [low for low in reached if low is reached[0] or has_a_value(low)]


def _entry(sequence: Lambda, index: Term) -> Term:
    return substitute(sequence.body, {sequence.indices[0].name: index})


def never_falls(ctx: Context, sequence: Lambda, start: Term, n: Term, later: int = 0) -> Term:
    """That no round from `start` to n lowers the sequence; or none of the rounds that are so much `later`."""
    _, m = ctx.open(start, n - 1)
    change = _entry(sequence, m + later + 1) - _entry(sequence, m + later)
    return app("forall", m, start, n - 1, relation(change, strict=False))


def by_increments(goal: Goal, sequence: Lambda, start: Term, n: Term, cost: int) -> Iterator[ProofMove]:
    """Prove the goal from a sequence that starts at zero or more, never falls, and ends no higher than its term."""
    rises = never_falls(goal.ctx, sequence, start, n)
    spare = goal.term - _entry(sequence, n)
    is_exact = goal.ctx.simple(spare) is ZERO
    parts = [
        relation(_entry(sequence, start), goal.strict and is_exact),
        rises,
        relation(spare, goal.strict and not is_exact),
    ]
    if link := goal.ctx.use("sum-telescope", f=sequence, a=start, b=rises.last):
        total = fact("sum-sign", f=Lambda((rises.index,), rises.body.args[0]), a=start, b=rises.last)
        yield goal.through(cost, "induction", parts, link, total)


def by_induction(goal: Goal, claim: Term, n: Term, cost: int) -> Iterator[ProofMove]:
    """Prove the claim with each number up to n in place of n, and the goal from that."""
    ctx, m = goal.ctx, goal.ctx.session.fresh("m", integer=True)
    bodies = dict.fromkeys([substitute(claim, {n.name: m}), _substitute_outside_maximisers(claim, n, m)])
    formulas = [app("forall", m, start, n, body) for start in base_cases(goal, n) for body in bodies]

    def run(formula: Term, budget: float) -> Theorem | None:
        last = at_last_index(ctx, formula, budget)
        if last is None:
            return None
        finish = prove(ctx, app("implies", last.claim, goal.formula), budget)
        return hence(goal.formula, last, finish) if finish else None

    for rank, formula in enumerate(list(filter(ctx.allows, formulas))[: LIMITS.inductions]):
        yield ProofMove(cost + 2 * rank, partial(run, formula), "induction")


def _substitute_outside_maximisers(term: Term, n: Term, m: Term) -> Term:
    if term.op == "argmax" or n.name not in term.free:
        return term
    return m if term is n else term.with_args([_substitute_outside_maximisers(a, n, m) for a in term.args])
