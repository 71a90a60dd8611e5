"""The laws of rounds and the rule that conditions a theorem: what they ask for, and what they refuse."""

import pytest

from regretproof.language.plain.parser import parse_statement
from regretproof.logic.terms import ONE, SortError, app, conjuncts, num, var
from regretproof.prover.kernel.rules import RuleError
from regretproof.prover.kernel.wide.conditioning import conditioned
from regretproof.prover.kernel.wide.lowering import FINITE, LoweringError, lowered
from regretproof.prover.kernel.wide.plainness import is_plain
from regretproof.prover.kernel.wide.rules import law, suppose

INTEGERS = ["n", "K", "t", "j", "A", "J", "T"]
RANDOM = "random(X, Y, Z, J, T)"
T, R, ARM = (var(name, integer=True) for name in "tra")
FRESH = "fresh(Z[s], s) for s in 1..n"


def formula(text, *given):
    return parse_statement(text, [RANDOM, *given], INTEGERS).claim


def term(text, *given):
    return formula(f"{text} = {text}", *given).args[0]


def conditions(theorem):
    return [str(each) for each in conjuncts(theorem.claim.args[0])]


@pytest.mark.parametrize(
    ("text", "asked"),
    [
        ("c*X + exp(Y) + E(Z)", ["known(X, t)", "known(Y, t)"]),
        ("sum(X[s] for s in 1..n)", ["known(X[s], t) for s in 1..n"]),
        ("sum(X[t] for t in 1..n)", ["known(X[t'], t) for t' in 1..n"]),  # the round is not captured
        ("max(X[s] for s in 1..n)", ["known(X[s], t) for s in 1..n", "1 <= n"]),  # an empty maximum reads X[1]
        ("sum(c[s] for s in 1..T)", ["known(T, t)"]),
        ("c[J] + X[J]", ["known(J, t)", "known(X[J], t)"]),
        ("E[n](X)", ["known(E[n](X), t)"]),
        ("(X if n > 1 else 0)", ["n > 1 implies known(X, t)"]),
        ("(X if Y > 1 else 0)", ["known(Y, t)", "known(X, t)"]),
    ],
)
def test_a_term_is_settled_if_all_that_it_reads_is(text, asked):
    assert conditions(law("settled", term(text), T)) == asked


@pytest.mark.parametrize("text", ["sum(X[s] for s in 1..T)", "sup(E[1](y*X) for y in reals)"])
def test_endlessly_many_parts_are_refused(text):
    with pytest.raises(RuleError, match="a random part depends"):
        law("settled", term(text), T)


def test_an_entry_is_part_of_a_vector_only_up_to_its_dimension():
    given = "X in reals(K)"
    assert conditions(law("settled-part", term("X[j]", given), term("X", given), T))[1:] == ["1 <= j", "j <= K"]


def test_the_tower_asks_for_rounds_in_order_and_a_mean_that_exists():
    assert conditions(law("tower", term("E[n](X)"), T)) == ["n <= t", "exists(E[n](X))"]


def draw():
    return parse_statement("1 = 1", ["p[t] in simplex(K)", "A[t] ~ p[t]"], INTEGERS).hypotheses[1]


@pytest.mark.parametrize(("name", "more"), [("draw-settles", ()), ("draw-mean", (ARM, ARM))])
def test_a_draw_says_nothing_unless_its_chances_are_lawful(name, more):
    assert {"t >= 1", "p[t] in simplex(K)", "known(p[t], t - 1)"} <= set(conditions(law(name, draw(), *more)))


def test_a_loss_must_be_settled_before_the_draw():
    loss = term("Z[j]").replacing(var("j", integer=True), ARM)
    assert conditions(law("draw-mean", draw(), ARM, loss))[-1] == "known(Z[a], t - 1) for a in 1..K"


def wrong_shapes():
    x, mean, given = term("X"), term("E(X)"), term("E[1](X)")
    return [
        ("settled", x, num(1) / 2),
        ("settled-later", x, ONE, term("J")),
        ("settled-equal", x, term("Y"), term("T")),
        ("settled-part", term("X[1]"), term("Y[1]"), T),
        ("settled-part", term("X[J]"), term("X[J]"), T),
        ("settled-members", x, T),
        ("settled-members", formula("known(X[t] for t in 1..n, 1)").args[0], T),
        ("settled-choice", formula("known(X[s], s) for s in 1..n"), term("J")),
        ("settled-choice", formula("known(X[s], 1) for s in 1..n"), x),
        ("settled-choice", formula("known(E[1](X[s]), 1) for s in 1..n"), term("J")),
        ("settled-mean", mean),
        ("settled-fresh", formula("known(X, 1)")),
        ("settled-factor", x, mean),
        ("at-the-start", mean),
        ("tower", term("Var(X)"), T),
        ("tower", given, term("T")),
        ("draw-settles", formula("known(X, 1)")),
        ("draw-mean", draw(), T, x),
        ("draw-mean", draw(), ARM, term("E(X[j])").replacing(var("j", integer=True), ARM)),
    ]


