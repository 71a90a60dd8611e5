"""A mean or a chance gives way to its bound by Jensen's, Markov's or Chebyshev's inequality."""

from __future__ import annotations

from collections.abc import Iterator

from regretproof.logic.terms import Term, app, subterms
from regretproof.prover.kernel.rules import Theorem
from regretproof.prover.routine.letters import atoms_of
from regretproof.prover.routine.places import StepPlace, sides_of
from regretproof.prover.routine.signs import by_signs
from regretproof.prover.routine.views import by_way_of
from regretproof.prover.wide.theories.chance.shadows import tidy
from regretproof.prover.wide.theories.chance.steps import Rule, averages_in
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
