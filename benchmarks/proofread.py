"""Measure `proofread` on labelled proofs, or on any texts.

    python benchmarks/proofread.py [-s STATUS] [-o ID] [--edit] [CORPUS.jsonl | TEXT ...]

A labelled proof has its `latex`, its `truth`, and the ranges of its `bad_lines` and `doubtful_lines`. A false line
may hold true steps too, so it counts as passed only if none of its steps is left open or flagged.
Times are of the processor, with that of the workers (Linux). `--edit` then changes one step of each text, as under
`--watch`, and times the first verdicts.
"""

from __future__ import annotations

import argparse
import json
import os
import re
import statistics
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from regretproof import InputError, proofread
from regretproof.api.manuscripts import read_manuscript
from regretproof.api.proofreading import ProofreadResult, ProofreadStep, proofread_manuscript
from regretproof.prover.proofreading.running import Verdicts

CORPUS = Path(__file__).with_name("corpus") / "untidy" / "proofs.jsonl"
SIGN = re.compile(r"(=|\\[lg]eq?\b)\s*&?")


def _is_on(step: ProofreadStep, ranges: list[list[int]]) -> bool:
    return any(step.line <= last and first <= step.end_line for first, last in ranges)


def passed_unnoticed(steps: Sequence[ProofreadStep], bad: list[list[int]]) -> list[list[int]]:
    """The false lines in which every step follows or is assumed, and none from an earlier false line."""

    def is_passed(step: ProofreadStep, start: int) -> bool:
        sources = [int(found[1]) for need in step.needs if (found := re.match(r"line (\d+):", need))]
        is_inherited = any(first <= line <= last for line in sources for first, last in bad if first <= start)
        return step.status == "assumed" or (step.status == "follows" and not is_inherited)

    on_each = [(span, [step for step in steps if _is_on(step, [span])]) for span in bad]
    return [span for span, own in on_each if all(is_passed(step, span[0]) for step in own)]


def cpu_seconds(process: Path = Path("/proc/self")) -> float:
    """Of a process and all that it has started."""
    ticks = (process / "stat").read_text().rpartition(")")[2].split()[11:15]
    children = [pid for task in process.glob("task/*/children") for pid in task.read_text().split()]
    return sum(map(int, ticks)) / os.sysconf("SC_CLK_TCK") + sum(cpu_seconds(Path("/proc", pid)) for pid in children)


def seconds_for_an_edit(result: ProofreadResult, timeout: float, kept: Verdicts) -> float | None:
    """The middle one of the steps that follow gets `0 +` after its sign."""
    lines = result.manuscript.text.split("\n")
    signs = [
        (step, SIGN.match(lines[step.line - 1], step.column - 1)) for step in result.steps if step.status == "follows"
    ]
    places = [(step.line - 1, sign.end()) for step, sign in signs if sign]
    if not places:
        return None
    row, column = places[len(places) // 2]
    lines[row] = f"{lines[row][:column]} 0 + {lines[row][column:]}"
    start, shown = cpu_seconds(), list[float]()
    edited = read_manuscript("\n".join(lines))
    proofread_manuscript(edited, timeout, kept, lambda done, total: None, lambda _: shown.append(cpu_seconds())).html()
    return (shown or [cpu_seconds()])[0] - start


def entries(paths: list[Path]) -> list[dict]:
    found: list[dict] = []
    for path in paths:
        is_corpus = path.suffix == ".jsonl"
        found += (
            map(json.loads, path.read_text("utf-8").splitlines()) if is_corpus else [{"id": str(path), "latex": path}]
        )
    return found


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("paths", nargs="*", type=Path, default=[CORPUS])
    parser.add_argument("-s", "--show", action="append", default=[], help="list the steps of this status, or `all`")
    parser.add_argument("-o", "--only", action="append", default=[], help="part of an id")
    parser.add_argument("-t", "--timeout", type=float, default=2)
    parser.add_argument("--edit", action="store_true", help="also time a changed step in each text")
    options = parser.parse_args()
    counts, seconds, edits = Counter[str](), 0.0, list[float]()
    for entry in entries(options.paths):
        if options.only and not any(part in entry["id"] for part in options.only):
            continue
        start, kept = cpu_seconds(), Verdicts()
        try:
            result = proofread(entry["latex"], options.timeout, kept=kept)
        except InputError as error:
            print(f"{entry['id']}: {error}")
            continue
        steps, seconds = result.steps, seconds + cpu_seconds() - start
        if options.edit and (edit := seconds_for_an_edit(result, options.timeout, kept)) is not None:
            edits.append(edit)
        bad, doubtful = entry.get("bad_lines", []), entry.get("doubtful_lines", [])
        counts["flawed"] += bool(bad)
        counts["caught"] += any(step.status == "suspect" and _is_on(step, bad) for step in steps)
        counts["false lines"] += len(bad)
        counts["assumed on a false line"] += sum(step.status == "assumed" and _is_on(step, bad) for step in steps)
        for first, last in passed_unnoticed(steps, bad):
            counts["false lines passed"] += 1
            print(f"{entry['id']}:{first}-{last} FALSE LINE PASSED")
        for step in steps:
            is_alarm = step.status == "suspect" and "truth" in entry and not _is_on(step, bad + doubtful)
            counts.update({"steps": 1, step.status: 1, "false alarms": int(is_alarm)})
            if step.status in options.show or "all" in options.show or is_alarm:
                mark = "FALSE ALARM" if is_alarm else "on a bad line" if _is_on(step, bad) else ""
                note = step.repair or step.message or "; ".join(step.needs)
                line = f"{entry['id'][-30:]}:{step.line} {step.status} {mark} | {(step.reading or step.source)[:220]}"
                print(f"{line} | {note[:220]}")
    steps, decided = counts["steps"] or 1, counts["follows"] + counts["suspect"] + counts["assumed"]
    print(f"{dict(counts)}\nread {1 - counts['unread'] / steps:.0%}, decided {decided / steps:.0%}", end=", ")
    print(f"caught {counts['caught']} of {counts['flawed']}, {100 * seconds / steps:.0f} s for 100 steps")
    if edits:
        print(f"{len(edits)} edits: median {statistics.median(edits):.2f} s, most {max(edits):.2f} s")


if __name__ == "__main__":
    main()
