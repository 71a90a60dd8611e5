"""Writing a sum in another order: exchange its ranges, shift or reverse its index, or group its terms by a value."""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction
from itertools import islice

from regretproof.logic.normal import normal
from regretproof.logic.terms import BINDERS, ONE, ZERO, Lambda, Term, app, conjuncts, substitute, subterms, var
from regretproof.prover.kernel.rules import Theorem, generalise, instantiate, termwise
from regretproof.prover.search.algebra import (
    SIGNS,
    atoms,
    body_at,
    coefficient,
    is_ground,
    linear_in,
    literal,
    relation,
    replace,
    top_atoms,
)
from regretproof.prover.search.derived_rules import hence, replaced, right, then
from regretproof.prover.search.engine.comparisons import swapped
from regretproof.prover.search.engine.context import Context
from regretproof.prover.search.engine.goals import Goal, ProofMove, prove_all
from regretproof.prover.search.engine.lemmas import Lemma
from regretproof.prover.search.limits import LIMITS
from regretproof.prover.search.standard_facts import about, fact
from regretproof.prover.search.support.antidifferences import antiderivative
from regretproof.prover.search.support.functions import X
from regretproof.prover.search.support.intervals import LOWER, UPPER, endpoints
from regretproof.prover.search.support.reindexing import reversed_sum, shifted
from regretproof.prover.search.support.telescoping import value_at


def regrouped(goal: Goal) -> Iterator[ProofMove]:
    """Another form is worth a move if it makes the goal simpler, or has a sum or a range that is in sight."""
    ctx = goal.ctx
    sums = [atom for atom in atoms(goal.formula) if atom.op == "sum"][: LIMITS.regrouped_sums]
    facts = [known.claim for known in ctx.facts + ctx.universals if not known.claim.free.isdisjoint(goal.formula.free)]
    binders = [part for part in subterms(goal.formula, *facts) if part.op in BINDERS] if sums else []
    for total in sums:
        familiar = set(binders) - set(subterms(total))
        ranges = dict.fromkeys(part.ends for part in binders if is_ground(part.first - part.last))
        for name, equations in (
            ("swap", _other_orders(ctx, total)),
            ("reindexing", _reindexed(ctx, total, list(ranges))),
        ):
            for equation in equations:
                ctx.session.tick()
                equivalence = replaced(goal.formula, [hence(app("=", total, right(equation)), equation)])
                new = ctx.simple(right(equation))
                is_simpler = _is_simpler(ctx, goal, equivalence)
                if is_simpler or not familiar.isdisjoint(subterms(new)):
                    yield goal.through(1, name, [right(equivalence)], equivalence)
                elif name == "reindexing" and any(
                    atom.ends in ranges for atom in top_atoms(new, "sum") if atom.ends != total.ends
                ):
                    yield goal.through(2, name, [right(equivalence)], equivalence)
        if goal.formula.op in SIGNS:
            yield from _by_visits(goal, total)
        yield from _by_value(goal, total, binders)


def _is_simpler(ctx: Context, goal: Goal, equivalence: Theorem) -> bool:
    def count(formula: Term) -> int:
        return sum(part.op == "sum" for part in subterms(formula))

    return count(ctx.simple(right(equivalence))) < count(goal.formula)


def _other_orders(ctx: Context, total: Term) -> list[Theorem]:
    """Equations for the sum with its ranges in each other order, by exchanging neighbours."""
    seen, found = {total}, list(islice(_exchanges(ctx, total), LIMITS.orders_of_summation))
    orders: list[Theorem] = []
    while found and len(orders) < LIMITS.orders_of_summation:
        equation = found.pop(0)
        order = normal(right(equation))
        if order not in seen:
            seen.add(order)
            orders.append(equation)
            if order.op == "sum":
                found += [then(equation, step) for step in _exchanges(ctx, order)]
    return orders


def _exchanges(ctx: Context, total: Term) -> Iterator[Theorem]:
    if swap := swapped(total):
        yield swap
    if any(top_atoms(part.body, "sum") for part in top_atoms(total.body, "sum")):
        inner, index = ctx.open(*total.ends)
        body = normal(body_at(total, index))
        for part in top_atoms(body, "sum"):
            for step in _exchanges(inner, part):
                inside = replaced(body, [hence(app("=", part, right(step)), step)])
                yield termwise("sum", generalise(index, *total.ends, inside))


def _reindexed(ctx: Context, total: Term, ranges: list[tuple[Term, Term]]) -> Iterator[Theorem]:
    """Shifted to a range in sight or to plain indices; reversed; or split where an `if` in it turns."""
    if not total.first.integer or not total.last.integer:
        return
    lines = [linear_in(index, total.index) for part in subterms(total.body) if part.op == "at" for index in part.args]
    lines += [
        linear_in(arg, total.index) for atom in atoms(total.body) if atom.op in ("/", "^", "log") for arg in atom.args
    ]
    shifts = [first - total.first for first, last in ranges if literal(last - first - total.last + total.first) == 0]
    shifts += [rest for slope, rest in filter(None, lines) if slope is ONE and len(ranges) > 1]
    for shift in dict.fromkeys(map(normal, shifts)):
        if shift is not ZERO and shift.integer and is_ground(shift):
            yield shifted(total, shift)
    if any(literal(slope) == -1 and not rest.free.isdisjoint(total.last.free) for slope, rest in filter(None, lines)):
        yield reversed_sum(total)
    for choice in [atom for atom in atoms(total.body) if atom.op == "if" and atom.args[0].op in SIGNS]:
        if (line := linear_in(choice.args[0].args[0], total.index)) and (turn := normal(-line[1] / line[0])).integer:
            belongs_above = (line[0].value > 0) == (choice.args[0].op == ">=")
            if split := ctx.use("sum-split", **about(total), k=turn - 1 if belongs_above else turn):
                yield split


