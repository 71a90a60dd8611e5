"""Being rid of a sum: write out a concrete one, give it a closed form, or compare it with a sum that telescopes."""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction
from functools import partial
from itertools import islice, product

import numpy as np

from regretproof.logic.normal import expand, normal
from regretproof.logic.terms import INEQUALITIES, ZERO, Lambda, Term, app, ascending, conjunction, num, substitute
from regretproof.prover.kernel.rules import Theorem, apply, discharge, generalise, instantiate, rewrite, same, termwise
from regretproof.prover.search.algebra import body_at, linear_in, literal, offset, sequences_in, top_atoms
from regretproof.prover.search.derived_rules import hence, replaced, right
from regretproof.prover.search.engine.arithmetic import follows
from regretproof.prover.search.engine.context import Context
from regretproof.prover.search.engine.goals import Goal, ProofMove, prove, prove_all
from regretproof.prover.search.engine.session import is_fresh
from regretproof.prover.search.limits import LIMITS
from regretproof.prover.search.standard_facts import about, fact
from regretproof.prover.search.support.antidifferences import antiderivative, antidifference, may_have_antidifference
from regretproof.prover.search.support.functions import X
from regretproof.prover.search.support.new_facts import on_written_goals_first, with_new_fact
from regretproof.prover.search.support.sums_in_sight import totals_in, with_totals_replaced
from regretproof.prover.search.support.telescoping import closed_by, steps_past, value_at

_PLACES = (0, 1, 2, 5, 30, 1000)  # past the head, at which a comparison is tried out
_ROOM = Fraction(1, 10**9)
_FAR = 10**6  # a length at which the goal is tried out, since the samples are short


# Concrete sums


def written_out(goal: Goal) -> Iterator[ProofMove]:
    """It is free, since it leaves fewer long sums."""
    long = [total for total in totals_in(goal.formula) if _can_be_written_out(total)]
    if long:
        yield ProofMove(0, partial(_prove_written_out, goal, long), "evaluation")


def _can_be_written_out(total: Term) -> bool:
    count = literal(total.last - total.first + 1)
    if count is None or literal(total.first) is None or not total.first.integer or not total.last.integer:
        return False
    is_plain = not sequences_in(total) and not totals_in(total.body)
    return LIMITS.unrolled_terms < count <= (LIMITS.written_numbers if is_plain else LIMITS.written_unknowns)


def _prove_written_out(goal: Goal, totals: list[Term], budget: float) -> Theorem | None:
    ctx = goal.ctx

    def build() -> Theorem:
        return replaced(goal.formula, [_value(ctx, total) for total in totals])

    equivalence = ctx.keep(("written out", goal.formula), build)
    rest = right(equivalence)
    # Ball arithmetic takes a thousand roots at once, where the simplifier would look into each.
    shown = (None if rest.free else follows(ctx, rest, reach=0)) or prove(ctx, rest, budget)
    return hence(goal.formula, shown, equivalence) if shown else None


def _of(term: Term, equation: Theorem) -> Theorem:
    """The equation, with its left side in another spelling."""
    return rewrite(same(term), equation.claim.args[0], [equation])


