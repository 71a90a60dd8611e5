"""Plays single games against the learner under audit, judges each, and keeps count."""

from __future__ import annotations

import zlib
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from regretproof.adversaries.programs import Program
from regretproof.algorithms.checks import Array
from regretproof.auditing.chance.draws import departure
from regretproof.auditing.chance.fixing import FixedGame, in_advance
from regretproof.auditing.chance.two_points import Laws
from regretproof.auditing.conformance import DOUBLE_PRECISION, Comparison
from regretproof.auditing.scoring import Scorer
from regretproof.auditing.subjects import OurLearner, Subject
from regretproof.errors import InputError
from regretproof.games.evaluation import UnknownSizeError, Values
from regretproof.games.guarantee import Guarantee
from regretproof.games.legality import IllegalPrediction
from regretproof.games.opponents import Opponent
from regretproof.games.referee import Referee, Understudy
from regretproof.games.rules import UnmetHypothesis
from regretproof.problems.problem import Problem, Recipe
from regretproof.prover.numeric.tables import ArrayTooLargeError
from regretproof.sandbox.calls import LearnerFailure
from regretproof.schema.witnesses import Fault, Moves

if TYPE_CHECKING:
    from regretproof.auditing.chance.sampling import LawChooser

_DRAWS = 1 << 20  # sets the stream of the draws apart from those that an opponent makes of the same seed

_LONG_GAME = 2000  # rounds


@dataclass
class GameOutcome:
    recipe: Recipe | FixedGame
    sizes: dict[str, int]
    fault: Fault | None = None
    left: Array = field(default_factory=lambda: np.zeros(0))  # the sides of the guarantee after each round
    right: Array = field(default_factory=lambda: np.zeros(0))
    overshoot: int = 0  # a round in which the regret passed the bound, though it fell back before the end
    distance: float = 0  # from the lecture's predictions, if they were compared
    opponent: Opponent | None = None  # as the game left it
    digest: int = 0  # of the predictions, if asked for
    moves: Moves | None = None  # if asked for
    # If asked for: every input, with the predictions and the draws as far as the learner made legal ones.
    values: Values | None = None
    unjudged: str = ""  # why the game counts for nothing, such as a hypothesis that it does not meet
    closeness: float | None = None  # in place of its own share, as when it stands for many runs
    finding: object = None  # its own account of the fault, from a bench that judges more than the guarantee
    seed: int = 0  # of the referee's draws

    @property
    def share(self) -> float:
        """How much of the bound the game used, at its worst."""
        return share_of(self.left, self.right) if self.closeness is None else self.closeness


def share_of(left: Array, right: Array) -> float:
    with np.errstate(all="ignore"):
        return float(np.fmax.reduce(np.where(right > 0, left / right, 0), initial=0))


def work_of(sizes: dict[str, int], rounds: int) -> int:
    return work(max(list(sizes.values())[:-1], default=1), rounds)


def work(size: int, rounds: int) -> int:
    """What a game costs, in rounds of a small one. Budgets are counted in this, and never in seconds."""
    return 8 + rounds + rounds * size // 256


