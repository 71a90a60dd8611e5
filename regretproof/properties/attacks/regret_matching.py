"""Regret matching. In its theorem p[t] is what the learner plays after t rounds."""

from regretproof.adversaries.adapted_opponents import ANYTIME
from regretproof.algorithms.regret_matching import RegretMatching
from regretproof.games.expert_games import AnytimeGame
from regretproof.properties.attack import Attack, From, alternate_then_lead

ATTACK = Attack(
    AnytimeGame,
    RegretMatching,
    ANYTIME,
    inputs=lambda game: {"N": game.arguments[0], "n": len(game.answers), "z": game.answers},
    outputs=lambda game: {"p": From(0, game.predictions), "R": game.scores["R"][-1]},
    openings=alternate_then_lead((2, 4, 8, 16, 32, 64)),
    max_size=12,
    max_rounds=24,
    cases=60,
)
