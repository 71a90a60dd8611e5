"""Notation that students use, read against a problem. All texts are model-labelled."""

import pytest

from regretproof import check
from regretproof.grading.judges.plaintext import with_dollars
from regretproof.language.plain.parser import parse_statement
from regretproof.prover.derivation import read_derivation

INTS = ["T", "d", "K", "A"]
NUMBERS = ["T >= 1", "0 < delta < 1", "h[t] > 0 for t in 1..T", "h[t+1] <= h[t] for t in 1..T-1", "R <= log(T)"]
VECTORS = ["d >= 1", "u in reals(d)", "w[t] in reals(d) for t in 1..T+1"]
CHANCE = ["random(A)", "1 <= A <= K", "Y[i] = (1 if A = i else 0) for i in 1..K"]


def readings(text, given):
    derivation = read_derivation(text, parse_statement("R <= T", given, INTS), INTS)
    steps = [step for chain in (*derivation.chains, *derivation.remarks) for step in chain.steps]
    return [str(step.equation or step.formula) if step.formula else None for step in steps]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (r"Let $\delta_t = \delta/t$. So $\delta_2 \le 1$.", ["deltaentry[t] = delta/t", "delta/2 <= 1"]),
        (r"$h_T + h_{T-1} + \dots + h_1 \ge 0$", ["h[T] + sum(h[k - 1] for k in 2..T) >= 0"]),
        (
            r"$1 - \frac12 + \frac12 - \frac13 + \dots + \frac1T - \frac1{T+1} \le 1$",
            ["sum(1/k + -(1/(k + 1)) for k in 1..T) <= 1"],
        ),
        (r"$\sum_{t \ge 1} 2^{-t} = 1$", ["sum(2^(-t) for t in 1..inf) = 1"]),
        (r"$R \le H_T$", ["R <= sum(1/k for k in 1..T)"]),
        (r"Let $H_t = 2h_t$. $H_1 > 0$", ["H[t] = 2*h[t]", "2*h[1] > 0"]),
        (r"`1 - R <= e^-R`", ["1 - R <= exp(-R)"]),
        (r"$e^-R T \le 1$", [None]),
        (r"$[x^2]_1^T \ge 0$", ["T^2 - 1^2 >= 0"]),
        (r"$\Pi_{t=1}^T h_t > 0$", ["prod(h[t] for t in 1..T) > 0"]),
        (r"$\int_1^T \frac{dx}x \ge 0$", ["integral(1/x for x in 1..T) >= 0"]),
        (r"$\delta \in \left]0, 1\right[$", ["0 < delta < 1"]),
        (r"\DeclareMathOperator{\ld}{ld} $R \le \ld T$", ["R <= log2(T)"]),
        (r"$1 + h \ge 2\sqrt h$", ["1 + h[i] >= 2*sqrt(h[i]) for i in 1..T"]),
        (
            r"$R \le \ln T + \ln 1$, and $T > 0$. So $\dots \le T$.",
            ["R <= log(T) + log(1)", "T > 0", "log(T) + log(1) <= T"],
        ),
    ],
)
def test_numbers_and_sequences(text, expected):
    assert readings(text, NUMBERS) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (r"$<u,w_1>=<w_1,u>$", ["dot(u, w[1]) = dot(w[1], u)"]),
        (r"$R = 1 + T<u,w_1>-2$", ["R = 1 + T*dot(u, w[1]) - 2"]),
        (r"$T<u,w_1>=1$", ["T*dot(u, w[1]) = 1"]),
        (r"$(u \mid w_1) \le 1$", ["dot(u, w[1]) <= 1"]),
        (r"\DeclarePairedDelimiterX{\ip}[2]{\langle}{\rangle}{#1,#2} $\ip{u}{w_1} \le 1$", ["dot(u, w[1]) <= 1"]),
        (r"Let $w := w_{T+1}$. $\|w\| \ge \|w_1\|$", ["wfinal = w[T + 1]", "norm(w[T + 1]) >= norm(w[1])"]),
    ],
)
def test_vectors(text, expected):
    assert readings(text, VECTORS) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (r"$\Pr(Y_1 = 0, \dots, Y_K = 0) \le 1$", "Pr(Y[k] = 0 for k in 1..K) <= 1"),
        (r"Let $B_i = \{Y_i = 0\}$. $\Pr(B_1 \cup \dots \cup B_K) \le 1$", "Pr(not (not Y[k] = 0 for k in 1..K)) <= 1"),
        (r"$\mathbb 1_{\{A = 1\}} \le 1$", "(1 if A = 1 else 0) <= 1"),
    ],
)
def test_events(text, expected):
    assert readings(text, CHANCE)[-1] == expected


def test_a_sum_with_no_end_stops_where_its_entries_do():
    assert readings(r"$\sum_{t \ge 2} h_t > 0$", NUMBERS[:3]) == ["sum(h[t] for t in 2..T) > 0"]


def test_a_mean_over_the_only_draw_is_the_whole_mean():
    assert readings(r"$\mathbb{E}_{A \sim p}[Y_1] \le 1$", CHANCE) == ["E(Y[1]) <= 1"]
    assert readings(r"$\mathbb{E}_{A}[Y_1 Z] \le 1$", [*CHANCE, "random(Z)"]) == [None]


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ("as T ≥ 1 and δ < 1.", ["T >= 1", "delta < 1"]),
        ("(since δ = sqrt(ln(T) / T))", ["delta = sqrt(log(T)/T)"]),
        ("and the other terms are ≥ 0.", []),
        (r"and each bracket is $\ge 0$.", []),
        (r"where the last $\le$ is clear", []),
        ("(last inequality = Markov)", []),
        ("and 2 + total = 5", [None]),
        ("and the rest is ≤ T", [None]),
    ],
)
def test_relations_in_the_prose(words, expected):
    assert readings(rf"$R \le T$ {words}", NUMBERS) == ["R <= T", *expected]


def test_a_false_relation_in_the_prose_keeps_a_text_from_being_proved():
    assert check(r"$R \le \ln T \le T$, as T ≥ 1.", "R <= T", NUMBERS, ["T"]).status == "proved"
    assert check(r"$R \le \ln T \le T$, as T ≥ 2.", "R <= T", NUMBERS, ["T"]).status != "proved"


def test_a_chain_goes_on_past_the_reasons_in_brackets():
    text = r"$R \le \ln T$ (since $T \ge 1$, $\delta < 1$)\\ $\le T$"
    assert readings(text, NUMBERS) == ["R <= log(T)", "log(T) <= T", "T >= 1", "delta < 1"]


def test_a_display_after_a_blank_line_is_in_the_case_that_leads_up_to_it():
    text = "If $R \\le 0$ we are done. Otherwise square it:\n\n$$R^2 \\le T^2$$"
    step = read_derivation(text, parse_statement("R <= T", NUMBERS, INTS), INTS).steps[-1]
    assert list(map(str, step.assumptions)) == ["not R <= 0"]


def test_the_number_of_a_typed_line_is_no_factor():
    assert with_dollars("so R <= 2*T     (2)\nand T = 3 (2)") == "so $R <= 2*T$\nand $T = 3 (2)$"
