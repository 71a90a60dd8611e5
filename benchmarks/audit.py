"""What the audit catches and costs, beside a plain Hypothesis test that gets the same CPU time.

    python benchmarks/audit.py [--theorems | --means | --corpus DIR] [--only REGEX] [--conform] [--seed S]

By default the learners are those of audit_zoo.py, audit_slips.py and audit_classics.py; with --theorems, those of
audit_problems.py; with --means, those of audit_random_problems.py.
DIR holds files and `labels.jsonl` (file, problem, label), where a problem is a name or a `.proof` file in DIR.
The peer runs them unconfined in this process, so give it only learners that you trust.
"""

import argparse
import contextlib
import io
import itertools
import json
import os
import re
import runpy
import statistics
import tempfile
import time
import warnings
from pathlib import Path

import audit_classics
import audit_problems
import audit_random_problems
import audit_slips as slips
import audit_zoo as zoo
import numpy as np
from hypothesis import HealthCheck, Phase, given, seed, settings
from hypothesis import strategies as st

from regretproof.adversaries.general.arena import Arena
from regretproof.adversaries.general.opponent import GeneralOpponent
from regretproof.adversaries.general.planning import PlannedGame, phase_options, program_options
from regretproof.adversaries.programs import Program, phase
from regretproof.auditing import audit_file
from regretproof.auditing.bench import Bench
from regretproof.auditing.subjects import InProcess
from regretproof.problems import Problem, find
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


class PlainPlan(PlannedGame):
    """With entries that Hypothesis drew in the place of a program's. They are fitted to the hypotheses as ours are."""

    def __init__(self, arena, program, rows):
        self.rows = rows
        super().__init__(arena, program_options(arena), phase_options(arena), program)

    def _levels_of_rounds(self):
        drawn = {
            name: np.resize([row[name] for row in self.rows], self.domains[name].shape) for name in self.arena.moves
        }
        return super()._levels_of_rounds() | drawn


class PlainProblem(Problem):
    """The peer is given our parameters, planted concepts and comparators, and draws every move itself."""

    def games(self):
        arena, options = Arena(self.rules), self.repertoire.options

        @st.composite
        def games(draw):
            size = draw(
                st.integers(
                    self.repertoire.least_size, max(min(self.repertoire.greatest_size, 16), self.repertoire.least_size)
                )
            )
            chosen = draw(st.fixed_dictionaries({name: st.sampled_from(values) for name, values in options.items()}))
            widths = {name: size if len(self.rules.inputs[name].ranges) > 1 else 1 for name in arena.moves}
            row = {name: st.lists(st.floats(-1, 1), min_size=width, max_size=width) for name, width in widths.items()}
            rows = draw(st.lists(st.fixed_dictionaries(row), min_size=1))
            return arena, Program(size, (phase("level", len(rows)),), chosen), rows

        return games()

    def opponent(self, recipe):
        return GeneralOpponent(PlainPlan(*recipe))


def peer_catches(name, path, seconds):
    problem = PlainProblem(name) if isinstance(name, Path) else find(name)
    deadline, found, seeds = time.process_time() + seconds, [], itertools.count()
    bench = Bench(problem, InProcess(runpy.run_path(str(path))[problem.class_name]))
    bench.strays = True

    @settings(deadline=None, database=None, phases=[Phase.generate], suppress_health_check=list(HealthCheck))
    @given(problem.games() if isinstance(name, Path) else plain_games(name))
    def holds(moves):
        if not found and time.process_time() < deadline and bench.play(moves).fault:
            found.append(moves)

    with warnings.catch_warnings(action="ignore"), contextlib.redirect_stdout(io.StringIO()):
        while not found and time.process_time() < deadline:
            seed(next(seeds))(holds)()
    return bool(found)


