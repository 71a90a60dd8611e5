"""`a_1 + \\dots + a_n`, `1 \\cdot 2 \\cdots K` and `\\max\\{a_1, \\dots, a_n\\}` as big operators."""

from __future__ import annotations

from collections.abc import Sequence

from regretproof.language.latex.tokens import Token
from regretproof.logic.normal import TooLargeError, normal
from regretproof.logic.ranges import with_plain_shifts
from regretproof.logic.terms import Term, app, fresh, num, substitute, subterms, var

DOTS = var("…")  # stands for the dots until the list that holds them is complete
TRANSPOSED = "⊤"  # the sequence whose entry at a vector stands for its transpose, until a product takes it
UNCLEAR = "the pattern of these dots is unclear; write it with \\sum or \\prod"

_MAX_START = 5  # of the index at the term before the dots

_Filling = tuple[int, int, Term]


def filled(op: str, terms: Sequence[Term], place: Token) -> tuple[int, int, Term]:
    """The big operator that the first dots stand for, and the slice of `terms` that it replaces."""
    found = _upward(op, terms) or _downward(op, terms) or _in_pairs(op, terms)
    if len(found) != 1:
        raise place.error(UNCLEAR)
    return found[0]


def _downward(op: str, terms: Sequence[Term]) -> list[_Filling]:
    """`a_n + a_{n-1} + \\dots + a_1`"""
    found = _upward(op, terms[::-1]) if terms.count(DOTS) == 1 else []
    return [(len(terms) - end, len(terms) - start, whole) for start, end, whole in found]


def _in_pairs(op: str, terms: Sequence[Term]) -> list[_Filling]:
    """`1 - 1/2 + 1/2 - 1/3 + \\dots + 1/n - 1/(n+1)`"""
    gap = terms.index(DOTS)
    if op != "sum" or len(terms) < gap + 3:
        return []
    pairs = [terms[place] + terms[place + 1] for place in range(gap % 2, gap, 2)]
    found = _upward(op, [*pairs, DOTS, terms[gap + 1] + terms[gap + 2]])
    return [(gap % 2 + 2 * start, gap + 3, whole) for start, _, whole in found]


def _upward(op: str, terms: Sequence[Term]) -> list[_Filling]:
    """The term after the dots gives the pattern. One term before them must fit it if it is an entry, and two if not."""
    gap = terms.index(DOTS)
    last = terms[gap + 1] if gap + 1 < len(terms) else DOTS
    index = var(fresh("k", {part.name for part in subterms(last)}), integer=True)
    found = []
    for end in [part for part in subterms(last) if part.op == "var" and part.integer and part.name in last.free]:
        body = substitute(last, {end.name: index})
        needed = 1 if any(part.name and part.indices and index.name in part.free for part in subterms(body)) else 2
        for value in range(_MAX_START + 1):
            count = 0
            while count < gap and _fits(terms[gap - 1 - count], substitute(body, {index.name: num(value - count)})):
                count += 1
            if count >= needed:
                found.append((gap - count, gap + 2, app(op, index, value - count + 1, end, body)))
    return found


def _fits(term: Term, expected: Term) -> bool:
    try:
        if term.wide or expected.wide:  # these have no normal form
            return with_plain_shifts(term) is with_plain_shifts(expected)
        return _is_plain(term) and _is_plain(expected) and normal(term) is normal(expected)
    except TooLargeError:
        return False


def _is_plain(term: Term) -> bool:
    """Small, and with no part that is still to be read or is plainly undefined."""
    return term.size < 60 and not any(
        part.name in (DOTS.name, TRANSPOSED) or (part.op == "/" and part.args[1] is num(0)) for part in subterms(term)
    )
