"""Every command and public function from a cold start, at its usual size and at ten times that (Linux).

Each figure is from a fresh process: the CPU time of it and all its descendants, and the peak memory of the largest.
Growth compares what the two sizes cost beyond the cold start. A learner fails here if it loads a solver.
"""

from __future__ import annotations

import ctypes
import os
import re
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import click
from workloads import WORKLOADS, Workload

import regretproof

SCRIPT = Path(__file__).resolve().with_name("workloads.py")
ALLOWANCE = 1.5  # for caches and noise, on top of the job's own growth


class Cost(NamedTuple):
    seconds: float
    megabytes: float


NOISE = Cost(0.1, 5)  # a smaller difference between two processes says nothing, nor does one under a tenth


class FailedError(Exception):
    """The job did not give the result expected of it."""


def cost(name: str, size: int, folder: str) -> Cost:
    seconds = megabytes = failed = 0
    with tempfile.TemporaryFile("w+") as output:
        process = subprocess.Popen([sys.executable, SCRIPT, name, str(size)], cwd=folder, stdout=output, stderr=output)
        with suppress(ChildProcessError):
            while True:
                pid, status, usage = os.wait4(-1, 0)
                seconds += usage.ru_utime + usage.ru_stime
                megabytes = max(megabytes, usage.ru_maxrss / 1000)
                failed = status if pid == process.pid else failed
        if failed:
            output.seek(0)
            raise FailedError(f"at size {size}: {' '.join(output.read().splitlines()[-1:])}")
    return Cost(seconds, megabytes)


def row(name: str, job: Workload, folder: str, cold_only: bool) -> tuple[str, list[str]]:
    """The figures, and what grew too fast."""
    sizes = [job.least or job.usual] if cold_only or not job.usual else [job.least, job.usual, 10 * job.usual]
    costs = [cost(name, size, folder) if size else None for size in sizes]
    cells = "".join(f"{c.seconds:9.2f}{c.megabytes:6.0f}" if c else f"{'-':>9}{'-':>6}" for c in costs)
    if len(costs) == 1:
        return f"{'':7}{cells}", []
    triples = zip(costs[0] or Cost(0, 0), costs[1], costs[2], NOISE, strict=True)
    growth = [max(large - cold, 0) / max(usual - cold, noise, cold / 10) for cold, usual, large, noise in triples]
    steep = [kind for kind, times in zip(("CPU", "memory"), growth, strict=True) if times > ALLOWANCE * 10**job.power]
    return f"{job.usual:7}{cells}{growth[0]:9.1f}{growth[1]:6.1f}{10**job.power:6}", steep


def unmeasured() -> list[str]:
    commands = Path(regretproof.__file__).with_name("cli").glob("[a-z]*.py")
    public = [name for name in regretproof.__all__ if not name.endswith("Error")]
    measured = {re.match(r"(command )?[-\w]+", name)[0] for name in WORKLOADS}
    return sorted({*public, *[f"command {path.stem}" for path in commands]} - measured)


@click.command(help=__doc__)
@click.option("--only", default="", metavar="REGEX", help="Run the jobs whose name matches.")
@click.option("--cold", is_flag=True, help="Measure the cold starts alone.")
def main(only: str, cold: bool) -> None:
    ctypes.CDLL(None).prctl(36, 1)  # PR_SET_CHILD_SUBREAPER: orphans' time is counted too
    print(f"{'':43}{'cold start':>15}{'usual size':>15}{'ten times':>15}{'growth of':>21}")
    print(f"{'job: what grows':<36}{'usual':>7}{'    CPU s    MB' * 3}{'CPU':>9}{'MB':>6}{'job':>6}")
    faults = [f"{name} has no workload" for name in unmeasured()]
    with tempfile.TemporaryDirectory() as folder:
        for name in filter(re.compile(only).search, WORKLOADS):
            try:
                figures, steep = row(name, WORKLOADS[name], folder, cold)
                faults += [f"{name}: {kind} grows faster than the job" for kind in steep]
            except FailedError as error:
                figures, steep = " failed", []
                faults.append(f"{name} failed {error}")
            print(f"{name:<36}{figures}{'  STEEP' * bool(steep)}", flush=True)
    print("\n".join(["", *faults]) if faults else "\nNothing was flagged, and no learner that ran loaded a solver.")
    raise SystemExit(bool(faults))


if __name__ == "__main__":
    main()
