"""Patterns of costs in [-1, 1].

Experts are known by their place. Place 0 is the hero, whom most patterns make the best expert, and place 1 its rival.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from regretproof.adversaries.programs import Options
from regretproof.algorithms.checks import Array


@dataclass(frozen=True)
class Roles:
    """Which expert takes which place in one game."""

    places: Array  # of each expert
    rng: np.random.Generator

    def name(self, place: int) -> str:
        return f"expert {int(np.argmax(self.places == place % len(self.places)))}"


@dataclass(frozen=True)
class CostPattern:
    options: Options
    rows: Callable[..., Array]  # (roles, rounds of the phase counted from 0, **settings) -> costs
    words: Callable[..., str]  # (roles, **settings) -> what happens


_LEVELS = (-1, 1, 0, -0.5, 0.5, -0.1, 0.1, -0.9, 0.9, -0.45, 0.45, -0.55, 0.55, -0.04, 0.04, 0.004, 0.99, -0.99)
_HIGH_FIRST = (1, *(level for level in _LEVELS if level != 1))
_COUNTS = (1, 2, 3, 4, 5, 6, 7, 9, 11, 15, 19, 23, 31, 49, 63, 99, 127, 255)
PERIODS = (1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 50, 64, 100, 128, 256, 512, 1024, 2048)
PACKS = (2, 4, 8, 16)
_SIZES = (1, 0.5, 0.9, 0.45, 0.1)
_FIXED_GROUPS = ("halves", "one", "pair")
_GROUPS = (*_FIXED_GROUPS, "random")


def _one_against_rest(roles: Roles, place: int, own: float, others: float) -> Array:
    return np.where(roles.places == place % len(roles.places), float(own), float(others))


def _repeat(row: Array, t: Array) -> Array:
    return np.broadcast_to(row, (len(t), len(row)))


def _lead(roles: Roles, t: Array, who: int, own: float, others: float) -> Array:
    return _repeat(_one_against_rest(roles, who, own, others), t)


def _level(roles: Roles, t: Array, cost: float) -> Array:
    return _lead(roles, t, 0, cost, cost)


def _pack(roles: Roles, t: Array, count: int) -> Array:
    return _repeat(np.where(roles.places < count, -1.0, 1.0), t)


def _cycle(roles: Roles, t: Array, **settings: Any) -> Array:
    usual, odd = (
        _one_against_rest(roles, 0, settings["usual_own"], settings["usual_others"]),
        _one_against_rest(roles, 0, settings["own"], settings["others"]),
    )
    is_odd_round = (t + settings["shift"]) % (settings["usual"] + 1) == settings["usual"]
    return np.where(is_odd_round[:, None], odd, usual)


def _sides(roles: Roles, t: Array, groups: str) -> Array:
    """-1 for the hero's side and 1 for the other."""
    size = len(roles.places)
    if groups == "random":
        return np.where(roles.rng.random((len(t), size)) < 0.5, -1.0, 1.0)
    if groups == "pair":
        return _repeat(np.select([roles.places == 0, roles.places == 1], [-1.0, 1.0]), t)
    return _repeat(np.where(roles.places % 2 == 0 if groups == "halves" else roles.places == 0, -1.0, 1.0), t)


