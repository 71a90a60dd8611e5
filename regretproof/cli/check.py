"""`regretproof check`."""

from __future__ import annotations

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import click

from regretproof.cli._pages import PageOutput, html_option

if TYPE_CHECKING:
    from regretproof.api.checking import CheckResult


@click.command()
@click.argument("path", metavar="FILE", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--goal", required=True, metavar="CLAIM", help="What the derivation must reach, in the plain syntax.")
@click.option("--given", multiple=True, metavar="FORMULA", help="A hypothesis. Repeat it for more.")
@click.option("--ints", "--int", multiple=True, metavar="NAMES", help="The integers, as in N,M.")
@click.option("--choose", multiple=True, metavar="NAMES", help="Parameters that the text may fix.")
@click.option("--timeout", type=float, default=10, show_default=True, help="Seconds for each step.")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
@html_option
def command(
    path: Path,
    goal: str,
    given: tuple[str, ...],
    ints: tuple[str, ...],
    choose: tuple[str, ...],
    timeout: float,
    as_json: bool,
    html: Path | None,
) -> None:
    """Check a derivation in LaTeX or Markdown, step by step.

    Exits 0 if every step is proved and the steps reach the goal, 1 if not, and 2 for a wrong call.
    """
    from regretproof.api.checking import check
    from regretproof.files import read_text

    page, text = PageOutput(html, [path]), read_text(path)
    result = check(text, goal, given, ints, timeout, choose=choose, folder=path.parent)
    if as_json:
        from regretproof.schema.codec import encode

        click.echo(encode(result.record(str(path)), indent=2))
    else:
        click.echo(result)
    page.write(partial(_page, path, text, result))
    raise SystemExit(result.status != "proved")


def _page(path: Path, text: str, result: CheckResult) -> str:
    from regretproof.api.manuscripts import Manuscript
    from regretproof.reports.annotated.pages import text_page
    from regretproof.reports.annotated.results import of_check
    from regretproof.reports.annotated.view import annotated

    view = annotated(text, of_check(result), Manuscript(text, path).include)
    verdict = f"{result.status.capitalize()}: {result.message or 'the steps reach the goal'}."
    return text_page("check", path.name, verdict, view, result.goal)
