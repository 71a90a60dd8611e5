"""Plays single games against the learner under audit, judges each, and keeps count."""

from __future__ import annotations

import zlib
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from regretproof.adversaries.programs import Program
from regretproof.algorithms.checks import Array
from regretproof.auditing.conformance import DOUBLE_PRECISION, Comparison
from regretproof.auditing.guarantee import Guarantee
from regretproof.auditing.results import Recipe
from regretproof.auditing.subjects import Subject
from regretproof.errors import InputError
from regretproof.games.referee import Game, IllegalPrediction, Opponent, Transcript, joined, play_in_blocks
from regretproof.problems import Problem
from regretproof.sandbox.calls import LearnerFailure
from regretproof.schema.witnesses import Fault, Moves


@dataclass
class GameOutcome:
    recipe: Recipe
    sizes: dict[str, int]
    fault: Fault | None = None
    left: Array = field(default_factory=lambda: np.zeros(0))  # the sides of the guarantee after each round
    right: Array = field(default_factory=lambda: np.zeros(0))
    scores: dict[str, float] = field(default_factory=dict)  # at the end
    overshoot: int = 0  # a round in which the regret passed the bound, though it fell back before the end
    distance: float = 0  # from the lecture's predictions, if they were compared
    opponent: Opponent | None = None  # as the game left it
    digest: int = 0  # of the predictions, if asked for
    moves: Moves | None = None  # if asked for

    @property
    def share(self) -> float:
        """How much of the bound the game used, at its worst."""
        with np.errstate(all="ignore"):
            return float(np.fmax.reduce(np.where(self.right > 0, self.left / self.right, 0), initial=0))


def work(size: int, rounds: int) -> int:
    """What a game costs, in rounds of a small one. Budgets are counted in this, and never in seconds."""
    return 8 + rounds + rounds * size // 256


def opponent_of(problem: Problem, recipe: Recipe) -> Opponent:
    if isinstance(recipe, Program):
        return problem.repertoire.opponent(recipe)
    try:
        opponent = problem.game.read(recipe)
        problem.game(*opponent.arguments)
    except KeyError as error:
        raise InputError(f"the game lacks {error}") from None
    except (TypeError, ValueError) as error:
        raise InputError(f"the game is not allowed: {error}") from None
    if not opponent.rounds:
        raise InputError("the game has no rounds")
    return opponent


class Bench:
    def __init__(self, problem: Problem, guarantee: Guarantee, subject: Subject, conform: bool = False) -> None:
        self.problem, self.guarantee, self.subject, self.conform = problem, guarantee, subject, conform
        self.strays = False  # it has been seen to differ from the lecture's algorithm
        self.games = self.rounds = self.work = 0
        self.reach: dict[str, int] = {}
        self._single = True

    def calibrate(self) -> GameOutcome:
        """Find in what precision the learner works, so that one in double precision is held to it."""
        self._single = True
        outcome = self.play(self.problem.campaign.probe)
        self._single = outcome.distance > DOUBLE_PRECISION
        return outcome

    def play(self, recipe: Recipe, *, digest: bool = False, record: bool = False) -> GameOutcome:
        opponent = opponent_of(self.problem, recipe)
        game = self.problem.game(*opponent.arguments)
        outcome = GameOutcome(recipe, {**game.constants, "n": opponent.rounds}, opponent=opponent)
        comparison = None
        if self.conform or not self.strays:
            comparison = Comparison(self.problem, opponent.arguments, opponent.rounds, self._single)
        learner, blocks, scores = _Counted(self.subject), [], []
        try:
            self.subject.start(*opponent.arguments)
            for block in play_in_blocks(game, learner, opponent, learner.run):
                scores.append(block.scores)
                if comparison:
                    comparison.follow(block)
                if digest:
                    outcome.digest = zlib.crc32(block.predictions.tobytes(), outcome.digest)
                if record:
                    blocks.append(block)
            self.subject.finish()
        except (IllegalPrediction, LearnerFailure) as error:
            outcome.fault = _fault(error, learner.asked)
        if scores:
            self._judge(outcome, game, {name: np.concatenate([part[name] for part in scores]) for name in game.scored})
        if comparison:
            outcome.distance = comparison.distance
            self.strays |= comparison.fault is not None
            if self.conform and comparison.fault:
                outcome.fault = comparison.fault
        if record and blocks:
            outcome.moves = self._moves(blocks, opponent)
        self.games, self.rounds = self.games + 1, self.rounds + learner.asked
        self.work += work(game.size, learner.asked)
        self.reach = {name: max(size, self.reach.get(name, 0)) for name, size in outcome.sizes.items()}
        return outcome

    def _moves(self, blocks: list[Transcript], opponent: Opponent) -> Moves | None:
        whole = joined(blocks)
        return self.problem.game.write(whole) if len(whole.answers) == opponent.rounds else None

    def _judge(self, outcome: GameOutcome, game: Game, scores: dict[str, Array]) -> None:
        outcome.left, outcome.right, broken = self.guarantee.measure(game, scores)
        outcome.scores = {name: column.item(-1) for name, column in scores.items()}
        if not broken or outcome.fault:
            return
        if game.fixed_horizon and broken[-1] != outcome.sizes["n"]:
            outcome.overshoot = broken[0]
            return
        round = broken[-1] if game.fixed_horizon else broken[0]
        small, large = self.guarantee.sides
        left, right = _told_apart(outcome.left[round - 1], outcome.right[round - 1])
        others = [name for name in game.scored[1:] if name in self.guarantee.claim.free]
        where = "".join(f", with {name} = {scores[name][round - 1]:.6g}" for name in others)
        message = f"after round {round}, {small} = {left} against the bound {large} = {right}{where}"
        outcome.fault = Fault("guarantee", message, round)


class _Counted:
    """Counts the rounds that the learner was asked for."""

    def __init__(self, subject: Subject) -> None:
        self.asked, self._subject, self.update = 0, subject, subject.update

    def predict(self, *shown: Any) -> Any:
        try:
            prediction = self._subject.predict(*shown)
        except LearnerFailure as failure:
            self._count(failure)
            raise
        self.asked += 1
        return prediction

    def run(
        self, shown: tuple[Array, ...], told: tuple[Array, ...], rounds: int, shape: tuple[int, ...]
    ) -> Iterator[Array]:
        last = self.asked + rounds
        try:
            for predictions in self._subject.run(shown, told, rounds, shape):
                self.asked += len(predictions)
                yield predictions
        except LearnerFailure as failure:
            if self.asked < last:
                self._count(failure)
            raise

    def _count(self, failure: LearnerFailure) -> None:
        self.asked += failure.call != "update"  # an update may be made only when the next round is asked for


def _fault(error: IllegalPrediction | LearnerFailure, round: int) -> Fault:
    if isinstance(error, IllegalPrediction):
        return Fault("illegal", f"in round {error.round}, {error.reason}", error.round)
    return Fault(error.kind, f"in round {round}, {error.message}" if round else error.message, round, error.trace)


def _told_apart(left: float, right: float) -> tuple[str, str]:
    digits = next((digits for digits in range(4, 17) if f"{left:.{digits}g}" != f"{right:.{digits}g}"), 4)
    return f"{left:.{digits}g}", f"{right:.{digits}g}"
