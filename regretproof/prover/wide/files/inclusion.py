"""A bound on a chance, from the bounds on events that cover it. Textbooks take this step without a word."""

from __future__ import annotations

from collections.abc import Callable, Iterable

from regretproof.logic.terms import Term, app, ascending
from regretproof.prover.kernel.rules import Theorem
from regretproof.prover.wide.knowledge import Knowledge
from regretproof.prover.wide.shapes import total
from regretproof.prover.wide.theories.chance.shadows import indicator
from regretproof.prover.wide.theories.chance.steps import MONOTONE, averages_in, pointwise, through_means


def by_inclusion(
    knowledge: Knowledge, goal: Term, facts: Iterable[Theorem], at_one_outcome: Callable[[Term], Theorem | None]
) -> Theorem | None:
    """`Pr(F) <= c`, or the same of an indicator's mean, from those of the facts that bound a chance."""
    bounds = [fact for fact in facts if _bounded(fact.claim, "Pr")]
    if not bounds or not _bounded(goal, "Pr", "E"):
        return None
    average, limit = ascending(goal)
    chances, limits = zip(*[ascending(bound.claim) for bound in bounds], strict=True)
    events = [chance.args[0] for chance in chances]
    if (enough := at_one_outcome(app("<=", total(limits), limit))) is None:
        return None
    some, inside = app("or", *events) if events[1:] else events[0], average.args[0]
    if average.op == "Pr":
        value, covering = indicator(inside), app("implies", inside, some)
    else:
        value, covering = inside, app("and", app("<=", inside, 1), app("implies", app(">", inside, 0), some))
    covered = at_one_outcome(covering)
    count = total(map(indicator, events))
    counted = covered and pointwise(knowledge.only([covered]), app("<=", value, count), 0)
    order = MONOTONE.apply(knowledge, counted, A=value, B=count)
    return order and through_means(knowledge, goal, [order, *bounds, enough], 0)


def _bounded(formula: Term, *averages: str) -> bool:
    """Whether it is a constant bound above one of these averages."""
    if formula.op not in ("<=", ">=") or formula.random:
        return False
    small, large = ascending(formula)
    return small.op in averages and not averages_in(large)
