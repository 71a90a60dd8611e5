"""Marks follow the rubric items that they use, whether an item is changed in the browser or in the assignment."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping
from dataclasses import astuple, replace

from regretproof.grading import acts
from regretproof.grading.assignment import Assignment
from regretproof.grading.decisionlog import Decision, DecisionLog, DecisionSubject
from regretproof.grading.rubrics import RubricItem, points_left
from regretproof.grading.rulings import Rulings, Topic
from regretproof.grading.store import Store


def users(log: DecisionLog, question: str, item: str) -> list[Decision]:
    return [each for each in _in_force(log, question) if any(own.id == item for own in each.rubric)]


def reprice(
    log: DecisionLog, question: str, items: Mapping[str, RubricItem], act: int, done: Collection[DecisionSubject] = ()
) -> None:
    """Decide again each answer that uses an older form of these items."""
    for decision in list(_in_force(log, question)):
        rubric = tuple(items.get(each.id, each) for each in decision.rubric)
        if rubric != decision.rubric and decision.subject not in done:
            points = points_left(decision.start or 0, rubric, decision.out_of)
            log.record(replace(decision, points=points, rubric=rubric), act)


def _in_force(log: DecisionLog, question: str) -> Iterator[Decision]:
    """Only each student's latest. To record an earlier one again would put it first."""
    standing = [each for each in log.last_words() if each.subject.question == question and not each.is_withdrawal]
    yield from {each.subject.student: each for each in standing}.values()


def follow_assignment(assignment: Assignment, store: Store, log: DecisionLog, rulings: Rulings) -> None:
    """Take in the items that differ from the last run's. One that has left the file stays while a mark uses it."""
    earlier = store.fact("rubrics") or {}
    now = {each.id: {item.id: list(astuple(item)) for item in each.rubric} for each in assignment.questions}
    revised = [each for each in assignment.questions if now[each.id] != earlier.get(each.id, {})]
    if not revised:
        return
    with store.transaction():
        log.catch_up()
        act = acts.begin(store, acts.ASSIGNMENT, "changed the rubric")
        for question in revised:
            before = earlier.get(question.id, {})
            changed = {item.id: item for item in question.rubric if now[question.id][item.id] != before.get(item.id)}
            gone = [name for name in before if name not in now[question.id] and not users(log, question.id, name)]
            for name, item in {**changed, **dict.fromkeys(gone)}.items():
                rulings.record(Topic("rubric item", question.id, name), item, act)
            reprice(log, question.id, changed, act)
        store.set_fact("rubrics", now)
    log.catch_up()
    rulings.catch_up()
