"""`regretproof replay`."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, NoReturn

import click

from regretproof.cli.audit import (
    PATH,
    conclude,
    csv_option,
    helper_option,
    html_option,
    json_option,
    refuse_to_overwrite,
    trusted_option,
)

if TYPE_CHECKING:
    from regretproof.schema.witnesses import AuditWitness, TheoremWitness


@click.command(short_help="Play a saved witness again.")
@click.argument("path", type=PATH, metavar="WITNESS.json")
@click.argument("file", type=PATH, required=False, metavar="[FILE.py]")
@helper_option
@html_option
@csv_option
@json_option
@trusted_option
def command(
    path: Path,
    file: Path | None,
    helpers: tuple[Path, ...],
    html: Path | None,
    csv: Path | None,
    as_json: bool,
    trusted: bool,
) -> None:
    """Play again the witness that `audit` or `certify` saved. FILE.py takes the place of the audited file.

    Exits 1 if it still fails, 0 if it no longer does, 2 for a wrong call, and 3 if that is in doubt.
    """
    from msgspec.structs import replace

    from regretproof.schema.witnesses import TheoremWitness, read_witness

    witness = read_witness(path)
    if isinstance(witness, TheoremWitness) or witness.certified:
        if file or html or csv or helpers:
            raise click.UsageError("a theorem's witness takes no FILE.py, --helper, --html or --csv")
        _replay_theorem(witness, as_json)

    from regretproof.auditing import replay

    if file or helpers:  # the helpers that it names belong to the file that it names
        witness = replace(witness, file=str(file or witness.file), helpers=tuple(map(str, helpers)))
    refuse_to_overwrite([path, Path(witness.file or ""), *helpers], html, csv)
    conclude(replay(witness, trusted=trusted), Path(witness.file or "").name, as_json, html, csv)


def _replay_theorem(witness: AuditWitness | TheoremWitness, as_json: bool) -> NoReturn:
    from regretproof.properties.searching import replay
    from regretproof.schema.codec import encode
    from regretproof.schema.parts import VERSION
    from regretproof.schema.results import ReplayRecord

    violation = replay(witness)
    if violation:
        record = ReplayRecord(VERSION, "fail", violation.message, violation.span(witness.path))
    else:
        record = ReplayRecord(VERSION, "pass", "the witness no longer breaks anything", None)
    if as_json:
        click.echo(encode(record))
    else:
        click.echo(f"{record.verdict}: {record.summary}")
        if violation and violation.story:
            click.echo(f"game: {violation.story}")
        for line in violation.instance if violation else ():
            click.echo(f"  {line}")
    raise SystemExit(1 if violation else 0)
