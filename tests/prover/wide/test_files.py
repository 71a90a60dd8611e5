"""Proof files in the wide language: each kind of line and hint, and the steps that must not pass."""

import subprocess
import sys
from functools import partial
from pathlib import Path
from textwrap import dedent

import pytest
from click.testing import CliRunner

from regretproof.bounds import library
from regretproof.cli import main
from regretproof.errors import InputError
from regretproof.language.plain.prooffile import parse_proof
from regretproof.logic.terms import subterms
from regretproof.prover.library import Library
from regretproof.prover.stored import replay
from regretproof.prover.stored.exports import exported, verify
from regretproof.prover.stored.options import ProofStore
from regretproof.prover.stored.store import shelf_in
from regretproof.prover.wide.files.driver import WideDriver
from regretproof.prover.wide.files.prover import WideProver

VARIANCE = """
    lemma variance
      assume random(X)
      show   E((X - c)^2) >= Var(X)
"""
PULLING_OUT = """
    lemma pulling-out
      assume random(X)
      show   E(c*X) = c*E(X)
"""
SQUARE = """
    lemma square
      assume random(X)
      have   E((X - E(X))^2) >= 0
      show   E(X^2) >= E(X)^2
"""
PROVED = {
    "a vector's definition, and labels": """
        assume x in reals(d), y in reals(d)
        define z = x + y
        have   expanded: norm(z)^2 = norm(x)^2 + 2*dot(x, y) + norm(y)^2
        show   norm(z)^2 >= 2*dot(x, y)   by expanded""",
    "an entry at the arm that was drawn": """
        integers n, K
        assume K >= 1,  p[t] in simplex(K) for t in 1..n
        assume random(f),  f[t, i] in {0, 1} for t in 1..n for i in 1..K
        define A[t] ~ p[t]   for t in 1..n
        define says: guess[t] = f[t, A[t]]   for t in 1..n
        suppose t in 1..n
          have guess[t] in {0, 1}   by says
        end
        show   guess[t] <= 1   for t in 1..n""",
    "induction on a random recurrence": """
        integers n
        assume n >= 1,  random(X[t]) and 0 <= X[t] <= 1 for t in 1..n
        define S[0] = 0,  S[t] = S[t-1] + X[t] for t in 1..n
        have   S[t] <= t   for t in 0..n   by induction on t
        show   E(S[n]) <= n""",
    "a step about one play, where the choices feed the counts that steer them": """
        integers n, K, A, I, T
        assume n >= 1,  K >= 2,  random(X[t, j]) for t in 1..n for j in 1..K
        define score[t, j] = X[t, j] - T[t-1, j]   for t in 1..n for j in 1..K
        define A[t] = argmax(score[t, j] for j in 1..K)   for t in 1..n
        define I[t, j] = (1 if A[t] = j else 0)   for t in 1..n for j in 1..K
        define T[t, j] = sum(I[s, j] for s in 1..t)   for t in 0..n for j in 1..K
        show   I[t, 2] = 1 implies score[t, 2] >= score[t, 1]   for t in 1..n""",
    "a chance from those of the events that cover it": """
        assume random(X),  c > 0
        assume above: Pr(X >= c) <= 1/8
        assume below: Pr(X <= -c) <= 1/8
        define far = (1 if X^2 > 4 * c^2 else 0)
        show   E(far) <= 1/4   by above, below""",
    "a random supposition and a random case": """
        assume random(X), -1 <= X <= 1
        suppose X >= 0
          have X^2 <= X
        end
        have   X^2 <= abs(X)   by cases X >= 0
        show   E(X^2) <= E(abs(X))""",
    "a constant supposition holds inside E": """
        assume random(X), X >= 0
        suppose c >= 0
          have E(c*X) >= 0
        end
        show   c >= 1 implies E(c*X) >= 0""",
    "a case that cannot arise": """
        assume x in reals(d), norm(x) <= 1
        suppose norm(x) > 2
          have 0 = 1
        end
        show   norm(x) <= 2""",
    "a fixed point": """
        assume v in reals(d)
        suppose y in reals(d)
          have 2*dot(y, v) <= norm(y)^2 + norm(v)^2
        end
        show   2*dot(y, v) <= norm(y)^2 + norm(v)^2   for y in reals(d)""",
    "a fixed member of a set": """
        integers N
        assume subset(S, 1..N),  a[i] >= 1 for i in S
        suppose i in S
          have a[i]^2 >= a[i]
        end
        show   sum(a[i]^2 for i in S) >= sum(a[i] for i in S)""",
    "a defined set": """
        integers N
        assume subset(S, 1..N)
        define C = {i for i in S if a[i] > 0}
        have   subset(C, S)
        show   card(C) <= card(S)""",
    "a defined function": """
        integers n
        assume n >= 1,  v[t] in reals(d) for t in 1..n
        define F[t](y) = norm(y - v[t])^2   for t in 1..n
        show   F[t](v[t]) = 0   for t in 1..n""",
    "a draw": """
        assume p in simplex(K)
        define A ~ p
        show   Pr(A = 1) = p[1]""",
    "a draw from what was drawn before": """
        integers K, n
        assume K >= 2,  n >= 1
        define p[t, j] = exp(-H[t-1, j]) / sum(exp(-H[t-1, a]) for a in 1..K)   for t in 1..n for j in 1..K
        define A[t] ~ p[t]   for t in 1..n
        define H[0, j] = 0   for j in 1..K
        define H[t, j] = H[t-1, j] + (1 if A[t] = j else 0)   for t in 1..n for j in 1..K
        show   E[t-1](z[t, A[t]]) = sum(p[t, j] * z[t, j] for j in 1..K)   for t in 1..n""",
    "a core lemma, outcome by outcome": """
        assume random(X)
        have   (exp(X) + exp(-X))/2 <= exp(X^2/2)   by cosh with x = X
        show   E(exp(X) + exp(-X)) <= 2*E(exp(X^2/2))""",
    "a core lemma, with vectors for sequences": """
        assume u in reals(d), v in reals(d)
        show   dot(u, v)^2 <= norm(u)^2 * norm(v)^2   by cauchy-schwarz with w[i] = 1, x = u, y = v""",
    "a lemma's random name takes any term": VARIANCE
    + """
        assume random(Y)
        show   E((Y^3 - 1)^2) >= Var(Y^3)   by variance with X = Y^3, c = 1""",
    "a lemma given the past": VARIANCE
    + """
        integers t
        assume t >= 1, random(Y), known(m, t)
        show   E[t]((Y - m)^2) >= Var[t](Y)   by variance with X = Y, c = m""",
    "a plain lemma in a statement that is not plain": SQUARE
    + """
        assume random(Y),  E(exp(s*Y)) <= exp(s^2) for s in reals
        show   E(exp(Y)^2) >= E(exp(Y))^2   by square with X = exp(Y)""",
    "a lemma's function takes a term": """
        lemma both
          assume function(f),  f(y) >= 0 for y in reals
          show   f(a) + f(b) >= 0
        show x^2 + (x + 1)^2 >= 0   by both with f(y) = y^2, a = x, b = x + 1""",
    "a lemma's function takes the file's": """
        lemma midpoint
          assume convex(f), a in reals(d), b in reals(d)
          show   f((a + b)/2) <= (f(a) + f(b))/2
        integers n
        assume n >= 1,  u in reals(m),  convex(h[t]) for t in 1..n
        show   h[t]((u + y)/2) <= (h[t](u) + h[t](y))/2   for t in 1..n for y in reals(m)
               by midpoint with f = h[t], a = u, b = y""",
    "a lemma's set takes the file's": """
        lemma part
          integers N
          assume subset(S, 1..N),  a[i] >= 0 for i in 1..N
          show   sum(a[i] for i in S) <= sum(a[i] for i in 1..N)
        integers M
        assume subset(T, 1..M)
        show   sum(b[i]^2 for i in {j for j in T if b[j] > 0}) <= sum(b[i]^2 for i in 1..M)
               by part with S = {j for j in T if b[j] > 0}, a[i] = b[i]^2""",
    "a core lemma with wide steps serves a core step": """
        lemma squares
          integers N
          assume N >= 1
          define v = vector(a[i] for i in 1..N)
          have   norm(v)^2 >= 0
          show   sum(a[i]^2 for i in 1..N) >= 0
        integers N
        assume N >= 1
        show   sum(b[i]^2 for i in 1..N) >= 0   by squares with a[i] = b[i]""",
    "a point": """
        assume x in reals(d), norm(x) = 5
        point  d = 2, x[1] = 3, x[2] = 4
        show   norm(x)^2 = 25""",
}


