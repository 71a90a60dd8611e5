"""How many derivations are read and judged correctly, and how fast.

    python benchmarks/derivations.py [CORPUS.jsonl | CORPUS.toml ...] [--timeout S] [--read-only]

No other tool reads a whole derivation, so there is no peer to run beside it.
"""

from __future__ import annotations

import statistics
import time
from collections import Counter
from pathlib import Path

import click
from corpora import DERIVATIONS, Entry, load

from regretproof.api.checking import check
from regretproof.language.plain.parser import parse_formula, parse_statement
from regretproof.logic.normal import normal
from regretproof.logic.terms import RELATIONS
from regretproof.prover.derivation import DerivationResult, Step, read_derivation


def is_read_as(step: Step, wanted: str, ints: list[str]) -> bool:
    """Side by side where there are sides, since any two identities have the same normal form."""
    if step.formula is None or not wanted:
        return step.formula is None and not wanted
    meant = parse_formula(wanted, ints)
    if meant.op in RELATIONS:
        return step.formula.op == meant.op and [*map(normal, step.formula.args)] == [*map(normal, meant.args)]
    return normal(step.formula) is normal(meant)


def read_all(entries: list[Entry]) -> dict[str, str]:
    tally, seconds = Counter[str](), 0.0
    for entry in entries:
        problem = parse_statement(entry["goal"], entry["given"], entry["ints"])
        start = time.process_time()
        steps = read_derivation(entry["latex"], problem, entry["ints"], entry.get("parameters", ())).steps
        seconds += time.process_time() - start
        if len(steps) != len(entry["plain"]):
            click.echo(f"{entry['id']}: {len(steps)} steps read, of {len(entry['plain'])}")
            tally["misread"] += len(entry["plain"])
            continue
        for step, wanted in zip(steps, entry["plain"], strict=True):
            outcome = "right" if is_read_as(step, wanted, entry["ints"]) else "unread" if step.fault else "misread"
            tally[outcome] += 1
            if outcome != "right":
                click.echo(f"{entry['id']}, line {step.line}: {step.fault or step.formula}; meant {wanted}")
    return {
        "steps read right": f"{tally['right']} of {tally.total()}",
        "steps reported unreadable": str(tally["unread"]),
        "steps misread": str(tally["misread"]),
        "CPU to read a derivation": f"{1000 * seconds / len(entries):.1f} ms",
    }


def judged(entry: Entry, timeout: float) -> DerivationResult:
    problem = entry["goal"], entry["given"], entry["ints"]
    return check(entry["latex"], *problem, timeout, choose=entry.get("parameters", ()))


def judge_all(entries: list[Entry], timeout: float) -> dict[str, str]:
    tally, seconds = Counter[str](), []
    for entry in entries:
        start = time.monotonic()
        result = judged(entry, timeout)
        seconds.append(time.monotonic() - start)
        outcome = outcome_of(result, entry)
        tally[outcome] += 1
        if outcome != "right":
            click.echo(f"{entry['id']}: {result.status}, labelled {entry['verdict']}: {result.message}")
    return {
        "right verdict and first bad step": f"{tally['right']} of {len(entries)}",
        "undecided": str(tally["undecided"]),
        "wrong": str(tally["wrong"]),
        "wall time, median and longest": f"{statistics.median(seconds):.2f} s, {max(seconds):.1f} s",
    }


def outcome_of(result: DerivationResult, entry: Entry) -> str:
    """An entry places its slip by `first_bad_step` or by `bad_line`."""
    bad, lines = result.first_bad_step, [step.line for step in result.steps]
    found = lines[bad - 1] if bad and "bad_line" in entry else bad
    if (result.status, found) == (entry["verdict"], entry.get("bad_line", entry.get("first_bad_step"))):
        return "right"
    slips = [
        s for n, s in enumerate(result.steps, 1) if n == entry.get("first_bad_step") or s.line == entry.get("bad_line")
    ]
    return "undecided" if "unknown" in [result.status, *[step.status for step in slips]] else "wrong"


@click.command(help=__doc__)
@click.argument("paths", nargs=-1, type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--timeout", default=10.0, help="Seconds for each step.")
@click.option("--read-only", is_flag=True, help="Read the steps, and judge none.")
def main(paths: tuple[Path, ...], timeout: float, read_only: bool) -> None:
    for path in paths or DERIVATIONS:
        entries = load(path)
        figures = read_all(entries) if "plain" in entries[0] else {}
        figures |= {} if read_only else judge_all(entries, timeout)
        click.echo("\n".join([path.name, *[f"  {name:<36}{value}" for name, value in figures.items()]]))


if __name__ == "__main__":
    main()
