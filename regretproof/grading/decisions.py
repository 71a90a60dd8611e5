"""`decisions.toml` kept in step with the log of decisions, which the browser writes to as well.

The latest decision on a piece of work counts. One that vanishes from the file is put back; only a withdrawal ends it.
The file may lag behind the browser, so an entry is news only if it says something that the log has not heard.
"""

from __future__ import annotations

import textwrap
from collections import defaultdict
from collections.abc import Collection
from dataclasses import replace

from regretproof.grading import acts, format1
from regretproof.grading.course import Course
from regretproof.grading.decisionfile import DecisionFile
from regretproof.grading.decisionlog import LATE_PENALTY, Decision, DecisionSubject
from regretproof.grading.platforms import Submission
from regretproof.grading.scores import Mark
from regretproof.grading.tables import Table

MAX_REMARK = 400  # characters beside an entry


class Decisions:
    def __init__(self, course: Course) -> None:
        self.path, self._store, self._log = course.folder / "decisions.toml", course.store, course.log
        self._worth = {question.id: question.points for question in course.assignment.questions}
        self._worth[LATE_PENALTY] = course.assignment.points
        self._listed: defaultdict[tuple[str, str], dict[str, Table]] = defaultdict(dict)  # the file's entries
        self._mirrored = 0  # the number of the last decision that had been made when the file was written
        self._applied: dict[tuple[str, str], Decision] = {}
        self._to_write: dict[DecisionSubject, tuple[Decision, str]] = {}
        self._waiting: dict[DecisionSubject, tuple[str, float]] = {}
        self.warnings: list[str] = []
        self.accepted: list[Decision] = []  # the proposals that became decisions in this run

    def follow_renamings(self, students: Collection[str]) -> None:
        """Give the file's entries the names that their students have now."""
        file = DecisionFile(self.path)
        file.rename(lambda name: format1.present_name(name, students))
        file.save()

    def read_file(self) -> None:
        """Record what is new in the file. A slip anywhere in it records nothing."""
        with self._store.transaction():
            self._log.catch_up()
            self._mirrored = self._store.fact("mirrored") or 0
            # An entry for any work is an overrule, so it comes after the others that are new with it.
            for decision in sorted(self._entries(), key=lambda decision: not decision.subject.answer):
                self._take(decision)
        self._log.catch_up()

    def _entries(self) -> list[Decision]:
        typed: dict[DecisionSubject, Decision] = {}
        self._listed.clear()
        for subject, entry in DecisionFile(self.path).entries:
            if decision := self._typed(subject, entry):
                if typed.setdefault(subject, decision) != decision:
                    raise entry.error("points", f"an entry above decides {_about(subject)} otherwise; keep one of them")
                self._listed[subject.student, subject.question][subject.answer] = entry
            else:
                self._listed[subject.student, subject.question].setdefault(subject.answer, entry)
        return list(typed.values())

    def _take(self, typed: Decision) -> None:
        said = self._log.said_of(typed.subject)
        if said and self._is_unwritten(said[-1]):
            start = max((place for place, each in enumerate(said) if not self._is_unwritten(each)), default=0)
            if _as_listed(typed) not in map(_as_listed, said[start:]):
                self._merge(typed, None if self._is_unwritten(said[start]) else said[start], said[-1])
        elif said[-1:] != [typed]:
            if said and said[-1].comment and not typed.comment:
                self._warn(f"the decision on {_about(typed.subject)} has lost its comment: {said[-1].comment!r}")
            self._log.record(typed)

    def _merge(self, typed: Decision, written: Decision | None, latest: Decision) -> None:
        """An entry was edited while it lagged behind the browser. Only what was changed in it is news."""
        self._log.record(typed)
        has_old_points = written and (typed.points, typed.is_withdrawal) == (written.points, written.is_withdrawal)
        if not has_old_points:
            self._warn(f"the entry on {_about(typed.subject)} replaces a decision that was made in the browser")
        comment = latest.comment if typed.comment == (written.comment if written else "") else typed.comment
        if (merged := replace(latest if has_old_points else typed, comment=comment)) != typed:
            self._log.record(merged, acts.begin(self._store, acts.DECISION_FILE, "an edit of the file"))

    def _is_unwritten(self, decision: Decision) -> bool:
        return decision.act is not None and decision.number > self._mirrored

    def _typed(self, subject: DecisionSubject, entry: Table) -> Decision | None:
        """The decision that an entry states, if it states one."""
        comment = entry.get("comment", str, "")
        if entry.get("withdrawn", bool, False):
            return Decision(subject, 0, 0, comment, "withdrawn")
        if "points" not in entry.values:
            return None
        kept = Decision(subject, entry.number("points"), self._worth[entry.choice("question", self._worth)])
        earlier = self._log.last_word(subject)
        if earlier and not earlier.is_withdrawal and earlier.points == kept.points:
            kept = earlier
        out_of = entry.number("out_of", kept.out_of)
        return replace(kept, points=entry.number("points", most=out_of), out_of=out_of, comment=comment)

    def apply(self, submission: Submission, mark: Mark, *, accept: bool = False) -> Mark:
        """The mark as the staff decided it. With `accept`, a proposal that waits becomes their decision."""
        question = mark.question
        listed = self._listed[submission.student, question.id]
        mark = mark.under(self._choose(self._log.find(submission, question.id, mark.fingerprint, listed)))
        if not mark.provisional:
            return mark
        names = self._log.fingerprints(submission, question.id, mark.fingerprint, listed)
        answer = next((answer for answer in listed if answer in names), mark.fingerprint)
        subject = DecisionSubject(submission.student, question.id, answer)
        if accept and not mark.is_blank:
            comment = listed[answer].get("comment", str, "") if answer in listed else ""
            comment = comment or (mark.outdated.comment if mark.outdated else "")
            accepted = Decision(subject, mark.points, question.points, comment, "accepted")
            self._log.record(accepted)
            self.accepted.append(accepted)
            self._applied[submission.student, question.id] = accepted
            self._to_write[subject] = accepted, f"accepted as proposed: {mark.reason}"
            return replace(mark, decision=accepted, own_points=mark.points)
        if mark.outdated:
            self._warn(
                f"{_about(subject)} waits again: {mark.reason}. {mark.points:g} is proposed; "
                f"change the entry's `points`, or keep them with `out_of = {question.points:g}`"
            )
        remark = f"{mark.proposal}: {mark.reason}. {'' if mark.outdated else mark.outcome.message}"
        self._waiting[subject] = textwrap.shorten(remark, MAX_REMARK, placeholder=" ..."), mark.points
        return mark

    def draft_comment(self, student: str, question: str, fingerprint: str) -> str:
        """What the staff typed into the entry of an answer that they have not decided."""
        entry = self._listed[student, question].get(fingerprint)
        return entry.get("comment", str, "") if entry else ""

    def penalty(self, student: str) -> Decision | None:
        decision = self._log.penalty(student)
        return self._choose([decision] if decision else [])

    def _choose(self, decisions: list[Decision]) -> Decision | None:
        """The decision that counts. It is put back into the file if it is gone from there."""
        if not decisions:
            return None
        *earlier, latest = decisions
        self._applied[latest.subject.student, latest.subject.question] = latest
        if not self._is_listed(latest) and not self._is_unwritten(latest):
            self._to_write[latest.subject] = latest, "put back from outcomes.sqlite"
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
        for decision in self._log.last_words():
            student, question, _ = decision.subject
            is_known = self._is_listed(decision) or self._is_unwritten(decision)
            if (student, question) not in self._applied and not decision.is_withdrawal and is_known:
                cause = "it is about other work than is submitted now" if student in students else "no such student"
                self._warn(f"the decision on {_about(decision.subject)} was not applied: {cause}")
        fresh = set(self.accepted)
        for (student, question), applied in self._applied.items():
            if applied in fresh:
                continue
            if question in reworded:
                self._warn(f"the decision on {_about(applied.subject)} still holds, though the question has changed")
            elif student in resubmitted:  # even beside the same text, a new picture may be part of the answer
                self._warn(f"the decision on {_about(applied.subject)} still holds, though other work was handed in")
        self.write(students)

    def write(self, students: Collection[str] = ()) -> None:
        """Put into the file what was decided elsewhere, and what waits of these students' answers."""
        with self._store.transaction():
            self._log.catch_up()
            file = DecisionFile(self.path)  # read once more, since the staff may have saved it meanwhile
            now = {subject: entry.values["points"] for subject, entry in file.entries if "points" in entry.values}
            for subject, entry in file.entries:
                is_blank = subject not in now and "withdrawn" not in entry.values
                if is_blank and subject.answer and subject.student in students and subject not in self._waiting:
                    file.remark(subject, "no longer waits")
            unwritten = [each for each in self._log.last_words() if self._is_unwritten(each)]
            news = self._to_write | {each.subject: (each, _remark(each)) for each in unwritten}
            for subject, (decision, remark) in news.items():
                read = self._listed[subject.student, subject.question].get(subject.answer)
                if now.get(subject) not in (None, read.values.get("points") if read else None):
                    continue
                if decision.is_withdrawal:
                    file.take_back(subject, decision.comment)
                else:
                    file.decide(subject, remark, decision.points, decision.out_of, decision.comment)
            for subject, (remark, points) in self._waiting.items():
                if subject not in news or news[subject][0].is_withdrawal:
                    file.propose(subject, remark, points)
            file.save()
            self._store.set_fact("mirrored", self._log.last_number)

    def _is_listed(self, decision: Decision) -> bool:
        student, question, answer = decision.subject
        entry = self._listed[student, question].get(answer)
        return entry is not None and "points" in entry.values

    def _warn(self, text: str) -> None:
        self.warnings.append(f"{self.path}: {text}")


def _as_listed(decision: Decision) -> tuple[float, str, bool]:
    return decision.points, decision.comment, decision.is_withdrawal


def _remark(decision: Decision) -> str:
    items = "".join(f"; {item.deduct:g} off: {item.comment}" for item in decision.rubric)
    return textwrap.shorten(f"{decision.action} in the browser{items}", MAX_REMARK, placeholder=" ...")


def _about(subject: DecisionSubject) -> str:
    return f"{subject.question} for {subject.student}"
