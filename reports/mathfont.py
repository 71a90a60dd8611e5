"""A font for the mathematics of one page, to embed in it.

MathML stretches roots and brackets only with a font that has an OpenType MATH table, and many computers have none.
Matplotlib ships the STIX fonts without that table, and with the large signs in files of their own. So the glyphs that a
page uses are gathered from those files into one font, and the table is added.
"""

from __future__ import annotations

import base64
import io
import re
from functools import cache, lru_cache
from html import unescape
from importlib.metadata import distribution
from pathlib import Path
from typing import Any

_FAMILY = "Page Math"

# Browsers draw some glyphs that no element spells out: italic letters, the radical and the minus sign.
_ITALICS = frozenset(map(chr, (*range(0x1D434, 0x1D468), 0x210E, *range(0x1D6E2, 0x1D71C))))
_ALWAYS = frozenset({*map(chr, range(0x20, 0x7F)), *_ITALICS, *"√−"})

_TEXT_FILE = "STIXGeneral"
_LARGER_FILES = ("STIXSizOneSymReg", "STIXSizTwoSymReg", "STIXSizThreeSymReg")
_STRETCHY = frozenset("()[]{}|‖⌊⌋⌈⌉⟨⟩√")
_LARGE_OPERATORS = frozenset("∑∏∫⋃⋂")

# Lengths are in thousandths of an em.
_EM = 1000
_AXIS = 250  # the height of a minus sign, on which fractions and brackets are centred
_RULE = 66  # its thickness
_ASCENT, _DESCENT = 762, 238
# From 1 em to about 20. Chromium looks at only 20 sizes of a sign, and the sign itself is the first.
_STRETCHED_HEIGHTS = [round(1000 * 1.18**step) for step in range(19)]
# Named as in the OpenType specification. Those left out are 0.
_CONSTANTS = {
    "ScriptPercentScaleDown": 72,
    "ScriptScriptPercentScaleDown": 58,
    "DisplayOperatorMinHeight": 1300,
    "AxisHeight": _AXIS,
    "AccentBaseHeight": 460,
    "SubscriptShiftDown": 210,
    "SubscriptTopMax": 370,
    "SuperscriptShiftUp": 370,
    "SuperscriptShiftUpCramped": 290,
    "SuperscriptBottomMin": 120,
    "SuperscriptBaselineDropMax": 280,
    "SuperscriptBottomMaxWithSubscript": 370,
    "SubSuperscriptGapMin": 150,
    "SpaceAfterScript": 40,
    "UpperLimitGapMin": 135,
    "UpperLimitBaselineRiseMin": 250,
    "LowerLimitGapMin": 135,
    "LowerLimitBaselineDropMin": 620,
    "StackTopShiftUp": 450,
    "StackTopDisplayStyleShiftUp": 680,
    "StackBottomShiftDown": 350,
    "StackBottomDisplayStyleShiftDown": 680,
    "StackGapMin": 150,
    "StackDisplayStyleGapMin": 300,
    "FractionRuleThickness": _RULE,
    "FractionNumeratorShiftUp": 480,
    "FractionNumeratorDisplayStyleShiftUp": 640,
    "FractionDenominatorShiftDown": 480,
    "FractionDenominatorDisplayStyleShiftDown": 660,
    "FractionNumeratorGapMin": _RULE,
    "FractionNumDisplayStyleGapMin": 150,
    "FractionDenominatorGapMin": _RULE,
    "FractionDenomDisplayStyleGapMin": 150,
    "OverbarVerticalGap": 150,
    "OverbarRuleThickness": _RULE,
    "OverbarExtraAscender": _RULE,
    "RadicalRuleThickness": _RULE,
    "RadicalVerticalGap": 85,
    "RadicalDisplayStyleVerticalGap": 170,
    "RadicalExtraAscender": _RULE,
}


def font_face(html: str) -> str:
    """The CSS rule for the font family "Page Math"."""
    formulas = "".join(re.findall(r"<math.*?</math>", html, re.DOTALL))
    font = base64.b64encode(_woff(_ALWAYS | set(unescape(formulas)))).decode()
    return f'@font-face {{ font-family: "{_FAMILY}"; src: url(data:font/woff;base64,{font}); }}'


def whole_font() -> bytes:
    """With every glyph, for pages that share one file."""
    return _woff(frozenset(map(chr, _stix(_TEXT_FILE).getBestCmap())))


