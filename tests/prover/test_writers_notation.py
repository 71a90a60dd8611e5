"""`check` binds a writer's notation and words to the problem. All texts are model-labelled."""

import pytest

from regretproof import check
from regretproof.language.plain.parser import parse_statement
from regretproof.prover.derivation import read_derivation
from regretproof.prover.proofreading.outline import outline

VOTES = (
    "M <= 3*(L[k] + log(N))",
    "N >= 1; T >= 1; 1 <= k <= N; w[1, i] = 1 for i in 1..N; M = sum(1 for t in 1..T if p[t] != y[t])"
    "; w[t+1, i] = w[t, i]*exp(-c[t, i]) for t in 1..T for i in 1..N; L[i] = sum(c[t, i] for t in 1..T) for i in 1..N",
    "N T k",
)
MARGIN = (
    "n <= 1/g^2",
    "n >= 1; u in reals(d); x[t] in reals(d) for t in 1..n; w[t] in reals(d) for t in 1..n+1; convex_set(K, d)"
    "; y[t]*dot(x[t], u) >= g for t in 1..n; y[t]*dot(w[t], x[t]) <= 0 for t in 1..n; convex(f, K); f(u) <= 1",
    "n d",
)
TAIL = ("Pr(X >= a) <= E(X)/a", "random(X); X >= 0; a > 0; 0 < delta < 1", "")
ROUNDS = (
    "E(sum(r[t, I[t]] for t in 1..n)) <= n",
    "n >= 1; p[t] in simplex(K) for t in 1..n; I[t] ~ p[t] for t in 1..n; known(z[t], t-1) for t in 1..n"
    "; r[t, i] <= 1 for t in 1..n for i in 1..K",
    "n K I",
)
CLASS = (
    "card(S[n]) >= 1",
    "subset(S[t], 1..N) for t in 1..n; jstar in S[1]; h[t, j] in {0, 1} for t in 1..n for j in 1..N",
    "n N jstar",
)
FAMILY = ("max(norm(v[i]) for i in 1..N) <= 1", "N >= 1; v[i] in reals(d) for i in 1..N", "N d")


def derivation(problem, text):
    goal, given, ints = problem
    return read_derivation(text, parse_statement(goal, given.split("; "), ints.split()), ints.split())


def claims(problem, text):
    read = derivation(problem, text)
    steps = [step for chain in (*read.chains, *read.remarks) for step in chain.steps]
    return [str(step.formula) for step in steps if step.kind == "claim"]


def checked(problem, text):
    goal, given, ints = problem
    return check(text, goal, given.split("; "), ints, timeout=3, lemmas=[])


