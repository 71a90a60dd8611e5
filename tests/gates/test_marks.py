"""Right proofs that get final full marks today keep them, and bluffs whose steps are all proved stay large.

The answers of benchmarks/answers/ that are marked `gate` are those for which the size of the steps decides the mark.
"""

import sys
from dataclasses import replace
from pathlib import Path

import pytest

from regretproof.grading.answer import Answer
from regretproof.grading.judges import judge

sys.path.append(str(Path(__file__).parents[2] / "benchmarks"))
import answers

SECONDS = 40  # for a step; far more than any needs, so that a failure is not the machine's fault
GATED = [
    pytest.param(task, entry, id=entry["id"])
    for folder in answers.OWN
    for task, entry in answers.load(folder)
    if entry.get("gate")
]


@pytest.mark.slow
@pytest.mark.parametrize(("task", "entry"), GATED)
def test_the_size_of_the_steps_tells_a_proof_from_a_bluff(task, entry):
    outcome = judge(replace(task, setting=replace(task.setting, timeout=SECONDS)), Answer(entry["text"]))
    # Where the last move is the bluff's large one, it may be called either. Both wait for review.
    assert outcome.finding in {"right": ["correct"], "bluff": ["leap", "incomplete"]}[entry["label"]], outcome.message
