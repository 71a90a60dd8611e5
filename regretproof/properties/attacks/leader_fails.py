"""The one game of `leader-fails`, at each length, played by the real follow-the-leader."""

from dataclasses import replace

from regretproof.adversaries.adapted_opponents import ANYTIME
from regretproof.adversaries.programs import Program, phase
from regretproof.algorithms.leaders import FollowTheLeader
from regretproof.games.expert_games import LeaderGame
from regretproof.properties.attack import Attack


def _seesaw(program: Program) -> Program:
    return Program(2, (phase("alternate", program.rounds, start="gently"),))


ATTACK = Attack(
    LeaderGame,
    FollowTheLeader,
    replace(ANYTIME.only("alternate", _seesaw), least_size=2, greatest_size=2),
    inputs=lambda game: {"n": len(game.answers)},
    outputs=lambda game: {
        "cost": game.answers[:, 0],
        "c": (game.predictions * game.answers).sum(axis=1),
        "R": game.scores["R"][-1],
    },
    cases=100,
)