@pytest.mark.parametrize(
    ("problem", "text", "last"),
    [
        (VOTES, r"$\#\text{ ours} \le 3(\ln N + \#\text{ hits of } k)$, $2^{\#\text{ hits of } k} > 0$", "2^L[k] > 0"),
        (VOTES, r"$Z_{us}^T \le (\ln N + C_k^T) \cdot 3$ and $C^T_k \le Z^T_{us}$", "L[k] <= M"),
        (VOTES, r"$err(A) \le 3(L_k + \ln N)$, so $err(A)/T \le 9$", "M/T <= 9"),
        (VOTES, r"$v_{t+1,i} = v_{t,i} e^{-c_{t,i}}$, so $v_{2,k} > 0$", "w[2, k] > 0"),
        (VOTES, r"$\sum_t c_{t,k} = \mathrm{cost}(h)$, so $\mathrm{cost}(h) \le T$", "sum(c[t, k] for t in 1..T) <= T"),
        (VOTES, r"$2 Z_{us} \le 3(L_k + \ln N)$", "None"),  # no meaning is made up to fit a factor
        (VOTES, r"$w_{t,k} c_k \le 1$", "w[t, k]*c[t, k] <= 1 for t in 1..T"),
        (VOTES, r"$L_k(T) \le T$", "L[k] <= T"),
        (VOTES, r"$L_{\mathcal{D},h}(k) \le T$", "L[k] <= T"),
        (VOTES, r"\[ M \le T \] \[ + N \]", "M <= T + N"),
        (VOTES, r"\begin{align} M &\le M + 1 \\ &\vdots \\ &\le M + T \end{align}", "M <= M + T"),
        (MARGIN, r"$y (x \cdot u) \ge g$", "y[t]*dot(x[t], u) >= g for t in 1..n"),
        (MARGIN, r"$\|w_t\| \le \|x_t\|$", "norm(w[t]) <= norm(x[t]) for t in 1..n"),
        (MARGIN, r"When $(x_t \cdot w_t) y_t \le 0$, we move. So $\|w_t\| \le t$.", "norm(w[t]) <= t for t in 1..n"),
        (MARGIN, r"For $z \in K$, $\|z - u\| \ge 0$.", "z in K implies norm(z - u) >= 0"),
        (MARGIN, r"$f(z) \le \|z\|$", "f(z) <= norm(z)"),
        (MARGIN, r"$x_t \in [0, 1]^d$", "0 <= x[t, i] <= 1 for t in 1..n for i in 1..d"),
        (MARGIN, r"$\|\Pi_K(a) - b\| \ge 0$, and $ab \le 1$", "a*b <= 1"),
        (MARGIN, r"$\|a + b\| \le \|a\|$", "norm(a + b) <= norm(a)"),
        (MARGIN, r"$v_{t+1} = w_t + x_t$, so $\|v_{t+1}\| \le 1$", "norm(w[t] + x[t]) <= 1 for t in 1..n"),
        (MARGIN, r"Write $\nabla_t$ for $\nabla f(x_t)$. So $\nabla_t = 0$.", "grad(f, x[t]) = 0 for t in 1..n"),
        (MARGIN, r"Denote $\|w_t - u\|$ by $d_t$. So $d_1 \le d$.", "norm(w[1] - u) <= d"),
        (VOTES, r"Let $M_t = \sum_{s=1}^t p_s$. So $M_T \le M$.", "sum(p[s] for s in 1..T) <= M"),
        (VOTES, r"$w_{T,i_0} \le 1$", "w[T, i0] <= 1 for i0 in 1..N"),
        (VOTES, r"$w_i \gets w_i e^{-c_i}$", "w[t + 1, i] = w[t, i]*exp(-c[t, i]) for i in 1..N for t in 1..T"),
        (VOTES, r"For $t = 1$ to $T$ we have $p_t \le 1$.", "p[t] <= 1 for t in 1..T"),
        (VOTES, r"$w_k^{final} \le 1$", "w[T + 1, k] <= 1"),
        (VOTES, r"The total weight obeys $Z_{end} \le N$.", "sum(w[T + 1, i] for i in 1..N) <= N"),
        (VOTES, r"$Q_{B_i} = \sum_t c_{t,i}$, so $Q_{B_k} \le T$", "sum(c[t, k] for t in 1..T) <= T"),
        (VOTES, r"$\sum_{t=1}^T b_t \le T$", "sum(b[t] for t in 1..T) <= T"),
        (VOTES, r"On $u \in [0, 1]$, $u^2 \le u$. Put $u = 1/N$. So $M \le T$.", "M <= T"),
        (MARGIN, r"$\mbox{\boldmath $x$}_t \cdot u \le 1$", "dot(x[t], u) <= 1 for t in 1..n"),
        (MARGIN, r"Let $R(x) = \|x\|^2$. Then $R(u) \le R(w_1)$.", "norm(u)^2 <= norm(w[1])^2"),
        (MARGIN, r"$\|x_{1:n}\| \le n$", "norm(sum(x[s] for s in 1..n)) <= n"),
        (MARGIN, r"$w_{t+1/2} = w_t + u$, so $w_{t+1/2}^2 \le 1$", "norm(w[t] + u)^2 <= 1 for t in 1..n"),
        (VOTES, r"Let $f(a, b) = a - b$. So $f(b, a) \le 1$.", "b - a <= 1"),
        (VOTES, r"$\forall t, i\; w_{t,i} > 0$", "w[t, i] > 0 for i in 1..N for t in 1..T"),
        (VOTES, r"$w_1 = (1, \dots, 1)$", "w[1, i] = 1 for i in 1..N"),
        (VOTES, r"$M \le T$ \[ \le 2T \]", "T <= 2*T"),
        (TAIL, r"Let $A$ be the event that $X > a$. So $P(A) \le 1$.", "Pr(X > a) <= 1"),
        (TAIL, r"Let $\sigma^2 = Var(X)$. So $\sigma \ge 0$.", "sqrt(Var(X)) >= 0"),
        (("R <= 1", "R = a - b", ""), r"$C_{us} - C_{top} \le 1$, and $C_{top} \ge 0$", "b >= 0"),
        (MARGIN, r"$\max_l \| x_l \| \le 1$", "max(norm(x[l]) for l in 1..n) <= 1"),
        (CLASS, r"$h^* \in S_t$", "jstar in S[t] for t in 1..n"),
        (CLASS, r"$\{h \in S_1 : h(x_1) = 1\} \subseteq S_n$", "subset({j for j in S[1] if h[1, j] = 1}, S[n])"),
        (TAIL, r"$X \ge a \iff 2X \ge 2a$", "(X >= a implies 2*X >= 2*a) and (2*X >= 2*a implies X >= a)"),
        (TAIL, r"$\{X > a\} \subset \{X > 0\}$", "(1 if X > a else 0) <= (1 if X > 0 else 0)"),
        (TAIL, r"$0 \le \inf_{s > 0} e^{-sa}$", "0 <= inf(exp(-s*a) for s in reals if s > 0)"),
        (FAMILY, r"$\sup_{v \in V} \sum_{j=1}^d v_j \le |V|$", "max(sum(v[i, j] for j in 1..d) for i in 1..N) <= N"),
        (TAIL, r"$E[Z] \ge 0$ for $Z \ge 0$", "Pr(Z >= 0) = 1 implies E(Z) >= 0"),
        (TAIL, r"$P(x \ge a) \le 1$", "Pr(X >= a) <= 1"),
        (TAIL, r"$\int_a^\infty x f(x) dx \ge a \int_{x \ge a} f(x) dx$", "E((1 if a <= X else 0)*X) >= a*Pr(X >= a)"),
        (TAIL, r"Let $\mathcal{E} = \{X < a\}$. Then $P(\mathcal{E}^c) \le 1$.", "Pr(not X < a) <= 1"),
        (TAIL, r"With probability at least $1 - \delta$, $X \le a$.", "Pr(X <= a) >= 1 - delta"),
        (TAIL, r"So $X > a$ has chance $\le \delta$.", "Pr(X > a) <= delta"),
        (TAIL, r"With probability $1 - \delta$ all is well. So $X \le a$.", "X <= a"),
        (ROUNDS, r"$E[r_{t,I_t} \mid I_1, \dots, I_{t-1}] \le 1$", "E[t - 1](r[t, I[t]]) <= 1 for t in 1..n"),
        (ROUNDS, r"$E[r_{t,I_t} \mid z_t] \le 1$", "E[t - 1](r[t, I[t]]) <= 1 for t in 1..n"),
        (ROUNDS, r"$H_t = (I_1, \dots, I_{t-1})$, $E[z_t | H_t] \le 1$", "E[t - 1](z[t]) <= 1 for t in 1..n"),
        (ROUNDS, r"$z(\tilde{t}) \le z(t^*)$", "z[ttilde] <= z[tstar] for tstar in 1..n for ttilde in 1..n"),
        (ROUNDS, r"$E[\sum_{t=1}^n g(t)] \le 2n$", "E(sum(r[t, I[t]] for t in 1..n)) <= 2*n"),
    ],
)  # fmt: skip
def test_it_is_read_in_the_problems_terms(problem, text, last):
    assert claims(problem, text)[-1] == last


