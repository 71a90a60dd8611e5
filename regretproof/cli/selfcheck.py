from __future__ import annotations

from pathlib import Path

import click

from regretproof.cli._grading import assignment_argument, show_marks, trusted_option


@click.command("selfcheck")
@assignment_argument
@click.argument("work", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
@click.option("--html", type=click.Path(dir_okay=False, path_type=Path), help="Write the feedback page here too.")
@trusted_option
def command(path: Path, work: tuple[Path, ...], html: Path | None, trusted: bool) -> None:
    """Check your own homework before you submit it.

    WORK is your folder, zip or files. Exits 0 if nothing is wrong or in doubt, and 1 otherwise.
    """
    from regretproof.grading.assignment import read_assignment
    from regretproof.grading.marking import mark_files, own_files, with_solutions
    from regretproof.grading.scores import grade
    from regretproof.reports.grades import write_feedback

    assignment = read_assignment(path)
    entries = own_files(work, leave_out=[path, html] if html else [path])
    marks, fates = mark_files(with_solutions(assignment), entries, trusted=trusted, go_on_without_code=True)
    show_marks(marks, fates)
    result = grade(assignment, "self-check", (), False, marks)
    withheld = sum(mark.question.points for mark in marks if mark.outcome.finding == "withheld")
    rest = f"; {withheld:g} more depend on answers that this copy leaves out" if withheld else ""
    click.echo(f"Total: {result.total:g}/{assignment.points:g}{rest}")
    if html:
        write_feedback(html, assignment, result, marks, fates)
    if any(mark.outcome.finding not in ("correct", "withheld") for mark in marks if mark.question.kind != "manual"):
        raise SystemExit(1)
