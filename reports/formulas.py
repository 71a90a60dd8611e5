"""Terms as MathML for a page."""

from __future__ import annotations

from xml.etree import ElementTree

from markupsafe import Markup

from prover.latex.typeset import mathml
from prover.syntax.printer import is_chain
from prover.terms import RELATIONS, Term, quantifiers, within

_SIGNS = {"<=": "≤", ">=": "≥", "!=": "≠", "-": "\N{MINUS SIGN}", "implies": "⇒"}
_SCRIPTED = ("msub", "msup", "msubsup", "munder", "munderover")
_LONG = 16  # nodes in a sum that may break across lines


def math(term: Term, display: bool = False) -> Markup:
    root = ElementTree.fromstring(mathml(term, display))
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2]  # HTML has no namespace prefixes
        if element.tag == "mo" and element.text == "|":
            element.attrib.update(lspace="0.08em", rspace="0.08em")  # or it touches an italic letter
    # TeX sets indices and limits tight. A browser spaces their signs as if they stood on the main line.
    for script in (part for element in root.iter() if element.tag in _SCRIPTED for part in element[1:]):
        for sign in script.iter("mo"):
            if len(sign.text or "") == 1:
                sign.attrib.update(lspace="0", rspace="0")
    return Markup(ElementTree.tostring(root, encoding="unicode", short_empty_elements=False))


def formula(term: Term) -> Markup:
    """Set large, and in pieces that wrap: a browser never breaks a line inside one `<math>`."""
    ranges, body = quantifiers(term)
    pieces = [
        Markup("<span>{}{}</span>").format(_sign(sign), math(part, display=True)) for sign, part in _pieces("", body)
    ]
    if ranges:
        limits = Markup(", ").join(math(within(*bounds)) for bounds in ranges)
        pieces.append(Markup('<span class="range">for {}</span>').format(limits))
    return Markup('<div class="formula">{}</div>').format(Markup().join(pieces))


def _sign(sign: str) -> Markup:
    if sign == "and":
        return Markup('<math class="sign"><mtext>and</mtext></math>')
    template = Markup('<math class="sign"><mo lspace="0" rspace="0">{}</mo></math>')
    return template.format(_SIGNS.get(sign, sign)) if sign else Markup()


def _pieces(sign: str, term: Term) -> list[tuple[str, Term]]:
    """Each piece with the sign before it. A term is cut only where its parts need no brackets."""
    op, args = term.op, term.args
    if is_chain(term):
        return _pieces(sign, args[0].args[0]) + [piece for link in args for piece in _pieces(link.op, link.args[1])]
    joins_relations = op in ("and", "implies") and all(a.op in (*RELATIONS, "in") or is_chain(a) for a in args)
    long_sum = op in ("+", "-") and term.size > _LONG and args[1].op not in ("+", "-", "neg") and args[1].value >= 0
    if op in RELATIONS or joins_relations or long_sum:
        return _pieces(sign, args[0]) + [piece for a in args[1:] for piece in _pieces(op, a)]
    return [(sign, term)]
