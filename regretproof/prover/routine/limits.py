"""An integral or a geometric series gives way to its value, which is found once for any two ends or any ratio."""

from __future__ import annotations

from collections.abc import Mapping
from functools import partial

from regretproof.logic.terms import ONE, ZERO, Term, app, conjuncts, is_infinite, subterms, var
from regretproof.prover.kernel.rules import Theorem
from regretproof.prover.kernel.wide.rules import detach, put
from regretproof.prover.routine.letters import atoms_of
from regretproof.prover.routine.places import StepPlace, parts_of
from regretproof.prover.routine.rewriting import WorkingOut, chained, with_values
from regretproof.prover.routine.views import view
from regretproof.prover.wide.shapes import swapped
from regretproof.prover.wide.theories.calculus.values import by_law, value

_TOTALS = ("integral", "series")
_ENDS = var("a#end"), var("b#end")
_RATIO = var("x#ratio")
_EFFORT = 3


def _exists_and_equals(place: StepPlace, total: Term) -> list[Theorem]:
    return _of_an_integral(place, total) if total.op == "integral" else _of_a_geometric_series(place, total)


def _of_a_geometric_series(place: StepPlace, series: Term) -> list[Theorem]:
    k, (first, _) = series.index, series.domain.args
    exponents = [part.args[-1] for part in subterms(series.body) if part.op in ("^", "exp")]
    if series.body.wide or first.op != "num" or not any(k.name in each.free for each in exponents):
        return []
    start = series.body.replacing(k, first)
    ratio = series.body.args[0] if series.body.args[1:] == (k,) else series.body.replacing(k, first + 1) / start
    top, powers = StepPlace(place.givens), series.with_body(_RATIO**k)
    condition = app("and", app(">", _RATIO, 0), app("<", _RATIO, 1))
    rule = top.remembered(powers, partial(top.assuming, condition, partial(_of_powers, series=powers)))
    if (known := _granted(place, rule, {_RATIO.name: ratio})) is None or known.claim.args[1].args[0] is series:
        return parts_of(filter(None, [known]))
    weight, other = start / ratio**first, known.claim.args[1].args[0]
    scaled = by_law(view(place, series), _EFFORT, "multiple", series, weight, other, given=known)
    if scaled is None:
        return []
    exists, equation = parts_of([scaled])
    return [exists, chained(equation, with_values(place, equation.claim.args[1], parts_of([known])[1:]))]


def _of_powers(place: StepPlace, series: Term) -> Theorem | None:
    known = place.knowledge.only(place.local)
    exists = by_law(known, _EFFORT, "convergence", series)
    return exists and by_law(known, _EFFORT, "telescope", series, series.body / (ONE - _RATIO), given=exists)


def _granted(place: StepPlace, rule: Theorem | None, values: Mapping[str, Term]) -> Theorem | None:
    if rule is None:
        return None
    rule = put(rule, values)
    proofs = [place.prove(part) for part in conjuncts(rule.claim.args[0])]
    return detach(rule, *filter(None, proofs)) if all(proofs) else None


def _of_an_integral(place: StepPlace, integral: Term) -> list[Theorem]:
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
        rule = top.remembered((general, sign), partial(top.assuming, condition, partial(_value, integral=general)))
        if found := _granted(place, rule, values):
            return parts_of([found])
    return []


def _value(place: StepPlace, integral: Term) -> Theorem | None:
    return value(view(place, integral), integral, _EFFORT)


def has_a_limit(place: StepPlace, need: Term) -> Theorem | None:
    """For the goal `exists(...)`."""
    found = _exists_and_equals(place.bare, need.args[0]) if need.args[0].op in _TOTALS else []
    return place.knowledge.only(found).core(need, 0) if found else None


def _one_step(place: StepPlace, integral: Term) -> Theorem | None:
    return next(iter(_exists_and_equals(place, integral)[1:]), None)


CLOSED_FORMS = WorkingOut(_TOTALS, _one_step)
