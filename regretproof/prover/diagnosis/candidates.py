"""The plain hypotheses that an author may have forgotten: signs, ranges, bounds on entries, and orders."""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction
from itertools import permutations

from regretproof.logic.ranges import shifted_by
from regretproof.logic.statement import Statement
from regretproof.logic.terms import ZERO, Term, app, conjunction, quantified, quantifiers, subterms
from regretproof.prover.diagnosis.written import at_value
from regretproof.prover.kernel.definitions import head
from regretproof.prover.numeric.plan import Entry, entries
from regretproof.prover.search.algebra import offset

MAX_LETTERS = 12  # counting a sequence once for each of its ranges
_MAX_ORDERED = 5  # letters that are compared with each other
_MAX_RANGES = 2  # of one sequence
_COUNTING_LETTERS = frozenset("ijkmndtKMNT")
_REAL_BOUNDS = (
    *((">=", 0), (">", 0), ("!=", 0), ("<=", 0)),
    *(("<=", 1), ("<", 1), (">=", 1), (">", 1), (">=", -1), (">", -1)),
    *(("<=", Fraction(1, 2)), (">=", Fraction(-1, 2))),
)
_INTEGER_BOUNDS = ((">=", 0), (">=", 1), (">=", 2), (">=", 3), (">=", 4))


def letters(statement: Statement) -> list[Entry]:
    """The claim's letters, then those that the givens link to them. A sequence comes with a range to bound it on."""
    givens = [*statement.definitions, *statement.hypotheses]
    sources, names = [statement.claim], set(statement.claim.free)
    while linked := [given for given in givens if given not in sources and _bears_on(given, names, statement)]:
        sources += linked
        names.update(*[given.free for given in linked])
    found: dict[str, dict[object, Entry]] = {}
    for source in sources:
        for ranges, entry in _spans(source):
            found.setdefault(entry.name, {}).setdefault(
                tuple(bounds[1:] for bounds in ranges) or entry, (ranges, entry)
            )
    widest_first = [sorted(shapes.values(), key=lambda each: -len(each[0])) for shapes in found.values()]
    return [entry for shapes in widest_first for entry in shapes[:_MAX_RANGES]][:MAX_LETTERS]


def _bears_on(given: Term, names: set[str], statement: Statement) -> bool:
    return head(given).name in names if given in statement.definitions else not names.isdisjoint(given.free)


def _spans(source: Term) -> Iterator[Entry]:
    """Each letter with the ranges that it is read on. `h[t]` and `h[t+1]` for t in 1..n give `h[t]` for t in 1..n+1."""
    shifts: dict[Entry, list[list[int]]] = {}
    for ranges, entry in entries(source):
        by_index = {bounds[0]: bounds for bounds in ranges}
        bound = {index.name for index in by_index}
        places = [(arg, 0) if bound.isdisjoint(arg.free) else offset(arg) for arg in entry.args]
        running = {index: int(shift) for index, shift in places if not bound.isdisjoint(index.free)}
        if all(
            index in by_index and bound.isdisjoint((by_index[index][1] + by_index[index][2]).free) for index in running
        ):
            own = tuple(by_index[index] for index in running), entry.with_args(index for index, _ in places)
            shifts.setdefault(own, []).append(list(running.values()))
    for (ranges, entry), seen in shifts.items():
        columns = zip(ranges, zip(*seen, strict=True), strict=True)
        yield (
            tuple((t, shifted_by(first, min(by)), shifted_by(last, max(by))) for (t, first, last), by in columns),
            entry,
        )


def bounds_on(letter: Entry) -> Iterator[Term]:
    ranges, x = letter
    bounds = _INTEGER_BOUNDS if x.integer else _REAL_BOUNDS
    for relation, bound in bounds:
        yield quantified(ranges, app(relation, x, bound))
    if not x.integer:
        for low, relation in ((0, "<="), (0, "<"), (-1, "<=")):
            yield quantified(ranges, app("and", app(relation, low, x), app("<=", x, 1)))
        yield quantified(ranges, app("and", app("<", 0, x), app("<", x, 1)))
    if ranges and not x.integer:
        *outer, (index, first, last) = ranges
        yield quantified(outer, app("=", app("sum", index, first, last, x), 1))
    if len(ranges) == 1:
        index, first, last = ranges[0]
        for relation in ("<=", ">="):
            yield app("forall", index, first, shifted_by(last, -1), app(relation, at_value(x, index, index + 1), x))


def is_far_fetched(hypothesis: Term) -> bool:
    """Few quantities of this field are never positive, and supposing so makes many a bound trivial."""
    body = quantifiers(hypothesis)[1]
    return body.op == "<=" and body.args[1] is ZERO


def bounds_between(chosen: list[Entry]) -> Iterator[Term]:
    """Each order of two letters."""
    for (ranges, x), (others, y) in permutations(chosen[:_MAX_ORDERED], 2):
        if x.name != y.name and (ranges == others or not ranges or not others):
            yield from (quantified(ranges or others, app(relation, x, y)) for relation in ("<=", "<"))


def may_count(letter: Term, formula: Term) -> bool:
    """Whether a real letter is named or used as integers are."""
    places = [part.args[-1] for part in subterms(formula) if part.op in ("^", "at", "floor", "ceil", "factorial")]
    places += [part.last for part in subterms(formula) if part.op in ("sum", "prod", "forall")]
    is_used = any(letter.name in place.free for place in places)
    return letter.op == "var" and not letter.integer and (is_used or letter.name in _COUNTING_LETTERS)


def all_positive(chosen: list[Entry], relation: str) -> Term:
    return conjunction(quantified(ranges, app(relation, x, 0)) for ranges, x in chosen)
