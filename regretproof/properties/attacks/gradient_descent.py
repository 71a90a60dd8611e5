"""Online gradient descent, compared with the best point of the ball."""

from numpy.typing import ArrayLike

from regretproof.adversaries.gradients import GRADIENTS, with_length
from regretproof.adversaries.programs import Program, phase
from regretproof.algorithms.gradient_descent import GradientDescent
from regretproof.games.old_referee import Transcript
from regretproof.games.vector_games import DescentGame
from regretproof.properties.attack import Attack


def moves(game: Transcript) -> dict[str, ArrayLike]:
    return {**dict(zip(("d", "n", "D", "G"), game.arguments, strict=True)), "g": game.answers}


ATTACK = Attack(
    DescentGame,
    GradientDescent,
    GRADIENTS,
    inputs=lambda game: moves(game) | {"u": with_length(-game.answers.sum(axis=0), game.arguments[2])},
    outputs=lambda game: {"x": game.predictions, "R": game.scores["R"][-1]},
    openings=[Program(3, (phase(move, 2**k),)) for k in range(7) for move in ("sideways", "steady")],
    max_size=8,
    max_rounds=24,
    exact_rounds=3,
    cases=100,
)
