"""An integral gives way to its value, which is found once for any two ends."""

from __future__ import annotations

from functools import partial

from regretproof.logic.terms import ZERO, Term, app, conjuncts, is_infinite, var
from regretproof.prover.kernel.rules import Theorem
from regretproof.prover.kernel.wide.rules import detach, put
from regretproof.prover.routine.letters import atoms_of
from regretproof.prover.routine.places import StepPlace, parts_of
from regretproof.prover.routine.rewriting import Evaluation
from regretproof.prover.routine.views import view
from regretproof.prover.wide.shapes import swapped
from regretproof.prover.wide.theories.calculus.values import value

_ENDS = var("a#end"), var("b#end")
_EFFORT = 3


def _exists_and_equals(place: StepPlace, integral: Term) -> list[Theorem]:
    """From a positive lower end, or else from one that may be 0."""
    first, last = integral.domain.args
    if is_infinite(first) or is_infinite(last) or integral.random:
        return []
    constants = [atom for atom in atoms_of(integral.body) if integral.index.name not in atom.free]
    letters = {each: var(f"c#{number}") for number, each in enumerate(constants)}
    general = swapped(integral, letters).with_args(
        (integral.index, app("interval", *_ENDS), swapped(integral.body, letters))
    )
    values = {letter.name: each for each, letter in (*letters.items(), *zip((first, last), _ENDS, strict=True))}
    top = StepPlace(place.givens)
    for sign in (">", ">="):
        condition = app("and", app(sign, _ENDS[0], ZERO), app("<=", *_ENDS))
        if not place.allows(app(sign, first, ZERO)):
            continue
        if rule := top.remembered((general, sign), partial(top.assuming, condition, partial(_value, integral=general))):
            rule = put(rule, values)
            proofs = [place.prove(part) for part in conjuncts(rule.claim.args[0])]
            if all(proofs):
                return parts_of([detach(rule, *filter(None, proofs))])
    return []


def _value(place: StepPlace, integral: Term) -> Theorem | None:
    return value(view(place, integral), integral, _EFFORT)


def has_an_integral(place: StepPlace, need: Term) -> Theorem | None:
    """For the goal `exists(integral(...))`."""
    found = _exists_and_equals(place.bare, need.args[0]) if need.args[0].op == "integral" else []
    return place.knowledge.only(found).core(need, 0) if found else None


def _one_step(place: StepPlace, integral: Term) -> Theorem | None:
    return next(iter(_exists_and_equals(place, integral)[1:]), None)


INTEGRALS = Evaluation(("integral",), _one_step)
