from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

import click

from regretproof.cli._grading import assignment_argument, show_marks, trusted_option
from regretproof.cli._pages import PageOutput


@click.command("selfcheck")
@assignment_argument
@click.argument("work", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
@click.option("--html", type=click.Path(dir_okay=False, path_type=Path), help="Write the feedback page here too.")
@click.option("--watch", is_flag=True, help="Check again each time that a file is saved, until Ctrl-C.")
@trusted_option
def command(path: Path, work: tuple[Path, ...], html: Path | None, watch: bool, trusted: bool) -> None:
    """Check your own homework before you submit it.

    WORK is your folder, zip or files. Exits 0 if nothing is wrong or in doubt, and 1 otherwise.
    """
    from regretproof.grading.assignment import read_assignment
    from regretproof.grading.marking import marker, own_files, with_solutions, with_tests_shown
    from regretproof.grading.scores import grade
    from regretproof.reports.grades import feedback_page

    assignment, page = read_assignment(path), PageOutput(html, [path, *work], watch)
    solved, is_clean = with_tests_shown(with_solutions(assignment)), False

    def run() -> None:
        nonlocal is_clean
        is_clean = False
        marks, fates = marks_of(solved, own_files(work, leave_out=[path, *page.files]))
        show_marks(marks, fates)
        result = grade(assignment, "self-check", (), False, marks)
        withheld = sum(mark.withheld for mark in marks)
        rest = f"; {withheld:g} more depend on answers or tests that this copy leaves out" if withheld else ""
        click.echo(f"Total: {result.total:g}/{assignment.points:g}{rest}")
        page.write(partial(feedback_page, assignment, result, marks, fates))
        is_clean = all(
            mark.outcome.finding in ("correct", "withheld") for mark in marks if mark.question.kind != "manual"
        )

    with marker(trusted=trusted, go_on_without_code=True) as marks_of:
        page.run(run, partial(_files_in, work))
    raise SystemExit(0 if is_clean else 1)


def _files_in(work: Sequence[Path]) -> Iterator[Path]:
    """Without hidden files and folders, which editors and version control write to all the time."""
    for path in work:
        if not path.is_dir():
            yield path
            continue
        for folder, folders, files in os.walk(path):
            folders[:] = [name for name in folders if not name.startswith(".")]
            yield from (Path(folder, name) for name in files if not name.startswith("."))
