"""Two sides of one shape: compare the sums, products and means that stand in like places, term by term."""

from __future__ import annotations

from regretproof.logic.terms import Term, app, subterms
from regretproof.prover.kernel.rules import Theorem
from regretproof.prover.routine.letters import Letters, atoms_of, spelling
from regretproof.prover.routine.places import StepPlace, sides_of, terms_of
from regretproof.prover.routine.signs import by_signs
from regretproof.prover.routine.views import definitions, from_facts, view
from regretproof.prover.wide.shapes import swapped
from regretproof.prover.wide.theories.chance.estimates import ABOVE, EXACTLY, TERM_BY_TERM
from regretproof.prover.wide.theories.chance.independence import sequence
from regretproof.prover.wide.theories.chance.shadows import indicator
from regretproof.prover.wide.theories.chance.steps import MEANS_OF_EQUALS, MONOTONE, entailed, through_means


def in_like_places(place: StepPlace, goal: Term) -> Theorem | None:
    """A name for a sum is written out, if the other side has a sum in its place."""
    named = [each for each in definitions(place, goal) if each.claim.args[1].op in ("sum", "prod")]
    written = swapped(goal, {each.claim.args[0]: each.claim.args[1] for each in named})
    if facts := _compared_in_place(place, goal):
        return from_facts(place, goal, facts)
    has_a_total = any(atom.op in ("sum", "prod") for atom in atoms_of(goal))
    facts = _compared_in_place(place, written) if has_a_total and written is not goal else None
    return from_facts(place, goal, [*named, *facts]) if facts else None


def _compared_in_place(place: StepPlace, goal: Term) -> list[Theorem] | None:
    op, *sides = sides_of(goal)
    left, right = [{spelling(atom): atom for atom in atoms_of(side)} for side in sides]
    ours, theirs = (
        [atom for key, atom in own.items() if key not in other and atom.op in ("sum", "prod", "E", "Pr")]
        for own, other in ((left, right), (right, left))
    )
    if not ours or len(ours) != len(theirs) or not all(map(_are_alike, ours, theirs)):
        return None
    facts, may_turn = [], op != "=" and any(part.op in ("-", "/", "neg") for part in subterms(Letters().of(sides[0])))
    for a, b in zip(ours, theirs, strict=True):
        if (fact := compared(place, op, a, b) or (compared(place, op, b, a) if may_turn else None)) is None:
            return None
        facts.append(fact)
    return facts


def _are_alike(one: Term, other: Term) -> bool:
    return one.op == other.op and (one.op in ("E", "Pr") or one.ends == other.ends)


def compared(place: StepPlace, op: str, one: Term, other: Term) -> Theorem | None:
    """Two sums or products over one range, two means, or two chances."""
    if one.op == "Pr":
        return _by_their_events(place, op, one, other)
    if one.op == "E":
        rule, (a,), (b,) = MEANS_OF_EQUALS if op == "=" else MONOTONE, one.args, other.args
        return rule.apply(place.knowledge, place.prove(app(op, a, b)), A=a, B=b)
    if one.index.name in other.free:
        return None
    premises = [place.prove(app("forall", *one.range, app(op, one.body, other.body.replacing(other.index, one.index))))]
    if premises[0] and one.op == "prod" and op != "=":
        premises.append(_never_negative(place, one))
    rule = TERM_BY_TERM[one.op, EXACTLY if op == "=" else ABOVE]
    return rule.apply(place.knowledge.only([]), *premises, b=sequence(other), **terms_of(one))


def _by_their_events(place: StepPlace, op: str, one: Term, other: Term) -> Theorem | None:
    events, known = (one.args[0], other.args[0]), view(place, app(op, one, other)).knowing(place.givens.declarations)
    a, b = map(indicator, events)
    surely = entailed(known, app(op, a, b), events, *([events[::-1]] if op == "=" else []))
    means = (MEANS_OF_EQUALS if op == "=" else MONOTONE).apply(known, surely, A=a, B=b)
    return means and through_means(known, app(op, one, other), [means], 0)


def _never_negative(place: StepPlace, product: Term) -> Theorem | None:
    signs = app("forall", *product.range, app(">=", product.body, 0))
    return by_signs(place.bare, signs) or place.prove(signs)
