"""An instance on a finite space, as a table in the user's own names."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction

from regretproof.logic.normal import normal
from regretproof.logic.printer import number
from regretproof.logic.statement import Point
from regretproof.logic.terms import Term, num, substitute
from regretproof.prover.instances.narrowing import Instance
from regretproof.prover.instances.spaces.copies import MARK, Copy, is_within
from regretproof.prover.instances.spaces.space import FiniteSpace, Key, SpaceChoice, cells
from regretproof.prover.instances.spaces.translation import Translation

_MAX_ROWS = 32
_FREE = "any"  # an entry that nothing reads at that outcome
_COPY = re.compile(rf"[\w']+{MARK}\d+")


def widened(choice: SpaceChoice, translation: Translation, instance: Instance) -> Instance:
    """The constants stay in the point, and the random names go into a table."""
    meanings = translation.copies.meanings
    point: Point = {name: value for name, value in instance.point.items() if MARK not in name}
    point |= {name: size.value for name, size in choice.sizes.items()}
    lines = [*_table(translation, instance.point), *_news(translation.space), *choice.layout.notes]
    lines += [_in_own_names(line, meanings, len(translation.space.outcomes)) for line in instance.lines]
    return replace(instance, point=point, lines=tuple(lines))


def _written(key: Key) -> str:
    return f"{key[0]}{list(key[1])}" if key[1] else key[0]


def _columns(translation: Translation, point: Point) -> dict[Key, dict[int, str]]:
    """Each entry that was read, at each outcome at which it was."""
    columns: dict[Key, dict[int, str]] = {}
    for name, (key, outcomes) in translation.copies.meanings.items():
        value = point.get(name, {})
        for rest, entry in value.items() if isinstance(value, dict) else [((), value)]:
            whole = key[0], (*key[1], *(rest if isinstance(rest, tuple) else (rest,)))
            owner = [each for each in translation.copies.keys(key[0]) if is_within(whole, (key[0], each))][-1]
            if owner == key[1]:
                columns.setdefault(whole, {}).update(dict.fromkeys(outcomes, number(entry)))
    for key, values in translation.copies.pins.items():
        columns[key] = {outcome: str(_at(value, point)) for outcome, value in enumerate(values)}
    return dict(sorted(columns.items()))


def _at(term: Term, point: Point) -> Term:
    return normal(substitute(term, {name: num(value) for name, value in point.items() if isinstance(value, Fraction)}))


def _table(translation: Translation, point: Point) -> list[str]:
    space, columns = translation.space, _columns(translation, point)
    rows = [["outcome", "chance", *map(_written, columns)]]
    for outcome in space.outcomes[:_MAX_ROWS]:
        values = [column.get(outcome, _FREE) for column in columns.values()]
        rows.append([str(outcome + 1), str(_at(space.weight([outcome]), point)), *values])
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = ["  ".join(map(str.rjust, row, widths)) for row in rows]
    if (hidden := len(space.outcomes) - _MAX_ROWS) > 0:
        lines.append(f"and {hidden} more outcomes")
    return lines


def _listed(outcomes: Sequence[int]) -> str:
    return ", ".join(str(outcome + 1) for outcome in outcomes)


def _news(space: FiniteSpace) -> list[str]:
    lines = []
    for rounds in space.rounds:
        groups = " ".join(f"{{{_listed(cell)}}}" for cell in cells(space.settled(rounds)).values())
        lines.append(f"round {rounds} shows which of these holds the outcome: {groups}")
    return lines


def _in_own_names(line: str, meanings: dict[str, Copy], outcomes: int) -> str:
    """A line about a copy, such as a random function's, says at which outcomes it holds."""
    found = [meanings[name] for name in _COPY.findall(line) if name in meanings]
    line = _COPY.sub(lambda match: _written(meanings[match[0]].key) if match[0] in meanings else match[0], line)
    if not found or len(found[0].outcomes) == outcomes:
        return line
    return f"at outcome{'s' if len(found[0].outcomes) > 1 else ''} {_listed(found[0].outcomes)}: {line}"
