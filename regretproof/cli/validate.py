from __future__ import annotations

from pathlib import Path

import click

from regretproof.cli._grading import assignment_argument, show_marks, trusted_option


@click.command("validate")
@assignment_argument
@trusted_option
def command(path: Path, trusted: bool) -> None:
    """Grade an assignment's solution and prove its goals.

    Exits 0 if the solution earns full marks and every question is sound, and 1 if not.
    """
    from regretproof.grading.assignment import read_assignment
    from regretproof.grading.marking import mark_files, own_files
    from regretproof.grading.validation import flaws

    assignment = read_assignment(path)
    if assignment.student_copy:
        raise assignment.table.error("student_copy", "this copy has no answers; use `regretproof selfcheck`")
    if not assignment.solution.exists():
        raise assignment.table.error("solution", f"there is no {assignment.solution}")
    marks, fates = mark_files(assignment, own_files([assignment.solution]), trusted=trusted)
    show_marks(marks, fates)
    problems = [flaw for mark in marks for flaw in flaws(mark)]
    for problem in problems:
        click.echo(f"Problem: {problem}")
    if problems:
        raise SystemExit(1)
    click.echo(
        f"The assignment is valid: its goals are proved, and the solution earns all {assignment.points:g} points."
    )
