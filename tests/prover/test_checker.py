import pytest

from regretproof.language.plain.prooffile import HIDDEN, parse_proof
from regretproof.prover.decide import check_proof

SQUARE = "theorem square\nassume x >= 1\nshow x^2 >= x"


def check(body, lemmas=None, **options):
    return check_proof(parse_proof("theorem t\n" + body, "t.proof"), lemmas, timeout=60, **options)


def test_a_recurrence_is_solved_by_induction():
    result = check(
        "integers n\nassume n >= 0\ndefine a[0] = 1, a[t+1] = 2*a[t] + 1 for t in 0..n-1\n"
        "have a[t] = 2^(t+1) - 1 for t in 0..n by induction on t\nshow a[n] >= 2^n",
        obligations=True,
    )
    assert result.status == "proved"
    assert "induction" in result.steps[2].verdict.rules
    assert all(script.endswith("(check-sat)\n") for script in result.steps[2].verdict.obligations)


def test_the_end_of_a_long_proof_may_use_its_first_step():
    start = ["integers n", "assume x > 0, n >= 0", "define a[0] = 1, a[t+1] = 2*a[t] + 1 for t in 0..n-1"]
    first = "have a[t] = 2^(t+1) - 1 for t in 0..n by induction on t"
    idle = [f"have log(x + {k}) <= log(x + {k + 1})" for k in range(40)]
    result = check("\n".join([*start, first, *idle, "show a[n] = 2^(n+1) - 1"]))
    assert result.status == "proved"
    assert "induction" not in result.steps[-1].verdict.rules


def test_a_false_step_is_reported_with_its_line_and_a_counterexample():
    result = check("assume x > 0\nhave log(x) <= x - 2\nshow log(x) <= x")
    step, claim = result.steps
    assert (step.verdict.status, claim.verdict.status, result.status) == ("refuted", "proved", "unknown")
    assert step.verdict.counterexample["x"] > 0
    assert result.message.startswith("t.proof:3: refuted")


def test_a_false_step_cannot_carry_a_false_claim():
    assert check("have x > 0\nshow x >= 0").status == "refuted"


def test_a_definition_without_a_value_leaves_the_theorem_undefined():
    result = check("assume x >= 0\ndefine y = 1/x\nshow x >= 0")
    assert (result.status, result.counterexample) == ("undefined", {"x": 0})


def test_a_definition_may_get_its_value_from_a_later_step():
    result = check(
        "integers n\nassume n >= 0\ndefine a[0] = 1, a[t+1] = a[t] + 1/a[t] for t in 0..n-1\n"
        "have a[t] >= 1 for t in 0..n by induction on t\nshow a[n] > 0"
    )
    assert result.status == "proved"


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("assume x > 1, x < 0\nshow x = 5", "contradict each other"),
        ("assume x < 0, log(x) > 0\nshow x = 5", "contradict each other"),
        ("define x = x + 1\nshow 0 = 1", "circular"),
        ("define x = 1\ndefine x = 2\nshow 0 = 1", "defined twice"),
        ("define x + 1 = 2\nshow x = 1", "a definition is"),
    ],
)
def test_givens_that_would_prove_anything_are_refused(body, cause):
    result = check(body)
    assert result.status == "unknown"
    assert result.message.startswith("t.proof:") and cause in result.message


def test_a_lemma_is_used_at_the_values_of_the_hint():
    result = check("assume y >= 0\nshow exp(y)^2 >= exp(y) by square with x = exp(y)", {"square": SQUARE})
    assert (result.status, result.lemmas) == ("proved", ("square",))


@pytest.mark.parametrize(
    ("hint", "lemmas", "cause"),
    [
        ("square with x = y", {"square": SQUARE}, "could not show what square needs: y >= 1"),
        ("square", {"square": SQUARE}, "say what x of square stands for"),
        ("square with z = y", {"square": SQUARE}, "square has no z"),
        ("square with x = y", {}, "there is no theorem square"),
        ("square with x = y", {HIDDEN + "square": SQUARE}, "square may not be used here"),
        ("bad with x = y", {"bad": "theorem bad\nshow x > 0"}, "bad is not proved"),
        ("a with x = y", {"a": "theorem a\nshow x = x by b", "b": "theorem b\nshow x = x by a"}, "its own proof"),
        ("whole with k = y", {"whole": "theorem whole\nintegers k\nshow k^2 >= k"}, "k is an integer"),
    ],
)
def test_a_lemma_that_does_not_apply_fails_the_step(hint, lemmas, cause):
    proof = parse_proof(f"theorem t\nshow y^2 >= 0 by {hint}", "t.proof")
    result = check_proof(proof, lemmas, timeout=60)
    assert result.status == "unknown"
    assert cause in result.message


def test_a_cited_fact_makes_every_theorem_above_it_conditional():
    lemmas = {"cited": "theorem cited\ncite a known bound: x <= 1\nshow x <= 2"}
    result = check("assume x <= 0\nshow x <= 2 by cited", lemmas)
    assert (result.status, result.cited) == ("conditional", ("a known bound",))


def test_an_own_lemma_hides_a_library_theorem_from_the_user_but_not_from_the_library():
    shipped = {"square": SQUARE, "above": "theorem above\nassume y >= 2\nshow y^2 >= y by square with x = y"}
    own = {"square": "theorem square\nshow q^2 >= 0"}
    lemmas = shipped | {HIDDEN + name: text for name, text in shipped.items()} | own
    result = check("assume y >= 2\nhave y^2 >= 0 by square with q = y\nshow y^2 >= y by above", lemmas)
    assert result.status == "proved"
    assert "square has no x" in check("assume y >= 2\nshow y^2 >= y by square with x = y", lemmas).message


def test_an_own_lemma_may_rest_on_the_library_theorem_of_its_name():
    lemmas = {HIDDEN + "square": SQUARE, "square": "theorem square\nassume q >= 2\nshow q^2 >= q by square with x = q"}
    assert check("assume y >= 3\nshow y^2 >= y by square with q = y", lemmas).status == "proved"
