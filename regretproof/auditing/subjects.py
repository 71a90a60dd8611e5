"""The learner under audit, wherever it runs."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterable, Iterator
from typing import Any, Protocol

import numpy as np

from regretproof.algorithms.checks import Array
from regretproof.games.legality import accepted_shapes
from regretproof.games.referee import Player
from regretproof.sandbox.calls import as_numbers, failure_of

_CALLS = ("predict", "update", "advance")


class Subject(Player, Protocol):
    """One learner at a time. Every method raises `LearnerFailure` for what the learner does wrong."""

    def reset(self, seed: int) -> None:
        """Forget earlier games as far as possible."""

    def stop(self) -> None:
        """End its process, if it has one."""


class InProcess:
    """A trusted class. Nothing limits its time, and nothing can reset what its instances share."""

    def __init__(self, learner_class: Callable[..., Any]) -> None:
        self._class = learner_class

    def reset(self, seed: int) -> None:
        pass

    def stop(self) -> None:
        pass

    def finish(self) -> None:
        pass

    def start(self, *arguments: Any) -> None:
        try:
            self._learner = self._class(*_copies(arguments))
        except (Exception, SystemExit) as error:
            raise failure_of(error, "the constructor") from None

    def predict(self, *shown: Any) -> Any:
        try:
            return as_numbers(self._learner.predict(*_copies(shown)))
        except (Exception, SystemExit) as error:
            raise failure_of(error, "predict") from None

    def update(self, *arguments: Any) -> None:
        try:
            self._learner.update(*_copies(arguments))
        except (Exception, SystemExit) as error:
            raise failure_of(error, "update") from None

    def run(
        self, shown: tuple[Array, ...], told: tuple[Array, ...], rounds: int, shape: tuple[int, ...]
    ) -> Iterator[Array]:
        predictions, made, call = np.empty((rounds, *shape)), 0, "predict"
        learner, shapes = self._learner, accepted_shapes(shape)
        try:
            for given, feedback in zip(by_round(shown, rounds), by_round(told, rounds), strict=True):
                call = "predict"
                prediction = as_numbers(learner.predict(*given))
                if prediction.shape not in shapes:
                    break
                predictions[made : made + 1], made, call = prediction, made + 1, "update"
                learner.update(*feedback)
        except (Exception, SystemExit) as error:
            failure = failure_of(error, call)
            yield predictions[:made]
            raise failure from None
        yield predictions[:made]
        if made < rounds:
            yield prediction[None]


class OurLearner(InProcess):
    """One of the package's own. Its `advance` plays settled rounds all at once, unless a subclass changed a call."""

    def run(
        self, shown: tuple[Array, ...], told: tuple[Array, ...], rounds: int, shape: tuple[int, ...]
    ) -> Iterator[Array]:
        owner = next(base for base in type(self._learner).__mro__ if not vars(base).keys().isdisjoint(_CALLS))
        if "advance" in vars(owner):
            return iter([self._learner.advance(*told)])
        return super().run(shown, told, rounds, shape)


def by_round(columns: tuple[Array, ...], rounds: int) -> Iterator[tuple[Any, ...]]:
    return zip(*map(_rows_of, columns), strict=True) if columns else itertools.repeat((), rounds)


def _rows_of(column: Array) -> Iterable[Any]:
    """An entry for each round: a copy of its row, or a Python number where a round has only one."""
    return column.tolist() if column.ndim == 1 else map(np.ndarray.copy, column)


def _copies(values: tuple[Any, ...]) -> list[Any]:
    return [value.copy() if type(value) is np.ndarray else value for value in values]
