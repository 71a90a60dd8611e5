"""The ways to write the range of an index."""

from __future__ import annotations

from typing import NamedTuple

from regretproof.language.latex.cursor import Tokens, is_wrapped, split, texts
from regretproof.language.latex.reader import TermReader
from regretproof.language.latex.symbols import Symbols
from regretproof.language.latex.tidy import GAP, RELATIONS, is_letter
from regretproof.language.latex.tokens import Token, source
from regretproof.language.latex.usage import COUNTERS
from regretproof.logic.operators import NUMBER
from regretproof.logic.terms import ONE, Range, Term, num, var

_DOTS = r"\dots"


class WrittenRange(NamedTuple):
    """A range as far as it is written."""

    name: str  # of the index
    first: Term | None = None
    last: Term | None = None


def limits(reader: TermReader, below: Tokens, above: Tokens | None, place: Token) -> list[WrittenRange]:
    """Read `i=1`, `i \\in [N]`, `1 \\le i < N`, `i=1,\\dots,N`, `i,j` and the like; `above` is the last index."""
    below = [token for token in below if token.text != GAP]
    if above and texts(above[:2]) == [*texts(below[:1]), "="]:  # from j=1 to j=N
        above = above[2:]
    if reader.symbols.is_open and len(below) == 2 and set(texts(below)) <= set("ijkst"):
        below = [below[0], *below[0].spelled(","), below[1]]
    last = None if above is None else reader.read(above)
    if not below or all(text.isdigit() for text in texts(below)):
        return [WrittenRange("", reader.read(below) if below else None, last)]
    pieces, signs = split(below, RELATIONS)
    first = None
    match texts(signs):
        case []:
            indices = pieces[0]
        case ["="] if last is not None:
            indices, first = pieces[0], reader.read(pieces[1])
        case ["=" | r"\in"] if last is None:
            indices, (first, last) = pieces[0], _ends(reader, pieces[1], signs[0])
        case ["<=" | "<" as sign] if last is None:
            indices, last = pieces[0], _inward(_read_end(reader, pieces[1]), sign, -1)
        case [">=" | ">" as sign]:
            indices, first = pieces[0], _inward(_read_end(reader, pieces[1]), sign, 1)
        case ["<=" | "<" as low, "<=" | "<" as high] if last is None and is_index_list(pieces[1]):
            indices = pieces[1]
            first, last = _inward(_read_end(reader, pieces[0]), low, 1), _inward(_read_end(reader, pieces[2]), high, -1)
        case _:
            indices = []
            if last is None and len(parts := _separate(below)) > 1:
                return [each for part in parts for each in limits(reader, part, None, place)]
    if not is_index_list(indices):
        raise place.error(f"cannot read the range {source(below)}; write it as in i=1,\\dots,N or i \\in [N]")
    return [WrittenRange(token.text.removeprefix("\\"), first, last) for token in indices[::2]]


def is_index_list(tokens: Tokens) -> bool:
    spelled = texts(tokens)
    return len(spelled) % 2 == 1 and all(map(is_letter, spelled[::2])) and set(spelled[1::2]) <= {","}


def settled(symbols: Symbols, written: WrittenRange, body: Term, place: Token) -> Range:
    """The whole range. An end that is not written is the one that the problem uses for this index."""
    index, first, last = written
    if first is None or last is None:
        spans = symbols.spans(index, body) or (symbols.only_span() if index in COUNTERS else [])
        firsts, lasts = {span[0] for span in spans} or {ONE}, {span[1] for span in spans}
        if (first is None and len(firsts) > 1) or (last is None and len(lasts) != 1):
            options = " or ".join(f"{a}..{b}" for a, b in spans)
            cause = f"{index} may run over {options}" if spans else f"the problem gives {index} no range"
            raise place.error(f"{cause}; write the range")
        first, last = first or firsts.pop(), last or lasts.pop()
    else:
        symbols.note_range(index, first, last)
    return var(index, integer=True), first, last


def _separate(tokens: Tokens) -> list[Tokens]:
    """`t \\in [n], j \\in [N]` as two ranges."""
    parts: list[list[Token]] = [[]]
    pieces, commas = split(tokens, (",", r"\\"))
    for piece, comma in zip(pieces, [*commas, None], strict=True):
        if split(piece, RELATIONS)[1] and split(parts[-1], RELATIONS)[1]:
            parts[-1].pop()
            parts.append([])
        parts[-1] += [*piece, comma] if comma else piece
    return list(parts)


def _read_end(reader: TermReader, tokens: Tokens) -> Term:
    end = reader.counted([reader.read(tokens)])[0]
    if end.sort is not NUMBER:
        raise tokens[0].error("the end of a range must be a number")
    return end


def _inward(end: Term, sign: str, step: int) -> Term:
    if "=" in sign:
        return end
    if end.op == "num" and end.integer:
        return num(end.value + step)
    if not end.integer:
        return Term("floor", (end,)) + 1 if step > 0 else Term("ceil", (end,)) - 1
    return end + 1 if step > 0 else end - 1


def _ends(reader: TermReader, tokens: Tokens, place: Token) -> tuple[Term, Term]:
    square = is_wrapped(tokens, "[") and tokens[-1].text == "]"
    inside = tokens[1:-1] if square or is_wrapped(tokens, (r"\{", "{")) else tokens
    pieces, marks = split(inside, (",", ":", _DOTS))
    if reader.symbols.is_open and texts(marks) == [","] and texts(pieces[1]) == ["1"]:
        raise place.error(f"{source(tokens)} is no range of integers")
    if texts(inside[-1:]) == [_DOTS]:
        raise place.error(f"the range {source(tokens)} has no end")
    terms = [_read_end(reader, piece) for piece in pieces if piece]
    if square and len(terms) == 1 and not marks:
        return ONE, terms[0]
    runs = _DOTS in texts(marks) or texts(marks) == [":"]
    if len(terms) == 2 and (runs or (square and all(term.integer for term in terms))):
        return terms[0], terms[1]
    leading = terms[:-1]
    if runs and leading and all(t.op == "num" and t.value == leading[0].value + i for i, t in enumerate(leading)):
        return terms[0], terms[-1]
    if (
        reader.symbols.is_open
        and tokens
        and not is_wrapped(tokens, ("(", "[", r"\{"))
        and not tokens[0].text.startswith(r"\mathbb")
    ):
        reader.sets.add(size := reader.read(tokens))
        return ONE, size
    raise place.error(f"cannot read {source(tokens)} as a range of integers; write [N] or \\{{1,\\dots,N\\}}")
