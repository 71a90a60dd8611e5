"""The instances of a library's lemma that bound an atom of a term. A sum is matched factor by factor."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import partial
from itertools import islice, product

import numpy as np

from regretproof.logic.normal import Monomial, expand, monomial, monomial_term, normal, poly_term
from regretproof.logic.terms import ONE, Lambda, Substitution, Term, app, conjuncts, substitute, subterms
from regretproof.prover.kernel.rules import Theorem, instantiate
from regretproof.prover.search.algebra import (
    SIGNS,
    TOTALS,
    alone,
    atoms,
    body_at,
    common_factor,
    divided,
    exp_part,
    exponent,
    is_opaque_power,
    linear_in,
    literal,
    relation,
    top_atoms,
)
from regretproof.prover.search.derived_rules import right
from regretproof.prover.search.engine.context import Context
from regretproof.prover.search.engine.goals import prove_all
from regretproof.prover.search.engine.lemmas import Lemma
from regretproof.prover.search.limits import LIMITS
from regretproof.prover.search.support.bounds import Bound
from regretproof.prover.search.support.reindexing import over_range
from regretproof.prover.search.triggers import matches

Values = dict[str, Term | Lambda]  # what the lemma's letters stand for
Neighbours = Callable[[Context, Term], list[Term]]


def lemma_bounds(ctx: Context, lemma: Lemma, term: Term, neighbours: Neighbours) -> Iterator[Bound]:
    """The instances of the lemma that bound an atom of the term. `neighbours` finds the letters that no match gives."""
    trigger = lemma.trigger
    if trigger is None or lemma.is_declared:
        return
    if trigger.op in TOTALS:
        yield from _bounds_on_totals(ctx, lemma, trigger, term, neighbours)
        return
    for letters, pivot in matches(trigger, term):
        yield from _instance(ctx, lemma, letters, pivot)


def _bounds_on_totals(ctx: Context, lemma: Lemma, trigger: Term, term: Term, neighbours: Neighbours) -> Iterator[Bound]:
    """A lemma about the logarithm of a sum bounds only such a logarithm, and any other only the sum itself."""
    is_about_log = app("log", trigger) in subterms(normal(lemma.statement.claim))
    for pivot in top_atoms(term, "log" if is_about_log else trigger.op):
        total = pivot.args[0] if is_about_log else pivot
        if total.op == trigger.op:
            home = ctx.home(total)
            find = partial(_bounds_on_total, home, lemma, trigger, total, pivot, neighbours)
            for bound in home.keep(("lemma", lemma.name, total), find):
                if _opaque_powers(bound.term) <= _opaque_powers(term):  # a new one would lead nowhere
                    yield bound


def _opaque_powers(term: Term) -> set[Term]:
    return set(filter(is_opaque_power, top_atoms(term)))


def _bounds_on_total(
    ctx: Context, lemma: Lemma, trigger: Term, total: Term, pivot: Term, neighbours: Neighbours
) -> list[Bound]:
    inner, index = ctx.open(*total.ends)
    found: list[Bound] = []
    lemma, ends = over_range(lemma, total.ends, trigger)
    for entries in islice(_total_matches(trigger, total, index), LIMITS.trigger_matches):
        ctx.session.tick()
        match = ends | entries
        ready = [substitute(given, match) for given in lemma.statement.hypotheses if given.free <= set(match)]
        if all(map(ctx.allows, ready)) and (values := _completed(inner, index, lemma, match, neighbours)):
            found += _instance(ctx, lemma, values, alone(pivot))
    return found


def _total_matches(trigger: Term, total: Term, index: Term) -> Iterator[Values]:
    """Each way to deal the factors of the total's body among the factors of the trigger's."""
    (slots,) = expand(trigger.body)
    if [(atom.op, power) for atom, power in slots] == [("at", 1)]:
        ((entry, _),) = slots
        yield {entry.name: Lambda((index,), body_at(total, index))}
        return
    body = expand(normal(body_at(total, index)))
    if len(body) != 1:
        return
    (factors,) = body
    if len(factors) > LIMITS.trigger_factors:
        return
    for owners in product(slots, repeat=len(factors)):
        dealt = list(zip(factors, owners, strict=True))
        shares = {slot: tuple(factor for factor, owner in dealt if owner == slot) for slot in slots}
        for choice in product(*[_factor_matches(*slot, share, index) for slot, share in shares.items()]):
            yield {name: value for values in choice for name, value in values.items()}


def _factor_matches(atom: Term, power: Fraction | int, share: Monomial, index: Term) -> Iterator[Values]:
    """Values that make one factor of a trigger, `atom^power`, equal to the product `share`."""
    if atom.op == "at":
        if all(part.op == "exp" or k % power == 0 for part, k in share):
            root = monomial((part, Fraction(k) / power) for part, k in share)
            yield {atom.name: Lambda((index,), monomial_term(root))}
    elif atom.op == "exp" and power == 1 and share and exp_part(share) == share:
        yield from _exponent_matches(atom.args[0], exponent(share), index)
    elif atom.op == "log" and power == 1 and atom.args[0].op == "at" and [(a.op, k) for a, k in share] == [("log", 1)]:
        ((log, _),) = share
        for value in (log.args[0], ONE / log.args[0]):
            yield {atom.args[0].name: Lambda((index,), value)}


def _exponent_matches(pattern: Term, term: Term, index: Term) -> Iterator[Values]:
    """Match `z[j]` or `s*z[j]`, where `s` takes the common factors that are free of the index."""
    names = {atom.op: atom.name for atom in top_atoms(pattern)}
    if "at" not in names:
        return
    poly = expand(term)
    values: Values = {}
    outside: Monomial = ()
    if "var" in names:
        outside = tuple((atom, power) for atom, power in common_factor(poly) if index.name not in atom.free)
        values[names["var"]] = monomial_term(outside)
    inside = poly_term({divided(factors, outside): c for factors, c in poly.items()})
    yield values | {names["at"]: Lambda((index,), inside)}


def _completed(inner: Context, index: Term, lemma: Lemma, match: Values, neighbours: Neighbours) -> Values | None:
    """Fill in the numbers that the match left open, such as the a and b of `a <= z[j] <= b`."""
    values = dict(match)
    ranged = [normal(body_at(given, index)) for given in lemma.statement.hypotheses if given.op == "forall"]
    for gap in [part.args[0] for given in ranged for part in conjuncts(given) if part.op == ">="]:
        for letter in top_atoms(gap, "var"):
            line = None if letter.name in values else linear_in(gap, letter)
            if line is None:
                continue
            slope, rest = literal(line[0]), line[1]
            if slope and rest.free - {index.name} <= set(values):
                side = 1 if slope > 0 else -1
                extreme = _extreme(inner, substitute(-rest / slope, values), index, side, neighbours)
                if extreme is None:
                    return None
                values[letter.name] = extreme
    return values if lemma.letters <= set(values) else None


def _extreme(ctx: Context, term: Term, index: Term, side: int, neighbours: Neighbours) -> Term | None:
    """A bound on the term that is free of the index: the best upper one (side 1) or lower one (side -1) in sight."""
    frontier = [ctx.simple(term)]
    reached = list(frontier)
    for _ in range(LIMITS.extreme_depth):
        moved = dict.fromkeys(other for old in frontier if index.name in old.free for other in neighbours(ctx, old))
        beyond = [other for other in moved if ctx.allows(relation((other - term) * side, strict=False))]
        frontier = beyond[: LIMITS.extreme_width]
        reached += frontier

    def badness(bound: Term) -> tuple[bool, float]:
        return any(atom.op == "argmax" for atom in atoms(bound)), side * float(np.nansum(ctx.samples.values(bound)))

    return min((bound for bound in reached if index.name not in bound.free), key=badness, default=None)


def _instance(ctx: Context, lemma: Lemma, values: Substitution, pivot: Monomial) -> Iterator[Bound]:
    if not all(ctx.allows(substitute(given, values)) for given in lemma.statement.hypotheses):
        return
    atom, _ = pivot[0]
    for part in conjuncts(normal(substitute(lemma.statement.claim, values))):
        if part.op in SIGNS:
            simple = ctx.simplify(part.args[0])
            pivots = [pivot]
            if atom.op == "sum":  # a lemma may speak of its square
                factors = [factor for factors in expand(right(simple)) for factor in factors]
                pivots = [(factor,) for factor in dict.fromkeys(factors) if factor[0] is atom] or pivots
            prove = partial(_prove_instance, ctx, lemma, values, simple, part.op == ">")
            yield Bound(right(simple), prove, "lemma", tuple(pivots))


def _prove_instance(
    ctx: Context, lemma: Lemma, values: Substitution, simple: Theorem, is_strict: bool, strict: bool, budget: float
) -> Theorem | None:
    theorem = None if strict and not is_strict else lemma.theorem()
    if theorem is None:
        return None
    ctx.session.used[theorem] = lemma.name
    instance = instantiate(theorem, values)
    # The move has been paid for, and the lemma's hypotheses get that much back.
    return prove_all(ctx, relation(right(simple), strict), [instance.claim.args[0]], budget + 1, instance, simple)
