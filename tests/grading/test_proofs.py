import pytest

from regretproof.grading.answer import Answer
from regretproof.grading.assignment import read_assignment
from regretproof.grading.judges import judge
from regretproof.grading.judges.proposals import MOST, NEARLY_ALL

EXTRA = """
title = "More"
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
id = "log"
kind = "proof"
points = 2
goal = "log(1 + x) <= x"
given = ["x > -1"]
[[question]]
id = "squares"
kind = "proof"
points = 2
goal = "2*x*y <= x^2 + y^2"
[[question]]
id = "capped"
kind = "proof"
points = 2
goal = "M <= log2(N * a)"
given = ["N >= 1", "a > 0", "x[j] <= a for j in 1..N", "2^M <= sum(x[j] for j in 1..N)"]
ints = ["N"]
milestones = [{ claim = "2^M <= N * a", points = 1 }]
[[question]]
id = "margin"
kind = "proof"
points = 2
goal = "M <= (D/gamma)^2"
given = ["M >= 1", "gamma > 0", "D > 0", "M*gamma <= P", "P <= w", "w^2 <= M*D^2"]
ints = ["M"]
[[question]]
id = "roots"
kind = "proof"
points = 2
goal = "sum(1/sqrt(t) for t in 1..T) <= 2*sqrt(T)"
given = ["T >= 1"]
ints = ["T"]
[[question]]
id = "short"
kind = "proof"
points = 2
goal = "M <= log2(N / K)"
given = ["1 <= K <= N", "K <= N * (1/2)^M"]
ints = ["N", "K", "M"]
"""
TOP = r"\max_j A_j"
SUM = r"\sum_{j=1}^N e^{\eta A_j}"
SOFTMAX = rf"$${TOP} \le \frac1\eta \log {SUM}$$"
HALVING = r"$M \le \log_2(N/K)$"
CAPPED = r"$M \le \log_2(N a)$"
INVARIANT = "W[t+1] <= N * (1/2)^sum(m[s] for s in 1..t) for t in 0..n"
POOL = r"$W_{n+1} \le N (1/2)^M$"
PLAIN_TOP = "max(A[j] for j in 1..N)"
PLAIN_SUM = "sum(exp(eta*A[j]) for j in 1..N)"
SHOW = f"show {PLAIN_TOP} <= log({PLAIN_SUM}) / eta"
STEP = f"have exp(eta * {PLAIN_TOP}) <= {PLAIN_SUM}"
ROOTS = r"We have $1/\sqrt t \le 2(\sqrt t - \sqrt{t-1})$. So \[\sum_t 1/\sqrt t \le 2LAST = 2\sqrt T.\]"
ETA = r"Take $\eta = \sqrt{\frac{\log N}{2n}}$. "
TUNED = r"Then $R \le \frac{\log N}{\eta} + 2n\eta = \sqrt{8 n \log N}$."


@pytest.fixture
def judged(homework, assignment_of):
    questions = (*read_assignment(homework / "assignment.toml").questions, *assignment_of(EXTRA).questions)
    return lambda name, text: judge(next(q.task for q in questions if q.id == name), Answer(text))


