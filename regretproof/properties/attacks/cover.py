"""Cover's forecaster, against opponents that fix the advice and choose the outcomes."""

from regretproof.adversaries.costs import COVER
from regretproof.algorithms.cover import Cover
from regretproof.games.regret_games import CoverGame
from regretproof.properties.attack import Attack, alternate_then_lead

ATTACK = Attack(
    CoverGame,
    Cover,
    COVER,
    inputs=lambda game: {
        "N": game.arguments[0].shape[1],
        "n": len(game.answers),
        "f": game.arguments[0],
        "y": game.answers,
    },
    outputs=lambda game: {"q": game.predictions, "R": game.scores["R"][-1]},
    parameters={"eta": (None, 1, 0.25, 0.05, 2)},
    openings=alternate_then_lead(),
)
