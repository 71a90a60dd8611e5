"""What the kernel has concluded from a problem's givens. Every `proved` of a derivation comes from here."""

from __future__ import annotations

from collections.abc import Iterable, Mapping

from regretproof import clock
from regretproof.logic.statement import Statement, Verdict
from regretproof.logic.terms import Term, subterms
from regretproof.prover.decide import decide_step, repair_step
from regretproof.prover.derivation.steps import BAD
from regretproof.prover.repairs.records import Repair


class Ledger:
    def __init__(self, problem: Statement, lemmas: Mapping[str, str], deadline: float) -> None:
        self.problem, self._lemmas, self.deadline = problem, lemmas, deadline
        self._names = problem.claim.free.union(*[term.free for term in (*problem.hypotheses, *problem.definitions)])
        self._proved: set[Term] = set()
        self._waiting: dict[Term, Verdict] = {}  # each was derived from premises that are not all proved
        self._verdicts: dict[Term, Verdict] = {}  # of those that waited, and of those that failed

    def __contains__(self, formula: Term) -> bool:
        return formula in self._proved

    def decide(self, claim: Term, timeout: float, using: Iterable[Term] = (), unproved: Iterable[Term] = ()) -> Verdict:
        """Decide the claim from the givens and those of `using` that are in the ledger. If proved, it is entered.

        If it only follows from `unproved` lines, it is `unknown` with those as its `premises`, and waits for them.
        """
        if claim in self._verdicts:
            return self._verdicts[claim]
        if claim in self:
            return Verdict("proved", rules=("earlier step",))
        if clock.now() > self.deadline:
            return Verdict("unknown", message="the time for the whole derivation ran out before it was tried")
        known = self._usable([each for each in using if each in self], claim)
        unproved = self._usable([each for each in unproved if each not in self], claim)
        verdict = decide_step(self.problem, claim, timeout, self._lemmas, known, unproved)
        if verdict.status in BAD:
            self._verdicts[claim] = verdict
        if verdict.status != "proved":
            return verdict
        if missing := tuple(each for each in verdict.premises if each not in self):
            self._waiting[claim] = verdict
            return Verdict("unknown", seconds=verdict.seconds, premises=missing)
        self.enter(claim)
        return verdict

    def enter(self, formula: Term) -> None:
        """With all that waited for it."""
        self._proved.add(formula)
        self._waiting.pop(formula, None)
        for claim, verdict in list(self._waiting.items()):
            if claim not in self and self._proved.issuperset(verdict.premises):
                self._verdicts[claim] = verdict
                self.enter(claim)

    def repair(self, claim: Term, timeout: float, using: Iterable[Term]) -> Repair | None:
        """The false claim as it was probably meant. The kernel has proved that, so it is entered."""
        if clock.now() > self.deadline:
            return None
        known = self._usable([each for each in using if each in self], claim)
        if found := repair_step(self.problem, claim, timeout, self._lemmas, known):
            self.enter(found.formula)
        return found

    def _usable(self, facts: Iterable[Term], claim: Term) -> list[Term]:
        """A quoted lemma about x says nothing of a step that has no x."""
        letters = self.letters(claim)
        return [fact for fact in dict.fromkeys(facts) if self.letters(fact) <= letters]

    def letters(self, formula: Term) -> frozenset[Term]:
        """The free variables that the problem lacks."""
        loose = formula.free - self._names
        return frozenset(part for part in subterms(formula) if part.name in loose) if loose else frozenset()
