"""Finite spaces refute false claims about probability, meet the hypotheses of true ones, and never refute those."""

import random
from fractions import Fraction
from itertools import product
from math import prod

import pytest

from regretproof.language.plain.parser import parse_statement
from regretproof.logic.statement import Statement
from regretproof.logic.terms import num
from regretproof.prover.instances.refuting import example, refute
from regretproof.prover.instances.spaces.cases import case_on
from regretproof.prover.instances.spaces.space import FiniteSpace, Layout, SpaceChoice, merged, partition
from regretproof.prover.instances.spaces.translation import NotExpressibleError, SpaceTranslation
from regretproof.prover.numeric.exact import Exact

INTEGERS = ["n", "N", "K", "A", "T", "J", "t", "s"]
DRAWS = "n >= 1; K >= 1; p[t] in simplex(K) for t in 1..n; known(p[t], t-1) for t in 1..n; A[t] ~ p[t] for t in 1..n"
SIGNS = "independent(sg[t] for t in 1..n); sg[t] in {-1, 1} for t in 1..n; E(sg[t]) = 0 for t in 1..n"
MARTINGALE = "n >= 1; known(D[t], t) for t in 1..n; E[t-1](D[t]) = 0 for t in 1..n"
SUB_GAUSSIAN = "random(X); c > 0; u >= 0; E(exp(r*X)) <= exp(r^2*c^2/2) for r in reals"
PAIRWISE = "random(X); n >= 1; independent(X[i], X[j]) for i in 1..n for j in 1..n if i != j"
PLAYED = "E(sum(z[t, A[t]] for t in 1..n)) = E(sum(p[t, i]*z[t, i] for t in 1..n for i in 1..K))"
SECONDS = 60  # never reached: each search here ends by itself


def statement(claim, given):
    return parse_statement(claim, given.split("; "), INTEGERS)


def table(instance):
    """Each column by its heading, as fractions."""
    start = next(place for place, line in enumerate(instance) if line.startswith("outcome"))
    rows = [line.split() for line in instance[start + 1 :] if line.split()[0].isdigit()]
    return {name: [Fraction(row[place]) for row in rows] for place, name in enumerate(instance[start].split())}


