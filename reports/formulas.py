"""Terms as MathML for a page."""

from __future__ import annotations

from xml.etree.ElementTree import Element, fromstring, tostring

from markupsafe import Markup

from regretproof.language.latex.typeset import conditions, mathml
from regretproof.logic.printer import is_chain
from regretproof.logic.terms import RELATIONS, Term

SIGNS = {"<=": "≤", ">=": "≥", "!=": "≠", "-": "\N{MINUS SIGN}", "implies": "⇒"}
_SCRIPTED = ("msub", "msup", "msubsup", "munder", "munderover")
_LONG_SUM = 16  # nodes in a sum that may break across lines


def math(term: Term, display: bool = False) -> Markup:
    root = fromstring(mathml(term, display))
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2]  # HTML has no namespace prefixes
    space_signs(root)
    _space_words(root)
    return Markup(tostring(root, encoding="unicode", short_empty_elements=False))


def space_signs(root: Element) -> None:
    # TeX sets indices and limits tight. A browser spaces their signs as if they stood on the main line.
    for script in (part for element in root.iter() if element.tag in _SCRIPTED for part in element[1:]):
        for sign in script.iter("mo"):
            if len(sign.text or "") == 1:
                sign.attrib.update(lspace="0", rspace="0")
    for sign in root.iter("mo"):
        if sign.text == "|":
            sign.attrib.update(lspace="0.08em", rspace="0.08em")  # or it touches an italic letter


def _space_words(root: Element) -> None:
    """Join the letters of a name into one word, and part it from its neighbours, or Lip*eps reads as one name."""
    for row in reversed(list(root.iter("mrow"))):
        if len(row) > 1 and all(map(_is_upright_letter, row)):
            word = "".join(row.itertext())
            del row[:]
            row.tag, row.text = "mi", word
        for place in range(len(row) - 1, 0, -1):
            pair = _base(row[place - 1]), _base(row[place])
            if all(part.tag in ("mi", "mn") for part in pair) and any(map(_is_word, pair)):
                row.insert(place, Element("mspace", width="0.17em"))


def _is_upright_letter(element: Element) -> bool:
    return element.get("mathvariant") == "normal" and len(element.text or "") == 1


def _is_word(element: Element) -> bool:
    return element.tag == "mi" and len(element.text or "") > 1


def _base(element: Element) -> Element:
    """The first symbol, without its indices and exponents."""
    return _base(element[0]) if element.tag in ("mrow", *_SCRIPTED) and len(element) else element


def formula(term: Term) -> Markup:
    """Set large, and in pieces that wrap: a browser never breaks a line inside one `<math>`."""
    if term.op == "and" and any(part.op in ("forall", "all") for part in term.args):
        return Markup().join(_line("and" if place else "", part) for place, part in enumerate(term.args))
    return _line("", term)


def _line(opening: str, term: Term) -> Markup:
    ranges, body = conditions(term)
    pieces = [
        Markup("<span>{}{}</span>").format(_sign(sign), math(part, display=True))
        for sign, part in _pieces(opening, body)
    ]
    if ranges:
        limits = Markup(", ").join(map(math, ranges))
        pieces.append(Markup('<span class="range">for {}</span>').format(limits))
    return Markup('<div class="formula">{}</div>').format(Markup().join(pieces))


def _sign(sign: str) -> Markup:
    if sign == "and":
        return Markup('<math class="sign"><mtext>and</mtext></math>')
    template = Markup('<math class="sign"><mo lspace="0" rspace="0">{}</mo></math>')
    return template.format(SIGNS.get(sign, sign)) if sign else Markup()


def _pieces(sign: str, term: Term) -> list[tuple[str, Term]]:
    """Each piece with the sign before it. A term is cut only where its parts need no brackets."""
    op, args = term.op, term.args
    if is_chain(term):
        return _pieces(sign, args[0].args[0]) + [piece for link in args for piece in _pieces(link.op, link.args[1])]
    joins_relations = op in ("and", "implies") and all(a.op in (*RELATIONS, "in") or is_chain(a) for a in args)
    long_sum = op in ("+", "-") and term.size > _LONG_SUM and args[1].op not in ("+", "-", "neg") and args[1].value >= 0
    if op in RELATIONS or joins_relations or long_sum:
        return _pieces(sign, args[0]) + [piece for a in args[1:] for piece in _pieces(op, a)]
    return [(sign, term)]
