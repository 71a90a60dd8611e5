"""Turns a game that seemed to fail into a small one that fails again in a new process, or into nothing."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

from regretproof.adversaries.programs import Program
from regretproof.adversaries.shrinking import shrunk
from regretproof.auditing.bench import Bench, GameOutcome, work, work_of
from regretproof.auditing.chance.fixing import FixedGame
from regretproof.auditing.search import is_costly
from regretproof.problems.problem import Recipe
from regretproof.sandbox.session import TooSlow
from regretproof.schema.witnesses import SeedsRecord

_MOST_TRIES = 64  # runs of a game in which a random learner once failed, to see it fail again
_SHRINKING_WORK = 250_000
_REPEATING_WORK = 10_000
_CHANCE_WORK = 200_000  # over a whole audit
_RECORDED_CELLS = 200_000


@dataclass(frozen=True)
class Confirmed:
    outcome: GameOutcome
    earlier: tuple[Program, ...] = ()
    coins: int | None = None  # the seed of the learner's process, if it is random


class Confirmer:
    """One game over the bound says nothing of a learner that is random. It only sets `randomised`."""

    def __init__(self, bench: Bench) -> None:
        self.randomised = False
        self.doubts: set[str] = set()  # kinds of fault that were seen and could not be held against the learner
        self._bench = bench
        self._seed: int | None = None  # of the referee's draws in the suspect game, unless it is the program's
        self._coins = self._spent_on_chance = 0

    def afresh(
        self,
        recipe: Recipe | FixedGame,
        earlier: Sequence[Program] = (),
        record: bool = False,
        coins: int | None = None,
    ) -> GameOutcome:
        self._coins = self._bench.restart(coins)
        for program in earlier:
            self._bench.play(program)
        return self._play(recipe, record)

    def replayed(
        self, recipe: Recipe, earlier: Sequence[Program], seeds: SeedsRecord | None, record: bool
    ) -> GameOutcome:
        """A witness's game. If that breaks the bound, this also finds whether the learner is `randomised`."""
        self._seed = seeds.referee[0] if seeds else None
        outcome = self.afresh(recipe, earlier, record, seeds.learner if seeds else None)
        if outcome.fault and outcome.fault.kind == "guarantee":
            counts = self._bench.games, self._bench.rounds
            self._is_repeatable(outcome, earlier)
            self._bench.games, self._bench.rounds = counts
        return outcome

    def _is_repeatable(self, outcome: GameOutcome, earlier: Sequence[Program]) -> bool:
        """A coin that rarely matters may have hidden so far."""
        repeats = range(min(max(_REPEATING_WORK // work_of(outcome.sizes, len(outcome.left)), 1), 8))
        self.randomised = not all(_same(self.afresh(outcome.recipe, earlier), outcome) for _ in repeats)
        return not self.randomised

    def _play(self, recipe: Recipe | FixedGame, record: bool = False) -> GameOutcome:
        return self._bench.play(recipe, digest=True, record=record, seed=self._seed)

    def confirm(self, suspect: GameOutcome, history: Sequence[Program]) -> Confirmed | None:
        """`history` holds the games that the process has played, ending with the suspect."""
        program, confirmed = suspect.recipe, None
        if suspect.fault is None:
            return None
        if not isinstance(program, Program):
            self._seed = suspect.seed
            return self._despite_chance(program, suspect.fault.kind)
        self._seed = None if suspect.seed == program.seed else suspect.seed
        if suspect.fault.kind == "exhausted":
            # Filling the memory is slow, so a leak that took earlier games is not played a second time.
            alone = self.afresh(program)
            return Confirmed(alone) if is_costly(alone) else Confirmed(suspect, tuple(history[:-1]))
        if not self.randomised:
            confirmed = self._certain(program, history)
        if self.randomised:
            return self._despite_chance(program, suspect.fault.kind)
        if confirmed is None:
            self.doubts.add(suspect.fault.kind)
        return confirmed

    def _certain(self, program: Program, history: Sequence[Program]) -> Confirmed | None:
        first = self.afresh(program)
        if is_costly(first):
            return Confirmed(first)  # the process that it ended before was another one
        repeats = range(min(max(_REPEATING_WORK // work(program.size, program.rounds), 1), 32))
        forgetful = all(_same(self._play(program), first) for _ in repeats)
        if not forgetful and not all(_same(self.afresh(program), first) for _ in repeats):
            self.randomised = True
            return None
        if first.fault and first.fault.kind == "guarantee" and self._tosses_coins(None if forgetful else program):
            self.randomised = True
            return None
        # Instances that share state fail only after other games.
        for earlier in ((), (program,), tuple(history[-2:-1]), tuple(history[:-1])):
            outcome = self.afresh(program, earlier) if earlier else first
            if outcome.fault:
                earlier = self._fewer(earlier, program)
                small = self._shrink(program, outcome, earlier, reset=bool(earlier) or not forgetful)
                return self._in_a_new_process(small, program, earlier) or self._in_a_new_process(
                    program, program, earlier
                )
        return None

    def _tosses_coins(self, changing: Program | None) -> bool:
        """Whether a learner is random, though it plays the suspect game alike each time that it is loaded.

        Its coins may matter only in other games. Or its instances differ on the `changing` game because they share a
        generator that the file seeds. Then, unlike shared weights, it is no matter what the earlier game's moves were.
        """
        probe = self._bench.problem.campaign.probe
        if not _same(self.afresh(probe), self.afresh(probe)):
            return True
        if changing is None:
            return False
        rest = replace(self._bench.problem.repertoire.rest, rounds=changing.rounds)
        other = replace(changing, phases=(rest,))
        if _same(self.afresh(other), self.afresh(changing)):
            return False
        return _same(self.afresh(changing, [changing]), self.afresh(changing, [other]))

    def _fewer(self, earlier: tuple[Program, ...], program: Program) -> tuple[Program, ...]:
        while len(earlier) > 1:
            halves = (earlier[len(earlier) // 2 :], earlier[: len(earlier) // 2])
            half = next((half for half in halves if self.afresh(program, half).fault), None)
            if half is None:
                break
            earlier = half
        return earlier

    def _shrink(self, program: Program, outcome: GameOutcome, earlier: tuple[Program, ...], reset: bool) -> Program:
        limit, known = self._bench.work + _SHRINKING_WORK, {repr(program): True}
        fault = outcome.fault

        def fails(other: Program) -> bool:
            nonlocal limit
            if repr(other) not in known and self._bench.work < limit:
                try:
                    again = self.afresh(other, _before(other, program, earlier)) if reset else self._play(other)
                except TooSlow:
                    limit = 0
                    return False
                known[repr(other)] = bool(again.fault and fault and again.fault.kind == fault.kind)
                limit = 0 if is_costly(again) else limit
            return known.get(repr(other), False)

        start = program.cut(max(fault.round if fault else 0, 1))
        return shrunk(start if fails(start) else program, self._bench.problem.repertoire, fails)

    def _in_a_new_process(self, program: Program, original: Program, earlier: tuple[Program, ...]) -> Confirmed | None:
        earlier = _before(program, original, earlier)
        self._bench.subject.stop()
        outcome = self.afresh(program, earlier, record=_is_small(program))
        if outcome.fault and (outcome.fault.kind != "guarantee" or self._is_repeatable(outcome, earlier)):
            return Confirmed(outcome, earlier)
        return None

    def _despite_chance(self, recipe: Recipe | FixedGame, kind: str) -> Confirmed | None:
        """Any fault but a broken bound is one however rare it is."""
        if kind == "guarantee":
            return None
        start = self._bench.work
        for tries in range(1, _MOST_TRIES + 1):
            if self._spent_on_chance + self._bench.work - start > _CHANCE_WORK and tries > 1:
                break
            outcome = self.afresh(recipe, record=not isinstance(recipe, Program) or _is_small(recipe))
            if outcome.fault and outcome.fault.kind != "guarantee":
                return Confirmed(outcome, coins=self._coins)
        self._spent_on_chance += self._bench.work - start
        self.doubts.add(kind)
        return None


def _is_small(program: Program) -> bool:
    return program.size * program.rounds <= _RECORDED_CELLS


def _same(one: GameOutcome, other: GameOutcome) -> bool:
    return (one.digest, one.fault and one.fault.kind) == (other.digest, other.fault and other.fault.kind)


def _before(program: Program, original: Program, earlier: tuple[Program, ...]) -> tuple[Program, ...]:
    """A game that fails the second time it is played shrinks in both places at once."""
    return (program,) if earlier == (original,) else earlier
