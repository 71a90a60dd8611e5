"""The search from the givens of a wide statement and the steps so far."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cached_property, partial

from regretproof.language.plain.prooffile import Facts
from regretproof.logic.statement import Statement, Subgoal
from regretproof.logic.terms import ONE, TRUE, Term, conjuncts, quantifiers, subterms, within
from regretproof.prover.kernel.domain import defined
from regretproof.prover.kernel.rules import Theorem
from regretproof.prover.kernel.wide.definitions import is_draw, wide_head
from regretproof.prover.kernel.wide.rules import wide_givens
from regretproof.prover.search.driver import Rounds
from regretproof.prover.search.engine.session import Session
from regretproof.prover.search.hints import Hinted
from regretproof.prover.search.views import is_plain
from regretproof.prover.stored.replay import supposed
from regretproof.prover.wide.clauses import part_of
from regretproof.prover.wide.files.derived import drawn, joined
from regretproof.prover.wide.files.hints import HintedPlace
from regretproof.prover.wide.files.lowered import LoweredSearch
from regretproof.prover.wide.files.pathwise import PathwiseSearch, may_need_a_law
from regretproof.prover.wide.goals import prove
from regretproof.prover.wide.growth.eventually import within_share
from regretproof.prover.wide.knowledge import MISFITS, Knowledge, WideSearch
from regretproof.prover.wide.theories.rounds.averaging import by_linearity

_NO_HINTS = Hinted()
_FIRST_SHARE = 0.7  # of the time left, for a way to a proof that is not the last
_LINEAR_SHARE = 0.3
_ROUTINE = 2  # rounds of the core's search
_RELATIONS = ("=", "<=", "<", ">=", ">")


class WideDriver:
    def __init__(self, statement: Statement, outermost: Statement, session: Session) -> None:
        """Plainness and what is presumed to exist belong to the `outermost` statement. A supposition adds neither."""
        self.statement, self.session = statement, session
        suppositions = statement.hypotheses[len(outermost.hypotheses) :]
        given = [*wide_givens(outermost), *suppositions, *map(defined, suppositions)]
        self.assumed = tuple(dict.fromkeys(formula for formula in given if formula is not TRUE))
        self.known = [supposed(formula) for formula in self.assumed]
        self._givens = tuple(self.known)
        self._search = WideSearch(session, prove, frozenset(statement.definitions))
        self._pathwise = PathwiseSearch(statement, self._givens, self.known)
        self._focus: tuple[Theorem, ...] | None = None

    @property
    def knowledge(self) -> Knowledge:
        return Knowledge(self._search, ()).knowing(self.known)

    @cached_property
    def _lowered(self) -> LoweredSearch:
        return LoweredSearch(self.statement, self._givens, self.session)

    @contextmanager
    def focused_on(self, theorems: Iterable[Theorem]) -> Iterator[None]:
        outer, self._focus = self._focus, tuple(theorems)
        try:
            yield
        finally:
            self._focus = outer

    def prove(self, formula: Term, rounds: Rounds) -> Theorem | None:
        return self.knowledge.core(formula, 0) or self.by_hints(formula, len(rounds), _NO_HINTS, [])

    def place(self, knowledge: Knowledge, strategy: Hinted, effort: int, stuck: list[Subgoal]) -> HintedPlace:
        return HintedPlace(knowledge, strategy, effort, stuck, self._pathwise, self._focus or ())

    def by_hints(self, formula: Term, effort: int, strategy: Hinted, stuck: list[Subgoal]) -> Theorem | None:
        """By the theories and by the core's own search. The one that suits the formula goes first."""
        whole = self.knowledge
        views = [whole]
        if self._focus is not None:  # the facts that the step names, with the declarations, signs and ranges
            views.insert(0, whole.only([*[fact for fact in self.known if _is_background(fact.claim)], *self._focus]))
        place = partial(self.place, strategy=strategy)
        ways = [partial(place(view, effort=effort, stuck=stuck).prove, formula, strategy.hints) for view in views]
        in_the_core = partial(self._lowered.prove, whole, formula, effort, strategy, self._focus)
        # The laws alone often settle a step at once, and a view that lacks a fact would keep the core busy for long.
        glances = [partial(place(view, effort=0, stuck=[]).prove, formula, strategy.hints) for view in views]
        if any(part.op == "E" for part in subterms(formula)) and not strategy.lemmas:
            with within_share(self.session, _LINEAR_SHARE):
                if proof := self._by_linearity(formula, strategy):
                    return proof
        if may_need_a_law(formula):
            *first, last = [*glances, *ways, in_the_core]
        else:  # the core's own search is slow to start, and slower at a random formula
            *first, last = [*ways[:-1], in_the_core, ways[-1]] if formula.wide else [in_the_core, *ways]
        if not strategy.lemmas and self._focus:
            first.insert(0, partial(place(whole, effort=effort, stuck=[]).by_inclusion, formula, self._focus))
        if formula.random:
            first.insert(0, partial(self._pathwise.prove, whole, formula, effort, self._focus, strategy))
        for way in first:
            with within_share(self.session, _FIRST_SHARE):
                if proof := way():
                    return proof
        return last()

    def _by_linearity(self, formula: Term, strategy: Hinted) -> Theorem | None:
        """From the facts that it names, or else its own definitions. The theories would first unfold every name."""
        if not all(isinstance(hint, Facts) for hint in strategy.hints):
            return None
        own = [clause for clause in self.statement.definitions if wide_head(clause).name in formula.free]
        plain = [fact for fact in self.known if not fact.claim.wide and is_plain(fact.claim)]
        named = self._focus or [fact for fact in self._givens if fact.claim in own]
        few = self.knowledge.only([*plain, *named])
        with suppress(*MISFITS):
            if self._focus and few.finite and (proof := by_linearity(few, formula, _ROUTINE)):
                return proof
        return few.core(formula, _ROUTINE)

    def prove_defined(self, formula: Term, rounds: Rounds) -> Theorem | Term:
        """That the formula is defined, or else the first condition for that which was not shown."""
        proofs = []
        for condition in conjuncts(defined(formula)):
            if (proof := self._stated(condition) or self.prove(condition, rounds)) is None:
                return condition
            self._keep([proof])
            proofs.append(proof)
        domain = joined(self.knowledge, defined(formula), proofs)
        if domain is None:
            return defined(formula)
        self.learn_domain(domain)
        return domain

    def learn_domain(self, domain: Theorem) -> None:
        """Keep each condition of a proof of definedness, and make any draw that they allow."""
        self._keep([part_of(domain, condition) for condition in conjuncts(domain.claim) if not domain.claim.random])
        self._keep([domain] if domain.claim.random else [])
        for clause in filter(is_draw, self.statement.definitions):
            if domain.claim is defined(clause):
                self._keep([drawn(clause, domain), *filter(None, [self._range_of_the_draw(clause)])])

    def _range_of_the_draw(self, clause: Term) -> Theorem | None:
        """It is given only if there is an arm, and under that condition the core makes little use of it."""
        ranges, draw = quantifiers(clause)
        action, chances, _ = draw.args
        in_range = within(action, ONE, chances.dimension or ONE)
        implications = [fact for fact in self._givens if quantifiers(fact.claim)[1].op == "implies"]
        *_, given = [fact for fact in implications if quantifiers(fact.claim)[1].args[1] is in_range]

        def in_one_round(inside: Knowledge, arm: Term) -> Theorem | None:
            guarded = inside.using(inside.instance(given, arm.args[0]), 0) if ranges else given
            return guarded and inside.using(guarded, _ROUTINE)

        constants = [fact for fact in self.known if not fact.claim.wide]
        return self.knowledge.only(constants).for_each(ranges, action, in_one_round)

    def _stated(self, condition: Term) -> Theorem | None:
        for fact in self.known:
            if fact.claim is condition or (not fact.claim.random and condition in conjuncts(fact.claim)):
                return part_of(fact, condition)
        return None

    def _keep(self, theorems: Sequence[Theorem]) -> None:
        stated = {TRUE, *[part for fact in self.known for part in (fact.claim, *conjuncts(fact.claim))]}
        self.known += [theorem for theorem in theorems if theorem.claim not in stated]


def _is_background(formula: Term) -> bool:
    """A declaration, that something exists, or a sign or a range."""
    if not formula.wide:
        return is_plain(formula)
    body = quantifiers(formula)[1]
    if body.op in ("and", "surely"):
        return any(map(_is_background, body.args))
    if body.op in ("implies", "all"):
        return _is_background(body.args[-1])
    if body.op in _RELATIONS:
        return all(side.name or not side.wide for side in body.args)
    return body.op != "or"
