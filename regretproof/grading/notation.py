"""How a game of each problem is written down. The referee's record of one small game shows it."""

from __future__ import annotations

import inspect
from dataclasses import dataclass
from functools import cache

import numpy as np

from regretproof.errors import InputError
from regretproof.games.referee import play
from regretproof.problems import find


@dataclass(frozen=True)
class Notation:
    columns: tuple[str, ...]  # what a round's line holds: a row of numbers, and perhaps one more number
    settings: tuple[str, ...]  # what is fixed for the whole game, such as beta
    bits: bool  # a round has only 0 and 1, which may be run together
    names: tuple[str, ...]  # the sizes and scores that a question may speak of
    integers: tuple[str, ...]


@cache
def notation(name: str) -> Notation:
    problem = find(name)
    if "seed" in inspect.signature(problem.learner).parameters:
        raise InputError(f"the learner of {name} draws at random, so one written game forces no score")
    opponent = problem.repertoire.opponent(problem.campaign.probe)
    transcript = play(problem.game, problem.learner, opponent)
    moves = problem.game.write(transcript)
    columns = tuple(key for key, value in moves.items() if isinstance(value, list))
    entries = np.asarray(moves[columns[0]])
    sizes = tuple(dict.fromkeys([*problem.game(*opponent.arguments).constants, "n"]))
    counts = [score for score in problem.game.scored if transcript.scores[score].dtype.kind == "i"]
    return Notation(
        columns,
        tuple(key for key in moves if key not in columns),
        entries.dtype.kind == "i" and set(entries.flat) == {0, 1},
        (*sizes, *problem.game.scored),
        (*sizes, *counts),
    )
