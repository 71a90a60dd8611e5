"""The bounds on a term that need no look inside its atoms, and the terms that lie one such bound away."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from regretproof.logic.normal import expand, normal
from regretproof.logic.terms import ZERO, Term, app, ascending
from regretproof.prover.search.algebra import (
    COMPARISONS,
    PLAIN,
    atoms,
    cofactor,
    hardness,
    relation,
    top_atoms,
)
from regretproof.prover.search.engine.arithmetic import nearby
from regretproof.prover.search.engine.comparisons import in_logs
from regretproof.prover.search.engine.context import Context
from regretproof.prover.search.limits import LIMITS
from regretproof.prover.search.standard_facts import BOUNDING_LEMMAS
from regretproof.prover.search.support.bounds import Bound, already_proved, as_bound
from regretproof.prover.search.support.closed_forms import closed_forms
from regretproof.prover.search.support.lemma_bounds import lemma_bounds
from regretproof.prover.search.support.tangents import tangents


def direct_bounds(ctx: Context, term: Term, every_fact: bool) -> Iterator[Bound]:
    """Unless `every_fact`, it leaves out the facts that the solver can use as well as a move can."""
    facts = nearby(ctx, relation(term, strict=False))
    for known in [*facts, *filter(None, [in_logs(ctx, known) for known in facts])]:
        if known.claim.op in COMPARISONS and (every_fact or not _suits_the_solver(known.claim.args[0])):
            yield from as_bound(known, "fact")
    yield from tangents(ctx, term)
    yield from _built_in_bounds(ctx, term)
    for closed in closed_forms(ctx, term):
        for known in filter(None, [closed, in_logs(ctx, closed)]):
            yield from as_bound(known, "telescoping")
    for lemma in ctx.session.lemmas():
        yield from lemma_bounds(ctx, lemma, term, partial(neighbours, by_tangents=False))


def _suits_the_solver(term: Term) -> bool:
    """Whether `term >= 0` gives only a sign, or is a polynomial in plain names."""
    is_a_sign = len(expand(term)) == 1 and top_atoms(term)[0].op != "sum"
    return is_a_sign or all(atom.op in PLAIN for atom in atoms(term))


def _built_in_bounds(ctx: Context, term: Term) -> Iterator[Bound]:
    for lemma in BOUNDING_LEMMAS:
        for letters, pivot in lemma.matches(term):
            if known := ctx.use(lemma.name, **letters):
                low, high = ascending(known.claim)
                yield Bound(normal(high - low), already_proved(known), lemma.method, (pivot,))


def neighbours(ctx: Context, term: Term, by_tangents: bool = True) -> list[Term]:
    """The term with one of its atoms replaced by a bound on it: by lemmas first, by tangents last."""

    def find() -> list[Term]:
        ranks: dict[tuple[int, Term], float] = {}
        for bound in direct_bounds(ctx, term, every_fact=True):
            if by_tangents or bound.name != "tangent":
                rank = {"lemma": 0, "tangent": 2}.get(bound.name, 1)
                ranks.update(((rank, other), hardness(other)) for other in _replaced_by(ctx, term, bound))
        ranked = sorted(ranks, key=lambda key: (key[0], ranks[key]))
        return [other for _, other in ranked if other is not term][: LIMITS.neighbours]

    return ctx.keep(("neighbours", term, by_tangents), find)


def _replaced_by(ctx: Context, term: Term, bound: Bound) -> Iterator[Term]:
    for pivot in bound.pivots:
        in_term, in_bound = cofactor(term, pivot), cofactor(bound.term, pivot)
        if in_term is not ZERO and len(expand(in_bound)) == 1:
            other = term - in_term / in_bound * bound.term
            if ctx.allows(app("<=", term, other)) or ctx.allows(app(">=", term, other)):
                yield ctx.simple(other)
