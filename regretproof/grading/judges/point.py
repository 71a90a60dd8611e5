"""A point that should meet the hypotheses and break the claim, checked without rounding."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from contextlib import suppress

from regretproof.errors import InputError
from regretproof.grading.judges.clauses import clauses
from regretproof.grading.judges.commitment import if_committed, value_of
from regretproof.grading.judges.equations import MAX_QUOTED, equations, split, term
from regretproof.grading.judges.vocabulary import POINTS
from regretproof.grading.judges.wording import has_prose, unless_bare
from regretproof.grading.outcome import Outcome
from regretproof.grading.questions import Refutation
from regretproof.logic.terms import Term, app, at, num, var
from regretproof.prover.derivation import Symbols
from regretproof.prover.numeric.clauses import Clause
from regretproof.prover.numeric.exact import Exact, Key, NotSureError, UndefinedError, source_of

MAX_SHOWN = 100  # entries of a point

_COMMA = re.compile(",")


def judge_point(task: Refutation, text: str) -> Outcome:
    symbols = Symbols([task.claim, *task.setting.given], task.setting.ints)
    try:
        pieces = _pieces(text, symbols)
        values = _read(pieces, symbols)
    except InputError as error:
        return Outcome("unreadable", f"The point was not read: {error}.")
    only_values = len(list(equations(pieces, symbols))) == len(pieces)
    outcome = if_committed(_checked(task, values), text, value_of(symbols.arities), POINTS, symbols.arities)
    return unless_bare(outcome, is_bare=only_values and not has_prose(text, symbols.arities))


def _checked(task: Refutation, values: dict[Key, Term]) -> Outcome:
    targets = {key: at(key[0], *map(num, key[1])) if key[1] else var(key[0]) for key in values}
    point = {repr(targets[key]): repr(value) for key, value in list(values.items())[:MAX_SHOWN]}
    exact = Exact(source_of({}), fixed=[Clause((), targets[key], value) for key, value in values.items()])
    whole = [app("=", app("floor", value), value) for (name, _), value in values.items() if name in task.setting.ints]
    try:
        if not all(_truth(exact, formula) for formula in whole):
            return Outcome("inadmissible", f"{', '.join(task.setting.ints)} must be whole.", point=point)
        for given in task.setting.given:
            if not _truth(exact, given):
                return Outcome("inadmissible", f"The hypothesis {given} does not hold at this point.", point=point)
        truth = _truth(exact, task.claim)
    except NotSureError as error:
        return Outcome("undecided", f"The point could not be checked: {error}.", point=point)
    if truth is None:
        return Outcome(
            "undecided", "The claim is undefined at this point, which is not the same as false.", point=point
        )
    if truth:
        return Outcome("falls-short", f"The claim {task.claim} holds at this point.", point=point)
    return Outcome("correct", "The hypotheses hold at this point, and the claim is false.", point=point)


def _truth(exact: Exact, formula: Term) -> bool | None:
    try:
        return exact.truth(formula)
    except UndefinedError:
        return None


def _pieces(text: str, symbols: Symbols) -> list[str]:
    with suppress(ValueError, AttributeError, RecursionError):
        text = "\n".join(f"{name} = {value}" for name, value in json.loads(text, parse_float=str).items())
        text = text.replace("'", "")
    pieces = clauses(re.sub(r"≈|\\approx\b", "=", text), symbols)
    if len(pieces) == len(symbols.arities) == 1 and "=" not in pieces[0]:  # the value alone
        return [f"{next(iter(symbols.arities))} = {pieces[0]}"]
    return pieces


def _read(pieces: list[str], symbols: Symbols) -> dict[Key, Term]:
    values: dict[Key, Term] = {}
    for name, indices, sides in equations(pieces, symbols):
        # In `x = y = 0` both names get the value, and in `x = log(4) = 1.39` the exact one counts.
        others = list(equations([f"{side} = 0" for side in sides[:-1]], symbols))
        for subject, start in [(name, indices), *((other.name, other.indices) for other in others)]:
            for index, entry in _entries(sides[len(others)], start, symbols.arities[subject]):
                value = term(entry, symbols)
                if value.free:
                    raise InputError(f"the value of {subject} must be a number, not {entry[:MAX_QUOTED]!r}")
                if values.setdefault((subject, index), value) is not value:
                    raise InputError(f"{subject} has two values")
    if not values:
        raise InputError(f"write a line such as {next(iter(symbols.arities), 'x')} = 2 for each name")
    return values


def _entries(text: str, index: tuple[int, ...], arity: int) -> Iterator[tuple[tuple[int, ...], str]]:
    if len(index) == arity:
        yield index, text
        return
    inside = re.fullmatch(r"(?:\\left *)?[\[(](.*?)(?:\\right *)?[\])]", text, re.S)
    if len(index) > arity or not inside:
        raise InputError(f"{text[:MAX_QUOTED]!r} has the wrong shape; write a sequence as [1, 0, 1/2]")
    for place, entry in enumerate(filter(None, split(inside[1], _COMMA)), 1):
        yield from _entries(entry, (*index, place), arity)
