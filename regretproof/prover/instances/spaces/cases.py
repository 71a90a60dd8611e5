"""A statement on each of some finite spaces. This file is trusted, and the choice of the spaces is not."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import partial
from itertools import islice

from regretproof.logic.normal import TooLargeError
from regretproof.logic.operators import FORMULA
from regretproof.logic.statement import Statement
from regretproof.logic.terms import (
    FALSE,
    TRUE,
    SortError,
    Substitution,
    Term,
    app,
    conjunction,
    conjuncts,
    substitute,
    subterms,
    var,
)
from regretproof.prover.instances.narrowing import Narrowed, OutOfReachError
from regretproof.prover.instances.spaces.choosing import large_spaces, small_spaces
from regretproof.prover.instances.spaces.copies import MARK
from regretproof.prover.instances.spaces.demands import STRUCTURE
from regretproof.prover.instances.spaces.folding import either
from regretproof.prover.instances.spaces.space import SpaceChoice, with_sizes
from regretproof.prover.instances.spaces.tables import widened
from regretproof.prover.instances.spaces.translation import NotExpressibleError, SpaceTranslation, mentions_chance
from regretproof.prover.kernel.wide.definitions import is_draw, wide_head

_QUICK_CASES, _EARLY_CASES, _LATE_CASES = 7, 12, 30


def narrowed(statement: Statement, quick: bool) -> Iterator[Narrowed]:
    if not any(map(mentions_chance, statement.formulas)):
        yield Narrowed(statement)
    elif statement.claim is not TRUE:
        statement, seen = _prepared(statement), set[Statement]()
        small = _distinct_cases(statement, small_spaces(statement, quick), seen)
        yield from islice(small, _QUICK_CASES if quick else _EARLY_CASES)
        if not quick:
            yield from _distinct_cases(statement, large_spaces(statement), seen)
            yield from islice(small, _LATE_CASES)


def _prepared(statement: Statement) -> Statement:
    """A draw is a hypothesis, wherever it is written."""
    draws = [clause for clause in statement.definitions if is_draw(clause)]
    hypotheses = dict.fromkeys(
        _over_spans(part) for each in (*statement.hypotheses, *draws) for part in conjuncts(each)
    )
    definitions = tuple(clause for clause in statement.definitions if clause not in draws)
    entries = {part.name: part for part in subterms(*statement.formulas) if part.op == "at" and part.drawn}
    return Statement(_with_entries(statement.claim, entries), tuple(hypotheses), definitions)


def _over_spans(hypothesis: Term) -> Term:
    """One that is at least as strong, in which the members of each declaration can be listed once sizes are fixed."""
    op, args = hypothesis.op, hypothesis.args
    if op in ("and", "forall", "independent", "known", "fresh"):
        return hypothesis.with_args(map(_over_spans, args))
    if op not in ("all", "family") or hypothesis.domain.random:
        return hypothesis
    index, domain, body = hypothesis.index, hypothesis.domain, _over_spans(hypothesis.body)
    is_declaration = op == "family" or body.op in STRUCTURE
    if is_declaration and domain.op == "set":  # all between its ends
        domain = app("span", *domain.args[-2:])
        return app("family", index, domain, body) if op == "family" else app("forall", index, *domain.args, body)
    if op == "all" and domain.op == "filter" and domain.domain.op == "span" and mentions_chance(body):
        condition = domain.body.replacing(domain.index, index)
        if index.name not in domain.free:
            return app("forall", index, *domain.domain.args, app("implies", condition, body))
    return app(op, index, domain, body)


def _with_entries(claim: Term, entries: dict[str, Term]) -> Term:
    """A weaker claim, with some entry for each row. Two outcomes can be compared at an entry, and not along a row."""
    if claim.op in ("and", "forall", "family", "independent", "known", "fresh"):
        return claim.with_args([_with_entries(part, entries) for part in claim.args])
    if claim.op == "implies":
        return app("implies", claim.args[0], _with_entries(claim.args[1], entries))
    if claim.op != "row" or (entry := entries.get(claim.name)) is None:
        return claim
    further = [var(f"{claim.name}{MARK}at{place}", integer=True) for place in range(len(claim.args), len(entry.args))]
    return entry.with_args([*claim.args, *further])


def _distinct_cases(statement: Statement, choices: Iterable[SpaceChoice], seen: set[Statement]) -> Iterator[Narrowed]:
    for choice in choices:
        with suppress(NotExpressibleError, SortError, TooLargeError):
            case = case_on(statement, choice)
            if case and case.statement not in seen:
                seen.add(case.statement)
                yield case


def case_on(statement: Statement, choice: SpaceChoice) -> Narrowed | None:
    """The statement, which defines no draw, on one space. None if there it plainly has no counterexample."""
    sizes, space, layout, computed = choice
    defined = {wide_head(clause).name for clause in statement.definitions}
    if not defined.isdisjoint([*sizes, *[name for name, _ in (*dict(layout.ties), *layout.pins)]]):
        raise NotExpressibleError("a defined name is not free to be chosen")
    fixed, translation = with_sizes(statement, sizes), SpaceTranslation(space, layout)
    if (claim := translation.surely(fixed.claim)) is TRUE:
        return None
    given = [translation.surely(each) for each in (*space.conditions(), *fixed.hypotheses)]
    if FALSE in given:
        return None
    hypotheses = dict.fromkeys(part for each in given for part in conjuncts(each))
    definitions = dict.fromkeys(
        translation.clause_at(clause, outcome) for clause in fixed.definitions for outcome in space.outcomes
    )
    copies = {name for name, copy in translation.copies.meanings.items() if copy.key[0] in computed}
    chances = conjunction(space.conditions()).free  # the equations of a draw are to set these
    followed = _as_definitions([each for each in hypotheses if chances.isdisjoint(each.free)], copies)
    case = Statement(claim, tuple(each for each in hypotheses if each not in followed), (*followed, *definitions))
    return Narrowed(
        case,
        partial(widened, choice, translation, fixed.claim, followed),
        partial(_where_it_fails, fixed.claim, sizes, translation),
    )


def _as_definitions(hypotheses: Iterable[Term], names: set[str]) -> list[Term]:
    """The first equation that sets each entry of these names, as far as no name then depends on itself."""
    equations: dict[Term, Term] = {}
    reads: dict[str, set[str]] = {}  # directly or not
    for equation in [each for each in hypotheses if each.op == "=" and each.args[0].name in names]:
        entry, value = equation.args
        reached = set(value.free).union(*[reads.get(name, ()) for name in value.free])
        is_entry = entry.op in ("var", "at") and all(index.op == "num" for index in entry.args)
        if is_entry and entry not in equations and entry.name not in reached and (value.integer or not entry.integer):
            equations[entry] = equation
            for name in [entry.name, *[name for name in reads if entry.name in reads[name]]]:
                reads.setdefault(name, set()).update(reached)
    return list(equations.values())


def _where_it_fails(claim: Term, sizes: Substitution, translation: SpaceTranslation, term: Term) -> Term:
    """A term at the first outcome at which the claim fails. Under a claim that is not random, a formula at all."""
    term = substitute(term, sizes)
    *outcomes, last = translation.space.outcomes
    try:
        if not (term.random and claim.random):
            return translation.surely(term) if term.sort is FORMULA else translation.at(term, 0)
        result = translation.at(term, last)
        for outcome in reversed(outcomes):
            result = either(translation.at(claim, outcome), result, translation.at(term, outcome))
    except (NotExpressibleError, SortError) as error:
        raise OutOfReachError(str(error)) from None
    return result
