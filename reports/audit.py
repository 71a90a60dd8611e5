"""The page for one audit: the verdict, and the witness round by round, or the closest game against the bound."""

from __future__ import annotations

from pathlib import Path

import numpy as np
from markupsafe import Markup

from regretproof.auditing.results import AuditResult, Curve
from regretproof.auditing.scoresheet import PAGE
from regretproof.reports.games import game_charts
from regretproof.reports.page import write_page
from regretproof.reports.plots import Series, line_chart

_UNFOLDED = 500, 12  # rounds and entries of the longer table


def write_audit(path: Path, result: AuditResult, name: str) -> None:
    game = longer = None
    if result.walkthrough:
        game, longer = (result.walkthrough.scoresheet.abridged(*size) for size in (PAGE, _UNFOLDED))
        longer = longer if longer["rows"] != game["rows"] else None
    charts = game_charts(game) if game else [_plot(result.curve)] if result.curve else []
    write_page(
        path,
        "audit.html",
        result=result,
        name=name,
        problem=Path(result.problem).name,
        charts=charts,
        game=game,
        longer=longer,
    )


def _plot(curve: Curve) -> Markup:
    rounds = np.arange(1, len(curve.left) + 1)
    score, bound = curve.sides
    series = [Series(f"{score} so far", rounds, curve.left), Series(f"the bound, {bound}", rounds, curve.right)]
    return line_chart(series, "round", "score so far")
