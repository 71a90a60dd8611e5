"""Where the check of a file gets its proofs."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence

from regretproof.logic.statement import Point, Statement, Verdict
from regretproof.logic.terms import Term
from regretproof.prover import attempt
from regretproof.prover.kernel.rules import Theorem
from regretproof.prover.search.driver import Driver, Rounds, Strategy
from regretproof.prover.search.engine.lemmas import Lemma
from regretproof.prover.search.engine.session import Session


class StepProver:
    def __init__(self, automatic: Callable[[], Iterable[Lemma]]) -> None:
        self._automatic = automatic

    def driver(self, statement: Statement, deadline: float) -> Driver:
        return Driver(statement, Session(deadline, self._automatic))

    def can_be_met(self, driver: Driver, given: Point | None = None) -> bool:
        return given is not None or attempt.can_be_met(driver)

    def prove_defined(self, driver: Driver, formula: Term, rounds: Rounds) -> Theorem | Term:
        return driver.prove_defined(formula, rounds)

    def settle(
        self,
        driver: Driver,
        formula: Term,
        turns: Sequence[attempt.Turn],
        strategy: Strategy,
        earlier: Sequence[Theorem],
    ) -> tuple[Verdict, list[Theorem]]:
        return attempt.settle(driver, formula, turns, strategy, earlier)