class _GlyphDesign:
    """One character of one of Matplotlib's font files."""

    def __init__(self, file: str, character: str) -> None:
        from fontTools.pens.boundsPen import ControlBoundsPen
        from fontTools.pens.recordingPen import DecomposingRecordingPen

        glyphs = _stix(file).getGlyphSet()
        glyph = glyphs[_stix(file).getBestCmap()[ord(character)]]
        self._strokes, box = DecomposingRecordingPen(glyphs), ControlBoundsPen(glyphs)
        glyph.draw(self._strokes)
        self._strokes.replay(box)
        bounds: tuple[int, int, int, int] = box.bounds or (0, 0, 0, 0)  # a space has none
        self.left, self._bottom, right, top = bounds
        self.height = top - self._bottom
        # Browsers add no italic correction, so a letter that leans past its width would touch the next sign.
        self.width = max(glyph.width, right) if character in _ITALICS else glyph.width

    def glyph(self, height: int | None = None) -> Any:
        """As it was designed, or stretched to this height and centred on the axis."""
        from fontTools.pens.transformPen import TransformPen
        from fontTools.pens.ttGlyphPen import TTGlyphPen

        scale, shift = 1.0, 0.0
        if height is not None:
            scale = height / self.height
            shift = _AXIS - height / 2 - scale * self._bottom
        pen = TTGlyphPen(None)
        self._strokes.replay(TransformPen(pen, (1, 0, 0, scale, 0, shift)))
        return pen.glyph()


def _matplotlib_font_file(name: str) -> Path:
    """Found without importing Matplotlib, which is slow and which a page with no plot does not need."""
    return Path(str(distribution("matplotlib").locate_file(f"matplotlib/mpl-data/fonts/ttf/{name}")))


@cache
def _stix(file: str) -> Any:
    from fontTools.ttLib import TTFont

    return TTFont(_matplotlib_font_file(f"{file}.ttf"))


def _has(file: str, character: str) -> bool:
    return ord(character) in _stix(file).getBestCmap()


def _larger_sizes(character: str) -> list[tuple[_GlyphDesign, int]]:
    """Each height in which a sign is offered beyond its own, with the design that is nearest to that height."""
    if character not in _STRETCHY | _LARGE_OPERATORS:
        return []
    designs = [_GlyphDesign(file, character) for file in (_TEXT_FILE, *_LARGER_FILES) if _has(file, character)]
    if character in _LARGE_OPERATORS:
        return [(design, design.height) for design in designs[1:]]
    return [(min(designs, key=lambda design: abs(design.height - height)), height) for height in _STRETCHED_HEIGHTS]


@lru_cache(maxsize=32)
def _woff(characters: frozenset[str]) -> bytes:
    from fontTools.fontBuilder import FontBuilder
    from fontTools.otlLib.builder import buildMathTable
    from fontTools.ttLib.tables._g_l_y_f import Glyph

    names = {character: f"u{ord(character):04X}" for character in sorted(characters) if _has(_TEXT_FILE, character)}
    glyphs, metrics = {".notdef": Glyph()}, {".notdef": (0, 0)}
    variants: dict[str, list[tuple[str, int]]] = {}
    for character, name in names.items():
        own = _GlyphDesign(_TEXT_FILE, character)
        glyphs[name], metrics[name] = own.glyph(), (own.width, own.left)
        for design, height in _larger_sizes(character):
            larger = f"{name}.{height}"
            glyphs[larger], metrics[larger] = design.glyph(height), (design.width, design.left)
            variants.setdefault(name, [(name, own.height)]).append((larger, height))

    builder = FontBuilder(_EM)
    builder.updateHead(created=0, modified=0)  # the same page gives the same bytes
    builder.setupGlyphOrder(list(glyphs))
    builder.setupCharacterMap({ord(character): name for character, name in names.items()})
    builder.setupGlyf(glyphs)
    builder.setupHorizontalMetrics(metrics)
    builder.setupHorizontalHeader(ascent=_ASCENT, descent=-_DESCENT)
    builder.setupOS2(sTypoAscender=_ASCENT, sTypoDescender=-_DESCENT, usWinAscent=_ASCENT, usWinDescent=_DESCENT)
    builder.setupPost(keepGlyphNames=False)
    # The licence lets the fonts be changed and embedded, under another name and with its text.
    licence = _matplotlib_font_file("LICENSE_STIX").read_text("utf-8")
    builder.setupNameTable({"familyName": _FAMILY, "styleName": "Regular", "licenseDescription": licence}, mac=False)
    # Chromium drops a MATH table that says nothing of single glyphs, so the extended shapes must be listed.
    tall_shapes = {larger for sizes in variants.values() for larger, _ in sizes[1:]}
    buildMathTable(builder.font, constants=_CONSTANTS, extendedShapes=tall_shapes, vertGlyphVariants=variants)
    builder.font.flavor = "woff"
    packed = io.BytesIO()
    builder.save(packed)
    return packed.getvalue()
