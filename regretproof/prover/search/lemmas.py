"""Finding an instance of a library lemma that bounds a sum or a product in the goal."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, partial
from itertools import islice, product

import numpy as np

from regretproof.logic.normal import Monomial, expand, monomial, monomial_term, normal, poly_term
from regretproof.logic.statement import Statement
from regretproof.logic.terms import ONE, ZERO, Lambda, Term, app, conjunction, conjuncts, substitute, subterms, var
from regretproof.prover.kernel.rules import Theorem, instantiate
from regretproof.prover.search.algebra import (
    atoms,
    body_at,
    cofactor,
    common_factor,
    divided,
    exp_parts,
    exponent,
    is_root,
    linear_in,
    literal,
    relation,
    top_atoms,
)
from regretproof.prover.search.bounds import Bound, neighbours
from regretproof.prover.search.context import Context
from regretproof.prover.search.goals import prove_all
from regretproof.prover.search.toolkit import right

Values = dict[str, Term | Lambda]
MAX_MATCHES = 24


@dataclass(frozen=True)
class Lemma:
    name: str
    statement: Statement
    theorem: Callable[[], Theorem | None]  # `givens implies claim`, checked when it is first asked for

    @cached_property
    def pattern(self) -> Term | None:
        """The first sum or product of the claim with all its sequences in it; or else a function of x, if x is all."""
        if len(conjunction([self.statement.claim, *self.statement.hypotheses]).free) == 1:
            x = var(min(self.statement.claim.free, default="x"))
            shapes = app("exp", x), app("log", ONE + x), app("log", app("cosh", x))
            return next((part for part in subterms(self.statement.claim) if part in shapes), None)
        sequences = {part.name for part in subterms(self.statement.claim) if part.op == "at"}
        written = [
            part for part in subterms(self.statement.claim) if part.op in ("sum", "prod") and sequences <= part.free
        ]
        atom = normal(written[0]) if written and sequences else ONE
        return (
            atom if atom.op in ("sum", "prod") and atom.args[2].op == "var" and len(expand(atom.args[3])) == 1 else None
        )

    def bounds(self, ctx: Context, term: Term) -> Iterator[Bound]:
        """The instances of this lemma that bound an atom of the term."""
        op = self.pattern.op if self.pattern else ""
        if op in ("sum", "prod"):
            in_log = app("log", self.pattern or ONE) in subterms(normal(self.statement.claim))
            for pivot in top_atoms(term):
                atom = pivot.args[0] if in_log and pivot.op == "log" else pivot
                if atom.op == op and (atom is not pivot) == in_log:
                    home = ctx.home(atom)
                    found = home.keep(("lemma", self.name, atom), partial(_for_sum, home, self, atom, pivot))
                    yield from (bound for bound in found if _opaque(bound.term) <= _opaque(term))
        elif op == "exp":
            for part in [part for part in exp_parts(term) if exponent(part).free][:4]:
                yield from _instance(ctx, self, dict.fromkeys(self.statement.claim.free, exponent(part)), part)
        elif self.pattern and self.pattern.args[0].op == "cosh":
            for atom in [atom for atom in top_atoms(term) if atom.op == "log" and len(exp_parts(atom.args[0])) == 2]:
                x = exponent(exp_parts(atom.args[0])[0])
                yield from _instance(ctx, self, dict.fromkeys(self.statement.claim.free, x), ((atom, 1),))
        elif op == "log":
            logs = {atom: cofactor(term, ((atom, 1),)) for atom in top_atoms(term) if atom.op == "log"}
            for atom in [atom for atom in logs if atom.free][:4]:
                # The simplifier writes the logarithm of a quotient as a difference.
                feet = [other.args[0] for other in logs if normal(logs[other] + logs[atom]) is ZERO]
                for x in [atom.args[0] / foot - 1 for foot in feet[:2] or [ONE]]:
                    yield from _instance(ctx, self, dict.fromkeys(self.statement.claim.free, x), ((atom, 1),))


def _opaque(term: Term) -> set[Term]:
    """The powers that have no logarithm. A bound that brings one in leads nowhere."""
    return {atom for atom in top_atoms(term) if atom.op == "^" and not is_root(atom)}


def _entry(factor: tuple[Term, Fraction | int], part: Monomial, index: Term) -> Iterator[Values]:
    """Values that make one factor of a lemma's pattern equal to the product `part`."""
    atom, power = factor
    if atom.op == "at":
        if all(a.op == "exp" or k % power == 0 for a, k in part):
            yield {atom.name: Lambda((index,), monomial_term(monomial((a, Fraction(k) / power) for a, k in part)))}
    elif atom.op == "exp" and part and all(a.op == "exp" for a, _ in part) and power == 1:
        names = {a.op: a.name for a in top_atoms(atom.args[0])}
        poly = expand(exponent(part))
        outside = tuple(f for f in common_factor(poly) if index.name not in f[0].free) if "var" in names else ()
        inside = Lambda((index,), poly_term({divided(factors, outside): c for factors, c in poly.items()}))
        if "at" in names:
            yield {names["at"]: inside} | ({names["var"]: monomial_term(outside)} if "var" in names else {})
    elif (
        atom.op == "log"
        and len(part) == 1
        and part[0][0].op == "log"
        and atom.args[0].op == "at"
        and power == part[0][1] == 1
    ):
        for x in (part[0][0].args[0], ONE / part[0][0].args[0]):
            yield {atom.args[0].name: Lambda((index,), x)}


