"""The opponents of Hedge and of Cover's problem, adapted to the variants of those games."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import cache, partial
from typing import Any

import numpy as np

from regretproof.adversaries.costs import COVER, HEDGE, CostOpponent
from regretproof.adversaries.programs import Options, Program, Repertoire, with_defaults
from regretproof.algorithms.checks import Array

# In a thousand rounds these keep plain weights within the range of a double.
_BETA: Options = {"beta": (0.5, 0.75, 0.9, 0.99)}
_ETA: Options = {"eta": (0.25, 0.125, 0.05, 0.02)}
_PRIOR: Options = {"prior": ("rising", "falling", "even", "random"), **_ETA}


class _RoundedCostOpponent:
    """Its costs are whole sixteenths, so that totals are exact and rounding never breaks a tie."""

    def __init__(self, program: Program, arguments: tuple[Any, ...], unit: bool = False) -> None:
        self.arguments, self.rounds = arguments, program.rounds
        self._inner = CostOpponent(program)
        self._in_unit_interval = unit

    def show(self) -> tuple[Any, ...]:
        return self._inner.show()

    def answer(self, prediction: Array) -> Array:
        return self._rounded(self._inner.answer(prediction))

    def settled(self) -> tuple[tuple[Array, ...], Array] | None:
        moves = self._inner.settled()
        if moves is None:
            return None
        _, costs = moves
        return (), self._rounded(costs)

    def _rounded(self, costs: Array) -> Array:
        is_steady = costs.ndim == 2 and not costs.strides[0]  # one row, repeated
        rounded: Array = np.rint(16 * (costs[0] if is_steady else costs)) / 16
        scaled = (rounded + 1) / 2 if self._in_unit_interval else rounded
        return np.broadcast_to(scaled, costs.shape) if is_steady else scaled


class _BitOpponent:
    """Shows the advice in its round, with 0 for -1."""

    def __init__(self, program: Program) -> None:
        self.arguments, self.rounds = _size_and_settings(_BETA, program), program.rounds
        self._inner = COVER.opponent(program)
        self._advice, self._done = (self._inner.arguments[0] + 1) // 2, 0

    def settled(self) -> tuple[tuple[Array, ...], Array] | None:
        moves = self._inner.settled()
        if moves is None:
            return None
        _, outcomes = moves
        self._done += len(outcomes)
        return (self._advice[self._done - len(outcomes) : self._done],), (outcomes + 1) // 2

    def show(self) -> tuple[Any, ...]:
        self._inner.show()
        self._done += 1
        return (self._advice[self._done - 1],)

    def answer(self, prediction: Array) -> int:
        return int(self._inner.answer(2 * prediction - 1) > 0)


def _size_and_settings(options: Options, program: Program) -> tuple[Any, ...]:
    return program.size, *with_defaults(program.settings, options).values()


@cache
def _rising(size: int) -> Array:
    return np.geomspace(1, 100, size)


def _from_prior(program: Program) -> _RoundedCostOpponent:
    size, kind, eta = _size_and_settings(_PRIOR, program)
    rising = _rising(size)
    weights = {"rising": rising, "falling": rising[::-1], "even": np.ones(size)}.get(kind)
    if weights is None:
        weights = np.random.default_rng(program.seed).permutation(rising)
    return _RoundedCostOpponent(program, (summing_to_one(weights / weights.sum()), eta))


def summing_to_one(weights: Array) -> Array:
    """Distributions along the last axis, moved by about a rounding so that their sums are exactly 1."""
    rounded: Array = np.rint(weights * 2.0**52) / 2.0**52
    heaviest = np.arange(weights.shape[-1]) == rounded.argmax(axis=-1, keepdims=True)
    return np.asarray(rounded + heaviest * (1 - rounded.sum(axis=-1, keepdims=True)))


def _describe(base: Repertoire, options: Options, remark: str, program: Program) -> str:
    settings = [f"{name} is {value}" for name, value in with_defaults(program.settings, options).items()]
    asides = "; ".join([*settings, remark])
    return f"{base.describe(program)} [{asides}]"


def _adapted(base: Repertoire, opponent: Callable[[Program], Any], options: Options, remark: str) -> Repertoire:
    describe = partial(_describe, base, options, remark)
    return replace(base, options={**base.options, **options}, opponent=opponent, describe=describe)


_ROUNDED = "costs are rounded to sixteenths"
_HALVED = "costs are rounded to sixteenths, and then scaled to [0, 1]"
ANYTIME = _adapted(HEDGE, lambda program: _RoundedCostOpponent(program, (program.size,)), {}, _ROUNDED)
PRIOR = _adapted(HEDGE, _from_prior, _PRIOR, _ROUNDED)
UNIT_BETA = _adapted(
    HEDGE, lambda program: _RoundedCostOpponent(program, _size_and_settings(_BETA, program), unit=True), _BETA, _HALVED
)
UNIT_ETA = _adapted(
    HEDGE, lambda program: _RoundedCostOpponent(program, _size_and_settings(_ETA, program), unit=True), _ETA, _HALVED
)
BITS = _adapted(COVER, _BitOpponent, _BETA, "the bit 0 stands for -1")
# A bound on a mean over the learner's coins needs an oblivious opponent, whose outcomes do not depend on them.
OBLIVIOUS = replace(
    COVER, moves={name: COVER.moves[name] for name in COVER.moves if name not in ("contradict", "push")}
)
