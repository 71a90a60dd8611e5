"""A derivation as it was read, and as it was judged."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

from regretproof.logic.printer import plain
from regretproof.logic.statement import Point, Statement, Status, Verdict
from regretproof.logic.terms import INEQUALITIES, Term, app

# A definition names a new symbol, and a choice fixes a parameter. An assumption is a step only if it is given.
Kind = Literal["claim", "definition", "choice", "assumption"]
BAD = ("refuted", "undefined")


@dataclass(frozen=True, eq=False)
class Step:
    """One relation sign. The student's own symbols are already replaced by what they stand for."""

    line: int
    column: int
    source: str  # the LaTeX, after macros and without decoration
    formula: Term | None  # None if it cannot be read
    kind: Kind = "claim"
    fault: str = ""  # why it cannot be read
    doubt: str = ""  # why a counterexample to `formula` would not show the student wrong
    fallbacks: tuple[Term, ...] = ()  # what else the text may mean; the step is false only if these are too
    assumptions: tuple[Term, ...] = ()  # what the text supposes at this point
    in_passing: bool = False  # "since $x \in [0, 1]$" in a sentence: checked, and listed only if it fails
    worded: bool = False  # "$a$ is at most $b$": used if it is proved, and otherwise taken to be misread
    equation: Term | None = None  # a definition as written; its `formula` only says that the right side is defined


@dataclass(frozen=True, eq=False)
class Chain:
    """`a <= b = c`, or a statement on its own."""

    steps: tuple[Step, ...]
    conclusion: Term | None = None  # between the two ends; None if the signs do not compose or a step is unread
    mixed: bool = False  # it has both <= and >=
    announced: bool = False  # "we will show ...", which concludes nothing
    backward: bool = False  # it rests on later steps, and is tried again after them

    def doubted(self, doubt: str) -> Chain:
        steps = [step if step.equation else replace(step, doubt=step.doubt or doubt) for step in self.steps]
        return replace(self, steps=tuple(steps))


def is_mixed(links: Sequence[Term]) -> bool:
    ops = {link.op for link in links}
    return bool(ops & {"<", "<="} and ops & {">", ">="})


def composed(links: Sequence[Term]) -> Term | None:
    """The relation that a chain claims between its two ends."""
    if len(links) == 1:
        return links[0]
    ops = {link.op for link in links}
    if is_mixed(links) or not ops <= INEQUALITIES | {"="}:
        return None
    return app(next(op for op in ("<", ">", "<=", ">=", "=") if op in ops), links[0].args[0], links[-1].args[1])


@dataclass(frozen=True)
class Derivation:
    problem: Statement
    chains: tuple[Chain, ...]
    ends_in_words: bool = False  # such as "now take logarithms"

    @property
    def steps(self) -> list[Step]:
        return [step for chain in self.chains for step in chain.steps]


@dataclass(frozen=True)
class JudgedStep:
    step: Step
    verdict: Verdict
    formula: Term | None  # the step as it is shown, under its assumptions if it needs them

    @property
    def status(self) -> Status:
        return self.verdict.status

    @property
    def line(self) -> int:
        return self.step.line

    @property
    def reading(self) -> str:
        """In the plain syntax. Empty if the step cannot be read."""
        return "" if self.formula is None else plain(self.formula)

    @property
    def counterexample(self) -> Point | None:
        return self.verdict.counterexample

    @property
    def message(self) -> str:
        return self.verdict.message


@dataclass(frozen=True)
class DerivationResult:
    status: Status | Literal["incomplete"]
    steps: tuple[JudgedStep, ...]
    goal: Term
    message: str = ""  # unless proved: the first failure, or why the goal is missed
    facts: tuple[tuple[Step, Term], ...] = ()  # each conclusion with its step, after those that it may use

    @property
    def first_bad_step(self) -> int | None:
        """The number, from 1, of the first step that is refuted or undefined."""
        return next((n for n, step in enumerate(self.steps, 1) if step.status in BAD), None)

    @property
    def counterexample(self) -> Point | None:
        return self.steps[self.first_bad_step - 1].counterexample if self.first_bad_step else None
