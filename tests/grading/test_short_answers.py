import pytest

from grading.answers import Answer
from grading.assignment import read_assignment
from grading.judges import judge


@pytest.fixture
def example(homework):
    questions = read_assignment(homework / "assignment.toml").questions
    return lambda name, text: judge(next(q.task for q in questions if q.id == name), Answer(text))


@pytest.fixture
def judged(assignment_of):
    def run(kind, keys, text):
        assignment = assignment_of(f'title = "Q"\n[[question]]\nid = "q"\nkind = "{kind}"\npoints = 1\n{keys}')
        return judge(assignment.questions[0].task, Answer(text))

    return run


@pytest.mark.parametrize(
    "text",
    [
        "eta = sqrt(log(N) / (2*n))",
        "sqrt(log(N)/n)",
        "η = 1000000 * sqrt(log2(N) / n)",
        "# my answer\neta* = np.sqrt(np.log(N) / n)  # rounded",
        r"$\eta = \sqrt{\frac{\ln N}{2n}}$",
        r"\eta = \sqrt{\frac{8 \log N}{n}}",
        r"We need $\frac{\log N}{\eta} = 2 n \eta$, so $$\boxed{\eta^* = \sqrt{\frac{\log N}{2n}}}.$$",
        "I choose eta = (log(N)/n)^0.5, which balances the terms.",
        "\\documentclass{article}\n\\newcommand{\\step}{\\eta}\n\\begin{document}\n\\begin{align*}\n\\step &= "
        "\\frac{\\sqrt{\\log N}}{\\sqrt{n}} \\\\\n &= \\sqrt{\\frac{\\log N}{n}}\n\\end{align*}\n\\end{document}",
    ],
)
def test_any_step_size_of_the_right_order_is_correct(example, text):
    outcome = example("tuning", text)
    assert outcome.finding == "correct", outcome.message


@pytest.mark.parametrize(
    ("text", "finding"),
    [
        ("eta = 1/sqrt(n)", "wrong-formula"),
        ("eta = sqrt(N/n)", "wrong-formula"),
        ("eta = log(N)/n", "wrong-formula"),
        ("eta = 0.1", "wrong-formula"),
        ("eta = log(N)^0.6 / sqrt(n)", "wrong-formula"),
        ("eta = -sqrt(log(N)/n)", "bad-choice"),
        ("eta = sqrt(log(N - 2)/n)", "bad-choice"),
        ("eta = eta", "bad-choice"),
        ("eta = sqrt(log(N)/T)", "unreadable"),
        ("eta = __import__('os').getcwd()", "unreadable"),
        ("eta = 1/n\neta = sqrt(log(N)/n)", "ambiguous"),
    ],
)
def test_other_step_sizes_are_not(example, text, finding):
    outcome = example("tuning", text)
    assert outcome.finding == finding, outcome.message
    assert outcome.point or outcome.needs_review or text == "eta = eta"


BOUND = 'name = "B"\nanswer = "37 * sqrt(n)"\ngiven = ["n >= 1"]\nints = ["n"]\n'


@pytest.mark.parametrize(
    ("accept", "text", "finding"),
    [
        ("equal", "B = sqrt(1369 * n)", "correct"),
        ("equal", "B = 40 * sqrt(n)", "looser"),
        ("equal", "B = sqrt(n)", "constant"),
        ("equal", "B = 1", "wrong-formula"),
        ("looser", r"$B \le 40 n$", "correct"),
        ("looser", "B = 100", "wrong-formula"),
        ("constant", "B = sqrt(n + 1) / 5", "correct"),
        ("constant", "B = n", "looser"),
        ("constant", "B = log(n + 1)", "wrong-formula"),
        ("constant", "B = 0", "wrong-formula"),
        ("constant", "B = -sqrt(n)", "wrong-formula"),
    ],
)
def test_a_bound_is_judged_as_asked_and_the_answer_stays_secret(judged, accept, text, finding):
    outcome = judged("formula", f'{BOUND}accept = "{accept}"', text)
    assert outcome.finding == finding, outcome.message
    assert "37" not in outcome.to_json()
    assert finding == "correct" or outcome.point


