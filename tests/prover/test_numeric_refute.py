"""The refuter finds what is false, leaves alone what is true, and gives points that can be checked afresh."""

import random
from fractions import Fraction
from pathlib import Path

import pytest

from regretproof.bounds import library
from regretproof.language.plain.parser import parse_statement
from regretproof.prover.instances import refuting
from regretproof.prover.numeric.exact import Exact, UndefinedError, source_of
from regretproof.prover.numeric.refute import example, refute
from regretproof.prover.numeric.samples import Samples

AMPLE = 120  # seconds: the search ends by its count of points long before


def statement(claim, given="", ints=""):
    return parse_statement(claim, [part for part in given.split(";") if part.strip()], ints.split())


LINES = Path(__file__).with_name("false_claims.txt").read_text().splitlines()
FALSE_CLAIMS = [[part.strip() for part in line.split("|")] for line in LINES if not line.startswith("#")]


@pytest.mark.mostly_slow(quick_every=10)
@pytest.mark.parametrize(("status", "claim", "given", "ints"), FALSE_CLAIMS, ids=[row[1][:50] for row in FALSE_CLAIMS])
def test_subtly_false_claims_are_refuted_at_a_point_that_stands_alone(status, claim, given, ints):
    claimed = statement(claim, given, ints)
    found = refute(claimed, AMPLE)
    assert found.status == status
    if "40 digits" in found.explanation:
        return
    exact = Exact(source_of(found.point))
    assert all(exact.truth(hypothesis) for hypothesis in claimed.hypotheses)
    if status == "undefined":
        with pytest.raises(UndefinedError):
            exact.truth(claimed.claim)
    else:
        assert not exact.truth(claimed.claim)


@pytest.mark.mostly_slow(quick_every=3)
@pytest.mark.parametrize(
    "row",
    [
        ("cosh(x) <= exp(x^2/2)",),
        ("1 + exp(-x^2) > 1",),
        ("log(exp(x)) = x",),
        ("floor(log2(2^k)) = k", "k >= 0", "k"),
        ("log(N)/eta + 2*n*eta <= 2*sqrt(2*n*log(N))", "N >= 2; n >= 1; eta = sqrt(log(N)/(2*n))", "N n"),
        ("x > 0 implies log(x) < x",),
    ],
)
def test_tight_true_claims_survive_the_deep_search(row):
    assert refute(statement(*row), AMPLE) is None


def test_points_are_simple_and_explained():
    found = refute(statement("log(1 + x) >= x - x^2/2", "x >= -1/2"), AMPLE, quick=True)
    assert found.point == {"x": Fraction(-1, 2)}
    assert "the left side is about -0.693147 and the right side is -5/8" in found.explanation


def test_a_rational_point_is_preferred_and_a_rounded_one_says_so():
    assert refute(statement("y <= x", "x > 0; y = sqrt(2*x)"), AMPLE).point == {"x": Fraction(1, 2), "y": 1}
    assert refute(statement("sum(h for t in 1..T) <= 1", "T >= 2; h = 1/sqrt(T)", "T"), AMPLE).point["T"] == 4
    found = refute(statement("eta <= 1/2", "N >= 2; eta = sqrt(log(N))", "N"), AMPLE)
    assert "eta, which the point gives to 40 digits" in found.explanation


def test_many_hypotheses_with_irrational_limits_do_not_hide_a_counterexample():
    idle = "; ".join(f"0 < y{k} <= log({k + 2} + x)" for k in range(100))
    assert refute(statement("log(x) <= x/3", f"x > 0; {idle}"), AMPLE, quick=True).status == "refuted"


