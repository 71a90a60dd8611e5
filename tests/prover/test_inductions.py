"""Inductions and cases as students word them. All texts are model-labelled."""

import pytest

from regretproof import check
from regretproof.language.plain.parser import parse_statement
from regretproof.prover.derivation import read_derivation

GOAL, GIVEN = "h[T] <= T^2", ["T >= 1", "h[1] <= 1", "h[t+1] <= h[t] + 2*t for t in 1..T-1"]
UP = r"$h_{k+1} \le h_k + 2k \le k^2 + 2k \le (k+1)^2$"
DOWN = r"$h_n \le h_{n-1} + 2(n-1) \le (n-1)^2 + 2(n-1) \le n^2$"
FLAGS = ["T >= 1", "z[t] in {0, 1} for t in 1..T", "0 < W[t+1] <= (1 - z[t]/2)*W[t] for t in 1..T"]


def claims(text, goal=GOAL, given=GIVEN, parameters=()):
    steps = read_derivation(text, parse_statement(goal, given, ["T"]), ["T"], parameters).steps
    return [str(step.formula) for step in steps if step.kind == "claim"]


@pytest.mark.parametrize(
    "text",
    [
        rf"Induction on T. T=1 is given. Assume it for T=k. Then {UP}, which is the case T=k+1.",
        rf"Base case: $h_1 \le 1$. Suppose $h_k \le k^2$. Then {UP}.",
        rf"\textbf{{Claim.}} $h_k \le k^2$. \textbf{{Proof.}} $k = 1$ is clear, and if it holds for $k$, then {UP}.",
    ],
)
def test_the_lines_of_a_step_stand_under_its_hypothesis(text):
    assert claims(text)[-3:] == [
        "h[k] <= k^2 implies k^2 + 2*k <= (k + 1)^2 for k in 1..T - 1",
        "h[k] <= k^2 implies h[k + 1] <= (k + 1)^2 for k in 1..T - 1",
        "h[k] <= k^2 for k in 1..T",
    ]


def test_a_step_may_come_from_the_value_before():
    text = rf"We show by induction that $h_n \le n^2$. It is given for $n = 1$. If it holds for $n - 1$, then {DOWN}."
    assert claims(text)[-2] == "h[n - 1] <= (n - 1)^2 implies h[n] <= n^2 for n in 2..T"
    assert check(text, GOAL, GIVEN, ["T"]).status == "proved"


def test_an_idle_step_does_not_earn_the_statement():
    text = r"Induction on T. T=1 is given. Assume it for T=k. Then $h_{k+1} \le h_{k+1} + 1$."
    assert check(text, GOAL, GIVEN, ["T"]).status in ("incomplete", "unknown")


def test_a_false_base_keeps_the_statement_from_being_proved():
    text = rf"We show by induction that $h_k \le k^2$. It is given for $k = 1$. If it holds for $k$, then {UP}."
    assert check(text, GOAL, ["T >= 1", "h[1] <= 2", GIVEN[2]], ["T"]).status != "proved"


def test_with_no_word_of_induction_nothing_is_supposed():
    assert claims(r"$h_{k+1} \le (k+1)^2$") == ["h[k + 1] <= (k + 1)^2"]


def test_a_case_of_one_round_is_about_that_round():
    text = r"If $z_t = 1$, then $W_{t+1} \le W_t/2$."
    assert claims(text, "W[T+1] <= W[1]", FLAGS) == ["z[t] = 1 implies W[t + 1] <= W[t]/2 for t in 1..T"]


def test_listing_all_the_values_claims_none():
    text = r"Whether $z_t = 0$ or $z_t = 1$, we have $W_{t+1} \le W_t$."
    assert claims(text, "W[T+1] <= W[1]", FLAGS) == ["W[t + 1] <= W[t] for t in 1..T"]
    assert len(claims(r"We have $z_t = 0$ and $z_t = 2$.", "W[T+1] <= W[1]", FLAGS)) == 2


def test_an_equation_that_balances_two_terms_is_a_wish_until_the_parameter_is_chosen():
    problem = "R <= 3*sqrt(T)", ["T >= 1", "eta > 0", "R <= 2/eta + eta*T"], ["eta"]
    choice, balance = r"Take $\eta = 1/\sqrt{T}$. ", r"Balancing the terms, $2/\eta = \eta T$. "
    assert claims(balance + choice, *problem) == []
    assert claims(choice + balance, *problem) == ["2/eta = eta*T"]


def test_a_cited_result_may_share_a_letter_with_the_problem():
    problem = "R <= T", ["T >= 1", "x > 0", "eta = 1/T"]
    assert claims(r"By the inequality from class with $x = -\eta$, we get $R \le T$.", *problem) == ["R <= T"]
    assert claims(r"By the inequality from class with $\eta = 2/T$, we get $R \le T$.", *problem)[0] == "eta = 2/T"
    assert claims(r"We end with $x = -\eta$.", *problem) == ["x = -eta"]
