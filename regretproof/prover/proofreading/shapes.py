"""What a formula of a text is about, going by its shape alone."""

from __future__ import annotations

import re
from collections.abc import Iterator

from regretproof.logic.terms import BINDERS, RELATIONS, WIDE_BINDERS, Range, Term, conjuncts, core_of, subterms
from regretproof.logic.wide_operators import EXPECTATIONS
from regretproof.prover.wide.places import NAMED, bearing_on

_MOMENTS = (*EXPECTATIONS, "Pr", "Pr-given")
_OPERATOR = re.compile(r"(Pi|Sigma|Var|Cov|Pr|nabla|partial)($|_|‹)")


def head_of(formula: Term) -> Term | None:
    """The name on the left of an equation."""
    relation = core_of(formula)
    return relation.args[0] if relation.op == "=" and relation.args[0].name else None


def has_a_misread_operator(formula: Term) -> bool:
    """A projection, say, that was read as a factor. That would make true lines false, and false ones true."""
    factors = [arg for part in subterms(formula) if part.op == "*" for arg in part.args]
    return any(factor.op == "var" and _OPERATOR.match(factor.name) for factor in factors)


def bounded_symbol(formula: Term) -> Term | None:
    """The symbol of which it only gives the sign or the range, as `0 < eta <= 1` and `y in {-1, 1}` do."""
    symbols = set()
    for part in conjuncts(core_of(formula)):
        if part.op not in (*RELATIONS, "in", "member") or part.op == "=":
            return None
        sides = part.args[:1] if part.op == "member" else [side for side in part.args if side.free]
        symbols |= {side.args[0] if side.op == "abs" else side for side in sides}
    symbol = symbols.pop() if len(symbols) == 1 else None
    return symbol if symbol and symbol.op in NAMED else None


def has_a_moment(formula: Term) -> bool:
    return any(part.op in _MOMENTS for part in subterms(formula))


def may_use_independence(relation: Term) -> bool:
    """A mean, a variance or a chance that joins several random terms stands on one side only."""

    def joins(part: Term) -> bool:
        is_repeated = part.op in ("prod", "forall", "sum") and part.random
        return is_repeated or (part.op in ("*", "dot", "and", "+", "-") and sum(arg.random for arg in part.args) > 1)

    left, right = ({part for part in subterms(side) if part.op in _MOMENTS} for side in relation.args)
    inner = [(moment.op, part) for moment in left ^ right for part in subterms(moment) if joins(part)]
    is_linear = all(part.op not in ("^", "exp", "norm") or not part.random for part in subterms(*left ^ right))
    return any(not (is_linear and op == "E" and part.op in ("+", "-", "sum")) for op, part in inner)


def divisors_in(*terms: Term) -> set[Term]:
    """And their parts."""
    return set(subterms(*[part.args[1] for part in subterms(*terms) if part.op == "/"]))


def norms_in(term: Term, ranges: tuple[Range, ...] = ()) -> Iterator[tuple[Term, tuple[Range, ...]]]:
    """Each under those of the ranges around it on which it depends."""
    if term.op == "norm":
        yield term, tuple(bearing_on(term.free, ranges))
    elif term.op in BINDERS:
        yield from norms_in(term.body, (*ranges, term.range))
    elif term.op not in WIDE_BINDERS:
        for arg in term.args:
            yield from norms_in(arg, ranges)
