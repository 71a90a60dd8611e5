"""A written proof as its true lines, and what measuring them found."""

from __future__ import annotations

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, replace

from regretproof.logic.statement import Statement
from regretproof.logic.terms import INEQUALITIES, Term, conjuncts, quantifiers, subterms

DEFAULT_COST = 4  # one idea and a premise or two
MAX_COST = 7  # a step that costs more is not measured
UNMEASURED_WORK = 2  # what a step that was not read or not measured is taken to hold
DIGEST_LENGTH = 16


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


def joins(line: Assertion, earlier: Sequence[Assertion]) -> bool:
    """Whether it only relates the two ends of a chain of the earlier lines."""
    ranges, body = quantifiers(line.formula)
    if body.op not in (*INEQUALITIES, "="):
        return False
    reached = {body.args[0]: (0, False)}  # each side, with the links that lead to it and whether one is strict
    for each in earlier:
        link_ranges, link = quantifiers(each.formula)
        fits = set(link_ranges) <= set(ranges) and set(each.assumptions) <= set(line.assumptions)
        if fits and link.op in ("=", body.op[0], body.op[0] + "=") and link.args[0] in reached:
            links, is_strict = reached[link.args[0]]
            reached[link.args[1]] = links + 1, is_strict or link.op in ("<", ">")
    links, is_strict = reached.get(body.args[1], (0, False))
    return links > 1 and (is_strict or body.op not in ("<", ">"))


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
    unwritten_laws: tuple[Term, ...] = ()  # those of them that are about a term which the text never writes
    granted: tuple[int, ...] = ()  # the places of the lines that count as small whatever they cost
    linear_laws: tuple[Term, ...] = ()  # those of the laws that cost less, since they only use linearity
    own_laws: tuple[Term, ...] = ()  # those about a term that the writer thought of. The goal is measured without
    implied: tuple[Term, ...] = ()  # givens in another form, which points need not be drawn to meet
    calculations: tuple[int, ...] = ()  # the places of the equations that only work something out


def digest_of(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:DIGEST_LENGTH]


@dataclass(frozen=True)
class StepLimit:
    """The largest step that is small. Its cost and digests tell nothing of the solution that they were taken from."""

    cost: int = DEFAULT_COST
    digests: tuple[str, ...] = ()  # of steps that are allowed whatever they cost, and of textbook results
    quoted: tuple[Term, ...] = ()  # those of them that are inequalities in one name, and so serve as lemmas

    def allowing(self, *results: str) -> StepLimit:
        """With these textbook results, by their ids in the library, as if the question listed them."""
        return replace(self, digests=(*self.digests, *map(digest_of, results)))

    def allows(self, result: str) -> bool:
        return digest_of(result) in self.digests


@dataclass(frozen=True)
class Assessment:
    reaches: bool  # small steps lead to the goal
    by_induction: bool = False
    leap: int | None = None  # the first large line, if the goal is reached once the large lines are granted
    is_near: bool = False  # one more small step would reach the goal
    milestones: tuple[int, ...] = ()  # the places of those that the small lines give
    unearned_milestones: bool = False  # the large lines give others


@dataclass(frozen=True)
class Weighing:
    """How much work an argument holds, if each line is taken to be true and may use all those before it."""

    work: int  # the costs of its small lines, added up
    leaps: tuple[int, ...] = ()  # the places of the large lines
    quotes: int = 0  # how many of those only compare an exponential or a logarithm with a polynomial
    begs: bool = False  # one of them is the goal, perhaps in disguise
    reaches: bool = False  # all the lines together lead to the goal
    is_near: bool = False  # one more small step would
    by_induction: bool = False
