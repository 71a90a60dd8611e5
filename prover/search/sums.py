"""Moves on sums and products of symbolic length: term by term, and by induction."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from itertools import permutations

from prover.kernel.normal import expand, monomial_term, normal
from prover.kernel.rules import Theorem
from prover.search.algebra import (
    atoms,
    body_at,
    cofactor,
    divided,
    literal,
    offset,
    relation,
    replace,
    sequences_in,
    top_atoms,
)
from prover.search.bounds import term_by_term
from prover.search.calculus import limits
from prover.search.context import Context
from prover.search.goals import Goal, Move, at_last_index, prove
from prover.search.toolkit import hence
from prover.terms import ONE, ZERO, Term, app, num, substitute, subterms

MAX_PEELED = 6


def _merged(term: Term, sums: list[Term], index: Term) -> tuple[Term, Term, Term]:
    """The term as one sum's body and a rest, and the factor on the first sum. In a product, the first sum opens."""
    body = rest = ZERO
    factor = ONE
    for factors, c in expand(term).items():
        atom = next((atom for atom in sums if atom in dict(factors)), None)
        if atom is None:
            rest += monomial_term(factors, c)
        else:
            outside = monomial_term(divided(factors, ((atom, 1),)), c)
            body += outside * body_at(atom, index)
            factor = outside if atom is sums[0] else factor
    return normal(body), normal(rest), factor


def _bodies(ctx: Context, term: Term, sums: list[Term]) -> Iterator[tuple[int, Term]]:
    _, first, last, _ = sums[0].args
    index = ctx.open(first, last)[1]
    # A rest goes under the sum in equal shares, or in proportion to weights.
    plain = [atom for atom in atoms(term) if atom.op == "sum" and atom.args[1:3] == (first, last)]
    own = [atom for atom in plain if atom.args[3].op == "at" and ctx.holds(app(">", atom, 0))]
    totals = list(dict.fromkeys([*ctx.positive_sums(first, last, term), *own]))[:3]
    shares = [body_at(total, index) / total for total in totals]
    shares += [ONE / (last - first + 1)] if ctx.holds(app("<=", first, last)) else []
    for lead in sums[:3]:
        body, rest, factor = _merged(term, [lead, *sums], index)
        yield 1, body
        yield from ((1, body + rest * share) for share in shares if rest is not ZERO)
        for one, other in permutations(shares, 2):  # these differences add up to zero
            yield 2, body + rest * (one + other) / 2
            yield from ((2, body + rest * share + factor * (one - other)) for share in (one, other))
            yield from ((2, body + rest * one + total * (one - other)) for total in own[:2])


def termwise(goal: Goal) -> Iterator[Move]:
    ctx = goal.ctx
    sums = sorted((atom for atom in top_atoms(goal.term) if atom.op == "sum"), key=lambda atom: -atom.size)
    for first, last in dict.fromkeys(atom.args[1:3] for atom in sums):
        inner, index = ctx.open(first, last)
        options = _bodies(ctx, goal.term, [atom for atom in sums if atom.args[1:3] == (first, last)])
        for body, cost in {normal(body): cost for cost, body in reversed(list(options))}.items():
            total = app("sum", index, first, last, body)
            if inner.allows(relation(body, strict=False)) and ctx.allows(relation(goal.term - total, strict=False)):

                def run(budget: float, total: Term = total) -> Theorem | None:
                    for strict in (False, True)[: 1 + goal.strict]:
                        rest = prove(ctx, relation(goal.term - total, goal.strict and not strict), budget)
                        if rest and (shown := term_by_term(ctx, total, strict, budget)):
                            return hence(goal.formula, rest, shown)
                    return None

                yield Move(cost, run, "termwise")


def _substitute_outside_maximisers(term: Term, n: Term, m: Term) -> Term:
    if term.op == "argmax" or n.name not in term.free:
        return term
    return m if term is n else term.with_args([_substitute_outside_maximisers(a, n, m) for a in term.args])


