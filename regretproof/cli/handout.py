from __future__ import annotations

from pathlib import Path

import click

from regretproof.cli._grading import assignment_argument, write_new


@click.command("handout")
@assignment_argument
@click.option("--out", required=True, type=click.Path(file_okay=False, path_type=Path), help="The folder to write.")
def command(path: Path, out: Path) -> None:
    """Write the students' copy of an assignment.

    It has the handout and the questions, without answers, milestones, the seed, comments or the solution.
    """
    from regretproof.grading.assignment import read_assignment
    from regretproof.grading.studentcopy import portable

    assignment = read_assignment(path)
    files = portable(assignment, secrets=False)
    earlier = out / "assignment.toml"
    # An earlier copy may be refreshed. Anything else, and above all the original, stays as it is.
    write_new(out, files, overwrite=earlier.is_file() and read_assignment(earlier).student_copy)
    for name in files:
        click.echo(out / name)
