"""What Gradescope runs for each upload: `python -m regretproof.autograder /autograder`."""

from __future__ import annotations

import json
import sys
import time
from contextlib import closing
from dataclasses import replace
from datetime import datetime
from pathlib import Path

from regretproof.errors import InputError
from regretproof.files import write_text
from regretproof.grading.answers import find_answers
from regretproof.grading.archives import folder_entries
from regretproof.grading.assignment import Assignment, read_assignment
from regretproof.grading.gradescope import results
from regretproof.grading.jobs import close_workers, run_job
from regretproof.grading.outcome import Outcome
from regretproof.grading.scores import Mark, grade, jobs, mark
from regretproof.grading.store import Store
from regretproof.reports.grades import describe

SECONDS = 540  # Gradescope stops an autograder after ten minutes, and then shows nothing


def run(root: Path) -> None:
    deadline = time.monotonic() + SECONDS
    assignment = read_assignment(root / "source" / "assignment.toml")
    found, fates = find_answers(assignment, folder_entries(root / "submission"))
    late = _is_late(root / "submission_metadata.json", assignment.due)
    marks: list[Mark] = []
    with closing(Store()) as store:
        for place, question in enumerate(assignment.questions):
            # A slow answer may take half of the time that is left, so the questions after it still get theirs.
            share = 1 if place == len(assignment.questions) - 1 else 2
            for key, job in jobs(question, found[question.id], trusted=False):
                try:
                    seconds = min(job.seconds, max(1, round((deadline - time.monotonic()) / share)))
                    store[key] = run_job(replace(job, seconds=seconds))
                except InputError as error:
                    print(error, file=sys.stderr)  # for the staff alone, since it may quote the assignment
                    store[key] = Outcome("interrupted", "The autograder could not grade this question.")
            marks.append(mark(question, found[question.id], store))
            write_text(root / "results" / "results.json", _results(assignment, marks, fates, late))
    close_workers()


def _is_late(metadata: Path, due: datetime | None) -> bool:
    if not metadata.exists():
        return False
    values = json.loads(metadata.read_bytes())
    # Gradescope's date goes before ours, and a student's own, with any extension, before that.
    for holders in ([values], values.get("users") or []):
        dates = [date for holder in holders if (date := (holder.get("assignment") or {}).get("due_date"))]
        due = max(map(datetime.fromisoformat, dates), default=due)
    return due is not None and "created_at" in values and datetime.fromisoformat(values["created_at"]) > due


def _results(assignment: Assignment, marks: list[Mark], fates: dict[str, str], late: bool) -> str:
    tests: list[dict[str, object]] = [
        {
            "name": each.question.title + " (provisional)" * each.provisional,
            "number": str(number),
            "score": each.points,
            "max_score": each.question.points,
            "output": describe(each),
            "output_format": "text",
            "tags": ["review"] * each.provisional,
        }
        for number, each in enumerate(marks, 1)
    ]
    result = grade(assignment, "", (), late, marks)
    lines = [f"{path}: {fate}" for path, fate in fates.items()]
    if result.penalty:
        lines.insert(0, f"Late: {result.penalty:g} points off.")
    if result.provisional:
        lines.insert(0, f"Provisional: the teaching staff must review {', '.join(result.provisional)}.")
    if len(marks) < len(assignment.questions):
        lines.insert(0, "The autograder stopped before the last question. Please tell the teaching staff.")
    return results(tests, result.total, "\n".join(lines))


if __name__ == "__main__":
    run(Path(sys.argv[1]))
