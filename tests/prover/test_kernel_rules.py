"""Each rule does its job, and refuses when any one of its side conditions fails."""

from dataclasses import replace
from fractions import Fraction

import pytest

from regretproof.language.plain.parser import parse_formula, parse_term
from regretproof.logic.normal import normal
from regretproof.logic.statement import Statement
from regretproof.logic.terms import FALSE, TRUE, Lambda, SortError, Term, app, num, var, within
from regretproof.prover.kernel import rules
from regretproof.prover.kernel.definitions import DefinitionError
from regretproof.prover.kernel.domain import defined
from regretproof.prover.kernel.rules import RuleError, Theorem, assume, deduce, same

INTS = ("j", "k", "m", "n")
J, N, X, ONE = var("j", True), var("n", True), var("x"), num(1)


def f(text):
    return parse_formula(text, INTS)


def t(text):
    return parse_term(text, INTS)


def given(text):
    return assume(f(text))


def says(theorem, claim, *hypotheses):
    return normal(theorem.claim) is normal(f(claim)) and theorem.hypotheses == set(map(f, hypotheses))


def test_only_a_rule_makes_a_theorem():
    with pytest.raises(RuleError):
        Theorem(object(), FALSE, frozenset(), "", (), "")
    with pytest.raises((TypeError, ValueError)):
        replace(same(X), claim=FALSE)
    with pytest.raises(AttributeError):
        same(X).claim = FALSE


def test_discharge_removes_one_hypothesis():
    both = deduce(f("x + y > 0"), [given("x > 0"), given("y > 0")])
    assert says(both, "x + y > 0", "x > 0", "y > 0")
    assert says(rules.discharge(f("x > 0"), both), "x > 0 implies x + y > 0", "y > 0")


def test_an_instance_changes_the_hypotheses_too():
    assert says(rules.instantiate(given("x > 0"), {"x": t("y - 1")}), "y - 1 > 0", "y - 1 > 0")


def test_an_instance_is_not_captured():
    theorem = rules.instantiate(same(t("sum(x for j in 1..n)")), {"x": J})
    assert normal(theorem.claim.args[0]) is normal(t("j * sum(1 for k in 1..n)"))
    theorem = rules.instantiate(same(t("sum(A[j] for j in 1..j)")), {"A": Lambda((N,), N * J)})
    assert normal(theorem.claim.args[0]) is normal(t("j * sum(k for k in 1..j)"))
    theorem = rules.instantiate(same(t("sum(j * x for j in 1..j)")), {"j": N, "x": ONE})
    assert normal(theorem.claim.args[0]) is normal(t("sum(k for k in 1..n)"))


def test_a_renamed_index_avoids_the_names_of_the_body_and_of_the_instance():
    primed = var("j'", True)
    theorem = rules.instantiate(same(app("sum", J, 1, N, J * X * primed)), {"x": J})
    assert normal(theorem.claim.args[0]) is normal(J * primed * t("sum(k for k in 1..n)"))
    theorem = rules.instantiate(same(app("sum", J, 1, N, J * X)), {"x": J * primed})
    assert normal(theorem.claim.args[0]) is normal(J * primed * t("sum(k for k in 1..n)"))


@pytest.mark.parametrize(
    "values", [{"n": X}, {"x": f("y > 0")}, {"A": X}, {"x": Lambda((J,), J)}, {"A": Lambda((J, N), J)}]
)
def test_an_instance_keeps_the_sorts(values):
    with pytest.raises(SortError):
        rules.instantiate(same(t("n + x + A[1]")), values)


def test_an_instance_cannot_replace_an_operator():
    theorem = rules.instantiate(same(X + X), {"x": X, "": Lambda((X, var("y")), X)})
    assert theorem.claim is same(X + X).claim


def test_deduce_swaps_an_equivalent_only_for_what_is_known():
    swap = assume(app("=", f("x > 0"), f("y > 0")))
    assert deduce(f("y > 0"), [swap]) is None
    assert deduce(f("y > 0"), [swap, given("x > 0")]).rule == deduce(f("x = y"), [given("y = x")]).rule == "algebra"
    assert deduce(f("x > 0"), [swap, given("y > 0")]).hypotheses == {swap.claim, f("y > 0")}
    assert deduce(f("y > 0"), [assume(app("implies", f("y > 0"), f("x > 0"))), given("x > 0")]) is None
    assert says(deduce(f("x = y"), [given("y = x")]), "x = y", "y = x")


