"""A text read into lines: each relation sign with its formula and the part that it plays.

The text is read a stretch at a time, since a letter may mean something else in the next section.
"""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import accumulate, groupby
from math import inf

from regretproof.language.latex.cursor import texts
from regretproof.language.latex.horizons import Horizons
from regretproof.language.latex.layout import DocumentLayout
from regretproof.language.latex.macros import Include
from regretproof.language.latex.manuscript import cut_manuscript
from regretproof.language.latex.open_symbols import OpenSymbols, has_unread_parts, index_names, without_marks
from regretproof.language.latex.passages import Passage
from regretproof.language.latex.roles import LineRoles, PartPlayed
from regretproof.language.latex.sorted_terms import Spellings, sorted_formula
from regretproof.language.latex.sorts import Sorts
from regretproof.language.latex.tokens import source
from regretproof.language.latex.usage import Usage
from regretproof.logic.terms import Term, app, core_of, quantified, var
from regretproof.prover.proofreading.conditions import is_a_rate
from regretproof.prover.proofreading.distributions import coefficients, introduces_a_family
from regretproof.prover.proofreading.laws import StatedLaws
from regretproof.prover.proofreading.lines import WrittenLine
from regretproof.prover.proofreading.links import FAULTS, ChainReader, DraftLine, place_of
from regretproof.prover.proofreading.shapes import head_of
from regretproof.prover.proofreading.worded_facts import WordedFacts

_SHORT, _LONG, _LONGEST = 12, 60, 200  # the chains after which a heading, a block, or anything starts a new stretch
_LATEST_DEFINITION = 25  # lines after the first use of its name
_NEAR = 300  # the tokens between a reference and a chain that uses it


def outline(text: str, include: Include | None = None) -> list[WrittenLine]:
    layout, passages, mentions = cut_manuscript(text, include)
    reading = _TextReading(layout)
    drafts = [draft for stretch in _stretches(passages, mentions, layout) for draft in reading.of(*stretch)]
    return _linked(drafts, layout)


def _stretches(
    passages: Sequence[Passage], mentions: Sequence[Passage], layout: DocumentLayout
) -> Iterator[tuple[list[Passage], list[Passage]]]:
    starts, count = [0], 0
    for before, passage in zip(passages, passages[1:], strict=False):
        count, last = count + 1, before.place.order
        marks = layout.headings if count < _LONG else layout.blocks
        start = layout.next_of(marks, last) if count < _LONGEST else last + 1
        if count >= _SHORT and start <= passage.place.order:
            starts, count = [*starts, start], 0
    groups: list[tuple[list[Passage], list[Passage]]] = [([], []) for _ in starts]
    for kind, found in enumerate((passages, mentions)):
        for passage in found:
            groups[bisect_right(starts, passage.place.order) - 1][kind].append(passage)
    yield from groups


