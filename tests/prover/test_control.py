"""Labels, supposed cases, lemmas and points in a `.proof` file, and the steps after a failed one."""

import pytest

from regretproof.language.plain.prooffile import parse_proof
from regretproof.prover.decide import check_proof
from regretproof.prover.library import Library


def check(body, lemmas=None, timeout=60):
    return check_proof(parse_proof("theorem t\n" + body, "t.proof"), lemmas, timeout=timeout)


def statuses(result):
    return {step.line.number: step.verdict.status for step in result.steps}


def at_line(result, number):
    return next(step for step in result.steps if step.line.number == number)


# True, and far beyond the prover: a case of Fermat's last theorem. There is no theorem `wiles`.
FERMAT = "integers a, b, c\nassume a >= 1, b >= 1, c >= 1\nhave a^7 + b^7 != c^7 by wiles\n"


def test_a_step_may_name_hypotheses_definitions_and_steps():
    result = check(
        "integers n\nassume size: n >= 0\ndefine weights: W[1] = 1, W[t+1] = W[t]/2 for t in 1..n\n"
        "have 1: W[t] > 0 for t in 1..n+1 by weights; induction on t\nshow W[n+1] > 0 by 1, size"
    )
    assert result.status == "proved"


def test_a_misspelt_label_is_pointed_out():
    message = check("assume sign: x > 0\nshow x >= 0 by sing").message
    assert message.endswith("there is no theorem sing; did you mean the label sign?")


def test_cases_are_known_as_implications_and_definedness_leans_on_them():
    result = check(
        "define y = (log(x) if x > 1 else 0)\n"
        "suppose x > 1\n  have log(x) > 0\n  have big: y <= x - 1\nend\n"
        "suppose x <= 1\n  have small: y = 0\nend\n"
        "show y <= abs(x - 1) by big, small; cases x > 1"
    )
    assert result.status == "proved"
    assert str(at_line(result, 5).line.formula) == "x > 1 implies y <= x - 1"


def test_a_supposition_ends_with_its_block():
    result = check("suppose x > 0\n  have x >= 0\nend\nshow x >= 0")
    assert (result.status, statuses(result)[3]) == ("refuted", "proved")
    assert result.counterexample["x"] < 0


def test_a_false_step_is_refuted_inside_its_case():
    result = check("integers n\nassume n >= 1\nsuppose t in 1..n, z[t] = 7*n\n  have z[t] <= 10\nend\nshow n >= 0")
    point = at_line(result, 5).verdict.counterexample
    assert result.status == "unknown" and point["z"][point["t"]] == 7 * point["n"] > 10


def test_a_fixed_round_gives_the_step_of_an_induction():
    result = check(
        "integers n\nassume n >= 0, 0 <= x[t] <= 1 for t in 1..n\n"
        "define W[1] = 1, W[t+1] = W[t]*(1 - x[t]) for t in 1..n\n"
        "suppose t in 1..n\n  have 1 - x[t] <= exp(-x[t])\n"
        "  suppose W[t] >= 0\n    have W[t+1] >= 0\n    have W[t+1] <= W[t]*exp(-x[t])\n  end\nend\n"
        "have W[t] >= 0 for t in 1..n+1 by induction on t\nshow W[t+1] <= W[t]*exp(-x[t]) for t in 1..n"
    )
    assert result.status == "proved"


@pytest.mark.slow
def test_a_block_may_use_a_sign_at_other_rounds_and_prove_the_very_step_of_an_induction():
    def bound(last):
        return f"sum(a[s]/sqrt(S[s]) for s in 1..{last}) <= 2*sqrt(S[{last}])"

    result = check(
        "lemma step\n  assume S >= 0, a >= 0, S + a > 0\n  show 2*sqrt(S) + a/sqrt(S + a) <= 2*sqrt(S + a)\n"
        "integers n\nassume n >= 1, a[t] > 0 for t in 1..n\ndefine S[t] = sum(a[s] for s in 1..t) for t in 0..n\n"
        "have S[t] >= 0 for t in 0..n\n"
        f"suppose t in 1..n\n  have S[t] = S[t-1] + a[t]\n  have S[t] > 0\n  suppose {bound('t-1')}\n"
        "    have 2*sqrt(S[t-1]) + a[t]/sqrt(S[t]) <= 2*sqrt(S[t]) by step with S = S[t-1], a = a[t]\n"
        f"    have {bound('t')}\n  end\nend\nshow {bound('t')} for t in 0..n by induction on t"
    )
    assert result.status == "proved"


@pytest.mark.parametrize("case", ["x < 0", "exp(x) < 1", "t in 1..0"])
def test_a_case_that_cannot_arise_is_no_contradiction_in_the_hypotheses(case):
    block = f"assume x > 0\nsuppose {case}\n  have log(-x) = 5\nend\n"
    result = check(block + "show x >= 0")
    assert (result.status, at_line(result, 3).verdict.message) == ("proved", "this case cannot arise")
    assert check(block + "show x >= 1").status == "refuted"


def test_a_supposition_must_be_defined():
    result = check("suppose log(x) > 0\n  have x > 1\nend\nshow x^2 >= 0")
    assert (result.status, statuses(result)) == ("unknown", {2: "undefined", 3: "unknown", 5: "proved"})
    assert at_line(result, 3).rests_on == (2,)


LEMMA = "lemma square\n  assume x >= 1\n  have x - 1 >= 0\n  show x^2 >= x\n"


