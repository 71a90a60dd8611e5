"""One use of a named law of chance is a small step, and the goal in one line is not."""

from dataclasses import replace

import pytest

from regretproof.language.plain.parser import parse_statement
from regretproof.prover import jobs
from regretproof.prover.sizing.arguments import Argument, StepLimit, assertions

slow = pytest.mark.slow

COINS = [
    "n >= 1",
    "0 < p < 1",
    "s > 0",
    "independent(X[i] for i in 1..n)",
    "X[i] in {0, 1} for i in 1..n",
    "E(X[i]) = p for i in 1..n",
    "S = sum(X[i] for i in 1..n)",
]
TAIL = "Pr(S >= a) <= exp(n*p*(exp(s) - 1) - s*a)"
MARKOV = "Pr(S >= a) <= exp(-s*a)*E(exp(s*S))"
CHERNOFF = [
    MARKOV,
    "E(exp(s*S)) = prod(E(exp(s*X[i])) for i in 1..n)",
    "prod(E(exp(s*X[i])) for i in 1..n) = (1 - p + p*exp(s))^n",
    "(1 - p + p*exp(s))^n <= exp(n*p*(exp(s) - 1))",
    TAIL,
]
SPREAD = ["n >= 1", "a > 0", "independent(X[i] for i in 1..n)", "Var(X[i]) <= v for i in 1..n"]
SPREAD += ["S = sum(X[i] for i in 1..n)"]
DEVIATION = "Pr(abs(S - E(S)) >= a) <= n*v/a^2"
CHEBYSHEV = [
    "Pr(abs(S - E(S)) >= a) <= Var(S)/a^2",
    "Var(S) = sum(Var(X[i]) for i in 1..n)",
    "sum(Var(X[i]) for i in 1..n) <= n*v",
    DEVIATION,
]
COUNTS = ["n >= 1", "random(X)", "X[i] >= 0 for i in 1..n", "E(X[i]) <= m for i in 1..n", "m > 0"]
TOTAL = "sum(X[i] for i in 1..n)"
ROOT = f"E(sqrt({TOTAL})) <= sqrt(n*m)"
JENSEN = [
    f"E(sqrt({TOTAL})) <= sqrt(E({TOTAL}))",
    f"E({TOTAL}) = sum(E(X[i]) for i in 1..n)",
    "sum(E(X[i]) for i in 1..n) <= n*m",
    ROOT,
]
ROUNDS = ["n >= 1", "known(X[t], t) for t in 1..n", "E[t-1](X[t]) <= m for t in 1..n"]
DRIFT = "E(sum(X[t] for t in 1..n)) <= n*m"
TOWER = [
    "E(X[t]) = E(E[t-1](X[t])) for t in 1..n",
    "E(E[t-1](X[t])) <= m for t in 1..n",
    "E(sum(X[t] for t in 1..n)) = sum(E(X[t]) for t in 1..n)",
    "sum(E(X[t]) for t in 1..n) <= n*m",
    DRIFT,
]
RARE = ["K >= 1", "c > 0", "random(X)", "X[k] >= 0 for k in 1..K", "E(X[k]) <= m for k in 1..K"]
LARGEST = "Pr(max(X[k] for k in 1..K) >= c) <= K*m/c"
UNION = [
    "Pr(max(X[k] for k in 1..K) >= c) <= sum(Pr(X[k] >= c) for k in 1..K)",
    "Pr(X[k] >= c) <= m/c for k in 1..K",
    "sum(Pr(X[k] >= c) for k in 1..K) <= K*m/c",
    LARGEST,
]
DESCENT = ["convex_set(C, d)", "convex(f)", "x in C", "u in C", "eta > 0", "g = grad(f, x)", "norm(g) <= G"]
DESCENT += ["y = proj(C, x - eta*g)"]
PROGRESS = "f(x) - f(u) <= (norm(x - u)^2 - norm(y - u)^2)/(2*eta)"


def argument(given, lines):
    """Its last line is the goal."""

    def read(text):
        return parse_statement(text, given, ["n", "K"])

    steps = tuple(line for text in lines for line in assertions(read(text).claim))
    return Argument(read(lines[-1]), steps)


