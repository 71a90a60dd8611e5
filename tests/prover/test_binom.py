"""`binom`, which the prover knows only by its entry in the operator table, from the text to the verdict."""

import pytest

from regretproof import certify, prove
from regretproof.errors import InputError
from regretproof.language.latex.typeset import latex
from regretproof.language.plain.parser import parse_term

INTS = ["n", "k"]


@pytest.mark.parametrize(
    ("claim", "status"),
    [
        ("binom(n, 0) = 1", "proved"),
        ("binom(n, 1) = n", "proved"),
        ("binom(n, k) = binom(n, n - k)", "proved"),
        ("binom(n, k) >= 0", "proved"),
        ("binom(n, n + 1) + binom(n, -1) = 0", "proved"),
        ("binom(n + 1, k + 1) = binom(n, k) + binom(n, k + 1)", "proved"),
        ("binom(5, 2) = 10 and binom(2*15, 15) = 155117520", "proved"),
        ("binom(n, k) >= 1", "refuted"),
        ("binom(n, 2) <= 300*n", "refuted"),
        ("binom(n - 1, 0) = 1", "undefined"),
        ("binom(n, k/2) >= 0", "undefined"),
        ("binom(n/2, k) >= 0", "undefined"),
    ],
)
def test_a_claim_about_binomial_coefficients(claim, status):
    assert prove(claim, ["n >= 0"], INTS, timeout=60).status == status


def test_binom_is_an_ordinary_name_unless_a_round_bracket_follows():
    assert parse_term("binom + 1").free == parse_term("binom[1]").free == {"binom"}
    assert parse_term("sum(binom for binom in 1..3)").index.name == "binom"
    with pytest.raises(InputError, match="binom takes 2 arguments, not 1"):
        parse_term("binom(3)")


def test_it_is_typeset_with_its_own_sign():
    assert latex(parse_term("2*binom(n + 1, k)", INTS)) == r"2 \binom{n + 1}{k}"


def test_certify_proves_tests_and_typesets_it(tmp_path):
    theorem, page = tmp_path / "pairs.proof", tmp_path / "report.html"
    theorem.write_text("theorem pairs: Pairs\nintegers n\nassume n >= 0\nshow binom(n, 2) = n*(n - 1)/2\n")
    (result,) = certify(theorem, html=page, jobs=1).theorems
    assert result.status == "proved" and result.cases > 0
    assert '<mfrac linethickness="0">' in page.read_text("utf-8")
