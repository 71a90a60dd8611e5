"""Terms written back in the plain syntax, with no more brackets than they need."""

from __future__ import annotations

from fractions import Fraction

from regretproof.logic.terms import BIG_OPERATORS, RELATIONS, Term, quantifiers

# How tightly each operator binds. Anything else is an atom.
_LEVEL = {"forall": 0, "if": 1, "implies": 2, "or": 3, "and": 4, "not": 5, "in": 6, **dict.fromkeys(RELATIONS, 6)}
_LEVEL |= {"+": 7, "-": 7, "*": 8, "/": 8, "neg": 9, "^": 10}
_ATOM = 11


def plain(term: Term, level: int = 0) -> str:
    text = _bare(term)
    own = _LEVEL.get(term.op, _ATOM)
    if term.op == "num":
        own = _LEVEL["/"] if "/" in text else _LEVEL["neg"] if term.value < 0 else _ATOM
    return f"({text})" if own < level else text


def number(value: Fraction) -> str:
    """A decimal if that is exact and no longer than the fraction, as in 0.693 but 1/2."""
    places = value.denominator.bit_length()
    if value.denominator == 1 or 10**places % value.denominator:
        return str(value)
    digits = str(abs(value.numerator) * 10**places // value.denominator).zfill(places + 1)
    decimal = f"{'-' * (value < 0)}{digits[:-places]}.{digits[-places:].rstrip('0')}"
    return decimal if len(decimal) < len(str(value)) else str(value)


def is_chain(term: Term) -> bool:
    """Whether a conjunction can be written as `a <= b < c`."""
    links = term.args
    return (
        term.op == "and"
        and all(link.op in RELATIONS for link in links)
        and all(a.args[1] is b.args[0] for a, b in zip(links, links[1:], strict=False))
    )


def _range(index: Term, first: Term, last: Term) -> str:
    return f" for {index.name} in {plain(first, 7)}..{plain(last, 7)}"


def _bare(term: Term) -> str:
    op, args, level = term.op, term.args, _LEVEL.get(term.op, _ATOM)
    match op:
        case "num":
            return number(term.value)
        case "var":
            return term.name
        case "at":
            return f"{term.name}[{', '.join(plain(a, 1) for a in args)}]"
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
            return f"{plain(args[1], 2)} if {plain(args[0], 2)} else {plain(args[2], 1)}"
        case "in":
            return f"{plain(args[0], 7)} in {{{', '.join(plain(a, 7) for a in args[1:])}}}"
        case "forall":
            ranges, body = quantifiers(term)
            return plain(body, 1) + "".join(_range(*bounds) for bounds in ranges)
    if is_chain(term):
        return plain(args[0].args[0], 7) + "".join(f" {link.op} {plain(link.args[1], 7)}" for link in args)
    if op in _LEVEL:
        return f" {op} ".join(plain(a, level if op == "and" and is_chain(a) else level + 1) for a in args)
    if op in BIG_OPERATORS:
        return f"{op.removeprefix('big')}({plain(args[3], 1)}{_range(*args[:3])})"
    return f"{op}({', '.join(plain(a, 1) for a in args)})" if args else op