# Each false claim stands beside the true one from which it differs by a word.
PAIRS = [
    ("E(X*Y) = E(X)*E(Y)", "random(X, Y)", None, "independent(X, Y)"),
    ("E(X*Y) = E(X)*E(Y)", "fresh(X, 1); fresh(Y, 1)", None, "fresh(X, 1); fresh(Y, 2)"),
    ("X >= 0 implies E(X) >= 0", "random(X)", "E(X) >= 0", "random(X); X >= 0"),
    ("Pr(X >= 10*E(X)) <= 1/11", "random(X); X >= 0; E(X) > 0", "Pr(X >= 10*E(X)) <= 1/10", None),
    (
        "E(X*Y*Z) = E(X)*E(Y)*E(Z)",
        "independent(X, Y); independent(Y, Z); independent(X, Z)",
        None,
        "independent(X, Y, Z)",
    ),
    ("E[1](X*Y) = E[1](X)*E[1](Y)", "independent(X, Y); known(S, 1); S = X + Y", None, "known(X, 1); random(Y)"),
    (
        "E[t-1](Z[t]) = E(Z[t]) for t in 1..n",
        "independent(Z[t] for t in 1..n); known(Z[t], t) for t in 1..n",
        None,
        "fresh(Z[t], t) for t in 1..n",
    ),
    ("E[s](E[t](X)) = E[t](X)", "random(X); 0 <= s <= t", "E[s](E[t](X)) = E[s](X)", None),
    ("known(X, 1)", "known(X, 2)", "known(X, 3)", None),
    ("known(X, n)", "known(X[t], t) for t in 1..n; n >= 1", "known(X[n], n)", None),
    ("independent(X, Y)", "random(X, Y); E(X*Y) = E(X)*E(Y)", "independent(X^2, Y)", "independent(X, Y)"),
    ("fresh(Y, 2)", "known(Y, 2)", None, "fresh(Y, 2); random(X)"),
    ("E(sum(D[t] for t in 1..T)) = 0", f"{MARTINGALE}; random(T); 1 <= T <= n", None, f"{MARTINGALE}; 1 <= T <= n"),
    (
        PLAYED,
        f"{DRAWS}; known(z[t, i], t) for t in 1..n for i in 1..K",
        None,
        f"{DRAWS}; known(z[t, i], t-1) for t in 1..n for i in 1..K",
    ),
    (
        "E[t-1](1/p[t, i] if A[t] = i else 0) = 1 for t in 1..n for i in 1..K",
        DRAWS,
        None,
        f"{DRAWS}; p[t, i] > 0 for t in 1..n for i in 1..K",
    ),
    ("E(sum(sg[t] for t in 1..n)^4) <= 2*n^2", SIGNS + "; n >= 1", "E(sum(sg[t] for t in 1..n)^4) <= 3*n^2", None),
    ("E(norm(g)^2) <= norm(E(g))^2", "random(g); g in reals(d)", "E(norm(g)^2) >= norm(E(g))^2", None),
    ("E(card(S)) = card(S)", "random(S); subset(S, 1..N)", "E(card(S)) <= N", "random(S); subset(S, 1..N); N >= 0"),
    ("E(f(X)) <= f(E(X))", "random(X); convex(f)", None, "random(X); concave(f)"),
]
FALSE = [(claim, given) for claim, given, _, _ in PAIRS]
TRUE = [(true_claim or claim, true_given or given) for claim, given, true_claim, true_given in PAIRS]
EXPONENTIAL_WEIGHTS = (
    f"{DRAWS}; n >= 2; random(L); 0 <= z[t, i] <= 1 for t in 1..n for i in 1..K"
    "; L[t, i] = sum((z[s, i]/p[s, i] if A[s] = i else 0) for s in 1..t) for t in 0..n for i in 1..K"
    "; p[t, i] = exp(-L[t-1, i])/sum(exp(-L[t-1, k]) for k in 1..K) for t in 1..n for i in 1..K"
)
SLOW_FALSE = [
    ("E(p[2, 1]) = 1/K", EXPONENTIAL_WEIGHTS),
    ("Pr(X >= u) <= exp(-u^2/c^2)", SUB_GAUSSIAN),
    ("E(prod(X[i] for i in 1..n)) = prod(E(X[i]) for i in 1..n)", PAIRWISE),
    ("independent(A[t] for t in 1..n)", DRAWS),
    ("Pr(sum(sg[t] for t in 1..T) >= c*sqrt(T)) <= exp(-c^2/2)", f"c > 0; {SIGNS}; random(T); 1 <= T <= n"),
]
SLOW_TRUE = [
    ("E(L[2, 1]) = z[1, 1] + z[2, 1]", EXPONENTIAL_WEIGHTS),
    ("Pr(X >= u) <= exp(-u^2/(2*c^2))", SUB_GAUSSIAN),
    ("Var(sum(X[i] for i in 1..n)) = sum(Var(X[i]) for i in 1..n)", PAIRWISE),
    ("Pr(sum(sg[t] for t in 1..n) >= c*sqrt(n)) <= exp(-c^2/2)", f"c > 0; n >= 1; {SIGNS}"),
]


@pytest.mark.parametrize(
    ("claim", "given"), FALSE + [pytest.param(*each, marks=pytest.mark.slow) for each in SLOW_FALSE]
)
def test_a_false_claim_is_refuted_in_the_users_own_names(claim, given):
    found = refute(statement(claim, given), SECONDS)
    assert found.status == "refuted"
    assert set("%$#").isdisjoint("".join([*found.point, *found.instance, found.explanation]))


