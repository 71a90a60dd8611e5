"""A derivation as it was read, and as it was judged."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

from regretproof.language.latex.hedges import Hedges
from regretproof.logic.printer import plain
from regretproof.logic.ranges import shifted_by, with_plain_shifts
from regretproof.logic.statement import Point, Statement, Status, Verdict
from regretproof.logic.terms import INEQUALITIES, Term, app, conjunction, implies
from regretproof.prover.repairs.records import Repair

# A definition names a new symbol, and a choice fixes a parameter. An assumption is a step only if it is given.
Kind = Literal["claim", "definition", "choice", "assumption"]
BAD = ("refuted", "undefined")


@dataclass(frozen=True)
class WrittenInduction:
    statement: Term  # for each value of the letter
    goes_up: bool  # from k to k + 1, and not from k - 1 to k
    lines: tuple[Term, ...] = ()  # of its step, as they are written

    @property
    def letter(self) -> Term:
        return self.statement.index

    def _at(self, shift: int) -> Term:
        return with_plain_shifts(self.statement.body.replacing(self.letter, shifted_by(self.letter, shift)))

    @property
    def hypothesis(self) -> Term:
        return self._at(0 if self.goes_up else -1)

    @property
    def target(self) -> Term:
        return self._at(1 if self.goes_up else 0)

    def in_its_step(self, claim: Term, cases: Sequence[Term] = ()) -> Term:
        first, last = self.statement.ends
        ends = (first, shifted_by(last, -1)) if self.goes_up else (shifted_by(first, 1), last)
        supposed = dict.fromkeys([self.hypothesis, *map(with_plain_shifts, cases)])
        return app("forall", self.letter, *ends, implies(conjunction(supposed), claim))

    def at_one_value(self, formula: Term) -> Term:
        """A line of its step with the letter free, and its range supposed."""
        if formula.op != "forall" or formula.index is not self.letter or formula is self.statement:
            return formula
        bounds = [app(">=", self.letter, formula.first), app("<=", self.letter, formula.last)]
        return implies(conjunction(bounds), formula.body)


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
    narrowings: tuple[Term, ...] = ()  # the step where the entries that it names exist; it holds if one of these does
    hedges: Hedges | None = None  # unless it has a doubt that no evidence of a slip can outweigh
    needs_a_repair: bool = False  # by its shape it may be a condition, or be misread
    unexplained: frozenset[str] = frozenset()  # its letters that had no meaning where it stands
    guesses: frozenset[str] = frozenset()  # about its notation, on which the reading rests
    runs_on: bool = False  # the words since the step before are plain
    assumptions: tuple[Term, ...] = ()  # what the text supposes at this point
    outside: Term | None = None  # where else it may be meant, if the text has left the case that it supposed
    has_own_letter: bool = False  # a definition with a free letter, which is meant where it has a value
    in_passing: bool = False  # "since $x \in [0, 1]$" in a sentence: checked, and listed only if it fails
    worded: bool = False  # "$a$ is at most $b$": a step if it is proved, and otherwise a remark that is not
    is_supposed: bool = False  # it cannot be read, and the words make it a supposition
    is_guess: bool = False  # the words may well state no such relation, so it counts only if it is proved
    equation: Term | None = None  # a definition as written; its `formula` only says that the right side is defined
    induction: WrittenInduction | None = None  # that it belongs to. As a guess, it is a conclusion that is not written
    order: int = 0  # where its sign stands among the tokens of the text
    end_line: int | None = None  # where its right side ends, if it was read
    supposed_from: int | None = None  # it may be a supposition, and if so is in force from this `order` on


@dataclass(frozen=True, eq=False)
class Chain:
    """`a <= b = c`, or a statement on its own."""

    steps: tuple[Step, ...]
    conclusion: Term | None = None  # between the two ends; None if the signs do not compose or a step is unread
    mixed: bool = False  # it has both <= and >=
    announced: bool = False  # "we will show ...", which concludes nothing
    backward: bool = False  # it rests on later steps, and is tried again after them

    def doubted(self, doubt: str, is_of_words: bool = False) -> Chain:
        """Evidence of a slip can still outweigh a doubt that `is_of_words` which were not understood."""
        steps = (replace(s, doubt=s.doubt or doubt, hedges=s.hedges if is_of_words else None) for s in self.steps)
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
    remarks: tuple[Chain, ...] = ()  # footnotes, reasons in the margin and the like, and what could not be read at all
    has_unread_words: bool = False

    @property
    def steps(self) -> list[Step]:
        return [step for chain in self.chains for step in chain.steps]


@dataclass(frozen=True)
class JudgedStep:
    step: Step
    verdict: Verdict
    formula: Term | None  # the step as it is shown, under its assumptions if it needs them
    doubted: Verdict | None = None  # how it fails as read, if it is `unknown` only because it may be meant otherwise
    repair: Repair | None = None  # the small change after which a false step is proved
    doubted_repair: Repair | None = None  # the same, for one that only fails as read

    def in_doubt(self, doubt: str) -> JudgedStep:
        """A failure that the text may not be guilty of is left open."""
        if self.status not in BAD or not doubt:
            return self
        verdict = Verdict("unknown", message=f"as read it fails ({self.message}), but {doubt}")
        return replace(self, verdict=verdict, doubted=self.verdict, repair=None, doubted_repair=self.repair)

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
    remarks: tuple[JudgedStep, ...] = ()  # side remarks, and unread passages (with no formula); they have no number
    assumptions: tuple[JudgedStep, ...] = ()  # what the text supposes beyond the givens

    @property
    def first_bad_step(self) -> int | None:
        """The number, from 1, of the first step that is refuted or undefined."""
        return next((n for n, step in enumerate(self.steps, 1) if step.status in BAD), None)

    @property
    def counterexample(self) -> Point | None:
        return self.steps[self.first_bad_step - 1].counterexample if self.first_bad_step else None
