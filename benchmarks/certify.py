"""How long `certify` and its report take, and how much of the library cvc5 confirms."""

from __future__ import annotations

import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

from regretproof import certify
from regretproof.reports.certificate.html import write_report


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        report = Path(folder) / "report.html"
        print(f"{'from a cold start':<36} {'seconds':>8} {'exit code':>10}")
        for arguments in (["--help"], ["core", "--html", report.name], ["--html", report.name]):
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
    main()
