"""What an explanation of a step used, and what that costs."""

from __future__ import annotations

from typing import NamedTuple

# Rearranging, scaling, and the laws of fractions, logarithms, powers and sums are free.
COSTS = {
    "strict": 0,  # marks an explanation that shows `>`
    "line": 1,  # of the writer's own; the first is free
    "given": 1,
    "signs": 1,  # dropping terms of known sign, or using ranges such as n >= 1, however many
    "extreme": 1,  # a maximum is at least each entry
    "telescoping": 1,
    "swap": 1,  # of two sums
    "same function": 1,  # written on both sides
    "linearity": 1,  # of the mean, or taking means in a line
    "induction": 0,  # marks one that is not written out
    "monotone": 2,  # applied to both sides, or inside a side
    "termwise": 2,  # adding or multiplying an inequality over a range
    "cases": 2,
    "derivative": 2,  # whose sign the writer has shown
    "lemma": 2,  # one that the question lists
    "exp tangent": 2,
    "log tangent": 2,
    "two squares": 2,  # 2ab <= a^2 + b^2
    "one term": 2,  # a sum of terms that are not negative is at least each of them
    "cauchy-schwarz": 2,
    "quotation": 2,  # a second-order bound on exp or log, or one on the harmonic sum and its like
    "ring": 3,  # any polynomial arithmetic, with roots and fractions
    "dividing": 0,  # marks polynomial arithmetic on one premise that compares two products
    "solving": 0,  # marks it on any other premises, where it can hide any amount of reasoning
    "reusing": 0,  # allows an inequality to be used twice
    "closed sum": 4,
    "product tangent": 4,  # a product of terms 1 + u is at most the exponential of the sum of the u
}
STANDARD_FACTS = frozenset(
    {"exp tangent", "log tangent", "two squares", "one term", "product tangent", "cauchy-schwarz", "quotation"}
)
CHARGED_EACH_TIME = STANDARD_FACTS | {"line", "given", "lemma"}
# Bookkeeping. Any other kind is an idea.
ROUTINE = frozenset({"strict", "line", "given", "signs", "extreme", "swap", "linearity", "induction", "reusing"})
SOLVING = frozenset({"solving", "reusing"})
POLYNOMIAL = ROUTINE | {"ring", "dividing", "solving"}


class Charge(NamedTuple):
    """A move, premise or fact. A move costs no more for being made twice."""

    kind: str
    subject: object = None


class Multiple(NamedTuple):
    """One use of a premise or fact, by the terms of its multiplier and of its own form."""

    multiplier: object
    bound: object
    is_equation: bool


Record = frozenset[Charge]
NOTHING: Record = frozenset()
STRICT = Charge("strict")


def using(kind: str, subject: object = None) -> Record:
    return frozenset([Charge(kind, subject)])


def cost(record: Record) -> int:
    total = sum(COSTS[use.kind] for use in record)
    return total - COSTS["line"] if uses_a_line(record) else total


def has(record: Record | None, kind: str) -> bool:
    return any(use.kind == kind for use in record or ())


def solves(record: Record | None) -> bool:
    """By the prover, or by putting an inequality into itself, which is how a quadratic one is solved by hand."""
    return has(record, "solving") or uses_twice(record)


def uses_twice(record: Record | None) -> bool:
    uses = [use.subject for use in record or () if isinstance(use.subject, Multiple) and not use.subject.is_equation]
    return len({use.bound for use in uses}) < len(uses)


def lemmas_in(record: Record) -> int:
    return sum(use.kind == "lemma" for use in record)


def uses_a_line(record: Record) -> bool:
    return has(record, "line")
