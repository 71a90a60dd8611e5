"""Which of the staff's decisions holds for an answer. The store keeps them all, and `decisions.toml` shows them.

The latest decision on a piece of work counts. One that vanishes from the file is put back; only a withdrawal ends it.
"""

from __future__ import annotations

import textwrap
from collections import defaultdict
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path

from regretproof.grading import format1
from regretproof.grading.assignment import Assignment
from regretproof.grading.decisionfile import DecisionFile
from regretproof.grading.platforms import Submission
from regretproof.grading.scores import Grade, Mark
from regretproof.grading.store import Decision, DecisionSubject, Store
from regretproof.grading.tables import Table

MAX_REMARK = 400  # characters beside an entry
LATE_PENALTY = "late penalty"  # in place of a question, whose id has no space: the points to take off


class Decisions:
    def __init__(self, path: Path, assignment: Assignment, store: Store) -> None:
        self._path, self._assignment, self._store = path, assignment, store
        self._worth = {question.id: question.points for question in assignment.questions}
        self._worth[LATE_PENALTY] = assignment.points
        # By student and question: the last word on each piece of work, in the order in which they were said.
        self._latest: defaultdict[tuple[str, str], dict[str, Decision]] = defaultdict(dict)
        self._listed: defaultdict[tuple[str, str], dict[str, Table]] = defaultdict(dict)  # the file's entries
        self._applied: dict[tuple[str, str], Decision] = {}
        self._to_write: list[tuple[Decision, str]] = []
        self._waiting: dict[DecisionSubject, tuple[str, float]] = {}
        self.warnings: list[str] = []
        self.accepted: list[Decision] = []  # the proposals that became decisions in this run
        for decision in store.history():
            self._remember(decision)

    def follow_renamings(self, students: Collection[str]) -> None:
        """Give the file's entries the names that their students have now."""
        file = DecisionFile(self._path)
        file.rename(lambda name: format1.present_name(name, students))
        file.save()

    def read_file(self) -> None:
        """Record what is new in the file. A slip anywhere in it records nothing."""
        typed: dict[DecisionSubject, Decision] = {}
        self._listed.clear()
        for subject, entry in DecisionFile(self._path).entries:
            if decision := self._typed(subject, entry):
                if typed.setdefault(subject, decision) != decision:
                    raise entry.error("points", f"an entry above decides {_about(subject)} otherwise; keep one of them")
                self._listed[subject.student, subject.question][subject.answer] = entry
            else:
                self._listed[subject.student, subject.question].setdefault(subject.answer, entry)
        with self._store.transaction():
            # An entry for any work is an overrule, so it comes after the others that are new with it.
            for decision in sorted(typed.values(), key=lambda decision: not decision.subject.answer):
                earlier = self._last_word(decision.subject)
                if earlier and earlier.comment and not decision.comment:
                    self._warn(f"the decision on {_about(decision.subject)} has lost its comment: {earlier.comment!r}")
                if decision != earlier:
                    self._record(decision)

    def _typed(self, subject: DecisionSubject, entry: Table) -> Decision | None:
        """The decision that an entry states, if it states one."""
        earlier, comment = self._last_word(subject), entry.get("comment", str, "")
        if entry.get("withdrawn", bool, False):
            return Decision(subject, 0, 0, comment, "withdrawn")
        if "points" not in entry.values:
            return None
        worth = self._worth[entry.choice("question", self._worth)]
        kept = Decision(subject, entry.number("points"), worth)
        if earlier and earlier.action != "withdrawn" and earlier.points == kept.points:
            kept = earlier
        out_of = entry.number("out_of", kept.out_of)
        return replace(kept, points=entry.number("points", most=out_of), out_of=out_of, comment=comment)

    def find(self, submission: Submission, question: str, fingerprint: str) -> list[Decision]:
        """The decisions on this work, the latest last."""
        decided = self._latest[submission.student, question]
        if not decided:
            return []
        names = self._names(submission, question, fingerprint) | {""}
        return [each for answer, each in decided.items() if answer in names and each.action != "withdrawn"]

    def _names(self, submission: Submission, question: str, fingerprint: str) -> set[str]:
        """Every fingerprint of this work. Another release may have cut the answer out of the same files otherwise."""
        subject = DecisionSubject(submission.student, question, fingerprint)
        self._store.note_fingerprint(subject, submission.digest)
        used = {*self._latest[submission.student, question], *self._listed[submission.student, question]} - {""}
        strange = {answer for answer in used if not self._store.same_work(subject._replace(answer=answer))}
        if strange and (first := format1.fingerprints(self._assignment, submission.files)[question]) in strange:
            self._store.note_fingerprint(subject._replace(answer=first), submission.digest)
        return self._store.same_work(subject)

    def apply(self, submission: Submission, mark: Mark, *, accept: bool = False) -> Mark:
        """The mark as the staff decided it. With `accept`, a proposal that waits becomes their decision."""
        question = mark.question
        if decision := self._choose(self.find(submission, question.id, mark.fingerprint)):
            if decision.out_of == question.points or not decision.points:
                return replace(mark, points=decision.points, decision=decision)
            mark = replace(
                mark, points=round(decision.points / decision.out_of * question.points, 4), outdated=decision
            )
        if not mark.provisional:
            return mark
        listed = self._listed[submission.student, question.id]
        names = self._names(submission, question.id, mark.fingerprint)
        answer = next((answer for answer in listed if answer in names), mark.fingerprint)
        subject = DecisionSubject(submission.student, question.id, answer)
        if accept and not mark.is_blank:
            comment = listed[answer].get("comment", str, "") if answer in listed else ""
            comment = comment or (mark.outdated.comment if mark.outdated else "")
            accepted = Decision(subject, mark.points, question.points, comment, "accepted")
            self._record(accepted)
            self.accepted.append(accepted)
            self._applied[submission.student, question.id] = accepted
            self._to_write.append((accepted, f"accepted as proposed: {mark.reason}"))
            return replace(mark, decision=accepted)
        if mark.outdated:
            self._warn(
                f"{_about(subject)} waits again: {mark.reason}. {mark.points:g} is proposed; "
                f"change the entry's `points`, or keep them with `out_of = {question.points:g}`"
            )
        remark = f"{mark.proposal}: {mark.reason}. {'' if mark.outdated else mark.outcome.message}"
        self._waiting[subject] = textwrap.shorten(remark, MAX_REMARK, placeholder=" ..."), mark.points
        return mark

    def apply_to_penalty(self, grade: Grade) -> Grade:
        decision = self._last_word(DecisionSubject(grade.student, LATE_PENALTY, ""))
        if decision is None or decision.action == "withdrawn":
            return grade
        self._choose([decision])
        return replace(grade, penalty=min(decision.points, sum(grade.points)))

    def _choose(self, decisions: list[Decision]) -> Decision | None:
        """The decision that counts. It is put back into the file if it is gone from there."""
        if not decisions:
            return None
        *earlier, latest = decisions
        self._applied[latest.subject.student, latest.subject.question] = latest
        if not self._is_listed(latest):
            self._to_write.append((latest, "put back from outcomes.sqlite"))
            self._warn(
                f"the decision on {_about(latest.subject)} was missing, and is put back; "
                "to take it back, add `withdrawn = true` to its entry"
            )
        for other in earlier:
            if other.points != latest.points and other.out_of == latest.out_of and self._is_listed(other):
                self._warn(
                    f"two entries decide {_about(latest.subject)}: the later decision, {latest.points:g}, counts, "
                    f"and you may delete the entry with {other.points:g}"
                )
        return latest

    def finish(self, students: Collection[str], resubmitted: Collection[str], reworded: Collection[str]) -> None:
        """Bring the file up to date, and warn of each decision that was not used or may be stale."""
        fresh = set(self.accepted)
        for (student, question), decided in self._latest.items():
            applied = self._applied.get((student, question))
            if applied in fresh:
                continue
            if applied is None:
                cause = "it is about other work than is submitted now" if student in students else "no such student"
                for decision in decided.values():
                    if decision.action != "withdrawn" and self._is_listed(decision):
                        self._warn(f"the decision on {_about(decision.subject)} was not applied: {cause}")
            elif question in reworded:
                self._warn(f"the decision on {_about(applied.subject)} still holds, though the question has changed")
            elif student in resubmitted:  # even beside the same text, a new picture may be part of the answer
                self._warn(f"the decision on {_about(applied.subject)} still holds, though other work was handed in")
        self._write(students)

    def _write(self, students: Collection[str]) -> None:
        file = DecisionFile(self._path)  # read once more, since the staff may have saved it meanwhile
        now = {subject: entry.values["points"] for subject, entry in file.entries if "points" in entry.values}
        for subject, entry in file.entries:
            is_blank = subject not in now and "withdrawn" not in entry.values
            if is_blank and subject.answer and subject.student in students and subject not in self._waiting:
                file.remark(subject, "no longer waits")
        for decision, remark in self._to_write:
            subject = decision.subject
            read = self._listed[subject.student, subject.question].get(subject.answer)
            if now.get(subject) in (None, read.values.get("points") if read else None):
                file.decide(subject, remark, decision.points, decision.out_of, decision.comment)
        for subject, (remark, points) in self._waiting.items():
            file.propose(subject, remark, points)
        file.save()

    def _is_listed(self, decision: Decision) -> bool:
        student, question, answer = decision.subject
        entry = self._listed[student, question].get(answer)
        return entry is not None and "points" in entry.values

    def _last_word(self, subject: DecisionSubject) -> Decision | None:
        return self._latest[subject.student, subject.question].get(subject.answer)

    def _record(self, decision: Decision) -> None:
        self._store.record(decision)
        self._remember(decision)

    def _remember(self, decision: Decision) -> None:
        student, question, answer = decision.subject
        self._latest[student, question].pop(answer, None)
        self._latest[student, question][answer] = decision

    def _warn(self, text: str) -> None:
        self.warnings.append(f"{self._path}: {text}")


def _about(subject: DecisionSubject) -> str:
    return f"{subject.question} for {subject.student}"
