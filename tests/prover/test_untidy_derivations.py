"""`check` on text as people write it: their own notation, slips and their repairs. All texts are model-labelled."""

import pytest
from click.testing import CliRunner

from regretproof import check
from regretproof.cli import main
from regretproof.language.plain.parser import parse_statement
from regretproof.logic.statement import Verdict
from regretproof.prover.derivation import check_derivation, judging, ledger, read_derivation

INTS = ["n", "T"]
GIVEN = ["n >= 1", "T >= 1", "eta > 0", "0 <= g[t, i] <= 1 for t in 1..T for i in 1..n", "b[i] >= 0 for i in 1..n"]
GIVEN += ["Lbest = min(sum(g[t, i] for t in 1..T) for i in 1..n)", "R <= eta*T + Lbest"]
UNREAD = "The slides spell this out.\n\nWe have\n"  # the first sentence is not a plain one


def readings(text):
    steps = read_derivation(text, parse_statement("R <= 2*T", GIVEN, INTS), INTS).steps
    return [str(step.equation or step.formula) if step.formula else None for step in steps]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (r"$R_T \le L_{\mathrm{BEST}}^T$", ["R <= Lbest"]),
        (r"$\text{Regret}(T) \le 1$", ["R <= 1"]),
        (r"$L_{best}^2 \ge 0$", ["Lbest^2 >= 0"]),
        (r"$\sum_t \eta_t \ge 0$", ["sum(eta for t in 1..T) >= 0"]),
        (r"$\sum_{i=1}^{i=n} g_1(x_i) \ge 0$", ["sum(g[1, i] for i in 1..n) >= 0"]),
        (r"$\sum_{i \in A} b_i \le |A|$", ["sum(b[i] for i in 1..n) <= n"]),
        (r"$\sum_{i \in A} b_i \le \sum_{i \in B} b_i$", [None]),  # they cannot both be everything
        (r"$b_1(x_i) \ge 0$", [None]),  # b has no second index
        (r"$b' b \ge 0$", ["sum(b[i]*b[i] for i in 1..n) >= 0"]),
        (r"$U_t = \sum g_{t,i}$", ["U[t] = sum(g[t, i] for i in 1..n)"]),
        (r"\begin{align} R &\le T \\ (AM) &\le 2T \end{align}", ["R <= T", "T <= 2*T"]),
        (r"$R \le uT + 1/u$, so $R \le 9T$. Take $u = 2$.", ["R <= 2*T + 1/2", "R <= 9*T", "u = 2", "R <= 2*T + 1/2"]),
        (r"All logs are base 2. So $R \le \log n$.", ["R <= log2(n)"]),
    ],
)
def test_the_writers_notation_is_put_into_the_problems(text, expected):
    assert readings(text) == expected


def test_a_step_is_meant_where_its_entries_exist():
    given = ["n >= 1", "W[t+1] <= W[t] for t in 1..n", "W[t] > 0 for t in 1..n"]
    (step,) = check(r"$W_t \le W_{t-1}$", "n >= 1", given, "n", lemmas=[]).steps
    assert (step.status, step.reading) == ("proved", "W[t] <= W[t - 1] for t in 2..n")


def test_a_number_may_be_rounded_to_its_last_place():
    statuses = [check(rf"$\log 2 = {value}$", "x <= x", lemmas=[]).steps[0].status for value in ("0.69", "0.70")]
    assert statuses == ["proved", "unknown"]


def test_a_new_index_may_be_where_a_maximum_is_attained():
    text = r"Say $\max_i b_i = b_k$. Then $\max_i b_i = b_k \le \sum_i b_i$."
    assert check(text, "max(b[i] for i in 1..n) <= sum(b[i] for i in 1..n)", GIVEN[::4], "n", lemmas=[])


def test_a_choice_may_have_a_constant_that_is_set_later():
    text = r"Take $\eta = c/n$. Then $R \le c + 1/c$. Put $c = 1$, so $R \le 2$."
    given = ["n > 0", "eta > 0", "R <= eta*n + 1/(eta*n)"]
    assert check(text, "R <= 2", given, choose=["eta"], lemmas=[])


def test_a_name_may_carry_a_vector_as_its_label():
    problem = parse_statement("norm(x - u)^2 <= D^2", ["x in reals(d)", "u in reals(d)"], ["d"])
    steps = read_derivation(r"Shorthand: $D_x = \|x - u\|^2$. So $D_x \le D^2$.", problem, ["d"]).steps
    assert (steps[0].kind, steps[1].formula) == ("definition", problem.claim)


def test_a_bound_after_let_is_supposed():
    result = check(r"Step. Let $n \ge 2$. Then $n^2 \ge 4$.", "n >= 2 implies n^2 >= 4", ints="n", lemmas=[])
    assert [each.reading for each in result.assumptions] == ["n >= 2"]


def test_a_set_that_cannot_be_read_claims_nothing_and_is_listed():
    result = check(r"Let $B_j = [2^j, 2^{j+1}]$. We have $x^2 \ge 0$.", "x^2 >= 0", lemmas=[])
    assert (result.status, len(result.assumptions)) == ("proved", 1)
    assert check(r"We have $B = \tan x$ and $x^2 \ge 0$.", "x^2 >= 0", lemmas=[]).status == "unknown"


