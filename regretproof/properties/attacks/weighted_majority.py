"""Weighted Majority, against opponents that contradict it."""

from regretproof.adversaries.adapted_opponents import BITS
from regretproof.adversaries.programs import Program, phase
from regretproof.algorithms.weighted_majority import WeightedMajority
from regretproof.games.expert_games import MajorityGame
from regretproof.properties.attack import Attack

ATTACK = Attack(
    MajorityGame,
    WeightedMajority,
    BITS,
    inputs=lambda game: {
        "N": game.arguments[0],
        "beta": game.arguments[1],
        "n": len(game.answers),
        "f": game.shown[0],
        "y": game.answers,
    },
    outputs=lambda game: {"guess": game.predictions, "M": game.scores["M"][-1], "m": game.scores["m"][-1]},
    openings=[Program(2, (phase("contradict", 2**k - 1),), {"beta": 0.9}) for k in range(1, 9)],
    max_size=16,
    max_rounds=48,
    cases=100,
)