@pytest.mark.parametrize(("claim", "given"), TRUE)
def test_a_true_claim_is_not_refuted_and_its_hypotheses_are_met(claim, given):
    assert refute(statement(claim, given), SECONDS, quick=True) is None
    assert example(statement(claim, given), SECONDS) is not None


@pytest.mark.slow
@pytest.mark.parametrize(("claim", "given"), TRUE + SLOW_TRUE)
def test_a_longer_search_refutes_no_true_claim_either(claim, given):
    assert refute(statement(claim, given), 2) is None


def test_the_table_is_a_counterexample_that_can_be_checked_by_hand():
    found = refute(statement("Var(X + Y) = Var(X)", "independent(X, Y); E(X) = 1"), SECONDS)
    columns = table(found.instance)
    chances, x, y = columns["chance"], columns["X"], columns["Y"]

    def mean(values):
        return sum(chance * value for chance, value in zip(chances, values, strict=True))

    def variance(values):
        return mean([value**2 for value in values]) - mean(values) ** 2

    assert (sum(chances), mean(x)) == (1, 1)
    for a, b in product(x, y):
        both = mean([(one, other) == (a, b) for one, other in zip(x, y, strict=True)])
        assert both == mean([one == a for one in x]) * mean([other == b for other in y])
    left = variance([one + other for one, other in zip(x, y, strict=True)])
    assert found.explanation.endswith(f"the left side is {left} and the right side is {variance(x)}")


def test_a_random_claim_is_told_the_outcome_at_which_it_fails_and_what_the_rounds_show():
    found = refute(statement("E[1](X) <= E(X)", "random(X)"), SECONDS)
    columns = table(found.instance)
    failing = columns["X"].index(max(columns["X"]))
    assert found.instance[-2:] == ("round 1 shows the outcome", f"it fails at outcome {failing + 1}")
    assert f"the left side is {columns['X'][failing]} and" in found.explanation


def test_a_term_is_undefined_if_it_is_so_with_a_positive_chance():
    found = refute(statement("E(log(X)) <= log(E(X))", "random(X); X >= 0; E(X) > 0"), SECONDS)
    assert (found.status, found.explanation) == ("undefined", "log(X) is undefined: it needs X > 0")
    assert 0 in table(found.instance)["X"]


@pytest.mark.parametrize(
    ("given", "outcomes"),
    [
        ("random(X); E(X) = 2", 1),
        ("random(X); X in {-1, 1}; E(X) = 0", 2),
        ("random(X); X in {0, 1}; E(X) = 1/3", 2),
        ("random(J); 1 <= J <= 6; Pr(J = k) = 1/6 for k in 1..6", 6),
        (f"n >= 3; {SIGNS}", 8),
    ],
)
def test_an_example_has_as_few_outcomes_as_will_do(given, outcomes):
    chances = table(example(statement("0 = 0", given), SECONDS).lines)["chance"]
    assert (len(chances), sum(chances)) == (outcomes, 1)


@pytest.mark.parametrize(
    "given",
    [
        "independent(X, X); Var(X) > 0",
        "known(X, 0); Var(X) > 0",
        "known(X, 1); fresh(X, 2); Var(X) > 0",
        "fresh(X, 1); independent(X, Y); Y = X; X in {-1, 1}; E(X) = 0",
        "p in simplex(2); A ~ p; p[1] > 0; A = 2",
        "random(X); c > 0; E(exp(r*X)) = exp(c*r^2/2) for r in reals",  # only an infinite space meets this
    ],
)
def test_hypotheses_that_no_finite_space_meets_give_no_counterexample(given):
    assert refute(statement("0 = 1", given), SECONDS, quick=True) is None


