"""A lemma that is proved through the wide language serves a claim of the core."""

import pytest

from regretproof import prove


@pytest.mark.slow
def test_the_search_bounds_reciprocal_squares_by_their_series():
    result = prove("1 + sum(2/t^2 for t in 1..n) <= 1 + pi^2/3", ["n >= 1"], ["n"], timeout=60)
    assert (result.status, result.lemmas) == ("proved", ("basel-partial",))


def test_a_looser_bound_needs_no_series():
    result = prove("sum(1/t^2 for t in 1..n) <= 2", ["n >= 1"], ["n"], timeout=60)
    assert (result.status, result.lemmas) == ("proved", ())