def test_apply_needs_an_implication_and_all_of_its_condition():
    rule = given("x > 0 and y > 0 implies z > 0")
    theorem = rules.apply(rule, given("0 < x"), given("y > 0"))
    assert says(theorem, "z > 0", "x > 0 and y > 0 implies z > 0", "0 < x", "y > 0")
    with pytest.raises(RuleError):
        rules.apply(rule, given("x > 0"))
    with pytest.raises(RuleError):
        rules.apply(given("x > 0 or z > 0"), given("x > 0"))


def test_generalise_discharges_only_its_own_range():
    theorem = deduce(f("j > x"), [assume(within(J, ONE, N)), given("x < 0")])
    assert says(rules.generalise(J, ONE, N, theorem), "j > x for j in 1..n", "x < 0")
    with pytest.raises(RuleError):
        rules.generalise(J, num(0), N, theorem)


@pytest.mark.parametrize(("index", "first", "last"), [("j", "j", "n"), ("j", "1", "j"), ("A[1]", "1", "n")])
def test_generalise_needs_a_variable_that_the_ends_do_not_mention(index, first, last):
    bounds = t(index), t(first), t(last)
    with pytest.raises(RuleError):
        rules.generalise(*bounds, assume(within(*bounds)))


def test_a_real_and_an_integer_of_one_name_are_not_arbitrary_for_each_other():
    with pytest.raises(RuleError):
        rules.generalise(var("j"), ONE, N, given("j = 1"))


def test_specialise_takes_an_integer_and_keeps_the_range():
    every = "A[j] > 0 for j in 1..n"
    assert says(rules.specialise(given(every), t("k")), "1 <= k <= n implies A[k] > 0", every)
    with pytest.raises(RuleError):
        rules.specialise(given("x > 0 for j in 1..n"), t("1/2"))
    with pytest.raises(RuleError):
        rules.specialise(given("x > 0 and y > 0 and z > 0 and x > 1"), ONE)


def test_induction_asks_for_the_base_and_every_step():
    condition = "(1 <= n implies A[1] > 0) and (A[j] > 0 implies A[j+1] > 0 for j in 1..n-1)"
    assert says(rules.induction(f("A[j] > 0 for j in 1..n")), f"{condition} implies (A[j] > 0 for j in 1..n)")
    with pytest.raises(RuleError):
        rules.induction(app("forall", var("j"), X, N, f("y > 0")))
    with pytest.raises(RuleError):
        rules.induction(t("sum(j for j in 1..n)"))


def test_rewrite_puts_equals_for_equals():
    theorem = rules.rewrite(given("z = 2*x"), t("x + x"), [given("x = y")])
    assert says(theorem, "z = 2*y", "z = 2*x", "x = y")
    theorem = rules.rewrite(given("z = log(x)"), t("log(x)"), [given("log(x) = y")])
    assert says(theorem, "z = y", "z = log(x)", "log(x) = y")


@pytest.mark.parametrize(
    ("equation", "shape", "step"), [("z <= x", "x", "x = y"), ("z = x", "x", "x <= y"), ("z = x", "x + 1", "x = y")]
)
def test_rewrite_needs_equations_and_a_rearrangement(equation, shape, step):
    with pytest.raises(RuleError):
        rules.rewrite(given(equation), t(shape), [given(step)])


@pytest.mark.parametrize(
    ("step", "result"),
    [
        ("j = 2", "sum(j * x for j in 1..2)"),
        ("x = j", "sum(j * x for j in 1..j)"),
        ("x = y", "sum(j * y for j in 1..j)"),
    ],
)
def test_rewrite_leaves_a_bound_name_alone(step, result):
    term = t("sum(j * x for j in 1..j)")
    assert rules.rewrite(same(term), term, [given(step)]).claim.args[1] is normal(t(result))


def test_termwise_keeps_its_premise():
    every = "A[j] = B[j] for j in 1..n"
    assert says(rules.termwise("sum", given(every)), "sum(A[j] for j in 1..n) = sum(B[j] for j in 1..n)", every)


@pytest.mark.parametrize(
    ("op", "premise"),
    [
        ("bigmax", f("A[j] = B[j] for j in 1..n")),  # an empty range reads its first entry
        ("sum", f("A[j] <= B[j] for j in 1..n")),
        ("sum", f("x > 0 and y > 0 and z > 0 and x = y")),
        ("forall", f("A[j] = B[j] for j in 1..n")),
        ("sum", app("forall", J, 1, N, app("=", TRUE, TRUE))),
    ],
)
def test_termwise_needs_equal_bodies_of_the_right_sort(op, premise):
    with pytest.raises(RuleError):
        rules.termwise(op, assume(premise))


