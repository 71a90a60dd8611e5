"""Measure `proofread` on labelled proofs, or on any texts.

    python benchmarks/proofread.py [-s STATUS] [-o ID] [CORPUS.jsonl | TEXT ...]

A labelled proof has its `latex`, its `truth`, and the ranges of its `bad_lines` and `doubtful_lines`.
"""

from __future__ import annotations

import argparse
import json
import time
from collections import Counter
from pathlib import Path

from regretproof import InputError, proofread
from regretproof.api.proofreading import ProofreadStep

CORPUS = Path(__file__).with_name("corpus") / "untidy" / "proofs.jsonl"


def _is_on(step: ProofreadStep, ranges: list[list[int]]) -> bool:
    return any(step.line <= last and first <= step.end_line for first, last in ranges)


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
    options = parser.parse_args()
    counts, start = Counter[str](), time.monotonic()
    for entry in entries(options.paths):
        if options.only and not any(part in entry["id"] for part in options.only):
            continue
        try:
            steps = proofread(entry["latex"], options.timeout).steps
        except InputError as error:
            print(f"{entry['id']}: {error}")
            continue
        bad, doubtful = entry.get("bad_lines", []), entry.get("doubtful_lines", [])
        counts["flawed"] += bool(bad)
        counts["caught"] += any(step.status == "suspect" and _is_on(step, bad) for step in steps)
        for step in steps:
            is_alarm = step.status == "suspect" and "truth" in entry and not _is_on(step, bad + doubtful)
            counts.update(["steps", step.status, *["false alarm"] * is_alarm])
            if step.status in options.show or "all" in options.show or is_alarm:
                mark = "FALSE ALARM" if is_alarm else "on a bad line" if _is_on(step, bad) else ""
                note = step.repair or step.message or "; ".join(step.needs)
                line = f"{entry['id'][-30:]}:{step.line} {step.status} {mark} | {(step.reading or step.source)[:220]}"
                print(f"{line} | {note[:220]}")
    steps, decided = counts["steps"] or 1, counts["follows"] + counts["suspect"] + counts["assumed"]
    print(f"{dict(counts)}\nread {1 - counts['unread'] / steps:.0%}, decided {decided / steps:.0%}", end=", ")
    print(f"caught {counts['caught']} of {counts['flawed']}, {time.monotonic() - start:.0f} s")


if __name__ == "__main__":
    main()
