"""How a game of each problem is written down. The referee's record of one small game shows it."""

from __future__ import annotations

import inspect
from dataclasses import dataclass
from functools import cache

import numpy as np

from regretproof.auditing.subjects import InProcess
from regretproof.errors import InputError
from regretproof.games.referee import play
from regretproof.problems import find
from regretproof.problems.builtin import BuiltinProblem
from regretproof.problems.catalogue import CATALOGUE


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
    if not isinstance(problem, BuiltinProblem):
        raise InputError(f"a game can be written down only for one of {', '.join(CATALOGUE)}")
    if "seed" in inspect.signature(problem.learner).parameters:
        raise InputError(f"the learner of {name} draws at random, so one written game forces no score")
    values = play(problem.rules, InProcess(problem.learner), problem.opponent(problem.campaign.probe))
    moves, names = problem.write(values), tuple(problem.numbers(values))
    columns = tuple(key for key, value in moves.items() if isinstance(value, list))
    entries = np.asarray(moves[columns[0]])
    return Notation(
        columns,
        tuple(key for key in moves if key not in columns),
        entries.dtype.kind == "i" and set(entries.flat) == {0, 1},
        names,
        tuple(filter(problem.rules.is_integer, names)),
    )
