"""The first try at a step that names its facts: one call of the solver on them as they stand.

A context first simplifies each fact and seeks the signs of its sums, which is wasted on a step that only adds up lines.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from regretproof.logic.terms import Term, within
from regretproof.prover.kernel.rules import Theorem, assume, deduce, generalise, specialise
from regretproof.prover.search.algebra import body_at
from regretproof.prover.search.derived_rules import hence
from regretproof.prover.search.engine.instances import indices_in, matching_indices
from regretproof.prover.search.engine.session import Session
from regretproof.prover.search.limits import LIMITS


def as_written(session: Session, goal: Term, named: Sequence[Theorem], plain: Sequence[Theorem]) -> Theorem | None:
    """A fact for every index is taken at the indices that the goal and the named facts mention."""
    if goal.op == "forall":
        index = session.fresh(goal.index.name, integer=True)
        each = as_written(session, body_at(goal, index), named, [*plain, assume(within(index, *goal.ends))])
        return each and hence(goal, generalise(index, *goal.ends, each))
    ground = [goal, *[each.claim for each in named if each.claim.op != "forall"]]
    premises = [instance for each in named for instance in _instances(each, ground)]
    names = goal.free.union(*[each.claim.free for each in premises])
    premises += [instance for each in plain if each.claim.free <= names for instance in _instances(each, ground)]
    if len(premises) > LIMITS.gathered_facts:
        return None
    session.tick()
    return deduce(goal, premises, "nonlinear", LIMITS.as_written_effort)


def _instances(known: Theorem, near: Sequence[Term]) -> Iterator[Theorem]:
    """Each is still under the condition that its index is in range."""
    if known.claim.op != "forall":
        yield known
    elif known.claim.body.op != "forall":
        yield from (specialise(known, index) for (index,) in matching_indices(known.claim, indices_in(near)))