@pytest.mark.parametrize(
    ("given", "ints"),
    [
        ("N >= 3; p[j] > 0 for j in 1..N; sum(p[j] for j in 1..N) = 1; sum(p[j]*z[j] for j in 1..N) = 0", "N"),
        ("N >= 2; sum(x[j] for j in 1..N) = 0; sum(x[j]^2 for j in 1..N) = 1", "N"),
        (
            "n >= 5; d >= 3; gamma > 0; sum(u[i]^2 for i in 1..d) = 1; y[t] in {-1, 1} for t in 1..n;"
            "sum(x[t, i]^2 for i in 1..d) <= 1 for t in 1..n;"
            "y[t]*sum(u[i]*x[t, i] for i in 1..d) >= gamma for t in 1..n",
            "n d",
        ),
        (
            "N >= 2; n >= 2; Q[t, i, j] > 0 for t in 1..n for i in 1..N for j in 1..N;"
            "sum(Q[t, i, j] for j in 1..N) = 1 for t in 1..n for i in 1..N;"
            "sum(p[t, i] for i in 1..N) = 1 for t in 1..n;"
            "p[t, j] = sum(p[t, i]*Q[t, i, j] for i in 1..N) for t in 1..n for j in 1..N",
            "N n",
        ),
        ("n >= 30; W[1] = 1; 0 < W[t+1] <= W[t]/2 for t in 1..n", "n"),
        ("n >= 4; V[n] = 3; V[t-1] = V[t]/2 + 1 for t in 1..n", "n"),
        ("a*b = 391; 1 < a < b", "a b"),
        ("x + y = 7/13; x - 2*y = 100; x*z = y", ""),
        ("x^2 = 2; x < 0", ""),
        ("N = 2^k; N >= 1000; A[j] >= 0 for j in 1..N", "N k"),
        ("1000 < x*log(x) < 1001", ""),
        ("n >= 10^9; sum(z[t] for t in 1..2) = n", "n"),
    ],
)
def test_examples_are_found(given, ints):
    assert example(statement("0 = 0", given, ints), AMPLE) is not None


def test_contradictory_hypotheses_have_no_example():
    assert example(statement("0 = 0", "x > 0; exp(x) <= 1"), AMPLE) is None
    assert example(statement("0 = 0", "2*n = 1", "n"), AMPLE) is None


@pytest.mark.mostly_slow(quick_every=8)
@pytest.mark.parametrize("name", library.paths())
def test_the_library_has_examples_and_only_its_errata_are_refuted(name):
    proof = library.theorem(name)
    find, attack = (refuting.example, refuting.refute) if proof.statement.wide else (example, refute)
    assert find(proof.statement, AMPLE) is not None
    assert (attack(proof.statement, AMPLE, quick=not proof.erratum) is not None) == proof.erratum


LEAVES = ["x", "y", "n", "0", "1", "2", "1/2", "e", "A[n]", "A[1]", "A[k[1]]", "k[n]", "sum(A[j] for j in 1..n)"]
FORMS = ["exp({})", "log({})", "sqrt({})", "abs({})", "floor({})", "factorial({})", "({})^2", "-({})", "{} + {}"]
FORMS += [
    "({})*({})",
    "({})/({})",
    "({})^({})",
    "max({}, {})",
    "({} if {} < {} else 1)",
    "min(A[j] + {} for j in 0..n)",
]
FORMS += ["prod(A[n]*({}) for n in 1..n)", "sum(({})/j for j in n..2*n)"]


def random_term(rng, depth):
    if depth == 0 or rng.random() < 0.25:
        return rng.choice(LEAVES)
    form = rng.choice(FORMS)
    return form.format(*[random_term(rng, depth - 1) for _ in range(form.count("{}"))])


@pytest.mark.mostly_slow(quick_every=8)
@pytest.mark.parametrize("seed", range(60))
def test_odd_statements_raise_nothing_and_a_hypothesis_is_never_refuted(seed):
    rng = random.Random(seed)
    relations = [
        f"{random_term(rng, 2)} {rng.choice(['<=', '<', '=', '!=', '>='])} {random_term(rng, 2)}" for _ in range(3)
    ]
    given = "; ".join(
        [*relations[:2], rng.choice(["n >= 0", "A[t+1] >= A[t] for t in 1..n", "k[t] in {1, 2} for t in 1..n"])]
    )
    assumed = statement(relations[0], given, "n k")
    assert Samples.draw(assumed).allows(assumed.claim)
    assert refute(assumed, AMPLE, quick=True) is None
    found = refute(statement(relations[2], given, "n k"), AMPLE, quick=True)
    if found and "40 digits" not in found.explanation:
        assert all(Exact(source_of(found.point)).truth(hypothesis) for hypothesis in assumed.hypotheses)
