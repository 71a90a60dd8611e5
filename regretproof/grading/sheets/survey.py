"""What the markers of a whole sheet say about how it numbers its problems."""

from __future__ import annotations

from collections import Counter

from regretproof.grading.labels import SHEET_WORDS
from regretproof.grading.naming import Contents, Naming
from regretproof.grading.sheets.markers import BOLD_LINE, Kind, Marker


class Survey:
    def __init__(self, markers: list[Marker], contents: Contents) -> None:
        self._contents = contents
        # The numbers of the problems that have a heading with a typed number.
        self.typed = {marker.label.address[0] for marker in markers if marker.label and _heads_problem(marker)}
        titled = {naming.question for marker in markers if (naming := self.named_by(marker)) and naming.exact}
        self.has_titles = len(titled) > 1
        # With headings for the problems, a numbered list outside them is a preface or a bibliography.
        self.has_headings = len(self.typed) > 1 or self.has_titles or self._counts_problems(markers)
        self.styles = Counter(marker.style for marker in markers)
        self.last_counts = {marker.series: marker.count for marker in markers}
        self.agrees = self._agreements(markers)
        self.restarts = _restarts(markers)
        # With ids in words, a question's place in the assignment stands for its number. The sheet may belie that.
        has_parts = any(each.label and each.kind is not Kind.LINE and each.label.shape != "1" for each in markers)
        has_more = max(self.typed, default=0) > len(contents.questions)
        self.belies_positions = contents.by_position and (has_parts or has_more)

    def _counts_problems(self, markers: list[Marker]) -> bool:
        """Whether a counter of headings reaches the last problem."""
        last_problem = max([2, *self._contents.numbers_under((), written=True)])
        in_lists = {marker.series for marker in markers if marker.kind is Kind.ITEM}
        headings = (each for each in markers if each.rank <= 1 and each.word != "part" and each.series not in in_lists)
        return any(heading.count >= last_problem for heading in headings)

    def named_by(self, marker: Marker) -> Naming | None:
        if not marker.title or SHEET_WORDS.search(marker.title):
            return None
        is_set_off = marker.kind is Kind.SECTION or marker.style == BOLD_LINE
        return self._contents.by_words(marker.title) if is_set_off else self._contents.by_title(marker.title)

    def _agreements(self, markers: list[Marker]) -> dict[str, bool]:
        """For each counter that numbers a heading with a question's title, whether it always gives the right number."""
        agrees: dict[str, bool] = {}
        for marker in markers:
            if marker.count and (naming := self.named_by(marker)) and naming.exact:
                is_right = marker.count in (naming.address[:1] + naming.address[-1:])
                agrees[marker.series] = agrees.get(marker.series, True) and is_right
        return agrees


def _heads_problem(marker: Marker) -> bool:
    label = marker.label
    if label is None or label.is_part:
        return False
    return bool(label.word) or marker.kind is Kind.SECTION or (marker.kind is Kind.HEADING and label.is_explicit)


def _restarts(markers: list[Marker]) -> dict[tuple[str, int], int]:
    """Where each number last starts a line without following the number before it."""
    latest: dict[str, int] = {}
    restarts = {}
    for marker in markers:
        if marker.kind is Kind.LINE and marker.label:
            number = marker.label.address[0]
            if latest.get(marker.style, 0) + 1 != number:
                restarts[marker.style, number] = marker.start
            latest[marker.style] = number
    return restarts
