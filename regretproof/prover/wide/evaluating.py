"""Instances of statements with integrals and series. The kernel gives each a closed form, or shows that it has none."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace
from fractions import Fraction
from functools import partial
from itertools import islice, product

from regretproof import clock
from regretproof.logic.normal import normal
from regretproof.logic.statement import Counterexample, Statement
from regretproof.logic.terms import TRUE, WIDE_BINDERS, Term, app, num, substitute, subterms
from regretproof.prover.diagnosis.written import with_minus_signs
from regretproof.prover.instances.refuting import example, refute
from regretproof.prover.kernel.domain import defined
from regretproof.prover.kernel.rules import Theorem
from regretproof.prover.kernel.wide.definitions import wide_head
from regretproof.prover.wide.knowledge import Knowledge
from regretproof.prover.wide.theories.calculus import limits_in
from regretproof.prover.wide.theories.calculus.values import absence, takes_a_limit, value, worth_of

_EFFORT = 3
_SIMPLE_VALUES = tuple(map(Fraction, ["1", "0", "2", "1/2", "-1", "3", "-2"]))
_MAX_POINTS, _MAX_QUICK_POINTS = 60, 4  # tried for the parameters of the limits
_MAX_QUICK_CANDIDATES = 12  # for those points. Hypotheses such as `eta = sqrt(2/n)` allow hardly any

KnowledgeOf = Callable[[Statement], Knowledge]


def _without_limits(statement: Statement) -> Statement:
    kept = [tuple(each for each in group if not takes_a_limit(each)) for group in _givens(statement)]
    return Statement(TRUE, *kept)


def _givens(statement: Statement) -> tuple[tuple[Term, ...], ...]:
    return statement.hypotheses, statement.definitions


def _changed(statement: Statement, change: Callable[[Term], Term]) -> Statement:
    return Statement(change(statement.claim), *[tuple(map(change, group)) for group in _givens(statement)])


def in_closed_form(statement: Statement, knowledge_of: KnowledgeOf) -> tuple[Statement, list[str]] | None:
    """The same statement with no integral and no series, and in words what each equals."""
    knowledge, values = knowledge_of(_without_limits(statement)), dict[Term, Term]()

    def evaluated(inside: Knowledge, total: Term) -> Theorem | None:
        if (found := value(inside, total, _EFFORT)) is None:
            return None
        worth, inside = worth_of(found), inside.knowing([found])
        for shown in dict.fromkeys([worth if worth.wide else with_minus_signs(normal(worth)), worth]):
            values[total] = shown
            if proof := inside.prove(app("and", defined(total), defined(shown), app("=", worth, shown)), _EFFORT):
                return proof
        return None

    for total, ranges in limits_in(statement.claim, *statement.hypotheses, *statement.definitions):
        # A total that stands under two ranges might have a different closed form under each.
        if total.op != "diff" and (total in values or knowledge.for_each(ranges, total, evaluated) is None):
            return None
    closed = _changed(statement, partial(_replaced, values=values))
    formulas = [closed.claim, *closed.hypotheses, *closed.definitions]
    if any(part.op in ("integral", "series") for part in subterms(*formulas)):
        return None
    return closed, [f"{total} = {worth}" for total, worth in values.items()]


def _replaced(term: Term, values: dict[Term, Term]) -> Term:
    if term in values or not term.wide:
        return values.get(term, term)
    if term.op in WIDE_BINDERS:
        values = {total: worth for total, worth in values.items() if term.index.name not in total.free}
    return term.with_args([_replaced(arg, values) for arg in term.args])


def refute_with_limits(
    statement: Statement, knowledge_of: KnowledgeOf, seconds: float, quick: bool
) -> Counterexample | None:
    """First for all values of the parameters at once, and then for a few simple ones."""
    deadline = clock.now() + seconds
    if closed := in_closed_form(statement, knowledge_of):
        if found := _refuted(*closed, seconds / 2, quick):
            return found
        if not any(each.term.op == "diff" for each in limits_in(statement.claim)):
            return None
    elif found := refute(statement, seconds / 4, quick=True):
        return found
    for pins in islice(_simple_points(statement, deadline, quick), _MAX_QUICK_POINTS if quick else _MAX_POINTS):
        pinned = _changed(statement, partial(substitute, values={name: num(at) for name, at in pins.items()}))
        seconds = (deadline - clock.now()) / 4
        found = _without_a_value(pinned, knowledge_of, seconds)
        if not found and not closed and (here := in_closed_form(pinned, knowledge_of)):
            found = _refuted(*here, seconds, quick=True)
        if found:
            return replace(found, point={**pins, **found.point})
    return None


def _refuted(closed: Statement, lines: list[str], seconds: float, quick: bool) -> Counterexample | None:
    found = refute(closed, seconds, quick)
    return replace(found, instance=(*found.instance, *lines)) if found else None


def _simple_points(statement: Statement, deadline: float, quick: bool) -> Iterator[dict[str, Fraction]]:
    """Values for the numbers that the limits depend on, which the other hypotheses may allow."""
    limits, rest = [each.term for each in limits_in(statement.claim)], _without_limits(statement)
    whole = statement.claim.free & frozenset[str]().union(*[term.free for term in limits])
    whole -= {wide_head(clause).name for clause in statement.definitions}
    names = list({part.name: part for part in subterms(*limits) if part.op == "var" and part.name in whole}.values())
    names = [name for name in names if not name.drawn]
    choices = [[at for at in _SIMPLE_VALUES if at.denominator == 1 or not name.integer] for name in names[:4]]
    candidates = sorted(product(*choices), key=lambda each: sum(map(_SIMPLE_VALUES.index, each)))
    for values in candidates[: _MAX_QUICK_CANDIDATES if quick else None]:
        if clock.now() > deadline:
            return
        pins = dict(zip([name.name for name in names], values, strict=False))
        if example(_changed(rest, partial(substitute, values={name: num(at) for name, at in pins.items()})), 0.05):
            yield pins


def _without_a_value(statement: Statement, knowledge_of: KnowledgeOf, seconds: float) -> Counterexample | None:
    knowledge = knowledge_of(_without_limits(statement))
    for term, ranges in limits_in(statement.claim):
        missing = None if ranges else absence(knowledge, term, _EFFORT)
        if missing and knowledge.knowing([missing]).core(app("not", defined(statement.claim)), 2):
            closed = in_closed_form(replace(statement, claim=TRUE), knowledge_of)
            if closed and (instance := example(closed[0], seconds)):
                why = "has no value there" if term.op == "diff" else "does not converge absolutely"
                return Counterexample("undefined", instance.point, f"{term} {why}", instance.lines)
    return None
