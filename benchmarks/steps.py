"""How many one-line steps of written proofs are proved, and how fast.

    python benchmarks/steps.py [ID ...] [--timeout S]

A step has its problem's givens and the lines before it. Its time includes whatever it is the first to need.
"""

from __future__ import annotations

import statistics
import time
import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import click
from corpora import Entry

from regretproof.files import read_text
from regretproof.language.plain.parser import parse_statement
from regretproof.prover import jobs

CORPUS = Path(__file__).with_name("steps.toml")
QUICK_SECONDS = 0.3
_RECENT = 8  # lines that a step may use


class WrittenStep(NamedTuple):
    id: str
    problem: Entry
    lines: list[str]  # it is the last of them

    def status(self, seconds: float) -> str:
        given, ints = self.problem["given"], self.problem["ints"]
        *known, claim = [parse_statement(line, given, ints).claim for line in self.lines[-_RECENT - 1 :]]
        problem = parse_statement(self.problem["goal"], given, ints)
        return jobs.decide_step(problem, claim, seconds, (), tuple(known)).status


def steps() -> Iterator[WrittenStep]:
    for problem in tomllib.loads(read_text(CORPUS))["problem"]:
        so_far = [proof[: end + 1] for proof in problem["proofs"] for end in range(len(proof))]
        yield from (WrittenStep(f"{problem['id']}.{number}", problem, lines) for number, lines in enumerate(so_far, 1))


@click.command(help=__doc__)
@click.argument("ids", nargs=-1)
@click.option("--timeout", default=1.8, help="Seconds for each step.")
def main(ids: tuple[str, ...], timeout: float) -> None:
    jobs.start()
    proved, others = list[float](), list[float]()
    for step in steps():
        if not ids or step.id in ids or step.problem["id"] in ids:
            start = time.process_time()
            status = step.status(timeout)
            (proved if status == "proved" else others).append(time.process_time() - start)
            if status != "proved":
                click.echo(f"{step.id}: {status}: {step.lines[-1]}")
    click.echo(f"proved             {len(proved)} of {len(proved) + len(others)}")
    click.echo(f"within {QUICK_SECONDS} s       {sum(seconds <= QUICK_SECONDS for seconds in proved)}")
    click.echo(f"median CPU         {statistics.median(proved or [0]):.2f} s")
    click.echo(f"CPU in all         {sum(proved) + sum(others):.0f} s")


if __name__ == "__main__":
    main()
