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
    It warns if one of the usual bluffs would pass.
    """
    from regretproof.grading.assignment import read_assignment
    from regretproof.grading.marking import mark_files, own_files, with_solutions, with_tests_shown
    from regretproof.grading.validation import cautions, flaws, missing_libraries

    assignment = read_assignment(path)
    if assignment.student_copy:
        raise assignment.table.error("student_copy", "this copy has no answers; use `regretproof selfcheck`")
    if not assignment.solution.exists():
        raise assignment.table.error("solution", f"there is no {assignment.solution}")
    solved = with_tests_shown(with_solutions(assignment))
    marks, fates = mark_files(solved, own_files([assignment.solution]), trusted=trusted)
    show_marks(marks, fates)
    problems = [flaw for mark in marks for flaw in flaws(mark)]
    problems += missing_libraries(assignment, trusted=trusted)
    for caution in (caution for mark in marks for caution in cautions(mark)):
        click.echo(f"Warning: {caution}")
    for problem in problems:
        click.echo(f"Problem: {problem}")
    if problems:
        raise SystemExit(1)
    checked = sum(mark.question.points for mark in marks if mark.outcome.finding == "correct")
    earns = (
        f"all {checked:g} points" if checked == assignment.points else f"{checked:g} points; a person marks the rest"
    )
    click.echo(f"The assignment is valid: its goals are proved, and the solution earns {earns}.")
