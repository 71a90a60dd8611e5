"""`regretproof.prove`: decide one claim."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from html import escape
from typing import TYPE_CHECKING

from regretproof.errors import InputError
from regretproof.language.plain.slips import assumed_constant, confusion, look_alikes
from regretproof.logic.explanations import explained, sentences
from regretproof.logic.points import beside
from regretproof.logic.statement import Diagnosis, Point, Statement, Status
from regretproof.prover.decide import decide, warm_up, why_it_fails

if TYPE_CHECKING:
    from regretproof.schema.results import ProveRecord


@dataclass(frozen=True)
class Result:
    status: Status
    counterexample: Point | None
    message: str
    methods: tuple[str, ...]
    lemmas: tuple[str, ...]
    seconds: float
    statement: Statement
    warnings: tuple[str, ...] = ()
    _diagnosis: Diagnosis | None = field(default=None, repr=False)
    _seconds_left: float = field(default=0, repr=False)
    instance: tuple[str, ...] = ()  # in lines of text, the functions, sets and outcomes that go with the counterexample

    @property
    def random_names(self) -> tuple[str, ...]:
        """Every other name was read as a constant."""
        from regretproof.prover.wide.reading import random_names

        return random_names(self.statement)

    @property
    def presumed(self) -> tuple[str, ...]:
        """The expectations, subgradients and extremes that are taken to exist because the statement writes them."""
        from regretproof.prover.wide.reading import taken_to_exist

        return taken_to_exist(self.statement)

    @cached_property
    def diagnosis(self) -> Diagnosis | None:
        """Why it is not proved. For a counterexample this is sought on first use, so that the verdict need not wait."""
        if self.counterexample is None or self._seconds_left <= 0 or self.statement.wide:
            return self._diagnosis
        from regretproof.bounds.library import sources

        return why_it_fails(self.statement, self.counterexample, self._seconds_left, sources())

    def __str__(self) -> str:
        return "\n".join([f"{self.status}: {self.statement.claim}", *[f"  {line}" for line in self._details()]])

    def __bool__(self) -> bool:
        """So that `assert prove(...)` passes only on a proof."""
        return self.status == "proved"

    def _details(self) -> list[str]:
        from regretproof.prover.numeric.points import describe
        from regretproof.prover.wide.reading import reading_notes

        notes = reading_notes(self.statement, self.status == "proved")
        if self.status == "proved":
            reasons = ", ".join([*self.methods, *[f"the lemma {name}" for name in self.lemmas]])
            said = [self.message] if self.message else []
            return [*said, f"by {reasons}", *notes, *[f"warning: {warning}" for warning in self.warnings]]
        lines = sentences(self.message if self.status == "unknown" else explained(self.message, self.diagnosis))
        point = beside(self.counterexample, self.instance)
        return [*([f"at {describe(point)}"] if point else []), *self.instance, *lines, *notes]

    def record(self) -> ProveRecord:
        """What `prove --json` prints."""
        from regretproof.schema.parts import VERSION, diagnosis_record, point_record
        from regretproof.schema.results import ProveRecord

        return ProveRecord(
            status=self.status,
            message=self.message,
            counterexample=point_record(self.counterexample),
            lemmas=self.lemmas,
            version=VERSION,
            claim=str(self.statement.claim),
            methods=self.methods,
            seconds=self.seconds,
            warnings=self.warnings,
            diagnosis=diagnosis_record(self.diagnosis),
            instance=self.instance,
            random_names=self.random_names,
            presumed=self.presumed,
        )

    def _repr_html_(self) -> str:
        from regretproof.language.latex.typeset import mathml

        lines = [f"<b>{self.status}</b>: {mathml(self.statement.claim)}"]
        if self.statement.hypotheses:
            lines.append(f"given {', '.join(map(mathml, self.statement.hypotheses))}")
        for line in self._details():  # the columns of a table must stay aligned
            lines.append(
                f'<code style="white-space: pre">{escape(line)}</code>' if line in self.instance else escape(line)
            )
        return f"<div>{'<br>'.join(lines)}</div>"


def prove(claim: str, given: Iterable[str] = (), ints: Iterable[str] = (), timeout: float = 10) -> Result:
    """Prove the claim wherever the hypotheses `given` hold, or find a point at which it is false or undefined.

    >>> prove("log(x) <= x - 1", given=["x > 0"]).status
    'proved'
    >>> result = prove("n^2 > n", given=["n >= 1"], ints=["n"])
    >>> result.status, result.counterexample
    ('refuted', {'n': Fraction(1, 1)})
    """
    warm_up()
    from regretproof.bounds.library import sources
    from regretproof.language.plain.parser import parse_statement
    from regretproof.prover.vacuity import empty_range

    hypotheses = [given] if isinstance(given, str) else list(given)
    names = [ints] if isinstance(ints, str) else list(ints)
    if not all(isinstance(text, str) for text in [claim, *hypotheses, *names]):
        raise InputError("the claim, each hypothesis and each integer name must be a string")
    statement = parse_statement(claim, hypotheses, " ".join(names).replace(",", " ").split())
    _check_names(statement)
    verdict = decide(statement, timeout, sources())
    vacuity = empty_range(statement, timeout) if verdict.status == "proved" and not statement.wide else None
    return Result(
        verdict.status,
        verdict.counterexample,
        verdict.message,
        verdict.rules,
        verdict.lemmas,
        verdict.seconds,
        statement,
        (vacuity.message,) if vacuity else (),
        verdict.diagnosis,
        timeout - verdict.seconds,
        verdict.instance,
    )


def _check_names(statement: Statement) -> None:
    if pair := look_alikes([*statement.hypotheses, statement.claim]):
        raise InputError(confusion(*pair))
    for hypothesis in statement.hypotheses:
        if complaint := assumed_constant(hypothesis):
            raise InputError(complaint)
