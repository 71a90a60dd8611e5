"""One step from a statement toward its concrete instances."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from regretproof.logic.statement import Point, Statement
from regretproof.logic.terms import Term
from regretproof.prover.numeric.errors import NotSureError

if TYPE_CHECKING:
    from regretproof.prover.numeric.exact import Exact
    from regretproof.prover.numeric.reals import Number


class OutOfReachError(NotSureError):
    """A term has no counterpart in this special case."""


def _unchanged(term: Term) -> Term:
    return term


@dataclass(frozen=True)
class Instance:
    point: Point
    lines: tuple[str, ...] = ()  # in words, what the point does not hold: functions, sets and outcomes
    exact: Exact | None = field(default=None, compare=False, repr=False)  # the point of the core that it came from
    in_core: Callable[[Term], Term] = field(default=_unchanged, compare=False, repr=False)

    def value(self, term: Term) -> Number:
        """Of a number with no bound variable. Like `truth`, it raises as `Exact` does."""
        return self._evaluator().value(self.in_core(term))

    def truth(self, formula: Term) -> bool:
        return self._evaluator().truth(self.in_core(formula))

    def _evaluator(self) -> Exact:
        if self.exact is None:
            raise OutOfReachError("the instance came from no point of the core")
        return self.exact


@dataclass(frozen=True)
class Narrowed:
    """A special case of a statement, read as the kernel reads it: every operator is total.

    Each point that meets its hypotheses, and at which those `pending` hold, stands for a real instance that meets the
    wider statement's. There, if its claim is false, so is the wider one's.
    """

    statement: Statement
    widened: Callable[[Instance], Instance] = lambda instance: instance  # in the wider statement's own names
    translated: Callable[[Term], Term] = _unchanged  # a term of the wider statement, as one of this case
    pending: tuple[Term, ...] = ()  # each must hold for all values of its names that begin with ARBITRARY

    def then(self, inner: Narrowed) -> Narrowed:
        """A case of this case, as a case of the wider statement."""
        return Narrowed(
            inner.statement,
            lambda instance: self.widened(inner.wider(instance)),
            lambda term: inner.translated(self.translated(term)),
            (*map(inner.translated, self.pending), *inner.pending),
        )

    def wider(self, instance: Instance) -> Instance:
        """The instance of the wider statement, in which that statement's terms have values."""
        return replace(
            self.widened(instance), exact=instance.exact, in_core=lambda term: instance.in_core(self.translated(term))
        )


HIDDEN = "$"  # no user's name has it, so a stage puts it in the names that it makes
ARBITRARY = f"{HIDDEN}any"

# A stage gives the simplest cases first, and the statement itself if it has nothing to narrow. Its flag is `quick`.
NarrowingStage = Callable[[Statement, bool], Iterator[Narrowed]]
