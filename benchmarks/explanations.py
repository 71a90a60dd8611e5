"""How often a claim or a step that is not proved is told where it stuck, or what hypothesis it lacks."""

from __future__ import annotations

import tomllib
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import click

import regretproof
from regretproof.bounds.library import sources
from regretproof.files import read_text
from regretproof.language.plain.prooffile import parse_proof
from regretproof.logic.statement import Diagnosis
from regretproof.prover.decide import check_proof

CORPUS = Path(__file__).with_suffix(".toml")
GROUPS = ("hard", "forgetful", "file")
INTEGERS = ["N", "n", "k", "T"]


class Failure(NamedTuple):
    text: str
    diagnosis: Diagnosis | None
    lacks: str = ""


def failures(group: str, timeout: float) -> Iterator[Failure]:
    for entry in tomllib.loads(read_text(CORPUS))[group]:
        if group == "file":
            proof = parse_proof(entry, "step.proof")
            checked = check_proof(proof, sources(), timeout)
            for step in checked.steps:
                if step.verdict.status != "proved":
                    yield Failure(
                        f"{step.verdict.status}: {proof.id}\n  {step.verdict.message}", step.verdict.diagnosis
                    )
        elif not (result := regretproof.prove(entry["claim"], entry["given"], INTEGERS, timeout)):
            yield Failure(str(result), result.diagnosis, entry.get("lacks", ""))


@click.command()
@click.argument("groups", nargs=-1, type=click.Choice(GROUPS))
@click.option("--timeout", type=float, default=10, show_default=True, help="Seconds for a claim or a step.")
@click.option("--verbose", is_flag=True, help="Print each message.")
def main(groups: tuple[str, ...], timeout: float, verbose: bool) -> None:
    for group in groups or GROUPS:
        counts: Counter[str] = Counter()
        for text, diagnosis, lacks in failures(group, timeout):
            found = diagnosis or Diagnosis()
            counts["not proved"] += 1
            counts["subgoal"] += found.stuck_at is not None
            counts["hypothesis"] += found.missing is not None
            counts["either"] += bool(found.stuck_at or found.missing)
            counts["the one left out"] += found.missing is not None and str(found.missing.formula) == lacks
            counts["samples"] += found.samples is not None
            if verbose:
                click.echo(text)
        click.echo(f"{group}: " + ", ".join(f"{name} {count}" for name, count in counts.items()))


if __name__ == "__main__":
    main()
