"""Hedge from a prior, against opponents that favour the expert it trusts least."""

from dataclasses import replace

from regretproof.adversaries.adapted_opponents import PRIOR
from regretproof.adversaries.programs import Program, phase
from regretproof.algorithms.hedge_variants import PriorHedge
from regretproof.games.expert_games import PriorGame
from regretproof.properties.attack import Attack

# The expert of least prior draws level, holds that for a while, and then wins.
_PHASES = [(phase("lead", 46), phase("alternate", n - 76), phase("lead", 30)) for n in (128, 256, 512)]
_OPENINGS = [Program(2, (phase("lead", n),)) for n in (2, 4, 8, 16, 32, 64)] + [Program(2, part) for part in _PHASES]

ATTACK = Attack(
    PriorGame,
    PriorHedge,
    PRIOR,
    inputs=lambda game: {
        "N": len(game.arguments[0]),
        "n": len(game.answers),
        "r": game.arguments[0],
        "eta": game.arguments[1],
        "z": game.answers,
    },
    outputs=lambda game: {"p": game.predictions},
    openings=[replace(program, settings={"eta": 0.05}) for program in _OPENINGS],
    cases=200,
)
