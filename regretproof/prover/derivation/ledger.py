"""What the kernel has concluded from a problem's givens. Every `proved` of a derivation comes from here."""

from __future__ import annotations

import time
from collections.abc import Iterable, Mapping
from dataclasses import replace

from regretproof.logic.statement import Statement, Verdict
from regretproof.logic.terms import Term, subterms
from regretproof.prover.decide import decide_step, repair
from regretproof.prover.repairs.records import Repair


class Ledger:
    def __init__(self, problem: Statement, lemmas: Mapping[str, str], deadline: float) -> None:
        self.problem, self._lemmas, self.deadline = problem, lemmas, deadline
        self._names = problem.claim.free.union(*[term.free for term in (*problem.hypotheses, *problem.definitions)])
        self._proved: dict[Term, frozenset[Term]] = {}  # each formula with its letters

    def __contains__(self, formula: Term) -> bool:
        return formula in self._proved

    def decide(self, claim: Term, timeout: float, using: Iterable[Term] = ()) -> Verdict:
        """Decide the claim from the givens and those of `using` that are in the ledger. If proved, it is entered."""
        if claim in self:
            return Verdict("proved", rules=("earlier step",))
        if time.monotonic() > self.deadline:
            return Verdict("unknown", message="the time for the whole derivation ran out before it was tried")
        verdict = decide_step(self.problem, claim, timeout, self._lemmas, self._usable(using, claim))
        if verdict.status == "proved":
            self._proved[claim] = self.letters(claim)
        return verdict

    def repair(self, claim: Term, timeout: float, using: Iterable[Term]) -> Repair | None:
        """The false claim as it was probably meant. The kernel has proved that, so it is entered."""
        if time.monotonic() > self.deadline:
            return None
        hypotheses = (*self.problem.hypotheses, *self._usable(using, claim))
        found = repair(replace(self.problem, claim=claim, hypotheses=hypotheses), timeout, self._lemmas)
        if found:
            self._proved[found.formula] = self.letters(found.formula)
        return found

    def _usable(self, facts: Iterable[Term], claim: Term) -> list[Term]:
        """A quoted lemma about x says nothing of a step that has no x."""
        letters = self.letters(claim)
        return [fact for fact in dict.fromkeys(facts) if fact in self and self._proved[fact] <= letters]

    def letters(self, formula: Term) -> frozenset[Term]:
        """The free variables that the problem lacks."""
        loose = formula.free - self._names
        return frozenset(part for part in subterms(formula) if part.name in loose)
