import pytest

from regretproof.errors import InputError
from regretproof.grading.answer import Answer
from regretproof.grading.assignment import read_assignment
from regretproof.grading.judges import judge
from regretproof.grading.studentcopy import portable

slow = pytest.mark.slow

TUNING = """
goal = "R = O(sqrt(d) * T^(3/4))"
given = ["d >= 1", "T >= d^2", "R <= 1/eta + eta*d^2*T/delta^2 + 3*delta*T"]
ints = ["d", "T"]
choose = ["eta", "delta"]
require = ["eta > 0", "0 < delta <= 1"]
"""
CAPPED = """
goal = "E(R) = O(sqrt(T*K) + K)"
given = ["random(R)", "K >= 1", "T >= 1", "E(R) <= K/eta + eta*T"]
ints = ["K", "T"]
choose = ["eta"]
require = ["0 < eta <= 1"]
"""
ROOTS = """
goal = "sum(1/sqrt(t) for t in 1..T) = O(sqrt(T))"
given = ["T >= 1"]
ints = ["T"]
"""
STEP = """
goal = "f(x) - f(u) <= (norm(x - u)^2 - norm(y - u)^2)/(2*eta) + eta*G^2/2"
given = ["convex_set(K, d)", "convex(f)", "x in K", "u in K", "eta > 0", "g = grad(f, x)", "norm(g) <= G",
         "y = proj(K, x - eta*g)"]
"""
STEP_GOAL = "f(x) - f(u) <= (norm(x - u)^2 - norm(y - u)^2)/(2*eta) + eta*G^2/2"
STEP_PROOF = f"""
have norm(y - u)^2 <= norm(x - eta*g - u)^2
have norm(x - eta*g - u)^2 = norm(x - u)^2 - 2*eta*dot(g, x - u) + eta^2*norm(g)^2
have norm(x - u)^2 - 2*eta*dot(g, x - u) + eta^2*norm(g)^2 <= norm(x - u)^2 - 2*eta*dot(g, x - u) + eta^2*G^2
have f(x) - f(u) <= dot(g, x - u)
have dot(g, x - u) <= (norm(x - u)^2 - norm(y - u)^2)/(2*eta) + eta*G^2/2
show {STEP_GOAL}
"""
TWO_STEPS = """
choose = ["eta", "delta"]
objective = "1/eta + eta*T/delta^2 + delta*T"
order = "T^(3/4)"
given = ["T >= 1"]
ints = ["T"]
require = ["eta > 0", "0 < delta <= 1"]
"""
ONE_STEP = """
name = "eta"
objective = "K/eta + eta*T"
given = ["T >= 1", "K >= 1"]
ints = ["T", "K"]
require = ["0 < eta <= 1"]
"""
RATE = 'name = "R"\ngiven = ["T >= 2", "N >= 2"]\nints = ["T", "N"]\n'


def question(kind, keys):
    return f'title = "Q"\n[[question]]\nid = "q"\nkind = "{kind}"\npoints = 1\ntimeout = 30\n{keys}'


@pytest.fixture
def judged(assignment_of):
    def run(kind, keys, text):
        written = question(kind, keys)
        if kind == "counterexample":
            written = written.replace("timeout = 30\n", "")
        return judge(assignment_of(written).questions[0].task, Answer(text.strip()))

    return run


def is_accepted(outcome):
    return outcome.finding == "correct" and not outcome.needs_review


@pytest.mark.parametrize(
    ("keys", "text"),
    [
        pytest.param(
            TUNING, "let eta = 1/(sqrt(d)*T^(3/4))\nlet delta = sqrt(d)/T^(1/4)\nR = O(sqrt(d)*T^(3/4))", marks=slow
        ),
        pytest.param(
            TUNING,
            r"Take $\delta = \sqrt d\, T^{-1/4}$ and $\eta = \delta/(d\sqrt T)$. Then "
            r"$R \le 5\sqrt d\, T^{3/4} = O(\sqrt d\, T^{3/4})$.",
            marks=slow,
        ),
        pytest.param(
            CAPPED, "define eta = min(1, sqrt(K/T))\nshow E(R) = O(sqrt(T*K) + K)", marks=slow, id="a minimum"
        ),
        pytest.param(
            CAPPED, "define eta = 1 if T < K else sqrt(K/T)\nshow E(R) = O(sqrt(T*K) + K)", marks=slow, id="cases"
        ),
        pytest.param(
            CAPPED,
            r"Take $\eta = \begin{cases} 1 & \text{if } T < K \\ \sqrt{K/T} & \text{otherwise} \end{cases}$. "
            r"Then $\mathbb{E}[R] \le K/\eta + \eta T = O(\sqrt{TK}) + O(K)$.",
            marks=slow,
            id="cases in LaTeX",
        ),
        pytest.param(
            ROOTS,
            r"We have $\frac{1}{\sqrt t} \le \frac{2}{\sqrt t + \sqrt{t-1}} = 2(\sqrt t - \sqrt{t-1})$ for "
            r"$t = 1, \dots, T$. So \[ \sum_{t=1}^T \frac{1}{\sqrt t} \le \sum_{t=1}^T 2(\sqrt t - \sqrt{t-1}) "
            r"= 2\sqrt T = O(\sqrt T). \]",
            marks=slow,
            id="an explicit bound",
        ),
        pytest.param(STEP, STEP_PROOF, marks=slow, id="vectors and a convex function"),
    ],
)
def test_a_right_proof_of_a_wide_goal_earns_final_full_marks(judged, keys, text):
    outcome = judged("proof", keys, text)
    assert is_accepted(outcome), outcome


