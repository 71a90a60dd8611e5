"""Habits of numbering that show only in a sheet as a whole, turned into the assignment's own numbers."""

from __future__ import annotations

from collections import Counter
from dataclasses import replace

from regretproof.grading.naming import Contents
from regretproof.grading.sheets.markers import Kind, Marker


def renumbered(markers: list[Marker], contents: Contents) -> list[Marker]:
    markers = _with_questions_as_parts(_counted_ones(markers))
    return _lettered(markers) if contents.is_lettered else _without_sheet_number(markers, contents)


def _counted_ones(markers: list[Marker]) -> list[Marker]:
    """Markdown counts a list whose items are all typed `1.`"""
    lines = [each for each in markers if each.kind is Kind.LINE and each.label and each.label.shape == "1"]
    if any(each.label and (each.label.address != (1,) or each.label.word) for each in lines):
        return markers
    counts: Counter[str] = Counter()  # by style, from the outermost list inwards
    counted = []
    for marker in markers:
        if marker.kind is Kind.LINE and marker.label and marker.label.shape == "1":
            counts[marker.style] += 1
            for inner in list(counts)[list(counts).index(marker.style) + 1 :]:
                del counts[inner]
            marker = replace(marker, label=replace(marker.label, address=(counts[marker.style],)))
        elif marker.kind is Kind.SECTION or marker.word:
            counts.clear()
        counted.append(marker)
    return counted


def _with_questions_as_parts(markers: list[Marker]) -> list[Marker]:
    """Each "Exercise" may have its own "Question 1" and "Question 2"."""
    called = [marker.label for marker in markers if marker.label and marker.label.initial]
    if len({label.address[0] for label in called if label.initial == called[0].initial}) < 2:
        return markers
    result, last_part = [], 0
    for marker in markers:
        label = marker.label
        if label and label.initial == called[0].initial:
            last_part = 0
        elif label and label.initial and label.address == (last_part + 1,):
            last_part += 1
            marker = replace(marker, label=replace(label, word="part"), word="part", style=f"{marker.style} part")
        result.append(marker)
    return result


def _lettered(markers: list[Marker]) -> list[Marker]:
    """Where the problems have letters, `Part A` and `B.2` number problems. Capitals tell them from parts, if any do."""
    letters = [marker.label for marker in markers if marker.label and marker.label.shape[0] == "a"]
    has_capitals = any(label.capital for label in letters)

    def as_problem(marker: Marker) -> Marker:
        label = marker.label
        if label is None or label.shape[0] != "a" or label.capital != has_capitals:
            return marker
        return replace(marker, label=replace(label, shape=f"1{label.shape[1:]}", word="problem"), word="problem")

    return list(map(as_problem, markers))


def _without_sheet_number(markers: list[Marker], contents: Contents) -> list[Marker]:
    """Sheet 3 may number its problems 3.1, 3.2 and so on, where the assignment has 1 and 2."""
    labels = [marker.label for marker in markers if marker.label and marker.label.is_explicit]
    firsts = {label.address[:1] for label in labels}
    if len(firsts) != 1 or len(labels) < 2 or not all(label.shape.startswith("11") for label in labels):
        return markers
    if contents.under(firsts.pop()):
        return markers

    def shortened(marker: Marker) -> Marker:
        label = marker.label
        if label is None or not label.is_explicit:
            return marker
        return replace(marker, label=replace(label, address=label.address[1:], shape=label.shape[1:], word=""))

    return list(map(shortened, markers))
