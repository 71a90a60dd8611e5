"""What the words of a derivation make of its formulas, and what earns `proved`."""

import sys
from pathlib import Path

import pytest

from regretproof.errors import ContradictionError
from regretproof.language.plain.parser import parse_statement
from regretproof.prover.decide import decide_step
from regretproof.prover.derivation import check_derivation, judging, ledger, read_derivation

sys.path.append(str(Path(__file__).parents[2] / "benchmarks"))
import corpora
import derivations

INTS = ["N", "n"]
CORPUS = [entry for path in corpora.DERIVATIONS for entry in corpora.load(path)]
TESTED = [entry for entry in CORPUS if entry.get("tested", "plain" in entry and not entry.get("slow"))]
SETTING = ["a + b + c >= 0", "W[t] > 0 for t in 1..n", "0 <= z[t, j] for t in 1..n for j in 1..N"]


def judged(text, goal, given=(), parameters=(), ints=INTS):
    return check_derivation(read_derivation(text, parse_statement(goal, given, ints), ints, parameters))


def readings(text):
    steps = read_derivation(text, parse_statement("a <= c", SETTING, INTS), INTS).steps
    return [str(step.equation or step.formula or step.fault) for step in steps]


@pytest.mark.mostly_slow(quick_every=6)
@pytest.mark.parametrize("entry", TESTED, ids=lambda entry: entry["id"])
def test_a_derivation_gets_its_label(entry):
    result = judged(entry["latex"], entry["goal"], entry["given"], entry.get("parameters", ()), entry["ints"])
    assert derivations.outcome_of(result, entry) == "right", result.message


STEPS = {
    r"$a \le b$, with equality iff $a = 0$.": ["a <= b"],
    "> $$\n> a \\le b\n> $$": ["a <= b"],
    r"$a$ $\le$ $b$": ["a <= b"],
    r"\[ (a \le b) \implies (b \le c) \]": ["a <= b", "b <= c"],
    r"\[ a \le b \quad \text{(Jensen)} \quad \le c \qquad (1) \]": ["a <= b", "b <= c"],
    r"\[ a \le b \text{ Jensen} \]": ["a <= b"],
    r"\[ a \le b \quad \text{by Jensen} \quad b \le c \]": ["a <= b", "b <= c"],
    r"\[ a \le b \quad \text{since } 0 \le 1 \]": ["a <= b"],
    r"\[ a \le b \qquad -b \le c \]": ["a <= b", "-b <= c"],
    r"\begin{align} a &\le b \\ &\quad - 1 \le c \end{align}": ["a <= b - 1", "b - 1 <= c"],
    r"\begin{align} a &\le b + \\ & + 1 \end{align}": ["a <= b + 1"],
    r"\[ a \le_{(1)} \fbox{$b$} \eqno(3) \]": ["a <= b"],
    r"$\text{LHS} \le b \le RHS$": ["a <= b", "b <= c"],
    r"$a, b \ge 0$, $a \in \mathbb{R}$ and $c \in (0, 1]$": ["a >= 0 and b >= 0", "0 < c <= 1"],
    r"$W_t \le W_{t-1}$ for $t \ge 2$": ["W[t] <= W[t - 1] for t in 2..n"],
    r"$z_t(j) \le 1$": ["z[t, j] <= 1 for j in 1..N for t in 1..n"],
    r"\[ a + b =: S \le 3 \]": ["S = a + b", "a + b <= 3"],
    r"Let $f(x) = x^2 + x$. Then $f(a) \le 1$.": ["f[x] = x^2 + x", "a^2 + a <= 1"],
    r"$\text{Loss} := a + b$, so $2\,\text{Loss} \le 3$": ["Loss = a + b", "2*(a + b) <= 3"],
    r"Let $x = a$. $x \le 1$. Now let $x = b$. $x \le 1$.": ["x = a", "a <= 1", "x = b", "b <= 1"],
    r"Let $x = a$. So $x = b$.": ["x = a", "a = b"],
    r"$a \le (b$, $b \le c$": ["a <= b", "b <= c"],
    "$a \\le b\n\n$b \\le c$": ["line 1, column 1: this $ has no closing $", "b <= c"],
    r"a \le b and $b \le c$": ["a <= b", "b <= c"],
    r"it \le b and $b \le c$": ["line 1, column 4: this relation stands outside $...$", "b <= c"],
    r"\[ a \le b \\ (1 + a) \]": [r"line 1, column 15: did not expect \\ here"],
    r"$a \nleq b$": ["line 1, column 2: a bracket is not closed, or a relation sign is unknown"],
}


@pytest.mark.parametrize("text", STEPS)
def test_a_text_is_cut_into_these_steps(text):
    assert readings(text) == STEPS[text]


