"""What shows that a failing step is a slip, and does not rest on words that were not understood.

These are the tests on formulas. `weighing` puts them together.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence

from regretproof.logic.terms import (
    BINDERS,
    INEQUALITIES,
    Term,
    app,
    ascending,
    conjuncts,
    core_of,
    quantifiers,
    substitute,
    subterms,
)
from regretproof.prover.derivation.orders import without_constants
from regretproof.prover.derivation.steps import Chain, composed
from regretproof.prover.kernel.domain import defined
from regretproof.prover.repairs.records import Repair
from regretproof.prover.sizing.forms import same_spelling
from regretproof.prover.wide.shapes import swapped

IsProved = Callable[[Term], bool]

_MISTYPINGS = ("sign", "index", "square", "bracket", "constant")  # another letter or factor may be another case
_NO_CASE_GIVES = ("bracket", "function")
_TELLING_SIZE = 4  # nodes of a term that does not turn up by chance


def with_relation(formula: Term, relation: Term) -> Term:
    if core_of(formula) is formula:
        return relation
    return formula.with_args((*formula.args[:-1], with_relation(formula.args[-1], relation)))


def with_its_own_index(formula: Term, is_proved: IsProved) -> Repair | None:
    """An equation in which a sum's term lacks the sum's index, and has the letter of the sum's end instead."""
    relation = core_of(formula)
    for total in (part for part in subterms(relation) if relation.op == "=" and part.op in ("sum", "prod")):
        if total.index.name not in total.body.free and total.last.op == "var" and total.last.name in total.body.free:
            meant = total.with_body(total.body.replacing(total.last, total.index))
            if is_proved(mended := with_relation(formula, swapped(relation, {total: meant}))):
                return Repair(f"`{total.body}` should be `{meant.body}`", mended, "index")
    return None


def states(chain: Chain, goal: Term) -> bool:
    return chain.conclusion is not None and same_spelling(chain.conclusion, without_constants(goal))


def share_a_term(formulas: Sequence[Term], others: Sequence[Term]) -> bool:
    """More than a letter, unless that is a whole side. The entries of a sequence count as one term."""

    def terms_of(formulas: Sequence[Term]) -> set[Term | str]:
        sides = [side for each in formulas for side in core_of(without_constants(each)).args]
        return {part.name or part for part in subterms(*sides) if part.free and (part.args or part in sides)}

    return not terms_of(formulas).isdisjoint(terms_of(others))


def where_they_suffice(lines: Sequence[Term], goal: Term) -> Iterator[Term]:
    """For each line that bounds a side of the goal, the values for which that bound is good enough."""
    for line in (part for each in lines for part in conjuncts(each)) if goal.op in INEQUALITIES else ():
        if line.op in INEQUALITIES and line is not goal:
            (low, high), (least, most) = ascending(line), ascending(goal)
            if low is least or high is most:
                yield app("<=", high, most) if low is least else app("<=", least, low)


def may_be_a_denial(formula: Term, repair: Repair | None, goal: Term) -> bool:
    """It is the very opposite of the goal, or of what is true."""
    relation = core_of(formula)
    is_turned = repair is not None and repair.kind == "relation" and core_of(repair.formula).op in ("<=", ">=")
    is_opposite = relation.op in ("<", ">") and is_turned and repair and core_of(repair.formula).op[0] != relation.op
    return bool(is_opposite) or (relation.op in INEQUALITIES and same_spelling(_denial(relation), core_of(goal)))


def goes_past_a_mistyped_side(one: Term, other: Term, is_proved: IsProved) -> bool:
    """Both links to a side fail, and the chain holds without that side."""
    before, after = core_of(one), core_of(other)
    is_chained = {before.op, after.op} <= {*INEQUALITIES, "="} and before.args[1] is after.args[0]
    shortcut = composed([before, after]) if is_chained and quantifiers(one)[0] == quantifiers(other)[0] else None
    return shortcut is not None and is_proved(with_relation(one, shortcut))


def needs_no_condition(repair: Repair, links: Sequence[Term]) -> bool:
    """It makes an identity, turns a bound round, or gives a link the sign that the rest of its chain has."""
    relation = core_of(repair.formula)
    if is_no_special_case(repair) and repair.kind == "relation":
        return True
    if repair.kind != "relation":
        return relation.op == "=" and repair.kind in _MISTYPINGS
    others = [core_of(each) for each in links if core_of(each).args != relation.args]
    return bool(others) and composed([relation, *others]) is not None


def loosens_an_equation(claim: Term, repair: Repair) -> bool:
    return repair.kind == "relation" and core_of(claim).op == "="


def is_no_special_case(repair: Repair) -> bool:
    """No case turns a bound round, moves a bracket, or takes away a logarithm or an expectation."""
    is_reversed = repair.kind == "relation" and {each.op[0] for each in repair.parts} == {"<", ">"}
    is_a_size = any(part.op == "abs" for part in repair.parts)
    return is_reversed or (repair.kind in _NO_CASE_GIVES and not is_a_size)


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