@pytest.mark.parametrize("call", wrong_shapes(), ids=lambda call: call[0])
def test_each_law_refuses_a_wrong_shape(call):
    with pytest.raises((RuleError, SortError)):
        law(*call)


def test_conditioning_changes_the_hypotheses_with_the_claim():
    theorem = conditioned(suppose(formula("E(c[j]*X) <= b for j in 1..n")), R, ["c"])
    assert str(theorem.claim) == "E[r](c[j]*X) <= b for j in 1..n"
    assert {str(each) for each in theorem.hypotheses} == {str(theorem.claim), "known(c[j], r) for j in 1..n"}


@pytest.mark.parametrize(
    ("text", "names", "reason"),
    [
        ("independent(X, Y)", [], "independence"),
        ("E[1](X) = 0", [], "rounds already"),
        ("known(X, 1)", [], "rounds already"),
        ("E(X) = 0", ["X"], "only a constant"),
        ("E(c[J]) = 0", ["c"], "random index"),
        ("E(sum(c[s] for s in 1..n)) = 0", ["c", "n"], "range is random"),
        ("E(X[r]) = 0 for r in 1..n", [], "bound variable"),
    ],
)
def test_conditioning_refuses(text, names, reason):
    with pytest.raises(RuleError, match=reason):
        conditioned(suppose(formula(text)), R, names)


def test_conditioning_refuses_what_speaks_of_every_conditional_law_at_once():
    with pytest.raises(RuleError, match="may exist given the rounds"):
        conditioned(suppose(app("exists", term("E(X)"))), R)
    with pytest.raises(RuleError, match="stands under a condition"):
        conditioned(suppose(app("not", app("surely", formula("X > 0")))), R)


def kept(text, declaration=FRESH):
    claim = formula(text)
    return conditioned(suppose(claim), R, (), formula(declaration), [claim])


def test_a_fact_about_fresh_terms_is_kept_if_their_rounds_are_later():
    asked = {str(each) for each in kept("E(Z[t]^2) = 1").hypotheses}
    assert asked == {"E(Z[t]^2) = 1", FRESH, "1 <= t", "t <= n", "t > r"}


@pytest.mark.parametrize(
    ("text", "declaration"),
    [
        ("E(Z[t]*X) = 0", FRESH),
        ("E(Z[J]) = 0", FRESH),
        ("E(Z[floor(E(Y))]) = 0", FRESH),
        ("Z[t] > 0", FRESH),
        ("E(Z[t]) = 0", "known(Z[s], s) for s in 1..n"),
        ("E(Z[1]*Z[2]) = 0", "fresh(Z[s], 1) for s in 1..2"),  # each is fresh, and the pair need not be
    ],
)
def test_any_other_fact_is_not_kept(text, declaration):
    with pytest.raises(RuleError):
        kept(text, declaration)


@pytest.mark.parametrize(
    ("given", "plain"),
    [
        ([FRESH], True),
        (["fresh(Z[s], n + s) for s in 1..n"], True),
        (["fresh(Z[s], 1) for s in 1..n"], False),
        ([FRESH, "fresh(X[s], s) for s in 1..n"], False),
        (["known(X, 1)", "independent(X, Y)"], False),
    ],
)
def test_which_statements_with_rounds_are_plain(given, plain):
    assert is_plain(parse_statement("E(Z[1]) = 0", [RANDOM, *given], INTEGERS)) == plain


def test_endlessly_many_sure_events_need_a_finite_space():
    unbounded = app("not", app("surely", formula("T <= t")))
    assert FINITE in lowered(app("forall", T, ONE, term("T"), unbounded), False).needs


def test_a_range_is_lowered_only_between_integers():
    with pytest.raises(LoweringError, match="must be integers"):
        lowered(app("forall", T, num(1) / 3, num(2) / 3, formula("X > 0")), True)
