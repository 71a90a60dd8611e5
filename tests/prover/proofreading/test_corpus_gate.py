"""The labelled proofs: slips are found, and true lines are left alone."""

import json
from pathlib import Path

import pytest

from regretproof import proofread

CORPUS = Path(__file__).parents[3] / "benchmarks" / "corpus" / "untidy" / "proofs.jsonl"
LEAST_DECIDED, LEAST_CAUGHT, MOST_FALSE_ALARMS = 0.52, 5, 0.01


def is_on(step, ranges):
    return any(step.line <= last and first <= step.end_line for first, last in ranges)


@pytest.mark.slow
def test_slips_are_flagged_with_few_false_alarms():
    steps, caught, alarms = [], 0, []
    for entry in map(json.loads, CORPUS.read_text("utf-8").splitlines()):
        own = proofread(entry["latex"]).steps
        suspects = [step for step in own if step.status == "suspect"]
        assert all(step.counterexample is not None for step in suspects)
        caught += any(is_on(step, entry["bad_lines"]) for step in suspects)
        alarms += [step for step in suspects if not is_on(step, entry["bad_lines"] + entry["doubtful_lines"])]
        steps += own
    assert len(alarms) < MOST_FALSE_ALARMS * len(steps), alarms
    assert caught >= LEAST_CAUGHT
    assert sum(step.status in ("follows", "suspect", "assumed") for step in steps) >= LEAST_DECIDED * len(steps)
