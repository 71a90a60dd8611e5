"""The Perceptron, held to the widest margin that the points of the game allow."""

from numpy.typing import ArrayLike

from regretproof.adversaries.gradients import with_length
from regretproof.adversaries.points import POINTS
from regretproof.adversaries.programs import Program, phase
from regretproof.algorithms.perceptron import Perceptron, widest_direction
from regretproof.games.old_referee import Transcript
from regretproof.games.vector_games import PerceptronGame
from regretproof.properties.attack import Attack


def _inputs(game: Transcript) -> dict[str, ArrayLike]:
    [points], labels = game.shown, game.answers
    signed = points * labels[:, None]
    u, radius = with_length(widest_direction(signed), 1), game.scores["D"][-1]
    gamma = (signed @ u).min() - 1e-12 * radius
    return {"d": len(u), "n": len(labels), "x": points, "y": labels, "u": u, "gamma": gamma, "D": radius}


ATTACK = Attack(
    PerceptronGame,
    Perceptron,
    POINTS,
    inputs=_inputs,
    outputs=lambda game: {"wrong": game.predictions != game.answers, "M": game.scores["M"][-1]},
    openings=[Program(d, (phase("axes", d),)) for d in (1, 2, 3, 4, 8, 16, 32)],
    along="d",
    max_size=8,
    max_rounds=32,
    cases=130,
)
