"""Random small changes to a program, for a local search."""

from __future__ import annotations

import random
from dataclasses import replace

from regretproof.adversaries.programs import Phase, Program, Repertoire
from regretproof.adversaries.strategies import size_ladder


def mutated(program: Program, repertoire: Repertoire, rng: random.Random, max_size: int, worst_phase: int) -> Program:
    """A neighbour of the program. `worst_phase` is the phase in which the proof's potential rose fastest.

    Its size stays as it is if `max_size` is 0.
    """
    index = rng.randrange(len(program.phases))
    part, roll = program.phases[index], rng.random()
    options = repertoire.moves[part.move]
    if roll < 0.4:  # change a setting of one phase
        name = rng.choice(list(options))
        return program.with_phases(index, replace(part, settings={**part.settings, name: rng.choice(options[name])}))
    if roll < 0.6:  # change its length
        return _resized(program, index, rng.choice((0.5, 0.7, 0.85, 1.2, 1.5, 2)))
    if roll < 0.7:  # lengthen the phase that hurts the learner most
        return _resized(program, worst_phase, rng.choice((1.5, 2, 3)))
    if roll < 0.8 and max_size:  # change the size
        sizes = size_ladder(repertoire.least_size, max_size)
        place = min(range(len(sizes)), key=lambda k: abs(sizes[k] - program.size)) + rng.choice((-4, -2, -1, 1, 2, 4))
        return replace(program, size=sizes[min(max(place, 0), len(sizes) - 1)])
    if roll < 0.85 and repertoire.options:  # change a setting of the whole program
        name = rng.choice(list(repertoire.options))
        return replace(program, settings={**program.settings, name: rng.choice(repertoire.options[name])})
    # Put a new phase in its place, after it or before it.
    move = rng.choice(list(repertoire.moves))
    settings = {name: rng.choice(values) for name, values in repertoire.moves[move].items() if rng.random() < 0.4}
    new = Phase(move, max(1, int(part.rounds * rng.choice((0.1, 0.3, 1)))), settings)
    return program.with_phases(index, *rng.choice(((new,), (part, new), (new, part))))


def _resized(program: Program, index: int, factor: float) -> Program:
    part = program.phases[index]
    rounds = max(1, round(part.rounds * factor))
    if rounds == part.rounds:
        rounds += 1
    return program.with_phases(index, replace(part, rounds=rounds))
