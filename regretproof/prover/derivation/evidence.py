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
    core_of,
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
_OF_A_COEFFICIENT = ("sign", "constant", "bracket")
_NO_CASE_GIVES = ("bracket", "function")
_LONG = 16  # nodes
_TELLING_SIZE = 4  # nodes of a term that does not turn up by chance
_MISCOPIED = 3  # nodes, by which a bound may differ from the goal's


def with_relation(formula: Term, relation: Term) -> Term:
    if core_of(formula) is formula:
        return relation
    return formula.with_args((*formula.args[:-1], with_relation(formula.args[-1], relation)))


def is_about_many(formula: Term) -> bool:
    """It has a sum, a vector or a mean. Words seldom tie down all the numbers in those, as they may a letter or two."""
    return any(part.op in BINDERS or (part.wide and not part.name) for part in subterms(*core_of(formula).args))


def may_be_one_case(formula: Term, problem: Statement) -> bool:
    """Whether it is about one round, in a game whose rounds are of two kinds."""
    givens = [part for given in problem.hypotheses if given.op == "forall" for part in subterms(given)]
    return formula.op == "forall" and any(part.op in ("if", "in") and not part.random for part in givens)


def makes_an_identity(repair: Repair) -> bool:
    """A repaired relation is no evidence: `2*a*b = a^2 + b^2` is right wherever words have said that a = b."""
    return core_of(repair.formula).op == "=" and repair.kind in _TYPING_SLIPS


def with_its_own_index(formula: Term, is_proved: IsProved) -> Repair | None:
    """An equation in which a sum's term lacks the sum's index, and has the letter of the sum's end instead."""
    relation = core_of(formula)
    for total in (part for part in subterms(relation) if relation.op == "=" and part.op in ("sum", "prod")):
        if total.index.name not in total.body.free and total.last.op == "var" and total.last.name in total.body.free:
            meant = total.with_body(total.body.replacing(total.last, total.index))
            if is_proved(mended := with_relation(formula, swapped(relation, {total: meant}))):
                return Repair(f"`{total.body}` should be `{meant.body}`", mended, "index")
    return None


def miscopies_the_goal(formula: Term, first: Step, goal: Term) -> bool:
    """A chain from the goal's quantity ends in what is nearly the goal's bound, with the same letters."""
    goal, last = without_constants(goal), core_of(formula)
    start = core_of(first.formula) if first.formula else last
    if goal.op not in INEQUALITIES or last.op != goal.op or not start.args or start.args[0] is not goal.args[0]:
        return False
    ours, theirs = last.args[1], goal.args[1]
    return ours is not theirs and ours.free == theirs.free and abs(ours.size - theirs.size) <= _MISCOPIED < theirs.size


def goes_past_a_mistyped_side(one: Term, other: Term, is_proved: IsProved) -> bool:
    """Both links to a side fail, and the chain holds without that side."""
    (ranges, before), (later_ranges, after) = quantifiers(one), quantifiers(other)
    is_chained = {before.op, after.op} <= {*INEQUALITIES, "="} and before.args[1] is after.args[0]
    shortcut = composed([before, after]) if is_chained and ranges == later_ranges else None
    return shortcut is not None and is_proved(quantified(ranges, shortcut))


def needs_a_term_to_vanish(typed: Term, repair: Repair) -> bool:
    """A long identity with a wrong sign or coefficient. Whoever knew the term to be 0 would not write it so."""
    relation = core_of(repair.formula)
    powers = [[part.args[1] for part in subterms(each) if part.op == "^"] for each in (typed, relation)]
    is_of_a_power = repair.kind == "constant" and sorted(powers[0], key=str) != sorted(powers[1], key=str)
    return relation.op == "=" and repair.kind in _OF_A_COEFFICIENT and relation.size >= _LONG and not is_of_a_power


def is_no_special_case(repair: Repair) -> bool:
    """No case turns a bound round, moves a bracket, or takes away a logarithm or an expectation."""
    is_reversed = repair.kind == "relation" and {each.op[0] for each in repair.parts} == {"<", ">"}
    is_a_size = any(part.op == "abs" for part in repair.parts)
    return is_reversed or (repair.kind in _NO_CASE_GIVES and not is_a_size)


def is_only_a_bound(repair: Repair) -> bool:
    """An equation holds as an inequality."""
    return repair.kind == "relation" and repair.parts[0].op == "=" and repair.parts[1] is core_of(repair.formula)


def trades_its_sides(equation: Term, bound: Term) -> bool:
    """From one side of the equation to the other, a side of the bound gives way to its other side."""
    left, right = (set(subterms(side)) for side in core_of(equation).args)
    bound = core_of(bound)
    pairs = (bound.args, bound.args[::-1]) if bound.op in INEQUALITIES else ()
    return any(old.free and old in left - right and new in right for old, new in pairs)


def has_what_was_lost(line: Term, premises: Sequence[Term], typed: Term, repair: Repair) -> bool:
    """The line has the repaired part. Or it was drawn from the repaired line, and has the letters that that gained."""
    if repair.kind in ("relation", "constant") or not repair.parts:  # one case may well give a better constant
        return False
    if typed.op == "forall" and not is_no_special_case(repair):  # and one kind of round a better bound
        return False
    after, brought = repair.parts[1], _numbers_in(repair.formula) - _numbers_in(typed)
    is_new = after.size >= _TELLING_SIZE and after not in subterms(typed)
    has_the_letters = bool(brought) and brought <= _numbers_in(line) and repair.formula in premises
    return (is_new and after in subterms(line)) or has_the_letters


def _numbers_in(term: Term) -> frozenset[str]:
    """The names that it calculates with, as against its indices and the ends of its ranges."""
    if term.name:
        return frozenset([term.name])
    operands = [term.body] if term.op in BINDERS else term.args
    return term.free.intersection(name for operand in operands for name in _numbers_in(operand))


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
