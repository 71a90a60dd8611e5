"""Lines as people type them, each with its meaning in the plain syntax. All are model-labelled."""

import pytest

from regretproof.errors import InputError
from regretproof.language.plain.parser import parse_formula, parse_term
from regretproof.logic.normal import normal
from regretproof.prover.derivation import Symbols, read_formula, read_term

INTS = ["N", "n", "M", "K", "k"]
PROBLEM = [
    "R <= log(N)/eta + eta*n + sqrt(log(N)/(2*n)) + log2(K/k) + (1 - epsilon)^M",
    "x + y + a + b + c + delta + D + G + L + beta + Lstar + x0 + Regret + eta_opt >= 0",
    "sum(p[i]*q[i] for i in 1..N) = 1",
    "w[t, i] + ell[t, i] + z[t, i] > 0 for t in 1..n for i in 1..N",
    "W[t] + g[t] + yhat[t] + u[t] > 0 for t in 1..n",
]
SYMBOLS = Symbols([parse_formula(text, INTS) for text in PROBLEM], INTS)
OVER_I, OVER_T = " for i in 1..N)", " for t in 1..n)"

LINES = {
    r"{a \over b} + {1 \over 2}c": "a/b + c/2",
    r"a + b \over c": "(a + b)/c",
    r"\sqrt{8 \log N \over n}": "sqrt(8*log(N)/n)",
    r"\frac{logN}{\eta}": "log(N)/eta",
    r"2 ln N + exp(x) + sqrt(n) + log2(N)": "2*log(N) + exp(x) + sqrt(n) + log2(N)",
    r"\sqrt{2nlogN}": "sqrt(2*n*log(N))",
    r"\frac 1 2 + \frac1\eta + \dfrac ab + \tfrac{x}2 + \nicefrac{1}{3}": "1/2 + 1/eta + a/b + x/2 + 1/3",
    r"\log N/\eta": "log(N)/eta",
    r"\log_2 K/k": "log2(K/k)",
    r"\log 1/\delta": "log(1/delta)",
    r"\log 2N": "log(2*N)",
    r"\log N \eta": "log(N)*eta",
    r"\ln 2 \cdot M": "log(2)*M",
    r"\log_2 3\, M": "log2(3)*M",
    r"\log_23": "log2(3)",
    r"\log N \log K": "log(N)*log(K)",
    r"\log\log N": "log(log(N))",
    r"\log^2 N": "log(N)^2",
    r"\log N^2": "log(N^2)",
    r"\log K!": "log(factorial(K))",
    r"\log(1-\epsilon)^M": "log((1 - epsilon)^M)",
    r"\log_{1/\beta} N": "log(N)/log(1/beta)",
    r"\log{(1+x)}\,y": "log(1 + x)*y",
    r"\ln[1+x] + \log|x|": "log(1 + x) + log(abs(x))",
    r"\operatorname{log} x + \mathrm{e}^{x} + \text{exp}(y)": "log(x) + exp(x) + exp(y)",
    r"\sqrt{\log N/2n}": "sqrt(log(N)/(2*n))",
    r"1/\eta \log N": "log(N)/eta",
    r"\eta n/8 + a/b/c": "eta*n/8 + a/b/c",
    r"e^\eta x + e^{-x^2/2} + e^(x+y)": "exp(eta)*x + exp(-x^2/2) + exp(x + y)",
    r"2^\frac{k}{2} + \sqrt\frac ab": "2^(k/2) + sqrt(a/b)",
    r"-x^2 - -y \cdot -a": "-(x^2) - y*a",
    r"x^2y^3": "x^2*y^3",
    r"\sqrt[4]{x} + \sqrt[n]{y}": "x^(1/4) + y^(1/n)",
    r"\cosh 2x + \tanh(\eta)^2 + \sinh x": "cosh(2*x) + tanh(eta)^2 + sinh(x)",
    r"0{,}9 x + 2{,}41 + 0{,}125": "0.9*x + 2.41 + 0.125",
    r"10{,}000 x + .5 + 0.25y": "10000*x + 1/2 + y/4",
    r"|a||b| + \left| x - |y| \right|": "abs(a)*abs(b) + abs(x - abs(y))",
    r"||a| - |b||": "abs(abs(a) - abs(b))",
    r"\bigl\lvert x \bigr\rvert + \abs{y} + \|a - b\|^2": "abs(x) + abs(y) + abs(a - b)^2",
    r"\floor{n/2} + \left\lceil \log_2 N \right\rceil": "floor(n/2) + ceil(log2(N))",
    r"\max\{a, b\} - \min(x, y, 0)": "max(a, b) - min(x, y, 0)",
    r"\|p\|_1": "sum(abs(p[i])" + OVER_I,
    r"||p - q||_2^2": "sum((p[i] - q[i])^2" + OVER_I,
    r"\lVert p \rVert": "sqrt(sum(p[i]^2" + OVER_I + ")",
    r"\norm{\ell_n}_\infty": "max(abs(ell[n, i])" + OVER_I,
    r"\sum_t \langle w_t, \ell_t \rangle": "sum(sum(w[t, i]*ell[t, i]" + OVER_I + OVER_T,
    r"\left< p, q \right>": "sum(p[i]*q[i]" + OVER_I,
    r"\eta\, \mathbf{p} \cdot \boldsymbol{\ell}^n": "eta*sum(p[i]*ell[n, i]" + OVER_I,
    r"2 p^\top q + p^T q": "3*sum(p[i]*q[i]" + OVER_I,
    r"\langle g_n, u_n - x \rangle": "g[n]*(u[n] - x)",
    r"\sum_{t=1}^ng_tu_t": "sum(g[t]*u[t]" + OVER_T,
    r"\sum\limits_{t=1}^{n} g_t + c": "c + sum(g[t]" + OVER_T,
    r"\sum_{t=1}^n g_t - u_t": "sum(g[t] - u[t]" + OVER_T,
    r"\sum^n_{t=1} g_t^2": "sum(g[t]^2" + OVER_T,
    r"\sum_{1 \le t < n} g_t": "sum(g[t] for t in 1..n-1)",
    r"\sum_{t \in \{1,...,n\}} g_t": "sum(g[t]" + OVER_T,
    r"\sum_{t=1,2,\ldots,n} g_t": "sum(g[t]" + OVER_T,
    r"\sum_t \sum_{s<t} g_s": "sum(sum(g[s] for s in 1..t-1)" + OVER_T,
    r"\sum_{t,i} z_{ti}": "sum(sum(z[t, i]" + OVER_I + OVER_T,
    r"\sum_{t \in [n], j \in [N]} z_{t,j}": "sum(sum(z[t, i]" + OVER_I + OVER_T,
    r"\sum p_j q_j": "sum(p[i]*q[i]" + OVER_I,
    r"\sum_i p_i / \sum_i q_i": "sum(p[i]" + OVER_I + "/sum(q[i]" + OVER_I,
    r"1/n \sum_t g_t": "1/n*sum(g[t]" + OVER_T,
    r"\prod_t g_t \prod_t u_t": "prod(g[t]" + OVER_T + "*prod(u[t]" + OVER_T,
    r"W_1 \prod_{t=1}^n (1 - \eta g_t)": "W[1]*prod(1 - eta*g[t]" + OVER_T,
    r"\underset{j}{\max}\, p_j": "max(p[i]" + OVER_I,
    r"\min_{j=1,\dots,N} \sum_t \ell_t[j]": "min(sum(ell[t, i]" + OVER_T + OVER_I,
    r"\arg\max_{i \le N} p_i": "argmax(p[i]" + OVER_I,
    r"\sum_i w_i^{(n)} (1 - \eta)": "sum(w[n, i]*(1 - eta)" + OVER_I,
    r"\sum_i w^n_i + w_n^1": "w[n, 1] + sum(w[n, i]" + OVER_I,
    r"\sum_i w_{i,n}^2": "sum(w[n, i]^2" + OVER_I,
    r"\sum_i w^{n+1}(i) \ell_n^2(i) p(i)": "sum(w[n+1, i]*ell[n, i]^2*p[i]" + OVER_I,
    r"W^{n+1} + W^{(1)} + W[2] + W_n^2": "W[n+1] + W[1] + W[2] + W[n]^2",
    r"g_n(x - y)": "g[n]*(x - y)",
    r"\hat{y}_n + \hat y_1 + \widehat{y_2} + {\hat y}_3": "yhat[n] + yhat[1] + yhat[2] + yhat[3]",
    r"L^* + L_\star + x_0 + \eta_{\text{opt}}": "2*Lstar + x0 + eta_opt",
    r"\mathrm{Regret} + 2\text{Regret} + Regret": "4*Regret",
    r"\sum_t \mathbb{1}[\hat y_t \neq u_t]": "sum((1 if yhat[t] != u[t] else 0)" + OVER_T,
    r"\begin{cases} x & \text{if } x > 0 \\ 0 & \text{otherwise} \end{cases}": "x if x > 0 else 0",
    r"\binom{n}{k}": "factorial(n)/(factorial(k)*factorial(n - k)) if 0 <= k <= n else 0",
    r"\underbrace{a + b}_{\ge 0} + \overbrace{xy}^\text{small} + {\color{red} c}": "a + b + x*y + c",
    r"\Biggl[ \left. a \right. + \Big\{ b \Big\} \Biggr]^2": "(a + b)^2",
    "η²·x − ½ × √(2n) + ε⁻¹ + 𝛿": "eta^2*x - sqrt(2*n)/2 + 1/epsilon + delta",
    "∑_{t=1}^n gₜ² + Wₙ₊₁ + ŷ₁ + ⌈x⌉": "sum(g[t]^2" + OVER_T + " + W[n+1] + yhat[1] + ceil(x)",
    r"\def\half{\frac12} \let\E\eta \newcommand\sq[2][2]{(#2)^#1} \half\E\sq{a+b}\sq[3]x": "eta*(a + b)^2*x^3/2",
    r"c + g_1 + \dots + g_n - x": "c - x + sum(g[t]" + OVER_T,
    r"1 + \frac12 + \cdots + \frac1n": "sum(1/t" + OVER_T,
    r"1 + 2 + 4 + ... + 2^{n-1}": "sum(2^(t - 1)" + OVER_T,
    r"1 \cdot 2 \cdots n": "prod(t" + OVER_T,
    r"\max\{p_1, \ldots, p_N\}": "max(p[i]" + OVER_I,
    r"D^2/2n + 1/{2x} + {|a - b|}^2": "D^2/(2*n) + 1/(2*x) + abs(a - b)^2",
    r"\sum_{i \ne k} p_i": "sum((p[i] if i != k else 0)" + OVER_I,
    r"\prod_{t : g_t > 0} u_t": "prod((u[t] if g[t] > 0 else 1)" + OVER_T,
    r"\begin{cases} x & x > 0.5, \\ 0 & x \le 0.5. \end{cases}": "x if x > 0.5 else 0",
    r"(1 - x)_+ + [y]^{+}": "max(1 - x, 0) + max(y, 0)",
    r"\lg N": "log2(N)",
    r"2L* + L*x": "2*Lstar + L*x",
    r"$\varepsilon + \epsilon + \eps$": "3*epsilon",
}

