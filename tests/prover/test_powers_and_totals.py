"""Real powers, zero factors and bounds on every term. Each true claim has a false twin, tried with no samples."""

import pytest

from regretproof.bounds import library
from regretproof.language.plain.parser import parse_statement
from regretproof.prover.library import Library
from regretproof.prover.numeric.samples import Samples


@pytest.fixture
def used(proved_by):
    def run(claim, given, rounds, lemmas=tuple):
        return proved_by(parse_statement(claim, given.split(";"), ["n", "k"]), rounds, lemmas)

    return run


slow = pytest.mark.slow
NAMES = [f"x{place}" for place in range(20)]
PRODUCT, BOX = "*".join(NAMES), ";".join(f"-1 <= {x} <= 1/2" for x in NAMES)
RATE = "sum(g[t]/sqrt(sum(g[s] for s in 1..t)) for t in 1..n) <= {}*sqrt(sum(g[t] for t in 1..n))"
CASES = [
    # a base of either sign
    ("induction", 1, "(1 - r)^n != 0", "(1 - r)^n > 0", "r != 1; n >= 0"),
    ("induction", 1, "-abs(r)^n <= r^n", "-abs(r)^n < r^n", "n >= 1"),
    # a power of a sum
    ("monotonicity", 2, "(u + 2*v)^r >= u^r + (2*v)^r", "(u + 2*v)^r > u^r + (2*v)^r", "u > 0; v > 0; r >= 1"),
    pytest.param("monotonicity", 2, "(u + v + w)^r <= u^r + v^r + w^r", "(u + v + w)^r <= u^r + v^r",
                 "u > 0; v > 0; w > 0; 0 < r <= 1", marks=slow),
    pytest.param("Jensen", 2, "2*x^a*y^b*z^(1 - a - b) <= 2*(z + a*(x - z) + b*(y - z))",
                 "2*x^a*y^b*z^(1 - a - b) < 2*(z + a*(x - z) + b*(y - z))",
                 "x >= 0; y >= 0; z >= 0; a >= 0; b >= 0; a + b <= 1", marks=slow),
    # zero factors
    ("induction", 2, "prod(1 - x[t] for t in 0..n) = 0", "prod(1 - x[t] for t in 1..n) = 0", "0 <= k <= n; x[k] = 1"),
    ("induction", 2, "prod(x[t] - 1 for t in k..n) != 0", "prod(x[t] - 1 for t in k..n+1) != 0",
     "x[t] != 1 for t in k..n"),
    # a bound on every term, beside a fact about the sum
    ("termwise", 2, "n >= 7", "n >= 8", "n >= 0; x[t] < 2 for t in 1..n; sum(x[t] for t in 1..n) >= 12"),
    ("arithmetic", 2, "x[k] = 0", "x[k] < 0", "1 <= k <= n; x[t] >= 0 for t in 1..n; sum(x[t] for t in 1..n) <= 0"),
    ("arithmetic", 2, "y[k] <= x[k]", "y[k] < x[k]",
     "1 <= k <= n; x[t] <= y[t] for t in 1..n; sum(y[t] for t in 1..n) = sum(x[t] for t in 1..n)"),
    # a length that may be negative, and a long product
    pytest.param("induction", 4, RATE.format(2), RATE.format(1.1), "g[t] > 0 for t in 1..n", marks=slow),
    pytest.param("monotonicity", 2, f"{PRODUCT} <= 1", f"{PRODUCT} < 1", BOX, marks=slow, id="long product"),
]  # fmt: skip


@pytest.mark.parametrize(("method", "rounds", "claim", "twin", "given"), CASES)
def test_a_claim_is_proved_by_its_method(used, method, rounds, claim, twin, given):
    assert method in used(claim, given, rounds)


@slow
@pytest.mark.parametrize(("method", "rounds", "claim", "twin", "given"), CASES)
def test_its_false_twin_is_not_proved(used, method, rounds, claim, twin, given, monkeypatch):
    monkeypatch.setattr(Samples, "allows", lambda self, formula: True)
    assert not used(twin, given, min(rounds, 2))


@slow
@pytest.mark.parametrize(
    ("lemma", "claim", "given"),
    [
        ("power-sum", "sum(x[t] for t in 0..n)^r <= sum(x[t]^r for t in 0..n)", "0 < r < 1"),
        ("norm-order", "sum(x[t]^s for t in 0..n)^(1/s) <= sum(x[t]^r for t in 0..n)^(1/r)", "1 <= r <= s"),
        ("holder-means", "sum(x[t]^r for t in 0..n) <= (n + 1)^(1 - r)", "0 < r < 1; sum(x[t] for t in 0..n) = 1"),
    ],
)
def test_a_lemma_about_powers_is_applied_unasked(used, lemma, claim, given):
    given += "; n >= 0; x[t] >= 0 for t in 0..n"
    assert lemma in used(claim, given, 3, Library(library.sources()).unasked)
