import numpy as np
import pytest

from regretproof import problems
from regretproof.auditing.subjects import InProcess
from regretproof.errors import InputError
from regretproof.games.referee import play
from regretproof.grading.answer import Answer
from regretproof.grading.assignment import read_assignment
from regretproof.grading.judges import judge
from regretproof.grading.judges.moves import WrittenGame
from regretproof.grading.notation import notation
from regretproof.problems.catalogue import CATALOGUE
from regretproof.schema.codec import encode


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
    assert not outcome.doubt or "rounded" in text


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
    assert "37" not in encode(outcome)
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
        ("hedge", "R >= 1", "2 -1", "inadmissible"),
        ("hedge", "n = 2", "[[1, -1], [1e-1, 1e-1]]", "correct"),
        ("hedge", "n = 2 and N = 2", r"$$\begin{pmatrix} 1 & -1 \\ -1 & 1 \end{pmatrix}$$", "correct"),
        ("cover", "R >= 0.4", "1 -1 -> 1", "correct"),
        ("cover-exact", "R = V", "1 -1 -> 1", "correct"),
        ("cover-exact", "R = V", "1 -1 -> 1\n" * 40, "unreadable"),
        ("exponential-weights", "R >= 0.4", "1/2 -1/2 -> 1", "correct"),
        ("ranking", "M >= 2 and K = 3", "0 1 -> 0\n1 2 -> 0", "correct"),
        ("ranking", "M >= 2 and K = 5", "teams = 5\n| 1 | 0 1 | 0 |\n| 2 | 1 2 | 0 |", "correct"),
        ("ranking", "M >= 2", "0 1 -> 0\n0 1 -> 1", "inadmissible"),
        ("follow-the-leader", "R >= n/2 and changes = 3", "0 1/2\n1 -1\n-1 1\n1 -1", "correct"),
        ("follow-the-leader", "R >= n/2", "0 1\n0 1", "falls-short"),
        ("follow-the-leader", "R >= 1", "0.1 0.3\n0.2 0\n1 -1", "undecided"),
        ("perceptron", "M >= (D/gamma)^2 and d = 2", "1. 1 0 -> 1\n2. 0 1 -> -1", "correct"),
        ("perceptron", "M >= 2", "1 0 -> 1\n1 0 -> -1", "inadmissible"),
        ("weighted-majority", "M > m and beta = 1/3", "$\\beta = 1/3$\n10 -> 0", "correct"),
        ("gradient-descent", "R >= 6", "D = 2, G = 3\n3 0", "correct"),
        ("gradient-descent", "R >= 6", "3 0", "inadmissible"),
        ("prior", "R >= 1.5", "prior = [3/4, 1/4]\nη = 100\n1 -1", "correct"),
        ("perturbed-leader", "R >= 0.5", "1 0", "unreadable"),
        ("perturbed-leader", "R >= 0.5", "eta = 1/sqrt(2)\n1 0", "unreadable"),
    ],
)
def test_games_of_the_other_problems(judged, problem, force, text, finding):
    outcome = judged("counterexample", f'problem = "{problem}"\nforce = "{force}"', text)
    assert outcome.finding == finding, outcome.message


@pytest.mark.parametrize("name", sorted(set(CATALOGUE) - {"cover-playout", "rank-sample"}))
def test_a_played_game_reads_back_from_a_line_a_round(name):
    problem = problems.find(name)
    played = play(problem.rules, InProcess(problem.learner), problem.opponent(problem.campaign.probe))
    moves, form = problem.write(played), notation(name)
    lines = [f"{key} = {np.array(moves[key]).tolist()}" for key in form.settings]
    lines += [" -> ".join(map(str, row)) for row in zip(*(moves[key] for key in form.columns), strict=True)]
    inputs = WrittenGame(problem, form, {}).inputs("\n".join(lines))
    assert inputs.keys() == problem.rules.inputs.keys()
    for name, value in inputs.items():
        assert np.allclose(value, played[name])


@pytest.mark.parametrize("name", ["cover-playout", "rank-sample"])
def test_no_game_can_be_asked_against_a_random_learner(judged, name):
    with pytest.raises(InputError, match="key `problem`: .* draws at random"):
        judged("counterexample", f'problem = "{name}"\nforce = "n >= 1"', "")


def test_a_setting_that_the_question_fixes_need_not_be_repeated(judged):
    keys = 'problem = "weighted-majority"\ngiven = ["beta = 1/4"]\nforce = "M >= 1"'
    assert judged("counterexample", keys, "1 0 -> 0").finding == "correct"
    assert judged("counterexample", keys, "beta = 0.9\n1 0 -> 0").finding == "inadmissible"


