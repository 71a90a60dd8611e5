"""A product over a range is 0 exactly if one of its factors is. Both ways go by induction along the range."""

from __future__ import annotations

from collections.abc import Iterator

from regretproof.logic.normal import normal
from regretproof.logic.terms import Term, app, within
from regretproof.prover.kernel.rules import Theorem, assume, discharge, specialise
from regretproof.prover.search.algebra import atoms, body_at, top_atoms
from regretproof.prover.search.derived_rules import along_the_range, hence
from regretproof.prover.search.engine.context import Context
from regretproof.prover.search.engine.goals import Goal, ProofMove
from regretproof.prover.search.standard_facts import about, fact


def with_a_zero_factor(goal: Goal) -> Iterator[ProofMove]:
    """At an index that a hypothesis names."""
    ctx = goal.ctx
    for product in top_atoms(goal.term, "prod"):
        if ctx.allows(app("=", product, 0)):
            named = [atom for given in ctx.statement.hypotheses for atom in atoms(normal(given)) if atom.op == "at"]
            for k in dict.fromkeys(index for entry in named if entry.name in product.free for index in entry.args):
                needs = [within(k, *product.ends), app("=", body_at(product, k), 0)]
                if all(map(ctx.allows, needs)):
                    needs.append(app("implies", app("=", product, 0), goal.formula))
                    yield goal.through(1, "induction", needs, _vanishes(ctx, product, k))


def without_a_zero_factor(goal: Goal) -> Iterator[ProofMove]:
    for product in [atom for atom in atoms(goal.formula) if atom.op == "prod"]:
        each = app("forall", *product.range, app("!=", product.body, 0))
        needs = [each, app("implies", app("!=", product, 0), goal.formula)]
        if all(map(goal.ctx.allows, needs)):
            yield goal.through(1, "induction", needs, _does_not_vanish(goal.ctx, product, each))


def _up_to(product: Term, last: Term) -> Term:
    return app("prod", product.index, product.first, last, product.body)


def _vanishes(ctx: Context, product: Term, k: Term) -> Theorem:
    m = ctx.session.fresh("m", integer=True)
    given = app("and", within(k, *product.ends), app("=", body_at(product, k), 0))
    first = [fact("prod-step", **about(_up_to(product, k)))]
    first.append(fact("product-zero", x=_up_to(product, k - 1), y=body_at(product, k)))
    step = [fact("prod-step", **about(_up_to(product, m + 1)))]
    step.append(fact("product-zero", x=body_at(product, m + 1), y=_up_to(product, m)))
    claim = app("forall", m, k, product.last, app("=", _up_to(product, m), 0))
    return discharge(given, along_the_range(claim, [assume(given), *first], [assume(given), *step]))


def _does_not_vanish(ctx: Context, product: Term, each: Term) -> Theorem:
    m, before = ctx.session.fresh("m", integer=True), product.first - 1
    step = [fact("prod-step", **about(_up_to(product, m + 1))), specialise(assume(each), m + 1)]
    step.append(fact("product-nonzero", x=body_at(product, m + 1), y=_up_to(product, m)))
    claim = app("forall", m, before, product.last, app("!=", _up_to(product, m), 0))
    last = along_the_range(claim, [fact("prod-empty", **about(_up_to(product, before)))], step)
    return discharge(each, hence(app("!=", product, 0), last, fact("prod-empty", **about(product))))
