"""Hypothesis strategies for programs."""

from __future__ import annotations

import random
from collections.abc import Iterator, Sequence
from functools import cache
from typing import TYPE_CHECKING, TypeVar

from regretproof.adversaries.programs import Options, Phase, Program, Repertoire, SettingValue

if TYPE_CHECKING:
    from hypothesis.strategies import SearchStrategy

T = TypeVar("T")
_MOST_PHASES = 3
_HEADER_BYTES = 8
_PHASE_BYTES = 10
_DRAWN_BYTES = 52  # the first ones mean nothing, since `target` varies the last


def seeded_bytes(count: int) -> SearchStrategy[bytes]:
    """Bytes that depend on the seed alone.

    Hypothesis mixes in constants from whatever source files are loaded, which would give other games for the same seed
    in another installation. But it takes no string of bytes as long as this draw.
    """
    from hypothesis.strategies import binary  # slow to load, and reading an assignment needs only `size_ladder`

    drawn = max(_DRAWN_BYTES, count)
    return binary(min_size=drawn, max_size=drawn).map(lambda data: data[-count:])


def programs(repertoire: Repertoire, max_size: int, max_rounds: int) -> SearchStrategy[Program]:
    """Programs up to these sizes. They shrink toward few experts, few rounds, one phase and plain moves."""
    header_bytes, phase_bytes = _lengths(repertoire)
    choices = seeded_bytes(header_bytes + _MOST_PHASES * phase_bytes)
    return choices.map(lambda data: _decode(data, repertoire, max_size, max_rounds))


def any_program(repertoire: Repertoire, max_size: int, max_rounds: int, rng: random.Random) -> Program:
    """One of the same `programs`, for a search that has no score to steer by."""
    header_bytes, phase_bytes = _lengths(repertoire)
    return _decode(rng.randbytes(header_bytes + _MOST_PHASES * phase_bytes), repertoire, max_size, max_rounds)


@cache
def size_ladder(least: int, most: int) -> tuple[int, ...]:
    """Sizes that are dense at the small end, with both ends and each power of two and its neighbours."""
    sizes = {most, *range(1, 13)}
    for power in range(3, most.bit_length() + 1):
        sizes |= {2**power - 1, 2**power, 2**power + 1, 3 * 2 ** (power - 1)}
    return tuple(sorted(size for size in sizes if least <= size <= most))


def _lengths(repertoire: Repertoire) -> tuple[int, int]:
    """The bytes of a program's header, and of each phase: one for each setting, and a few more."""
    most_settings = max(map(len, repertoire.moves.values()))
    return max(_HEADER_BYTES, 4 + len(repertoire.options)), max(_PHASE_BYTES, 2 + most_settings)


def _decode(data: bytes, repertoire: Repertoire, max_size: int, max_rounds: int) -> Program:
    header_bytes, phase_bytes = _lengths(repertoire)
    header = iter(data[:header_bytes])
    size = _pick(header, size_ladder(repertoire.least_size, min(max_size, repertoire.greatest_size)))
    rounds = _pick(header, size_ladder(1, max_rounds))
    phases = []
    for index in range(_pick(header, range(1, _MOST_PHASES + 1))):
        choices = iter(data[header_bytes + index * phase_bytes :])
        move = _pick(choices, list(repertoire.moves))
        phases.append(Phase(move, 1 + next(choices), _settings(choices, repertoire.moves[move])))
    return Program(size, tuple(phases), _settings(header, repertoire.options), next(header)).stretched(rounds)


def _settings(choices: Iterator[int], options: Options) -> dict[str, SettingValue]:
    return {name: _pick(choices, values) for name, values in options.items()}


def _pick(choices: Iterator[int], values: Sequence[T]) -> T:
    return values[next(choices) * len(values) // 256]
