"""Short texts with the slips that people make, and true ones that look like them."""

import pytest

from regretproof import proofread
from regretproof.prover.proofreading.context import contexts
from regretproof.prover.proofreading.outline import outline


def last_step(text):
    return proofread(text, 6).steps[-1]


def premises_of_the_last(text):
    *_, context = contexts(outline(text)).values()
    return [str(each) for each in context.task.premises]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (
            r"Hence $$R \le \frac{c}{\eta} + \eta \sum_{t=1}^T \|g_t\|^2 = \frac{c}{\eta} + \eta T G^2.$$",
            "`=` should be `<=`",
        ),
        (
            r"Hence $$R \le \frac{c}{\eta} + \eta \sum_{t=1}^T \ell_t^2 = \frac{c}{\eta} + \eta T.$$",
            "`=` should be `<=`",
        ),
        (r"Hence $$R \le \frac{c}{\eta} + \eta \sum_{t=1}^T \|g_t\|^2 \le \frac{c}{\eta} + \eta T G.$$", "square"),
        (r"So $$\Pr[\exists i \in [K]: X_i \ge u + v] \le \sum_{i=1}^K \Pr[X_i \le u + v].$$", "should be"),
    ],
)
def test_a_slip_is_mended(text, words):
    step = last_step(text)
    assert step.status == "suspect" and words in step.repair


def test_an_inequality_that_is_quoted_with_too_wide_a_range_is_flagged():
    assert last_step(r"For all $x > 0$, we have $e^x \le 1 + x + x^2$.").status == "suspect"
    assert last_step(r"We have $e^x \le 1 + x + x^2$.").status == "follows"


@pytest.mark.parametrize(
    "text",
    [
        r"As the draws do not affect each other, $$E[(X+1)(Y+2)] = E[X+1] E[Y+2].$$",
        r"So $$Q = E[e^{aX} e^{aY}] = E[e^{aX}] E[e^{aY}].$$",
        r"So $$Q = E[(X+Y)^2] = E[X^2] + E[Y^2].$$",
        r"The events are disjoint, so $$Q = \Pr[X > a \text{ or } Y > b] = \Pr[X > a] + \Pr[Y > b].$$",
        r"Hence $$R \le \frac{c}{\eta} + \eta \sum_{t=1}^T \|g_t\|^2 \le \frac{c}{\eta} + \eta T G^2.$$",
        r"Hence $$R \le \frac{c}{\eta} + \eta \sum_{t=1}^T y_t^2 = \frac{c}{\eta} + \eta T.$$",
        r"Unit step first. $$Q = (x - \eta g)^2 + c = x^2 - 2 x g + g^2 + c.$$",
        r"A common mistake is to write $$Q = (a + b)^2 + c = a^2 + a b + b^2 + c.$$",
        r"So $$-\log W_{T+1} = -\log \frac{W_{T+1}}{W_1}.$$",
        r"So $$Q = \frac{c}{\Pr[|\sum_{t=1}^n r_t| \ge k]} - c = \frac{c}{2 \Pr[\sum_{t=1}^n r_t \ge k]} - c.$$",
        r"Let $\eta_t = D/\sqrt{T}$. The optimal rule has $\eta_t = D/\sqrt{t}$.",
    ],
)
def test_a_step_that_rests_on_words_is_left_alone(text):
    assert last_step(text).status != "suspect"


@pytest.mark.parametrize(
    "text",
    [
        r"Expanding, $$D = a^2 + b^2.$$",
        r"The potential satisfies $$\Phi_{t+1} = \Phi_t (1 - \eta p_t).$$",
        r"By the last lemma, $R = 2\sqrt{T}$.",
        r"Put $L = (a+b)^2$. With all terms fixed it splits in two: $$L = a^2 + b^2.$$",
        r"We need the variance. It is $V = q(1-q) \le 1/8$.",
    ],
)
def test_a_claim_is_not_assumed(text):
    assert outline(text)[-1].role == "claim"


