"""What is known at one place of a step's proof, sorted by how readily it is used."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache

from regretproof.logic.statement import Statement
from regretproof.logic.terms import (
    ARITHMETIC,
    INEQUALITIES,
    RELATIONS,
    Lambda,
    Range,
    Term,
    app,
    ascending,
    conjuncts,
    quantifiers,
    subterms,
    var,
    within,
)
from regretproof.logic.wide_operators import NUMBER
from regretproof.prover.instances.sampled import SampledInstances
from regretproof.prover.kernel.rules import Theorem
from regretproof.prover.kernel.wide.rules import as_a_whole
from regretproof.prover.relevance import glossary_of, names_in
from regretproof.prover.search.engine.lemmas import Lemma
from regretproof.prover.search.views import is_plain
from regretproof.prover.wide.clauses import part_of
from regretproof.prover.wide.knowledge import Knowledge

_OF_PARAMETERS = ("var", "num", *ARITHMETIC)

Lemmas = Callable[[], Iterable[Lemma]]
Tactic = Callable[["StepPlace", Term], Theorem | None]


def parts_of(theorems: Iterable[Theorem]) -> list[Theorem]:
    return [part_of(theorem, part) for theorem in theorems for part in conjuncts(theorem.claim)]


def terms_of(total: Term) -> dict[str, Term | Lambda]:
    """The values that make a rule about `a[t] for t in m..n` speak of this sum, product or extreme."""
    return {"a": Lambda((total.index,), total.body), "m": total.first, "n": total.last}


def claims_of(theorems: Iterable[Theorem]) -> list[Term]:
    return [each.claim for each in theorems]


@lru_cache(maxsize=4096)
def gives_a_range(formula: Term) -> bool:
    """As `0 <= c[t, j] <= 1`, `a[t] < b[t]` and `p in simplex(N)` do."""
    body = quantifiers(formula)[1]
    if body.op == "member":
        return body.args[1].op in ("simplex", "space", "span")
    sides = [side for part in conjuncts(body) for side in part.args]
    if all(part.op in INEQUALITIES for part in conjuncts(body)) and all(side.op == "at" for side in sides):
        return True
    return all(side.op in ("var", "at") or not side.wide for side in sides) and is_plain(formula)


def _is_bounded_by_parameters(formula: Term) -> bool:
    """As `0 < e[t] <= 1/2 - c for t in 1..T` is."""
    ranges, body = quantifiers(formula)
    sides = [side for part in conjuncts(body) for side in part.args if side.op != "at"]
    is_a_chain = all(part.op in INEQUALITIES for part in conjuncts(body))
    return bool(ranges) and is_a_chain and all(part.op in _OF_PARAMETERS for part in subterms(*sides))


def is_a_declaration(formula: Term) -> bool:
    """It compares no numbers or vectors, and so is of use to the theories alone."""
    body = quantifiers(formula)[1]
    return body.wide and body.op not in (*RELATIONS, "in", "and", "or", "not", "implies", "all", "surely")


@dataclass(eq=False)
class SortedGivens:
    """One for each problem, so that what is proved of the givens serves every step."""

    problem: Statement
    knowledge: Knowledge
    prove: Tactic
    library: Lemmas  # from which the named inequalities are derived
    clauses: dict[str, list[Theorem]] = field(default_factory=dict)  # the equations that set each name
    ranges: list[Theorem] = field(default_factory=list)
    declarations: list[Theorem] = field(default_factory=list)
    others: list[Theorem] = field(default_factory=list)
    consequences: list[Theorem] = field(default_factory=list)  # those of all the above that no given states
    cuts: int = 0  # how often a tactic has run out of its share of the time
    is_complete: bool = False  # the consequences have been sought

    def __post_init__(self) -> None:
        self.glossary = glossary_of(self.problem)
        self.names = names_in(self.problem.hypotheses)
        self.samples = SampledInstances(self.problem)
        self.take_in(self.knowledge.theorems)

    def take_in(self, theorems: Iterable[Theorem]) -> None:
        owners = {clause: name for name, clauses in self.glossary.clauses.items() for clause in clauses}
        for theorem in {each.claim: each for each in parts_of(theorems)}.values():
            if theorem.claim in owners:
                self.clauses.setdefault(owners[theorem.claim], []).append(theorem)
            is_a_range = gives_a_range(theorem.claim)
            if is_a_range or _is_bounded_by_parameters(theorem.claim):
                self.ranges.append(theorem)
            if is_a_range and not any(part.op == "sum" for part in subterms(theorem.claim)):
                continue
            if is_a_declaration(theorem.claim):
                self.declarations.append(theorem)
            elif theorem.claim not in owners:
                self.others.append(theorem)

    def recurrence(self, name: str) -> Theorem | None:
        """The clause that takes the name from round to round."""
        for clause in self.clauses.get(name, ()):
            ranges, equation = quantifiers(clause.claim)
            left, right = equation.args
            if ranges and left.indices and left.indices[0].free and name in right.free:
                return clause
        return None


@dataclass(frozen=True)
class StepPlace:
    givens: SortedGivens
    lines: tuple[Theorem, ...] = ()  # the writer's earlier ones, the nearest last
    local: tuple[Theorem, ...] = ()  # what the proof has assumed or shown on its way here
    effort: int = 2  # rounds of the core's search
    domains: tuple[Theorem, ...] = ()  # what the lines need to have a value, and so what they show
    conditions: tuple[Term, ...] = ()  # the lines that fail at some samples of the givens
    is_in_an_induction: bool = False  # whose step needs no other
    is_on_a_detour: bool = False  # the goal has already taken the place of another, by way of a line

    @cached_property
    def knowledge(self) -> Knowledge:
        return self.givens.knowledge.knowing([*self.lines, *self.local])

    @property
    def bare(self) -> StepPlace:
        """For a side condition, whose proof may then serve other steps."""
        return StepPlace(self.givens, (), self.local)

    def prove(self, goal: Term) -> Theorem | None:
        return self.givens.prove(self, goal)

    def allows(self, goal: Term) -> bool:
        """False only if the goal fails at a sample that meets all that is known here."""
        return self.givens.samples.allows(self._closed(goal))

    def seems_to_hold(self, guess: Term) -> bool:
        """The samples bear it out, and are not just silent on it."""
        return self.allows(guess) and not self.allows(app("not", guess))

    def _closed(self, goal: Term) -> Term:
        for known in reversed([*self.conditions, *claims_of(self.local)]):
            index = known.args[0].args[-1] if known.op == "and" else known
            is_new = index.op == "var" and index.integer and index.name not in self.givens.names
            if is_new and known is within(index, known.args[0].args[0], known.args[-1].args[-1]):
                goal = app("forall", index, known.args[0].args[0], known.args[-1].args[-1], goal)
            else:
                goal = app("implies", as_a_whole(known), goal)
        return goal

    def knowing(self, theorems: Iterable[Theorem | None]) -> StepPlace:
        return replace(self, local=(*self.local, *filter(None, theorems)))

    def remembered(self, question: object, find: Callable[[], Theorem | None]) -> Theorem | None:
        known = tuple((each.claim, each.hypotheses) for each in (*self.lines, *self.local))
        search, key, cuts = self.knowledge.search, (question, self.effort, known), self.givens.cuts
        found = search.remembered(key, find)
        if found is None and self.givens.cuts > cuts:  # with more time it may be found
            del search.answers[key]
        return found

    def new_variable(self, stem: str, integer: bool) -> Term:
        """The same at each try, so that a search which was cut short goes on from where it stopped."""
        return var(f"{stem}#at{len(self.local)}", integer)

    def assuming(self, condition: Term, prove: Callable[[StepPlace], Theorem | None]) -> Theorem | None:
        return self.knowledge.assuming(condition, lambda inside: prove(self._within(inside)))

    def for_each(self, ranges: Sequence[Range], term: Term, prove: Tactic) -> Theorem | None:
        return self.knowledge.for_each(ranges, term, lambda inside, body: prove(self._within(inside), body))

    def _within(self, inside: Knowledge) -> StepPlace:
        return self.knowing(inside.theorems[len(self.knowledge.theorems) :])


def has_a_range(term: Term) -> bool:
    return any(part.op in ("forall", "all") for part in subterms(term))


def compares_numbers(formula: Term) -> bool:
    return formula.op in ("<", "<=", "=", ">=", ">") and formula.args[0].sort is NUMBER


def sides_of(goal: Term) -> tuple[str, Term, Term]:
    """As an equation, or as a weak inequality from the smaller side."""
    low, high = goal.args if goal.op == "=" else ascending(goal)
    return "=" if goal.op == "=" else "<=", low, high
