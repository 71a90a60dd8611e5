"""The ranges that a section leaves off, going by those that it writes."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Sequence

from regretproof.language.latex.open_symbols import GUESSED, OpenSymbols, parts_of
from regretproof.language.latex.symbols import Slot, Span
from regretproof.logic.terms import BINDERS, ONE, ZERO, Term, app, subterms, transform, var

_USUAL_ENDS = {"t": "Tn", "s": "Tn", "i": "NnmKd", "j": "NnmKd", "k": "Kn", "a": "K"}


def _slots(letter: str, body: Term) -> list[Slot]:
    entries = [(part.name, parts_of(part).indices) for part in subterms(body) if part.op == "at"]
    return [(name, place) for name, indices in entries for place, each in enumerate(indices) if _letter(each) == letter]


def _letter(index: Term) -> str:
    """Of `t` or `t + 1`."""
    index = index.args[0] if index.op in ("+", "-") and not index.args[1].free else index
    return index.name if index.op == "var" else ""


class Horizons:
    def __init__(self, symbols: OpenSymbols, formulas: Sequence[Term]) -> None:
        self._by_letter, self._ends = symbols.ranges, symbols.usage.ends
        self._by_slot: dict[Slot, Counter[Span]] = defaultdict(Counter)
        self._letters: dict[Slot, set[str]] = defaultdict(set)
        self._from_zero: set[Slot] = set()  # the sequences that have an entry 0
        self._running = symbols.usage.summed | symbols.usage.stepped
        for part in subterms(*formulas):
            if part.op in BINDERS and part.ends in self._by_letter.get(part.index.name, ()):
                for slot in _slots(part.index.name, part.body):
                    self._by_slot[slot][part.ends] += 1
            for place, index in enumerate(parts_of(part).indices):
                self._letters[part.name, place].add(_letter(index))
                self._from_zero |= {(part.name, place)} if index is ZERO else set()

    def span(self, letter: str, body: Term) -> Span:
        """What the entries that the letter indexes are summed over says more than the letter does."""
        slots, own = _slots(letter, body), self._by_letter.get(letter, Counter())
        by_slot = sum((self._by_slot.get(slot, Counter()) for slot in slots), Counter[Span]())
        alike = {other for slot in slots for other in self._letters[slot]} - {""}
        borrowed = sum((self._by_letter.get(other, Counter()) for other in sorted(alike)), Counter[Span]())
        for spans in (by_slot & own, by_slot, own, borrowed):
            if options := [span for span in spans if letter not in span[1].free]:
                return max(options, key=lambda span: (span[1].op == "var", span[0] is ONE, spans[span]))
        ends = sorted((alike - self._running) & set("THNKMn"))
        ends += [end for end in _USUAL_ENDS.get(letter, "") if end in self._ends]
        goes_forward = var(letter) + 1 in subterms(body) and var(letter) - 1 not in subterms(body)
        first = ZERO if goes_forward and not self._from_zero.isdisjoint(slots) else ONE
        return first, var(ends[0] if ends else GUESSED + min(alike & self._running, default=letter), integer=True)

    def filled(self, formula: Term) -> Term:
        def with_ends(part: Term) -> Term:
            if part.op == "family" and part.domain.args[1].name.startswith(GUESSED):
                return part.with_args((part.index, app("span", *self.span(part.index.name, part.body)), part.body))
            if part.op not in BINDERS or not part.last.name.startswith(GUESSED):
                return part
            first, last = self.span(part.index.name, part.body)
            return part.with_args((part.index, first if part.first is ONE else part.first, last, part.body))

        return transform(formula, with_ends) if any(name.startswith(GUESSED) for name in formula.free) else formula
