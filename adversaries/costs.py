"""Opponents for the regret games. One program of costs serves all three, as cost = -outcome * advice."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from functools import partial
from typing import Any

import numpy as np

from regretproof.adversaries.patterns import PATTERNS, CostPattern, Roles
from regretproof.adversaries.programs import (
    BLOCK_CELLS,
    FEW_ROUNDS,
    Options,
    Program,
    Repertoire,
    SettingValue,
    for_rounds,
    phase,
    with_defaults,
)
from regretproof.algorithms.checks import Array
from regretproof.algorithms.cover import Cover
from regretproof.algorithms.hedge import Hedge

_NEAR_TIE = 1e-6
_SHORT_BLOCK_CELLS = 20_000
_OPTIONS: Options = {"hero": ("first", "last", "random")}
_SIGNED: Options = {**_OPTIONS, "outcomes": ("all 1", "all -1", "alternating", "random")}

# Only in Hedge can every cost be chosen after the prediction.
_PUNISH = {
    "heaviest": "the heaviest expert",
    "heavy": "every expert with more than its share",
    "favoured": "every expert with more weight than the proof's potential gives it",
}
_REVERSING = ("contradict", "push")
_REACTING = (*_REVERSING, *_PUNISH)
_HEDGE_PATTERNS = PATTERNS | {
    "punish": CostPattern(
        {"whom": tuple(_PUNISH)},
        lambda roles, t, whom: PATTERNS["contradict"].rows(roles, t, "halves"),
        lambda roles, whom: f"{_PUNISH[whom]} loses",
    )
}


def _roles(program: Program) -> Roles:
    rng, places = np.random.default_rng(program.seed), np.arange(program.size)
    hero = with_defaults(program.settings, _OPTIONS)["hero"]
    if hero == "last":
        places = places[::-1]
    elif hero == "random":
        places = rng.permutation(places)
    return Roles(places, rng)


def _plan(program: Program) -> Iterator[tuple[Array, Array, str]]:
    """Blocks of rounds: the costs, the outcomes that bring them about, and how the opponent may react."""
    roles, outcomes, done = _roles(program), with_defaults(program.settings, _SIGNED)["outcomes"], 0
    coins, length = np.random.default_rng(program.seed + 1), max(1, BLOCK_CELLS // program.size)
    for part in program.phases:
        pattern = _HEDGE_PATTERNS[part.move]
        settings = with_defaults(part.settings, pattern.options)
        for first in range(0, part.rounds, length):
            t = np.arange(first, min(first + length, part.rounds))
            if outcomes == "random":
                negative = coins.random(len(t)) < 0.5
            elif outcomes == "alternating":
                negative = (done + t) % 2 == 1
            else:
                negative = np.full(len(t), outcomes == "all -1")
            yield pattern.rows(roles, t, **settings), np.where(negative, -1, 1), settings.get("whom", part.move)
        done += part.rounds


def _joined(plan: Iterator[tuple[Array, Array, str]]) -> Iterator[tuple[Array, Array, str]]:
    """With short neighbours that do not react as one block, since a block costs as much as dozens of its rounds."""
    rows, outcomes, move = next(plan)
    for block in plan:
        if move in _REACTING or block[2] in _REACTING or rows.size + block[0].size > _SHORT_BLOCK_CELLS:
            yield rows, outcomes, move
            rows, outcomes, move = block
        else:
            rows, outcomes = np.concatenate([rows, block[0]]), np.concatenate([outcomes, block[1]])
    yield rows, outcomes, move


def _needs_reference(program: Program) -> bool:
    return any(part.move == "push" or part.settings.get("whom") == "favoured" for part in program.phases)


def _reverses(move: str, cost: float, reference_cost: float) -> bool:
    """Whether the opposite of the planned round is worse for a learner that would pay `cost` in it.

    The lecture's learner holds the proof's potential level to first order, so whatever a learner pays beyond it
    raises the potential. Near ties keep to the plan, so that rounding does not steer the game.
    """
    if move == "push" and abs(cost - reference_cost) > _NEAR_TIE:
        return cost < reference_cost
    return cost < -_NEAR_TIE


class _PlannedOpponent:
    """Works through blocks of planned rounds. Each is its move, the shown values and the answers."""

    def __init__(self, program: Program, blocks: Iterator[tuple[str, tuple[Array, ...], Array]]) -> None:
        self.rounds, self._blocks = program.rounds, blocks
        self._runs_reference = _needs_reference(program)  # a copy of our own learner, which must see every round
        self._used = self._length = 0

    def settled(self) -> tuple[tuple[Array, ...], Array] | None:
        self._refill()
        if self._used or self._length < FEW_ROUNDS or self._runs_reference or self._move in _REACTING:
            return None
        self._used = self._length
        return self._shown, self._answers

    def show(self) -> tuple[Any, ...]:
        self._refill()
        self._used += 1
        return tuple([column[self._used - 1] for column in self._shown])

    def _refill(self) -> None:
        if self._used == self._length:
            self._move, self._shown, self._answers = next(self._blocks)
            self._used, self._length = 0, len(self._answers)


class CostOpponent(_PlannedOpponent):
    """For Hedge."""

    def __init__(self, program: Program) -> None:
        super().__init__(program, ((move, (), rows) for rows, _, move in _joined(_plan(program))))
        self.arguments: tuple[Any, ...] = (program.size, program.rounds)
        self._reference = Hedge(*self.arguments) if self._runs_reference else None

    def answer(self, prediction: Array) -> Array:
        costs: Array = self._answers[self._used - 1]
        move = self._move
        if move in _PUNISH:
            if move == "heaviest":
                loses = np.arange(len(costs)) == (prediction >= prediction.max() - 1e-9).argmax()
            else:
                share = self._reference.predict() if self._reference and move == "favoured" else 1 / len(costs)
                loses = prediction > share * (1 + _NEAR_TIE)
            if loses.any():
                costs = np.where(loses, 1.0, -1.0)
        elif move in _REVERSING:
            reference_cost = self._reference.predict() @ costs if self._reference else 0
            if _reverses(move, float(prediction @ costs), float(reference_cost)):
                costs = -costs
        if self._reference:
            self._reference.totals += costs
        return costs


class AdviceOpponent(_PlannedOpponent):
    """For exponential weights. The advice of a round is fixed before the prediction, and the outcome after it."""

    def __init__(self, program: Program) -> None:
        blocks = (
            (move, (np.multiply(rows, -outcomes[:, None].astype(float), order="C"),), outcomes)
            for rows, outcomes, move in _joined(_plan(program))
        )
        super().__init__(program, blocks)
        self.arguments: tuple[Any, ...] = (program.size, program.rounds)
        self._reference = Hedge(*self.arguments) if self._runs_reference else None

    def answer(self, prediction: Array) -> int:
        advice, outcome = self._shown[0][self._used - 1], int(self._answers[self._used - 1])
        if self._move in _REVERSING:
            reference_mean = self._reference.predict() @ advice if self._reference else 0
            if _reverses(self._move, -outcome * (prediction @ advice), -outcome * reference_mean):
                outcome = -outcome
        if self._reference:
            self._reference.totals -= outcome * advice
        return outcome


class CoverOpponent(_PlannedOpponent):
    """For Cover's problem. All the advice is fixed before the game, and only the outcomes can react."""

    def __init__(self, program: Program) -> None:
        plan = list(_joined(_plan(program)))
        super().__init__(program, ((move, (), outcomes) for _, outcomes, move in plan))
        says_one = np.concatenate([(rows < 0) == (outcomes[:, None] > 0) for rows, outcomes, _ in plan])
        advice = 2 * says_one.view(np.int8) - 1  # the referee widens it
        self.arguments: tuple[Any, ...] = (advice,)
        self._reference = Cover(advice) if self._runs_reference else None

    def answer(self, prediction: Array) -> int:
        outcome = int(self._answers[self._used - 1])
        if self._move in _REVERSING:
            reference_mean = self._reference.predict() if self._reference and self._move == "push" else 0
            if _reverses(self._move, -outcome * float(prediction), -outcome * reference_mean):
                outcome = -outcome
        if self._reference:
            self._reference.update(outcome)
        return outcome


