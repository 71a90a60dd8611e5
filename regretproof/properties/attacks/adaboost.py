"""AdaBoost, against weak learners that are as bad as they may be."""

from regretproof.adversaries.boosting_and_zero_sum import WEAK_RULES
from regretproof.adversaries.programs import Program, phase
from regretproof.algorithms.adaboost import AdaBoost
from regretproof.games.boosting_and_zero_sum import BoostingGame
from regretproof.properties.attack import Attack

ATTACK = Attack(
    BoostingGame,
    AdaBoost,
    WEAK_RULES,
    inputs=lambda game: {"N": game.arguments[0], "n": len(game.answers), "right": game.answers},
    outputs=lambda game: {"d": game.scores["d"]},
    openings=[Program(64, (phase("barely", n, order="random"),)) for n in (1, 2, 4, 8, 16, 32)],
    max_size=16,
    max_rounds=12,
    exact_rounds=2,
    cases=60,
)
