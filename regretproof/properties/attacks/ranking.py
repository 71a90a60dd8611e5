"""The ranking learner, which counts orders, against a theorem that lists every order as an expert."""

from itertools import permutations

import numpy as np
from numpy.typing import ArrayLike

from regretproof.adversaries.matches import MATCHES
from regretproof.adversaries.programs import Program, phase
from regretproof.algorithms.ranking import Ranking
from regretproof.games.mistake_games import RankingGame
from regretproof.games.old_referee import Transcript
from regretproof.properties.attack import Attack


def _inputs(game: Transcript) -> dict[str, ArrayLike]:
    [teams], (first, second) = game.arguments, game.shown
    places = np.array(list(permutations(range(teams)))).T
    advice = places[first] < places[second]
    best = 1 + (advice == game.answers[:, None]).all(axis=0).argmax()
    return {"K": teams, "N": advice.shape[1], "n": len(advice), "f": advice, "y": game.answers, "best": best}


ATTACK = Attack(
    RankingGame,
    Ranking,
    MATCHES,
    inputs=_inputs,
    outputs=lambda game: {"guess": game.predictions, "M": game.scores["M"][-1]},
    openings=[Program(K, (phase("ask", 2 * K),)) for K in range(2, 8)],
    along="K",
    max_size=5,
    max_rounds=12,
)