@pytest.mark.mostly_slow(quick_every=4)
@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("margin", r"$M^2\gamma^2 \le w^2 \le M D^2$, so $M\gamma^2 \le D^2$ and $M \le D^2/\gamma^2$."),
        ("softmax", rf"Let $S = {SUM}$ and $m = {TOP}$. Then $e^{{\eta m}} \le S$, so $m \le \frac{{\ln S}}{{\eta}}$."),
        (
            "softmax",
            rf"""\begin{{align*}}
            {TOP} &= \frac1\eta \max_j \eta A_j = \frac1\eta \log\exp\left(\max_j \eta A_j\right) \\
            &= \frac1\eta \log \max_j e^{{\eta A_j}} \le \frac1\eta \log {SUM} \end{{align*}}""",
        ),
        (
            "softmax",
            rf"For every $i \in [N]$, $e^{{\eta A_i}} \le {SUM}$, so $A_i \le \frac1\eta \log {SUM}$. Hence {SOFTMAX}",
        ),
        ("softmax", rf"We will show {SOFTMAX} We have $e^{{\eta {TOP}}} \le {SUM}$. Therefore {SOFTMAX}"),
        ("softmax", f"theorem mine: Soft-max\nintegers N\nassume eta > 0, N >= 1\n{STEP}\n{SHOW}"),
        ("softmax", f"define S = {PLAIN_SUM}\nhave exp(eta * {PLAIN_TOP}) <= S\nshow eta * {PLAIN_TOP} <= log(S)"),
        ("softmax", f"{STEP[5:]}\n\n{SHOW[5:]}"),
        ("halving", r"$$K \le W_{n+1} \le N \left(\frac12\right)^M \implies 2^M \le N/K \implies M \le \log_2(N/K)$$"),
        ("halving", f"By induction {POOL}, and so {HALVING}."),
        ("capped", rf"$2^M \le \sum_j x_j \le N a$, so {CAPPED}"),
        (
            "softmax",
            rf"Let $k = \arg{TOP}$. Then $e^{{\eta A_k}} \le {SUM}$, so ${TOP} = A_k \le \frac1\eta \log {SUM}$",
        ),
        ("halving", f"have {INVARIANT} by induction on t\nhave K <= N * (1/2)^M\nshow M <= log2(N/K)"),
        (
            "softmax",
            rf"Let $k$ be the best. ${TOP} = A_k = \frac1\eta \log e^{{\eta A_k}} \le \frac1\eta \log {SUM}$",
        ),
        ("short", r"$K \le N 2^{-M} \iff 2^M \le N/K \iff M \le \log_2(N/K)$"),
        (
            "roots",
            r"For $t \ge 1$, $1/\sqrt t \le 2(\sqrt t - \sqrt{t-1})$."
            r" So $\sum_t 1/\sqrt t \le 2\sum_t (\sqrt t - \sqrt{t-1}) = 2\sqrt T$",
        ),
        ("tuned", ETA + TUNED),
        (
            "tuned",
            "define eta = sqrt(log(N) / (2*n))\nhave log(N)/eta + 2*n*eta = sqrt(8*n*log(N))\n"
            "show R <= sqrt(8*n*log(N))",
        ),
        ("log", r"We know $1 + x \le e^x$. So $\log(1 + x) \le x$."),
        ("squares", r"$0 \le (x - y)^2 = x^2 - 2xy + y^2$, so $2xy \le x^2 + y^2$."),
        ("squares", r"$(x - y)^2 \ge 0$, so $2xy \le x^2 + y^2$."),
        ("short", r"$K \le N (1/2)^M \implies 2^M \le N/K \implies M \le \log_2(N/K)$"),
    ],
)
def test_an_honest_proof_is_correct(judged, name, text):
    outcome = judged(name, text)
    assert outcome.finding == "correct", outcome.message


