"""Small changes to a program: at random for a local search, and toward simplicity for shrinking."""

from __future__ import annotations

import random
from collections.abc import Callable, Iterator
from dataclasses import replace

from regretproof.adversaries.programs import Phase, Program, Repertoire
from regretproof.adversaries.strategies import ladder


def mutated(program: Program, repertoire: Repertoire, rng: random.Random, max_size: int, hot: int) -> Program:
    """A neighbour of the program. `hot` is the phase in which the proof's potential rose fastest.

    Its size stays as it is if `max_size` is 0.
    """
    index = rng.randrange(len(program.phases))
    part, roll = program.phases[index], rng.random()
    options = repertoire.moves[part.move]
    if roll < 0.4:
        name = rng.choice(list(options))
        return program.with_phases(index, replace(part, settings={**part.settings, name: rng.choice(options[name])}))
    if roll < 0.6:
        return _resized(program, index, rng.choice((0.5, 0.7, 0.85, 1.2, 1.5, 2)))
    if roll < 0.7:
        return _resized(program, hot, rng.choice((1.5, 2, 3)))
    if roll < 0.8 and max_size:
        sizes = ladder(repertoire.least_size, max_size)
        place = min(range(len(sizes)), key=lambda k: abs(sizes[k] - program.size)) + rng.choice((-4, -2, -1, 1, 2, 4))
        return replace(program, size=sizes[min(max(place, 0), len(sizes) - 1)])
    if roll < 0.85 and repertoire.options:
        name = rng.choice(list(repertoire.options))
        return replace(program, settings={**program.settings, name: rng.choice(repertoire.options[name])})
    move = rng.choice(list(repertoire.moves))
    settings = {name: rng.choice(values) for name, values in repertoire.moves[move].items() if rng.random() < 0.4}
    new = Phase(move, max(1, int(part.rounds * rng.choice((0.1, 0.3, 1)))), settings)
    return program.with_phases(index, *rng.choice(((new,), (part, new), (new, part))))


def _resized(program: Program, index: int, factor: float) -> Program:
    part = program.phases[index]
    rounds = max(1, round(part.rounds * factor))
    return program.with_phases(index, replace(part, rounds=rounds + (rounds == part.rounds)))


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
        program = _least(1, program.rounds, program.stretched, fails)
        for index in range(len(program.phases) if len(program.phases) > 1 else 0):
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
    for size in range(least, min(program.size, least + 4)):
        if fails(replace(program, size=size)):
            return replace(program, size=size)
    while program.size > least + 4 and fails(replace(program, size=program.size // 2)):
        program = replace(program, size=program.size // 2)
    return _least(min(program.size, least + 4), program.size, lambda size: replace(program, size=size), fails)


def _shortest_phase(program: Program, index: int, fails: Callable[[Program], bool]) -> Program:
    part = program.phases[index]
    return _least(1, part.rounds, lambda rounds: program.with_phases(index, replace(part, rounds=rounds)), fails)


def _least(low: int, high: int, build: Callable[[int], Program], fails: Callable[[Program], bool]) -> Program:
    """Bisect, given that `high` fails. Trying geometric means first keeps the early games short."""
    while low + high // 500 < high:  # the last few rounds of thousands are not worth a game each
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
