"""The programs that a search on the mean tries: new ones at random, and neighbours of those that came close."""

from __future__ import annotations

import math
import random
from collections.abc import Iterator, Sequence
from dataclasses import replace

from regretproof.adversaries.campaigns import Campaign, is_allowed, random_program
from regretproof.adversaries.mutation import mutated
from regretproof.adversaries.programs import Phase, Program, Repertoire, SettingValue, phase
from regretproof.adversaries.steering import steer

_SIZES = (2, 2, 2, 2, 3, 4, 4, 8, 8, 8, 16, 32, 64)
# One expert at a steady distance from the rest. Estimates of loss are noisiest where the losses are large, and
# estimates of gain where they are small, so the rest stand at an end of the range.
_OWN, _OTHERS = (-1, -0.9, -0.5, -0.5, 0, 0, 0.5, 0.5, 0.9, 1), (1, 1, -1)
# Each as a size, and the levels of one expert and of the rest.
_NEEDLES = ((32, 0, 1), (16, 0.5, 1), (32, 0.5, 1), (16, 0, -1))
_FACTORS = (0.25, 0.5, 2, 4)


class Proposer:
    """`has_moves` is false if the hypotheses give the mean of every move, so that only the settings matter."""

    def __init__(self, repertoire: Repertoire, campaign: Campaign, rng: random.Random, has_moves: bool) -> None:
        self._repertoire, self._campaign, self._rng, self._has_moves = repertoire, campaign, rng, has_moves

    def standing(self) -> list[Program]:
        """The problem's own standing games, in a random order."""
        games = list(self._campaign.openings(self._campaign, self._rng))
        self._rng.shuffle(games)
        return games if self._has_moves else [self._without_moves(game) for game in games]

    def needles(self) -> list[Program]:
        """One good arm among many, in the longest game. A bandit whose step is too large drops it for good."""
        rounds, most = self._campaign.max_rounds, self._campaign.max_size
        games = [
            random_program(self._repertoire, self._rng, min(size, most), phase("lead", rounds, own=own, others=others))
            for size, own, others in _NEEDLES
        ]
        levels = self._repertoire.moves.get("lead", {})
        return [game for game in games if self._has_moves and "own" in levels and is_allowed(game, self._repertoire)]

    def _without_moves(self, program: Program) -> Program:
        return replace(program, phases=(replace(self._repertoire.rest, rounds=program.rounds),))

    def new(self, least_rounds: int, most_rounds: int) -> Program:
        rng = self._rng
        rounds = round(math.exp(rng.uniform(math.log(least_rounds), math.log(most_rounds))))
        split = round(rounds * rng.choice((1, 1, 1, 1, 0.2, 0.4, 0.8)))
        first = self._phase(split)
        phases = first, self._second(first, rounds - split)
        settings = {name: self._plain(values) for name, values in self._repertoire.options.items()}
        program = random_program(self._repertoire, rng, self._size(), *phases, **settings)
        return program if self._has_moves else self._without_moves(program)

    def _plain(self, values: Sequence[SettingValue]) -> SettingValue:
        """The simplest values come first, and are the likeliest."""
        return values[int(len(values) * self._rng.random() ** 1.6)]

    def _size(self) -> int:
        return max(min(self._rng.choice(_SIZES), self._campaign.max_size), self._repertoire.least_size)

    def _phase(self, rounds: int) -> Phase:
        rng, moves = self._rng, self._repertoire.moves
        own, others = rng.choice(_OWN), rng.choice(_OTHERS)
        levels = moves.get("lead", {})
        if own != others and own in levels.get("own", ()) and others in levels.get("others", ()) and rng.random() < 0.7:
            return phase("lead", rounds, own=own, others=others)
        move = rng.choice(list(moves))
        return Phase(
            move, rounds, {name: rng.choice(values) for name, values in moves[move].items() if rng.random() < 0.4}
        )

    def _second(self, first: Phase, rounds: int) -> Phase:
        """Most often the lead passes to a rival."""
        if first.move == "lead" and "who" in self._repertoire.moves["lead"] and self._rng.random() < 0.7:
            return Phase("lead", rounds, {**first.settings, "who": 1 - int(first.settings.get("who", 0))})
        return self._phase(rounds)

    def resized(self, program: Program, factor: float) -> Program:
        return program.stretched(max(min(round(program.rounds * factor), self._campaign.max_rounds), 1))

    def neighbour(self, program: Program) -> Program:
        rng, options = self._rng, self._repertoire.options
        weights = (2, 2, 1, min(1.5 * len(options), 10), 6 * self._has_moves)
        [change] = rng.choices(("length", "size", "seed", "setting", "phase"), weights)
        if change == "length":
            return self.resized(program, rng.choice(_FACTORS))
        if change == "size":
            return replace(program, size=self._size())
        if change == "seed":
            return replace(program, seed=program.seed + 1)
        if change == "setting":
            [name] = rng.choices(list(options), [len(values) for values in options.values()])
            value = self._near(program.settings.get(name, options[name][0]), options[name])
            return replace(program, settings={**program.settings, name: value})
        index = rng.randrange(len(program.phases))
        if rng.random() < 0.5 or not all(self._repertoire.moves[part.move] for part in program.phases):
            return program.with_phases(index, self._phase(program.phases[index].rounds))
        return self.resized(mutated(program, self._repertoire, rng, 0, index), 1)

    def _near(self, value: SettingValue, values: Sequence[SettingValue]) -> SettingValue:
        """Most often a number next to this one."""
        ladder = sorted(each for each in values if not isinstance(each, str))
        if isinstance(value, str) or value not in ladder or self._rng.random() < 0.3:
            return self._rng.choice(values)
        return ladder[min(max(ladder.index(value) + self._rng.choice((-2, -1, 1, 2)), 0), len(ladder) - 1)]

    def rivals(self, program: Program) -> Iterator[Program]:
        """Programs that may show the same fault in fewer rounds, over all its runs."""
        yield from (self.resized(program, factor) for factor in (0.125, 0.4, 3))
        while True:
            yield self.neighbour(program)


class _DrawnProposer(Proposer):
    """For a strategy of the user's, whose games cannot be varied."""

    def __init__(self, repertoire: Repertoire, campaign: Campaign, rng: random.Random, has_moves: bool) -> None:
        super().__init__(repertoire, campaign, rng, has_moves)
        self._pool = [campaign.probe]
        if campaign.drawn is not None:
            steer(campaign.drawn, self._keep, rng.getrandbits(64), campaign.draws)

    def _keep(self, program: Program) -> float:
        self._pool.append(program)
        return 0.0

    def new(self, least_rounds: int, most_rounds: int) -> Program:
        return self._rng.choice(self._pool)

    def resized(self, program: Program, factor: float) -> Program:
        return program

    def neighbour(self, program: Program) -> Program:
        return self._rng.choice(self._pool)


def proposer_for(repertoire: Repertoire, campaign: Campaign, rng: random.Random, has_moves: bool) -> Proposer:
    return (Proposer if campaign.drawn is None else _DrawnProposer)(repertoire, campaign, rng, has_moves)
