"""The small changes that may turn a false line into the one that was meant."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from regretproof.logic.terms import INEQUALITIES, Term, app
from regretproof.prover.proofreading.lines import Repair

_OTHER_SIGNS = {"=": ("<=", ">="), "<": ("<=", ">="), ">": (">=", "<="), "<=": (">=",), ">=": ("<=",)}


def candidates(formula: Term) -> Iterator[Repair]:
    """The likeliest first."""
    relation, rebuilt = _relation_in(formula)
    if relation.op in (*INEQUALITIES, "=") and not relation.args[0].dimension:
        for sign in _OTHER_SIGNS[relation.op]:
            yield Repair(f"`{relation.op}` should be `{sign}`", rebuilt(app(sign, *relation.args)))


def _relation_in(formula: Term) -> tuple[Term, Callable[[Term], Term]]:
    """What stands under its ranges and conditions, and how to put another there."""
    if formula.op not in ("forall", "implies"):
        return formula, lambda relation: relation
    relation, rebuilt = _relation_in(formula.args[-1])
    return relation, lambda other: formula.with_body(rebuilt(other))
