"""Randomised Weighted Majority, against opponents that choose costs in [0, 1]."""

from regretproof.adversaries.adapted_opponents import UNIT_BETA
from regretproof.algorithms.hedge_variants import RandomisedWeightedMajority
from regretproof.games.expert_games import RandomisedMajorityGame
from regretproof.properties.attack import Attack, alternate_then_lead

ATTACK = Attack(
    RandomisedMajorityGame,
    RandomisedWeightedMajority,
    UNIT_BETA,
    inputs=lambda game: {"N": game.arguments[0], "beta": game.arguments[1], "n": len(game.answers), "z": game.answers},
    outputs=lambda game: {"p": game.predictions, "paid": game.scores["paid"][-1], "m": game.scores["m"][-1]},
    openings=alternate_then_lead((2, 4, 8, 16, 32, 64, 128, 256)),
    cases=100,
)
