"""Derived rules: short, common sequences of the kernel's rules."""

from __future__ import annotations

from collections.abc import Sequence

from regretproof.logic.normal import normal
from regretproof.logic.terms import Term, app, conjuncts, within
from regretproof.prover.kernel.rules import (
    RuleError,
    Theorem,
    apply,
    assume,
    deduce,
    generalise,
    induction,
    rewrite,
    same,
    specialise,
)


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


def along_the_range(claim: Term, first_known: list[Theorem], step_known: list[Theorem]) -> Theorem:
    """From what gives the first case of `claim` and what gives its step, the last case, if it is in range."""
    rule = induction(claim)
    base, step = rule.claim.args[0].args
    grown = generalise(*step.range, hence(step.body, assume(within(*step.range)), *step_known))
    return specialise(apply(rule, hence(base, *first_known), grown), claim.last)
