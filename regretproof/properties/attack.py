"""What `certify` plays for a theorem with an `attack` line: a problem, and the names that it binds."""

from __future__ import annotations

import math
import random
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from regretproof.adversaries.programs import Program
from regretproof.bounds import library
from regretproof.errors import InputError
from regretproof.games.core_forms import at_one_outcome, is_about_laws
from regretproof.games.evaluation import Values
from regretproof.language.plain.prooffile import Line, ProofFile
from regretproof.problems import Problem
from regretproof.prover.kernel.wide.definitions import check_wide_definitions

_STANDING_SIZE, _STANDING_ROUNDS = 16, 200  # to which a problem's standing games are cut, since `audit` goes further
_STANDING_SHARE = 3  # one in this many of them is played


class From(NamedTuple):
    """An array whose first index counts from `first` in the theorem."""

    first: int
    values: ArrayLike


Named = Mapping[str, ArrayLike | From]  # numbers and arrays under a theorem's names. Arrays count from 1


@dataclass(frozen=True)
class Attack:
    problem: Problem  # the rules, the learner and the opponents
    # The names that a theorem gets from a game. Each is one of the game's own, a score, or one of `further`.
    inputs: str
    outputs: str = ""  # what the learner did. Each must agree with the theorem's definition of that name, if it has one
    further: Callable[[Values], Named] = lambda game: {}
    # Keyword arguments of the learner, with values to try where the theorem leaves that name as an input.
    # The learner's own choice is tried too, so it must have an attribute of that name.
    parameters: Mapping[str, Sequence[float]] = field(default_factory=dict)
    # What holds in every game, about a function: its equation, and the hypotheses and definitions that it meets.
    facts: Sequence[str] = ()
    openings: Sequence[Program] = ()  # strong games, smallest first, that are always played
    along: str = "n"  # the size that the openings vary
    max_size: int = 32  # of the games that Hypothesis draws
    max_rounds: int = 128
    exact_rounds: float = math.inf  # longer games leave near-ties unsettled, where exact values nest too deeply
    cases: int = 200  # games drawn by Hypothesis
    is_its_own = False  # the problem was made from the theorem, so the audit judges its claim and its learner too

    def playable(self, proof: ProofFile) -> list[Line]:
        """The theorem's lines, as far as they can be judged on one game."""
        return proof.lines

    def has_its_lines_judged(self, program: Program) -> bool:
        return True

    def standing_games(self, seed: int) -> list[Program]:
        return list(self.openings)


class OwnAttack(Attack):
    """For an `attack` line that is a protocol. Our learner plays only the library's line and definitions."""

    is_its_own = True

    def __init__(self, proof: ProofFile) -> None:
        ours = library.theorem(proof.id) if proof.id in library.paths() else None
        is_ours = ours and ours.attack == proof.attack and ours.formulas("define") == proof.formulas("define")
        problem = Problem.of_the_library(proof) if is_ours else Problem(proof)
        rules = problem.rules

        def arrays(game: Values) -> Named:
            return {name: From(rules.origin(name, game)[0], value) for name, value in game.items() if np.ndim(value)}

        names = " ".join([*rules.inputs, *rules.draws])
        super().__init__(problem, names, further=arrays, max_size=6, max_rounds=12, exact_rounds=3, cases=60)

    def has_its_lines_judged(self, program: Program) -> bool:
        """Only in a small game, and only if the definitions give each name one value, as a proof needs them to."""
        try:
            check_wide_definitions(self.problem.rules.proof.formulas("define"))
        except InputError:
            return False
        return program.rounds <= self.max_rounds and program.size <= self.max_size

    def playable(self, proof: ProofFile) -> list[Line]:
        """The opponent and the referee see to the laws, so what is drawn is an input like any other."""
        lines = self.problem.rules.proof.lines
        kept = [line for line in lines if not (line.kind in ("assume", "define") and is_about_laws(line.formula))]
        return [x if is_about_laws(x.formula) else replace(x, formula=at_one_outcome(x.formula)) for x in kept]

    def standing_games(self, seed: int) -> list[Program]:
        campaign, largest = self.problem.campaign, max(_STANDING_SIZE, self.problem.repertoire.least_size)
        return [
            replace(program.stretched(min(program.rounds, _STANDING_ROUNDS)), size=min(program.size, largest))
            for program in list(campaign.openings(campaign, random.Random(seed)))[::_STANDING_SHARE]
        ]
