"""`regretproof certify`."""

from __future__ import annotations

import os
import textwrap
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import click

from regretproof.cli import _watching
from regretproof.errors import InputError

if TYPE_CHECKING:
    from regretproof.certification.results import Certificate, Certified

_COLOURS = {"good": "green", "tested": "blue", "warn": "yellow", "bad": "red", "quiet": None}
_PATH = click.Path(path_type=Path)


@click.command(short_help="Prove theorems and search them for violations.")
@click.argument("targets", nargs=-1, metavar="[THEOREM | FILE.proof]...")
@click.option("--html", type=_PATH, metavar="FILE", help="Write the report, one page that opens offline.")
@click.option("--json", "as_json", is_flag=True, help="Print the results as one JSON object.")
@click.option("--seed", default=0, show_default=True, help="The seed of the search.")
@click.option("--smt", type=_PATH, metavar="DIR", help="Write each proof's solver obligations as SMT-LIB files.")
@click.option("--export", type=_PATH, metavar="DIR", help="Write each proof for `regretproof verify` to check.")
@click.option("--latex", type=_PATH, metavar="DIR", help="Write each theorem and its steps as LaTeX.")
@click.option("--cvc5", is_flag=True, help="Have cvc5 confirm the obligations.")
@click.option("--timeout", default=30.0, show_default=True, metavar="SECONDS", help="The time for one step.")
@click.option("--jobs", "-j", type=int, help="How many processes to use.  [default: one a core]")
@click.option(
    "--witnesses", type=_PATH, default=".", metavar="DIR", help="Where to save violations to replay.  [default: .]"
)
@click.option("--fresh", is_flag=True, help="Search for each proof, even if one is stored.")
@click.option("--watch", is_flag=True, help="Check again each time that a file is saved, until Ctrl-C.")
@click.option("--list", "only_list", is_flag=True, help="Name the theorems, and check nothing.")
def command(
    targets: tuple[str, ...],
    html: Path | None,
    as_json: bool,
    seed: int,
    smt: Path | None,
    export: Path | None,
    latex: Path | None,
    cvc5: bool,
    timeout: float,
    jobs: int | None,
    witnesses: Path,
    fresh: bool,
    watch: bool,
    only_list: bool,
) -> None:
    """Check each theorem's proof for all sizes, and search its inputs and games for a violation.

    With no argument it certifies the whole library. A section of the library, such as `core`, or a folder of
    .proof files stands for all that is in it.

    Exits 0 if every theorem is proved and no violation was found, 1 if not, and 2 for a wrong call.
    """
    if only_list:
        _list(targets)
        return

    from regretproof.certification.pool import head_start

    click.get_current_context().with_resource(head_start(jobs))

    from regretproof.api.certifying import EXPORTED, certify, check_outputs, checked_settings
    from regretproof.certification.subjects import watched
    from regretproof.reports.certificate.export import certificate_record
    from regretproof.schema.codec import encode

    latest: Certificate | None = None

    def run() -> None:
        nonlocal latest
        latest = certify(
            targets,
            seed=seed,
            html=html,
            smt=smt,
            export=export,
            latex=latex,
            cvc5=cvc5,
            timeout=timeout,
            jobs=1 if jobs is None and latest is not None else jobs,  # after a save, one warm prover is the quickest
            witnesses=witnesses,
            fresh=fresh,
            progress=_progress,
            earlier=latest,
        )
        _conclude(latest, err=as_json)
        proofs = export if any(entry.status in EXPORTED for entry in latest.entries) else None
        for label, path in (("Obligations", smt), ("Proofs", proofs), ("LaTeX", latex), ("Report", html)):
            if path is not None:
                click.echo(f"{label}: {path}", err=as_json)
        if as_json:
            click.echo(encode(certificate_record(latest), indent=None if watch else 2))

    if watch:
        # A wrong option will not mend itself, as a wrong file may.
        checked_settings(seed=seed, timeout=timeout, cvc5=cvc5, fresh=fresh, smt=smt)
        check_outputs(jobs=jobs, html=html, folders=(export, latex))
        if not any(map(os.path.exists, targets)):
            raise InputError("--watch needs a .proof file, or a folder")
        _watching.watch(partial(watched, targets), run)
    else:
        run()
    raise SystemExit(0 if latest is not None and latest.ok else 1)


def _list(targets: tuple[str, ...]) -> None:
    from regretproof.certification.subjects import select

    for subject in select(targets):
        click.echo(f"{subject.section:<12} {subject.proof.id:<30} {subject.proof.title}")


def _progress(entry: Certified, done: int, total: int) -> None:
    from regretproof.reports.certificate.wording import proof_verdict, search_verdict

    words, tone = proof_verdict(entry)
    line = f"[{done:>{len(str(total))}}/{total}] {entry.id:<30} {click.style(f'{words:<11}', fg=_COLOURS[tone])} "
    words, tone = ("an erratum", "quiet") if entry.subject.proof.erratum else search_verdict(entry)
    click.echo(line + click.style(words, fg=_COLOURS[tone]), err=True)


def _conclude(certificate: Certificate, err: bool) -> None:
    from regretproof.reports.certificate.wording import proof_failure, search_failure, summary

    for entry in certificate.entries:
        for warning in entry.warnings:
            click.echo(f"Warning: {warning}", err=True)
    for entry in certificate.failures:
        click.secho(f"\n{entry.id} is not certified", fg="red", bold=True, err=err)
        reasons = "\n".join(filter(None, (proof_failure(entry), search_failure(entry))))
        click.echo(textwrap.indent(reasons, "  "), err=err)
    click.secho(f"\n{summary(certificate)}", bold=True, err=err)
