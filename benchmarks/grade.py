"""The cost of grading (Linux).

python benchmarks/grade.py class 200       distinct submissions to the example homework, a third with a fault
python benchmarks/grade.py memory 200 2000 peak memory by size of class; only the short answers are distinct
python benchmarks/grade.py otter PATH 5    one code question, beside the `otter` program at PATH
"""

from __future__ import annotations

import csv
import ctypes
import json
import os
import random
import resource
import subprocess
import sys
import tempfile
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path

import psutil

HOMEWORK = Path(__file__).parents[1] / "examples" / "homework"
SOLUTION = {path.name: path.read_text() for path in (HOMEWORK / "solution").iterdir() if path.is_file()}
FAULTS = [
    ("halving.tex", r"2^{M} \le", r"2^{M} \ge"),
    ("softmax.tex", r"\eta \max_j A_j \le \log", r"2 \eta \max_j A_j \le \log"),
    ("sharpness.txt", "1 1 1 1 1 1 1 0 -> 0", ""),
    ("tuning.txt", "log(N)", "N"),
    ("exponential_weights.py", "(2 * horizon)", "horizon"),
    ("exponential_weights.py", "self.loss +=", "self.loss -="),
    ("cover.py", "self.gain +=", "self.gain -="),
]
ONE_QUESTION = """\
title = "One code question"
[[question]]
id = "exponential-weights"
kind = "learner"
points = 1
problem = "exponential-weights"
"""
OTTER_TEST = '''\
OK_FORMAT = True
test = {"name": "q1", "points": 1, "suites": [{"type": "doctest", "cases": [{"code": """
>>> len(ExponentialWeights(2, 4).predict(np.ones(2)))
2
"""}]}]}
'''


def measure(command: list[str | Path], cwd: Path | None = None) -> tuple[float, float, float, float]:
    """CPU and wall seconds of a command with all its descendants; peak MB of the command alone, and of them all."""
    ctypes.CDLL(None).prctl(36, 1)  # PR_SET_CHILD_SUBREAPER: orphans' time is counted too
    before, start = resource.getrusage(resource.RUSAGE_CHILDREN), time.monotonic()
    process = psutil.Popen(command, cwd=cwd, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    own = everything = 0
    while process.poll() is None:
        with suppress(psutil.Error):
            own = max(own, process.memory_info().rss)
            family = [process, *process.children(recursive=True)]
            everything = max(everything, sum(member.memory_full_info().pss for member in family))
        time.sleep(0.25)
    if process.returncode:
        raise SystemExit(f"{command} exited with status {process.returncode}")
    with suppress(ChildProcessError):
        while True:
            os.wait()
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    cpu = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    return cpu, time.monotonic() - start, own / 1e6, everything / 1e6


def grade(assignment: Path, submissions: list[dict[str, str]]) -> tuple[tuple[float, ...], list[dict[str, str]]]:
    with tempfile.TemporaryDirectory() as scratch:
        for number, files in enumerate(submissions):
            folder = Path(scratch, "class", f"student-{number:04}")
            folder.mkdir(parents=True)
            for name, text in files.items():
                (folder / name).write_text(text)
        command = [
            sys.executable,
            "-m",
            "regretproof",
            "grade",
            assignment,
            f"{scratch}/class",
            "--out",
            f"{scratch}/out",
        ]
        cost = measure(command)
        with Path(scratch, "out", "status.csv").open() as file:
            return cost, list(csv.DictReader(file))


def submission(number: int, distinct: tuple[str, ...]) -> dict[str, str]:
    """Every third has one fault. The files named in `distinct` are like nobody else's, so each is judged afresh."""
    draw = random.Random(number)
    files = dict(SOLUTION)
    if number % 3 == 2:
        name, old, new = FAULTS[number // 3 % len(FAULTS)]
        files[name] = files[name].replace(old, new)
    if "halving.tex" in distinct:
        files["tuning.txt"] = files["tuning.txt"].replace("2*n", f"{number + 1}*n")
        files["softmax.tex"] = files["softmax.tex"].replace("j", draw.choice("ijk"))
    for name in distinct:
        files[name] += f"\n{'%' if name.endswith('.tex') else '#'} {number}\n"
    return files


def whole_class(size: int) -> None:
    submissions = [submission(number, tuple(SOLUTION)) for number in range(size)]
    (cpu, wall, _, memory), rows = grade(HOMEWORK / "assignment.toml", submissions)
    tally = Counter((number % 3 == 2, row["total"] == "20") for number, row in enumerate(rows))
    print("students  CPU s each  wall s  minutes for 200 on two cores  peak MB  right, marked down  wrong, full marks")
    print(
        f"{size:8}  {cpu / size:10.2f}  {wall:6.0f}  {cpu / size * 100 / 60:28.1f}  {memory:7.0f}"
        f"  {tally[False, False]:18}  {tally[True, True]:17}"
    )


def memory_by_size(sizes: list[int]) -> None:
    print("students  CPU s  peak MB, main process  peak MB, all processes")
    for size in sizes:
        submissions = [submission(number, ("tuning.txt", "sharpness.txt")) for number in range(size)]
        (cpu, _, own, everything), _ = grade(HOMEWORK / "assignment.toml", submissions)
        print(f"{size:8}  {cpu:5.0f}  {own:21.0f}  {everything:22.0f}", flush=True)


def beside_otter(otter: str, size: int) -> None:
    cell = {"cell_type": "code", "metadata": {}, "execution_count": None, "outputs": [], "id": "a"}
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"}}
    sources = [f"{SOLUTION['exponential_weights.py']}# {number}\n" for number in range(size)]
    notebooks = [
        json.dumps({"cells": [cell | {"source": source}], "metadata": kernel, "nbformat": 4, "nbformat_minor": 5})
        for source in sources
    ]
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        (folder / "assignment.toml").write_text(ONE_QUESTION)
        (folder / "tests").mkdir()
        (folder / "tests" / "q1.py").write_text(OTTER_TEST)
        os.environ["PATH"] = f"{Path(otter).parent}{os.pathsep}{os.environ['PATH']}"
        subprocess.run([otter, "generate"], cwd=folder, check=True, capture_output=True)
        theirs = passed = 0.0
        for notebook in notebooks:
            (folder / "work.ipynb").write_text(notebook)
            theirs += measure([otter, "run", "-a", "autograder.zip", "work.ipynb"], folder)[0]
            passed += sum(test.get("score", 0) for test in json.loads((folder / "results.json").read_text())["tests"])
        (ours, *_), rows = grade(folder / "assignment.toml", [{"work.ipynb": notebook} for notebook in notebooks])
    print("grader                           CPU s each  passed")
    print(f"otter-grader, one trivial test   {theirs / size:10.2f}  {passed:g} of {size}")
    print(f"regretproof, a whole audit       {ours / size:10.2f}  {sum(row['total'] == '1' for row in rows)} of {size}")


def main() -> None:
    match sys.argv[1:]:
        case ["class", size]:
            whole_class(int(size))
        case ["memory", *sizes] if sizes:
            memory_by_size([int(size) for size in sizes])
        case ["otter", path, size]:
            beside_otter(path, int(size))
        case _:
            raise SystemExit(__doc__)


if __name__ == "__main__":
    main()
