"""Gives a class that seeds a generator other coins in each game, as the sandbox does for a file.

The sandbox rewrites the learner's calls. A class is compiled already, so here the functions that seed a generator are
replaced while its code runs, and put back afterwards.
"""

from __future__ import annotations

import inspect
import random
import threading
from collections.abc import Callable
from functools import partial
from types import FunctionType, SimpleNamespace
from typing import Any

import numpy as np

from regretproof.auditing.subjects import InProcess
from regretproof.sandbox.hooks import SEEDERS
from regretproof.sandbox.seeds import Seeds

_REPLACING = threading.RLock()


class Reseeded(InProcess):
    def __init__(self, learner_class: Callable[..., Any]) -> None:
        super().__init__(self._new_learner)
        self._seeded_class, self._seeds = learner_class, Seeds()
        self._thread: int | None = None  # that is running the learner's code
        functions = _functions_of(learner_class)
        places = [
            (space, name)
            for space in (vars(random), vars(np.random), *[function.__globals__ for function in functions])
            for name in SEEDERS
            if name in space and self._seeds.varied(space[name]) is not space[name]
        ]
        self._replacements = [(space, name, space[name], self._stand_in(space[name])) for space, name in places]
        # Replacing takes longer than a round, so it is done in every call only for code that may need it.
        self._seeds_later = any(
            function.__name__ != "__init__" and not SEEDERS.isdisjoint(function.__code__.co_names)
            for function in functions
        )

    def reset(self, seed: int) -> None:
        self._seeds.begin_run(seed)

    def _new_learner(self, *arguments: Any) -> Any:
        self._seeds.begin_game()
        learner = self._with_other_seeds(self._seeded_class, *arguments)
        if not self._seeds_later:
            return learner
        calls = [name for name in ("predict", "update") if hasattr(learner, name)]
        return SimpleNamespace(**{name: partial(self._with_other_seeds, getattr(learner, name)) for name in calls})

    def _with_other_seeds(self, call: Callable[..., Any], *arguments: Any) -> Any:
        with _REPLACING:
            self._thread = threading.get_ident()
            try:
                for space, name, _, stand_in in self._replacements:
                    space[name] = stand_in
                return call(*arguments)
            finally:
                self._thread = None
                for space, name, original, _ in self._replacements:
                    space[name] = original

    def _stand_in(self, original: Any) -> Any:
        """For other threads, and for a module that has imported it meanwhile, it does what the original does."""
        varied = self._seeds.varied(original)

        def call(*arguments: Any, **options: Any) -> Any:
            return (varied if self._thread == threading.get_ident() else original)(*arguments, **options)

        if not isinstance(original, type):
            return call
        return _StandInClass(original.__name__, (original,), {"_call": call})


class _StandInClass(type):
    """Of a class that takes the name of its base, and passes for it in `isinstance`. A subclass is an ordinary one."""

    def __call__(cls, *arguments: Any, **options: Any) -> Any:
        return vars(cls).get("_call", super().__call__)(*arguments, **options)

    def __instancecheck__(cls, instance: Any) -> bool:
        return isinstance(instance, cls.__bases__) if "_call" in vars(cls) else super().__instancecheck__(instance)


def _functions_of(learner_class: Callable[..., Any]) -> list[FunctionType]:
    """The methods of a class and of its bases, or the function that stands for a class."""
    while isinstance(learner_class, partial):
        learner_class = learner_class.func
    members = [each for base in getattr(learner_class, "__mro__", ()) for each in vars(base).values()]
    unwrapped = map(inspect.unwrap, filter(inspect.isroutine, (learner_class, *members)))
    return [each for each in unwrapped if isinstance(each, FunctionType)]
