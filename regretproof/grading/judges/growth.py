"""Is one term of the order of another? Yes is proved with a constant. No is a point, or a family of points, along which
the kernel has confirmed the limit that SymPy proposed."""

from __future__ import annotations

from dataclasses import dataclass, field

from regretproof.grading.judges.asking import ask
from regretproof.grading.questions import Formula
from regretproof.logic.points import shown
from regretproof.logic.statement import Statement
from regretproof.logic.terms import Term, app
from regretproof.prover.derivation.orders import in_the_manner_of
from regretproof.prover.kernel.wide.growth import growth_claim


@dataclass(frozen=True)
class Growth:
    holds: bool | None  # None if it was not decided
    proved: str = ""  # the inequality, with its constant
    point: dict[str, str] = field(default_factory=dict)  # each value of a family is a term in one letter
    is_family: bool = False

    @property
    def place(self) -> str:
        return "Along these points" if self.is_family else "Here"


def order_asked(task: Formula) -> str:
    return growth_claim(Statement(task.growth, task.setting.given)).order if task.growth else "O"


def growth(task: Formula, top: Term, bottom: Term, order: str = "O") -> Growth:
    """With the `as` and `fixing` of the question."""
    relation = app("=", top, app(order, bottom))
    claim = in_the_manner_of(task.growth or relation, relation)
    verdict = ask(task.setting, claim, task.setting.given)
    if verdict.status != "refuted":
        return Growth(True if verdict.status == "proved" else None, verdict.message)
    if verdict.counterexample is not None:
        return Growth(False, point=shown(verdict.counterexample))
    return Growth(False, point=dict(line.split(" = ", 1) for line in verdict.instance), is_family=True)
