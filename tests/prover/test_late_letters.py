"""Names that `check` binds by their parts, and letters that get a range or a value in passing. All model-labelled."""

import pytest

from regretproof import check
from regretproof.language.plain.parser import parse_statement
from regretproof.prover.derivation import read_derivation

TOTALS = ["T >= 1", "LT = sum(L[t] for t in 1..T)", "Lmin <= LT", "Mplus >= 0", "errhat >= 0", "Reg = LT - u"]
TOTALS += ["r[j] <= 2^j for j in 1..T", "R <= sum(r[j] for j in 1..T)"]


@pytest.mark.parametrize(
    ("text", "reading"),
    [
        (r"\mathcal{L}^{\min}_T \le \mathcal{L}_T", "Lmin <= LT"),
        (r"\widehat{\mathrm{err}} \le M_{+}", "errhat <= Mplus"),
        (r"Reg(u) \le 1", "Reg <= 1"),
        (r"R \le \sum_j R_j", "R <= sum(r[j] for j in 1..T)"),
    ],
)
def test_a_name_is_bound_by_its_parts(text, reading):
    (step,) = read_derivation(f"So ${text}$.", parse_statement("Reg <= R", TOTALS, ["T"]), ["T"]).steps
    assert str(step.formula) == reading


@pytest.mark.parametrize(
    "text",
    [
        r"The trick is to shift by some $c \ge 0$ before we go on. So $2x \le x^2 + 1 + c$ and $2x \le x^2 + 1$.",
        r"For $u$ between 0 and 1 we have $u^2 \le u$. Also $2x \le x^2 + 1$.",
        r"Let $h(v) = v^2 - 2v$. \[ h'(v) = 2v - 2 = 0 \] points at 1, and $2x \le x^2 + 1$.",
    ],
)
def test_a_range_or_an_equation_to_solve_is_no_failing_claim(text):
    assert check(text, "2*x <= x^2 + 1", lemmas=[]).status == "proved"


def test_a_false_derivative_is_still_a_claim():
    text = r"Let $h(v) = v^2 - 2v$. \[ h'(v) = v - 2 = 0 \] points at 2, and $2x \le x^2 + 1$."
    assert check(text, "2*x <= x^2 + 1", lemmas=[]).status != "proved"


@pytest.mark.parametrize(("ending", "status"), [(r"Take $u = 2x$.", "refuted"), ("", "unknown")])
def test_a_slip_in_a_new_letter_is_found_once_the_letter_has_a_value(ending, status):
    text = rf"Squares are our friends: \[ (x + u)^2 = x^2 + xu + u^2 = x(x + 2u) + u^2 \ge 0. \] {ending}"
    assert check(text, "2*x <= x^2 + 1", lemmas=[]).status == status
