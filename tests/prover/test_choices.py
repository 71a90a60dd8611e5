"""Which givens limit a chosen parameter, and what becomes of a choice that misses one."""

import pytest

from regretproof import check
from regretproof.language.plain.parser import parse_statement
from regretproof.prover.derivation.choices import limiting

HEDGE = "R <= log(N)/eta + n*eta"
SIZES = ["N >= 2", "n >= 1", "eta > 0"]
GOAL = "R <= 2*sqrt(n*log(N))"


@pytest.mark.parametrize(
    ("goal", "given", "limits"),
    [
        (GOAL, [HEDGE], []),
        ("2*sqrt(n*log(N)) >= R", [HEDGE, "R <= n"], []),
        ("R/n <= 1", ["eta*R <= log(N) + n*eta^2"], []),
        ("sum(r[t] for t in 1..n) <= N", ["r[t] <= 1/eta + eta for t in 1..n"], []),
        ("sum(c[t] for t in 1..n) - L <= N", ["sum(c[t] for t in 1..n) - L <= 1/(2*eta) + eta"], []),
        ("R >= 1", ["R >= eta - eta^2"], []),
        (GOAL, ["R = log(N)/eta + n*eta"], []),
        (GOAL, [HEDGE, "eta*G <= 1"], ["eta*G <= 1"]),
        (GOAL, [HEDGE, "G <= 1/eta"], ["G <= 1/eta"]),
        (GOAL, [HEDGE, "R >= N"], [HEDGE]),
        (GOAL, [HEDGE, "R >= 0"], ["log(N)/eta + n*eta >= 0"]),
        ("x <= 1", ["0 <= x <= 1/eta"], ["x <= 1/eta"]),
        (GOAL, ["R <= log(2 - eta*N)"], ["2 - eta*N > 0"]),
        (GOAL, ["(1 - eta)*R <= 1/eta"], ["1 - eta > 0"]),
        (GOAL, ["R^2 <= 1 - eta*N"], ["R^2 <= 1 - eta*N"]),
        ("N <= 5", ["N <= 5/eta"], ["N <= 5/eta"]),
        ("x <= 1", ["eta*x <= 1"], ["eta*x <= 1"]),
        ("x <= 1", ["x >= eta"], ["x >= eta"]),
    ],
)
def test_only_a_guarantee_is_assumed_of_a_choice(goal, given, limits):
    problem = parse_statement(goal, SIZES + given, ["N", "n"])
    assert [str(limit) for limit in limiting(problem, ["eta"])] == ["eta > 0", *limits]


def test_a_choice_does_not_prove_a_false_goal():
    given = [*SIZES, "0 <= z[t] <= 100 for t in 1..n", "eta*z[t] <= 1 for t in 1..n"]
    text = r"Take $\eta = 1$. Then $z_t \le 1$, so $\sum_t z_t \le n$."
    assert check(text, "sum(z[t] for t in 1..n) <= n", given, "N n", choose="eta").first_bad_step == 1


def test_a_bound_on_a_quantity_that_is_tied_down_leaves_the_choice_open():
    text = r"Take $\eta = \sqrt{\log N/n}$. Then $R \le 2\sqrt{n \log N}$."
    assert check(text, GOAL, [*SIZES, HEDGE, "R >= N"], "N n", choose="eta").steps[0].status == "unknown"


@pytest.mark.parametrize(
    "text",
    [
        r"If $n \ge 4\log N$, take $\eta = \sqrt{\log N/n}$. Otherwise take $\eta = 1/2$, so $R \le 2\log N + n/2$.",
        r"One might try $\eta = 1$, but that is not allowed.",
        r"$\eta = 1/4$ is too large. The right value gives $R \le 2\sqrt{n \log N}$.",
        r"Take $\eta = 1$. Better, take $\eta = 1/2$. Then $R \le 2\log N + n/2$.",
        r"Take $\eta = c/2$. Then $R \le 2\log N + n/2$ for a suitable $c$.",
    ],
)
def test_a_choice_that_may_not_be_final_refutes_nothing(text):
    assert check(text, GOAL, [*SIZES, HEDGE, "eta <= 1/2"], "N n", choose="eta").status == "unknown"


def test_one_parameter_may_be_chosen_in_terms_of_another_that_is_irrational():
    text = r"Take $\gamma = \sqrt{\ln K/T}$ and $\eta = \gamma/K$. Then $R \le 2\gamma T = 2\sqrt{T \ln K}$."
    given = ["K >= 2", "T >= 1", "R <= eta*K*T + gamma*T"]
    assert check(text, "R <= 2*sqrt(T*log(K))", given, ["K", "T"], choose=["eta", "gamma"]).status == "proved"
