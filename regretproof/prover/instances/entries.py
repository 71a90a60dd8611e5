"""The last stage: vectors and finite sets become sequences, by the kernel's own lowering."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from regretproof.logic.statement import Statement
from regretproof.logic.terms import (
    FORMULAS,
    ZERO,
    SortError,
    Term,
    app,
    at,
    conjuncts,
    quantified,
    quantifiers,
    substitute,
    subterms,
    var,
)
from regretproof.prover.instances.narrowing import HIDDEN, Instance, Narrowed, OutOfReachError
from regretproof.prover.kernel.wide.lowering import LoweringError, lowered

_FIRST, _LAST = "%first", "%last"  # the parser's ends for a set whose own are not written
_MEMBER = var(f"{HIDDEN}member", integer=True)


def narrowed(statement: Statement, quick: bool) -> Iterator[Narrowed]:
    if not statement.wide:
        yield Narrowed(statement, translated=in_core)
        return
    for ends in choices_of_ends(statement):
        with suppress(OutOfReachError, SortError):
            yield _case(statement, ends)


def choices_of_ends(statement: Statement) -> list[dict[str, Term]]:
    """The sets most likely lie in a span that is written."""
    formulas = (statement.claim, *statement.hypotheses, *statement.definitions)
    free, parts = frozenset[str]().union(*[each.free for each in formulas]), list(subterms(*formulas))
    bound = {part.index.name for part in parts if hasattr(part, "index")}
    spans = [part.args for part in parts if part.op == "span" and not part.free & (bound | {_FIRST, _LAST})]
    spans = [ends for ends in spans if not any(end.wide for end in ends)]
    if _FIRST not in free or not spans:
        return [{}]
    firsts, lasts = [list(dict.fromkeys(each)) for each in zip(*spans, strict=True)]
    ends = [app(op, *each) if len(each) > 1 else each[0] for op, each in (("min", firsts), ("max", lasts))]
    return [dict(zip((_FIRST, _LAST), ends, strict=True)), {}]


def _case(statement: Statement, ends: dict[str, Term]) -> Narrowed:
    def translated(term: Term) -> Term:
        return substitute(in_core(term), ends)

    hypotheses, definitions = list[Term](), list[Term]()
    for formula in statement.hypotheses:
        hypotheses += entry_by_entry(formula) or conjuncts(in_core(formula))
    for formula in statement.definitions:
        clause, *conditions = entry_by_entry(formula) or [in_core(formula)]
        equation = quantifiers(clause)[1]
        (definitions if equation.op == "=" and equation.args[0].name else hypotheses).append(clause)
        hypotheses += conditions

    def widened(inner: Instance) -> Instance:
        from regretproof.prover.instances.showing import object_lines  # it loads Arb, of which a game needs nothing

        outer = replace(inner, in_core=lambda term: inner.in_core(translated(term)))
        lines = [*object_lines(statement, outer, "vec"), *object_lines(statement, outer, "set")]
        formulas = (statement.claim, *statement.hypotheses, *statement.definitions)
        hidden = {_FIRST, _LAST, *[part.name for part in subterms(*formulas) if part.op == "set"]}
        return Instance({name: value for name, value in inner.point.items() if name not in hidden}, tuple(lines))

    given = [tuple(substitute(each, ends) for each in formulas) for formulas in (hypotheses, definitions)]
    return Narrowed(Statement(translated(statement.claim), *given), widened, translated)


def entry_by_entry(formula: Term) -> list[Term]:
    """For `S = ...`, a clause that sets the entries of S, and that the value lies between the ends of S."""
    ranges, equation = quantifiers(formula)
    if equation.op != "=" or equation.args[0].op != "set":
        return []
    named, value = equation.args
    entry = at(named.name, *map(in_core, named.indices), _MEMBER)
    clause = app("=", entry, app("if", in_core(app("member", _MEMBER, value)), 1, 0))
    every = [(index, in_core(first), in_core(last)) for index, first, last in [*ranges, (_MEMBER, *named.args[-2:])]]
    fits = quantified(ranges, app("subset", value, app("span", *named.args[-2:])))
    return [quantified(every, clause), in_core(fits)]


def in_core(term: Term) -> Term:
    """A number or a formula. An unknown of the lowering is free to be anything, so a point for it is no instance."""
    if not term.wide:
        return term
    try:
        result = lowered(term if term.op in FORMULAS else app("=", term, ZERO), True)
    except LoweringError as error:
        raise OutOfReachError(str(error)) from None
    if result.unknowns or result.facts:
        raise OutOfReachError(f"{term} has no concrete form")
    return result.formula if term.op in FORMULAS else result.formula.args[0]
