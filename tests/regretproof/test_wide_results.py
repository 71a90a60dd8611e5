"""A wide result shows its instance and says how it was read, and Hypothesis attacks a wide theorem."""

import json

import pytest
from click.testing import CliRunner
from jsonschema import Draft202012Validator

from regretproof import certify, prove
from regretproof.algorithms.gradient_descent import GradientDescent
from regretproof.bounds import library
from regretproof.cli import main
from regretproof.errors import InputError
from regretproof.language.plain.prooffile import parse_proof
from regretproof.properties.searching import replay, search
from regretproof.schema.codec import decode, encode
from regretproof.schema.witnesses import TheoremWitness

MARKOV = "theorem markov\n assume random(X), a > 0, X >= {}\n show Pr(X >= a) <= E(X)/a\n"
DESCENT = """theorem descent
  attack  gradient-descent
  integers n
  assume  n >= 1,  D > 0,  G > 0,  u in reals(d),  norm(u) <= D
  assume  g[t] in reals(d)   for t in 1..n
  assume  norm(g[t]) <= G    for t in 1..n
  define  eta = D / (G * sqrt(n))
  define  length(y) = norm(y)
  define  x[1] = 0
  define  x[t+1] = D / max(D, length(x[t] - eta * g[t])) * (x[t] - eta * g[t])   for t in 1..n
  show    sum(dot(g[t], x[t] - u) for t in 1..n) <= D * G * sqrt(n)
"""
PLAYOUT = """theorem playout
  attack  cover-playout
  integers N, n
  assume  N >= 1,  n >= 1
  assume  y[t] in {-1, 1}                                for t in 1..n
  assume  f[t, j] in {-1, 1}                             for t in 1..n for j in 1..N
  assume  independent(sg[t] for t in 1..n)
  assume  sg[t] in {-1, 1} and E(sg[t]) = 0              for t in 1..n
  define  G[t, j] = sum(f[s, j] * y[s] for s in 1..t)    for t in 0..n for j in 1..N
  define  tail[t, j] = sum(f[s, j] * sg[s] for s in t+1..n)    for t in 0..n for j in 1..N
  define  play[t] = (max(G[t-1, j] + f[t, j] + tail[t, j] for j in 1..N)
                     - max(G[t-1, j] - f[t, j] + tail[t, j] for j in 1..N)) / 2   for t in 1..n
  define  q[t] = E(play[t])   for t in 1..n
  define  R = sum((1 - q[t] * y[t]) / 2 for t in 1..n) - min((n - G[n, j]) / 2 for j in 1..N)
  have    -1 <= play[t] <= 1                          for t in 1..n
  show    R = E(max(tail[0, j] for j in 1..N)) / 2
"""


def run(*arguments):
    return CliRunner().invoke(main, arguments, catch_exceptions=False)


def printed(command, *arguments):
    result = json.loads(run(command, *arguments, "--json").stdout)
    Draft202012Validator(json.loads(run("schema", command).stdout)).validate(result)
    return result


def test_a_refutation_shows_its_space_in_text_json_and_a_notebook():
    result = prove("E(X)^2 = c", ["random(X)", "X in {-1, 1}", "c = 1"])
    assert result.counterexample == {"c": 1}
    assert result.instance[0].split() == ["outcome", "chance", "X"]
    lines = ["at c = 1", *result.instance, result.message, "random: X"]
    assert str(result).splitlines()[1:] == [f"  {line}" for line in lines]
    assert result.instance[1] in result._repr_html_()
    record = printed("prove", "E(X)^2 = c", "--given", "random(X)", "--given", "X in {-1, 1}", "--given", "c = 1")
    assert (record["instance"], record["random_names"]) == (list(result.instance), ["X"])


def test_a_proof_says_what_is_random_and_what_it_takes_to_exist():
    result = prove("E(Y^2) >= 0", ["random(X)", "Y = X + c", "E(X) = 0"])
    assert (result.status, result.random_names, result.presumed) == ("proved", ("X", "Y"), ("E(Y^2)", "E(X)"))
    assert str(result).endswith("  random: X, Y\n  taken to exist: E(Y^2); E(X)")