def rising(term, x=X, low=ONE, high=None, relation=">", premises=()):
    arguments = normal(term), x, low, high or var("y"), relation
    return rules.increasing(*arguments, deduce(rules.slope_condition(*arguments), premises))


def test_a_positive_slope_gives_a_rise():
    assert says(rising(t("z * x"), premises=[given("z > 0")]), "y > 1 implies z * y > z", "z > 0")
    assert says(rising(t("x^2"), low=num(0)), "y > 0 implies y^2 > 0")
    assert says(rising(t("z"), relation=">="), "y >= 1 implies z >= z")


def test_the_slope_condition_asks_for_continuity_at_the_ends_and_a_derivative_between():
    condition = rules.slope_condition(normal(t("sqrt(x)")), X, num(0), ONE, ">")
    wanted = "(0 <= x <= 1 implies x >= 0) and (0 < x < 1 implies x > 0 and x^(-1/2) / 2 > 0)"
    assert normal(condition) is normal(f(wanted))


@pytest.mark.parametrize(
    "arguments",
    [
        {"term": J, "x": J},
        {"term": t("A[1]"), "x": t("A[1]")},
        {"term": X, "relation": "!="},
        {"term": X, "low": X - ONE},
        {"term": X, "high": X + ONE},
        {"term": -X, "premises": [given("x < 0")]},
    ],
)
def test_the_mean_value_theorem_needs_an_arbitrary_real(arguments):
    with pytest.raises(RuleError):
        rising(**arguments)


def test_the_mean_value_theorem_needs_its_own_slope_condition():
    with pytest.raises(RuleError):
        rules.increasing(normal(-X), X, num(0), ONE, ">", same(ONE))


def test_a_box_stays_in_the_theorem():
    box = {X: (Fraction(1), Fraction(2))}
    assert says(rules.on_box(t("exp(x) - 2"), box, 9), "1 <= x <= 2 implies exp(x) > 2")
    assert rules.on_box(t("exp(x) - 3"), box, 9) is None
    with pytest.raises(RuleError):
        rules.on_box(X, {t("x + 1"): box[X]}, 9)


def test_forget_drops_a_definition_that_nothing_else_mentions():
    premises = [given("c = x^2"), given("y > 0")]
    assert says(rules.forget(deduce(f("y >= 0"), premises), [f("c = x^2")]), "y >= 0", "y > 0")
    with pytest.raises(RuleError):
        rules.forget(given("c = 1"), [f("c = 1")])
    with pytest.raises(RuleError):
        rules.forget(deduce(FALSE, [given("c = 1"), given("c = 2")]), [f("c = 1")])
    with pytest.raises(DefinitionError):
        rules.forget(deduce(FALSE, [given("c = c + 1")]), [f("c = c + 1")])


def test_conclude_wants_the_claim_its_domain_and_the_domain_of_each_definition():
    statement = Statement(f("0 / x = 0"), (f("1 / x > 0"), f("y > 0")), (f("c = log(y)"),))
    premises = [assume(formula) for formula in rules.givens(statement)]
    proofs = [deduce(goal, premises) for goal in (statement.claim, f("x != 0"), f("y > 0"))]
    theorem = rules.conclude(statement, proofs)
    assert theorem.claim is statement.claim and theorem.hypotheses >= {*statement.hypotheses, *statement.definitions}
    for missing in proofs:
        with pytest.raises(RuleError, match="not what was claimed"):
            rules.conclude(statement, [proof for proof in proofs if proof is not missing])


def test_conclude_refuses_a_hypothesis_that_was_not_given():
    with pytest.raises(RuleError, match="assumes more"):
        rules.conclude(Statement(f("x > 0")), [given("x > 0"), deduce(TRUE, [])])


def test_conclude_refuses_a_definition_that_is_a_hypothesis():
    statement = Statement(FALSE, (), (f("c = c + 1"),))
    with pytest.raises(DefinitionError):
        rules.conclude(statement, [deduce(goal, [given("c = c + 1")]) for goal in (FALSE, defined(FALSE))])


def test_which_terms_are_integers_by_their_form():
    assert all(t(text).integer for text in ["n^0", "n^2 - m", "floor(x)", "sum(j for j in 1..n)"])
    assert not any(t(text).integer for text in ["x^2", "n^m", "n^0.5", "n/1", "sum(x for j in 1..n)"])


def test_a_term_is_immutable_and_exact():
    with pytest.raises(AttributeError):
        X.integer = True
    with pytest.raises(TypeError):
        num(0.1)
    assert not Term("+", (X, X), integer=True).integer
