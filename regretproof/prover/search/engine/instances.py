"""Quantifier instantiation by triggers: a fact for every index is taken at the indices that a goal mentions."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache, partial
from itertools import islice, product
from typing import Literal, TypeVar

from regretproof.logic.normal import normal
from regretproof.logic.terms import BIG_OPERATORS, Term, conjuncts, quantifiers, subterms
from regretproof.prover.kernel.rules import Theorem
from regretproof.prover.search.algebra import is_ground, literal, sequences_in
from regretproof.prover.search.derived_rules import hence, normal_parts, right
from regretproof.prover.search.engine.context import Context
from regretproof.prover.search.engine.memo import Doubt
from regretproof.prover.search.engine.tidying import tidied
from regretproof.prover.search.limits import LIMITS

T = TypeVar("T")
# Where an index stands: which index of which sequence, at the end of a range over which sequences, or anywhere.
Place = tuple[str, int] | frozenset[str] | Literal["anywhere"]


@lru_cache(maxsize=50_000)
def _places(term: Term) -> tuple[tuple[Place, Term], ...]:
    found: list[tuple[Place, Term]] = []
    for part in subterms(term):
        if part.op == "at":
            found += [((part.name, position), index) for position, index in enumerate(part.args)]
        elif part.op == "var" and part.integer:
            found.append(("anywhere", part))
        elif part.op in BIG_OPERATORS:
            found.append((sequences_in(part.body), part.last))
    return tuple(dict.fromkeys(found))


def indices_in(terms: Iterable[Term]) -> dict[Place, list[Term]]:
    table: dict[Place, list[Term]] = {}
    for term in terms:
        for place, index in _places(term):
            if is_ground(index) and index not in table.setdefault(place, []):
                table[place].append(index)
    return table


@lru_cache(maxsize=10_000)
def _triggers(formula: Term) -> list[list[tuple[Place, Term]]]:
    """For each quantified variable, the places where it stands, and what is added to it there."""
    ranges, body = quantifiers(formula)
    places = [(place, index) for place, index in _places(body) if place != "anywhere"]
    return [
        [(place, normal(index - variable)) for place, index in places if literal(index - variable) is not None]
        for variable, _, _ in ranges
    ]


def matching_indices(formula: Term, table: dict[Place, list[Term]]) -> Iterator[tuple[Term, ...]]:
    """Values for the quantified variables that make the formula speak of entries in the table."""
    options = []
    for triggers in _triggers(formula):
        if triggers:
            found = [normal(index - shift) for place, shift in triggers for index in table.get(place, ())]
        else:
            found = [index for indices in table.values() for index in indices]
        options.append([value for value in dict.fromkeys(found) if value.integer])
    return islice(product(*options), LIMITS.instances)


def instances(ctx: Context, terms: Sequence[Term], universals: Iterable[Theorem]) -> Iterator[Theorem]:
    """The facts for every index, tidied, at the indices that the terms mention."""
    table = indices_in(terms)
    if not table:
        return
    names = frozenset[str]().union(*[term.free for term in terms])
    for universal in universals:
        sequences = sequences_in(universal.claim)
        if sequences and _unfolded_names(ctx, sequences).isdisjoint(names):
            continue
        if universal in ctx.session.instantiating:
            ctx.session.memo_stack.note(Doubt.CIRCULAR)
            continue
        origin = _origin(ctx, universal)
        simplify = partial(_guarded, ctx, universal, partial(_simplified, origin, universal))
        simple = origin.memo.answer(("universal", universal), simplify, universal)
        for values in matching_indices(simple.claim, table):
            home = ctx.home(simple.claim, *values)
            nothing: list[Theorem] = []
            instantiate = partial(_guarded, ctx, universal, partial(_instance, home, simple, values))
            yield from home.memo.answer(("instance", simple, values), instantiate, nothing)


def _guarded(ctx: Context, universal: Theorem, compute: Callable[[], T]) -> T:
    """A fact about a running total must not be taken again at the index of its own sum, which would never end."""
    if not _has_running_total(universal.claim):
        return compute()
    ctx.session.instantiating.add(universal)
    try:
        return compute()
    finally:
        ctx.session.instantiating.discard(universal)


@lru_cache(maxsize=10_000)
def _has_running_total(formula: Term) -> bool:
    indices = {index.name for index, _, _ in quantifiers(formula)[0]}
    return any(part.op in BIG_OPERATORS and not indices.isdisjoint(part.last.free) for part in subterms(formula))


def related(ctx: Context, near: Term) -> list[Theorem]:
    """The facts that share a name with a term, with those for every index taken at its indices."""
    known = [*ctx.facts, *instances(ctx, [near], ctx.universals)]
    return [theorem for theorem in known if not theorem.claim.free.isdisjoint(near.free)]


def _unfolded_names(ctx: Context, names: frozenset[str]) -> frozenset[str]:
    """The names, and the sequences that the rewrite rules may put in their place."""
    for rule in [*reversed(ctx.rewrite_rules), *ctx.rewrite_rules]:
        if rule.left.name in names:
            names |= sequences_in(rule.theorem.claim)
    return names


def _origin(ctx: Context, universal: Theorem) -> Context:
    """The outermost context that would simplify the fact as this one does."""
    parent, names = ctx.parent, universal.claim.free
    if parent is None:
        return ctx
    if ctx.local:
        return ctx if ctx.local.name in names else _origin(parent, universal)
    if universal not in parent.universals or ctx.shortest != parent.shortest:
        return ctx
    new_rules = ctx.rewrite_rules[len(parent.rewrite_rules) :]
    return _origin(parent, universal) if all(rule.left.free.isdisjoint(names) for rule in new_rules) else ctx


def _simplified(ctx: Context, universal: Theorem) -> Theorem:
    equivalence = ctx.simplify(universal.claim)
    return hence(right(equivalence), universal, equivalence) if right(equivalence).op == "forall" else universal


def _instance(ctx: Context, universal: Theorem, values: Sequence[Term]) -> list[Theorem]:
    theorem = ctx.instance(universal, values)
    if theorem is None:
        return []
    simple = [tidied(ctx, part) for part in normal_parts(theorem)]
    return [hence(part, known) for known in simple for part in conjuncts(known.claim)]
