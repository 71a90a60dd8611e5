"""A named inequality is a small step only if the question lists it, or the instructor's solution uses it."""

import pytest

from regretproof.grading.answer import Answer
from regretproof.grading.assignment import read_assignment
from regretproof.grading.judges import judge
from regretproof.grading.marking import with_solutions

pytestmark = pytest.mark.slow

QUESTION = """title = "T"
[[question]]
id = "q"
kind = "proof"
points = 1
timeout = 30
goal = "Pr(sum(X[t] for t in 1..m)/m - mu >= a) <= delta"
given = ["m >= 1", "a > 0", "0 < delta < 1", "2*m*a^2 >= log(1/delta)", "independent(X[t] for t in 1..m)",
         "0 <= X[t] <= 1 for t in 1..m", "E(X[t]) = mu for t in 1..m"]
ints = ["m"]
"""
CHANCE = r"\Pr\left[\frac1m \sum_{t=1}^m X_t - \mu \ge a\right]"
QUOTED = rf"By Hoeffding's inequality, $${CHANCE} \le \exp(-2 m a^2) \le \delta.$$"


@pytest.fixture
def is_accepted(tmp_path, write_tree):
    def grade(keys, answer, files=None):
        write_tree(tmp_path, {"assignment.toml": QUESTION + keys, **(files or {})})
        outcome = judge(with_solutions(read_assignment(tmp_path / "assignment.toml")).questions[0].task, Answer(answer))
        assert outcome.finding in ("correct", "leap", "restated"), outcome
        return outcome.finding == "correct" and not outcome.needs_review

    return grade


@pytest.mark.parametrize(
    ("keys", "expected"),
    [("", False), ('lemmas = ["hoeffding-tail"]', True), ('lemmas = ["azuma", "chernoff", "massart"]', False)],
)
def test_it_is_small_if_it_is_the_one_that_is_listed(is_accepted, keys, expected):
    assert is_accepted(keys, QUOTED) == expected


def test_it_is_small_if_the_solution_uses_it(is_accepted):
    assert is_accepted("", QUOTED, {"solution/q.tex": QUOTED})


def test_listing_it_does_not_make_the_whole_exercise_a_step(is_accepted):
    bluff = rf"By Hoeffding's inequality, $${CHANCE} \le \exp(-\log(1/\delta)) = \delta.$$"
    assert not is_accepted('lemmas = ["hoeffding-tail"]', bluff)


def test_an_instructors_own_lemma_of_that_name_does_not_stand_for_it(is_accepted):
    own = {"hoeffding-tail.proof": "theorem hoeffding-tail\n show exp(x) >= 1 + x"}
    assert not is_accepted('lemmas = ["hoeffding-tail.proof"]', QUOTED, own)
