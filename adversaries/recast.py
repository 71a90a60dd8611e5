"""The opponents of Hedge and of Cover's problem, fitted to the variations on those games."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from regretproof.adversaries.costs import COVER, HEDGE, CostOpponent
from regretproof.adversaries.programs import Options, Program, Repertoire, filled
from regretproof.algorithms.checks import Array

# In a thousand rounds these keep plain weights within the range of a double.
_BETA: Options = {"beta": (0.5, 0.75, 0.9, 0.99)}
_ETA: Options = {"eta": (0.25, 0.125, 0.05, 0.02)}
_PRIOR: Options = {"prior": ("rising", "falling", "even", "random"), **_ETA}


class _Costs:
    """Its costs are whole sixteenths, so that totals are exact and rounding never breaks a tie."""

    def __init__(self, program: Program, arguments: tuple[Any, ...], unit: bool = False) -> None:
        self.arguments, self.rounds = arguments, program.rounds
        self._inner, self._unit = CostOpponent(program), unit

    def show(self) -> tuple[Any, ...]:
        return self._inner.show()

    def answer(self, prediction: Array) -> Array:
        return self._recast(self._inner.answer(prediction))

    def settled(self) -> tuple[tuple[Array, ...], Array] | None:
        moves = self._inner.settled()
        return moves and ((), self._recast(moves[1]))

    def _recast(self, costs: Array) -> Array:
        rounded: Array = np.rint(16 * costs) / 16
        return (rounded + 1) / 2 if self._unit else rounded


class _Bits:
    """Shows the advice a round at a time, with 0 for -1."""

    def __init__(self, program: Program) -> None:
        self.arguments, self.rounds = _with(_BETA, program), program.rounds
        self._inner = COVER.opponent(program)
        self._advice = iter((self._inner.arguments[0] + 1) // 2)

    def show(self) -> tuple[Any, ...]:
        self._inner.show()
        return (next(self._advice),)

    def answer(self, prediction: Array) -> int:
        return int(self._inner.answer(2 * prediction - 1) > 0)


def _with(options: Options, program: Program) -> tuple[Any, ...]:
    return program.size, *filled(program.settings, options).values()


def _from_prior(program: Program) -> _Costs:
    size, kind, eta = _with(_PRIOR, program)
    rising = np.geomspace(1, 100, size)
    weights = {"rising": rising, "falling": rising[::-1], "even": np.ones(size)}.get(kind)
    if weights is None:
        weights = np.random.default_rng(program.seed).permutation(rising)
    return _Costs(program, (summing_to_one(weights / weights.sum()), eta))


def summing_to_one(weights: Array) -> Array:
    """Distributions along the last axis, moved by about a rounding so that their sums are exactly 1."""
    rounded: Array = np.rint(weights * 2.0**52) / 2.0**52
    heaviest = np.arange(weights.shape[-1]) == rounded.argmax(axis=-1, keepdims=True)
    return np.asarray(rounded + heaviest * (1 - rounded.sum(axis=-1, keepdims=True)))


def _describe(base: Repertoire, options: Options, remark: str, program: Program) -> str:
    settings = [f"{name} is {value}" for name, value in filled(program.settings, options).items()]
    asides = "; ".join([*settings, remark])
    return f"{base.describe(program)} [{asides}]"


def _recast(base: Repertoire, opponent: Callable[[Program], Any], options: Options, remark: str) -> Repertoire:
    describe = partial(_describe, base, options, remark)
    return replace(base, options={**base.options, **options}, opponent=opponent, describe=describe)


_ROUNDED, _HALVED = "costs are rounded to sixteenths", "costs are rounded to sixteenths, and then scaled to [0, 1]"
ANYTIME = _recast(HEDGE, lambda program: _Costs(program, (program.size,)), {}, _ROUNDED)
PRIOR = _recast(HEDGE, _from_prior, _PRIOR, _ROUNDED)
UNIT_BETA = _recast(HEDGE, lambda program: _Costs(program, _with(_BETA, program), unit=True), _BETA, _HALVED)
UNIT_ETA = _recast(HEDGE, lambda program: _Costs(program, _with(_ETA, program), unit=True), _ETA, _HALVED)
BITS = _recast(COVER, _Bits, _BETA, "the bit 0 stands for -1")
# A bound on a mean over the learner's coins needs outcomes that do not see them.
BLIND = replace(COVER, moves={name: COVER.moves[name] for name in COVER.moves if name not in ("contradict", "push")})
