"""Hedge, against opponents that choose costs."""

from regretproof.adversaries.costs import HEDGE
from regretproof.algorithms.hedge import Hedge
from regretproof.games.regret_games import HedgeGame
from regretproof.properties.attack import Attack, alternate_then_lead

ATTACK = Attack(
    HedgeGame,
    Hedge,
    HEDGE,
    inputs=lambda game: {"N": game.arguments[0], "n": game.arguments[1], "z": game.answers},
    outputs=lambda game: {"p": game.predictions, "R": game.scores["R"][-1]},
    parameters={"eta": (None, 1, 0.25, 0.05, 2)},
    openings=alternate_then_lead(),
)
