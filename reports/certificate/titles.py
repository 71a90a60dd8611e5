"""The mathematics in a theorem's title, such as `sqrt(8 log N / n)`, as MathML.

A title is prose, and no grammar says what its `/` divides. So it is set sign by sign, and nothing is regrouped.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Set
from itertools import accumulate, groupby
from xml.etree.ElementTree import Element, tostring

from markupsafe import Markup

from regretproof.language.letters import GREEK
from regretproof.reports.formulas import SIGNS, space_signs

MAX_TYPESET_TITLE = 300  # characters. Brackets nest, and a longer title is left as text
_TOKEN = re.compile(r"[A-Za-z]+\d*|\d+(?:\.\d+)?|[<>!]=|\S")
_FUNCTIONS = {"sqrt", "log", "log2", "ln", "exp", "cosh", "sinh", "tanh", "min", "max", "floor", "ceil"}
_BINARY = {"+", "-", "*", "/", "^", "=", "<", ">", "<=", ">=", "!="}
_MARKS = {*_BINARY, "(", ")", "[", "]", ",", "!"}
_ENGLISH_LETTERS = {"a", "A", "I"}
_BREAKS_AFTER = _BINARY - {"^"}
_FENCES = {"floor": "⌊⌋", "ceil": "⌈⌉"}


def typeset_title(title: str, names: Set[str]) -> Markup:
    """`names` are the theorem's own. Whatever is not plainly a formula stays text."""
    if len(title) > MAX_TYPESET_TITLE:
        return Markup().join([title])
    words = title.split()
    marked = [(word, _is_mathematics(words, place, names)) for place, word in enumerate(words)]
    parts: list[str] = []
    for is_mathematics, group in groupby(marked, key=lambda pair: pair[1]):
        run = [word for word, _ in group]
        parts += map(_formula, _clauses(run)) if is_mathematics else run
    return Markup(" ").join(parts)


def _bare(word: str) -> str:
    return word.rstrip(",.:;")


def _is_mathematics(words: list[str], place: int, names: Set[str]) -> bool:
    tokens = _TOKEN.findall(_bare(words[place]))

    def is_symbol(token: str) -> bool:
        is_letter = len(token) == 1 and token.isalpha() and token not in _ENGLISH_LETTERS
        return is_letter or token in _FUNCTIONS or token in GREEK or token[0].isdigit()

    if not tokens or not all(token in _MARKS or token in names or is_symbol(token) for token in tokens):
        return False
    doubtful = [token for token in tokens if token not in _MARKS and not is_symbol(token)]
    if not doubtful:
        return True
    # A name such as `a` or `gap` is an English word too, unless it is an operand.
    before, after = "".join(words[max(place - 1, 0) : place]), "".join(words[place + 1 : place + 2])
    is_a_multiple = before.isdigit() and words[max(place - 2, 0)] in _BINARY
    return bool(_MARKS.intersection(tokens) - {"-"}) or before in _BINARY or after in _BINARY or is_a_multiple


def _depths(tokens: list[str]) -> list[int]:
    """The brackets that are open after each token."""
    return list(accumulate((token in "([") - (token in ")]") for token in tokens))


def _clauses(words: list[str]) -> Iterator[str]:
    """Punctuation outside brackets ends a formula."""
    start = 0
    for end, word in enumerate(words, 1):
        text = " ".join(words[start:end])
        if end == len(words) or (word != _bare(word) and _depths(_TOKEN.findall(text))[-1] <= 0):
            yield text
            start = end


def _formula(text: str) -> str:
    """In pieces, since a browser never breaks a line inside one `<math>`."""
    tokens = _TOKEN.findall(_bare(text))
    depths = _depths(tokens)
    is_whole = depths[-1] == min(depths) == 0 and tokens[0] not in _BINARY - {"-"} and tokens[-1] not in _BINARY
    if not is_whole or (len(tokens) == 1 and tokens[0][0].isdigit()):
        return text
    # A minus that follows an operator is a sign, as in `e^-x`, and stays with its operand.
    operators = [place for place in range(1, len(tokens)) if tokens[place - 1] not in _BINARY]
    cuts = [place + 1 for place in operators if tokens[place] in _BREAKS_AFTER and not depths[place]]
    pieces = []
    for start, end in zip([0, *cuts], [*cuts, len(tokens)], strict=True):
        root = _element("math", *_row(tokens[start:end]), displaystyle="true")  # or a root hangs low
        space_signs(root)
        pieces.append(Markup(tostring(root, encoding="unicode", short_empty_elements=False)))
    # The last piece keeps its comma on its line.
    pieces[-1] = Markup('<span class="unbroken">{}{}</span>').format(pieces[-1], text[len(_bare(text)) :])
    return Markup("<wbr>").join(pieces)


def _element(tag: str, *children: Element, text: str | None = None, **attributes: str) -> Element:
    element = Element(tag, attributes)
    element.extend(children)
    element.text = text
    return element


def _row(tokens: list[str]) -> list[Element]:
    """It uses the tokens up."""
    row: list[Element] = []
    before = ""
    while tokens:
        token = tokens[0]
        if token == "^" and row and tokens[1:]:
            del tokens[0]
            row[-1] = _element("msup", row[-1], _element("mrow", *_operand(tokens)))
            continue
        if _are_parted(before, token):
            row.append(_element("mspace", width="0.17em"))
        row.append(_atom(tokens, is_first=not before or before in _BINARY))
        before = ")" if token in ("(", "[", "sqrt", *_FENCES) else token
    return row


def _are_parted(before: str, token: str) -> bool:
    """A word is set apart from its neighbours, or `n log N` reads as one name."""

    def is_word(each: str) -> bool:
        return each[:1].isalpha() and len(each) > 1 and each not in (*GREEK, "sqrt")

    return (is_word(before) and token[0].isalnum()) or (is_word(token) and (before[:1].isalnum() or before == ")"))


def _inside(tokens: list[str]) -> tuple[list[Element], str]:
    """What the first bracket encloses, and the bracket that closes it."""
    end = _depths(tokens).index(0)
    inside, closing = tokens[1:end], tokens[end]
    del tokens[: end + 1]
    return _row(inside), closing


def _operand(tokens: list[str]) -> list[Element]:
    if tokens[0] == "(":
        return _inside(tokens)[0]
    sign = [_atom(tokens)] if tokens[0] == "-" and tokens[1:] else []
    return [*sign, _atom(tokens)]


def _fenced(opening: str, row: list[Element], closing: str) -> Element:
    left, right = (_element("mo", text=sign, stretchy="false") for sign in (opening, closing))
    return _element("mrow", left, *row, right)


def _atom(tokens: list[str], is_first: bool = True) -> Element:
    token = tokens[0]
    if token in ("(", "["):
        return _fenced(token, *_inside(tokens))
    del tokens[0]
    if token == "sqrt" and tokens[:1] == ["("]:
        return _element("msqrt", *_operand(tokens))
    if token in _FENCES and tokens[:1] == ["("]:
        return _fenced(_FENCES[token][0], _operand(tokens), _FENCES[token][1])
    if token == "log2":
        return _element("msub", _element("mi", text="log"), _element("mn", text="2"))
    if token in ("/", "!"):
        return _element("mo", text=token, lspace="0", rspace="0")
    if token in _MARKS:
        sign = "\N{DOT OPERATOR}" if token == "*" else SIGNS.get(token, token)
        return _element("mo", text=sign, form="prefix" if is_first else "infix")
    return _element("mn" if token[0].isdigit() else "mi", text=GREEK.get(token, token))
