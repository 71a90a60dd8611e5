"""A checked theorem as a lemma, and what its names stand for where it is used."""

from __future__ import annotations

from dataclasses import replace

from regretproof.errors import InputError
from regretproof.language.plain.declare import check_names
from regretproof.language.plain.prooffile import Line, ProofFile, Use
from regretproof.logic.statement import Statement
from regretproof.logic.terms import (
    Lambda,
    SortError,
    Substitution,
    Term,
    app,
    at,
    conjunction,
    quantifiers,
    substitute,
    var,
)
from regretproof.prover.kernel.definitions import head
from regretproof.prover.kernel.rules import Theorem, apply, assume, discharge, forget, givens
from regretproof.prover.kernel.wide.definitions import can_always_be_met, needed_definitions


def without_helpers(statement: Statement) -> Statement:
    """Without the definitions that only the steps needed, where the kernel can do without them."""
    clauses = statement.definitions
    stubborn = [clause for clause in clauses if clause.wide and not can_always_be_met(clause)]
    whole = replace(statement, hypotheses=(*statement.hypotheses, *stubborn))
    return replace(statement, definitions=tuple(needed_definitions(whole)))


def is_wide_lemma(statement: Statement) -> bool:
    return statement.wide and without_helpers(statement).wide


def _kept(statement: Statement) -> list[Term]:
    return givens(without_helpers(statement))


def lemma_formula(statement: Statement) -> Term:
    """What `as_lemma` concludes."""
    return app("implies", conjunction(_kept(statement)), statement.claim)


def as_lemma(statement: Statement, theorem: Theorem) -> Theorem:
    """`givens implies claim`, without the definitions that only the steps needed."""
    kept = _kept(statement)
    theorem = forget(theorem, [clause for clause in statement.definitions if clause not in kept])
    together = conjunction(kept)
    for formula in kept:
        theorem = apply(discharge(formula, theorem), assume(together))
    return discharge(together, theorem)


def meanings(hint: Use, lemma: Statement, proof: ProofFile, line: Line) -> Substitution:
    """Each name of the lemma means what the hint says, or else the same name here, or else its own definition."""
    indices = line.indices
    ours = check_names(line.formula for line in proof.lines) | dict.fromkeys(indices, 0)
    clauses = needed_definitions(lemma)
    whole = conjunction([*lemma.hypotheses, *clauses, lemma.claim])
    theirs, defined = check_names([whole]), [head(clause).name for clause in clauses]
    values: dict[str, Term | Lambda] = dict(hint.values)
    if stray := sorted(set(values) - set(theirs)):
        raise InputError(f"{hint.theorem} has no {stray[0]} in its hypotheses or claim")
    try:
        for name in [name for name in theirs if name not in defined] + defined:
            places = tuple(var(f"#i{place}", integer=True) for place in range(theirs[name]))
            if name in values:
                continue
            if ours.get(name) == theirs[name]:
                integer = name in proof.ints | indices
                value: Term | None = at(name, *places, integer=integer) if places else var(name, integer)
            else:
                value = _own_definition([clause for clause in clauses if head(clause).name == name], places, values)
            if value is None:
                raise InputError(f"say what {name} of {hint.theorem} stands for: `with {name} = ...`")
            values[name] = Lambda(places, value) if places else value
        substitute(whole, values)
    except SortError as error:
        raise InputError(f"{hint.theorem} does not fit: {error}") from None
    return values


def _own_definition(clauses: list[Term], places: tuple[Term, ...], values: Substitution) -> Term | None:
    if len(clauses) != 1 or any(index.op != "var" for index in head(clauses[0]).args):
        return None
    renaming = {index.name: place for index, place in zip(head(clauses[0]).args, places, strict=True)}
    body = substitute(quantifiers(clauses[0])[1].args[1], renaming)
    return substitute(body, values) if body.free <= {*values, *[place.name for place in places]} else None
