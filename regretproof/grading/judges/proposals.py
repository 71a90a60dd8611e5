"""The share of the points that a fair marker would give a proof which is not accepted unseen.

A marker asks how much of the exercise was done. So the work in the lines that stand is held against the work in the
instructor's solution. A right proof with one step that we cannot follow has most of it, and a bluff has little.
"""

from __future__ import annotations

from dataclasses import dataclass

from regretproof.prover.sizing.arguments import DEFAULT_COST, UNMEASURED_WORK, Weighing

NEARLY_ALL = 0.9
MOST = 0.75
HALF = 0.5
SOME = 0.375
LITTLE = 0.25

USUAL_WORK = 8  # of a solution, if there is none to measure
# Shares of the solution's work.
_A_START = 0.3
_HALFWAY = 0.5
_BULK = 0.55
_ALL_BUT_THE_END = 0.8


def work_of(weighing: Weighing, unread: int = 0) -> int:
    return weighing.work + DEFAULT_COST * len(weighing.leaps) + UNMEASURED_WORK * unread


@dataclass(frozen=True)
class Standing:
    """How far the lines of an answer get."""

    weighing: Weighing
    unread: int  # steps
    wanted: int  # the work in the instructor's solution, or 0 if there is none
    gives_up: bool = False

    @property
    def done(self) -> float:
        """Its share of the work. One large step earns nothing, since it may be all that was to be shown."""
        withheld = DEFAULT_COST if len(self.weighing.leaps) > self.weighing.quotes or self.weighing.begs else 0
        return (work_of(self.weighing, self.unread) - withheld) / (self.wanted or USUAL_WORK)

    @property
    def is_whole(self) -> bool:
        """Whether small steps lead to the goal."""
        return self.weighing.reaches and not self.weighing.leaps and not self.gives_up

    def share(self) -> float | None:
        """If no line is false."""
        found, done = self.weighing, self.done
        if self.is_whole:
            return 1
        if self.gives_up or done <= 0 or (found.begs and not self.wanted):
            return self.part()
        if found.reaches and done >= (_ALL_BUT_THE_END if found.begs else _BULK):
            return MOST if found.begs else NEARLY_ALL
        if found.is_near and not found.leaps:
            enough = _HALFWAY if self.wanted else 0
        else:  # what is missing may lie in the steps that were not read
            enough = _BULK if self.unread and not found.reaches else _ALL_BUT_THE_END
        return MOST if done >= enough else self.part()

    def part(self) -> float | None:
        """For an argument that does not get there. None if it holds no work at all."""
        if self.done <= 0:
            return None
        return LITTLE if self.done < _A_START else SOME if self.done < _ALL_BUT_THE_END else HALF
