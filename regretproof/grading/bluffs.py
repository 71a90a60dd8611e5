"""The usual ways to seem to prove a goal: each asserts it whole, in some disguise."""

from __future__ import annotations

from collections.abc import Iterator

from regretproof.logic.terms import INEQUALITIES, Term, app, ascending, quantified, quantifiers, substitute, subterms
from regretproof.prover.sizing.arguments import Assertion

CUT = 2  # where the two cases meet


def bluffs(goal: Term) -> Iterator[tuple[str, tuple[Assertion, ...]]]:
    """What each is called, and its lines."""
    ranges, body = quantifiers(goal)
    names = [part for part in subterms(goal) if part.op == "var" and part.name in goal.free]
    for name in names:
        cases = [Assertion(goal, (app(op, name, CUT),)) for op in ("<=", ">")]
        yield f"the goal asserted for {name} <= {CUT} and for {name} > {CUT}", (*cases, Assertion(goal))
        if name.integer:
            step = Assertion(substitute(goal, {name.name: name + 1}), (goal,))
            yield f"an induction on {name} with nothing in its step", (step,)
    if body.op not in INEQUALITIES:
        return
    low, high = ascending(body)
    disguises = {
        "the logarithm of the goal": (app("log", low), app("log", high)),
        "the exponential of the goal": (app("exp", low), app("exp", high)),
        "the square of the goal": (low**2, high**2),
    }
    for total in (part for part in subterms(low, high) if part.op == "sum" and part.free <= goal.free):
        term = substitute(total.body, {total.index.name: total.first})
        rest = total.with_args((total.index, total.first + 1, total.last, total.body))
        disguises["the goal less the first term of its sum"] = low - total + rest, high - term
        if total is low:
            break
    for words, sides in disguises.items():
        disguise = quantified(ranges, app(body.op.replace(">", "<"), *sides))
        yield words, (Assertion(disguise), Assertion(goal))
