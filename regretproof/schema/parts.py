"""What the records share: the version, a span, a point, a verdict and its diagnosis."""

from __future__ import annotations

from fractions import Fraction
from typing import Annotated, Final, Generic, Literal, TypeVar, overload

from msgspec import Meta, Struct

from regretproof.logic.statement import Diagnosis, Point, SubgoalKind
from regretproof.prover.numeric.points import index_text

VERSION: Final = 1
Version = Literal[1]

FractionText = Annotated[str, Meta(pattern=r"^-?[0-9]+(/[1-9][0-9]*)?$")]  # such as "-1/2"
IndexText = Annotated[str, Meta(pattern=r"^-?[0-9]+(,-?[0-9]+)*$")]  # such as "2" or "2,1"
PointRecord = dict[str, FractionText | dict[IndexText, FractionText]]

StatusT = TypeVar("StatusT", bound=str)


class Record(Struct, frozen=True):
    """A JSON object with fixed keys."""


class SourceSpan(Record, frozen=True):
    """A place in the source. Lines and columns count from 1, and what is not known is null."""

    file: str | None
    line: int | None = None
    column: int | None = None
    end_line: int | None = None


class VerdictRecord(Record, Generic[StatusT], frozen=True):
    """What the prover found about one claim."""

    status: StatusT
    message: str
    counterexample: PointRecord | None
    lemmas: tuple[str, ...]


class SubgoalRecord(Record, frozen=True):
    """The piece of a claim at which the search stuck."""

    kind: SubgoalKind
    place: str
    formula: str
    fails_at_a_sample: bool
    proved: tuple[str, ...]


class MissingHypothesisRecord(Record, frozen=True):
    """A hypothesis under which the claim is proved: a formula to assume, or a letter to declare an integer."""

    kind: Literal["assume", "integer"]
    text: str
    holds_at_samples: bool


class SamplesRecord(Record, frozen=True):
    """At how many sample points the claim was tried, held, and held with equal sides. This is no proof."""

    tried: int
    held: int
    tight: int
    tight_at: PointRecord | None


class DiagnosisRecord(Record, frozen=True):
    """What more is known about a claim that was not proved."""

    stuck_at: SubgoalRecord | None
    missing_hypothesis: MissingHypothesisRecord | None
    samples: SamplesRecord | None
    out_of_time: bool


def diagnosis_record(diagnosis: Diagnosis | None) -> DiagnosisRecord | None:
    if diagnosis is None:
        return None
    stuck, missing, samples = diagnosis.stuck_at, diagnosis.missing, diagnosis.samples
    hypothesis = None
    if missing:
        kind: Literal["assume", "integer"] = "integer" if missing.is_declaration else "assume"
        hypothesis = MissingHypothesisRecord(kind, str(missing.formula), missing.holds_at_samples)
    return DiagnosisRecord(
        SubgoalRecord(stuck.kind, stuck.place, str(stuck.formula), stuck.fails_at_a_sample, stuck.proved)
        if stuck
        else None,
        hypothesis,
        SamplesRecord(samples.tried, samples.held, samples.tight, point_record(samples.tight_at)) if samples else None,
        diagnosis.out_of_time,
    )


@overload
def point_record(point: Point) -> PointRecord: ...
@overload
def point_record(point: None) -> None: ...
def point_record(point: Point | None) -> PointRecord | None:
    if point is None:
        return None
    return {
        name: {index_text(key): str(entry) for key, entry in value.items()} if isinstance(value, dict) else str(value)
        for name, value in point.items()
    }


def exact_point(record: PointRecord) -> Point:
    return {
        name: {_index(key): Fraction(entry) for key, entry in value.items()}
        if isinstance(value, dict)
        else Fraction(value)
        for name, value in record.items()
    }


def _index(text: str) -> int | tuple[int, ...]:
    return tuple(map(int, text.split(","))) if "," in text else int(text)
