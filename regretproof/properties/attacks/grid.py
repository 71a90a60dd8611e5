"""Hedge, with its experts read as the points of a grid and their total costs as values of a Lipschitz function."""

from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from regretproof.games.old_referee import Transcript
from regretproof.properties.attacks import hedge

_SLACK = 2.0**-30  # so that the hypotheses hold in exact arithmetic too


def _inputs(game: Transcript) -> dict[str, ArrayLike]:
    size, rounds = game.arguments
    totals = game.answers.sum(axis=0)
    slope, theta = size * np.abs(np.diff(totals)).max(initial=0), totals.argmin() / size
    best = (totals - slope * abs((np.arange(size) + 0.5) / size - theta)).max() + _SLACK
    return {
        "n": rounds,
        "z": game.answers,
        "eps": (1 + _SLACK) / (2 * size),
        "Lip": slope / rounds,
        "theta": theta,
        "best": best,
    }


ATTACK = replace(
    hedge.ATTACK,
    inputs=_inputs,
    outputs=lambda game: {
        "N": game.arguments[0],
        "p": game.predictions,
        "paid": game.scores["R"][-1] + game.scores["L"][-1],
    },
    parameters={},
    cases=100,
)