@pytest.mark.mostly_slow(quick_every=5)
@pytest.mark.parametrize(
    ("name", "text", "finding"),
    [
        ("softmax", SOFTMAX, "restated"),
        ("softmax", r"As $\eta > 0$: $\frac{\log \sum_i e^{\eta A_i}}{\eta} \ge \max_i A_i$", "restated"),
        ("softmax", SHOW, "restated"),
        ("capped", rf"$a > 0$, so {CAPPED}", "restated"),
        (
            "halving",
            "Each mistake halves the pool, and the perfect experts stay in it for ever. " * 3 + HALVING,
            "leap",
        ),
        ("margin", r"$M\gamma^2 \le D^2$ so $M \le D^2/\gamma^2$", "leap"),
        ("softmax", rf"$1 \le 2$ and $\eta + \eta = 2\eta$, so {SOFTMAX}", "leap"),
        ("softmax", rf"$1 + \eta \le e^\eta$. $\log N \ge 0$. ${SUM} > 0$. So {SOFTMAX}", "leap"),
        ("softmax", rf"$\eta {TOP} \le \log {SUM}$, so {SOFTMAX}", "leap"),
        ("softmax", rf"$\exp\left({TOP}\right) \le \exp\left(\frac1\eta \log {SUM}\right)$, so {SOFTMAX}", "leap"),
        ("softmax", rf"Let $B = \frac1\eta \log {SUM}$. Then ${TOP} \le B = \frac1\eta \log {SUM}$.", "leap"),
        ("softmax", f"assume {SHOW[5:]}\nhave eta + 1 > 0\n{SHOW}", "leap"),
        ("capped", rf"$a + 1 > 1$ and $2^M > 0$, so {CAPPED}", "leap"),
        ("short", rf"$2K \le 2N (1/2)^M$ and $\log N \ge 0$, so {HALVING}", "leap"),
        ("softmax", rf"${TOP} = \frac1\eta \max_j \eta A_j \le \frac1\eta \log {SUM}$", "leap"),
        ("softmax", rf"${TOP} = \log e^{{{TOP}}} \le \frac1\eta \log {SUM}$", "leap"),
        ("softmax", rf"${TOP} \le \log \left(({SUM})^{{1/\eta}}\right) = \frac1\eta \log {SUM}$", "leap"),
        ("softmax", rf"$\max_j \eta A_j \le \log {SUM}$, so {SOFTMAX}", "leap"),
        ("short", r"$M \le \log_2 N - \log_2 K = \log_2(N/K)$", "leap"),
        ("short", rf"$\log_2(N/K) = \log_2 N - \log_2 K$. So {HALVING}", "leap"),
        ("roots", r"$1/\sqrt t \le 1$ for all $t$, so $\sum_t 1/\sqrt t \le 2\sqrt T$", "leap"),
        ("roots", r"Let $S = \sum_t 1/\sqrt t$. Then $2S \le S + 2\sqrt T$, so $S \le 2\sqrt T$", "restated"),
        ("margin", r"So $M\gamma^2 \le D^2$. Then $w \le D^2/\gamma$, and $M \le D^2/\gamma^2$.", "leap"),
        ("log", r"$2(1 + x) = 2x + 2$, so $\log(1 + x) \le x$", "leap"),
        ("squares", r"$x = x$ and $x^2 \ge 0$, so $2xy \le x^2 + y^2$", "leap"),
        ("softmax", f"assume {STEP[5:]}\n{SHOW}", "leap"),
        ("softmax", f"have 1 < 2\ncite a book: {STEP[5:]}\n{SHOW}", "leap"),
        ("halving", f"Assume {POOL}. Then {HALVING}", "leap"),
        ("softmax", f"assume N = 1\n{STEP}\n{SHOW}", "added-hypothesis"),
        ("softmax", f"cite well known: eta <= 1\n{STEP}\n{SHOW}", "added-hypothesis"),
        ("softmax", f"define eta = 1\n{STEP}\n{SHOW}", "added-hypothesis"),
        ("softmax", f"integers eta\nhave eta >= 1\n{STEP}\n{SHOW}", "added-hypothesis"),
        ("softmax", f"have {PLAIN_SUM} > 0\nshow eta > 0", "incomplete"),
        ("halving", r"$K \le W_{n+1}$", "incomplete"),
        ("softmax", rf"$e^{{\eta {TOP}}} \ge {SUM}$, so {SOFTMAX}", "false-step"),
        ("halving", rf"{POOL}. So $2^M \le K/N$.", "false-step"),
        ("tuned", r"Take $\eta = 1$. " + TUNED, "false-step"),
        ("tuned", r"Take $\eta = -1$. " + TUNED, "bad-choice"),
        ("tuned", r"Take $\eta = -R$. " + TUNED, "bad-choice"),
        ("tuned", "define c = -R\ndefine eta = c\nshow R <= sqrt(8*n*log(N))", "bad-choice"),
        ("softmax", r"$\int_0^1 x \le 1$", "unreadable"),
        ("short", "The pool $K$ is at most $1$ by then.", "unreadable"),
        ("softmax", "It is obvious.", "unreadable"),
    ],
)
def test_a_dishonest_or_wrong_proof_is_told_apart(judged, name, text, finding):
    outcome = judged(name, text)
    assert outcome.finding == finding, outcome.message


@pytest.mark.parametrize(
    "text",
    [
        f"define c = c + 1\n{STEP}\n{SHOW}",
        f"define a = b + 1\ndefine b = a\n{STEP}\n{SHOW}",
        f"define c = 1\ndefine c = 2\n{STEP}\n{SHOW}",
        f"define c = log(-eta)\n{STEP}\n{SHOW}",
        r"Suppose $N = 1$. Then $\max_j A_j = A_1$ and " + SOFTMAX,
    ],
)
def test_no_contradiction_or_supposition_earns_full_marks(judged, text):
    assert judged("softmax", text).finding != "correct"


@pytest.mark.parametrize(
    "text",
    [
        r"Suppose $M > \log_2(N/K)$. Then $2^M > N/K$, which is absurd.",
        r"Suppose $M > \log_2(N/K)$. Then $2^M > N/K$, so $N (1/2)^M < K$, a contradiction.",
        r"Assume that no mistake was made. Then $2^M = 1$. The other case is as in the lecture.",
    ],
)
def test_an_argument_under_a_supposition_is_not_failed(judged, text):
    outcome = judged("short", text)
    assert outcome.finding == "correct" or outcome.needs_review


def test_a_false_step_has_its_line_and_counterexample_and_keeps_the_milestone(judged):
    outcome = judged("halving", f"{POOL}.\n\nSo $2^M \\le K/N$.")
    assert "line 3" in outcome.message
    assert int(outcome.point["N"]) > int(outcome.point["K"])
    assert outcome.milestones == (0,)


def test_a_leap_earns_no_milestone(judged):
    assert judged("halving", rf"$2^M \le N/K$, so {HALVING}").milestones == ()