def checked(body, timeout=60, cache=None, heading="theorem t"):
    shelves = partial(shelf_in, ProofStore(cache))
    return Library(library.sources(), shelves).check(parse_proof(heading + dedent(body), "t.proof"), timeout)


def failures(result):
    return {step.line.number: step.verdict for step in result.steps if step.verdict.status != "proved"}


@pytest.mark.mostly_slow(quick_every=3)
@pytest.mark.parametrize("body", PROVED.values(), ids=PROVED)
def test_a_file_is_proved_then_replayed_without_the_search_and_exported(body, tmp_path, monkeypatch):
    first = checked(body, cache=tmp_path)
    assert first.result.status == "proved", first.result.message
    used = {hint for part in parse_proof("theorem t" + body).parts for line in part.lines for hint in line.own_lemmas}
    assert used <= {name for step in first.result.steps for name in step.verdict.lemmas}

    replay._applied.clear()
    monkeypatch.setattr(WideProver, "_searched", None)
    monkeypatch.setattr(WideDriver, "prove_defined", None)
    again = checked(body, cache=tmp_path)
    assert again.result.status == "proved"

    replay._applied.clear()
    point = {"N": 1}  # only a theorem of the core needs one
    assert verify(exported("theorem t" + body, again.theorem, point), "t.json").status == "proved"


