import json
from fractions import Fraction

import pytest
from click.testing import CliRunner

import regretproof
from regretproof.cli import main

DISTRIBUTION = ["N >= 1", "p[j] >= 0 for j in 1..N", "sum(p[j] for j in 1..N) = 1"]


@pytest.mark.parametrize(
    ("method", "claim", "given"),
    [
        ("arithmetic", "log(N)/eta + 2*n*eta = sqrt(8*n*log(N))", ["N >= 2", "n >= 1", "eta = sqrt(log(N)/(2*n))"]),
        ("tangent", "log(x) <= x/e", ["x > 0"]),
        ("derivative", "exp(x) >= 1 + x + x^2/2 + x^3/6", []),
        ("balls", "exp(x) <= 1 + x + 0.72*x^2", ["1/2 <= x <= 1"]),
        ("Taylor", "x*exp(-x^2) <= 0.43", []),
        ("pieces", "x*log(x) >= x^2*(x - 1)/8 - 0.37", ["0 < x <= 3"]),
        ("cases", "max(0, log(x)) <= abs(x - 1)", ["x > 0"]),
        ("termwise", "sum(p[j]*z[j] for j in 1..N) <= max(z[j] for j in 1..N)", DISTRIBUTION),
        ("induction", "2^n <= 2*factorial(n)", ["n >= 1"]),
        ("telescoping", "b[n] <= b[0] + n", ["n >= 0", "b[t] <= b[t-1] + 1 for t in 1..n"]),
    ],
)
def test_each_method_proves_its_kind_of_claim(method, claim, given):
    result = regretproof.prove(claim, given, ["N", "n"], timeout=60)
    assert result.status == "proved"
    assert method in result.methods


WEIGHT = "exp(-eta*sum(l[s, j] for s in 1..t-1))"
HEDGE_LOSS = f"sum(sum({WEIGHT}*l[t, j] for j in 1..N)/sum({WEIGHT} for j in 1..N) for t in 1..n)"
GAME = ["eta > 0", "N >= 1", "n >= 1", "0 <= l[t, j] <= 1 for t in 1..n for j in 1..N"]


@pytest.mark.mostly_slow(quick_every=2)
@pytest.mark.parametrize(("share", "status"), [("8", "proved"), ("50", "refuted")])
def test_a_whole_regret_bound_is_decided_by_its_potential(share, status):
    claim = f"{HEDGE_LOSS} <= min(sum(l[t, j] for t in 1..n) for j in 1..N) + log(N)/eta + n*eta/{share}"
    assert regretproof.prove(claim, GAME, ["N", "n"], timeout=60).status == status


@pytest.mark.mostly_slow(quick_every=3)
@pytest.mark.parametrize(
    ("claim", "given"),
    [
        ("(1 + x/n)^n <= exp(x)", ["n >= 1", "x >= -n"]),
        ("x*y <= x^p/p + y^q/q", ["x >= 0", "y >= 0", "p > 1", "1/p + 1/q = 1"]),
        ("sum(t*r^t for t in 1..n) <= r/(1 - r)^2", ["n >= 1", "0 < r < 1"]),
        ("sum(1/(2*t - 1)^2 for t in 1..n) <= 5/4", ["n >= 1"]),
        ("sum(1/factorial(t) for t in 0..n) <= 3", ["n >= 0"]),
        ("sum(1/t for t in N+1..n) <= log(n/N)", ["1 <= N <= n"]),
        ("x[n] > 0", ["1 <= n <= N", "min(x[j] for j in 1..N) > 0"]),
        (
            "sum(g[t]*(x[t] - u) for t in 1..n) <= (x[1] - u)^2/(2*eta) + eta/2*sum(g[t]^2 for t in 1..n)",
            ["n >= 1", "eta > 0", "x[t+1] = x[t] - eta*g[t] for t in 1..n"],
        ),
    ],
)
def test_zero_bases_tails_and_recurrences(claim, given):
    assert regretproof.prove(claim, given, ["N", "n"], timeout=60).status == "proved"


@pytest.mark.mostly_slow(quick_every=3)
@pytest.mark.parametrize(
    ("claim", "given"),
    [
        ("W[t+1] <= 2^(-t) for t in 0..n", ["n >= 0", "W[1] = 1", "W[t+1] <= W[t]/2 for t in 1..n"]),
        ("a <= b", ["N >= 1", "a <= z[j] <= b for j in 1..N"]),
        ("2^(n - 1) <= N", ["n >= 1", "2^(n - 1) - 1 < N"]),
        ("cosh(x)^n <= N", ["N >= 2", "n >= 1", "x = sqrt(2*log(N)/n)"]),
        (
            "abs(x[1] - u)^2 - abs(x[n+1] - u)^2 + h^2*sum(g[t]^2 for t in 1..n) <= D^2 + h^2*n*G^2",
            ["n >= 1", "abs(x[1] - u) <= D", "abs(g[t]) <= G for t in 1..n", "x[t+1] = x[t] - h*g[t] for t in 1..n"],
        ),
    ],
)
def test_steps_that_students_take_without_comment(claim, given):
    assert regretproof.prove(claim, given, ["N", "n"], timeout=60).status == "proved"


