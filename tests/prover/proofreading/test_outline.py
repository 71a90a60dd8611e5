"""How a text is read for proofreading. No prover runs here."""

import random
from pathlib import Path

import pytest

from regretproof import InputError
from regretproof.api.manuscripts import read_manuscript
from regretproof.language.latex.manuscript import MAX_LENGTH
from regretproof.language.latex.open_symbols import as_written
from regretproof.language.plain.declare import check_names
from regretproof.prover.proofreading.lines import WrittenLine
from regretproof.prover.proofreading.outline import outline


def steps(text: str) -> list[WrittenLine]:
    return [line for line in outline(text) if not line.is_worded]


def readings(text: str) -> list[str]:
    return [as_written(line.formula) if line.formula else "unread" for line in steps(text)]


def worded(text: str) -> list[str]:
    return [as_written(line.formula) for line in outline(text) if line.is_worded]


def of_a_file(path: Path) -> list[WrittenLine]:
    manuscript = read_manuscript(path)
    return outline(manuscript.text, manuscript.include)


@pytest.mark.parametrize(
    ("text", "last"),
    [
        (r"$Q^0 = N$ and so $Q^m \le N/2^m$", "Q[m] <= N/2^m"),
        (r"$c > 0$ and so $c^m \le (1+c)^m$", "c^m <= (1 + c)^m"),
        (r"$a_i^{(t)} \le 1$, so $a_i(t) \le 2$", "a[t, i] <= 2"),
        (r"$\gamma^2 (a_j)^2 \le \gamma$", "gamma^2*a[j]^2 <= gamma"),
        (r"$m^{1/2} (2K)^{1/2} \le m K$", "m^(1/2)*(2*K)^(1/2) <= m*K"),
        (r"$\Sigma_t c_t \le \sum_{t=1}^{t=T} 1$", "sum(c[t] for t in 1..T) <= sum(1 for t in 1..T)"),
        (r"$\sum_j a_j \le \sum_{i=1}^N a_i^2$", "sum(a[j] for j in 1..N) <= sum(a[i]^2 for i in 1..N)"),
        (r"$a_1 + \dots + a_n \le n$", "sum(a[k] for k in 1..n) <= n"),
        (r"$\mathbf{w} \cdot \mathbf{z} \le 1$", "dot(w, z) <= 1"),
        (r"$\nabla f(u)^\top (u - v) \ge 0$", "dot(∇f(u), u - v) >= 0"),
        (r"$\#\text{ slips} \le 2B$", "number_slips <= 2*B"),
        (r"$P(A \cup B) \le 1$", "Pr(A = 1 or B = 1) <= 1"),
        (r"$p(|X| \ge c) \le E X^2 / c^2$", "Pr(abs(X) >= c) <= E(X^2)/c^2"),
        (r"$R \lesssim \sqrt{T}$", "R <= O(sqrt(T))"),
        (r"$R \in O(\sqrt{T})$", "R = O(sqrt(T))"),
        (r"$\frac{d^2 T}{\eta} = \frac{d^3 T}{d \eta^{3}}$", "d^2*T/eta = d^3*T/(d*eta^3)"),
        (r"$u = \begin{cases} 1 \quad if\ x > 0 \\ 0 \quad otherwise \end{cases}$", "u = (1 if x > 0 else 0)"),
        (r"Let $w \gets w + x$.", "w_next = w + x"),
        (r"Let $g(x) = x^2$. Then $g(a + 1) \ge 0$.", "(a + 1)^2 >= 0"),
        (r"$\int_1^a \frac{dx}{x} \le a$", "integral(1/x for x in 1..a) <= a"),
        (r"Let $g \in \partial f(x)$.", "g = ∇f(x)"),
        (r"$\|\Pi_U[v] - u\| \le 1$", "norm(Pi_U(v) - u) <= 1"),
        (r"$\Phi^{(t)} (1 + a) \le \Phi^{(t)} e^a$", "Phi[t]*(1 + a) <= Phi[t]*exp(a)"),
        (r"$\sum_{t=1}^T c_t \le 2 L_{best}^T$", "sum(c[t] for t in 1..T) <= 2*L_best[T]"),
        (r"$\min_{h \in H} R(h) \le R(h_S)$", "min(R[h] for h in 1..H) <= R[h_S]"),
        (r"$\sum_{t=1}^T c_t \le 1$. Put $y = c_t$.", "y = c[t]"),
        (r"$$a \le b \le \dots \le c$$", "b <= c"),
    ],
)
def test_symbols_are_read_as_they_are_meant(text, last):
    assert readings(text)[-1] == last