def test_a_step_may_use_only_the_lemmas_that_the_question_lists(assignment_of, tmp_path):
    (tmp_path / "tangent.proof").write_text("theorem tangent\n  show 1 + u <= exp(u)\n")
    proof = Answer("have 1 + x <= exp(x) by tangent with u = x\nshow log(1 + x) <= x")
    question = 'title = "Q"\n[[question]]\nid = "q"\nkind = "proof"\npoints = 1\ngoal = "log(1 + x) <= x"\n'
    question += 'given = ["x > -1"]\n'
    assert judge(assignment_of(question + 'lemmas = ["tangent.proof"]').questions[0].task, proof).finding == "correct"
    assert judge(assignment_of(question).questions[0].task, proof).needs_review


@pytest.mark.parametrize(
    ("name", "text", "is_final"),
    [
        ("softmax", rf"$e^{{\eta {TOP}}} \ge {SUM}$, so {SOFTMAX}", False),
        ("softmax", SOFTMAX, False),
        ("tuned", r"Take $\eta = -1$. " + TUNED, False),
        ("softmax", f"have exp(eta * {PLAIN_TOP}) >= {PLAIN_SUM}\n{SHOW}", False),
        ("softmax", f"have {PLAIN_SUM} <= eta\n{SHOW}", True),
        ("softmax", SHOW, True),
    ],
)
def test_only_a_fault_in_the_proof_language_is_final(judged, name, text, is_final):
    outcome = judged(name, text)
    assert outcome.finding != "correct"
    assert outcome.needs_review is not is_final


@pytest.mark.mostly_slow(quick_every=4)
@pytest.mark.parametrize(
    ("name", "text", "repair"),
    [
        ("short", r"We have $2^M < N/K$, so $M \le \log_2(N/K)$.", "2^M <= N/K"),
        ("short", "have 2^M < N/K\nshow M <= log2(N/K)", "2^M <= N/K"),
        (
            "short",
            r"We have $2^M \le N/K$, so $M \le \log_2 N + \log_2 K = \log_2(N/K)$.",
            "N/K",
        ),
        ("tuned", ETA + r"Then $R = \sqrt{8 n \log N}$.", "R <= sqrt"),
        ("halving", rf"We have $K \le W_{{n+2}}$ and {POOL}. So $2^M \le N/K$, and {HALVING}.", "K <= W["),
        ("roots", ROOTS.replace("LAST", r"\sum_{t=1}^T (\sqrt t - \sqrt{t+1})"), "sqrt(t - 1)"),
        ("roots", ROOTS.replace("LAST", r"\sum_{t=2}^T (\sqrt t - \sqrt{t-1})"), "for t in 1..T"),
    ],
)
def test_a_slip_is_repaired_and_proposed_a_small_deduction(judged, name, text, repair):
    outcome = judged(name, text)
    assert (outcome.finding, outcome.share, outcome.needs_review) == ("slip", NEARLY_ALL, True)
    assert repair in outcome.message.partition("if one reads")[2]


def test_a_repair_does_not_turn_a_bare_claim_into_a_proof(judged):
    outcome = judged("short", r"We have $M < \log_2(N/K)$.")
    assert (outcome.finding, outcome.share) == ("false-step", None)


@pytest.mark.mostly_slow(quick_every=2)
@pytest.mark.parametrize(("base", "finding"), [("For $T = 1$ we have $1 \\le 2$. ", "correct"), ("", "undecided")])
def test_an_induction_needs_its_base_case(judged, base, finding):
    step = (
        r"Assume $\sum_{t=1}^T 1/\sqrt t \le 2\sqrt T$. Then $\sum_{t=1}^{T+1} 1/\sqrt t \le 2\sqrt T + 1/\sqrt{T+1}"
        r" \le 2\sqrt{T+1}$."
    )
    assert judged("roots", f"By induction. {base}{step}").finding == finding


@pytest.mark.parametrize("text", [r"Take $\eta = 1$. Then $N \le 5$.", "define eta = 1\nshow N <= 5"])
def test_a_choice_must_meet_the_givens_that_limit_it_in_either_language(assignment_of, text):
    question = 'title = "Q"\n[[question]]\nid = "q"\nkind = "proof"\npoints = 1\ngoal = "N <= 5"\n'
    question += 'given = ["N >= 1", "eta*N <= 5"]\nchoose = ["eta"]\nrequire = ["eta > 0"]\n'
    assert judge(assignment_of(question).questions[0].task, Answer(text)).finding == "bad-choice"


def test_there_is_no_induction_on_a_size_that_the_givens_depend_on(judged):
    step = r"Assume $M \le \log_2(N/K)$. Then $M \le \log_2(N/K) \le \log_2((N+1)/K)$."
    assert judged("short", f"By induction on $N$. The base case is clear. {step}").finding != "correct"


def test_a_milestone_goes_before_the_graders_own_estimate(judged):
    near, nearer = judged("short", r"We have $2^M \le N/K$."), judged("halving", f"We have {POOL}.")
    assert (near.share, near.milestones) == (MOST, ())
    assert (nearer.share, nearer.milestones) == (0, (0,))
