"""What a mistake does to the total weight. Where each expert says one of two things, a sum is linear in the votes."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from functools import partial
from itertools import permutations

from regretproof.logic.terms import Term, app, conjuncts, quantifiers, substitute, subterms, var
from regretproof.prover.kernel.rules import Theorem
from regretproof.prover.kernel.wide.lowering import span_ends
from regretproof.prover.kernel.wide.rules import detach, law
from regretproof.prover.relevance import subjects
from regretproof.prover.routine.instances import index_values, instances
from regretproof.prover.routine.letters import atoms_of, by_letters
from regretproof.prover.routine.places import StepPlace, claims_of, terms_of
from regretproof.prover.routine.signs import plain_facts
from regretproof.prover.routine.termwise import compared
from regretproof.prover.routine.views import clauses_for, definitions
from regretproof.prover.search.algebra import literal
from regretproof.prover.wide.shapes import changed, swapped
from regretproof.prover.wide.theories.chance.estimates import EXACTLY, TERM_BY_TERM
from regretproof.prover.wide.theories.chance.independence import sequence
from regretproof.prover.wide.theories.chance.shadows import indicator, product
from regretproof.prover.wide.theories.sets import included

_TOTALS = ("sum", "card", "sum-over")
_LAYERS = 2  # of definitions, from the goal and its case to the sums
_SET_EFFORT = 3


def _two_values(place: StepPlace) -> dict[str, Sequence[Term]]:
    listed = [quantifiers(each.claim)[1] for each in place.givens.ranges]
    pairs = [each.args for each in listed if each.op == "in" and len(each.args) == 3 and not each.random]
    return {entry.name: values for entry, *values in pairs if not any(value.free for value in values)}


def by_the_votes(place: StepPlace, goal: Term) -> Theorem | None:
    values = _two_values(place)
    if not values or goal.random:
        return None
    if not any(part.op in _TOTALS for part in subterms(goal, *claims_of(definitions(place, goal)))):
        return None
    named: dict[Term, Theorem] = {}
    for _ in range(_LAYERS):
        found = definitions(place, goal, *claims_of(place.local), *named)
        named |= {each.claim: each for each in found if _is_a_tally(place, each.claim)}
    totals = [atom for atom in atoms_of(goal, *named) if atom.op in _TOTALS]
    if not named and all(total.op == "card" for total in totals):  # the theory of sets is quicker at that
        return None
    sums = {atom: as_a_sum(place, atom, _later_entries(totals)) for atom in totals}
    entries = [(part, total) for total in sums.values() for part in subterms(total.body) if part.name in values]
    votes = [entry for entry, total in entries if total.index.name in entry.free]
    outcomes = list(dict.fromkeys(entry for entry, _ in entries if entry not in votes))
    is_one_round = all(total.index in entry.args[-1:] for entry, total in entries if entry in votes)
    is_one_round &= len({total.ends for total in sums.values()}) == 1
    if len(outcomes) > 1 or not votes or not is_one_round:
        return None
    spans = {atom: over_its_span(place, atom, total) for atom, total in sums.items() if atom.op != "sum"}
    if not all(spans.values()):
        return None
    in_one_case = partial(_linearly, goal=goal, sums=sums, named=[*named.values(), *filter(None, spans.values())])
    if not outcomes:
        return in_one_case(place, outcome={})
    cases = []
    for value in values[outcomes[0].name]:
        case = place.assuming(app("=", outcomes[0], value), partial(in_one_case, outcome={outcomes[0]: value}))
        if case is None:
            return None
        cases.append(case)
    return by_letters(place, goal, [*cases, *instances(place, place.givens.ranges, outcomes[0])], 0)


def _is_a_tally(place: StepPlace, clause: Term) -> bool:
    has_a_total = any(part.op in _TOTALS for part in subterms(clause))
    return has_a_total and not place.givens.recurrence(clause.args[0].name)


def _later_entries(totals: Sequence[Term]) -> list[Term]:
    """Those that are a round ahead of another of their name."""
    entries = [part for part in subterms(*totals) if part.name and part.indices and not part.indices[0].wide]
    pairs = [(a, b) for a, b in permutations(entries, 2) if a.name == b.name]
    return [a for a, b in pairs if literal(a.indices[0] - b.indices[0]) == 1]


def as_a_sum(place: StepPlace, total: Term, later: Collection[Term] = ()) -> Term:
    """Over a range, and with the update written out for the `later` entries."""
    if total.op == "sum":
        return total.with_body(changed(total.body, partial(_update, place, later)))
    whole, index = total.args[0] if total.op == "card" else total.domain, var("i#", integer=True)
    span = _span(place) or app("span", *span_ends(whole))
    share = indicator(app("member", index, whole))
    if (updated := changed(whole, partial(_update, place, later))).op == "filter":
        conditions = conjuncts(updated.body.replacing(updated.index, index))
        inside = [] if updated.domain is span else [app("member", index, updated.domain)]
        share = product(map(indicator, [*inside, *conditions]))
    return app(
        "sum", index, *span.args, share if total.op == "card" else share * total.body.replacing(total.index, index)
    )


def _span(place: StepPlace) -> Term | None:
    return next((part for part in subterms(*place.givens.problem.hypotheses) if part.op == "span"), None)


def _update(place: StepPlace, later: Collection[Term], entry: Term) -> Term | None:
    if entry not in later or (clause := place.givens.recurrence(entry.name)) is None:
        return None
    ranges, equation = quantifiers(clause.claim)
    values = {index.name: index_values(index, equation.args[0], [entry]) for index, _, _ in ranges}
    return substitute(equation.args[1], {name: each[0] for name, each in values.items() if each})


def _linearly(
    place: StepPlace, outcome: Mapping[Term, Term], goal: Term, sums: Mapping[Term, Term], named: list[Theorem]
) -> Theorem | None:
    values, facts = _two_values(place), list[Theorem | None]()
    for atom, total in sums.items():
        line = _through_both_values(swapped(total.body, outcome), values)
        if line is not total.body or (atom.op == "sum" and total is not atom):
            facts.append(compared(place, "=", atom if atom.op == "sum" else total, total.with_body(line)))
        if not all(facts):
            return None
    known = place.knowledge.only([*facts, *named, *place.local, *plain_facts(place, goal, *claims_of(named))])
    return known.core(goal, place.effort + 1)


def _through_both_values(term: Term, values: Mapping[str, Sequence[Term]]) -> Term:
    """The term as a polynomial of degree 1 in each vote."""
    for vote in [part for part in subterms(term) if part.op == "at" and part.name in values]:
        low, high = values[vote.name]
        at_low, at_high = swapped(term, {vote: low}), swapped(term, {vote: high})
        term = at_low + (at_high - at_low) * (vote - low) / (high - low)
    return term


def over_its_span(place: StepPlace, atom: Term, total: Term) -> Theorem | None:
    """That a size, or a sum over a set, is this sum over a range."""
    rule = law("confined", atom, app("span", *total.ends))
    inclusion, listed = rule.claim.args[0], rule.claim.args[1].args[1]
    givens = place.givens
    about = [each for each in givens.declarations if each.claim.free & subjects(inclusion)]
    updates = instances(place, clauses_for(place, inclusion), atom, by_head=True)
    inside = included(place.knowledge.only([*place.local, *about, *updates]), inclusion)
    inside = inside or included(place.knowledge, inclusion)
    same = inside and place.for_each(
        [total.range],
        app("=", listed.body.replacing(listed.index, total.index), total.body),
        lambda there, goal: there.knowledge.only([*there.local, *updates]).core(goal, _SET_EFFORT),
    )
    terms = TERM_BY_TERM["sum", EXACTLY].apply(place.knowledge.only([]), same, b=sequence(total), **terms_of(listed))
    return terms and inside and place.knowledge.only([detach(rule, inside), terms]).core(app("=", atom, total), 0)
