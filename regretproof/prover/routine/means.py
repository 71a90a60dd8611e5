"""Means are worked out: by linearity, with random names written out, and by the stated chances of a draw's values."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from regretproof.logic.terms import Lambda, Term, app, quantifiers, subterms
from regretproof.prover.kernel.rules import Theorem
from regretproof.prover.kernel.wide.rules import detach
from regretproof.prover.routine.instances import at_indices, in_range, index_values
from regretproof.prover.routine.letters import atoms_of, by_letters, spelling
from regretproof.prover.routine.places import StepPlace, claims_of
from regretproof.prover.routine.rewriting import WorkingOut, with_values
from regretproof.prover.routine.views import definitions
from regretproof.prover.wide.shapes import changed, swapped
from regretproof.prover.wide.theories.chance.independence import sequence
from regretproof.prover.wide.theories.chance.shadows import has_constant_ends, indicator
from regretproof.prover.wide.theories.chance.steps import AVERAGES, MEANS_OF_EQUALS, Rule, averages_in, through_means

_T = "for t in m..n"
_OF_A_SUM = Rule(f"E(sum(A[t] {_T})) = sum(E(A[t]) {_T})")
_OF_TWO = {op: Rule(f"E(A {op} B) = E(A) {op} E(B)") for op in "+-"}
_OF_EQUALS = Rule("Var(A) = Var(B)", ["A = B"], ["E(A) = E(B)", "A^2 = B^2", "E(A^2) = E(B^2)"])
_OF_TWO_VALUES = Rule("E(B) = p*x + (1 - p)*y", ["B = y + (x - y)*A", "E(A) = p"], ["E(B) = E(y + (x - y)*A)"])
_ONE_VALUE = Rule(f"m <= j and j <= n implies a[j] = sum(a[t]*(1 if j = t else 0) {_T})")
_OF_A_TABLE = Rule(
    f"E(B) = sum(p[t]*a[t] {_T})",
    [f"B = sum(a[t]*A[t] {_T})", f"E(A[t]) = p[t] {_T}"],
    [f"E(B) = E(sum(a[t]*A[t] {_T}))", f"E(sum(a[t]*A[t] {_T})) = sum(a[t]*E(A[t]) {_T})"],
)


def _one_step(place: StepPlace, average: Term) -> Theorem | None:
    (value,), known = average.args, place.knowledge

    def by_lowering(equal: Term) -> Theorem | None:
        return through_means(known, app("=", average, equal), [], 0)

    if average.op == "Var":
        if same := _written_out(place, value):
            return _OF_EQUALS.apply(known, same, A=value, B=same.claim.args[1])
        return by_lowering(app("E", value**2) - app("E", value) ** 2) if _has_a_law(place, value) else None
    if stated := _stated(place, average):
        return stated
    if average.op == "Pr" or value.dimension:
        return None
    if not value.random:
        return by_lowering(value)
    if value.op in _OF_TWO:
        return _OF_TWO[value.op].apply(known, A=value.args[0], B=value.args[1])
    if value.op == "sum" and has_constant_ends(value):
        return _OF_A_SUM.apply(known, A=sequence(value), m=value.first, n=value.last)
    is_a_multiple = value.op == "neg" or (value.op == "*" and not value.args[0].random)
    if is_a_multiple or (value.op in ("*", "/") and not value.args[1].random):
        return by_lowering(value.with_args(app("E", arg) if arg.random else arg for arg in value.args))
    if (same := _written_out(place, value)) is not None:
        return MEANS_OF_EQUALS.apply(known, same, A=value, B=same.claim.args[1])
    return _by_one_event(place, value) or _by_a_table(place, value)


def _laws(place: StepPlace) -> list[Theorem]:
    """The givens that state a mean or a chance outright."""
    bodies = {each: quantifiers(each.claim)[1] for each in place.givens.others}
    return [
        each
        for each, body in bodies.items()
        if body.op == "=" and body.args[0].op in ("E", "Pr") and not averages_in(body.args[1])
    ]


def _has_a_law(place: StepPlace, value: Term) -> bool:
    names = place.givens.glossary.closure(value.free)
    chances = [quantifiers(each.claim)[1].args[0] for each in _laws(place)]
    return any(part.drawn and part.name in names for each in chances if each.op == "Pr" for part in subterms(each))


def _stated(place: StepPlace, average: Term) -> Theorem | None:
    for law in _laws(place):
        for fact in _instances_for(place, law, average):
            if spelling(fact.claim.args[0]) is spelling(average):
                return through_means(place.knowledge, app("=", average, fact.claim.args[1]), [fact], 0)
    return None


def _instances_for(place: StepPlace, law: Theorem, average: Term) -> Iterator[Theorem]:
    """The value in `Pr(A = i)` is no index of an entry, and is matched as it stands."""
    ranges, equation = quantifiers(law.claim)
    tests = [part for part in subterms(average) if part.op == "="]
    values = [side for test in tests for side in test.args if side.integer and not side.random]
    options = [index_values(index, equation.args[0], [average]) or values for index, _, _ in ranges]
    if all(options) and (found := at_indices(place, law, [each[0] for each in options])):
        yield found


def _written_out(place: StepPlace, value: Term) -> Theorem | None:
    """The names that stand for random terms, but for those that a recurrence sets."""
    clauses = [each for each in definitions(place, value) if each.claim.args[0].drawn]
    named = [each for each in clauses if not place.givens.recurrence(each.claim.args[0].name)]
    spelled = {spelling(each.claim.args[0]): each for each in named}
    equations = [
        by_letters(place, app("=", part, spelled[spelling(part)].claim.args[1]), [spelled[spelling(part)]], 0)
        for part in atoms_of(value)
        if spelling(part) in spelled
    ]
    same = with_values(place, value, filter(None, equations)) if equations else None
    return same if same and same.claim.args[1] is not value else None


def _by_one_event(place: StepPlace, value: Term) -> Theorem | None:
    """It turns on whether one event happens, as an importance-weighted estimate does."""
    events = {part.args[0] for part in subterms(value) if part.op == "if" and part.args[0].random}
    if len(events) != 1 or not (event := events.pop()).free <= value.free:
        return None

    def branch(term: Term, taken: int) -> Term | None:
        return changed(term.args[taken], partial(branch, taken=taken)) if term.args[:1] == (event,) else None

    x, y = (changed(value, partial(branch, taken=taken)) for taken in (1, 2))
    if x.random or y.random or (chance := _stated(place, app("Pr", event))) is None:
        return None
    happens, p = indicator(event), chance.claim.args[1]
    line = by_letters(place, app("=", value, y + (x - y) * happens), [])
    mean = through_means(place.knowledge, app("=", app("E", happens), p), [chance], 0)
    return _OF_TWO_VALUES.apply(place.knowledge, line, mean, A=happens, B=value, x=x, y=y, p=p)


def _by_a_table(place: StepPlace, value: Term) -> Theorem | None:
    """It is a function of one draw, each of whose values has a stated chance."""
    draws = [part for part in subterms(value) if part.drawn]
    if len(draws) != 1 or not (draw := draws[0]).integer or not draw.free <= value.free or averages_in(value):
        return None
    index = place.new_variable("a", integer=True)
    for ranges, _ in (quantifiers(each) for each in claims_of(_laws(place)) if draw.name in each.free):
        for _, first, last in ranges:
            happens = indicator(app("=", draw, index))
            if chances := place.for_each([(index, first, last)], app("E", happens), _stated):
                terms, law = Lambda((index,), swapped(value, {draw: index})), chances.claim
                rule = _ONE_VALUE.apply(place.knowledge.only([]), a=terms, j=draw, m=first, n=last)
                ends = [in_range(place, bound) for bound in rule.claim.args[0].args] if rule else [None]
                split = detach(rule, *filter(None, ends)) if rule and all(ends) else None
                values = {"A": Lambda((index,), happens), "p": sequence(law, law.body.args[1]), "a": terms}
                return _OF_A_TABLE.apply(place.knowledge, split, chances, B=value, m=first, n=last, **values)
    return None


MEANS = WorkingOut(AVERAGES, _one_step)
