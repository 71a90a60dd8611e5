import math
from fractions import Fraction

import pytest

from regretproof.adversaries.minimax import cover_value, halving_value, hedge_value, ranking_value


@pytest.mark.parametrize(
    ("n_experts", "values"), [(2, "1 1 3/2 3/2 15/8 15/8"), (3, "4/3 5/3 2 9/4 5/2"), (4, "3/2 2 23/10"), (5, "8/5")]
)
def test_hedge(n_experts, values):
    expected = [Fraction(value) for value in values.split()]
    assert [hedge_value(n_experts, n + 1) for n in range(len(expected))] == expected


@pytest.mark.parametrize("n", range(1, 11))
def test_two_experts_give_the_mean_distance_of_a_random_walk(n):
    distance = Fraction(sum(math.comb(n, k) * abs(n - 2 * k) for k in range(n + 1)), 2**n)
    assert hedge_value(2, n) == 2 * cover_value(n) == distance


def test_no_learner_beats_halving():
    assert all(halving_value(N) == N.bit_length() - 1 for N in range(1, 70))


def test_seven_teams_force_fewer_mistakes_than_the_bound():
    assert [ranking_value(K) for K in range(2, 8)] == [1, 2, 4, 6, 9, 11]