class _TextReading:
    """What one stretch hands on to the next."""

    def __init__(self, layout: DocumentLayout) -> None:
        self._layout, self._roles, self._spellings = layout, LineRoles(layout), Spellings()
        self._classes: dict[str, dict[str, Term]] = {}
        self._sorts: Sorts | None = None
        self._laws = StatedLaws()

    def of(self, passages: list[Passage], mentions: list[Passage]) -> list[DraftLine]:
        chains = [each.tokens for passage in passages for each in (passage, *passage.conditions)]
        chains += [mention.tokens for mention in mentions if r"\dots" in texts(mention.tokens)]
        symbols = OpenSymbols(Usage(chains))
        self._roles.names.start_a_section()
        drafts = list(self._drafts(symbols, passages, mentions))
        self._laws.learn(drafts, [*passages, *mentions], self._layout.blocks)
        drafts = list(self._with_instances(drafts))
        horizons = Horizons(symbols, [formula for draft in drafts for formula in draft.formulas])
        pinned: dict[str, int] = {}  # each index that a case is about, with the place where that case ends
        for draft in drafts:
            self._close(draft, symbols, horizons, pinned)
        formulas = [formula for draft in drafts for formula in draft.formulas]
        self._sorts = sorts = Sorts(formulas, symbols.bold, symbols.drawn, self._sorts)
        sorts.random -= coefficients(formulas, symbols.drawn)
        for draft in drafts:
            draft.line = self._sorted(draft, sorts)
        return [draft for draft in drafts if draft.line.formula or not draft.line.is_worded]

    def _drafts(self, symbols: OpenSymbols, passages: list[Passage], mentions: list[Passage]) -> Iterator[DraftLine]:
        reader, facts = ChainReader(symbols, self._roles), WordedFacts(symbols, self._classes)
        lone, case = set(map(id, mentions)), None
        for passage in sorted([*passages, *mentions], key=lambda each: each.place.order):
            order = passage.place.order
            if id(passage) in lone:
                term = facts.term_of(passage)
                if term is not None and term.name:
                    self._roles.names.note_mention(passage, term)
                    if introduces_a_family(passage, term):
                        fresh = _worded(app("=", term, term), passage, order, None)
                        yield replace(fresh, line=replace(fresh.line, is_an_introduction=True))
                yield from (_worded(fact, passage, order, None) for fact in facts.said_of(passage, term))
                continue
            if passage.worded:  # "let $a$ be ..." is taken in. A claim in words is left alone
                yield from (draft for draft in reader.drafts(passage) if draft.line.role == "definition")
                continue
            if case and (passage.otherwise or passage.rejoins or passage.general):
                case.part = case.part._replace(ends_at=min(order, case.part.ends_at or order))
                if passage.otherwise and not passage.supposed and case.line.formula:
                    end = self._layout.next_of(
                        self._layout.paragraphs, passage.tokens[-1].order if passage.tokens else order
                    )
                    yield _worded(app("not", case.line.formula), passage, order, end)
                case = None
            drafts = reader.drafts(passage)
            found = [
                fact for d in drafts for formula in d.formulas for fact in facts.needed_by(formula, passage.before)
            ]
            yield from (_worded(fact, passage, order, drafts[-1].order + 1) for fact in dict.fromkeys(found))
            yield from drafts
            if passage.supposed and drafts[0].part.ends_at and not self._layout.span("statement", order):
                case = drafts[0] if len(drafts) == 1 else None

    def _with_instances(self, drafts: list[DraftLine]) -> Iterator[DraftLine]:
        """Each chain after the instances of general lines that it may need, which hold for it alone."""
        for _, group in groupby(drafts, key=lambda draft: (id(draft.passage), draft.line.is_worded)):
            chain = list(group)
            passage, start = chain[0].passage, chain[0].passage.place.order
            claims = [each for each in chain if each.line.role in ("claim", "result") and not each.line.is_worded]
            found = {fact: law.line for claim in claims for law, fact in self._laws.instances(claim, start)}
            for fact, law in found.items():
                instance = _worded(fact, passage, start, chain[-1].order + 1)
                yield replace(instance, line=replace(instance.line, place=law.place, doubt=law.doubt))
            yield from chain

    def _close(self, draft: DraftLine, symbols: OpenSymbols, horizons: Horizons, pinned: dict[str, int]) -> None:
        """A line about round t is about every round, unless the text has just said which."""
        line, usage = draft.line, symbols.usage
        if line.formula is None or line.is_an_introduction:
            return
        indices, general = index_names(line.formula), usage.summed | (usage.stepped - usage.ends)
        if line.role == "supposition" and not line.is_worded:
            is_a_case = (
                draft.part.ends_at != draft.order
                and line.formula.op != "and"
                and not has_unread_parts(line.formula)
                and not line.is_link
            )
            about = line.formula.free & general if draft.passage.inductive else line.formula.free - indices
            if is_a_case and (draft.passage.inductive or line.formula.op == "="):
                pinned |= dict.fromkeys(
                    about, draft.part.ends_at or self._layout.next_of(self._layout.blocks, draft.order)
                )
        general |= indices & set("it") if line.is_worded else set()
        is_about_letters = line.role in ("supposition", "definition")
        letters = general & (indices if is_about_letters else indices | usage.stepped)
        if line.role == "definition":  # in `y = c_t` the round is a fixed one
            letters &= (line.formula.args[-1] if line.formula.op == "implies" else line.formula).args[0].free
        letters = {name for name in letters if pinned.get(name, -1) <= draft.order} | draft.ranges.keys()

        def closed(formula: Term) -> Term:
            formula = horizons.filled(formula)
            spans = {
                name: draft.ranges.get(name) or horizons.span(name, formula) for name in sorted(letters & formula.free)
            }
            ranges = [(var(name, integer=True), *ends) for name, ends in spans.items()]
            ranges.sort(key=lambda bounds: not spans.keys().isdisjoint(bounds[1].free | bounds[2].free))
            return quantified(ranges, formula)

        ends = line.ends and closed(line.ends)
        draft.line = replace(line, formula=closed(line.formula), others=tuple(map(closed, line.others)), ends=ends)

    def _sorted(self, draft: DraftLine, sorts: Sorts) -> WrittenLine:
        """A line that does not fit the sorts of its section is read by its own."""
        line, fault = draft.line, ""

        def those_that_fit(formulas: Sequence[Term | None], sorts: Sorts) -> Iterator[Term]:
            for formula in filter(None, formulas):
                with suppress(*FAULTS):
                    yield sorted_formula(formula, sorts, self._spellings)

        if line.formula is None:
            return line
        for is_alone in (False, True):
            own = Sorts([line.formula, *line.others], (), sorts.random, None) if is_alone else sorts
            own.matrices |= sorts.matrices
            try:
                formula = sorted_formula(line.formula, own, self._spellings)
            except FAULTS as error:
                fault = fault or f"line {line.place.line}: {without_marks(str(error))}"
                continue
            doubt = line.doubt or ("a letter in it has another sort than in the lines nearby" if is_alone else "")
            others, ends = tuple(those_that_fit(line.others, own)), next(those_that_fit([line.ends], own), None)
            return replace(line, formula=formula, others=others, ends=ends, doubt=doubt)
        alone = Sorts([draft.name], (), (), None) if draft.name else sorts
        if name := next(those_that_fit([draft.name], alone), None):
            return replace(line, formula=name, role="supposition", others=(), ends=None)
        return replace(line, formula=None, others=(), ends=None, fault=fault)