def test_later_steps_are_judged_but_never_from_a_false_one():
    result = judged("So $x \\le 0$.\nSo $2x \\le 0$.\n$x \\le x + 1$", "x <= x + 1", ["x >= -1"])
    assert [(step.line, step.status) for step in result.steps] == [(1, "refuted"), (2, "refuted"), (3, "proved")]
    assert result.status == "refuted" and result.counterexample["x"] > 0


def test_a_chain_that_mixes_directions_concludes_nothing():
    result = judged(r"$x \le x + 2 \ge x + 1$", "x <= x + 1")
    assert result.status == "incomplete" and "mixes" in result.message


def test_a_chain_through_an_empty_range_concludes_nothing():
    given = ["a <= p[i] <= b for i in 1..N"]
    assert judged(r"$a \le p_i \le b$", "a <= b", given).status == "incomplete"


def test_a_weak_chain_does_not_reach_a_strict_goal():
    assert judged(r"$\log(1 + x) \le x$", "log(1 + x) < x", ["x > 0"]).status == "incomplete"
    assert judged(r"$\log(1 + x) < x$", "log(1 + x) <= x", ["x > 0"]).status == "proved"


def test_an_identity_is_not_reached_by_another():
    goal = "(a + b)^2 = a^2 + 2*a*b + b^2"
    assert judged("$(a + b)^2 = (a + b)^2$, $ab = ba$", goal).status == "incomplete"
    assert judged("$(a + b)^2 = a(a + b) + b(a + b) = a^2 + b^2 + 2ab$", goal).status == "proved"


def test_a_goal_must_be_defined_to_be_reached():
    assert judged("$x \\le x + 1$", "x + 0/x <= x + 1").status == "incomplete"


@pytest.mark.parametrize(
    "text",
    [
        r"It is not true that $N \le 0$.",
        r"$\log N/n \le \log N - \log n$",
    ],
)
def test_a_step_that_may_be_meant_otherwise_is_not_refuted(text):
    given = ["N >= 2", "n >= 1", "W[t+1] <= W[t] for t in 1..n"]
    assert [step.status for step in judged(text, "log(N) >= 0", given).steps] == ["unknown"]


def test_a_membership_in_a_sentence_is_listed_only_if_it_fails():
    text = r"Since $x \in [0, 1]$, $x^2 \le 4$."
    assert [step.status for step in judged(text, "x^2 <= 4", ["0 <= x <= 1"]).steps] == ["proved"]
    assert [step.status for step in judged(text, "x^2 <= 4", ["0 <= x <= 2"]).steps] == ["refuted", "proved"]


def test_a_proviso_is_a_step_if_it_is_given_and_an_assumption_if_not():
    text = r"$x^2 \le x$ for $x \le 1$."
    given = judged(text, "x^2 <= x", ["0 <= x <= 1"])
    assert (given.status, [step.reading for step in given.steps]) == ("proved", ["x^2 <= x", "x <= 1"])
    added = judged(text, "x^2 <= x", ["0 <= x <= 2"])
    assert (added.status, [step.reading for step in added.steps]) == ("incomplete", ["x <= 1 implies x^2 <= x"])


@pytest.mark.parametrize(
    "text",
    [
        r"To prove the bound, note $\log(1 + x) \le x$. Also $x > 0$.",
        r"In this case $\log(1 + x) \le x$, and $x > 0$.",
        r"\begin{problem} $\log(1 + x) \le x$ and $x > 0$ \end{problem}",
        r"$x > 0$ gives what we wanted to show: $\log(1 + x) \le x$.",
    ],
)
def test_ordinary_prose_does_not_take_a_conclusion_away(text):
    assert judged(text, "log(1 + x) <= x", ["x > 0"]).status == "proved"


def test_a_relation_in_words_does_not_shift_the_number_of_a_bad_step():
    assert judged(r"As $x$ is less than $x + 1$, $x \le 0$.", "x <= x + 1").first_bad_step == 1


def test_a_definition_must_have_a_value():
    assert judged(r"Let $S = \log x$.", "x <= x + 1").status == "undefined"


def test_a_function_must_have_a_value_somewhere():
    def status(body):
        return judged(f"Let $f(u) = {body}$.", "x <= x + 1").steps[0].status

    assert [status(r"1/u^2"), status(r"\log(-u^2)"), status(r"u \log x")] == ["proved", "unknown", "undefined"]


def test_a_name_with_sequences_in_brackets_stands_only_for_those():
    given = ["p[i] > 0 for i in 1..N", "q[i] > 0 for i in 1..N"]
    result = judged(r"Let $H(p) = \sum_i p_i$. Then $H(p) \ge 0$ and $H(q) \ge 0$.", "N <= N + 1", given)
    assert [step.status for step in result.steps] == ["proved", "proved", "unknown"]


