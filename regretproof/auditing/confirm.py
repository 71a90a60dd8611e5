"""Turns a game that seemed to fail into a small one that fails again in a new process, or into nothing."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from regretproof.adversaries.programs import Program
from regretproof.adversaries.shrinking import shrunk
from regretproof.auditing.bench import Bench, GameOutcome, work
from regretproof.auditing.search import is_costly
from regretproof.problems.problem import Recipe
from regretproof.sandbox.session import TooSlow

CHANCES = 64  # a randomised learner must break the bound in this many runs out of this many
_SHRINKING_WORK = 250_000
_REPEATING_WORK = 10_000
_CHANCE_WORK = 200_000  # over a whole audit
_RECORDED_CELLS = 200_000


@dataclass(frozen=True)
class Confirmed:
    outcome: GameOutcome
    earlier: tuple[Program, ...] = ()
    randomised: bool = False


class Confirmer:
    def __init__(self, bench: Bench, seed: int) -> None:
        self.randomised = False
        self.doubts: set[str] = set()  # kinds of fault that were seen and could not be held against the learner
        self._bench, self._seed = bench, seed
        self._spent_on_chance = 0

    def afresh(self, recipe: Recipe, earlier: Sequence[Program] = (), record: bool = False) -> GameOutcome:
        self._seed += 1
        self._bench.subject.reset(self._seed)
        for program in earlier:
            self._bench.play(program)
        return self._bench.play(recipe, digest=True, record=record)

    def confirm(self, suspect: GameOutcome, history: Sequence[Program]) -> Confirmed | None:
        """`history` holds the games that the process has played, ending with the suspect."""
        program, confirmed = suspect.recipe, None
        if suspect.fault is None or not isinstance(program, Program):
            return None
        if suspect.fault.kind == "exhausted":
            # Filling the memory is slow, so a leak that took earlier games is not played a second time.
            alone = self.afresh(program)
            return Confirmed(alone) if is_costly(alone) else Confirmed(suspect, tuple(history[:-1]))
        if not self.randomised:
            confirmed = self._certain(program, history)
        if self.randomised:
            confirmed = self._despite_chance(program, suspect.fault.kind)
        if confirmed is None:
            self.doubts.add(suspect.fault.kind)
        return confirmed

    def _certain(self, program: Program, history: Sequence[Program]) -> Confirmed | None:
        first = self.afresh(program)
        if is_costly(first):
            return Confirmed(first)  # the process that it ended before was another one
        repeats = range(min(max(_REPEATING_WORK // work(program.size, program.rounds), 1), 32))
        forgetful = all(_same(self._bench.play(program, digest=True), first) for _ in repeats)
        if not forgetful and not all(_same(self.afresh(program), first) for _ in repeats):
            self.randomised = True
            return None
        # Instances that share state fail only after other games.
        for earlier in ((), (program,), tuple(history[-2:-1]), tuple(history[:-1])):
            outcome = self.afresh(program, earlier) if earlier else first
            if outcome.fault:
                earlier = self._fewer(earlier, program)
                small = self._shrink(program, outcome, earlier, reset=bool(earlier) or not forgetful)
                return self._replayed(small, program, earlier) or self._replayed(program, program, earlier)
        return None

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
                    again = self.afresh(other, _before(other, program, earlier)) if reset else self._bench.play(other)
                except TooSlow:
                    limit = 0
                    return False
                known[repr(other)] = bool(again.fault and fault and again.fault.kind == fault.kind)
                limit = 0 if is_costly(again) else limit
            return known.get(repr(other), False)

        start = program.cut(max(fault.round if fault else 0, 1))
        return shrunk(start if fails(start) else program, self._bench.problem.repertoire, fails)

    def _replayed(self, program: Program, original: Program, earlier: tuple[Program, ...]) -> Confirmed | None:
        earlier = _before(program, original, earlier)
        self._bench.subject.stop()
        outcome = self.afresh(program, earlier, record=program.size * program.rounds <= _RECORDED_CELLS)
        if outcome.fault and outcome.fault.kind == "guarantee":
            # A coin that rarely matters may have hidden so far.
            repeats = range(min(_REPEATING_WORK // work(program.size, program.rounds), 8))
            self.randomised = not all(_same(self.afresh(program, earlier), outcome) for _ in repeats)
        return Confirmed(outcome, earlier) if outcome.fault and not self.randomised else None

    def _despite_chance(self, program: Program, kind: str) -> Confirmed | None:
        """Some faults are faults however rare. The bound is judged only on fixed moves, which cannot see the coins."""
        start, confirmed = self._bench.work, None
        if self._spent_on_chance > _CHANCE_WORK:
            return None
        if kind != "guarantee":
            tries = min(max(_CHANCE_WORK // work(program.size, program.rounds), 2), CHANCES)
            runs = (self.afresh(program) for _ in range(tries))
            outcome = next((run for run in runs if run.fault and run.fault.kind != "guarantee"), None)
            confirmed = Confirmed(outcome, randomised=True) if outcome else None
        elif program.size * program.rounds <= _RECORDED_CELLS:
            moves = self.afresh(program, record=True).moves
            if moves and (outcome := self._always_fails(moves)):
                confirmed = Confirmed(outcome, randomised=True)
        self._spent_on_chance += self._bench.work - start
        return confirmed

    def _always_fails(self, recipe: Recipe) -> GameOutcome | None:
        if all(self.afresh(recipe).fault for _ in range(CHANCES - 1)):
            outcome = self.afresh(recipe, record=True)
            return outcome if outcome.fault else None
        return None


def _same(one: GameOutcome, other: GameOutcome) -> bool:
    return (one.digest, one.fault and one.fault.kind) == (other.digest, other.fault and other.fault.kind)


def _before(program: Program, original: Program, earlier: tuple[Program, ...]) -> tuple[Program, ...]:
    """A game that fails the second time it is played shrinks in both places at once."""
    return (program,) if earlier == (original,) else earlier
