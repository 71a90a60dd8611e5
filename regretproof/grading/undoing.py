"""An act undone, by saying again what stood before it. The history keeps both."""

from __future__ import annotations

from dataclasses import replace
from typing import NamedTuple

from regretproof.grading import acts
from regretproof.grading.course import Course
from regretproof.grading.repricing import reprice
from regretproof.grading.rubrics import RubricItem


class Undone(NamedTuple):
    """Counts of an act's marks and rulings."""

    restored: int
    changed_since: int  # by somebody else, so they stay


def undo(act: acts.Act, course: Course) -> Undone:
    """Call this within a transaction, once the course has caught up."""
    log, rulings = course.log, course.rulings
    number = acts.begin(course.store, act.marker, f"undid {act.summary}", act.student, act.question, undoes=act.number)
    restored, rulings_restored, changed_since = set(), 0, 0
    for latest in log.last_words():
        history = log.said_of(latest.subject)
        if own := next((each for each in history if each.act == act.number), None):
            if latest == own:
                before = [each for each in history if each.number < own.number]
                log.record(before[-1] if before else replace(own.withdrawn(), comment=""), number)
                restored.add(latest.subject)
            else:
                changed_since += 1
    for place, ruling in enumerate(rulings.all):
        if ruling.act == act.number and rulings.on(ruling.topic) != ruling.value:
            changed_since += 1
        elif ruling.act == act.number:
            value = next((each.value for each in reversed(rulings.all[:place]) if each.topic == ruling.topic), None)
            rulings.record(ruling.topic, value, number)
            rulings_restored += 1
            if isinstance(value, RubricItem):  # others may have applied the item meanwhile
                reprice(log, ruling.topic.question, {value.id: value}, number, restored)
    return Undone(len(restored) + rulings_restored, changed_since)
