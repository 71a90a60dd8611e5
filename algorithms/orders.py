"""Partial orders on teams, and how many total orders extend them. A set of teams is a bit mask."""

from __future__ import annotations

import math
from functools import lru_cache


@lru_cache(maxsize=1 << 14)
def members(teams: int) -> tuple[int, ...]:
    return tuple([team for team in range(teams.bit_length()) if (teams >> team) & 1])


class PartialOrder:
    """For each team, the teams known to rank above it and below it, closed under transitivity. It never changes."""

    __slots__ = ("_counts", "above", "below")

    def __init__(self, above: list[int], below: list[int], counts: dict[int, int]) -> None:
        self.above, self.below, self._counts = above, below, counts

    @classmethod
    def empty(cls, n_teams: int) -> PartialOrder:
        return cls([0] * n_teams, [0] * n_teams, {})

    def ranks_above(self, upper: int, lower: int) -> bool:
        return (self.above[lower] >> upper) & 1 == 1

    def with_result(self, upper: int, lower: int) -> PartialOrder:
        if self.ranks_above(upper, lower):
            return self
        if upper == lower or self.ranks_above(lower, upper):
            raise ValueError(f"no order that fits the results so far has team {upper} above team {lower}")
        tops = self.above[upper] | (1 << upper)
        bottoms = self.below[lower] | (1 << lower)
        above, below = self.above.copy(), self.below.copy()
        for team in members(bottoms):
            above[team] |= tops
        for team in members(tops):
            below[team] |= bottoms
        # A set's count still stands unless the new result compares two of its teams.
        counts = {teams: count for teams, count in self._counts.items() if not (teams & tops and teams & bottoms)}
        return PartialOrder(above, below, counts)

    def split(self, i: int, j: int) -> tuple[PartialOrder, PartialOrder]:
        """This order with i above j, and with j above i, for an undecided pair. One count serves both."""
        i_above, j_above = self.with_result(i, j), self.with_result(j, i)
        j_above._counts[(1 << len(self.above)) - 1] = self.extensions() - i_above.extensions()
        return i_above, j_above

    def extensions(self) -> int:
        """How many total orders agree with this one."""
        everyone = (1 << len(self.above)) - 1
        return self._counts.get(everyone) or self._count(everyone)

    def _count(self, teams: int) -> int:
        """The linear extensions of the order on these teams, memoised in `_counts`."""
        above, below, counts = self.above, self.below, self._counts
        size = teams.bit_count()
        if size < 3:
            last = teams.bit_length() - 1
            return 2 if size == 2 and not (above[last] | below[last]) & teams else 1
        part = frontier = teams & -teams  # the lowest bit
        while frontier and part != teams:  # grow that team's connected component
            team = frontier.bit_length() - 1
            new = (above[team] | below[team]) & teams & ~part
            part |= new
            frontier ^= new | (1 << team)
        if part != teams:  # components interleave freely
            rest = teams ^ part
            count = math.comb(size, part.bit_count())
            count *= (counts.get(part) or self._count(part)) * (counts.get(rest) or self._count(rest))
        else:  # some team comes first and some team last: branch on the end with fewer candidates
            count = 0
            ends = [team for team in members(teams) if not above[team] & teams]
            if len(ends) > 1:
                ends = min(ends, [team for team in members(teams) if not below[team] & teams], key=len)
            for team in ends:
                rest = teams ^ (1 << team)
                count += counts.get(rest) or self._count(rest)
        counts[teams] = count
        return count
