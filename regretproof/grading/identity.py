"""An output folder belongs to one assignment, so that another one's work never gets its decisions."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from regretproof.errors import InputError
from regretproof.grading import format1
from regretproof.grading.assignment import Assignment, Question
from regretproof.grading.decisionfile import DecisionFile
from regretproof.grading.platforms import Submission
from regretproof.grading.questions import Learner
from regretproof.grading.store import Store

# The keys that say what a question asks, and not how it is named, weighed or checked.
_ASKING = ("kind", "goal", "given", "require", "name", "answer", "objective", "order", "problem", "claim", "force")


@dataclass(frozen=True)
class Revisions:
    """What differs from the last run into the folder."""

    questions: Collection[str] = ()
    students: Collection[str] = ()


@contextmanager
def claim_folder(
    out: Path, store: Store, assignment: Assignment, submissions: Sequence[Submission]
) -> Iterator[Revisions]:
    """Refuse a folder that holds another assignment, and else note this one in it.

    The title, the questions or the submissions may change. If two of them do at once, it is another assignment.
    """
    questions = {question.id: _digest(question) for question in assignment.questions}
    work = {submission.student: submission.digest for submission in submissions}
    revisions = Revisions()
    if earlier := store.fact("assignment"):
        revisions = Revisions(_revised(earlier["questions"], questions), _revised(earlier["work"], work))
        kept_questions = len(set(earlier["questions"].values()) & set(questions.values()))
        students = len(earlier["work"].keys() & work.keys())
        changes = {
            "the title": earlier["title"] != assignment.title,
            "most questions": 2 * kept_questions < len(set(earlier["questions"].values())),
            "most submissions": not students or 2 * len(revisions.students) > students,
        }
        if sum(changes.values()) > 1:
            changed = " and ".join(what for what, differs in changes.items() if differs)
            raise _refusal(
                out, earlier["title"], f"{changed} differ", "change one of these at a time, and grade each time"
            )
    elif (title := format1.title(out)) not in (None, assignment.title) and not _has_seen(out, assignment, submissions):
        raise _refusal(out, str(title), "the title differs", "grade once under its old title")
    now = {"title": assignment.title, "questions": questions, "work": work}
    store.set_fact("assignment", earlier or now)
    yield revisions
    store.set_fact("assignment", now)  # only now, so that a run that fails leaves its revisions to be reported


def _digest(question: Question) -> str:
    keys = ("kind", "title") if question.kind == "manual" else _ASKING
    values = question.table.values
    if isinstance(question.task, Learner) and question.task.theorem:
        values = values | {"problem": question.task.theorem}
    return hashlib.sha256(json.dumps([values.get(key) for key in keys]).encode()).hexdigest()


def _revised(earlier: Mapping[str, str], now: Mapping[str, str]) -> set[str]:
    return {name for name, digest in now.items() if earlier.get(name, digest) != digest}


def _has_seen(out: Path, assignment: Assignment, submissions: Sequence[Submission]) -> bool:
    """Whether most entries that version 0.1 left in `decisions.toml` are about this very work."""
    files = {submission.student: submission.files for submission in submissions}
    subjects = [subject for subject, _ in DecisionFile(out / "decisions.toml").entries if subject.answer]
    same = sum(
        format1.fingerprints(assignment, files.get(student, [])).get(question) == answer
        for student, question, answer in subjects
    )
    return 2 * same > len(subjects)


def _refusal(out: Path, title: str, cause: str, remedy: str) -> InputError:
    return InputError(
        f"{out} holds the grades of another assignment, {title!r}: {cause}. "
        f"Give each assignment its own folder. If it is the same assignment, {remedy}"
    )
