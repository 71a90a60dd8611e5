"""An expectation over independent fair signs, as an average over their patterns, so that a game gives it a value."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from regretproof.logic.terms import FORMULAS, TRUE, Term, app, conjuncts, fresh, subterms, var


class FairSigns(NamedTuple):
    """The theorem's other hypotheses are still checked on each game, so they need not be read to find these."""

    declaration: Term  # `independent(sg[t] for t in a..b)`, which the patterns meet
    defined: frozenset[str]  # these names gain the number of the pattern as their last index

    @property
    def patterns(self) -> Term:
        first, last = self.declaration.args[0].domain.args
        return app("floor", app("^", 2, app("max", last - first + 1, 0)))

    def surely(self, formula: Term) -> Term:
        """A formula or a definition, at every pattern. What is random for another reason stays so."""
        if formula is self.declaration:
            return TRUE
        if formula.op == "and":
            return formula.with_args(map(self.surely, formula.args))
        if formula.op == "forall" and not (formula.first.random or formula.last.random):
            return app("forall", formula.index, *map(self.surely, formula.ends), self.surely(formula.body))
        pattern = _pattern_for(formula)
        result = self._at(formula, pattern)
        is_whole = formula.op in FORMULAS and formula.random
        return app("forall", pattern, 1, self.patterns, result) if is_whole else result

    def _at(self, term: Term, pattern: Term) -> Term:
        if not term.wide:
            return term
        if term.op == "surely":
            return self.surely(term.args[0])
        if term.op == "exists" and term.args[0].op == "E":
            return TRUE
        if term.op in ("E", "Pr"):
            own = _pattern_for(term)
            value = self._at(term.args[0] if term.op == "E" else app("if", term.args[0], 1, 0), own)
            return term if value.random else app("sum", own, 1, self.patterns, value) / self.patterns
        args, family = [self._at(arg, pattern) for arg in term.args], self.declaration.args[0]
        if term.op == "at" and term.name == family.body.name:
            digits = [app("floor", (pattern - 1) / app("^", 2, args[0] - family.domain.args[0] + k)) for k in (0, 1)]
            return (digits[0] - digits[1] * 2) * 2 - 1
        if term.drawn and term.name in self.defined and term.op in ("var", "at", "vec"):
            args.insert(len(term.indices), pattern)
            return Term("vec" if term.op == "vec" else "at", tuple(args), term.name, integer=term.integer)
        return term.with_args(args)


def _pattern_for(term: Term) -> Term:
    names = {part.name for part in subterms(term)}
    return var(fresh("pattern", names), integer=True)


def fair_signs(hypotheses: Iterable[Term], defined: Iterable[str]) -> FairSigns | None:
    """Those of the first family of numbers that is declared independent, if its members take listed values."""
    facts = [fact for hypothesis in hypotheses for fact in conjuncts(hypothesis)]
    listed = {part.args[0].name for part in subterms(*facts) if part.op == "in"}
    for fact in facts:
        if fact.op == "independent" and len(fact.args) == 1 and (family := fact.args[0]).op == "family":
            member = family.body
            is_plain = family.domain.op == "span" and member.op == "at" and member.args == (family.index,)
            if is_plain and member.name in listed and not any(end.wide for end in family.domain.args):
                return FairSigns(fact, frozenset(defined))
    return None
