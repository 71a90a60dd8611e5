"""What a problem says about its symbols, which settles how a formula is read."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterable
from copy import copy

from regretproof.language.plain.declare import check_names
from regretproof.logic.printer import plain
from regretproof.logic.terms import BINDERS, Lambda, Term, subterms

Span = tuple[Term, Term]  # first and last index
Slot = tuple[str, int]  # a sequence, and the place of one of its indices


class Symbols:
    """The names in `terms`, with the indices and ranges that they take there. `names` adds more scalars."""

    def __init__(self, terms: Iterable[Term], ints: Collection[str] = (), names: Collection[str] = ()) -> None:
        terms = list(terms)
        self.arities = dict.fromkeys([*ints, *names], 0) | check_names(terms)
        self.ints = {*ints, *[part.name for term in terms for part in subterms(term) if _is_free_integer(part, term)]}
        self.definitions: dict[str, Lambda] = {}  # the student's own
        self.labels: dict[str, list[str]] = {}  # the sequences in the brackets of a definition such as H(p)
        self.written: dict[str, Span] = {}  # the last range that the student wrote for each index
        self._spans: dict[str | Slot, dict[Span, bool]] = defaultdict(dict)  # true where a big operator has it
        self._marks: dict[Slot, set[str]] = defaultdict(set)  # the names met in a slot or at the ends of its range
        self._shapes = {plain(part) for part in subterms(*terms) if part.size < 40}
        self.has_base_two = any(part.op == "log2" for part in subterms(*terms))
        self._divisors = {plain(part.args[1]) for part in subterms(*terms) if part.op == "/"}
        for term in terms:
            self._learn(term, {})
        for name in set(ints) - {free for term in terms for free in term.free}:
            if name in self._spans:  # listed as an integer, but only ever an index
                del self.arities[name]

    def _learn(self, term: Term, bound: dict[str, tuple[Span, bool]]) -> None:
        if term.op in BINDERS:
            bound = {**bound, term.index.name: (term.ends, term.op != "forall")}
            self._note(term.index.name, *bound[term.index.name], bound)
            self._learn(term.body, bound)
            return
        for place, arg in enumerate(term.args):
            if term.op == "at":
                self._marks[term.name, place] |= arg.free
                if arg.op == "var" and arg.name in bound:
                    span, summed = bound[arg.name]
                    self._marks[term.name, place] |= span[1].free
                    self._note((term.name, place), span, summed, bound)
            self._learn(arg, bound)

    def _note(self, key: str | Slot, span: Span, summed: bool, bound: Collection[str]) -> None:
        if (span[0].free | span[1].free).isdisjoint(bound):
            self._spans[key][span] = summed or self._spans[key].get(span, False)

    def define(self, name: str, meaning: Lambda) -> None:
        self.definitions[name] = meaning
        self.arities[name] = len(meaning.indices)
        for place, index in enumerate(meaning.indices):
            self._marks[name, place] = {index.name}

    def forget(self, name: str) -> None:
        if self.definitions.pop(name, None):
            del self.arities[name]

    def fork(self) -> Symbols:
        """A copy whose new definitions do not reach this one."""
        fork = copy(self)
        fork.arities, fork.ints, fork.definitions = dict(self.arities), set(self.ints), dict(self.definitions)
        fork.labels, fork.written, fork._marks = dict(self.labels), dict(self.written), self._marks.copy()
        return fork

    def spelled(self, *spellings: str) -> str | None:
        """The declared name that is one of these, underscores apart: L_star and Lstar are both L^*."""
        wanted = {spelling.replace("_", "") for spelling in spellings}
        exact = [spelling for spelling in spellings if spelling in self.arities]
        return next(iter(exact or (name for name in self.arities if name.replace("_", "") in wanted)), None)

    def mentions(self, term: Term) -> bool:
        return plain(term) in self._shapes

    def divides_by(self, term: Term) -> bool:
        return plain(term) in self._divisors

    def is_index(self, name: str) -> bool:
        return name not in self.arities and (name in self.written or bool(self._spans.get(name)))

    def fits(self, slot: Slot, names: Collection[str]) -> bool:
        return not self._marks[slot].isdisjoint(names)

    def slot_spans(self, slot: Slot) -> set[Span]:
        return set(self._spans.get(slot, ()))

    def spans(self, index: str, body: Term) -> list[Span]:
        """The ranges that `index` may have in `body`, where none is written. One means that it is settled."""
        by_name = self._spans.get(index, {})
        by_slot: dict[Span, bool] = {}
        for entry in subterms(body):
            for place, arg in enumerate(entry.args if entry.op == "at" else ()):
                if arg.name == index:
                    for span, summed in self._spans.get((entry.name, place), {}).items():
                        by_slot[span] = summed or by_slot.get(span, False)
        found = {span: summed or by_name[span] for span, summed in by_slot.items() if span in by_name}
        found = found or by_slot or by_name
        if not found and index in self.written:
            return [self.written[index]]
        return [span for span, summed in found.items() if summed] or list(found)


def used_as_index(term: Term) -> set[str]:
    """The names that stand in an index or at the end of a range."""
    entries = [part.args for part in subterms(term) if part.op == "at"]
    ends = [part.ends for part in subterms(term) if part.op in BINDERS]
    return {name for args in entries + ends for arg in args for name in arg.free}


def _is_free_integer(part: Term, whole: Term) -> bool:
    return part.integer and part.name in whole.free
