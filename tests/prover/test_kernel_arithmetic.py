"""The normal form, the solver's encoding, derivatives, balls and the table of facts, at the points where they bite."""

import re
import sys
from contextlib import suppress
from fractions import Fraction
from itertools import product
from pathlib import Path
from random import Random

import pytest
from flint import ctx

from regretproof.language.plain.parser import parse_formula, parse_term
from regretproof.logic import normal as normal_form
from regretproof.logic.normal import TooLargeError, expand, normal
from regretproof.logic.terms import FALSE, TRUE, app, conjuncts, num, unfolded, var
from regretproof.prover.kernel.axioms import AXIOMS
from regretproof.prover.kernel.calculus import NotSmoothError, derivative, positive_on, regular
from regretproof.prover.kernel.rules import deduce

sys.path.append(str(Path(__file__).parents[2] / "benchmarks"))
from soundness_oracle import PRECISION, Unsure, World

INTS = ("k", "m", "n")
METHODS = ("linear", "nonlinear", "algebraic", "integer")
X = var("x")


def f(text):
    return parse_formula(text, INTS)


def t(text):
    return normal(parse_term(text, INTS))


@pytest.mark.parametrize(
    "identity",
    [
        "1/0 = 0 and 0^0 = 1 and 0^(-2) = 0 and 0^(1/2) = 0 and 1^(1/2) = 1 and (-2)^(-3) = -1/8 and 2^100 = 4^50",
        "1/(1/x) = x and 1/(2*x*y) = (1/x) * (1/y) / 2 and x^(-2) = 1/(x*x) and x^0 = 1 and 1/exp(x) = exp(-x)",
        "1/(A[n-1]*A[n-2] + A[n-2]*A[n-1]) = 1/(2*A[n-1]*A[n-2])",
        "log(12/5) = 2*log(2) + log(3) - log(5) and log(1) = 0",
        "floor(-1/2) = -1 and floor(n) = n and max(1, 3, 2) = 3 and max(x, x) = x and min(x, y) = min(y, x)",
        "(x if 1 > 0 else y) = x and (x if 0 > 0 else y) = y and (x if 0 >= 0 else y) = x",
        "sum(x * A[j] + 2 for j in 1..n) = x * sum(A[i] for i in 1..n) + 2 * sum(1 for n in 1..n)",
        "(0 * A[j] = 0 for j in 1..n)",
        "x^(5/6) = (x^(1/6))^5 and exp(2000*x)^64 = exp(128000*x) and (x + 1)^5 = (x + 1)^4 * (x + 1)",
    ],
)
def test_the_normal_form_knows(identity):
    assert all(normal(part) is TRUE for part in conjuncts(f(identity)))


@pytest.mark.parametrize(
    ("formula", "form"),
    [
        ("not 0 = 0", FALSE),
        ("not 0 = 1", TRUE),
        ("0 = 0 and 0 = 1", FALSE),
        ("x > 0 and 0 = 1", FALSE),
        ("x > 0 or 0 = 0", TRUE),
        ("x > 0 and 0 = 0", f("x > 0")),
        ("not x != 0", f("x = 0")),
        ("-2*x = 0", f("x = 0")),
        ("(x > 0 and y > 0) and z > 0", f("x > 0 and y > 0 and z > 0")),
    ],
    ids=str,
)
def test_the_normal_form_of_a_formula(formula, form):
    assert normal(f(formula)) is form


@pytest.mark.parametrize(
    "text", ["x^65", "x^(1/7)", "log(2^80)", "9^9^abs(9)", "(a + b + c + x)^30", "((x^64)^64)^64", "(x*2^9999)^60"]
)
def test_what_is_past_a_limit_stays_whole(text):
    assert expand(t(text)) == {((t(text), 1),): 1}


