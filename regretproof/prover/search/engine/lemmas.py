"""A lemma that the search may apply unasked, and the trigger that says where."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

from regretproof.logic.normal import expand, normal
from regretproof.logic.statement import Statement
from regretproof.logic.terms import Term, conjunction, subterms
from regretproof.prover.kernel.rules import Theorem
from regretproof.prover.search.algebra import TOTALS, sequences_in
from regretproof.prover.search.triggers import is_trigger


@dataclass(frozen=True)
class Lemma:
    name: str
    statement: Statement
    theorem: Callable[[], Theorem | None]  # `givens implies claim`, checked when it is first asked for

    @cached_property
    def letters(self) -> frozenset[str]:
        return conjunction([self.statement.claim, *self.statement.hypotheses]).free

    @cached_property
    def trigger(self) -> Term | None:
        """The part of the claim that must match an atom of a goal: a function of its only letter, or a sum."""
        claim = self.statement.claim
        if len(self.letters) == 1:
            return next((part for part in subterms(claim) if part.free == self.letters and is_trigger(part)), None)
        return _total_of_every_sequence(claim)


def _total_of_every_sequence(claim: Term) -> Term | None:
    """The first sum or product with all the claim's sequences in it, if it is one monomial up to a named length."""
    sequences = sequences_in(claim)
    totals = [part for part in subterms(claim) if part.op in TOTALS and sequences <= part.free]
    if not sequences or not totals:
        return None
    total = normal(totals[0])
    return total if total.op in TOTALS and total.last.op == "var" and len(expand(total.body)) == 1 else None
