"""`regretproof.prove`: decide one claim."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from html import escape
from typing import Any

from regretproof.errors import InputError
from regretproof.logic.statement import Point, Statement, Status
from regretproof.prover.decide import decide, warm_up


@dataclass(frozen=True)
class Result:
    status: Status
    counterexample: Point | None
    message: str
    methods: tuple[str, ...]
    lemmas: tuple[str, ...]
    seconds: float
    statement: Statement

    def __str__(self) -> str:
        return "\n".join([f"{self.status}: {self.statement.claim}", *[f"  {line}" for line in self._details()]])

    def __bool__(self) -> bool:
        """So that `assert prove(...)` passes only on a proof."""
        return self.status == "proved"

    def _details(self) -> list[str]:
        from regretproof.prover.numeric.points import describe

        if self.status == "proved":
            return ["by " + ", ".join([*self.methods, *[f"the lemma {name}" for name in self.lemmas]])]
        return [f"at {describe(self.counterexample)}", self.message] if self.counterexample else [self.message]

    def as_json(self) -> dict[str, Any]:
        from regretproof.prover.numeric.points import to_json

        return {
            "status": self.status,
            "claim": str(self.statement.claim),
            "counterexample": None if self.counterexample is None else to_json(self.counterexample),
            "message": self.message,
            "methods": list(self.methods),
            "lemmas": list(self.lemmas),
            "seconds": self.seconds,
        }

    def _repr_html_(self) -> str:
        from regretproof.language.latex.typeset import mathml

        given = ", ".join(map(mathml, self.statement.hypotheses))
        lines = [f"<b>{self.status}</b>: {mathml(self.statement.claim)}", *[f"given {given}"] * bool(given)]
        return f"<div>{'<br>'.join([*lines, *map(escape, self._details())])}</div>"


def prove(claim: str, given: Iterable[str] = (), ints: Iterable[str] = (), timeout: float = 10) -> Result:
    """Prove the claim wherever the hypotheses `given` hold, or find a point at which it is false or undefined.

    >>> prove("log(x) <= x - 1", given=["x > 0"]).status
    'proved'
    """
    warm_up()
    from regretproof.bounds.library import sources
    from regretproof.language.plain.parser import parse_statement

    hypotheses = [given] if isinstance(given, str) else list(given)
    names = [ints] if isinstance(ints, str) else list(ints)
    if not all(isinstance(text, str) for text in [claim, *hypotheses, *names]):
        raise InputError("the claim, each hypothesis and each integer name must be a string")
    statement = parse_statement(claim, hypotheses, " ".join(names).replace(",", " ").split())
    verdict = decide(statement, timeout, sources())
    return Result(
        verdict.status,
        verdict.counterexample,
        verdict.message,
        verdict.rules,
        verdict.lemmas,
        verdict.seconds,
        statement,
    )
