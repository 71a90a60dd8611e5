"""A theorem's formulas as a game evaluates them: in the core, entry by entry, at the one outcome played."""

from __future__ import annotations

from fractions import Fraction
from functools import lru_cache

from regretproof.games.regions import projected
from regretproof.logic.statement import Statement
from regretproof.logic.terms import SortError, Term, app, conjuncts, num, quantifiers, substitute, subterms, transform
from regretproof.logic.wide_operators import WIDE_OPERATORS
from regretproof.prover.instances.entries import choices_of_ends, entry_by_entry, in_core
from regretproof.prover.instances.narrowing import OutOfReachError


def is_about_laws(term: Term) -> bool:
    """Whether it speaks of all outcomes, as `E`, `independent` and a draw do. One game cannot settle that."""
    return term.wide and any(part.op in WIDE_OPERATORS and WIDE_OPERATORS[part.op].averages for part in subterms(term))


def at_one_outcome(term: Term) -> Term:
    """With no name marked as random."""

    def change(part: Term) -> Term:
        return Term(part.op, part.args, part.name, part.value, part.integer) if part.drawn else part

    return transform(term, change) if term.wide else term


class CoreForms:
    """Translates the terms of one statement. A term that has no such form raises OutOfReachError."""

    def __init__(self, statement: Statement) -> None:
        self._ends = choices_of_ends(statement)[0] if statement.wide else {}
        self._functions = {}
        if any(part.op == "call" for part in subterms(*statement.formulas)):
            from regretproof.prover.instances.functions.equations import function_equations  # slow to load

            self._functions = function_equations((*statement.definitions, *statement.hypotheses))
        self.of = lru_cache(maxsize=512)(self._of)

    def _of(self, term: Term) -> Term:
        if is_about_laws(term):
            raise OutOfReachError(f"{term} is about all outcomes, and a game has one")
        try:
            return substitute(in_core(self._prepared(term)), self._ends)
        except SortError as error:
            raise OutOfReachError(str(error)) from None

    def clauses(self, definition: Term) -> list[Term]:
        """Equations with a name or an entry on the left."""
        if is_about_laws(definition):
            raise OutOfReachError(f"{definition} is about all outcomes, and a game has one")
        for_a_set = entry_by_entry(self._prepared(definition))[:1]
        found = [substitute(each, self._ends) for each in for_a_set] or conjuncts(self.of(definition))
        if not all(quantifiers(each)[1].op == "=" and quantifiers(each)[1].args[0].name for each in found):
            raise OutOfReachError(f"{definition} has no concrete form")
        return found

    def defines_a_function(self, formula: Term) -> bool:
        while formula.op in ("forall", "all"):
            formula = formula.body
        calls = [side for side in formula.args if side.op == "call"] if formula.op == "=" else []
        return any(call.args[0].name in self._functions for call in calls)

    def _prepared(self, term: Term) -> Term:
        """With no defined function, and no name marked as random."""

        def change(part: Term) -> Term:
            if part.op == "call" and part.args[0].name in self._functions:
                return self._prepared(self._functions[part.args[0].name].value_of(part.args[0], part.args[1:]))
            return projected(part) if part.op == "proj" else part

        return at_one_outcome(transform(term, change) if term.wide else term)


def loosened(formula: Term, relative: Term, absolute: Term) -> Term:
    """A formula of the core whose weak inequalities and equations may miss by this much."""
    op, args = formula.op, formula.args
    if op in ("and", "or"):
        return formula.with_args(loosened(part, relative, absolute) for part in args)
    if op in ("forall", "implies"):
        return formula.with_args((*args[:-1], loosened(args[-1], relative, absolute)))
    if op not in ("<=", ">=", "=") or all(side.integer for side in args):
        return formula
    small, large = args[::-1] if op == ">=" else args
    excess = app("abs", small - large) if op == "=" else small - large
    return app("<=", excess, relative * app("max", app("abs", small), app("abs", large)) + absolute)


def power_of_two(exponent: int) -> Term:
    return num(Fraction(2) ** exponent)
