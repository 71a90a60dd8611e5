"""Proving the sign of a sum from the signs of its terms."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import chain

from regretproof.logic.terms import Term, within
from regretproof.prover.kernel.rules import Theorem, apply
from regretproof.prover.search.algebra import atoms, body_at, relation
from regretproof.prover.search.engine.atom_facts import likely_positive, sum_positive
from regretproof.prover.search.engine.context import Context
from regretproof.prover.search.engine.goals import prove
from regretproof.prover.search.standard_facts import about, fact


def term_by_term(ctx: Context, total: Term, strict: bool, budget: float) -> Theorem | None:
    """Prove that a sum is at least zero, or more. Its index must be the one that `ctx.open` gives."""
    each = ctx.for_each(*total.ends, lambda inner, _: prove(inner, relation(total.body, strict=False), budget))
    if each is None:
        return None
    if not strict:
        return apply(fact("sum-sign", **about(total)), each)
    for there, place in chain(likely_positive(ctx, total), _singled_out(ctx, total)):
        if term := prove(there, relation(body_at(total, place), strict=True), budget):
            return sum_positive(there, total, each, place, term)
    return None


def _singled_out(ctx: Context, total: Term) -> Iterator[tuple[Context, Term]]:
    """The indices at which a strict fact speaks of the sum's sequences."""
    strict = [known.claim for known in ctx.facts if known.claim.op in (">", "not")]
    entries = [atom for claim in strict for atom in atoms(claim) if atom.op == "at" and atom.name in total.free]
    for place in dict.fromkeys(index for entry in entries for index in entry.args):
        if ctx.holds(within(place, *total.ends)):
            yield ctx, place
