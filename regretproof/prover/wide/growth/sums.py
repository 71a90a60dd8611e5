"""The order of a sum: guessed from its summand, and proved by the core for every length."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import reduce

from flint import arb

from regretproof.logic.terms import ONE, ZERO, Term, app, num, var
from regretproof.prover.kernel.rules import Theorem, instantiate
from regretproof.prover.search.algebra import body_at, literal
from regretproof.prover.wide.growth.magnitudes import magnitude, order_of_sum

_LENGTH = var("length#", integer=True)
_TERMS_TRIED = 200
_MAX_SKIPPED = 4  # first lengths at which the order is not yet positive


def bounds_on_sum(total: Term, prove: Callable[[Term], Theorem | None]) -> Iterator[Theorem]:
    """`prove` is given formulas that hold with no hypothesis."""
    index, first, last, body = total.args
    if not (first.integer and last.integer):
        return
    if index.name not in body.free:
        if theorem := prove(app("implies", app("<=", first, last + 1), app("=", total, (last - first + 1) * body))):
            yield theorem
    elif body.op == "^" and body.args[1] is index and body.args[0].free and index.name not in body.args[0].free:
        ratio = body.args[0]
        closed = app("=", total * (ONE - ratio), ratio**first - ratio ** (last + 1))
        if theorem := prove(app("implies", app("and", app(">", ratio, 0), app("<=", first, last + 1)), closed)):
            yield theorem
    elif body.free == {index.name} and (start := literal(first)) is not None:
        for formula in _guesses(total.with_args((index, first, _LENGTH, body)), int(start)):
            if theorem := prove(formula):
                yield instantiate(theorem, {_LENGTH.name: last})


def _guesses(total: Term, start: int) -> Iterator[Term]:
    if (order := order_of_sum(total)) is None:
        return
    ratios, running = {}, arb(0)
    for length in range(start, start + _TERMS_TRIED):
        running += magnitude(total.body, {total.index.name: arb(length)})
        size = magnitude(order, {_LENGTH.name: arb(length)})
        ratios[length] = float(running / size) if size > 0 else math.nan
    settled = max((length + 1 for length, ratio in ratios.items() if not 0 < ratio < math.inf), default=start)
    if settled > start + _MAX_SKIPPED:
        return
    seen = [math.log2(ratio) for length, ratio in ratios.items() if length >= settled]
    low, high = (num(Fraction(2) ** power) for power in (math.floor(min(seen)) - 1, math.ceil(max(seen)) + 1))
    for bound in (app("<=", total, high * order), app(">=", total, low * order)):
        yield app("implies", app(">=", _LENGTH, settled), bound)
    yield app("implies", app("<", _LENGTH, start), app("=", total, 0))
    for length in range(start, settled):
        value = reduce(Term.__add__, [body_at(total, num(place)) for place in range(start, length + 1)], ZERO)
        yield app("implies", app("=", _LENGTH, length), app("=", total, value))
