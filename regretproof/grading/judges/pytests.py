"""The instructor's pytest tests of a student's code."""

from __future__ import annotations

from dataclasses import replace

from regretproof.grading.answer import Answer
from regretproof.grading.outcome import FeedbackTest, Outcome
from regretproof.grading.problemfiles import problem_of
from regretproof.grading.questions import Learner, PytestFile
from regretproof.sandbox.pytests.relay import PytestRun, run_tests
from regretproof.sandbox.setbacks import WALL


def with_tests(outcome: Outcome, task: Learner, answer: Answer, trusted: bool) -> tuple[Outcome, set[str]]:
    """The audit's outcome with the results of the tests, and the libraries that the code imported in them.

    Nothing that the code says during a hidden test is kept, since it may quote what the test gave it.
    """

    def run(tests: PytestFile) -> PytestRun:
        code, name = answer.bundle(), problem_of(task).class_name
        return run_tests(dict(tests.files), tests.name, code, task.module, name, imports=task.imports, trusted=trusted)

    results, doubts, libraries = [], [outcome.doubt], set()
    for place, tests in enumerate(task.tests):
        if not tests.files:
            continue
        first = run(tests)
        doubt = _doubt(first, answer, tests.shown)
        if not doubt and any(_failures(first)) and _failures(run(tests)) != _failures(first):
            doubt = "The tests ended otherwise when they were run again."
        doubts.append(doubt)
        libraries |= set(first.libraries if tests.shown else ())
        for each in first.results:
            results.append(
                FeedbackTest(place, each.name, each.purpose, each.failure, each.report if tests.shown else "")
            )
    is_short = outcome.finding == "correct" and any(test.failure for test in results)
    finding, doubt = "failed-tests" if is_short else outcome.finding, next(filter(None, doubts), "")
    return replace(outcome, finding=finding, tests=tuple(results), doubt=doubt), libraries


def _failures(run: PytestRun) -> list[bool]:
    return [bool(result.failure) for result in run.results]


def _doubt(run: PytestRun, answer: Answer, shown: bool) -> str:
    """As in an audit, a pass is in doubt after a wall, and a failure after any setback."""
    has_failed = any(_failures(run))
    for setback in run.setbacks:
        if has_failed or setback.kind == WALL:
            cause = f": {setback.message.rstrip('.')}" if shown else ""
            return f"The code did not run whole under the tests{cause}."
    if has_failed and answer.doubts:
        return f"This may not be the code as its author ran it: {answer.doubts[0]}."
    return next((f"{each.name} did not pass, but {each.doubt}." for each in run.results if each.doubt), "")
