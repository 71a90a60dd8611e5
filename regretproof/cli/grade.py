from __future__ import annotations

import sys
from pathlib import Path

import click

from regretproof.cli._grading import assignment_argument, trusted_option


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
@click.option("--jobs", "-j", type=click.IntRange(1, 1024), help="Answers to grade at once.  [default: all cores]")
@click.option("--cluster", metavar="ADDRESS", help="Grade on the Dask cluster with this scheduler.")
@click.option("--retry", is_flag=True, help="Judge again the answers that went to review.")
@trusted_option
def command(
    path: Path,
    submissions: Path,
    out: Path,
    roster: Path | None,
    column: str | None,
    jobs: int | None,
    cluster: str | None,
    retry: bool,
    trusted: bool,
) -> None:
    """Grade a class.

    SUBMISSIONS is a Canvas, Moodle or Gradescope download, or a folder with a folder for each student.
    A second run into the same folder resumes, applies the staff's decisions and regrades only what changed.
    """
    from regretproof.api.classwork import grade_class
    from regretproof.grading.assignment import read_assignment
    from regretproof.grading.gradebooks import read_roster
    from regretproof.grading.runner import cluster_pool, local_pool
    from regretproof.reports.page import count

    if column and not roster:
        raise click.UsageError("--column names a column of the --roster")
    if jobs and cluster:
        raise click.UsageError("--jobs is for this machine; a cluster uses all the threads of its workers")
    assignment = read_assignment(path)
    sheet = read_roster(roster, assignment, column) if roster else None
    with cluster_pool(cluster) if cluster else local_pool(jobs) as pool:
        result = grade_class(
            assignment, submissions, out, pool, roster=sheet, retry=retry, trusted=trusted, progress=_progress
        )
    for warning in result.warnings:
        click.echo(f"Warning: {warning}", err=True)
    students, judged = count(len(result.grades), "student"), count(result.judged, "new answer")
    click.echo(f"Graded {students} from {result.platform}, judging {judged}: {out / 'grades.csv'}")
    click.echo(f"Overview: {out / 'overview.html'}")
    if sheet:
        click.echo(f"To import: {out / sheet.platform}.csv")
    if result.strays:
        click.echo(f"{count(result.strays, 'file')} outside the submissions: {out / 'files.csv'}")
    if waiting := sum(bool(grade.provisional) for grade in result.grades):
        click.echo(
            f"{count(waiting, 'provisional grade')}: read {out / 'review.html'}, decide in {out / 'decisions.toml'}"
        )


def _progress(stage: str, done: int, size: int) -> None:
    if sys.stderr.isatty():
        click.echo(f"\r{stage} {done}/{size} students", nl=done == size, err=True)
    elif done and done * 10 // size > (done - 1) * 10 // size:
        click.echo(f"{stage} {done}/{size} students", err=True)
