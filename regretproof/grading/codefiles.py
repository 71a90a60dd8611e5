"""Which of a student's files hold the code for each question, and which files go along with it."""

from __future__ import annotations

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from regretproof.grading.answer import Answer
from regretproof.grading.assignment import Assignment, Question
from regretproof.grading.companions import with_companions
from regretproof.grading.naming import is_exact, named_question
from regretproof.grading.problemfiles import problem_of
from regretproof.grading.questions import Learner
from regretproof.grading.submitted import SubmittedFile, best_offers

MAX_GATHERED = 30  # rival answers; more go to the staff unjudged, so their companions are not looked for


@dataclass(frozen=True)
class CodeAnswer:
    file: SubmittedFile  # if it has an error, the answer is empty
    answer: Answer
    companions: Sequence[SubmittedFile]  # the other files that the code may import or open


@dataclass(frozen=True)
class FoundCode:
    """The rival answers to one question. With no `claimed` file, they are guesses."""

    answers: Sequence[CodeAnswer]
    claimed: Collection[str]  # the paths of the files that point at the question, outranked ones too


def find_code(assignment: Assignment, files: list[SubmittedFile], taken: Collection[str]) -> dict[str, FoundCode]:
    """The code for each question that asks for a learner. `taken` are the paths of files that hold written answers."""
    questions = assignment.questions
    learners = [question for question in questions if isinstance(question.task, Learner)]
    offers = {question.id: _code_offers(question, questions, files) for question in learners}
    claimed = {*taken, *(file.entry.path for group in offers.values() for file, _ in group)}
    guesses = [file for file in files if file.entry.path not in claimed and _may_hold_code(file)]
    found = {}
    for question in learners:
        chosen = [file for file, _ in best_offers(question, offers[question.id])] or guesses
        paths = {file.entry.path for file, _ in offers[question.id]}
        around = files if len(chosen) <= MAX_GATHERED else []
        answers = [
            code_answer(file, around, assignment.handout, _rivals(file, question, questions, around)) for file in chosen
        ]
        found[question.id] = FoundCode(answers, paths)
    return found


def _may_hold_code(file: SubmittedFile) -> bool:
    return file.entry.suffix != ".proof" and bool(file.error or file.document.code.strip())


def code_answer(
    file: SubmittedFile, files: list[SubmittedFile], handout: Mapping[str, bytes], rivals: list[SubmittedFile]
) -> CodeAnswer:
    if file.error:
        return CodeAnswer(file, Answer(""), ())
    return CodeAnswer(file, *with_companions(file, files, handout, rivals))


def _rivals(
    file: SubmittedFile, question: Question, questions: Sequence[Question], files: list[SubmittedFile]
) -> list[SubmittedFile]:
    """Other code with the question's class, which a better name must not hide: it may be the finished version."""
    return [
        other
        for other in files
        if other.entry.order >= file.entry.order
        and other.document.code != file.document.code
        and _defines_class(other, question)
        and named_question(other.stem, questions, questions) in (None, question.id)
    ]


def _defines_class(file: SubmittedFile, question: Question) -> bool:
    wanted = problem_of(question.task).class_name if isinstance(question.task, Learner) else ""
    return bool(re.search(rf"(?m)^[ \t]*(?:class +{wanted}\b|{wanted} *=)", file.document.code))


def _code_offers(
    question: Question, questions: Sequence[Question], files: list[SubmittedFile]
) -> list[tuple[SubmittedFile, str]]:
    """The files that are named for the question or define its class, without those meant for another question."""
    learners = [other for other in questions if isinstance(other.task, Learner)]
    named, defining, both = [], [], []
    for file in files:
        if file.document.code or file.entry.suffix in (".py", ".ipynb"):
            name = named_question(file.stem, questions, learners)
            has_class = _defines_class(file, question)
            exact = is_exact(file.stem, question) and file.entry.suffix == ".py"
            if name == question.id and (has_class or exact):
                both.append(file)
            elif name == question.id:
                named.append(file)
            elif has_class:
                defining.append(file)
    return [(file, file.document.code) for file in both or defining or named]
