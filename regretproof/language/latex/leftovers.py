"""What is on the page, may claim something, and belongs to no chain. It is reported, and never dropped."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator

from regretproof.language.latex.cursor import DEPTH, Tokens, texts
from regretproof.language.latex.document import OUTSIDE_DOLLARS
from regretproof.language.latex.tidy import BREAKS, GAP, is_relation
from regretproof.language.latex.tokens import UNREAD, Token

# Arrows, a Markdown quote, simple HTML tags, and the setting of a length.
_NO_RELATION = re.compile(r"<?[-=]+>|<-+(?!\d)|^[> ]+|</?[a-z]+>|\\\w*(skip|indent|sep|width) ?=", re.M)
# "$m$ = mistakes so far", and "last inequality = Markov".
_A_GLOSS = re.compile(r"=(?= ?(the |\\?#)? ?([a-z]{3,} [a-z]{2,}\b|base ))|(?<=[a-z]{5} )=(?= [A-Z][a-z]{3})")
_A_CHANCE = frozenset({r"\Pr", r"\mathbb{P}", r"\P", "P", "r"})


def unread_in_prose(tokens: Tokens) -> Iterator[tuple[Token, str]]:
    text, starts = "", []
    for place, token in enumerate(tokens):
        starts_line = token.column == 1 or (place and token.line > tokens[place - 1].line)
        text += "\n" if starts_line else " " if token.spaced or not place else ""
        starts.append(len(text))
        text += token.text
    harmless = {offset for found in _NO_RELATION.finditer(text) for offset in range(*found.span())}
    harmless |= {found.start() for found in _A_GLOSS.finditer(text) if text[found.start() - 1].isspace()}
    for place, token in enumerate(tokens):
        goes_on = place > 0 and is_relation(tokens[place - 1].text)  # the = of <=
        if token.text == UNREAD:
            yield token, token.words
        elif is_relation(token.text) and not goes_on and starts[place] not in harmless:
            yield token, OUTSIDE_DOLLARS


def _says_where(formula: Tokens, arrow: int) -> bool:
    """The arrows of `f : A \\to B` and of `n \\to \\infty` claim nothing."""
    is_a_map = ":" in texts(formula[:arrow]) and not any(map(is_relation, texts(formula)))
    return is_a_map or (arrow == 1 and texts(formula[2:]) in ([r"\infty"], ["0"]))


def unread_in_formula(tokens: Tokens, taken: Collection[int]) -> Iterator[tuple[Token, str]]:
    """`taken` has the `order` of each token of a chain."""
    shown = [token for token in tokens if token.text not in BREAKS and token.text != GAP]
    in_script: list[bool] = []  # for each open bracket: whether it holds a range or an event
    for place, token in enumerate(shown):
        before = shown[place - 1] if place else token._replace(text="")
        if DEPTH.get(token.text) == 1:
            in_script.append(before.text in ("_", "^", r"\indicator", *_A_CHANCE))
        elif DEPTH.get(token.text) == -1 and in_script:
            in_script.pop()
        if token.order in taken:
            continue
        is_repeated = before.text == token.text and before.order in taken  # at the start of the next row
        is_limit = token.text == r"\to" and 0 < place < len(shown) - 1 and before.order not in taken
        is_limit = is_limit and not _says_where(shown, place)
        if token.text == UNREAD:
            yield token, token.words
        elif (is_limit or is_relation(token.text)) and not is_repeated and not any(in_script):
            yield token, f"cannot tell what this {token.text} claims"