@pytest.mark.parametrize(
    ("claim", "given"),
    [
        ("a <= b", ["N >= 0", "a <= z[j] <= b for j in 1..N"]),
        ("2^(n - 1) <= N", ["n >= 0", "2^(n - 1) - 1 < N"]),
    ],
)
def test_those_steps_fail_on_an_empty_range_or_a_negative_power(claim, given):
    assert regretproof.prove(claim, given, ["N", "n"], timeout=60).status == "refuted"


def test_a_library_lemma_is_found_unasked():
    claim = "log(sum(p[j]*exp(-eta*l[j]) for j in 1..N)) <= -eta*sum(p[j]*l[j] for j in 1..N) + eta^2/8"
    result = regretproof.prove(claim, [*DISTRIBUTION, "0 <= l[j] <= 1 for j in 1..N"], ["N"], timeout=60)
    assert (result.status, result.lemmas) == ("proved", ("hoeffding",))


@pytest.mark.parametrize("link", ["x{0} <= x{1}", "exp(x{0}) <= exp(x{1})"])
def test_a_long_chain_of_hypotheses_is_followed(link):
    assert regretproof.prove("x0 <= x40", [link.format(i, i + 1) for i in range(40)], timeout=60).status == "proved"


def test_a_refutation_gives_exact_values():
    result = regretproof.prove("sum(A[j] for j in 1..N) <= max(A[j] for j in 1..N)", ["N >= 1"], ["N"])
    size, entries = result.counterexample["N"], result.counterexample["A"]
    assert result.status == "refuted" and not result
    assert sorted(entries) == list(range(1, int(size) + 1))
    assert sum(entries.values()) > max(entries.values())


def test_a_forgotten_hypothesis_is_sought_only_when_it_is_asked_for():
    result = regretproof.prove("1/eta + eta >= 2", timeout=60)
    assert result.status == "undefined" and "diagnosis" not in vars(result)
    assert str(result).endswith("It would be proved with the further hypothesis eta > 0")


def test_a_claim_true_only_where_it_is_defined_is_undefined():
    result = regretproof.prove("x/x = 1")
    assert (result.status, result.counterexample) == ("undefined", {"x": Fraction(0)})


@pytest.mark.parametrize(
    "given",
    [
        ["x > 1", "x < 0"],
        ["exp(x) < x"],
        ["0 < N < 1"],
        ["N >= 1", "0 > p[j] for j in 1..N", "sum(p[j] for j in 1..N) = 1"],
        ["N >= 1", "1 < p[j] < 0 for j in 1..N"],
    ],
)
def test_contradictory_hypotheses_raise(given):
    with pytest.raises(regretproof.ContradictionError, match="contradict each other"):
        regretproof.prove("x = x", given, ["N"])


@pytest.mark.parametrize("options", [{"timeout": 0}, {"timeout": float("nan")}, {"given": [1]}])
def test_a_wrong_call_raises(options):
    with pytest.raises(regretproof.InputError):
        regretproof.prove("x = x", **options)


def test_a_notebook_shows_the_claim_typeset():
    html = regretproof.prove("x < x + 1")._repr_html_()
    assert "<math" in html and "<b>proved</b>" in html


@pytest.mark.parametrize(
    ("arguments", "code", "status"),
    [
        (["-x <= x^2", "--given", "x >= 0"], 0, "proved"),
        (["M <= M^2", "--ints", "M,N"], 0, "proved"),
        (["M <= M^2"], 1, "refuted"),
    ],
)
def test_the_command_prints_json_and_exits_by_the_verdict(arguments, code, status):
    run = CliRunner().invoke(main, ["prove", *arguments, "--json"])
    assert (run.exit_code, json.loads(run.output)["status"]) == (code, status)


def test_the_command_exits_2_on_text_that_it_cannot_read():
    run = CliRunner().invoke(main, ["prove", "2x > 0"])
    assert run.exit_code == 2 and "column 2" in run.output


def test_a_range_that_ends_at_a_huge_sample_does_not_exhaust_memory():
    claim = "sum(min(B[j] for i in 2..floor(A[j-2])) for j in m..n) = 0"
    assert regretproof.prove(claim, ["n < m"], ["m", "n"], timeout=60).status == "proved"


def test_output_in_a_windows_code_page_escapes_what_it_lacks():
    result = CliRunner(charset="cp1252").invoke(main, ["prove", "η^2 >= 0"], catch_exceptions=False)
    assert (result.exit_code, result.stdout.splitlines()[0]) == (0, r"proved: \u03b7^2 >= 0")
