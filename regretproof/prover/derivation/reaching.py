"""Whether a derivation's own conclusions reach the goal, so that the prover's work is not credited to the writer."""

from __future__ import annotations

from collections.abc import Sequence

from regretproof.logic.terms import Term
from regretproof.prover.decide import lines_reach
from regretproof.prover.derivation.ledger import Ledger
from regretproof.prover.derivation.steps import BAD
from regretproof.prover.relevance import nearest
from regretproof.prover.sizing.arguments import Argument, assertions


def reaches(ledger: Ledger, conclusions: Sequence[Term], timeout: float, ends_in_words: bool = False) -> bool | None:
    """True only if the goal is then in the ledger. None if it could not be decided."""
    goal = ledger.problem.claim
    lines = tuple(line for formula in conclusions for line in assertions(formula))
    follows = goal in conclusions or lines_reach(Argument(ledger.problem, lines, ends_in_words), timeout)
    if follows is False:
        return False
    # That says whose work it is. That the goal is defined and true is the kernel's to say.
    status = ledger.decide(goal, timeout, nearest(conclusions, goal)).status
    return follows if status == "proved" else False if status in BAD else None
