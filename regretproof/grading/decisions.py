"""The teaching staff's decisions: a TOML file that runs add blank entries to, and never rewrite."""

from __future__ import annotations

import unicodedata
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from pathlib import Path

import tomli_w

from regretproof.grading.assignment import Assignment
from regretproof.grading.tables import read_table

FORMAT = 1
_HEADER = f"""\
# Decisions of the teaching staff. Fill in `points` (remove its #) and run `regretproof grade` again.
# The student sees the comment. A decision holds while `answer` matches the submitted work;
# without that line it holds for any work. Add an entry of your own to overrule any grade.
version = {FORMAT}
"""

Case = tuple[str, str, str]  # student, question, and the fingerprint of the answer or "" for any


@dataclass(frozen=True)
class Decision:
    points: float
    comment: str


def _composed(name: str) -> str:
    """macOS spells an accented letter in a file's name otherwise than a keyboard does."""
    return unicodedata.normalize("NFC", name)


class Decisions:
    def __init__(self, path: Path, assignment: Assignment) -> None:
        self.path = path
        self._source = _HEADER
        self._entries: dict[Case, Decision | None] = {}
        self._applied: set[Case] = set()
        if not path.exists():
            return
        top = read_table(path)
        top.allow(("version", "decision"))
        top.version(FORMAT)
        self._source = top.source
        points = {question.id: question.points for question in assignment.questions}
        for entry in top.tables("decision"):
            entry.allow(("student", "question", "answer", "points", "comment"))
            case = _composed(entry.get("student", str)), entry.get("question", str), entry.get("answer", str, "")
            if "points" not in entry.values:
                self._entries.setdefault(case, None)
                continue
            most = points[entry.choice("question", points)]
            decision = Decision(entry.number("points", most=most), entry.get("comment", str, ""))
            if self._entries.get(case) not in (None, decision):
                raise entry.error("points", f"an entry above decides {case[1]} for {case[0]} otherwise")
            self._entries[case] = decision

    def find(self, student: str, question: str, fingerprint: str) -> Decision | None:
        student = _composed(student)
        for case in ((student, question, fingerprint), (student, question, "")):
            if decision := self._entries.get(case):
                self._applied.add(case)
                return decision
        return None

    def unused(self, students: Collection[str]) -> list[str]:
        students = set(map(_composed, students))
        return [
            f"{self.path}: the decision on {case[1]} for {case[0]} was not applied: "
            + ("it is about other work than is submitted now" if case[0] in students else "there is no such student")
            for case, decision in self._entries.items()
            if decision and case not in self._applied
        ]

    def extended(self, pending: Iterable[tuple[Case, str]]) -> str | None:
        """The file with a blank entry for each new case under its reason, or None if no case is new."""
        entries = [
            f"\n[[decision]]  # {reason}\n"
            + tomli_w.dumps(dict(zip(("student", "question", "answer"), case, strict=True)))
            + '# points = 0\ncomment = ""\n'
            for case, reason in pending
            if (_composed(case[0]), *case[1:]) not in self._entries
        ]
        return self._source + "".join(entries) if entries else None
