"""The moves of a general program, as levels. One input follows a pattern, and the others follow that input.

Witnesses store programs, so the names of moves and settings must not change.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy as np

from regretproof.adversaries.patterns import PATTERNS, PERIODS, Roles
from regretproof.adversaries.programs import Options
from regretproof.algorithms.checks import Array

HEROES = ("first", "last", "random")
MIRRORS = ("never", "always", "in turn", "at random")
REACTING = ("contradict", "push", "insist")
STRENGTHS = (1, 0.5, 0.1, 0.01, 0.001)
HERO_LEVELS = (1, -1, 0, 0.5, -0.5, 0.8, -0.8, 0.2, -0.2, "like the rest")
REST_LEVELS = (0, -1, 1, "random", "signs", "falling", 0.5, -0.5, 0.8, -0.8, 0.2, -0.2, "one more", "three more")
# A planted concept is best at full strength.
CONCEPT_LEVELS, CONCEPT_SPREADS = (1, -1), (0, "one more", "signs", 1, "random", "three more", -1)


def roles_of(size: int, hero: str, seed: int) -> Roles:
    """Tables of one width get the same places, so that a planted vector and the moves agree on the hero."""
    rng, places = np.random.default_rng([seed, size]), np.arange(size)
    if hero == "last":
        places = np.roll(places, -1)
    elif hero == "random":
        places = rng.permutation(places)
    return Roles(places, rng)


def _turns(roles: Roles, t: Array, period: int, own: float, others: float) -> Array:
    return np.where(roles.places == (t[:, None] // period + 1) % len(roles.places), float(own), float(others))


def _loop(roles: Roles, t: Array, rows: int, period: int, kind: str) -> Array:
    draws = roles.rng.random((rows, len(roles.places)))
    if kind != "fractions":
        few = min(0.25, 2 / len(roles.places))
        draws = np.where(draws < {"signs": 0.5, "mostly low": few, "mostly high": 1 - few}[kind], 1.0, 0.0)
    return np.asarray((2.0 * draws - 1)[t // period % rows])


def _flicker(roles: Roles, t: Array, period: int, size: float, kind: str) -> Array:
    hero = np.where(t // period % 2, -size, size)[:, None]
    return np.where(roles.places == 0, hero, _loop(roles, t, 1, 1, kind))


def _sweep(roles: Roles, t: Array, start: float, end: float, others: float) -> Array:
    return np.where(roles.places == 0, np.linspace(start, end, len(t))[:, None], float(others))


def _fresh(roles: Roles, t: Array, kind: str) -> Array:
    return _loop(roles, t, len(t), 1, kind)


class LevelPattern(NamedTuple):
    options: Options
    rows: Callable[..., Array]  # (roles, rounds of the phase counted from 0, **settings) -> levels
    words: str  # what the leading input does, for a game whose rows are too many to list


def _as_costs(name: str, words: str) -> LevelPattern:
    return LevelPattern(PATTERNS[name].options, PATTERNS[name].rows, words)


_SHORT_PERIODS = tuple(period for period in PERIODS if period <= 16)
_KINDS = ("signs", "fractions", "mostly low", "mostly high")
_OPPOSITES = "is one of two opposite rows, and the answer"
PATTERNS_OF_LEVELS: Mapping[str, LevelPattern] = {
    "lead": _as_costs("lead", "is one row throughout"),
    "level": _as_costs("level", "has equal entries"),
    "alternate": _as_costs("alternate", "takes two opposite rows in turn"),
    "cycle": _as_costs("cycle", "is one row, broken now and then by another"),
    "noise": _as_costs("noise", "is random"),
    "knockout": _as_costs("knockout", "splits its entries in half, by one binary digit after another"),
    "contradict": _as_costs("contradict", f"{_OPPOSITES} goes against the side that the learner leans to"),
    "push": _as_costs("push", f"{_OPPOSITES} punishes any departure from the theorem's algorithm"),
    "turns": LevelPattern(
        {"period": PERIODS, "own": (-1, 1, 0), "others": (1, -1, 0)}, _turns, "singles out each entry in turn"
    ),
    "loop": LevelPattern(
        {"rows": (2, 3, 4, 6, 12, 40), "period": _SHORT_PERIODS, "kind": _KINDS}, _loop, "goes round a few random rows"
    ),
    "insist": LevelPattern(
        {"kind": _KINDS}, _fresh, "is random, and the rounds in which the learner did badly come again"
    ),
    "flicker": LevelPattern(
        {"period": _SHORT_PERIODS, "size": (1, 0.5, 0.1), "kind": _KINDS},
        _flicker,
        "takes in turn two rows that differ in one entry",
    ),
    "sweep": LevelPattern(
        {"start": (-1, 1, 0), "end": (1, -1, 0), "others": (0, 1, -1)}, _sweep, "moves one entry steadily"
    ),
}

# From the leading input's levels, at the follower's width, to the follower's own.
FOLLOWERS: Mapping[str, Callable[[Array, np.random.Generator], Any]] = {
    "high": lambda levels, rng: 1.0,
    "same": lambda levels, rng: levels,
    "low": lambda levels, rng: -1.0,
    "opposite": lambda levels, rng: -levels,
    "middle": lambda levels, rng: 0.0,
    "previous": lambda levels, rng: np.roll(levels, 1, axis=0),
    "alternating": lambda levels, rng: np.where(np.arange(len(levels))[:, None] % 2, -1.0, 1.0),
    "signs": lambda levels, rng: rng.choice((-1.0, 1.0), levels.shape),
    "fractions": lambda levels, rng: rng.uniform(-1, 1, levels.shape),
    "half": lambda levels, rng: levels / 2,
    "nearly the same": lambda levels, rng: 0.9 * levels + rng.uniform(-0.1, 0.1, levels.shape),
}
TWO_VALUED_FOLLOWERS = ("high", "same", "low", "opposite", "previous", "alternating", "signs")


def mirrored(mirror: str, rounds: int, rng: np.random.Generator) -> Array:
    """-1 for each round in which all levels change sign, and 1 for the others."""
    flips = {"always": np.ones(rounds), "in turn": np.arange(rounds) % 2, "at random": rng.integers(0, 2, rounds)}
    return np.asarray(1.0 - 2 * flips.get(mirror, np.zeros(rounds)))


def table_levels(roles: Roles, hero: float | str, rest: float | str) -> Array:
    """For a table that lasts the whole game, such as a comparator, a prior or a set."""
    places, rng = roles.places, roles.rng
    named = {
        "random": rng.uniform(-1, 1, len(places)),
        "signs": rng.choice((-1.0, 1.0), len(places)),
        "falling": 1 - 2 * places / len(places),
        "one more": np.where(places <= 1, 1.0, -1.0),
        "three more": np.where(places <= 3, 1.0, -1.0),
    }
    levels = named[rest] if isinstance(rest, str) else np.full(len(places), float(rest))
    return np.asarray(levels if isinstance(hero, str) else np.where(places == 0, hero, levels))


def two_valued(options: Options) -> Options:
    """Without the settings that differ only in levels between the ends."""
    between = ("own", "others", "usual_own", "usual_others", "cost", "size", "start", "end")
    return {
        name: [value for value in values if name not in between or isinstance(value, str) or abs(value) == 1]
        for name, values in options.items()
    }
