"""What a question asks. This is all that judging an answer may depend on: points and titles are kept apart."""

from __future__ import annotations

from dataclasses import dataclass

from regretproof.language.plain.declarations import Declarations
from regretproof.language.plain.parser import declarations_in
from regretproof.logic.terms import Term
from regretproof.prover.sizing.arguments import StepLimit


@dataclass(frozen=True)
class Setting:
    given: tuple[Term, ...] = ()
    ints: tuple[str, ...] = ()
    lemmas: tuple[tuple[str, str], ...] = ()  # the id and the `.proof` text of each
    timeout: float = 10.0  # for one step
    # If the question is wide: the texts of its hypotheses, which declare its names, and those of its other formulas.
    declaring: tuple[str, ...] = ()
    other_texts: tuple[str, ...] = ()

    @property
    def declared(self) -> Declarations:
        return declarations_in(self.declaring, self.other_texts)


@dataclass(frozen=True)
class Proof:
    setting: Setting
    goal: Term
    choose: tuple[str, ...] = ()  # the parameters left to the student
    using: tuple[str, ...] = ()  # the names that a choice may depend on
    require: tuple[Term, ...] = ()  # what a choice must be shown to meet
    milestones: tuple[Term, ...] = ()
    review_leaps: bool = True
    limit: StepLimit = StepLimit()
    solution: str = ""  # the instructor's, whose largest step may raise the limit
    granted: tuple[str, ...] = ()  # the keys of the steps that the teaching staff have called fine


@dataclass(frozen=True)
class Formula:
    """Judged against `answer`, or by whether it makes `objective` O(`order`). The student's copy has no `answer`."""

    setting: Setting
    name: str
    using: tuple[str, ...]
    require: tuple[Term, ...] = ()
    answer: Term | None = None
    accept: str = "equal"
    lower: bool = False  # the answer bounds from below, so looser means smaller
    bounds: Term | None = None  # what the answer is a bound on, if the hypotheses speak of it
    objective: Term | None = None
    order: Term | None = None
    # If `order` or `answer` is written as an order of growth: that claim, about the objective or the name.
    growth: Term | None = None
    further: tuple[str, ...] = ()  # more parameters, which are chosen together with `name`

    @property
    def names(self) -> tuple[str, ...]:
        return self.name, *self.further


@dataclass(frozen=True)
class PytestFile:
    """The instructor's tests of a learner. Of hidden ones, the students' copy has neither name nor files."""

    name: str = ""
    files: tuple[tuple[str, bytes], ...] = ()  # itself, a `conftest.py` beside it and the handout, by name
    shown: bool = False  # students have the file, so feedback may quote it


@dataclass(frozen=True)
class Learner:
    problem: str  # the name of one of ours, or of the file that `theorem` came from
    conform: bool = False
    seed: int = 0
    imports: tuple[str, ...] = ()  # the libraries that the code may import, besides NumPy and Python's own
    tests: tuple[PytestFile, ...] = ()
    module: str = ""  # the name by which the tests import the code
    theorem: str = ""  # the statement of the instructor's own


@dataclass(frozen=True)
class Refutation:
    """Asks for a point that meets the hypotheses and breaks the claim."""

    setting: Setting
    claim: Term


@dataclass(frozen=True)
class GameTask:
    """Asks for a game, of sizes that meet the hypotheses, on which the lecture's learner makes `force` true."""

    setting: Setting
    problem: str
    force: Term


@dataclass(frozen=True)
class Manual:
    """Only a person marks it."""


Task = Proof | Formula | Learner | Refutation | GameTask | Manual
