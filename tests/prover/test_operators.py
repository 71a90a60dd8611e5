"""The operator table fails closed, and every evaluator agrees with the independent one on each of its entries."""

import sys
from contextlib import suppress
from fractions import Fraction
from itertools import product
from pathlib import Path
from random import Random
from xml.etree import ElementTree

import numpy as np
import pytest
from flint import arb, ctx

from regretproof.errors import InputError
from regretproof.language.latex.typeset import latex, mathml
from regretproof.language.plain.parser import parse_formula, parse_term
from regretproof.logic.normal import normal
from regretproof.logic.operators import FORMULA, NUMBER, OPERATORS, Operator, Syntax, everywhere
from regretproof.logic.terms import (
    ONE,
    TRUE,
    SortError,
    Term,
    UnsupportedOperatorError,
    app,
    num,
    subterms,
    unfolded,
    var,
)
from regretproof.prover.kernel.calculus import NotSmoothError, derivative, positive_on
from regretproof.prover.kernel.domain import defined
from regretproof.prover.kernel.rules import assume, deduce
from regretproof.prover.kernel.smt import contradiction
from regretproof.prover.numeric import arrays, reals, symbolic
from regretproof.prover.numeric.exact import Exact, UndefinedError, source_of
from regretproof.prover.numeric.points import tables_of
from regretproof.prover.numeric.rounding import RoundedBatch

sys.path.append(str(Path(__file__).parents[2] / "benchmarks"))
from soundness_claims import INTS, Writer
from soundness_kernel import require_every_operator, specimen
from soundness_oracle import Undefined, World, ball

X, Y, J = var("x"), var("y"), var("j", integer=True)
VALUES = [Fraction(value) for value in ("-2", "-1/3", "0", "1/2", "1", "2", "5")]
POINTS = [{"x": x, "y": y, "z": x - y, "A": {1: x}} for x, y in product(VALUES, VALUES)]
SOLVED_POINTS = POINTS[::8]  # z3 is slower than the evaluators
NEAR = Fraction(1, 10**9)

each_operator = pytest.mark.parametrize("entry", OPERATORS.values(), ids=list(OPERATORS))


def as_number(term):
    """A formula counts as 1 or 0."""
    return app("if", term, 1, 0) if term.sort is FORMULA else term


def expected(term, point, total=False):
    with suppress(Undefined):
        return ball(World(None, point=point, total=total).value(as_number(term)))
    return None


def exactly(term, point):
    with suppress(UndefinedError):
        return Exact(source_of(point)).value(as_number(term))
    return None


@arrays.quiet
def in_floats(term, point):
    """The value and the bound on its error."""
    batch = RoundedBatch(1, tables_of(point))
    return batch.values(term).item(), batch.error(term, batch.root).item()


def check_exact(term):
    for point in POINTS:
        wanted, found = expected(term, point), exactly(term, point)
        assert (wanted is None) == (found is None), point
        assert found is None or reals.ball(found).overlaps(wanted), point


def check_floats(term):
    for point in POINTS:
        wanted, (value, error) = expected(term, point), in_floats(term, point)
        assert np.isnan(value) if wanted is None else arb(value, error).overlaps(wanted), point


@pytest.fixture(autouse=True)
def precise_balls():
    with ctx.workprec(reals.PRECISION):
        yield


@each_operator
def test_the_evaluators_agree_on_the_domain_and_the_value(entry):
    check_exact(specimen(entry))
    check_floats(specimen(entry))


@each_operator
def test_the_table_gives_the_domain_the_meaning_and_the_integers(entry):
    term = specimen(entry)
    for point in POINTS:
        assert World(None, point=point).truth(defined(term)) == (expected(term, point) is not None), point
        total = expected(term, point, total=True)
        assert expected(normal(term), point, total=True).overlaps(total), point
        assert not term.integer or total.is_integer(), point


@each_operator
def test_symbolic_forms_and_the_kernels_balls_put_no_value_on_the_wrong_side(entry):
    term = as_number(specimen(entry))
    for point in POINTS:
        if (value := exactly(term, point)) is None:
            continue
        above = Fraction(float(expected(term, point))) + NEAR
        below = above - 2 * NEAR
        if isinstance(value, reals.Real):
            gaps = [symbolic.subtract(value.form, symbolic.constant(exactly(num(end), {}))) for end in (below, above)]
            assert [symbolic.sign(gap) for gap in gaps] == [1, -1], point
        box = {var(name): (point[name], point[name]) for name in "xyz"}
        assert not positive_on(normal(term - above), box, 1), point
        assert not positive_on(normal(num(below) - term), box, 1), point


@each_operator
def test_the_solver_denies_no_true_value(entry):
    term = as_number(specimen(entry))
    for point in SOLVED_POINTS:
        value = Fraction(float(expected(term, point, total=True)))
        premises = [assume(app("=", var(name), point[name])) for name in "xyz"]
        assert deduce(app("or", app("<", term, value - NEAR), app(">", term, value + NEAR)), premises) is None, point


@pytest.mark.parametrize("name", [name for name, entry in OPERATORS.items() if entry.definition])
def test_an_evaluator_without_a_rule_falls_back_on_the_definition(name, monkeypatch):
    monkeypatch.delitem(reals.OPERATIONS, name, raising=False)
    monkeypatch.delitem(arrays.OPERATIONS, name, raising=False)
    monkeypatch.delitem(arrays.FOLDS, name, raising=False)
    monkeypatch.setattr("regretproof.prover.numeric.exact._BIG_OPERATORS", ("sum", "argmax"))
    check_exact(specimen(OPERATORS[name]))
    check_floats(specimen(OPERATORS[name]))