def test_a_forgotten_declaration_is_pointed_out():
    assert "no name is random" in str(prove("E(X) >= X"))


def test_a_result_of_the_core_gains_no_lines():
    result = prove("x^2 >= 0")
    assert (result.instance, result.random_names, result.presumed) == ((), (), ())
    assert len(str(result).splitlines()) == 2


def test_a_vector_is_shown_once():
    lines = str(prove("norm(x, 1) <= norm(x)", ["x in reals(2)"])).splitlines()
    assert lines[1].startswith("  x = (")
    assert "x[1]" not in "".join(lines)


@pytest.mark.parametrize(
    "text",
    [
        MARKOV.format(0),
        "theorem t\n assume random(X), convex(f)\n show f(E(X)) <= E(f(X))",
        "theorem t\n integers N\n assume N >= 1, subset(S, 1..N)\n show card(S) <= N",
    ],
)
def test_a_true_theorem_is_tested_on_many_instances(text):
    result = search(parse_proof(text), cases=64)
    assert (result.violations, result.cases > 50) == ((), True)
    assert result.closest.relation is parse_proof(text).statement.claim


@pytest.mark.parametrize(
    "lines",
    [
        "assume x > 0\n show diff(x*log(x), x) <= x",
        "integers n\n assume n >= 1\n show sum(1/t for t in 2..n) <= integral(1/x for x in 1..n)",
        "integers n\n assume n >= 1\n show sum(1/sqrt(t) for t in 1..n) = O(sqrt(n))",
    ],
)
def test_calculus_and_orders_of_growth_are_tested_too(lines):
    result = search(parse_proof(f"theorem t\n {lines}"), cases=256)
    assert (result.violations, result.cases > 30) == ((), True)


def test_a_series_is_tested_in_its_closed_form():
    [violation] = search(
        parse_proof("theorem t\n assume 0 < q < 1\n show sum(q^k for k in 0..inf) <= 1 + 2*q")
    ).violations
    assert "in 1/(1 - q) <= 1 + 2*q" in violation.message


def test_a_false_step_is_not_laid_at_the_door_of_the_order_that_follows_from_it():
    lines = "integers n\n assume n >= 1\n define R = sum(t for t in 1..n)\n have R <= 2*n\n show R = O(n)"
    [violation] = search(parse_proof(f"theorem t\n {lines}")).violations
    assert (violation.kind, violation.line) == ("step", 5)


def test_a_violation_is_an_instance_whose_witness_replays_until_the_file_is_mended():
    false = parse_proof(MARKOV.format(-1))
    [violation] = search(false).violations
    assert (violation.kind, violation.line, violation.instance[0].split()) == ("claim", 3, ["outcome", "chance", "X"])
    witness = decode(encode(violation.witness), TheoremWitness)
    assert replay(witness, proof=false).instance == violation.instance
    assert replay(witness, proof=parse_proof(MARKOV.format(0))) is None
    with pytest.raises(InputError, match="lacks `recipe`"):
        replay(TheoremWitness(1, "markov", "markov.proof", point={}), proof=false)


@pytest.mark.parametrize(
    ("lines", "reason"),
    [
        ("assume random(X)\n have E(X^2) <= E(X)^2", "the left side is"),
        ("assume random(X), X >= 0\n have E(log(X)) <= E(X)", "log(X) is undefined"),
        ("lemma own\n  assume random(Y)\n  show Var(Y) = 0\n assume random(X)", "in Var(Y) = 0"),
    ],
)
def test_a_false_step_or_lemma_is_found_under_a_true_claim(lines, reason):
    [violation] = search(parse_proof(f"theorem t\n {lines}\n show Var(X) >= 0"), cases=32).violations
    assert (violation.kind, reason in violation.message) == ("step", True)


@pytest.mark.slow
def test_a_learners_vectors_are_compared_with_a_vector_valued_definition():
    class Timid(GradientDescent):
        def update(self, gradient):
            super().update(gradient / 2)

    result = search(parse_proof(DESCENT), cases=10)
    assert (result.violations, result.attack, result.cases > 10) == ((), "gradient-descent", True)
    assert result.closest.relation is parse_proof(DESCENT).statement.claim
    [violation] = search(parse_proof(DESCENT), learner=Timid, cases=10).violations
    assert (violation.kind, "the learner's x[2, 1]" in violation.message) == ("agreement", True)


