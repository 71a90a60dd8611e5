"""The CPU of a whole `regretproof audit` that passes, start-up and sandbox included, beside another release.

    python benchmarks/audit_cost.py OTHER/bin/regretproof [--corpus DIR] [--only REGEX]

The two commands run in turn on each valid learner. Install both alike: with bytecode, or without.
"""

import argparse
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from audit import cases


def cpu_of(command, folder):
    """None unless it passes."""
    start = sum(os.times()[2:4])
    passed = not subprocess.run(command, cwd=folder, capture_output=True, check=False).returncode
    return sum(os.times()[2:4]) - start if passed else None


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("other", type=Path)
    parser.add_argument("--corpus", type=Path)
    parser.add_argument("--only", default="", help="matched against 'problem label name'")
    options = parser.parse_args()
    commands = [options.other.absolute()], [sys.executable, "-m", "regretproof"]
    with tempfile.TemporaryDirectory() as folder:
        for problem, label, name, path in cases(options.corpus and options.corpus.absolute(), Path(folder), None):
            title = f"{problem} {label} {name}"
            if label != "violates" and re.search(options.only, title):
                theirs, ours = (cpu_of([*command, "audit", problem, path], folder) for command in commands)
                figures = f"{theirs:6.2f}{ours:6.2f}{ours / theirs:6.2f}" if theirs and ours else "  not passed by both"
                print(f"{title:<70}{figures}", flush=True)


if __name__ == "__main__":
    main()