def _describe(program: Program, signed: bool) -> str:
    roles, parts = _roles(program), []
    for part in program.phases:
        pattern = _HEDGE_PATTERNS[part.move]
        parts.append(
            f"{pattern.words(roles, **with_defaults(part.settings, pattern.options))} {for_rounds(part.rounds)}"
        )
    sentence = ", then ".join(parts)
    if not signed:
        return sentence
    outcomes = with_defaults(program.settings, _SIGNED)["outcomes"]
    return f"{sentence} (a cost is -outcome * advice; the planned outcomes are {outcomes})"


def _moves(patterns: Mapping[str, CostPattern]) -> dict[str, Options]:
    return {name: pattern.options for name, pattern in patterns.items()}


def _signs_only(options: Options) -> Options:
    """Only the settings that keep every cost at -1 or 1."""

    def keeps_signs(name: str, value: SettingValue) -> bool:
        if name in ("own", "others", "usual_own", "usual_others", "cost", "size"):
            return value in (-1, 1)
        return value not in ("pair", "gently", "fractions")

    return {name: [value for value in values if keeps_signs(name, value)] for name, values in options.items()}


_REST = phase("level", 1, cost=-1)
HEDGE = Repertoire(_moves(_HEDGE_PATTERNS), _OPTIONS, CostOpponent, partial(_describe, signed=False), _REST)
ADVICE = Repertoire(_moves(PATTERNS), _SIGNED, AdviceOpponent, partial(_describe, signed=True), _REST)
COVER = Repertoire(
    {name: _signs_only(options) for name, options in ADVICE.moves.items()},
    _SIGNED,
    CoverOpponent,
    ADVICE.describe,
    _REST,
)
