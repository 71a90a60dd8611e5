"""The table that maps each numbered equation of the lectures to the theorem or step that covers it."""

from __future__ import annotations

import tomllib
from dataclasses import dataclass
from pathlib import Path

from regretproof.bounds import library
from regretproof.errors import InputError
from regretproof.files import read_text

TABLE = Path(library.__file__).parent / "lectures" / "equations.toml"


@dataclass(frozen=True)
class LectureEquation:
    number: str
    says: str
    theorem: str
    line: int | None  # of the theorem's file, if one step covers the equation


def equations() -> list[LectureEquation]:
    rows = tomllib.loads(read_text(TABLE))["equation"] if TABLE.exists() else []
    return [LectureEquation(str(row["number"]), row["says"], row["theorem"], _line(row)) for row in rows]


def _line(row: dict[str, str]) -> int | None:
    proof = library.theorem(row["theorem"])
    if "step" not in row:
        return None
    text = library.sources([proof.id])[proof.id].split("\n")
    starts = sorted({line.number for line in proof.lines})
    for start, end in zip(starts, [*starts[1:], len(text) + 1], strict=True):
        if "".join(row["step"].split()) in "".join("".join(text[start - 1 : end - 1]).split()):
            return start
    raise InputError(f"{TABLE}: equation {row['number']}: no line of {proof.id} contains {row['step']!r}")
