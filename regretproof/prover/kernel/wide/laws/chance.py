"""What independence means: the mean of a product is the product of the means, if no member is read by two factors.

A term is a function of the random entries that it reads. So terms that read disjoint members of one declaration are
independent. Which entries those are depends on indices, so the laws have it as a condition that is to be proved.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import NamedTuple

from regretproof.logic.terms import (
    BINDERS,
    FALSE,
    ONE,
    WIDE_BINDERS,
    Term,
    app,
    at,
    conjunction,
    fresh,
    subterms,
    var,
    within,
)
from regretproof.logic.wide_operators import NUMBER, SET, WIDE_OPERATORS
from regretproof.prover.kernel.rules import require
from regretproof.prover.kernel.wide.laws import existence
from regretproof.prover.kernel.wide.laws.existence import has_a_mean

_Scope = tuple[tuple[Term, Term], ...]  # variables with the constant sets that they run over, outermost first


class _EntryRead(NamedTuple):
    entry: Term
    scope: _Scope
    varying: frozenset[str]  # the variables around it that run over points, or over a range that is random


class _ReadFinder:
    """It gives each bound variable a name that nothing else has, so that scopes can be nested in any order."""

    def __init__(self, *terms: Term) -> None:
        self._taken = {part.name for part in subterms(*terms)}

    def variable(self) -> Term:
        name = fresh("k", self._taken)
        self._taken.add(name)
        return var(name, integer=True)

    def reads(self, term: Term, scope: _Scope = (), varying: frozenset[str] = frozenset()) -> Iterator[_EntryRead]:
        if not term.random:
            return
        is_conditional = term.op in WIDE_OPERATORS and WIDE_OPERATORS[term.op].averages
        require(not is_conditional and term.op != "entry", f"{term} may depend on entries that it does not name")
        if term.op in BINDERS or term.op in WIDE_BINDERS:
            for outside in term.args[1:-1]:
                yield from self.reads(outside, scope, varying)
            domain = _indices_read_by(term)
            if domain.sort is SET and _is_constant(domain, varying):
                index = self.variable()
                yield from self.reads(term.body.replacing(term.index, index), (*scope, (index, domain)), varying)
            else:
                yield from self.reads(term.body, scope, varying | {term.index.name})
            return
        if term.drawn and term.op == "vec":
            require(_is_constant(term.args[-1], varying), "a dimension is constant")
            index = self.variable()
            entry = at(term.name, *term.indices, index, integer=term.integer, drawn=True)
            yield _EntryRead(entry, (*scope, (index, app("span", ONE, term.args[-1]))), varying)
        elif term.drawn:
            yield _EntryRead(term, scope, varying)
        for arg in term.args:
            yield from self.reads(arg, scope, varying)


def _indices_read_by(binder: Term) -> Term:
    """An extreme over an empty range still reads its first index."""
    if binder.op in WIDE_BINDERS:
        return binder.domain
    is_total = binder.op in ("sum", "prod", "forall")
    return app("span", binder.first, binder.last if is_total else app("max", *binder.ends))


def _is_constant(term: Term, varying: frozenset[str]) -> bool:
    return not term.random and term.free.isdisjoint(varying)


def _place(argument: Term, read: _EntryRead) -> tuple[Term, tuple[Term, ...]]:
    """A condition under which a member of this argument of `independent` holds the entry, and that member's indices."""
    member, entry = argument, read.entry
    while member.op == "family":
        member = member.body
    written = len(member.indices)
    if not member.drawn or member.name != entry.name or len(entry.indices) < written:
        return FALSE, ()
    named, further = entry.indices[:written], entry.indices[written:]
    is_fixed = all(each.integer and _is_constant(each, read.varying) for each in named)
    if not is_fixed or any(each.random for each in member.args):
        return FALSE, ()
    if argument.op == "family":
        if argument.index not in member.indices or argument.domain.random:
            return FALSE, ()
        index = named[member.indices.index(argument.index)]
        condition, inner = _place(argument.body.replacing(argument.index, index), read)
        return conjunction([app("member", index, argument.domain), condition]), (index, *inner)
    same = [app("=", one, other) for one, other in zip(member.indices, named, strict=True) if one is not other]
    if member.op == "vec" and entry.op == "at" and len(further) == 1 and _is_constant(further[0], read.varying):
        return conjunction([*same, within(further[0], ONE, member.args[-1])]), ()
    ends = entry.args[written:]  # of a set
    has_its_ends = ends == member.args[written:] and all(_is_constant(end, read.varying) for end in ends)
    is_whole = member.op == "row" or (member.op == entry.op and has_its_ends)
    return conjunction(same) if is_whole else FALSE, ()


