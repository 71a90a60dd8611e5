"""Moves along the length of a sum or product: induction, and adding up what each round changes."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

import numpy as np

from regretproof.logic.normal import normal
from regretproof.logic.terms import BINDERS, ONE, ZERO, Lambda, Term, app, substitute, subterms, transform
from regretproof.prover.kernel.rules import Theorem
from regretproof.prover.search.algebra import (
    atoms,
    body_at,
    carries_a_total,
    cofactor,
    is_root,
    literal,
    offset,
    relation,
    sequences_in,
    top_atoms,
)
from regretproof.prover.search.calculus import limits
from regretproof.prover.search.context import Context
from regretproof.prover.search.goals import Goal, Move, at_last_index, prove
from regretproof.prover.search.tails import tails
from regretproof.prover.search.toolkit import fact, hence

MAX_PEELED = 6


def _substitute_outside_maximisers(term: Term, n: Term, m: Term) -> Term:
    if term.op == "argmax" or n.name not in term.free:
        return term
    return m if term is n else term.with_args([_substitute_outside_maximisers(a, n, m) for a in term.args])


def _strengthenings(goal: Goal, n: Term) -> Iterator[Term]:
    """The goal, less what its convergent sums may still add."""
    for atom in top_atoms(goal.term):
        if atom.op == "sum" and atom.args[2] is n and not sequences_in(atom):
            scale = cofactor(goal.term, ((atom, 1),))
            size = scale if goal.ctx.allows(app(">=", scale * body_at(atom, n + 1), 0)) else -scale
            yield from (normal(goal.term - size * tail) for tail in tails(goal.ctx, normal(body_at(atom, n)), n))


def _sizes(goal: Goal) -> list[Term]:
    """The integers to induct on. One of the search's own is inside a sum or an induction already."""
    ends = [part.args[2] for part in subterms(goal.formula) if part.op in ("sum", "prod")]
    entries = [atom.args[0] for atom in atoms(goal.formula) if atom.op == "at" and goal.ctx.universals]
    powers = [a for atom in atoms(goal.formula) if atom.op == "^" for a in top_atoms(atom.args[1])]
    found = dict.fromkeys(offset(end)[0] for end in ends + entries + powers)
    return [n for n in found if n.op == "var" and n.integer and "'" not in n.name]


def _starts(goal: Goal, n: Term) -> list[Term]:
    """Integers that n is known to reach and at which the goal has a value, the highest first."""
    ctx = goal.ctx
    known = [low for low, _ in limits(ctx, n, 1) if low.integer and (literal(low) is not None or low.op == "var")]
    reached = [low for low in dict.fromkeys([*known[:1], ONE, ZERO]) if ctx.holds(app(">=", n, low))]
    values = {low: ctx.samples.values(substitute(goal.term, {n.name: low})) for low in reached[1:]}
    return reached[:1] + [low for low, there in values.items() if not len(there) or not np.isnan(there).all()]


def _entry(course: Lambda, index: Term) -> Term:
    return substitute(course.body, {course.indices[0].name: index})


def _rises(ctx: Context, course: Lambda, n: Term, start: Term, later: int = 0) -> Term:
    """That no round from `start` to n lowers the sequence; or none of the rounds that are so much `later`."""
    m = ctx.open(start, n - 1)[1]
    change = _entry(course, m + later + 1) - _entry(course, m + later)
    return app("forall", m, start, n - 1, relation(change, strict=False))


def _growing(goal: Goal, n: Term, course: Lambda, start: Term, cost: int) -> Iterator[Move]:
    """Prove the goal from a sequence that starts at zero or more, never falls, and ends no higher than its term."""
    rises = _rises(goal.ctx, course, n, start)
    m, _, last, rise = rises.args
    gap = goal.ctx.simple(goal.term - _entry(course, n))
    parts = [relation(_entry(course, start), goal.strict and gap is ZERO), rises]
    parts.append(relation(goal.term - _entry(course, n), goal.strict and gap is not ZERO))
    if link := goal.ctx.use("sum-telescope", f=course, a=start, b=last):
        total = fact("sum-sign", f=Lambda((m,), rise.args[0]), a=start, b=last)
        yield goal.through(cost, "induction", parts, link, total)