def test_a_sum_over_a_subset_and_its_size_share_an_indicator():
    [reading] = readings(r"$\sum_{i \in S} 1 = |S|$")
    left, right = reading.split(") = ")
    assert left + ")" == right
    assert "in_S[i]" in left


def test_a_raised_letter_keeps_its_other_reading():
    line = steps(r"$Q^0 = N$ and so $Q^m \le N$")[-1]
    assert [as_written(other) for other in line.others] == ["Q^m <= N"]


def test_a_letter_may_be_a_vector_in_one_section_and_a_number_in_the_next():
    first = "".join(rf"So $\langle x, y \rangle \le {k}$. " for k in range(14))
    lines = steps(rf"\section{{A}} {first} \section{{B}} So $\log x \le x - 1$.")
    assert [as_written(lines[place].formula) for place in (0, -1)] == ["dot(x, y) <= 0", "log(x) <= x - 1"]
    check_names([line.formula for line in lines])


def test_a_matrix_is_not_taken_for_a_number():
    [line] = steps(r"So $x^\top A x \ge 0$.")
    assert line.formula is None
    assert "matrix" in line.fault


@pytest.mark.parametrize(
    ("text", "roles"),
    [
        (r"We want $2e^{-n a} \le c$, so $n \ge \log(2/c)/a$.", "sc"),
        (r"We want to show that $a^2 + b^2 \ge 2ab$.", "r"),
        (r"Setting the derivative to zero, $$-A/u^2 + B = 0$$ and hence $$A = B u^2$$", "sc"),
        (r"\begin{lemma} If $0 < x < 1$, then $x^2 \le x$. \end{lemma}", "ssr"),
        (r"\begin{theorem} For any sample, $$F = \binom{n}{2} + 1$$ \end{theorem}", "r"),
        (r"\begin{algorithm} \For{$t = 1$ to $T$} \State $w_{t+1} = w_t/2$ \end{algorithm}", "sd"),
        (r"Draw $S \sim D^m$. For it to fail we must have $$a + b \ge c^2$$", "sc"),
        (r"Now set $$2 e^{-n a^2} = \delta$$", "s"),
        (r"Let $u = \log(1 + a) \le a$.", "dc"),
    ],
)
def test_roles(text, roles):
    assert "".join(line.role[0] for line in steps(text)) == roles


def test_a_parameter_that_is_fixed_after_its_use_reaches_back():
    *_, choice = steps(r"So $$A/\eta + \eta B = 2\sqrt{AB}$$ where $\eta = \sqrt{A/B}$.")
    assert (choice.role, choice.since) == ("definition", 0)


def test_a_hypothesis_ends_with_the_proof():
    text = r"\begin{lemma} Let $x > 2$. \end{lemma} \begin{proof} So $x^2 > 4$. \end{proof} So $x^2 > 1$."
    assert [line.until for line in steps(text)] == [2, None, None]


def test_an_induction_hypothesis_is_not_about_every_round():
    hypothesis, _ = readings(r"By induction. Assume that $v_t \le 2^t + t$. Then $v_{t+1} \le 2^{t+1} + t$.")
    assert " for " not in hypothesis


def test_a_line_cites_the_row_that_has_the_label():
    text = r"\begin{align} a &\le b \\ c &\le d \label{two} \end{align} Words. By \eqref{two}, $$c - 1 \le d$$"
    assert steps(text)[-1].cites == (1,)


def test_words_become_suppositions():
    assert worded(r"Take positive numbers $a_1, \dots, a_m$. Then $\sum_i a_i > 0$.") == ["a[i] > 0 for i in 1..m"]
    assert worded(r"Here $a$ is not positive. So $a^2 \ge 0$.") == []
    convex = r"Let $f$ be convex. Then $$f(u) - f(v) \le \langle \nabla f(u), u - v \rangle$$"
    assert worded(convex) == ["f(v) >= f(u) + dot(∇f(u), v - u)"]
    assert worded(convex.replace("convex", "continuous")) == []


def test_a_step_under_words_or_with_a_stray_bracket_is_in_doubt():
    assert "mistake" in steps(r"On a mistake we have $$W' \le 3W/4$$")[0].doubt
    first, second = steps(r"So $$2(a + b \le 2a + 2b \le 4c$$")
    assert (as_written(first.formula), bool(first.doubt), second.doubt) == ("2*(a + b) <= 2*a + 2*b", True, "")


