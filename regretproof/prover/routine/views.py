"""Proving a goal from few facts: the plain ones, then the writer's lines, then the definitions of its names."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial

from regretproof.logic.terms import BINDERS, FORMULAS, Term, quantifiers, subterms
from regretproof.prover.kernel.rules import Theorem
from regretproof.prover.kernel.wide.rules import detach
from regretproof.prover.relevance import names_in, subjects
from regretproof.prover.routine.instances import instances
from regretproof.prover.routine.letters import atoms_of, by_letters, spelling
from regretproof.prover.routine.peeling import at_their_ends
from regretproof.prover.routine.places import StepPlace, claims_of, has_a_range, parts_of
from regretproof.prover.routine.points import at_points, is_about_points
from regretproof.prover.routine.signs import by_its_form, entrywise, plain_facts, signs_throughout, stated_positive
from regretproof.prover.wide.knowledge import Knowledge
from regretproof.prover.wide.shapes import swapped

_MAX_FACTS = 8  # of the lines and the hypotheses, in one view
MAX_ADDED = 30
_HOPS = 2  # from the goal to a fact, through what they share


def _quantities(place: StepPlace, formula: Term) -> set[Term]:
    """What it is about, the parameters aside."""
    named = [part for part in subterms(formula) if part.op == "var" and part.name in formula.free]
    return {*map(spelling, atoms_of(formula)), *[part for part in named if part.name in place.givens.clauses]}


def _sizes(formula: Term) -> set[str]:
    return {name for part in subterms(formula) if part.op in BINDERS for name in part.last.free}


def lines_in_force(place: StepPlace) -> Iterator[Theorem]:
    """The latest first, each without the conditions that hold here."""
    for line in reversed(parts_of(place.lines)):
        if line.claim.op == "implies" and not line.claim.args[0].random:
            condition = line.claim.args[0]
            holds = place.bare.remembered(("holds", condition), partial(_plainly, place.bare, condition))
            line = detach(line, holds) if holds else line
        yield line


def _plainly(place: StepPlace, condition: Term) -> Theorem | None:
    return by_its_form(place, condition, lambda inside, part: by_letters(inside, part, plain_facts(inside, part), 0))


def stated(place: StepPlace, goal: Term, most: int = _MAX_FACTS) -> list[Theorem]:
    """The instances of the lines and the hypotheses that lead to the goal's quantities, the nearest first."""
    pool = [*lines_in_force(place), *place.givens.others]
    chosen: dict[Term, Theorem] = {}
    supposed = [each for each in claims_of(place.local) if each.wide]  # such as the hypothesis of an induction
    ops = FORMULAS if goal.op == "!=" else FORMULAS - {"!="}  # most of those only say that a given has a value
    for _ in range(_HOPS):
        targets = [goal, *chosen]
        wanted, names = set().union(*[_quantities(place, each) for each in targets]), names_in(targets)
        near = [each for each in pool if not each.claim.free.isdisjoint(names)]
        scores = {}
        over_points = [each for each in near if is_about_points(each.claim) and not chosen]
        for each in [*instances(place, near, *targets), *at_points(place, over_points, goal, *supposed)]:
            own = _quantities(place, each.claim)
            is_linked = own & wanted or not own or (not wanted and each.claim.free & names - _sizes(each.claim))
            is_linked = is_linked or any(side.free and side in goal.args for side in each.claim.args)
            if is_linked and not has_a_range(each.claim) and each.claim.op in ops:
                scores[each] = len(own - wanted)
        for each in sorted(scores, key=scores.__getitem__):
            if len(chosen) < most:
                chosen.setdefault(each.claim, each)
    return list(chosen.values())


def definitions(place: StepPlace, *terms: Term) -> list[Theorem]:
    """Of the names and the entries that the terms have outside their sums."""
    names = [part for part in subterms(*terms) if part.op == "var" and part.name in names_in(terms)]
    found = []
    for atom in (*atoms_of(*terms), *names):
        clauses = instances(place, entrywise(place, atom.name), atom, by_head=True) if atom.name else []
        found += [each for each in clauses if spelling(each.claim.args[0]) is spelling(atom)]
    return found


def from_facts(place: StepPlace, goal: Term, facts: Sequence[Theorem]) -> Theorem | None:
    """With a letter for each part, and the plain facts about all of them."""
    return by_letters(place, goal, [*facts, *plain_facts(place, goal, *claims_of(facts))])


def by_adding_up(place: StepPlace, goal: Term) -> Theorem | None:
    """Linear arithmetic can afford many facts."""
    facts = stated(place, goal, MAX_ADDED)
    facts += at_their_ends(place, goal, *claims_of([*facts, *place.local]))
    return place.knowledge.only([*facts, *place.local]).core(goal, 0) if facts or place.local else None


def from_the_lines(place: StepPlace, goal: Term) -> Theorem | None:
    """First from those that bring in no other quantity."""
    facts, own = stated(place, goal), _quantities(place, goal)
    closed = [each for each in facts if _quantities(place, each.claim) <= own]
    choices = dict.fromkeys(tuple(each) for each in (closed, facts) if each)
    return next(filter(None, (from_facts(place, goal, each) for each in choices)), None)


def from_definitions(place: StepPlace, goal: Term) -> Theorem | None:
    own = definitions(place, goal)
    if not own:
        return None
    return from_facts(place, goal, own) or from_facts(place, goal, [*own, *stated(place.knowing(own), goal)])


def view(place: StepPlace, goal: Term, facts: Sequence[Theorem] = ()) -> Knowledge:
    """The facts as they are, with the ranges and the signs of the names in them."""
    names = names_in([goal, *claims_of(facts), *claims_of(place.local)])
    known = [*place.givens.ranges, *signs_throughout(place, names)]
    sequences = {part.name for part in subterms(*claims_of(known)) if part.name and part.args} - names
    near = [each for each in known if each.claim.free.isdisjoint(sequences) and each.claim.free & names]
    sizes = [atom for atom in atoms_of(goal, *claims_of(facts)) if atom.op == "norm"]
    divisors = filter(None, (stated_positive(place.bare, size) for size in sizes))
    return place.knowledge.only([*near, *divisors, *place.local, *facts])


def clauses_for(place: StepPlace, *terms: Term) -> list[Theorem]:
    return [clause for name, each in place.givens.clauses.items() if name in names_in(terms) for clause in each]


def bearing_on(place: StepPlace, goal: Term) -> list[Theorem]:
    """The lines and the hypotheses, quantifiers and all, that speak of little but the goal's names."""
    names = place.givens.glossary.closure(goal.free)

    def foreign(each: Theorem) -> int:
        return len(subjects(quantifiers(each.claim)[1]) & each.claim.free - goal.free)

    pool = [*lines_in_force(place), *place.givens.others]
    near = [each for each in pool if not subjects(each.claim).isdisjoint(names)]
    return sorted(near, key=foreign)[:_MAX_FACTS]


def closing(place: StepPlace, goal: Term, facts: Sequence[Theorem]) -> Theorem | None:
    """The last, small step of a tactic."""
    return place.knowledge.only(facts).core(goal, 0) or from_facts(place, goal, facts)


def by_way_of(place: StepPlace, goal: Term, relations: Sequence[Theorem]) -> Theorem | None:
    """From the goal with the right side of each relation in place of its left side."""
    other = swapped(goal, {each.claim.args[0]: each.claim.args[1] for each in relations})
    rest = place.prove(other) if other is not goal else None
    return rest and closing(place, goal, [rest, *relations])