def test_a_game_that_breaks_a_claim_about_vectors_is_told_in_its_words():
    false = parse_proof(DESCENT.replace("<= D * G * sqrt(n)", "<= D * G / 3"))
    [violation] = search(false, cases=10).violations
    assert f"in {false.statement.claim}, the left side is" in violation.message
    assert replay(violation.witness, proof=false).message == violation.message


def test_an_expectation_over_fair_signs_is_evaluated_on_games():
    result = search(parse_proof(PLAYOUT), cases=20)
    assert (result.violations, result.cases > 0) == ((), True)
    [violation] = search(parse_proof(PLAYOUT.replace("E(play[t])", "E(play[t])/2")), cases=20).violations
    assert (violation.kind, "the learner's q[1]" in violation.message) == ("agreement", True)
    false = parse_proof(PLAYOUT.replace("1..N)) / 2\n", "1..N)) / 3\n"))
    [violation] = search(false, cases=20).violations
    assert f"in {false.statement.claim}, the left side is" in violation.message


def test_a_line_to_which_a_game_gives_no_value_is_tested_on_instances():
    text = DESCENT.replace("  define  eta", "  assume  convex(f)\n  define  eta")
    text = text.replace("  show ", "  have    f(u) <= f(x[1])\n  show ")
    [violation] = search(parse_proof(text), cases=10).violations
    assert (violation.kind, any(line.startswith("f(") for line in violation.instance)) == ("step", True)


def test_an_attack_gives_a_declared_function_its_value():
    text = library.sources(["averaged-descent"])["averaged-descent"]
    [violation] = search(parse_proof(text.replace("n * f(mean) <= sum(", "n * f(mean) >= sum(")), cases=10).violations
    assert (violation.kind, "subgradient" in violation.story) == ("step", True)
    with pytest.raises(InputError, match="A game gives no value to"):
        search(parse_proof(text.replace("g[t] = grad(f, x[t])", "g[t] = 2*grad(f, x[t])")), cases=2)


def test_a_learner_cannot_be_compared_with_a_projection_on_an_unknown_set():
    text = DESCENT.replace("D / max(D, length(x[t] - eta * g[t])) * (", "proj(K, ")
    text = text.replace("  define  length(y) = norm(y)\n", "")
    with pytest.raises(InputError, match="A game gives no value to x"):
        search(parse_proof(text.replace("n >= 1,", "n >= 1, convex_set(K, d),")), cases=2)


@pytest.mark.slow
def test_certify_shows_instances_and_never_calls_a_test_a_proof(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "false.proof").write_text(MARKOV.format(-1))
    [theorem] = printed("certify", "false.proof", "--jobs", "1", "--html", "report.html")["theorems"]
    for instance in (theorem["instance"], theorem["steps"][-1]["instance"], theorem["witnesses"][0]["instance"]):
        assert instance[0] in (tmp_path / "report.html").read_text()
    assert "outcome  chance" in run("replay", "markov.witness.json").stdout
    (tmp_path / "true.proof").write_text(MARKOV.format(0).replace("markov", "mine"))  # the library's would replay
    [entry] = certify("true.proof", timeout=1e-3, jobs=1).theorems
    assert (entry.status, entry.cases > 0, entry.ok) == ("unknown", True, False)


def test_a_hypothesis_about_points_of_two_regions_is_taken_at_a_call():
    given = ["convex_set(K, d)", "function(loss)", "loss(y, z) <= 1 for y in K for z in reals", "u in K"]
    assert prove("loss(u, c) <= 1", given, timeout=60).status == "proved"
    assert prove("loss(2*u, c) <= 1", given, timeout=1).status != "proved"


def test_a_stationary_distribution_is_found_and_confirmed():
    given = ["N >= 1", "sum(p[j] for j in 1..N) = 1", "p[j] = sum(p[i] * Q[i, j] for i in 1..N) for j in 1..N"]
    assert prove("p[1] <= 1/2", given, ["N"], timeout=60).status == "refuted"
