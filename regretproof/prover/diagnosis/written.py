"""Working on a term as it was written, so that what comes out still looks like the user's own."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from fractions import Fraction
from functools import reduce
from itertools import chain, count, starmap

from regretproof.logic.terms import BINDERS, ONE, ZERO, Term, app, num, substitute, subterms, transform, var

Signed = tuple[int, Term]  # 1 or -1, and a term of a sum


def addends(term: Term, sign: int = 1) -> Iterator[Signed]:
    if term.op in ("+", "-"):
        yield from addends(term.args[0], sign)
        yield from addends(term.args[1], sign if term.op == "+" else -sign)
    elif term.op == "neg":
        yield from addends(term.args[0], -sign)
    elif term is not ZERO:
        yield sign, term


def added(parts: Iterable[Signed]) -> Term:
    (sign, total), *rest = list(parts) or [(1, ZERO)]
    total = total if sign > 0 else -total
    for sign, part in rest:
        total = total + part if sign > 0 else total - part
    return total


def with_minus_signs(term: Term) -> Term:
    """A normal form as a person writes it: `1 - q` for `1 + -1*q`."""

    def signed(sign: int, part: Term) -> Signed:
        first = factors(part)[0]
        if first.op != "num" or first.value >= 0:
            return sign, part
        return -sign, with_factor(part, first, num(-first.value))

    return transform(term, lambda part: added(starmap(signed, addends(part))) if part.op == "+" else part)


def factors(term: Term) -> list[Term]:
    """Those of a product, or of the numerator of a quotient."""
    if term.op == "*":
        return [*factors(term.args[0]), *factors(term.args[1])]
    return factors(term.args[0]) if term.op in ("/", "neg") else [term]


def with_factor(term: Term, old: Term, new: Term) -> Term:
    """The term with another in the first place where `old` is one of its `factors`."""
    if term is old:
        return new
    place = next(place for place, arg in enumerate(term.args) if old in factors(arg))
    args = [with_factor(arg, old, new) if here == place else arg for here, arg in enumerate(term.args)]
    if term.op == "*":
        return reduce(Term.__mul__, [arg for arg in args if arg is not ONE] or [ONE])
    return term.with_args(args)


def at_value(term: Term, variable: Term, value: Term) -> Term:
    """With the value for the variable, and `t + 1 - 1` written `t`."""
    return transform(term.replacing(variable, value), _folded)


def _folded(term: Term) -> Term:
    amount, rest = Fraction(0), term
    while rest.op in ("+", "-") and (value := _number(rest.args[1])) is not None:
        amount, rest = amount + (value if rest.op == "+" else -value), rest.args[0]
    if rest.op == "num":
        return num(rest.value + amount)
    return app("+" if amount > 0 else "-", rest, abs(amount)) if amount else rest


def _number(term: Term) -> Fraction | None:
    if term.op == "/" and all(arg.op == "num" and arg.value for arg in term.args):
        return term.args[0].value / term.args[1].value
    return term.value if term.op == "num" else None


def new_index(wanted: str, *terms: Term) -> Term:
    """An index with the wanted name if no term has it free, and otherwise with a name that none has at all."""
    taken = {part.name for part in subterms(*terms)}
    if wanted and not any(wanted in term.free for term in terms):
        taken.discard(wanted)
    names = chain(filter(None, [wanted]), "kmisr", (f"k{number}" for number in count(1)))
    return var(next(name for name in names if name not in taken), integer=True)


def readable(term: Term) -> Term:
    """Without the primes by which substitution keeps bound variables apart."""
    if term.op in BINDERS and not term.index.name.isidentifier():
        index = new_index("", term)
        term = term.with_args((index, *term.ends, substitute(term.body, {term.index.name: index})))
    return term.with_args(map(readable, term.args)) if term.args else term
