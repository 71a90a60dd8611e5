"""Deciding a comparison by its logarithms, with each wide term taken for an unknown number."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from regretproof.logic.normal import expand, monomial_term
from regretproof.logic.operators import NUMBER, OPERATORS
from regretproof.logic.terms import RELATIONS, Term, conjunction, conjuncts, var
from regretproof.prover.kernel.rules import Theorem, assume, deduce, discharge
from regretproof.prover.kernel.wide.rules import detach, put
from regretproof.prover.wide.growth.logarithms import LogFacts, summands

_CONNECTIVES = ("and", "or", "not", "implies")
_MAX_KNOWN = 24  # formulas, the nearest first
_MAX_SIZE = 200  # nodes of one of them
_EFFORT = 3_000_000  # z3's steps


def is_about_numbers(formula: Term) -> bool:
    """Whether it is made of comparisons between numbers, with no quantifier."""
    if formula.op in _CONNECTIVES:
        return all(map(is_about_numbers, formula.args))
    return formula.op in (*RELATIONS, "in") and formula.args[0].sort is NUMBER


def is_opaque(term: Term) -> bool:
    """A number whose inside is not looked into."""
    if term.op not in OPERATORS or term.op == "at" or term.drawn or OPERATORS[term.op].binds:
        return True
    return term.op == "if" and not is_about_numbers(term.args[0])


def outer_terms(*terms: Term) -> Iterator[Term]:
    """The subterms that stand inside nothing opaque."""
    for term in terms:
        yield term
        if not is_opaque(term):
            yield from outer_terms(*term.args)


def bearing_on(goal: Term, theorems: Iterable[Theorem]) -> dict[Term, Theorem]:
    """The known comparisons that share a name with the goal, or with one that does, each with its source."""
    parts = {part: each for each in theorems for part in conjuncts(each.claim)}
    left = [part for part in parts if part.size <= _MAX_SIZE and is_about_numbers(part)]
    names, chosen = set(goal.free), list[Term]()
    while near := [part for part in left if not part.free.isdisjoint(names)]:
        chosen += near
        left = [part for part in left if part not in near]
        names.update(*[part.free for part in near])
    return {part: parts[part] for part in chosen[:_MAX_KNOWN]}


class NumberProblem:
    """Some known comparisons, from which goals are to follow."""

    def __init__(self, known: dict[Term, Theorem]) -> None:
        self._known, self._unknowns = known, dict[Term, Term]()
        self._condition = conjunction(map(self._abstracted, known))

    def _abstracted(self, term: Term) -> Term:
        if not term.wide:
            return term
        if is_opaque(term):
            return self._unknowns.setdefault(term, var(f"number#{len(self._unknowns)}", term.integer))
        return term.with_args(map(self._abstracted, term.args))

    def _facts(self, goal: Term) -> LogFacts:
        facts = LogFacts([goal, self._condition])
        comparison = goal.args[1] if goal.op == "implies" else goal
        if comparison.op in RELATIONS and any(side.op == "-" for side in comparison.args):
            # Parts of a difference may cancel, here or against a known bound.
            sides = [side for each in conjuncts(self._condition) if each.op in RELATIONS for side in each.args]
            parts = [part for side in sides if side.op in ("+", "-") for part in summands(side)]
            parts += [monomial_term(each) for side in comparison.args if side.op == "-" for each in expand(side)]
            for part in [*parts, *facts.exponents]:
                for side in comparison.args:
                    facts.compare(part, side)
        return facts

    def prove(self, goal: Term) -> Theorem | None:
        plain = self._abstracted(goal)
        premises = [assume(self._condition), *self._facts(plain).theorems]
        if (theorem := deduce(plain, premises, "linear", _EFFORT)) is None:
            return None
        theorem = discharge(self._condition, theorem)
        if self._unknowns:
            theorem = put(theorem, {unknown.name: term for term, unknown in self._unknowns.items()})
        return detach(theorem, *dict.fromkeys(self._known.values()))
