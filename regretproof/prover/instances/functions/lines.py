"""The functions, sets and free choices of an instance, in words."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice

from regretproof.logic.statement import Statement
from regretproof.logic.terms import ONE, ZERO, Term, app, at, num, subterms, var
from regretproof.logic.wide_operators import REGION
from regretproof.prover.instances.building import make
from regretproof.prover.instances.functions.families import parts_in
from regretproof.prover.instances.functions.shapes import BoxShape, ConvexShape, SlantedShape
from regretproof.prover.instances.functions.translation import Concretion
from regretproof.prover.instances.narrowing import HIDDEN, Instance
from regretproof.prover.instances.showing import (
    MAX_ROWS,
    UNSETTLED,
    closed,
    object_lines,
    parts_read,
    rows_of,
    value_in_words,
)
from regretproof.prover.numeric.confirm import written

_CHOICES = ("subgrad", "minimiser", "maximiser")
_MAX_VISITS = 2_000  # of terms, in the search for choices


def lines_of(statement: Statement, translation: Concretion, inner: Instance, outer: Instance) -> list[str]:
    """The terms of the narrowed statement have values in `inner`, and those of this statement in `outer`."""
    formulas = (*statement.hypotheses, *statement.definitions, statement.claim)
    owners = {part.name: part for part in subterms(*formulas) if part.op in ("fn", "region")}
    lines = []
    for owner in owners.values():
        if owner.name not in translation.equations:
            for each in _members_of(owner, inner):
                with suppress(*UNSETTLED):
                    is_set = each.op == "region"
                    lines.append(_set(each, translation, inner) if is_set else _function(each, translation, inner))
    lines += object_lines(statement, outer, "vec")
    visits = (visit for formula in reversed(formulas) for visit in _visits(formula, {}, translation, outer))
    choices = dict.fromkeys(closed(*each) for each in islice(visits, _MAX_VISITS) if each[0].op in _CHOICES)
    return [*lines, *islice(dict.fromkeys(line for each in choices for line in _choice(each, outer)), MAX_ROWS)]


def _members_of(owner: Term, inner: Instance) -> list[Term]:
    """The function or set at each of its indices that matters. If none does, all its members are alike."""
    names, count = [name for name in inner.point if name.startswith(owner.name + HIDDEN)], len(owner.indices)
    rows = [tuple(map(num, row)) for row in rows_of(inner, names, count)[:MAX_ROWS]] if count else []
    return [owner.with_args([*row, *owner.args[count:]]) for row in rows] or [owner]


def _function(function: Term, translation: Concretion, inner: Instance) -> str:
    sizes = translation.signatures.get(function.name, (None,))
    letters = ["x", "y", "z"][: len(sizes)] if len(sizes) <= 3 else [f"x{k + 1}" for k in range(len(sizes))]
    point = [
        entry
        for letter, size in zip(letters, sizes, strict=True)
        for entry in ([at(letter, num(k + 1)) for k in range(size)] if size and size > 1 else [var(letter)])
    ]
    text = ""
    for coefficient, part in parts_in(translation.functions[function.name], function, point):
        weight = written(inner.value(coefficient))
        if weight != "0":
            size, shown = weight.replace("-", "", 1), _with_its_place(part, inner)
            product = size if part is ONE else shown if size == "1" else f"{size}*{shown}"
            text += f" - {product}" if size != weight else f" + {product}"
    text = "-" + text[3:] if text.startswith(" -") else text[3:]
    return f"{function}({', '.join(letters)}) = {text or 0}"


def _with_its_place(part: Term, inner: Instance) -> str:
    if part.op != "abs" or part.args[0].op != "-":
        return f"({part})" if part.op == "-" else str(part)
    entry, place = part.args[0].args
    text = written(inner.value(place))
    return f"abs({entry})" if text == "0" else f"abs({entry} - {text})".replace("- -", "+ ")


def _set(region: Term, translation: Concretion, inner: Instance) -> str:
    return f"{region} = {_in_words(translation.shape(region)[0], inner)}"


def _in_words(shape: ConvexShape, inner: Instance) -> str:
    if isinstance(shape, SlantedShape):
        low, high = [_point(shape.at(end), inner) for end in shape.side.ends]
        return f"the single point {low}" if low == high else f"the segment from {low} to {high}"
    sides = shape.sides if isinstance(shape, BoxShape) else ()
    if not any(side.ends for side in sides):
        return f"reals({len(sides)})"
    low, high = [_point([side.ends[end] for side in sides], inner) for end in (0, -1)]
    if not sides[0].is_bounded:
        further = _point([make("+", sides[0].ends[0], 1), *[ZERO] * (len(sides) - 1)], inner)
        return f"the half-line from {low} through {further}"
    wide = [side for side in sides if inner.truth(app("<", *side.ends))]
    if len(wide) > 1:
        return f"the box with opposite corners {low} and {high}"
    return f"the segment from {low} to {high}" if wide else f"the single point {low}"


def _point(entries: Sequence[Term], inner: Instance) -> str:
    text = ", ".join(written(inner.value(entry)) for entry in entries)
    return f"({text})" if len(entries) > 1 else text


def _visits(
    term: Term, bound: dict[str, int], translation: Concretion, outer: Instance
) -> Iterator[tuple[Term, dict[str, int]]]:
    """The wide terms that are read, but for those under a variable that runs over points."""
    if not term.wide or (term.op == "all" and term.domain.sort is REGION):
        return
    yield term, bound
    with suppress(*UNSETTLED):
        if term.op == "call" and (equation := translation.equations.get(term.args[0].name)):
            yield from _visits(equation.value_of(term.args[0], term.args[1:]), bound, translation, outer)
        for part, inside in parts_read(outer, term, bound):
            yield from _visits(part, inside, translation, outer)


def _choice(term: Term, outer: Instance) -> Iterator[str]:
    with suppress(*UNSETTLED):
        if term.op == "subgrad":
            exists = outer.truth(app("member", *term.args[1:]))
        else:
            exists = term.domain.sort is REGION and outer.truth(app("exists", term))
        if exists:
            yield f"{term} = {value_in_words(outer, term)}"
