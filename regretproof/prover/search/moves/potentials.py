"""The potential method, for a sum over rounds whose terms carry a total over the rounds so far."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import chain

from regretproof.logic.normal import expand, normal
from regretproof.logic.terms import BINDERS, ONE, ZERO, Lambda, Term, app, substitute, subterms, transform
from regretproof.prover.kernel.rules import Theorem, apply
from regretproof.prover.search.algebra import (
    COMPARISONS,
    TOTALS,
    alone,
    body_at,
    linear_in,
    no_term_is_negative,
    recurrences_in,
    relation,
    top_atoms,
)
from regretproof.prover.search.derived_rules import hence, right
from regretproof.prover.search.engine.comparisons import in_logs
from regretproof.prover.search.engine.context import Context
from regretproof.prover.search.engine.goals import Goal, ProofMove, prove_all
from regretproof.prover.search.engine.instances import indices_in, matching_indices, related
from regretproof.prover.search.engine.tidying import tidied
from regretproof.prover.search.standard_facts import about, fact
from regretproof.prover.search.support.bounds import Bound, as_bound
from regretproof.prover.search.support.elimination import eliminations
from regretproof.prover.search.support.lengths import base_cases, by_increments, lengths


def _sums_with_running_totals(term: Term) -> Iterator[Term]:
    for rounds in top_atoms(term, "sum"):
        if any(part.op in TOTALS and rounds.index.name in part.last.free for part in subterms(rounds.body)):
            yield rounds


def final_weights(goal: Goal) -> Iterator[ProofMove]:
    """Bring in the potential after the last round. That is free, since few goals have one and it is then the way."""
    for move in eliminations(goal, _totals_above_members(goal.ctx, goal.term)):
        yield replace(move, cost=0)
    for move in eliminations(goal, chain(_summed_growth(goal.ctx, goal.term), _to_potentials(goal.ctx, goal.term))):
        yield replace(move, cost=1)


def _to_potentials(ctx: Context, term: Term) -> Iterator[Bound]:
    """The facts that lead from the term to a recurrence. The solver has them too, but cannot add that up."""
    recurring = {name for universal in ctx.universals for name in recurrences_in(universal.claim)} - term.free
    for known in related(ctx, term) if recurring else ():
        if known.claim.op == ">=" and not recurring.isdisjoint(known.claim.free):
            entries = top_atoms(known.claim.args[0])
            if len(entries) == 2 and all(atom.op == "at" for atom in entries):
                yield from as_bound(known, "potential")


def _summed_growth(ctx: Context, term: Term) -> Iterator[Bound]:
    """From W[t+1] <= W[t] * (1 + u[t]), that log(W) rises by at most the sum of the u[t]."""
    logarithms = {atom.args[0].name: atom for atom in top_atoms(term, "log") if atom.args[0].op == "at"}
    for universal in ctx.universals if logarithms else ():
        if logarithms.keys().isdisjoint(recurrences_in(universal.claim)):
            continue
        inner, t = ctx.open(*universal.claim.ends)
        step = inner.instance(universal, [t])
        for earlier, later, ratio in _ratios(tidied(inner, step).claim, t) if step else ():
            spare = ratio - 1 - app("log", later) + app("log", earlier)
            if later.name in logarithms and inner.allows(relation(spare, strict=False)):
                total = app("sum", t, *universal.claim.ends, spare)
                simple = ctx.simplify(total)
                prove = partial(_prove_growth, ctx, total, simple, earlier, later)
                yield Bound(right(simple), prove, "telescoping", (alone(logarithms[later.name]),))


def _ratios(step: Term, t: Term) -> Iterator[tuple[Term, Term, Term]]:
    """Two entries a round apart, and the sum by which the step multiplies the earlier to reach the later."""
    for later in top_atoms(step.args[0], "at") if step.op in COMPARISONS else ():
        earlier, line = normal(substitute(later, {t.name: t - 1})), linear_in(step.args[0], later)
        rest = linear_in(line[1], earlier) if line and earlier is not later else None
        if line and rest and rest[1] is ZERO and len(expand(rest[0])) > 1:
            yield earlier, later, -rest[0] / line[0]


def _prove_growth(
    ctx: Context, total: Term, simple: Theorem, earlier: Term, later: Term, strict: bool, budget: float
) -> Theorem | None:
    def one_round(inner: Context, _: Term) -> Theorem | None:
        secant = inner.use("log-secant", x=later, y=earlier)
        if secant is None:
            return None
        rest = total.body + app("log", later) - app("log", earlier) + 1 - later / earlier
        return prove_all(inner, relation(total.body, strict=False), [relation(rest, strict=False)], budget, secant)

    each = None if strict else ctx.for_each(*total.ends, one_round)
    if each is None:
        return None
    return hence(relation(right(simple), strict=False), apply(fact("sum-sign", **about(total)), each), simple)


def _totals_above_members(ctx: Context, term: Term) -> Iterator[Bound]:
    """A total that the rounds divide by, or take the logarithm of, ends at least as high as one of its members."""
    indices = indices_in([term])
    for rounds in _sums_with_running_totals(term):
        final = normal(body_at(rounds, rounds.last + 1))
        for total in [atom.args[-1] for atom in top_atoms(final) if atom.op in ("/", "log")]:
            if total.op != "sum":
                continue
            for (index,) in matching_indices(no_term_is_negative(total), indices):
                member = ctx.use("sum-member", **about(total), k=index)
                if member and (known := in_logs(ctx, hence(normal(member.claim), member), always=True)):
                    yield from as_bound(known, "potential")


def round_by_round(goal: Goal) -> Iterator[ProofMove]:
    """Start from no rounds at all, and show that no round lowers the goal's term."""
    ends = {rounds.last for rounds in _sums_with_running_totals(goal.term)}
    for n in lengths(goal):
        if n in ends and ZERO in base_cases(goal, n):
            yield from by_increments(goal, Lambda((n,), goal.term), ZERO, n, cost=0)
            # A step size that was tuned to n must stay as it is. What is to spare at the start is then shared out.
            m = goal.ctx.session.fresh("m", integer=True)
            so_far = _ranges_cut(goal.term, n, m)
            if n.name in so_far.free:
                shared = so_far - substitute(so_far, {m.name: ZERO}) * (ONE - m / n)
                yield from by_increments(goal, Lambda((m,), shared), ZERO, n, cost=0)


def _ranges_cut(term: Term, n: Term, m: Term) -> Term:
    """The term with each range that ends at n ending at m."""

    def cut(part: Term) -> Term:
        return app(part.op, part.index, part.first, m, part.body) if part.op in BINDERS and part.last is n else part

    return transform(term, cut)
