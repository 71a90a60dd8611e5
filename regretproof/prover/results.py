"""What checking a `.proof` file found."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

from regretproof.logic.statement import Point, Status, Verdict

if TYPE_CHECKING:
    from regretproof.language.plain.prooffile import Line


@dataclass(frozen=True)
class StepResult:
    line: Line  # a `define` or a `suppose` (is it defined?), a `have` or a `show`; or the line that spoils a lemma
    verdict: Verdict
    rests_on: tuple[int, ...] = ()  # the failed lines from which it follows. Its verdict is then `unknown`
    lemma: str = ""  # the lemma of the file in which it stands

    @property
    def is_claim(self) -> bool:
        return self.line.kind == "show" and not self.lemma

    @property
    def has_failed(self) -> bool:
        """By a fault of its own."""
        return self.verdict.status != "proved" and not self.rests_on

    @property
    def outside_lemmas(self) -> tuple[str, ...]:
        """The theorems that its proof uses, other than the lemmas of its file."""
        return tuple(name for name in self.verdict.lemmas if name not in self.line.own_lemmas)


@dataclass(frozen=True)
class ProofResult:
    # About the claim: a false step under a claim that stands unrefuted gives `unknown`.
    status: Status | Literal["conditional"]
    steps: tuple[StepResult, ...] = ()  # those of the file's lemmas come first
    message: str = ""  # unless proved: the file, line and reason of the first failure
    counterexample: Point | None = None  # for `refuted` and `undefined`
    lemmas: tuple[str, ...] = ()  # the outside theorems that its steps use
    cited: tuple[str, ...] = ()  # the outside facts it rests on, its lemmas' included
    seconds: float = 0.0
    instance: tuple[str, ...] = ()  # in words, the functions, sets and outcomes that go with the counterexample
