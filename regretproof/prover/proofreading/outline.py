"""A text read into lines: each relation sign with its formula and the part that it plays."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace

from regretproof.errors import InputError
from regretproof.language.latex.cursor import Tokens, split, texts
from regretproof.language.latex.dots import DOTS, UNCLEAR
from regretproof.language.latex.grammar import Reader
from regretproof.language.latex.macros import Include
from regretproof.language.latex.manuscript import cut_manuscript
from regretproof.language.latex.open_symbols import OpenSymbols
from regretproof.language.latex.passages import Passage, is_simple
from regretproof.language.latex.ranges import limits
from regretproof.language.latex.relations import condition, link
from regretproof.language.latex.sorts import Sorts
from regretproof.language.latex.symbols import used_as_index
from regretproof.language.latex.tidy import DEFINES, RELATIONS
from regretproof.language.latex.tokens import Token, source
from regretproof.language.latex.usage import Usage
from regretproof.logic.terms import Lambda, SortError, Term, conjunction, implies, quantified, subterms, var
from regretproof.logic.wide_operators import ORDERS
from regretproof.prover.derivation.steps import composed
from regretproof.prover.proofreading.lines import LineRole, TextPlace, WrittenLine

_MAX_SHOWN = 500  # tokens of a line that cannot be read
_HEADING = re.compile(
    r"^\s*(#+ |\\(chapter|(sub)*section)\b|\\begin\{(theorem|thm|lemma|prop\w*|cor\w*|claim|problem|exercise)\*?\})"
)


@dataclass
class _Draft:
    """A line before the sorts of the names are known."""

    line: WrittenLine
    ranges: dict[str, tuple[Term, Term]] = field(default_factory=dict)  # of its free indices

    def closed(self, formula: Term) -> Term:
        ranges = [(var(name, integer=True), *ends) for name, ends in self.ranges.items() if name in formula.free]
        ranges.sort(key=lambda bounds: not self.ranges.keys().isdisjoint(bounds[1].free | bounds[2].free))
        return quantified(ranges, formula)


def outline(text: str, include: Include | None = None) -> list[WrittenLine]:
    passages = [each for each in cut_manuscript(text, include).passages if not each.worded]
    usage = Usage(each.tokens for passage in passages for each in (passage, *passage.conditions))
    headings = [number for number, line in enumerate(text.splitlines(), 1) if _HEADING.match(line)]
    reading = _Reading(OpenSymbols(usage))
    drafts = [draft for passage in passages for draft in reading.of(passage)]
    sorts = Sorts([draft.closed(draft.line.formula) for draft in drafts if draft.line.formula])
    lines = [_finished(draft, sorts) for draft in drafts]
    return [replace(line, section=bisect_right(headings, line.place.line)) for line in lines]


def _place(sign: Token, tokens: Tokens) -> TextPlace:
    numbers = [token.line for token in tokens] or [sign.line]
    return TextPlace(sign.line, sign.column, min(numbers), max(numbers), sign.file)


class _Reading:
    def __init__(self, symbols: OpenSymbols) -> None:
        self._symbols = symbols
        self._seen: set[str] = set()  # the names in the lines so far
        self._defined: set[str] = set()

    def of(self, passage: Passage) -> list[_Draft]:
        sides, signs = split(passage.tokens, RELATIONS)
        if passage.fault or not signs:
            fault = passage.fault or str(passage.place.error("a bracket is not closed, or a relation sign is unknown"))
            where = _place(passage.place, passage.tokens)
            return [_Draft(WrittenLine(where, source(passage.tokens[:_MAX_SHOWN]), None, fault=fault))]
        proviso, ranges = self._conditions(passage)
        drafts, links = [], []
        for place, sign in enumerate(signs):
            tokens = [*sides[place], sign, *sides[place + 1]]
            line = WrittenLine(_place(sign, tokens), source(tokens[:_MAX_SHOWN]), None, is_link=place > 0)
            try:
                line = self._read(line, passage, sides[place], sign, sides[place + 1])
                links.append(line.formula)
            except (InputError, SortError) as error:
                line = replace(line, fault=str(error))
            if place and place == len(signs) - 1 and len(links) == len(signs):
                line = replace(line, ends=composed(list(filter(None, links))))
            drafts.append(self._under(line, proviso, ranges))
        return drafts

    def _conditions(self, passage: Passage) -> tuple[Term, dict[str, tuple[Term, Term]]]:
        """What follows a chain, as in "for all t in [n]" or "if x <= 1"."""
        provisos, ranges = [], dict[str, tuple[Term, Term]]()
        for each in passage.conditions:
            reader = Reader(self._symbols, each.place)
            with suppress(InputError):
                written = limits(reader, each.tokens, None, each.place)
                if all(one.first and one.last and one.name in self._symbols.usage.indices for one in written):
                    ranges |= {one.name: (one.first, one.last) for one in written if one.first and one.last}
                    continue
            with suppress(InputError, SortError):
                provisos.append(condition(reader, each.tokens))
        return conjunction(provisos), ranges

    def _under(self, line: WrittenLine, proviso: Term, written: dict[str, tuple[Term, Term]]) -> _Draft:
        if line.formula is None:
            return _Draft(line)
        usage = self._symbols.usage
        general = (usage.summed | usage.stepped) - usage.ends
        free = sorted(line.formula.free & (general & used_as_index(line.formula) | written.keys()))
        ranges = {name: written.get(name) or self._symbols.spans(name, line.formula)[0] for name in free}
        ranges = {name: ends for name, ends in ranges.items() if name not in ends[0].free | ends[1].free}
        is_bound = line.role == "supposition" and any(side.name in ranges for side in line.formula.args)
        others = tuple(implies(proviso, other) for other in line.others)
        line = replace(line, formula=implies(proviso, line.formula), others=others)
        return _Draft(replace(line, ends=line.ends and implies(proviso, line.ends)), {} if is_bound else ranges)

    def _read(self, line: WrittenLine, passage: Passage, left: Tokens, sign: Token, right: Tokens) -> WrittenLine:
        is_head = not line.is_link and sign.text in ("=", ":=")
        if is_head and (equation := self._defines_a_function(left, sign, right)):
            return replace(line, formula=equation, role="definition")
        reader = Reader(self._symbols, sign)
        formula = link(reader, left, sign, right)
        if DOTS in subterms(formula):
            raise sign.error(UNCLEAR)
        role = self._role(formula, passage, sign, is_head)
        self._seen |= formula.free
        doubt = passage.doubt
        if reader.is_abstract or not formula.free.isdisjoint(self._symbols.opaque):
            doubt = "part of it is read only as a name"
        others = tuple(other for other in self._other_readings(left, sign, right) if other is not formula)
        return replace(line, formula=formula, role=role, doubt=doubt, others=others)

    def _other_readings(self, left: Tokens, sign: Token, right: Tokens) -> Iterator[Term]:
        contrary, long_sums = Reader(self._symbols, sign, contrary=True), Reader(self._symbols, sign)
        long_sums.long_sums = True
        for reader in (contrary, long_sums):
            with suppress(InputError, SortError):
                yield link(reader, left, sign, right)

    def _defines_a_function(self, left: Tokens, sign: Token, right: Tokens) -> Term | None:
        """From `f(x) = ...` on, each call of f is its formula."""
        reader = Reader(self._symbols, sign)
        head = reader.read(left) if texts(left[-1:]) == [")"] and "," not in texts(split(left, "(")[0][0]) else None
        if head is None or reader.last_call is None or not head.name.startswith(reader.last_call[0]):
            return None
        name, indices, points = reader.last_call
        formals, body = (*indices, *points), reader.read(right)
        are_letters = all(each.op == "var" for each in formals) and len({each.name for each in formals}) == len(formals)
        if not are_letters or not body.free >= {point.name for point in points} or name.endswith("'"):
            return None
        self._symbols.formulas[name, len(indices), len(points)] = Lambda(
            tuple(var(each.name) for each in formals), body
        )
        return Term("=", (head, body))

    def _role(self, formula: Term, passage: Passage, sign: Token, is_head: bool) -> LineRole:
        if any(part.op in ORDERS for part in subterms(formula)):
            return "claim"
        if sign.text in DEFINES:
            return "definition"
        if formula.op == "=" and is_head and not passage.announced:
            left, right = formula.args
            is_first = left.name and left.name not in self._seen and left.name[0].isalpha()
            is_an_update = left.op == "at" and left.name in right.free and left.name not in self._defined
            if is_first or is_an_update or (passage.defining and left.name):
                self._defined |= {left.name} if is_an_update else set()
                return "definition"
        is_new = (
            is_simple(passage.tokens) and (sign.text == r"\in" or not formula.free <= self._seen) and passage.inline
        )
        if passage.supposed or (passage.defining and passage.inline) or (is_new and len(formula.free) < 3):
            return "supposition"
        return "result" if passage.announced else "claim"


def _finished(draft: _Draft, sorts: Sorts) -> WrittenLine:
    line = draft.line

    def finished(formula: Term) -> Term:
        return sorts.declared(sorts.sorted(draft.closed(formula)))

    def those_that_fit(formulas: Sequence[Term]) -> Iterator[Term]:
        for formula in formulas:
            with suppress(InputError, SortError):
                yield finished(formula)

    try:
        formula = line.formula and finished(line.formula)
    except (InputError, SortError) as error:
        return replace(line, formula=None, others=(), ends=None, fault=f"line {line.place.line}: {error}")
    ends = next(those_that_fit([line.ends] if line.ends else []), None)
    return replace(line, formula=formula, others=tuple(those_that_fit(line.others)), ends=ends)
