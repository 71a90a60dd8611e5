"""Derived rules: short, common sequences of the kernel's rules."""

from __future__ import annotations

from collections.abc import Sequence

from regretproof.logic.normal import normal
from regretproof.logic.terms import Term, app, conjuncts
from regretproof.prover.kernel.rules import RuleError, Theorem, deduce, rewrite, same


def hence(goal: Term, *premises: Theorem) -> Theorem:
    """A step that is sure to follow by logic and linear arithmetic."""
    theorem = deduce(goal, premises)
    if theorem is None:
        raise RuleError(f"{goal} does not follow from {list(premises)}")
    return theorem


def right(equation: Theorem) -> Term:
    return equation.claim.args[1]


def then(equation: Theorem, step: Theorem) -> Theorem:
    """From a = b and b = c, conclude a = c."""
    return rewrite(equation, step.claim.args[0], [step])


def flipped(equation: Theorem) -> Theorem:
    return hence(app("=", *reversed(equation.claim.args)), equation)


def replaced(term: Term, equations: Sequence[Theorem]) -> Theorem:
    """That the term equals itself with these equations applied."""
    return rewrite(same(term), term, equations)


def normal_parts(theorem: Theorem) -> list[Theorem]:
    """A theorem for each conjunct of the claim's normal form."""
    return [hence(part, theorem) for part in conjuncts(normal(theorem.claim))]
