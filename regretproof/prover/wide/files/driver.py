"""The search from the givens of a wide statement and the steps so far."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager

from regretproof.logic.statement import Statement
from regretproof.logic.terms import TRUE, Term, conjuncts, quantifiers
from regretproof.prover.kernel.domain import defined
from regretproof.prover.kernel.rules import Theorem
from regretproof.prover.kernel.wide.definitions import is_draw
from regretproof.prover.kernel.wide.rules import wide_givens
from regretproof.prover.search.driver import Rounds
from regretproof.prover.search.engine.session import Session
from regretproof.prover.search.views import is_plain
from regretproof.prover.stored.replay import supposed
from regretproof.prover.wide.files.derived import drawn, joined, part_of
from regretproof.prover.wide.goals import prove
from regretproof.prover.wide.knowledge import Knowledge, WideSearch

_RELATIONS = ("=", "<=", "<", ">=", ">")


class WideDriver:
    def __init__(self, statement: Statement, outermost: Statement, session: Session) -> None:
        """Plainness and what is presumed to exist belong to the `outermost` statement. A supposition adds neither."""
        self.statement, self.session = statement, session
        suppositions = statement.hypotheses[len(outermost.hypotheses) :]
        given = [*wide_givens(outermost), *suppositions, *map(defined, suppositions)]
        self.assumed = tuple(dict.fromkeys(formula for formula in given if formula is not TRUE))
        self.known = [supposed(formula) for formula in self.assumed]
        self._search = WideSearch(session, prove, frozenset(statement.definitions))
        self._focus: tuple[Theorem, ...] | None = None

    @property
    def knowledge(self) -> Knowledge:
        return Knowledge(self._search, ()).knowing(self.known)

    @property
    def views(self) -> list[Knowledge]:
        """The facts that a step names, with the declarations, signs and ranges. Then all that is known."""
        whole = self.knowledge
        if self._focus is None:
            return [whole]
        return [whole.only([*[fact for fact in self.known if _is_background(fact.claim)], *self._focus]), whole]

    @contextmanager
    def focused_on(self, theorems: Iterable[Theorem]) -> Iterator[None]:
        outer, self._focus = self._focus, tuple(theorems)
        try:
            yield
        finally:
            self._focus = outer

    def prove(self, formula: Term, rounds: Rounds) -> Theorem | None:
        return self.knowledge.prove(formula, len(rounds))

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
                self._keep([drawn(clause, domain)])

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
    return body.op not in _RELATIONS or all(side.name or not side.wide for side in body.args)
