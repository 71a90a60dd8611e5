"""Follow the leader. In its theorem J[t] is the expert that the learner plays after t rounds."""

from regretproof.adversaries.adapted_opponents import ANYTIME
from regretproof.adversaries.programs import Program, phase
from regretproof.algorithms.leaders import FollowTheLeader
from regretproof.games.expert_games import LeaderGame
from regretproof.properties.attack import Attack, From

ATTACK = Attack(
    LeaderGame,
    FollowTheLeader,
    ANYTIME,
    inputs=lambda game: {"N": game.arguments[0], "n": len(game.answers), "z": game.answers},
    outputs=lambda game: {
        "J": From(0, game.predictions.argmax(axis=1) + 1),
        "R": game.scores["R"][-1],
        "changes": game.scores["changes"][-1],
    },
    openings=[Program(2, (phase("contradict", 2**k),)) for k in range(9)],
    max_size=16,
    max_rounds=64,
    cases=250,
)
