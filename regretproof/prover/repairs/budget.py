"""Short proofs within an allowance of time."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import partial

from regretproof import clock
from regretproof.logic.statement import Statement
from regretproof.logic.terms import Term, conjunction, conjuncts
from regretproof.prover.diagnosis.trials import GAVE_UP
from regretproof.prover.kernel.domain import defined
from regretproof.prover.kernel.rules import Theorem
from regretproof.prover.kernel.wide.lowering import FINITE, check_agreement
from regretproof.prover.kernel.wide.plainness import is_plain
from regretproof.prover.kernel.wide.rules import presumptions, suppose
from regretproof.prover.repairs.screening import lowering_of
from regretproof.prover.search.engine.lemmas import Lemma
from regretproof.prover.search.engine.session import Session
from regretproof.prover.wide.goals import prove
from regretproof.prover.wide.knowledge import MISFITS, Knowledge, WideSearch
from regretproof.prover.wide.theories.chance.shadows import Shadows
from regretproof.prover.wide.theories.chance.steps import pointwise

Lemmas = Callable[[], Iterable[Lemma]]
_Search = Callable[[Knowledge, Term, int], Theorem | None]

FULL_EFFORT = 4  # rounds of the core's search
_PLAIN_SECONDS = 0.06
_NEARLY_ALL = 0.7  # of a search's time


class ProofBudget:
    def __init__(self, seconds: float, lemmas: Lemmas = tuple) -> None:
        self.seconds, self._lemmas, self._deadline = seconds, lemmas, clock.now() + seconds
        self.searches_cut_short = 0  # by the clock

    @property
    def lemmas(self) -> Lemmas:
        return self._lemmas

    @property
    def left(self) -> float:
        return max(0.0, self._deadline - clock.now())

    def session(self, share: float) -> Session:
        """One that lasts for this share of the whole, or for what is left."""
        return Session(clock.now() + min(share * self.seconds, self.left), self._lemmas)

    def is_plain(self, claim: Term, givens: Iterable[Term]) -> bool:
        """Whether it follows from these by signs alone, where it is defined."""
        with suppress(*GAVE_UP, *MISFITS):
            near = [suppose(each) for each in givens if not each.free.isdisjoint(claim.free)]
            session = Session(clock.now() + _PLAIN_SECONDS)
            return Knowledge(WideSearch(session, prove), ()).knowing(near).core(claim, 1) is not None
        return False

    def proof_by_letters(self, statement: Statement, share: float) -> frozenset[Term] | None:
        """With a sequence of numbers for each norm, inner product and mean, which spares the search their entries."""
        return self._proof(statement, share, FULL_EFFORT, partial(pointwise, shadows=Shadows()))

    def proof(self, statement: Statement, share: float, effort: int = FULL_EFFORT) -> frozenset[Term] | None:
        """The givens from which the kernel derived that the claim is defined and true. None if it did not."""
        allowed, before = min(share * self.seconds, self.left), self.left
        used = self._proof(statement, share, effort)
        self.searches_cut_short += used is None and before - self.left >= _NEARLY_ALL * allowed
        return used

    def _proof(
        self, statement: Statement, share: float, effort: int, search: _Search = Knowledge.prove
    ) -> frozenset[Term] | None:
        givens = [*statement.hypotheses, *statement.definitions]
        sources = {part: each for each in statement.hypotheses for part in conjuncts(defined(each))}
        sources |= {each: each for each in givens}
        with suppress(*GAVE_UP, *MISFITS):
            check_agreement(filter(None, map(lowering_of, statement.formulas)))
            granted = conjuncts(conjunction(presumptions(statement))) + ([FINITE] if is_plain(statement) else [])
            shared = WideSearch(self.session(share), prove, frozenset(statement.definitions))
            knowledge, used = Knowledge(shared, ()).knowing(map(suppose, [*sources, *granted])), set[Term]()
            for goal in (*conjuncts(defined(statement.claim)), statement.claim):
                if (
                    theorem := (search if goal is statement.claim else Knowledge.prove)(knowledge, goal, effort)
                ) is None:
                    return None
                knowledge = knowledge.knowing([theorem])
                used.update(sources[each] for each in theorem.hypotheses if each in sources)
            return frozenset(used)
        return None