def reaches(given, lines, quoted=(), listed=("markov", "chebyshev")):
    return jobs.assess(replace(argument(given, lines), laws=quoted), StepLimit().allowing(*listed), (), 600, ()).reaches


@pytest.mark.parametrize(
    ("given", "lines", "name"), [(COINS, CHERNOFF, "markov"), pytest.param(SPREAD, CHEBYSHEV, "chebyshev", marks=slow)]
)
def test_a_textbook_inequality_is_large_unless_it_is_allowed_and_a_solution_that_uses_it_allows_it(given, lines, name):
    assert not reaches(given, lines, listed=())
    assert jobs.results_used(argument(given, lines), 600, ()) == (name,)


@pytest.mark.parametrize(
    ("given", "lines"),
    [
        pytest.param(COINS, CHERNOFF, id="Markov and independence"),
        pytest.param(SPREAD, CHEBYSHEV, id="Chebyshev", marks=slow),
        pytest.param(COUNTS, JENSEN, id="Jensen and linearity", marks=slow),
        pytest.param(ROUNDS, TOWER, id="the tower", marks=slow),
        pytest.param(RARE, UNION, id="the union bound", marks=slow),
    ],
)
def test_named_laws_lead_to_the_goal_in_small_steps(given, lines):
    assert reaches(given, lines)


@pytest.mark.parametrize(
    ("given", "lines"),
    [
        (COINS, [TAIL]),
        *[
            pytest.param(*case, marks=slow)
            for case in [
                (COINS, [MARKOV, TAIL]),
                (COINS, [MARKOV, "E(exp(s*S)) <= exp(n*p*(exp(s) - 1))", TAIL]),
                (COINS, ["Pr(S >= a) <= E(S)/(n*p)*exp(n*p*(exp(s) - 1) - s*a)", TAIL]),
                (DESCENT, [f"{PROGRESS} + eta*norm(g)^2/2", f"{PROGRESS} + eta*G^2/2"]),
                (SPREAD, ["a^2*Pr(abs(S - E(S)) >= a) <= n*v", DEVIATION]),
                (COUNTS, [f"E(sqrt({TOTAL}))^2 <= n*m", ROOT]),
                (ROUNDS, ["sum(E(X[t]) for t in 1..n) <= n*m", DRIFT]),
                (RARE, ["c*Pr(max(X[k] for k in 1..K) >= c) <= K*m", LARGEST]),
                (["random(X)", "X >= 0", "a > 0"], ["a*Pr(X >= a) <= E(X)", "Pr(X >= a) <= E(X)/a"]),
                (["random(X)", "X >= 0"], ["E(sqrt(X))^2 <= E(X)", "E(sqrt(X)) <= sqrt(E(X))"]),
            ]
        ],
    ],
)
def test_the_goal_or_its_heart_in_one_line_is_a_large_step(given, lines):
    assert not reaches(given, lines)


@slow
def test_an_inequality_that_the_solution_quotes_serves_inside_a_step():
    given, goal = ["0 < c <= 1/3", "m >= 0", "N >= 1", "(1 - c)^m <= N*exp(-c*L)"], "L <= (1 + 3*c/4)*m + log(N)/c"
    in_logarithms = "m*log(1 - c) <= log(N) - c*L"
    limit = jobs.limit_for(argument(given, [in_logarithms, "log(1 - c) >= -c - 3*c^2/4", goal]), StepLimit(), 600, ())
    assert not reaches(given, [in_logarithms, goal])
    assert reaches(given, [in_logarithms, goal], limit.quoted)
    assert not reaches(given, [goal], limit.quoted)


@slow
def test_a_large_step_may_speak_of_a_point_that_the_question_does_not():
    line = "f(x) - f(proj(C, u)) <= (norm(x - u)^2 - norm(y - proj(C, u))^2)/(2*eta) + eta*G^2/2"
    assert not reaches(DESCENT, [line, f"{PROGRESS} + eta*G^2/2"])