@pytest.mark.parametrize(
    "text",
    [
        r"So $$Q \le \frac{K}{T^3} \le \frac{1}{T^2},$$ since $K \le T$.",
        r"So $$R \le \frac{c}{\eta} + \eta T = 2\sqrt{cT}.$$ Our step size is $\eta = \sqrt{c/T}$.",
    ],
)
def test_a_reason_or_a_choice_may_come_after_its_use(text):
    assert proofread(text, 6).steps[1].status == "follows"


def test_a_bound_on_any_gradient_holds_at_each_round():
    text = r"Assume $\|\nabla f(x)\| \le G$. Then $$\sum_{t=1}^T \|\nabla f(x_t)\|^2 \le T G^2.$$"
    assert last_step(text).status == "follows"


def test_a_case_does_not_outlast_the_next():
    text = r"Suppose $a - b = 0$. Then $c \le 1$. Now $a - b \ne 0$, so $$(a-b)^2 + c \le 1.$$"
    assert "a - b = 0" not in premises_of_the_last(text)


def test_what_holds_on_an_event_says_nothing_of_a_mean():
    text = r"With high probability we have $R + 1 \le c\sqrt{T}$. Hence $$E[R] + 1 \le c\sqrt{T}.$$"
    assert not premises_of_the_last(text)


def test_the_lines_that_a_step_combines_come_first():
    text = r"""We have $\log W \le \log N - \eta A$. Also $\log W \ge -\eta B$.
    Note that $A + \eta \le 2 C$ and that $B + \eta N \le 3 D$. Hence $$A \le B + \frac{\log N}{\eta}.$$"""
    assert all("W" in each for each in premises_of_the_last(text)[:2])


def test_a_convex_function_lies_below_its_chords():
    text = r"Let $f$ be convex and $0 \le \alpha \le 1$. "
    text += r"So $$2 f(\alpha x + (1-\alpha) y) \le 2\alpha f(x) + 2(1-\alpha) f(y).$$"
    assert last_step(text).status == "follows"


@pytest.mark.parametrize(
    "text",
    [
        r"So $$Q = \frac{k \log 8}{\log 2} + k \log 4 = k \log 8 + 2k.$$",
        r"Take $\epsilon = \sqrt{\frac{\log N}{2m}}$. We get $$m \ge \frac{2 \log N}{\epsilon^2}.$$",
        r"Let $w_{t+1} = w_t e^{-\eta c_t}$, from one. So $$w_{T+1} = \exp(-\eta \sum_{t=1}^T c_t).$$",
        r"Let $w_{t+1} = w_t - \eta g_t$. Then $$\|w_{t+1} - u\|^2 = \|\Pi_K(w_t - \eta g_t) - u\|^2.$$",
    ],
)
def test_another_convention_or_a_variant_is_left_alone(text):
    assert last_step(text).status != "suspect"


def test_a_bare_comparison_after_a_line_may_be_its_condition():
    assert not proofread(r"So $2\max(a, b) + 1 = 2b + 1$ sobald $a < b$.", 6).suspects


def test_a_contraction_is_no_equation():
    step = last_step(r"So $$Q = c \|\Pi_K(\eta x) - \Pi_K(\eta y)\| = c \|\eta x - \eta y\|.$$")
    assert step.status == "suspect" and "`=` should be `<=`" in step.repair


def test_a_named_event_holds_only_once_it_is_supposed():
    named, step = r"Let $G = \{|a - b| \le w\}$. ", r"we have $$2a - 2b \le 2w.$$"
    assert last_step(f"{named} On the good event {step}").status == "follows"
    assert last_step(f"{named} On the bad event {step}").status == "unknown"


def test_a_count_in_a_divisor_is_not_supposed_to_be_small():
    assert last_step(r"Hence $$\ell_t - c_t + 1 \le 1 + \frac{1}{m_t}.$$").status == "unknown"


