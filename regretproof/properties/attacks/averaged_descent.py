"""Gradient descent on one convex function: the greatest of the linear functions whose gradients it was given."""

from dataclasses import replace

from numpy.typing import ArrayLike

from regretproof.adversaries.gradients import FUNCTIONS, with_length
from regretproof.adversaries.programs import Program, phase
from regretproof.algorithms.gradient_descent import GradientDescent
from regretproof.algorithms.perceptron import widest_direction
from regretproof.games.referee import FixedOpponent, Transcript, play
from regretproof.games.vector_games import DescentGame
from regretproof.properties.attacks import gradient_descent

_SLACK = 1e-10  # so that the hypotheses hold in exact arithmetic too


def _inputs(game: Transcript) -> dict[str, ArrayLike]:
    # The function is taken at the theorem's points. A learner that strays from them then disagrees, and is not skipped.
    gradients = game.answers
    points = play(DescentGame, GradientDescent, FixedOpponent(game.arguments, (), gradients)).predictions
    best, at_mean = with_length(-widest_direction(gradients), game.arguments[2]), gradients @ points.mean(axis=0)
    return gradient_descent.moves(game) | {
        "u": best,
        "F": (gradients * points).sum(axis=1),
        "Fu": (gradients @ best).max() + _SLACK,
        "Fmean": at_mean.max() - _SLACK,
        "h": gradients[at_mean.argmax()],
    }


ATTACK = replace(
    gradient_descent.ATTACK,
    opponents=FUNCTIONS,
    inputs=_inputs,
    outputs=lambda game: {"x": game.predictions, "mean": game.predictions.mean(axis=0)},
    openings=[Program(32, (phase("slope", 2**k),), {"linear": kind}) for k in range(6) for kind in ("the axes", "one")],
)
