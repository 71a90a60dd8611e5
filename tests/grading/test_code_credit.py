"""A code question with tests and with credit, through every command that marks it."""

import html
import io
import json
import re
import sys
import zipfile

import pytest
from click.testing import CliRunner

from regretproof import autograder, grade
from regretproof.cli import main
from regretproof.errors import InputError
from regretproof.grading.answer import Answer
from regretproof.grading.assignment import read_assignment
from regretproof.grading.gradescope import autograder_zip
from regretproof.grading.judges import judge
from regretproof.grading.judges.learner import judge_learner
from regretproof.grading.questions import Learner
from regretproof.grading.studentcopy import portable

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the sandbox needs Linux")

TESTED = """
title = "Sheet"
[[question]]
id = "halving"
kind = "learner"
problem = "halving"
points = 7
tests = [{ file = "test_open.py", points = 1, show = true }, { file = "secret/test_ties.py", points = 2 }]
"""
HALVING = """
import numpy as np
class Halving:
    def __init__(self, n):
        self.good = np.ones(n, bool)
    def predict(self, advice):
        return 2 * advice[self.good].sum() >= self.good.sum()
    def update(self, advice, outcome):
        self.good &= advice == outcome
    def survivors(self, token=None):
        return int(self.good.sum())
"""
OPEN = "from halving import Halving\ndef test_start():\n    assert Halving(3).survivors() == 3\n"
HIDDEN = '''
import numpy as np
from halving import Halving
def test_tie():
    """A tie predicts 1."""
    assert Halving(2).predict(np.array([0, 1])) == 1, "unspoken"
def test_count(token):
    assert Halving(5).survivors(token) == 5
'''
FIXTURE = "import pytest\n@pytest.fixture\ndef token(): return 'unspoken'"
TIES_LOSE = HALVING.replace(">=", ">")
TELLS = HALVING.replace("return int(self.good.sum())", "return __import__(token) if token else 3")


def run(*words):
    return CliRunner().invoke(main, list(map(str, words)))


@pytest.fixture
def course(tmp_path, write_tree):
    tests = {"test_open.py": OPEN, "secret/test_ties.py": HIDDEN, "secret/conftest.py": FIXTURE}
    return write_tree(tmp_path, {"assignment.toml": TESTED, "solution/halving.py": HALVING} | tests)


@pytest.mark.slow
def test_tests_earn_their_points_and_hidden_ones_stay_hidden(course, write_tree):
    write_tree(course / "class", {"a/halving.py": HALVING, "b/halving.py": TIES_LOSE, "c/halving.py": TELLS})
    result = grade(course / "assignment.toml", course / "class", course / "out", jobs=1)
    assert [(each.total, each.provisional) for each in result.grades] == [(7, ()), (6, ()), (6, ("halving",))]
    pages = [path.read_text() for path in (course / "out").rglob("*.html")]
    assert any("A tie predicts 1." in page for page in pages) and not any("unspoken" in page for page in pages)

    (course / "assignment.toml").write_text(TESTED.replace("points = 2", "points = 4"))
    again = grade(course / "assignment.toml", course / "class", course / "out", jobs=1)
    assert (again.judged, [each.total for each in again.grades]) == (0, [7, 5, 5])


def test_the_students_copy_runs_the_open_tests_only(course):
    assert run("handout", course / "assignment.toml", "--out", course / "copy").exit_code == 0
    assert sorted(path.name for path in (course / "copy").rglob("*.*")) == ["assignment.toml", "test_open.py"]
    assert "test_ties" not in (course / "copy" / "assignment.toml").read_text()
    checked = run("selfcheck", course / "copy" / "assignment.toml", course / "solution", course / "copy")
    assert "test_open.py: the handout, unchanged" in checked.output
    assert checked.exit_code == 0 and "test_start: passed" in checked.output and "Total: 5/7; 2 more" in checked.output


