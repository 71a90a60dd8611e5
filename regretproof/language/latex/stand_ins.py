"""Names for the parts of a formula that are not understood. The same text is the same number."""

from __future__ import annotations

import re

from regretproof.errors import InputError
from regretproof.language.latex import names
from regretproof.language.latex.cursor import CLOSERS, Tokens, split, texts
from regretproof.language.latex.open_symbols import HOLE, OpenSymbols, named_term
from regretproof.language.latex.reader import TermReader
from regretproof.language.latex.tidy import GAP, RELATIONS, is_letter
from regretproof.language.latex.tokens import source
from regretproof.language.latex.usage import letter_of
from regretproof.language.letters import ACCENTS
from regretproof.logic.terms import ONE, Term, app, var

_TAKES_A_BODY = re.compile(r"\\(sum|prod|max|min|sup|inf|argmax|argmin|i+nt|lim(sup|inf)?|big[a-z]+|nabla|partial)")
_NO_ATOMS = (*RELATIONS, *CLOSERS.values(), r"\frac", r"\sqrt", r"\\", r"\quad", r"\infty", r"\pm", r"\cdot")
_A_DERIVATIVE = re.compile(r"\\frac\{(d|\\partial).*\}\{\1")
_ANOTHER_NAME = re.compile(r"_|\^(?!\{?\d)")  # after a letter: an index or a star, but no power
_MAX_ATOM, _MAX_NAME = 200, 400  # tokens


def stand_in(reader: TermReader, tokens: Tokens) -> Term:
    """It has an index for each letter in it that varies."""
    assert isinstance(reader.symbols, OpenSymbols)
    usage, tokens = reader.symbols.usage, [token for token in tokens if token.text != GAP]
    letters = [letter_of(token.text) for token in tokens]
    if not tokens or len(tokens) > _MAX_NAME or not reader.points.keys().isdisjoint(letters):
        raise (tokens[0] if tokens else reader.cursor.peek()).error("cannot read this part, nor give it a name")
    own = {letters[place + 2] for place in range(len(letters) - 3) if _binds(texts(tokens[place : place + 4]))}
    own |= {letters[place] for place in range(1, len(letters) - 1) if letters[place + 1] == "in"} - reader.bound.keys()
    varying = (reader.bound.keys() | usage.summed | usage.stepped) - own
    holes = [var(letter) for letter in letters if letter in varying]
    pattern = [each._replace(text=HOLE) if letter_of(each.text) in varying else each for each in tokens]
    gaps = [False, *[each.text[1:].isalpha() for each in pattern]]
    text = source(each._replace(spaced=gap) for each, gap in zip(pattern, gaps, strict=False))
    return named_term(f"‹{text}›", holes)


def _binds(spelled: list[str]) -> bool:
    return spelled[:2] == ["_", "{"] and spelled[3] in ("=", r"\in")


def proposition(reader: TermReader, tokens: Tokens) -> Term:
    """That what is written holds."""
    return app("=", stand_in(reader, tokens), ONE)


def for_an_atom(reader: TermReader, error: InputError) -> Term:
    """For the atom at the cursor, which could not be read."""
    cursor, start = reader.cursor, reader.cursor.position
    head = cursor.peek()
    if head.text == r"\frac" and _A_DERIVATIVE.match("".join(texts(cursor.tokens[start : start + 40]))):
        is_an_operator = cursor.peek(3).text in ("}", "^")
        _pass_an_atom(reader)
        while is_an_operator and not reader.ends_product():
            _pass_an_atom(reader)
        return stand_in(reader, cursor.tokens[start : cursor.position])
    if not (head.text[:1] == "\\" or is_letter(head.text) or head.text == "|") or head.text in _NO_ATOMS:
        raise error
    _pass_an_atom(reader)
    bound = next((text for text in texts(cursor.tokens[start + 1 : cursor.position]) if is_letter(text)), "")
    is_closed = cursor.peek(-1).text in ("]", ")") and head.text != r"\int"
    if _TAKES_A_BODY.fullmatch(head.text) or (head.text == r"\mathbb{E}" and not is_closed):
        while not reader.ends_product() or _goes_on(reader, bound, head.text):
            _pass_an_atom(reader)
    tokens = cursor.tokens[start : cursor.position]
    is_an_operation = len(tokens) == 1 and start > 0 and not reader.ends_product()
    if len(tokens) > _MAX_ATOM or is_an_operation or head.text in (r"\cup", r"\cap", r"\setminus", r"\circ"):
        raise error
    return stand_in(reader, tokens)


def _goes_on(reader: TermReader, letter: str, head: str) -> bool:
    """Whether the next term of a sum still uses the letter over which an extreme is taken."""
    cursor = reader.cursor
    if cursor.text not in ("+", "-") or not re.search("max|min|sup|inf", head):
        return False
    spelled = texts(split(cursor.tokens[cursor.position + 1 :], ("+", "-"))[0][0])
    uses = [place for place, text in enumerate(spelled) if text == letter]
    return head not in spelled and any(not _ANOTHER_NAME.match("".join(spelled[place + 1 :])) for place in uses)


def _pass_an_atom(reader: TermReader) -> None:
    cursor, token = reader.cursor, reader.cursor.peek()
    if cursor.text in CLOSERS:
        cursor.group()
    elif token.text in ("|", r"\|") and token.text != reader.bar:
        cursor.take()
        while not cursor.skip(token.text):
            cursor.group() if cursor.text in CLOSERS else cursor.take()
    else:
        cursor.position += len(names.word_ahead(reader)) or 1
        if token.text[1:] in (*ACCENTS, "dot", "check") and cursor.text != "{":
            cursor.take()
        while token.text[1:2].isalpha() and cursor.text == "{":
            cursor.group()
    while cursor.text in ("_", "^", "'"):
        if cursor.take().text != "'":
            cursor.argument()
    if cursor.text in ("(", "[", r"\{") and token.text not in (*CLOSERS, "|", r"\|", "+", "-"):
        cursor.group()
        if cursor.skip("_"):
            cursor.argument()
