"""The walk down a sheet's tree of headings and lists, which says whose each stretch of text is."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from enum import IntEnum

from regretproof.grading.labels import ARGUMENT_WORDS, SHEET_WORDS, Address, Label
from regretproof.grading.naming import Contents, Naming
from regretproof.grading.sheets.markers import CONTINUATION, END_OF_STATEMENT, MAX_HEADING, Kind, Marker
from regretproof.grading.sheets.markup import MASK, has_content
from regretproof.grading.sheets.renumbering import renumbered
from regretproof.grading.sheets.restating import asks
from regretproof.grading.sheets.source import Span
from regretproof.grading.sheets.survey import Survey

ALL_SOLUTIONS = "all solutions"  # the style of a marker
MAX_NESTING = 16  # deeper lists and headings stay with the text around them


class Certainty(IntEnum):
    GUESSED = 0  # the text may be the answer to another question
    INFERRED = 1  # it is this question's, but it may be cut short or run on
    SURE = 2


@dataclass(frozen=True)
class Place:
    """A question; or with an address alone, a problem outside its parts; or with neither, no part of the homework."""

    question: str = ""
    address: Address = ()
    certainty: Certainty = Certainty.SURE

    @property
    def is_known(self) -> bool:
        return bool(self.question or self.address)

    def at_most(self, certainty: Certainty) -> Place:
        return replace(self, certainty=min(self.certainty, certainty))

    def holds(self, other: Place) -> bool:
        if self.question:
            return self.question == other.question
        return bool(self.address) and other.address[: len(self.address)] == self.address


@dataclass
class Stretch:
    start: int
    end: int
    place: Place
    opener: Marker | None = None  # the heading, or the start of a solution


@dataclass
class _Node:
    marker: Marker
    place: Place
    placed_items: list[Marker] = field(default_factory=list)  # of a list


_UNKNOWN = Place(certainty=Certainty.GUESSED)  # numbers under a heading that names nothing may count anything


class Walk:
    """With a `root` that is known, the whole text is that question's or that problem's.

    Unless the sheet is `numbered`, a bare number or a counter is not taken for a problem's.
    """

    def __init__(self, body: str, markers: list[Marker], contents: Contents, root: Place, *, numbered: bool) -> None:
        self._body, self._contents, self._root = body, contents, root
        markers = renumbered(markers, contents)
        self._survey, self._numbered = Survey(markers, contents), numbered
        self._by_number = Certainty.INFERRED if self._survey.belies_positions else Certainty.SURE
        self._open = [_Node(Marker(Kind.SECTION, 0, 0, rank=-2), root)]
        self._too_deep = 0  # lists that are open beyond MAX_NESTING
        self._seen: set[Address] = set()
        self._inner_number = 0  # of the latest numbered line that was a step of an answer
        self._problem: list[Stretch] = []  # the stretches of the latest problem
        self._problem_is_solved = False
        self.stretches = [Stretch(0, len(body), root)]
        self.furniture: list[Span] = []  # the labels and lists that shape the sheet, and are no part of an answer
        for marker in markers:
            self._visit(marker)

    def _visit(self, marker: Marker) -> None:
        if marker.kind is Kind.LIST:
            if len(self._open) < MAX_NESTING:
                self._open.append(_Node(marker, self._open[-1].place))
            else:
                self._too_deep += 1
        elif marker.kind is Kind.LIST_END:
            self._close_list(marker)
        elif marker.kind in (Kind.SOLUTION, Kind.ANSWER):
            self._start_solution(marker)
        elif not self._too_deep:
            self._head(marker)

    def _begin(self, start: int, place: Place, opener: Marker | None) -> None:
        self.stretches[-1].end = start
        self.stretches.append(Stretch(start, len(self._body), place, opener))
        if not self._problem or self._problem[0].place.address[:1] != place.address[:1]:
            self._problem, self._problem_is_solved = [], False
        self._problem.append(self.stretches[-1])

    def _close_list(self, marker: Marker) -> None:
        if self._too_deep:
            self._too_deep -= 1
            return
        depth = self._innermost(Kind.LIST)
        if not depth:
            return
        closed, last = self._open[depth], self._open[-1]
        del self._open[depth:]
        if closed.placed_items:
            self.furniture += [(closed.marker.start, closed.marker.end), (marker.start, marker.end)]
        if len(closed.placed_items) == 1:  # the list only numbers a question, and the answer follows it
            item = replace(closed.placed_items[0], kind=Kind.LIST_END, style="")
            self._open.append(_Node(item, last.place))
            self._begin(marker.end, last.place, replace(marker, kind=Kind.ANSWER))
        elif last.place != self._open[-1].place:
            self._begin(marker.end, self._open[-1].place, None)

    def _innermost(self, *kinds: Kind) -> int:
        return max((depth for depth, node in enumerate(self._open) if node.marker.kind in kinds), default=0)

    def _start_solution(self, marker: Marker) -> None:
        outermost = next((depth for depth, node in enumerate(self._open) if node.place.is_known), 0)
        if outermost and 0 < marker.rank < self._open[outermost].marker.rank:
            # A heading "Solutions" above the problems' own: all that came before was the questions.
            del self._open[1:]
            marker = replace(marker, style=ALL_SOLUTIONS)
        place = self._open[-1].place
        if marker.style != END_OF_STATEMENT:
            if not self._problem_is_solved and len(place.address) > 1 and self._follows_unanswered_part(place):
                # All the parts were restated first, so this solution is the whole problem's.
                place = self._open[-1].place = Place("", place.address[:1], place.certainty)
            if not place.question:  # the labels under it may now come again
                self._seen = {each for each in self._seen if each[: len(place.address)] != place.address}
            self._problem_is_solved = True
        self.furniture.append((marker.start, marker.end))
        self._begin(marker.start, place, marker)

    def _follows_unanswered_part(self, place: Place) -> bool:
        earlier = [each for each in self._problem if each.place.question not in ("", place.question)]
        return bool(earlier) and all(asks(self._body[each.start : each.end]) for each in earlier)

    def _resume(self, item: Marker) -> None:
        """An item that goes on from a list of one item ends that item's answer."""
        depth, earlier = self._innermost(Kind.LIST), self._innermost(Kind.LIST_END)
        if not 0 < earlier < depth or depth != len(self._open) - 1:
            return
        before = self._open[earlier].marker
        same_shape = item.label and before.label and item.label.shape == before.label.shape
        opened = self._open[depth].marker.end
        is_first = item.start < opened + MAX_HEADING and not has_content(self._body[opened : item.start])
        if is_first and (same_shape or item.count > max(1, before.count)):
            self._open[earlier:] = [_Node(self._open[depth].marker, self._open[earlier - 1].place)]

    def _head(self, marker: Marker) -> None:
        if marker.kind is Kind.ITEM:
            self._resume(marker)
        depth = self._depth_of(marker)
        parent = self._open[depth - 1].place
        place = self._place_of(marker, parent, self._open[depth] if depth < len(self._open) else None)
        if place is None or depth >= MAX_NESTING:
            return
        if self._root.is_known and (self._root.question or not self._root.holds(place)):
            return
        if marker.kind is Kind.INLINE:
            marker = replace(marker, kind=Kind.LINE, style=self._open[-1].marker.style)
        del self._open[depth:]
        if marker.kind is Kind.ITEM:
            self._open[-1].placed_items.append(marker)
        self._open.append(_Node(marker, place))
        self._seen.add(place.address)
        self._inner_number = 0
        self._hide(marker)
        self._begin(marker.start, place, marker)

    def _hide(self, marker: Marker) -> None:
        heading = self._body[marker.start : marker.end]
        has_equation = "=" in marker.title or (MASK in marker.title and "=" in heading)
        if marker.kind is Kind.LINE or not has_equation or asks(heading):  # `## 4. eta = 1/n` is the answer too
            self.furniture.append((marker.start, marker.end))

    def _depth_of(self, marker: Marker) -> int:
        """How many of the open nodes the marker lies within."""
        nodes = list(enumerate(self._open))
        if marker.kind is Kind.ITEM:
            return self._innermost(Kind.LIST) + 1 if self._innermost(Kind.LIST) else len(nodes)
        if marker.kind is Kind.INLINE:
            return max(1, len(nodes) - 1)
        if marker.kind is Kind.SECTION:
            for depth, node in nodes:
                if node.marker.kind is Kind.SECTION and node.marker.rank >= marker.rank:
                    return depth
            is_part = marker.label is not None and marker.label.is_part
            return self._innermost(Kind.SECTION) + 1 if marker.rank <= 1 and not is_part else len(nodes)
        for depth, node in nodes[self._innermost(Kind.SECTION, Kind.LIST) + 1 :]:
            if node.marker.style == marker.style or node.marker.word == marker.word == "problem":
                return depth
        return len(nodes)

    def _place_of(self, marker: Marker, parent: Place, sibling: _Node | None) -> Place | None:
        """None if the marker belongs to the answer that it stands in."""
        naming = self._survey.named_by(marker)
        if marker.label:
            numbered = self._by_label(marker, marker.label, parent, sibling)
            if numbered:
                return _reconciled(numbered, naming, self._contents)
            if marker.kind is not Kind.SECTION or parent.is_known:
                return None
        if naming and self._may_name(naming, marker, parent):
            certainty = Certainty.SURE if naming.exact and not parent.question else Certainty.INFERRED
            return Place(naming.question, naming.address, certainty)
        if marker.kind is Kind.LINE or (parent.question and not (marker.word == "problem" and marker.count)):
            return None
        if marker.count and not marker.label and (counted := self._by_counter(marker, parent)):
            return counted
        if marker.kind is Kind.ITEM:
            return parent if sibling and marker.style != CONTINUATION else None
        if not marker.label and (ARGUMENT_WORDS.match(marker.title) or not marker.title):
            return None
        if parent.address:
            return parent if sibling else None
        if marker.kind is not Kind.SECTION and sibling is None:
            return None
        is_title = self._survey.styles[marker.style] == 1 or SHEET_WORDS.search(marker.title)
        return Place() if is_title else _UNKNOWN

    def _may_name(self, naming: Naming, marker: Marker, parent: Place) -> bool:
        """A subheading may mention another question, and a heading in one problem does not start another."""
        if not parent.is_known or (not parent.question and naming.address[:1] == parent.address[:1]):
            return naming.exact or not marker.count or self._survey.agrees.get(marker.series) is not True
        is_elsewhere = naming.address in self._seen or not self._survey.typed.isdisjoint(naming.address[:1])
        return naming.exact and (naming.question == parent.question or not is_elsewhere)

    def _at(self, address: Address, certainty: Certainty) -> Place:
        if question := self._contents.question_at(address):
            return Place(question, self._contents.addresses[question], certainty)
        return Place("", address, certainty)

    def _by_label(self, marker: Marker, label: Label, parent: Place, sibling: _Node | None) -> Place | None:
        if label.is_explicit:
            return self._by_explicit_label(marker, label, parent)
        if marker.kind is Kind.LINE and label.shape == "1" and self._is_step(marker, label.address[0], sibling):
            return None
        is_division = label.word == "part" and (label.shape == "1" or label.capital) and not parent.is_known
        if label.is_part and self._open[-1].place.address and not is_division:
            return self._by_part_label(marker, label, parent)
        if parent.question:
            return None
        if parent.address:
            return self._at(parent.address + label.address, min(parent.certainty, Certainty.INFERRED))
        is_plain = marker.kind in (Kind.LINE, Kind.ITEM)
        if label.shape[0] != "1" or not self._numbered or (is_plain and self._survey.has_headings and not sibling):
            return None
        if label.address in self._seen and (is_plain or parent == _UNKNOWN):
            return None  # another list, such as one of references
        return self._at(label.address, min(parent.certainty, Certainty.INFERRED) if is_plain else self._by_number)

    def _by_explicit_label(self, marker: Marker, label: Label, parent: Place) -> Place | None:
        place = self._at(label.address, self._by_number)
        if not label.word and not self._numbered and not self._root.is_known and label.shape == "11":
            return None
        if not label.word and parent.is_known and (marker.kind is Kind.ITEM or label.bracketed):
            if parent.question and (marker.kind is Kind.ITEM or label.address[:1] != parent.address[:1]):
                return None
            if label.address[:1] != parent.address[:1]:  # (2.i) in problem 1 lies in its second part
                return self._at(parent.address + label.address, min(parent.certainty, Certainty.INFERRED))
        is_aside = parent == _UNKNOWN or (bool(parent.question) and marker.kind is not Kind.SECTION)
        if is_aside and place.address in self._seen and not label.solution:
            return None  # it refers to an earlier problem, or counts something else
        if marker.kind is Kind.LINE:
            is_question = self._contents.addresses.get(place.question) == label.address
            if not label.word and not is_question and (parent.is_known or not place.question):
                return None if label.address[:1] != self._open[-1].place.address[:1] or parent.question else place
        return place

    def _by_part_label(self, marker: Marker, label: Label, parent: Place) -> Place | None:
        current = self._open[-1].place
        problem = parent if parent.address and not parent.question else replace(current, address=current.address[:1])
        if not self._contents.under(problem.address):
            return None
        address = problem.address + label.address
        is_next = (*address[:-1], address[-1] - 1) == current.address
        if marker.kind is Kind.INLINE and not is_next:
            return None
        if parent.question and (label.shape[0] != "a" or not self._contents.question_at(address)):
            return None
        opener = self._open[-1].marker.label
        if (
            parent.question
            and marker.kind is Kind.LINE
            and opener
            and opener.is_part
            and opener.capital < label.capital
        ):
            return None  # (A) and (B) name two facts in part a)
        if address in self._seen and marker.kind in (Kind.LINE, Kind.INLINE) and not label.solution:
            return None  # a case, or a reference
        is_plain = label.shape[0] == "i" or marker.kind is Kind.INLINE
        return self._at(address, min(problem.certainty, Certainty.INFERRED if is_plain else Certainty.SURE))

    def _is_step(self, marker: Marker, number: int, sibling: _Node | None) -> bool:
        """Whether a numbered line is a step inside the answer before it, which was numbered in the same way."""
        if sibling is None or sibling.marker.label is None:
            return False
        goes_on = number == self._inner_number + 1
        if number <= sibling.marker.label.address[0]:
            is_step = goes_on or (number,) in self._seen
        else:
            # A later line that takes up the problems' count again shows that this one was a step.
            skipped = range(sibling.marker.label.address[0] + 1, number + 1)
            is_step = goes_on and any(
                self._survey.restarts.get((marker.style, each), -1) > marker.start for each in skipped
            )
        if is_step:
            self._inner_number = number
        return is_step

    def _by_counter(self, marker: Marker, parent: Place) -> Place | None:
        within = () if marker.word == "problem" else parent.address
        if not within and marker.word != "problem":
            has_own_numbers = self._survey.has_headings
            if marker.kind is Kind.SECTION:
                has_own_numbers = len(self._survey.typed) > 1 or (
                    self._survey.has_titles and marker.series not in self._survey.agrees
                )
            is_title = self._survey.last_counts[marker.series] == 1 and marker.kind is Kind.SECTION
            if not self._numbered or has_own_numbers or is_title or marker.word == "part":
                return None
            if (marker.count,) in self._seen:
                return None  # another list, such as one of references
        agrees = self._survey.agrees.get(marker.series)
        if agrees is False:
            return None
        expected = self._contents.numbers_under(within)
        if not expected:
            return None
        written = self._contents.numbers_under(within, written=True)
        # People often run out of time before the last problem or part. A list that is shorter still may count steps.
        shortest = max(written, default=0)
        if shortest > 2:
            shortest -= 1
        fits = shortest <= self._survey.last_counts[marker.series] <= max(expected)
        certainty = Certainty.INFERRED if agrees or fits else Certainty.GUESSED
        return self._at((*within, marker.count), min(certainty, parent.certainty))


def _reconciled(numbered: Place, naming: Naming | None, contents: Contents) -> Place:
    """The place of a heading whose number and title may point at different questions."""
    if naming is None or numbered.holds(Place(naming.question, naming.address)):
        return numbered
    if not naming.exact:
        return numbered.at_most(Certainty.INFERRED)
    is_loose = contents.by_position or not naming.address
    return Place(naming.question, naming.address, Certainty.INFERRED if is_loose else Certainty.GUESSED)