@pytest.mark.slow
def test_validate_quotes_a_hidden_test_that_the_solution_fails(course):
    assert run("validate", course / "assignment.toml").exit_code == 0
    (course / "solution" / "halving.py").write_text(TIES_LOSE)
    validated = run("validate", course / "assignment.toml")
    assert validated.exit_code == 1 and "unspoken" in validated.output and "not every test" in validated.output


def gradescope_results(course, code, name):
    root = course / "autograder"
    zipfile.ZipFile(io.BytesIO(autograder_zip(read_assignment(course / "assignment.toml")))).extractall(root / "source")
    (root / "submission").mkdir()
    (root / "submission" / name).write_text(code)
    autograder.run(root)
    return json.loads((root / "results" / "results.json").read_text())


@pytest.mark.slow
def test_gradescope_runs_all_the_tests(course):
    results = gradescope_results(course, TIES_LOSE, "halving.py")
    output = results["tests"][0]["output"]
    assert results["score"] == 6 and "1 of 2 passed, for 1 of 2 points" in output and "unspoken" not in output


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("points = 7", "points = 2", "`tests`: their points are part of the question's"),
        ("test_open.py", "absent.py", "`file`: .*absent.py: No such file"),
        ("test_open.py", "assignment.toml", "`file`: must be a Python file"),
        ('id = "halving"', 'id = "3a"', "cannot import the student's code as `3a`"),
        ('{ file = "test_open.py", points = 1, show = true }', '"test_open.py"', "give each file its points"),
        ("show =", "shown =", "did you mean `show`"),
        ('file = "test_open.py", ', "", "`file`: missing"),
        ('"Sheet"', '"Sheet"\nhandout = ["secret/test_ties.py"]', "so it is not hidden"),
    ],
)
def test_a_slip_in_the_tests_key_is_named(course, old, new, message):
    (course / "assignment.toml").write_text(TESTED.replace(old, new))
    with pytest.raises(InputError, match=message):
        read_assignment(course / "assignment.toml")


THEOREM = """
theorem mean: The running mean has small square loss   # a private remark
  note    a private note
  lemma private-lemma
    show x^2 >= 0
  attack  Mean(): predict() -> 0 <= a[t] <= 1; update(y[t])   for t in 1..n
  integers n
  assume  1 <= n <= 400,  0 <= u <= 1,  0 <= y[t] <= 1 for t in 1..n
  define  total[t] = sum(y[s] for s in 1..t)   for t in 0..n
  define  a[t] = (total[t-1] + 1/2) / t   for t in 1..n
  define  private = total[n]^2
  have    private >= 0
  show    sum((a[t] - y[t])^2 - (u - y[t])^2 for t in 1..n) <= 1 + log(n)   by private-lemma
"""
CREDITED = """
title = "Sheet"
[[question]]
id = "mean"
kind = "learner"
problem = "theorems/mean.proof"
points = 10
conform = true
"""
CREDIT = "credit = { nonconforming = 0.9, near-miss = 0.7, violation = 0.3, never-updates = 0.1 }"
MEAN = """
class Mean:
    t = total = 0
    def predict(self):
        return {}
    def update(self, y):
        self.t, self.total = self.t + 1, self.total + y
"""
RIGHT = "(self.total + 0.5) / (self.t + 1)"
LEARNERS = {
    "right": RIGHT,
    "variant": "(self.total + 1) / (self.t + 2)",
    "late": f"{RIGHT} if self.t < 200 else float('nan')",
    "slow": f"{RIGHT} if self.t >= 3 else 0",
    "flipped": f"1 - {RIGHT}",
    "idle": "0.5",
}


@pytest.fixture
def credited(tmp_path, write_tree):
    files = {"assignment.toml": CREDITED + CREDIT, "theorems/mean.proof": THEOREM}
    return write_tree(tmp_path, files | {f"class/{name}/mean.py": MEAN.format(each) for name, each in LEARNERS.items()})


