"""Whether a proposed point is an example or a counterexample. This file is trusted."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress
from fractions import Fraction

from flint import arb, ctx, fmpq

from regretproof.logic.printer import number
from regretproof.logic.statement import Counterexample, Point
from regretproof.logic.terms import RELATIONS, Term, quantifiers
from regretproof.prover.numeric import reals
from regretproof.prover.numeric.exact import Bound, Exact, NotSureError, UndefinedError
from regretproof.prover.numeric.reals import Number

DIGITS = 40  # of an irrational input, in a reported point
_MAX_BITS = 4_000  # of a number in a reported point
_SHORT_BITS = 32  # a longer fraction is shown as a decimal
SHOWN_DIGITS = (6, 12, 24, 48, 96)  # a message takes the fewest that tell two sides apart


def admits(exact: Exact, hypotheses: Iterable[Term]) -> bool:
    """Whether the hypotheses are certainly defined and true."""
    with suppress(NotSureError, UndefinedError):
        return all(exact.truth(hypothesis) for hypothesis in hypotheses)
    return False


def counterexample(exact: Exact, hypotheses: Iterable[Term], claim: Term) -> Counterexample | None:
    """The point, if it certainly meets the hypotheses and the claim is certainly false or undefined there."""
    try:
        outcome = failure(exact, claim)
        if outcome is None or not admits(exact, hypotheses):
            return None
        point, rounded = reported(exact)
    except NotSureError:
        return None
    undefined, explanation = outcome
    if rounded:
        explanation += (
            f"; this holds at the exact value of {', '.join(rounded)}, which the point gives to {DIGITS} digits"
        )
    return Counterexample("undefined" if undefined else "refuted", point, explanation)


def failure(exact: Exact, formula: Term, bound: Bound | None = None) -> tuple[bool, str] | None:
    """None if the formula holds. Otherwise whether it is undefined, and the reason in words."""
    try:
        if exact.truth(formula, bound):
            return None
    except UndefinedError as error:
        term, where = exact.culprit or (formula, {})
        return True, f"{term} is undefined{_at(where)}: {error}"
    with ctx.workprec(reals.PRECISION):
        return False, _why_false(exact, formula, bound or {})


def _why_false(exact: Exact, formula: Term, bound: Bound) -> str:
    if formula.op in ("forall", "and", "implies"):
        ranges, body = quantifiers(formula)
        parts = body.args if formula.op == "and" else [body.args[1] if formula.op == "implies" else body]
        cases = ((part, inner) for inner in exact.instances(ranges, bound) for part in parts)
        return _why_false(exact, *next(case for case in cases if not exact.truth(*case)))
    if formula.op not in RELATIONS:
        return f"{formula} is false{_at(bound)}"
    left, right = (exact.value(side, bound) for side in formula.args)
    digits = next((d for d in SHOWN_DIGITS if written(left, d) != written(right, d)), SHOWN_DIGITS[0])
    left_text, right_text = written(left, digits), written(right, digits)
    return f"in {formula}{_at(bound)}, the left side is {left_text} and the right side is {right_text}"


def _at(bound: Bound) -> str:
    return " at " + ", ".join(f"{name} = {value}" for name, value in bound.items()) if bound else ""


def written(value: Number, digits: int = SHOWN_DIGITS[0]) -> str:
    ratio = reals.rational(value)
    if ratio is not None and ratio.height_bits() <= _SHORT_BITS:
        return number(_fraction(ratio))
    return f"about {reals.ball(value).mid().str(digits, radius=False)}"


def reported(exact: Exact) -> tuple[Point, list[str]]:
    """The inputs that were read, and the names among them that had to be rounded."""
    point: Point = {}
    rounded: dict[str, None] = {}
    for (name, indices), value in sorted(exact.inputs.items(), key=lambda item: (len(item[0][1]), item[0])):
        ratio = reals.rational(value)
        if ratio is None or ratio.height_bits() > _MAX_BITS:
            rounded[name], entry = None, _rounded(value)
        else:
            entry = _fraction(ratio)
        if not indices:
            point[name] = entry
        elif isinstance(sequence := point.setdefault(name, {}), dict):
            sequence[indices[0] if len(indices) == 1 else indices] = entry
    return point, list(rounded)


def _rounded(value: Number) -> Fraction:
    with ctx.workprec(reals.PRECISION):
        ball = reals.ball(value)
        if not (arb(2) ** -_MAX_BITS < abs(ball) < arb(2) ** _MAX_BITS and ball.rel_accuracy_bits() > 4 * DIGITS):
            raise NotSureError("an input is too long to write down")
        return Fraction(ball.mid().str(DIGITS, radius=False))


def _fraction(ratio: fmpq) -> Fraction:
    return Fraction(int(ratio.p), int(ratio.q))
