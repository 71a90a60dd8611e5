"""What shows that a failing step is a slip, and does not rest on words that were not understood.

slips.py says which kinds of evidence the words around the step admit.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence

from regretproof.logic.statement import Statement
from regretproof.logic.terms import (
    BINDERS,
    INEQUALITIES,
    Term,
    app,
    ascending,
    conjuncts,
    quantified,
    quantifiers,
    substitute,
    subterms,
)
from regretproof.prover.derivation.orders import without_constants
from regretproof.prover.derivation.steps import Step, composed
from regretproof.prover.kernel.domain import defined
from regretproof.prover.repairs.records import Repair
from regretproof.prover.wide.shapes import swapped

IsProved = Callable[[Term], bool]

_TYPING_SLIPS = ("sign", "index", "square", "bracket")  # another letter, constant or factor may be another case
_MISCOPIED = 3  # nodes, by which a bound may differ from the goal's


def relation_in(formula: Term) -> Term:
    while formula.op in ("forall", "implies"):
        formula = formula.args[-1]
    return formula


def with_relation(formula: Term, relation: Term) -> Term:
    if formula.op not in ("forall", "implies"):
        return relation
    return formula.with_args((*formula.args[:-1], with_relation(formula.args[-1], relation)))


def is_about_many(formula: Term) -> bool:
    """It has a sum, a vector or a mean. Words seldom tie down all the numbers in those, as they may a letter or two."""
    return any(part.op in BINDERS or (part.wide and not part.name) for part in subterms(*relation_in(formula).args))


def may_be_one_case(formula: Term, problem: Statement) -> bool:
    """Whether it is about one round, in a game whose rounds are of two kinds."""
    givens = [part for given in problem.hypotheses if given.op == "forall" for part in subterms(given)]
    return formula.op == "forall" and any(part.op in ("if", "in") and not part.random for part in givens)


def makes_an_identity(repair: Repair) -> bool:
    """A repaired relation is no evidence: `2*a*b = a^2 + b^2` is right wherever words have said that a = b."""
    return relation_in(repair.formula).op == "=" and repair.kind in _TYPING_SLIPS


def with_its_own_index(formula: Term, is_proved: IsProved) -> Repair | None:
    """An equation in which a sum's term lacks the sum's index, and has the letter of the sum's end instead."""
    relation = relation_in(formula)
    for total in (part for part in subterms(relation) if relation.op == "=" and part.op in ("sum", "prod")):
        if total.index.name not in total.body.free and total.last.op == "var" and total.last.name in total.body.free:
            meant = total.with_body(total.body.replacing(total.last, total.index))
            if is_proved(mended := with_relation(formula, swapped(relation, {total: meant}))):
                return Repair(f"`{total.body}` should be `{meant.body}`", mended, "index")
    return None


def miscopies_the_goal(formula: Term, first: Step, goal: Term) -> bool:
    """A chain from the goal's quantity ends in what is nearly the goal's bound, with the same letters."""
    goal, last = without_constants(goal), relation_in(formula)
    start = relation_in(first.formula) if first.formula else last
    if goal.op not in INEQUALITIES or last.op != goal.op or not start.args or start.args[0] is not goal.args[0]:
        return False
    ours, theirs = last.args[1], goal.args[1]
    return ours.free == theirs.free and abs(ours.size - theirs.size) <= _MISCOPIED < theirs.size


def goes_past_a_mistyped_side(one: Term, other: Term, is_proved: IsProved) -> bool:
    """Both links to a side fail, and the chain holds without that side."""
    (ranges, before), (later_ranges, after) = quantifiers(one), quantifiers(other)
    is_chained = {before.op, after.op} <= {*INEQUALITIES, "="} and before.args[1] is after.args[0]
    shortcut = composed([before, after]) if is_chained and ranges == later_ranges else None
    return shortcut is not None and is_proved(quantified(ranges, shortcut))


def never_holds(formula: Term, is_proved: IsProved) -> bool:
    """Then no condition could have made it true."""
    return formula.op not in ("forall", "implies") and is_proved(_denial(formula))


def _denial(formula: Term) -> Term:
    if formula.op not in INEQUALITIES:
        return app("not", formula)
    return app(">" if "=" in formula.op else ">=", *ascending(formula))


def has_no_value_at_an_end(formula: Term, is_proved: IsProved) -> bool:
    """As a sum of 1/(s - 1) from s = 1 has none, whatever the text supposes."""
    needs: Sequence[Term] = [] if formula.op == "forall" else conjuncts(defined(formula))
    at_ends = [
        substitute(each.body, {each.index.name: end}) for each in needs if each.op == "forall" for end in each.ends
    ]
    return any(never_holds(each, is_proved) for each in at_ends if not each.free)
