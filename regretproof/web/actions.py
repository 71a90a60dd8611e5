"""What a marker can do. Each is one act in the store. Call them while the desk is being written."""

from __future__ import annotations

import hashlib
import secrets
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from regretproof.errors import InputError
from regretproof.grading import acts, repricing, undoing
from regretproof.grading.decisionlog import Decision, DecisionSubject
from regretproof.grading.reassignment import Reassignment
from regretproof.grading.rubrics import RubricItem, deducted, points_left
from regretproof.grading.rulings import Topic
from regretproof.reports.page import count
from regretproof.web.desk import Desk, StudentAnswer

_ID_BYTES = 4


@dataclass(frozen=True)
class Marking:
    """What stands in the form."""

    points: float | None
    comment: str
    shows_finding: bool | None
    items: tuple[RubricItem, ...]


class Reviewer:
    def __init__(self, desk: Desk, name: str) -> None:
        self._desk, self._name = desk, name
        self._log, self._rulings = desk.course.log, desk.course.rulings

    def decide(
        self, case: StudentAnswer, marking: Marking, others: Sequence[StudentAnswer] = (), *, confirms: bool = False
    ) -> None:
        """Give this mark to the answer and the others. A final mark that is left as it is needs `confirms`."""
        if marking.points is None:
            raise InputError("No mark is proposed. Type the points, apply a rubric item, or press F for full marks.")
        changed = [each for each in (case, *others) if confirms or _is_changed(each, marking)]
        if changed:
            whom = f", for {count(len(changed), 'answer')}" if others else ""
            act = self._begin(f"{marking.points:g} of {case.question.points:g} on {case.question.id}{whom}", case)
            for each in changed:
                self._record(each, marking, _start(case, marking), act)

    def toggle(self, case: StudentAnswer, marking: Marking, name: str) -> None:
        item = self._item(case, name)
        self._toggle(case, marking, item, self._begin(f"a rubric item on {case.question.id}", case))

    def add_item(self, case: StudentAnswer, marking: Marking, deduct: float, comment: str) -> None:
        """It is applied to this answer too."""
        item, act = RubricItem(secrets.token_hex(_ID_BYTES), deduct, comment), self._begin("a new rubric item", case)
        self._rulings.record(Topic("rubric item", case.question.id, item.id), item, act)
        self._toggle(case, marking, item, act)

    def change_item(self, case: StudentAnswer, item: RubricItem, seen: str) -> None:
        if item_stamp(self._item(case, item.id)) != seen:
            raise acts.ClashError("Not saved: somebody else has changed that rubric item since you opened this answer.")
        if item != self._item(case, item.id):
            act = self._begin("a change to a rubric item", case)
            self._rulings.record(Topic("rubric item", case.question.id, item.id), item, act)
            repricing.reprice(self._log, case.question.id, {item.id: item}, act)

    def remove_item(self, case: StudentAnswer, name: str) -> None:
        self._item(case, name)
        if users := repricing.users(self._log, case.question.id, name):
            raise InputError(
                f"The item is used in {count(len(users), 'mark')}. To forgive it, change it to 0 points off."
            )
        self._rulings.record(Topic("rubric item", case.question.id, name), None, self._begin("a removed item", case))

    def take_back(self, case: StudentAnswer) -> None:
        if case.mark.last_word:
            self._withdraw(case, self._begin(f"a decision taken back on {case.question.id}", case))

    def grant(self, case: StudentAnswer, key: str) -> None:
        step = next((step for step in case.own.outcome.steps if key and step.key == key), None)
        if step is None:
            raise acts.ClashError("The answer no longer waits on that step.")
        topic = Topic("grant", case.question.id, key)
        self._rulings.record(topic, step.reading, self._begin(f"a step called fine on {case.question.id}", case))

    def revoke(self, case: StudentAnswer, key: str) -> None:
        self._rulings.record(Topic("grant", case.question.id, key), None, self._begin("a step doubted again", case))

    def reassign(self, case: StudentAnswer, places: Mapping[str, Reassignment | None]) -> None:
        """For some of this student's questions. A decision was about the text as it was cut before, so it ends."""
        act = self._begin("a reassignment", case)
        for question, place in places.items():
            self._rulings.record(Topic("reassignment", question, case.student), place, act)
            self._withdraw(self._desk.cases[case.student, question], act)

    def undo(self) -> tuple[acts.Act, undoing.Undone]:
        if (act := acts.last_to_undo(self._desk.store, self._name)) is None:
            raise InputError("There is nothing of yours to undo.")
        return act, undoing.undo(act, self._desk.course)

    def _begin(self, summary: str, case: StudentAnswer) -> int:
        return acts.begin(self._desk.store, self._name, summary, case.student, case.question.id)

    def _item(self, case: StudentAnswer, name: str) -> RubricItem:
        items = (*self._rulings.rubric(case.question.id), *applied_items(case))
        if (item := next((each for each in items if each.id == name), None)) is None:
            raise acts.ClashError("That rubric item has been removed.")
        return item

    def _toggle(self, case: StudentAnswer, marking: Marking, item: RubricItem, act: int) -> None:
        items = tuple(each for each in marking.items if each.id != item.id)
        items += () if len(items) < len(marking.items) else (item,)
        start, own = _start(case, marking), case.own
        points = points_left(start, items, case.question.points)
        # A key that is pressed twice leaves the answer as it was, and gives no full marks.
        if not items and points == (case.question.points if own.provisional else own.points):
            self._withdraw(case, act, marking.comment)
        else:
            self._record(case, replace(marking, points=points, items=items), start, act)

    def _record(self, case: StudentAnswer, marking: Marking, start: float, act: int) -> None:
        own, earlier, points = case.own, case.mark.last_word, marking.points or 0
        subject = earlier.subject if earlier else DecisionSubject(case.student, case.question.id, own.fingerprint)
        action = "accepted" if points == own.points and not own.is_blank and not marking.items else "decided"
        decision = Decision(subject, points, case.question.points, marking.comment, action, marking.items)
        self._log.record(
            replace(decision, start=start if marking.items else None, shows_finding=marking.shows_finding), act
        )

    def _withdraw(self, case: StudentAnswer, act: int, comment: str | None = None) -> None:
        for decision in self._log.find(case.submission, case.question.id, case.own.fingerprint):
            withdrawal = decision.withdrawn()
            self._log.record(withdrawal if comment is None else replace(withdrawal, comment=comment), act)


def item_stamp(item: RubricItem) -> str:
    return hashlib.sha256(repr(item).encode()).hexdigest()


def applied_items(case: StudentAnswer) -> tuple[RubricItem, ...]:
    decision = case.mark.last_word
    return decision.rubric if decision else ()


def _start(case: StudentAnswer, marking: Marking) -> float:
    """What the items are taken from. They take the place of a proposal, and are added to any other mark."""
    mark, decision = case.mark, case.mark.decision
    if marking.points is None or (mark.provisional and not mark.outdated and marking.points == mark.points):
        return case.question.points
    if decision and decision.start is not None and marking.points == mark.points:
        return decision.start
    return marking.points + deducted(marking.items)


def _is_changed(case: StudentAnswer, marking: Marking) -> bool:
    mark = case.mark
    said = (
        (mark.decision.comment, mark.decision.shows_finding, mark.decision.rubric) if mark.decision else ("", None, ())
    )
    return mark.provisional or (mark.points, *said) != (
        marking.points,
        marking.comment,
        marking.shows_finding,
        marking.items,
    )