def test_an_included_file_keeps_its_own_lines_and_gets_the_main_files_macros(tmp_path):
    (tmp_path / ".git").mkdir()
    (tmp_path / "parts").mkdir()
    (tmp_path / "mine.sty").write_text(r"\newcommand{\sq}[1]{{\ifmmode #1^2 \else $#1^2$ \fi}}")
    (tmp_path / "parts" / "one.tex").write_text("Words.\n\nSo $\\sq{a} \\ge 0$.")
    main = "\\documentclass{article}\\usepackage{mine}\n\\begin{document}\\input{parts/one}\\end{document}"
    (tmp_path / "main.tex").write_text(main)
    for path, file in ((tmp_path / "main.tex", "parts/one"), (tmp_path / "parts" / "one.tex", "")):
        [line] = of_a_file(path)
        assert (as_written(line.formula), line.place.file, line.place.line) == ("a^2 >= 0", file, 3)


def test_only_tex_files_within_the_repository_are_included(tmp_path):
    (tmp_path / "book" / ".git").mkdir(parents=True)
    (tmp_path / "outside.tex").write_text("$a = 1$")
    (tmp_path / "book" / "notes.txt").write_text("$b = 1$")
    (tmp_path / "book" / "main.tex").write_text(r"\input{../outside} \input{notes.txt}")
    assert ["not at hand" in line.fault for line in of_a_file(tmp_path / "book" / "main.tex")] == [True, True]


def test_slides_and_programs_hold_no_steps():
    slide = r"\begin{frame} \item<2-> $a \pause \le \only<3>{b}$ \includegraphics{plot} \end{frame}"
    assert readings(slide) == ["a <= b"]
    assert readings("Speed = distance over time, for $f: A \\to B$.\n```{r}\nx <- y == 1\n```\n$a < b$") == ["a < b"]
    assert readings("Plainly x = 2y here, and $a < b$.") == ["x = 2*y", "a < b"]


@pytest.mark.parametrize(
    "bad",
    [
        r"\def\a{\a\a} $\a$",
        r"\newcommand{x}{y}",
        r"\section{open",
        "\\[ a + \n\nThe text goes on here",
        "- $a +\n- $b$",
    ],
)
def test_a_fault_costs_only_its_own_place(bad):
    assert readings(f"{bad}\n\nSo $c \\le d$.")[-1] == "c <= d"


def test_a_long_text_is_read_and_a_longer_one_is_refused():
    assert len(steps(("So $a \\le b$. " + "Some more words. " * 30) * 250)) == 250
    with pytest.raises(InputError, match="at most"):
        outline(" " * (MAX_LENGTH + 1))


def test_scrambled_text_never_crashes():
    signs = r"$ $ $$ \[ \] { } ( ) [ ] ^ _ & \\ | \| = \le \in , : x t 1 f E P \sum \frac \nabla \dots \max \text \def"
    commands = r"\begin{cases} \end{cases} \{ \} \Pr \left \right \label \rm \# \sim \ifmmode \newcommand \input Let"
    words = f"{signs} {commands}".split()
    chance = random.Random(0)
    for _ in range(400):
        text = "$ " + " ".join(chance.choices(words, k=12)) + " = " + " ".join(chance.choices(words, k=6)) + " $"
        assert all(line.formula or line.fault for line in outline(text)), text


@pytest.mark.parametrize(
    ("text", "reading"),
    [
        (r"\newcommand{\p}[1]{\ifthenelse{\equal{#1}{}}{p}{p_{#1}}} $\p{} \le \p{i}$", "p <= p[i]"),
        (r"$Q \le \frac{1}{T}.2K$", "Q <= 1/T*2*K"),
        (r"$V^\pi(s) \le V^*(s)$", "V_pi(s) <= Vstar(s)"),
        (r"$a \le u^{\raisebox{1pt}{$\top$}} v$", "a <= dot(u, v)"),
        (r"$a \le \overset{n}{\underset{i=0}{\sum}} b_i$", "a <= sum(b[i] for i in 0..n)"),
        (r"$w^+(p) \le U^+$", "w_plus(p) <= U_plus"),
        (
            r"$a = \sum_{t=1}^T b_t - c_t + \sum_{s=1}^T b_s$",
            "a = sum(b[t] - c[t] for t in 1..T) + sum(b[s] for s in 1..T)",
        ),
        (r"$\mathbb{V}\text{ar}(X) \le 1$", "Var(X) <= 1"),
    ],
)
def test_the_spellings_of_papers(text, reading):
    assert readings(text) == [reading]


def test_a_draft_takes_the_macros_of_the_main_file_that_has_them(tmp_path):
    for name, macro in (("letter", r"\def\sign{}"), ("paper", r"\def\gap{\Delta}")):
        (tmp_path / f"{name}.tex").write_text(rf"\documentclass{{article}} {macro} \begin{{document}} \end{{document}}")
    (tmp_path / "draft.tex").write_text(r"So $\gap \le a + b$.")
    draft = read_manuscript(tmp_path / "draft.tex")
    assert as_written(outline(draft.text, draft.include)[-1].formula) == "Delta <= a + b"