def _by_value(goal: Goal, total: Term, in_sight: list[Term]) -> Iterator[ProofMove]:
    """Group the terms by the value of an entry in them, if its values are counted somewhere in sight."""
    ctx = goal.ctx
    tests = [part.args[0] for part in subterms(*in_sight) if part.op == "if"]
    if not tests or any(part.op == "if" for part in subterms(total.body)):
        return
    inner, t = ctx.open(*total.ends)
    body = normal(body_at(total, t))
    for value in _values_in(body, t):
        ends = _range_of(inner, value, t)
        if ends and any(value.name in test.free for test in tests):
            k = ctx.session.fresh("k", integer=True)
            share = app("if", app("=", value, k), 1, 0) * replace(body, value, k)
            grouped = app("sum", k, *ends, app("sum", t, *total.ends, share))
            swap = fact("sum-swap", f=Lambda((k, t), share), a=ends[0], b=ends[1], c=total.first, d=total.last)
            back = ctx.simplify(right(swap) - total)
            if right(back) is ZERO:
                equivalence = replaced(goal.formula, [hence(app("=", total, grouped), swap, back)])
                yield goal.through(1, "regrouping", [right(equivalence)], equivalence)


def _values_in(body: Term, t: Term) -> list[Term]:
    """The integer entries at the index."""
    return [part for part in subterms(body) if part.op == "at" and part.integer and t in part.args and is_ground(part)]


def _range_of(inner: Context, value: Term, t: Term) -> tuple[Term, Term] | None:
    low, high = ([end for end in endpoints(inner, value, side) if t.name not in end.free] for side in (LOWER, UPPER))
    return (low[0], high[0]) if low and high and low[0].integer and high[0].integer else None


def _by_visits(goal: Goal, total: Term) -> Iterator[ProofMove]:
    """Each round pays by how often its value has come up, so each value pays for a sum up to its count."""
    ctx = goal.ctx
    if total.first is not ONE or not any(part.op == "if" for part in subterms(total.body)):
        return
    lemma = next((lemma for lemma in ctx.session.lemmas() if lemma.name == "visits"), None)
    inner, t = ctx.open(*total.ends)
    counting, k = inner.open(*total.ends)
    body = normal(body_at(total, t))
    for value in _values_in(body, t):
        values = Lambda((t,), value)
        price = replace(body, normal(_visits(values, t, value)), k)
        price = replace(price, normal(_visits(values, t - 1, value)), k - 1)
        if lemma is None or t.name in price.free:
            continue
        if (ends := _range_of(inner, value, t)) and (integral := antiderivative(counting, price, k)):
            counts = app("sum", k, *ends, _visits(values, total.last, k))
            for lead in (0, Fraction(1, 2)):
                paid = Lambda((k,), substitute(integral, {X.name: k + lead}))
                yield from _with_potential(goal, total, lemma, values, paid, counts)


def _visits(values: Lambda, last: Term, wanted: Term) -> Term:
    """How many of the values up to the last are the one wanted."""
    s = var("s'", integer=True)
    return app("sum", s, 1, last, app("if", app("=", value_at(values, s), wanted), 1, 0))


def _with_potential(
    goal: Goal, total: Term, lemma: Lemma, value: Lambda, paid: Lambda, counts: Term
) -> Iterator[ProofMove]:
    ctx, (k,) = goal.ctx, paid.indices
    values: dict[str, Term | Lambda] = {"n": total.last, "a": counts.first, "b": counts.last, "A": value}
    rounds, by_value = substitute(lemma.statement.claim, values | {"G": paid}).args
    rest = relation(replace(goal.term, total, by_value), goal.strict)
    each = app("forall", *rounds.range, app("<=", body_at(total, rounds.index), rounds.body))
    scale = coefficient(goal.term, total)
    if scale.op != "num" or scale.value >= 0 or not ctx.allows(each) or not ctx.allows(rest):
        return

    def run(budget: float) -> Theorem | None:
        theorem = lemma.theorem()
        if theorem is None:
            return None
        ctx.session.used[theorem] = lemma.name
        potential, plain = (instantiate(theorem, values | {"G": g}) for g in (paid, Lambda((k,), k)))
        adds_up = app("=", counts, total.last)
        needs = [*conjuncts(potential.claim.args[0]), each, app("implies", adds_up, rest)]
        signed = fact("sum-sign", **about(rounds.with_body(rounds.body - each.body.args[0])))
        known = potential, plain, signed, ctx.simplify(plain.claim.args[1])
        return prove_all(ctx, goal.formula, needs, budget + 2, *known)

    yield ProofMove(1, run, "regrouping")
