"""Fractions, roots, limits and scripts, found from where the glyphs stand. Lengths are shares of the font's size.

TeX sets a formula in an order that shows its structure: a numerator, the rule, the denominator; a root sign, the rule,
what is under it; an upper limit, the operator, the lower limit.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby

from regretproof.grading.printed.glyphs import PrintedBox

RELATION = re.compile(r"[=<>]|\\(?:[lgn]e|approx|lesssim|gtrsim|iff|Rightarrow)\b")
_FUNCTIONS = "ln log exp max min sup inf lim arg argmin argmax Pr det sin cos cosh sinh tanh"
FUNCTIONS = frozenset(_FUNCTIONS.split())
SPACE = 0.15  # the least gap between two words

_SLACK = 0.1
_AXIS = 0.25  # the height of a fraction's rule
_NUMERATOR, _DENOMINATOR = 1.5, 2.0  # how far from the rule their glyphs may stand
_SMALLER = 0.85  # a script is at most this large
_SCRIPT = 0.7  # its usual size
_NEXT_ROW = 0.4
_FARTHEST_SCRIPT = 2.2
_WIDEST_LIMIT = 4.0
_WIDEST_BAR = 1.5
_LONGEST_STACK = 10  # boxes
_OPERATORS = (r"\sum", r"\prod", r"\bigcup", r"\bigcap")
_ACCENTS = (r"\hat", r"\bar", r"\tilde")
_PIECES = ("|", r"\|", r"\sqrt")
_SPELLINGS: dict[str, str | Callable[[re.Match[str]], str]] = {
    r"\\cdot \\cdot \\cdot": r"\\cdots",
    r"\. \. \.": r"\\dots",
    r"\\not =": r"\\ne",
    r"= \\Rightarrow": r"\\implies",
    r"\\Leftarrow \\Rightarrow": r"\\iff",
    r": =": ":=",
    r"\\text\{\w+\}(?: \\text\{\w+\})+": lambda run: run[0].replace(r"} \text{", " "),
    r"\^\{('+)\}": r"\1",
    r"(?<=\d) (?=\d)|(?<=\d) (\.) (?=\d)": r"\1",
}


@dataclass
class PrintedRow:
    size: float
    baseline: float | None = None
    boxes: list[PrintedBox] = field(default_factory=list)


def _popped(boxes: list[PrintedBox], belongs: Callable[[PrintedBox], bool]) -> list[PrintedBox]:
    taken: list[PrintedBox] = []
    while boxes and belongs(boxes[-1]):
        taken.append(boxes.pop())
    return taken[::-1]


def built(boxes: Sequence[PrintedBox], size: float) -> list[PrintedBox]:
    """With one box for each fraction, root, accented letter, and operator with its upper limit."""
    done: list[PrintedBox] = []
    pending = list(reversed(boxes))
    while pending:
        box = pending.pop()
        last = done[-1] if done else None
        if box.kind == "rule":
            done += _around(box, done, pending, size)
        elif last and box.kind == "hanging" and box.latex == last.latex in _PIECES and box.left == last.left:
            continue
        elif last and last.latex in _ACCENTS and box.left < last.right:
            done[-1] = replace(box, latex=f"{last.latex}{{{box.latex}}}", kind="math")
        elif box.kind == "hanging" and box.latex == ")":
            done.append(_closed(box, done, size))
        elif box.latex in _OPERATORS or RELATION.fullmatch(box.latex):
            done.append(_with_upper_limit(box, done))
        else:
            done.append(box)
    return done


def _with_upper_limit(sign: PrintedBox, done: list[PrintedBox]) -> PrintedBox:
    """What stands over a relation is a label, and is left out."""
    reach = _WIDEST_LIMIT * sign.size

    def is_above(box: PrintedBox) -> bool:
        is_near = 0 < box.baseline - sign.baseline < sign.size and sign.left - reach < box.left < sign.right + reach
        return is_near and box.size < _SMALLER * sign.size

    if not (done and is_above(done[-1]) and done[-1].right > sign.left + _SLACK * sign.size):
        return sign
    edge = sign.left - max(done[-1].right - sign.right, 0) - _AXIS * sign.size  # a limit is centred
    limit = _popped(done, lambda box: is_above(box) and box.left > edge)
    return replace(sign, latex=f"{sign.latex}^{{{formula(limit)}}}") if limit and sign.kind == "hanging" else sign


def _around(rule: PrintedBox, done: list[PrintedBox], pending: list[PrintedBox], size: float) -> list[PrintedBox]:
    """What the rule makes of the boxes beside it, which it takes from the two lists. A frame makes nothing."""
    slack = _SLACK * size

    def lies(box: PrintedBox, low: float, high: float, start: float = rule.left) -> bool:
        is_level = low * size < box.baseline - rule.baseline < high * size
        return is_level and start - slack <= box.left and box.right <= rule.right + slack

    is_root = bool(done) and done[-1].latex == r"\sqrt" and abs(done[-1].right - rule.left) < slack
    is_fraction = not is_root and bool(done) and lies(done[-1], 0, _NUMERATOR)
    if not pending or not (is_root or is_fraction or rule.right - rule.left < _WIDEST_BAR * size):
        return []
    depth, start = (2 * _DENOMINATOR, rule.left) if is_root else (_DENOMINATOR, max(rule.left, pending[-1].left))
    below = built(_popped(pending, lambda box: lies(box, -depth, _AXIS, start))[::-1], size)
    if not below:
        return []
    whole = replace(_leading(below), kind="math", left=rule.left, right=rule.right)
    if is_root:
        return [replace(whole, latex=rf"\sqrt{{{formula(below)}}}", left=done.pop().left)]
    if not is_fraction:
        return [replace(whole, latex=rf"\bar{{{formula(below)}}}")]
    above = _popped(done, lambda box: lies(box, 0, _NUMERATOR))
    own = size if whole.size > (_SCRIPT - _SLACK) * size else _SCRIPT * size
    latex = rf"\frac{{{formula(above)}}}{{{formula(below)}}}"
    return [replace(whole, latex=latex, baseline=rule.baseline - _AXIS * own, size=own)]


def _closed(bracket: PrintedBox, done: list[PrintedBox], size: float) -> PrintedBox:
    """Two rows between tall brackets are a binomial coefficient."""
    opened = [at for at, box in enumerate(done) if box.kind == "hanging"]
    if opened and done[opened[-1]].latex == "(" and len(inside := done[opened[-1] + 1 :]) <= _LONGEST_STACK:
        for at in range(1, len(inside)):
            high, low = inside[0], inside[at]
            if high.size == low.size and high.baseline - low.baseline > 2 * _NEXT_ROW * high.size:
                latex, left = rf"\binom{{{formula(inside[:at])}}}{{{formula(inside[at:])}}}", done[opened[-1]].left
                del done[opened[-1] :]
                return PrintedBox(latex, "math", left, bracket.right, (high.baseline + low.baseline) / 2, size)
    return bracket


def _leading(boxes: Sequence[PrintedBox]) -> PrintedBox:
    """One that stands on their baseline."""
    return max(boxes, key=lambda box: (box.kind != "hanging", round(box.size)))


def rows_of(boxes: Sequence[PrintedBox], size: float) -> list[PrintedRow]:
    rows: list[PrintedRow] = []
    for box in boxes:
        if not rows or not _goes_on(rows[-1], box):
            rows.append(PrintedRow(min(box.size, size)))
        row = rows[-1]
        row.boxes.append(box)
        if row.baseline is None and box.kind != "hanging" and box.size > _SMALLER * row.size:
            row.baseline = box.baseline
    return rows


def _goes_on(row: PrintedRow, box: PrintedBox) -> bool:
    if box.left < row.boxes[-1].left - 2 * _WIDEST_LIMIT * row.size:
        return False
    if row.baseline is None:
        return abs(box.baseline - row.boxes[0].baseline) < 2 * _FARTHEST_SCRIPT * row.size
    rise = (box.baseline - row.baseline) / row.size
    if box.kind == "hanging":
        return -_NEXT_ROW < rise < _FARTHEST_SCRIPT
    return abs(rise) < (_FARTHEST_SCRIPT if box.size < _SMALLER * row.size else _NEXT_ROW)


def with_scripts(boxes: Sequence[PrintedBox]) -> list[PrintedBox]:
    """The boxes of one row, with each run of raised or lowered ones joined into a script of its own."""
    lead = _leading(boxes)
    size = max(box.size for box in boxes)

    def is_script(box: PrintedBox) -> bool:
        return box.size < _SMALLER * size and abs(box.baseline - lead.baseline) > _SLACK * size / 2

    found: list[PrintedBox] = []
    for is_small, group in groupby(boxes, is_script):
        run = list(group)
        found += _scripts(run, lead) if is_small else run
    return found


def _scripts(run: list[PrintedBox], lead: PrintedBox) -> list[PrintedBox]:
    size, marks = max(box.size for box in run), list[str]()
    for box in run:  # a script's own scripts go with it, wherever they stand
        is_own = box.size > _SMALLER * size and box.kind != "hanging"
        marks.append(marks[-1] if marks and not is_own else "^" if box.baseline > lead.baseline else "_")
    groups = [
        (mark, [box for _, box in group]) for mark, group in groupby(zip(marks, run, strict=True), lambda x: x[0])
    ]
    latex = "".join(f"{mark}{{{formula(group)}}}" for mark, group in sorted(groups, key=lambda x: x[0], reverse=True))
    return [replace(lead, latex=latex, kind="math", left=run[0].left, right=max(box.right for box in run))]


def with_words(boxes: Sequence[PrintedBox]) -> list[PrintedBox]:
    """With the letters of each word joined."""
    found: list[PrintedBox] = []
    for box in boxes:
        last = found[-1] if found else None
        is_letter = box.kind in ("text", "bold") and box.latex.isalpha()
        if last and is_letter and last.kind == box.kind and last.latex.isalpha() and not is_apart(last, box):
            found[-1] = replace(last, latex=last.latex + box.latex, right=box.right)
        else:
            found.append(box)
    return found


def is_apart(before: PrintedBox, after: PrintedBox) -> bool:
    return not -_WIDEST_LIMIT * after.size < after.left - before.right < SPACE * after.size


def formula(boxes: Sequence[PrintedBox]) -> str:
    return spelled(with_words(with_scripts(boxes)))


def spelled(boxes: Sequence[PrintedBox]) -> str:
    """As mathematics, once the scripts and words are joined."""

    def one(box: PrintedBox) -> str:
        if box.kind not in ("text", "bold") or not box.latex.isalpha():
            return box.latex
        if box.latex in FUNCTIONS:
            return "\\" + box.latex
        if len(box.latex) > 1:
            return rf"\text{{{box.latex}}}"
        return rf"\mathbf{{{box.latex}}}" if box.kind == "bold" else rf"\mathrm{{{box.latex}}}"

    text = re.sub(r" (?=[_^])", "", " ".join(map(one, boxes)))
    for pattern, replacement in _SPELLINGS.items():
        text = re.sub(pattern, replacement, text)
    return text
