"""Which relations claim something. A claim that is taken for a definition would pass unchecked."""

import pytest

from regretproof.language.latex.open_symbols import as_written
from regretproof.prover.proofreading.context import contexts
from regretproof.prover.proofreading.outline import outline


def steps(text):
    return [line for line in outline(text) if not line.is_worded]


def premises_of_the_last(text):
    *_, context = contexts(outline(text)).values()
    return [as_written(each) for each in context.task.premises]


@pytest.mark.parametrize(
    "text",
    [
        r"Let $W_t$ be the total weight. After a round, $$W_{t+1} = W_t (1 - \eta F_t).$$",
        r"Let $W_t = \sum_{i=1}^N w_{t,i}$. So $$W_{T+1} \le W_1 c^T,$$ where $W_1 = N$.",
        r"The count is binomial, so that $\mathrm{Var}(X) = n q (1 - q)$.",
        r"We need the following inequality: $$e^x \le 1 + x + x^2.$$",
        r"The regret turns out to be $$R + 1 \le 2\sqrt{T}.$$",
        r"There is a sequence of losses such that $$R + 1 \ge c\sqrt{T}.$$",
        r"If for all $t$, $|x_t| \le 1$, $$R + 1 \le \sqrt{T}.$$",
        r"In the end every expert has $$M \le m.$$",
        r"Toss a coin. Its variance is $V = p(1 - p)$.",
        r"The weight of the best expert is $$v_{T+1} = (1 - \eta)^m.$$",
        r"Let $R$ be the regret. \begin{proof} In the end $$R = 2\sqrt{T}.$$ \end{proof}",
        r"For any vector: $\|u\|_1 \le \|u\|_2$.",
        r"Look at the loss. $$h''(x) = e^x (1 + x).$$",
        r"Let $p_i = w_i / W$. Clearly $\sum_{i=1}^N p_i = 1$.",
        r"\begin{definition} Put $D = a + b$. Note that $D \ge 2\sqrt{ab} + 1$. \end{definition}",
    ],
)
def test_a_claim(text):
    assert steps(text)[-1].role == "claim"


@pytest.mark.parametrize(
    "text",
    [
        r"Let $W_t$ be the total weight. $$W_t = \sum_{i=1}^N w_{t,i}$$",
        r"So $m \le 2 Y + 1$. Let $$\mu = a + b, \quad Y = a - b.$$",
        r"Then $$Z = \sum_{i=1}^n D_i, \quad D_i = M_i - M_{i-1}.$$",
        r"\section{A} $$x_{t+1} = x_t - g_t$$ \section{B} With momentum. $$x_{t+1} = x_t - g_t + c (x_t - x_{t-1})$$",
        r"Pick $\eta_t = \eta = 1/L$.",
        r"So $e^z \ge 1 + z$. Plugging in $z = a + b$ is all.",
        r"\begin{frame} Let $R(w) = w^2$. \end{frame} \begin{frame} Next comes $$R(w) = w \log w.$$ \end{frame}",
    ],
)
def test_a_definition(text):
    assert steps(text)[-1].role == "definition"


@pytest.mark.parametrize(
    "text",
    [
        r"Any prior will do: $\sum_{i=1}^N w_{1,i} = 1$.",
        r"It is strongly monotone if for all $x, y \in K$, $$(g(x) - g(y))(x - y) \ge m (x - y)^2.$$",
        r"Suppose there is a $u$ such that $$a u + b \ge 1.$$",
        r"Choose $n$ so that $$2 e^{-n a^2} + 1 \le c.$$",
        r"If $Z = a + b$ and one had $a b + 1 < 3/7$, we would be done.",
    ],
)
def test_a_supposition(text):
    assert steps(text)[-1].role == "supposition"


def test_what_a_proof_follows_is_a_result():
    assert [line.role for line in steps(r"So $$a + 1 \le c.$$ \textbf{Proof.} We have $a \le c - 1$.")] == [
        "result",
        "claim",
    ]


@pytest.mark.parametrize(
    ("text", "standing"),
    [
        (r"The weights: $a w + b = 1$.", "unmarked"),
        (r"Hence $a w + b = 1$.", "asserted"),
        (r"$$a w + b \le c \iff w \le (c - b)/a$$", "equivalent"),
    ],
)
def test_how_surely_it_is_claimed(text, standing):
    assert steps(text)[-1].standing == standing


