"""The way in: a step of a written proof is first tried as a routine one."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from enum import IntEnum, auto
from functools import lru_cache, partial

from regretproof import clock
from regretproof.logic.statement import Statement, Verdict
from regretproof.logic.terms import ZERO, Term, app, conjuncts, quantifiers, subterms
from regretproof.prover.kernel.domain import defined
from regretproof.prover.kernel.rules import Theorem, require
from regretproof.prover.kernel.wide.rules import conclude_wide, suppose
from regretproof.prover.routine.attaining import has_an_extreme, where_it_is_attained
from regretproof.prover.routine.bounding import by_a_textbook_bound, by_the_mean_of_a_line
from regretproof.prover.routine.chances import by_related_events, by_the_union_bound
from regretproof.prover.routine.consequences import is_a_decay, of_extremes, of_the_givens, with_what_is_granted
from regretproof.prover.routine.hoeffding import by_hoeffding
from regretproof.prover.routine.increments import by_increments
from regretproof.prover.routine.instances import instances
from regretproof.prover.routine.letters import atoms_of
from regretproof.prover.routine.limits import CLOSED_FORMS, has_a_limit
from regretproof.prover.routine.means import MEANS
from regretproof.prover.routine.parameters import at_any_value, for_any_term
from regretproof.prover.routine.peeling import empty_or_not
from regretproof.prover.routine.places import (
    Lemmas,
    SortedGivens,
    StepPlace,
    Tactic,
    claims_of,
    compares_numbers,
    parts_of,
)
from regretproof.prover.routine.points import is_about_points
from regretproof.prover.routine.products import factor_by_factor
from regretproof.prover.routine.reducing import by_squares, inside_one_function, part_by_part, through_a_line
from regretproof.prover.routine.signs import by_its_form, by_signs
from regretproof.prover.routine.summing import by_adding_up_a_line, under_one_sum
from regretproof.prover.routine.termwise import in_like_places
from regretproof.prover.routine.unrolling import (
    along_the_leaders,
    along_the_minimisers,
    by_the_writers_induction,
    round_by_round,
)
from regretproof.prover.routine.views import (
    bearing_on,
    by_adding_up,
    clauses_for,
    definitions,
    from_definitions,
    from_the_lines,
    stated,
    view,
)
from regretproof.prover.routine.votes import by_the_votes
from regretproof.prover.routine.weights import bounds_a_total_from_below, by_one_weight
from regretproof.prover.search.driver import account
from regretproof.prover.search.engine.session import Session
from regretproof.prover.wide.deciding import knowledge_of
from regretproof.prover.wide.growth.eventually import within_share
from regretproof.prover.wide.knowledge import MISFITS
from regretproof.prover.wide.theories.chance.steps import averages_in
from regretproof.prover.wide.theories.convexity.comparisons import BY_WRITTEN_POINTS, compare
from regretproof.prover.wide.theories.convexity.conditions import derive
from regretproof.prover.wide.theories.convexity.scene import unsquared
from regretproof.prover.wide.theories.convexity.setting import ProofSetting


def _at_the_edge(place: StepPlace, goal: Term) -> Theorem | None:
    """Only a fact about points is so often lacking there."""
    has_points = any(map(is_about_points, claims_of(place.givens.others)))
    return empty_or_not(place, goal, lambda inside: inside.prove(goal)) if has_points else None


_BY_SHAPE = (
    where_it_is_attained,
    CLOSED_FORMS.in_the_goal,
    by_related_events,
    by_a_textbook_bound,
    by_the_union_bound,
    by_hoeffding,
    under_one_sum,
    in_like_places,
    by_the_mean_of_a_line,
    MEANS.in_the_goal,
    factor_by_factor,
    along_the_minimisers,
    by_adding_up_a_line,
    with_what_is_granted,
    by_one_weight,
    by_the_votes,
    part_by_part,
    inside_one_function,
    by_increments,
)
# Operators of which the theories know more than the lowering keeps.
_WITH_LAWS = {
    "call",
    "grad",
    "subgrad",
    "proj",
    "norm",
    "all",
    "minimiser",
    "least",
    "card",
    "E",
    "Pr",
    "Var",
    "E-given",
}
_MULTIPLIED_OUT = ("sum", "dot", "norm", "E", "vec")
_GEOMETRIC = ("call", "grad", "subgrad", "proj", "norm", "dot")
_EFFORTS = (3, 5)
_TACTIC_SHARE = 0.8  # of the time left, for one that goes by the goal's shape
_SEARCH_SHARE = 0.3  # for a search in one view
_LEAST_SECONDS = 0.15  # for either, while there are so many
_DOMAIN_EFFORT = 3
_IDENTITY_EFFORT = 2  # which allows cases on a label
_MAX_PROBLEMS = 16  # a class is graded student by student
_MAX_KEPT = 3_000  # searches of earlier steps, past which they are forgotten


class RoutineDepth(IntEnum):
    """How far to go with the step itself. Its subgoals get every tactic."""

    LETTERS = auto()  # scalar algebra on few facts
    SHAPE = auto()
    SEARCH = auto()


@lru_cache(maxsize=_MAX_PROBLEMS)
def sorted_givens(problem: Statement, lemmas: Lemmas, library: Lemmas | None = None) -> SortedGivens:
    """The `library` is that of the named inequalities, if it has more than the lemmas on offer."""
    return SortedGivens(problem, knowledge_of(problem, Session(0, lemmas)), _prove, library or lemmas)


@lru_cache(maxsize=_MAX_KEPT)
def _supposed(line: Term) -> Theorem:
    """The same theorem each time, by which an earlier search with that line is found again."""
    return suppose(line)


def may_be_routine(problem: Statement, claim: Term) -> bool:
    return not problem.definitions and claim.op != "growth"


def proved_as_routine(
    givens: SortedGivens,
    claim: Term,
    earlier: Sequence[Term],
    seconds: float,
    depth: RoutineDepth = RoutineDepth.SEARCH,
) -> Verdict | None:
    """From the givens and the verdict's `premises`, which are among `earlier`.

    That those lines hold, and that the givens can be met, is the caller's to show.
    """
    if not may_be_routine(givens.problem, claim):
        return None
    search = givens.knowledge.search
    if len(search.drivers) > _MAX_KEPT:
        search.drivers.clear()
    search.session.deadline = search.session.last_deadline = clock.now() + seconds
    domains = parts_of(_supposed(defined(line)) for line in earlier)
    conditions = tuple(line for line in earlier if not givens.samples.allows(line))
    place = StepPlace(givens, tuple(map(_supposed, earlier)), domains=tuple(domains), conditions=conditions)
    proofs: list[Theorem | None] = []
    with within_share(search.session, 1), suppress(*MISFITS):
        if not givens.is_complete:
            givens.consequences = parts_of(filter(None, of_the_givens(StepPlace(givens))))
            givens.take_in(givens.consequences)
            givens.is_complete = True
        for effort in _EFFORTS if depth is RoutineDepth.SEARCH else _EFFORTS[:1]:
            if proof := place.knowledge.core(claim, 0) or _prove(replace(place, effort=effort), claim, depth):
                proofs = [proof, _domain(place, claim)]
                break
    if not proofs or not all(proofs):
        return None
    known = (*place.knowledge.formulas, *map(defined, earlier))
    theorem = conclude_wide(Statement(claim, known), list(filter(None, proofs)))
    require(theorem.hypotheses <= set(known), "the step presumes more than its goal does")
    methods, used, _ = account(search.session, filter(None, proofs[:1]), place.knowledge.theorems)
    rests_on = theorem.hypotheses.difference(givens.knowledge.formulas)
    premises = [line for line in earlier if line in rests_on]
    if needs := rests_on.difference(premises, map(defined, premises)):
        premises += [line for line in earlier if defined(line) in needs]
    return Verdict("proved", None, "", methods, used, premises=tuple(premises))


def _domain(place: StepPlace, claim: Term) -> Theorem | None:
    """That the claim has a value. The lines before it have, and often share its terms."""
    known = {each.claim: each for each in (*parts_of(place.givens.knowledge.theorems), *place.domains)}
    proofs = []
    for need in conjuncts(defined(claim)):
        proof = known.get(need) or by_its_form(place, need, _need)
        if proof is None:
            return None
        proofs.append(proof)
    return place.knowledge.only(proofs).core(defined(claim), 0)


def _need(place: StepPlace, need: Term) -> Theorem | None:
    if need.op == "exists":
        found = has_an_extreme(place, need) or has_a_limit(place, need)
        return found or place.knowledge.knowing(place.domains).prove(need, _DOMAIN_EFFORT)
    if need.op == "!=" and need.args[1] is ZERO and place.seems_to_hold(sign := app(">", *need.args)):
        found = by_signs(place.bare, need) or _prove(replace(place, effort=_DOMAIN_EFFORT), sign)
        return found and place.knowledge.only([found]).core(need, 0)
    return by_signs(place.bare, need) or _prove(replace(place, effort=_DOMAIN_EFFORT), need)


def _prove(place: StepPlace, goal: Term, depth: RoutineDepth = RoutineDepth.SEARCH) -> Theorem | None:
    known = place.knowledge.only(place.lines).core(goal, 0) or by_the_writers_induction(place, goal)
    return known or by_its_form(place, goal, partial(_relation, depth=depth))


def _relation(place: StepPlace, goal: Term, depth: RoutineDepth) -> Theorem | None:
    if not place.allows(goal):
        return None
    session = place.knowledge.search.session
    for tactic, share in _tactics(place, goal, depth):
        has_finished = False
        left = max(_LEAST_SECONDS, session.deadline - clock.now())
        with within_share(session, max(share, _LEAST_SECONDS / left)):
            with suppress(*MISFITS):
                if proof := tactic(place, goal):
                    return proof
            has_finished = True
        place.givens.cuts += not has_finished
        session.tick()
    return None


def _tactics(place: StepPlace, goal: Term, depth: RoutineDepth) -> Iterator[tuple[Tactic, float]]:
    yield by_adding_up, _SEARCH_SHARE
    if compares_numbers(goal) and goal.args[0].op == goal.args[1].op == "prod":  # whose signs alone may take long
        yield in_like_places, _TACTIC_SHARE
    if compares_numbers(goal):
        yield for_any_term, _SEARCH_SHARE
        if any(is_a_decay(part, [goal]) for part in subterms(goal)):  # which the core would take through logarithms
            yield with_what_is_granted, _SEARCH_SHARE
    for tactic in (by_signs, from_the_lines, from_definitions):
        yield tactic, _SEARCH_SHARE
    if compares_numbers(goal) and depth >= RoutineDepth.SHAPE:
        likeliest = [by_one_weight] if bounds_a_total_from_below(place, goal) else []
        yield from (
            (tactic, _TACTIC_SHARE)
            for tactic in (*likeliest, at_any_value, along_the_leaders, round_by_round, by_squares)
        )
    if depth >= RoutineDepth.SHAPE:
        yield from ((_as_an_identity, _SEARCH_SHARE), (_by_one_law, _SEARCH_SHARE))
    if compares_numbers(goal) and depth >= RoutineDepth.SHAPE:
        yield from ((tactic, _TACTIC_SHARE) for tactic in _BY_SHAPE if tactic not in likeliest)
        if depth is RoutineDepth.SEARCH and not goal.wide:  # samples show at once if that needs more facts
            yield _as_it_stands, _SEARCH_SHARE
        yield from ((through_a_line, _TACTIC_SHARE), (_at_the_edge, _TACTIC_SHARE))
    if depth is RoutineDepth.SEARCH:
        yield from (
            (_with_its_clauses, _SEARCH_SHARE),
            (_as_it_stands, _SEARCH_SHARE),
            (_with_the_lines, _SEARCH_SHARE),
        )
        yield from ((_from_independence, _TACTIC_SHARE), (_with_definitions, _SEARCH_SHARE))


def _as_an_identity(place: StepPlace, goal: Term) -> Theorem | None:
    """With sums and vectors multiplied out, which letters would hide."""
    if goal.random or not any(atom.op in _MULTIPLIED_OUT for atom in (*atoms_of(goal), *goal.args)):
        return None
    if goal.op != "=" and (unsquared(goal) or any(map(_is_transcendental, subterms(goal)))):
        return None
    vectors = [each for each in clauses_for(place, goal) if quantifiers(each.claim)[1].args[0].dimension]
    updates = instances(place, vectors, goal, by_head=True)
    if proof := view(place, goal, updates).core(goal, 1):
        return proof
    has_vectors = goal.op == "=" and any(part.op == "vec" for part in subterms(goal))
    scalars = definitions(place, goal, *claims_of(updates)) if has_vectors else []
    return view(place, goal, [*updates, *scalars]).core(goal, _IDENTITY_EFFORT) if scalars else None


def _is_transcendental(term: Term) -> bool:
    """Or it is a sum that calls for a closed form."""
    if term.op == "sum":
        return not term.wide and all(part.op != "at" for part in subterms(term.body))
    return term.op in ("exp", "log", "prod") or (term.op == "^" and bool(term.args[1].free))


def _by_one_law(place: StepPlace, goal: Term) -> Theorem | None:
    """A tangent, an obtuse angle or Cauchy-Schwarz at the points that are written, alone and then with the lines."""
    if not compares_numbers(goal) or not any(part.op in _GEOMETRIC for part in subterms(goal)):
        return None
    stages = BY_WRITTEN_POINTS[:1] if any(part.op == "fn" for part in subterms(goal)) else BY_WRITTEN_POINTS
    own = [*clauses_for(place, goal), *place.givens.declarations]
    for facts in dict.fromkeys([(), tuple(stated(place, goal))]):
        setting = ProofSetting(view(place, goal, [*own, *facts]), derive)
        if proof := compare(setting, goal, stages):
            return proof
    return None


def _with_its_clauses(place: StepPlace, goal: Term) -> Theorem | None:
    return _searched(place, goal, clauses) if goal.wide and (clauses := clauses_for(place, goal)) else None


def _searched(place: StepPlace, goal: Term, facts: Sequence[Theorem]) -> Theorem | None:
    """By the core if the lowering keeps the meaning of it all, and otherwise by the theories too."""
    knowledge = view(place, goal, facts)
    if not any(part.op in _WITH_LAWS for part in subterms(goal, *[each.claim for each in facts])):
        return knowledge.core(goal, place.effort)
    return knowledge.knowing(place.givens.declarations).prove(goal, place.effort)


def _from_independence(place: StepPlace, goal: Term) -> Theorem | None:
    """A mean, a variance or a tail of which no line speaks. Lines about others would only lead the theory astray."""
    averages, givens = set(averages_in(goal)), place.givens
    is_independent = any(part.op == "independent" for part in subterms(*claims_of(givens.declarations)))
    if not is_independent or len(averages) != 1 or not averages.isdisjoint(averages_in(*claims_of(place.lines))):
        return None
    return givens.knowledge.knowing([*givens.consequences, *place.local]).prove(goal, place.effort)


def _as_it_stands(place: StepPlace, goal: Term) -> Theorem | None:
    return _searched(place, goal, [])


def _with_the_lines(place: StepPlace, goal: Term) -> Theorem | None:
    return _searched(place, goal, facts) if (facts := bearing_on(place, goal)) else None


def _with_definitions(place: StepPlace, goal: Term) -> Theorem | None:
    clauses = clauses_for(place, goal)
    if not clauses:
        return None
    outright = [name for name in place.givens.glossary.closure(goal.free) if not place.givens.recurrence(name)]
    deeper = [clause for name in sorted(outright) for clause in place.givens.clauses.get(name, ())]
    if proof := _searched(place, goal, clauses) or _searched(place, goal, deeper):
        return proof
    facts = [*clauses, *bearing_on(place, goal)]
    here = instances(place, facts, goal)
    return _searched(place, goal, [*facts, *filter(None, of_extremes(place, goal, *claims_of(here)))])
