"""A question's rubric: deductions with their comments, which the staff apply by number."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass

from regretproof.grading.tables import Table


@dataclass(frozen=True)
class RubricItem:
    id: str
    deduct: float
    comment: str


def read_rubric(question: Table) -> tuple[RubricItem, ...]:
    rubric, items = question.table("rubric"), []
    for name in rubric.values:
        if not re.fullmatch(r"\w[\w.-]*", name):
            raise rubric.error(name, "must be a name of letters, digits, dots and hyphens")
        item = rubric.table(name)
        item.allow(("deduct", "comment"))
        items.append(RubricItem(name, item.number("deduct", most=question.number("points")), item.get("comment", str)))
    return tuple(items)


def deducted(items: Iterable[RubricItem]) -> float:
    return sum(item.deduct for item in items)


def points_left(start: float, items: Iterable[RubricItem], worth: float) -> float:
    """`start` is above `worth` if a marker has given back some of what the items take."""
    return round(min(max(start - deducted(items), 0), worth), 4)
