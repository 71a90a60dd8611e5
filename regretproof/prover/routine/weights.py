"""A total weight is at least the weight of the best expert, and that weight has a closed form."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import permutations

from regretproof.logic.terms import Term, subterms, within
from regretproof.prover.kernel.rules import Theorem
from regretproof.prover.relevance import names_in, subjects
from regretproof.prover.routine.consequences import about_totals, against_its_term
from regretproof.prover.routine.instances import in_range, instances
from regretproof.prover.routine.letters import atoms_of
from regretproof.prover.routine.places import StepPlace, claims_of, sides_of
from regretproof.prover.routine.unrolling import closed_form
from regretproof.prover.routine.views import definitions, from_facts, view
from regretproof.prover.search.algebra import literal

_MAX_EXPERTS = 2  # that are tried for one goal


def by_one_weight(place: StepPlace, goal: Term) -> Theorem | None:
    named = [each for each in definitions(place, goal) if not place.givens.recurrence(each.claim.args[0].name)]
    atoms = atoms_of(goal, *claims_of(named))
    totals = [atom for atom in atoms if atom.op == "sum" and _is_of_one_round(atom)]
    if not totals:
        return None if _is_about_one_update(atoms) else _by_closed_forms(place, goal, named, goal)
    for expert in list(dict.fromkeys(_experts(place, goal, atoms, totals[0])))[:_MAX_EXPERTS]:
        if below := list(filter(None, [against_its_term(place, total, expert) for total in totals])):
            facts, weights = [*named, *below], [each.claim.args[1] for each in below]
            if proof := from_facts(place, goal, facts) or _by_closed_forms(place, goal, facts, goal, *weights):
                return proof
    return None


def bounds_a_total_from_below(place: StepPlace, goal: Term) -> bool:
    """Then one weight is a likelier way than an induction on the total."""
    sides = [[side, *claims_of(definitions(place, side))] for side in sides_of(goal)[1:]]
    low, high = (any(atom.op == "sum" and _is_of_one_round(atom) for atom in atoms_of(*each)) for each in sides)
    return goal.op != "=" and high and not low


def _is_about_one_update(atoms: list[Term]) -> bool:
    entries = [atom for atom in atoms if atom.op == "at" and atom.args[0].free and not atom.args[0].wide]
    return any(a.name == b.name and literal(a.args[0] - b.args[0]) == 1 for a, b in permutations(entries, 2))


def _is_of_one_round(total: Term) -> bool:
    entries = [part for part in subterms(total.body) if part.op == "at" and total.index in part.args[1:]]
    return any(total.index.name not in each.args[0].free for each in entries)


def _experts(place: StepPlace, goal: Term, atoms: list[Term], total: Term) -> Iterator[Term]:
    """The places of the goal's extremes, then the indices that the goal or a hypothesis singles out."""
    for atom in atoms:
        if atom.op in ("bigmin", "bigmax") and atom.ends == total.ends:
            yield Term(atom.op.replace("big", "arg"), atom.args)
    for formula in (goal, *place.givens.problem.hypotheses):
        for index in (part.args[-1] for part in subterms(formula) if part.op == "at"):
            is_named = index.op in ("var", "argmin", "argmax") and index.free <= formula.free
            if is_named and all(in_range(place, each) for each in within(index, *total.ends).args):
                yield index


def _by_closed_forms(place: StepPlace, goal: Term, facts: list[Theorem], *terms: Term) -> Theorem | None:
    entries = [atom for atom in atoms_of(*terms) if atom.op == "at"]
    forms = [(closed_form(place, each.name), each) for each in entries]
    values = [value for form, each in forms if form for value in instances(place, [form], each, by_head=True)]
    if not values:
        return None
    known = [*facts, *values, *definitions(place, *[value.claim.args[1] for value in values])]
    names = names_in([goal, *claims_of(known)])
    bounds = [each for each in place.givens.others if each.claim.op != "forall" and subjects(each.claim) <= names]
    known += [each for each in bounds if subjects(each.claim) & names_in(claims_of(values))]
    known += about_totals(place, goal, *claims_of(known))
    return from_facts(place, goal, known) or view(place, goal, known).core(goal, place.effort + 1)
