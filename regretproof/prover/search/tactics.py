"""Each source of moves, with the least budget at which it is worth asking and the formulas that it takes."""

from __future__ import annotations

from regretproof.prover.search import boxes, calculus, cases, elimination, extras, goals, lengths, sums, transforms

_INEQUALITY = (">=", ">")

TACTICS: list[tuple[int, tuple[str, ...], goals.Tactic]] = [
    (1, ("=",), cases.cases),
    (0, ("=", "not", "or"), goals.logic),
    (0, _INEQUALITY, boxes.boxes),
    (0, _INEQUALITY, transforms.factors),
    (1, _INEQUALITY, elimination.by_potentials),
    (1, _INEQUALITY, lengths.running_totals),
    (1, _INEQUALITY, sums.termwise),
    (1, _INEQUALITY, lengths.series),
    (1, (*_INEQUALITY, "not", "or"), cases.cases),
    (1, _INEQUALITY, elimination.by_near_bounds),
    (1, _INEQUALITY, calculus.derivatives),
    (1, _INEQUALITY, transforms.exponentials),
    (1, _INEQUALITY, transforms.logarithms),
    (1, _INEQUALITY, transforms.squares),
    (1, _INEQUALITY, elimination.by_inner_bounds),
    (1, _INEQUALITY, boxes.pieces),
    (1, _INEQUALITY, extras.first_entries),
    (1, _INEQUALITY, extras.whole_powers),
    (1, (*_INEQUALITY, "="), lengths.inductions),
]