def test_an_export_proves_no_other_statement():
    body = PROVED["a random supposition and a random case"]
    theorem = checked(body).theorem
    for old, new in [("-1 <= X <= 1", "-2 <= X <= 1"), ("E(X^2) <= E(abs(X))", "E(X^2) <= E(X)")]:
        assert verify(exported("theorem t" + body.replace(old, new), theorem, None), "t.json").status == "rejected"


def test_verify_says_what_is_random_and_what_is_presumed():
    body = PROVED["a random supposition and a random case"]
    report = verify(exported("theorem t" + body, checked(body).theorem, None), "t.json").report
    assert "These names are random: X." in report
    assert "E(X^2)" in next(line for line in report.split("\n") if "presumed" in line)


def test_a_false_step_has_an_instance_and_so_has_the_claim_that_rested_on_it():
    result = checked("""
        assume random(X)
        suppose X >= 0
          have E(X) >= 0
        end
        show   X >= 0 implies E(X) >= 0""").result
    assert result.status == "refuted"
    assert {line: verdict.status for line, verdict in failures(result).items()} == {4: "refuted", 6: "refuted"}
    assert "chance" in failures(result)[4].instance[0]
    assert result.instance == failures(result)[6].instance


@pytest.mark.parametrize(
    "body",
    [
        "assume random(X)\nshow X >= 0 implies E(X) >= 0 by cases X >= 0",
        "assume random(X), X in {-1, 1}\nshow E(X)^2 = 1 by cases X = 1, X = -1",
        "integers J\nassume random(J), 1 <= J <= 2\nsuppose t in 1..J\nhave E(J) >= t\nend\nshow E(J) >= 1",
        PULLING_OUT + "assume random(Y)\nshow E(Y*Y) = Y*E(Y) by pulling-out with X = Y, c = Y",
        PULLING_OUT + "assume random(Y)\nshow E[1](Y*Y) = Y*E[1](Y) by pulling-out with X = Y, c = Y",
    ],
)
def test_what_is_random_outside_an_expectation_says_nothing_inside_it(body):
    assert "refuted" in [verdict.status for verdict in failures(checked("\n" + body).result).values()]


