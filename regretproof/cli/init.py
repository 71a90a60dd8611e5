from __future__ import annotations

from pathlib import Path

import click

from regretproof.cli._grading import write_new

PROBLEM_SETS = ("first", "experts", "convex", "bandits")


@click.command("init")
@click.argument("folder", default=".", type=click.Path(file_okay=False, path_type=Path))
@click.option(
    "--from",
    "name",
    type=click.Choice(PROBLEM_SETS),
    default=PROBLEM_SETS[0],
    show_default=True,
    help="A short question of each kind; or a whole set on experts, convex losses, or concentration and bandits.",
)
def command(folder: Path, name: str) -> None:
    """Write a working assignment to start from.

    FOLDER gets assignment.toml, a handout and a solution.
    """
    from regretproof.grading.starter import problem_set

    files = problem_set(name)
    write_new(folder, files)
    for path in files:
        click.echo(folder / path)
    click.echo(f"Next: regretproof validate {folder / 'assignment.toml'}")