def test_a_false_step_has_its_repair():
    result = check(r"We have \[ 2ab = a^2 + b^2 \le a^2 + b^2 + 1. \]", "2*a*b <= a^2 + b^2 + 1", lemmas=[])
    assert [step.status for step in result.steps] == ["refuted", "proved"]
    assert str(result.steps[0].repair.formula) == "2*a*b <= a^2 + b^2"
    assert "repair: `=` should be `<=`" in repr(result)
    assert "should be" in result._repr_html_()


@pytest.mark.parametrize(
    ("words", "chain", "status"),
    [
        (UNREAD, r"(a - b)^2 = a^2 + 2ab + b^2 \le 2a^2 + 2b^2", "refuted"),
        ("Both numbers agree. It helps. " + UNREAD, r"2ab = a^2 + b^2 \le a^2 + b^2 + 1", "unknown"),
        (UNREAD, r"0 \le \sum_{s=1}^n \frac{1}{s-1} \le n", "undefined"),
        ("For a tie both coincide, so that when this happens ", r"2ab = a^2 + b^2 \le a^2 + b^2 + 1", "unknown"),
        ("By symmetry they coincide. " + UNREAD, r"2ab = a^2 + b^2 \le a^2 + b^2 + 1", "unknown"),
        ("At the stationary point ", r"a^2 + 1 = 2a \le 2a + 1", "unknown"),
        ("Balancing the two terms, ", r"a^2 + 1 = 2a \le 2a + 1", "unknown"),
        ("Were the claim untrue we would see ", r"a^2 + 1 < 2a \le 2a + 1", "unknown"),
        ("On the diagonal nothing moves. We have ", r"2ab = a^2 + b^2 \le a^2 + b^2 + 1", "unknown"),
        ("Seien beide gleich, dann gilt ", r"2ab = a^2 + b^2 \le a^2 + b^2 + 1", "unknown"),
    ],
)
@pytest.mark.mostly_slow(quick_every=3)
def test_a_repair_outweighs_only_words_that_speak_of_no_condition(words, chain, status):
    result = check(rf"{words} \[ {chain} \]", "2*a*b <= a^2 + b^2", ["n >= 1"], "n", lemmas=[])
    assert result.status == status


def test_every_step_is_tried_before_one_gets_its_whole_time(monkeypatch):
    clock, tries = [0.0], []

    def decide(problem, claim, timeout, *rest):
        tries.append((str(claim), timeout))
        is_hard = "a" in claim.free
        clock[0] += timeout * is_hard
        return Verdict("unknown" if is_hard else "proved")

    monkeypatch.setattr(ledger, "decide_step", decide)
    monkeypatch.setattr(judging.clock, "now", lambda: clock[0])
    check_derivation(read_derivation(r"$a \le 1$. So $b \le 1$.", parse_statement("a <= b")), 10)
    assert tries == [("a <= 1", judging.FIRST_TRY), ("b <= 1", judging.FIRST_TRY), ("a <= 1", 10)]


def test_certify_shows_the_repair_of_a_false_step(tmp_path):
    path = tmp_path / "square.proof"
    path.write_text("theorem square: Square\nhave (a - b)^2 = a^2 + 2*a*b + b^2\nshow 2*a*b <= a^2 + b^2\n")
    assert "Repair: " in CliRunner().invoke(main, ["certify", str(path)]).output


HARD = ["n >= 1", "S = sum(a[t] for t in 1..n)", "a[t] >= 0 for t in 1..n"]
TWO_LINES = r"We have $S + 1 \ge 1$. So $2S + 3 \ge 3$."


def test_a_step_waits_for_an_undecided_line_and_is_proved_with_it(monkeypatch):
    real, tries = ledger.decide_step, []

    def decide(problem, claim, timeout, lemmas, known, unproved):
        tries.append(str(claim))
        if "2*S" in str(claim):
            return Verdict("proved", premises=tuple(unproved)) if unproved else Verdict("unknown")
        return real(problem, claim, timeout, lemmas, known) if timeout > judging.FIRST_TRY else Verdict("unknown")

    monkeypatch.setattr(ledger, "decide_step", decide)
    monkeypatch.setattr(judging, "_HURRIED", -1)
    derivation = read_derivation(TWO_LINES, parse_statement("2*S + 3 >= 3", HARD, "n"), "n")
    assert check_derivation(derivation, 2).steps[1].message == "it follows once line 1 is proved"
    tries.clear()
    assert check_derivation(derivation, 30).status == "proved"
    assert tries == ["S + 1 >= 1", "2*S + 3 >= 3", "2*S + 3 >= 3", "S + 1 >= 1"]


def test_a_granted_step_needs_no_proof_or_reading():
    problem = parse_statement("a <= b + 1", ["a < b"])
    derivation = read_derivation(r"$\tan x \le 1$ and $a \le b$. So $a \le b + 1$.", problem)
    result = check_derivation(derivation, granted=derivation.steps[:2])
    assert [step.verdict.rules == ("granted",) for step in result.steps] == [True, True, False]
    assert result.status == "proved"


def test_pseudocode_is_listed_as_not_checked():
    text = "We have $x^2 \\ge 0$.\n```\nfor t = 1 to T:\n    w = w / 2\n```"
    result = check(text, "x^2 >= 0", lemmas=[])
    assert (result.status, [each.line for each in result.assumptions]) == ("proved", [2])
    assert "not checked" in repr(result)
