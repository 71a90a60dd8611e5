"""Gradients, projections, derivatives, integrals and orders of growth."""

from __future__ import annotations

import re

from regretproof.language.latex import names
from regretproof.language.latex.cursor import Tokens, outside, split, texts
from regretproof.language.latex.reader import TermReader
from regretproof.language.latex.tidy import GAP, is_letter
from regretproof.language.latex.tokens import Token, source
from regretproof.logic.terms import Term, app, substitute, transform, var

_BRACKETS = ("(", "[", r"\{", "{")
_ORDERS = {"O": "O", r"\mathcal{O}": "O", r"\Theta": "Theta", r"\Omega": "Omega", "o": "o"}
_PROJECTIONS = (r"\Pi", r"\mathcal{P}", "P", "proj", "Proj")
_DIFFERENTIALS = ("d", r"\partial")
_BELOW_THE_LINE = re.compile(r"(?:d|\\partial)(\\?[A-Za-z]+?)(\^\{?2\}?)?")


def rule_ahead(reader: TermReader) -> Term | None:
    """The term that starts at the cursor, if it is one of this file's."""
    cursor = reader.cursor
    token, after = cursor.peek(), cursor.peek(1).text
    word = token.words or token.text
    is_free = word.removeprefix("\\") not in reader.symbols.arities and word not in reader.bound
    if word == r"\nabla":
        return _gradient(reader)
    if word == r"\int":
        return _integral(reader)
    if word in _ORDERS and is_free and after == "(":
        cursor.take()
        return app(_ORDERS[word], reader.read(cursor.group()))
    if word in _PROJECTIONS and is_free and reader.symbols.regions and (after == "_" or word == r"\Pi"):
        return _projection(reader)
    return None


def _gradient(reader: TermReader) -> Term:
    token = reader.cursor.take()
    if reader.cursor.skip("_"):
        reader.script()
    reader.skip_gaps()
    value = names.named(reader) if names.starts_name(reader.cursor.text) else None
    if value is None or value.op != "call" or len(value.args) != 2:
        raise token.error("a gradient can be read only as \\nabla f(x), for a function f of the problem")
    return reader.symbols.gradient(*value.args)


def _projection(reader: TermReader) -> Term:
    cursor, regions = reader.cursor, reader.symbols.regions
    token = cursor.take()
    region = reader.domain(reader.script()) if cursor.skip("_") else None
    if region is None and len(regions) == 1 and not (only := next(iter(regions.values()))).indices:
        region = only
    reader.skip_gaps()
    if region is None or cursor.text not in _BRACKETS:
        raise token.error("a projection can be read only as \\Pi_K(v), for a convex set K of the problem")
    return app("proj", region, reader.read(cursor.group()))


def end_of_a_range(reader: TermReader, tokens: Tokens) -> Term:
    spelled = "".join(texts(tokens))
    if spelled.lstrip("+-") == r"\infty":
        return -app("infinity") if spelled.startswith("-") else app("infinity")
    return reader.read(tokens)


def _integral(reader: TermReader) -> Term:
    cursor, token = reader.cursor, reader.cursor.take()
    scripts, start = reader.scripts(), cursor.position
    if len(scripts) < 2:
        raise token.error("an integral needs both its ends")
    if texts(cursor.tokens[start : start + 3]) == [r"\frac", "{", GAP]:
        cursor.tokens = [*cursor.tokens[: start + 2], *cursor.tokens[start + 3 :]]
    if texts(cursor.tokens[start : start + 3]) == [r"\frac", "{", "d"] and cursor.peek(4).text == "}":
        cursor.position += 5  # the variable stands above the line
        bottom, (frac, opener, *variable, closer) = cursor.argument(), cursor.tokens[start : start + 5]
        fraction = [frac, opener, *frac.spelled("1"), closer, opener, *bottom, closer]
        cursor.tokens = [*cursor.tokens[:start], *fraction, *variable, *cursor.tokens[cursor.position :]]
    ahead, depth = cursor.tokens[start:], 0
    for place in outside(ahead, (r"\int", "d", r"\dd")):
        cursor.position = start + place + 1
        is_differential = is_letter(cursor.text) and cursor.peek(1).text not in ("_", "^", "(")
        depth += 1 if ahead[place].text == r"\int" else -is_differential
        if depth < 0:
            break
    else:
        raise token.error("an integral must end with its variable, as in dx")
    inside = list(ahead[:place])
    x = var(cursor.take().text.removeprefix("\\"))
    while inside and inside[-1].text == GAP:
        inside.pop()
    with reader.binding_point(x):
        body = reader.read(inside or token.spelled("1"))
    return app("integral", x, app("interval", *[end_of_a_range(reader, scripts[mark]) for mark in "_^"]), body)


def between_its_ends(reader: TermReader, term: Term) -> Term | None:
    """`[F(x)]_a^b` is `F(b) - F(a)`, where x is the one letter that the problem lacks."""
    cursor, start = reader.cursor, reader.cursor.position
    letters = term.free - reader.symbols.arities.keys() - reader.bound.keys()
    if cursor.peek(-1).text == "]" and cursor.text == "_" and len(letters) == 1 and not reader.symbols.is_open:
        scripts, (letter,) = reader.scripts(), letters
        if len(scripts) == 2:
            real = transform(term, lambda part: var(letter) if part.op == "var" and part.name == letter else part)
            low, high = (reader.read(split(scripts[mark], "=")[0][-1]) for mark in "_^")
            return substitute(real, {letter: high}) - substitute(real, {letter: low})
    cursor.position = start
    return None


def derivative(reader: TermReader, top: Tokens, bottom: Tokens, token: Token) -> Term | None:
    """`\\frac{d}{dx}` before a product, or `\\frac{d(...)}{dx}`. None for any other fraction."""
    top, bottom = ([each for each in half if each.text != GAP] for half in (top, bottom))
    below = _BELOW_THE_LINE.fullmatch("".join(texts(bottom)))
    if not (top and below and top[0].text == bottom[0].text and is_letter(below[1])):
        return None
    if top[0].text == "d" and "d" in reader.symbols.arities and len(top) > 1:
        return None
    rest = top[1:]
    if below[2]:
        with reader.reading(rest) as cursor:
            if texts(reader.scripts().get("^", [])) != ["2"]:
                return None
            rest = rest[cursor.position :]
    name = below[1].removeprefix("\\")
    x = var(name)
    if name in reader.symbols.ints or reader.symbols.arities.get(name) or name in reader.symbols.definitions:
        raise token.error(f"a derivative is taken in a real variable, and {name} is none")
    with reader.binding_point(x):
        body = reader.read(rest) if rest else reader.multiply(reader.factors())
    if name not in body.free or body.free & reader.symbols.equated - {name}:
        raise token.error(f"cannot tell how {source(rest) or body} depends on {name}; write it out")
    if not rest and reader.cursor.text in ("+", "-") and body.op not in ("+", "-"):
        reader.doubt = "the derivative may be meant of the whole sum"
    for _ in range(2 if below[2] else 1):
        body = app("diff", x, x, body)
    return body
