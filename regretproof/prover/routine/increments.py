"""A relation that is linear in sums up to n, by what one more term adds to each side.

That covers adding up a line about each round, a sum that telescopes, and summation by parts.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import partial

from regretproof.logic.normal import expand, monomial_term
from regretproof.logic.terms import BINDERS, ZERO, Term, app, subterms
from regretproof.prover.kernel.rules import Theorem
from regretproof.prover.routine.instances import at_indices, in_range, tidy_index
from regretproof.prover.routine.letters import Letters, atoms_of, spelling
from regretproof.prover.routine.peeling import MAX_WRITTEN_OUT, NO_TERM, last_term
from regretproof.prover.routine.places import StepPlace, sides_of, terms_of
from regretproof.prover.routine.signs import by_induction, hypothesis_of
from regretproof.prover.routine.views import definitions, from_facts
from regretproof.prover.search.algebra import body_at, literal
from regretproof.prover.wide.shapes import changed, swapped, total


def by_increments(place: StepPlace, goal: Term) -> Theorem | None:
    op, low, high = sides_of(goal)
    sums = [atom for atom in atoms_of(goal) if atom.op == "sum" and not (atom.first.free or atom.last.wide)]
    if goal.op in "<>" or (horizon := _horizon(sums)) is None:
        return None
    sums = [each for each in sums if horizon.name in each.last.free]
    t, gap = place.new_variable("t", integer=True), low - high
    if not _is_linear_in(gap, sums) or _hides_the_horizon(place, swapped(gap, dict.fromkeys(sums, ZERO)), horizon):
        return None
    so_far = {each: app("sum", each.index, each.first, each.last.replacing(horizon, t), each.body) for each in sums}
    moving, totals = _up_to(gap, so_far, horizon, t), list(so_far.values())
    dropped = _dropped(gap, sums, horizon, t) if op != "=" else None
    for claim in [moving + dropped, moving] if dropped else [moving]:
        has_two_sides = len(sums) > 1 or t.name in swapped(claim, dict.fromkeys(totals, ZERO)).free
        start = _start(place, claim, totals, horizon, t) if has_two_sides else None
        if start and (found := _by_induction(place, op, claim, totals, (t, start, horizon))):
            return from_facts(place, goal, [found])
    return None


def _hides_the_horizon(place: StepPlace, rest: Term, horizon: Term) -> bool:
    """In a maximum or a product over the rounds, or in a name for a total."""
    letters = {part for part in subterms(rest) if part.op == "var" and not part.integer}
    about = [given for given in place.givens.problem.hypotheses if not letters.isdisjoint(given.args[:1])]
    values = [each.claim for each in definitions(place, rest) if horizon not in each.claim.args[0].indices]
    return any(part.op in BINDERS and part.last is horizon for part in subterms(rest, *values, *about))


def _horizon(sums: Sequence[Term]) -> Term | None:
    """The one letter at which sums end, give or take a round. Of two, the one that more of them have."""
    letters = [part for each in sums for part in subterms(each.last) if part.op == "var"]
    horizon = max(letters, key=letters.count, default=None)
    own = [each for each in sums if horizon and horizon.name in each.last.free]
    return horizon if horizon and all(literal(each.last - horizon) is not None for each in own) else None


def _is_linear_in(gap: Term, sums: Sequence[Term]) -> bool:
    letters = Letters()
    names = {letters.letter(each).name for each in sums}
    for factors in expand(letters.of(gap)):
        holders = [(atom, power) for atom, power in factors if not names.isdisjoint(atom.free)]
        if len(holders) > 1 or any(atom.op != "var" or power != 1 for atom, power in holders):
            return False
    return True


def _up_to(gap: Term, so_far: Mapping[Term, Term], horizon: Term, t: Term) -> Term:
    """After t rounds. A factor of a sum, as in a mean, stays as it is."""
    spelled = {spelling(old): new for old, new in so_far.items()}

    def moved(term: Term) -> Term | None:
        if term.op == "sum":
            return spelled.get(spelling(term), term)
        holders = [any(part.op == "sum" and spelling(part) in spelled for part in atoms_of(arg)) for arg in term.args]
        if not any(holders):
            return term.replacing(horizon, t)
        if term.op in ("*", "/"):
            return term.with_args(
                changed(arg, moved) if holds else arg for arg, holds in zip(term.args, holders, strict=True)
            )
        return None

    return changed(gap, moved)


def _dropped(gap: Term, sums: Sequence[Term], horizon: Term, t: Term) -> Term | None:
    """What the last term of a telescoping sum takes away. The bound leaves it out, and an induction needs it."""
    last_terms = {each: _tidied(body_at(each, each.last.replacing(horizon, t))) for each in sums}
    letters = Letters()
    added = expand(letters.of(swapped(gap, last_terms) - swapped(gap, dict.fromkeys(sums, ZERO))))
    atoms = {name: value for name, value in letters.values.items() if isinstance(value, Term)}
    ahead = {spelling(atom.replacing(t, t + 1)) for atom in atoms.values() if t.name in atom.free}
    names = {name for name, atom in atoms.items() if spelling(atom) in ahead}
    parts = [monomial_term(factors, -c) for factors, c in added.items() if c < 0]
    parts = [part for part in parts if not names.isdisjoint(part.free)]
    return letters.restored(total(parts)) if parts else None


def _start(place: StepPlace, claim: Term, sums: Sequence[Term], horizon: Term, t: Term) -> Term | None:
    """Before the first term, if the rest of the claim has a meaning there. Else at the first."""
    empty = max((tidy_index(each.first - 1 - (each.last - t)) for each in sums), key=lambda each: literal(each) or 0)
    rest = swapped(claim, dict.fromkeys(sums, ZERO))
    needs_a_round = any(t.name in part.free and part.op in ("/", "log", "log2", "at") for part in subterms(rest))
    is_late = len({each.first for each in sums}) > 1
    starts = [empty] if is_late or not needs_a_round else [tidy_index(empty + 1), empty]
    return next((start for start in starts if in_range(place, app("<=", start, horizon))), None)


def _by_induction(
    place: StepPlace, op: str, gap: Term, sums: Sequence[Term], rounds: tuple[Term, Term, Term]
) -> Theorem | None:
    t, start, horizon = rounds
    rest = swapped(gap, dict.fromkeys(sums, ZERO))
    added = _tidied(swapped(gap, {each: body_at(each, each.last) for each in sums}).replacing(t, t + 1)) - rest
    step = app("forall", t, start, tidy_index(horizon - 1), app(op, added, ZERO))
    if (each_round := place.prove(step)) is None:
        return None

    def onward(inside: StepPlace, after: Term) -> Theorem | None:
        before, outside = hypothesis_of(inside, after)
        facts = [at_indices(inside, each_round, [t])]
        facts += [last_term(inside, each.replacing(t, t + 1), each.last) for each in sums]
        return from_facts(outside, after, list(filter(None, [before, *facts]))) if all(facts) else None

    base = partial(_at_the_start, sums=[each.replacing(t, start) for each in sums])
    always = by_induction(place, app("forall", *rounds, app(op, gap, ZERO)), base, onward)
    return always and at_indices(place, always, [horizon])


def _at_the_start(place: StepPlace, goal: Term, sums: Sequence[Term]) -> Theorem | None:
    facts, values = list[Theorem | None](), dict[Term, Term]()
    for whole in sums:
        length = literal(whole.last - whole.first + 1)
        if length is None or length > MAX_WRITTEN_OUT:
            return None
        part, terms = whole, []
        for _ in range(int(length)):
            before = tidy_index(part.last - 1)
            facts.append(last_term(place, part, before))
            terms.append(_tidied(body_at(part, part.last)))
            part = app("sum", part.index, part.first, before, part.body)
        facts.append(NO_TERM.apply(place.knowledge.only([]), **terms_of(part)))
        values[whole] = total(terms)
    facts.append(place.prove(_tidied(swapped(goal, values))) if all(facts) else None)
    return from_facts(place, goal, list(filter(None, facts))) if all(facts) else None


def _tidied(term: Term) -> Term:
    """With its indices worked out."""
    if term.name and term.indices:
        return term.with_args((*map(tidy_index, term.indices), *term.args[len(term.indices) :]))
    return term.with_args(map(_tidied, term.args)) if term.args else term