def test_a_proved_goal_rests_only_on_what_the_kernel_concluded(monkeypatch):
    concluded = []

    def watched(problem, claim, timeout, lemmas, known, unproved):
        assert not unproved and set(known) <= set(concluded) and len(known) <= 20
        verdict = decide_step(problem, claim, timeout, lemmas, known)
        concluded.extend([claim] * (verdict.status == "proved"))
        return verdict

    monkeypatch.setattr(ledger, "decide_step", watched)
    text = "$x" + "".join(rf" \le \log(e^x + {k})" for k in range(1, 40)) + "$"
    result = judged(text, "x <= log(exp(x) + 39)")
    assert result.status == "proved" and result.goal in concluded


def test_the_goal_is_not_pursued_after_a_false_step(monkeypatch):
    monkeypatch.setattr(judging, "reaches", None)
    assert judged("$x \\le 0$", "x <= x + 1").status == "refuted"


def test_the_problem_settles_how_far_the_argument_of_cosh_reaches():
    problem = parse_statement("exp(a*x) >= 0")
    assert str(read_derivation(r"$\cosh a x \ge 1$", problem).steps[0].formula) == "cosh(a*x) >= 1"


TUNING = "R <= 2*G", ["G > 0", "R <= G^2*eta + 1/eta", "eta > 0"]


def test_a_parameter_may_be_chosen_only_if_it_is_left_free():
    text = r"\[ R \le G^2\eta + 1/\eta = 2G \quad (\text{take } \eta = 1/G) \]"
    assert judged(text, *TUNING, parameters=["eta"]).status == "proved"
    assert judged(text, *TUNING).status == "unknown"


def test_a_second_choice_is_not_a_false_step():
    text = r"Try $\eta = 1$. Instead take $\eta = 1/G$. Then $R \le G^2\eta + 1/\eta = 2G$."
    assert judged(text, *TUNING, parameters=["eta"]).status == "unknown"


def test_a_choice_cannot_smuggle_in_a_hypothesis():
    result = judged(r"Take $\eta = 1$. Then $G \le 1$.", "0 <= 1 - G", ["G > 0", "eta*G <= 1"], parameters=["eta"])
    assert [step.status for step in result.steps] == ["refuted", "unknown"]
    assert judged(r"Take $\eta = 1/R$.", *TUNING, parameters=["eta"]).steps[0].status == "unknown"
    assert judged(r"Take $n = G/2$.", "G >= 0", ["G >= 2", "n >= 1"], parameters=["n"]).steps[0].status == "unknown"


def test_givens_that_contradict_each_other_prove_nothing():
    with pytest.raises(ContradictionError):
        judged("$x > 1$", "x > 1", ["x > 1", "x < 0"])