@pytest.mark.parametrize(
    "claim",
    [
        *["x/x = 1", "sqrt(x)^2 = x", "sqrt(x^2) = x", "(x^3)^(1/3) = x", "x^y * x = x^(y+1)", "x^y = 1", "x^2 = 0"],
        *["exp(log(x)) = x", "log(x^2) = 2*log(x)", "log(-2) = log(2)", "log(0) = 0", "log(x) = 0", "4^(1/2) = 4"],
        *["floor(x) = x", "floor(x) = 0", "max(x, 1) = 1", "max(x, y) = x", "(x if y > 0 else z) = z", "x^2 > 0"],
        *["sum(1 for j in 1..n) = n", "sum(j for j in 1..n) = k * sum(1 for j in 1..n)", "(0 = 1 for j in 1..n)"],
        *["not (0 = 1 for j in 1..n)", "sum(i*j for i in 1..n for j in 1..n) = sum(j*j for i in 1..n for j in 1..n)"],
        *["x <= 0 or x >= 1", "n/2 <= 0 or n/2 >= 1", "n + x <= 0 or n + x >= 1", "n != 0", "n != 1", "n != -1"],
        *["2*x != 1", "2^n != 1/2", "n^(-65) <= 0 or n^(-65) >= 1", "2^(1/2) <= 1 or 2^(1/2) >= 2"],
        *["(n if y > 0 else x) != 1/2", "(x if y > 0 else n) != 1/2", "sum(x for j in 1..n) != 1/2"],
        *["prod(x for j in 1..n) != 1/2", "max(n, x) != 1/2", "max(x, y) > x", "max(x, y) != y", "x * y = x"],
        *["exp(x) > 1", "exp(x/2) = exp(x)", "exp(-x) = exp(x)", "exp(x) * exp(-2*x) = 1", "x^2 = x"],
        *["exp(x) = 2 implies exp(3*x/2) = 2", "exp(x) = 2 implies exp(20*x) = 2", "x >= 0 implies x > 0"],
        *["-x >= 0 implies x >= 0", "x in {1, 2} implies x = 1", "1/(x + y) = 1/x + 1/y", "x > 0 or x < 0"],
        *["1/(x + 1) = x + 1", "1/0 != 0", "x > 0 implies 0 = 1", "0 = 0 implies x > 0"],
    ],
)
def test_no_method_deduces(claim):
    assert not any(deduce(f(claim), [], method, 20_000) for method in METHODS)


@pytest.mark.parametrize(
    ("claim", "method"),
    [
        ("n <= 0 or n >= 1", "linear"),
        ("max(x, y) >= x and max(x, y) in {x, y}", "linear"),
        ("(x if x > 0 else 1) > 0", "linear"),
        ("exp(x) > 0", "linear"),
        ("x*y > 1 implies x*y > 0", "linear"),
        ("max(x, 0) >= 0", "linear"),
        ("exp(12*x) = 1 implies exp(x) = 1", "algebraic"),
        ("exp(-x) > 2 implies exp(-2*x) > 4", "algebraic"),
        ("x^2 + y^2 >= 2*x*y", "algebraic"),
        ("exp(x) + exp(-x) >= 2", "algebraic"),
        ("exp(x/2) = 2 implies exp(x) = 4", "nonlinear"),
        ("2*n != 2*m + 1", "integer"),
    ],
)
def test_the_solver_deduces(claim, method):
    assert deduce(f(claim), [], method).script.endswith("(check-sat)\n")


def test_a_script_keeps_to_the_logic_that_it_names():
    claim = f("n * exp(x/2) > 0 or max(n, 0) >= n or exp(x) > 1 or exp(90*x) > 1")
    scripts = {method: deduce(claim, [], method).script for method in METHODS}
    assert [method for method in METHODS if " Int)" in scripts[method]] == ["integer"]
    assert "to_real" in scripts["integer"]
    assert not re.search(r"\(\* \S+ v\d+ v", scripts["linear"])
    for script in scripts.values():
        assert not re.search(r"\([*+] [^ ()]*\)", script)  # cvc5 wants two operands
        assert not re.search(r"( v\d+){20}", script)


def test_a_solver_that_gives_up_proves_nothing():
    assert deduce(f("x^4 + y^4 + z^4 >= x*y*z*(x + y + z)"), [], "algebraic", 1) is None


def test_atoms_that_tie_in_the_order_lose_no_term():
    """Sort keys are hashes, so one product can be listed twice, with its factors in both orders."""
    a, b = app("log", X + 2), app("log", X + (2 + sys.hash_info.modulus))
    assert normal(a).key == normal(b).key
    assert normal(num(1) / (a * b + b * a)) is normal(num(1) / (a * b) / 2)
    assert normal(num(1) / (a * b - b * a)) is num(0)


@pytest.mark.parametrize("index", ["i", "j", "s", "u"])
def test_no_number_stays_inside_a_sum_whatever_its_index_is_called(index):
    text = "sum(B[?]/(2*A[?] + 5*B[?]) for ? in 1..n)"
    assert t(text.replace("?", index)) is t(text.replace("?", "w"))
    assert normal(t(text.replace("?", index)) * 3) is t(text.replace("B[?]/", "3*B[?]/").replace("?", "w"))


