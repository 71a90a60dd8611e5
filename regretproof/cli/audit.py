"""`regretproof audit`."""

from __future__ import annotations

import gc
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, NoReturn

import click

from regretproof.commandline import command_line

if TYPE_CHECKING:
    from regretproof.auditing import AuditResult

_EXIT_CODES = {"pass": 0, "fail": 1, "inconclusive": 3}

PATH = click.Path(path_type=Path)
html_option = click.option("--html", type=PATH, metavar="FILE", help="Write a page that plots the game and the bound.")
csv_option = click.option(
    "--csv", type=PATH, metavar="FILE", help="Write the failing game, with every round and entry."
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print the result as one JSON object.")
trusted_option = click.option("--trusted", is_flag=True, help="Run the file even where the system cannot confine it.")
helper_option = click.option(
    "--helper", "helpers", type=PATH, multiple=True, metavar="FILE", help="A file or folder that the learner uses."
)


@click.command(short_help="Search for a game that breaks a learner.")
@click.argument("problem")
@click.argument("file", type=PATH, metavar="FILE.py")
@click.option("--conform", is_flag=True, help="The learner must also be the theorem's algorithm, up to rounding.")
@click.option("--bound", metavar="STATEMENT", help="Hold it to this, such as 'R <= 2*sqrt(n*log(N))', instead.")
@click.option("--seed", default=0, show_default=True, help="The seed of the search.")
@click.option(
    "--depth",
    default=1,
    show_default=True,
    help="How many passes the search makes. Above 1, it goes all the way even if the learner matches the lecture.",
)
@click.option("--witness", type=PATH, metavar="FILE", help="Where to save a failure.  [default: NAME.witness.json]")
@helper_option
@html_option
@csv_option
@json_option
@trusted_option
def command(
    problem: str,
    file: Path,
    conform: bool,
    bound: str | None,
    seed: int,
    depth: int,
    witness: Path | None,
    helpers: tuple[Path, ...],
    html: Path | None,
    csv: Path | None,
    as_json: bool,
    trusted: bool,
) -> None:
    """Search for a game in which the learner in FILE.py breaks the guarantee of PROBLEM, gives an illegal prediction,
    raises or hangs. PROBLEM is a .proof file with an `attack` line, or a name such as hedge. The learner runs in a
    sandbox.

    Exits 0 if nothing was found, 1 with a shrunk witness if something was, 2 for a wrong call, and 3 if the audit
    was inconclusive.
    """
    from regretproof.auditing import audit_file

    gc.freeze()  # the modules last as long as the command, so no sweep need visit them, at its end either
    refuse_to_overwrite([file, Path(problem), *helpers], html, csv, witness)
    result = audit_file(
        problem, file, conform=conform, seed=seed, trusted=trusted, depth=depth, bound=bound, helpers=helpers
    )
    # The JSON object holds the witness already.
    conclude(result, file.name, as_json, html, csv, witness or (None if as_json else Path(f"{file.stem}.witness.json")))


def refuse_to_overwrite(inputs: list[Path], *outputs: Path | None) -> None:
    for output in outputs:
        if output is not None and output.resolve() in [path.resolve() for path in inputs]:
            raise click.UsageError(f"writing to {output} would overwrite an input")


def conclude(
    result: AuditResult, name: str, as_json: bool, html: Path | None, csv: Path | None, witness: Path | None = None
) -> NoReturn:
    from regretproof.files import write_text
    from regretproof.schema.codec import encode
    from regretproof.schema.witnesses import kept_in

    if result.witness:  # the JSON object may be saved too, most likely here
        result = replace(result, witness=kept_in(Path(), result.witness))
    click.echo(encode(result.record()) if as_json else str(result))
    if witness is not None and result.witness:
        from regretproof.errors import InputError

        try:
            write_text(witness, encode(kept_in(witness.parent, result.witness)) + "\n")
            click.echo(f"replay it: {command_line(['regretproof', 'replay', str(witness)])}", err=as_json)
        except InputError as error:  # the verdict stands
            click.echo(f"Warning: the witness was not saved: {error}", err=True)
    if csv is not None and result.walkthrough:
        write_text(csv, result.walkthrough.scoresheet.csv())
        click.echo(f"every round: {csv}", err=as_json)
    if html is not None:
        from regretproof.reports.audit import write_audit

        write_audit(html, result, name)
        click.echo(f"report: {html}", err=as_json)
    raise SystemExit(_EXIT_CODES[result.verdict])
