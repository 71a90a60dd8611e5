from __future__ import annotations

import sys
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from regretproof.cli._grading import assignment_argument, trusted_option
from regretproof.commandline import command_line

if TYPE_CHECKING:
    from regretproof.api.publishing import ClassResult

MAX_LISTED = 30  # lines of one list; the overview has them all


@click.command("grade")
@assignment_argument
@click.argument("submissions", type=click.Path(exists=True, path_type=Path))
@click.option("--out", required=True, type=click.Path(file_okay=False, path_type=Path), help="The folder for results.")
@click.option(
    "--roster",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="A Canvas gradebook export or a Moodle grading worksheet to fill in.",
)
@click.option("--column", help="The roster's column for the grade, if it is not found by itself.")
@click.option("--accept-proposals", is_flag=True, help="Record every proposed mark as your decision.")
@click.option("--include-provisional", is_flag=True, help="Put grades that still wait into the files to upload.")
@click.option("--jobs", "-j", type=click.IntRange(1, 1024), help="Answers to grade at once.  [default: all cores]")
@click.option("--cluster", metavar="ADDRESS", help="Grade on the Dask cluster with this scheduler.")
@click.option("--retry", is_flag=True, help="Judge again the answers that went to review.")
@trusted_option
def command(path: Path, submissions: Path, out: Path, **options: Any) -> None:
    """Grade a class.

    SUBMISSIONS is a Canvas, Moodle or Gradescope download, or a folder with a folder for each student.
    A second run into the same folder resumes, applies the staff's decisions and regrades only what changed.
    """
    from regretproof.api.grading import grade

    result = grade(path, submissions, out, progress=_progress, **options)
    for warning in result.warnings:
        click.echo(f"Warning: {warning}", err=True)
    _report(result, out)


def _report(result: ClassResult, out: Path) -> None:
    from regretproof.reports.page import count

    students, judged = count(len(result.grades), "student"), count(result.judged, "new answer")
    click.echo(f"Graded {students} from {result.platform}, judging {judged}: {out / 'grades.csv'}")
    click.echo(f"Overview: {out / 'overview.html'}")
    if result.gradebook:
        click.echo(f"To import: {result.gradebook}")
    if result.feedback_zip:
        click.echo(f"Feedback to upload: {result.feedback_zip}")
    if result.strays:
        click.echo(f"{count(result.strays, 'file')} outside the submissions: {out / 'files.csv'}")
    if result.accepted:
        click.echo(f"Accepted {count(result.accepted, 'proposal')}: {out / 'decisions.toml'}")
    if result.changes:
        click.echo(f"{count(len(result.changes), 'mark')} changed since the last run:")
        _list(f"{c.student}, {c.column}: {c.before or 'blank'} -> {c.after or 'blank'}" for c in result.changes)
    if result.waiting:
        fate = ", held back from the files to upload" if result.held_back else ""
        click.echo(f"{count(len(result.waiting), 'provisional grade')}{fate}:")
        _list(f"{student}, {answer}" for student, answers in result.waiting.items() for answer in answers)
        shortcut = ", or use --accept-proposals" if result.proposals else ""
        click.echo(f"To mark these answers, run `{command_line(['regretproof', 'review', str(out)])}`{shortcut}.")


def _list(items: Iterable[str]) -> None:
    from regretproof.reports.grades import for_terminal

    lines = list(items)
    for line in lines[:MAX_LISTED]:
        click.echo(f"  {for_terminal(line)}")
    if len(lines) > MAX_LISTED:
        click.echo(f"  and {len(lines) - MAX_LISTED} more, in the overview")


def _progress(stage: str, done: int, size: int) -> None:
    if sys.stderr.isatty():
        click.echo(f"\r{stage} {done}/{size} students", nl=done == size, err=True)
    elif done and done * 10 // size > (done - 1) * 10 // size:
        click.echo(f"{stage} {done}/{size} students", err=True)
