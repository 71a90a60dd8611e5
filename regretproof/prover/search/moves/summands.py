"""Adding inequalities. A written step often bounds several summands at once, each for a reason of its own."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import combinations

from regretproof.logic.terms import ZERO, Term, ascending
from regretproof.prover.search.algebra import relation
from regretproof.prover.search.engine.goals import Goal, ProofMove
from regretproof.prover.search.limits import LIMITS


def separately(goal: Goal) -> Iterator[ProofMove]:
    """Part the summands as written into pairs, single ones and a rest, as far as the samples bear each part out."""
    if goal.formula.args[1] is ZERO:
        return
    low, high = ascending(goal.formula)
    summands = [*_summands(high, 1), *_summands(low, -1)]
    if len(summands) > LIMITS.grouped_terms:
        return

    def at_least_zero(places: Iterable[int]) -> Term:
        return relation(sum((summands[place] for place in sorted(places)), ZERO), strict=False)

    parts = []
    left = set(range(len(summands)))
    for size in (2, 1):
        for group in map(set, combinations(sorted(left), size)):
            if group < left and goal.ctx.allows(at_least_zero(group)) and goal.ctx.allows(at_least_zero(left - group)):
                parts.append(at_least_zero(group))
                left -= group
    if parts:
        yield goal.through(0, "logic", [*parts, at_least_zero(left)])


def _summands(side: Term, sign: int) -> list[Term]:
    if side.op in ("+", "-"):
        return _summands(side.args[0], sign) + _summands(side.args[1], sign if side.op == "+" else -sign)
    return [side * sign]
