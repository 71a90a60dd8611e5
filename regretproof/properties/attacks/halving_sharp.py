"""The one game of `halving-sharp`, at each size, played by the real Halving. A program's size is its n."""

from dataclasses import replace

from regretproof.adversaries.programs import Program, phase
from regretproof.adversaries.votes import VOTES
from regretproof.algorithms.halving import Halving
from regretproof.games.mistake_games import HalvingGame
from regretproof.properties.attack import Attack


def _halves(program: Program) -> Program:
    return Program(2**program.size, (phase("split", program.size, fallen="follow", outcome="minority"),))


ATTACK = Attack(
    HalvingGame,
    Halving,
    replace(VOTES.only("split", _halves), greatest_size=10),
    inputs=lambda game: {"n": len(game.answers)},
    outputs=lambda game: {
        "N": game.arguments[0],
        "f": game.shown[0],
        "guess": game.predictions,
        "M": game.scores["M"][-1],
    },
    openings=[Program(n, (phase("split", n),)) for n in range(1, 11)],
    max_size=4,
    cases=1,  # the openings are all the games there are
)
