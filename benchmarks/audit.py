"""What the audit catches and costs, beside a plain Hypothesis test that gets the same CPU time.

    python benchmarks/audit.py [--corpus DIR] [--only REGEX] [--conform] [--seed S]

By default the learners are those of audit_zoo.py and audit_slips.py.
DIR holds files and `labels.jsonl` (file, problem, label).
The peer runs them unconfined in this process, so give it only learners that you trust.
"""

import argparse
import contextlib
import io
import json
import os
import re
import runpy
import statistics
import tempfile
import time
import warnings
from pathlib import Path

import audit_slips as slips
import audit_zoo as zoo
import numpy as np
from hypothesis import HealthCheck, Phase, given, seed, settings
from hypothesis import strategies as st

from regretproof.auditing import audit_file
from regretproof.auditing.bench import Bench
from regretproof.auditing.subjects import InProcess
from regretproof.problems import find
from regretproof.sandbox.processes import close_nurseries


@st.composite
def plain_games(draw, problem):
    """Every move drawn by Hypothesis, with a perfect expert or a true order planted where the rules need one."""
    size = draw(st.integers(2, 7) if problem == "ranking" else st.integers(1, 16))
    if problem == "ranking":
        ranks = draw(st.permutations(range(size)))
        pairs = [order[:2] for order in draw(st.lists(st.permutations(range(size)), min_size=1))]
        return {"teams": size, "pairs": pairs, "outcomes": [int(ranks[i] < ranks[j]) for i, j in pairs]}
    signs = st.sampled_from([-1, 1])
    entries = {"halving": st.integers(0, 1), "cover": signs}.get(problem, st.floats(-1, 1))
    rows = draw(st.lists(st.lists(entries, min_size=size, max_size=size), min_size=1))
    if problem == "halving":
        return {"advice": rows, "outcomes": np.array(rows)[:, draw(st.integers(0, size - 1))]}
    return {"costs": rows, "advice": rows, "outcomes": [draw(signs) for _ in rows]}


def peer_catches(name, path, seconds):
    problem, deadline, found = find(name), time.process_time() + seconds, []
    bench = Bench(problem, InProcess(runpy.run_path(str(path))[problem.class_name]))
    bench.strays = True

    @settings(deadline=None, database=None, phases=[Phase.generate], suppress_health_check=list(HealthCheck))
    @given(plain_games(name))
    def holds(moves):
        if not found and bench.play(moves).fault:
            found.append(moves)

    with warnings.catch_warnings(action="ignore"), contextlib.redirect_stdout(io.StringIO()):
        while not found and time.process_time() < deadline:
            seed(bench.games)(holds)()
    return bool(found)


def learners():
    """Each as (problem, label, name, source)."""
    for problem, source, tables in (
        ("hedge", zoo.HEDGE, [zoo.WEIGHTS, slips.WEIGHTS]),
        ("exponential-weights", zoo.ADVICE, [zoo.WEIGHTS, zoo.ADVICE_ONLY, slips.WEIGHTS, slips.ADVICE_ONLY]),
        ("cover", zoo.COVER, [zoo.COVERS, slips.COVERS]),
        ("halving", zoo.HALVING, [zoo.HALVINGS, slips.HALVINGS]),
        ("ranking", zoo.RANKING, [zoo.RANKINGS, slips.RANKINGS]),
    ):
        for label, kinds in (item for table in tables for item in table.items()):
            for name, edits in kinds.items():
                text = source
                for old, new in edits.items():
                    if old not in text:
                        raise ValueError(f"{problem}, {name}: there is no {old!r} to replace")
                    text = text.replace(old, new)
                yield problem, label, name, zoo.HEAD + text


def cases(corpus, folder):
    if corpus:
        for entry in map(json.loads, (corpus / "labels.jsonl").read_text().splitlines()):
            yield entry["problem"], entry["label"], entry["file"], corpus / entry["file"]
        return
    for number, (problem, label, name, source) in enumerate(learners()):
        (folder / f"{number}.py").write_text(source)
        yield problem, label, name, folder / f"{number}.py"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--corpus", type=Path)
    parser.add_argument("--only", default="", help="matched against 'problem label name'")
    parser.add_argument("--conform", action="store_true")
    parser.add_argument("--seed", type=int, default=0)
    options, rows = parser.parse_args(), {"correct": [], "variant": [], "violates": []}
    with tempfile.TemporaryDirectory() as folder:
        for problem, label, name, path in cases(options.corpus, Path(folder)):
            if re.search(options.only, f"{problem} {label} {name}"):
                start = sum(os.times()[:4])
                failed = not audit_file(problem, path, conform=options.conform, seed=options.seed)
                close_nurseries()  # so that the learner's time and a cold start are both counted
                cpu = sum(os.times()[:4]) - start
                peer = label == "violates" and not options.conform and peer_catches(problem, path, max(cpu, 3))
                rows[label].append((failed, peer, cpu))
                if failed != (label != "correct" if options.conform else label == "violates"):
                    print(f"{'failed' if failed else 'passed'}: {problem}, {label}, {name}", flush=True)
    print(f"{'label':<10}{'learners':>9}{'failed':>8}{'by peer':>9}{'median CPU':>12}{'most CPU':>10}")
    for label, results in rows.items():
        if results:
            failed, peer, cpu = zip(*results, strict=True)
            by_peer = sum(peer) if label == "violates" and not options.conform else "-"
            print(
                f"{label:<10}{len(cpu):>9}{sum(failed):>8}{by_peer:>9}{statistics.median(cpu):>12.1f}{max(cpu):>10.1f}"
            )


if __name__ == "__main__":
    main()
