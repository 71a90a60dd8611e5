"""A row whose left side is only a label or dots, and which goes on with the chain above."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import replace

from regretproof.language.latex.cursor import Tokens, is_wrapped, split, texts
from regretproof.language.latex.passages import Passage
from regretproof.language.latex.tidy import GAP, RELATIONS, TEXT


def with_rows_joined(found: list[Passage], names: Collection[str]) -> list[Passage]:
    """`names` are the problem's, of which no label is made."""
    joined: list[Passage] = []
    for passage in found:
        sides, signs = split(passage.tokens, RELATIONS)
        left = [token for token in sides[0] if token.text != GAP]
        above = next((each for each in reversed(joined) if each.tokens and not each.aside), None)
        goes_on = above and signs and not (passage.inline or above.inline or passage.supposed or passage.worded)
        if above is None or not goes_on or not (texts(left) == [r"\vdots"] or _is_a_label(left, names)):
            joined.append(passage)
            continue
        dots = [signs[0], *left[0].spelled(r"\dots")] if left[0].text == r"\vdots" else []
        tokens = [*above.tokens, *dots, *passage.tokens[len(sides[0]) :]]
        whole = replace(above, tokens=tokens, conditions=[*above.conditions, *passage.conditions])
        joined = [whole if each is above else each for each in joined]
    return joined


def _is_a_label(left: Tokens, names: Collection[str]) -> bool:
    """`(AM)` or `(\\text{Jensen})`, or a pause of a slide."""
    letters = [token.words or token.text for token in left[1:-1] if token.text not in ("-", ".")]
    is_a_word = len(letters) > 1 or texts(left[1:-1]) == [TEXT]
    is_a_reason = is_wrapped(left, ("(", "[")) and is_a_word and all(x.isalpha() and x not in names for x in letters)
    return texts(left) == [r"\pause"] or (is_a_reason and letters[0][0].isupper())
