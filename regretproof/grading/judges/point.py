"""A point that should meet the hypotheses and break the claim, checked without rounding."""

from __future__ import annotations

import json
import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from fractions import Fraction

from regretproof.errors import InputError
from regretproof.grading.judges.clauses import clauses
from regretproof.grading.judges.commitment import if_committed, value_of
from regretproof.grading.judges.equations import MAX_QUOTED, equations, split, term
from regretproof.grading.judges.vocabulary import POINTS
from regretproof.grading.judges.wording import has_prose, unless_bare
from regretproof.grading.outcome import Outcome
from regretproof.grading.questions import Refutation
from regretproof.language.plain.building import HIDDEN_ENDS
from regretproof.logic.terms import ONE, ZERO, Term, app, at, num, subterms, var, within
from regretproof.prover.derivation import Symbols
from regretproof.prover.kernel.domain import defined
from regretproof.prover.kernel.wide.lowering import LoweringError, lowered
from regretproof.prover.numeric.clauses import Clause
from regretproof.prover.numeric.exact import Exact, Key, NotSureError, UndefinedError

MAX_SHOWN = 100  # entries of a point

_COMMA = re.compile(",")


def judge_point(task: Refutation, text: str) -> Outcome:
    symbols = Symbols([task.claim, *task.setting.given], task.setting.ints)
    try:
        pieces = _pieces(text, symbols)
        values = _read(pieces, symbols, _sets(task))
    except InputError as error:
        return Outcome("unreadable", f"The point was not read: {error}.")
    only_values = len(list(equations(pieces, symbols))) == len(pieces)
    outcome = if_committed(_checked(task, values), text, value_of(symbols.arities), POINTS, symbols.arities)
    return unless_bare(outcome, is_bare=only_values and not has_prose(text, symbols.arities))


def _sets(task: Refutation) -> dict[str, Term]:
    return {part.name: part for part in subterms(task.claim, *task.setting.given) if part.op == "set"}


def _checked(task: Refutation, values: dict[Key, Term]) -> Outcome:
    """The members of a set are among the values, each as an entry 1 at its own index."""
    sets = _sets(task)
    values = _with_dimensions(task, values)
    targets = {key: at(key[0], *map(num, key[1])) if key[1] else var(key[0]) for key in values}
    point = _shown(values, targets, sets)
    members = [indices[-1] for (name, indices), value in values.items() if name in sets and value is ONE]
    ends = {end.name: Fraction(pick(members, default=1)) for end, pick in zip(HIDDEN_ENDS, (min, max), strict=True)}
    written = {(name, indices[:-1]) for name, indices in values if name in sets}

    def source(name: str, indices: tuple[int, ...]) -> Fraction | None:
        return Fraction(0) if (name, indices[:-1]) in written else ends.get(name)

    exact = Exact(source, fixed=[Clause((), targets[key], value) for key, value in values.items()])
    whole = [app("=", app("floor", value), value) for (name, _), value in values.items() if name in task.setting.ints]
    try:
        if not all(_truth(exact, formula) for formula in whole):
            return Outcome("inadmissible", f"{', '.join(task.setting.ints)} must be whole.", point=point)
        if fault := _misfit(task, values, exact):
            return Outcome("inadmissible", fault, point=point)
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


def _vectors(task: Refutation) -> dict[str, Term]:
    """The dimension of each."""
    formulas = [task.claim, *task.setting.given]
    return {
        part.name: part.args[-1]
        for each in formulas
        for part in subterms(each)
        if part.op == "vec" and part.name in each.free
    }


def _with_dimensions(task: Refutation, values: dict[Key, Term]) -> dict[Key, Term]:
    """A dimension that is not written is the length of the vectors."""
    lengths: dict[Key, Term] = {}
    for name, dimension in _vectors(task).items():
        places = [indices[-1] for each, indices in values if each == name]
        if dimension.op == "var" and places:
            lengths.setdefault((dimension.name, ()), num(max(places)))
    return values | {key: length for key, length in lengths.items() if key not in values}


def _misfit(task: Refutation, values: dict[Key, Term], exact: Exact) -> str:
    """No formula reads an entry past a vector's end, or a member outside a set's span, so they are looked for here."""
    sets, vectors = _sets(task), _vectors(task)
    for (name, indices), value in values.items():
        if name in vectors and not _truth(exact, within(num(indices[-1]), ONE, vectors[name])):
            return f"{name} must have {vectors[name]} entries."
        if name in sets and value is ONE and not _truth(exact, within(num(indices[-1]), *sets[name].args[-2:])):
            return "{} must lie within {}..{}.".format(name, *sets[name].args[-2:])
    return ""


