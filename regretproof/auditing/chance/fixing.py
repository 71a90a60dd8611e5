"""Games whose moves are all fixed in advance, but for the coins of their random inputs."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

import numpy as np

from regretproof.adversaries.programs import NOISE_ON, NOISY_ENTRIES, Program
from regretproof.auditing.chance.two_points import Laws
from regretproof.games.evaluation import Values
from regretproof.games.opponents import FixedOpponent, Opponent
from regretproof.games.rules import Rules

if TYPE_CHECKING:
    from regretproof.auditing.chance.sampling import LawChooser

_NOISE = 1 << 21  # sets the stream of the coins apart from others of the same seed
_SPREADS = (1, 1, 0, 1, 0.5, 1)  # of the noise, as shares of the most that is allowed. A program's seed picks one


@dataclass(frozen=True)
class FixedGame:
    """`values` has every input, and the mean of each one that has a law.

    `program` makes these moves whatever the learner does, if there is such a program.
    """

    values: Values
    laws: Laws = field(default_factory=dict)
    program: Program | None = None

    @staticmethod
    def of_moves(rules: Rules, played: Values) -> FixedGame:
        """The opponent's part in a finished game."""
        return FixedGame({name: played[name] for name in rules.inputs if name in played})

    def comparators(self, rules: Rules) -> Values:
        """The inputs that no call is shown."""
        hidden = {name for name, each in rules.inputs.items() if each.role == "hindsight"} - self.laws.keys()
        return {name: value for name, value in self.values.items() if name in hidden}

    def opponent(self, rules: Rules, seed: int) -> Opponent:
        rng, drawn = np.random.default_rng([seed, _NOISE]), {}
        for name, law in sorted(self.laws.items()):
            table = np.where(rng.random(law.chance.shape) < law.chance, law.heads, law.tails)
            drawn[name] = table.astype(np.int64) if rules.inputs[name].integer else table
        return FixedOpponent(rules, self.values | drawn)


def without_noise(program: Program) -> Program:
    return replace(program, seed=program.seed - program.seed % len(_SPREADS) + _SPREADS.index(0))


def in_advance(program: Program, opponent: Opponent, law_chooser: LawChooser | None) -> FixedGame | None:
    """The game of a program, from its unused opponent. None if it must see a prediction.

    Raises UnmetHypothesis if no law is found for a random input.
    """
    blocks, rounds = [], 0
    while rounds < opponent.rounds:
        block = opponent.settled()
        if block is None:
            return None
        blocks.append(block)
        rounds += len(next(iter(block.values()))) if block else opponent.rounds
    values = opponent.fixed | {name: np.concatenate([block[name] for block in blocks]) for name in blocks[0]}
    spread, entries = _SPREADS[program.seed % len(_SPREADS)], program.settings.get(NOISE_ON, NOISY_ENTRIES[0])
    laws = law_chooser.laws(values, spread, program.seed, str(entries)) if law_chooser else {}
    return FixedGame(values | {name: law.mean for name, law in laws.items()}, laws, program)
