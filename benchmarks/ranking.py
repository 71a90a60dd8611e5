"""The two ranking learners, against an opponent that makes every round a mistake until the order is known."""

from __future__ import annotations

import math
import sys
import time
from typing import Any

from regretproof import EfficientRanking, Ranking
from regretproof.adversaries.programs import Program, phase
from regretproof.adversaries.tournaments import TournamentOpponent

MOST_COUNTED = 30  # teams, for the learner that counts


def game(learner: Any, teams: int) -> tuple[int, float, float]:
    """The mistakes, and the learner's mean and longest CPU time in a round."""
    opponent, mistakes, times = TournamentOpponent(Program(teams, (phase("close", teams**2),))), 0, []
    while not opponent.finished():
        pair, start = opponent.show(), time.process_time()
        guess = learner.predict(*pair)
        spent, outcome = time.process_time() - start, opponent.answer(guess)
        start = time.process_time()
        learner.update(*pair, outcome)
        times.append(spent + time.process_time() - start)
        mistakes += guess != outcome
    return mistakes, sum(times) / len(times), max(times)


def main() -> None:
    print(f"{'K':>4} {'log2 K!':>8}  {'learner':<17} {'mistakes':>8} {'ms a round':>11} {'longest':>8}")
    for teams in map(int, sys.argv[1:] or (10, 30, 100)):
        for learner in [EfficientRanking(teams, seed=0), *([Ranking(teams)] if teams <= MOST_COUNTED else [])]:
            mistakes, mean, longest = game(learner, teams)
            row = f"{type(learner).__name__:<17} {mistakes:>8} {1000 * mean:>11.2f} {1000 * longest:>8.1f}"
            print(f"{teams:>4} {math.log2(math.factorial(teams)):>8.1f}  {row}", flush=True)


if __name__ == "__main__":
    main()