def test_a_defined_draw_and_a_recursion_are_followed():
    given = "n >= 2; p[t] in simplex(2) for t in 1..n; random(A, S); S[0] = 0"
    given += "; A[t] ~ p[t] for t in 1..n; S[t] = S[t-1] + A[t] for t in 1..n"
    for claim, is_false in (("Var(S[n]) = 0", True), ("n <= E(S[n]) <= 2*n", False)):
        whole = statement(claim, given)
        found = refute(Statement(whole.claim, whole.hypotheses[:3], whole.hypotheses[3:]), SECONDS, quick=True)
        assert (found is not None) == is_false


def test_no_layout_may_tie_a_defined_name():
    whole = statement("E(Y) = 0", "random(X); Y = X")
    space = FiniteSpace(((num(Fraction(1, 2)),),) * 2)
    with pytest.raises(NotExpressibleError):
        case_on(
            Statement(whole.claim, (), whole.hypotheses[1:]), SpaceChoice({}, space, Layout(((("Y", ()), (0, 0)),)))
        )


def test_merged_partitions_join_cells_through_any_chain():
    assert merged((0, 0, 2, 2, 4, 5), (0, 1, 1, 3, 4, 4)) == (0, 0, 0, 0, 4, 4)


@pytest.mark.parametrize("seed", range(40))
def test_the_translation_agrees_with_the_definitions_on_any_space_and_layout(seed):
    rng, outcomes = random.Random(seed), range(4)
    weights = [1] * 4 if seed % 2 else [rng.randint(1, 3) for _ in outcomes]
    chances = [Fraction(weight, sum(weights)) for weight in weights]

    def some_partition():
        return rng.choice([(0, 0, 2, 2), (0, 1, 0, 1), (0, 0, 0, 0), partition(rng.randrange(3) for _ in outcomes)])

    space = FiniteSpace(tuple((num(chance),) for chance in chances), {1: some_partition(), 2: some_partition()})
    keys = rng.sample([("X", ()), ("X", (1,)), ("X", (2,)), ("Y", ())], rng.randint(0, 3))
    translation = SpaceTranslation(space, Layout(tuple((key, some_partition()) for key in keys)))
    t = rng.randint(0, 2)
    exact = Exact(lambda name, indices: Fraction(t if name == "t" else rng.randint(1, 2)))

    def at(text, outcome):
        return translation.at(statement(text, "random(X, Y, J)").claim, outcome)

    def values(text):
        return [Fraction(str(exact.value(at(f"{text} = 0", outcome).args[0]))) for outcome in outcomes]

    def chance(event):
        return sum(chances[outcome] for outcome in outcomes if event(outcome))

    def are_independent(*columns):
        return all(
            chance(lambda w, row=row: all(column[w] == value for column, value in zip(columns, row, strict=True)))
            == prod(chance(lambda w, c=column, v=value: c[w] == v) for column, value in zip(columns, row, strict=True))
            for row in product(*map(set, columns))
        )

    def past(rounds):
        return [tuple(space.news[each][w] for each in range(1, rounds + 1)) for w in outcomes]

    x1, x2, y, j = map(values, ("X[1]", "X[2]", "Y", "J"))
    chosen, seen = [(x1, x2)[int(j[w]) - 1][w] for w in outcomes], past(t)
    assert values("X[J]") == chosen
    for w, mean in enumerate(values("E[t](X[J])")):
        cell = [v for v in outcomes if seen[v] == seen[w]]
        assert mean == sum(chances[v] * chosen[v] for v in cell) / chance(cell.__contains__)

    def is_known(column, rounds):
        return len(set(zip(past(rounds), column, strict=True))) == len(set(past(rounds)))

    assert exact.truth(at("known(Y, t)", 0)) == is_known(y, t)
    assert exact.truth(at("fresh(Y, 2)", 0)) == (is_known(y, 2) and are_independent(y, past(1)))
    assert exact.truth(at("independent(X[1], X[2], Y)", 0)) == are_independent(x1, x2, y)
    assert exact.truth(at("independent(X[i] for i in 1..2)", 0)) == are_independent(x1, x2)
