"""The search for a fixed game in which the learner's mean breaks the guarantee.

Many short games are run once. The closest are played for longer, and varied. Where a mean stands above its bound, the
game that would be cheapest to test is tested on fresh runs. Only that test accuses, so the rest may be as biased as it
likes.
"""

from __future__ import annotations

import itertools
import math
import random
from collections.abc import Generator, Iterable, Iterator
from dataclasses import dataclass, replace

from regretproof.adversaries.programs import NOISE_ON, NOISY_ENTRIES, Program
from regretproof.auditing.bench import Bench, GameOutcome, work
from regretproof.auditing.chance.fixing import FixedGame, without_noise
from regretproof.auditing.means.betting import risks
from regretproof.auditing.means.proposals import proposer_for
from regretproof.auditing.means.trials import (
    DOUBT,
    OVERHEAD,
    BrokenRun,
    MeanTest,
    Runner,
    Runs,
    fresh_seeds,
    measured,
    whole,
)
from regretproof.games.opponents import Opponent
from regretproof.games.rules import UnmetHypothesis
from regretproof.prover.numeric.tables import ArrayTooLargeError
from regretproof.sandbox.session import TooSlow

EFFORT = 170_000  # work, for a pass. It is less where the problem's games are short
_EFFORT_PER_ROUND = 100  # of the longest game
_SETUP, _SETUP_OF_LAWS, _SETUP_OF_COMPARATORS = 100, 250, 250  # the work of planning a game
TESTING = 4_000_000  # work, for all the tests of one pass
_STRENGTHENING = 400_000  # the most that is spent on finding a cheaper game to test
_MOST_CELLS = 200_000  # of a game whose moves a witness would have to list
_FAVOURITES = 8  # kinds of game that are varied
_PILOT_RUNS = 80
_DISASTERS = 3
_RIVAL_RUNS = 16  # at most, before a game takes the place of another
_SCREENED_ROUNDS, _SCREENED_SHARE, _SCREENING_RUNS = 200, 1 / 20, 40
_SURE = 8  # standard errors, which make a few runs enough to go on

Findings = Generator[GameOutcome | MeanTest, None, None]


@dataclass(eq=False)
class _Contender:
    program: Program
    runs: Runs
    outcome: GameOutcome  # of its first run


