"""Definitions of vectors, sets, functions and draws. Each is checked as a core clause that reads the same entries."""

from __future__ import annotations

from collections.abc import Sequence
from functools import reduce

from regretproof.logic.statement import Statement
from regretproof.logic.terms import BINDERS, ONE, WIDE_BINDERS, ZERO, Term, app, at, conjunction, quantified, var
from regretproof.prover.kernel.definitions import DefinitionError, check_definitions
from regretproof.prover.kernel.wide.lowering import span_ends

_ANY = var("%any", integer=True)  # an index of which nothing is known


def _split(clause: Term) -> tuple[list[Term], Term]:
    """Its quantifiers, and its equation or draw."""
    binders = []
    while clause.op in ("forall", "all"):
        binders.append(clause)
        clause = clause.body
    return binders, clause


def wide_head(clause: Term) -> Term:
    """The name that a clause defines, with its indices."""
    equation = _split(clause)[1]
    if equation.op in ("=", "draw"):
        left = equation.args[0]
        if (name := left.args[0] if left.op == "call" else left).name:
            return name
    raise DefinitionError(clause, "a definition is `name = term` or `name[t] = term for t in ...`")


def is_draw(clause: Term) -> bool:
    return _split(clause)[1].op == "draw"


def can_always_be_met(clause: Term) -> bool:
    """A space may be too poor for a draw, and a set's value may not fit between the ends that its name has."""
    name, value = wide_head(clause), _split(clause)[1].args[1]
    return not is_draw(clause) and (name.op != "set" or span_ends(value) == name.args[-2:])


def needed_definitions(statement: Statement) -> list[Term]:
    """The definitions that the hypotheses and the claim rest on, and the draws. The others serve the steps alone."""
    clauses = statement.definitions
    names = set(conjunction([statement.claim, *statement.hypotheses, *filter(is_draw, clauses)]).free)
    for _ in clauses:
        names.update(*[clause.free for clause in clauses if wide_head(clause).name in names])
    return [clause for clause in clauses if wide_head(clause).name in names]


def check_wide_definitions(clauses: Sequence[Term]) -> None:
    """Raise unless the clauses give each entry one value, by a recursion that ends."""
    skeletons = [_skeleton(clause) if clause.wide else clause for clause in clauses]
    try:
        check_definitions(skeletons)
    except DefinitionError as error:
        reason = error.reason.replace(f", {_ANY}]", "]").replace(f"[{_ANY}]", "")
        raise DefinitionError(clauses[skeletons.index(error.clause)], reason) from None


def _skeleton(clause: Term) -> Term:
    name, (binders, equation) = wide_head(clause), _split(clause)
    left, *right = equation.args
    ranges = [binder.range for binder in binders if binder.op == "forall"]
    points = [binder for binder in binders if binder.op == "all"]
    arguments = list(left.args[1:]) if left.op == "call" else []
    names = {name.name, *[binder.index.name for binder in binders]}
    if len(names) <= len(binders) or binders[: len(ranges)] + points != binders:
        raise DefinitionError(clause, f"each range of {name} needs a name of its own, and those over points come last")
    if len(arguments) != len(points) or set(arguments) != {binder.index for binder in points}:
        raise DefinitionError(clause, f"{left} must have one variable for each argument, and ranges like 1..n")
    if any(end.wide for bounds in ranges for end in bounds) or any(index.wide for index in name.args):
        raise DefinitionError(clause, f"the indices of {name} and their ranges must be constant integers")
    if equation.op == "draw" and (points or not name.drawn or equation.args[2] not in (name.args or (ONE,))[:1]):
        raise DefinitionError(clause, "a draw is written A[t] ~ p[t], with the round as the only index of A")
    if not name.drawn and any(each.random for each in [*right, *[binder.domain for binder in points]]):
        raise DefinitionError(clause, f"{name} is a constant, and its value is random")
    if name.integer and equation.op == "=" and not right[0].integer:
        raise DefinitionError(clause, f"{name.name} is listed as an integer, but its value need not be one")
    value = _total([*right, *[binder.domain for binder in points], *name.args[len(name.indices) :]])
    indices = name.indices
    if name.op == "vec":
        indices, ranges = (*indices, _ANY), [*ranges, (_ANY, ONE, name.args[-1])]
    head = at(name.name, *indices) if indices else var(name.name)
    return quantified(ranges, app("=", head, _unknown_indices(value, [binder.index.name for binder in points])))


def _total(terms: Sequence[Term]) -> Term:
    return reduce(Term.__add__, map(_reads, terms), ZERO)


def _unknown_indices(reads: Term, names: Sequence[str]) -> Term:
    return reduce(lambda term, name: term.replacing(var(name), var("%point", integer=True)), names, reads)


def _reads(term: Term) -> Term:
    """A number of the core that reads each name that the term may read, at the same first index."""
    if term.op in BINDERS:
        first, last = [end if not end.wide else var("%end", integer=True) + _reads(end) for end in term.ends]
        return app("bigmax" if term.op.startswith("big") else "sum", term.index, first, last, _reads(term.body))
    if term.op in WIDE_BINDERS:
        return _reads(term.domain) + app("bigmax", var(term.index.name), var("%end"), var("%end"), _reads(term.body))
    if not term.name:
        return _total(term.args)
    indices = [index if not index.wide else var("%end") for index in term.indices]
    return (at(term.name, *indices) if indices else var(term.name)) + _total(term.args)
