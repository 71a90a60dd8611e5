"""Short proofs within an allowance of processor time, so that a busy machine gives the verdicts of an idle one."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import partial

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

MAX_SLOWDOWN = 4.0  # seconds on the clock for one of the processor's
FULL_EFFORT = 4  # rounds of the core's search
_PLAIN_SECONDS = 0.015
_NEARLY_ALL = 0.7  # of a search's time. The load on the machine is only estimated
_LEAST_MEASURED = 0.005  # seconds of work, from which the slowdown is estimated


class ProofBudget:
    def __init__(self, seconds: float, lemmas: Lemmas = tuple, slowdown: float = MAX_SLOWDOWN) -> None:
        """On the clock it lasts at most `slowdown` times as long."""
        self.seconds, self._lemmas, self._slowdown = seconds, lemmas, slowdown
        self._started, self._worked = time.monotonic(), time.process_time()
        self.searches_cut_short = 0  # by the clock

    @property
    def lemmas(self) -> Lemmas:
        return self._lemmas

    @property
    def left(self) -> float:
        spent = max(time.process_time() - self._worked, (time.monotonic() - self._started) / self._slowdown)
        return max(0.0, self.seconds - spent)

    @property
    def pace(self) -> float:
        """Seconds on the clock for one of the processor's, so far."""
        worked = max(time.process_time() - self._worked, _LEAST_MEASURED)
        return min(max((time.monotonic() - self._started) / worked, 1.0), self._slowdown)

    def session(self, share: float) -> Session:
        """One that lasts for this share of the whole, or for what is left."""
        return Session(time.monotonic() + min(share * self.seconds, self.left) * self.pace, self._lemmas)

    def is_plain(self, claim: Term, givens: Iterable[Term]) -> bool:
        """Whether it follows from these by signs alone, where it is defined."""
        with suppress(*GAVE_UP, *MISFITS):
            near = [suppose(each) for each in givens if not each.free.isdisjoint(claim.free)]
            session = Session(time.monotonic() + _PLAIN_SECONDS * self._slowdown)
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
