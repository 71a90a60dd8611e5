"""Taking the mean of both sides of what is known, and comparing means as so many numbers."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress

from regretproof.logic.terms import INEQUALITIES, ZERO, Lambda, Term, app, subterms
from regretproof.prover.kernel.rules import Theorem
from regretproof.prover.kernel.wide.plainness import CONDITIONALS
from regretproof.prover.wide.knowledge import MISFITS, Knowledge
from regretproof.prover.wide.places import occurrences
from regretproof.prover.wide.shapes import swapped
from regretproof.prover.wide.theories.chance.shadows import indicator
from regretproof.prover.wide.theories.chance.steps import averages_in, pointwise
from regretproof.prover.wide.theories.rounds.clauses import clauses, instance, matched, throughout
from regretproof.prover.wide.theories.rounds.means import spread
from regretproof.prover.wide.theories.rounds.steps import ROUTINE, Rewriting, by_logic, in_general, letter
from regretproof.prover.wide.theories.rounds.towers import tower


def mean_of_each_side(knowledge: Knowledge, comparison: Theorem) -> Theorem | None:
    sides = comparison.claim.args
    letters = [letter(name, side, (), side.random) for name, side in zip(("left'", "right'"), sides, strict=True)]
    values = {each.name: Lambda((), side) for each, side in zip(letters, sides, strict=True)}
    goal = comparison.claim.with_args(app("E", each) if each.random else each for each in letters)
    return in_general(knowledge, goal, [(comparison.claim.with_args(letters), comparison)], values, ROUTINE)


def averaged_hypotheses(knowledge: Knowledge) -> list[Theorem]:
    """From each comparison of a conditional mean, the comparison of the means of its sides."""

    def averaged(inside: Knowledge, theorem: Theorem) -> Theorem | None:
        means = [part for part in theorem.claim.args if part.op in ("E-given", "Pr-given")]
        terms = {mean: indicator(mean.args[0]) if mean.op == "Pr-given" else mean.args[0] for mean in means}
        towers = [tower(inside, app("E", terms[mean]), mean.args[1]) for mean in means]
        sides = [app("E", terms.get(side, side)) if side.random else side for side in theorem.claim.args]
        return by_logic(inside, theorem.claim.with_args(sides), mean_of_each_side(inside, theorem), *towers)

    found = []
    for clause in clauses(knowledge, "=", *INEQUALITIES):
        if any(side.op in ("E-given", "Pr-given") for side in clause.body.args):
            with suppress(*MISFITS):
                found.append(throughout(knowledge, clause, {}, averaged))
    return [each for each in found if each]


def at_mean_points(knowledge: Knowledge, goal: Term) -> Iterator[Term]:
    """Jensen's inequality for each function that the goal takes at the mean of the rounds' points."""
    for call in subterms(*averages_in(goal)):
        point = call.args[-1] if call.op == "call" and call.random and call.free <= goal.free else ZERO
        place = next((place for place, arg in enumerate(point.args) if arg.op == "sum" and arg.random), None)
        if point.op not in ("/", "*") or place is None:
            continue
        total = point.args[place]
        values = total.with_body(call.with_args((*call.args[:-1], total.body)))
        mean = point.with_args((*point.args[:place], values, *point.args[place + 1 :]))
        for clause in clauses(knowledge, "convex", "concave", "strongly_convex"):
            if clause.body.args[0].name == call.args[0].name:
                yield app(">=" if clause.body.op == "concave" else "<=", call, mean)


def _spread_out(knowledge: Knowledge, theorem: Theorem | None) -> Theorem | None:
    if theorem is None:
        return None
    rewriting = Rewriting(knowledge, theorem.claim, lambda part: part.op == "E", spread)
    return rewriting.done(theorem) if rewriting.changed else theorem


def _averaged_out(knowledge: Knowledge, comparison: Theorem) -> Theorem | None:
    return _spread_out(knowledge, mean_of_each_side(knowledge, comparison) if comparison.claim.random else comparison)


def by_linearity(knowledge: Knowledge, goal: Term, effort: int) -> Theorem | None:
    """From the means of the known comparisons. Each is spread over its terms, whose means are then just numbers."""
    informed = knowledge.knowing(knowledge.prove(each, effort) for each in at_mean_points(knowledge, goal))
    facts: list[Theorem | None] = [each for each in knowledge.theorems if not each.claim.wide]
    for clause in clauses(informed, "=", *INEQUALITIES):
        is_a_range = any(side.drawn for side in clause.body.args) and not all(side.random for side in clause.body.args)
        if clause.body.args[0].sort is ZERO.sort and not is_a_range and clause.body.args[0].op not in CONDITIONALS:
            with suppress(*MISFITS):
                facts.append(throughout(informed, clause, {}, _averaged_out))
    rewriting = Rewriting(knowledge, goal, lambda part: part.op == "E", spread)
    proof = pointwise(knowledge.only(facts), rewriting.new)
    return rewriting.undone(proof) if rewriting.changed else proof


def with_the_bounds_put_in(knowledge: Knowledge, goal: Term) -> list[Theorem]:
    """How each mean of the goal changes if a conditional mean in it gives way to its known bound."""

    def compared(inside: Knowledge, mean: Term) -> Theorem | None:
        inner = next(part for part in subterms(mean) if part.op == "E-given")
        for clause in clauses(inside, "<=", ">="):
            place = int(clause.body.args[0].op != "E-given")
            values = matched(clause.body.args[place], inner, clause.names)
            if values is None or (known := instance(inside, clause, values)) is None:
                continue
            bound = by_logic(
                inside,
                known.claim.with_args(
                    [inner if each is known.claim.args[place] else each for each in known.claim.args]
                ),
                known,
            )
            other = swapped(mean.args[0], {inner: known.claim.args[1 - place]})
            for op in ("<=", ">=") if bound else ():
                if theorem := pointwise(inside.knowing([bound]), app(op, mean.args[0], other)):
                    return mean_of_each_side(inside, theorem)
        return None

    means = [
        each
        for each in occurrences(goal)
        if each.term.op == "E" and any(part.op == "E-given" for part in subterms(each.term))
    ]
    return [theorem for mean, ranges in means if (theorem := knowledge.for_each(ranges, mean, compared))]
