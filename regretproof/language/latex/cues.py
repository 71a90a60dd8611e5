"""Mathematics as cues among the words, so that a sentence can be read as a whole."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator
from itertools import groupby

from regretproof.language.latex.assertion import ARROW, CONDITION, LETTER, PARAGRAPH, ROW, TERM, VALUE, Cue, words_in
from regretproof.language.latex.cursor import DEPTH, Tokens, split, texts
from regretproof.language.latex.tidy import ARROWS, BREAKS, ELSEWHERE, GAP, RELATIONS, TEXT, Remark, is_letter
from regretproof.language.letters import ACCENTS

_IN_WORDS = dict.fromkeys(ARROWS, ARROW) | {r"\therefore": "so", r"\impliedby": "suffices", r"\\": ROW, "!": "need"}
_IN_WORDS |= {r"\forall": "for all", r"\exists": "exists", r"\nexists": "not", r"\neg": "not", r"\lnot": "not"}
_IN_WORDS |= {r"\land": "and", r"\lor": "or", r"\vee": "or", "?": "whether"}
_JOINS = frozenset({*RELATIONS, "+", "-", r"\cdot", "/"})
_A_VALUE = re.compile(r"[-+]?[\d./]+|(\[|\\\{|\\mathbb\{[RNZ]).*|\([^()]*,.*|.*\\infty.*")
_SUBSCRIPT = re.compile(r"_ (\{[^{}]*\}|\S+)")
_MAX_BOUNDED = 5  # the tokens of what a bare bound is about, such as |x - y|, without its subscripts


def chain_cue(part: Tokens, role: str, is_displayed: bool, names: Collection[str]) -> Cue:
    """The cue for as much of a chain as stands in one formula."""
    sides, signs = split([token for token in part if token.text != GAP], RELATIONS)
    varying = [side for side in sides if any(is_letter(text) for text in texts(side))]
    bounded = _SUBSCRIPT.sub("", " ".join(texts(varying[0]))).split() if len(varying) == 1 else []
    is_bound = 0 < len(bounded) <= _MAX_BOUNDED or all(len(side) == 1 for side in sides)
    orders = tuple(token.order for token in signs or part[:1])
    is_equation = texts(signs) == ["="] and all(sides)
    is_range = is_equation and len(sides[0]) == 1 and r",\dots" in "".join(texts(sides[1]))  # t = 1, ..., n
    return Cue(
        part[0].order,
        CONDITION if is_range else role,
        orders,
        _new_letter(sides[0], names),
        is_bound=is_bound and bool(signs) and all(sides),
        is_real=texts(sides[-1]) == [r"\mathbb{R}"],
        is_equation=is_equation,
        is_root=is_equation and len(varying) == 1,
        is_displayed=is_displayed,
    )


def cues_between_chains(tokens: Tokens, taken: Collection[int], names: Collection[str]) -> Iterator[Cue]:
    """The words, stops and lone terms of a tidy formula. `taken` has the `order` of each token of a chain."""
    position = 0
    for is_taken, group in groupby(tokens, lambda token: token.order in taken):
        run = list(group)
        end = position + len(run)
        neighbours = texts([*tokens[position - 1 : position], *tokens[end : end + 1]])
        position = end
        if is_taken:
            continue
        if set(texts(run)) <= {"&", r"\quad", GAP} and len(neighbours) == 2 and _JOINS.isdisjoint(neighbours):
            yield Cue(run[0].order, ",")
        yield from _loose_cues(run, names)


def _loose_cues(run: Tokens, names: Collection[str]) -> Iterator[Cue]:
    start = depth = 0
    for place, token in enumerate(run):
        is_prose = token.text == TEXT and not token.is_name and token.words not in names
        is_factorial = token.text == "!" and place > start
        is_stop = (
            depth <= 0
            and token.text in (",", ";", ":", ".")
            and not "".join(texts(run[place + 1 : place + 2])).isdigit()
        )
        depth += DEPTH.get(token.text, 0)
        if is_factorial or not (is_prose or is_stop or token.text in _IN_WORDS or token.text in BREAKS):
            continue
        yield from _term_cues(run[start:place], names)
        start, depth = place + 1, 0
        if is_prose and token.words != ELSEWHERE:
            yield from [Cue(token.order, ","), *words_in(token.words, token.order, names)]
        elif is_stop or token.text in _IN_WORDS:
            yield from (Cue(token.order, word) for word in _IN_WORDS.get(token.text, token.text).split())
    yield from _term_cues(run[start:], names)


def _term_cues(term: Tokens, names: Collection[str]) -> list[Cue]:
    term = [token for token in term if token.text != GAP]
    if all(token.text in "()[]" for token in term):
        return [Cue(token.order, "(" if token.text in "([" else ")") for token in term]
    letter = _new_letter(term, names)
    kind = LETTER if letter else VALUE if _A_VALUE.fullmatch("".join(texts(term))) else TERM
    return [Cue(term[0].order, kind, letter=letter)]


def _new_letter(term: Tokens, names: Collection[str]) -> str:
    """The name of a lone symbol such as k^* or \\hat k, unless the problem has it."""
    spelled = [text for text in texts(term) if text not in ("{", "}", "^")]
    letters = [text.removeprefix("\\") for text in spelled if is_letter(text)]
    suffixes = [{"*": "star"}.get(text, text.removeprefix("\\")) for text in spelled if not is_letter(text)]
    name = "".join(letters + suffixes)
    return name if len(letters) == 1 and set(suffixes) <= {"star", "'", *ACCENTS} and name not in names else ""


def remark_cues(remark: Remark, inside: list[Cue]) -> list[Cue]:
    """A remark's cues as they stand in the text: a heading as a sentence, and most others in brackets."""
    if not inside or "intertext" in remark.place.text:
        return inside
    first, last = remark.place.order, max(cue.order for cue in inside)
    if remark.is_heading:
        return [Cue(first, "."), *inside, Cue(last, ".")]
    inside = [cue._replace(text=",") if cue.text in (".", PARAGRAPH) else cue for cue in inside]
    opening = ["(", "that"] if remark.subject else ["("]  # what a brace says of its term is claimed
    return [*[Cue(first, text) for text in opening], *inside, Cue(last, ")")]
