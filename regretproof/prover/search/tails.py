"""Estimates of what a convergent series adds after a term. They are only guesses, for an induction to bear out."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress

from regretproof.logic.normal import normal
from regretproof.logic.terms import ONE, ZERO, Term, num, substitute
from regretproof.prover.kernel.calculus import NotSmoothError, derivative
from regretproof.prover.search.algebra import linear_in, replace, top_atoms
from regretproof.prover.search.calculus import X
from regretproof.prover.search.context import Context

MAX_DEGREE = 3


def tails(ctx: Context, last: Term, n: Term) -> Iterator[Term]:
    """The best guesses first, for the series whose n-th term is `last`."""
    yield from _geometric(ctx, last, n)
    yield from _power_law(ctx, last, n)
    # For series like 1/(t*(t+1)) and 1/(t^2+1), and for those that fall as fast as 1/t!.
    yield substitute(last, {n.name: n + 1}) * (n + 1)
    yield from (last * factor for factor in (n, n + 1, num(2), ONE / 2))


def _geometric(ctx: Context, last: Term, n: Term) -> Iterator[Term]:
    """The exact tail of t^d * r^t, by summing by parts d times."""
    for degree in range(MAX_DEGREE + 1):
        power = ctx.simple(last / n**degree) if degree == 0 or n in top_atoms(last) else last
        ratio = ctx.simple(substitute(power, {n.name: n + 1}) / power)
        if n.name not in ratio.free:
            tail, difference = ZERO, (n + 1) ** degree
            for order in range(1, degree + 2):
                tail += difference * (ratio / (ONE - ratio)) ** order
                difference = substitute(difference, {n.name: n + 1}) - difference
            yield power * tail
            return


def _power_law(ctx: Context, last: Term, n: Term) -> Iterator[Term]:
    """The integral of (t + c)^-a from this term, which is simpler, and from halfway to the next, which is closer."""
    with suppress(NotSmoothError):
        curve = normal(replace(last, n, X))
        reach = ctx.simple(replace(-curve / derivative(curve, X), X, n))  # (n + c) / a
        if (line := linear_in(reach, n)) and line[0] is not ONE:
            tail = last * reach / (ONE - line[0])
            yield from (replace(tail, n, start) for start in (n, n + num(1) / 2))