@pytest.mark.slow
def test_each_class_of_learner_earns_its_own_credit_and_only_a_new_statement_regrades(credited):
    def graded():
        result = grade(credited / "assignment.toml", credited / "class", credited / "out", jobs=1)
        assert not result.waiting
        return result.judged, {each.student: each.total for each in result.grades}

    assert graded() == (6, {"right": 10, "variant": 9, "late": 7, "slow": 7, "flipped": 3, "idle": 1})
    page = (credited / "out" / "feedback" / "flipped.html").read_text()
    assert "first parts from the reference" in page and "private" not in page
    (credited / "witness.json").write_text(html.unescape(re.findall(r"<pre>(\{.*?)</pre>", page)[0]))
    replays = [
        run("replay", credited / "witness.json", credited / "class" / each / "mean.py") for each in ("flipped", "right")
    ]
    assert [each.exit_code for each in replays] == [1, 0]

    (credited / "assignment.toml").write_text(CREDITED + "credit = { violation = 0.5 }")
    (credited / "theorems" / "mean.proof").write_text(THEOREM.replace("have    private >= 0", ""))
    assert graded() == (0, {"right": 10, "variant": 0, "late": 0, "slow": 5, "flipped": 5, "idle": 5})
    (credited / "theorems" / "mean.proof").write_text(THEOREM.replace("1 + log(n)", "n"))
    (credited / "assignment.toml").write_text(CREDITED.replace("true", "false"))
    assert graded()[1]["flipped"] == 10


def test_students_get_the_statement_and_nothing_of_the_proof(credited, write_tree):
    original = read_assignment(credited / "assignment.toml")
    files = portable(original, secrets=False)
    assert b"total[t-1]" in files["problems/mean/mean.proof"] and not any(b"private" in each for each in files.values())
    copy = read_assignment(write_tree(credited / "copy", files) / "assignment.toml")
    assert copy.questions[0].task == original.questions[0].task
    assert "the handout, unchanged" in run("selfcheck", credited / "copy" / "assignment.toml", credited / "copy").output


@pytest.mark.slow
def test_gradescope_grades_by_the_instructors_theorem(credited):
    results = gradescope_results(credited, MEAN.format("0.5"), "mean.py")
    assert results["score"] == 1 and "<- the bound is broken" in results["tests"][0]["output"]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [("update(y[t])", "update(w[t])", r"mean.proof:6: .*\bw\b"), ("  attack ", "  note ", "needs a line such as")],
)
def test_a_theorem_that_cannot_be_played_is_refused_with_its_own_line(credited, old, new, message):
    (credited / "theorems" / "mean.proof").write_text(THEOREM.replace(old, new))
    with pytest.raises(InputError, match=f"assignment.toml:6: key `problem`: .*{message}"):
        read_assignment(credited / "assignment.toml")


@pytest.mark.slow
def test_a_false_theorem_costs_nobody_a_final_mark(credited):
    (credited / "theorems" / "mean.proof").write_text(THEOREM.replace("1 + log(n)", "1/10"))
    [question] = read_assignment(credited / "assignment.toml").questions
    outcome = judge(question.task, Answer(MEAN.format(LEARNERS["variant"])))
    assert outcome.finding == "violation" and "own algorithm breaks the bound" in outcome.doubt


PERCEPTRON = """
class Perceptron:
    def __init__(self, d): self.total = [0] * d
    def score(self, x): return sum(a * b for a, b in zip(self.total, x.tolist()))
    def predict(self, x): return -1 if self.score(x) < 0 else 1
    def update(self, x, y):
        if {when}: self.total = (self.total + y * x).tolist()
"""


@pytest.mark.parametrize(("when", "is_doubted"), [("y * self.score(x) <= 0", False), ("self.predict(x) != y", True)])
def test_a_variant_with_another_rule_of_update_gets_only_a_proposal(when, is_doubted):
    answer = Answer(PERCEPTRON.format(when=when))
    outcome = judge_learner(Learner("perceptron", True), answer, trusted=False)
    assert outcome.finding == "correct"
    assert ("known variant" in outcome.doubt) == is_doubted