@pytest.mark.parametrize(
    ("keys", "text"),
    [
        (ROOTS, "show sum(1/sqrt(t) for t in 1..T) = O(sqrt(T))"),
        *[
            pytest.param(keys, text, marks=slow)
            for keys, text in [
                (
                    ROOTS,
                    "have sum(1/sqrt(t) for t in 1..T) <= 2*sqrt(T)\nshow sum(1/sqrt(t) for t in 1..T) = O(sqrt(T))",
                ),
                (ROOTS, r"$\sum_{t=1}^T \frac{1}{\sqrt t} \le 2 \sum_{t=1}^T \frac{1}{\sqrt t} = O(\sqrt T)$"),
                (
                    'goal = "log(T)^2 = O(sqrt(T))"\ngiven = ["T >= 1"]',
                    r"$(\log T)^2 \le (\log T)^2 + 1 = O(\sqrt T)$",
                ),
                (STEP, f"show {STEP_GOAL}"),
                (STEP, "have 2*eta*(f(x) - f(u)) <= norm(x - u)^2 - norm(y - u)^2 + eta^2*G^2\nshow " + STEP_GOAL),
                (TUNING, "define eta = T^(-3/4), delta = T^(-1/4)\nshow R = O(sqrt(d)*T^(3/4))"),
                (TUNING, r"Let $\eta = T^{-3/4}$ and $\delta = T^{-1/4}$. So $R = O(T^{3/4}) = O(\sqrt d\, T^{3/4})$."),
            ]
        ],
    ],
)
def test_a_bluff_or_a_wrong_choice_earns_no_full_marks(judged, keys, text):
    outcome = judged("proof", keys, text)
    assert outcome.finding != "correct"
    assert outcome.share is None or outcome.share < 1


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("assume random(eta)\nhave eta > 0", "not in the question"),
        ("integers B\ndefine p = vector(1/d for i in 1..d)\ndefine B[t] ~ p for t in 1..1\nhave eta > 0", "draw"),
    ],
)
def test_an_answer_cannot_change_what_is_random(judged, text, words):
    outcome = judged("proof", STEP, text)
    assert outcome.finding == "unreadable"
    assert words in outcome.message


