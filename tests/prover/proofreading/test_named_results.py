"""A text that cites a result of the library by its usual name."""

import pytest

from regretproof import proofread
from regretproof.prover.proofreading.context import contexts
from regretproof.prover.proofreading.outline import outline

SAMPLE = r"Let $Y_1, \dots, Y_m$ be i.i.d. random variables in $[0, 1]$ with mean $\mu$. "
MEAN = r"\frac1m \sum_{i=1}^m Y_i - \mu"
SUM = r"\Pr\left[\sum_{t=1}^n X_t \ge s\right]"
CITED = {
    "markov": r"Let $Z \ge 0$. By Markov, $$\Pr[Z \ge 3] \le \mathbb{E}[Z] / 3.$$",
    "hoeffding": rf"{SAMPLE} By Hoeffding's inequality, $$\Pr[|{MEAN}| \ge \epsilon] \le 2 e^{{-2 m \epsilon^2}}.$$",
    "chebyshev": r"By Chebyshev, $$\Pr[|Z - \mathbb{E}[Z]| \ge 2] \le \mathrm{Var}(Z) / 4.$$",
    "azuma": r"Suppose $\mathbb{E}[X_t \mid \mathcal{F}_{t-1}] = 0$ and $|X_t| \le c$. By Azuma's inequality, "
    rf"$${SUM} \le \exp(-s^2 / (2 n c^2)).$$",
    "bernstein": r"Let $X_1, \dots, X_n$ be independent and centred, with $X_t \le b$, and let "
    rf"$V = \sum_{{t=1}}^n \mathbb{{E}}[X_t^2]$. By Bernstein, $${SUM} \le \exp(-s^2 / (2 (V + b s / 3))).$$",
    "chernoff": r"Let $X_1, \dots, X_n$ be independent with $X_i \in \{0, 1\}$, and let $S = \sum_{i=1}^n X_i$ and "
    r"$\mu = \mathbb{E}[S]$. For $0 < \delta \le 1$, by Chernoff, "
    r"$$\Pr[S \ge (1 + \delta) \mu] \le e^{-\mu \delta^2/3}.$$",
    "massart": r"Let $\sigma_1, \dots, \sigma_n$ be independent Rademacher variables, and let $|a_{j,t}| \le 1$. By "
    r"Massart's lemma, $$\mathbb{E}[\max_{1 \le j \le N} \sum_{t=1}^n \sigma_t a_{j,t}] \le \sqrt{2 n \log N}.$$",
    "pinsker": r"By Pinsker, $$(\sum_{i=1}^K |p_i - q_i|)^2 \le 2 \sum_{i=1}^K p_i \log\frac{p_i}{q_i}.$$",
}


@pytest.mark.mostly_slow(quick_every=8)
@pytest.mark.parametrize("name", CITED)
def test_a_cited_result_follows(name):
    assert proofread(CITED[name], 20).steps[-1].status == "follows"


@pytest.mark.slow
@pytest.mark.parametrize(("old", "new"), [("i.i.d. ", ""), ("-2 m", "-8 m")])
def test_a_name_does_not_make_up_for_a_hypothesis_or_a_constant(old, new):
    assert proofread(CITED["hoeffding"].replace(old, new), 1).steps[-1].status != "follows"


def worded(text):
    return [
        str(line.formula).split(" for ")[0] for line in outline(text) if line.is_worded and not line.is_an_introduction
    ]


@pytest.mark.parametrize(
    ("words", "facts"),
    [
        (r"be random variables in $[a, b]$ with mean $\mu$.", ["a <= X[i]", "X[i] <= b", "E(X[i]) = mu"]),
        ("be Rademacher variables.", ["X[i] in {-1, 1}", "E(X[i]) = 0"]),
        ("be a martingale difference sequence.", ["known(X[i], i)", "E[i - 1](X[i]) = 0"]),
        ("be random variables that are not centred.", []),
        (r"be random variables. Take a coin with mean $\mu$.", []),
        (r"be random variables, and let the noise be a Gaussian with mean $\mu$.", []),
        (r"be random variables whose sum has values in $[0, 1]$.", []),
        (r"be weights in $[0, 1]$ with mean $\mu$.", []),
    ],
)
def test_what_the_words_say_of_a_law(words, facts):
    assert worded(rf"Let $X_1, \dots, X_n$ {words} So $${SUM} \le 1.$$") == facts


def test_a_tail_bound_is_offered_the_independence_that_was_stated_before_other_lines():
    *_, context = contexts(outline(CITED["hoeffding"])).values()
    assert "independent(Y[i] for i in 1..m)" in map(str, context.task.premises)
