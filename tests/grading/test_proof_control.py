"""A student's labels, blocks, lemmas and points: none adds a hypothesis or hides a large step."""

import pytest

from regretproof.grading.answer import Answer
from regretproof.grading.judges import judge

ASSIGNMENT = """
title = "Halving"
[[question]]
id = "halving"
kind = "proof"
points = 2
goal = "M <= log2(N)"
given = ["1 <= W", "W <= N * (1/2)^M"]
ints = ["N", "M"]
"""
GOAL = "M <= log2(N)"
STEPS = f"have 1 <= N/2^M\nhave 2^M <= N\nshow {GOAL}"
LOGS = "lemma logs\n  integers k\n  assume 2^k <= y\n  show k <= log2(y)\n"


@pytest.fixture
def judged(assignment_of):
    task = assignment_of(ASSIGNMENT).questions[0].task
    return lambda text: judge(task, Answer(text))


@pytest.mark.mostly_slow(quick_every=3)
@pytest.mark.parametrize(
    "text",
    [
        f"assume left: 1 <= W\nhave a: 1 <= N/2^M by left\nhave\tb: 2^M <= N by a\nshow {GOAL} by a, b",
        f"theorem mine\n  {LOGS}  {STEPS} by logs with k = M, y = N",
        f"note We\n  suppose nothing.\nsuppose 2^M <= N\n  have {GOAL}\nend\n{STEPS}",
        f"point N = 0\n{STEPS}",
    ],
)
def test_small_steps_earn_final_marks_with_the_new_lines(judged, text):
    outcome = judged(text)
    assert (outcome.finding, outcome.needs_review) == ("correct", False), outcome.message


@pytest.mark.mostly_slow(quick_every=3)
@pytest.mark.parametrize(
    "text",
    [
        f"lemma all\nintegers N, M\nassume 1 <= W, W <= N * (1/2)^M\nshow {GOAL}\nshow {GOAL} by all",
        f"lemma all\nintegers N, M\nassume 1 <= W, W <= N * (1/2)^M\n{STEPS}\nshow {GOAL}",
        f"suppose 2^M <= N\nshow {GOAL}",
        f"suppose 2^M <= N\nhave {GOAL}\nend",
        f"suppose {GOAL}\nhave {GOAL}\nend\nshow {GOAL}",
        f"suppose k in 1..1\nhave {GOAL}\nend\nshow {GOAL}",
        f"suppose k in 1..1\nhave M*k <= log2(N)\nend\nshow {GOAL}",
        f"suppose N > 2\nhave {GOAL}\nend\nsuppose N <= 2\nhave {GOAL}\nend\nshow {GOAL}",
        f"suppose W < 0\nhave 2^M <= N\nhave {GOAL}\nend\nshow {GOAL}",
        f"suppose W >= 0\nhave M*log(2) <= log(N)\nend\nshow {GOAL}",
        f"suppose M in 0..0\nhave M <= N\nend\nshow {GOAL}",
        f"theorem mine\nlemma wrong\nassume a >= 1\nshow a >= 2\n{STEPS}",
        "theorem mine\nlemma only\nassume a >= 1\nshow a >= 0",
        f"note A case.\nsuppose N = 1\nhave M <= 0\nshow {GOAL}",
    ],
)
def test_a_bluff_or_a_doubtful_use_waits_for_a_person(judged, text):
    outcome = judged(text)
    assert outcome.finding != "correct" and outcome.needs_review, outcome


def test_a_false_step_in_a_block_is_a_confirmed_fault(judged):
    outcome = judged(f"suppose N = 4\n  have M <= 1\nend\nshow {GOAL}")
    assert (outcome.finding, outcome.needs_review, outcome.point["N"]) == ("false-step", False, "4")
    assert outcome.message.startswith("The step on line 2 is false")


def test_an_assumption_in_a_block_is_checked(judged):
    outcome = judged(f"suppose N >= 1\n  have N > 0\n  assume M <= 0\nend\nshow {GOAL}")
    assert (outcome.finding, outcome.message[:6]) == ("added-hypothesis", "Line 3")


def test_a_misplaced_line_is_named_by_the_students_own_numbers(judged):
    assert judged(f"have N > 0\nend\n{STEPS}").message == "Line 2: there is no `suppose` for this `end` to close"
