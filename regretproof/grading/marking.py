"""Grading one student's files: the solution, or a self-check."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import replace
from pathlib import Path

from regretproof.errors import InputError
from regretproof.grading.answers import find_answers
from regretproof.grading.archives import Entry, file_entry, folder_entries
from regretproof.grading.assignment import Assignment
from regretproof.grading.outcome import Outcome
from regretproof.grading.questions import Learner, Proof
from regretproof.grading.runner import local_pool, run_jobs
from regretproof.grading.scores import Mark, jobs, mark
from regretproof.grading.store import Store
from regretproof.sandbox.session import can_confine

Marker = Callable[[Assignment, list[Entry]], tuple[list[Mark], dict[str, str]]]
Solutions = dict[str, dict[str, str]]  # the instructor's answer to each question, by file

_NOT_RUN = "The code was not run, since this system cannot confine it. If it is your own, pass --trusted."


def own_files(paths: Sequence[Path], leave_out: Iterable[Path] = ()) -> list[Entry]:
    """The files in these folders, archives and single files."""
    entries = []
    skipped = {path.resolve() for path in leave_out}
    for path in paths:
        if path.is_dir():
            entries += [entry for entry in folder_entries(path) if (path / entry.name).resolve() not in skipped]
        elif path.exists():
            entries.append(file_entry(path.resolve(), path.name))
        else:
            raise InputError(f"{path}: there is no such file or folder")
    return entries


def solutions_of(assignment: Assignment) -> Solutions:
    if assignment.student_copy or not assignment.solution.exists():
        return {}
    found, _ = find_answers(assignment, own_files([assignment.solution]))
    return {name: {path: answer.text for path, answer in each.answers.items()} for name, each in found.items()}


def with_solutions(assignment: Assignment, solutions: Solutions | None = None) -> Assignment:
    """Each proof question with the instructor's own answer, whose largest step sets the size of a small one."""
    solutions = solutions_of(assignment) if solutions is None else solutions
    questions = []
    for question in assignment.questions:
        texts = list(solutions.get(question.id, {}).values())
        if isinstance(question.task, Proof) and len(texts) == 1:
            question = replace(question, task=replace(question.task, solution=texts[0]))
        questions.append(question)
    return replace(assignment, questions=tuple(questions))


def with_tests_shown(assignment: Assignment) -> Assignment:
    """For whoever holds the tests anyway: the feedback then quotes hidden ones too."""
    questions = []
    for question in assignment.questions:
        if isinstance(task := question.task, Learner):
            tests = tuple(replace(each, shown=True) for each in task.tests)
            question = replace(question, task=replace(task, tests=tests))
        questions.append(question)
    return replace(assignment, questions=tuple(questions))


def mark_files(
    assignment: Assignment, entries: list[Entry], *, trusted: bool = False, go_on_without_code: bool = False
) -> tuple[list[Mark], dict[str, str]]:
    """A mark for each question, and the fate of each file.

    Code that is not `trusted` and cannot be confined stops the run, or with `go_on_without_code` is left unrun.
    """
    with marker(trusted=trusted, go_on_without_code=go_on_without_code) as marks_of:
        return marks_of(assignment, entries)


@contextmanager
def marker(*, trusted: bool, go_on_without_code: bool) -> Iterator[Marker]:
    """`mark_files` for several calls. The workers stay warm, and an answer that has not changed keeps its outcome."""

    def marks_of(assignment: Assignment, entries: list[Entry]) -> tuple[list[Mark], dict[str, str]]:
        found, fates = find_answers(assignment, entries)
        waiting = dict(job for q in assignment.questions for job in jobs(q, found[q.id], store, trusted))
        code = [key for key, job in waiting.items() if isinstance(job.task, Learner)]
        if code and go_on_without_code and not trusted and not can_confine():
            for key in code:
                store[key] = Outcome("interrupted", _NOT_RUN)
                del waiting[key]
        run_jobs(waiting.items(), pool, store)
        return [mark(question, found[question.id], store, trusted) for question in assignment.questions], fates

    with closing(Store()) as store, local_pool() as pool:
        yield marks_of