def _matches(pattern: Term, atom: Term, index: Term) -> Iterator[Values]:
    if pattern.op != atom.op or pattern.args[1] is not atom.args[1]:
        return
    whole = {pattern.args[2].name: atom.args[2]}
    (slots,) = expand(pattern.args[3])
    if len(slots) == 1 and slots[0][0].op == "at" and slots[0][1] == 1:
        yield {**whole, slots[0][0].name: Lambda((index,), body_at(atom, index))}
    elif len(body := expand(normal(body_at(atom, index)))) == 1 and len(factors := next(iter(body))) <= 5:
        for owners in product(range(len(slots)), repeat=len(factors)):
            parts = [
                tuple(f for f, owner in zip(factors, owners, strict=True) if owner == s) for s in range(len(slots))
            ]
            for choice in product(*[_entry(slot, part, index) for slot, part in zip(slots, parts, strict=True)]):
                yield whole | {name: value for values in choice for name, value in values.items()}


def _extreme(ctx: Context, term: Term, index: Term, side: int) -> Term | None:
    """A bound on the term that is free of the index: the best upper one (side 1) or lower one (side -1) in sight."""
    found, frontier = [], [ctx.simple(term)]
    for _ in range(3):
        found += [t for t in frontier if index.name not in t.free]
        moved = [other for t in frontier if index.name in t.free for other in neighbours(ctx, t, by_tangents=False)]
        frontier = [
            other for other in dict.fromkeys(moved) if ctx.allows(relation((other - term) * side, strict=False))
        ][:4]
    found += [t for t in frontier if index.name not in t.free]
    return min(
        found,
        key=lambda t: (any(a.op == "argmax" for a in atoms(t)), side * float(np.nansum(ctx.samples.values(t)))),
        default=None,
    )


def _completed(ctx: Context, lemma: Lemma, values: Values, atom: Term) -> Values | None:
    """Fill in the numbers that the match left open, such as the a and b of `a <= Z[j] <= b`."""
    inner, index = ctx.open(*atom.args[1:3])
    values = dict(values)
    for hypothesis in lemma.statement.hypotheses:
        for part in conjuncts(normal(body_at(hypothesis, index))) if hypothesis.op == "forall" else ():
            for name in (
                [a for a in top_atoms(part.args[0]) if a.op == "var" and a.name not in values]
                if part.op == ">="
                else ()
            ):
                line = linear_in(part.args[0], name)
                slope = literal(line[0]) if line else None
                if line and slope and line[1].free - {index.name} <= set(values):
                    extreme = _extreme(inner, substitute(-line[1] / slope, values), index, 1 if slope > 0 else -1)
                    if extreme is None:
                        return None
                    values[name.name] = extreme
    return values if conjunction([lemma.statement.claim, *lemma.statement.hypotheses]).free <= set(values) else None


def _for_sum(ctx: Context, lemma: Lemma, atom: Term, pivot: Term) -> list[Bound]:
    index = ctx.open(*atom.args[1:3])[1]
    found: list[Bound] = []
    for match in islice(_matches(lemma.pattern or ONE, atom, index), MAX_MATCHES):
        ctx.session.tick()
        ready = [substitute(h, match) for h in lemma.statement.hypotheses if h.free <= set(match)]
        if all(map(ctx.allows, ready)) and (values := _completed(ctx, lemma, match, atom)):
            found += _instance(ctx, lemma, values, ((pivot, 1),))
    return found


def _instance(ctx: Context, lemma: Lemma, values: Values, pivot: Monomial) -> Iterator[Bound]:
    if not all(ctx.allows(substitute(hypothesis, values)) for hypothesis in lemma.statement.hypotheses):
        return
    for part in conjuncts(normal(substitute(lemma.statement.claim, values))):
        if part.op in (">=", ">"):
            simple = ctx.simplify(part.args[0])
            # A lemma may speak of the square of a sum.
            powers: list[Monomial] = [
                (f,) for factors in expand(right(simple)) for f in factors if f[0].op == "sum" and f[0] is pivot[0][0]
            ]
            yield Bound(
                right(simple),
                partial(_apply, ctx, lemma, values, simple, part.op == ">"),
                "lemma",
                tuple(dict.fromkeys(powers or [pivot])),
            )


def _apply(
    ctx: Context, lemma: Lemma, values: Values, simple: Theorem, is_strict: bool, strict: bool, budget: float
) -> Theorem | None:
    theorem = None if strict and not is_strict else lemma.theorem()
    if theorem is None:
        return None
    ctx.session.used[theorem] = lemma.name
    instance = instantiate(theorem, values)
    return prove_all(ctx, relation(right(simple), strict), [instance.claim.args[0]], budget + 1, instance, simple)
