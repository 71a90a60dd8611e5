"""The potential method, for a sum over rounds whose terms carry a total over the rounds so far."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from regretproof.logic.normal import normal
from regretproof.logic.terms import BINDERS, ONE, ZERO, Lambda, Term, app, substitute, subterms, transform
from regretproof.prover.search.algebra import TOTALS, body_at, no_term_is_negative, top_atoms
from regretproof.prover.search.derived_rules import hence
from regretproof.prover.search.engine.comparisons import in_logs
from regretproof.prover.search.engine.context import Context
from regretproof.prover.search.engine.goals import Goal, ProofMove
from regretproof.prover.search.engine.instances import indices_in, matching_indices
from regretproof.prover.search.standard_facts import about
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