def _worded(fact: Term, passage: Passage, order: int, ends_at: int | None) -> DraftLine:
    where, shown = place_of(passage.place, passage.tokens), source(passage.tokens)
    line = WrittenLine(where, shown, fact, "supposition", is_worded=True)
    return DraftLine(line, passage, order, PartPlayed("supposition", ends_at=ends_at))


def _linked(drafts: Sequence[DraftLine], layout: DocumentLayout) -> list[WrittenLine]:
    """With the places in the outline of what each line cites, and of where it holds."""
    orders, lines = list(accumulate((draft.order for draft in drafts), max)), list[WrittenLine]()
    places = [place for place, _ in layout.references]
    chain_before = 0
    for _, group in groupby(drafts, key=lambda draft: id(draft.passage)):
        chain, start = list(group), len(lines)
        low = max(chain[0].order - _NEAR, orders[start - 1] if start else 0)
        high = min(chain[-1].order + _NEAR, orders[start + len(chain)] if start + len(chain) < len(orders) else inf)
        named = [name for _, name in layout.references[bisect_left(places, low) : bisect_right(places, high)]]
        spans = [layout.labels[name] for name in named if name in layout.labels]
        cites = tuple(dict.fromkeys(place for span in spans for place in _lines_in(span, orders)))
        for draft in chain:
            ends_at = draft.part.ends_at
            until = None if ends_at is None else max(bisect_left(orders, ends_at), len(lines) + 1)
            section = bisect_right(layout.blocks, draft.order)
            since = chain_before if draft.part.looks_back else None
            if draft.line.role == "definition" and (first := _first_use(draft.line, lines, section)) is not None:
                since = first if since is None else min(since, first)
            lines.append(replace(draft.line, section=section, cites=cites, since=since, until=until))
        if any(draft.line.role in ("claim", "result") for draft in chain):
            chain_before = start
    return lines


def _first_use(definition: WrittenLine, lines: Sequence[WrittenLine], section: int) -> int | None:
    """Of an abbreviation that is explained only after it has been used."""
    formula = definition.formula
    head = head_of(formula) if formula else None
    if not (formula and head) or is_a_rate(head.name) or head.integer or core_of(formula).args[1].op == "num":
        return None
    claims = []
    for place in range(max(len(lines) - _LATEST_DEFINITION, 0), len(lines)):
        line = lines[place]
        if line.formula and head.name in line.formula.free:
            if line.role == "definition" and (head_of(line.formula) or head).name == head.name:
                return None
            claims += [place] if line.section == section and line.role == "claim" else []
    return claims[0] if claims else None


def _lines_in(span: range, orders: Sequence[int]) -> range:
    """A label on a row with no relation sign names the line that the row ends."""
    first, end = bisect_left(orders, span.start), bisect_left(orders, span.stop)
    return range(first, end) if first < end else range(max(0, first - 1), first)
