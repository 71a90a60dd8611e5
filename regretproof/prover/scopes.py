"""What is known at a line of a `.proof` file: outside every block, or inside a supposition.

A block is checked as a statement of its own, with the supposition among its hypotheses. The kernel then discharges it.
A failed step is granted as a hypothesis, so the kernel's own record tells which later theorems rest on it.

A random supposition is no hypothesis, since it says nothing inside an expectation. It opens no scope: each step under
it is proved as an implication, outcome by outcome. Nor does one that fixes a member of a set, which may be random too.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

from regretproof.language.plain.prooffile import Line
from regretproof.logic.statement import Statement
from regretproof.logic.terms import Term, app, quantified
from regretproof.prover.kernel.rules import Theorem, apply, assume, discharge, generalise, specialise
from regretproof.prover.kernel.wide.rules import detach, for_every, law, suppose, withdraw
from regretproof.prover.proving import StepDriver
from regretproof.prover.search.views import is_plain
from regretproof.prover.stored.replay import supposed


@dataclass(frozen=True)
class Opening:
    """How a block is entered."""

    outer: BlockScope
    supposition: Line
    domain: Theorem  # that the supposition is defined, in the outer scope

    def formula_outside(self, formula: Term) -> Term:
        line = self.supposition
        return quantified([line.round], formula) if line.round else app("implies", line.written, formula)

    def outside(self, theorem: Theorem) -> Theorem:
        line = self.supposition
        if theorem.wide or self.domain.wide or line.written.wide:
            closed = withdraw(line.written, theorem)
            closed = for_every(*line.round, closed) if line.round else closed
            return detach(withdraw(self.domain.claim, closed), self.domain)
        closed = generalise(*line.round, theorem) if line.round else discharge(line.written, theorem)
        return apply(discharge(self.domain.claim, closed), self.domain)

    def inside(self, theorem: Theorem) -> Theorem:
        line = self.supposition
        if theorem.wide:
            theorem = detach(law("instance", theorem.claim, line.round[0]), theorem) if line.round else theorem
            return detach(theorem, suppose(line.written))
        return apply(specialise(theorem, line.round[0]) if line.round else theorem, assume(line.written))


class BlockScope:
    def __init__(
        self, new_driver: Callable[[Statement, float], StepDriver], statement: Statement, opening: Opening | None = None
    ) -> None:
        self.statement, self.opening, self._new_driver = statement, opening, new_driver
        self._facts: dict[Theorem, None] = {}  # in the order in which they were learnt
        self._labelled: list[tuple[str, Theorem]] = []
        self._drivers: dict[bool, tuple[StepDriver, int]] = {}  # each with how many theorems it started with
        self.granted: dict[Term, tuple[int, ...]] = {}  # for each formula, the failed lines; all scopes share it
        self.absurdity: Theorem | None = None  # `false`, if this case cannot arise

    @cached_property
    def _givens(self) -> frozenset[Term]:
        return frozenset(self._driver(hopeful=False).assumed)

    def stated(self, line: Line) -> Term:
        """What a line says here. Its suppositions that opened no scope stay in the formula."""
        if line.round and len(line.suppositions) == len(self.openings):
            return line.written
        return line.inside(len(self.openings))

    def supposing(self, line: Line, domain: Theorem) -> BlockScope:
        statement = replace(self.statement, hypotheses=(*self.statement.hypotheses, line.written))
        inner = BlockScope(self._new_driver, statement, Opening(self, line, domain))
        self._gather()
        inner._facts, inner._labelled = dict(self._facts), list(self._labelled)
        inner.granted, inner.absurdity = self.granted, self.absurdity
        return inner

    def driver(self, deadline: float, *, hopeful: bool = False) -> StepDriver:
        """A driver that knows what is proved here. A hopeful one also knows what is granted, and what rests on that."""
        driver = self._driver(hopeful)
        self._gather()
        known = set(driver.known)
        driver.known += [fact for fact in self._facts if fact not in known and (hopeful or self.is_firm(fact))]
        if hopeful:
            driver.assumed = tuple(dict.fromkeys([*driver.assumed, *self.granted]))
        driver.session.deadline = deadline
        return driver

    def _driver(self, hopeful: bool) -> StepDriver:
        if hopeful not in self._drivers:
            new = self._new_driver(self.statement, 0)
            self._drivers[hopeful] = new, len(new.known)
        return self._drivers[hopeful][0]

    def _gather(self) -> None:
        """A driver keeps the conditions of definedness that it has proved, and the others may use them too."""
        for driver, start in self._drivers.values():
            self._facts |= dict.fromkeys(driver.known[start:])

    def is_firm(self, theorem: Theorem) -> bool:
        return theorem.hypotheses <= self._givens

    def rests_on(self, *theorems: Theorem) -> tuple[int, ...]:
        """The failed lines without which the theorems are not known."""
        granted = frozenset[Term]().union(*[theorem.hypotheses for theorem in theorems]) - self._givens
        return tuple(sorted({number for formula in granted for number in self.granted[formula]}))

    def name(self, label: str, theorem: Theorem) -> None:
        if label:
            self._labelled.append((label, theorem))

    def named(self, labels: set[str], *, hopeful: bool) -> list[Theorem]:
        """The facts with these labels, and the suppositions in force."""
        found = [fact for label, fact in self._labelled if label in labels and (hopeful or self.is_firm(fact))]
        return [*found, *[supposed(opening.supposition.written) for opening in self.openings]]

    @property
    def openings(self) -> list[Opening]:
        return [*self.opening.outer.openings, self.opening] if self.opening else []

    def learn(self, theorem: Theorem, label: str = "") -> list[Theorem]:
        """Here as it stands, and in each outer scope as an implication. Gives those implications."""
        self._add(theorem, label)
        if self.opening is None:
            return []
        outside = self.opening.outside(theorem)
        # A sign is often needed at other rounds too.
        if self.opening.supposition.round and not outside.claim.wide and is_plain(outside.claim):
            self._add(outside, label)
        return [outside, *self.opening.outer.learn(outside, label)]

    def grant(self, formula: Term, lines: tuple[int, ...], label: str = "") -> Theorem:
        """Go on as if the formula held here, which it would if those lines did."""
        if self.opening:
            theorem = self.opening.inside(self.opening.outer.grant(self.opening.formula_outside(formula), lines, label))
        else:
            theorem = supposed(formula)
            self.granted.setdefault(formula, lines)
        self._add(theorem, label)
        return theorem

    def _add(self, theorem: Theorem, label: str) -> None:
        self._gather()
        self._facts[theorem] = None
        self.name(label, theorem)