class MeanSearch:
    def __init__(self, bench: Bench, seed: int, depth: int = 1, effort: int | None = None) -> None:
        self.history: list[Program] = []
        self.abandoned: list[Program] = []  # the learner was too slow to finish these
        self.doubt: MeanTest | None = None
        self._bench, self._depth, self._rng = bench, depth, random.Random(f"means {seed}")
        self._campaign = bench.problem.campaign
        usual = self._campaign.mean_effort or _EFFORT_PER_ROUND * self._campaign.max_rounds
        self._effort = min(effort or EFFORT, usual)
        self._proposer = proposer_for(
            bench.problem.repertoire.with_even_noise(), self._campaign, self._rng, bench.leaves_moves
        )
        self._runner, self._risks = Runner(bench), risks()
        self._seeds = fresh_seeds(random.Random(f"runs {seed}"))
        self._contenders: list[_Contender] = []
        self._over: list[_Contender] = []  # their first run broke the bound, and they wait for more
        self._broken: list[GameOutcome] = []
        self._tried: set[str] = set()
        self._is_a_bandit = bench.problem.rules.waits_for_predictions
        self._allowed = 0.0
        self._spent, self._testing = 0, TESTING * depth

    @property
    def closest(self) -> GameOutcome | None:
        """A run of the game whose mean came closest to the bound."""
        under = [each for each in self._contenders if each.runs.pressure <= 0]  # the rest were over it by chance
        best = max(under or self._contenders, key=lambda each: each.runs.pressure, default=None)
        if best is None:
            return None
        return replace(measured(self._bench, best.runs, best.outcome), recipe=best.program)

    def failures(self, suspects: Iterable[Program] = ()) -> Findings:
        """Confirmed trials, and runs that seem to show a fault of another kind."""
        longest = self._campaign.max_rounds
        short, middling = min(longest, 300), min(longest, 1200)
        if self._bench.conform and (probe := self._bench.calibrate()).fault:
            yield probe
        for program in (self._campaign.probe, *suspects, *self._campaign.telling):
            yield from self._each([program], 0)
        for _ in range(self._depth):
            standing = self._proposer.standing()
            far = max((game.rounds for game in standing), default=0)
            yield from self._each(self._new(2, min(longest, 40)), 0.04)
            yield from self._each([game for game in standing if game.rounds <= short], 0.1)
            yield from self._each(self._new(short // 3, short), 0.1)
            yield from self._each(self._neighbours(short), 0.12)
            yield from self._each(self._lengthened(middling, 20), 0.12)
            yield from self._each(self._new(middling // 2, middling), 0.06)
            yield from self._each(self._neighbours(middling), 0.12)
            for needle in self._proposer.needles() if self._is_a_bandit and self._effort >= 8 * longest else ():
                yield from self._each([needle], 0.03)
            yield from self._each(self._lengthened(longest, 150), 0.12)
            yield from self._each([game for game in standing if game.rounds == far], 0.06)
            yield from self._each(self._neighbours(longest), 0.04)

    def _new(self, least_rounds: int, most_rounds: int) -> Iterator[Program]:
        """Half of them get the parameters of a game that came close, since the bound is sharp under those."""
        while True:
            program, leaders = (
                self._proposer.new(least_rounds, most_rounds),
                self._leaders(least_rounds // 4, most_rounds),
            )
            if leaders and self._bench.leaves_moves and self._rng.random() < 0.5:
                program = replace(program, settings=self._favourite(leaders).settings)
            yield program

    def _favourite(self, leaders: list[_Contender]) -> Program:
        return leaders[int(min(len(leaders), _FAVOURITES) * self._rng.random() ** 2)].program

    def _each(self, programs: Iterable[Program], share: float) -> Findings:
        """Until this share of the effort is spent, less what earlier stages overspent."""
        self._allowed += share * self._effort
        for program in programs:
            self._entered(program)
            while self._over and not self._broken:
                contender = max(self._over, key=lambda each: each.runs.pressure)
                self._over.remove(contender)
                if contender in self._contenders and contender.runs.pressure > 0:
                    yield from self._pursued(contender)
                if self._spent >= self._allowed + self._effort / 2:
                    self._over.clear()
            while self._broken:
                yield self._broken.pop()
            if self._spent >= self._allowed:
                return

    def _leaders(self, least_rounds: int, most_rounds: int) -> list[_Contender]:
        """The closest game of each kind, the closest first."""
        kinds: dict[object, _Contender] = {}
        for each in sorted(self._contenders, key=lambda each: each.runs.pressure, reverse=True):
            if least_rounds <= each.program.rounds <= most_rounds:
                main = max(each.program.phases, key=lambda part: part.rounds)
                moves = (main.move, len(each.program.phases) > 1)
                kind = moves if self._bench.leaves_moves else each.program.rounds.bit_length() // 2
                kinds.setdefault((each.program.size.bit_length(), kind), each)
        return list(kinds.values())

    def _neighbours(self, most_rounds: int) -> Iterator[Program]:
        # A bound is often sharp in a game so short that the learner has no say, and such games lead nowhere.
        while leaders := self._leaders(most_rounds // 12, most_rounds) or self._leaders(1, most_rounds):
            program = self._proposer.neighbour(self._favourite(leaders))
            yield self._proposer.resized(program, min(most_rounds / program.rounds, 1))

    def _lengthened(self, rounds: int, least_rounds: int) -> Iterator[Program]:
        """A steady loss outgrows the bounds of online learning."""
        return (
            self._proposer.resized(each.program, rounds / each.program.rounds)
            for each in self._leaders(min(least_rounds, rounds // 4), rounds - 1)
        )

    def _entered(self, program: Program) -> _Contender | None:
        """With one run, unless it was tried before or cannot be scored."""
        self._spent += _SETUP
        cost = work(program.size, program.rounds)
        if repr(program) in self._tried or any(2 * cost > work(slow.size, slow.rounds) for slow in self.abandoned):
            return None
        self._tried.add(repr(program))
        self._spent += _SETUP_OF_LAWS if self._bench.noisy else 0
        self.history.append(program)
        before = self._bench.work
        try:
            contender = self._first_run(program)
        except BrokenRun as broken:
            self._note(broken.outcome, program)
            return None
        except TooSlow as slow:
            self.abandoned.append(program)
            if slow.final:
                raise
            return None
        finally:
            self._spent += self._bench.work - before
        if contender is None or contender.runs.pressure == -math.inf:
            return None
        self._contenders.append(contender)
        if contender.runs.pressure > 0:
            self._over.append(contender)
        return contender

    def _first_run(self, program: Program) -> _Contender | None:
        bench, runner = self._bench, self._runner
        try:
            opponent = bench.problem.opponent(program)
            game = bench.in_advance(program, opponent)
        except (UnmetHypothesis, ArrayTooLargeError):
            game = None  # and the bench will say why
        if game is None:
            if program.size * program.rounds > _MOST_CELLS:
                return None
            # The opponent sees this run's predictions, so the run only fixes the moves, and says nothing of the mean.
            game = FixedGame.of_moves(bench.problem.rules, whole(bench.play(program, record=True)).values or {})
            outcome = runner.play(game, next(self._seeds))
        else:
            outcome = runner.play(game, program.seed)
            game = self._with_comparators(game, opponent, outcome)
        runs = runner.begun(game, outcome)
        runner.score(runs, outcome)
        return _Contender(program, runs, outcome)

    def _with_comparators(self, game: FixedGame, opponent: Opponent, first: GameOutcome) -> FixedGame:
        """Those that are best after the first run. They are held for all the others."""
        played = (first.values or {}) | game.values
        chosen = {name: value for name, value in opponent.hindsight(played).items() if name not in game.laws}
        self._spent += _SETUP_OF_COMPARATORS if chosen else 0
        if not chosen or (game.laws and self._bench.law_chooser.unmet(played | chosen, game.laws)):
            return game
        return replace(game, values=game.values | chosen)

    def _note(self, outcome: GameOutcome, program: Program) -> None:
        if outcome.fault:
            is_the_programs = not isinstance(outcome.recipe, FixedGame) or outcome.recipe.program
            self._broken.append(replace(outcome, recipe=program) if is_the_programs else outcome)

    def _run_again(self, contender: _Contender) -> bool:
        self._spent += OVERHEAD + contender.runs.work
        try:
            self._runner.score(contender.runs, self._runner.play(contender.runs.game, next(self._seeds)))
        except BrokenRun as broken:
            self._note(broken.outcome, contender.program)
            self._contenders.remove(contender)
            return False
        return True

    def _stands_out(self, contender: _Contender) -> bool:
        runs = contender.runs
        while self._is_worth_a_run(runs) and self._run_again(contender):
            if len(runs) > 2 and runs.strength > max(DOUBT, _SURE - len(runs) / 2):
                return True
            if runs.disasters >= _DISASTERS and runs.pressure > 0.5:  # a better game may make them less rare
                return True
        return False

    def _is_worth_a_run(self, runs: Runs) -> bool:
        if runs.errors_over <= -0.5 or runs.effort >= _PILOT_RUNS:
            return False
        overspent = max(self._spent - self._allowed, 0)
        return runs.is_promising() or overspent < runs.disasters * self._effort / 2

    def _pursued(self, contender: _Contender) -> Findings:
        if not self._stands_out(contender):
            return
        if contender.runs.has_rare_disasters and NOISE_ON in self._bench.problem.repertoire.options:
            contender = self._with_the_worst_noise(contender)
        if contender.runs.has_rare_disasters and contender.runs.cost > _STRENGTHENING:
            contender = self._with_more_disasters(contender)
        contender = self._cheapest(contender)
        if self.doubt and contender.runs.cost > self._testing:
            return
        before = self._bench.work
        try:
            trial = self._runner.trial(
                contender.runs, contender.runs.foreseen, next(self._risks), self._seeds, self._testing
            )
        except BrokenRun as broken:
            self._note(broken.outcome, contender.program)
            return
        self._testing -= self._bench.work - before
        contender.runs = replace(contender.runs, sides=[*contender.runs.sides, *trial.runs.sides])
        if trial.finding == "confirmed":
            yield trial
        elif trial.finding == "in doubt":
            self.doubt = trial
        else:
            self._spent += self._bench.work - before

    def _with_the_worst_noise(self, best: _Contender) -> _Contender:
        start, program = self._spent, best.program
        for entries in NOISY_ENTRIES[1:]:
            rival = self._measured(replace(program, settings={**program.settings, NOISE_ON: entries}), _RIVAL_RUNS // 2)
            best = rival if rival and rival.runs.pressure > best.runs.pressure else best
        self._spent = start if self.doubt is None else self._spent
        return best

    def _with_more_disasters(self, best: _Contender) -> _Contender:
        """One run says little of how often a learner goes astray. That happens early, so short games can count it."""
        start, share = self._spent, max(_SCREENED_ROUNDS / best.program.rounds, _SCREENED_SHARE)
        if share >= 1:
            return best
        leader = self._measured(self._proposer.resized(best.program, share), _SCREENING_RUNS)
        while leader and self._spent - start < _STRENGTHENING and not self._broken:
            program = self._proposer.neighbour(leader.program)
            rival = self._measured(program.stretched(leader.program.rounds), _SCREENING_RUNS // 4)
            for runs in (_SCREENING_RUNS // 2, _SCREENING_RUNS):
                if rival and rival.runs.pressure > leader.runs.pressure:
                    rival = self._run_up_to(rival, runs)
            leader = rival if rival and rival.runs.pressure > leader.runs.pressure else leader
        longer = leader and self._measured(leader.program.stretched(best.program.rounds), _RIVAL_RUNS)
        self._spent = start if self.doubt is None else self._spent
        return longer if longer and longer.runs.cost < best.runs.cost else best

    def _measured(self, program: Program, runs: int) -> _Contender | None:
        known = next((each for each in self._contenders if each.program == program), None)
        contender = known or self._entered(program)
        self._spent += _SETUP if known else 0
        return contender and self._run_up_to(contender, runs)

    def _run_up_to(self, contender: _Contender, runs: int) -> _Contender | None:
        return contender if all(self._run_again(contender) for _ in range(runs - len(contender.runs))) else None

    def _cheapest(self, best: _Contender) -> _Contender:
        """Looking for a better game is worth half of what the test of this one would cost."""
        start, rivals = self._spent, self._proposer.rivals(best.program)
        if self._bench.noisy and not self._bench.problem.is_supplied:
            rivals = itertools.chain([without_noise(best.program)], rivals)
        most = self._effort // 10 if self.doubt else _STRENGTHENING
        while self._spent - start < min(best.runs.cost / 2, most) and not self._broken:
            rival = self._entered(next(rivals))
            if rival and self._beats(rival, best):
                best, rivals = rival, self._proposer.rivals(rival.program)
        self._spent = start if self.doubt is None else self._spent
        return best

    def _beats(self, rival: _Contender, best: _Contender) -> bool:
        """After about as many runs as the other needed to stand out."""
        runs = rival.runs
        while runs.pressure > 0 and (runs.cost, -runs.pressure) < (best.runs.cost, -best.runs.pressure):
            if len(runs) >= min(max(len(best.runs), 3), _RIVAL_RUNS):
                return runs.strength > 2
            if not self._run_again(rival):
                break
        return False