def learners(theorems=None):
    """Each as (problem, label, name, source). `theorems` is a table such as that of audit_problems.py."""
    files = [
        (Path(__file__).with_name("problems") / f"{name}.proof", source, [{"correct": {"as defined": {}}}, table])
        for name, (source, table) in (theorems or {}).items()
    ]
    for problem, source, tables in (
        files
        if theorems
        else (
            ("hedge", zoo.HEDGE, [zoo.WEIGHTS, slips.WEIGHTS, slips.COSTS_ONLY]),
            ("exponential-weights", zoo.ADVICE, [zoo.WEIGHTS, zoo.ADVICE_ONLY, slips.WEIGHTS, slips.ADVICE_ONLY]),
            ("cover", zoo.COVER, [zoo.COVERS, slips.COVERS]),
            ("halving", zoo.HALVING, [zoo.HALVINGS, slips.HALVINGS]),
            ("ranking", zoo.RANKING, [zoo.RANKINGS, slips.RANKINGS]),
            *[(name, source, [table]) for name, (source, table) in audit_classics.PROBLEMS.items()],
        )
    ):
        for label, kinds in (item for table in tables for item in table.items()):
            for name, edits in kinds.items():
                text = source
                for old, new in edits.items():
                    if old not in text:
                        raise ValueError(f"{problem}, {name}: there is no {old!r} to replace")
                    text = text.replace(old, new)
                yield problem, label, name, zoo.HEAD + text


def cases(corpus, folder, theorems):
    if corpus:
        for entry in map(json.loads, (corpus / "labels.jsonl").read_text().splitlines()):
            problem = corpus / entry["problem"] if entry["problem"].endswith(".proof") else entry["problem"]
            yield problem, entry["label"], entry["file"], corpus / entry["file"]
        return
    for number, (problem, label, name, source) in enumerate(learners(theorems)):
        (folder / f"{number}.py").write_text(source)
        yield problem, label, name, folder / f"{number}.py"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--corpus", type=Path)
    parser.add_argument("--theorems", action="store_const", const=audit_problems.PROBLEMS)
    parser.add_argument("--means", dest="theorems", action="store_const", const=audit_random_problems.PROBLEMS)
    parser.add_argument("--no-peer", action="store_true")
    parser.add_argument("--each", action="store_true", help="print a line for each learner")
    parser.add_argument("--only", default="", help="matched against 'problem label name'")
    parser.add_argument("--conform", action="store_true")
    parser.add_argument("--seed", type=int, default=0)
    options, rows = parser.parse_args(), {"correct": [], "variant": [], "violates": []}
    with tempfile.TemporaryDirectory() as folder:
        for problem, label, name, path in cases(options.corpus, Path(folder), options.theorems):
            title = f"{Path(problem).stem} {label} {name}"
            if re.search(options.only, title):
                start = sum(os.times()[:4])
                verdict = audit_file(problem, path, conform=options.conform, seed=options.seed).verdict
                failed = verdict == "fail"
                close_nurseries()  # so that the learner's time and a cold start are both counted
                cpu = sum(os.times()[:4]) - start
                has_peer = label == "violates" and not (options.conform or options.no_peer)
                peer = has_peer and not find(problem).rules.in_expectation and peer_catches(problem, path, max(cpu, 3))
                rows[label].append((failed, peer, cpu))
                should_fail = label != "correct" if options.conform else label == "violates"
                if options.each or verdict != ("fail" if should_fail else "pass"):
                    print(f"{verdict}: {title}, in {cpu:.1f} s", flush=True)
    print(f"{'label':<10}{'learners':>9}{'failed':>8}{'by peer':>9}{'median CPU':>12}{'most CPU':>10}")
    for label, results in rows.items():
        if results:
            failed, peer, cpu = zip(*results, strict=True)
            by_peer = sum(peer) if label == "violates" and not (options.conform or options.no_peer) else "-"
            print(
                f"{label:<10}{len(cpu):>9}{sum(failed):>8}{by_peer:>9}{statistics.median(cpu):>12.1f}{max(cpu):>10.1f}"
            )


if __name__ == "__main__":
    main()
