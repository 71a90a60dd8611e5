"""`regretproof verify`."""

from __future__ import annotations

import os
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import click

from regretproof.errors import InputError
from regretproof.prover.worker_setup import prepare
from regretproof.workers import LazyModule, LostError, Workers, check_timeout

if TYPE_CHECKING:
    from regretproof.prover.stored import exports
else:
    exports = LazyModule("regretproof.prover.stored.exports")

MAX_EXPORT_BYTES = 100_000_000


@click.command(short_help="Check an exported proof with the kernel alone.")
@click.argument("path", type=click.Path(path_type=Path), metavar="ID.proof.json")
@click.option("--timeout", default=600.0, show_default=True, metavar="SECONDS", help="The time for the whole check.")
def command(path: Path, timeout: float) -> None:
    """Replay a proof that `certify --export` wrote, and print the statement that it proves. Nothing is searched for.

    Exits 0 if it is proved, 1 if it is not or if it cites a fact, and 2 for a wrong call.
    """
    check_timeout(timeout)
    if not os.path.isfile(path):
        raise InputError(f"{path}: there is no such file")
    if path.stat().st_size > MAX_EXPORT_BYTES:
        raise InputError(f"{path}: an export may have at most {MAX_EXPORT_BYTES} bytes")
    workers = Workers(prepare)
    try:
        status, report = workers.run(partial(exports.verify, path.read_bytes(), str(path)), timeout)
    except LostError as error:
        status, report = "unknown", f"unknown: {path}: {error}"
    finally:
        workers.close()
    click.echo(report)
    raise SystemExit(0 if status == "proved" else 1)
