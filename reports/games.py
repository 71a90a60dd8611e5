"""The plots of a game, from `Scoresheet.abridged`."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from markupsafe import Markup

from regretproof.reports.plots import Series, line_chart

_DOTTED_ROUNDS = 20  # a game this short has a point for each round


def game_charts(game: Mapping[str, Any]) -> list[Markup]:
    charts = []
    for key, quantity in (("curves", "score so far"), ("tracks", "prediction")):
        series = [
            Series(label, game["at"][: len(values)], values, "points" if game["rounds"] <= _DOTTED_ROUNDS else "line")
            for label, values in game[key].items()
        ]
        if series:
            charts.append(line_chart(series, "round", quantity))
    return charts