AMBIGUOUS = {
    r"2{,}414 x": "decimal sign or mark thousands",
    r"1/2\eta": "under the /",
    r"\log x y": "add brackets",
    r"\log x/y": "add brackets",
    r"\log(x)^2": "add brackets",
    r"\log \sum_i p_i / \eta": "add brackets",
    r"\prod_t g_t \cdot N": "how far the body reaches",
    r"\sum_t g_t + c + u_t": "which of these terms",
    r"x^10": "braces",
    r"e^-xy": "braces",
    r"\sqrt23": "braces",
    r"2\frac12": "mixed number",
    r"1e-3": "power of ten",
    r"2 3": "two numbers",
    r"c - \underbrace{a + b}_{0}": "one factor",
    r"{2x}^2": "one factor",
    r"R(n)": "product or a function",
    r"f(x + 1)": "product or a function",
    r"R_n": "takes no index",
    r"v_1": "no sequence v",
    r"p + 1": "p lacks an index",
    r"\sum_i \ell_i^2": "ell lacks an index",
    r"p q": "inner product",
    r"\sum_{s} x": "gives s no range",
    r"\max_{i \ne k} p_i": "cannot read the range",
    r"\begin{cases} x & x > 0 \\ 0 & x < 0 \end{cases}": "otherwise",
    r"1 + \dots + n^2": "pattern of these dots",
    r"1 + 4 + \dots + 2^n": "pattern of these dots",
    r"g_1 - g_2 + \dots": "pattern of these dots",
    r"\cosh^{-1} x": "inverse",
    r"x^2^3": "twice",
    r"(a + b": "no closing",
    r"a + b)": "closes no bracket",
    r"\mystery x": r"cannot read \\mystery",
    r"0,5 x": "did not expect ,",
}


