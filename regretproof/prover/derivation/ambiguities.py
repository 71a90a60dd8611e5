"""Other things that a relation may mean as it is written. It is false only if they are false too."""

from __future__ import annotations

import re
from collections.abc import Iterator
from fractions import Fraction

from regretproof.language.latex.cursor import Tokens
from regretproof.language.latex.symbols import Symbols
from regretproof.language.latex.tokens import source
from regretproof.logic.terms import Term, app, conjunction, implies, num, subterms

_DECIMAL = re.compile(r"\d*\.(\d+)")
_GENERAL_LETTERS = frozenset("uxyz")  # those in which standard inequalities are quoted
_PIECEWISE = frozenset({"abs", "max", "min", "bigmax", "bigmin", "if"})
_DIRECTIONS = (("<", "<="), (">", ">="), ("!=",))


def notation_doubt(link: Term, tokens: Tokens, is_quoted: bool) -> str:
    text = source(tokens)
    if re.search("[LR]HS", text):
        return "LHS and RHS are taken as the sides of the goal, and may be meant otherwise"
    if re.search(r"\\approx|\d\\dots$", text):
        return "it is taken to hold to its last digit, and may be meant more loosely"
    if is_quoted and len(link.free) == 1 and link.free <= _GENERAL_LETTERS and not _is_bare_bound(link):
        return f"it may be quoted for a {min(link.free)} of its own, whose range is not written"
    return ""


def picks_a_branch(link: Term) -> bool:
    """`|x| = x` and `max_j A_j = A_1` are what people write inside a case."""
    branches = [sum(part.op in _PIECEWISE for part in subterms(side)) for side in link.args]
    return link.op == "=" and branches[0] != branches[1]


def are_rivals(one: Term, other: Term) -> bool:
    """`a >= b` and `a < b`, or `|a| = a` and `|a| = -a`. Together they look like the two halves of a split."""
    if one.op == other.op == "=":
        return one is not other and one.args[0] is other.args[0] and picks_a_branch(one) and picks_a_branch(other)
    return one.args == other.args and any(one.op in ops and other.op not in ops for ops in _DIRECTIONS)


def _is_bare_bound(link: Term) -> bool:
    return any(not side.free for side in link.args) and any(side.op == "var" for side in link.args)


def looser_readings(link: Term, tokens: Tokens, symbols: Symbols) -> Iterator[Term]:
    """With a decimal taken as rounded, and with the entries that it names taken to exist."""
    decimals = [found for found in _DECIMAL.finditer(source(tokens)) if Fraction(found[0])]
    if link.op == "=" and decimals:
        slack = max(Fraction(1, 10 ** len(found[1])) / Fraction(found[0]) for found in decimals)
        left, right = link.args
        yield app("<=", app("abs", left - right), num(slack) * app("max", app("abs", left), app("abs", right)))
    exist = []
    for entry in subterms(link):
        for place, index in enumerate(entry.args if entry.op == "at" else ()):
            spans = sorted(symbols.slot_spans((entry.name, place)), key=str)
            if spans and index.op == "num" and index.value > 1:
                exist.append(app("<=", index, spans[0][1]))
            elif index.op == "-" and index.free and index.free <= symbols.arities.keys():
                exist.append(app(">=", index, 1))
    if exist:
        yield implies(conjunction(exist), link)
