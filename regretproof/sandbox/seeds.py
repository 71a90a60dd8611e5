"""Gives a learner that seeds its generator other coins in each game.

With fixed coins a randomised learner is deterministic, and an opponent that adapts can break any such learner. Its
guarantee is about fresh coins, so it is audited with those.
"""

from __future__ import annotations

import numbers
import random
import zlib
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from regretproof.sandbox.hooks import SEED_OPTIONS, SEEDERS

_CLOCK_SHIFTS = 1 << 24  # few enough that a time in seconds still fits 31 bits
_LATEST_DURATION = 10**9  # a smaller number is no time since 1970
_GENERATORS = (random.Random, np.random.RandomState, np.random.BitGenerator, np.random.SeedSequence)


class Seeds:
    """Within one game, equal seeds still give equal draws. A generator with no seed gets one, so that games replay.

    A library's function is known to take a seed by its name or its option's. The learner's own may mean another thing.
    """

    def __init__(self, is_of_a_library: Callable[[object], bool] = lambda function: False) -> None:
        self._is_of_a_library = is_of_a_library
        self._run = self._game = self._unseeded = 0

    def begin_run(self, seed: int) -> None:
        self._run, self._game, self._unseeded = seed, 0, 0

    def begin_game(self) -> None:
        self._game += 1

    def varied(self, function: Callable[..., Any]) -> Callable[..., Any]:
        """The function with another seed in place of a given one, if it is one that seeds a generator."""
        is_class = isinstance(function, type) and issubclass(function, _GENERATORS)
        is_method = isinstance(getattr(function, "__self__", None), _GENERATORS)
        if not (is_class or is_method or function is np.random.seed or function is np.random.default_rng):
            return partial(self._in_a_library, function) if self._is_of_a_library(function) else function

        def seeded(*arguments: Any, **options: Any) -> Any:
            if not arguments and not options:
                arguments = (None,)
            for name in options.keys() & {"seed", "a", "x", "entropy"}:
                options[name] = self._mixed(options[name])
            return function(*map(self._mixed, arguments[:1]), *arguments[1:], **options)

        return seeded

    def shifted(self, time: Any) -> Any:
        """Many games begin within one second, and a generator that is seeded by the clock must differ in each."""
        return time + self._mixed("clock") % _CLOCK_SHIFTS if type(time) is int and time > _LATEST_DURATION else time

    def _in_a_library(self, function: Callable[..., Any], /, *arguments: Any, **options: Any) -> Any:
        for name in options.keys() & SEED_OPTIONS:
            if _is_integer(options[name]):
                options[name] = self._mixed(options[name])
        if getattr(function, "__name__", "") in SEEDERS and arguments and _is_integer(arguments[0]):
            arguments = self._mixed(arguments[0]), *arguments[1:]
        return function(*arguments, **options)

    def _mixed(self, seed: Any) -> Any:
        if seed is None:
            self._unseeded += 1
            seed = f"unseeded {self._unseeded}"
        if not isinstance(seed, numbers.Real | str | bytes | list | tuple):
            return seed
        seed = int(seed) if isinstance(seed, numbers.Integral) else seed  # a NumPy integer prints differently
        return zlib.crc32(f"{self._run} {self._game} {seed!r}".encode(errors="replace"))


def _is_integer(value: object) -> bool:
    return isinstance(value, numbers.Integral) and not isinstance(value, bool)
