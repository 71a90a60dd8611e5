"""One formula cut into chains: rows and columns are joined or parted, and margin remarks set aside."""

from __future__ import annotations

import re
from collections.abc import Collection
from dataclasses import dataclass, field, replace

from regretproof.language.latex import phrases
from regretproof.language.latex.cursor import DEPTH, Tokens, is_wrapped, outside, texts
from regretproof.language.latex.tidy import ARROWS, BREAKS, GAP, RELATIONS, TEXT
from regretproof.language.latex.tokens import Token

_ROW = r"\\"
_STOPS = frozenset({",", ";", ".", ":"})
_AS_WORDS = ARROWS | {r"\land": "and", r"\forall": "for all"}
_OPERATORS = frozenset({"+", "-", r"\cdot", "/"})
_MORE_OF_A_LIST = re.compile(r"(\d+,)*\\dots")


@dataclass
class Piece:
    tokens: list[Token]
    breaks: list[Token] = field(default_factory=list)  # the spaces, stops and words that come before it
    is_aside: bool = False  # a remark in the margin, which is no step

    @property
    def words(self) -> str:
        return " ".join(t.words or _AS_WORDS.get(t.text, t.text) for t in self.breaks if t.text not in BREAKS)

    @property
    def has_relation(self) -> bool:
        return any(True for _ in outside(self.tokens, RELATIONS))

    @property
    def goes_on(self) -> bool:
        """Whether it starts with a relation sign, and so needs what came before."""
        return self.tokens[0].text in RELATIONS

    def follows(self, *marks: str) -> bool:
        return any(token.text in marks for token in self.breaks)


def pieces(tokens: Tokens, names: set[str], is_one_line: bool) -> tuple[list[Piece], str]:
    """The chains of a tidy formula, and the words after the last. It adds to `names` the words used as symbols."""
    *cut, rest = _cut(tokens, names)
    main: list[Piece] = []
    margin: list[Piece] = []  # what stands to the right of the last chain, on its row
    in_reason = False
    for piece in _glued(cut):
        same_row = bool(main) and main[-1].has_relation and not piece.follows(_ROW)
        is_linked = piece.follows(*ARROWS, r"\land") or bool(phrases.GOES_ON.match(piece.words))
        in_reason = same_row and not is_linked and (in_reason or bool(phrases.REASON_IN_MARGIN.search(piece.words)))
        if is_wrapped(piece.tokens, "(") and (is_linked or not same_row) and not in_reason:
            inner = replace(piece, tokens=piece.tokens[1:-1])  # (a < b) \implies (c < d)
            piece = inner if inner.has_relation and TEXT not in texts(inner.tokens) else piece
        if main and (piece.goes_on or _is_more_of(main[-1], piece, is_one_line)):
            main[-1].tokens += piece.tokens
            margin, in_reason = [replace(each, is_aside=True) for each in margin], False
        elif in_reason:
            margin.append(replace(piece, is_aside=True))
        elif same_row and is_wrapped(piece.tokens, ("(", "[")):
            margin += _aside(piece, names)
        elif same_row and not is_linked and not (piece.follows(*_STOPS) and not margin):
            margin.append(piece)
        else:
            main += [*margin, piece]
            margin = []
    return _without_strays([*main, *margin]), "" if in_reason else rest.words


def _cut(tokens: Tokens, names: set[str]) -> list[Piece]:
    """Cut at every break outside brackets. The last piece is empty and holds the breaks at the end."""
    found, depth = [Piece([])], 0
    for place, token in enumerate(tokens):
        piece, text = found[-1], token.text
        ahead = [t for t in tokens[place + 1 : place + 12] if t.text != GAP]
        if text == _ROW and next((t.text for t in ahead if t.text not in BREAKS), "") in RELATIONS:
            depth = 0  # a bracket left open spoils only its own row
        if depth == 0 and _is_break(token, piece.tokens, ahead, names):
            while piece.tokens and piece.tokens[-1].text == GAP:
                piece.tokens.pop()
            found += [Piece([])] if piece.tokens else []
            found[-1].breaks.append(token)
        elif text in BREAKS and r"\begin{cases}" not in texts(piece.tokens[-200:]):
            piece.tokens += token.spelled(GAP)
        elif piece.tokens or text != GAP:
            piece.tokens.append(token)
        depth = max(0, depth + DEPTH.get(text, 0))
    return [*found, Piece([])] if found[-1].tokens else found


