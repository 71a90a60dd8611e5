"""Terms written back in the plain syntax, with no more brackets than they need."""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction
from itertools import pairwise
from typing import Protocol

from regretproof.logic.operators import OPERATORS, Syntax, written_as
from regretproof.logic.wide_operators import WIDE_OPERATORS


class Printable(Protocol):
    """What the printer reads of a `Term`. A term prints itself through this file, which therefore cannot import it."""

    @property
    def op(self) -> str: ...
    @property
    def args(self) -> Sequence[Printable]: ...
    @property
    def name(self) -> str: ...
    @property
    def value(self) -> Fraction: ...


# Precedence, from the loosest to the tightest. An operator that is not listed is an atom.
_QUANTIFIER, _CHOICE, _IMPLIES, _OR, _AND, _NOT, _RELATION, _SUM, _PRODUCT, _SIGN, _POWER, _ATOM = range(12)
_RELATIONS = frozenset(entry.name for entry in written_as(Syntax.RELATION))
_PRECEDENCE = {
    **{"forall": _QUANTIFIER, "if": _CHOICE, "implies": _IMPLIES, "or": _OR, "and": _AND, "not": _NOT},
    **dict.fromkeys(["all", "family", "eventually", "growth"], _QUANTIFIER),
    **dict.fromkeys(["in", "member", "draw", *_RELATIONS], _RELATION),
    **{"+": _SUM, "-": _SUM, "*": _PRODUCT, "/": _PRODUCT, "neg": _SIGN, "^": _POWER},
}


def plain(term: Printable, level: int = _QUANTIFIER) -> str:
    """The term, in brackets if it binds less tightly than `level`."""
    text = _bare(term)
    own = _PRECEDENCE.get(term.op, _ATOM)
    if term.op == "num" and "/" in text:
        own = _PRODUCT
    elif term.op == "num" and term.value < 0:
        own = _SIGN
    return f"({text})" if own < level else text


def number(value: Fraction) -> str:
    """A decimal if that is exact and no longer than the fraction, as in 0.693 but 1/2."""
    places = value.denominator.bit_length()
    if value.denominator == 1 or 10**places % value.denominator:
        return str(value)
    digits = str(abs(value.numerator) * 10**places // value.denominator).zfill(places + 1)
    sign = "-" if value < 0 else ""
    decimal = f"{sign}{digits[:-places]}.{digits[-places:].rstrip('0')}"
    return decimal if len(decimal) < len(str(value)) else str(value)


def is_chain(term: Printable) -> bool:
    """Whether a conjunction can be written as `a <= b < c`."""
    links = term.args
    return (
        term.op == "and"
        and all(link.op in _RELATIONS for link in links)
        and all(a.args[1] is b.args[0] for a, b in pairwise(links))
    )


def _listed(terms: Sequence[Printable], level: int) -> str:
    return ", ".join(plain(term, level) for term in terms)


def _range(index: Printable, *domain: Printable) -> str:
    """The domain is two ends, a set or a region."""
    if domain[0].op == "filter" and domain[0].args[0] is index:
        return f"{_range(index, domain[0].args[1])} if {plain(domain[0].args[2], _IMPLIES)}"
    return f" for {index.name} in {'..'.join(plain(each, _SUM) for each in domain)}"


def _comprehension(binder: Printable, merged: Sequence[str] = ()) -> str:
    """`body for ...`, with the ranges of any `merged` binders that stand directly inside."""
    *outside, body = binder.args
    ranges = _range(*outside)
    while body.op in merged:
        *outside, body = body.args
        ranges += _range(*outside)
    return plain(body, _CHOICE) + ranges


def _bare(term: Printable) -> str:
    op, args, level = term.op, term.args, _PRECEDENCE.get(term.op, _ATOM)
    if op in WIDE_OPERATORS and op != "all":
        return _wide(term)
    match op:
        case "num":
            return number(term.value)
        case "var":
            return term.name
        case "at":
            return f"{term.name}[{_listed(args, _CHOICE)}]"
        case "neg":
            return "-" + plain(args[0], level)
        case "not":
            return "not " + plain(args[0], level)
        case "^":
            return f"{plain(args[0], _ATOM)}^{plain(args[1], level)}"
        case "*" | "/":
            return plain(args[0], level) + op + plain(args[1], level + 1)
        case "+" | "-":
            return f"{plain(args[0], level)} {op} {plain(args[1], level + 1)}"
        case "if":
            condition, then, otherwise = args
            return f"{plain(then, _IMPLIES)} if {plain(condition, _IMPLIES)} else {plain(otherwise, _CHOICE)}"
        case "in":
            return f"{plain(args[0], _SUM)} in {{{_listed(args[1:], _SUM)}}}"
        case "forall" | "all":
            return _comprehension(term, ("forall", "all"))
    if is_chain(term):
        return plain(args[0].args[0], _SUM) + "".join(f" {link.op} {plain(link.args[1], _SUM)}" for link in args)
    if op in _PRECEDENCE:
        return f" {op} ".join(plain(a, level if op == "and" and is_chain(a) else level + 1) for a in args)
    entry = OPERATORS[op]
    if entry.binds:
        return f"{entry.word}({_comprehension(term)})"
    return f"{entry.word}({_listed(args, _CHOICE)})" if args else entry.word


def _wide(term: Printable) -> str:
    entry, args = WIDE_OPERATORS[term.op], term.args
    if entry.named:
        indices = args[: len(args) - len(entry.takes)]
        return f"{term.name}[{_listed(indices, _CHOICE)}]" if indices else term.name
    match term.op:
        case "origin":
            return "0"
        case "entry":
            vector = f"({args[0]})" if args[0].name and len(args[0].args) > 1 else plain(args[0], _ATOM)
            return f"{vector}[{plain(args[1], _CHOICE)}]"
        case "norm-1" | "norm-inf":
            return f"norm({plain(args[0], _CHOICE)}, {term.op.removeprefix('norm-')})"
        case "span" | "interval" | "integers":
            return f"{plain(args[0], _SUM)}..{plain(args[1], _SUM)}"
        case "filter":
            return f"{{{args[0].name}{_range(args[0], term)}}}"
        case "member" | "draw":
            return f"{plain(args[0], _SUM)} {'in' if term.op == 'member' else '~'} {plain(args[1], _SUM)}"
        case "call":
            return f"{args[0]}({_listed(args[1:], _CHOICE)})"
        case "E-given" | "Pr-given" | "Var-given":
            return f"{entry.word}[{plain(args[1], _CHOICE)}]({args[0]})"
        case "family":
            return _comprehension(term, ("family",))
        case "diff":
            return f"diff({args[2]}, {args[0]})" + ("" if args[0] is args[1] else f"[{args[0]} = {args[1]}]")
        case "eventually":
            return f"{args[0]} as {args[1]} -> inf"
        case "growth":
            return f"{args[0]} fixing {_listed(args[1:], _CHOICE)}" if args[1:] else plain(args[0])
        case "convex_set":
            return f"convex_set({_listed([args[0], *args[0].args[-1:]], _CHOICE)})"
        case "strongly_convex-1":
            return f"strongly_convex({_listed(args, _CHOICE)}, 1)"
    if entry.binds:
        return f"{entry.word}({_comprehension(term)})"
    if term.op == "subgrad" or (term.op != "proj" and args and args[-1].op in ("reals", "space")):
        args = args[:-1]  # the region goes without saying
    return f"{entry.word}({_listed(args, _QUANTIFIER)})" if args else entry.word
