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
    sent, due = _times(root / "submission_metadata.json", assignment.due)
    late = sent is not None and due is not None and sent > due
    marks: list[Mark] = []
    with closing(Store()) as store:
        for place, question in enumerate(assignment.questions):
            # A slow answer may take half of the time that is left, so the questions after it still get theirs.
            share = 1 if place == len(assignment.questions) - 1 else 2
            for key, job in jobs(question, found[question.id], store, trusted=False):
                try:
                    seconds = min(job.seconds, max(1, round((deadline - time.monotonic()) / share)))
                    store[key] = run_job(replace(job, seconds=seconds))
                except InputError as error:
                    print(error, file=sys.stderr)  # for the staff alone, since it may quote the assignment
                    store[key] = Outcome("interrupted", "The autograder could not grade this question.")
            marks.append(mark(question, found[question.id], store))
            write_text(root / "results" / "results.json", _results(assignment, marks, fates, late, due))
    close_workers()


def _times(metadata: Path, due: datetime | None) -> tuple[datetime | None, datetime | None]:
    """When the work was sent, and when it was due."""
    if not metadata.exists():
        return None, None
    values = json.loads(metadata.read_bytes())
    # Gradescope's date goes before ours, and a student's own, with any extension, before that.
    for holders in ([values], values.get("users") or []):
        dates = [date for holder in holders if (date := (holder.get("assignment") or {}).get("due_date"))]
        due = max(map(datetime.fromisoformat, dates), default=due)
    return datetime.fromisoformat(values["created_at"]) if "created_at" in values else None, due


def _results(assignment: Assignment, marks: list[Mark], fates: dict[str, str], late: bool, due: datetime | None) -> str:
    tests: list[dict[str, object]] = [
        {
            "name": f"{each.question.title} (provisional)" if each.provisional else each.question.title,
            "number": str(number),
            "score": each.points,
            "max_score": each.question.points,
            "output": describe(each),
            "output_format": "text",
            "tags": ["review"] if each.provisional else [],
        }
        for number, each in enumerate(marks, 1)
    ]
    result = grade(assignment, "", (), late, marks)
    lines = [f"{path}: {fate}" for path, fate in fates.items()]
    if result.penalty:
        lines.insert(0, f"Late: {result.penalty:g} points off.")
    if result.provisional:
        waiting = ", ".join(f"{each.question.id} ({each.proposal})" for each in marks if each.provisional)
        lines.insert(0, f"Provisional: the teaching staff must review {waiting}. The score may go up or down.")
    if len(marks) < len(assignment.questions):
        lines.insert(0, "The autograder stopped before the last question. Please tell the teaching staff.")
    return results(tests, result.total, "\n".join(lines), due)


if __name__ == "__main__":
    run(Path(sys.argv[1]))
