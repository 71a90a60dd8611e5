"""Trying a goal again with facts that are too seldom of use to be gathered for every goal."""

from __future__ import annotations

import math
from collections.abc import Iterator
from fractions import Fraction
from functools import partial
from itertools import product

import numpy as np

from regretproof.logic.normal import normal
from regretproof.logic.terms import Term, app, conjuncts, quantifiers
from regretproof.prover.kernel.rules import Theorem, apply, discharge
from regretproof.prover.search.algebra import (
    COMPARISONS,
    SIGNS,
    alone,
    atoms,
    body_at,
    coefficient,
    literal,
    no_term_is_negative,
    relation,
    sequences_in,
    top_atoms,
)
from regretproof.prover.search.derived_rules import hence
from regretproof.prover.search.engine.assumptions import assuming, knowing
from regretproof.prover.search.engine.atom_facts import member_bounds, sum_positive
from regretproof.prover.search.engine.context import Context
from regretproof.prover.search.engine.goals import Goal, ProofMove, prove
from regretproof.prover.search.engine.instances import instances, related
from regretproof.prover.search.engine.session import is_fresh
from regretproof.prover.search.engine.tidying import tidied
from regretproof.prover.search.limits import LIMITS
from regretproof.prover.search.standard_facts import INTEGRALITY_LEMMAS, about, fact
from regretproof.prover.search.support.intervals import LOWER, UPPER, numeric_endpoint


def at_first_indices(goal: Goal) -> Iterator[ProofMove]:
    """A goal with no entries triggers no instance. Yet `a <= z[j] <= b for j in 1..N` gives a <= b, at j = 1."""
    if sequences_in(goal.formula):
        return
    numbers = {atom.name for atom in atoms(goal.formula) if atom.op == "var" and not atom.integer}
    facts = []
    for universal in goal.ctx.universals:
        if numbers & universal.claim.free:
            ranges, _ = quantifiers(universal.claim)
            facts.append(goal.ctx.instance(universal, [first for _, first, _ in ranges]))
    yield from _with_facts(goal, "fact", facts)


def summed(goal: Goal) -> Iterator[ProofMove]:
    """A bound on every term bounds their sum. If a fact speaks of that sum, this may settle a goal with no entries."""
    if not sequences_in(goal.formula):
        gaps = _summed_gaps(goal)
        yield from _with_facts(goal, "termwise", [known for gap in gaps for known in _sum_of_bounds(goal.ctx, *gap)])


def _summed_gaps(goal: Goal) -> Iterator[tuple[Term, bool]]:
    """For each bound on every term, the sum of its gaps, if a hypothesis has a part of that; and if it is strict."""
    ctx = goal.ctx
    stated = {atom for given in ctx.statement.hypotheses for atom in atoms(normal(given)) if atom.op == "sum"}
    for universal in ctx.universals if stated else ():
        for part in [part for part in conjuncts(universal.claim.body) if part.op in SIGNS]:
            total = app("sum", *universal.claim.range, part.args[0])
            if stated.intersection(atoms(normal(total))) and not total.free.isdisjoint(goal.formula.free):
                yield total, part.op == ">"


def _sum_of_bounds(ctx: Context, total: Term, strict: bool) -> list[Theorem | None]:
    each = ctx.holds(no_term_is_negative(total))
    if each is None:
        return []
    facts: list[Theorem | None] = [apply(fact("sum-sign", **about(total)), each), fact("sum-empty", **about(total))]
    filled = app("<=", *total.ends)
    if strict and (first := assuming(ctx, filled).holds(relation(body_at(total, total.first), strict=True))):
        positive = sum_positive(assuming(ctx, filled), total, each, total.first, first)
        facts.append(discharge(filled, positive) if positive else None)
    return facts


