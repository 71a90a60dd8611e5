"""Hedge with a step that shrinks from round to round."""

from regretproof.adversaries.adapted_opponents import ANYTIME
from regretproof.algorithms.hedge_variants import AnytimeHedge
from regretproof.games.expert_games import AnytimeGame
from regretproof.properties.attack import Attack, alternate_then_lead

ATTACK = Attack(
    AnytimeGame,
    AnytimeHedge,
    ANYTIME,
    inputs=lambda game: {"N": game.arguments[0], "n": len(game.answers), "z": game.answers},
    outputs=lambda game: {"p": game.predictions, "R": game.scores["R"][-1]},
    openings=alternate_then_lead((2, 4, 8, 16, 32, 64, 128, 256)),
    cases=100,
)
