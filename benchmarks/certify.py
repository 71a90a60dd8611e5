"""How long `certify` and its report take, what stored proofs save, and how much of the library cvc5 confirms.

    python benchmarks/certify.py [FILE.proof ...]

With files, it only times their proofs: searched, replayed, and with one step changed.
"""

from __future__ import annotations

import json
import os
import re
import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

from regretproof import certify
from regretproof.bounds import library
from regretproof.reports.certificate.html import write_report

SAMPLE = ("halving", "soft-max", "exponential-weights", "perceptron", "gradient-descent", "cover")


def proof_times(file: Path) -> dict:
    """What a new process reports on the file."""
    command = [sys.executable, "-m", "regretproof", "certify", file.name, "--json", "--jobs", "1"]
    return json.loads(subprocess.run(command, capture_output=True, cwd=file.parent).stdout)["theorems"][0]


def time_stored_proofs(files: list[Path], folder: Path) -> None:
    """Each file gets a new id, so that nothing is stored for it. The change adds 0 to one side of its middle step."""
    headings = ("steps", "first", "second", "ms a step", "changed", "that step")
    print(f"{'seconds of proof':<26}", *[f"{heading:>10}" for heading in headings], " status")
    for original in files:
        file = folder / f"own-{original.name}"
        text = re.sub(r"^theorem ", "theorem own-", original.read_text("utf-8"), flags=re.M)
        file.write_text(text, "utf-8")
        first, second = proof_times(file), proof_times(file)
        starts = [found.end() for found in re.finditer(r"^ *(?:have|show) .*?(?=[<>!=])", text, re.M)]
        middle = starts[(len(starts) - 1) // 2]
        file.write_text(f"{text[:middle]}+ 0 {text[middle:]}", "utf-8")
        changed, line = proof_times(file), text.count("\n", 0, middle) + 1
        steps, seconds = len(first["steps"]), [run["proof_seconds"] for run in (first, second, changed)]
        own = sum(step["seconds"] for step in changed["steps"] if step["line"] == line)
        figures = [f"{figure:>10.2f}" for figure in (*seconds[:2], 1000 * seconds[1] / steps, seconds[2], own)]
        print(f"{original.stem:<26} {steps:>10}", *figures, "", *{run["status"] for run in (first, second, changed)})


def main(files: list[Path]) -> None:
    with tempfile.TemporaryDirectory() as folder:
        os.environ["REGRETPROOF_CACHE"] = str(Path(folder, "cache"))
        time_stored_proofs(files or [library.paths()[name] for name in SAMPLE], Path(folder))
        if files:
            return

        report = Path(folder) / "report.html"
        print(f"\n{'from a cold start':<36} {'seconds':>8} {'exit code':>10}")
        for arguments in (["--help"], ["core", "--html", report.name], ["--html", report.name], ["--fresh"]):
            start = time.perf_counter()
            command = [sys.executable, "-m", "regretproof", "certify", *arguments]
            code = subprocess.run(command, capture_output=True, cwd=folder).returncode
            print(f"{' '.join(command[3:]):<36} {time.perf_counter() - start:>8.2f} {code:>10}")

        certificate = certify(cvc5=True)
        print(f"\n{'cvc5 on the library':<36} {'obligations':>11}")
        for answer in ("confirmed", "contradicted", "undecided"):
            print(f"{answer:<36} {certificate.obligations(answer):>11}")

        print(f"\n{'the report alone':<36} {'CPU s':>8} {'MB':>6}")
        for times in (1, 10):
            entries = tuple(entry for entry in certificate.entries for _ in range(times))
            start = time.process_time()
            write_report(replace(certificate, entries=entries), report)
            seconds, size = time.process_time() - start, report.stat().st_size / 1e6
            print(f"{f'{len(entries)} results':<36} {seconds:>8.2f} {size:>6.1f}")


if __name__ == "__main__":
    main([Path(name) for name in sys.argv[1:]])
