"""What is known at one place in a wide proof, and the ways to get from it to a goal through the core."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from regretproof.logic.normal import normal
from regretproof.logic.statement import Statement
from regretproof.logic.terms import TRUE, Range, SortError, Term, app, conjuncts, var, within
from regretproof.prover.kernel.definitions import DefinitionError, check_definitions
from regretproof.prover.kernel.rules import RuleError, Theorem, assume, deduce
from regretproof.prover.kernel.wide.lowering import FINITE, Lowered, LoweringError, lowered
from regretproof.prover.kernel.wide.rules import detach, for_every, law, lift, put, suppose, withdraw
from regretproof.prover.search.driver import ROUNDS, Driver
from regretproof.prover.search.engine.session import Session

# A law that does not fit its terms, or a formula with no lowering. Either only closes one way to a proof.
MISFITS = (RuleError, SortError, LoweringError)
_GLANCE_EFFORT = 20_000  # z3's steps


@dataclass
class WideSearch:
    """What all the places of one proof share."""

    session: Session
    prove: Callable[[Knowledge, Term, int], Theorem | None]
    definitions: frozenset[Term] = frozenset()
    drivers: dict[Statement, Driver] = field(default_factory=dict)
    answers: dict[tuple[object, ...], Theorem | None] = field(default_factory=dict)

    def remembered(self, key: tuple[object, ...], find: Callable[[], Theorem | None]) -> Theorem | None:
        """Asked again while it is being answered, a question fails. An attempt that is cut short is forgotten."""
        if key not in self.answers:
            self.answers[key] = None
            try:
                self.answers[key] = find()
            except BaseException:
                del self.answers[key]
                raise
        return self.answers[key]


@dataclass(frozen=True)
class Knowledge:
    """An `effort` is a number of the core's rounds of search. With 0, only logic and linear arithmetic are used."""

    search: WideSearch
    theorems: tuple[Theorem, ...]

    @cached_property
    def finite(self) -> Theorem | None:
        """That the space is finite, if it is known. Then every expectation exists."""
        return next((each for each in self.theorems if each.claim is FINITE), None)

    @cached_property
    def formulas(self) -> tuple[Term, ...]:
        return tuple(each.claim for each in self.theorems)

    def knowing(self, theorems: Iterable[Theorem | None]) -> Knowledge:
        new = {each.claim: each for each in theorems if each and each.claim not in self.formulas}
        return replace(self, theorems=(*self.theorems, *new.values())) if new else self

    def only(self, theorems: Iterable[Theorem | None]) -> Knowledge:
        """A smaller view, which is quicker to search."""
        return replace(self, theorems=()).knowing([self.finite, *theorems])

    def new_variable(self, stem: str, integer: bool) -> Term:
        """No user can write its name. It has no prime, with which the core's search would spare it some moves."""
        return var(self.search.session.fresh(stem, integer).name.replace("'", "#"), integer)

    def prove(self, goal: Term, effort: int) -> Theorem | None:
        """By every means: the goal's structure, the theories and the core."""
        return self.search.prove(self, goal, effort)

    def assuming(self, condition: Term, prove: Callable[[Knowledge], Theorem | None]) -> Theorem | None:
        """`condition implies ...`, with `surely(condition)` for one that is random."""
        theorem = prove(self.knowing([suppose(condition)]))
        return withdraw(condition, theorem) if theorem else None

    def for_each(
        self, ranges: Sequence[Range], term: Term, prove: Callable[[Knowledge, Term], Theorem | None]
    ) -> Theorem | None:
        """What `prove` shows about the term at arbitrary indices, under these ranges. Their ends must be constant."""
        if not ranges:
            return prove(self, term)
        (index, first, last), *inner = ranges
        if first.random or last.random:
            return None
        if any(index.name in formula.free for formula in (*self.formulas, first, last)):
            renamed = self.new_variable(index.name, integer=True)
            inner = [(each, low.replacing(index, renamed), high.replacing(index, renamed)) for each, low, high in inner]
            index, term = renamed, term.replacing(index, renamed)
        theorem = self.assuming(within(index, first, last), lambda inside: inside.for_each(inner, term, prove))
        return for_every(index, first, last, theorem) if theorem else None

    def at_any_point(self, universal: Term, prove: Callable[[Term], Theorem | None]) -> Theorem | None:
        """Under a new name, which then takes the witness's value. If the formula is random, so is its witness."""
        index = universal.index
        name = self.new_variable(index.name, integer=index.integer).name
        point = Term(index.op, index.args, name, integer=index.integer, drawn=universal.random)
        proof = prove(app("implies", app("member", point, universal.domain), universal.body.replacing(index, point)))
        return proof and detach(law("witness", universal), put(proof, {name: app("witness", *universal.args)}))

    def using(self, implication: Theorem, effort: int) -> Theorem | None:
        """The conclusion, once each part of the condition is proved."""
        proofs = []
        for part in conjuncts(implication.claim.args[0]):
            if (proof := self.prove(part, effort)) is None:
                return None
            proofs.append(proof)
        return detach(implication, *proofs)

    def instance(self, universal: Theorem, value: Term) -> Theorem:
        """`the value is in the range implies the body there`."""
        return detach(law("instance", universal.claim, value), universal)

    def core(self, goal: Term, effort: int) -> Theorem | None:
        """Lower the goal and all that is known, and search in the core."""
        self.search.session.tick()
        if known := next((each for each in self.theorems if each.claim is goal), None):
            return known
        key = ("core", goal, effort, self.theorems)
        if key not in self.search.answers:
            self.search.answers[key] = self._through_the_core(goal, effort)
        return self.search.answers[key]

    def _lowering(self, formula: Term) -> Lowered | None:
        try:
            return lowered(formula, self.finite is not None)
        except MISFITS:
            return None

    def _through_the_core(self, goal: Term, effort: int) -> Theorem | None:
        if (wanted := self._lowering(goal)) is None:
            return None
        sources: dict[Term, Theorem | None] = dict.fromkeys(wanted.facts)
        definitions = []
        for theorem in self.theorems:
            if part := self._lowering(theorem.claim):
                for formula in [*part.facts, *conjuncts(part.formula)]:
                    sources.setdefault(formula, theorem)
                definitions += [part.formula] if theorem.claim in self.search.definitions else []
        proof = _at_a_glance(wanted.formula, sources)
        if proof is None and effort:
            driver = self._driver(wanted.formula, list(sources), definitions)
            proof = driver.prove(wanted.formula, ROUNDS[:effort]) if driver.may_hold(wanted.formula) else None
        if proof is None:
            return None
        used = dict.fromkeys(source for formula, source in sources.items() if source and formula in proof.hypotheses)
        lifted = lift(goal, proof, *filter(None, [self.finite]), *used)
        return lifted if lifted.claim is goal else self.using(lifted, max(effort, 2))

    def _driver(self, goal: Term, known: list[Term], definitions: list[Term]) -> Driver:
        definitions = [clause for clause in definitions if clause in known]
        try:
            check_definitions(definitions)
        except DefinitionError:
            definitions = []
        statement = Statement(goal, tuple(each for each in known if each not in definitions), tuple(definitions))
        outer = self.search.session
        if statement not in self.search.drivers:
            session = Session(outer.deadline, outer.lemmas, outer.shallow, used=outer.used, methods=outer.methods)
            session.variables = outer.variables  # the statement may hold new names of the outer search's
            self.search.drivers[statement] = Driver(statement, session, given=known)
        driver = self.search.drivers[statement]
        driver.session.deadline = outer.deadline
        return driver


def _at_a_glance(goal: Term, known: Iterable[Term]) -> Theorem | None:
    """Only what shares a name with the goal, or with what does, is shown to the solver."""
    if normal(goal) is TRUE:
        return deduce(goal, [])
    known = list(known)
    names = goal.free.union(*[each.free for each in known if not each.free.isdisjoint(goal.free)])
    near = [assume(each) for each in known if not each.free.isdisjoint(names) or not each.free]
    return deduce(goal, near, effort=_GLANCE_EFFORT)
