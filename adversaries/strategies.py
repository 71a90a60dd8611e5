"""Hypothesis strategies for programs."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cache
from typing import TYPE_CHECKING, TypeVar

from regretproof.adversaries.programs import Options, Phase, Program, Repertoire, Setting

if TYPE_CHECKING:
    from hypothesis.strategies import SearchStrategy

T = TypeVar("T")
_MOST_PHASES = 3
_HEADER, _PHASE = 8, 10  # bytes
_DRAWN = 52  # bytes, of which the first mean nothing, since `target` turns the last


def long_bytes(count: int) -> SearchStrategy[bytes]:
    """Bytes that depend on the seed alone.

    Hypothesis mixes in constants from whatever source files are loaded, which would give other games for the same seed
    in another installation. But it takes no string of bytes as long as this draw.
    """
    from hypothesis.strategies import binary  # slow to load, and reading an assignment needs only `ladder`

    return binary(min_size=_DRAWN, max_size=_DRAWN).map(lambda data: data[-count:])


def programs(repertoire: Repertoire, max_size: int, max_rounds: int) -> SearchStrategy[Program]:
    """Programs up to these sizes. They shrink toward few experts, few rounds, one phase and plain moves."""
    choices = long_bytes(_HEADER + _MOST_PHASES * _PHASE)
    return choices.map(lambda data: _decode(data, repertoire, max_size, max_rounds))


@cache
def ladder(least: int, most: int) -> tuple[int, ...]:
    """Sizes that are dense at the small end, with both ends and each power of two and its neighbours."""
    sizes = {most, *range(1, 13)}
    for power in range(3, most.bit_length() + 1):
        sizes |= {2**power - 1, 2**power, 2**power + 1, 3 * 2 ** (power - 1)}
    return tuple(sorted(size for size in sizes if least <= size <= most))


def _decode(data: bytes, repertoire: Repertoire, max_size: int, max_rounds: int) -> Program:
    header = iter(data[:_HEADER])
    size = _pick(header, ladder(repertoire.least_size, min(max_size, repertoire.greatest_size)))
    rounds = _pick(header, ladder(1, max_rounds))
    phases = []
    for index in range(_pick(header, range(1, _MOST_PHASES + 1))):
        choices = iter(data[_HEADER + index * _PHASE :])
        move = _pick(choices, list(repertoire.moves))
        phases.append(Phase(move, 1 + next(choices), _settings(choices, repertoire.moves[move])))
    return Program(size, tuple(phases), _settings(header, repertoire.options), next(header)).stretched(rounds)


def _settings(choices: Iterator[int], options: Options) -> dict[str, Setting]:
    return {name: _pick(choices, values) for name, values in options.items()}


def _pick(choices: Iterator[int], values: Sequence[T]) -> T:
    return values[next(choices) * len(values) // 256]
