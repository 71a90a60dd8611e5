"""`regretproof proofread`."""

from __future__ import annotations

import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from regretproof.cli._pages import PageOutput, html_option

if TYPE_CHECKING:
    from regretproof.api.proofreading import ProofreadResult

_COLOURS = {"suspect": "red", "unknown": "yellow", "unread": "yellow"}


@click.command(short_help="Find the slips in a LaTeX or Markdown text.")
@click.argument("path", metavar="FILE", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--all", "every_step", is_flag=True, help="Print every step, and not only the suspect ones.")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
@html_option
@click.option("--watch", is_flag=True, help="Proofread again each time that a file is saved, until Ctrl-C.")
@click.option("--timeout", type=float, default=2, show_default=True, help="Seconds for each step.")
def command(path: Path, every_step: bool, as_json: bool, html: Path | None, watch: bool, timeout: float) -> None:
    """Say what each step of a text follows from, and flag the steps that are very likely wrong.

    FILE is LaTeX, Markdown or a notebook. Exits 1 if a step is suspect, 0 if none is, and 2 for a wrong call.
    """
    from regretproof.api.manuscripts import Manuscript, read_manuscript
    from regretproof.api.proofreading import proofread_manuscript
    from regretproof.prover.proofreading.running import JUDGES, Verdicts
    from regretproof.schema.codec import encode
    from regretproof.workers import check_timeout

    check_timeout(timeout)
    page = PageOutput(html, [path], watch)
    JUDGES.warm_up()
    kept: Verdicts = {}
    manuscript, is_clean = Manuscript(""), False

    def show_interim(result: ProofreadResult) -> None:
        if watch:
            page.write(result.html, "Still trying the steps that are unknown")

    def run() -> None:
        nonlocal manuscript, is_clean
        is_clean = False
        manuscript = read_manuscript(path)
        try:
            result = proofread_manuscript(manuscript, timeout, kept, _show_progress, show_interim)
        finally:
            _overwrite_line("")
        is_clean = not result.suspects
        if as_json:
            click.echo(encode(result.record(), indent=None if watch else 2))
        else:
            _show(result, every_step)
        page.write(result.html)

    page.run(run, lambda: [path, *manuscript.sought])
    raise SystemExit(0 if is_clean else 1)


def _show(result: ProofreadResult, every_step: bool) -> None:
    for step in result.steps if every_step else result.suspects:
        click.secho(str(step), fg=_COLOURS.get(step.status))
    click.secho(result.summary, bold=True)
    if not every_step and (result.counts["unknown"] or result.counts["unread"]):
        click.secho("Unknown and unread steps may be wrong too. --all lists them, and --html shows them.", dim=True)


def _show_progress(done: int, total: int) -> None:
    _overwrite_line(f"Judging: {done} of {total}")


def _overwrite_line(text: str) -> None:
    if sys.stderr.isatty():
        click.echo(f"\r{text:<40}\r{text}", nl=False, err=True)
