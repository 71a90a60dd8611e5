"""The moves for claims without sums. Each true claim has a false twin, tried with no samples to warn the search."""

import pytest

from regretproof.language.plain.parser import parse_statement
from regretproof.prover.numeric.samples import Samples


@pytest.fixture
def methods(proved_by):
    def run(claim, given, rounds):
        return proved_by(parse_statement(claim, [part for part in given.split(";") if part], ["n"]), rounds)

    return run


slow = pytest.mark.slow
CASES = [
    # a hypothesis is inverted
    ("exponentials", 2, "x <= 32", "x < 32", "log2(x) <= 5"),
    ("exponentials", 2, "x + y <= 2*e", "x + y <= 5.43", "log(x) <= 1; log(y) <= 1"),
    ("contraposition", 3, "n >= 7", "n >= 8", "3^n >= 2000"),
    ("contraposition", 3, "u <= v", "u < v", "u^21 <= v^21"),
    ("exponentials", 2, "x[n] <= 9", "x[n] < 9", "n >= 1; log(x[t]) <= 2*log(3) for t in 1..n"),
    ("floor", 3, "floor(log2(x)) <= 4", "floor(log2(x)) < 4", "1 <= x < 32"),
    # signs
    ("arithmetic", 1, "a > b*c", "a > b", "u > 0; u*b*c < 0; u*a > 0"),
    ("arithmetic", 1, "p < 2", "p < 1.9", "1/(2 - p) > 0"),
    ("arithmetic", 1, "a*b < 0", "a*b < -1", "a^31 > 0; b^45 < 0"),
    # a base that may be 0
    ("cases", 2, "x^p <= 1", "x^p < 1", "0 <= x <= 1; p >= 0"),
    ("cases", 3, "x < y", "x + 1/9 < y", "x^p < y^p; x >= 0; y >= 0; p > 0"),
    # contact, and the way to infinity
    ("Taylor", 2, "tanh(x) <= x - x^3/3 + 2*x^5/15", "tanh(x) <= x - x^3/3 + 0.133*x^5", "x >= 0"),
    ("Taylor", 2, "sinh(x)*(x^2 + 12) > 12*x + 3*x^3", "sinh(x)*(x^2 + 12) > 12*x + 3.001*x^3", "x > 0"),
    ("substitution", 3, "log(1 + 1/x) > 1/x - 1/(2*x^2) + 1/(4*x^3)", "log(1 + 1/x) > 1/x - 1/(2.01*x^2)", "x >= 3"),
    ("cases", 3, "abs(sinh(x) - x) <= x^3*cosh(x)/6", "abs(sinh(x) - x) <= x^3/6", "x >= 0"),
    # balls
    ("bounds", 3, "y*exp(x) < 1.5", "y*exp(x) < 1.45", "x^2 + y^2 <= 1"),
    ("balls", 1, "exp(x) > 1 + x + x^2/2 + x^3/6 + x^4/24 - 1/10^7", "exp(x) > 1 + x + x^2/2 + x^3/6 + x^4/24 - 8/10^8",
     "abs(x) <= 1/10"),
    pytest.param("Jensen", 2, "a^u*b^v <= u*a + v*b", "a^u*b^v < u*a + v*b",
                 "a >= 0; b > 0; u >= 0; v >= 0; u + v = 1", marks=slow),
    pytest.param("Jensen", 2, "((a + 2*b)/3)^p <= (a^p + 2*b^p)/3", "((a + 2*b)/3)^p < (a^p + 2*b^p)/3",
                 "a > 0; b > 0; p >= 1", marks=slow),
    pytest.param("substitution", 3, "log(1 + x) >= 2*y + 2*y^3/3", "log(1 + x) > 2*y + 2*y^3/3",
                 "x >= 0; y*(2 + x) = x", marks=slow),
]  # fmt: skip


@pytest.mark.parametrize(("method", "rounds", "claim", "twin", "given"), CASES)
def test_a_claim_is_proved_by_its_method(methods, method, rounds, claim, twin, given):
    assert method in methods(claim, given, rounds)


@slow
@pytest.mark.parametrize(("method", "rounds", "claim", "twin", "given"), CASES)
def test_its_false_twin_is_not_proved(methods, method, rounds, claim, twin, given, monkeypatch):
    monkeypatch.setattr(Samples, "allows", lambda self, formula: True)
    assert methods(twin, given, min(rounds, 2)) is None


def test_a_denied_equation_is_tried_as_a_hypothesis(methods):
    assert methods("x != 2", "x*log(x) + exp(x - 2) < 2*log(2) + 1; x > 0", 2)


@pytest.mark.parametrize("given", ["0 <= x <= 10^400", "0 <= x <= 1/10^400"])
def test_a_bound_beyond_floating_point_does_no_harm(methods, given):
    assert methods("sinh(x) >= x + x^3/6 + x^5/120", given, 2)