def test_a_fact_about_an_optimum_is_in_doubt():
    assert "optim" in steps(r"At the optimum we have $$a (y - 1) + b = c.$$")[0].doubt


def test_an_abbreviation_reaches_back_to_its_first_use():
    text = r"So $$(a - b)^2 = d^2$$ and so $$d^2 + 1 \ge 1,$$ where $c = a + b$, $d = a - b$."
    first, *_ = contexts(outline(text)).values()
    assert "d = a - b" in map(as_written, first.task.premises)


def test_letters_that_are_introduced_anew_lose_their_old_range():
    old, claim = r"Suppose $X_i \in \{0, 1\}$. ", r"Then $$\sum_{i=1}^n X_i^2 \le n.$$"
    assert premises_of_the_last(old + claim)
    assert not premises_of_the_last(old + r"Let $X_1, \dots, X_n$ be random variables. " + claim)


@pytest.mark.parametrize(
    ("text", "readings"),
    [
        (r"$f\big(x - a\big) \le f^* + 1$", ["f(x - a) <= fstar + 1"]),
        (r"$\log \Gamma_H(2m) \le d$", ["log(Gamma[H](2*m)) <= d"]),
        (r"$I_{\{a \ge b\}} \le c$", ["(1 if a >= b else 0) <= c"]),
        (r"$P(\{X > a\} \bigcap \{Y > b\}) \le c$", ["Pr(X > a and Y > b) <= c"]),
        (r"$\max_x xy - x^2 \le c$", [r"‹\max _xxy-x^2› <= c"]),
        (r"$\mu_+ - \mu_- \in (0; 1)$", ["0 < mu_plus - mu_minus < 1"]),
        (r"$k = argmin_{i \in [N]} c_i$", ["k = argmin(c[i] for i in 1..N)"]),
        (r"$A(S)(x) \le 1$", ["A(S, x) <= 1"]),
        (r"Let $w_1 = (1/N, \dots, 1/N)$ and $v = w_t$.", ["w[1, i] = 1/N", "v = w[t]"]),
        (r"$$a \le (b + 1) [Requirement (2)] \\ \le c$$", ["a <= b + 1", "b + 1 <= c"]),
        (r"$$a \le b + 1 \\ (\text{since } b < c) \\ \le c + 1$$", ["a <= b + 1", "b + 1 <= c + 1", "b < c"]),
        (r"$$a \le c \, (b + 1)$$", ["a <= c*(b + 1)"]),
        (r"$a_1 + a_2 \dots + a_n \le n$", ["sum(a[k] for k in 1..n) <= n"]),
    ],
)
def test_calls_lists_and_margins(text, readings):
    assert [as_written(line.formula) for line in steps(text)] == readings


@pytest.mark.parametrize(
    "text",
    [
        r"The only solution of this equation is $$\beta = \frac{a - b}{a + b}.$$",
        r"This function has its maximum at $z = \log(1 + b) - 1$.",
        r"The choice of $J$ ensures that $m_J = s + 1$.",
        r"Hence $a + b \le c$ and $U = V + 1$.",
        r"\begin{lemma} The function satisfies $W(x) \le \log(x + 1)$. \end{lemma}",
    ],
)
def test_a_first_equation_that_is_put_forward_is_a_claim(text):
    assert steps(text)[-1].role in ("claim", "result")


@pytest.mark.parametrize(
    "text",
    [
        r"We define the map $h : A \to B$ as $$h(g) = \frac{g}{1 + \beta g}.$$",
        r"\begin{theorem} The sequence defined by $$F_t(x) = 2^t x$$ grows. \end{theorem}",
        r"$$T \buildrel \text{def}\over = a + b$$",
    ],
)
def test_what_is_set_up_is_a_definition(text):
    assert steps(text)[-1].role == "definition"


def test_an_order_of_growth_may_be_a_hypothesis():
    assert [each.role for each in steps(r"If $p = \Omega(n)$, then $q = O(1/n)$.")] == ["supposition", "claim"]


@pytest.mark.parametrize(
    "aside", [r"The claim is plain for $x = 0$. Next", r"We have for all $x < 0$ that $y > 0$. \section{On} Next"]
)
def test_what_is_said_in_passing_does_not_last(aside):
    assert not {"x = 0", "x < 0"} & {*premises_of_the_last(aside + r" $$x + y \le (x + y)^2.$$")}
