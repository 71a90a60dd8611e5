"""Extra hypotheses that steer a search to thin sets: where a term is undefined, or a strict relation is a tie."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from regretproof.logic.statement import Statement
from regretproof.logic.terms import BINDERS, ONE, Term, app, fresh, substitute, subterms, var, within


def _edges(term: Term, ranges: tuple[Term, ...], taken: frozenset[str], ties: bool) -> Iterator[tuple[Term, ...]]:
    op, args = term.op, term.args
    if op in BINDERS:
        if op.startswith(("big", "arg")) and not ties:
            yield *ranges, app("<", args[2], args[1])
        index = var(fresh(args[0].name + "'", taken), integer=True)
        body = substitute(args[3], {args[0].name: index})
        yield from _edges(body, (*ranges, within(index, args[1], args[2])), taken | {index.name}, ties)
        return
    for arg in args:
        yield from _edges(arg, ranges, taken, ties)
    if ties:
        conditions = [app("=", *args)] if op in ("<", ">", "!=") else []
    elif op == "/":
        conditions = [app("=", factor, 0) for factor in _factors(args[1])]
    elif op in ("log", "log2"):
        conditions = [app("<", args[0], 0), *(app("=", factor, 0) for factor in _factors(args[0]))]
    elif op == "^" and not (args[1].op == "num" and args[1].integer):
        conditions = [app("<", args[0], 0), app("=", args[0], 0)]
    else:
        conditions = [app("<", args[0], 0)] if op in ("sqrt", "factorial") else []
    yield from ((*ranges, c) for c in conditions if c.free and c.args[0].op != "exp")


def _factors(term: Term) -> list[Term]:
    if term.op == "*":
        return [factor for arg in term.args for factor in _factors(arg)]
    return _factors(term.args[0]) if term.op in ("/", "^", "neg", "abs", "sqrt") else [term]


def narrowed(statement: Statement, ties: bool) -> list[Statement]:
    """The statement once for each edge, with hypotheses added that put a point on it."""
    taken = statement.claim.free.union(*[f.free for f in statement.hypotheses + statement.definitions])
    edges = dict.fromkeys(_edges(statement.claim, (), taken, ties))
    if ties and edges:  # as log(x) < x/e fails at e alone
        parts = list(subterms(statement.claim))
        constants = [part for part in parts if not part.free and part.op in ("e", "pi", "sqrt", "log")]
        reals = [part for part in parts if part.op == "var" and not part.integer]
        edges |= dict.fromkeys((app("=", x, value),) for c in constants for value in (c, ONE / c) for x in reals)
    return [replace(statement, hypotheses=statement.hypotheses + edge) for edge in edges]