def test_a_bound_name_of_the_normal_form_captures_nothing():
    j, taken = var("j", True), var("#0", True)
    assert taken.name in normal(app("prod", j, 1, 2, j + taken)).free


def test_the_normal_form_refuses_a_product_that_is_too_large(monkeypatch):
    monkeypatch.setattr(normal_form, "MAX_PRODUCTS", 8)
    with pytest.raises(TooLargeError):
        t("(a + b + c) * (u + v + w)")


def test_binom_is_computed_only_for_small_natural_numbers():
    assert t("binom(2*15, 15)") is num(155117520) and t("binom(5, -1)") is num(0)
    for text in ("binom(n, 0)", "binom(5/2, 1)", "binom(10^6, 2)"):
        assert t(text) is normal(unfolded(parse_term(text, INTS)))


def test_a_formula_is_no_number():
    with pytest.raises(TypeError):
        expand(f("x > 0"))


@pytest.mark.parametrize(
    ("term", "slope", "continuous", "smooth"),
    [
        ("x^3 * y + exp(2*x) + log(y)", "3*x^2*y + 2*exp(2*x)", "0 = 0", "0 = 0"),
        ("1/x", "-1/x^2", "x != 0", "x != 0"),
        ("log(x)", "1/x", "x > 0", "x > 0"),
        ("sqrt(x)", "x^(-1/2) / 2", "x >= 0", "x > 0"),
        ("x^(-1/7)", "-x^(-8/7) / 7", "x > 0", "x > 0"),
        ("x^(1/7)", "x^(-6/7) / 7", "x >= 0", "x > 0"),
        ("x^(-65)", "-65 * x^(-66)", "x > 0", "x > 0"),
        ("exp(log(x))", "exp(log(x)) / x", "x > 0", "x > 0"),
        ("(2*x)^n", "2*n*(2*x)^(n - 1)", "n >= 0", "n >= 0"),
        ("sum(exp(j*x) for j in 1..n)", "sum(j*exp(j*x) for j in 1..n)", "0 = 0", "0 = 0"),
        (
            "sum(sqrt(x + j) for j in 1..n)",
            "sum(1/sqrt(x + j) for j in 1..n)/2",
            "x + j >= 0 for j in 1..n",
            "x + j > 0 for j in 1..n",
        ),
    ],
)
def test_a_derivative_and_where_it_holds(term, slope, continuous, smooth):
    assert normal(derivative(t(term), X)) is t(slope)
    assert normal(regular(t(term), X, smooth=False)) is normal(f(continuous))
    assert normal(regular(t(term), X, smooth=True)) is normal(f(smooth))


@pytest.mark.parametrize(
    "term",
    [
        *map(t, ["abs(x)", "floor(x)", "2^x", "x^y", "A[floor(x)]", "2^floor(x)", "prod(x for j in 1..n)"]),
        *map(t, ["sum(j for j in 1..floor(x))", "sum(j for j in floor(x)..n)"]),
        *[var("x", True), num(2) / X],
    ],
    ids=str,
)
def test_no_derivative_is_guessed(term):
    with pytest.raises(NotSmoothError):
        derivative(term, X)


@pytest.mark.parametrize(
    ("term", "low", "high", "positive"),
    [
        ("x^2 - 2*x + 1.01", 0, 2, True),
        ("sqrt(x) + 0.1", -1, 1, True),
        ("x^2 + 0.1", -1, 1, True),
        ("max(x, -x) + floor(x) + pi", -1, 1, True),
        ("x^2 - 2*x + 0.99", 0, 3, False),
        ("x - x", 0, 1, False),
        ("x", 0, 0, False),
        ("x", 0, 1, False),
        ("1 - x", 0, 1, False),
        ("1/x", 0, 1, False),
        ("1/x^2 + 1/x", -3, 1, False),
        ("log(x)^0 * exp(log(x)) - 1", -2, -1, False),
        ("max(log(x), 1) - log(x)", -2, -1, False),
        ("log(x)^2 + 1 - y", 1, 2, False),
        ("x^(-1/7)", -2, -1, False),
        ("x^(1/7)", -2, -1, False),
        ("x^1001 + 1/2", -1, -1, False),
        ("2 - x^(-1/7)", 0, 1, False),
        ("x^(-65) + 1/2", -1, -1, False),
        ("x^(x + 5) + 1", -2, -2, False),
        ("2 - x^x", 2, 2, False),
        ("3/2 - x^(1/7)", 64, 64, False),
        ("floor(x) - x + 0.6", 0, 1, False),
        ("1 - 100 * sqrt(x^2 - 1/4)", -1, 1, False),
    ],
)
def test_the_sign_on_a_box(term, low, high, positive):
    assert positive_on(t(term), {X: (Fraction(low), Fraction(high))}, 200) is positive


