"""What the records share: the version, a span, a point and a verdict."""

from __future__ import annotations

from fractions import Fraction
from typing import Annotated, Final, Generic, Literal, TypeVar, overload

from msgspec import Meta, Struct

from regretproof.logic.statement import Point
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
