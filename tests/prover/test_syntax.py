from fractions import Fraction

import pytest

from regretproof.errors import InputError
from regretproof.language.plain.parser import parse_formula, parse_statement, parse_term
from regretproof.language.plain.prooffile import Cases, Induction, Use, parse_proof, read_proof
from regretproof.logic.terms import Lambda, app, num, substitute, var


@pytest.mark.parametrize(
    ("text", "bracketed"),
    [
        ("-x^2", "-(x^2)"),
        ("a^b^c", "a^(b^c)"),
        ("a**-b*c", "(a^(-b))*c"),
        ("a - b - c", "(a - b) - c"),
        ("a/b/c*d", "((a/b)/c)*d"),
        ("ln(x) − 2·x²", "log(x) - 2*(x^2)"),
        ("sum(z[t, j] for t in 1..3 for j in 1..t)", "sum(sum(z[t, j] for j in 1..t) for t in 1..3)"),
    ],
)
def test_operators_group_as_in_mathematics(text, bracketed):
    assert parse_term(text) is parse_term(bracketed)


def test_decimals_are_exact():
    assert parse_term("0.68") is num(Fraction(17, 25))
    assert parse_term("1e-3") is num(Fraction(1, 1000))


@pytest.mark.parametrize("name", ["N", "S", "E", "I", "lambda", "gamma", "beta", "inner", "format", "η"])
def test_names_that_other_systems_reserve_are_ordinary(name):
    assert parse_term(f"{name} + 1") is var(name) + 1


def test_a_chain_is_its_links():
    assert parse_formula("0 <= x < 1") is app("and", parse_formula("0 <= x"), parse_formula("x < 1"))


def test_a_range_holds_the_integers_between_its_ends():
    assert str(parse_term("sum(j for j in 1..n/2)", ["n"])) == "sum(j for j in 1..floor(n/2))"


def test_substitution_renames_a_bound_index_instead_of_capturing():
    total = parse_term("sum(x*j for j in 1..3)")
    assert str(substitute(total, {"x": var("j", integer=True)})) == "sum(j*j' for j' in 1..3)"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("2x <= 1", "column 2: did not expect 'x'; a product needs *"),
        ("log(x <= 1", "lacks a closing bracket"),
        (r"\log x <= 1", "not LaTeX"),
        ("sin(x) <= 1", "sin is no function"),
        ("log(x, 2) <= 1", "takes one argument"),
        ("x + 1", "expected a relation"),
        ("(x < 1) + 1 > 0", "stands where a number is needed"),
        ("sum(A[j] for j in 1..N) > 0", "list N among the integers"),
        ("A[1] > A", "indices"),
        ("__import__('os').getcwd() > 0", "cannot read"),
        ("9^9^9^9 > 0", "at most 10000 digits"),
        ("(" * 4_000 + "x" + ")" * 4_000 + " > 0", "nest at most"),
        ("x+" * 20_000 + "x > 0", "at most 10000 characters"),
    ],
    ids=lambda value: value[:24],
)
def test_bad_text_is_refused_with_its_cause(text, cause):
    with pytest.raises(InputError) as raised:
        parse_statement(text)
    assert cause in str(raised.value)


PROOF = """theorem demo: A title
  note  One line,
        and its next.
  integers n   # sizes
  assume n >= 0, x[t] > 0 for t in 1..n
  have x[t] >= 0 for t in 1..n
       by induction on t; cases t = 1, t > 1; other with A[j] = x[j] + t
  show n + 1 > 0
"""


def test_a_proof_file_is_read_with_its_lines_and_hints():
    proof = parse_proof(PROOF)
    assert (proof.id, proof.title, proof.notes) == ("demo", "A title", ["One line, and its next."])
    assert [(line.kind, line.number) for line in proof.lines] == [
        ("assume", 5),
        ("assume", 5),
        ("have", 6),
        ("show", 8),
    ]
    induction, cases, use = proof.lines[2].hints
    assert induction == Induction("t")
    assert isinstance(cases, Cases) and len(cases.conditions) == 2
    assert use == Use("other", (("A", Lambda((var("j", integer=True),), parse_term("x[j] + t", ["j", "t"]))),))


def test_a_file_saved_on_windows_reads_the_same(tmp_path):
    path = tmp_path / "demo.proof"
    path.write_bytes(PROOF.replace("\n", "\r\n").replace("  ", "\t").encode("utf-8-sig"))
    assert read_proof(path).lines == parse_proof(PROOF).lines


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("have x = x\nassume x > 0\nshow x > 0", "p:3: hypotheses come before the first step"),
        ("have x = x\ncite a fact: x > 0\nshow x > 0", "p:3: hypotheses come before the first step"),
        ("show x = x\nhave x = x", "p:3: `show` ends the proof"),
        ("have x = x", "no `show` line"),
        ("sorry\nshow x > 0", "p:2: 'sorry' is no keyword"),
        ("assume x > 0\nshwo x > 0", "shwo"),
        ("show x = x by just look", "p:2: cannot read the hint"),
        ("assume A[1] > 0\nshow A > 0", "p:3: A has 0 indices here and 1 above"),
    ],
)
def test_a_faulty_file_is_refused_at_its_line(body, cause):
    with pytest.raises(InputError) as raised:
        parse_proof("theorem t\n" + body, "p")
    assert cause in str(raised.value)


def test_sympy_derives_the_step_size():
    proof = parse_proof("theorem t\nintegers N, n\ndefine eta minimising log(N)/eta + 2*n*eta\nshow eta = eta")
    assert str(proof.lines[0].formula) == "eta = sqrt(log(N)/(2*n))"


@pytest.mark.parametrize("objective", ["(x + 1)^9999 + 1/x", "exp(x) + 1/x", "x^4 + x + 1/x", "x"])
def test_an_objective_that_might_stall_sympy_is_refused(objective):
    with pytest.raises(InputError, match="can minimise only"):
        parse_proof(f"theorem t\ndefine x minimising {objective}\nshow x = x")