def below_their_sum(goal: Goal) -> Iterator[ProofMove]:
    """If no term is negative, a fact that bounds their sum bounds each. It shares no atom with a goal about one."""
    ctx, own = goal.ctx, atoms(goal.formula)
    entries = [atom for atom in own if atom.op == "at"]
    if not entries or any(atom.op == "sum" for atom in own):
        return
    claims = [known.claim for known in ctx.facts if known.claim.op in COMPARISONS]
    sums = [total for claim in claims for total in top_atoms(claim.args[0], "sum")]
    sums = [total for total in sums if not sequences_in(total).isdisjoint(sequences_in(goal.formula))]
    members = member_bounds(ctx, [goal.formula], [*own, *sums]) if sums else []
    facts: list[Theorem | None] = [*instances(ctx, [goal.formula], members)]
    for (total, _), k in product(_summed_gaps(goal), dict.fromkeys(entry.args[-1] for entry in entries)):
        if normal(total) not in sums:
            facts.append(ctx.use("sum-member", **about(total), k=k))
    yield from _with_facts(goal, "fact", facts)


def integrality(goal: Goal) -> Iterator[ProofMove]:
    """That some atoms are integers, if all the goal's atoms then are."""
    found = [(lemma, *match) for lemma in INTEGRALITY_LEMMAS for match in lemma.matches(goal.term)]
    covered = {part for _, _, part in found}
    if all(atom.integer or alone(atom) in covered for atom in top_atoms(goal.term)):
        yield from _with_facts(goal, "arithmetic", [goal.ctx.use(lemma.name, **letters) for lemma, letters, _ in found])


def exponentiated(goal: Goal) -> Iterator[ProofMove]:
    """A fact about log(u) says something of u, once each side is exponentiated: log2(x) <= 2 gives x <= 4."""
    ctx, bare = goal.ctx, set(top_atoms(goal.term))
    facts: list[Theorem | None] = []
    for known in related(ctx, goal.formula):
        if known.claim.op not in COMPARISONS:
            continue
        term = known.claim.args[0]
        logs = [log for log in top_atoms(term, "log") if log.free]
        scales = [literal(coefficient(term, log)) for log in logs]
        if logs and bare.isdisjoint(logs) and all(scales):
            power = term / min(abs(scale) for scale in scales if scale)
            order = fact("exp-compare", x=power, y=0)
            facts.append(hence(app(known.claim.op, app("exp", power), 1), known, order))
    yield from _with_facts(goal, "exponentials", facts[: LIMITS.exponentiated_facts])


def numeric_bounds(goal: Goal) -> Iterator[ProofMove]:
    """Numbers between which the facts confine each name, as x^2 + y^2 <= 1 does. Balls and the solver need them."""
    ctx = goal.ctx
    names = [atom for atom in atoms(goal.formula) if atom.op == "var"]
    if sequences_in(goal.formula) or any(name.integer or is_fresh(name) for name in names):
        return
    facts: list[Theorem | None] = []
    for name, side in product(names, (LOWER, UPPER)):
        if numeric_endpoint(ctx, name, side) is None:
            facts.append(_round_bound(ctx, name * -side))
            if facts[-1] is None:
                return
    yield from _with_facts(goal, "bounds", facts)


def _round_bound(ctx: Context, term: Term) -> Theorem | None:
    """That the term is at most a round number, a little above its values at the samples."""
    values = ctx.samples.values(term)
    if not np.isfinite(values).all():
        return None
    size, highest = np.abs(values).max(initial=0) or 1, values.max(initial=-math.inf)
    unit = Fraction(10) ** math.floor(math.log10(size))
    bounds = [bound for step in LIMITS.round_numbers if (bound := unit * step) >= highest]
    if not ctx.holds(app("<=", term, bounds[-1])):
        return None
    return next(filter(None, (ctx.holds(app("<=", term, bound)) for bound in bounds)))


def _with_facts(goal: Goal, name: str, facts: list[Theorem | None]) -> Iterator[ProofMove]:
    ctx = goal.ctx
    claims = {known.claim for known in ctx.facts}
    new = [known for known in facts if known and tidied(ctx, known).claim not in claims]

    def run(budget: float) -> Theorem | None:
        informed = ctx.keep((name, goal.formula), partial(knowing, ctx, new))
        return prove(informed, goal.formula, budget)

    if new:
        yield ProofMove(1, run, name)