@pytest.mark.parametrize("line", LINES)
def test_a_line_is_read_as_it_is_meant(line):
    assert normal(read_term(line, SYMBOLS)) is normal(parse_term(LINES[line], INTS))


@pytest.mark.parametrize("line", AMBIGUOUS)
def test_an_unclear_line_is_refused_with_its_place_and_cause(line):
    with pytest.raises(InputError, match=rf"^line 1, column \d+: .*{AMBIGUOUS[line]}"):
        read_term(line, SYMBOLS)


def test_the_declaration_settles_index_or_power():
    powers = Symbols([parse_formula("w[i] > 0 for i in 1..N", ["N"])], ["N", "t"])
    indices = Symbols([parse_formula("w[t, i] > 0 for i in 1..N", ["N", "t"])], ["N", "t"])
    assert str(read_term(r"\sum_i w_i^t", powers)) == "sum(w[i]^t for i in 1..N)"
    assert str(read_term(r"\sum_i w_i^t", indices)) == "sum(w[t, i] for i in 1..N)"


def test_indices_with_the_same_range_keep_their_written_order():
    square = Symbols([parse_formula("A[i, j] > 0 for i in 1..N for j in 1..N", ["N"])], ["N"])
    assert str(read_term(r"\sum_i \sum_j A_{j,i}", square)) == "sum(sum(A[j, i] for j in 1..N) for i in 1..N)"


def test_a_formula_may_be_a_chain_or_a_membership():
    assert str(read_formula(r"$0 < \eta \leqslant \frac12$.", SYMBOLS)) == "0 < eta <= 1/2"
    assert str(read_formula(r"x \in (0, 1]", SYMBOLS)) == "0 < x <= 1"
    assert str(read_formula(r"y \in \{\pm 1\}", SYMBOLS)) == "y in {-1, 1}"
