from __future__ import annotations

from pathlib import Path

import click

from regretproof.cli._grading import write_new


@click.command("init")
@click.argument("folder", default=".", type=click.Path(file_okay=False, path_type=Path))
def command(folder: Path) -> None:
    """Write a working assignment to start from.

    FOLDER gets assignment.toml with a question of each kind, a handout and a solution.
    """
    from regretproof.grading.starter import FILES

    write_new(folder, {name: text.encode() for name, text in FILES.items()})
    for name in FILES:
        click.echo(folder / name)
    click.echo(f"Next: regretproof validate {folder / 'assignment.toml'}")
