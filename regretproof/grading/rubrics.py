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


def points_left(worth: float, items: Iterable[RubricItem]) -> float:
    return round(max(worth - sum(item.deduct for item in items), 0), 4)


def repriced(points: float, worth: float, before: Iterable[RubricItem], after: Iterable[RubricItem]) -> float:
    """A mark once its items have changed. What the marker added or took off by hand stays."""
    by_hand = points - points_left(worth, before)
    return round(min(max(points_left(worth, after) + by_hand, 0), worth), 4)
