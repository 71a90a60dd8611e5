"""Shrinking: a failing program is made as simple as it can be while it still fails."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace

from regretproof.adversaries.programs import Program, Repertoire

_SIZES_TRIED_IN_TURN = 4  # the smallest ones; above them the size is bisected
_RESOLUTION = 500  # bisection stops within one part in this many


def shrunk(program: Program, repertoire: Repertoire, fails: Callable[[Program], bool]) -> Program:
    """A program that still fails, with as few experts, then rounds, then phases and settings as could be found.

    A wrong learner often fails only in a narrow band of lengths, so whole games are rescaled and bisected.
    """
    program = next((short for short in _much_shorter(program, repertoire) if fails(short)), program)
    while True:
        start = program
        for index in reversed(range(len(program.phases))):
            if len(program.phases) > 1 and fails(program.with_phases(index)):
                program = program.with_phases(index)
        program = _fewest_experts(program, repertoire.least_size, fails)
        program = _bisect(1, program.rounds, program.stretched, fails)
        if len(program.phases) > 1:
            for index in range(len(program.phases)):
                program = _shortest_phase(program, index, fails)
        program = _plainest(program, fails)
        if program == start:
            return program


def _much_shorter(program: Program, repertoire: Repertoire) -> Iterator[Program]:
    """Cheap guesses, which spare the bisection its longest games. Some are longer at a smaller size."""
    for size in sorted({max(repertoire.least_size, min(program.size, most)) for most in (2, 16, program.size)}):
        for rounds in (4, 16, 64, 256, 1024, 4096):
            if 2 * size * rounds <= program.size * program.rounds and rounds <= 4 * program.rounds:
                yield replace(program.stretched(rounds), size=size)


def _fewest_experts(program: Program, least: int, fails: Callable[[Program], bool]) -> Program:
    for size in range(least, min(program.size, least + _SIZES_TRIED_IN_TURN)):
        if fails(replace(program, size=size)):
            return replace(program, size=size)
    while program.size > least + _SIZES_TRIED_IN_TURN and fails(replace(program, size=program.size // 2)):
        program = replace(program, size=program.size // 2)
    return _bisect(
        min(program.size, least + _SIZES_TRIED_IN_TURN), program.size, lambda size: replace(program, size=size), fails
    )


def _shortest_phase(program: Program, index: int, fails: Callable[[Program], bool]) -> Program:
    part = program.phases[index]
    return _bisect(1, part.rounds, lambda rounds: program.with_phases(index, replace(part, rounds=rounds)), fails)


def _bisect(low: int, high: int, build: Callable[[int], Program], fails: Callable[[Program], bool]) -> Program:
    """Bisect, given that `high` fails. Trying geometric means first keeps the early games short."""
    while low + high // _RESOLUTION < high:  # the last few rounds of thousands are not worth a game each
        middle = int((low * high) ** 0.5) if high > 4 * low else (low + high) // 2
        if fails(build(middle)):
            high = middle
        else:
            low = middle + 1
    return build(high)


def _plainest(program: Program, fails: Callable[[Program], bool]) -> Program:
    while simpler := next((other for other in _without_a_setting(program) if fails(other)), None):
        program = simpler
    return program


def _without_a_setting(program: Program) -> Iterator[Program]:
    for name in program.settings:
        yield replace(program, settings={key: value for key, value in program.settings.items() if key != name})
    for index, part in enumerate(program.phases):
        for name in part.settings:
            settings = {key: value for key, value in part.settings.items() if key != name}
            yield program.with_phases(index, replace(part, settings=settings))
