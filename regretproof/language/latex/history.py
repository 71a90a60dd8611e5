"""What a text has said of each name so far, which tells an equation that defines it from one that claims something."""

from __future__ import annotations

import re
from collections.abc import Collection

from regretproof.language.latex import phrases
from regretproof.language.latex.open_symbols import parts_of
from regretproof.language.latex.passages import Passage
from regretproof.logic.terms import Term

# A quantity that others determine. Whatever formula it then gets has to be derived.
_DERIVED = r"(the|our|its) (\w+ ){0,2}(total|number|sum|fraction|share|size|count)\b"
_IS_DESCRIBED = re.compile(rf"\W*(be|is|denotes?|counts|stands for|for) {_DERIVED}", re.I)
_DESCRIBES = re.compile(rf"\b(call|denote) {_DERIVED}[^,.]*$", re.I)


class NameHistory:
    def __init__(self, given: Collection[str]) -> None:
        self.seen = set(given)  # the names of the problem, if there is one, and of the lines so far
        self.heads: dict[Term, int] = {}  # the left side of each definition of this section, and its place
        self._equated = set(given)  # those that have been the left side of an equation
        self._explicit: set[str] = set()  # those whose last general definition is no recurrence
        self._mentioned: set[str] = set()  # in the prose, without indices
        self._described: set[str] = set()
        self._brought: frozenset[str] = frozenset()  # the names that the last chain was the first to use

    def start_a_section(self) -> None:
        self.heads.clear()

    def note_mention(self, mention: Passage, term: Term) -> None:
        base = parts_of(term).base
        self._mentioned.add(base)
        if _IS_DESCRIBED.match(mention.after) or _DESCRIBES.search(phrases.last_sentence(mention.before)):
            self._described.add(base)

    def note_line(self, formula: Term, role: str, place: int, is_first: bool) -> None:
        left = formula.args[0] if formula.op == "=" else formula
        if role == "definition":
            self.heads[left] = place
            if is_general(left):
                is_a_step = left.name in formula.args[-1].free or any(each.op == "+" for each in left.args)
                self._explicit = self._explicit - {left.name} if is_a_step else self._explicit | {left.name}
        if is_first:
            self._equated.add(left.name)
        self._brought = formula.free - self.seen | (frozenset() if is_first else self._brought)
        # A name that was only bounded, or used in a result that is still to be proved, may yet be defined.
        self.seen |= formula.free if role in ("claim", "definition") else set()

    def is_new(self, left: Term) -> bool:
        return left.name not in self.seen and left not in self.heads

    def has_no_meaning_yet(self, left: Term) -> bool:
        """It has been used, but neither an equation nor the prose has been about it."""
        return left.name not in self._equated and parts_of(left).base not in self._mentioned

    def has_no_equation(self, left: Term) -> bool:
        return left.name not in self._equated

    def was_just_brought_in(self, left: Term) -> bool:
        return left.name in self._brought and left.name not in self._equated

    def is_described(self, left: Term) -> bool:
        """As a total or a count, in words."""
        return parts_of(left).base in self._described

    def has_a_formula(self, left: Term) -> bool:
        """A definition gives each of its entries outright, so that another equation for one is a claim."""
        return left.name in self._explicit and bool(left.args)

    def has_a_rule(self, left: Term, since: int) -> bool:
        rules = [other for other, place in self.heads.items() if place >= since and other.name == left.name]
        return any(len(other.free) == len(left.free) for other in rules)


def is_general(left: Term) -> bool:
    """Each index and argument is a letter, or the next round."""
    letters = [each.args[0] if each.op == "+" and not each.args[1].free else each for each in left.args]
    return all(each.op == "var" and each.name[0].islower() for each in letters)
