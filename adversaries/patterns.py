"""Patterns of costs in [-1, 1]. Experts are known by their place: the first is the hero and the second its rival."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from regretproof.adversaries.programs import Options
from regretproof.algorithms.checks import Array


@dataclass(frozen=True)
class Cast:
    places: Array  # of each expert
    rng: np.random.Generator

    def name(self, place: int) -> str:
        return f"expert {int(np.argmax(self.places == place % len(self.places)))}"


@dataclass(frozen=True)
class Pattern:
    options: Options
    rows: Callable[..., Array]  # (cast, rounds of the phase counted from 0, **settings) -> costs
    words: Callable[..., str]  # (cast, **settings) -> what happens


_LEVELS = (-1, 1, 0, -0.5, 0.5, -0.1, 0.1, -0.9, 0.9, -0.45, 0.45, -0.55, 0.55, -0.04, 0.04, 0.004, 0.99, -0.99)
_HIGH_FIRST = (1, -1, *_LEVELS[2:])
_COUNTS = (1, 2, 3, 4, 5, 6, 7, 9, 11, 15, 19, 23, 31, 49, 63, 99, 127, 255)
_PERIODS = (1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 50, 64, 100, 128, 256, 512, 1024, 2048)
_SIZES = (1, 0.5, 0.9, 0.45, 0.1)
_GROUPS = ("halves", "one", "pair", "random")


def _apart(cast: Cast, place: int, own: float, others: float) -> Array:
    return np.where(cast.places == place % len(cast.places), float(own), float(others))


def _repeat(row: Array, t: Array) -> Array:
    return np.broadcast_to(row, (len(t), len(row)))


def _lead(cast: Cast, t: Array, who: int, own: float, others: float) -> Array:
    return _repeat(_apart(cast, who, own, others), t)


def _level(cast: Cast, t: Array, cost: float) -> Array:
    return _lead(cast, t, 0, cost, cost)


def _cycle(cast: Cast, t: Array, **s: Any) -> Array:
    usual, odd = _apart(cast, 0, s["usual_own"], s["usual_others"]), _apart(cast, 0, s["own"], s["others"])
    return np.where(((t + s["shift"]) % (s["usual"] + 1) == s["usual"])[:, None], odd, usual)


def _sides(cast: Cast, t: Array, groups: str) -> Array:
    """-1 for the hero's side and 1 for the other."""
    size = len(cast.places)
    if groups == "random":
        return np.where(cast.rng.random((len(t), size)) < 0.5, -1.0, 1.0)
    if groups == "pair":
        return _repeat(np.select([cast.places == 0, cast.places == 1], [-1.0, 1.0]), t)
    return _repeat(np.where(cast.places % 2 == 0 if groups == "halves" else cast.places == 0, -1.0, 1.0), t)


def _alternate(cast: Cast, t: Array, groups: str, period: int, size: float, start: str) -> Array:
    turn = (t + (period // 2 if start == "midway" else 0)) // period + (start == "losing")
    scale = np.where(turn % 2, -size, size) * np.where((t == 0) & (start == "gently"), 0.5, 1)
    sides = _sides(cast, t, groups)
    return np.where(sides == 0, 1.0, sides * scale[:, None])


def _noise(cast: Cast, t: Array, kind: str, edge: float) -> Array:
    draws = cast.rng.random((len(t), len(cast.places))) - np.where(cast.places == 0, edge / 2, 0)
    return np.where(draws < 0.5, -1.0, 1.0) if kind == "signs" else (2 * draws - 1).clip(-1, 1)


def _rotate(cast: Cast, t: Array, period: int, own: float) -> Array:
    return np.where(cast.places == (t[:, None] // period + 1) % len(cast.places), float(own), -float(own))


def _knockout(cast: Cast, t: Array, period: int, fallen: str) -> Array:
    stage = (t[:, None] // period) % max(1, (len(cast.places) - 1).bit_length())
    loses = cast.places >> stage & 1 if fallen == "play on" else cast.places % (2 << stage)
    return np.where(loses, 1.0, -1.0)


def _two_sides(cast: Cast, groups: str) -> str:
    return {
        "halves": "two halves of the experts",
        "one": f"{cast.name(0)} and the rest",
        "pair": f"{cast.name(0)} and {cast.name(1)}",
        "random": "two random sets of experts",
    }[groups]


def _lead_words(cast: Cast, who: int, own: float, others: float) -> str:
    verb = "leads" if own < others else "trails" if own > others else "ties"
    return f"{cast.name(who)} {verb}" + ("" if (own, others) == (-1, 1) else f" (cost {own} against {others})")


def _cycle_words(cast: Cast, **s: Any) -> str:
    return (
        f"{cast.name(0)} costs {s['own']} against {s['others']} on one round in {s['usual'] + 1} "
        f"and otherwise {s['usual_own']} against {s['usual_others']}"
    )


def _alternate_words(cast: Cast, groups: str, period: int, size: float, start: str) -> str:
    pace = "" if period == 1 else f" ({period} rounds at a time)"
    return f"{_two_sides(cast, groups)} win in turn{pace}" + ("" if size == 1 else f" by {2 * size}")


PATTERNS = {
    "lead": Pattern({"who": (0, 1), "own": _LEVELS, "others": _HIGH_FIRST}, _lead, _lead_words),
    "level": Pattern({"cost": _HIGH_FIRST}, _level, lambda cast, cost: f"every expert costs {cost}"),
    "alternate": Pattern(
        {"groups": _GROUPS[:3], "period": _PERIODS, "size": _SIZES, "start": ("winning", "losing", "midway", "gently")},
        _alternate,
        _alternate_words,
    ),
    "cycle": Pattern(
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
    "noise": Pattern(
        {"kind": ("signs", "fractions"), "edge": (0, 0.05, 0.1, 0.2, 0.4)},
        _noise,
        lambda cast, kind, edge: f"costs are random {kind}" + (f" that favour {cast.name(0)}" if edge else ""),
    ),
    "rotate": Pattern(
        {"period": _PERIODS, "own": (-1, 1)},
        _rotate,
        lambda cast, period, own: f"each expert in turn {'wins' if own < 0 else 'loses'} {period} in a row alone",
    ),
    "knockout": Pattern(
        {"period": _PERIODS, "fallen": ("keep losing", "play on")},
        _knockout,
        lambda cast, period, fallen: f"the leaders are halved after every {period} and the fallen {fallen}",
    ),
    # In these two the opponent sees the prediction, and then chooses which side loses.
    "contradict": Pattern(
        {"groups": _GROUPS},
        _sides,
        lambda cast, groups: f"{_two_sides(cast, groups)} disagree and the side that the learner favours loses",
    ),
    "push": Pattern(
        {"groups": _GROUPS},
        _sides,
        lambda cast, groups: f"{_two_sides(cast, groups)} disagree and the outcome raises the proof's potential",
    ),
}
