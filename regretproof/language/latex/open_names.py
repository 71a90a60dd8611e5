"""Names in a text that declares none, and stand-ins for the parts of a formula that are not understood."""

from __future__ import annotations

import re

from regretproof.errors import InputError
from regretproof.language.latex import names, vectors
from regretproof.language.latex.cursor import CLOSERS, Tokens, is_wrapped, split, texts
from regretproof.language.latex.open_symbols import HOLE, OpenSymbols
from regretproof.language.latex.reader import TermReader
from regretproof.language.latex.tidy import GAP, RELATIONS, TEXT, is_letter
from regretproof.language.latex.tokens import source
from regretproof.language.latex.usage import letter_of, stem_of
from regretproof.language.letters import ACCENTS
from regretproof.logic.terms import BINDERS, Term, app, at, substitute, var

_BETWEEN_ARGUMENTS = (",", ";", r"\|")
_TAKES_A_BODY = re.compile(r"\\(sum|prod|max|min|sup|inf|argmax|argmin|int|lim(sup|inf)?|big[a-z]+|nabla|mathbb\{E\})")
_MAX_OPAQUE = 150  # tokens


def named(reader: TermReader, symbols: OpenSymbols) -> Term:
    letter = _letter_ahead(reader)
    name, usage = names.written(reader), symbols.usage
    stem, above = name.spellings[0], name.above
    if name.below is None and (own := _bound_or_constant(reader, symbols, stem, above)):
        return own if above is None else reader.raised(own, above)
    label, indices = _subscript(reader, symbols, letter, name.below)
    raised = above[1:-1] if above and is_wrapped(above, "(") else above
    if raised and _is_a_raised_index(reader, symbols, letter, name.above or [], raised):
        indices, above = [*indices, *reader.read_list(raised)], None
    elif raised and _is_a_label(raised):
        label, above = label + _label(raised), None
    whole = f"{stem}_{label}" if label else stem
    if stem in reader.bound:  # a member of a set, which has entries or values of its own
        whole, indices = f"{whole}‹0›", [var(stem, integer=True), *indices]
    if reader.cursor.text == "(" and letter in usage.functions:
        term = _applied(reader, symbols, whole, indices, reader.cursor.group())
    else:
        term = _entry(symbols.name_for(whole, len(indices)), indices)
    return term if above is None else reader.raised(term, above)


def _letter_ahead(reader: TermReader) -> str:
    """Without its accent."""
    cursor = reader.cursor
    if cursor.text[1:] in ACCENTS:
        return stem_of(cursor.peek(1 + (cursor.peek(1).text == "{")).text)
    return names.word_ahead(reader) or stem_of(cursor.peek().words or cursor.text)


def _bound_or_constant(reader: TermReader, symbols: OpenSymbols, stem: str, above: Tokens | None) -> Term | None:
    if stem in reader.points:
        return reader.points[stem]
    if stem in reader.bound and not (reader.cursor.text == "(" and stem in symbols.usage.functions):
        return var(stem, integer=True)
    is_constant = stem not in symbols.usage.on_the_left | symbols.usage.functions or (stem == "e" and above)
    return app(stem) if stem in ("e", "pi") and is_constant else None


def _entry(name: str, indices: list[Term]) -> Term:
    return at(name, *indices) if indices else var(name)


def _label(tokens: Tokens) -> str:
    spelled = "".join(token.words or stem_of(token.text) for token in tokens)
    return "".join(filter(str.isalnum, spelled.replace("+", "plus").replace("-", "minus").replace("*", "star")))


def _is_a_label(script: Tokens) -> bool:
    is_a_word = script[0].text == TEXT and len(script) == 1 and not vectors.may_transpose(script)
    return (
        is_a_word or texts(script) in (["+"], ["-"], [r"\dagger"], [r"\circ"]) or script[0].text.startswith(r"\mathcal")
    )


def _subscript(reader: TermReader, symbols: OpenSymbols, letter: str, below: Tokens | None) -> tuple[str, list[Term]]:
    label, indices = "", list[Term]()
    for piece in split([token for token in below or [] if token.text != GAP], (",", ";"))[0] if below else ():
        spelled = texts(piece)
        is_number = "".join(spelled).isdigit()
        is_bound = any(letter_of(text) in reader.bound for text in spelled) and len(spelled) < 3
        if not (symbols.usage.is_index(piece) or is_bound) or (is_number and letter not in symbols.usage.indexed):
            label += _label(piece)
        elif len(spelled) == 2 and all(map(is_letter, spelled)):  # z_{tj}
            indices += [reader.read([token]) for token in piece]
        else:
            indices.append(reader.read(piece))
    return label, indices


def _is_a_raised_index(reader: TermReader, symbols: OpenSymbols, letter: str, above: Tokens, inside: Tokens) -> bool:
    if not all(map(symbols.usage.is_index, split(inside, ",")[0])):
        return False
    if above is not inside:
        return True
    is_square = "".join(texts(inside)).isdigit() and texts(inside) not in (["0"], ["1"])
    return letter in symbols.usage.raised and not is_square


