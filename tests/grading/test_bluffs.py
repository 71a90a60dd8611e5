"""Answers in which every line is true, and the work is not shown. All are model-labelled."""

import pytest

from regretproof.grading.answer import Answer
from regretproof.grading.judges import judge

QUESTIONS = """
title = "Bluffs"
[[question]]
id = "margin"
kind = "proof"
points = 4
goal = "M <= D^2/gamma^2"
given = ["gamma > 0", "D > 0", "M >= 1", "gamma*M <= a", "a <= b", "b^2 <= M*D^2"]
[[question]]
id = "stability"
kind = "proof"
points = 4
goal = "dot(g, v) <= eta*norm(g)^2"
given = ["d >= 1", "eta > 0", "g in reals(d)", "v in reals(d)", "A >= norm(v)^2/(2*eta)",
    "dot(g, v) >= A + norm(v)^2/(2*eta)"]
ints = ["d"]
[[question]]
id = "descent"
kind = "proof"
points = 4
goal = "f(x) - f(u) <= (norm(x - u)^2 - norm(y - u)^2)/(2*eta) + eta*G^2/2"
given = ["d >= 1", "convex_set(K, d)", "convex(f)", "x in K", "u in K", "eta > 0", "g in reals(d)", "g = grad(f, x)",
    "norm(g) <= G", "y in reals(d)", "y = proj(K, x - eta*g)"]
ints = ["d"]
"""
BLUFFS = {
    "margin": r"We know $\gamma M \le a \le b$, and so $M \le D^2/\gamma^2$.",
    "stability": r"We know $\langle g, v\rangle \le \|g\| \|v\|$, so $\langle g, v\rangle \le \eta \|g\|^2$.",
    "descent": r"""By convexity $f(x) - f(u) \le \langle g, x - u\rangle$. Clearly
        $2\eta \langle g, x - u\rangle \le \|x - u\|^2 - \|y - u\|^2 + \eta^2 G^2$. Now divide.""",
}


@pytest.mark.parametrize("name", BLUFFS)
def test_a_bluff_of_true_lines_waits_for_review(assignment_of, name):
    (task,) = [question.task for question in assignment_of(QUESTIONS).questions if question.id == name]
    outcome = judge(task, Answer(BLUFFS[name]))
    assert {step.status for step in outcome.steps} == {"proved"}
    assert outcome.finding != "correct" and outcome.needs_review
