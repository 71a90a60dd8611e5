"""Run every benchmark in this folder, one after another, or those NAMES. Exits 1 if any of them fails."""

from __future__ import annotations

import shutil
import subprocess
import sys
import time
from pathlib import Path

import click

FOLDER = Path(__file__).resolve().parent
NOT_BENCHMARKS = ("run", "workloads")
Calls = list[list[str]]


def calls_of(name: str, quick: bool, corpora: list[str], otter: str | None) -> Calls:
    """The arguments of each run of a script. One that is not named here takes none, and is no part of a quick run."""
    claims = corpora or [str(path) for path in sorted((FOLDER / "corpus").glob("*.jsonl"))]
    beside_otter = [["otter", otter, "1" if quick else "5"]] if otter else []
    short: dict[str, Calls] = {
        "audit": [["--only", "^halving (correct|variant)"]],
        "context": [["--every", "30", "--timeout", "5"]],
        "derivations": [["--read-only"]],
        "grade": [["class", "3"], *beside_otter],
        "learners": [[]],
        "prove": [[*claims, "--every", "20", "--timeout", "2"]],
        "ranking": [["10"]],
        "scaling": [["--only", "^(import|command --help|command prove|check|Hedge)"]],
        "soundness": [["100"]],
    }
    full: dict[str, Calls] = {
        "grade": [["class", "200"], ["memory", "200", "2000"], *beside_otter],
        "numerics": [claims],
        "prove": [claims],
        "review": [[str(FOLDER / "corpus" / "class"), "500"]],
    }
    return short.get(name, []) if quick else full.get(name, [[]])


def scripts() -> list[str]:
    programs = [path.stem for path in FOLDER.glob("*.py") if '\nif __name__ == "__main__":' in path.read_text("utf-8")]
    return sorted(name for name in programs if name not in NOT_BENCHMARKS)


@click.command(help=__doc__)
@click.argument("names", nargs=-1, type=click.Choice(scripts()), metavar="[NAMES]...")
@click.option("--quick", is_flag=True, help="Run small samples, and leave out the scripts that have no short form.")
@click.option(
    "--corpus",
    "corpora",
    multiple=True,
    type=click.Path(exists=True, dir_okay=False),
    help="Claims to use in place of those in corpus/. Repeat it for more.",
)
@click.option("--otter", default="otter", metavar="PATH", help="The program of otter-grader, if it is not on PATH.")
def main(names: tuple[str, ...], quick: bool, corpora: tuple[str, ...], otter: str) -> None:
    found = shutil.which(otter)
    program = str(Path(found).absolute()) if found else None
    summary, failed = [], False
    for name in names or scripts():
        calls = calls_of(name, quick, list(corpora), program)
        if not calls:
            summary.append(f"{name:<14}has no short form")
        if name == "grade" and not program:
            summary.append(f"{name:<14}has no peer: {otter} was not found")
        for arguments in calls:
            print(f"\n== {' '.join([f'{name}.py', *arguments])}", flush=True)
            start = time.monotonic()
            code = subprocess.run([sys.executable, FOLDER / f"{name}.py", *arguments]).returncode
            summary.append(f"{name:<14}{f'exit {code}' if code else 'ran':<9}{time.monotonic() - start:6.0f} s")
            failed |= bool(code)
    print("\n".join(["\n== summary", *summary]))
    raise SystemExit(failed)


if __name__ == "__main__":
    main()
