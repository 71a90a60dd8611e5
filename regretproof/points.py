"""A counterexample in words and in JSON, with exact values."""

from __future__ import annotations

from prover.statement import Point


def to_json(point: Point) -> dict[str, str | dict[str, str]]:
    """Numbers are strings such as "1/2", and two indices are one key such as "3, 1"."""
    return {
        name: {str(index).strip("()"): str(entry) for index, entry in value.items()}
        if isinstance(value, dict)
        else str(value)
        for name, value in point.items()
    }


def describe(point: Point) -> str:
    parts = []
    for name, value in to_json(point).items():
        entries = {f"{name}[{i}]": entry for i, entry in value.items()} if isinstance(value, dict) else {name: value}
        parts += [f"{place} = {entry}" for place, entry in entries.items()]
    return ", ".join(parts)