HALVED = "W[n+1] <= N*(1/2)^n", ["N >= 1", "n >= 0", "W[1] = N", "W[t+1] <= W[t]/2 for t in 1..n"]
SIGNED = "abs(p - y) = 1 - p*y", ["-1 <= p <= 1", "y in {-1, 1}"]
MISTAKES = "M <= log2(N)", ["N >= 1", "2^M <= N"]
LARGEST = "max(A[j] for j in 1..N) >= A[1]", ["N >= 1"]
PER_ROUND = "W[1] >= 0", ["W[1] = 4", "m[t] in {0, 1} for t in 1..n", "W[t+1] <= W[t]*(1/2)^m[t] for t in 1..n"]
HABITS = [
    (HALVED, "proved", r"For $t = 1$, $W_t = N$. Step: $W_{t+1} \le W_t/2$. So $W_{n+1} \le N 2^{-n}$."),
    (HALVED, "refuted", r"For $t = 1$, $W_t = N$. In general $W_t = N$."),
    (HALVED, "unknown", r"Base case ($t = 1$): $W_t \le N$. Also $W_t = N$."),
    (HALVED, "refuted", r"For $n = 0$, $W_{n+1} = N$. Inductive step: $W_{n+1} = N$."),
    (HALVED, "unknown", r"For $n = 0$, $W_{n+1} = N$. Also $W_{n+1} = N$."),
    (HALVED, "unknown", r"For $n = 0$ this is trivial. Next $W_{n+1} = N$. If $n > 5$, $N \ge 1$."),
    (HALVED, "unknown", r"For $n = 0$, $W_{n+1} = N$. For $n = 1$, $W_{n+1} \le N/2$. Also $W_{n+1} \le N/2$."),
    (HALVED, "unknown", r"For $t = 1$ this is trivial. Next $W_t = N$."),
    (HALVED, "proved", r"For $n = 0$, $n < 1$. So $W_{n+1} = N$. In general $W_{n+1} \le N 2^{-n}$."),
    (SIGNED, "proved", r"If $y = 1$, $|p - y| = 1 - py$. If $y = -1$, $y < 0$. So $|p - y| = 1 + p = 1 - py$."),
    (SIGNED, "unknown", r"If $y = 1$, $y > 0$. If $y = -1$, $y < 0$. In both cases $|p - y| = 1 + p$."),
    (SIGNED, "unknown", r"\begin{itemize} \item If $y = 1$, $y > 0$. \item Else $y < 0$. \end{itemize} So $y = -1$."),
    (PER_ROUND, "proved", r"If $2m_t > 1$, then $m_t \ge 1$. Otherwise $m_t \le 0$. Always $W_1 \ge 0$."),
    (PER_ROUND, "refuted", r"If $2m_t > 1$, then $m_t \ge 1$. In every round $m_t \ge 1$."),
    (PER_ROUND, "refuted", r"If $2m_t > 1$, then $m_t \ge 1$. For $t \in [n]$, $m_t \ge 1$."),
    (MISTAKES, "incomplete", r"$N \ge 2^M - 1$. Now take logarithms."),
    (MISTAKES, "incomplete", r"$2^M \le N$. Now take logarithms."),
    (MISTAKES, "proved", r"So $M$ is at most $\log_2 N$."),
    (MISTAKES, "incomplete", r"We want to show that $M$ is at most $\log_2 N$. Now $N > 0$."),
    (MISTAKES, "proved", r"We make at most $5$ errors, as $N$ is at least $1$. $M \le \log_2 N$."),
    (MISTAKES, "unknown", r"We make at most $5$ errors, as $N$ is at least $2$. $M \le \log_2 N$."),
    (MISTAKES, "unknown", r"$\log_2 3 \approx 1.7$ and $M \le \log_2 N$."),
    (SIGNED, "proved", r"$y = 1$: $|p - y| = 1 - p = 1 - py$. $y = -1$: $|p - y| = 1 + p = 1 - py$."),
    (SIGNED, "incomplete", r"$y = 1$: $|p - y| = 1 - p = 1 - py$."),
    (SIGNED, "unknown", r"So $y = 1$: $|p - y| = 1 - p$."),
    (SIGNED, "refuted", r"So $y = 1$. Hence $|p - y| = 1 - p$."),
    (SIGNED, "unknown", r"If the outcome is positive, $|p - y| = 1 - p$."),
    (SIGNED, "unknown", "If the outcome is positive, $py \\le 1$.\n\nAlways $|p - y| = 1 - p$."),
    (SIGNED, "refuted", r"If we expand, $|p - y| = 1 - p$."),
    (PER_ROUND, "proved", r"For $m_t = 1$, $W_{t+1} \le W_t/2$. Always $W_1 \ge 0$."),
    (PER_ROUND, "incomplete", r"Each time it errs, $W_{t+1} \le W_t/2$."),
    (PER_ROUND, "unknown", r"Each time it errs, $W_1 \le 0$."),
    (PER_ROUND, "refuted", r"In every round $W_{t+1} \le W_t/2$."),
    (LARGEST, "proved", r"Pick $k$ with $A_k = \max_j A_j$. Then $A_k \ge A_1$."),
    (LARGEST, "unknown", r"Reorder so that $A_1 \ge A_j$ for all $j$."),
    (MISTAKES, "proved", r"$M \le \log_2 N$. For example, $N = 8$ gives $M \le 3$."),
    (MISTAKES, "proved", r"\sout{$M \le 0$} ~~$M \le 1$~~ so \iffalse $M \le 2$ \fi $M \le \log_2 N$."),
    (MISTAKES, "unknown", r"Suppose not. Then $2^M > N$."),
    (MISTAKES, "unknown", r"Assume $M \le \log_2 N$. Then $0 \le N$, which is true."),
    (MISTAKES, "unknown", r"$M \le \log N$"),
    (MISTAKES, "refuted", r"$M \le \log_2 N \le \log N$"),
    (LARGEST, "proved", r"Let $k$ be the best expert. Then $\max_j A_j = A_k \ge A_1$."),
    (LARGEST, "unknown", r"Let $k$ be the first expert to err. Then $\max_j A_j = A_k$."),
    (LARGEST, "unknown", r"WLOG the first is the largest, so $\max_j A_j = A_1$."),
]


@pytest.mark.mostly_slow(quick_every=5)
@pytest.mark.parametrize(("problem", "status", "text"), HABITS)
def test_instances_cases_and_conditions_in_words(problem, status, text):
    result = judged(text, *problem)
    assert result.status == status, result.message
