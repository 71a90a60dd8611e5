"""Whatever the text, the statement and `.proof` readers give a result or an `InputError`."""

import re
import sys
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from regretproof.errors import InputError
from regretproof.language.plain.parser import parse_formula, parse_statement, parse_term
from regretproof.language.plain.prooffile import MAX_FORMULAS, parse_proof
from regretproof.logic.normal import TooLargeError, normal
from regretproof.prover.decide import decide
from regretproof.prover.numeric.refute import refute

sys.path.append(str(Path(__file__).parents[2] / "benchmarks"))
from soundness_claims import INTS, Writer

seeded = settings(max_examples=300, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
writers = st.randoms(use_true_random=True).map(Writer)

WORDS = """x n A e pi log max sum argmax factorial ( ) [ ] { } , .. . + - * / ^ ** < <= = != ≤ ² π in for if else and or
not implies 0 1 9 .5 1e999 1e-999 9^9 \\ # ; : by with cases induction on theorem erratum integers assume cite define
have show note attack"""
pieces = st.sampled_from([*WORDS.split(), *"\n\r\t\0\ufeff\ud800"]) | st.text(max_size=2)
edits = st.lists(st.tuples(st.integers(0, 999), st.integers(0, 2), pieces), max_size=3)


def edited(text, changes):
    tokens = re.findall(r"\w+|\W", text)
    for place, cut, piece in changes:
        place %= len(tokens) + 1
        tokens[place : place + cut] = [piece]
    return "".join(tokens)


def reads_back_or_is_refused(text):
    try:
        formula = parse_formula(text, INTS)
    except InputError as error:
        assert str(error).startswith("in ")
        return
    with suppress(InputError, TooLargeError):  # a number may be too long when it is written out
        assert normal(parse_formula(str(formula), INTS)) is normal(formula)


@seeded
@given(st.lists(pieces, max_size=12), st.sampled_from(["", " "]))
def test_any_run_of_words_is_read_or_refused(words, gap):
    reads_back_or_is_refused(gap.join(words))


@seeded
@given(writers, edits)
def test_a_mistyped_claim_is_read_or_refused(writer, changes):
    reads_back_or_is_refused(edited(writer.claim().claim, changes))


@seeded
@given(writers)
def test_a_printed_formula_reads_back_as_the_same_tree(writer):
    try:
        formula = parse_formula(writer.formula(5), INTS)
    except InputError:
        return
    assert parse_formula(str(formula), INTS) is formula


@seeded
@given(writers, edits)
def test_a_mistyped_file_is_read_or_refused_by_name(writer, changes):
    try:
        proof = parse_proof(edited(writer.file(), changes), "sample.proof")
    except InputError as error:
        assert str(error).startswith("sample.proof:")
    else:
        assert proof.lines[-1].kind == "show"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("9^9^9^9", "digits"),
        ("(-9)^9^9^9", "digits"),
        ("factorial(10^9)", "digits"),
        ("exp(exp(exp(9)))", "digits"),
        ("1e99999", "digits"),
        ("1" * 5000, "digits"),
        ("(" * 3000 + "x" + ")" * 3000, "nest"),
        ("-" * 9000 + "x", "nest"),
        ("x" + "^x" * 4000, "nest"),
        ("x+" * 20_000 + "x", "characters"),
        ("(1 if 0 < " * 25 + "x" + " < 1 else 0)" * 25, "symbols"),  # each chain doubles its middle
        ("sum(j for j in 1...5)", "two dots"),
        ("xⁿ", "power"),
        ("x½", "fraction"),
        ("πx", "needs \\*"),
        ("x²2", "needs \\*"),
    ],
    ids=lambda value: ascii(value[:20]),
)
def test_what_is_too_large_or_would_be_misread_is_refused(text, cause):
    with pytest.raises(InputError, match=cause):
        parse_term(text)


def test_raised_digits_are_one_exponent():
    assert parse_term("x⁴ + 2³² * π") is parse_term("x^4 + 2^32 * pi")


@pytest.mark.parametrize(
    ("value", "cause"),
    [("A[e] = 1", "e is the constant"), ("A[1, j] = j", "name of its own"), ("A[j, j] = j", "name of its own")],
)
def test_the_indices_in_a_hint_are_names_of_their_own(value, cause):
    with pytest.raises(InputError, match=cause):
        parse_proof(f"theorem t\nshow x > 0 by lemma with {value}")


def test_a_file_of_too_many_formulas_is_refused():
    with pytest.raises(InputError, match=f"at most {MAX_FORMULAS} formulas"):
        parse_proof("theorem t\n" + "assume x > 0\n" * 50_000 + "show x > 0")


@pytest.mark.parametrize(
    ("claim", "status"),
    [
        ("sum(1 for j in 1..10^30) = 10^30", "proved"),
        ("sum(1/j for j in 1..10^30) < 10", "unknown"),
        ("9^9^9^abs(9) < 0", "unknown"),
        ("factorial(floor(10^9)) < 1", "refuted"),
        ("exp(" * 118 + "x" + ")" * 118 + " > 0", "proved"),
    ],
    ids=lambda value: value[:30],
)
def test_a_short_claim_about_huge_numbers_breaks_nothing(claim, status):
    verdict = decide(parse_statement(claim), timeout=60)
    assert verdict.status == status
    if status == "unknown":  # the search ended by itself
        assert verdict.message == "found neither a proof nor a counterexample"


def test_a_search_that_would_not_end_is_stopped_and_says_so():
    statement = parse_statement("(((((x^64)^64)^64)^64)^64)^64 >= 0")
    verdict = decide(statement, timeout=0.5)
    assert verdict.status == "unknown"
    assert verdict.message.endswith("the time ran out")
    assert refute(statement, seconds=120) is None
