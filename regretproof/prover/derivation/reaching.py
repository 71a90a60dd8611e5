"""Whether a derivation's own conclusions reach the goal, so that the prover's work is not credited to the writer."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

from regretproof.logic.statement import Statement
from regretproof.logic.terms import Term
from regretproof.prover.decide import lines_reach
from regretproof.prover.derivation.ledger import Ledger
from regretproof.prover.derivation.orders import is_settled_by_the_choice, own_bounds
from regretproof.prover.derivation.steps import BAD, WrittenInduction
from regretproof.prover.relevance import nearest
from regretproof.prover.sizing.arguments import Argument, Assertion, assertions

_TO_REFUTE = 2.0  # seconds for a goal whose proof would change nothing


def lead_to_the_goal(
    problem: Statement, conclusions: Sequence[Term], timeout: float, ends_in_words: bool = False, *, chose: bool = False
) -> bool | None:
    """However large the steps are. None if that is not clear."""
    if problem.claim.op == "growth":
        if chose and is_settled_by_the_choice(problem, timeout):
            return True
        if (bounds := own_bounds(problem, conclusions, timeout)) is None:
            return None
        problem = replace(problem, claim=bounds)
    lines = tuple(line for formula in conclusions for line in assertions(formula))
    return problem.claim in conclusions or lines_reach(Argument(problem, lines, ends_in_words), timeout)


@lru_cache(maxsize=16)
def closes(induction: WrittenInduction, problem: Statement, timeout: float) -> bool:
    """Whether the lines of its step, true or not, lead from the hypothesis to the statement one value on."""
    (target,) = assertions(induction.at_one_value(induction.in_its_step(induction.target)))
    inside = replace(problem, claim=target.formula, hypotheses=(*problem.hypotheses, *target.assumptions))
    lines = [line for formula in induction.lines for line in assertions(induction.at_one_value(formula))]
    cases = [
        Assertion(line.formula, tuple(a for a in line.assumptions if a not in target.assumptions)) for line in lines
    ]
    return bool(lines_reach(Argument(inside, tuple(cases), ends_in_words=True), timeout))


def reaches(
    ledger: Ledger, conclusions: Sequence[Term], timeout: float, ends_in_words: bool = False, *, chose: bool = False
) -> bool | None:
    """True only if the goal is then in the ledger. None if it could not be decided."""
    goal = ledger.problem.claim
    follows = lead_to_the_goal(ledger.problem, conclusions, timeout, ends_in_words, chose=chose)
    if follows is False:
        return False
    # That says whose work it is. That the goal is defined and true is the kernel's to say.
    status = ledger.decide(goal, timeout if follows else min(timeout, _TO_REFUTE), nearest(conclusions, goal)).status
    return follows if status == "proved" else False if status in BAD else None