def _shown(values: dict[Key, Term], targets: dict[Key, Term], sets: Collection[str]) -> dict[str, str]:
    point = {repr(targets[key]): repr(value) for key, value in list(values.items())[:MAX_SHOWN] if key[0] not in sets}
    members: dict[str, list[str]] = {}
    for (name, indices), value in values.items():
        if name in sets:
            listed = members.setdefault(f"{name}{list(indices[:-1]) or ''}", [])
            listed += [str(indices[-1])] if value is ONE else []
    return point | {name: f"{{{', '.join(listed[:MAX_SHOWN])}}}" for name, listed in members.items()}


def _in_the_core(formula: Term) -> Term:
    try:
        result = lowered(formula, True)
    except LoweringError as error:
        raise NotSureError(str(error)) from None
    if result.unknowns or result.facts or any(part.drawn for part in subterms(formula)):
        raise NotSureError(f"numbers, vectors and sets alone do not settle whether {formula}")
    return result.formula


def _truth(exact: Exact, formula: Term) -> bool | None:
    try:
        if not formula.wide:
            return exact.truth(formula)
        return exact.truth(_in_the_core(formula)) if exact.truth(_in_the_core(defined(formula))) else None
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


def _read(pieces: list[str], symbols: Symbols, sets: Collection[str]) -> dict[Key, Term]:
    values: dict[Key, Term] = {}
    for name, indices, sides in equations(pieces, symbols):
        # In `x = y = 0` both names get the value, and in `x = log(4) = 1.39` the exact one counts.
        others = list(equations([f"{side} = 0" for side in sides[:-1]], symbols))
        for subject, start in [(name, indices), *((other.name, other.indices) for other in others)]:
            if subject in sets:
                for index, entry in _entries(sides[len(others)], start, symbols.arities[subject]):
                    _add_set(values, subject, index, _members(entry))
                continue
            for index, entry in _entries(sides[len(others)], start, symbols.arities[subject]):
                value = term(entry, symbols)
                if value.free:
                    raise InputError(f"the value of {subject} must be a number, not {entry[:MAX_QUOTED]!r}")
                if values.setdefault((subject, index), value) is not value:
                    raise InputError(f"{subject} has two values")
    if not values:
        raise InputError(f"write a line such as {next(iter(symbols.arities), 'x')} = 2 for each name")
    return values


def _members(text: str) -> set[int]:
    if text.strip() in (r"\emptyset", r"\varnothing", "∅", "set()"):
        return set()
    inside = re.fullmatch(r"(?:\\left *)?(?:\\?\{|\[)(.*?)(?:\\right *)?(?:\\?\}|\])", text, re.S)
    members = [each.replace(" ", "") for each in inside[1].split(",") if each.strip()] if inside else []
    if not inside or not all(re.fullmatch(r"-?\d{1,4}", each) for each in members):
        raise InputError(f"{text[:MAX_QUOTED]!r} is no set of small integers; write one as {{1, 3}}")
    return set(map(int, members))


def _add_set(values: dict[Key, Term], name: str, index: tuple[int, ...], members: set[int]) -> None:
    """An empty set gets an entry 0, which shows that it was written."""
    entries = {(name, (*index, member)): ONE for member in sorted(members)} or {(name, (*index, 0)): ZERO}
    earlier = {key: value for key, value in values.items() if key[0] == name and key[1][:-1] == index}
    if earlier and earlier != entries:
        raise InputError(f"{name} has two values")
    values.update(entries)


def _entries(text: str, index: tuple[int, ...], arity: int) -> Iterator[tuple[tuple[int, ...], str]]:
    if len(index) == arity:
        yield index, text
        return
    inside = re.fullmatch(r"(?:\\left *)?[\[(](.*?)(?:\\right *)?[\])]", text, re.S)
    if len(index) > arity or not inside:
        raise InputError(f"{text[:MAX_QUOTED]!r} has the wrong shape; write a sequence as [1, 0, 1/2]")
    for place, entry in enumerate(filter(None, split(inside[1], _COMMA)), 1):
        yield from _entries(entry, (*index, place), arity)
