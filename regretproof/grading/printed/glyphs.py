"""The glyphs and rules on each page of a PDF, in the order in which they were set."""

from __future__ import annotations

import io
import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal

from pdfminer.converter import PDFPageAggregator
from pdfminer.layout import LTCurve
from pdfminer.pdffont import PDFFont, PDFUnicodeNotDefined
from pdfminer.pdfinterp import PDFPageInterpreter, PDFResourceManager
from pdfminer.pdfpage import PDFPage

from regretproof.language.letters import GREEK

MAX_PAGES = 30
_THICKEST_RULE = 1.2  # points

# `hanging` glyphs, such as big operators and brackets, are placed by their top and tell nothing of the baseline.
Kind = Literal["text", "bold", "math", "hanging", "rule"]

_MATH_FONT = re.compile(r"CMMI|CMB?SY|MS[AB]M|Math|Symbol|BBM|dsrom|rsfs|eu[fs]m|[tp]x(?:mi|sy)", re.IGNORECASE)
_EXTENSION_FONT = re.compile(r"CMEX|MathExtension|[tp]xex", re.IGNORECASE)
_BLACKBOARD_FONT = re.compile(r"MSBM|BBM|dsrom|bbold", re.IGNORECASE)
_SYMBOL_FONT = re.compile(r"CMSY|MathSymbols", re.IGNORECASE)
_BOLD_FONT = re.compile(r"BX|Bold|Medi|CMB\d", re.IGNORECASE)

# The codes of TeX's extension font. A tall bar is a stack of its pieces.
_EXTENSIONS = {
    "(": (0, 16, 18, 32),
    ")": (1, 17, 19, 33),
    "[": (2, 20, 34, 104),
    "]": (3, 21, 35, 105),
    r"\lfloor": (4, 22, 36, 106),
    r"\rfloor": (5, 23, 37, 107),
    r"\lceil": (6, 24, 38, 108),
    r"\rceil": (7, 25, 39, 109),
    r"\{": (8, 26, 40, 110),
    r"\}": (9, 27, 41, 111),
    r"\langle": (10, 28, 42, 68),
    r"\rangle": (11, 29, 43, 69),
    "|": (12,),
    r"\|": (13,),
    "/": (14, 30, 44, 46),
    r"\sum": (80, 88),
    r"\prod": (81, 89),
    r"\int": (82, 90),
    r"\bigcup": (83, 91),
    r"\bigcap": (84, 92),
    r"\hat": (98, 99, 100),
    r"\tilde": (101, 102, 103),
    r"\sqrt": (112, 113, 114, 115, 116, 117, 118),
}
_BY_CODE = {code: latex for latex, codes in _EXTENSIONS.items() for code in codes}
_OVERLAID = {54: r"\not", 55: ""}  # in the symbol font: the slash through a relation, and the tail of an arrow
_COMMANDS = (
    "≤le ≥ge ⩽le ⩾ge ≠ne ≈approx ∼sim ≲lesssim ≳gtrsim ≪ll ≫gg ≡equiv ∝propto ∈in ∉notin ⊂subset ⊆subseteq ∪cup ∩cap"
    " ·cdot ⋅cdot ×times ±pm ∞infty ∂partial ∇nabla ⟨langle ⟩rangle ⌊lfloor ⌋rfloor ⌈lceil ⌉rceil ∀forall ∃exists"
    " →to ←leftarrow ⇒Rightarrow ⇐Leftarrow ⇔iff ⊤top ⋆star ℓell ∅emptyset ∧wedge ∨vee √sqrt ∑sum ∏prod ∫int"
    " □square ■blacksquare ˆhat ¯bar ˜tilde ϵepsilon εvarepsilon ϕphi φvarphi µmu ∆Delta ΩOmega"
)
_IN_LATEX = {letter: "\\" + name for name, letter in GREEK.items()}
_IN_LATEX |= {each[0]: "\\" + each[1:] for each in _COMMANDS.split()}
_IN_LATEX |= {"−": "-", "∗": "*", "′": "'", "∥": r"\|", "‖": r"\|", "∣": "|", "’": "'", "\\": r"\setminus"}
_IN_LATEX |= {sign: "\\" + sign for sign in "{}%&#$_"}
_LIGATURES = {27: "ff", 28: "fi", 29: "fl", 30: "ffi", 31: "ffl"}  # of a bitmap font, which names no glyph


@dataclass(frozen=True)
class PrintedBox:
    """A glyph, a rule, or a formula that was built of those."""

    latex: str
    kind: Kind
    left: float
    right: float
    baseline: float
    size: float


def _named(font: PDFFont, code: int) -> tuple[str, Kind]:
    name = str(font.fontname)
    if _EXTENSION_FONT.search(name):
        return _BY_CODE.get(code, "?"), "hanging"
    if _SYMBOL_FONT.search(name) and code in _OVERLAID:
        return _OVERLAID[code], "math"
    try:
        text = font.to_unichr(code)
    except PDFUnicodeNotDefined:
        text = _LIGATURES.get(code, chr(code) if code < 128 and chr(code).isprintable() else "?")
    latex = _IN_LATEX.get(text) or "".join(_IN_LATEX.get(each, each) for each in unicodedata.normalize("NFKC", text))
    if _BLACKBOARD_FONT.search(name) and text.isalnum():
        return rf"\mathbb{{{latex}}}", "math"
    if _SYMBOL_FONT.search(name) and text.isupper():
        return rf"\mathcal{{{latex}}}", "math"
    if latex == r"\sqrt":
        return latex, "hanging"
    if _MATH_FONT.search(name) or re.fullmatch(r"\\[A-Za-z]+", latex):
        return latex, "math"
    return latex, "bold" if _BOLD_FONT.search(name) else "text"


class _Collector(PDFPageAggregator):
    def __init__(self, resources: PDFResourceManager) -> None:
        super().__init__(resources)
        self.boxes: list[PrintedBox] = []

    def render_char(
        self, matrix: tuple[float, ...], font: PDFFont, fontsize: float, scaling: float, rise: float, cid: int, *_: Any
    ) -> float:
        width = font.char_width(cid) * fontsize * scaling
        scale, slant, left, baseline = matrix[0], matrix[1], matrix[4], matrix[5]
        latex, kind = _named(font, cid)
        if latex.strip() and scale > 0 and not slant:
            self.boxes.append(PrintedBox(latex, kind, left, left + width * scale, baseline + rise, fontsize * scale))
        return width

    def paint_path(self, *args: Any) -> None:
        before = len(self.cur_item)
        super().paint_path(*args)
        for drawn in self.cur_item._objs[before:]:
            if isinstance(drawn, LTCurve) and drawn.height <= _THICKEST_RULE < drawn.width:
                self.boxes.append(PrintedBox("", "rule", drawn.x0, drawn.x1, (drawn.y0 + drawn.y1) / 2, 0))


def pages_of(data: bytes) -> Iterator[list[PrintedBox]]:
    resources = PDFResourceManager()
    for page in PDFPage.get_pages(io.BytesIO(data), maxpages=MAX_PAGES):
        collector = _Collector(resources)
        PDFPageInterpreter(resources, collector).process_page(page)
        yield collector.boxes
