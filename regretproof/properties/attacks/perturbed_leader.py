"""Follow the perturbed leader. Its theorem takes the law p as an input, and cites two facts that are tested on it."""

from dataclasses import replace

from numpy.typing import ArrayLike

from regretproof.adversaries.adapted_opponents import UNIT_ETA, summing_to_one
from regretproof.adversaries.programs import Program, phase
from regretproof.algorithms.leaders import PerturbedLeader
from regretproof.games.expert_games import PerturbedGame
from regretproof.games.old_referee import OldOpponent, Transcript
from regretproof.properties.attack import Attack, alternate_then_lead

# One cited fact is often an equality. This share of the uniform law keeps rounding on the true side of it.
_UNIFORM_SHARE = 2.0**-36


def _with_a_free_round(program: Program) -> OldOpponent:
    """The theorem also needs the law after the last round."""
    opponent: OldOpponent = UNIT_ETA.opponent(replace(program, phases=(*program.phases, phase("level", 1, cost=-1))))
    return opponent


def _inputs(game: Transcript) -> dict[str, ArrayLike]:
    size, eta = game.arguments
    law = summing_to_one((1 - _UNIFORM_SHARE) * game.predictions + _UNIFORM_SHARE / size)
    return {"N": size, "eta": eta, "n": len(law) - 1, "z": game.answers[:-1], "p": law}


ATTACK = Attack(
    PerturbedGame,
    PerturbedLeader,
    replace(UNIT_ETA, opponent=_with_a_free_round),
    inputs=_inputs,
    outputs=lambda game: {"R": game.scores["R"][-1]},
    openings=alternate_then_lead((2, 4, 8, 16, 32, 64, 128)),
    max_size=16,
    max_rounds=64,
    cases=200,
)
