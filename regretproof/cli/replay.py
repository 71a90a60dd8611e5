"""`regretproof replay`."""

from __future__ import annotations

import json
from dataclasses import replace
from pathlib import Path
from typing import Any, NoReturn

import click

from regretproof.cli.audit import (
    PATH,
    conclude,
    helper_option,
    html_option,
    json_option,
    refuse_to_overwrite,
    trusted_option,
)

_MAX_BYTES = 20_000_000


@click.command(short_help="Play a saved witness again.")
@click.argument("path", type=PATH, metavar="WITNESS.json")
@click.argument("file", type=PATH, required=False, metavar="[FILE.py]")
@helper_option
@html_option
@json_option
@trusted_option
def command(
    path: Path, file: Path | None, helpers: tuple[Path, ...], html: Path | None, as_json: bool, trusted: bool
) -> None:
    """Play again the witness that `audit` or `certify` saved. FILE.py takes the place of the audited file.

    Exits 1 if it still fails, 0 if it no longer does, and 2 for a wrong call.
    """
    from regretproof.errors import InputError
    from regretproof.properties.findings import WITNESS_FORMAT

    data = _read(path)
    if data.get("format") == WITNESS_FORMAT:
        if file or html or helpers:
            raise click.UsageError("a theorem's witness takes no FILE.py, --helper or --html")
        _replay_theorem(data, as_json)

    from regretproof.auditing import Witness, replay

    try:
        witness = Witness.from_json(data.get("witness", data))  # the output of `audit --json` serves too
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    if file or helpers:  # the helpers that it names belong to the file that it names
        witness = replace(witness, file=str(file or witness.file), helpers=tuple(map(str, helpers)))
    refuse_to_overwrite([path, Path(witness.file or ""), *helpers], html)
    conclude(replay(witness, trusted=trusted), Path(witness.file or "").name, as_json, html)


def _read(path: Path) -> dict[str, Any]:
    from regretproof.errors import InputError
    from regretproof.files import read_text

    try:
        data = json.loads(read_text(path, _MAX_BYTES))
    except InputError:
        raise
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path}: this is not a witness, which is JSON: {error}") from None
    if not isinstance(data, dict):
        raise InputError(f"{path}: this is not a witness, which is one JSON object")
    return data


def _replay_theorem(witness: dict[str, Any], as_json: bool) -> NoReturn:
    from regretproof.properties.searching import replay

    violation = replay(witness)
    verdict, summary = ("fail", violation.message) if violation else ("pass", "the witness no longer breaks anything")
    if as_json:
        click.echo(json.dumps({"version": 1, "verdict": verdict, "summary": summary}))
    else:
        click.echo(f"{verdict}: {summary}" + (f"\ngame: {violation.story}" if violation and violation.story else ""))
    raise SystemExit(1 if violation else 0)