def _throughout(scope: _Scope, formula: Term) -> Term:
    for index, domain in reversed(scope):
        ends = domain.args if domain.op == "span" else None
        formula = app("forall", index, *ends, formula) if ends else app("all", index, domain, formula)
    return formula


def _declared(declaration: Term, read: _EntryRead) -> Term:
    places = [condition for argument in declaration.args if (condition := _place(argument, read)[0]) is not FALSE]
    require(places, f"{read.entry} is no member of {declaration} at constant indices")
    return _throughout(read.scope, places[0] if len(places) == 1 else app("or", *places))


def _apart(declaration: Term, one: _EntryRead, other: _EntryRead) -> Iterator[Term]:
    """That no member holds both."""
    for argument in declaration.args:
        (first, indices), (second, other_indices) = _place(argument, one), _place(argument, other)
        if first is not FALSE and second is not FALSE:
            same = [app("=", a, b) for a, b in zip(indices, other_indices, strict=False)]
            yield _throughout((*one.scope, *other.scope), app("not", conjunction([first, second, *same])))


def product(declaration: Term, one: Term, other: Term) -> Term:
    """E(A*B) = E(A)*E(B)."""
    require(one.sort is NUMBER and other.sort is NUMBER, "the factors are numbers")
    require(declaration.op == "independent", "the product rule needs a declaration of independence")
    reader = _ReadFinder(declaration, one, other)
    left, right = [list(dict.fromkeys(reader.reads(factor))) for factor in (one, other)]
    conditions = [declaration, has_a_mean(one), has_a_mean(other)]
    conditions += [_declared(declaration, read) for read in left + right]
    conditions += [formula for a in left for b in right for formula in _apart(declaration, a, b)]
    rule = app("=", app("E", one * other), app("E", one) * app("E", other))
    return app("implies", conjunction(conditions), app("and", has_a_mean(one * other), rule))


def long_product(declaration: Term, total: Term) -> Term:
    """E(prod(A[t] for t in a..b)) = prod(E(A[t]) for t in a..b), and the like for Pr(F[t] for t in a..b)."""
    require(total.op in ("prod", "forall"), "it needs a product or a quantifier")
    require(not (total.first.random or total.last.random), "it needs a constant range")
    require(declaration.op == "independent", "the product rule needs a declaration of independence")
    reader = _ReadFinder(declaration, total)
    s, t = reader.variable(), reader.variable()
    left, right = [
        list(dict.fromkeys(reader.reads(total.body.replacing(total.index, index), ((index, span),))))
        for index, span in [(s, app("span", *total.ends)), (t, app("span", s + 1, total.last))]
    ]
    conditions = [declaration, *[_declared(declaration, read) for read in left]]
    conditions += [formula for a in left for b in right for formula in _apart(declaration, a, b)]
    if total.op == "forall":
        chances = app("prod", *total.range, app("Pr", total.body))
        return app("implies", conjunction(conditions), app("=", app("Pr", total), chances))
    conditions.append(app("forall", *total.range, has_a_mean(total.body)))
    rule = app("=", app("E", total), total.with_body(app("E", total.body)))
    return app("implies", conjunction(conditions), app("and", has_a_mean(total), rule))


LAWS: dict[str, Callable[..., Term]] = {
    "independence": product,
    "independence over a range": long_product,
    **existence.LAWS,
}
