"""An induction of the writer's own: a claim for each index of a range, and lines that suppose it at one index."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from regretproof.logic.terms import Term, app, conjunction, conjuncts
from regretproof.prover.sizing.arguments import Assertion, counters
from regretproof.prover.sizing.forms import entry, same_spelling
from regretproof.prover.sizing.scope import is_range


class OwnInduction(NamedTuple):
    claim: Assertion
    base: Assertion
    step: Assertion  # the claim one index on, under the assumptions of the lines
    coverage: Assertion  # that those assumptions leave out no index


def inductions(lines: Sequence[Assertion]) -> Iterator[OwnInduction]:
    suppositions = [each for each in dict.fromkeys(line.assumptions for line in lines) if each]
    for claim in (line for line in lines if line.formula.op == "forall" and not line.assumptions):
        for assumptions in suppositions:
            yield from _matching(claim, assumptions)


def _matching(claim: Assertion, assumptions: tuple[Term, ...]) -> Iterator[OwnInduction]:
    whole, stated = claim.formula, conjuncts(conjunction(assumptions))
    for n in (each for each in counters(conjunction(stated)) if each.name not in whole.free):
        for before, after in ((n, n + 1), (n - 1, n)):
            others = [part for part in stated if not same_spelling(part, entry(whole, before))]
            if len(others) < len(stated) and all(map(is_range, others)):
                inside = app("<=", whole.first, before), app("<=", after, whole.last)
                base, step = Assertion(entry(whole, whole.first)), Assertion(entry(whole, after), assumptions)
                yield OwnInduction(claim, base, step, Assertion(conjunction(others), inside))