def test_a_constant_under_an_expectation_takes_no_random_term():
    body = PULLING_OUT + "assume random(Y)\nshow E(Y*Y) >= 0 by pulling-out with X = Y, c = Y"
    assert "its c is a constant, and Y is random" in checked(body, timeout=1).result.message


@pytest.mark.slow
@pytest.mark.parametrize("hint", ["", "by square with X = Y"])
def test_in_a_statement_that_is_not_plain_a_step_adds_no_presumption(hint):
    body = f"{SQUARE}assume random(Y), E(s*Y) = 0 for s in reals\nhave E(Y^2) >= E(Y)^2 {hint}\nshow Y = Y"
    [verdict] = failures(checked(body, timeout=1).result).values()
    assert verdict.status == "unknown"
    assert "defined" in verdict.message


@pytest.mark.slow
def test_a_draw_does_not_prove_its_own_conditions():
    result = checked("\nassume p in reals(K)\ndefine A ~ p\nshow p[1] >= 0", timeout=2).result
    assert result.status == "undefined"
    assert failures(result).keys() == {3, 4}


@pytest.mark.slow
def test_a_function_may_not_read_past_its_dimension():
    body = """
        assume x in reals(d)
        define F(y) = y[d+1]
        have   F(x) = F(vector(x[i] + (0 if i <= d else 1) for i in 1..d))
        show   0 = 1"""
    assert checked(body, timeout=2).result.status in ("refuted", "undefined")


@pytest.mark.slow
def test_later_steps_say_what_they_rest_on():
    body = """
        lemma hard
          integers a, b, c
          assume a >= 1, b >= 1, c >= 1, u in reals(d)
          show   a^7 + b^7 + 0*norm(u) != c^7
        integers a, b, c
        assume a >= 1, b >= 1, c >= 1, v in reals(d)
        have   a^7 + b^7 != c^7   by hard with u = v
        have   norm(v) >= 0
        show   abs(a^7 + b^7 - c^7) + norm(v) > 0"""
    result = checked(body, timeout=2).result
    assert {step.line.number: step.rests_on for step in result.steps} == {5: (), 8: (5,), 9: (), 10: (5,)}
    assert failures(result).keys() == {5, 8, 10}


@pytest.mark.parametrize(
    ("body", "reason"),
    [
        ("assume random(X)\ndefine Y = E(Y) + 1 + X\nshow 0 = 1", "t.proof:3: the definition of Y is circular"),
        ("assume v in reals(d)\ndefine w = w + v\nshow v = 0", "t.proof:3: the definition of w is circular"),
        ("define F(y) = F(y - 1) + 1\nshow 0 = 1", "t.proof:2: the definition of F is circular"),
        pytest.param("assume x in reals(d), norm(x) < 0\nshow 0 = 1", "contradict each other", marks=pytest.mark.slow),
        pytest.param(
            "assume x in reals(d), norm(x) = 5\npoint d = 2, x[1] = 3, x[2] = 5\nshow norm(x)^2 = 25",
            "t.proof:3: the point misses the hypothesis `norm(x) = 5` of line 2",
            marks=pytest.mark.slow,
        ),
    ],
)
def test_a_statement_that_would_prove_anything_is_refused(body, reason):
    result = checked("\n" + body, timeout=5).result
    assert result.status == "unknown"
    assert reason in result.message


def test_a_definition_without_a_value_leaves_the_theorem_undefined():
    result = checked("\nassume v in reals(d)\ndefine w = v / norm(v)\nshow norm(v) >= 0", timeout=1).result
    assert result.status == "undefined"
    assert set(result.counterexample["v"].values()) == {0}


def test_an_erratum_is_refuted_and_a_cited_fact_is_named():
    assert checked("\nassume random(X)\nshow E(X^2) <= E(X)^2", heading="erratum t").result.status == "refuted"
    result = checked("\nassume x in reals(d)\ncite short: norm(x) <= 1\nshow norm(x)^2 <= 1").result
    assert (result.status, result.cited) == ("conditional", ("short",))