class Bench:
    """With no subject, the theorem's definitions play."""

    def __init__(self, problem: Problem, subject: Subject | None, conform: bool = False) -> None:
        self.problem, self._subject, self.conform = problem, subject, conform
        self.guarantee = Guarantee(problem.rules, problem.claim, forgetful=problem.is_forgetful)
        # Whether it has been seen to differ from an algorithm that is known to keep the bound.
        self.strays = not problem.is_known_to_hold
        self._differs_faintly = False
        self.other_rule = ""  # how it differs, if in some game it matched only a variant with another rule of update
        self.games = self.rounds = self.work = 0
        self.reach: dict[str, int] = {}
        self.unjudged: dict[str, int] = {}  # how many games counted for nothing, by the reason
        self._single = True
        self._restarts = 0
        rules = problem.rules
        if conform and problem.without_a_standard:
            raise InputError(f"{problem.name}: there is nothing to conform to: {problem.without_a_standard}")
        # The inputs that are drawn from a law.
        self.noisy = self.law_chooser.noisy if any(each.random for each in rules.inputs.values()) else frozenset()

    @cached_property
    def law_chooser(self) -> LawChooser:
        from regretproof.auditing.chance.sampling import LawChooser  # slow to load, and most audits need none

        return LawChooser(self.problem.rules)

    @property
    def leaves_moves(self) -> bool:
        """Whether some input of a round is left to choose, once the hypotheses have given the means that they give."""
        if self.noisy:
            return self.law_chooser.leaves_moves
        return any(each.per_round for each in self.problem.rules.inputs.values())

    def in_advance(self, program: Program, opponent: Opponent) -> FixedGame | None:
        return in_advance(program, opponent, self.law_chooser if self.noisy else None)

    @property
    def subject(self) -> Subject:
        assert self._subject is not None
        return self._subject

    @property
    def matches_exactly(self) -> bool:
        """Whether it has equalled that algorithm so far, in double precision and down to its smallest weights."""
        return not (self.strays or self._single or self._differs_faintly)

    def restart(self, coins: int | None = None) -> int:
        """Load the learner afresh, and give the seed of its process. A mere count tells it nothing of the games."""
        self._restarts += 1
        coins = self._restarts if coins is None else coins
        if self._subject:
            self._subject.reset(coins)
        return coins

    def reference(self) -> Bench:
        """The same problem, played by the theorem's own algorithm."""
        bench = Bench(self.problem, OurLearner(self.problem.learner) if self.problem.learner else None)
        bench.strays = True  # there is no need to compare it with itself
        return bench

    def calibrate(self) -> GameOutcome:
        """Find in what precision the learner works, so that one in double precision is held to it."""
        self._single = True
        outcome = self.play(self.problem.campaign.probe)
        self._single = outcome.distance > DOUBLE_PRECISION or bool(outcome.unjudged)
        return outcome

    def play(
        self, recipe: Recipe | FixedGame, *, digest: bool = False, record: bool = False, seed: int | None = None
    ) -> GameOutcome:
        """`seed` is that of the referee's draws. By default it is the program's.

        One run of a `FixedGame` is not judged by the guarantee, and its values are always kept.
        """
        seed = (recipe.seed if isinstance(recipe, Program) else 0) if seed is None else seed
        outcome = GameOutcome(recipe, {}, seed=seed)
        learner = _Counted(self._subject) if self._subject else None
        try:
            self._play(outcome, learner, seed, digest, record)
        except UnmetHypothesis as unmet:
            outcome = GameOutcome(recipe, outcome.sizes, unjudged=f"it does not meet the hypothesis {unmet}")
        except (ArrayTooLargeError, UnknownSizeError) as error:
            outcome = GameOutcome(recipe, outcome.sizes, unjudged=f"the theorem cannot be evaluated on it: {error}")
        asked = learner.asked if learner else outcome.sizes.get(self.problem.rules.horizon, 0)
        self.work += work_of(outcome.sizes, asked)
        if outcome.unjudged:
            self.unjudged[outcome.unjudged] = self.unjudged.get(outcome.unjudged, 0) + 1
        else:
            self.games, self.rounds = self.games + 1, self.rounds + asked
            self.reach = {name: max(size, self.reach.get(name, 0)) for name, size in outcome.sizes.items()}
        return outcome

    def _play(self, outcome: GameOutcome, learner: _Counted | None, seed: int, digest: bool, record: bool) -> None:
        problem, rules = self.problem, self.problem.rules
        is_one_run, recipe = isinstance(outcome.recipe, FixedGame), self._with_laws(outcome.recipe)
        outcome.opponent = opponent = self._opponent(recipe, seed)
        is_forgetful = problem.is_forgetful and not record and not is_one_run
        referee = self._referee(opponent, seed, is_forgetful)
        outcome.sizes = problem.sizes(referee.fixed)
        self._check(referee.fixed)
        scorer, comparison = Scorer(self.guarantee, problem.scores, opponent.rounds), None
        if (self.conform or not self.strays) and not rules.own_law:
            comparison = Comparison(rules, problem.references(referee.arguments()), opponent.rounds, self._single)
        try:
            for block in referee.long_blocks(learner) if is_forgetful else referee.blocks(learner):
                if problem.is_forgetful and not is_one_run:
                    scorer.follow(block, referee.evaluation, roughly=is_forgetful and opponent.rounds > _LONG_GAME)
                if comparison:
                    comparison.follow(block)
                if digest:
                    outcome.digest = zlib.crc32(block.predictions.tobytes(), outcome.digest)
        except (IllegalPrediction, LearnerFailure) as error:
            if learner is None:
                raise UnknownSizeError(f"its own algorithm fails in {error}") from None
            outcome.fault = _fault(error, learner.asked)
        if not is_forgetful:
            values = self._finished_by_an_understudy(recipe, referee, seed) if outcome.fault else referee.finished()
            self._check(values, recipe.laws if isinstance(recipe, FixedGame) else None)
            if outcome.fault:
                self._check_defined(values, outcome.fault)
                values |= {name: referee.so_far()[name] for name in (rules.prediction, *rules.draws)}
            elif not problem.is_forgetful and not is_one_run:
                scorer.take_whole(values)
            if comparison:
                comparison.conclude(values)
            if self.conform and rules.own_law and not outcome.fault:
                outcome.fault = departure(rules, rules.own_law, values)
            elif self.conform and problem.description and not outcome.fault:
                miss = problem.description.first_miss(values)
                outcome.fault = Fault("differs", f"in round {miss.round} {miss.reason}", miss.round) if miss else None
            if record or is_one_run:
                outcome.values, outcome.moves = values, problem.write(values) if record else None
        outcome.left, outcome.right = scorer.sides
        outcome.fault = outcome.fault or scorer.fault
        outcome.overshoot = scorer.overshoot if rules.knows_horizon and not outcome.fault else 0
        if comparison:
            outcome.distance = comparison.distance
            self.strays |= comparison.fault is not None
            self.other_rule = self.other_rule or comparison.other_rule
            self._differs_faintly |= comparison.differs_faintly
            if self.conform and comparison.fault:
                outcome.fault = comparison.fault

    def _with_laws(self, recipe: Recipe | FixedGame) -> Recipe | FixedGame:
        """A program gives only the means of random inputs. Listed moves give them as they fell."""
        if not self.noisy or not isinstance(recipe, Program):
            return recipe
        game = self.in_advance(recipe, self.problem.opponent(recipe))
        if game is None:
            raise UnknownSizeError("the law of a random input must be fixed before the game")
        return game

    def _opponent(self, recipe: Recipe | FixedGame, seed: int) -> Opponent:
        if isinstance(recipe, FixedGame):
            return recipe.opponent(self.problem.rules, seed)
        return self.problem.opponent(recipe)

    def _referee(self, opponent: Opponent, seed: int, forgetful: bool = False) -> Referee:
        rules = self.problem.rules
        rng = np.random.default_rng([seed, _DRAWS]) if rules.draws or rules.own_law else None
        return Referee(rules, opponent, rng, forgetful=forgetful)

    def _check(self, values: Values, laws: Laws | None = None) -> None:
        if not self.problem.checks_moves:
            return
        if hypothesis := self.problem.rules.unmet(values) or (laws and self.law_chooser.unmet_in_play(values, laws)):
            raise UnmetHypothesis(hypothesis)

    def _check_defined(self, values: Values, fault: Fault) -> None:
        """A learner that divides by 0 where the theorem's definition does is not at fault."""
        rules = self.problem.rules
        if fault.kind in ("error", "illegal") and rules.is_undefined_in(values, fault.round):
            raise UnknownSizeError(f"the definition of {rules.prediction} has no value")

    def _finished_by_an_understudy(self, recipe: Recipe | FixedGame, broken_off: Referee, seed: int) -> Values:
        """Hypotheses are judged on a finished game, so the opponent plays again, against the same predictions."""
        rules = self.problem.rules
        made = broken_off.so_far()[rules.prediction] - rules.predicted.is_choice
        even = np.full((1, *broken_off.shape), 1 / broken_off.shape[0] if broken_off.shape else 0)
        referee = self._referee(self._opponent(recipe, seed), seed)
        referee.judges_legality = False
        for _ in referee.blocks(Understudy(made.astype(float) if len(made) else even)):
            pass
        return referee.finished()


class _Counted:
    """Counts the rounds that the learner was asked for."""

    def __init__(self, subject: Subject) -> None:
        self.asked, self._subject = 0, subject
        self.start, self.update, self.finish = subject.start, subject.update, subject.finish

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
