"""The lists of answers that a marker walks through. All follow one order: by question, and like answers together."""

from __future__ import annotations

import math
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from itertools import chain

from regretproof.grading.outcome import REVIEW
from regretproof.grading.scores import Mark
from regretproof.reports.overview import Overview, StudentRow
from regretproof.web.desk import AnswerId, Desk, StudentAnswer

WAITING, SPOT_CHECK = "waiting", "spot-check"
SPOT_SHARE, SPOT_LEAST, SPOT_MOST = 0.05, 2, 10  # of one question's final full marks


@dataclass(frozen=True)
class Queue:
    key: str  # stands in the address
    title: str
    answers: list[AnswerId]  # in order
    is_work: bool = False  # Enter skips the answers that are done


def _likeness(mark: Mark) -> Hashable:
    """Equal for answers that one decision can cover: the same faults and doubts, and the same proposal."""
    outcome = mark.outcome
    readings = tuple(step.reading for step in outcome.steps if step.status == "read")
    if outcome.waits_on or readings or outcome.finding not in (*REVIEW, "correct"):
        return outcome.label, outcome.doubt, mark.points, frozenset(outcome.waits_on), readings
    return mark.fingerprint


class Queues:
    """Call these while the desk is being read."""

    def __init__(self, desk: Desk) -> None:
        self._desk, self._layout = desk, -1
        self._for_review: tuple[set[AnswerId], list[AnswerId]] = set(), []  # those answers, and their order
        self._overview: tuple[int, Overview] | None = None

    def named(self, key: str) -> Queue:
        desk = self._arranged()
        kind, _, rest = key.partition(":")
        if key == SPOT_CHECK:
            return Queue(key, "Spot check", self._in_order(self._sample), is_work=True)
        if kind == "student" and rest.isdecimal() and int(rest) in desk.submissions:
            student = desk.submissions[int(rest)].student
            return Queue(key, "One student", self._in_order([name for name in desk.cases if name[0] == student]))
        if key != WAITING and (tally := self.overview().tally(key)):
            return Queue(key, tally.title, self._in_order(tally.answers))
        if self._for_review[0] != desk.for_review:
            self._for_review = set(desk.for_review), self._in_order(desk.for_review)
        return Queue(WAITING, "To mark", self._for_review[1], is_work=True)

    def overview(self) -> Overview:
        desk = self._desk
        if self._overview is None or self._overview[0] != desk.version:
            rows = [StudentRow(*desk.grade(each)) for each in desk.course.download.submissions]
            self._overview = desk.version, Overview(desk.course.assignment, rows)
        return self._overview[1]

    def group(self, case: StudentAnswer) -> list[StudentAnswer]:
        """The other answers that are like this one, and still wait."""
        desk = self._arranged()
        alike = (desk.cases[name] for name in self._groups.get((case.question.id, _likeness(case.own)), ()))
        return [each for each in alike if each.id != case.id and each.mark.provisional and each.id not in desk.stale]

    def waiting_on(self, question: str, step: str) -> list[StudentAnswer]:
        desk = self._arranged()
        return [
            each for name in self._waiting_on.get((question, step), ()) if (each := desk.cases[name]).mark.provisional
        ]

    def still_open(self, queue: Queue) -> set[AnswerId]:
        """The answers of a queue of work that need a look."""
        desk = self._desk
        if queue.key == SPOT_CHECK:
            return {name for name in queue.answers if desk.cases[name].mark.decision is None}
        return desk.waiting - desk.stale if queue.is_work else set()

    def beside(self, case: StudentAnswer, queue: Queue) -> tuple[list[AnswerId], list[AnswerId]]:
        """The queue before this answer, and after it. The answer itself may have left the queue."""
        place, order = self._places[case.id], self._places.__getitem__
        start, end = (cut(queue.answers, place, key=order) for cut in (bisect_left, bisect_right))
        return queue.answers[:start], queue.answers[end:]

    def following(self, case: StudentAnswer, queue: Queue) -> AnswerId | None:
        before, after = self.beside(case, queue)
        if not queue.is_work:
            return after[0] if after else None
        return next(filter(self.still_open(queue).__contains__, chain(after, before)), None)

    def _in_order(self, names: Iterable[AnswerId]) -> list[AnswerId]:
        return sorted(names, key=self._places.__getitem__)

    def _arranged(self) -> Desk:
        """The order rests on the grader's own marks, so that no decision moves an answer."""
        desk = self._desk
        if self._layout == desk.layout:
            return desk
        self._layout = desk.layout
        self._for_review = set(), []
        self._groups: defaultdict[tuple[str, Hashable], list[AnswerId]] = defaultdict(list)
        self._waiting_on: defaultdict[tuple[str, str], list[AnswerId]] = defaultdict(list)
        self._sample: list[AnswerId] = []
        order: list[AnswerId] = []
        for question in desk.course.assignment.questions:
            cases = [desk.cases[each.student, question.id] for each in desk.submissions.values()]
            for case in cases:
                self._groups[question.id, _likeness(case.own)].append(case.id)
                for step in case.own.outcome.waits_on:
                    self._waiting_on[question.id, step].append(case.id)
            groups = [names for (name, _), names in self._groups.items() if name == question.id]
            order += [name for names in sorted(groups, key=len, reverse=True) for name in names]
            self._sample += self._drawn([each for each in cases if _is_unseen_full_mark(each.own)])
        self._places = {name: place for place, name in enumerate(order)}
        return desk

    def _drawn(self, cases: list[StudentAnswer]) -> list[AnswerId]:
        size = min(max(math.ceil(SPOT_SHARE * len(cases)), SPOT_LEAST), SPOT_MOST)
        return sorted((each.id for each in cases), key=lambda name: self._desk.drawn(*name))[:size]


def _is_unseen_full_mark(mark: Mark) -> bool:
    return not mark.provisional and mark.outcome.finding == "correct" and mark.points == mark.question.points