def test_a_named_event_limits_what_depends_on_the_outcome():
    text = r"Let $G = \{X < w\}$. Take $w = a/2$. On the good event, $X \le 2a$ and $a > 0$."
    assert [[*map(str, step.assumptions)] for step in derivation(TAIL, text).steps[-2:]] == [["X < a/2"], []]


def test_what_a_lemma_supposes_ends_with_its_proof():
    text = r"\begin{lemma} If $T > 5$ then $T > 4$. \end{lemma} \begin{proof} $T > 3$ \end{proof} So $T > 0$."
    assert [len(step.assumptions) for step in derivation(VOTES, text).steps[-2:]] == [1, 0]


def test_a_test_in_an_algorithm_holds_only_in_its_box():
    text = r"\begin{algorithmic} \FOR{$t = 1$ \TO $T$} \IF{$p_t \ne y_t$} \STATE $y_t = 1 - p_t$"
    text += r" \end{algorithmic} $p_t < 2$"
    assert claims(VOTES, text) == ["p[t] != y[t] implies y[t] = 1 - p[t] for t in 1..T", "p[t] < 2 for t in 1..T"]


def test_a_theorem_under_a_bold_title_is_announced():
    text = "**Theorem.** $M \\le T$.\n\n**Proof.** $M \\le 2T$."
    assert [chain.announced for chain in derivation(VOTES, text).chains] == [True, False]


