from __future__ import annotations

from pathlib import Path

import click

from regretproof.clashes import HOME, PACKAGES
from regretproof.cli._grading import assignment_argument, write_new


@click.command("gradescope")
@assignment_argument
@click.option("--out", default="autograder.zip", show_default=True, type=click.Path(dir_okay=False, path_type=Path))
def command(path: Path, out: Path) -> None:
    """Build a Gradescope autograder zip.

    It carries the assignment with its answers, and this installation of regretproof as a wheel.
    """
    from grading.assignment import read_assignment
    from grading.gradescope import autograder_zip

    if out.suffix != ".zip":
        raise click.UsageError("--out must name a .zip file")
    packages = [HOME / name for name in (*PACKAGES, "regretproof")]
    write_new(out.parent, {out.name: autograder_zip(read_assignment(path), packages)}, overwrite=True)
    click.echo(out)
