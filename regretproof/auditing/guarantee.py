"""The claim that a learner is held to: its theorem's `show` line, or a statement of the user's."""

from __future__ import annotations

from collections.abc import Mapping
from fractions import Fraction

import numpy as np

from regretproof.algorithms.checks import Array
from regretproof.errors import InputError
from regretproof.games.referee import Game
from regretproof.language.plain.parser import parse_formula
from regretproof.logic.terms import subterms
from regretproof.problems import Problem
from regretproof.prover.numeric.arrays import Batch, quiet
from regretproof.prover.numeric.exact import Exact, source_of
from regretproof.prover.numeric.reals import UndefinedError
from regretproof.prover.numeric.symbolic import NotSureError
from regretproof.prover.numeric.tables import ValueTable


class Guarantee:
    """An inequality, perhaps under a condition, in the game's scores and constants and the number of rounds n."""

    def __init__(self, problem: Problem, statement: str | None = None) -> None:
        game = problem.game(*problem.repertoire.opponent(problem.campaign.probe).arguments)
        names = {"n", *game.constants, *game.scored}
        if statement is None:
            self.claim = problem.claim()
        else:
            self.claim = parse_formula(statement, {"n", *game.constants})
        if unknown := self.claim.free - names or {term.name for term in subterms(self.claim) if term.op == "at"}:
            raise InputError(
                f"a bound may use the numbers {', '.join(sorted(names))}, not {', '.join(sorted(unknown))}"
            )
        relation = self.claim.args[1] if self.claim.op == "implies" else self.claim
        if relation.op not in ("<=", "<", ">=", ">") or game.scored[0] not in relation.free:
            raise InputError(f"a bound must be one inequality about {game.scored[0]}, perhaps after `implies`")
        self.sides = relation.args if "<" in relation.op else relation.args[::-1]  # the smaller one first
        self.ever_defined = False

    @quiet
    def measure(self, game: Game, scores: Mapping[str, Array]) -> tuple[Array, Array, list[int]]:
        """Both sides after each round, and the first and the last round in which the claim is certainly false.

        Where the learner is told the horizon, n is that horizon in every round, and only the last round counts.
        """
        rounds = np.arange(1, len(scores[game.scored[0]]) + 1)
        values = {"n": rounds, **{name: np.array([size]) for name, size in game.constants.items()}, **scores}
        left, right = (self._batch(values, len(rounds)).values(side) for side in self.sides)
        self.ever_defined |= bool(np.isfinite(left[-1] - right[-1]))
        if not (left >= right).any():
            return left, right, []
        values[game.scored[0]] = values[game.scored[0]] - game.allowance * rounds
        suspects = np.flatnonzero(self._batch(values, len(rounds)).values(self.claim) == 0).tolist()
        return left, right, [t + 1 for t in suspects[:1] + suspects[-1:] if self._false_at(values, t)]

    def _batch(self, values: Mapping[str, Array], count: int) -> Batch:
        return Batch(count, {name: ValueTable(column.astype(float)) for name, column in values.items()})

    def _false_at(self, values: Mapping[str, Array], index: int) -> bool:
        """In exact or ball arithmetic, so that a bound that is just attained is never taken for broken."""
        source = source_of({name: Fraction(column.item(index % len(column))) for name, column in values.items()})
        try:
            return not Exact(source).truth(self.claim)
        except (NotSureError, UndefinedError):
            return False
