"""Partial orders on teams, and how many total orders extend them. A set of teams is a bit mask."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass


def members(teams: int) -> Iterator[int]:
    while teams:
        lowest = teams & -teams
        yield lowest.bit_length() - 1
        teams ^= lowest


@dataclass(frozen=True)
class PartialOrder:
    """For each team, the teams known to rank above it and below it, closed under transitivity."""

    above: tuple[int, ...]
    below: tuple[int, ...]

    @classmethod
    def empty(cls, n_teams: int) -> PartialOrder:
        return cls((0,) * n_teams, (0,) * n_teams)

    def ranks_above(self, upper: int, lower: int) -> bool:
        return bool(self.above[lower] >> upper & 1)

    def with_result(self, upper: int, lower: int) -> PartialOrder:
        if upper == lower or self.ranks_above(lower, upper):
            raise ValueError(f"no order that fits the results so far has team {upper} above team {lower}")
        tops, bottoms = self.above[upper] | 1 << upper, self.below[lower] | 1 << lower
        above, below = list(self.above), list(self.below)
        for team in members(bottoms):
            above[team] |= tops
        for team in members(tops):
            below[team] |= bottoms
        return PartialOrder(tuple(above), tuple(below))

    def component(self, start: int, teams: int) -> int:
        """Those of `teams` that a chain of comparisons within `teams` links to the set `start`."""
        found = frontier = start
        while frontier and found != teams:
            team = frontier.bit_length() - 1
            new = (self.above[team] | self.below[team]) & teams & ~found
            found |= new
            frontier ^= new | 1 << team
        return found

    def extensions(self, teams: int | None = None) -> int:
        """How many total orders of `teams`, by default all of them, agree with this one."""
        counts: dict[int, int] = {}

        def count(rest: int) -> int:
            size = rest.bit_count()
            if size < 2:
                return 1
            if rest not in counts:
                part = self.component(rest & -rest, rest)
                if part != rest:  # unrelated parts interleave freely
                    counts[rest] = math.comb(size, part.bit_count()) * count(part) * count(rest ^ part)
                else:  # some team comes first and some team last: branch on the end with fewer candidates
                    tops = [team for team in members(rest) if not self.above[team] & rest]
                    bottoms = [team for team in members(rest) if not self.below[team] & rest]
                    counts[rest] = sum([count(rest ^ 1 << team) for team in min(tops, bottoms, key=len)])
            return counts[rest]

        return count((1 << len(self.above)) - 1 if teams is None else teams)
