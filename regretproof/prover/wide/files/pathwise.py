"""The core's own search for what holds outcome by outcome, in a copy of the file in which no name is random.

The lowering gives each random name the outcome as a further index, which hides signs, totals and recurrences from the
core. Here a step about one play of the game is as easy as in a file without chance.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import nullcontext, suppress

from regretproof.language.plain.prooffile import Cases, Hint
from regretproof.logic.statement import Statement
from regretproof.logic.terms import TRUE, Lambda, Term, conjuncts, subterms
from regretproof.logic.wide_operators import WIDE_OPERATORS
from regretproof.prover.kernel.rules import Theorem, assume
from regretproof.prover.search.driver import ROUNDS, Driver
from regretproof.prover.search.engine.session import Session
from regretproof.prover.search.hints import Hinted
from regretproof.prover.wide.clauses import part_of
from regretproof.prover.wide.files.lowered import well_formed
from regretproof.prover.wide.knowledge import MISFITS, Knowledge
from regretproof.prover.wide.theories.chance.shadows import Shadows
from regretproof.prover.wide.theories.chance.steps import out_of_the_shadows
from regretproof.prover.wide.theories.rounds.clauses import clauses_of, stated

_NO_HINTS = Hinted()
_Sources = dict[Term, Theorem]  # for each formula of the core, the theorem whose shadow it is


def may_need_a_law(formula: Term) -> bool:
    """What only has random names is arithmetic at one outcome."""
    return any(part.op in WIDE_OPERATORS for part in subterms(formula))


class PathwiseSearch:
    def __init__(self, statement: Statement, givens: Sequence[Theorem], known: Sequence[Theorem]) -> None:
        """`known` is the driver's own list of the givens and the results, which grows."""
        self._statement, self._givens, self._known = statement, givens, known
        self._shadows = Shadows()
        self._parts: dict[Theorem, _Sources] = {}
        # By the conditions under which a part of a step stands, since what is shown there may rest on them.
        self._drivers: dict[tuple[Theorem, ...], tuple[Driver, _Sources]] = {}

    def widened(self, knowledge: Knowledge) -> Knowledge:
        """With all that the driver knows."""
        return knowledge.knowing(self._known)

    def prove(
        self,
        knowledge: Knowledge,
        goal: Term,
        effort: int,
        focus: Sequence[Theorem] | None = None,
        strategy: Hinted = _NO_HINTS,
    ) -> Theorem | None:
        """From all that the driver knows, and from what the knowledge adds."""
        if not effort or may_need_a_law(goal) or (hinted := self._in_the_core(strategy)) is None:
            return None
        own = [theorem for theorem in knowledge.theorems if theorem not in self._known]
        driver, sources = self._driver(knowledge, tuple(each for each in own if each.rule == "hypothesis"))
        for formula, source in self._shadows_of(knowledge, [*self._known, *own]).items():
            if formula not in sources:
                sources[formula] = source
                driver.known.append(assume(formula))
        facts = {fact.claim: fact for fact in driver.known}
        named = [facts[formula] for formula in self._shadows_of(knowledge, focus or ()) if formula in facts]
        with suppress(*MISFITS), driver.focused_on(named) if named else nullcontext():
            proof = driver.prove(self._shadows.of(goal), ROUNDS[:effort], hinted)
            return proof and out_of_the_shadows(knowledge, proof, goal, sources, self._shadows)
        return None

    def _driver(self, knowledge: Knowledge, conditions: tuple[Theorem, ...]) -> tuple[Driver, _Sources]:
        outer = knowledge.search.session
        if conditions not in self._drivers:
            given = self._shadows_of(knowledge, [*self._givens, *conditions])
            clauses = [each for each in self._givens if each.claim in self._statement.definitions]
            definitions = well_formed(list(self._shadows_of(knowledge, clauses)))
            statement = Statement(TRUE, tuple(formula for formula in given if formula not in definitions), definitions)
            session = Session(outer.deadline, outer.lemmas, used=outer.used, methods=outer.methods)
            session.variables = outer.variables  # a condition may hold new names of the outer search's
            self._drivers[conditions] = Driver(statement, session, given=list(given)), given
        self._drivers[conditions][0].session.deadline = outer.deadline
        return self._drivers[conditions]

    def _shadows_of(self, knowledge: Knowledge, theorems: Sequence[Theorem]) -> _Sources:
        """Of all that the theorems say of one outcome."""
        for theorem in theorems:
            if theorem not in self._parts:
                parts = _without_laws(knowledge, theorem)
                self._parts[theorem] = {self._shadows.of(part.claim): part for part in parts}
        return {formula: part for theorem in theorems for formula, part in self._parts[theorem].items()}

    def _in_the_core(self, strategy: Hinted) -> Hinted | None:
        """The same hints about the shadows. None if one of them is about a law."""

        def shadow(value: Term | Lambda) -> Term | Lambda:
            if isinstance(value, Lambda):
                return Lambda(value.indices, self._shadows.of(value.body))
            return self._shadows.of(value)

        def hint(each: Hint) -> Hint:
            return Cases(tuple(map(self._shadows.of, each.conditions))) if isinstance(each, Cases) else each

        if not strategy.hints:
            return _NO_HINTS
        if strategy.granted or any(lemma.claim.wide for lemma, _ in strategy.lemmas.values()):
            return None
        with suppress(*MISFITS):
            lemmas = {
                use: (lemma, {name: shadow(value) for name, value in values.items()})
                for use, (lemma, values) in strategy.lemmas.items()
            }
            return Hinted(tuple(map(hint, strategy.hints)), lemmas)
        return None


def _without_laws(knowledge: Knowledge, theorem: Theorem) -> Iterator[Theorem]:
    """Its parts that are about one outcome, such as the range in `known(X[t], t) and 0 <= X[t] <= 1 for t in 1..n`."""
    if not may_need_a_law(theorem.claim):
        yield theorem
        return
    for formula in conjuncts(theorem.claim):
        part = part_of(theorem, formula)
        if not may_need_a_law(formula):
            yield part
            continue
        for clause in clauses_of(part):
            if not any(map(may_need_a_law, (clause.body, *clause.guards))):
                with suppress(*MISFITS):
                    yield from filter(None, [stated(knowledge.only([]), clause)])
