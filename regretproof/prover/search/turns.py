"""Searching several views of one goal by turns. A turn is counted in work, so load does not change the order."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial

from regretproof.logic.terms import Term
from regretproof.prover.kernel.rules import Theorem
from regretproof.prover.search.engine.assumptions import knowing
from regretproof.prover.search.engine.context import Context, separated
from regretproof.prover.search.engine.session import PauseError, Session
from regretproof.prover.search.engine.tactics import DEAD_ENDS
from regretproof.prover.search.limits import LIMITS
from regretproof.prover.search.views import View, fixes_a_sum

Rounds = Sequence[tuple[int, int]]  # for each round, the budget of moves and the solver's effort
Strategy = Callable[[Context, Term, float], Theorem | None]

ROUNDS: Rounds = ((0, 1), (1, 1), (2, 1), (3, 1), (4, 2), (5, 2), (6, 3), (8, 5), (10, 8))


class SearchSetting:
    """Some or all of the givens, with the samples that meet them and the contexts that have been built on them."""

    def __init__(self, blank: Context) -> None:
        self.blank, self.statement = blank, blank.statement
        self._latest: dict[View, tuple[Context, tuple[Theorem, ...]]] = {}  # each with the results that it has learnt

    def context(self, view: View) -> Context:
        """A context that has learnt the view's first results already takes in just the others."""
        bare = view._replace(results=())
        start = self.blank.keep(bare, partial(knowing, self.blank, _parts(view.given), _parts(view.unfolded)))
        ctx, learnt = self._latest.get(bare, (start, ()))
        if view.results[: len(learnt)] != learnt:
            ctx, learnt = start, ()
        if new := view.results[len(learnt) :]:
            totals = [part for part in _parts(new) if fixes_a_sum(part.claim)]
            ctx = ctx.keep(new, partial(knowing, ctx, _parts(new), totals))
            self._latest[bare] = ctx, view.results
        return ctx


def _parts(theorems: Iterable[Theorem]) -> list[Theorem]:
    return [part for theorem in theorems for part in separated(theorem)]


@dataclass(eq=False)
class SearchLine:
    """The search for one goal in one view."""

    setting: SearchSetting
    view: View
    share: float = 1  # the length of its next turn, against LIMITS.first_turn
    second_share: float | None = None  # if that is not twice the first, as each later one is
    rounds: Rounds | None = None  # in place of those asked for. They are tried only while another line has some left
    done: set[tuple[int, int]] = field(default_factory=set)
    ctx: Context | None = None

    def left(self, rounds: Rounds) -> Rounds:
        return [each for each in self.rounds or rounds if each not in self.done]

    def owes(self, rounds: Rounds) -> bool:
        return any(each in rounds for each in self.left(rounds))


Stage = Callable[[], Iterable[SearchLine]]


class Turns:
    """Stage by stage, new lines have their first turn. Then all take ever longer turns, so none holds up the others.

    It may be run again with more rounds or more time, and goes on from where it stopped.
    """

    def __init__(self, session: Session, formula: Term, strategy: Strategy, stages: Iterable[Stage]) -> None:
        self.session, self.formula, self.strategy = session, formula, strategy
        self._stages = list(stages)
        self._lines: dict[tuple[SearchSetting, View], SearchLine] = {}
        self._waiting: list[SearchLine] = []

    def run(self, rounds: Rounds) -> Theorem | None:
        while True:
            owing = [line for line in self._lines.values() if line.owes(rounds)]
            if self._waiting and (owing or self._stages):
                active = [line for line in self._lines.values() if line.left(rounds)]
                is_alone = not self._stages and active == self._waiting[:1]
                if theorem := self._turn(self._waiting[0], rounds, is_alone):
                    return theorem
                del self._waiting[0]
            elif self._stages:
                lines = [self._lines.setdefault((line.setting, line.view), line) for line in self._stages[0]()]
                self._waiting = list(dict.fromkeys(lines))
                del self._stages[0]
            elif owing:
                self._waiting = sorted(self._lines.values(), key=lambda line: -line.share)
                for line in owing:  # the longer a likely view fails, the less it is to be preferred
                    line.share = max(line.share, max(other.share for other in owing) / LIMITS.widest_ratio)
            else:
                return None

    def _turn(self, line: SearchLine, rounds: Rounds, is_alone: bool) -> Theorem | None:
        session, left = self.session, line.left(rounds)
        if not left:
            return None
        turn = math.inf if is_alone else LIMITS.first_turn * line.share
        try:
            session.pause_at = session.work + turn + LIMITS.building_work
            ctx = line.ctx = line.ctx or line.setting.context(line.view)
            session.pause_at = session.work + turn
            for budget, effort in left:
                session.budget, session.effort = budget, effort
                with suppress(*DEAD_ENDS, RecursionError):
                    if theorem := self.strategy(ctx, self.formula, budget):
                        return theorem
                line.done.add((budget, effort))
        except DEAD_ENDS:  # what is too large to build in one view may be a bare name in another
            line.done.update(left)
        except PauseError:
            line.share, line.second_share = line.second_share or 2 * line.share, None
        finally:
            session.pause_at = math.inf
        return None