def test_a_tighter_bound_is_valid_if_the_hypotheses_give_it(judged):
    keys = 'name = "B"\nanswer = "2*n"\nbounds = "R"\naccept = "looser"\ngiven = ["n >= 1", "R <= n + 1"]'
    assert judged("formula", keys, "R <= n + 1").finding == "correct"
    assert judged("formula", keys, "B = 3").finding == "wrong-formula"
    assert judged("formula", keys, "B = R").finding == "bad-choice"


POINT = """claim = "max(A[j] for j in 1..N) = log(sum(exp(eta*A[j]) for j in 1..N)) / eta"
given = ["eta > 0", "N >= 1"]
ints = ["N"]"""


@pytest.mark.parametrize(
    ("text", "finding"),
    [
        ("N = 2\neta = 1\nA = [0, 0]", "correct"),
        (r"Take $N = 2$, $\eta = \ln 2$ and $A_1 = A_2 = \frac12$.", "correct"),
        ('{"N": 2, "eta": 0.1, "A": [1, "1/3"]}', "correct"),
        ("N = 2, eta = sqrt(2); A[1] = 0, A[2] = -1", "correct"),
        ("N = 1, eta = sqrt(2), A = [1/3]", "falls-short"),
        ("N = 2, eta = -1, A = [0, 0]", "inadmissible"),
        ("N = 2.5, eta = 1, A = [0, 0]", "inadmissible"),
        ("N = 3, eta = 1, A = [0, 0]", "undecided"),
        ("N = 1, N = 2, eta = 1, A = [0, 0]", "unreadable"),
        ("any two equal entries", "unreadable"),
    ],
)
def test_a_point(judged, text, finding):
    outcome = judged("counterexample", POINT, text)
    assert outcome.finding == finding, outcome.message


@pytest.mark.parametrize(
    ("text", "finding"),
    [
        ("11110000 -> 0\n11111100 -> 0\n11111110 -> 0", "correct"),
        ("Round 1: 0,0,0,0,1,1,1,1 | 0\nRound 2: 0,0,1,1,0,0,0,0 | 0 (a tie)\nRound 3: 0,1,0,0,0,0,0,0 | 0", "correct"),
        ("| t | advice | y |\n|--|--|--|\n| 1 | 11110000 | 0 |\n| 2 | 11111100 | 0 |\n| 3 | 11111110 | 0 |", "correct"),
        ('{"advice": [[1,1,1,1,0,0,0,0], [1,1,1,1,1,1,0,0], [1,1,1,1,1,1,1,0]], "outcomes": [0,0,0]}', "correct"),
        ("advice = [[1,1,1,1,0,0,0,0],\n[1,1,1,1,1,1,0,0],\n[1,1,1,1,1,1,1,0]]\noutcomes = [0,0,0]", "correct"),
        ("11110000 -> 0\n11101000 -> 0\n11000110 -> 0", "falls-short"),
        ("1 0 -> 0", "inadmissible"),
        ("11111111 -> 0\n11111111 -> 0\n11111111 -> 0", "inadmissible"),
        ("11110000 -> 0\n1111110 -> 0", "unreadable"),
        ("11110000 -> 0\n11111100 -> 0\n1 1 1 1 1 1 1 0 gives 0", "unreadable"),
        ("Halve the experts each time.", "unreadable"),
    ],
)
def test_a_game(example, text, finding):
    outcome = example("sharpness", text)
    assert outcome.finding == finding, outcome.message


@pytest.mark.parametrize(
    ("problem", "force", "text", "finding"),
    [
        ("hedge", "R >= 1", "1 -1", "correct"),
        ("hedge", "R > 1.01", "1 -1", "falls-short"),
        ("hedge", "R > 1", "1 -1", "undecided"),
        ("cover", "R >= 0.4", "1 -1 -> 1", "correct"),
        ("exponential-weights", "R >= 0.4", "1/2 -1/2 -> 1", "correct"),
        ("ranking", "M >= 2 and K = 3", "0 1 -> 0\n1 2 -> 0", "correct"),
        ("ranking", "M >= 2", "0 1 -> 0\n0 1 -> 1", "inadmissible"),
    ],
)
def test_games_of_the_other_problems(judged, problem, force, text, finding):
    outcome = judged("counterexample", f'problem = "{problem}"\nforce = "{force}"', text)
    assert outcome.finding == finding, outcome.message