@pytest.mark.parametrize("line", ["assume n = O(1)", "have n = O(1)", "suppose n = O(1)\nend", "define c = O(n)"])
def test_only_the_claim_is_an_order_of_growth(line):
    with pytest.raises(InputError, match="stands only in a whole claim"):
        parse_proof(f"theorem t\nintegers n\n{line}\nshow n = n")


def test_a_claim_that_is_an_order_of_growth_is_proved_from_the_steps_and_exported():
    body = """
        integers n
        assume n >= 1,  0 <= z[t] <= 1 for t in 1..n
        define R = sum(z[t] for t in 1..n)
        have   R <= n
        show   R = o(n^2) as n -> inf"""
    theorem = checked(body).theorem
    status, report = verify(exported("theorem t" + body, theorem, None), "t.json")
    assert status == "proved"
    assert "With its constants, the claim is: " in report
    assert verify(exported("theorem t" + body.replace("o(n^2)", "o(n)"), theorem, None), "t.json").status == "rejected"


def test_an_order_of_growth_takes_no_induction():
    result = checked("\nintegers n\nassume n >= 1\nshow n = O(1) by induction on n").result
    assert result.status == "unknown"
    assert "takes no induction" in result.message


def test_no_step_uses_an_order_of_growth():
    body = "\nlemma linear\nassume n >= 1\nshow n + 1 = O(n)\nassume n >= 1\nshow n + 1 <= 3*n by linear"
    assert "linear is an order of growth" in failures(checked(body, timeout=5).result)[6].message


def test_a_lemma_and_its_theorem_declare_apart():
    proof = parse_proof("theorem t\nlemma l\nassume random(x)\nshow E(x) = E(x)\nshow x = x")
    assert proof.lemmas[0].statement.wide
    assert not proof.wide


def test_a_step_declares_nothing():
    assert not parse_proof("theorem t\nhave random(X)\nshow X = X").statement.wide


@pytest.mark.slow
def test_one_wide_step_leaves_the_other_steps_as_easy_as_they_were():
    text = library.sources()["hedge-any-step"].replace("  show ", "  have card(1..2) = 2\n  show ")
    assert checked(text[text.index("\n") :]).result.status == "proved"


def test_an_attack_line_may_hold_formulas_and_a_definition_may_declare_a_row():
    proof = parse_proof("""theorem exp3
        attack   Exp3(K, n): predict() -> p[t] in simplex(K); update(A[t], z[t, A[t]])   for t in 1..n
        integers K, n
        define   p[t, j] = (1 + H[t-1]) / K   for t in 1..n for j in 1..K
        define   A[t] ~ p[t]   for t in 1..n
        define   H[0] = 0,  H[t] = H[t-1] + 0*A[t]   for t in 1..n
        show     E(z[1, A[1]]) <= 1""")
    assert proof.attack.startswith("Exp3(K, n): predict()")
    assert {part.name for part in subterms(*proof.statement.definitions) if part.drawn} == {"p", "A", "H"}


@pytest.mark.slow
def test_a_wide_file_goes_through_certify_verify_and_pytest(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    body = PROVED["a lemma's function takes the file's"]
    Path("right.proof").write_text("theorem right" + dedent(body))
    Path("wrong.proof").write_text("theorem wrong\nassume random(X)\nshow E(X^2) <= E(X)^2")
    arguments = ["certify", ".", "--export", "out", "--html", "report.html", "--latex", "out", "-j", "1"]
    output = CliRunner().invoke(main, arguments, catch_exceptions=False).output
    assert "wrong is not certified" in output
    assert "right is not certified" not in output
    assert "outcome  chance" in output
    assert CliRunner().invoke(main, ["verify", "out/right.proof.json"]).exit_code == 0
    assert not Path("out/wrong.proof.json").exists()
    run = subprocess.run([sys.executable, "-m", "pytest", "-q", "."], capture_output=True, text=True, check=False)
    assert "2 failed, 2 passed" in run.stdout
