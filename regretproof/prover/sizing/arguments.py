"""A written proof as its true lines, and what measuring them found."""

from __future__ import annotations

from dataclasses import dataclass

from regretproof.logic.statement import Statement
from regretproof.logic.terms import Term, conjuncts, subterms

DEFAULT_COST = 4  # one idea and a premise or two
MAX_COST = 7  # a step that costs more is not measured


@dataclass(frozen=True)
class Assertion:
    formula: Term
    assumptions: tuple[Term, ...] = ()  # the case that it stands in, or the hypothesis of an induction


def assertions(formula: Term, assumptions: tuple[Term, ...] = ()) -> list[Assertion]:
    """A line for each relation of the formula."""
    if formula.op == "implies":
        condition, conclusion = formula.args
        return assertions(conclusion, tuple(dict.fromkeys([*assumptions, *conjuncts(condition)])))
    if formula.op == "and":
        return [line for part in formula.args for line in assertions(part, assumptions)]
    return [Assertion(part, assumptions) for part in separated(formula)]


def separated(formula: Term) -> list[Term]:
    """The conjuncts, also from under a quantifier."""
    if formula.op == "forall":
        return [formula.with_body(part) for part in separated(formula.body)]
    return [each for part in formula.args for each in separated(part)] if formula.op == "and" else [formula]


def counters(formula: Term) -> list[Term]:
    """The integers that an induction could be on."""
    return [part for part in subterms(formula) if part.op == "var" and part.integer and part.name in formula.free]


@dataclass(frozen=True)
class Argument:
    problem: Statement  # the goal and the givens, with the writer's choices
    lines: tuple[Assertion, ...]  # all proved, each after those that it may use
    ends_in_words: bool = False  # such as "now take logarithms", which stands for one more step
    chose: bool = False  # it sets a parameter that the problem leaves open
    differentiates: bool = False  # it says so. A line may be the goal's derivative by accident
    laws: tuple[Term, ...] = ()  # true, and each costs as a lemma does. Sample points must meet them


@dataclass(frozen=True)
class StepLimit:
    """The largest step that is small. Its cost and digests tell nothing of the solution that they were taken from."""

    cost: int = DEFAULT_COST
    digests: tuple[str, ...] = ()  # of steps that are allowed whatever they cost
    quoted: tuple[Term, ...] = ()  # those of them that are inequalities in one name, and so serve as lemmas


@dataclass(frozen=True)
class Assessment:
    reaches: bool  # small steps lead to the goal
    by_induction: bool = False
    leap: int | None = None  # the first large line, if the goal is reached once the large lines are granted
    is_near: bool = False  # one more small step would reach the goal
    has_progress: bool = False  # a small line does more than restate what is given
    milestones: tuple[int, ...] = ()  # the places of those that the small lines give
    unearned_milestones: bool = False  # the large lines give others