def _applied(reader: TermReader, symbols: OpenSymbols, name: str, indices: list[Term], inside: Tokens) -> Term:
    """An entry if the arguments are indices. Otherwise the whole call is a name, unless the text defined it."""
    pieces = [each for each in split([t for t in inside if t.text != GAP], _BETWEEN_ARGUMENTS)[0] if each]
    points = [reader.read(piece) for piece in pieces]
    if meaning := symbols.formulas.get((name.rstrip("'"), len(indices), len(points))):
        formals, body = meaning
        for _ in range(len(name) - len(name.rstrip("'"))):
            body = app("diff", formals[-1], formals[-1], body)
        return substitute(body, {formal.name: each for formal, each in zip(formals, indices + points, strict=True)})
    is_bound = [bool(point.free) and point.free <= reader.bound.keys() - reader.points.keys() for point in points]
    if all(
        symbols.usage.is_index(piece) or (bound and len(piece) == 1)
        for piece, bound in zip(pieces, is_bound, strict=True)
    ):
        return _entry(symbols.name_for(name, len(indices + points)), indices + points)
    if any(not point.free.isdisjoint(reader.points) for point in points):
        raise inside[0].error(f"{name} is not defined, so it is unknown how it varies")
    holes = list(indices)
    head = f"{name}[{', '.join(HOLE for _ in indices)}]" if indices else name
    patterns = ", ".join(str(_pattern(reader, symbols, point, holes, frozenset())) for point in points)
    reader.last_call = (name, tuple(indices), tuple(points))
    return _entry(f"{head}({patterns})".replace("'", "′"), holes)


def _pattern(reader: TermReader, symbols: OpenSymbols, term: Term, holes: list[Term], bound: frozenset[str]) -> Term:
    """The term with a hole for each index, which is added to `holes`."""
    if term.op == "var" and term.name not in bound and (term.name in reader.bound or term.name in symbols.usage.summed):
        holes.append(term)
        return var(HOLE)
    if term.op == "at" and all(index.free.isdisjoint(bound) for index in term.args):
        holes += term.args
        return var(term.name if HOLE in term.name else f"{term.name}[{', '.join(HOLE for _ in term.args)}]")
    if term.op in BINDERS:
        ends = [_pattern(reader, symbols, end, holes, bound) for end in term.ends]
        body = _pattern(reader, symbols, term.body, holes, bound | {term.index.name})
        return term.with_args((term.index, *ends, body))
    return term if term.wide else term.with_args([_pattern(reader, symbols, arg, holes, bound) for arg in term.args])


def opaque(reader: TermReader, symbols: OpenSymbols, error: InputError) -> Term:
    """A name for the atom at the cursor, which could not be read. The same text is the same number."""
    cursor, start = reader.cursor, reader.cursor.position
    head = cursor.peek()
    if not (head.text[:1] == "\\" or is_letter(head.text)) or head.text in (
        *RELATIONS,
        *CLOSERS.values(),
        r"\frac",
        r"\sqrt",
    ):
        raise error
    _pass_an_atom(reader)
    if _TAKES_A_BODY.fullmatch(head.text) and cursor.peek(-1).text not in ("]", ")"):
        while not reader.ends_product():
            _pass_an_atom(reader)
    tokens = [token for token in cursor.tokens[start : cursor.position] if token.text != GAP]
    letters = [letter_of(token.text) for token in tokens]
    is_an_operation = len(tokens) == 1 and start > 0 and not reader.ends_product()
    if len(tokens) > _MAX_OPAQUE or not reader.points.keys().isdisjoint(letters) or is_an_operation:
        raise error
    varying = reader.bound.keys() | symbols.usage.summed & symbols.usage.stepped
    holes = [var(letter, integer=True) for letter in letters if letter in varying]
    pattern = [
        token._replace(text=HOLE) if letter in varying else token for token, letter in zip(tokens, letters, strict=True)
    ]
    name = (
        "‹"
        + source(
            token._replace(spaced=before.text[1:].isalpha())
            for before, token in zip([head, *pattern], pattern, strict=False)
        )
        + "›"
    )
    symbols.opaque.add(name := name.replace("'", "′"))
    return _entry(name, holes)


def _pass_an_atom(reader: TermReader) -> None:
    cursor = reader.cursor
    if cursor.text in CLOSERS:
        cursor.group()
    else:
        token = cursor.peek()
        cursor.position += len(names.word_ahead(reader)) or 1
        while token.text[1:2].isalpha() and cursor.text == "{":
            cursor.group()
    while cursor.text in ("_", "^", "'"):
        if cursor.take().text != "'":
            cursor.argument()
    if cursor.text in ("(", "[", r"\{"):
        cursor.group()
