"""Halving, against opponents that split the vote."""

from regretproof.adversaries.programs import Program, phase
from regretproof.adversaries.votes import VOTES
from regretproof.algorithms.halving import Halving
from regretproof.games.mistake_games import HalvingGame
from regretproof.properties.attack import Attack

ATTACK = Attack(
    HalvingGame,
    Halving,
    VOTES,
    inputs=lambda game: {
        "N": game.arguments[0],
        "n": len(game.answers),
        "K": game.scores["K"][-1],
        "f": game.shown[0],
        "y": game.answers,
        "perfect": (game.shown[0] == game.answers[:, None]).all(axis=0),
    },
    outputs=lambda game: {"guess": game.predictions, "M": game.scores["M"][-1]},
    openings=[Program(N, (phase("split", N.bit_length()),)) for N in (1, 2, 3, 4, 7, 8, 15, 16, 31, 32, 64, 128, 256)],
    along="N",
    max_size=64,
    max_rounds=12,
)
