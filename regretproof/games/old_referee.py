"""Plays a learner against an opponent, and keeps the score itself.

Every game has one shape. The learner is built from the opponent's `arguments`. In each round the opponent shows
something, the learner is asked `predict(*shown)`, the opponent answers, and the learner gets `update(*shown, answer)`.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, ClassVar, Protocol

import numpy as np

from regretproof.algorithms.checks import Array

_BLOCK_CELLS = 1 << 14  # rounds times experts
_MAX_BLOCK_ROUNDS = 2048

# Plays rounds whose moves are settled, in order. It takes the arguments of `predict` and of `update`, an array each,
# the number of rounds and the shape of a prediction, and gives the predictions in blocks. One whose shape is not among
# the `accepted_shapes` ends the rounds, and comes in a block of its own.
BlockPlayer = Callable[[tuple[Array, ...], tuple[Array, ...], int, tuple[int, ...]], Iterator[Array]]


class OldOpponent(Protocol):
    """Makes the moves that the learner does not.

    It may also have a method `settled()`. If no prediction can change the next few rounds, that makes their moves at
    once, and gives the shown values and the answers. Otherwise it gives None.
    """

    arguments: tuple[Any, ...]
    rounds: int

    def show(self) -> tuple[Any, ...]: ...

    def answer(self, prediction: Any) -> Any: ...


class OldFixedOpponent:
    """An opponent whose every move is fixed in advance."""

    def __init__(self, arguments: tuple[Any, ...], shown: Iterable[Array], answers: Array) -> None:
        self.arguments, self.rounds = arguments, len(answers)
        self._shown = [iter(rows_of(column)) for column in shown]
        self._answers = iter(rows_of(answers))

    def show(self) -> tuple[Any, ...]:
        return tuple([next(column) for column in self._shown])

    def answer(self, prediction: Any) -> Any:
        return next(self._answers)


def rows_of(column: Array) -> list[Any]:
    """An entry for each round: a row, or a Python number where a round has only one."""
    return list(column.tolist() if column.ndim == 1 else column)


class OldIllegalPrediction(ValueError):
    def __init__(self, round: int, reason: str) -> None:
        super().__init__(f"round {round}: {reason}")
        self.round, self.reason = round, reason


@dataclass(frozen=True)
class Transcript:
    """A game, or a block of its rounds. The first axis of every array is the round."""

    arguments: tuple[Any, ...]  # of the learner's constructor
    shown: tuple[Array, ...]  # one array for each argument of `predict`
    predictions: Array
    answers: Array  # the last argument of `update`
    scores: dict[str, Array]  # after each round, under the names that the game's theorem uses
    first: int = 0  # how many rounds came before


class Game(ABC):
    """The rules of one kind of game. An instance keeps the score of one match."""

    fixed_horizon: ClassVar[bool]  # the learner is told the number of rounds
    scored: ClassVar[tuple[str, ...]]  # the keys of `score`; the first is what the guarantee bounds
    allowance: ClassVar[float] = 0  # how much a learner's rounding may add to that score in a round
    shape: tuple[int, ...] = ()  # of a prediction
    size: int  # how many experts or teams
    constants: dict[str, int]  # the sizes, under the names that the game's theorem uses

    @abstractmethod
    def __init__(self, *arguments: Any) -> None: ...

    @abstractmethod
    def legal(self, predictions: Array) -> Array:
        """Which of these predictions are legal, allowing for rounding."""

    @abstractmethod
    def objection(self, prediction: Array) -> str:
        """What is wrong with an illegal prediction."""

    @abstractmethod
    def score(self, shown: tuple[Array, ...], predictions: Array, answers: Array) -> dict[str, Array]:
        """Take the next block of rounds, and give the running scores after each."""

    @classmethod
    @abstractmethod
    def read(cls, moves: Mapping[str, Any]) -> OldFixedOpponent:
        """The opponent that makes these moves. Raises ValueError if they break the rules."""

    @classmethod
    @abstractmethod
    def write(cls, transcript: Transcript) -> dict[str, Any]:
        """The opponent's moves in a whole game, as plain lists that `read` accepts."""