def _strengthenings(goal: Goal, n: Term) -> Iterator[Term]:
    """The goal, less what its convergent sums may still add."""
    for atom in top_atoms(goal.term):
        if atom.op == "sum" and atom.args[2] is n and not sequences_in(atom):
            scale, here, after = cofactor(goal.term, ((atom, 1),)), body_at(atom, n), body_at(atom, n + 1)
            ratio, middle = goal.ctx.simple(after / here), n + num(1) / 2
            # The tail of a geometric series, or of one like 1/t^2, 1/t^(3/2), 1/t^3, 1/(t*(t+1)) or t/2^t.
            tails = [after / (ONE - ratio)] if n.name not in ratio.free else [replace(here, n, middle) * middle]
            tails += [after * (n + 1)] + [here * k for k in (n, n * 2, n / 2, n + 1, (n + 2) / n, num(2), ONE / 2)]
            size = scale if goal.ctx.allows(app(">=", scale * after, 0)) else -scale
            yield from (normal(goal.term - size * tail) for tail in tails)


def _sizes(goal: Goal) -> list[Term]:
    """The integers to induct on. One of the search's own is inside a sum or an induction already."""
    ends = [part.args[2] for part in subterms(goal.formula) if part.op in ("sum", "prod")]
    entries = [atom.args[0] for atom in atoms(goal.formula) if atom.op == "at" and goal.ctx.universals]
    powers = [a for atom in atoms(goal.formula) if atom.op == "^" for a in top_atoms(atom.args[1])]
    found = dict.fromkeys(offset(end)[0] for end in ends + entries + powers)
    return [n for n in found if n.op == "var" and n.integer and "'" not in n.name]


def _grows(ctx: Context, term: Term, n: Term) -> bool:
    """Whether the samples suggest that the term grows with n, which makes for the easiest step."""
    inner, m = ctx.open(ONE, n - 1)
    return inner.allows(app("<=", substitute(term, {n.name: m}), substitute(term, {n.name: m + 1})))


def _inductions(goal: Goal, n: Term, claim: Term, cost: int) -> Iterator[Move]:
    """Prove the claim with each number up to n in place of n, and the goal from that."""
    ctx, m = goal.ctx, goal.ctx.session.fresh("m", integer=True)
    known = [low for low, _ in limits(ctx, n, 1) if low.integer and literal(low) is not None]
    starts = [low for low in dict.fromkeys([*known[:1], ONE, ZERO]) if ctx.holds(app(">=", n, low))]
    bodies = dict.fromkeys([substitute(claim, {n.name: m}), _substitute_outside_maximisers(claim, n, m)])
    formulas = [app("forall", m, start, n, body) for start in starts for body in bodies]

    def run(formula: Term, budget: float) -> Theorem | None:
        last = at_last_index(ctx, formula, budget)
        finish = last and prove(ctx, app("implies", last.claim, goal.formula), budget)
        return last and finish and hence(goal.formula, last, finish)

    for extra, formula in enumerate([formula for formula in formulas if ctx.allows(formula)][:2]):
        yield Move(cost + 2 * extra, partial(run, formula), "induction")


def series(goal: Goal) -> Iterator[Move]:
    """Induction for a sum of numbers, on a claim that grows with the length of the sum."""
    ctx = goal.ctx
    for n in _sizes(goal) if not sequences_in(goal.term) else ():
        if _grows(ctx, goal.term, n):
            yield from _inductions(goal, n, goal.formula, cost=0)
            continue
        stronger = [term for term in _strengthenings(goal, n) if _grows(ctx, term, n)]
        fitting = [relation(term, strict=False) for term in stronger if ctx.allows(relation(term, strict=False))]
        for claim in fitting[:2]:
            yield from _inductions(goal, n, claim, cost=1)
        if stronger and not fitting:  # the estimate of the tail may fit once a few more terms are in
            for low, _ in limits(ctx, n, 1)[:1]:
                yield goal.split(0 if ctx.depth < MAX_PEELED else 1, [app("=", n, low), app(">", n, low)])


def inductions(goal: Goal) -> Iterator[Move]:
    for n in _sizes(goal):
        # In a sum like (d[t] - d[t+1])/h[t], the step needs the part of the last term that looks ahead.
        ahead = [atom for atom in top_atoms(goal.term) if atom.op == "sum" and atom.args[2] is n and _looks_ahead(atom)]
        spare = sum((cofactor(goal.term, ((atom, 1),)) * body_at(atom, n) for atom in ahead), ZERO)
        if ahead and goal.formula.op != "=":
            yield from _inductions(goal, n, relation(normal(goal.term - spare), strict=False), cost=1)
        yield from _inductions(goal, n, goal.formula, cost=1)


def _looks_ahead(total: Term) -> bool:
    return any(part.op == "at" and literal(part.args[0] - total.args[0]) == 1 for part in subterms(total))