@pytest.mark.parametrize(
    ("keys", "text", "finding"),
    [
        (TWO_STEPS, "delta = T^(-1/4), eta = delta/sqrt(T)", "correct"),
        (TWO_STEPS, "eta = 1/sqrt(T)", "unreadable"),
        (RATE + 'answer = "O(sqrt(T*log(N)))"', r"$R = \mathcal{O}\left(\sqrt{2 T \ln N}\right)$", "correct"),
        (RATE + 'answer = "sqrt(T*log(N))"', "R = O(sqrt(T*log(N)))", "unreadable"),
        *[
            pytest.param(*case, marks=slow)
            for case in [
                (TWO_STEPS, "eta = 1/sqrt(T)\ndelta = T^(-1/4)", "wrong-formula"),
                (TWO_STEPS, "eta = T^(-3/4)\ndelta = 2*T^(-1/4)", "bad-choice"),
                (ONE_STEP + 'order = "sqrt(K*T) + K"', "eta = 1 if T <= K else sqrt(K/T)", "correct"),
                (ONE_STEP + 'order = "sqrt(K*T) + K"', "eta = min(1, sqrt(K/T))", "correct"),
                (
                    ONE_STEP + 'order = "sqrt(K*T) + K"',
                    r"\[ \eta = \begin{cases} 1, & T \le K, \\ \sqrt{K/T}, & T > K. \end{cases} \]",
                    "correct",
                ),
                (ONE_STEP + 'order = "o(T) as T -> inf fixing K"', "eta = T^(-1/3)", "correct"),
                (ONE_STEP + 'order = "o(T) as T -> inf fixing K"', "eta = 1/T", "wrong-formula"),
                (RATE + 'answer = "Theta(sqrt(T)) fixing N"', "R = Theta(sqrt(T*log(N)))", "correct"),
                (RATE + 'answer = "O(sqrt(T*log(N)))"', "R = O(sqrt(T*N))", "looser"),
                (RATE + 'answer = "O(sqrt(T*log(N)))"', "R = O(sqrt(T))", "wrong-formula"),
                (RATE + 'answer = "O(sqrt(T))"', "R = sqrt(T)*log(log(T + 14))", "looser"),
                (RATE + 'answer = "o(T) as T -> inf fixing N"', "R = N*T/log(T)", "correct"),
                (RATE + 'answer = "o(T) as T -> inf fixing N"', "R = T/1000", "wrong-formula"),
            ]
        ],
    ],
)
def test_a_formula_is_judged_up_to_its_order(judged, keys, text, finding):
    outcome = judged("formula", keys, text)
    assert outcome.finding == finding, outcome
    assert outcome.needs_review == (finding == "unreadable")


VECTORS = 'claim = "norm(x + y)^2 <= norm(x)^2 + norm(y)^2"\ngiven = ["x in reals(d)", "y in simplex(d)"]'
SETS = 'claim = "card(A) + card(B) <= N"\ngiven = ["subset(A, 1..N)", "subset(B, 1..N)"]\nints = ["N"]'


@pytest.mark.parametrize(
    ("keys", "text", "finding"),
    [
        (VECTORS, "x = [1, 0], y = [1/2, 1/2]", "correct"),
        (VECTORS, "d = 2, x = (1, -1), y = (1/2, 1/2)", "falls-short"),
        (VECTORS, "x = [1, 0], y = [1, 1]", "inadmissible"),
        (VECTORS, "d = 1, x = [1, 0], y = [1]", "inadmissible"),
        (SETS, "N = 2, A = {1, 2}, B = {2}", "correct"),
        (SETS, r"$N = 2$, $A = \{1, 2\}$, $B = \emptyset$", "falls-short"),
        (SETS, "N = 2, A = {1, 2}, B = {2, 3}", "inadmissible"),
        (SETS, "N = 2, A = {1, 2}", "undecided"),
        ('claim = "card(A) = card(B)"\ngiven = ["subset(A, B)"]', "A = {-3}, B = {-3, 40}", "correct"),
        ('claim = "f(x) >= 0"\ngiven = ["convex(f)"]', "x = 1", "undecided"),
        ('claim = "E(X) >= 0"\ngiven = ["random(X)"]', "X = -1", "undecided"),
    ],
)
def test_a_point_may_hold_vectors_and_sets(judged, keys, text, finding):
    outcome = judged("counterexample", keys, text)
    assert outcome.finding == finding, outcome


@pytest.mark.parametrize(
    ("kind", "keys", "words"),
    [
        ("proof", 'goal = "R = 1 + O(T)"', "`goal`.*one side only"),
        ("proof", 'goal = "R <= T"\ngiven = ["R = O(T)"]', "`given`.*whole claim"),
        ("formula", RATE + 'answer = "O(T)"\naccept = "equal"', "`accept`"),
        ("formula", 'name = "eta"\n' + TWO_STEPS, "`choose`"),
    ],
)
def test_a_slip_in_a_wide_question_names_its_key(assignment_of, kind, keys, words):
    with pytest.raises(InputError, match=words):
        assignment_of(question(kind, keys))


@pytest.mark.parametrize(
    ("keys", "text"), [(TWO_STEPS, "eta = 1/T, delta = 1"), (RATE + 'answer = "O(sqrt(T))"', "R = O(T)")]
)
def test_the_students_copy_reads_an_answer_and_withholds_the_order(assignment_of, write_tree, tmp_path, keys, text):
    files = portable(assignment_of(question("formula", keys)), secrets=False)
    assert b"3/4" not in files["assignment.toml"]
    assert b"sqrt" not in files["assignment.toml"]
    copy = read_assignment(write_tree(tmp_path / "copy", files) / "assignment.toml")
    assert judge(copy.questions[0].task, Answer(text)).finding == "withheld"
