"""What checking a `.proof` file found."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

from regretproof.logic.statement import Point, Status, Verdict

if TYPE_CHECKING:
    from regretproof.language.plain.prooffile import Line


@dataclass(frozen=True)
class StepResult:
    line: Line  # a `define` (is it well defined?), a `have` or the `show`
    verdict: Verdict


@dataclass(frozen=True)
class ProofResult:
    # About the claim: a false step under a claim that stands unrefuted gives `unknown`.
    status: Status | Literal["conditional"]
    steps: tuple[StepResult, ...] = ()
    message: str = ""  # unless proved: the file, line and reason of the first failure
    counterexample: Point | None = None  # for `refuted` and `undefined`
    lemmas: tuple[str, ...] = ()  # the theorems that its steps use
    cited: tuple[str, ...] = ()  # the outside facts it rests on, its lemmas' included
    seconds: float = 0.0
