"""General lines, taken at the indices at which a claim needs them.

A text seldom says for which indices a definition or an update holds. It is meant for all that come up.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress

from regretproof.language.latex.open_symbols import GUESSED
from regretproof.logic.ranges import shifted_by
from regretproof.logic.terms import Range, SortError, Term, fresh, quantified, quantifiers, substitute, var
from regretproof.prover.numeric.clauses import offset
from regretproof.prover.proofreading.shapes import head_of
from regretproof.prover.wide.places import bearing_on, symbols_in

_ROUNDS = frozenset("st")  # an equation for a sequence at such an index is meant for every round
_MAX_INSTANCES = 4  # of one line

Placed = tuple[Term, tuple[Range, ...]]  # a name with its indices, under the ranges around it


def is_guessed(bounds: Range) -> bool:
    return bounds[2].name.startswith(GUESSED)


def _match(pattern: Term, entry: Term, variables: Iterable[str]) -> dict[str, Term] | None:
    if pattern.name != entry.name or len(pattern.indices) != len(entry.indices):
        return None
    values: dict[str, Term] = {}
    for general, special in zip(pattern.indices, entry.indices, strict=True):
        name, step = offset(general)
        if name in variables:
            if values.setdefault(name, shifted_by(special, -step)) is not shifted_by(special, -step):
                return None
        elif general is not special:
            return None
    return values


def tidy_indices(term: Term) -> Term:
    """`t + 1 - 1` is `t`."""
    term = term.with_args(map(tidy_indices, term.args)) if term.args else term
    if term.op in ("+", "-") and term.integer and term.args[1].op == "num" and term.args[0].op in ("+", "-"):
        return shifted_by(term.args[0], int(term.args[1].value) * (1 if term.op == "+" else -1))
    return term


class GeneralLine:
    def __init__(self, formula: Term, is_definition: bool) -> None:
        ranges, self._body = quantifiers(formula)
        self._ranges = {bounds[0].name: bounds for bounds in ranges}
        head = head_of(formula)
        is_a_name = is_definition or bool(head and head.name not in self._body.args[-1].free and head.indices)
        own = {offset(index)[0] for index in head.indices} - {"", "?"} if head and is_a_name else set[str]()
        self._variables = self._ranges.keys() | (own if is_definition else own & _ROUNDS)
        self._unlimited = {name for name in self._variables if is_a_name or is_guessed(self._ranges[name])}
        entries = [entry for entry, around in symbols_in(self._body) if entry.indices and not around]
        self._patterns = [head] if head and is_definition else entries
        self._inner = [entry for entry, around in symbols_in(self._body) if entry.indices]
        steps = {(entry.name, *offset(index)) for entry in self._inner for index in entry.indices}
        self._stepped = {name for of, name, step in steps if (of, name, step + 1) in steps} & self._variables

    @property
    def is_recurrent(self) -> bool:
        return bool(self._stepped)

    def instances(self, entries: Sequence[Placed], known: Sequence[Range]) -> list[Term]:
        """At these entries. The `known` ranges are those of the claim's own indices."""
        if not self._variables:
            return []
        stepping = {entry.name for entry in self._inner}
        is_from_the_start = any(
            entry.name in stepping and not entry.indices[0].free for entry, _ in entries if entry.indices
        )
        for patterns in (self._patterns, self._inner):
            matches = [
                (values, around)
                for pattern in patterns
                for entry, around in entries
                if (values := _match(pattern, entry, self._variables))
            ]
            matches.sort(key=lambda match: -len(match[0]))
            found = [each for values, around in matches for each in self._at(values, around, known, is_from_the_start)]
            if found:
                return list(dict.fromkeys(found))[:_MAX_INSTANCES]
        return []

    def _at(
        self, values: dict[str, Term], around: tuple[Range, ...], known: Sequence[Range], is_from_the_start: bool
    ) -> Iterator[Term]:
        for name, value in values.items():
            ends = self._ranges[name][1:] if name in self._ranges else ()
            if name not in self._unlimited and (value, *ends) not in (*around, *known):
                return
            if value.random or (value.op == "num" and ends and ends[0].op == "num" and value.value < ends[0].value):
                return
        rest = [bounds for name, bounds in self._ranges.items() if name not in values]
        with suppress(SortError):
            yield self._closed(quantified(rest, self._body), values, around)
            for name in self._stepped & values.keys():  # an update is also wanted for every round up to this one
                last, others = values[name], {other: value for other, value in values.items() if other != name}
                running = around if is_from_the_start else (*around, *known)
                if last.free and all(index.name not in last.free for index, _, _ in running) and name in self._ranges:
                    index = var(fresh(name, self._body.free - {name} | last.free), integer=True)
                    whole = quantified(rest, self._body).replacing(self._ranges[name][0], index)
                    yield self._closed(quantified([(index, self._ranges[name][1], last)], whole), others, around)

    @staticmethod
    def _closed(formula: Term, values: dict[str, Term], around: tuple[Range, ...]) -> Term:
        """Only the variables that the match brought in are bound. Another of the same name is the line's own."""
        ranges = bearing_on(frozenset[str]().union(*[value.free for value in values.values()]), around)
        if any(index.name in formula.free - values.keys() for index, _, _ in ranges):
            raise SortError("a free letter of the line would be captured")
        return quantified(ranges, tidy_indices(substitute(formula, values)))


def taken_for(
    claim: Term, known: Sequence[Range], definitions: Sequence[Term], facts: Sequence[Term]
) -> dict[Term, list[Term]]:
    """For each line, the forms in which the claim may use it. With no instance, that is the line itself."""
    entries = list(dict.fromkeys(symbols_in(claim)))
    lines = {line: GeneralLine(line, line in definitions) for line in (*facts, *definitions)}
    taken = {line: general.instances(entries, known) for line, general in lines.items()}
    # What those bring in may be the subject of another line.
    brought = [each for line in lines for form in taken[line] or [line] for each in _free_entries(form, line)]
    for line, general in lines.items():
        if not taken[line] or (line in definitions and not general.is_recurrent):
            taken[line] = general.instances(list(dict.fromkeys([*entries, *brought])), known)
    return {line: forms or [line] for line, forms in taken.items()}


def _free_entries(form: Term, line: Term) -> Iterator[Placed]:
    return (each for each in symbols_in(form) if not any(map(is_guessed, each[1])) and each[0] is not head_of(line))
