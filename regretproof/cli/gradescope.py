from __future__ import annotations

from pathlib import Path

import click

from regretproof.cli._grading import assignment_argument, write_new


@click.command("gradescope")
@assignment_argument
@click.option("--out", default="autograder.zip", show_default=True, type=click.Path(dir_okay=False, path_type=Path))
def command(path: Path, out: Path) -> None:
    """Build a Gradescope autograder zip.

    It carries the assignment with its answers, and this installation of regretproof as a wheel.
    """
    from regretproof.grading.assignment import read_assignment
    from regretproof.grading.gradescope import autograder_zip

    if out.suffix != ".zip":
        raise click.UsageError("--out must name a .zip file")
    write_new(out.parent, {out.name: autograder_zip(read_assignment(path))}, overwrite=True)
    click.echo(out)
