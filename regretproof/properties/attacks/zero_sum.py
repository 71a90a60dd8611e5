"""Two copies of Hedge, playing a matrix game against each other."""

from numpy.typing import ArrayLike

from regretproof.adversaries.boosting_and_zero_sum import MATRICES
from regretproof.adversaries.programs import Program, phase
from regretproof.algorithms.zero_sum import SelfPlay
from regretproof.games.boosting_and_zero_sum import MatrixGame
from regretproof.games.old_referee import Transcript
from regretproof.properties.attack import Attack


def _inputs(game: Transcript) -> dict[str, ArrayLike]:
    payments, rounds = game.arguments
    return {"N": payments.shape[0], "K": payments.shape[1], "n": rounds, "A": payments}


def _outputs(game: Transcript) -> dict[str, ArrayLike]:
    rows = len(game.arguments[0])
    return {"p": game.predictions[:, :rows], "q": game.predictions[:, rows:], "gap": game.scores["gap"][-1]}


ATTACK = Attack(
    MatrixGame,
    SelfPlay,
    MATRICES,
    inputs=_inputs,
    outputs=_outputs,
    openings=[Program(2, (phase("pay", 2**k),)) for k in range(7)],
    max_size=6,
    max_rounds=12,
    exact_rounds=2,
    cases=90,
)
