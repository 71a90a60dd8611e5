"""The moves of a search for counterexamples. Each proposes points in floating point and has them confirmed."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from fractions import Fraction
from functools import partial
from itertools import chain, islice

import numpy as np

from regretproof.logic.statement import Counterexample, Point, Statement
from regretproof.logic.terms import BINDERS, FALSE, Term, subterms
from regretproof.prover.numeric.confirm import counterexample
from regretproof.prover.numeric.exact import Exact, NotSureError, Source, UndefinedError, source_of
from regretproof.prover.numeric.local_search import CHILDREN, descend, difficulty, simplify
from regretproof.prover.numeric.plan import plan_for
from regretproof.prover.numeric.points import column_source, simplest, tables_of
from regretproof.prover.numeric.rounding import PLAINLY, POSSIBLY, SURELY, RoundedBatch
from regretproof.prover.numeric.sampler import Reach, Sampler
from regretproof.prover.numeric.tables import Array, Mask

Found = Iterator[Counterexample]

_WORK_PER_SECOND = 250_000
_STRICT = frozenset({"<", ">", "!=", "not"})


class CounterexampleSearch:
    def __init__(self, statement: Statement, deadline: float, guide: Statement | None = None) -> None:
        """Points are drawn to meet the hypotheses of `guide`, which may have more than `statement`."""
        self.statement, self.deadline = statement, deadline
        self.plan = plan_for(guide or statement)
        self.sampler = Sampler(self.plan, inset=True)
        self.hypothesis = self.plan.hypothesis
        self.sizes = [item.name for item in self.plan.inputs if item.size]
        self.has_sequences = any(item.arity for item in self.plan.inputs)
        self.strict = any(part.op in _STRICT for part in subterms(statement.claim))
        self.axes = max(_axes(f) for f in (statement.claim, self.hypothesis, *statement.definitions))

    @property
    def seconds(self) -> float:
        return self.deadline - time.monotonic()

    def met(self, batch: RoundedBatch) -> Mask:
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
        unmet = 4 - batch.slacks(self.hypothesis, POSSIBLY._replace(by_terms=True))
        return np.where(self.met(batch), np.minimum(slack, 2), unmet)

    def confirm(self, source: Source) -> Found:
        """Try the values as they stand but for those that equations fix, and then with sequences normalised."""
        plan, work = self.plan, int(_WORK_PER_SECOND * min(max(self.seconds, 0.05), 10))
        for fixed in [plan.equations] + [plan.equations + plan.adjustments] * bool(plan.adjustments):
            yield from self._settle(Exact(source, self.statement.definitions, fixed, work))

    def _settle(self, exact: Exact) -> Found:
        statement = self.statement
        names = statement.claim.free.union(*[f.free for f in statement.hypotheses + statement.definitions])
        with suppress(NotSureError, UndefinedError):
            for item in self.plan.inputs:  # so that the point names every number, even one that plays no part
                if not item.arity and item.name in names:
                    exact.value(item.entries[0][1])
            if found := counterexample(exact, statement.hypotheses, statement.claim):
                point = {name: value for name, value in found.point.items() if name in names}
                yield Counterexample(found.status, point, found.explanation)

    def _confirm_column(self, batch: RoundedBatch, column: int, tolerance: float = 1e-14) -> Found:
        return self.confirm(column_source(batch.tables, column, partial(simplest, tolerance=tolerance)))

    def _report(self, batch: RoundedBatch, keeps: Callable[[RoundedBatch], Mask], tries: int) -> Found:
        """Confirm a few of the points that `keeps` accepts, and if one stands, look for a simpler one."""
        chosen = np.flatnonzero(keeps(batch))[:64]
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
            rounds = 6 if self.seconds > 0 else 1
            simple = simplify(self.sampler, few, keeps, max(12, min(128, 20_000 // max(entries, 1))), rounds)
            others: Found = (f for k in range(min(simple.count, 4)) for f in self._confirm_column(simple, k))
            others = chain(others, *[self._confirm_column(few, column, tolerance) for tolerance in (0.3, 1e-2, 1e-5)])
            yield next((found for found in others if found.status == first.status), first)
            return

    def judge(self, batch: RoundedBatch, tries: int = 2) -> Found:
        yield from self._report(batch, self._undefined, tries)
        yield from self._report(batch, self._false, tries + 2)
        if self.strict:
            yield from self._report(batch, self._tied, tries + 2)

    def count(self, reach: Reach, entries: int) -> int:
        """How many points at this reach make arrays of about so many entries."""
        long = min(self.axes, 1) if reach.only else self.axes
        return max(4, min(4096, entries // ((reach.size + 1) ** long * 3 ** (self.axes - long))))

    def scatter(self, reach: Reach, entries: int, generations: int = 0) -> Found:
        """Draw points, and go downhill from the best of them and from others."""
        count = self.count(reach, entries)
        batch = self.sampler.draw(count, reach)
        yield from self.judge(batch)
        if not generations or not self.plan.inputs:
            return
        lines = max(2, min(48, count // CHILDREN))
        scores = self._score(batch)
        # Exact ties are most often the equality cases of a true claim, and lead nowhere.
        order = np.argsort(np.where(abs(scores) < 1e-11, 1.5, scores), kind="stable")
        usable = max(int((scores <= 2).sum()), lines)
        start = order[(np.linspace(0, 1, lines) ** 3 * (usable - 1)).astype(int)]
        for batch in islice(descend(self.sampler, batch, start, reach, self._score), generations):  # noqa: B020
            if self._false(batch).any() or self.seconds < 0:
                break
        yield from self.judge(batch)
        if generations > 20:
            yield from self._near_misses(batch)

    def _near_misses(self, batch: RoundedBatch) -> Found:
        """A descent only approaches an isolated tie, or a violation that is smaller than rounding."""
        scores = self._score(batch)[::CHILDREN]
        for line in np.argsort(scores)[:4]:
            if scores[line] < 1e-7:
                for tolerance in (1e-2, 1e-4, 1e-6, 1e-10):
                    yield from self._confirm_column(batch, line * CHILDREN, tolerance)

    def probe(self, reach: Reach, tries: int) -> Found:
        """Settle exactly some points at which floating point overflows or cannot tell the sides apart."""
        batch = self.sampler.draw(8 * tries, reach)
        possible = ~(batch.slacks(self.hypothesis, POSSIBLY) < 0)
        for column in np.flatnonzero(possible & ~(batch.slacks(self.statement.claim, SURELY) >= 0))[:tries]:
            if self.seconds > 0:
                yield from self._confirm_column(batch, column, 0.3 if column % 2 else 1e-14)

    def follow(self, hint: Point) -> Found:
        """Try a partial point with its gaps filled in, and its neighbourhood."""
        batch = self.sampler.draw(32, Reach(), tables_of(hint, 32))
        given, drawn = source_of(hint), column_source(batch.tables, int(self.met(batch).argmax()))

        def source(name: str, indices: tuple[int, ...]) -> Fraction | None:
            value = given(name, indices)
            return drawn(name, indices) if value is None else value

        yield from self.judge(batch)
        yield from self._settle(Exact(source, self.statement.definitions))
        yield from self.confirm(source)
        for near in islice(descend(self.sampler, batch, np.arange(4), Reach(), self._score), 4):
            yield from self._report(near, self._false, 2)

    def solve(self, formula: Term, tries: int) -> Found:
        """Ask z3 for points that satisfy the formula, at the smallest sizes."""
        from regretproof.prover.numeric.unrolled import models

        batch = self.sampler.draw(256, Reach(3))
        drawn = np.array([np.zeros(256), *[batch.tables[name].data for name in self.sizes]]).T
        choices = sorted({tuple(row[1:]) for row in drawn if np.isfinite(row).all()}, key=lambda row: (sum(row), row))
        for choice in choices[:tries]:
            if self.seconds > 0:
                sizes: Point = {name: Fraction(value) for name, value in zip(self.sizes, choice, strict=True)}
                for model in models(formula, self.statement.definitions, sizes, min(self.seconds, 1)):
                    yield from self.follow(model)


def _axes(term: Term, bound: frozenset[str] = frozenset()) -> int:
    """The most bound variables that one subterm mentions."""
    inner = bound | {term.args[0].name} if term.op in BINDERS else bound
    return max([len(term.free & bound), *[_axes(arg, inner) for arg in term.args]])