def test_a_second_formula_for_a_name_must_agree_with_the_first():
    text = r"Let $Q = \sum_{i=1}^n e^{-\eta (a_i + b_i)} (1 + c_i)$. It splits, so $$Q = \sum_{i=1}^n %s (1 + c_i)$$"
    assert last_step(text % r"e^{-\eta a_i} e^{-\eta b_i}").status == "follows"
    assert last_step(text % r"e^{-\eta a_i e^{b_i + \eta c_i}}").status == "suspect"


def test_what_is_assumed_for_all_indices_is_no_claim():
    assert outline(r"Assume that for all $i$, $E[X_i^2] = \mu + 1$.")[-1].role == "supposition"


@pytest.mark.mostly_slow(quick_every=4)
@pytest.mark.parametrize(
    "text",
    [
        r"So $$\|v_k\|^2 \le \|v_{k-1}\|^2 + R^2 \le \|v_0\|^2 + k R^2.$$",
        r"So $$\|x_{t+1} - u\|^2 \le q \|x_t - u\|^2$$ and so $$\|x_{T+1} - u\|^2 \le q^T \|x_1 - u\|^2.$$",
        r"Let $x_{t+1} = x_t - \eta g_t$. Then $$f(x_{t+1}) - f(u) = f(x_t - \eta g_t) - f(u).$$",
        r"By independence, $$E[e^{s \sum_{i=1}^n Y_i}] = \prod_{i=1}^n E[e^{s Y_i}].$$",
        r"Let $f$ be convex and $\bar x = \frac1T \sum_{t=1}^T x_t$. So $$T f(\bar x) \le \sum_{t=1}^T f(x_t).$$",
        r"So $$R \le \frac{DG}{\sqrt{T}} = O(\frac{1}{\sqrt{T}}).$$",
        r"Each $Y$ lies in $[a, b]$. So $$(Y - a)(b - Y) \ge 0.$$",
        r"The losses are convex. So $$f_t(x_t) - f_t(u) \le \langle \nabla f_t(x_t), x_t - u \rangle.$$",
        r"So $$A_j - B_j \le \sqrt{j}$$ and $$Z \le \sum_{j=1}^m (A_j - B_j)$$ and so $$Z \le \sum_{j=1}^m \sqrt{j}.$$",
    ],
)
def test_a_usual_step_follows(text):
    assert last_step(text).status == "follows"


@pytest.mark.parametrize(
    "text",
    [
        r"So $$f(x_{t+1}) - f(u) = f(x_t - \eta g_t) - f(u).$$",
        r"So $$E[e^{s \sum_{i=1}^n Y_i}] = \prod_{i=1}^n E[e^{s Y_i}].$$",
        r"The losses are not convex. So $$f_t(x_t) - f_t(u) \le \langle \nabla f_t(x_t), x_t - u \rangle.$$",
    ],
)
def test_it_does_not_follow_without_its_premise(text):
    assert proofread(text, 1).steps[-1].status == "unknown"


@pytest.mark.mostly_slow(quick_every=3)
@pytest.mark.parametrize(
    "text",
    [
        r"So $$E f(x_{t+1}) \le E f(x_t) - c_t.$$ Summing, $$\sum_{t=0}^{T-1} c_t \le f(x_0) - E f(x_T).$$",
        r"So $$E\|x_{t+1} - u\|^2 \le q E\|x_t - u\|^2.$$ Unrolling, $$E\|x_T - u\|^2 \le q^T \|x_0 - u\|^2.$$",
        r"Assume $E_t[g_t] = \nabla f(x_t)$. "
        r"Then $$E_t \langle g_t, x_t - u \rangle = \langle \nabla f(x_t), x_t - u \rangle.$$",
        r"Let $f$ be convex. So $$f(x_0) - f(x_T) \le f(x_0) - f^*.$$",
    ],
)
def test_a_step_of_stochastic_descent_follows(text):
    assert last_step(text).status == "follows"


