"""The rows of a PDF as paragraphs and displays, with the mathematics told from the words."""

from __future__ import annotations

import logging
import re
import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby

from regretproof.errors import InputError
from regretproof.grading.documents import MAX_TEXT
from regretproof.grading.printed.formulas import (
    FUNCTIONS,
    RELATION,
    built,
    is_apart,
    rows_of,
    spelled,
    with_scripts,
    with_words,
)
from regretproof.grading.printed.glyphs import PrintedBox, pages_of

MAX_MEMORY = 2**31  # bytes
# Shares of the font's size.
_DISPLAY_INDENT = 3.5
_PARAGRAPH_GAP = 1.6
_QUAD = 0.9

_IN_EITHER = re.compile(r"[\d()\[\]+=!/]")  # TeX takes these from the text font, even in a formula
_LABEL = re.compile(r"\(?(?:\d{1,2}(?:\.\d)?[a-z]?|[a-z]|[ivx]+)[.)]")
_LONGEST_LABEL = 6  # boxes
_NUMBER = re.compile(r"\\quad \( (\w+) \)$")
_CONTINUES = re.compile(rf"{RELATION.pattern}|[-+]|\\cdot|\\times")
_BRACKETS = {"(": 1, "[": 1, r"\{": 1, ")": -1, "]": -1, r"\}": -1}


def start() -> None:
    """A worker's first job."""
    logging.getLogger("pdfminer").setLevel(logging.CRITICAL)
    if sys.platform == "linux":
        import resource

        _, hard = resource.getrlimit(resource.RLIMIT_DATA)
        resource.setrlimit(resource.RLIMIT_DATA, (MAX_MEMORY if hard < 0 else min(hard, MAX_MEMORY), hard))


def latex_of(data: bytes) -> str:
    try:
        pages = list(pages_of(data))
    except Exception as error:  # the parser has no one kind of error for a malformed file
        raise InputError(f"it is no PDF that can be read ({type(error).__name__})") from None
    sizes = Counter(box.size for page in pages for box in page if box.kind != "rule")
    if not 0 < sizes.total() <= MAX_TEXT:
        return ""
    size = sizes.most_common(1)[0][0]
    lines: list[list[PrintedBox]] = []
    for page in pages:
        rows = [with_words(with_scripts(row.boxes)) for row in rows_of(built(page, size), size)]
        has_page_number = rows and all(box.latex.isdigit() for box in rows[-1])
        has_running_head = rows and lines and _words(rows[0]) == _words(lines[0])
        lines += rows[1 if has_running_head else 0 : -1 if has_page_number else None]
    return "".join(_blocks(lines, size)).strip() + "\n" if lines else ""


def _is_word(box: PrintedBox) -> bool:
    return box.kind in ("text", "bold") and box.latex.isalpha() and box.latex not in FUNCTIONS


def _baseline(row: Sequence[PrintedBox]) -> float:
    return min(box.baseline for box in row)


def _blocks(rows: Sequence[list[PrintedBox]], size: float) -> Iterator[str]:
    margin = min(row[0].left for row in rows)

    def is_display(row: list[PrintedBox]) -> bool:
        is_indented = row[0].left - margin > _DISPLAY_INDENT * size
        return is_indented and not _label_length(row) and _in_formulas(row)[0]

    for are_displays, group in groupby(rows, is_display):
        run = list(group)
        if are_displays:
            yield _displays(run)
            continue
        paragraphs: list[list[list[PrintedBox]]] = []
        for before, row in zip([None, *run], run, strict=False):
            is_spaced = before and _baseline(before) - _baseline(row) > _PARAGRAPH_GAP * size
            if not before or is_spaced or row[0].kind == "bold" or _label_length(row):
                paragraphs.append([])
            paragraphs[-1].append(row)
        for paragraph in paragraphs:
            first = paragraph[0]
            goes_on = paragraph is paragraphs[0] and first[0].kind != "bold" and not _label_length(first)
            yield ("\n" if goes_on else "\n\n") + _paragraph(paragraph)


