"""A proposed mark is near to what a fair marker gives."""

import pytest

from regretproof.grading.answer import Answer
from regretproof.grading.assignment import read_assignment
from regretproof.grading.judges import judge
from regretproof.grading.judges.proposals import HALF, MOST
from regretproof.grading.marking import with_solutions

QUESTIONS = """
title = "Proposals"
[[question]]
id = "margin"
kind = "proof"
points = 4
goal = "M <= (D/gamma)^2"
given = ["M >= 1", "gamma > 0", "D > 0", "M*gamma <= P", "P <= w", "w^2 <= M*D^2"]
ints = ["M"]
[[question]]
id = "order"
kind = "proof"
points = 4
goal = "R = O(sqrt(n))"
given = ["n >= 1", "R <= 1/eta + n*eta"]
ints = ["n"]
choose = ["eta"]
require = ["eta > 0"]
[[question]]
id = "growth"
kind = "proof"
points = 4
goal = "1 + sum(a[t] for t in 1..n) <= prod(1 + a[t] for t in 1..n)"
given = ["n >= 1", "a[t] >= 0 for t in 1..n"]
ints = ["n"]
"""
GOAL = r"$M \le D^2/\gamma^2$"
SQUARED = r"$M\gamma \le P \le w$, so $M^2\gamma^2 \le w^2 \le M D^2$."
PROOF = rf"{SQUARED} Hence $M\gamma^2 \le D^2$ and {GOAL}."


@pytest.fixture
def judged(tmp_path, write_tree):
    write_tree(tmp_path, {"assignment.toml": QUESTIONS, "solution/margin.tex": PROOF})
    tasks = {each.id: each.task for each in with_solutions(read_assignment(tmp_path / "assignment.toml")).questions}
    return lambda name, text: judge(tasks[name], Answer(text))


@pytest.mark.mostly_slow(quick_every=2)
@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("margin", rf"Recall that $\oint_K \le 3$. {PROOF}"),
        ("margin", PROOF.replace(r"\le w^2 \le", r"\le w \le")),
        ("margin", PROOF.replace(r"P \le w", "P = w")),
        ("order", r"Try $\eta = 1$. Instead take $\eta = 1/\sqrt n$. Then $R \le 2\sqrt n = O(\sqrt n)$."),
    ],
)
def test_a_proof_that_is_right_but_for_one_place_is_proposed_most_of_the_points(judged, name, text):
    outcome = judged(name, text)
    assert outcome.needs_review and outcome.share >= MOST


@pytest.mark.mostly_slow(quick_every=2)
@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("margin", rf"$w^2 \le M^2 D^2$, and by the theorem of Novikoff {GOAL}."),
        ("margin", rf"$w^2 \le M^2 D^2$. Also $w \le D$, so $M\gamma \le D$ and $M \le D/\gamma$. Hence {GOAL}."),
        ("margin", rf"{SQUARED} We want {GOAL}, but I could not finish."),
        ("margin", rf"{SQUARED} So I only get $w \ge 0$, and I dont see where to go."),
        ("growth", r"$\sum_t a_t = \sum_t (1 + a_t) - n$, and $1 + \sum_t (1 + a_t) - n \le \prod_t (1 + a_t)$."),
        ("order", r"Take $\eta = 1$. Then $R \le 1 + n = O(\sqrt n)$."),
    ],
)
def test_a_bluff_an_error_or_half_a_proof_is_proposed_something_but_at_most_half(judged, name, text):
    outcome = judged(name, text)
    assert outcome.needs_review and 0 < outcome.share <= HALF


def test_prose_without_dollar_signs_is_read(judged):
    text = "We know M·γ ≤ P ≤ w, so M²·γ² ≤ w² ≤ M·D² (both sides are positive).\nThen M·γ² ≤ D² and M ≤ D²/γ². ∎"
    assert judged("margin", text).finding == "correct"


def test_a_note_that_it_was_not_done_is_proposed_nothing(judged):
    assert judged("margin", "Sorry, I didn't have time for this.").share == 0


@pytest.mark.slow
def test_an_induction_may_use_the_givens_of_the_next_round(judged):
    outcome = judged(
        "growth",
        r"By induction. The base case $n = 1$ is an equality."
        r" Assume $1 + \sum_{t=1}^n a_t \le \prod_{t=1}^n (1 + a_t)$."
        r" Since $a_{n+1} \ge 0$, $$\prod_{t=1}^{n+1} (1 + a_t) \ge (1 + \sum_{t=1}^n a_t)(1 + a_{n+1})"
        r" \ge 1 + \sum_{t=1}^{n+1} a_t.$$",
    )
    assert (outcome.finding, outcome.needs_review) == ("correct", False)


@pytest.mark.slow
def test_an_inner_product_in_angle_signs_and_an_induction_on_vectors_get_a_proposal(assignment_of):
    question = (
        'title = "V"\n[[question]]\nid = "q"\nkind = "proof"\npoints = 1\ngoal = "dot(u, v) <= 1"\nints = ["d"]\n'
    )
    question += 'given = ["d >= 1", "u in reals(d)", "v in reals(d)", "norm(u) = 1", "norm(v) = 1"]\n'
    text = r"No induction is needed. So for $k<u$ we have $\|u - v\|^2 \ge 0$, and $\langle u, v \rangle \le 1$."
    assert judge(assignment_of(question).questions[0].task, Answer(text)).steps
