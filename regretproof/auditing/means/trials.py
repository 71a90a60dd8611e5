"""Runs of one fixed game, and the test on their mean."""

from __future__ import annotations

import math
import random
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np

from regretproof.algorithms.checks import Array
from regretproof.auditing.bench import Bench, GameOutcome, work_of
from regretproof.auditing.chance.fixing import FixedGame
from regretproof.auditing.chance.scores import MeanScorer
from regretproof.auditing.means.betting import Bettor, runs_needed, standard_error, surprise
from regretproof.games.evaluation import Values
from regretproof.prover.numeric.tables import ArrayTooLargeError

DOUBT = 3  # standard errors above its bound, from which a mean that is not confirmed leaves an audit inconclusive
_RUNS_FOR_DOUBT = 60
_RUNS_ALIKE = 32
_FLOOR_MARGIN = 1.001  # a legal prediction may pass its limits by rounding
_LEAST_ALLOWANCE = 1e-12
OVERHEAD = 40  # the work of setting up and scoring a run
_DISASTER = 5  # times as far over the bound as perfect play is under it
_USUAL_TEST = 60  # runs. A test that should take more is given up that much later
_LEAST_PATIENCE, _MOST_PATIENCE = 2, 5
_FAR_OVER = 0.2  # of the bound
_FULL_RUN = 500  # work
_SEED_BITS = 52  # which any reader of JSON holds exactly
_EXAMPLES = 5  # runs, of which one is kept to be shown
# After so many runs, a mean must be so many standard errors above its bound for more runs to be worth their cost.
_HURDLES = ((4, -0.5), (8, 1), (24, 2), (100, DOUBT))

MeanFinding = Literal["confirmed", "in doubt", "cleared"]


@dataclass
class Runs:
    """Both sides of each case of the claim, in each run so far. The case nearest to failing is the one that counts."""

    game: FixedGame
    floors: Array  # under each case's excess
    allowance: float
    work: int  # of one run
    is_free_of_chance: bool  # in the game and in the theorem's algorithm
    sides: list[Array] = field(default_factory=list)
    held_case: int | None = None  # chosen before these runs
    _known: tuple[int, Array] | None = field(default=None, init=False, repr=False)

    def __len__(self) -> int:
        return len(self.sides)

    def _pressures(self) -> Array:
        """They are kept until the next run, since a search ranks all its games again and again."""
        if self._known is None or self._known[0] != len(self):
            self._known = len(self), self._measured_pressures()
        return self._known[1]

    def _measured_pressures(self) -> Array:
        small, large = np.mean(self.sides, axis=0)
        scale = np.minimum(-self.floors, np.where(large == 0, np.inf, abs(large)))
        excess = small - large - 2 * self.allowance  # as the floor has it, so that a bound of 0 is not always close
        return np.asarray(np.nan_to_num(excess / np.where(scale < np.inf, scale, 1), nan=-np.inf))

    @property
    def case(self) -> int:
        return int(self._pressures().argmax()) if self.held_case is None else self.held_case

    @property
    def pressure(self) -> float:
        """The mean excess, on a scale on which perfect play is about -1."""
        return round(float(self._pressures()[self.case]), 9)  # so that a machine's last bits do not steer the search

    @property
    def means(self) -> tuple[float, float]:
        small, large = np.mean(self.sides, axis=0)[:, self.case]
        return float(small), float(large)

    @property
    def excesses(self) -> Array:
        """By how much each run passed the bound, beyond the allowance for rounding."""
        case = self.case
        return np.array([small - large - self.allowance for small, large in (each[:, case] for each in self.sides)])

    @property
    def errors_over(self) -> float:
        """How many standard errors the mean lies above the bound."""
        excesses = self.excesses
        mean, error = float(excesses.mean()), standard_error(excesses)
        return mean / error if error > 0 else math.copysign(math.inf, mean)

    @property
    def strength(self) -> float:
        """Of the evidence, in standard errors. Rare disasters widen the error, and count for more with a bettor."""
        errors = self.errors_over
        return max(errors, surprise(self.excesses, self.floors[self.case])) if errors > 0 else errors

    @property
    def effort(self) -> float:
        """The number of runs, where a very short one counts for less."""
        return len(self) * min((self.work + OVERHEAD) / _FULL_RUN, 1)

    def is_promising(self, patience: float = 1) -> bool:
        """With more patience, each hurdle comes so many times later."""
        if self.pressure > _FAR_OVER:  # the runs may vary too much for so few to show it
            patience = max(patience, _MOST_PATIENCE)
        return all(self.strength > hurdle for effort, hurdle in _HURDLES if self.effort >= effort * patience)

    @property
    def disasters(self) -> int:
        """How many runs were so far over the bound that a few such could outweigh all the others."""
        return int((self.excesses > -_DISASTER * self.floors[self.case]).sum())

    @property
    def has_rare_disasters(self) -> bool:
        """Whether some runs are disasters, and others keep the bound."""
        return bool(self.disasters and self.excesses.min() < 0)

    @property
    def foreseen(self) -> float:
        """About how many runs a test would take to convict."""
        return _RUNS_ALIKE if self.is_exact else runs_needed(self.excesses, self.floors[self.case])

    @property
    def is_exact(self) -> bool:
        """With no floor there is no bet. But a learner whose runs are all alike is not random, and one is its mean."""
        excesses = self.excesses
        has_no_floor = self.floors[self.case] == -math.inf
        return bool(self.is_free_of_chance and has_no_floor and excesses.min() == excesses.max() > 0)

    @property
    def cost(self) -> float:
        """About how much work a test would take to convict."""
        return (self.work + OVERHEAD) * self.foreseen


