"""Answers that depend on the prediction. Each round has two, and the learner gets the one that costs it more."""

from __future__ import annotations

import numpy as np

from regretproof.adversaries.general.domains import Domain
from regretproof.adversaries.general.planning import PlannedGame
from regretproof.algorithms.checks import Array
from regretproof.games.evaluation import Values

_PROBED_PLACES = 6  # beyond these, the entries of a prediction are probed together: the odd ones and the even ones
_NEAR_TIE = 1e-6  # such a round keeps to the plan, so that rounding does not steer the game


class Reaction:
    """What a round costs is not written anywhere, so it is measured: by how the claim changes with the predictions."""

    def __init__(self, plan: PlannedGame, played: Values) -> None:
        """`played` holds the moves that are made, and is filled in as the game goes on."""
        arena = plan.arena
        self._rules, self._guarantee, self._plan = arena.rules, arena.guarantee, plan
        shape = (plan.program.rounds, *self._rules.prediction_shape(plan.values))
        legal = Domain(self._rules, arena.predictions, plan.values, shape, 1)
        if legal.is_discrete:
            self._start = legal.at_levels(np.array(-1.0))
            step = legal.at_levels(np.array(1.0)) - self._start
            self._centre = self._start + step / 2
        else:
            self._start = self._centre = legal.at_levels(np.array(0.0))
            step = np.minimum(legal.high - self._start, 1) / 2
        self._own_slopes = self._slopes_of(plan.values, step)
        moves = {part.move for part in plan.program.phases}
        self.reversed = plan.values if moves.isdisjoint(("contradict", "push")) else plan.reversed_answers()
        has_choice = any((self.reversed[name] != plan.values[name]).any() for name in arena.moves)
        self._slopes = (self._slopes_of(self.reversed, step) if has_choice else self._own_slopes) - self._own_slopes
        self.idle_moves = () if has_choice else ("contradict", "push")
        self._ties = _NEAR_TIE * abs(self._slopes).reshape(shape[0], -1).max(axis=1) * np.max(step)
        self._definition = None if self._rules.without_a_reference else self._rules.evaluation(played)

    def _slopes_of(self, values: Values, step: Array) -> Array:
        """Of each round's part in the claim, along each entry of its prediction."""
        places = self._plan.roles(self._start[0].size).places.reshape(self._start.shape[1:])
        groups = np.minimum(places, _PROBED_PLACES + places % 2)
        if held := self._plan.arena.adaptive_bounds:
            values = values | self._rules.tables_of(held, values | {self._rules.prediction: self._start})
        base, slopes = self._excess(values, self._start), np.zeros(self._start.shape)
        for group in np.unique(groups):
            inside = groups == group
            change = self._excess(values, self._start + step * inside) - base
            slopes += np.multiply.outer(change, inside / np.sum(inside))
        return np.nan_to_num(slopes / step, posinf=0, neginf=0)

    def _excess(self, values: Values, predictions: Array) -> Array:
        small, large = self._guarantee.curves({**values, self._rules.prediction: predictions})
        return np.diff(small - large, prepend=0)

    def hurts(self, index: int, prediction: Array) -> bool:
        """Whether this planned round costs the learner more than it would if it leaned to no side."""
        slopes = self._own_slopes[index]
        return bool(np.dot(slopes, prediction - self._centre[index]) > _NEAR_TIE * np.max(abs(slopes)))

    def reverses(self, move: str, index: int, prediction: Array) -> bool:
        """`contradict` plays against the side that the learner leans to.

        `push` plays against its departure from the theorem's algorithm, whose own regret then comes on top.
        """
        if move == "push" and self._definition:
            self._definition.advance()
            ends = [(self._rules.line.round.name, index + 1, index + 1)]
            predicted = self._rules.predicted
            ends += [
                (axis.name, 1, size) for (axis, _, _), size in zip(predicted.ranges, prediction.shape, strict=True)
            ]
            gain = np.dot(self._slopes[index], prediction - self._definition.on(predicted.entry, ends)[0])
            if abs(gain) > self._ties[index]:
                return bool(gain > 0)
        return bool(np.dot(self._slopes[index], prediction - self._centre[index]) > self._ties[index])
