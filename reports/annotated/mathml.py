"""A writer's formula as MathML that holds nothing but mathematics."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Mapping
from contextlib import suppress
from html import unescape
from xml.etree.ElementTree import Element, tostring

from latex2mathml.converter import convert_to_element
from markupsafe import Markup

from regretproof.reports.formulas import space_signs

_TAGS = "mi mn mo mtext mspace mrow mfrac msqrt mroot mstyle mpadded mphantom msub msup msubsup munder mover munderover"
_TAGS += " mtable mtr mtd"
_ARGUMENTS = dict.fromkeys(("mfrac", "mroot", "msub", "msup", "munder", "mover"), 2) | {"msubsup": 3, "munderover": 3}
_LENGTH = r"0|-?0?\.\d+em|[0-3](\.\d+)?em"
_ATTRIBUTES = {
    **dict.fromkeys(("stretchy", "fence", "accent", "movablelimits", "largeop", "displaystyle"), "true|false"),
    **dict.fromkeys(("width", "minsize", "maxsize", "lspace", "rspace", "linethickness"), _LENGTH),
    **{"form": "prefix|infix|postfix", "scriptlevel": "[0-2]", "mathvariant": "normal"},
}
_BREAKS_BEFORE = frozenset("=<>≤≥⩽⩾≠≈≔+−⇒⟹⟺")
_SHORT = 24  # elements of a formula that is never broken across lines
_LIMITED = frozenset({*"∑∏⋃⋂", "max", "min", "sup", "inf", "lim", "argmin", "argmax"})
_UNDER = {"msub": "munder", "msubsup": "munderover"}
_ALPHABETS = {"bold": "BOLD", "bold-italic": "BOLD ITALIC", "double-struck": "DOUBLE-STRUCK", "script": "SCRIPT"}
_ALPHABETS |= {"fraktur": "FRAKTUR", "sans-serif": "SANS-SERIF", "monospace": "MONOSPACE"}

# A private-use character in the LaTeX stands for an element of our own: words, or the pin of the sign after it.
Inserts = Mapping[str, Element]


class NotTypesetError(Exception):
    """The converter does not take this formula."""


def typeset(latex: str, inserts: Inserts, is_display: bool) -> Markup:
    """In pieces that wrap, since a browser never breaks a line inside one `<math>`."""
    try:
        root = convert_to_element(latex, display="block" if is_display else "inline")[0]
    except Exception as error:  # each of its own errors has only this base, and odd input also meets IndexError
        raise NotTypesetError from error
    for element in root.iter():
        _clean(element)
    for element in list(root.iter()):
        _join_signs(element)
        _space_operators(element, is_display)
    space_signs(root)
    for element in list(root.iter()):
        _insert(element, inserts)
    pieces = []
    for children in _pieces(root):
        piece = Element("math", displaystyle=str(is_display).lower())
        piece.extend(children)
        pieces.append(Markup(tostring(piece, encoding="unicode", short_empty_elements=False)))
    return Markup("<wbr>").join(pieces)


def _clean(element: Element) -> None:
    """Only known elements and harmless attributes stay: `\\href`, `\\style` and their like lose their effect."""
    if len(element) != _ARGUMENTS.get(element.tag, len(element)):
        raise NotTypesetError
    element.tag = element.tag if element.tag in _TAGS.split() else "mrow"
    alphabet = _ALPHABETS.get(element.get("mathvariant", ""))
    element.text = unescape(element.text or "")
    if alphabet:
        element.text = "".join(_styled(letter, alphabet) for letter in element.text)
    element.attrib = {
        name: value
        for name, value in element.attrib.items()
        if name in _ATTRIBUTES and re.fullmatch(_ATTRIBUTES[name], value)
    }
    if element.text.startswith("\\") and element.text[1:].isalpha():
        element.set("class", "source")
    elif element.tag == "mi" and element.text in ("⟨", "⟩", "⌊", "⌋", "⌈", "⌉", "‖", ";", ":"):
        element.tag, element.attrib = "mo", {"stretchy": "false"}
    elif element.tag == "mi" and len(element.text) == 1 and element.text in "ΓΔΘΛΞΠΣΦΨΩ":
        element.set("mathvariant", "normal")
    if element.text in ("∅", "∞", "∇", "∂"):  # these are no operators, and take no space
        element.tag, element.attrib = "mi", {"mathvariant": "normal"}
    if element.text == "‖":
        element.attrib.update(lspace="0.05em", rspace="0.05em")


def _styled(letter: str, alphabet: str) -> str:
    """Browsers have dropped `mathvariant`, and want the letter of that alphabet in Unicode."""
    name = re.sub("LATIN |GREEK |LETTER ", "", unicodedata.name(letter, ""))
    for prefix in ("MATHEMATICAL ", ""):
        with suppress(KeyError):
            return unicodedata.lookup(f"{prefix}{alphabet} {name}")
    return letter


def _join_signs(row: Element) -> None:
    """`:=` is one sign."""
    for place in range(len(row) - 1, 0, -1):
        first, second = row[place - 1 : place + 1]
        if row.tag == "mrow" and (first.text, second.text) in ((":", "="), ("=", ":")):
            first.text = "≔" if first.text == ":" else "≕"
            row.remove(second)


def _space_operators(row: Element, is_display: bool) -> None:
    """TeX parts `\\log` from its neighbours, and sets the limits of a sum in a display under it."""
    if is_display and row.tag in _UNDER and row[0].text in _LIMITED:
        row.tag = _UNDER[row.tag]
        row[0].set("movablelimits", "true")
    if row.tag == "mi" and len(row.text or "") > 1 and (row.text or "").isalpha():
        row.tag = "mo"
        row.attrib.update(lspace="0.12em", rspace="0.12em")


def _insert(row: Element, inserts: Inserts) -> None:
    for place in range(len(row) - 1, -1, -1):
        insert = inserts.get(row[place].text or "")
        if insert is not None and insert.tag == "mover" and place + 1 < len(row):
            sign = row[place + 1]
            sign.set("class", f"sign {insert.get('class')}")
            sign.attrib.update(stretchy="false", form="infix")
            pinned = Element("mover")
            pinned.extend([sign, *insert])
            row[place : place + 2] = [pinned]
        elif insert is not None:
            row[place] = insert


def _pieces(root: Element) -> list[list[Element]]:
    while len(root) == 1 and root[0].tag == "mrow" and root[0].find("mo[@stretchy='true']") is None:
        root = root[0]
    if sum(1 for _ in root.iter()) < _SHORT:
        return [list(root)]
    pieces: list[list[Element]] = [[]]
    depth = 0
    for child in root:
        sign = _operator(child)
        if (
            sign.text in _BREAKS_BEFORE
            and pieces[-1]
            and not depth
            and _operator(pieces[-1][-1]).text not in _BREAKS_BEFORE
        ):
            sign.set("form", "infix")
            pieces.append([])
        depth = max(0, depth + (sign.text in ("(", "[", "⟨")) - (sign.text in (")", "]", "⟩")))
        pieces[-1].append(child)
    return pieces


def _operator(element: Element) -> Element:
    """A sign, under its pin, its scripts and its braces."""
    is_wrapper = element.tag in ("mover", "msup", "msub", "msubsup") or (element.tag == "mrow" and len(element) == 1)
    return _operator(element[0]) if is_wrapper else element
