"""The page for one audit: the verdict, and the witness or the closest game plotted against the bound."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import numpy as np
from markupsafe import Markup

from regretproof.auditing.results import AuditResult, Curve
from regretproof.reports.page import write_page
from regretproof.reports.plots import Series, line_chart
from regretproof.schema.witnesses import AuditWitness

_LISTED_ROUNDS, _LISTED_EXPERTS = 20, 16


def write_audit(path: Path, result: AuditResult, name: str) -> None:
    columns, rows = _moves(result.witness)
    chart = plot(result.curve) if result.curve else None
    write_page(path, "audit.html", result=result, name=name, chart=chart, columns=columns, rows=rows)


def plot(curve: Curve) -> Markup:
    rounds = np.arange(1, len(curve.left) + 1)
    score, bound = curve.sides
    series = [
        Series(f"{score} so far", rounds, curve.left, "points" if len(rounds) <= _LISTED_ROUNDS else "line"),
        Series(f"the bound, {bound}", rounds, curve.right),
    ]
    return line_chart(series, "round", str(score))


def _moves(witness: AuditWitness | None) -> tuple[list[str], list[list[str]]]:
    """The opponent's moves as a table, if there are few enough to read."""
    moves = witness.moves if witness and witness.moves else {}
    columns = {name: values for name, values in moves.items() if isinstance(values, list)}
    if any(len(values) > _LISTED_ROUNDS or np.size(values[0]) > _LISTED_EXPERTS for values in columns.values()):
        return [], []
    return list(columns), [[_cell(value) for value in row] for row in zip(*columns.values(), strict=True)]


def _cell(value: Any) -> str:
    return ", ".join(f"{number + 0:.4g}" for number in np.ravel(value)).replace("-", "\N{MINUS SIGN}")
