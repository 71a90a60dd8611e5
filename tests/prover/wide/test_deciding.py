"""What holds for wide claims of every kind."""

import pytest

from regretproof import ContradictionError, prove
from regretproof.language.plain.parser import parse_statement
from regretproof.prover.decide import decide


@pytest.mark.parametrize(
    "given",
    [["random(X)", "X <= 1", "X >= 2"], ["random(X)", "X <= 1", "E(X) >= 2"], ["x in reals(d)", "norm(x) < 0"]],
)
@pytest.mark.slow
def test_hypotheses_that_exclude_each_other_are_an_error(given):
    with pytest.raises(ContradictionError):
        prove("1 <= 2", given=given)


def test_a_step_presumes_only_what_its_goal_does():
    given = ["convex_set(K, d)", "function(f)", "u in K"]
    step = parse_statement("min(f(y) for y in K) <= f(u)", given)
    assert decide(step, 30).status == "proved"
    assert decide(step, 2, goal=parse_statement("f(u) <= f(u) + 1", given).claim).status == "unknown"


def test_a_set_may_have_a_random_end():
    assert parse_statement("card(T) <= J", ["random(J)", "J >= 0", "T = {i for i in 1..J if i > 2}"], ["J"]).wide


def test_a_dimension_is_positive_even_under_an_empty_range():
    assert prove("d >= 1", ["g[t] in reals(d) for t in 1..n"], ["n"], timeout=30).status == "proved"


def test_one_declaration_serves_a_sequence_of_functions():
    given = ["function(h)", "h[s](y) = s*y^2 for s in 1..n for y in reals", "n >= 1"]
    assert prove("h[1](x) >= 0", given, ["n"], timeout=30).status == "proved"
    assert prove("h[1](x) >= x", given, ["n"], timeout=30).status == "refuted"
