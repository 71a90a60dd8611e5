"""What `check` makes of untidy text: small readings of one habit each, and whole proofs of which some are flawed.

python benchmarks/checking.py [CORPUS.jsonl ...] [--timeout S] [--only ID] [--verbose]
"""

from __future__ import annotations

from collections import Counter
from pathlib import Path

import click
from corpora import UNTIDY, Entry, load

from regretproof import clock
from regretproof.api.checking import CheckResult, check
from regretproof.prover.derivation import JudgedStep


def checked(entry: Entry, timeout: float) -> CheckResult:
    return check(entry["latex"], entry["goal"], entry["given"], entry["ints"], timeout, choose=entry["choose"])


def outcome_of(result: CheckResult, entry: Entry) -> str:
    """`right`, `undecided` or `wrong`. A step that is called false must be on a line that is labelled so."""
    allowed = [*entry.get("bad_lines", ()), *entry.get("doubtful_lines", ())]
    failing = [step for step in result.steps if step.status in ("refuted", "undefined")]
    if not all(_is_among(step, allowed) for step in failing):
        return "wrong"
    if entry.get("truth") == "flawed":
        is_found = any(_is_among(step, entry["bad_lines"]) for step in failing)
        return "wrong" if result.status == "proved" else "right" if is_found else "undecided"
    return "right" if result.status == "proved" else "undecided"


def _is_among(step: JudgedStep, spans: list[list[int]]) -> bool:
    return any(first <= (step.step.end_line or step.line) and step.line <= last for first, last in spans)


@click.command(help=__doc__)
@click.argument("paths", nargs=-1, type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--timeout", "-t", default=10.0, help="Seconds for each step.")
@click.option("--only", "-o", multiple=True, help="The id of an entry.")
@click.option("--verbose", "-v", is_flag=True, help="Print the steps of each entry that is not right.")
def main(paths: tuple[Path, ...], timeout: float, only: tuple[str, ...], verbose: bool) -> None:
    for path in paths or UNTIDY:
        tallies: dict[str, Counter[str]] = {}
        for entry in load(path):
            if entry["goal"] is None or (only and entry["id"] not in only):  # some goals cannot be stated
                continue
            start, result = clock.now(), checked(entry, timeout)
            outcome, label = outcome_of(result, entry), entry.get("truth", "correct")
            tallies.setdefault(label, Counter())[outcome] += 1
            said = f"{result.status}: {result.message}" if result.message else result.status
            click.echo(f"{entry['id']} ({label}, {clock.now() - start:.1f} s): {outcome}; {said[:200]}")
            if verbose and outcome != "right":
                click.echo(repr(result))
        for label, tally in tallies.items():
            right = f"{tally['right']} of {tally.total()} {'refuted' if label == 'flawed' else 'proved'}"
            click.echo(f"{path.name}, {label}: {right}, {tally['wrong']} wrong")


if __name__ == "__main__":
    main()
