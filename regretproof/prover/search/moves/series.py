"""A sum of numbers: show that the goal's term grows with the length.

For a convergent series it does not. The induction hypothesis is then strengthened by a guess at the series' tail.
"""

from __future__ import annotations

from collections.abc import Iterator
from itertools import chain

from regretproof.logic.normal import normal
from regretproof.logic.terms import ONE, ZERO, Lambda, Term, app, num, substitute
from regretproof.prover.kernel.calculus import NotSmoothError, derivative
from regretproof.prover.search.algebra import (
    SIGNS,
    TOTALS,
    atoms,
    body_at,
    coefficient,
    is_opaque_power,
    linear_in,
    relation,
    replace,
    sequences_in,
    top_atoms,
)
from regretproof.prover.search.derived_rules import right
from regretproof.prover.search.engine.context import Context
from regretproof.prover.search.engine.goals import Goal, ProofMove
from regretproof.prover.search.engine.tidying import tidy
from regretproof.prover.search.limits import LIMITS
from regretproof.prover.search.support.functions import X
from regretproof.prover.search.support.lengths import base_cases, by_increments, by_induction, lengths, never_falls


def growing_series(goal: Goal) -> Iterator[ProofMove]:
    if sequences_in(goal.term):
        return
    for n in lengths(goal):
        if starts := base_cases(goal, n):
            yield from _from_start(goal, starts[0], n)


def first_term_apart(goal: Goal) -> Iterator[ProofMove]:
    """A series may need some terms before it grows. This is free, so it comes after all that costs little."""
    ctx = goal.ctx
    if sequences_in(ctx.simple(goal.formula)) or not lengths(Goal(ctx, ctx.simple(goal.formula))):
        return
    tidy_goal = Goal(ctx, right(tidy(ctx, normal(goal.formula))))
    for n in lengths(tidy_goal) if tidy_goal.formula.op in SIGNS else ():
        for start in base_cases(tidy_goal, n)[:1]:
            if _grows(ctx, tidy_goal.term, start, n) or _fitting(tidy_goal, start, n):
                continue
            terms = chain([tidy_goal.term], _strengthenings(tidy_goal, n))
            if any(_grows(ctx, term, start, n, later=LIMITS.peeled_terms) for term in terms):
                yield goal.split(0 if ctx.depth < LIMITS.peeled_terms else 1, [app("=", n, start), app(">", n, start)])


def _grows(ctx: Context, term: Term, start: Term, n: Term, later: int = 0) -> bool:
    return ctx.allows(never_falls(ctx, Lambda((n,), term), start, n, later))


def _fitting(goal: Goal, start: Term, n: Term) -> list[Term]:
    """The strengthenings that look true and growing."""
    ctx = goal.ctx
    return [
        term for term in _strengthenings(goal, n) if _grows(ctx, term, start, n) and ctx.allows(relation(term, False))
    ]


def _from_start(goal: Goal, start: Term, n: Term) -> Iterator[ProofMove]:
    if _grows(goal.ctx, goal.term, start, n):
        yield from _by_growth(goal, goal.term, start, n, cost=0)
        return
    for term in _fitting(goal, start, n)[: LIMITS.strengthenings]:
        yield from _by_growth(goal, term, start, n, cost=1)


def _by_growth(goal: Goal, term: Term, start: Term, n: Term, cost: int) -> Iterator[ProofMove]:
    """A plain sum drops out of what one round adds. Anything else needs the claim for the round before."""

    def drops_out(atom: Term) -> bool:
        scale = coefficient(term, atom)
        return atom.op == "sum" and scale is not ZERO and n.name not in scale.free

    long = [atom for atom in atoms(goal.term) if (atom.op in TOTALS or is_opaque_power(atom)) and n.name in atom.free]
    if all(map(drops_out, long)):
        return by_increments(goal, Lambda((n,), term), start, n, cost)
    return by_induction(goal, goal.formula if term is goal.term else relation(term, strict=False), n, cost)


def _strengthenings(goal: Goal, n: Term) -> Iterator[Term]:
    """The goal's term, less what its convergent sums and products may still add."""
    for total in top_atoms(goal.term, "sum"):
        if total.last is n:
            scale = coefficient(goal.term, total)
            size = scale if goal.ctx.allows(app(">=", scale * body_at(total, n + 1), 0)) else -scale
            for tail in _tails(goal.ctx, normal(body_at(total, n)), n):
                yield normal(goal.term - size * tail)
    # Later factors 1 + u raise a product by at most 1/(1 - sum(u)), and factors 1 - u lower it by at most 1 - sum(u).
    for total in top_atoms(goal.term, "prod"):
        if total.last is n:
            excess = normal(body_at(total, n) - 1)
            for tail in _tails(goal.ctx, excess, n):
                rises = goal.ctx.allows(app(">=", excess, 0))
                yield normal(replace(goal.term, total, total / (ONE - tail) if rises else total * (ONE + tail)))


def _tails(ctx: Context, last: Term, n: Term) -> Iterator[Term]:
    """Guesses at what a series adds after its n-th term `last`, the best first."""
    yield from _geometric_tail(ctx, last, n)
    yield from _integral_tails(ctx, last, n)
    # Multiples of a term, for series that telescope like 1/(t*(t+1)) or fall as fast as 1/t!.
    yield substitute(last, {n.name: n + 1}) * (n + 1)
    yield from (last * factor for factor in (n, n + 1, num(2), ONE / 2))


def _geometric_tail(ctx: Context, last: Term, n: Term) -> Iterator[Term]:
    """The exact tail of t^d * r^t, by summing by parts d times."""
    for degree in range(LIMITS.tail_degree + 1 if n in top_atoms(last) else 1):
        power = ctx.simple(last / n**degree)
        ratio = ctx.simple(substitute(power, {n.name: n + 1}) / power)
        if n.name not in ratio.free:
            tail, difference = ZERO, (n + 1) ** degree
            for order in range(1, degree + 2):
                tail += difference * (ratio / (ONE - ratio)) ** order
                difference = substitute(difference, {n.name: n + 1}) - difference
            yield power * tail
            return


def _integral_tails(ctx: Context, last: Term, n: Term) -> Iterator[Term]:
    """The integral of (t + c)^-a from this term, which is simpler, and from halfway to the next, which is closer."""
    f = normal(replace(last, n, X))
    try:
        reach = ctx.simple(replace(-f / derivative(f, X), X, n))  # (n + c) / a
    except NotSmoothError:
        return
    if (line := linear_in(reach, n)) and line[0] is not ONE:
        tail = last * reach / (ONE - line[0])
        yield from (replace(tail, n, start) for start in (n, n + ONE / 2))
