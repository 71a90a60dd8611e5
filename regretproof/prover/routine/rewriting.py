"""Equals for equals, by the kernel's law. No solver is asked, so a factor or a function around a term costs nothing."""

from __future__ import annotations

from collections.abc import Iterable

from regretproof.logic.operators import OPERATORS
from regretproof.logic.terms import Term, app, var
from regretproof.prover.kernel.rules import Theorem
from regretproof.prover.kernel.wide.rules import detach, law
from regretproof.prover.routine.places import StepPlace
from regretproof.prover.wide.theories.chance.steps import Rule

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
