"""Relevance by names alone: which givens, and which earlier results, can bear on a claim."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property, lru_cache

from regretproof.logic.statement import Statement
from regretproof.logic.terms import Term, quantified, quantifiers, subterms

MAX_NEAR = 16
LEAST_IDLE = 12  # fewer givens than this cost less to carry than to set aside


def nearest(facts: Sequence[Term], claim: Term) -> list[Term]:
    """The latest facts and the ones most like the claim, so that a step costs no more in a long derivation."""
    half, parts = MAX_NEAR // 2, _parts(claim)
    older = sorted(facts[:-half], key=lambda fact: -sum(part.size for part in _parts(fact) & parts))
    return [*older[:half], *facts[-half:]]


@lru_cache(maxsize=1024)
def _parts(formula: Term) -> frozenset[Term]:
    return frozenset(subterms(formula))


@lru_cache(maxsize=4096)
def defined_by(formula: Term) -> str | None:
    """The name that a formula sets, if it has the shape of a definition."""
    ranges, equation = quantifiers(formula)
    if equation.op != "=":
        return None
    left, right = equation.args
    if left.name not in formula.free or (not left.args and (ranges or left.name in right.free)):
        return None
    return left.name


def _reach(names: Iterable[str], reads: Mapping[str, frozenset[str]]) -> frozenset[str]:
    found = set(names)
    waiting = list(found)
    while waiting:
        new = reads.get(waiting.pop(), frozenset()) - found
        found |= new
        waiting += new
    return frozenset(found)


class Glossary:
    """What each name of a statement stands for. A hypothesis such as `W = ...` counts as a definition here."""

    def __init__(self, hypotheses: tuple[Term, ...], definitions: tuple[Term, ...]) -> None:
        self.hypotheses, self.definitions = hypotheses, definitions
        self.declared = frozenset(filter(None, map(defined_by, definitions)))  # by a definition proper
        self.clauses: dict[str, list[Term]] = {}
        for clause in (*definitions, *hypotheses):
            if (name := defined_by(clause)) and (name not in self.declared or clause in definitions):
                self.clauses.setdefault(name, []).append(clause)
        self.reads = {name: names_in(map(_without_head, clauses)) for name, clauses in self.clauses.items()}
        self._declared_reads = {name: self.reads[name] for name in self.declared}

    def closure(self, names: Iterable[str]) -> frozenset[str]:
        """The names, and all that they are defined from."""
        return _reach(names, self.reads)

    def linked(self, names: Iterable[str]) -> frozenset[str]:
        """The names, and all that a chain of hypotheses joins to them by more than a size."""
        found = self.closure(names)
        while new := names_in(each for each in self.hypotheses if self.closure(subjects(each)) & found) - found:
            found = self.closure(found | new)
        return found

    def cycle(self, name: str) -> list[str]:
        """The names defined by recursion together with this one, in order. Empty if it is not recursive."""
        below = self.closure(self.reads[name])
        return [other for other in self.clauses if other in below and name in self.closure(self.reads[other])]

    def inputs(self, formula: Term) -> frozenset[str]:
        """The names whose values a point must give for the formula to be evaluated."""
        return _reach(formula.free, self._declared_reads) - self.declared

    @cached_property
    def hypothesis_inputs(self) -> dict[Term, frozenset[str]]:
        return {hypothesis: self.inputs(hypothesis) for hypothesis in self.hypotheses}

    def part(self, claim: Term, names: Iterable[str]) -> Statement:
        """The claim with the givens that speak of these names alone; or with all, if too few would be left out."""
        names = self.closure(names)
        hypotheses = tuple(each for each, inputs in self.hypothesis_inputs.items() if inputs <= names)
        names = self.closure(names | names_in(hypotheses))
        definitions = tuple(clause for clause in self.definitions if defined_by(clause) in names)
        if len(self.hypotheses) + len(self.definitions) - len(hypotheses) - len(definitions) < LEAST_IDLE:
            return Statement(claim, self.hypotheses, self.definitions)
        return Statement(claim, hypotheses, definitions)


@lru_cache(maxsize=64)
def _glossary(hypotheses: tuple[Term, ...], definitions: tuple[Term, ...]) -> Glossary:
    return Glossary(hypotheses, definitions)


def glossary_of(statement: Statement) -> Glossary:
    return _glossary(statement.hypotheses, statement.definitions)


def names_in(formulas: Iterable[Term]) -> frozenset[str]:
    return frozenset[str]().union(*[formula.free for formula in formulas])


@lru_cache(maxsize=4096)
def subjects(formula: Term) -> frozenset[str]:
    """The names that it is about: not the sizes and indices, unless it has no other."""
    whole = {part.name for part in subterms(formula) if part.op == "var" and part.integer}
    return formula.free - whole or formula.free


def _without_head(clause: Term) -> Term:
    ranges, equation = quantifiers(clause)
    return quantified(ranges, equation.with_args((equation.args[1], equation.args[1])))
