"""One chain of the text read into drafts, one for each relation sign. Their names have no sorts yet."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace

from regretproof.errors import InputError
from regretproof.language.latex import chance
from regretproof.language.latex.cursor import Tokens, is_wrapped, outside, split, texts
from regretproof.language.latex.dots import DOTS, TRANSPOSED, UNCLEAR
from regretproof.language.latex.grammar import Reader
from regretproof.language.latex.open_symbols import OpenSymbols, has_unread_parts, named_term, parts_of, without_marks
from regretproof.language.latex.passages import Passage
from regretproof.language.latex.ranges import limits
from regretproof.language.latex.relations import link
from regretproof.language.latex.roles import LineRoles, PartPlayed
from regretproof.language.latex.sorts import stem
from regretproof.language.latex.stand_ins import proposition
from regretproof.language.latex.symbols import Span
from regretproof.language.latex.tidy import GAP, RELATIONS
from regretproof.language.latex.tokens import Token, source
from regretproof.language.latex.usage import letter_of
from regretproof.logic.terms import Lambda, SortError, Term, app, conjunction, implies, subterms, var, within
from regretproof.prover.derivation.steps import composed
from regretproof.prover.proofreading.lines import TextPlace, WrittenLine

_MAX_SHOWN = 500  # tokens of a line that cannot be read
# Whatever goes wrong with one formula costs only that formula.
FAULTS = (InputError, SortError, LookupError, ValueError, RecursionError)


@dataclass
class DraftLine:
    line: WrittenLine
    passage: Passage
    order: int  # of its relation sign
    part: PartPlayed = field(default_factory=lambda: PartPlayed("claim"))
    ranges: dict[str, Span] = field(default_factory=dict)  # those that are written for its free indices
    name: Term | None = None  # what stands for a definition or a supposition whose sorts do not fit

    @property
    def formulas(self) -> list[Term]:
        return [self.line.formula] if self.line.formula else []


def place_of(sign: Token, tokens: Tokens) -> TextPlace:
    numbers = [token.line for token in tokens if token.file == sign.file] or [sign.line]
    return TextPlace(sign.line, sign.column, min(numbers), max(numbers), sign.file)


def _without_dots(sides: list[Tokens], signs: list[Token]) -> tuple[list[Tokens], list[Token]]:
    """`a \\le \\dots \\le b` compares a with b."""
    for place in reversed(range(1, len(sides) - 1)):
        if set(texts(sides[place])) <= {r"\dots", GAP}:
            del sides[place], signs[place - (signs[place - 1].text == "=")]
    return sides, signs


class ChainReader:
    def __init__(self, symbols: OpenSymbols, roles: LineRoles) -> None:
        self._symbols, self._roles = symbols, roles
        self._ends: dict[str, int] = {}  # where the formula of a function lapses, if an example or a proof gave it

    def drafts(self, passage: Passage) -> list[DraftLine]:
        for name in [name for name, end in self._ends.items() if end <= passage.place.order]:
            del self._ends[name], self._symbols.formulas[name]
        sides, signs = _without_dots(*split(passage.tokens, RELATIONS))
        if passage.fault or not signs:
            return [self._without_a_known_sign(passage)]
        self._symbols.given = frozenset(map(letter_of, texts(sides[0])))
        proviso, ranges = self._conditions(passage)
        drafts = []
        for place, sign in enumerate(signs):
            tokens = [*sides[place], sign, *sides[place + 1]]
            line = WrittenLine(place_of(sign, tokens), source(tokens[:_MAX_SHOWN]), None, is_link=place > 0)
            draft = DraftLine(replace(line, is_worded=passage.worded), passage, sign.order, ranges=ranges)
            try:
                self._read(draft, sides[place], sign, sides[place + 1], place == len(signs) - 1)
            except FAULTS as error:
                self._name_or_report(draft, sides[place], sign, sides[place + 1], str(error))
            drafts.append(draft)
        links = [formula for draft in drafts for formula in draft.formulas]
        for count, draft in enumerate(drafts[1:] if len(links) == len(drafts) else (), 2):
            draft.line = replace(draft.line, ends=composed(links[:count]))
        for draft in drafts:
            draft.line = _under(proviso, draft.line)
        return drafts

    def _without_a_known_sign(self, passage: Passage) -> DraftLine:
        sign, tokens = passage.place, passage.tokens
        fault = passage.fault or str(sign.error("a bracket is not closed, or a relation sign is unknown"))
        line = WrittenLine(place_of(sign, tokens), source(tokens[:_MAX_SHOWN]), None, fault=fault)
        if tokens and self._roles.introduces(passage, sign, None):
            with suppress(*FAULTS):
                formula = proposition(Reader(self._symbols, sign), tokens)
                line = replace(line, formula=formula, role="supposition", fault="")
        return DraftLine(line, passage, sign.order)

    def _conditions(self, passage: Passage) -> tuple[Term, dict[str, Span]]:
        """What follows a chain, as in "for all t in [n]" or "if x <= 1"."""
        provisos, ranges = [], dict[str, Span]()
        for each in passage.conditions:
            if written := self._ranges(each.tokens):
                ranges |= written
                continue
            with suppress(*FAULTS):
                # To which set a letter belongs seldom matters, and would keep the line from being used.
                proviso = chance.event(Reader(self._symbols, each.place), each.tokens)
                provisos += [] if has_unread_parts(proviso) and r"\in" in texts(each.tokens) else [proviso]
        return conjunction(provisos), ranges

    def _ranges(self, tokens: Tokens) -> dict[str, Span]:
        """Of `t = 1, \\dots, T` or `i \\in [N]`."""
        with suppress(*FAULTS):
            reader = Reader(self._symbols, tokens[0])
            written = limits(reader, tokens, None, tokens[0])
            found = {each.name: (each.first, each.last) for each in written if each.first and each.last}
            are_indices = all(map(self._symbols.is_index, found)) or r"\dots" in texts(tokens)
            if len(found) == len(written) and are_indices and not reader.sets:
                for name, ends in found.items():
                    self._symbols.note_range(name, *ends)
                return found
        return {}

    def _read(self, draft: DraftLine, left: Tokens, sign: Token, right: Tokens, is_last: bool) -> None:
        line, passage, reader = draft.line, draft.passage, Reader(self._symbols, sign)
        if not line.is_link and is_last and sign.text in ("=", r"\in") and (ranges := self._ranges(passage.tokens)):
            formula = conjunction(within(var(name), *ends) for name, ends in ranges.items())
            draft.line, draft.part = replace(line, formula=formula, role="supposition"), PartPlayed("supposition")
            return
        head = None if line.is_link else self._function(passage, left, sign, right) or self._event(left, sign, right)
        formula = head or link(reader, left, sign, right)
        if DOTS in subterms(formula):
            raise sign.error(UNCLEAR)
        draft.part = part = self._roles.of(passage, sign, formula, not line.is_link, is_last)
        doubt = part.doubt
        if part.role == "definition":
            formula = self._as_a_definition(formula, sign)
        if reader.is_abstract or len(reader.sets) > 1:
            doubt = "a set, an event or a law in it is known only by its name"
        if part.standing == "unmarked" and formula.op == "=" and self._is_a_known_call(left):
            doubt = "it may give the function a new formula"
        if any(token.is_mended for token in (*left, *right)):
            doubt = "its brackets do not match"
        is_a_claim = part.role in ("claim", "result")
        others = dict.fromkeys(self._other_readings(left, sign, right) if is_a_claim else ())
        draft.line = replace(
            line,
            formula=formula,
            role=part.role,
            doubt=doubt,
            standing=part.standing,
            has_worded_grounds=part.has_worded_grounds,
            others=tuple(others.keys() - {formula}),
        )
        if not is_a_claim:
            with suppress(*FAULTS):
                draft.name = proposition(reader, [*left, sign, *right])

    def _is_a_known_call(self, side: Tokens) -> bool:
        """Such a call is read as the function's formula."""
        letters = {stem(name) for name in self._symbols.formulas}
        return texts(side[-1:]) == [")"] and letter_of(side[0].text) in letters and not any(outside(side, ("+", "-")))

    def _name_or_report(self, draft: DraftLine, left: Tokens, sign: Token, right: Tokens, fault: str) -> None:
        """What claims nothing need not be understood."""
        reader, head = Reader(self._symbols, sign), None
        draft.line = replace(draft.line, fault=without_marks(fault))
        is_a_list = is_wrapped(right, ("(", "[")) and any(outside(right[1:-1], ","))
        with suppress(*FAULTS):
            head = reader.read(left)
        is_a_declaration = sign.text == r"\in" and draft.passage.inline
        if (is_a_declaration or draft.passage.supposed or not draft.line.is_link) and self._roles.introduces(
            draft.passage, sign, head, is_a_list
        ):
            with suppress(*FAULTS):
                draft.name = formula = proposition(reader, [*left, sign, *right])
                if head is not None and head.name and sign.text == r"\sim":
                    self._symbols.drawn.add(head.name)
                draft.line = replace(draft.line, formula=formula, role="supposition", fault="")

    def _other_readings(self, left: Tokens, sign: Token, right: Tokens) -> Iterator[Term]:
        contrary, long_sums = Reader(self._symbols, sign, contrary=True), Reader(self._symbols, sign)
        long_sums.long_sums = True
        has_a_sum = not {r"\sum", r"\max", r"\min", r"\prod"}.isdisjoint(texts([*left, *right]))
        for reader in (contrary, long_sums) if has_a_sum else (contrary,):
            with suppress(*FAULTS):
                yield link(reader, left, sign, right)

    def _function(self, passage: Passage, left: Tokens, sign: Token, right: Tokens) -> Term | None:
        """`f(x) = ...` where each argument is a letter that the right side uses as a number."""
        if sign.text not in ("=", ":=") or texts(left[-1:]) != [")"] or any(outside(left, ",")):
            return None
        reader, known = Reader(self._symbols, sign), self._symbols.formulas
        reader.is_defining, self._symbols.formulas = sign.text == ":=" or not self._symbols.usage.stepped, {}
        try:
            head = reader.read(left)
        finally:
            reader.is_defining, self._symbols.formulas = False, known
        base, indices, points = parts_of(head)
        letters = {each.name for each in head.args if each.op == "var"}
        if not points or len(letters) < len(head.args) or base.endswith("′") or base.startswith("∇"):
            return None
        is_known = head.name in known and sign.text == "=" and not self._roles.may_redefine(passage)
        if is_known or any(self._symbols.is_index(each.name) for each in points):
            return None
        body = reader.read(right)
        return app("=", head, body) if body.free >= {each.name for each in points} else None

    def _event(self, left: Tokens, sign: Token, right: Tokens) -> Term | None:
        """In `G = \\{X > 0\\}`, the name stands for the indicator."""
        reader = Reader(self._symbols, sign)
        indicator = chance.indicator_of(reader, right) if sign.text in ("=", ":=") else None
        if indicator is None:
            return None
        name = reader.read(left)
        self._symbols.events.add(name.name)
        return app("=", name, indicator) if name.name else None

    def _as_a_definition(self, formula: Term, sign: Token) -> Term:
        """From `f(x) = ...` on, each call of f is its formula. The left side of `w = w + x` is a new w."""
        if formula.op != "=":
            return formula
        head, body = formula.args[::-1] if sign.text == "=:" else formula.args
        base, indices, points = parts_of(head)
        if head.name and head in subterms(body):
            return app("=", named_term(f"{base}_next", indices, points), body)
        letters = {each.name for each in head.args if each.op == "var"}
        is_general = points and len(letters) == len(head.args) and body.free >= {each.name for each in points}
        is_clear = not has_unread_parts(body) and TRANSPOSED not in body.free
        if is_general and is_clear and head.name not in body.free and not base.endswith("′"):
            self._symbols.formulas[head.name] = Lambda(tuple(var(each.name) for each in head.args), body)
            self._ends.pop(head.name, None)
            if end := self._roles.end_of_block(sign.order) or self._roles.end_of_example(sign.order):
                self._ends[head.name] = end
        return app("=", head, body)


def _under(proviso: Term, line: WrittenLine) -> WrittenLine:
    if line.formula is None or line.role == "definition" and line.formula.free.isdisjoint(proviso.free):
        return line
    others, ends = tuple(implies(proviso, other) for other in line.others), line.ends and implies(proviso, line.ends)
    return replace(line, formula=implies(proviso, line.formula), others=others, ends=ends)