def _displays(rows: Sequence[list[PrintedBox]]) -> str:
    lines = []
    for row in rows:
        boxes = [row[0]]
        for box in row[1:]:
            is_far = box.left - boxes[-1].right > _QUAD * box.size and not RELATION.fullmatch(box.latex)
            is_set_off = is_far and not RELATION.fullmatch(boxes[-1].latex)
            boxes += [replace(box, latex=r"\quad", kind="math"), box] if is_set_off else [box]
        line = _NUMBER.sub(r"\\tag{\1}", spelled(boxes))
        lines.append(f"& {line}" if _CONTINUES.match(line) else line)
    return "\n\\begin{align*} " + " \\\\\n".join(lines) + " \\end{align*}"


def _label_length(row: Sequence[PrintedBox]) -> int:
    """Of the `2.` or `(b)` with which it starts, in boxes."""
    length = next((at for at in range(1, len(row)) if is_apart(row[at - 1], row[at])), len(row))
    start = row[:length]
    is_plain = length <= _LONGEST_LABEL and all(box.kind in ("text", "bold") for box in start)
    return length if is_plain and _LABEL.fullmatch("".join(box.latex for box in start)) else 0


def _in_formulas(boxes: Sequence[PrintedBox]) -> list[bool]:
    """Digits and brackets are mathematics if they adjoin some, and so is an upright name that has an argument."""

    def may_be(at: int) -> bool:
        box, after = boxes[at], boxes[at + 1 : at + 2]
        if box.latex == ":":  # a relation has a space before it
            return at > 0 and is_apart(boxes[at - 1], box)
        if not _is_word(box):
            return box.kind in ("math", "hanging") or box.latex in FUNCTIONS or bool(_IN_EITHER.fullmatch(box.latex))
        is_applied = (
            after and not is_apart(box, after[0]) and (after[0].kind in ("math", "hanging") or after[0].latex in "([")
        )
        return bool(is_applied or (len(box.latex) == 1 and box.latex not in "aAIs"))

    marks: list[bool] = []
    for is_candidate, group in groupby(range(len(boxes)), may_be):
        run = [boxes[at] for at in group]
        is_formula = is_candidate and any(box.kind in ("math", "hanging") or box.latex in "=+" for box in run)
        marks += _trimmed(run) if is_formula else [False] * len(run)
    return marks


def _trimmed(run: Sequence[PrintedBox]) -> list[bool]:
    """Without the brackets and colons at its ends that belong to the sentence."""
    start, end = 0, len(run)
    while start < end:
        excess = sum(_BRACKETS.get(box.latex, 0) for box in run[start:end])
        if run[end - 1].latex in (":", "(") or (excess < 0 and run[end - 1].latex == ")"):
            end -= 1
        elif run[start].latex in (":", ")") or (excess > 0 and run[start].latex == "("):
            start += 1
        else:
            break
    return [start <= at < end for at in range(len(run))]


def _paragraph(rows: Sequence[list[PrintedBox]]) -> str:
    boxes = list(rows[0])
    for row in rows[1:]:
        if len(boxes) > 1 and boxes[-1].latex == "-" and boxes[-1].kind == "text" and _is_word(boxes[-2]):
            boxes[-2:] = [replace(row[0], latex=boxes[-2].latex + row[0].latex, left=boxes[-2].left)]
            row = row[1:]
        boxes += row
    bold = next((at for at, box in enumerate(boxes) if box.kind != "bold"), len(boxes))
    length = bold if bold > 1 or (bold and not _in_formulas(boxes)[0]) else _label_length(boxes)
    heading, rest = _words(boxes[:length]), boxes[length:]
    text = rf"\textbf{{{heading}}}" if heading else ""
    marked = zip(rest, _in_formulas(rest), strict=True)
    before: PrintedBox | None = None
    for is_formula, group in groupby(marked, lambda each: each[1]):
        run = [box for box, _ in group]
        text += " " if text and (before is None or is_apart(before, run[0])) else ""
        text += f"${spelled(run)}$" if is_formula else _words(run)
        before = run[-1]
    return text


def _words(boxes: Sequence[PrintedBox]) -> str:
    gaps = ["", *[" " if is_apart(*pair) else "" for pair in zip(boxes, boxes[1:], strict=False)]]
    return "".join(gap + box.latex for gap, box in zip(gaps, boxes, strict=False))