class BrokenRun(Exception):
    """A run that has no score: the learner failed in some other way, or the game cannot be judged."""

    def __init__(self, outcome: GameOutcome) -> None:
        self.outcome = outcome


@dataclass(frozen=True)
class MeanTest:
    """Fresh runs of a game and a case that were chosen before them."""

    runs: Runs
    finding: MeanFinding
    risk: float
    coins: int  # the seed of the learner's process
    seeds: tuple[int, ...]  # of the referee's draws in each run
    example: GameOutcome  # a typical run


class Runner:
    def __init__(self, bench: Bench) -> None:
        self._bench = bench
        self._scorer = MeanScorer(bench.problem.rules, bench.guarantee.claim, bench.noisy)

    def play(self, game: FixedGame, seed: int) -> GameOutcome:
        return whole(self._bench.play(game, seed=seed))

    def begun(self, game: FixedGame, first: GameOutcome) -> Runs:
        """With no score yet. A first run shows how large the numbers are, and so how much rounding they may hold."""
        allowance = max(self._bench.guarantee.allowance(self.values(game, first)), _LEAST_ALLOWANCE)
        floors = np.minimum(self._scorer.floors(game.values, game.laws) - allowance, 0) * _FLOOR_MARGIN - allowance
        rules = self._bench.problem.rules
        has_noise = any((law.tails != law.heads).any() for law in game.laws.values())
        is_free_of_chance = rules.in_expectation and not (has_noise or rules.draws or rules.is_randomised)
        return Runs(game, floors, allowance, work_of(first.sizes, game.values[rules.horizon]), is_free_of_chance)

    def score(self, runs: Runs, outcome: GameOutcome) -> None:
        try:
            runs.sides.append(self._scorer.sides(self.values(runs.game, outcome), runs.game.laws))
        except ArrayTooLargeError:
            raise BrokenRun(outcome) from None

    def values(self, game: FixedGame, outcome: GameOutcome) -> Values:
        """Of a run, with the game's comparators, which may have been chosen after it."""
        return (outcome.values or {}) | game.comparators(self._bench.problem.rules)

    def trial(
        self,
        pilot: Runs,
        foreseen: float,
        risk: float,
        seeds: Iterable[int],
        most_work: float,
        coins: int | None = None,
    ) -> MeanTest:
        """New instances play in one process, since a generator that the file made at its top must not start again."""
        runs = replace(pilot, sides=[], held_case=pilot.case)
        bettor, used, outcomes = Bettor(runs.floors[runs.case], risk), list[int](), list[GameOutcome]()
        patience = min(max(foreseen / _USUAL_TEST, _LEAST_PATIENCE), _MOST_PATIENCE) if foreseen < math.inf else 1
        if pilot.sides and pilot.has_rare_disasters:  # the first runs may well have none
            patience = _MOST_PATIENCE
        is_confirmed = False
        coins = self._bench.restart(coins)
        for seed in seeds:
            outcome = self.play(runs.game, seed)
            self.score(runs, outcome)
            used.append(seed)
            outcomes = [*outcomes, outcome][:_EXAMPLES]
            bettor.observe(runs.excesses[-1])
            is_confirmed = bettor.is_convinced or (runs.is_exact and len(runs) >= _RUNS_ALIKE)
            is_hopeless = len(runs) >= _RUNS_FOR_DOUBT * patience and runs.cost > most_work
            if (
                is_confirmed
                or not runs.is_promising(patience)
                or is_hopeless
                or len(runs) * (runs.work + OVERHEAD) > most_work
            ):
                break
        example = outcomes[int(np.argsort(runs.excesses[: len(outcomes)])[len(outcomes) // 2])]
        unconfirmed: MeanFinding = "in doubt" if runs.errors_over > DOUBT else "cleared"
        return MeanTest(runs, "confirmed" if is_confirmed else unconfirmed, risk, coins, tuple(used), example)


def whole(outcome: GameOutcome) -> GameOutcome:
    """One run over the bound is no fault here."""
    if outcome.unjudged or (outcome.fault and outcome.fault.kind != "guarantee"):
        raise BrokenRun(outcome)
    return outcome


def fresh_seeds(rng: random.Random) -> Iterator[int]:
    while True:
        yield rng.getrandbits(_SEED_BITS)


def measured(bench: Bench, runs: Runs, outcome: GameOutcome) -> GameOutcome:
    """One of these runs, with the guarantee after each round, and the share of the bound that their mean used."""
    values = (outcome.values or {}) | runs.game.comparators(bench.problem.rules)
    left, right = bench.guarantee.curves(values)
    small, large = runs.means
    return replace(outcome, values=values, left=left, right=right, closeness=small / large if large > 0 else 0)