def test_a_lemma_of_the_file_has_its_own_letters_and_hypotheses():
    result = check(LEMMA + "assume x < 0\nshow exp(-x)^2 >= exp(-x) by square with x = exp(-x)")
    assert (result.status, result.lemmas, result.steps[-1].verdict.lemmas) == ("proved", (), ("square",))
    assert [step.lemma for step in result.steps] == ["square", "square", ""]
    assert check(LEMMA + "show x^2 >= x by square").status == "refuted"


def test_a_lemma_does_not_see_the_hypotheses_of_its_theorem():
    result = check("assume x >= 1\nlemma square\n  show x^2 >= x\nshow x^2 >= x by square")
    assert (result.status, result.counterexample, statuses(result)[4]) == ("unknown", None, "refuted")


def test_a_lemma_of_the_file_hides_an_outside_one_and_may_use_it():
    outside = {"square": "theorem square\nassume q >= 1\nshow q^2 >= q"}
    body = "lemma square\n  assume x >= 2\n  show x^2 >= x by square with q = x\nshow 9 >= 3 by square with x = 3"
    result = check(body, outside)
    assert (result.status, result.lemmas) == ("proved", ("square",))


def test_a_lemma_with_contradictory_hypotheses_is_refused():
    result = check("lemma absurd\n  assume x > 1, x < 0\n  show x = 5\nshow y^2 >= 0 by absurd with x = y")
    assert result.status == "unknown"
    assert result.message.startswith("t.proof:3:") and "contradict each other" in result.message


def test_a_false_lemma_cannot_carry_a_false_claim():
    assert check("lemma wrong\n  show x > 0\nshow y + 1 > 0 by wrong with x = y + 1").status == "refuted"


HARD_TO_MEET = "integers a, b\nassume a >= 1, b >= 1\nassume a^2 - 61*b^2 = 1\n"
PELL = "point a = 1766319049, b = 226153980\n"


def test_a_point_shows_that_the_hypotheses_can_be_met():
    assert check(HARD_TO_MEET + PELL + "show a^2 > b^2").status == "proved"


def test_the_point_may_refute_a_claim():
    result = check(HARD_TO_MEET + PELL + "show a <= 1000")
    assert (result.status, result.counterexample["b"]) == ("refuted", 226153980)


@pytest.mark.parametrize(
    ("point", "cause"),
    [
        ("n = 2, x = sqrt(2), z[t] = t/n for t in 1..n", ""),
        ("n = 2, z[1] = 0, z[2] = 1\npoint x = -sqrt(n)", ""),
        ("n = 1, x = 1.41421356237309504880, z[1] = 0", "misses the hypothesis `x^2 = 2` of line 4"),
        ("n = 2, x = sqrt(2), z[t] = t for t in 1..n", "line 5: in z[t] <= 1 at t = 2, the left side is 2"),
        ("n = 2, x = sqrt(2), z[1] = 0", "gives z[2] no value, and the hypothesis"),
        ("n = 1/2", "n is no integer"),
        ("n = 1, n = 2", "gives n two values"),
        ("n = 1, x = 1/0", "cannot work out `x = 1/0`"),
        ("x = x + 1", "depends on itself"),
        ("y = 2", "line 3 defines y"),
        ("m = 2", "m, which is no name of t"),
    ],
)
def test_a_point_is_confirmed_exactly(point, cause):
    result = check(
        f"integers n\ndefine y = x^2\nassume x^2 = 2, n >= 1\nassume z[t] <= 1 for t in 1..n\npoint {point}\nshow y = 2"
    )
    assert result.status == ("unknown" if cause else "proved")
    assert cause in result.message and result.message.startswith("t.proof:6: " if cause else "")


@pytest.mark.slow
def test_steps_after_an_undecided_one_are_checked_as_if_it_held():
    result = check(f"{FERMAT}have a + b >= 2\nhave abs(a^7 + b^7 - c^7) > 0\nshow (a^7 + b^7 - c^7)^2 > 0")
    assert (result.status, statuses(result)) == ("unknown", {4: "unknown", 5: "proved", 6: "unknown", 7: "unknown"})
    assert [step.rests_on for step in result.steps] == [(), (), (4,), (4,)]
    assert result.steps[-1].verdict.message == "it follows, but rests on line 4, which is not proved"
    assert result.message.startswith("t.proof:4: ")


@pytest.mark.slow
def test_a_step_is_checked_as_if_a_lemma_of_the_file_held():
    claim = "integers n, m\nassume m >= 1\nshow k^7 + n^7 != m^7 for k in 1..n by fermat with a = k, b = n, c = m"
    result = check(f"lemma fermat\n{FERMAT.replace('have', 'show')}{claim}")
    assert (result.status, result.steps[-1].rests_on) == ("unknown", (5,))


@pytest.mark.parametrize("false_step", ["0 = 1", "x < 0", "x != 1234567/1000", "log(x - 1) <= x"])
def test_a_false_claim_is_refuted_after_a_false_step_that_implies_it(false_step):
    result = check(f"assume x > 0\nhave {false_step}\nhave x^2 > 0\nshow {false_step}")
    assert statuses(result)[4] == "proved"
    assert result.status == statuses(result)[3] in ("refuted", "undefined")


def test_a_theorem_that_rests_on_a_failed_step_is_no_lemma():
    library = Library({"broken": "theorem broken\nassume x > 0\nhave x > 1\nshow x >= 0"})
    assert library.checked("broken").theorem is None