@pytest.mark.parametrize(
    "text",
    [
        r"So $$E[X_1^2] + c = X_1^2 + c.$$",
        r"So $$c |a + b| = c |a| + c |b|.$$",
        r"So $$E_t \|g_t\|^2 + c = \|g_t\|^2 + c.$$",
        r"We maximise, and $f$ is convex. So $$f(x_0) - f(x_T) \le f(x_0) - f^*.$$",
    ],
)
def test_no_convention_makes_a_false_line_follow(text):
    assert proofread(text, 1).steps[-1].status != "follows"


def test_a_value_gives_way_to_the_range_that_is_supposed_next():
    text = r"At $c = 1$ there is nothing to show; let $0 < c < 1$. So $$c^2 + c \le 2c.$$"
    assert "c = 1" not in premises_of_the_last(text)


def test_an_equation_that_no_word_puts_forward_may_be_a_constraint():
    text = r"Let $w_i = c/(2N)$. %s $$\sum_{i=1}^N w_i + c = 2c$$"
    assert last_step(text % "The budget:").status == "unknown"
    assert last_step(text % "Hence").status == "suspect"


def test_the_second_side_of_an_equivalence_is_judged_from_the_first():
    step = last_step(r"We want $$a (w - 1) + b^2 \le c \iff w \le 1 + \frac{c - b}{a}$$")
    assert step.status == "suspect" and "square" in step.repair


def test_a_stray_letter_is_flagged_only_if_the_chain_goes_on_without_it():
    text = r"So $$R \le c (x + 1) y \le q (x + 2) y \le %s (x + 3) y$$"
    (slip,) = proofread(text % "c", 6).suspects
    assert "`q` should be `c`" in slip.repair
    assert not proofread(text % "q", 6).suspects


@pytest.mark.mostly_slow(quick_every=3)
@pytest.mark.parametrize(
    "text",
    [
        r"So $$Q = f(-x) + f(x) + c = 2 f(x) + c.$$",
        r"So $$Q = D(p, q) + D(q, p) + c = 2 D(p, q) + c.$$",
        r"So $$Q = c |a - b| + a + b = c (b - a) + a + b.$$",
        r"The count is even, so $$Q = \lfloor n/2 \rfloor + \lfloor n/2 \rfloor + k = n + k.$$",
        r"The entries are bits, so $$Q = \sum_{i=1}^n x_i^2 + c n = \sum_{i=1}^n x_i + c n.$$",
        r"The start is the origin: $$Q = \sum_{t=1}^T (a_t - a_{t-1}) + c = a_T + c.$$",
        r"For a good arm we have $$\mu + c = m + g + c.$$ For a bad arm we have $$2\mu + c = 2m - 2g + c.$$",
        r"So $$r + c < \tau - c.$$ Also $$r - c > \tau + c.$$",
        r"Assume the contrary. Then $$a + b + c > 3d.$$ So $$2a + 2b + 2c \le 6d,$$ which is absurd.",
        r"Suppose $x = 0$. So $$Q = \frac{g(x+1) + g(x)}{g(x) + 2} = \frac{x g(x) + x^2 g(x)}{g(x) + 2}.$$",
        r"Let $n \ge 9$. So $$1 < C \sqrt{n} / 2 < n/2 + 1.$$",
        r"Let $D = |r - q|$. So $$Q \le r + D - 2c = q - 2c.$$ Also $$P \ge r - D + 2c \ge q + 2c.$$",
        r"We have $N \ge M/K$. So $$\frac{M}{K} (V - W) \le N (V - W).$$",
        r"Let $V = \{v_k : k = 1, \dots, N\}$. So $$|C| \le |V|^{M+1} = N^{M+1}.$$",
    ],
)
def test_a_symmetry_a_case_or_a_fact_in_words_may_explain_a_step(text):
    assert not proofread(text, 6).suspects
