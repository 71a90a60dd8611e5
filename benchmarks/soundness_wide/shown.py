"""A model from the words in which a refutation shows its instance, as a reader would take them."""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence
from contextlib import suppress
from fractions import Fraction
from typing import Any

from soundness_oracle import Unsure

from regretproof.errors import InputError
from regretproof.language.plain.declarations import Declarations
from regretproof.language.plain.parser import parse_term
from regretproof.logic.statement import Statement, Verdict
from regretproof.logic.terms import Term, subterms
from regretproof.logic.wide_operators import POINT
from soundness_wide.chance import CERTAIN, Space
from soundness_wide.geometry import Box, Point, Region, Segment
from soundness_wide.inputs import Indices, Inputs
from soundness_wide.oracle import OUTCOME, Formula, Model, Vector

_LINE = re.compile(r"(?:at outcomes? ([\d, ]+): )?(.*?) = ([^=]*)")
_NAME = re.compile(r"([\w']+)(?:\[([^\]]*)\])?(?:\(([\w, ]+)\))?")
_POINT = re.compile(r"\([^)]*\)|-?[\d./]+")
_ROUND = re.compile(r"round (\d+) shows (.*)")
_HIDDEN_SPAN = 8  # the sets that are shown have their members within this of 0


class _Shown(Inputs):
    """What is not shown was not read, so any value should do. Since that is a guess, it is noted."""

    is_incomplete = False

    def _get(self, name: Term, indices: Indices, outcome: int, draw: object) -> Any:
        slot = self.slot(name, indices, outcome)
        for each in (slot, (*slot[:2], None, slot[3])):  # the second stands for all members of a sequence
            if each in self.values:
                return self.values[each]
        if name.op == "set":
            return Fraction(0)
        self.is_incomplete = True
        if name.op in ("fn", "region"):
            raise Unsure
        return Fraction(0)


def _point(text: str) -> Point:
    try:
        return tuple(map(Fraction, text.strip("()").split(",")))
    except ValueError:  # it is irrational, and was rounded
        raise Unsure from None


def _region(text: str) -> Region:
    if text.startswith("reals("):
        return Box(((None, None),) * int(text[6:-1]))
    if "about" in text:
        raise Unsure
    points = [_point(each) for each in _POINT.findall(text.replace("half-line", ""))]
    a, b = points[0], points[-1]
    if "half-line" in text:
        return Box(tuple((x, x if x == y else None) for x, y in zip(a, b, strict=True)))
    return Box(tuple(zip(a, b, strict=True))) if "box" in text else Segment((a, b))


def _space(lines: Sequence[str], rows: Sequence[Sequence[str]]) -> Space:
    if any(line.startswith("and so on") for line in lines):
        raise Unsure
    news = {int(match[1]): re.findall(r"\{(.*?)\}", match[2]) for match in filter(None, map(_ROUND.fullmatch, lines))}

    def face(rounds: int, outcome: int) -> int:
        cells = [cell.split(", ") for cell in news.get(rounds, [])]
        return next((k for k, cell in enumerate(cells) if str(outcome) in cell), outcome if rounds in news else 0)

    rounds = range(1, max(news, default=0) + 1)
    throws = [tuple(face(each, outcome + 1) for each in rounds) for outcome in range(len(rows))]
    chances = [_point(row[1])[0] for row in rows]
    if rows and (min(chances) <= 0 or sum(chances) != 1):
        raise ValueError(f"{chances} are no chances")
    return Space(throws, chances) if rows else CERTAIN


class _Reading:
    def __init__(self, statement: Statement, space: Space, declared: Declarations, ints: Collection[str]) -> None:
        self.inputs, self.declared, self.ints = _Shown(None, space), declared, ints
        self.model = Model(self.inputs)
        parts = list(subterms(*statement.formulas))
        self.inputs.note_ranks(parts)
        self.kinds = {part.name: part for part in parts if part.op in ("vec", "set", "fn", "region")}
        self.drawn = {part.name for part in parts if part.drawn}

    def put(self, kind: str, name: str, indices: Indices | None, outcomes: Sequence[int], value: object) -> None:
        for outcome in outcomes if name in self.drawn else [None]:
            self.inputs.values[kind, name, indices, outcome] = value

    def note(self, left: str, right: str, outcomes: Sequence[int]) -> None:
        if not (match := _NAME.fullmatch(left)) or match[1] in ("grad", "argmin", "argmax"):
            return
        name, kind = match[1], getattr(self.kinds.get(match[1]), "op", "number")
        places = match[2].split(",") if match[2] else []
        indices = tuple(map(int, places)) if all(re.fullmatch(r" ?-?\d+", each) for each in places) else None
        if kind == "fn":
            self.put(kind, name, indices, outcomes, self._function(match[3].split(", "), right))
        elif kind == "region":
            region = _region(right)
            self.put(kind, name, (*indices, len(region.corners[0])) if indices else None, outcomes, region)
        elif kind == "set":
            for member in re.findall(r"-?\d+", right):
                self.put(kind, name, (*indices, int(member)), outcomes, Fraction(1))
        elif kind == "vec" and len(indices) == len(self.kinds[name].indices):
            for place, entry in enumerate(_point(right), 1):
                self.put("number", name, (*indices, place), outcomes, entry)
        elif right != "any":
            self.put("number", name, indices, outcomes, _point(right)[0])

    def _function(self, letters: Sequence[str], text: str) -> Formula:
        if "about" in text:
            raise Unsure
        body = parse_term(text)

        def value(*points: Any) -> Any:
            plain = [x.entries[0] if isinstance(x, Vector) and len(x.entries) == 1 else x for x in points]
            return self.model.read(body, dict(zip(letters, plain, strict=True)))

        return Formula(value)

    def note_choice(self, left: str, right: str, outcomes: Sequence[int]) -> None:
        if not left.startswith(("grad(", "argmin(", "argmax(")):
            return
        with suppress(InputError, Unsure):
            term = parse_term(left, self.ints, self.declared, POINT)
            for outcome in outcomes:
                self.model.choose(term, {OUTCOME: outcome}, _point(right))


def model_shown(statement: Statement, verdict: Verdict, declared: Declarations, ints: Collection[str]) -> Model:
    lines = [line.strip() for line in verdict.instance]
    table = [re.split(r" {2,}", line) for line in lines if re.match(r"(outcome|\d+) {2}", line)]
    reading = _Reading(statement, _space(lines, table[1:]), declared, ints)
    everywhere = reading.inputs.space.outcomes
    for name, end in (("%first", -_HIDDEN_SPAN), ("%last", _HIDDEN_SPAN)):
        reading.put("number", name, (), [], Fraction(end))
    for name, given in (verdict.counterexample or {}).items():
        for index, value in given.items() if isinstance(given, dict) else [((), given)]:
            reading.put("number", name, index if isinstance(index, tuple) else (index,), everywhere, value)
        # A quantifier that fails is shown with a point under its own letter.
        entries = list(given.values()) if isinstance(given, dict) else [given]
        reading.model.sights.append(tuple(entries))
    for outcome, row in enumerate(table[1:]):
        for left, right in zip(table[0][2:], row[2:], strict=True):
            if right != "any":
                reading.note(left, right, [outcome])
    for note in (reading.note, reading.note_choice):
        for match in filter(None, map(_LINE.fullmatch, lines)):
            note(match[2], match[3], [int(each) - 1 for each in match[1].split(",")] if match[1] else everywhere)
    return reading.model
