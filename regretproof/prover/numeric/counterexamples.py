"""The moves of a search for counterexamples. Each proposes points in floating point and has them confirmed."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from fractions import Fraction
from functools import partial
from itertools import chain, islice

import numpy as np

from regretproof import clock
from regretproof.logic.statement import Counterexample, Point, Statement
from regretproof.logic.terms import BINDERS, FALSE, Term
from regretproof.prover.numeric.clauses import parts
from regretproof.prover.numeric.confirm import counterexample
from regretproof.prover.numeric.exact import Exact, NotSureError, Source, UndefinedError, source_of
from regretproof.prover.numeric.local_search import CHILDREN, PARENTS, descend, difficulty, shrink
from regretproof.prover.numeric.plan import Plan, plan_for
from regretproof.prover.numeric.points import ROUNDING, column_source, simplest, tables_of
from regretproof.prover.numeric.rounding import PLAINLY, POSSIBLY, SURELY, RoundedBatch, can_fail_at_a_tie
from regretproof.prover.numeric.sampler import Sampler, SamplingReach
from regretproof.prover.numeric.tables import Array, Mask
from regretproof.prover.relevance import names_in

Found = Iterator[Counterexample]

_WORK_PER_SECOND = 250_000
_LEAST_SECONDS, _MOST_SECONDS = 0.05, 10  # of work for one exact evaluation
_MAX_CANDIDATES = 64  # points of a batch that are ranked for confirmation
_MAX_SIMPLER = 4  # simpler points that are tried after one is confirmed
_SHRINKING_ROUNDS = 6
_MAX_SHRUNK = 128  # points in each of those rounds
_SHRINKING_ENTRIES = 20_000
_MIN_POINTS, _MAX_POINTS = 4, 4096  # in one batch
_MAX_LINES = 48  # of descent at once
_LONG_DESCENT = 20  # generations
_MAX_NEAR_MISSES = 4
_HINT_COPIES = 32
_HINT_LINES = _HINT_GENERATIONS = 4
_SIZE_DRAWS = 256
_PLAIN_FAILURE = 1e-6  # relative slack
_FEW_TRIED = 10  # points at which the hypotheses hold and the claim has a value

# Scores. A point that meets the hypotheses scores the claim's relative slack, which is at most 1 or else infinite.
_TIE, _NEAR_MISS, _TIE_SCORE, _WORST_MET, _UNMET = 1e-11, 1e-7, 1.5, 2, 4


class CounterexampleSearch:
    def __init__(self, statement: Statement, deadline: float, guide: Statement | None = None) -> None:
        """Points are drawn to meet the hypotheses of `guide`, which may have more than `statement`."""
        self.statement, self.deadline = statement, deadline
        self.plan = plan_for(guide or statement)
        self.sampler = Sampler(self.plan, inset=True)
        self.hypothesis = self.plan.hypothesis
        self.sizes = [item.name for item in self.plan.inputs if item.size]
        self.has_sequences = any(item.arity for item in self.plan.inputs)
        self.strict = can_fail_at_a_tie(statement.claim)
        self.axes = max(_axes(f) for f in (statement.claim, self.hypothesis, *statement.definitions))

    @property
    def seconds(self) -> float:
        """The time that is left."""
        return self.deadline - clock.now()

    def met(self, batch: RoundedBatch) -> Mask:
        """The points that meet the hypotheses."""
        return batch.meets(self.hypothesis) & self.sampler.complete(batch)

    def _undefined(self, batch: RoundedBatch) -> Mask:
        return self.met(batch) & np.isnan(batch.values(self.statement.claim))

    def _false(self, batch: RoundedBatch) -> Mask:
        return self.met(batch) & (batch.slacks(self.statement.claim, POSSIBLY) < 0)

    def _tied(self, batch: RoundedBatch) -> Mask:
        return self.met(batch) & (batch.slacks(self.statement.claim, PLAINLY) < 0)

    def _score(self, batch: RoundedBatch) -> Array:
        """Lower is nearer to a counterexample. Lines take turns at the two ways to scale the claim's slack."""
        claim, line = self.statement.claim, np.arange(batch.count) // CHILDREN
        slack = np.where(line % 2, batch.slacks(claim, POSSIBLY), batch.slacks(claim, POSSIBLY._replace(by_terms=True)))
        unmet = _UNMET - batch.slacks(self.hypothesis, POSSIBLY._replace(by_terms=True))
        return np.where(self.met(batch), np.minimum(slack, _WORST_MET), unmet)

    def confirm(self, source: Source) -> Found:
        return confirmed(self.statement, self.plan, source, self.seconds)

    def _confirm_column(self, batch: RoundedBatch, column: int, tolerance: float = ROUNDING) -> Found:
        return self.confirm(column_source(batch.tables, column, partial(simplest, tolerance=tolerance)))

    def _report(self, batch: RoundedBatch, keeps: Callable[[RoundedBatch], Mask], tries: int) -> Found:
        """Confirm a few of the points that `keeps` accepts, and if one stands, look for a simpler one."""
        chosen = np.flatnonzero(keeps(batch))[:_MAX_CANDIDATES]
        if not len(chosen):
            return
        few = self.sampler.select(batch, chosen)
        order = np.argsort(difficulty(self.sampler, few), kind="stable")
        columns = order[np.unique(np.linspace(0, len(order) - 1, tries).astype(int))]
        for column in columns:
            first = next(self._confirm_column(few, column), None)
            if first is None:
                continue
            if self.statement.claim is FALSE:  # any example will do
                yield first
                return
            entries = sum(table.data.size for table in few.tables.values()) // few.count
            rounds = _SHRINKING_ROUNDS if self.seconds > 0 else 1
            count = max(2 * PARENTS, min(_MAX_SHRUNK, _SHRINKING_ENTRIES // max(entries, 1)))
            simple = shrink(self.sampler, few, keeps, count, rounds)
            others: Found = (f for k in range(min(simple.count, _MAX_SIMPLER)) for f in self._confirm_column(simple, k))
            others = chain(others, *[self._confirm_column(few, column, tolerance) for tolerance in (0.3, 1e-2, 1e-5)])
            yield next((found for found in others if found.status == first.status), first)
            return

    def judge(self, batch: RoundedBatch, tries: int = 2) -> Found:
        """Confirm points at which the claim looks undefined, then false, then false by a tie."""
        yield from self._report(batch, self._undefined, tries)
        yield from self._report(batch, self._false, tries + 2)
        if self.strict:
            yield from self._report(batch, self._tied, tries + 2)

    def count(self, reach: SamplingReach, entries: int) -> int:
        """How many points at this reach make arrays of about so many entries."""
        long = min(self.axes, 1) if reach.only else self.axes
        return max(_MIN_POINTS, min(_MAX_POINTS, entries // ((reach.size + 1) ** long * 3 ** (self.axes - long))))

    def sample(self, reach: SamplingReach, entries: int, generations: int = 0) -> Found:
        """Draw points, and go downhill from the best of them and from others."""
        count = self.count(reach, entries)
        batch = self.sampler.draw(count, reach)
        yield from self.judge(batch)
        if not generations or not self.plan.inputs or self.seconds < 0:
            return
        batch = self._downhill(batch, reach, generations)
        yield from self.judge(batch)
        if generations > _LONG_DESCENT:
            yield from self._near_misses(batch)

    def _downhill(self, batch: RoundedBatch, reach: SamplingReach, generations: int) -> RoundedBatch:
        lines = max(2, min(_MAX_LINES, batch.count // CHILDREN))
        scores = self._score(batch)
        # Exact ties are most often the equality cases of a true claim, and lead nowhere.
        order = np.argsort(np.where(abs(scores) < _TIE, _TIE_SCORE, scores), kind="stable")
        usable = max(int((scores <= _WORST_MET).sum()), lines)
        start = order[(np.linspace(0, 1, lines) ** 3 * (usable - 1)).astype(int)]
        for batch in islice(descend(self.sampler, batch, start, reach, self._score), generations):  # noqa: B020
            if self._false(batch).any() or self.seconds < 0:
                break
        return batch

    def looks_false(self, reach: SamplingReach, count: int, generations: int = 0) -> bool | None:
        """Whether floating point finds a counterexample, unconfirmed. None if too few points meet the hypotheses."""
        batch, claim = self.sampler.draw(count, reach), self.statement.claim
        is_strict = any(part.formula.op in ("<", ">", "!=") for part in parts(claim))
        if (self._tied if is_strict else self._false)(batch).any():
            return True
        if (self.met(batch) & ~np.isnan(batch.values(claim))).sum() < _FEW_TRIED:
            return None
        if not generations or not self.plan.inputs:
            return False
        batch = self._downhill(batch, reach, generations)
        # A descent also finds the points that meet a hypothesis only by rounding, and there the failure is slight.
        return bool((self.met(batch) & (batch.slacks(claim, POSSIBLY) < -_PLAIN_FAILURE)).any())

    def _near_misses(self, batch: RoundedBatch) -> Found:
        """A descent only approaches an isolated tie, or a violation that is smaller than rounding."""
        scores = self._score(batch)[::CHILDREN]
        for line in np.argsort(scores)[:_MAX_NEAR_MISSES]:
            if scores[line] < _NEAR_MISS and self.seconds > 0:
                for tolerance in (1e-2, 1e-4, 1e-6, 1e-10):
                    yield from self._confirm_column(batch, line * CHILDREN, tolerance)

    def settle_doubtful(self, reach: SamplingReach, tries: int) -> Found:
        """Settle exactly some points at which floating point overflows or cannot tell the sides apart."""
        batch = self.sampler.draw(8 * tries, reach)
        possible = ~(batch.slacks(self.hypothesis, POSSIBLY) < 0)
        for column in np.flatnonzero(possible & ~(batch.slacks(self.statement.claim, SURELY) >= 0))[:tries]:
            if self.seconds > 0:
                yield from self._confirm_column(batch, column, 0.3 if column % 2 else ROUNDING)

    def follow(self, hint: Point) -> Found:
        """Try a partial point with its gaps filled in, and its neighbourhood."""
        batch = self.sampler.draw(_HINT_COPIES, SamplingReach(), tables_of(hint, _HINT_COPIES))
        given, drawn = source_of(hint), column_source(batch.tables, int(self.met(batch).argmax()))

        def source(name: str, indices: tuple[int, ...]) -> Fraction | None:
            value = given(name, indices)
            return drawn(name, indices) if value is None else value

        yield from self.judge(batch)
        yield from _settled(self.statement, self.plan, Exact(source, self.statement.definitions))
        yield from self.confirm(source)
        for near in islice(
            descend(self.sampler, batch, np.arange(_HINT_LINES), SamplingReach(), self._score), _HINT_GENERATIONS
        ):
            yield from self._report(near, self._false, 2)
            if self.seconds < 0:
                return

    def solve(self, formula: Term, tries: int) -> Found:
        """Ask z3 for points that satisfy the formula, at the smallest sizes."""
        from regretproof.prover.numeric.unrolled import models  # z3 is slow to load

        batch = self.sampler.draw(_SIZE_DRAWS, SamplingReach(3))
        drawn = np.array([np.zeros(_SIZE_DRAWS), *[batch.tables[name].data for name in self.sizes]]).T
        choices = sorted({tuple(row[1:]) for row in drawn if np.isfinite(row).all()}, key=lambda row: (sum(row), row))
        for choice in choices[:tries]:
            if self.seconds > 0:
                sizes: Point = {name: Fraction(value) for name, value in zip(self.sizes, choice, strict=True)}
                for model in models(formula, self.statement.definitions, sizes, min(self.seconds, 1)):
                    yield from self.follow(model)


def confirmed(statement: Statement, plan: Plan, source: Source, seconds: float) -> Found:
    """Try the values as they stand but for those that equations fix, and then with sequences normalised."""
    work = int(_WORK_PER_SECOND * min(max(seconds, _LEAST_SECONDS), _MOST_SECONDS))
    yield from _settled(statement, plan, Exact(source, statement.definitions, plan.equations, work))
    if plan.adjustments:
        fixed = plan.equations + plan.adjustments
        yield from _settled(statement, plan, Exact(source, statement.definitions, fixed, work))


def _settled(statement: Statement, plan: Plan, exact: Exact) -> Found:
    names = names_in([statement.claim, *statement.hypotheses, *statement.definitions])
    with suppress(NotSureError, UndefinedError):
        for item in plan.inputs:  # so that the point names every number, even one that plays no part
            if not item.arity and item.name in names:
                exact.value(item.first_use)
        if found := counterexample(exact, statement.hypotheses, statement.claim):
            point = {name: value for name, value in found.point.items() if name in names}
            yield Counterexample(found.status, point, found.explanation)


def _axes(term: Term, bound: frozenset[str] = frozenset()) -> int:
    """The most bound variables that one subterm mentions."""
    inner = bound | {term.index.name} if term.op in BINDERS else bound
    return max([len(term.free & bound), *[_axes(arg, inner) for arg in term.args]])
