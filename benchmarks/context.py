"""What a step's surroundings cost it: claims buried in idle givens, and whole proofs as a new user writes them.

Each core claim of corpus/ is decided alone, and then among a hundred hypotheses that leave its truth as it was. Half of
those are about n and N, or about a number of the claim. Then each file of textbook/ is checked, alone and
among a hundred idle `assume` and `define` lines.
"""

from __future__ import annotations

import random
import re
import statistics
import time
from itertools import count, islice
from pathlib import Path

import click
from corpora import CLAIMS, STATUSES, Entry, load

import regretproof
from regretproof.bounds import library
from regretproof.language.plain.parser import parse_statement
from regretproof.language.plain.prooffile import parse_proof
from regretproof.logic.terms import subterms
from regretproof.prover.decide import check_proof
from regretproof.prover.results import ProofResult

TEXTBOOK = sorted((Path(__file__).parent / "textbook").glob("*.proof"))
CORE_CLAIMS = [path for path in CLAIMS if not path.stem.startswith("wider")]
IDLE = 100
QUICK_STEP = 2  # seconds

# Each family can be met whatever n, N and x are. In it, # stands for a number that makes its own names new.
_FAMILIES = (
    ("qa# > 0", "0 < qb# <= 1", "qa# * qb# <= 5"),
    ("0 <= qz#[t] <= 1 for t in 1..{n}", "qs# = sum(qz#[t] for t in 1..{n})"),
    ("qc# >= 1", "qd# = log(qc#) + sqrt(qc#)", "exp(qe#) <= 3 + qd#"),
    ("qg#[t] >= 0 for t in 1..{n}", "qw#[1] = 1", "qw#[t+1] = qw#[t] * (1 + qg#[t]) for t in 1..{n}"),
    ("qf#^2 + qh#^2 >= 1", "qf# <= qh#"),
    ("qm# >= {n} + {N}", "qr# = 1 / (1 + {N}^2)"),
    ("-1 <= qy#[j] <= 1 for j in 1..{N}", "qv# = sum(exp(qy#[j]) for j in 1..{N})"),
    ("{x} <= qu# <= {x} + 1",),
)


def _idle(letters: dict[str, str], many: int) -> list[str]:
    texts = (text.replace("#", str(k)).format(**letters) for k in count() for family in _FAMILIES for text in family)
    return list(islice(texts, many))


def buried(entry: Entry, idle: int = IDLE) -> Entry:
    """The claim with so many more hypotheses, in among its own."""
    statement = parse_statement(entry["claim"], entry["given"], entry["ints"])
    formulas = (statement.claim, *statement.hypotheses)
    free = frozenset[str]().union(*[formula.free for formula in formulas])
    parts = [part for part in subterms(*formulas) if part.name]
    numbers = {part.name: part.integer for part in parts if part.op == "var" and part.name in free}
    taken = {part.name for part in parts}
    letters = {size: size if numbers.get(size, size not in taken) else f"q{size}" for size in "nN"}
    new_sizes = [name for name in letters.values() if name not in free]
    letters["x"] = next((name for name, is_integer in numbers.items() if not is_integer), "qx")
    added = [*[f"{size} >= 1" for size in new_sizes], *_idle(letters, idle)]
    given, rng = list(added), random.Random(entry["id"])
    for place, text in zip(
        sorted(rng.choices(range(idle), k=len(entry["given"])))[::-1], entry["given"][::-1], strict=True
    ):
        given.insert(place, text)
    return entry | {"given": given, "ints": [*entry["ints"], *new_sizes]}


def buried_file(text: str, idle: int = IDLE) -> str:
    """The proof with so many more `assume` and `define` lines, about its own sizes."""
    head, sizes, rest = re.split(r"^ *integers +(\w+(?:, \w+)?).*\n", text, maxsplit=1, flags=re.M)
    letters = {"n": sizes.split(", ")[-1], "N": sizes.split(", ")[0], "x": "qx"}
    lines = [f"  {'define' if ' = ' in line else 'assume'}  {line}\n" for line in _idle(letters, idle)]
    declared = text[len(head) : len(text) - len(rest)]
    return "".join([head, declared, *lines, rest])


def checked(text: str, timeout: float) -> ProofResult:
    return check_proof(parse_proof(text, "textbook.proof"), library.sources(), timeout)


def _timed(entry: Entry, timeout: float) -> tuple[str, float]:
    start = time.monotonic()
    status = regretproof.prove(entry["claim"], entry["given"], entry["ints"], timeout).status
    seconds = time.monotonic() - start
    if status == "unknown":  # its process may have been killed, and a restart is not counted
        regretproof.prove("x^2 + 1 >= x")
    return status, seconds


def _claims(every: int, timeout: float) -> None:
    entries = [each for path in CORE_CLAIMS for each in load(path) if "claim" in each and not each.get("undecided")]
    entries = entries[::every]
    regretproof.prove("x^2 + 1 >= x")
    print(f"{'claims':<10}{'decided':>10}{'wrong':>8}{'median':>10}{'90%':>10}")
    for name, versions in (("alone", entries), ("buried", map(buried, entries))):
        answers = [(entry, *_timed(entry, timeout)) for entry in versions]
        times = [1000 * seconds for _, status, seconds in answers if status != "unknown"]
        wrong = sum(s != "unknown" and (s == "proved") != (STATUSES[e["truth"]] == "proved") for e, s, _ in answers)
        median, tail = statistics.median(times), statistics.quantiles(times, n=10)[-1]
        print(f"{name:<10}{f'{len(times)}/{len(answers)}':>10}{wrong:>8}{median:>7.0f} ms{tail:>7.0f} ms")
        if undecided := [entry["id"] for entry, status, _ in answers if status == "unknown"]:
            print("  undecided:", *undecided)


def _files(paths: list[Path], timeout: float) -> None:
    print(f"{'file':<32}{'status':>10}{'steps':>8}{f'in {QUICK_STEP} s':>8}{'slowest':>10}{'in all':>10}")
    for path in paths:
        text = path.read_text(encoding="utf-8")
        for name, version in ((path.stem, text), ("  buried", buried_file(text))):
            result = checked(version, timeout)
            steps = [step.verdict for step in result.steps if step.line.kind != "define"]
            quick = sum(step.status == "proved" and step.seconds <= QUICK_STEP for step in steps)
            slowest = max((step.seconds for step in steps), default=0)
            print(f"{name:<32}{result.status:>10}{len(steps):>8}{quick:>8}{slowest:>8.1f} s{result.seconds:>8.1f} s")


@click.command(help=__doc__)
@click.argument("files", nargs=-1, type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--every", default=1, help="Take only every so many claims and files.")
@click.option("--timeout", default=10.0, help="Seconds for a claim or a step.")
def main(files: tuple[Path, ...], every: int, timeout: float) -> None:
    if not files:
        _claims(every, timeout)
    _files(list(files) or TEXTBOOK[::every], timeout)


if __name__ == "__main__":
    main()
