"""A mean or a chance gives way to its bound by a line, or by Jensen's, Markov's or Chebyshev's inequality."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from regretproof.logic.terms import Term, app, subterms
from regretproof.prover.kernel.rules import Theorem
from regretproof.prover.routine.instances import instances
from regretproof.prover.routine.letters import atoms_of, spelling
from regretproof.prover.routine.places import StepPlace, compares_numbers, sides_of
from regretproof.prover.routine.signs import by_signs
from regretproof.prover.routine.views import by_way_of, closing, lines_in_force
from regretproof.prover.wide.shapes import swapped
from regretproof.prover.wide.theories.chance.shadows import tidy
from regretproof.prover.wide.theories.chance.steps import MEANS_OF_EQUALS, MONOTONE, Rule, averages_in
from regretproof.prover.wide.theories.chance.tails import ROOT_MEAN_SQUARE

_OF_A_LOGARITHM = Rule(
    "E(log(A)) <= log(E(A))",
    ["A > 0"],
    ["E(A) > 0", "log(A) <= log(E(A)) + A/E(A) - 1", "E(log(A)) <= log(E(A)) + E(A)/E(A) - 1"],
)
_MARKOV = {
    op: Rule(
        f"Pr(A {op} c) <= E(A)/c", ["A >= 0", "c > 0"], [f"c*(1 if A {op} c else 0) <= A", f"c*Pr(A {op} c) <= E(A)"]
    )
    for op in (">=", ">")
}
_CHEBYSHEV = {
    op: Rule(
        f"Pr(abs(B) {op} c) <= Var(A)/c^2",
        ["B = A - E(A)", "c > 0"],
        [f"c^2*(1 if abs(B) {op} c else 0) <= (A - E(A))^2", f"c^2*Pr(abs(B) {op} c) <= Var(A)"],
    )
    for op in (">=", ">")
}


def by_a_textbook_bound(place: StepPlace, goal: Term) -> Theorem | None:
    """Only where the other side writes a mean or a variance, as it does in the step that cites the inequality."""
    op, low, high = sides_of(goal)
    theirs = [each for each in averages_in(high) if each.op != "Pr"]
    if op == "=" or goal.random or not theirs:
        return None
    for average in atoms_of(low):
        for bound in filter(None, _bounds(place, average, theirs, high)):
            if proof := by_way_of(place, goal, [bound]):
                return proof
    return None


def by_the_mean_of_a_line(place: StepPlace, goal: Term) -> Theorem | None:
    """A line bounds at each outcome what the goal takes the mean of."""
    op, low, high = sides_of(goal)
    means = [(atom, side is low) for side in (low, high) for atom in atoms_of(side) if atom.op == "E"]
    if goal.random or not means or place.is_on_a_detour:
        return None
    lines = [each for each in instances(place, lines_in_force(place), goal) if each.claim.random]
    for line in (each for each in lines if compares_numbers(each.claim) and op in ("<=", each.claim.op)):
        its_op, small, large = sides_of(line.claim)
        for mean, is_low in means:
            (own, other), value = (small, large) if is_low else (large, small), mean.args[0]
            if spelling(own) is spelling(value):
                a, b = (value, other) if is_low else (other, value)
                rule = MEANS_OF_EQUALS if its_op == "=" else MONOTONE
                fact = rule.apply(place.knowledge, line, A=a, B=b)
                rest = fact and replace(place, is_on_a_detour=True).prove(swapped(goal, {mean: app("E", other)}))
                if fact and rest:
                    return closing(place, goal, [fact, rest])
    return None


def _bounds(place: StepPlace, average: Term, theirs: list[Term], high: Term) -> Iterator[Theorem | None]:
    known, value = place.knowledge, average.args[0]
    written = {part.op for part in subterms(high)}
    if average.op == "E" and value.op == "log" and "log" in written:
        yield _OF_A_LOGARITHM.apply(known, by_signs(place, app(">", value.args[0], 0)), A=value.args[0])
    elif average.op == "E" and value.op in ("sqrt", "abs", "norm") and "sqrt" in written:
        square = value.args[0] if value.op == "sqrt" else (value.args[0] if value.op == "abs" else value) ** 2
        same = by_signs(place, app("=", value**2, square))
        yield ROOT_MEAN_SQUARE.apply(known, same, A=value, B=square, v=app("E", square))
    elif average.op == "Pr" and value.op in _MARKOV and not value.args[1].random:
        size, level = value.args
        sign = by_signs(place.bare, app(">", level, 0))
        for spread in (each.args[0] for each in theirs if each.op == "Var" and size.op == "abs" and sign):
            if not tidy(size.args[0] - spread).random:
                centred = place.prove(app("=", app("E", spread), tidy(spread - size.args[0])))
                yield centred and _CHEBYSHEV[value.op].apply(
                    known.knowing([centred]), sign, A=spread, B=size.args[0], c=level
                )
        if sign and "Var" not in written:
            yield _MARKOV[value.op].apply(known, by_signs(place.bare, app(">=", size, 0)), sign, A=size, c=level)
