"""Exponential weights, against opponents that choose advice and outcomes."""

from regretproof.adversaries.costs import ADVICE
from regretproof.algorithms.exponential_weights import ExponentialWeights
from regretproof.games.regret_games import AdviceGame
from regretproof.properties.attack import Attack, alternate_then_lead

ATTACK = Attack(
    AdviceGame,
    ExponentialWeights,
    ADVICE,
    inputs=lambda game: {"N": game.arguments[0], "n": game.arguments[1], "x": game.shown[0], "y": game.answers},
    outputs=lambda game: {"p": game.predictions, "R": game.scores["R"][-1]},
    parameters={"eta": (None, 1, 0.25, 0.05, 2)},
    openings=alternate_then_lead(),
)
