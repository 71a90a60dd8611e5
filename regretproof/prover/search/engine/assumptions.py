"""Contexts that know more than their parents. Each new fact is simplified with the help of the others."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from regretproof.logic.normal import normal
from regretproof.logic.terms import BIG_OPERATORS, Term, quantifiers, subterms
from regretproof.prover.kernel.rules import Theorem, assume
from regretproof.prover.search.algebra import CHOICES, atoms, branches, is_ground, offset
from regretproof.prover.search.engine.context import Context, split_facts
from regretproof.prover.search.engine.rewrite_rules import oriented
from regretproof.prover.search.engine.tidying import tidied
from regretproof.prover.search.limits import LIMITS


def knowing(ctx: Context, theorems: Iterable[Theorem], rewrite: Iterable[Theorem] = ()) -> Context:
    """With more facts, which follow from the old ones or define new names. Some of them are to rewrite with."""
    child = ctx.child()
    child.memo.inherit(ctx.memo, proofs_only=False)
    _learn(child, list(theorems), list(rewrite), retidy=False)
    return child


def assuming(ctx: Context, formula: Term) -> Context:
    """With the hypothesis `formula`, which the caller must discharge."""

    def build() -> Context:
        child = ctx.child(formula)
        child.narrow = lambda samples: samples.where(formula)
        child.memo.inherit(ctx.memo, proofs_only=True)
        _learn(child, [assume(formula), *_by_cases_unfolded(ctx, assume(formula))], [assume(formula)], retidy=True)
        return child

    return ctx.keep(("assuming", formula), build)


def _by_cases_unfolded(ctx: Context, known: Theorem) -> list[Theorem]:
    """What it says of names that are defined by an `if`. Once it is a fact, it would settle that `if` and vanish."""
    names = {rule.left.name for rule in ctx.rewrite_rules if quantifiers(rule.theorem.claim)[1].args[1].op == "if"}
    if names.isdisjoint(known.claim.free):
        return []
    parts = [part for part in split_facts([known]) if part.claim.op != "forall"]
    return [tidied(ctx, part) for part in parts if not names.isdisjoint(part.claim.free)]


def aligned(ctx: Context, formula: Term) -> Context:
    """With the sums of the formula and of the facts cut to the same lengths."""
    shortest = dict(ctx.shortest)
    for part in subterms(formula, *[known.claim for known in ctx.facts]):
        if part.op in BIG_OPERATORS and part.last.free and is_ground(part.last):
            base, shift = offset(part.last)
            if -LIMITS.aligned_terms <= shift < shortest.get(base, 0):
                shortest[base] = shift
    if shortest == ctx.shortest:
        return ctx

    def build() -> Context:
        child = ctx.child()
        child.shortest = shortest
        child.memo.inherit(ctx.memo, proofs_only=True)
        _learn(child, [], [], retidy=True)
        return child

    return ctx.keep(("aligned", *shortest.items()), build)


def _learn(ctx: Context, theorems: list[Theorem], rewrite: list[Theorem], retidy: bool) -> None:
    """Fill in a new context. With `retidy`, or once there is a new rewrite rule, its old facts are tidied again too."""
    inherited = len(ctx.facts)
    ctx.add_facts(theorems)
    settled = _settled_choices(ctx, ctx.facts[inherited:])
    ctx.facts += split_facts(settled)
    for theorem in split_facts(rewrite + settled, normalise=False):
        if rule := oriented(ctx, theorem):
            ctx.rewrite_rules.append(rule)
            ctx.forget(keep_proofs_only=True)
            retidy = True
    for known in list(ctx.facts) if retidy else ctx.facts[inherited:]:
        ctx.session.tick()
        better = tidied(ctx, known)
        if better is not known:
            place = ctx.facts.index(known)
            parts = list(split_facts([better]))
            ctx.facts[place : place + 1] = [part for part in parts if part.claim.op != "forall"]
            ctx.universals += [part for part in parts if part.claim.op == "forall"]
    ctx.facts = list({known.claim: known for known in ctx.facts}.values())
    ctx.forget(keep_proofs_only=False)


def _settled_choices(ctx: Context, facts: Sequence[Theorem]) -> list[Theorem]:
    """A fact may settle a `max` or an `if` in itself, and be simplified away. What settled it must stay."""
    choices = [atom for known in facts for atom in atoms(known.claim) if atom.op in CHOICES]
    proofs = [ctx.holds(normal(condition)) for atom in choices for condition, _ in branches(atom)]
    return [proof for proof in proofs if proof]