def _alternate(roles: Roles, t: Array, groups: str, period: int, size: float, start: str) -> Array:
    head_start = {"midway": period // 2, "losing": period}.get(start, 0)
    turn = (t + head_start) // period
    scale = np.where(turn % 2, -size, size) * np.where((t == 0) & (start == "gently"), 0.5, 1)
    sides = _sides(roles, t, groups)
    return np.where(sides == 0, 1.0, sides * scale[:, None])


def _noise(roles: Roles, t: Array, kind: str, edge: float) -> Array:
    draws = roles.rng.random((len(t), len(roles.places))) - np.where(roles.places == 0, edge / 2, 0)
    return np.where(draws < 0.5, -1.0, 1.0) if kind == "signs" else (2 * draws - 1).clip(-1, 1)


def _rotate(roles: Roles, t: Array, period: int, own: float) -> Array:
    return np.where(roles.places == (t[:, None] // period + 1) % len(roles.places), float(own), -float(own))


def _knockout(roles: Roles, t: Array, period: int, fallen: str) -> Array:
    stage = (t[:, None] // period) % max(1, (len(roles.places) - 1).bit_length())
    # At stage k, an expert loses if bit k of its place is set. The fallen are those with a lower bit set.
    loses = (roles.places >> stage) & 1 if fallen == "play on" else roles.places % (2 << stage)
    return np.where(loses, 1.0, -1.0)


def _two_sides(roles: Roles, groups: str) -> str:
    return {
        "halves": "two halves of the experts",
        "one": f"{roles.name(0)} and the rest",
        "pair": f"{roles.name(0)} and {roles.name(1)}",
        "random": "two random sets of experts",
    }[groups]


def _lead_words(roles: Roles, who: int, own: float, others: float) -> str:
    if own == others:
        verb = "ties"
    elif own < others:
        verb = "leads"
    else:
        verb = "trails"
    return f"{roles.name(who)} {verb}" + ("" if (own, others) == (-1, 1) else f" (cost {own} against {others})")


def _cycle_words(roles: Roles, **settings: Any) -> str:
    return (
        f"{roles.name(0)} costs {settings['own']} against {settings['others']} on one round in {settings['usual'] + 1} "
        f"and otherwise {settings['usual_own']} against {settings['usual_others']}"
    )


def _alternate_words(roles: Roles, groups: str, period: int, size: float, start: str) -> str:
    pace = "" if period == 1 else f" ({period} rounds at a time)"
    return f"{_two_sides(roles, groups)} win in turn{pace}" + ("" if size == 1 else f" by {2 * size}")


PATTERNS = {
    "lead": CostPattern({"who": (0, 1), "own": _LEVELS, "others": _HIGH_FIRST}, _lead, _lead_words),
    "level": CostPattern({"cost": _HIGH_FIRST}, _level, lambda roles, cost: f"every expert costs {cost}"),
    "alternate": CostPattern(
        {
            "groups": _FIXED_GROUPS,
            "period": PERIODS,
            "size": _SIZES,
            "start": ("winning", "losing", "midway", "gently"),
        },
        _alternate,
        _alternate_words,
    ),
    "cycle": CostPattern(
        {
            "usual": _COUNTS,
            "usual_own": _LEVELS,
            "usual_others": _LEVELS,
            "own": _LEVELS,
            "others": _HIGH_FIRST,
            "shift": (0, -1),
        },
        _cycle,
        _cycle_words,
    ),
    "noise": CostPattern(
        {"kind": ("signs", "fractions"), "edge": (0, 0.05, 0.1, 0.2, 0.4)},
        _noise,
        lambda roles, kind, edge: f"costs are random {kind}" + (f" that favour {roles.name(0)}" if edge else ""),
    ),
    "rotate": CostPattern(
        {"period": PERIODS, "own": (-1, 1)},
        _rotate,
        lambda roles, period, own: f"each expert in turn {'wins' if own < 0 else 'loses'} {period} in a row alone",
    ),
    "knockout": CostPattern(
        {"period": PERIODS, "fallen": ("keep losing", "play on")},
        _knockout,
        lambda roles, period, fallen: f"the leaders are halved after every {period} and the fallen {fallen}",
    ),
    "pack": CostPattern(
        {"count": PACKS}, _pack, lambda roles, count: f"{roles.name(0)} leads in a pack of up to {count}"
    ),
    # In these two the opponent sees the prediction, and then chooses which side loses.
    "contradict": CostPattern(
        {"groups": _GROUPS},
        _sides,
        lambda roles, groups: f"{_two_sides(roles, groups)} disagree and the side that the learner favours loses",
    ),
    "push": CostPattern(
        {"groups": _GROUPS},
        _sides,
        lambda roles, groups: f"{_two_sides(roles, groups)} disagree and the outcome raises the proof's potential",
    ),
}
