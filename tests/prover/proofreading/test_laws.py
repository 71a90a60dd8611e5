"""A line that is stated for all values of its letters serves at other terms, and no other line does."""

import pytest

from regretproof import proofread
from regretproof.language.latex.open_symbols import as_written
from regretproof.prover.proofreading.context import contexts
from regretproof.prover.proofreading.outline import outline


def premises(text, step=-1):
    return [as_written(each) for each in list(contexts(outline(text)).values())[step].task.premises]


@pytest.mark.parametrize(
    "text",
    [
        r"Suppose $\|\nabla h(x) - \nabla h(y)\| \le B\|x-y\|$ for all $x, y \in \mathbb{R}^d$. "
        r"Then $$\sum_{t=1}^T \|\nabla h(w_t) - \nabla h(u)\| \le B \sum_{t=1}^T \|w_t - u\|.$$",
        r"We use $\Gamma(1+z) = z\Gamma(z)$ for all $z$. So $$2\Gamma(\frac{t+2}{2}) = t\Gamma(\frac{t}{2}).$$",
        r"Recall that $(1+1/x)^x < e$ for $x > 0$. Hence $$(1 + \frac{1}{a+b})^{a+b} < e.$$",
        r"For every $p, q$, $d(p,q) \ge 2(p-q)^2$. Hence $$n\, d(\hat\mu, \mu) \ge 2n(\hat\mu - \mu)^2.$$",
    ],
)
def test_a_law_is_used_at_the_terms_of_a_step(text):
    step = proofread(text, 6).steps[-1]
    assert step.status == "follows" and step.needs[0].startswith("line 1:")


def test_a_line_that_no_word_quantifies_is_about_its_own_letters():
    assert "f(a) <= f(b)" not in premises(r"We have $f(x) \le f(y)$. Hence $$f(a) + 1 \le f(b) + 1.$$")


@pytest.mark.parametrize("law", [r"For all $x \ge 2$ we have $h(x) \ge x^2$.", r"Let $x \ge 2$. So $h(x) \ge x^2$."])
def test_a_law_keeps_its_range(law):
    assert "c >= 2 implies h(c) >= c^2" in premises(law + r" Hence $$h(c) + 1 \ge c^2 + 1.$$")


def test_a_result_serves_only_after_its_proof():
    step = r"So $$g(2a) + 1 \le 2a + 1.$$"
    text = rf"\begin{{lemma}} For all $x$, $$g(x) \le x.$$ \end{{lemma}} \begin{{proof}} {step} \end{{proof}} {step}"
    assert "g(2*a) <= 2*a" not in premises(text, 0) and "g(2*a) <= 2*a" in premises(text)