def _inductions(goal: Goal, n: Term, claim: Term, cost: int) -> Iterator[Move]:
    """Prove the claim with each number up to n in place of n, and the goal from that."""
    ctx, m = goal.ctx, goal.ctx.session.fresh("m", integer=True)
    bodies = dict.fromkeys([substitute(claim, {n.name: m}), _substitute_outside_maximisers(claim, n, m)])
    formulas = [app("forall", m, start, n, body) for start in _starts(goal, n) for body in bodies]

    def run(formula: Term, budget: float) -> Theorem | None:
        last = at_last_index(ctx, formula, budget)
        finish = last and prove(ctx, app("implies", last.claim, goal.formula), budget)
        return last and finish and hence(goal.formula, last, finish)

    for extra, formula in enumerate([formula for formula in formulas if ctx.allows(formula)][:2]):
        yield Move(cost + 2 * extra, partial(run, formula), "induction")


def series(goal: Goal) -> Iterator[Move]:
    """A sum of numbers: show that the goal's term, or one that allows for the tail, grows with the length."""
    for n in _sizes(goal) if not sequences_in(goal.term) else ():
        for start in _starts(goal, n)[:1]:
            yield from _series(goal, n, start)


def _series(goal: Goal, n: Term, start: Term) -> Iterator[Move]:
    ctx = goal.ctx

    def grows(term: Term, later: int = 0) -> bool:
        return ctx.allows(_rises(ctx, Lambda((n,), term), n, start, later))

    if grows(goal.term):
        yield from _grown(goal, n, goal.term, start, cost=0)
        return
    stronger = list(_strengthenings(goal, n))
    fitting = [term for term in stronger if grows(term) and ctx.allows(relation(term, strict=False))]
    for term in fitting[:2]:
        yield from _grown(goal, n, term, start, cost=1)
    if not fitting and any(grows(term, MAX_PEELED) for term in [goal.term, *stronger]):  # after a few more terms
        yield goal.split(0 if ctx.depth < MAX_PEELED else 1, [app("=", n, start), app(">", n, start)])


def _grown(goal: Goal, n: Term, term: Term, start: Term, cost: int) -> Iterator[Move]:
    """A plain sum drops out of what one round adds. Anything else needs the claim for the round before."""
    long = [
        atom
        for atom in atoms(goal.term)
        if atom.op in ("sum", "prod", "^") and not is_root(atom) and n.name in atom.free
    ]
    scales = [cofactor(term, ((atom, 1),)) for atom in long]
    if all(atom.op == "sum" for atom in long) and all(s is not ZERO and n.name not in s.free for s in scales):
        return _growing(goal, n, Lambda((n,), term), start, cost)
    return _inductions(goal, n, goal.formula if term is goal.term else relation(term, strict=False), cost)


def running_totals(goal: Goal) -> Iterator[Move]:
    """Rounds that carry a running total are best taken one at a time, from none."""
    ends = {atom.args[2] for atom in top_atoms(goal.term) if atom.op == "sum" and carries_a_total(atom)}
    for n in _sizes(goal):
        if n in ends and ZERO in _starts(goal, n):
            yield from _growing(goal, n, Lambda((n,), goal.term), ZERO, cost=0)
            # A step size that was tuned to n must stay as it is. What is to spare at the start is then shared out.
            m = goal.ctx.session.fresh("m", integer=True)
            cut = _cut(goal.term, n, m)
            if n.name in cut.free:
                shared = cut - substitute(cut, {m.name: ZERO}) * (ONE - m / n)
                yield from _growing(goal, n, Lambda((m,), shared), ZERO, cost=0)


def _cut(term: Term, n: Term, m: Term) -> Term:
    """The term with each range that ends at n ending at m."""
    return transform(
        term, lambda t: t.with_args((*t.args[:2], m, t.args[3])) if t.op in BINDERS and t.args[2] is n else t
    )


def inductions(goal: Goal) -> Iterator[Move]:
    for n in _sizes(goal):
        # In a sum like (d[t] - d[t+1])/h[t], the step needs the part of the last term that looks ahead.
        ahead = [atom for atom in top_atoms(goal.term) if atom.op == "sum" and atom.args[2] is n and _looks_ahead(atom)]
        spare = sum((cofactor(goal.term, ((atom, 1),)) * body_at(atom, n) for atom in ahead), ZERO)
        if ahead and goal.formula.op != "=":
            yield from _inductions(goal, n, relation(normal(goal.term - spare), strict=False), cost=1)
        yield from _inductions(goal, n, goal.formula, cost=1)


def _looks_ahead(total: Term) -> bool:
    return any(part.op == "at" and literal(part.args[0] - total.args[0]) == 1 for part in subterms(total))
