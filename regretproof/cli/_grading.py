"""What the grading commands share."""

from __future__ import annotations

import textwrap
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

from regretproof.errors import InputError

if TYPE_CHECKING:
    from regretproof.grading.scores import Mark

assignment_argument = click.argument(
    "path", metavar="ASSIGNMENT", type=click.Path(exists=True, dir_okay=False, path_type=Path)
)
trusted_option = click.option("--trusted", is_flag=True, help="Run code even where the system cannot confine it.")


def show_marks(marks: Sequence[Mark], fates: Mapping[str, str]) -> None:
    from regretproof.reports.grades import describe

    for mark in marks:
        points = "?" if mark.outcome.finding == "withheld" else f"{mark.points:g}"
        click.echo(f"{mark.question.id}: {points}/{mark.question.points:g}{' (for review)' * mark.provisional}")
        click.echo(textwrap.indent(describe(mark), "    "))
    for path, fate in fates.items():
        if not fate.startswith(("graded", "a system")):
            click.echo(f"{path}: {fate}")


def write_new(folder: Path, files: Mapping[str, bytes], *, overwrite: bool = False) -> None:
    """Write all of the files, or none if one is in the way."""
    for name in files:
        if not overwrite and (folder / name).exists():
            raise InputError(f"{folder / name} exists already; choose another folder or remove it")
    try:
        for name, data in files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(data)
    except OSError as error:
        raise InputError(f"cannot write {error.filename or folder}: {error.strerror}") from None
