"""A line that ends in an order of growth. The verdict says on what the constant may depend."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction

from regretproof.errors import InputError
from regretproof.language.latex.open_symbols import as_written
from regretproof.logic.statement import Statement
from regretproof.logic.terms import ONE, RELATIONS, Term, app, core_of, substitute, subterms, var
from regretproof.logic.wide_operators import ORDERS
from regretproof.prover.diagnosis.trials import GAVE_UP
from regretproof.prover.proofreading.conditions import Custom, supposed
from regretproof.prover.proofreading.lines import LineTask, LineVerdict
from regretproof.prover.proofreading.shapes import divisors_in, head_of, norms_in
from regretproof.prover.repairs.budget import ProofBudget
from regretproof.prover.wide.deciding import knowledge_of
from regretproof.prover.wide.growth.deciding import settle_growth
from regretproof.prover.wide.knowledge import MISFITS
from regretproof.prover.wide.means import replaced
from regretproof.prover.wide.shapes import has_order

_HORIZONS = "TnmHtNk"  # the letter that grows, the likeliest first
_FIXED = "fixed_term_"
_NEAREST = 2  # earlier lines


def judge_order(task: LineTask, budget: ProofBudget) -> LineVerdict:
    relation = task.formula
    if relation.op in RELATIONS and relation.args[0].op == relation.args[1].op == "O":
        relation = relation.with_args((relation.args[0].args[0], relation.args[1]))
    if relation.op not in RELATIONS or has_order(relation.args[0]) or relation.args[1].op not in ORDERS:
        return LineVerdict("unknown", message="an order of growth is judged only where it is the whole right side")
    left, scale = relation.args[0], relation.args[1].args[0]
    letters = [part for part in subterms(scale) if part.op == "var" and part.name in scale.free]
    growing = [letter for name in _HORIZONS for letter in letters if letter.name == name]
    if not growing and (small := [each for each in letters if each in divisors_in(scale) and not each.integer]):
        return _as_they_shrink(task, relation, small, budget)
    constants = _constants_in(left, scale.free) if growing and task.is_link else {}
    for term, letter in constants.items():
        left = replaced(left, term, letter)
    relation = relation.with_args((left, relation.args[1]))
    about_it = [each for each in task.facts if left in core_of(each).args and not task.is_link][:_NEAREST]
    names = left.free.union(*[each.free for each in about_it])
    definitions = [
        each for each in task.definitions if (head := head_of(each)) and not head.args and head.name in names
    ]
    for premises in dict.fromkeys([(*definitions, *about_it), ()]) if growing else ():
        if verdict := _follows(task, relation, growing[0], premises, budget):
            return _with_terms(verdict, constants)
    return LineVerdict("unknown", message="no constant was found for it", is_pending=bool(growing))


def _as_they_shrink(task: LineTask, relation: Term, small: Sequence[Term], budget: ProofBudget) -> LineVerdict:
    """In `O(log(1/delta)/epsilon)` it is the inverses that grow. A letter is put for each, and keeps its name."""
    inverted = substitute(relation, {each.name: ONE / each for each in small})
    floors = tuple(app(">=", each, 2) for each in small[1:])
    if (verdict := _follows(task, inverted, small[0], (), budget, floors)) is None:
        return LineVerdict("unknown", message="no constant was found for it", is_pending=True)
    names = {each.name for each in small}
    conditions = [each for each in verdict.conditions if names.isdisjoint(each.free)]
    conditions += [app(">", each, 0) for each in small] + [app("<=", each, Fraction(1, 2)) for each in small[1:]]
    provisos = tuple(f"1/{each}" for each in verdict.provisos)
    return replace(verdict, conditions=tuple(conditions), provisos=provisos)


def _constants_in(side: Term, varying: frozenset[str]) -> dict[Term, Term]:
    """A fresh letter for each product of two fixed letters, and for each norm of fixed vectors."""
    norms = [norm for norm, ranges in norms_in(side) if not ranges and not norm.random]
    fixed = [
        norm for norm in norms if not any(index.free for part in subterms(norm) if part.name for index in part.indices)
    ]
    fixed += [
        part for part in subterms(side) if part.op == "*" and all(_is_a_parameter(each, side) for each in part.args)
    ]
    constants = [term for term in dict.fromkeys(fixed) if term.free.isdisjoint(varying)]
    return {term: var(f"{_FIXED}{place}") for place, term in enumerate(constants)}


def _is_a_parameter(term: Term, side: Term) -> bool:
    return term.op == "var" and term.name in side.free and not term.random


def _with_terms(verdict: LineVerdict, constants: Mapping[Term, Term]) -> LineVerdict:
    conditions, provisos = verdict.conditions, verdict.provisos
    for term, letter in constants.items():
        conditions = tuple(each.replacing(letter, term) for each in conditions)
        provisos = tuple(each.replace(letter.name, as_written(term)) for each in provisos)
    return replace(verdict, conditions=conditions, provisos=provisos)


def _follows(
    task: LineTask,
    relation: Term,
    growing: Term,
    premises: tuple[Term, ...],
    budget: ProofBudget,
    floors: Sequence[Term] = (),
) -> LineVerdict | None:
    """Only a letter of an explicit bound is fixed. Fixing `R` would make `R = O(T)` say nothing."""
    left, order = relation.args
    sides = [left, *[side for each in premises for side in core_of(each).args]]
    explicit = [side for side in sides if growing.name in side.free and not side.name]
    alone = {side.name for side in sides}
    letters = {part for part in subterms(*explicit) if part.op == "var" and any(part.name in s.free for s in explicit)}
    fixed = sorted({each.name for each in letters if not each.random} - alone - order.free)
    if growing.name not in left.free and not premises:
        return None
    conditions = supposed(Custom.POSITIVE, left - order.args[0], premises, ())
    conditions += [app(">=", each, 2) for each in subterms(order) if each.op == "var" and each.name in "NKMd"]
    conditions = [app(">=", growing, 1), *floors, *[each for each in conditions if each.free != growing.free]]
    claim = app("growth", app("eventually", relation, growing), *[Term("row", name=name) for name in fixed])
    statement = Statement(claim, (*conditions, *premises))
    with suppress(*GAVE_UP, *MISFITS, InputError):
        if settle_growth(knowledge_of(statement, budget.session(1)), statement)[0].status == "proved":
            shown = [as_written(each) for name in fixed for each in letters if each.name == name]
            held = f", with {', '.join(shown)} fixed" if fixed else ""
            return LineVerdict(
                "follows", task.formula, premises, tuple(conditions), provisos=(f"{growing} grows{held}",)
            )
    return None
