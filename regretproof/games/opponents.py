"""What the referee asks of an opponent, and the two plainest kinds."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, Protocol

import numpy as np

from regretproof.algorithms.checks import Array
from regretproof.games.evaluation import Values
from regretproof.games.rules import Rules


class Opponent(Protocol):
    """Chooses the inputs of one game, under the theorem's names. It counts a choice from 1, as the theorem does."""

    rounds: int
    fixed: Values  # the inputs that are chosen before the game

    def settled(self) -> Values | None:
        """All the moves of the next few rounds, with the round as the first axis, if no prediction can change them."""

    def show(self) -> Values:
        """This round's moves before the prediction."""

    def answer(self, prediction: Array) -> Values:
        """This round's other moves. They are made before its draws."""

    def hindsight(self, values: Values) -> Values:
        """The inputs that no call was shown, given the finished game."""


class FixedOpponent:
    """Every move is fixed in advance. Any predictions and draws among the values are ignored."""

    def __init__(self, rules: Rules, values: Values) -> None:
        roles = {name: each.role for name, each in rules.inputs.items() if name in values}
        self.rounds = int(values[rules.horizon])
        self.fixed = {name: values[name] for name, role in roles.items() if role in ("fixed", "hindsight")}
        self._columns = {name: np.asarray(values[name]) for name in roles if name not in self.fixed}

    def settled(self) -> Values | None:
        return self._columns

    def show(self) -> Values:
        raise NotImplementedError("every round is settled")

    def answer(self, prediction: Array) -> Values:
        raise NotImplementedError("every round is settled")

    def hindsight(self, values: Values) -> Values:
        return {}


class PositionalOpponent(Protocol):
    """An opponent of one particular game, which gives its moves in the order of the calls' arguments.

    The learner is built from `arguments`, is asked `predict(*shown)`, and is told `update(*shown, answer)`. It may also
    have a method `settled()`, which gives the shown values and the answers of some rounds, or None.
    """

    arguments: tuple[Any, ...]
    rounds: int

    def show(self) -> tuple[Any, ...]: ...

    def answer(self, prediction: Any) -> Any: ...


class NamedOpponent:
    """A positional opponent, under the names that the `attack` line has for its moves."""

    def __init__(
        self, rules: Rules, inner: PositionalOpponent, hindsight: Callable[[Values], Values] | None = None
    ) -> None:
        self.inner, self.rounds, self._hindsight = inner, inner.rounds, hindsight
        given = dict(zip([each.written.name for each in rules.arguments], inner.arguments, strict=True))
        self.fixed = {**rules.sizes_in(given), **given, rules.horizon: inner.rounds}
        self._shown, self._answer = [each.column for each in rules.shown], rules.told[-1].column
        self._settled = getattr(inner, "settled", None)

    def settled(self) -> Values | None:
        moves = self._settled and self._settled()
        return dict(zip(self._shown, moves[0], strict=True)) | {self._answer: moves[1]} if moves else None

    def show(self) -> Values:
        shown = self.inner.show()
        return dict(zip(self._shown, shown, strict=True)) if shown else {}

    def answer(self, prediction: Array) -> Values:
        return {self._answer: self.inner.answer(prediction)}

    def hindsight(self, values: Values) -> Values:
        return self._hindsight(values) if self._hindsight else {}
