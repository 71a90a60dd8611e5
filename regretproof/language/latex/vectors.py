"""Absolute values, norms and inner products.

A vector that the problem declares is a term of its own. So is, in effect, any sequence that lacks its last index.
"""

from __future__ import annotations

from contextlib import suppress

from regretproof.errors import InputError
from regretproof.language.latex.cursor import Tokens, is_wrapped, split, texts
from regretproof.language.latex.dots import DOTS, TRANSPOSED, UNCLEAR
from regretproof.language.latex.reader import Factor, TermReader
from regretproof.language.latex.symbols import Symbols
from regretproof.language.latex.tokens import Token
from regretproof.logic.terms import ONE, Term, app, at, fresh, num, substitute, subterms, var
from regretproof.logic.wide_operators import NUMBER, SET

OPENERS = ("|", r"\|", r"\lvert", r"\lVert", r"\langle")
_NORMS = {"2": "norm", "1": "norm-1", r"\infty": "norm-inf"}
# In a text with no problem, entries of these sequences stand for norms and inner products until the vectors are known.
NORMS, INNER = {op: f"‖{kind}" for kind, op in _NORMS.items()}, "⟨"
INDEX = var("•", integer=True)  # stands for the missing index until an inner product or a norm binds it


def is_vector(term: Term) -> bool:
    return INDEX.name in term.free


def may_transpose(script: Tokens) -> bool:
    return [token.words or token.text for token in script] in ([r"\top"], ["T"])


def is_transpose(symbols: Symbols, script: Tokens) -> bool:
    return may_transpose(script) and (script[0].text == r"\top" or "T" not in symbols.arities)


def entry_of(vector: Term, index: Term) -> Term:
    if vector.op == "vec":
        return at(vector.name, *vector.indices, index, drawn=vector.drawn)
    return substitute(vector, {INDEX.name: index}) if is_vector(vector) else app("entry", vector, index)


def transposed(term: Term) -> Term:
    return at(TRANSPOSED, term) if is_vector(term) else term


def dot(reader: TermReader, left: Term, right: Factor) -> Term:
    """Two vectors in a product: `p \\cdot x` or `p^\\top x`."""
    marked = left.name == TRANSPOSED or (left.args and left.args[-1].name == TRANSPOSED)
    if not (marked or right.sign == "*") or right.sign == "/":
        raise right.token.error("two sequences without an index are multiplied; write the index or an inner product")
    return over_entries(reader, "sum", _unmarked(left) * right.term, right.token)


def _unmarked(term: Term) -> Term:
    if term.name == TRANSPOSED:
        return term.args[0]
    if term.args and term.args[-1].name == TRANSPOSED:
        return term.with_args([*term.args[:-1], term.args[-1].args[0]])
    return term


def check_bound(term: Term, place: Token) -> None:
    """Refuse a term in which a vector or dots are left over."""
    for part in subterms(term):
        if part is DOTS or part.name == TRANSPOSED:
            raise place.error(UNCLEAR if part is DOTS else "a transpose must be followed by a vector")
        if part.op == "at" and any(map(is_vector, part.args)):
            raise place.error(f"{part.name} lacks an index")


def fenced(reader: TermReader) -> Term:
    cursor = reader.cursor
    token = cursor.peek()
    if token.text == r"\langle":
        halves = split(cursor.group(), ",")[0]
        if len(halves) != 2:
            raise token.error("an inner product takes two terms with a comma between them")
        left, right = map(reader.read, halves)
        if reader.symbols.is_open:
            return at(INNER, left, right)
        if left.dimension and right.dimension:
            return app("dot", left, right)
        product = left * right
        return over_entries(reader, "sum", product, token) if is_vector(product) else product
    if token.text in (r"\lvert", r"\lVert"):
        between = cursor.group()
        if token.text == r"\lvert" and is_wrapped(between, (r"\lvert",)):
            return _norm(reader, reader.read(between[1:-1]), token)
        inside = reader.read(between)
    elif (doubled := _double_bars(reader)) is not None:
        return _norm(reader, doubled, token)
    else:
        inside = _between(reader, cursor.take())
    is_single = token.text in ("|", r"\lvert") and inside.sort is NUMBER
    return app("abs", inside) if is_single else _norm(reader, inside, token)


def in_round_brackets(reader: TermReader, inside: Tokens) -> Term | None:
    """`(u | v)` and `(u, v)` are inner products, where the problem has vectors and these are two."""
    halves = split(inside, ("|", ","))[0]
    if len(halves) == 2 and reader.symbols.dimensions:
        with suppress(InputError):
            left, right = map(reader.read, halves)
            return app("dot", left, right) if left.dimension and left.dimension is right.dimension else None
    return None


def _between(reader: TermReader, bar: Token) -> Term:
    outer, reader.bar = reader.bar, bar.text
    try:
        inside = reader.expression()
    finally:
        reader.bar, reader.is_open = outer, False
    if not reader.cursor.skip(bar.text):
        raise bar.error(f"this {bar.text} has no closing {bar.text}")
    return inside


def _double_bars(reader: TermReader) -> Term | None:
    """The x of ||x||. None for anything else, such as ||a| - |b||."""
    cursor, start = reader.cursor, reader.cursor.position
    if (cursor.text, cursor.peek(1).text) == ("|", "|"):
        cursor.take()
        try:
            inside = _between(reader, cursor.take())
            if cursor.skip("|"):
                return inside
        except InputError:
            pass
    cursor.position = start
    return None


def _norm(reader: TermReader, inside: Term, token: Token) -> Term:
    scripts = reader.scripts()
    power = reader.read(scripts["^"]) if "^" in scripts else None
    kind, two = "".join(texts(scripts.get("_", []))) or "2", num(2)
    if reader.symbols.is_open and kind in _NORMS:
        norm = at(NORMS[_NORMS[kind]], inside)
    elif reader.symbols.is_open:
        raise token.error("only the norms 1, 2 and \\infty can be read")
    elif inside.sort is SET:
        norm = app("card", inside)
    elif inside.dimension and kind in _NORMS:
        norm = app(_NORMS[kind], inside)
    elif inside.sort is NUMBER and not is_vector(inside):
        norm = app("abs", inside)
    elif kind in ("1", r"\infty"):
        norm = over_entries(reader, "sum" if kind == "1" else "bigmax", app("abs", inside), token)
    elif kind == "2":
        squares = over_entries(reader, "sum", inside**two, token)
        norm, power = (squares, ONE) if power is two else (app("sqrt", squares), power)
    else:
        raise token.error("only the norms 1, 2 and \\infty can be read; write this one as a sum")
    return norm if power is None or power is ONE else norm**power


def unused_index(*terms: Term) -> Term:
    taken = {part.name for part in subterms(*terms)}
    return var(next((name for name in "ijk" if name not in taken), fresh("i", taken)), integer=True)


def over_entries(reader: TermReader, op: str, body: Term, token: Token) -> Term:
    spans = reader.symbols.spans(INDEX.name, body)
    if op == "forall":  # as for any index whose range is not written
        spans = sorted(spans, key=lambda span: span[0].size + span[1].size)[:1]
    if len(spans) != 1:
        raise token.error("the problem does not settle the length of this vector; write a sum with its range")
    for entry in subterms(body):
        if entry.op == "at" and entry.args[-1] is INDEX and reader.symbols.fits((entry.name, len(entry.args) - 1), "t"):
            reader.doubt = f"{entry.name} is taken as a vector over the rounds, and may only have lost its index"
    index = unused_index(body, *spans[0])
    return app(op, index, *spans[0], substitute(body, {INDEX.name: index}))