def _is_break(token: Token, before: Tokens, ahead: Tokens, names: set[str]) -> bool:
    last, after = before[-1].text if before else "", ahead[0].text if ahead else ""
    if token.text == TEXT:
        is_used = bool(before) or after in RELATIONS or after in ("_", "^", "+", "-", "/") or _is_called(ahead)
        word = token.words.replace("\\_", "_")
        if word.isidentifier() and is_used and not phrases.IS_PROSE.search(word):
            names.add(word)
        return word not in names and not token.is_name
    if token.text in (".", ",") and after.isdigit() and not ahead[0].spaced and (token.text == "." or last.isdigit()):
        return False
    if token.text == "," and (last == r"\dots" or _MORE_OF_A_LIST.match("".join(texts(ahead)))):
        return False
    return token.text in BREAKS or token.text in _STOPS or token.text in _AS_WORDS


def _is_called(ahead: Tokens) -> bool:
    """Whether the arguments of `KL(p \\| q)` or `Regret(T)` come next."""
    return len(ahead) > 2 and ahead[0].text == "(" and not ahead[0].spaced and ahead[2].text in (")", ",", r"\|", "|")


def _glued(cut: list[Piece]) -> list[Piece]:
    """Join the cells of `a & = & b`, what follows a dangling operator, and the list in `a, b > 0`."""
    glued: list[Piece] = []
    for piece in cut:
        last = glued[-1] if glued else None
        if last and _needs(last, piece):
            sign = piece.tokens[0].text
            is_repeated = sign == last.tokens[-1].text and sign in _OPERATORS | RELATIONS
            if is_repeated and sign == "-":  # said again after a line break, or a second minus? It is reported.
                last.tokens += piece.tokens[0].spelled(_ROW)
            last.tokens += [*[token for token in piece.breaks if token.text == ","], *piece.tokens[is_repeated:]]
        else:
            glued.append(piece)
    return glued


def _needs(last: Piece, piece: Piece) -> bool:
    if last.tokens[-1].text in _OPERATORS | RELATIONS:
        return not piece.follows(*_STOPS, *_AS_WORDS)
    if piece.follows(_ROW) or len(last.tokens) > 500 or last.has_relation:
        return False
    is_list = texts(piece.breaks) == [","] and len(last.tokens) < 12 and not last.words.endswith("for all")
    return is_list or (piece.goes_on and (piece.follows("&") or not is_wrapped(last.tokens, "(")))


def _is_more_of(last: Piece, piece: Piece, is_one_line: bool) -> bool:
    """Whether a piece that starts with + or - goes on with the side before it."""
    first = piece.tokens[0].text
    if first not in _OPERATORS or piece.follows(*_STOPS, *_AS_WORDS):
        return False
    if first != "-" or not piece.has_relation or not last.has_relation:
        return True
    after_row = texts(piece.breaks)[::-1]
    indent: Collection[str] = after_row[: after_row.index(_ROW)] if _ROW in after_row else ()
    starts_aligned = "&" in texts(last.breaks[-2:])
    return is_one_line or ("&" in indent and (r"\quad" in indent or not starts_aligned))


def _aside(piece: Piece, names: set[str]) -> list[Piece]:
    """What a bracket in the margin holds."""
    return [replace(part, is_aside=True) for part in _glued(_cut(piece.tokens[1:-1], names)[:-1])]


def _without_strays(found: list[Piece]) -> list[Piece]:
    """A row with no relation and no operator at its start is kept with the chain above, where it is reported."""
    kept: list[Piece] = []
    for piece in found:
        if piece.is_aside and (piece.goes_on or not piece.has_relation):
            continue
        is_stray = not piece.has_relation and not piece.words and not is_wrapped(piece.tokens, "{")
        above = next((each for each in reversed(kept) if not each.is_aside), piece)
        if is_stray and above.has_relation and (piece.follows(_ROW) or not piece.follows("&")):
            above.tokens += [*piece.tokens[0].spelled(_ROW if piece.follows(_ROW) else r"\quad"), *piece.tokens]
        else:
            kept.append(piece)
    return kept
