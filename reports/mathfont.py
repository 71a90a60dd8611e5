"""The glyphs of STIX Two Math that a page uses, to embed in it.

MathML stretches roots and brackets only with a font that has a MATH table, and many computers have none.
"""

from __future__ import annotations

import base64
import io
import re
from functools import lru_cache
from html import unescape
from importlib.metadata import distribution

# Browsers draw some glyphs that no element spells out: italic letters, the radical and the minus sign.
_ITALICS = (*range(0x1D434, 0x1D468), 0x210E, *range(0x1D6E2, 0x1D71C))
_ALWAYS = frozenset({*map(chr, (*range(0x20, 0x7F), *_ITALICS)), *"√−≤≥≠∈∑∏⋅…⌊⌋⌈⌉"})


def font_face(html: str) -> str:
    """The CSS rule for the font family "Page Math"."""
    formulas = "".join(re.findall(r"<math.*?</math>", html, re.DOTALL))
    font = _subset(_ALWAYS | set(unescape(formulas)))
    return f'@font-face {{ font-family: "Page Math"; src: url(data:font/woff;base64,{font}); }}'


@lru_cache(maxsize=32)
def _subset(characters: frozenset[str]) -> str:
    from fontTools.subset import Options, Subsetter
    from fontTools.ttLib import TTFont

    source = distribution("ziamath").locate_file("ziamath/fonts/STIXTwoMath-Regular.ttf")
    # All names stay, since they hold the font's copyright and licence.
    subsetter = Subsetter(Options(layout_features=["ssty"], hinting=False, name_IDs=["*"]))
    subsetter.populate(text="".join(characters))
    packed = io.BytesIO()
    with TTFont(str(source), recalcTimestamp=False) as font:
        subsetter.subset(font)
        # Browsers apply this drop to single letters too, so the index of p would hang lower than that of z.
        font["MATH"].table.MathConstants.SubscriptBaselineDropMin.Value = 0
        font.flavor = "woff"
        font.save(packed)
    return base64.b64encode(packed.getvalue()).decode()