def _interval(low, high):
    return Fraction(low), Fraction(high)


def test_a_taylor_model_needs_few_pieces_where_much_cancels(monkeypatch):
    error, box = t("1/10^8 + 1 + x + x^2/2 + x^3/6 + x^4/24 + x^5/120 - exp(x)"), {X: _interval("-1/8", "1/8")}
    assert positive_on(error, box, 8)
    monkeypatch.setattr(ctx, "cap", 2)  # which would drop the remainder
    assert not positive_on(error, box, 8)


@pytest.mark.parametrize(
    "term",
    [
        *["1/2 - x^9", "1/2 + x^9", "1/2 - x^10", "1/2 - x^14", "2 - exp(x^12)", "1/2 - log(1 + x^12)"],
        *["1/(1 + x^12) - 0.6", "1.4 - sqrt(1 + x^12)", "1/(x^12 - 2) + 0.9", "1 - (x^2)^(3/2) * 1.1"],
    ],
)
def test_a_taylor_model_keeps_its_remainder(term):
    """Each is nearly constant about 0, and negative at an end."""
    assert not positive_on(t(term), {X: _interval(-1, 1)}, 1)


@pytest.mark.parametrize("seed", range(20))
def test_a_bound_that_one_point_just_breaks_is_not_shown(seed):
    random = Random(seed)
    parts = ["exp(2*x)", "log(x + y)", "1/(x + 1)", "sqrt(x + y^2)", "x^3", "x*y", "(x + 1)^(-2/7)", "exp(-x*y)"]
    term = t(" + ".join(f"({random.randint(-9, 9)})*{part}" for part in random.sample(parts, 4)))
    box = {X: _interval("1/2", 2), var("y"): _interval(1, 1 + seed % 2)}
    grids = [[low + (high - low) * Fraction(k, 8) for k in range(9 if low < high else 1)] for low, high in box.values()]
    with ctx.workprec(PRECISION):
        worlds = [World(None, point={"x": x, "y": y}, total=True) for x, y in product(*grids)]
        least = Fraction(min(float(world.value(term)) for world in worlds))
    assert not positive_on(normal(term - least - Fraction(1, 10**12)), box, 60)
    assert positive_on(normal(term - least + Fraction(1, 4)), box, 400)


def test_a_term_that_is_monotone_is_judged_at_its_lowest_corner():
    box = {X: _interval(1, 2), var("y"): _interval(3, 4)}
    assert positive_on(t("10*x - x*y - 5.999"), box, 1)
    assert not positive_on(t("10*x - x*y - 6"), box, 1)
    assert not positive_on(t("x - y + 2.9"), box, 1)


def test_a_maximum_is_positive_where_an_argument_is():
    assert positive_on(t("max(x^2 - 2*x + 1.01, log(x))"), {X: _interval(0, 9)}, 40)
    assert not positive_on(t("max(1/3 - x, x - 1/3)"), {X: _interval(0, 1)}, 200)


def test_a_box_that_is_not_used_up_shows_nothing():
    assert not positive_on(t("x^2 - 2*x + 1.01"), {X: (Fraction(0), Fraction(2))}, 2)
    assert not positive_on(t("log(2) - 1"), {}, 5)
    assert not positive_on(num(0), {}, 5)


def test_a_ball_for_an_integer_exponent_is_not_read_as_a_number():
    box = {X: (Fraction(-2), Fraction(-1)), var("n", True): (Fraction(1), Fraction(1))}
    assert not positive_on(t("x^n"), box, 5)


@pytest.mark.parametrize("name", AXIOMS)
def test_each_fact_of_the_table_is_true_where_functions_are_total(name):
    random, sure = Random(0), 0
    for _ in range(400):
        with suppress(Unsure):
            world = World(random, total=True)
            assert world.truth(AXIOMS[name]), world.inputs
            sure += 1
    assert sure >= 10  # balls cannot confirm an equation between irrationals, though they would refute it