@pytest.mark.parametrize(
    "aside",
    [
        r"Let $S \subseteq \mathbb{R}^9$.",
        "Here $m$ = rounds so far.",
        r"We bound $P(X \ge a)$.",
        r"Fix $g : A \to B$.",
        "Unlike $a = 2$, this is general.",
        "```\nfor t = 1..n:\n  w = w + x\n```\n",
    ],
)
def test_what_claims_nothing_keeps_no_proof_from_passing(aside):
    assert checked(("a <= a + 1", "random(X); a > 0", ""), rf"{aside} Clearly $a \le a + 1$.")


@pytest.mark.parametrize(
    ("text", "status", "reading"),
    [
        (r"Recall $e^z \le 1 + z + z^2$.", "proved", "-1/2 <= z <= 1/2 implies exp(z) <= 1 + z + z^2"),
        (r"Recall $e^z \le 1 + z + z^2$ for all $z$.", "unknown", "exp(z) <= 1 + z + z^2"),
        (r"Recall $e^z \le 1 + z$.", "unknown", "exp(z) <= 1 + z"),
        (r"By $\sum_{t=1}^n b_t \ge 0$.", "proved", "(b[t] > 0 for t in 1..n) implies sum(b[t] for t in 1..n) >= 0"),
        (r"When we err, $W_t \le 1$.", "proved", "p[t] != 0 implies W[t] <= 1 for t in 1..n"),
        (r"When we err, $W_t \le 1$. In the other rounds $W_t < 2$.", "unknown", "W[t] < 2 for t in 1..n"),
    ],
)
def test_a_condition_left_to_the_reader_is_shown_in_the_reading(text, status, reading):
    given = "n >= 1; M = sum(1 for t in 1..n if p[t] != 0); W[t] = (1 if p[t] != 0 else 2) for t in 1..n"
    step = checked(("M <= n", given, "n"), text).steps[-1]
    assert (step.status, step.reading) == (status, reading)


def test_a_guessed_meaning_neither_hides_a_false_step_nor_calls_one_false():
    problem = ("R <= 2*a", "a > 0; R = a", "")
    assert checked(problem, r"$C_{me} \le a$, so $C_{me} \le 2a$.")
    result = checked(problem, r"We have $C_{me} \le a/2$, so $C_{me} \le 2a$.")
    assert result.status == "unknown" and "is taken to be R" in result.message


def test_an_assignment_is_not_called_false():
    assert checked(("a <= a + 1", "a > 0", ""), r"We have $a \gets a + 1$.").status == "unknown"


def test_a_letter_under_an_expectation_is_no_constant():
    assert checked(TAIL, r"$E[Z^2] = (E[Z])^2$").steps[0].status != "proved"


def test_the_function_of_an_example_is_not_that_of_the_next_lemma():
    text = r"\begin{itemize} \item Let $f(x) = x^2$. \end{itemize} \begin{lemma} $f(a) \le 2 f(b)$ \end{lemma}"
    assert "^2" not in str(outline(text)[-1].formula)


def test_a_sum_whose_body_lacks_its_index_may_be_shown_a_slip():
    (step,) = derivation(VOTES, r"We have \[ \sum_{s=1}^t (p_s + 1) = t + \sum_{s=1}^t p_t. \]").steps
    assert "lacks its index" in step.doubt and step.hedges is not None and step.needs_a_repair