def _value(ctx: Context, total: Term) -> Theorem:
    first, last = (int(normal(end).value) for end in total.ends)
    if (
        total.op == "prod"
        and len(expand(body_at(total, num(last)))) > 1
        and (logs := ctx.use("prod-exp", **about(total)))
    ):
        return _of(total, rewrite(logs, right(logs), [_value(ctx, right(logs).args[0])]))
    if total.op == "sum" and last - first >= LIMITS.summed_at_once:
        halves = apply(fact("sum-split", **about(total), k=(first + last) // 2))
        return _of(total, rewrite(halves, right(halves), [_value(ctx, half) for half in right(halves).args]))
    so_far = apply(fact(f"{total.op}-empty", **about(total) | {"b": num(first - 1)}))
    for place in range(first, last + 1):
        ctx.session.tick()
        step = apply(fact(f"{total.op}-step", **about(total) | {"b": num(place)}))
        so_far = rewrite(step, right(step), [_of(right(step).args[0], so_far)])
    return _of(total, so_far)


# Telescoping


def by_telescoping(goal: Goal) -> Iterator[ProofMove]:
    return on_written_goals_first(goal, _by_telescoping)


def _by_telescoping(goal: Goal) -> Iterator[ProofMove]:
    formula = goal.formula if totals_in(goal.formula) else goal.ctx.simple(goal.formula)
    sums = [total for total in totals_in(formula) if total.op == "sum" and not sequences_in(total.body)]
    sums = [total for total in sums if total.first.integer and total.last.integer][: LIMITS.closed_sums]
    if any(is_fresh(atom) for total in sums for atom in top_atoms(total.last, "var")):
        return  # this is the step of an induction, and the whole has been tried
    for total in sums if formula.op in INEQUALITIES else ():
        yield from islice(_comparisons(goal, formula, total), 1)
    if exact := list(filter(_may_close, sums)):
        yield ProofMove(1, partial(_prove_by_closed_forms, goal, formula, exact), "closed form")


def _may_close(total: Term) -> bool:
    inner = totals_in(total.body)
    outline = with_totals_replaced(total.body, dict.fromkeys(inner, total.index))
    return total.op == "sum" and all(map(_may_close, inner)) and may_have_antidifference(outline, total.index)


def _closed_form(ctx: Context, total: Term, budget: float) -> Theorem | None:
    """An equation for the sum, with the sums in its terms closed first."""
    inner, j = ctx.open(*total.ends)
    body = body_at(total, j)
    inside = [_closed_form(inner, part, budget) for part in totals_in(body)]
    if not all(inside):
        return None
    equations = list(filter(None, inside))
    flat = with_totals_replaced(body, {equation.claim.args[0]: right(equation) for equation in equations})
    found = antidifference(flat, j)
    closed = closed_by(ctx, app("sum", j, *total.ends, flat), Lambda((j,), found), budget) if found else None
    if closed is None:
        return None
    terms = termwise("sum", generalise(j, *total.ends, replaced(body, equations)))
    return hence(app("=", total, right(closed)), terms, closed)


def _prove_by_closed_forms(goal: Goal, formula: Term, totals: list[Term], budget: float) -> Theorem | None:
    ctx = goal.ctx
    equations = list(filter(None, [_closed_form(ctx, total, budget + 1) for total in totals]))
    if not equations:
        return None
    closed = replaced(formula, equations)
    return prove_all(ctx, goal.formula, [right(closed)], budget + 1, closed, ctx.simplify(goal.formula))


def _primitives(ctx: Context, formula: Term, total: Term) -> Iterator[Lambda]:
    """The goal's own bound on a tail; and an integral up to a term, to halfway before it, or by trapezia."""
    inner, j = ctx.open(*total.ends)
    low, high = ascending(formula)
    start, shift = offset(total.first)
    line = linear_in(normal(with_totals_replaced(high - low, {total: X})), X)
    if start.op == "var" and line and not totals_in(line[1]):
        yield Lambda((j,), substitute(line[1] / line[0], {start.name: j - shift}))
    body = body_at(total, j)
    if j.name in body.free and (integral := antiderivative(inner, body, j)):
        yield from (Lambda((j,), substitute(integral, {X.name: j - lag})) for lag in (1, 0, Fraction(1, 2)))
        yield Lambda((j,), substitute(integral, {X.name: j}) - body / 2)


def _comparisons(goal: Goal, formula: Term, total: Term) -> Iterator[ProofMove]:
    """Bounds on the sum, from the side that matters, with which the goal still looks true. The shortest head first."""
    ctx = goal.ctx
    sign = _side_that_matters(ctx, formula, total)
    primitives = list(_primitives(ctx, formula, total)) if sign else []
    is_enumerable = not total.first.free and offset(total.last)[0].op in ("var", "num")
    for count, primitive in product(LIMITS.kept_heads if is_enumerable else LIMITS.kept_heads[:2], primitives):
        ctx.session.tick()
        first = normal(total.first + count)
        head = sum((body_at(total, total.first + k) for k in range(count)), ZERO)
        bound = head + value_at(primitive, total.last + 1) - value_at(primitive, first)
        reaches = app(">=", total.last, first - 1)
        # The samples let a tie pass, where a strict goal needs room.
        tried = with_totals_replaced(formula, {total: bound + _ROOM * sign if formula.op in ("<", ">") else bound})
        excess, _ = steps_past(total, primitive, first, sign)
        if _still_looks_true(ctx, tried, reaches, total.last, first) and _stays_on_one_side(ctx, excess):
            rest = with_totals_replaced(formula, {total: bound})
            compared = app("and", reaches, app(">=", (bound - total) * sign, 0), rest)
            cases = [compared, *([] if ctx.holds(reaches) else _shorter(ctx, total, count))]
            reason = partial(_prove_comparison, ctx, total, primitive, count, sign, cases)
            yield from with_new_fact(goal, "telescoping", cases, reason)


def _side_that_matters(ctx: Context, formula: Term, total: Term) -> int:
    """1 if a larger sum makes the goal harder, -1 if a smaller one does, else 0."""
    low, high = ascending(formula)
    size = body_at(total, total.first) + 1  # any value will do, and the samples may not reach the sum's own
    small, large = (with_totals_replaced(high - low, {total: value}) for value in (size, size + 1))
    signs = [sign for sign in (1, -1) if ctx.allows(app(">=", (small - large) * sign, 0))]
    return signs[0] if len(signs) == 1 else 0


def _shorter(ctx: Context, total: Term, count: int) -> list[Term]:
    """The cases in which the sum has fewer terms than that."""
    cases = [app("<", total.last, total.first), *[app("=", total.last, total.first + k) for k in range(count - 1)]]
    return [case for case in cases if not ctx.holds(app("not", case))]


def _still_looks_true(ctx: Context, formula: Term, reaches: Term, last: Term, first: Term) -> bool:
    formula = app("<=", *ascending(formula))
    if not ctx.allows(app("implies", reaches, formula)):
        return False
    n, shift = offset(last)
    if n.op != "var" or n.name in first.free:
        return True
    hypotheses = [given for given in ctx.statement.hypotheses if not sequences_in(given)]
    claim = app("implies", conjunction(hypotheses), formula)
    return all(ctx.allows(substitute(claim, {n.name: normal(first + more - shift)})) for more in (-1, *_PLACES, _FAR))


def _stays_on_one_side(ctx: Context, excess: Term) -> bool:
    """Whether the terms of the sum seem to have values of 0 or more."""
    places = [excess.first + more for more in _PLACES]
    if excess.body.free.intersection(excess.last.free):
        return ctx.allows(app("forall", *excess.range, app(">=", excess.body, 0)))
    has_a_value = not np.isnan(ctx.samples.values(body_at(excess, excess.first))).any()
    return has_a_value and all(ctx.allows(app(">=", body_at(excess, place), 0)) for place in places)


def _prove_comparison(
    ctx: Context, total: Term, primitive: Lambda, count: int, sign: int, cases: list[Term], budget: float
) -> Theorem | None:
    first = normal(total.first + count)
    excess, facts = steps_past(total, primitive, first, sign)
    each = _each_term(ctx, excess, budget)
    if each is None:
        return None
    facts += [
        fact("sum-split", **about(total), k=first - 1),
        fact("sum-empty", **about(total) | {"b": total.first - 1}),
    ]
    facts += [fact("sum-step", **about(total) | {"b": total.first + k}) for k in range(count)]
    reaches, comparison, rest = cases[0].args
    whole = hence(app("implies", reaches, comparison), each, *facts)
    needs = [app("or", reaches, *cases[1:]), app("implies", reaches, rest)]
    return prove_all(ctx, app("or", *cases), needs, budget, whole)


def _each_term(ctx: Context, excess: Term, budget: float) -> Theorem | None:
    """That no term is negative. The range is left open above if it can be: its samples may not reach so far."""
    if excess.body.free.intersection(excess.last.free):
        return prove(ctx, app("forall", *excess.range, app(">=", excess.body, 0)), budget)

    def build() -> tuple[Context, Term]:
        k = ctx.session.fresh("i", integer=True)
        return ctx.introducing(k, excess.first, None, app(">=", k, excess.first)), k

    onwards, k = ctx.keep(("onwards", excess.first), build)
    shown = prove(onwards, app(">=", body_at(excess, k), 0), budget)
    if shown is None:
        return None
    general = discharge(app(">=", k, excess.first), shown)
    return ctx.for_each(*excess.ends, lambda inner, j: inner.detach(instantiate(general, {k.name: j})))
