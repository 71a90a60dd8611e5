"""A planned game in words, with the theorem's own names and numbers."""

from __future__ import annotations

import numpy as np

from regretproof.adversaries.general.moves import PATTERNS_OF_LEVELS, REACTING
from regretproof.adversaries.general.planning import PlannedGame
from regretproof.adversaries.programs import Phase, for_rounds
from regretproof.algorithms.checks import Array

_MOST_ENTRIES = 8  # of a row that is written out
_MOST_RUNS = 4  # of equal rounds, in the period of a phase that is written out


def story(plan: PlannedGame) -> str:
    arena, parts, first = plan.arena, [], 0
    for part in plan.program.phases:
        tables = {name: plan.values[name][first : first + part.rounds] for name in arena.moves}
        parts.append(f"{for_rounds(part.rounds)}, {_phase(plan, part, tables)}")
        first += part.rounds
    given = [
        name for name in (*arena.parameters, *arena.tables) if name not in (*arena.rules.sizes, arena.rules.horizon)
    ]
    shown = [name for name in given if name not in arena.comparators and name not in arena.measures]
    constants = ", ".join(_assignment(plan, name, plan.values[name]) for name in shown)
    return (f"with {constants}: " if constants else "") + "; then ".join(parts)


def _phase(plan: PlannedGame, part: Phase, tables: dict[str, Array]) -> str:
    if not tables:
        return "the opponent has no move to make"
    general = f"{plan.arena.moves[0]}[{plan.arena.rules.line.round}] {PATTERNS_OF_LEVELS[part.move].words}"
    if part.move in REACTING:
        return general
    flat = np.concatenate([table.reshape(part.rounds, -1) for table in tables.values()], axis=1)
    starts = [0, *(1 + np.flatnonzero((flat[1:] != flat[:-1]).any(axis=1))), part.rounds]
    for runs in range(1, min(_MOST_RUNS + 1, len(starts))):
        period = starts[runs]
        if (flat[period:] == flat[:-period]).all():
            rounds = []
            for start, end in zip(starts[:runs], starts[1:], strict=False):
                row = " and ".join(
                    _assignment(plan, name, table[start], per_round=True) for name, table in tables.items()
                )
                rounds.append(row if runs == 1 or end - start == 1 else f"{row} {end - start} times")
            return ", then ".join(rounds) + (", and so on in turn" if runs > 1 and period < part.rounds else "")
    return general


def _assignment(plan: PlannedGame, name: str, value: float | Array, per_round: bool = False) -> str:
    rules, entries = plan.arena.rules, np.ravel(value)
    written = f"{name}[{rules.line.round}]" if per_round else name
    if rules.inputs[name].kind == "set":
        first = rules.origin(name, plan.values)[-1]
        return f"{written} = {{{_listed(np.flatnonzero(entries) + first)}}}"
    return f"{written} = ({_listed(entries)})" if np.ndim(value) else f"{written} = {_listed(entries)}"


def _listed(entries: Array) -> str:
    words = [f"{entry + 0.0:.4g}" for entry in entries]
    half = _MOST_ENTRIES // 2
    return ", ".join(words if len(words) <= _MOST_ENTRIES else [*words[:half], "...", *words[1 - half :]])
