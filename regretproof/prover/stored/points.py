"""A point as plain data, and its confirmation by the exact evaluator."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress

from regretproof.logic.statement import Counterexample, Point, Statement
from regretproof.prover.numeric.clauses import Clause
from regretproof.prover.numeric.confirm import counterexample
from regretproof.prover.numeric.exact import Exact
from regretproof.prover.numeric.plan import plan_for
from regretproof.prover.stored.replay import fraction

PointRows = tuple[tuple[str, tuple[int, ...], str], ...]  # each a name, its indices and its value


def point_rows(point: Point) -> PointRows:
    rows: list[tuple[str, tuple[int, ...], str]] = []
    for name, value in point.items():
        if isinstance(value, dict):
            rows += [(name, at if isinstance(at, tuple) else (at,), str(entry)) for at, entry in value.items()]
        else:
            rows.append((name, (), str(value)))
    return tuple(rows)


def confirmed(rows: PointRows, statement: Statement) -> Counterexample | None:
    """The point, if it certainly meets the hypotheses and breaks the claim. The claim `false` asks only the first."""
    with suppress(ValueError, ArithmeticError):
        values = {(name, indices): fraction(value) for name, indices, value in rows}

        def tried(fixed: Iterable[Clause]) -> Counterexample | None:
            exact = Exact(lambda name, indices: values.get((name, indices)), statement.definitions, fixed)
            return counterexample(exact, statement.hypotheses, statement.claim)

        # A stored value is rational. Where a hypothesis such as `eta = sqrt(2/n)` fixes one, it is worked out again.
        return tried(()) or tried(plan_for(statement).equations)
    return None
