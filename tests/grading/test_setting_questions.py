"""What an instructor does before the class hands anything in: `validate` and `handout`."""

import pytest
from click.testing import CliRunner

from regretproof.cli import main
from regretproof.errors import InputError
from regretproof.grading.answer import Answer
from regretproof.grading.assignment import read_assignment
from regretproof.grading.judges import judge
from regretproof.grading.marking import with_solutions
from regretproof.grading.studentcopy import portable

QUADRATIC = """
title = "Q"
[[question]]
id = "q"
kind = "proof"
points = 2
goal = "exp(-eta*z) <= 1 - eta*z + eta^2"
given = ["0 < eta <= 1", "-1 <= z <= 1"]
"""
# Its first step is no standard fact, so only the solution can make it a small one.
SOLUTION = r"We have $e^{-\eta z} \le 1 - \eta z + \eta^2 z^2 \le 1 - \eta z + \eta^2$."
RESPELLED = r"We have $e^{-\eta z} + \eta z \le 1 + (\eta z)^2 \le 1 + \eta^2$."
TUNING = """
title = "T"
seed = 987654
[[question]]
id = "rate"
kind = "formula"
points = 2
name = "eta"
objective = "41/eta + n*eta"
order = "sqrt(43*n)"
given = ["n >= 1"]
require = ["eta > 0"]
lemmas = ["hint.proof"]
"""


@pytest.fixture
def run(tmp_path, write_tree):
    def command(name, files, *arguments, code=0):
        write_tree(tmp_path, files)
        call = [name, str(tmp_path / "assignment.toml"), *[str(tmp_path / each) for each in arguments]]
        result = CliRunner().invoke(main, call, catch_exceptions=False)
        assert result.exit_code == code, result.output
        return result.output

    return command


def test_the_solution_sets_the_size_of_a_step_and_the_copy_carries_only_the_limit(tmp_path, write_tree):
    write_tree(tmp_path, {"assignment.toml": QUADRATIC, "solution/q.tex": SOLUTION})
    original = read_assignment(tmp_path / "assignment.toml")
    files = portable(original, secrets=False)
    copy = read_assignment(write_tree(tmp_path / "copy", files) / "assignment.toml")
    tasks = [each.questions[0].task for each in (original, with_solutions(original), copy)]
    assert [judge(task, Answer(RESPELLED)).finding for task in tasks] == ["leap", "correct", "correct"]
    assert list(files) == ["assignment.toml"] and b"z^2" not in files["assignment.toml"]
    assert judge(tasks[2], Answer(r"We have $e^{-\eta z} \le 1 - \eta z + \eta^2$.")).finding == "restated"


@pytest.mark.slow
def test_validate_warns_only_if_a_bluff_would_pass(run):
    assert "bluff" not in run("validate", {"assignment.toml": QUADRATIC, "solution/q.tex": SOLUTION})
    assert "bluff" in run("validate", {"assignment.toml": QUADRATIC + 'leaps = "accept"'})


@pytest.mark.slow
def test_validate_warns_of_a_bluff_that_the_solution_makes_a_small_step(run):
    assignment = 'title = "C"\n[[question]]\nid = "q"\nkind = "proof"\npoints = 1\ngoal = "cosh(x) <= exp(x^2/2)"\n'
    solution = r"We have $\log \cosh x \le x^2/2$, so $\cosh x \le e^{x^2/2}$."
    assert "the logarithm of the goal" in run("validate", {"assignment.toml": assignment, "solution/q.tex": solution})


def test_validate_names_the_givens_that_limit_a_choice_and_holds_the_solution_to_them(run):
    assignment = """title = "T"
        [[question]]
        id = "q"
        kind = "proof"
        points = 3
        goal = "R <= 2*sqrt(n*log(N))"
        given = ["N >= 2", "n >= 1", "G >= 1", "eta*G <= 1", "R <= log(N)/eta + n*eta"]
        choose = ["eta"]
        require = ["eta > 0"]"""
    solution = r"Take $\eta = \sqrt{\log N/n}$. Then $R \le \frac{\log N}{\eta} + n\eta = 2\sqrt{n\log N}$."
    output = run("validate", {"assignment.toml": assignment, "solution/q.tex": solution}, code=1)
    assert "a choice must be shown to meet eta*G <= 1\n" in output


def test_what_a_person_marks_fails_neither_validate_nor_selfcheck(run):
    assignment = """title = "M"
        [[question]]
        id = "essay"
        kind = "manual"
        points = 3
        [[question]]
        id = "rate"
        kind = "formula"
        points = 2
        name = "eta"
        answer = "1/n"
        given = ["n >= 1"]
        argument = "manual"
        """
    files = {"assignment.toml": assignment, "solution/rate.txt": "eta = 1/n"}
    assert "earns 2 points; a person marks the rest" in run("validate", files)
    assert "rate: 2/2 (for review)" in run("selfcheck", {}, "solution")


@pytest.mark.parametrize("show", ["", 'show = ["objective", "order"]'])
def test_the_students_copy_holds_only_what_the_instructor_shows(assignment_of, write_tree, tmp_path, show):
    lemma = "theorem hint\n  note take the root\n  show x^2 >= 0  # of 1/n\n"
    write_tree(tmp_path, {"hint.proof": lemma})
    files = portable(assignment_of(TUNING + show), secrets=False)
    everything = b"".join(files.values())
    assert not any(secret in everything for secret in (b"987654", b"take the root", b"of 1/n"))
    assert (b"41/eta" in everything, b"43*n" in everything) == (bool(show), bool(show))
    task = read_assignment(write_tree(tmp_path / "copy", files) / "assignment.toml").questions[0].task
    assert judge(task, Answer("eta = 1/sqrt(n)")).finding == ("correct" if show else "withheld")


def test_half_of_an_order_of_growth_cannot_be_shown(assignment_of):
    with pytest.raises(InputError, match="key `show`.*both or neither"):
        assignment_of(TUNING.replace('lemmas = ["hint.proof"]', 'show = ["order"]'))