@pytest.fixture
def add_function(monkeypatch):
    def add(name, gives=NUMBER, **meaning):
        entry = Operator(name, Syntax.FUNCTION, (NUMBER, NUMBER), gives, domain=everywhere, **meaning)
        monkeypatch.setitem(OPERATORS, name, entry)

    return add


def test_a_definition_that_ignores_an_argument_still_needs_it_defined(add_function):
    add_function("first_of", definition=lambda app, a, b: a)
    term = app("first_of", X, ONE / Y)
    assert defined(term) is app("!=", Y, 0) and normal(term) is X
    assert exactly(term, {"x": Fraction(3), "y": Fraction(1)}) == 3
    assert exactly(term, {"x": Fraction(3), "y": Fraction(0)}) is None
    assert np.isnan(in_floats(term, {"x": Fraction(3), "y": Fraction(0)})[0])
    assert (str(term), latex(term)) == ("first_of(x, 1/y)", r"\operatorname{first\_of}\left(x, \frac{1}{y}\right)")


def test_no_evaluator_guesses_at_an_operator_that_has_only_axioms(add_function):
    add_function("opaque", axioms={"opaque-sign": "opaque(x, y) >= 0"})
    add_function("related", gives=FORMULA, axioms={"related-self": "related(x, x)"})
    number, formula, point = app("opaque", X, Y), app("related", X, Y), POINTS[0]
    for term, evaluate in product((number, formula), (exactly, in_floats)):
        with pytest.raises(UnsupportedOperatorError):
            evaluate(term, point)
    for refused in (lambda: unfolded(number), lambda: contradiction([formula], "linear", 1000)):
        with pytest.raises(UnsupportedOperatorError):
            refused()
    with pytest.raises(NotSmoothError):
        derivative(normal(number), X)
    assert not positive_on(normal(number), {X: (Fraction(1), Fraction(2)), Y: (Fraction(1), Fraction(2))}, 9)
    with pytest.raises(NotImplementedError, match="second evaluator has no rule for opaque"):
        require_every_operator()


@each_operator
def test_each_operator_is_printed_read_back_and_typeset(entry):
    term = specimen(entry)
    if entry.name not in ("true", "false"):  # the kernel's own, which users do not write
        parse = parse_formula if entry.gives is FORMULA else parse_term
        assert normal(parse(str(term))) is normal(term)
    assert ElementTree.fromstring(mathml(term)).tag.endswith("math")
    assert "\\" not in mathml(term)


def test_the_random_claims_use_every_operator_that_can_be_written():
    writer, seen = Writer(Random(0)), set()
    for _ in range(300):
        with suppress(InputError):
            seen.update(part.op for part in subterms(parse_formula(writer.formula(4), INTS)))
    assert OPERATORS.keys() - seen == {"true", "false"}


@pytest.mark.parametrize(
    ("op", "args", "reason"),
    [
        ("sin", (X,), "not in the operator table"),
        ("log", (X, Y), "has 2 arguments, but takes 1"),
        ("max", (X,), "takes 2 or more"),
        ("+", (X, TRUE), "true stands where a number is needed"),
        ("max", (X, Y, TRUE), "a number is needed"),
        ("and", (TRUE, X), "x stands where a relation is needed"),
        ("=", (TRUE, X), "a number is needed"),
        ("<=", (TRUE, TRUE), "a number is needed"),
        ("if", (X, X, Y), "a relation is needed"),
        ("forall", (J, ONE, ONE, X), "a relation is needed"),
        ("sum", (J, ONE, ONE, TRUE), "a number is needed"),
        ("sum", (J + 1, ONE, ONE, X), "binds a variable"),
        ("var", (), "have a name"),
    ],
)
def test_an_ill_formed_term_cannot_be_built(op, args, reason):
    with pytest.raises(SortError, match=reason):
        Term(op, args)


def test_only_a_variable_or_an_entry_has_a_name():
    with pytest.raises(SortError, match="have a name"):
        Term("log", (X,), name="x")


@pytest.mark.parametrize("text", ["(x < 1) = (y < 1)", "(" + "x+" * 100 + "x < 1) + 1 > 0"], ids=["equated", "long"])
def test_a_relation_typed_for_a_number_is_an_input_error(text):
    with pytest.raises(InputError, match="stands where a number is needed"):
        parse_formula(text)


def test_an_entry_needs_a_domain_and_a_meaning():
    with pytest.raises(TypeError, match="domain"):
        Operator("new", Syntax.FUNCTION, (NUMBER,), NUMBER, built_in=True)
    with pytest.raises(TypeError, match="definition or axioms"):
        Operator("new", Syntax.FUNCTION, (NUMBER,), NUMBER, domain=everywhere)


def test_only_a_binder_has_the_parts_of_one():
    total = parse_term("sum(x*j for j in 1..3)")
    assert (total.range, total.ends, total.body) == ((J, ONE, num(3)), (ONE, num(3)), X * J)
    assert total.with_body(J) is parse_term("sum(j for j in 1..3)")
    assert not hasattr(app("max", J, ONE, X, Y), "body")
