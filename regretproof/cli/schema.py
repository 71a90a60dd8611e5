"""`regretproof schema`."""

from __future__ import annotations

import pkgutil

import click

_RECORDS = {
    "prove": "regretproof.schema.results:ProveRecord",
    "check": "regretproof.schema.results:CheckRecord",
    "proofread": "regretproof.schema.results:ProofreadRecord",
    "certify": "regretproof.schema.results:CertifyRecord",
    "audit": "regretproof.schema.results:AuditRecord",
    "replay": "regretproof.schema.results:ReplayRecord",
    "audit-witness": "regretproof.schema.witnesses:AuditWitness",
    "theorem-witness": "regretproof.schema.witnesses:TheoremWitness",
    "outcome": "regretproof.grading.outcome:Outcome",
}


@click.command(short_help="Print the JSON Schema of a result.")
@click.argument("result", type=click.Choice(list(_RECORDS)))
def command(result: str) -> None:
    """Print the JSON Schema of what a command prints with --json, of a witness, or of an outcome in outcomes.sqlite."""
    from regretproof.schema.codec import encode, json_schema

    click.echo(encode(json_schema(pkgutil.resolve_name(_RECORDS[result])), indent=2))