@pytest.mark.parametrize(
    ("problem", "text"),
    [
        ("hedge", "1 -1 (repeat 10 times)"),
        ("hedge", "1 -1\n...\n1 -1"),
        ("hedge", "1 -1\n\\frac12 0\n1 -1"),
        ("hedge", "0,5 -0,5\n1,0 -1,0\n1,0 -1,0"),
        ("hedge", "1 -1; 1 -1; 1 -1"),
        ("ranking", "1 2 -> 0\n2 3 -> 0"),
        ("perceptron", "1 1 0 1\n2 0 1 1"),
    ],
)
def test_a_game_that_may_have_been_misread_is_not_failed(judged, problem, text):
    assert judged("counterexample", f'problem = "{problem}"\nforce = "n >= 3"', text).needs_review


@pytest.mark.parametrize(
    ("text", "finding"),
    [
        ("2.5", "correct"),
        ("x ≈ 2.5", "correct"),
        ("x = 1,9", "unreadable"),
        ("$x = 0{,}9$", "unreadable"),
        ("x = 1,000", "unreadable"),
        ("x = 1 or x = 3", "unreadable"),
        ("x = 3 or x = 1", "unreadable"),
    ],
)
def test_a_number_is_read_whole_or_not_at_all(judged, text, finding):
    assert judged("counterexample", 'claim = "exp(x) <= 1 + x + x^2"', text).finding == finding


def test_a_word_between_equations_makes_no_chain(judged):
    assert judged("counterexample", 'claim = "x <= y"', "x = 3 with y = 1").finding == "correct"
    assert judged("counterexample", 'claim = "A[1] <= A[2]"', "A = [0,5; 0,1]").needs_review
    assert judged("formula", BOUND, "B = 37*sqrt(n) for n = 100").finding == "correct"


@pytest.mark.parametrize(
    "text",
    [
        "B = 18,5*sqrt(4*n)",
        "B = 37*n\n  / sqrt(n)",
        r"\begin{align} B &= 37 \\ &\quad \cdot \sqrt{n} \end{align}",
        "B = c*sqrt(n) with c = 37 or c = 2",
        "B = 37*sqrt(n) = 370",
        "B = n or B = 37*sqrt(n)",
        "B = 26.16*sqrt(2*n)",
    ],
)
def test_a_formula_that_may_be_right_or_a_guess_goes_to_review(judged, text):
    assert judged("formula", BOUND, text).needs_review


STEP = 'name = "eta"\nanswer = "1/sqrt(T)"\ngiven = ["T >= 1"]\n'


@pytest.mark.parametrize(
    "text",
    [
        r"Balancing the terms, we take $\eta = 1/\sqrt T$, which gives $R \le 2\sqrt T$.",
        r"The bound is not monotone. Set $\eta = T^{-1/2} > 0$; we cannot do better.",
        r"At first I tried $\eta = 1/T$, but that is too small. So the answer is $\eta = 1/\sqrt T$.",
        r"Take $\eta = 1/\sqrt T$ rather than $\eta = 1/T$.",
        r"We need $\eta = 1/(\eta T)$, so $\eta_{\mathrm{opt}} = \sqrt{1/T}$.",
        r"$\eta = 1/\mu$, where $\mu = \sqrt{T}$.",
        "eta = c/s with c = 1, s = sqrt(T)",
        "eta = T^{-1/2}",
        "- eta = 1/sqrt(T)",
        r"The best $\eta$ is $1/\sqrt T$; any smaller value would be too slow.",
        r"Differentiating and setting the derivative to zero, we find $\eta = 1/\sqrt T$.",
        r"The horizon is known here. Hence $\eta = 1/\sqrt T$, and both terms are then $\sqrt T$, as required.",
        "import numpy as np\neta = 1/np.sqrt(T)",
        r"\begin{equation}\label{step} \displaystyle \eta = 1/\sqrt T. \end{equation}",
        r"Take $\eta = 1/\sqrt T$. Then $\max(\eta T, 1/\eta) = \sqrt T$.",
        "Student One\nHomework 3\n\neta = 1/sqrt(T)",
        "\\newcommand{\\E}{x}\neta = 1/sqrt(T)\n\\bigskip",
    ],
)
def test_a_right_value_among_ordinary_words_is_final(judged, text):
    outcome = judged("formula", STEP, text)
    assert (outcome.finding, outcome.doubt) == ("correct", ""), outcome.message


