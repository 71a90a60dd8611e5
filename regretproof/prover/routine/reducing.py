"""A step made smaller: without what its sides share, from the far side of a known line, or squared."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from regretproof.logic.terms import INEQUALITIES, Term, app, ascending, subterms
from regretproof.prover.kernel.rules import Theorem
from regretproof.prover.routine.letters import atoms_of, spelling
from regretproof.prover.routine.places import StepPlace, compares_numbers, sides_of
from regretproof.prover.routine.signs import by_signs
from regretproof.prover.routine.views import MAX_ADDED, closing, definitions, from_facts, stated
from regretproof.prover.wide.shapes import total
from regretproof.prover.wide.theories.chance.steps import Rule

_OF_POWERS = Rule("x^z <= y^z", ["x <= y", "x > 0", "z >= 0"], ["z*log(x) <= z*log(y)"])
_MAX_DETOURS = 2  # known lines that are tried for one goal
_TRANSPARENT = ("*", "/", "^", "neg", "exp", "log", "log2", "sqrt")


def signed_summands(term: Term, is_added: bool = True) -> list[Term]:
    if term.op in ("+", "-"):
        return [*signed_summands(term.args[0], is_added), *signed_summands(term.args[1], is_added == (term.op == "+"))]
    return [term if is_added else -term]


def _has_a_total(*terms: Term) -> bool:
    return any(atom.op in ("sum", "prod", "E", "Pr") for atom in atoms_of(*terms))


def part_by_part(place: StepPlace, goal: Term) -> Theorem | None:
    """A writer changes each summand where it stands, and copies the others."""
    op, low, high = sides_of(goal)
    ours, theirs, is_smaller = signed_summands(low), signed_summands(high), False
    for part in list(ours):
        if twin := next((each for each in theirs if each is part or spelling(each) is spelling(part)), None):
            ours.remove(part)
            theirs.remove(twin)
            is_smaller = True
    if goal.op in "<>" or not _has_a_total(goal):
        return None
    if is_smaller:
        fact = place.prove(app(op, total(ours), total(theirs)))
        return fact and from_facts(place, goal, [fact])
    is_paired = len(ours) == len(theirs) > 1 and all(map(_are_related, ours, theirs))
    facts = []
    for pair in zip(ours, theirs, strict=True) if is_paired else ():
        if (fact := place.prove(app(op, *pair))) is None:
            return None
        facts.append(fact)
    return from_facts(place, goal, facts) if facts else None


def _are_related(one: Term, other: Term) -> bool:
    return (one.op == "neg") == (other.op == "neg") and not one.free.isdisjoint(other.free)


def inside_one_function(place: StepPlace, goal: Term) -> Theorem | None:
    """The sides differ in one place, as in `c*log(a) <= c*log(b)`, and more than algebra is needed there."""
    op, low, high = sides_of(goal)
    outer = low
    while low.op == high.op and low.op in (*_TRANSPARENT, "+", "-"):
        differing = [pair for pair in zip(low.args, high.args, strict=True) if pair[0] is not pair[1]]
        if len(differing) != 1:
            break
        low, high = differing[0]
    is_a_summand = outer.op in ("+", "-") and _has_a_total(goal)  # which was tried already
    is_hidden = outer.op == "^" or _has_a_total(low, high) or any(atom.wide for atom in atoms_of(low, high))
    if low is outer or is_a_summand or not is_hidden:
        return None
    fact = place.prove(app(op, low, high)) or (place.prove(app(op, high, low)) if op != "=" else None)
    if fact and outer.op == "^" and fact.claim is app("<=", outer.args[0], high):
        signs = [by_signs(place, each) for each in (app(">", low, 0), app(">=", outer.args[1], 0))]
        fact = _OF_POWERS.apply(place.knowledge.only([]), fact, *signs, x=low, y=high, z=outer.args[1]) or fact
    return fact and closing(place, goal, [fact])


def through_a_line(place: StepPlace, goal: Term) -> Theorem | None:
    """One side is a side of a definition or of an earlier line, whose other side is compared instead."""
    if place.is_on_a_detour or goal.op in "<>":
        return None
    further = replace(place, is_on_a_detour=True)
    for line, rest in list(_detours(place, goal))[:_MAX_DETOURS]:
        if fact := further.prove(rest):
            return from_facts(place, goal, [line, fact])
    return None


def _detours(place: StepPlace, goal: Term) -> Iterator[tuple[Theorem, Term]]:
    op, low, high = sides_of(goal)
    named = [each for each in definitions(place, goal) if not place.givens.recurrence(each.claim.args[0].name)]
    for line in [*stated(place, goal, MAX_ADDED), *named]:
        claim = line.claim
        if not compares_numbers(claim) or (op == "=" and claim.op != "="):
            continue
        for small, large in (ascending(claim),) if claim.op in INEQUALITIES else (claim.args, claim.args[::-1]):
            if spelling(small) is spelling(low) and _is_a_way_on(large):
                yield line, app(op, large, high)
            elif spelling(large) is spelling(high) and _is_a_way_on(small):
                yield line, app(op, low, small)


def _is_a_way_on(side: Term) -> bool:
    """A total, or a potential such as `W[T+1]`. Anything else is a matter of algebra."""
    return _has_a_total(side) or side.op == "at"


def by_squares(place: StepPlace, goal: Term) -> Theorem | None:
    """A length, or the root of a total, below a root."""
    op, low, high = sides_of(goal)
    if goal.op not in ("<=", ">=") or not any(part.op == "sqrt" for part in subterms(high)):
        return None
    is_rooted = any(part.op == "sqrt" and _has_a_total(part) for part in subterms(low))
    if not (is_rooted or {each.op for each in atoms_of(low)} == {"norm"}) or low.op in ("+", "-"):
        return None
    sign = by_signs(place, app(">=", high, 0))
    fact = sign and place.prove(app(op, _square(low), _square(high)))
    return sign and fact and from_facts(place, goal, [sign, fact])


def _square(term: Term) -> Term:
    if term.op in ("*", "/"):
        return term.with_args(map(_square, term.args))
    return term.args[0] if term.op == "sqrt" else term**2
