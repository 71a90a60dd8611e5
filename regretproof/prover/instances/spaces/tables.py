"""An instance on a finite space, as a table in the user's own names."""

from __future__ import annotations

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from regretproof.logic.statement import Point
from regretproof.logic.terms import Term, num
from regretproof.prover.instances.narrowing import Instance
from regretproof.prover.instances.showing import UNSETTLED
from regretproof.prover.instances.spaces.copies import MARK, Copies, is_within
from regretproof.prover.instances.spaces.space import FiniteSpace, Key, SpaceChoice, cells
from regretproof.prover.instances.spaces.translation import SpaceTranslation
from regretproof.prover.numeric.confirm import written

_MAX_ROWS = 16
_COPY = re.compile(rf"([\w']+{MARK}\d+)(?:\[(-?\d+(?:, -?\d+)*)\])?")  # with its indices, if they are numbers
_VALUE = re.compile(rf"{_COPY.pattern} = (.*)")  # a line that gives a vector or a set

_Columns = dict[Key, dict[int, str]]  # each entry, at each outcome at which it was read


def widened(
    choice: SpaceChoice, translation: SpaceTranslation, claim: Term, followed: list[Term], instance: Instance
) -> Instance:
    """The constants stay in the point, and the random names go into a table. `followed` are equations that set some."""
    space, copies = choice.space, translation.copies
    values: Point = {name: size.value for name, size in choice.sizes.items()} | instance.point
    point = {name: value for name, value in values.items() if MARK not in name}
    others = [line for line in instance.lines if not _is_tabulated(line, copies)]
    lines = [_in_own_names(line, copies, len(space.outcomes)) for line in others]
    lines += [
        *_table(space, _columns(copies, [each.args[0] for each in followed], instance), instance),
        *_news(space),
        *choice.layout.notes,
    ]
    if claim.random and len(space.outcomes) > 1:
        failing = [outcome for outcome in space.outcomes if not instance.truth(translation.at(claim, outcome))]
        lines += [f"it fails at outcome {outcome + 1}" for outcome in failing[:1]]
    return replace(instance, point=point, lines=tuple(lines))


def _is_tabulated(line: str, copies: Copies) -> bool:
    return bool((match := _VALUE.fullmatch(line)) and match[1] in copies.meanings)


def _written(key: Key) -> str:
    return f"{key[0]}{list(key[1])}" if key[1] else key[0]


def _entry(match: re.Match[str], copies: Copies) -> Key:
    name, indices = copies.meanings[match[1]].key
    return name, (*indices, *map(int, match[2].split(",") if match[2] else ()))


def _columns(copies: Copies, computed: list[Term], instance: Instance) -> _Columns:
    found: list[tuple[str, Key, str]] = []
    for match in filter(None, map(_VALUE.fullmatch, instance.lines)):
        if match[1] in copies.meanings:
            found.append((match[1], _entry(match, copies), match[3]))
    wholes = {name for name, _, _ in found}
    values = {(entry.name, tuple(int(index.value) for index in entry.args)): entry for entry in computed}
    for name, value in instance.point.items():
        for rest, entry in value.items() if isinstance(value, dict) else [((), value)]:
            values[name, rest if isinstance(rest, tuple) else (rest,)] = num(entry)
    for (name, rest), term in values.items():
        if name in copies.meanings and name not in wholes:
            own, indices = copies.meanings[name].key
            with suppress(*UNSETTLED):
                found.append((name, (own, (*indices, *rest)), written(instance.value(term))))
    columns: _Columns = {}
    for name, entry_key, text in found:
        key, outcomes = copies.meanings[name]
        if [each for each in copies.keys(key[0]) if is_within(entry_key, (key[0], each))][-1] == key[1]:
            columns.setdefault(entry_key, {}).update(dict.fromkeys(outcomes, text))
    for key, pinned in copies.pins.items():
        columns[key] = {outcome: written(instance.value(value)) for outcome, value in enumerate(pinned[:_MAX_ROWS])}
    return dict(sorted(columns.items()))


def _unread(column: dict[int, str]) -> str:
    """A value for an entry at the outcomes at which nothing reads it."""
    return "{}" if next(iter(column.values())).startswith("{") else "0"


def _table(space: FiniteSpace, columns: _Columns, instance: Instance) -> list[str]:
    if len(space.outcomes) == 1 and not columns:
        return ["there is one outcome"]
    rows = [["outcome", "chance", *map(_written, columns)]]
    for outcome in space.outcomes[:_MAX_ROWS]:
        values = [column.get(outcome) or _unread(column) for column in columns.values()]
        rows.append([str(outcome + 1), written(instance.value(space.weight([outcome]))), *values])
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = ["  ".join(map(str.rjust, row, widths)) for row in rows]
    if len(space.outcomes) > _MAX_ROWS:
        lines.append(f"and so on, for {len(space.outcomes)} outcomes in all")
    return lines


def _listed(outcomes: Sequence[int]) -> str:
    return ", ".join(str(outcome + 1) for outcome in outcomes)


def _news(space: FiniteSpace) -> list[str]:
    lines: list[str] = []
    for rounds in space.rounds:
        groups = cells(space.settled(rounds)).values()
        if len(groups) == len(space.outcomes):
            return [*lines, f"round {rounds} shows the outcome"]
        listed = " ".join(f"{{{_listed(cell)}}}" for cell in groups)
        lines.append(f"round {rounds} shows which of these holds the outcome: {listed}")
    return lines


def _in_own_names(line: str, copies: Copies, outcomes: int) -> str:
    """A line about a copy, such as a random function's, says at which outcomes it holds."""
    found = [copies.meanings[match[1]] for match in _COPY.finditer(line) if match[1] in copies.meanings]
    line = _COPY.sub(lambda match: _written(_entry(match, copies)) if match[1] in copies.meanings else match[0], line)
    if not found or len(found[0].outcomes) == outcomes:
        return line
    return f"at outcome{'s' if len(found[0].outcomes) > 1 else ''} {_listed(found[0].outcomes)}: {line}"
