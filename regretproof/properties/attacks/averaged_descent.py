"""Gradient descent on one convex function: the greatest of the linear functions whose gradients it was given."""

from dataclasses import replace

from numpy.typing import ArrayLike

from regretproof.adversaries.gradients import FUNCTIONS, with_length
from regretproof.adversaries.programs import Program, phase
from regretproof.algorithms.perceptron import widest_direction
from regretproof.games.old_referee import Transcript
from regretproof.properties.attacks import gradient_descent

_FACTS = [
    "x[t] in reals(d) for t in 1..n",
    "convex(f)",
    "g[t] = grad(f, x[t]) for t in 1..n",
    "f(y) = max(dot(g[t], y) for t in 1..n) for y in reals(d)",
]


def _inputs(game: Transcript) -> dict[str, ArrayLike]:
    best = with_length(-widest_direction(game.answers), game.arguments[2])
    return gradient_descent.moves(game) | {"u": best}


ATTACK = replace(
    gradient_descent.ATTACK,
    opponents=FUNCTIONS,
    inputs=_inputs,
    facts=_FACTS,
    outputs=lambda game: {"x": game.predictions, "mean": game.predictions.mean(axis=0)},
    openings=[Program(32, (phase("slope", 2**k),), {"linear": kind}) for k in range(6) for kind in ("the axes", "one")],
)
