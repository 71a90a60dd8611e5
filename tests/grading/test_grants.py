"""The teaching staff may call a step fine, in every answer that makes it."""

from dataclasses import replace

import pytest

from regretproof.grading.answer import Answer
from regretproof.grading.judges import judge

QUESTIONS = """
title = "Steps"
[[question]]
id = "short"
kind = "proof"
points = 2
goal = "M <= log2(N / K)"
given = ["1 <= K <= N", "K <= N * (1/2)^M"]
ints = ["N", "K", "M"]
[[question]]
id = "tuned"
kind = "proof"
points = 2
goal = "R <= sqrt(8 * n * log(N))"
given = ["N >= 2", "n >= 1", "R <= log(N)/eta + 2*n*eta"]
ints = ["N", "n"]
choose = ["eta"]
require = ["eta > 0"]
[[question]]
id = "hard"
kind = "proof"
points = 2
timeout = 1
goal = "(a^3 + b^3 - c^3)^2 > 0"
given = ["a >= 1", "b >= 1", "c >= 1"]
ints = ["a", "b", "c"]
"""
GOAL = r"$M \le \log_2(N/K)$"
LEAP = rf"$M \log 2 \le \log N - \log K$, so {GOAL}."


@pytest.fixture
def judged(assignment_of):
    tasks = {question.id: question.task for question in assignment_of(QUESTIONS).questions}
    return lambda name, text, granted=(): judge(replace(tasks[name], granted=granted), Answer(text))


@pytest.mark.mostly_slow(quick_every=2)
@pytest.mark.parametrize(
    ("name", "text", "finding"),
    [
        ("short", LEAP, "leap"),
        ("short", "have M*log(2) <= log(N) - log(K)\nshow M <= log2(N/K)", "leap"),
        ("short", rf"We have $\oint_K \le 3$. Now $2^M \le N/K$, so {GOAL}.", "unreadable"),
        ("short", f"It is as in the lecture on the Halving algorithm, and so {GOAL}.", "leap"),
        ("hard", r"By Euler, $(a^3 + b^3 - c^3)^2 \ge 1$. So $(a^3 + b^3 - c^3)^2 > 0$.", "undecided"),
        ("hard", "have a^3 + b^3 != c^3\nshow (a^3 + b^3 - c^3)^2 > 0", "undecided"),
    ],
)
def test_an_answer_is_right_once_the_steps_that_it_waits_on_are_granted(judged, name, text, finding):
    first = judged(name, text)
    assert first.finding == finding and first.waits_on
    second = judged(name, text, first.waits_on)
    assert (second.finding, second.needs_review, second.waits_on) == ("correct", False, ())
    assert [step.key for step in second.steps if step.status == "granted"] == list(first.waits_on)


def test_a_grant_leaves_the_other_faults(judged):
    text = rf"{LEAP} Also $K \le 1$."
    first = judged("short", text)
    second = judged("short", text, (first.steps[0].key,))
    assert second.needs_review and second.waits_on == (first.steps[-1].key,)


def test_two_spellings_of_a_step_have_one_key(judged):
    other = rf"$0 \ge \log K - \log N + (\log 2) \cdot M$, so {GOAL}."
    assert judged("short", LEAP).waits_on == judged("short", other).waits_on


def test_a_step_has_another_key_under_another_choice(judged):
    keys = [judged("tuned", rf"Take $\eta = {eta}$. Then $R \le \sqrt{{8 n \log N}}$.").waits_on for eta in (1, 2)]
    assert all(keys) and keys[0] != keys[1]


def test_the_step_to_the_goal_is_granted_only_after_the_same_lines(judged):
    bare, padded = f"It is as in the lecture on the Halving algorithm, and so {GOAL}.", rf"$\log N \ge 0$, so {GOAL}."
    assert judged("short", padded, judged("short", bare).waits_on).finding == "leap"
