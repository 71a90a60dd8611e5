"""Gives a learner that seeds its generator other coins in each game.

With fixed coins a randomised learner is deterministic, and an opponent that adapts can break any such learner. Its
guarantee is about fresh coins, so it is audited with those.
"""

from __future__ import annotations

import numbers
import random
import zlib
from collections.abc import Callable
from typing import Any

import numpy as np

_GENERATORS = (random.Random, np.random.RandomState, np.random.BitGenerator, np.random.SeedSequence)


class Seeds:
    """Within one game, equal seeds still give equal draws. A generator with no seed gets one, so that games replay."""

    def __init__(self) -> None:
        self._run = self._game = self._unseeded = 0

    def begin_run(self, seed: int) -> None:
        self._run, self._game, self._unseeded = seed, 0, 0

    def begin_game(self) -> None:
        self._game += 1

    def varied(self, function: Callable[..., Any]) -> Callable[..., Any]:
        """The function with another seed in place of a given one, if it is one that seeds a generator."""
        is_class = isinstance(function, type) and issubclass(function, _GENERATORS)
        is_method = isinstance(getattr(function, "__self__", None), _GENERATORS)
        if not (is_class or is_method or function in (np.random.seed, np.random.default_rng)):
            return function

        def seeded(*arguments: Any, **options: Any) -> Any:
            if not arguments and not options:
                arguments = (None,)
            for name in options.keys() & {"seed", "a", "x", "entropy"}:
                options[name] = self._mixed(options[name])
            return function(*map(self._mixed, arguments[:1]), *arguments[1:], **options)

        return seeded

    def _mixed(self, seed: Any) -> Any:
        if seed is None:
            self._unseeded += 1
            seed = f"unseeded {self._unseeded}"
        if not isinstance(seed, numbers.Real | str | bytes | list | tuple):
            return seed
        seed = int(seed) if isinstance(seed, numbers.Integral) else seed  # a NumPy integer prints differently
        return zlib.crc32(f"{self._run} {self._game} {seed!r}".encode(errors="replace"))
