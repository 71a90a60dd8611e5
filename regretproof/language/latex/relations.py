"""Single relations, memberships and short chains of them, as formulas."""

from __future__ import annotations

import re
from fractions import Fraction
from itertools import pairwise
from typing import TYPE_CHECKING

from regretproof.language.latex.cursor import Tokens, is_wrapped, split, texts
from regretproof.language.latex.ranges import limits
from regretproof.language.latex.tidy import DEFINES, GAP, RELATIONS, UNCHECKED
from regretproof.language.latex.tokens import Token, source
from regretproof.language.latex.vectors import is_vector, over_entries
from regretproof.logic.terms import Term, app, conjunction, num, within

if TYPE_CHECKING:
    from regretproof.language.latex.grammar import Reader


def condition(reader: Reader, tokens: Tokens) -> Term:
    """A chain such as 0 < x <= 1 as one formula."""
    tokens = [token for token in tokens if token.text != GAP]
    if is_wrapped(tokens, ("(", "[", r"\{")):
        tokens = tokens[1:-1]
    sides, signs = split(tokens, RELATIONS)
    if not signs:
        raise (tokens[0] if tokens else reader.cursor.peek()).error("a relation such as a \\le b is needed here")
    links = zip(sides, signs, sides[1:], strict=False)
    return conjunction(link(reader, left, sign, right) for left, sign, right in links)


def link(reader: Reader, left: Tokens, sign: Token, right: Tokens) -> Term:
    """The left side may be a list, as in `a, b > 0`."""
    terms = reader.read_list(left)
    if any(before[-1].text.isdigit() and after[0].text.isdigit() for before, after in pairwise(split(left, ",")[0])):
        raise left[0].error("a comma stands between digits; write 0.5 or 1000")
    return conjunction(_relation(reader, term, sign, right) for term in terms)


def _relation(reader: Reader, left: Term, sign: Token, right: Tokens) -> Term:
    digits = re.fullmatch(r"(-?\d{1,30}(?:\.(\d{1,30}))?)(\\dots)?", "".join(texts(right)))
    if digits and (sign.text == r"\approx" or (sign.text == "=" and digits[3])):  # it holds to its last digit
        value, unit = Fraction(digits[1]), Fraction(1, 10 ** len(digits[2] or ""))
        return within(left, num(value - unit), num(value + unit))
    if sign.text in UNCHECKED:
        raise sign.error(f"{sign.text} makes no exact claim, so it cannot be checked")
    if sign.text == r"\in":
        return _member(reader, left, sign, [token for token in right if token.text != GAP])
    link = app("=" if sign.text in DEFINES else sign.text, left, reader.read(right))
    return over_entries(reader, "forall", link, sign) if link.op == "=" and all(map(is_vector, link.args)) else link


def _member(reader: Reader, term: Term, sign: Token, tokens: Tokens) -> Term:
    inside = tokens[1:-1]
    if texts(inside) == [r"\pm", "1"]:
        return app("in", term, -1, 1)
    if is_wrapped(tokens, (r"\{",)) and r"\dots" not in texts(inside):
        return app("in", term, *reader.read_list(inside))
    ends = split(inside, ",")[0]
    if is_wrapped(tokens, ("(", "[")) and len(ends) == 2:
        low, high = ("<=" if bracket.text in "[]" else "<" for bracket in (tokens[0], tokens[-1]))
        bounds = [] if texts(ends[0]) == ["-", r"\infty"] else [app(low, reader.read(ends[0]), term)]
        bounds += [] if texts(ends[1])[-1:] == [r"\infty"] else [app(high, term, reader.read(ends[1]))]
        return conjunction(bounds)
    if term.integer and is_wrapped(tokens, ("[", r"\{")):
        _, first, last = limits(reader, [*sign.spelled("i"), sign, *tokens], None, sign)[0]
        if first and last:
            return within(term, first, last)
    raise sign.error(f"cannot read the set {source(tokens)}; write an interval or list its members")
