"""Judging one answer in a worker process, so that whatever happens costs only that answer."""

from __future__ import annotations

import importlib
import traceback
from dataclasses import dataclass
from functools import partial

from regretproof.errors import InputError
from regretproof.grading.answer import Answer
from regretproof.grading.outcome import Outcome
from regretproof.grading.questions import Task
from regretproof.workers import LostError, OverrunError, Workers


@dataclass(frozen=True)
class Job:
    task: Task
    answer: Answer
    seconds: float  # when to give up
    trusted: bool = False  # run code even where it cannot be confined


def _load_judges() -> None:
    importlib.import_module("regretproof.grading.judges")


_JUDGES = Workers(_load_judges, scratch=True)


def run_job(job: Job) -> Outcome:
    try:
        return _JUDGES.run(partial(_judge, job), job.seconds)
    except OverrunError:
        return Outcome("interrupted", f"Grading this answer took more than {job.seconds:g} seconds.")
    except LostError as error:
        return Outcome("interrupted", f"Grading this answer was cut short: {error}.")


def close_workers() -> None:
    _JUDGES.close()


def _judge(job: Job) -> Outcome:
    from regretproof.grading.judges import judge

    try:
        return judge(job.task, job.answer, trusted=job.trusted)
    except InputError:  # the fault is the machine's, so the whole run stops
        raise
    except Exception as error:
        traceback.print_exc()
        return Outcome("interrupted", f"The grader failed on this answer ({type(error).__name__}).")
