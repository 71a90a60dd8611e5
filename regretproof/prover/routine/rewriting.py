"""Equals for equals, by the kernel's law. No solver is asked, so a factor or a function around a term costs nothing."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass

from regretproof.logic.operators import OPERATORS
from regretproof.logic.terms import Term, app, subterms, var
from regretproof.prover.kernel.rules import Theorem
from regretproof.prover.kernel.wide.rules import detach, law
from regretproof.prover.routine.letters import atoms_of
from regretproof.prover.routine.places import StepPlace, Tactic, terms_of
from regretproof.prover.routine.views import by_way_of
from regretproof.prover.wide.theories.chance.estimates import EXACTLY, TERM_BY_TERM
from regretproof.prover.wide.theories.chance.independence import sequence
from regretproof.prover.wide.theories.chance.steps import Rule, through_means

_HOLE = var("x#hole")
_ITSELF = Rule("x = x")


def _with_equal(theorem: Theorem, shape: Term, equation: Theorem) -> Theorem:
    """The theorem is the shape with the equation's left side in its hole. This puts the right side there."""
    return detach(detach(law("equals for equals", _HOLE, shape, *equation.claim.args), equation), theorem)


def _filling(term: Term, part: Term) -> Term:
    """With a hole wherever the part stands outside all binders, means and indices."""
    if term is part:
        return _HOLE
    is_open = not (term.name or hasattr(term, "index")) and term.op in OPERATORS
    return term.with_args(_filling(arg, part) for arg in term.args) if is_open else term


def with_values(place: StepPlace, term: Term, equations: Iterable[Theorem]) -> Theorem | None:
    """`term = the same with each right side in place of its left side`."""
    theorem = _ITSELF.apply(place.knowledge.only([]), x=term)
    for equation in equations:
        if theorem is None:
            return None
        shape = app("=", term, _filling(theorem.claim.args[1], equation.claim.args[0]))
        theorem = _with_equal(theorem, shape, equation) if _HOLE.name in shape.free else theorem
    return theorem


def chained(first: Theorem, second: Theorem | None) -> Theorem:
    """From `a = b`, and `b = c` if there is such a step."""
    return _with_equal(first, app("=", first.claim.args[0], _HOLE), second) if second else first


@dataclass(frozen=True)
class WorkingOut:
    """Working out the parts of a term that have one of these operators, wherever they stand."""

    operators: tuple[str, ...]
    one_step: Tactic  # gives `part = ...`

    def in_the_goal(self, place: StepPlace, goal: Term) -> Theorem | None:
        values = [] if goal.random else [found for atom in atoms_of(goal) if (found := self._value_of(place, atom))]
        return by_way_of(place, goal, values)

    def _value_of(self, place: StepPlace, term: Term) -> Theorem | None:
        """`term = ...`, or None if nothing would change."""

        def find() -> Theorem | None:
            found = self._worked_out(place.bare, term)
            if found is None or found.claim.args[0] is term:  # a rule has its own letters for bound variables
                return found
            return through_means(place.knowledge, app("=", term, found.claim.args[1]), [found], 0)

        has_a_part = any(part.op in self.operators for part in subterms(term))
        return place.bare.remembered((self, term), find) if has_a_part else None

    def _worked_out(self, place: StepPlace, term: Term) -> Theorem | None:
        if term.op in self.operators:
            step = self.one_step(place, term)
            return step and chained(step, self._value_of(place, step.claim.args[1]))
        if term.op in ("sum", "prod"):
            if (each := place.for_each([term.range], term.body, self._value_of)) is None:
                return None
            values = sequence(each.claim, each.claim.body.args[1])
            return TERM_BY_TERM[term.op, EXACTLY].apply(place.knowledge.only([]), each, b=values, **terms_of(term))
        parts = [value for atom in atoms_of(term) if atom is not term and (value := self._value_of(place, atom))]
        return with_values(place, term, parts) if parts else None