@pytest.mark.parametrize(
    "text",
    [
        r"The natural guess $\eta = 1/\sqrt T$ does not work. So we use half of that.",
        r"Take $\eta = 1/\sqrt T$. Then $R = 2\sqrt T$, which is too large.",
        r"Start from $\eta = 1/\sqrt T$ and then halve it.",
        r"It is $\eta = 1/\sqrt T$ or $1/T$.",
        r"We take $\eta = 1/\sqrt T$ times two.",
        r"$\eta = 1/\sqrt T$ \\ $+ 1$",
        r"$-\eta = 1/\sqrt T$",
        r"$\eta < 1/\sqrt T$",
        r"It is not $1/\sqrt T$.",
        r"A tempting value, $\eta = 1/\sqrt T$, leads us astray.",
        r"$\eta = 1/\sqrt T$ geht nicht.",
        r"The critical point $\eta = 1/\sqrt T$ is a maximum, so we go to the boundary.",
        r"The optimum is the left endpoint. Setting the derivative to zero gives $\eta = 1/\sqrt T$.",
        r"The minimum is at zero and the critical point is $\eta = 1/\sqrt T$.",
        r"The answer is $1/T$. Balancing the terms gives $\eta = 1/\sqrt T$.",
        r"The terms match at $\eta = 1/\sqrt T$, so the answer is $1/T$.",
        r"Balancing gives $\eta = 1/\sqrt T$. The constraint gives $\eta \le 1/T$.",
        r"We get $\eta = 1/\sqrt T$ and then its log.",
        r"Take $\eta = 1/\sqrt T$ / 2.",
        r"The answer is not $\eta = 1/\sqrt T$.",
        r"$\eta = 1/\sqrt T$ balances the terms, so $1/T$.",
        r"Take $\eta = 1/\sqrt T$. Then set $\eta = \eta/2$.",
        r"Take $\eta = 1/\sqrt T$, so $\eta' = \eta/2$.",
        r"Divide $\eta = 1/\sqrt T$ by $2$.",
        r"$\eta = 1/\sqrt T$. Any smaller value is better.",
        r"$\eta = 1/\sqrt T$, $\eta = 1/T$: both fail.",
        r"~~$\eta = 1/\sqrt T$~~",
        "eta = 1/sqrt(T)  # no, half of this",
        r"$\eta = 1/\sqrt T$ is wrong. Take $\eta = 1/T$.",
    ],
)
def test_a_right_value_that_the_text_takes_back_is_not_final(judged, text):
    assert judged("formula", STEP, text).needs_review


QUADRATIC = 'claim = "exp(x) <= 1 + x + x^2"'
HALVING = 'problem = "halving"\nforce = "M >= 1"'


@pytest.mark.parametrize(
    ("keys", "text", "is_final"),
    [
        (QUADRATIC, "x = 2 is a counterexample.", True),
        (QUADRATIC, "Take $x = 2$. The left side is larger than the right, so the claim fails.", True),
        (QUADRATIC, "At $x = 2$ the left side is smaller than the right.", False),
        (QUADRATIC, "$x = 2$ satisfies the inequality.", False),
        (QUADRATIC, "There is no counterexample, e.g. x = 2.", False),
        (HALVING, "Half of the experts are wrong.\n10 -> 0\nThis forces one mistake.", True),
        (HALVING, "This attempt falls short:\n10 -> 0", False),
        (HALVING, "10 -> 0\nI doubt that this is legal.", False),
    ],
)
def test_a_right_point_or_game_is_final_only_among_known_words(judged, keys, text, is_final):
    outcome = judged("counterexample", keys, text)
    assert (outcome.finding, outcome.needs_review) == ("correct", not is_final)


@pytest.mark.parametrize(
    ("kind", "keys", "bare", "worded"),
    [
        ("formula", STEP, "eta = 1/T  # a comment", r"If $T = 1$ it is trivial. Otherwise $\eta = 1/T$."),
        ("formula", STEP, r"\begin{document}\[ \boxed{\eta = \frac1T} \]", r"$T\eta = 1 \implies \eta = 1/T$"),
        ("formula", STEP, "$1/T$", r"$\eta = 1/T \text{ for large } T$"),
        ("counterexample", 'claim = "x <= y"', "x = 1 and y = 2", "Start from x = 1, y = 2 and swap them."),
        ("counterexample", 'problem = "hedge"\nforce = "n >= 3"', "Round 1: 1 -1", "1 -1\nGo on in the same way."),
    ],
)
def test_a_fault_is_final_only_in_a_bare_answer(judged, kind, keys, bare, worded):
    final, proposed = judged(kind, keys, bare), judged(kind, keys, worded)
    assert final.finding != "correct"
    assert not final.needs_review, final.message
    assert (proposed.finding, proposed.needs_review) == (final.finding, True)