def play(game: type[Game], learner_class: Callable[..., Any], opponent: OldOpponent) -> Transcript:
    """The whole game, which must have at least one round."""
    return joined(list(play_in_blocks(game(*opponent.arguments), learner_class(*opponent.arguments), opponent)))


def joined(blocks: list[Transcript]) -> Transcript:
    """The consecutive blocks of one game, as one transcript."""
    return Transcript(
        blocks[0].arguments,
        tuple(np.concatenate(column) for column in zip(*[block.shown for block in blocks], strict=True)),
        np.concatenate([block.predictions for block in blocks]),
        np.concatenate([block.answers for block in blocks]),
        {name: np.concatenate([block.scores[name] for block in blocks]) for name in blocks[0].scores},
    )


def play_in_blocks(
    game: Game, learner: Any, opponent: OldOpponent, run: BlockPlayer | None = None
) -> Iterator[Transcript]:
    """The game a block at a time, so that a long one needs little memory and little work in each round."""
    # Looked up once, since a round may take only a few microseconds.
    show, answer = opponent.show, opponent.answer
    predict, update, shape = learner.predict, learner.update, game.shape
    settled = getattr(opponent, "settled", None) if run else None
    length = min(max(_BLOCK_CELLS // game.size, 1), _MAX_BLOCK_ROUNDS)
    first = 0
    while first < opponent.rounds:
        rounds: list[tuple[Any, ...]] = []
        moves = None
        try:
            for index in range(first, min(first + length, opponent.rounds)):
                if settled and (moves := settled()):
                    break
                shown = show()
                prediction = np.array(predict(*shown), dtype=float)
                if prediction.shape != shape:
                    prediction = _reshaped(prediction, shape, index + 1)
                reply = answer(prediction)
                rounds.append((prediction, reply, *shown))
                update(*shown, reply)
        except Exception:
            if rounds:  # an illegal prediction earlier in the block is the first fault
                _block(game, opponent, first, *_columns(rounds))
            raise
        if rounds:
            yield _block(game, opponent, first, *_columns(rounds))
            first += len(rounds)
        if run and moves:
            settled_shown, settled_answers = moves
            yield from _settled_blocks(game, opponent, first, run, settled_shown, settled_answers)
            first += len(settled_answers)


def _settled_blocks(
    game: Game, opponent: OldOpponent, first: int, run: BlockPlayer, shown: tuple[Array, ...], answers: Array
) -> Iterator[Transcript]:
    done = 0
    for predictions in filter(len, run(shown, (*shown, answers), len(answers), game.shape)):
        if predictions.shape[1:] != game.shape:
            predictions = _reshaped(predictions[0], game.shape, first + done + 1)[None]
        part = slice(done, done + len(predictions))
        yield _block(game, opponent, first + done, predictions, answers[part], *(column[part] for column in shown))
        done = part.stop


def accepted_shapes(shape: tuple[int, ...]) -> list[tuple[int, ...]]:
    """The shapes that pass for this one. A number may come in a sequence."""
    return [shape] if shape else [(), (1,)]


def _reshaped(prediction: Array, shape: tuple[int, ...], round: int) -> Array:
    if prediction.shape in accepted_shapes(shape):
        return prediction.reshape(shape)
    wanted = f"a sequence of {shape[0]} numbers" if shape else "one number"
    given = f"an array of shape {prediction.shape}" if prediction.shape else f"the single number {prediction}"
    raise OldIllegalPrediction(round, f"predict must return {wanted}, not {given}")


def _columns(rounds: list[tuple[Any, ...]]) -> list[Array]:
    return [np.array(column) for column in zip(*rounds, strict=True)]


def _block(
    game: Game, opponent: OldOpponent, first: int, predictions: Array, answers: Array, *shown: Array
) -> Transcript:
    with np.errstate(all="ignore"):
        legal = game.legal(predictions)
        if not legal.all():
            index = int(legal.argmin())
            raise OldIllegalPrediction(first + index + 1, game.objection(predictions[index]))
    return Transcript(opponent.arguments, shown, predictions, answers, game.score(shown, predictions, answers), first)
