"""Two sums whose filters deny each other add up to the sum with no filter."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from itertools import combinations

from regretproof.logic.normal import normal
from regretproof.logic.terms import FALSE, TRUE, Term, app, subterms, transform
from regretproof.prover.search.algebra import COMPARISONS, atoms
from regretproof.prover.search.engine.goals import Goal, ProofMove, prove
from regretproof.prover.search.support.new_facts import with_new_fact


def of_filtered_sums(goal: Goal) -> Iterator[ProofMove]:
    """Termwise comparison sees this by itself, unless a fact speaks of one of the sums as a whole."""
    if not (own := _filtered_sums(goal.formula)):
        return
    claims = [known.claim for known in goal.ctx.facts if known.claim.op in COMPARISONS]
    stated = [total for claim in claims for total in _filtered_sums(claim)]
    for one, other in combinations(dict.fromkeys([*own, *stated]), 2):
        if one in own and (one in stated or other in stated) and (whole := _unfiltered(one, other)):
            fact = app("=", one + other, whole)
            if not any(known.claim is normal(fact) for known in goal.ctx.facts):
                yield from with_new_fact(goal, "arithmetic", [fact], partial(prove, goal.ctx, fact))


def _filtered_sums(formula: Term) -> list[Term]:
    return [atom for atom in atoms(formula) if atom.op == "sum" and atom.free <= formula.free and _filter_of(atom)]


def _filter_of(total: Term) -> Term | None:
    return next((part.args[0] for part in subterms(total.body) if part.op == "if"), None)


def _unfiltered(one: Term, other: Term) -> Term | None:
    """The sum of both, if its term is the same whether or not the first one's filter holds."""
    if one.range != other.range or (condition := _filter_of(one)) is None:
        return None

    def where(holds: Term, fails: Term) -> Term:
        truths = {condition: holds, normal(app("not", condition)): fails}
        return normal(transform(one.body + other.body, lambda part: truths.get(part, part)))

    body = where(TRUE, FALSE)
    return one.with_body(body) if body is where(FALSE, TRUE) else None
